//! Calls, and the three built-ins that the IR has forms for.

use super::{Python, types};
use crate::ir::{Arg, ArgKind, ExprKind};
use crate::shared::{FrontEnd, call, is_instance, positional, spread};
use crate::tree::Node;

impl Python {
    pub(super) fn call(&mut self, node: Node) -> ExprKind {
        let (callee, arguments) = (node.get("function"), node.get("arguments"));
        if arguments.kind() == "generator_expression" {
            return call(self.expr(callee), vec![self.argument(arguments)]);
        }
        let is_pair = || {
            arguments.children().count() == 2
                && arguments
                    .children()
                    .all(|child| child.kind() != "keyword_argument" && !is_starred(child))
        };
        let is_type = |position| !arguments.nth(position).contains_kind("call");
        match callee.text().trim_start_matches('*') {
            "super" if !arguments.contains_kind("call") => ExprKind::Name("super".into()),
            "isinstance" if is_pair() && is_type(1) => {
                is_instance(self.expr(arguments.first()), types::lower(arguments.last()))
            }
            "cast" if self.has_other_cast => call(self.expr(callee), self.arguments(arguments)),
            "cast" | "typing.cast" | "t.cast" | "typing_extensions.cast"
                if is_pair() && is_type(0) =>
            {
                ExprKind::Cast(self.boxed(arguments.last()), types::lower(arguments.first()))
            }
            _ => call(self.expr(callee), self.arguments(arguments)),
        }
    }

    pub(super) fn lower_argument(&mut self, node: Node) -> Arg {
        match node.kind() {
            "keyword_argument" => Arg {
                kind: ArgKind::Keyword(node.get("name").name()),
                value: self.expr(node.get("value")),
            },
            "dictionary_splat" => {
                Arg { kind: ArgKind::KeywordSpread, value: self.expr(node.first()) }
            }
            _ if is_starred(node) => spread(self.expr(node)),
            _ => positional(self.expr(node)),
        }
    }
}

/// Goes by the text, because the grammar may put the star of `*r.mget(a)` inside the callee.
fn is_starred(node: Node) -> bool {
    node.text().starts_with('*')
}
