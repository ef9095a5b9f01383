//! The values that the evaluator computes with.

use std::rc::Rc;

use slotlint_syntax::ir::Name;

use super::{Glyph, Guard, HoleId};
use crate::program::{ClassRef, FunctionRef};
use crate::redis::{Built, Client, Scan, Script};
use crate::{FileId, Location};

/// Whatever can change lives in the machine and is named by its index there, so values are cheap to
/// clone and form no cycles.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(Guard),
    Int(i64),
    Count(Count),
    Text(Rc<Text>),
    Hole(HoleId),
    List(usize),
    Map(usize),
    Object(usize),
    Function(Rc<Closure>),
    Class(ClassRef),
    TypeAlias(usize),
    Import(Rc<Import>),
    /// A built-in or client method, with its receiver.
    Method(Rc<(Value, Name)>),
    /// A function with its first arguments given.
    Partial(Rc<(Value, Vec<super::Argument>)>),
    Client(Rc<Client>),
    Batch(usize),
    Script(Rc<Script>),
    Built(Rc<Built>),
    Scan(Rc<Scan>),
    /// Alternatives whose guards exclude one another.
    Choice(Rc<[(Guard, Value)]>),
    Lazy(usize),
}

/// A number that is known only for the representatives: a loop's counter, or a list's length.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Count {
    pub example: i64,
    /// For a length, when it is at least one and at least two.
    pub at_least: Option<[Guard; 2]>,
}

#[derive(Clone)]
pub struct Text {
    pub pieces: Vec<Piece>,
    pub at: Location,
    /// The enum or defined string type whose methods it has.
    pub class: Option<ClassRef>,
}

#[derive(Clone)]
pub enum Piece {
    Bytes(Rc<[u8]>, Location),
    Glyphs(Rc<[Glyph]>),
    /// A value, where it is interpolated, and the format that changes how it is rendered.
    Value(Value, Location, Name),
}

#[derive(Clone)]
pub struct Closure {
    pub function: FunctionRef,
    pub scope: usize,
    pub this: Option<Value>,
}

/// A module of the project, or any dotted name outside it.
pub struct Import {
    pub path: String,
    pub from: FileId,
    /// Empty outside the project.
    pub files: Vec<FileId>,
    /// It is a name that nothing declares, such as a built-in.
    pub is_global: bool,
}

/// An element of a list, there only when its guard holds.
#[derive(Clone)]
pub struct Item {
    pub guard: Guard,
    pub value: Value,
    pub at: Location,
}

impl Item {
    pub fn new(value: Value, at: Location) -> Item {
        Item { guard: Guard::TRUE, value, at }
    }

    pub fn with(&self, value: Value) -> Item {
        Item { value, ..*self }
    }
}

impl Value {
    pub fn bool(holds: bool) -> Value {
        Value::Bool(Guard::of(holds))
    }

    pub fn text(pieces: Vec<Piece>, at: Location) -> Value {
        Value::Text(Rc::new(Text { pieces, at, class: None }))
    }

    pub fn literal(text: &str, at: Location) -> Value {
        Value::text(vec![Piece::Bytes(text.as_bytes().into(), at)], at)
    }

    pub fn concat(values: impl IntoIterator<Item = Value>, at: Location) -> Value {
        Value::text(
            values.into_iter().map(|value| Piece::Value(value, at, Name::default())).collect(),
            at,
        )
    }

    pub fn method(receiver: Value, name: &str) -> Value {
        Value::Method(Rc::new((receiver, name.into())))
    }

    pub fn counter(example: i64) -> Value {
        Value::Count(Count { example, at_least: None })
    }

    /// The number, or the one that stands for it.
    pub fn example(&self) -> Option<i64> {
        match self {
            Value::Int(example) | Value::Count(Count { example, .. }) => Some(*example),
            _ => None,
        }
    }

    /// Whether more must be evaluated before its kind is known.
    pub fn is_unsettled(&self) -> bool {
        matches!(self, Value::Lazy(_) | Value::Choice(_))
    }

    /// The address or index that tells it from others of its kind.
    pub fn address(&self) -> u64 {
        let of = |pointer: *const ()| pointer as u64;
        match self {
            Value::Null => 0,
            Value::Int(number) => *number as u64,
            Value::Hole(id) => id.0.into(),
            Value::List(id)
            | Value::Map(id)
            | Value::Object(id)
            | Value::TypeAlias(id)
            | Value::Batch(id)
            | Value::Lazy(id) => *id as u64,
            Value::Bool(guard) => super::hole::digest(guard),
            Value::Count(count) => super::hole::digest(count),
            Value::Class(class) => super::hole::digest(class),
            Value::Import(import) => super::hole::digest(&import.path),
            Value::Text(it) => of(Rc::as_ptr(it).cast()),
            Value::Function(it) => of(Rc::as_ptr(it).cast()),
            Value::Method(it) => of(Rc::as_ptr(it).cast()),
            Value::Partial(it) => of(Rc::as_ptr(it).cast()),
            Value::Client(it) => of(Rc::as_ptr(it).cast()),
            Value::Script(it) => of(Rc::as_ptr(it).cast()),
            Value::Built(it) => of(Rc::as_ptr(it).cast()),
            Value::Scan(it) => of(Rc::as_ptr(it).cast()),
            Value::Choice(it) => of(Rc::as_ptr(it).cast()),
        }
    }

    /// Whether two values are the very same one, without evaluating either.
    pub fn is(&self, other: &Value) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.address() == other.address()
    }
}
