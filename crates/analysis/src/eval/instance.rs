//! Objects. A method is judged on a generic instance, whose fields hold whatever the class's
//! constructors and other methods may have left in them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use slotlint_keyspace::HoleKind;
use slotlint_syntax::Language;
use slotlint_syntax::ir::{Arg, ArgKind, ClassKind, Field, FunctionKind, Name, Type};

use super::types::Typed;
use super::{Call, Cost, Guard, HoleId, Machine, Shape, Value};
use crate::Location;
use crate::program::{ClassRef, FunctionRef, Root, User};

const MAX_CONSTRUCTORS: usize = 3;

#[derive(Clone)]
pub struct Object {
    pub class: ClassRef,
    /// The hole that its unknown members are read from.
    pub identity: HoleId,
    pub fields: FxHashMap<Name, Value>,
    /// For a generic instance, the objects that it may be.
    pub past: Option<Value>,
    /// The methods that have run on it, and so need not be supposed to have.
    pub ran: Vec<FunctionRef>,
    /// It is a Go literal whose other fields are sure to be zero.
    pub has_zero_fields: bool,
    pub is_built: bool,
    pub recalled: FxHashMap<Name, Option<Value>>,
    pub made: Guard,
}

impl<'a> Machine<'a> {
    pub(super) fn new_object(&mut self, class: ClassRef, identity: HoleId) -> usize {
        let (fields, recalled) = Default::default();
        self.objects.push(Object {
            class,
            identity,
            fields,
            recalled,
            past: None,
            ran: Vec::new(),
            has_zero_fields: false,
            is_built: true,
            made: self.here.path,
        });
        self.objects.len() - 1
    }

    pub fn fields_of(&self, id: usize) -> impl Iterator<Item = &Value> {
        self.objects[id].fields.values()
    }

    pub(super) fn instantiate(&mut self, class: ClassRef, call: &Call) -> Value {
        if let Some(ClassKind::Defined(_) | ClassKind::Enum | ClassKind::Interface) =
            self.class(class).map(|class| &class.kind)
        {
            return self.as_defined_type(call.value(0).unwrap_or_default(), class, call.at);
        }
        let identity = self.holes.add(self.source(call.at), HoleKind::Unseen);
        self.build(class, identity, call)
    }

    pub(super) fn as_defined_type(&mut self, value: Value, class: ClassRef, at: Location) -> Value {
        self.then(value, at, move |_, mut value| {
            if let Value::Text(text) = &mut value {
                Rc::make_mut(text).class = Some(class);
            }
            value
        })
    }

    fn build(&mut self, class: ClassRef, identity: HoleId, call: &Call) -> Value {
        let id = self.new_object(class, identity);
        let object = Value::Object(id);
        self.objects[id].is_built = false;
        self.note_instance(class, &object);
        if self.language_of(class.file()) == Language::JavaScript {
            self.initialise_fields(id);
        }
        let is_record =
            self.class(class).is_some_and(|class| matches!(class.kind, ClassKind::Record))
                && self.own_method(class, "__init__").is_none();
        let mut result = Value::Null;
        if is_record {
            self.fill_record(id, call);
        } else if let Some(constructor) = self.constructor(class) {
            let closure = self.closure_of(constructor, Some(object.clone()));
            result = self.call_function(&closure, &Call { is_new: false, ..call.clone() });
        }
        self.objects[id].is_built = true;
        if matches!(result, Value::Map(_)) { result } else { object }
    }

    fn initialise_fields(&mut self, id: usize) {
        self.find_in_lineage(self.objects[id].class, |machine, class| {
            machine.in_class(class, |machine| {
                machine.declare("this", Value::Object(id));
                for field in machine
                    .class(class)
                    .iter()
                    .flat_map(|class| &class.fields)
                    .filter(|field| !field.is_static)
                {
                    if let Some(value) = field
                        .value
                        .as_ref()
                        .filter(|_| !machine.objects[id].fields.contains_key(&field.name))
                    {
                        // It may read a parameter property, which is not set yet.
                        let is_plain = !machine.source(machine.at(value.span)).contains("this.")
                            || matches!(value.kind, slotlint_syntax::ir::ExprKind::Function(_));
                        let value = if is_plain {
                            machine.eval(value)
                        } else {
                            machine.defer(machine.at(value.span), Cost::Free, |machine| {
                                machine.eval(value)
                            })
                        };
                        machine.objects[id].fields.insert(field.name.clone(), value);
                    }
                }
            });
            None::<()>
        });
    }

