//! Deferred values. Most of what a function computes never reaches a key, and following it would
//! load most of the project.

use slotlint_syntax::ir::Name;

use super::machine::Here;
use super::{Machine, Value};
use crate::Location;

type Work<'a> = Box<dyn FnOnce(&mut Machine<'a>) -> Value + 'a>;

enum State<'a> {
    Pending(Here, Work<'a>),
    Running,
    Done(Value),
}

pub struct Thunk<'a> {
    state: State<'a>,
    at: Location,
    /// The first variable that it was stored in.
    name: Option<Name>,
    /// It is, or depends on, a call.
    pub is_costly: bool,
    /// Deferred calls that were handed this value, and whether each was made only for its effect.
    dependents: Vec<(usize, bool)>,
}

impl<'a> Machine<'a> {
    pub fn defer(
        &mut self,
        at: Location,
        is_costly: bool,
        work: impl FnOnce(&mut Self) -> Value + 'a,
    ) -> Value {
        let state = State::Pending(self.here.clone(), Box::new(work));
        self.thunks.push(Thunk { state, at, name: None, is_costly, dependents: Vec::new() });
        Value::Lazy(self.thunks.len() - 1)
    }

    /// Applies `work` to each alternative of `value`: now if that is known, otherwise on demand.
    pub fn then(
        &mut self,
        value: Value,
        at: Location,
        work: impl Fn(&mut Self, Value) -> Value + 'a,
    ) -> Value {
        let value = self.peek(&value);
        if !value.is_unsettled() {
            return work(self, value);
        }
        let is_costly = self.is_costly(&value);
        self.defer(at, is_costly, move |machine| machine.each(&value, at, work))
    }

    pub(super) fn is_costly(&self, value: &Value) -> bool {
        match self.peek(value) {
            Value::Lazy(id) => self.thunks[id].is_costly,
            Value::Choice(_) => true,
            _ => false,
        }
    }

    /// The value as far as it has been computed.
    pub fn peek(&self, value: &Value) -> Value {
        let mut value = value;
        while let Value::Lazy(id) = value
            && let State::Done(done) = &self.thunks[*id].state
        {
            value = done;
        }
        value.clone()
    }

    /// Computes a value. The result is not lazy, though it may be a choice.
    pub fn force(&mut self, value: &Value) -> Value {
        let id = match self.peek(value) {
            Value::Lazy(id) => id,
            settled => return settled,
        };
        let at = self.thunks[id].at;
        let State::Pending(here, work) =
            std::mem::replace(&mut self.thunks[id].state, State::Running)
        else {
            return self.lost(at);
        };
        let counting = std::mem::take(&mut self.counting);
        let computed = self.step(|machine| {
            machine.within(here, |machine| {
                let value = work(machine);
                machine.force(&value)
            })
        });
        let value = computed.unwrap_or_else(|| self.lost(at));
        if let Some(name) = self.thunks[id].name.take() {
            self.name_value(&value, &name);
        }
        self.thunks[id].state = State::Done(value.clone());
        self.replay_dependents(id, &value);
        self.counting = counting;
        value
    }

    /// A value that turns out to be mutable must see the calls that were put off along with it.
    fn replay_dependents(&mut self, id: usize, value: &Value) {
        let is_batch = self.holds_batch(value, 2);
        let is_mutable = self.any_alternative(value, &|value| match value {
            Value::List(_) | Value::Map(_) => true,
            Value::Object(_) => self.thunks[id].is_costly,
            _ => false,
        });
        for (dependent, for_effect) in std::mem::take(&mut self.thunks[id].dependents) {
            if is_batch || (is_mutable && for_effect) {
                self.force(&Value::Lazy(dependent));
            }
        }
    }

    pub(super) fn depend_on(&mut self, operand: &Value, dependent: &Value, for_effect: bool) {
        match (self.peek(operand), dependent) {
            (Value::Lazy(id), &Value::Lazy(dependent)) => {
                self.thunks[id].dependents.push((dependent, for_effect))
            }
            (Value::Choice(alternatives), _) => {
                for (_, alternative) in
                    alternatives.iter().filter(|(_, value)| matches!(value, Value::Lazy(_)))
                {
                    self.depend_on(alternative, dependent, for_effect);
                }
            }
            _ => {}
        }
    }

    /// Changes a value now, or once it has been computed.
    pub(super) fn change(
        &mut self,
        target: Value,
        at: Location,
        work: impl Fn(&mut Self, Value) + 'a,
    ) {
        let target = self.peek(&target);
        let is_lazy = matches!(target, Value::Lazy(_));
        let subject = target.clone();
        let effect = self.defer(at, true, move |machine| {
            machine.each(&subject, at, |machine, value| {
                work(machine, value);
                Value::Null
            })
        });
        if is_lazy {
            self.depend_on(&target, &effect, true);
        } else {
            self.force(&effect);
        }
    }

    /// Lets messages call a value by the variable that holds it.
    pub(super) fn name_value(&mut self, value: &Value, name: &str) {
        match self.peek(value) {
            Value::Lazy(id) => drop(self.thunks[id].name.get_or_insert_with(|| name.into())),
            Value::Hole(id)
                if self.holes[id].is_nameless
                    && name.starts_with(|c: char| c.is_alphabetic() || c == '_') =>
            {
                self.holes[id].name = name.into();
                self.holes[id].is_nameless = false;
            }
            _ => {}
        }
    }
}
