//! Annotations. The grammar reads some as types and some as expressions, so both shapes are here.

use super::last_name;
use crate::Language;
use crate::ir::{Name, Type};
use crate::shared::{list_of, map_of, union};
use crate::tree::{Node, Tree};

pub fn lower(node: Node) -> Type {
    match node.kind() {
        "type" | "parenthesized_expression" | "expression_statement" => lower(node.first()),
        "identifier" | "attribute" | "member_type" => applied(node, &[]),
        "generic_type" => applied(node.first(), &node.last().children().collect::<Vec<_>>()),
        "subscript" => applied(node.first(), &node.fields("subscript").collect::<Vec<_>>()),
        "union_type" => any_of(node.operands()),
        "binary_operator" if node.operator() == "|" => any_of(node.children()),
        "tuple" => any_of(node.children()),
        "string" => quoted(node),
        _ => Type::Other,
    }
}

/// Whether the right side of a plain assignment is plainly a type.
pub fn is_alias(node: Node) -> bool {
    match node.kind() {
        "subscript" => matches!(last_name(node), "Union" | "Optional" | "Annotated"),
        "parenthesized_expression" => is_alias(node.first()),
        // `Redis | RedisCluster`, but not `DEFAULTS | options`.
        "binary_operator" if node.operator() == "|" => node.children().all(|side| {
            let name = last_name(side);
            let is_class =
                name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
            side.kind() == "none" || (is_class && !side.contains_kind("call")) || is_alias(side)
        }),
        _ => false,
    }
}

fn any_of<'t>(members: impl IntoIterator<Item = Node<'t>>) -> Type {
    union(members.into_iter().filter(|member| !matches!(member.text(), "None" | "...")).map(lower))
}

fn quoted(node: Node) -> Type {
    let inside = node.text().trim_matches(['"', '\'']);
    if !node.text().starts_with(['"', '\'']) || inside.len() == node.text().len() {
        return Type::Other;
    }
    match Tree::parse(Language::Python, &format!("({inside})")) {
        Ok(tree) if !tree.has_syntax_errors => lower(tree.root().first()),
        _ => Type::Other,
    }
}

fn applied(base: Node, arguments: &[Node]) -> Type {
    let argument =
        |position: usize| arguments.get(position).map_or(Type::Other, |&node| lower(node));
    match last_name(base) {
        "str" | "bytes" | "bytearray" | "AnyStr" | "LiteralString" => Type::Text,
        "int" | "float" => Type::Number,
        "bool" => Type::Bool,
        "Any" | "object" => Type::Other,
        "Optional" | "Union" => any_of(arguments.iter().copied()),
        "Annotated"
        | "Final"
        | "ClassVar"
        | "InitVar"
        | "Required"
        | "NotRequired"
        | "ReadOnly"
        | "Awaitable"
        | "Type"
        | "type"
        | "ContextManager"
        | "AsyncContextManager"
        | "AbstractContextManager"
        | "AbstractAsyncContextManager" => argument(0),
        "Coroutine" => argument(2),
        "Literal" => union(arguments.iter().map(|&value| literal(value))),
        "tuple" | "Tuple" => list_of(any_of(arguments.iter().copied())),
        "list" | "List" | "set" | "Set" | "frozenset" | "FrozenSet" | "AbstractSet"
        | "MutableSet" | "Sequence" | "MutableSequence" | "Collection" | "Iterable"
        | "Iterator" | "Generator" | "AsyncIterable" | "AsyncIterator" | "AsyncGenerator"
        | "deque" | "Deque" => list_of(argument(0)),
        "dict" | "Dict" | "Mapping" | "MutableMapping" | "defaultdict" | "DefaultDict"
        | "OrderedDict" => map_of(argument(1)),
        "Callable" => Type::Function(Box::new(argument(1))),
        _ => path(base).map_or(Type::Other, Type::Named),
    }
}

fn literal(node: Node) -> Type {
    match node.kind() {
        "type" => literal(node.first()),
        "string" => Type::Text,
        "integer" => Type::Number,
        "true" | "false" => Type::Bool,
        _ => Type::Other,
    }
}

fn path(node: Node) -> Option<Vec<Name>> {
    match node.kind() {
        "identifier" => Some(vec![node.name()]),
        "type" => path(node.first()),
        "attribute" | "member_type" => {
            let mut names = path(node.first())?;
            names.push(node.last().name());
            Some(names)
        }
        _ => None,
    }
}