    fn record_fields(&mut self, class: ClassRef) -> Vec<(ClassRef, &'a Field)> {
        let mut fields = Vec::new();
        self.find_in_lineage(class, |machine, class| {
            let own = machine
                .class(class)?
                .fields
                .iter()
                .filter(|field| field.annotation.is_some() || field.is_embedded);
            fields.splice(..0, own.map(|field| (class, field)));
            None::<()>
        });
        fields
    }

    fn fill_record(&mut self, id: usize, call: &Call) {
        let mut positional = self.spread(&call.args).into_iter();
        for (class, field) in self.record_fields(self.objects[id].class) {
            let mut value = positional
                .next()
                .or_else(|| self.keyword_argument(call, &field.name))
                .map(|item| item.value);
            if call.is_generic {
                let hole = Value::Hole(self.member_hole(self.objects[id].identity, &field.name));
                let default = field
                    .value
                    .as_ref()
                    .map(|default| self.in_class(class, |machine| machine.eval(default)));
                value = Some(self.or_default(hole, default.unwrap_or_default(), call.at));
            }
            self.objects[id].fields.extend(value.map(|value| (field.name.clone(), value)));
        }
        self.objects[id].has_zero_fields =
            self.language_of(call.at.file) == Language::Go && !call.args.is_empty();
        self.call_special(&Value::Object(id), &["__post_init__"], &Call::bare("", call.at));
    }

    pub(super) fn eval_construct(
        &mut self,
        of: &'a Type,
        fields: &'a [Arg],
        at: Location,
    ) -> Value {
        let call = Call { args: self.eval_arguments(fields), ..Call::bare("", at) };
        let typed = Typed { ty: of, file: at.file };
        let name =
            if let Type::Named(path) = of { path.last().map_or("", Name::as_str) } else { "" };
        if matches!(name, "Builder" | "Buffer") && fields.is_empty() {
            return self.new_string_builder();
        }
        let is_urgent = self.is_awaited(&call.renamed(name))
            || call.args.iter().any(|arg| self.holds_batch(&arg.item.value, 1));
        let value = self.defer(at, Cost::Call, move |machine| {
            let value = machine.construct(typed, &call);
            machine.note_struct_value(&value, at);
            value
        });
        if is_urgent { self.force(&value) } else { value }
    }

    fn construct(&mut self, typed: Typed<'a>, call: &Call) -> Value {
        let is_positional = call.args.iter().all(|arg| arg.kind == ArgKind::Positional);
        match self.shapes(typed).into_iter().next() {
            Some(Shape::Class(class))
                if self
                    .class(class)
                    .is_some_and(|class| matches!(class.kind, ClassKind::Record)) =>
            {
                self.instantiate(class, call)
            }
            Some(Shape::Text) => Value::literal("", call.at),
            Some(Shape::List(_)) => self.list_of(call.args.clone(), call.at),
            Some(Shape::Export(_, export)) if crate::redis::makes_list(export) => {
                self.list_of(call.args.clone(), call.at)
            }
            Some(Shape::Map(_)) => self.new_map(),
            Some(Shape::Export(..)) | Some(Shape::Class(_)) => self.typed_hole(typed, call.at),
            _ if is_positional => self.typed_hole(typed, call.at),
            // A third party's options struct.
            _ => {
                let map = self.new_map();
                for arg in &call.args {
                    if let ArgKind::Keyword(name) = &arg.kind {
                        self.set_member(&map, name, arg.item.value.clone(), arg.item.at);
                    }
                }
                map
            }
        }
    }

