//! Building types.

use crate::ir::Type;

/// The type that is any of `members`, which are already rid of null.
pub fn union(members: impl IntoIterator<Item = Type>) -> Type {
    let mut flat: Vec<Type> = Vec::new();
    for member in members {
        match member {
            Type::Union(inner) => flat.extend(inner),
            other => flat.push(other),
        }
    }
    flat.dedup_by(|a, b| {
        matches!(a, Type::Text | Type::Number | Type::Bool | Type::Other)
            && std::mem::discriminant(a) == std::mem::discriminant(b)
    });
    if flat.len() > 1 { Type::Union(flat) } else { flat.pop().unwrap_or(Type::Other) }
}

pub fn list_of(item: Type) -> Type {
    Type::List(Box::new(item))
}

pub fn map_of(value: Type) -> Type {
    Type::Map(Box::new(value))
}
