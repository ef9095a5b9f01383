//! The nesting limit, checked once so that no recursive step of lowering needs a guard.

use super::Node;
use crate::MAX_DEPTH;
use crate::shared::MAX_NESTED_ARMS;

pub fn is_too_deep(root: Node) -> bool {
    let mut pending = vec![(root, 0)];
    while let Some((node, depth)) = pending.pop() {
        if depth > MAX_DEPTH {
            return true;
        }
        let branches = node.parts().filter(|part| part.indices().len() > 1);
        pending.extend(branches.map(|part| (part, depth + levels(part, node))));
    }
    false
}

/// How far below its parent a node lies. The links of a chain are lowered in a loop, and cost nothing.
fn levels(node: Node, parent: Node) -> usize {
    let is_link = match node.kind() {
        "else_clause" => true,
        "if_statement" => {
            parent.kind() == "else_clause"
                || parent.else_if().is_some_and(|next| next.indices() == node.indices())
        }
        _ => node.continues_chain(parent),
    };
    if is_link { 0 } else { 1 + sibling_levels(node) }
}

/// The levels that the IR adds where it nests what the grammar lists side by side.
fn sibling_levels(node: Node) -> usize {
    match node.kind() {
        "with_statement" => node.first().children().count(),
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => node.children().count(),
        "if_statement" => {
            let nested = std::iter::successors(node.else_if(), |arm| arm.else_if());
            nested.chain(node.fields("alternative")).take(MAX_NESTED_ARMS).count()
        }
        "switch_body"
        | "expression_switch_statement"
        | "type_switch_statement"
        | "select_statement" => node.children().take(MAX_NESTED_ARMS).count().saturating_sub(2),
        "match_statement" => node.get("body").children().take(MAX_NESTED_ARMS).count(),
        _ => 0,
    }
}
