//! Calls, and those among them that the IR has forms for.

use super::JavaScript;
use super::expr::prefixed;
use crate::ir::{Arg, ArgKind, Expr, ExprKind, Span, Type};
use crate::shared::{FrontEnd, binary, call, constant_text, is_instance, list_of, positional};
use crate::tree::Node;

impl JavaScript {
    pub(super) fn call(&mut self, node: Node) -> Expr {
        self.apply(node.get("function"), node.get("arguments"), node.span().end)
    }

    fn apply(&mut self, callee: Node, arguments: Node, end: u32) -> Expr {
        let span = Span { start: callee.span().start, end };
        // Before type arguments, the grammar takes all of `!await r.get` in `!await r.get<T>(k)` for the callee.
        match callee.kind() {
            "await_expression" => return self.apply(callee.first(), arguments, end),
            "unary_expression" => {
                return prefixed(
                    callee.operator(),
                    self.apply(callee.get("argument"), arguments, end),
                    span,
                );
            }
            "binary_expression" => {
                let left = self.expr(callee.get("left"));
                return binary(
                    callee.operator(),
                    left,
                    self.apply(callee.get("right"), arguments, end),
                    span,
                );
            }
            _ => {}
        }
        if arguments.kind() == "template_string" {
            let is_raw = callee.text() == "String.raw";
            let text = self.string(arguments, is_raw).at(arguments.span());
            return if is_raw {
                text
            } else {
                call(self.expr(callee), vec![positional(text)]).at(span)
            };
        }
        let (function, mut args) = (self.expr(callee), self.arguments(arguments));
        let kind = match (callee.text(), args.as_slice()) {
            ("require" | "import", [first, ..])
                if let Some(module) = constant_text(&first.value) =>
            {
                ExprKind::Import(module)
            }
            ("Array.isArray", [Arg { kind: ArgKind::Positional, .. }]) => {
                is_instance(args.remove(0).value, list_of(Type::Other))
            }
            ("Object.assign", [target, sources @ ..]) => {
                sources.iter().for_each(|source| self.adopt_methods(&target.value, &source.value));
                call(function, args)
            }
            _ => call(function, args),
        };
        kind.at(span)
    }
}
