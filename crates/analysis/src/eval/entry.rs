//! How a function comes to run: on its own with holes for arguments, or from a chosen caller.

use std::rc::Rc;

use crate::program::walk::{last_name, literal};
use slotlint_keyspace::HoleKind;
use slotlint_syntax::Language;
use slotlint_syntax::ir::{ClassKind, Expr, ExprKind, FunctionId, Pattern, Span, Stmt, StmtKind};

use super::machine::{Frame, Here};
use super::value::Closure;
use super::{Call, Guard, HoleId, Machine, Origin, Shape, Value};
use crate::program::{self, ClassRef, FunctionRef, Root, User};
use crate::{FileId, Location, naming};

/// For some functions and classes, the one user that a run takes its values from.
pub type Context = Vec<(Root, User)>;

/// Further than this from a function's end, looking ahead costs more than it saves.
const NEAR_END: usize = 20_000;
const MAX_WATCHES: usize = 24;

/// A function or class that the run is heading for.
pub struct Watch<'a> {
    root: Root,
    name: &'a str,
    /// A caller is running, so an unresolved call of this name may be the one.
    is_in_caller: bool,
    /// The function as a value, and the path on which that was made.
    closure: Option<(Closure, Guard)>,
    call: Option<Call>,
    pub(super) instance: Option<Value>,
    /// The caller names it in code that a cluster never runs.
    is_ruled_out: bool,
    /// It is itself written in code that was passed over.
    is_dead: bool,
}

impl<'a> Machine<'a> {
    /// Runs the target, and says whether every user in the context led to it, or is sure
    /// not to on a cluster.
    pub fn run_target(&mut self) -> bool {
        self.enter(self.target);
        if self.is_ruled_out {
            self.redis.observations.clear();
        }
        self.is_ruled_out || (self.reached && !self.missed_user)
    }

    /// Whether a statement outside the target defines or calls something that the target never names.
    pub(super) fn is_beside_the_point(&mut self, stmt: &Stmt) -> bool {
        let subject = match &stmt.kind {
            _ if self.current_function() == Some(self.target) => None,
            StmtKind::Assign { target: Pattern::Place(place), .. } => last_name(place),
            StmtKind::Assign { target: Pattern::Name(name, _), value, .. }
            | StmtKind::Declare { target: Pattern::Name(name, _), value, .. }
                if matches!(value.kind, ExprKind::Function(_)) =>
            {
                Some(name.as_str())
            }
            StmtKind::Expr(Expr { kind: ExprKind::Call { callee, args, .. }, .. }) => {
                match last_name(callee) {
                    Some("defineCommand") => args.first().and_then(|name| literal(&name.value)),
                    Some(name) if !naming::is_mutator(name) && !self.has_open_batch() => Some(name),
                    _ => None,
                }
            }
            _ => None,
        };
        let target =
            self.source(Location { file: self.target.file, span: self.function(self.target).span });
        let words = self.target_words.get_or_insert_with(|| {
            target
                .split(|character: char| !character.is_alphanumeric() && character != '_')
                .collect()
        });
        subject.is_some_and(|subject| !words.contains(subject))
            && !self.watches.iter().any(|watch| {
                Some(watch.name) == subject
                    || self
                        .watched_span(watch)
                        .is_some_and(|at| at.file == self.here.file && stmt.span.contains(at.span))
            })
    }

    /// Whether the outermost caller has led to the target, and cannot again from here on.
    pub(super) fn has_nothing_ahead(&self, next: Span) -> bool {
        let Some(frame) = self.here.frame.as_ref().filter(|frame| {
            self.reached && !self.here.muted && frame.called_at.is_none() && self.loop_depth == 0
        }) else {
            return false;
        };
        let awaited = || self.watches.iter().filter(|watch| watch.is_in_caller);
        let rest =
            self.source(self.at(Span { end: self.function(frame.function).span.end, ..next }));
        frame.function != self.target
            && awaited().next().is_some()
            && rest.len() < NEAR_END
            && awaited().all(|watch| watch.call.is_some() && !program::mentions(rest, watch.name))
            && !rest.contains(self.program.name_of(Root::Function(self.target)))
    }