    /// The receiver for a method that no visible caller calls.
    pub(super) fn generic_receiver(&mut self, method: FunctionRef) -> Value {
        let function = self.function(method);
        let identity = self.parameter_hole(method, function.receiver.as_deref().unwrap_or("this"));
        let Some(class) = self.owner_of(method) else { return Value::Hole(identity) };
        let class = self.chosen_subclass(class);
        match (function.kind, self.class(class).map(|class| &class.kind)) {
            (FunctionKind::Static, _) => Value::Class(class),
            (_, Some(ClassKind::Defined(ty))) => self.annotate(
                Value::Hole(identity),
                ty,
                Location { file: class.file(), span: function.span },
            ),
            _ => {
                self.holes[identity].roots.clear();
                self.generic_instance(class, identity)
            }
        }
    }

    fn chosen_subclass(&self, class: ClassRef) -> ClassRef {
        let heir = |class: &ClassRef| {
            if let User::Subclass(heir) = self.user_of(Root::Class(*class))? {
                Some(heir)
            } else {
                None
            }
        };
        std::iter::successors(Some(class), heir)
            .take(self.context.len() + 1)
            .last()
            .unwrap_or(class)
    }

    /// The generic instance that a hole of a class's type stands for.
    pub(super) fn typed_instance(&mut self, hole: HoleId, shapes: &[Shape]) -> Option<Value> {
        let class = shapes.iter().find_map(|shape| match shape {
            Shape::Class(class)
                if !self.class(*class).is_some_and(|class| {
                    matches!(class.kind, ClassKind::Interface | ClassKind::Enum)
                }) =>
            {
                Some(*class)
            }
            _ => None,
        })?;
        if !self.holes.stand_ins.contains_key(&hole) {
            let instance = self.generic_instance(self.chosen_subclass(class), hole);
            self.holes.stand_ins.insert(hole, instance);
        }
        self.holes.stand_ins.get(&hole).cloned()
    }

    fn generic_instance(&mut self, class: ClassRef, identity: HoleId) -> Value {
        self.holes[identity].roots.push(Root::Class(class));
        let id = self.new_object(class, identity);
        let at = Location {
            file: class.file(),
            span: self.class(class).map(|class| class.span).unwrap_or_default(),
        };
        let past = self.detached(at.file, |machine| {
            machine
                .defer(at, Cost::Call, move |machine| machine.construct_past(class, identity, at))
        });
        self.objects[id].past = Some(past);
        Value::Object(id)
    }

    fn construct_past(&mut self, class: ClassRef, identity: HoleId, at: Location) -> Value {
        let root = Root::Class(class);
        if let Some(User::Caller(caller)) = self.user_of(root)
            && let Some(instance) = self.watch(root, true, |machine| machine.enter(caller)).instance
        {
            return instance;
        }
        if self.language_of(class.file()) == Language::Go {
            return self
                .go_constructions(class)
                .unwrap_or_else(|| Value::Object(self.new_object(class, identity)));
        }
        let call = match self.constructor(class) {
            Some(constructor) => {
                self.generic_call(constructor, |machine, name| machine.member_hole(identity, name))
            }
            None => Call { is_generic: true, ..Call::bare("", at) },
        };
        self.build(class, identity, &call)
    }

    /// Go has no constructors, only the functions that write a struct's literal.
    fn go_constructions(&mut self, class: ClassRef) -> Option<Value> {
        let name = self.program.class_name(class);
        if self.is_busy_with(Root::Class(class)) {
            return None;
        }
        let mut makers = Vec::new();
        for &file in self.program.constructing(class.file(), name).iter() {
            makers.extend(
                self.unit(file)
                    .index
                    .users
                    .get(name)
                    .into_iter()
                    .flatten()
                    .map(|&id| FunctionRef { file, id }),
            );
        }
        // A method that writes the literal only copies an instance that something else made.
        makers.retain(|&maker| !matches!(&self.function(maker).owner, Some(slotlint_syntax::ir::Owner::Named(owner)) if owner == name));
        let mut objects = None;
        for maker in makers.into_iter().take(MAX_CONSTRUCTORS) {
            let made =
                self.watch(Root::Class(class), false, |machine| machine.enter(maker)).instance;
            if let Some(object @ Value::Object(id)) = made
                && !self.objects[id].fields.is_empty()
            {
                let is_this_one = self.guards.atom();
                objects = Some(
                    objects
                        .map_or(object.clone(), |others| self.either(is_this_one, object, others)),
                );
            }
        }
        objects
    }

