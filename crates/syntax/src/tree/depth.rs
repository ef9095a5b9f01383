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
        let depth = depth + sibling_levels(node);
        if node.kind() == "if_statement" {
            let arms = || std::iter::successors(Some(node), |arm| arm.else_if());
            let depth = depth + arms().take(MAX_NESTED_ARMS).count();
            for arm in arms() {
                let next = arm.else_if().map_or(0, |next| next.indices().start);
                let parts = arm.parts().flat_map(|part| {
                    let holds_next = part.indices().contains(&next);
                    // Only errors can stand between an `else` and the next arm.
                    let between = part
                        .parts()
                        .take_while(move |_| holds_next && part.indices().start != next);
                    between
                        .filter(move |inner| inner.indices().start != next)
                        .chain((!holds_next).then_some(part))
                });
                pending.extend(parts.map(|part| (part, depth)));
            }
        } else {
            let branches = node.parts().filter(|part| part.indices().len() > 1);
            pending.extend(
                branches.map(|part| (part, depth + usize::from(!part.continues_chain(node)))),
            );
        }
    }
    false
}

/// The levels that the IR adds where it nests what the grammar lists side by side.
fn sibling_levels(node: Node) -> usize {
    match node.kind() {
        "with_statement" => node.first().children().count(),
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => node.children().count(),
        "if_statement"
        | "switch_body"
        | "expression_switch_statement"
        | "type_switch_statement"
        | "select_statement" => node.children().take(MAX_NESTED_ARMS).count().saturating_sub(2),
        "match_statement" => node.get("body").children().take(MAX_NESTED_ARMS).count(),
        _ => 0,
    }
}