    /// Notes code that is passed over. After a cluster test, a call in it is one that cannot fail.
    pub(super) fn note_dead_code(&mut self, span: Span) {
        for position in 0..self.watches.len() {
            let holds_it = self
                .watched_span(&self.watches[position])
                .is_some_and(|at| at.file == self.here.file && span.contains(at.span));
            self.watches[position].is_dead |= holds_it;
        }
        if self.tested_cluster_in.is_some() && self.tested_cluster_in == self.current_function() {
            let text = self.source(self.at(span));
            self.watches.iter_mut().for_each(|watch| {
                watch.is_ruled_out |= watch.is_in_caller && program::mentions(text, watch.name)
            });
        }
    }

    pub(super) fn user_of(&self, root: Root) -> Option<User> {
        let is_under_way =
            self.watches.iter().any(|watch| watch.root == root && watch.is_in_caller);
        self.context.iter().find(|(own, _)| *own == root && !is_under_way).map(|&(_, user)| user)
    }

    pub(super) fn watch(
        &mut self,
        root: Root,
        is_in_caller: bool,
        work: impl FnOnce(&mut Self),
    ) -> Watch<'a> {
        let name = self.program.name_of(root);
        self.watches.push(Watch {
            root,
            name,
            is_in_caller,
            closure: None,
            call: None,
            instance: None,
            is_ruled_out: false,
            is_dead: false,
        });
        work(self);
        let watch = self.watches.pop().expect("the watch pushed above");
        if is_in_caller && watch.call.is_none() && watch.instance.is_none() {
            self.is_ruled_out |= watch.is_ruled_out;
            self.missed_user = true;
        }
        watch
    }

    pub fn enter(&mut self, function: FunctionRef) {
        if function.id == FunctionId::TOP_LEVEL {
            return self.enter_module(function);
        }
        let root = Root::Function(function);
        if let Some(User::Caller(caller)) = self.user_of(root) {
            self.watch(root, true, |machine| machine.enter(caller));
            return;
        }
        self.watch(root, false, |machine| {
            machine.enter_surroundings(function);
            let Some(watch) = machine.watches.last().filter(|watch| {
                watch.call.is_none() && !(watch.is_dead && watch.closure.is_none())
            }) else {
                return;
            };
            let (closure, path) = watch
                .closure
                .clone()
                .unwrap_or_else(|| (machine.closure_of(function, None), Guard::TRUE));
            machine.under(path, |machine| machine.call_generically(&closure, false));
        });
    }

    /// Runs the code that makes a function's closure, and that may call it too.
    fn enter_surroundings(&mut self, function: FunctionRef) {
        let declared = self.function(function);
        match declared.parent {
            Some(FunctionId::TOP_LEVEL) | None => {
                let statements =
                    &self.unit(function.file).module.function(FunctionId::TOP_LEVEL).body;
                if let Some(position) =
                    self.unit(function.file).index.statement_holding(statements, declared.span)
                {
                    let here = Here {
                        file: function.file,
                        scope: self.module_scope(function.file),
                        frame: None,
                        ..self.here.clone()
                    };
                    self.within(here, |machine| {
                        machine.run_top_level_statement(function.file, position)
                    });
                }
            }
            Some(id) => self.enter(FunctionRef { id, ..function }),
        }
    }

    fn enter_module(&mut self, function: FunctionRef) {
        self.reached |= function == self.target;
        self.first_time(("running", function.file));
        let frame = Some(Rc::new(Frame { function, called_at: None, caller: None }));
        let here = Here {
            file: function.file,
            scope: self.module_scope(function.file),
            frame,
            ..self.here.clone()
        };
        self.within(here, |machine| machine.run_all(&machine.function(function).body));
    }

    /// Runs a Lua script that has these variables.
    pub fn run_script(&mut self, file: FileId, variables: [(&'a str, Value); 2]) {
        let function = FunctionRef { file, id: FunctionId::TOP_LEVEL };
        let frame = Some(Rc::new(Frame { function, called_at: None, caller: None }));
        let module = self.module_scope(file);
        let here =
            Here { file, scope: self.new_scope(module), frame, muted: true, ..self.here.clone() };
        self.activations.push(Default::default());
        let loop_depth = std::mem::take(&mut self.loop_depth);
        self.within(here, |machine| {
            variables.into_iter().for_each(|(name, value)| machine.declare(name, value));
            machine.run_all(&machine.function(function).body);
        });
        self.loop_depth = loop_depth;
        self.activations.pop();
    }

    pub(super) fn closure_of(&mut self, function: FunctionRef, this: Option<Value>) -> Closure {
        let class_scope =
            self.owner_of(function).and_then(|class| self.class_scopes.get(&class).copied());
        Closure {
            function,
            scope: class_scope.unwrap_or_else(|| self.module_scope(function.file)),
            this,
        }
    }

    /// Calls a function with a hole for each parameter; a different element each time if it `repeats`.
    pub(super) fn call_generically(&mut self, closure: &Closure, repeats: bool) -> Value {
        let function = closure.function;
        let call = self.generic_call(function, |machine, name| {
            let id = machine.parameter_hole(function, name);
            if repeats {
                machine.holes[id].origin = Origin::Element(id);
            }
            id
        });
        let this = closure.this.clone().or_else(|| {
            self.function(function).owner.is_some().then(|| self.generic_receiver(function))
        });
        self.call_function(&Closure { this, ..closure.clone() }, &call)
    }

    pub(super) fn parameter_hole(&mut self, function: FunctionRef, name: &str) -> HoleId {
        let id = self.holes.add(name, HoleKind::Unseen);
        self.holes[id].origin = Origin::Parameter(function, id);
        self.holes[id].roots = vec![Root::Function(function)];
        id
    }

    /// Lets a function that writes shared state have run at some earlier time, or not.
    pub(super) fn run_writer(&mut self, writer: FunctionRef, this: Option<Value>, twice: bool) {
        if !self.first_time((writer, this.as_ref().map(Value::address))) || self.is_out_of_fuel() {
            return;
        }
        self.detached(writer.file, |machine| {
            let root = Root::Function(writer);
            let given = match machine.user_of(root) {
                Some(User::Caller(caller)) if writer != machine.target => {
                    machine.watch(root, true, |machine| machine.enter(caller)).call
                }
                _ => None,
            };
            for pass in 0..=usize::from(twice) {
                let has_run = machine.guards.atom();
                let closure = machine.closure_of(writer, this.clone());
                machine.under(has_run, |machine| match &given {
                    Some(call) => drop(machine.call_function(&closure, call)),
                    None if this.is_none()
                        && pass == 0
                        && machine.function(writer).parent != Some(FunctionId::TOP_LEVEL) =>
                    {
                        machine.enter(writer)
                    }
                    None => drop(machine.call_generically(&closure, twice)),
                });
            }
        });
    }

    fn watched_span(&self, watch: &Watch) -> Option<Location> {
        let Root::Function(function) = watch.root else { return None };
        Some(Location { file: function.file, span: self.function(function).span })
    }

    /// Whether a function is one that the run is heading for, or holds one.
    pub(super) fn is_watched(&self, function: FunctionRef) -> bool {
        let span = self.function(function).span;
        self.watches
            .iter()
            .filter_map(|watch| self.watched_span(watch))
            .any(|at| at.file == function.file && span.contains(at.span))
    }

    pub(super) fn is_on_the_way(&self) -> bool {
        self.current_function().is_none_or(|function| {
            function.id == FunctionId::TOP_LEVEL || self.is_watched(function)
        })
    }

    /// Whether a call may lead to something that the run is heading for.
    pub(super) fn is_awaited(&self, call: &Call) -> bool {
        let passes = |test: &dyn Fn(&super::Argument) -> bool| call.args.iter().any(test);
        let by_name = self.watches.iter().filter(|watch| !watch.name.is_empty()).any(|watch| {
            watch.name == call.name
                || (watch.is_in_caller && self.is_alias(call.at.file, watch.name, &call.name))
                || (watch.is_in_caller
                    && call
                        .receiver
                        .is_some_and(|receiver| self.source(receiver).ends_with(watch.name))
                    && matches!(call.name.as_str(), "call" | "apply"))
                || (watch.is_in_caller
                    && passes(&|arg| self.source(arg.item.at).ends_with(watch.name)))
        });
        by_name || passes(&|arg| self.holds_watched_function(&arg.item.value, true))
    }

    pub(super) fn is_watched_name(&self, name: &str) -> bool {
        self.watches.iter().any(|watch| {
            watch.name == name
                || (watch.is_in_caller && self.is_alias(self.here.file, watch.name, name))
        })
    }

    /// Whether the run is already on its way to this, or to too much else.
    pub(super) fn is_busy_with(&self, root: Root) -> bool {
        self.watches.len() > MAX_WATCHES
            || self.is_out_of_fuel()
            || self.watches.iter().any(|watch| watch.root == root)
    }

    fn is_alias(&self, file: FileId, name: &str, alias: &str) -> bool {
        self.unit(file).index.aliases.iter().any(|pair| pair.0 == name && pair.1 == alias)
    }

    pub(super) fn holds_watched_function(&self, value: &Value, look_inside: bool) -> bool {
        match self.peek(value) {
            Value::Function(closure) => self.is_watched(closure.function),
            Value::List(id) if look_inside => self.lists[id]
                .iter()
                .take(8)
                .any(|item| self.holds_watched_function(&item.value, false)),
            _ => false,
        }
    }

    /// The awaited function, for a call of its name on a receiver that could not be worked out.
    pub(super) fn awaited_by_name(
        &mut self,
        receiver: Option<HoleId>,
        call: &Call,
    ) -> Option<Closure> {
        let watch =
            self.watches.iter().rfind(|watch| watch.is_in_caller && watch.name == call.name)?;
        let Root::Function(function) = watch.root else { return None };
        let receiver = receiver?;
        let shapes = self.shapes_of(receiver);
        let is_interface = |shape: &Shape| matches!(shape, &Shape::Class(ClassRef::Declared(file, id)) if matches!(self.unit(file).module.class(id).kind, ClassKind::Interface));
        let is_interface = shapes.iter().any(is_interface);
        let home = format!(
            "{} {}",
            self.program.file(function.file).path,
            self.owner_of(function).map_or("", |class| self.program.class_name(class))
        );
        let receiver_name = naming::last_segment(
            call.receiver.map_or(self.holes[receiver].name.as_str(), |at| self.source(at)),
        );
        let named_after_it = naming::words(receiver_name)
            .any(|word| word.len() > 1 && naming::has_word(&home, &[word]));
        let is_unknown = shapes.iter().all(|shape| matches!(shape, Shape::Record(..)))
            && self.holes[receiver].foreign.is_none();
        let is_method = self.function(function).owner.is_some()
            || self.language_of(function.file) == Language::JavaScript;
        let is_likely = (is_interface || is_unknown)
            && (program::is_distinctive(&call.name) || named_after_it)
            || (is_interface && self.implements(function, &shapes));
        if !(is_method && is_likely) {
            return None;
        }
        let nested = self.watch(Root::Function(function), false, |machine| {
            machine.detached(function.file, |machine| machine.enter_surroundings(function))
        });
        let this = self.function(function).owner.is_some().then(|| self.generic_receiver(function));
        Some(nested.closure.map_or_else(|| self.closure_of(function, this), |(closure, _)| closure))
    }

    pub(super) fn note_closure(&mut self, closure: &Closure) {
        let path = self.here.path;
        for watch in
            self.watches.iter_mut().filter(|watch| watch.root == Root::Function(closure.function))
        {
            if watch.closure.is_none() || closure.this.is_some() {
                watch.closure = Some((closure.clone(), path));
            }
        }
    }

    pub(super) fn note_call(&mut self, closure: &Closure, call: &Call) {
        self.reached |= closure.function == self.target && !self.here.muted;
        let is_muted_target = closure.function == self.target && self.here.muted;
        for watch in
            self.watches.iter_mut().filter(|watch| watch.root == Root::Function(closure.function))
        {
            // A wrapper that a constructor happens to call has not been judged by that.
            if !is_muted_target && !(call.is_generic && watch.is_in_caller) {
                watch.call.get_or_insert_with(|| call.clone());
            }
        }
    }

    pub(super) fn note_instance(&mut self, class: ClassRef, instance: &Value) {
        if let Some(watch) = self.watches.iter_mut().rfind(|watch| watch.root == Root::Class(class))
        {
            watch.instance.get_or_insert_with(|| instance.clone());
        }
    }
}
