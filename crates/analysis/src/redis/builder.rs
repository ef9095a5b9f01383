//! Commands that are built step by step, as in rueidis.

use std::rc::Rc;

use slotlint_rules::{Command, Library, Role, Verb};
use slotlint_syntax::ir::Name;

use super::{Client, Queued, Request};
use crate::Location;
use crate::eval::{Call, Guard, Item, Machine, Value};

#[derive(Clone)]
pub struct Built {
    pub client: Rc<Client>,
    /// The first step, in capitals. Empty for the builder itself.
    name: Name,
    keys: Vec<Item>,
    script: Option<Value>,
    argv: Vec<Item>,
    pattern: Option<Item>,
    at: Location,
}

impl Machine<'_> {
    pub(super) fn new_builder(&mut self, library: &'static Library, at: Location) -> Value {
        let client = Rc::new(self.new_client(library, Verb::Cluster, at));
        self.builder_for(client, at)
    }

    pub(super) fn builder_for(&mut self, client: Rc<Client>, at: Location) -> Value {
        Value::Built(Rc::new(Built {
            client,
            name: Name::default(),
            keys: Vec::new(),
            script: None,
            argv: Vec::new(),
            pattern: None,
            at,
        }))
    }

    pub(super) fn build_step(&mut self, built: &Built, call: &Call) -> Value {
        let mut next = Built { at: call.at, ..built.clone() };
        if next.name.is_empty() {
            let word = call
                .value(0)
                .filter(|_| call.name == "Arbitrary")
                .and_then(|word| self.constant(&word, call.at));
            next.name = word.as_deref().unwrap_or(&call.name).to_uppercase().into();
        } else if let Some(step) = next.client.library.key_steps.get(call.name.as_str()) {
            let bound = self.bind_signature(step, call, false);
            next.keys.extend(bound.all(Role::Key).cloned());
            next.argv.extend(bound.all(Role::Argv).cloned());
            next.script = bound.value(Role::Script).or(next.script);
            next.pattern = bound.first(Role::Pattern).cloned().or(next.pattern);
        } else if let ("Build" | "Cache", Some(command)) =
            (call.name.as_str(), Command::named(&next.name))
            && self.is_observing()
        {
            let argv = Some(self.new_list(next.argv.clone()));
            let request = Request {
                keys: next.keys.clone(),
                script: next.script.clone(),
                argv,
                ..Request::new(command)
            };
            self.send(&Value::Client(next.client.clone()), request, call);
        }
        Value::Built(Rc::new(next))
    }

    /// Sends built commands. Those from MULTI to EXEC are a transaction.
    pub(super) fn send_built(
        &mut self,
        client: &Rc<Client>,
        commands: Vec<Item>,
        call: &Call,
    ) -> Option<Value> {
        for item in commands {
            for (guard, value) in self.present(&item.value, item.at) {
                let Value::Built(built) = value else { continue };
                let guard = self.guards.and(guard, item.guard);
                match (
                    built.name.as_str(),
                    self.redis.open_transaction,
                    Command::named(&built.name),
                ) {
                    ("MULTI", ..) => {
                        self.redis.open_transaction =
                            Some(self.open_batch(client.clone(), Guard::TRUE, call.at))
                    }
                    ("EXEC", Some(id), _) => {
                        self.redis.open_transaction = None;
                        self.execute(id, call.at);
                    }
                    (name @ ("KEYS" | "SCAN"), ..) => {
                        let verb = if name == "KEYS" { Verb::Keys } else { Verb::Scan };
                        return Some(self.matches_of(verb, built.pattern.clone(), call.at));
                    }
                    (_, Some(id), Some(command)) => {
                        let here = self.guards.and(guard, self.here.path);
                        let keys = built
                            .keys
                            .iter()
                            .map(|key| Item {
                                guard: self.guards.and(key.guard, here),
                                ..key.clone()
                            })
                            .collect();
                        self.redis.batches[id].queued.push(Queued { command, keys, at: built.at });
                    }
                    _ => {}
                }
            }
        }
        None
    }
}