    pub(super) fn set_field(&mut self, id: usize, name: &str, value: Value, at: Location) {
        let is_certain = self.guard_since(self.objects[id].made) == Guard::TRUE;
        let has_old = self.objects[id].fields.contains_key(name) || self.objects[id].past.is_some();
        let value = if has_old && !is_certain {
            let old = self.objects[id]
                .fields
                .get(name)
                .cloned()
                .unwrap_or_else(|| self.member(Value::Object(id), name, at));
            self.overwrite(old, value)
        } else {
            value
        };
        self.objects[id].fields.insert(name.into(), value);
    }

    pub(super) fn may_change_object(&self, id: usize, method: &str) -> bool {
        let object = &self.objects[id];
        let writes =
            |method: FunctionRef| self.unit(method.file).index.facts(method.id).writes_fields;
        !object.is_built || self.own_method(object.class, method).is_some_and(writes)
    }

    /// A member that the object was not given in the code that has run on it.
    pub(super) fn recall_member(&mut self, id: usize, name: &str, at: Location) -> Value {
        let (object, class) = (Value::Object(id), self.objects[id].class);
        if let Some(method) = self.own_method(class, name) {
            return self.bound_method(method, &object, at);
        }
        let declared = self.own_field_type(class, name);
        let field = self.recall_field(id, name, declared, at);
        if let Some(value) =
            field.clone().filter(|value| !matches!(value, Value::Null) || declared.is_none())
        {
            return declared
                .into_iter()
                .fold(value, |value, typed| self.annotate_as(value, typed, at));
        }
        let inherited = self
            .class_member(class, name, &object, at)
            .or_else(|| self.promoted_member(id, name, at))
            .or_else(|| {
                let call = Call::of([Value::literal(name, at)], at);
                (declared.is_none() && !name.starts_with('_'))
                    .then(|| self.call_special(&object, &["__getattr__"], &call))?
            });
        inherited
            .or_else(|| {
                self.inherited_client(class, at)
                    .and_then(|client| self.client_method(&client, name))
            })
            .unwrap_or_else(|| {
                match declared.map(|typed| typed.ty) {
                    Some(Type::Text) if self.objects[id].has_zero_fields => {
                        return Value::literal("", at);
                    }
                    Some(Type::Text | Type::Bool | Type::Number)
                        if self.objects[id].has_zero_fields || field.is_some() =>
                    {
                        return Value::Null;
                    }
                    _ => {}
                }
                let hole = self.member_hole(self.objects[id].identity, name);
                self.field_type(class, name)
                    .into_iter()
                    .for_each(|typed| self.give_type(hole, typed));
                Value::Hole(hole)
            })
    }

    /// A member of one of a Go struct's embedded fields.
    fn promoted_member(&mut self, id: usize, name: &str, at: Location) -> Option<Value> {
        let class = self.objects[id].class;
        let fields = &self.class(class)?.fields;
        if fields.iter().any(|field| field.name == name) {
            return None;
        }
        fields.iter().filter(|field| field.is_embedded).find_map(|field| {
            let typed = Typed { ty: field.annotation.as_ref()?, file: class.file() };
            let has_member = self.step(|machine| machine.type_has_member(typed, name, 0))?;
            has_member.then(|| {
                let inner = self.settled_member(Value::Object(id), &field.name, at);
                self.member(inner, name, at)
            })
        })
    }

    fn type_has_member(&mut self, typed: Typed<'a>, name: &str, depth: usize) -> bool {
        depth < 4
            && self.shapes(typed).into_iter().any(|shape| match shape {
                Shape::Export(..) => true,
                Shape::Class(class) => {
                    let embedded = self
                        .class(class)
                        .into_iter()
                        .flat_map(|class| &class.fields)
                        .filter(|field| field.is_embedded);
                    self.own_method(class, name).is_some()
                        || self.field_type(class, name).is_some()
                        || self
                            .inherited_client(
                                class,
                                Location { file: class.file(), span: Default::default() },
                            )
                            .is_some()
                        || embedded.filter_map(|field| field.annotation.as_ref()).any(|ty| {
                            self.type_has_member(Typed { ty, file: class.file() }, name, depth + 1)
                        })
                }
                _ => false,
            })
    }

    fn recall_field(
        &mut self,
        id: usize,
        name: &str,
        declared: Option<Typed>,
        at: Location,
    ) -> Option<Value> {
        if let Some(known) = self.objects[id].recalled.get(name) {
            return known.clone();
        }
        let class = self.objects[id].class;
        let is_go = self.language_of(class.file()) == Language::Go;
        let value = match self.objects[id].past.clone() {
            _ if is_go && !self.class(class)?.fields.iter().any(|field| field.name == name) => None,
            // Anyone may fill in an exported field of a struct that is passed around as data.
            Some(_)
                if is_go
                    && name.starts_with(char::is_uppercase)
                    && self.holes[self.objects[id].identity].ty.is_some()
                    && declared.is_some_and(|typed| !matches!(typed.ty, Type::Named(_))) =>
            {
                None
            }
            Some(past) => self.detached(at.file, |machine| {
                let objects = machine.alternatives(&past, at).into_iter();
                let values = objects.filter_map(|(guard, object)| match object {
                    Value::Object(id) => Some((guard, machine.field_after_writers(id, name)?)),
                    _ => None,
                });
                let values: Vec<_> = values.collect();
                (!values.is_empty()).then(|| machine.choose(values))
            }),
            None if self.objects[id].is_built => return self.field_after_writers(id, name),
            None => return self.objects[id].fields.get(name).cloned(),
        };
        self.objects[id].recalled.insert(name.into(), value.clone());
        value
    }

    fn field_after_writers(&mut self, id: usize, name: &str) -> Option<Value> {
        let initial = self.objects[id].fields.get(name).cloned().unwrap_or_default();
        let initial = self.force(&initial);
        let is_container = matches!(initial, Value::List(_) | Value::Map(_) | Value::Batch(_));
        let is_set = !matches!(initial, Value::Null);
        self.find_in_lineage(self.objects[id].class, |machine, class| {
            let files = match machine.language_of(class.file()) {
                Language::Go => machine.program.writing(class.file(), name).to_vec(),
                _ => vec![class.file()],
            };
            for writer in files
                .into_iter()
                .flat_map(|file| machine.writers(file, |index| index.field_writers.get(name)))
                .collect::<Vec<_>>()
            {
                let outward = |function: &FunctionRef| {
                    Some(FunctionRef { id: machine.function(*function).parent?, ..*function })
                };
                let method = std::iter::successors(Some(writer), outward)
                    .find(|function| machine.function(*function).owner.is_some());
                if let Some(method) =
                    method.filter(|method| !machine.objects[id].ran.contains(method))
                    && machine.function(method).kind != FunctionKind::Constructor
                    && machine.owner_of(method) == Some(class)
                {
                    machine.run_writer(method, Some(Value::Object(id)), is_container);
                }
            }
            (is_set || machine.objects[id].fields.contains_key(name)).then_some(())
        });
        let written = self.objects[id].fields.get(name).cloned()?;
        Some(self.remembered(&initial, written, name))
    }

    /// What shared state holds, given its first value and what its writers were seen to leave.
    pub(super) fn remembered(&mut self, initial: &Value, written: Value, name: &str) -> Value {
        match (initial, self.peek(&written)) {
            // A counter or flag takes more values than one run of its writers shows.
            (Value::Int(_) | Value::Bool(Guard::TRUE), Value::Choice(_)) => {
                Value::Hole(self.holes.add(name, HoleKind::Plain))
            }
            (_, Value::List(id)) if self.lists[id].is_empty() => {
                Value::Hole(self.holes.add(name, HoleKind::Unseen))
            }
            (_, Value::Map(id)) => {
                self.maps[id].is_shared = true;
                written
            }
            _ => written,
        }
    }
}
