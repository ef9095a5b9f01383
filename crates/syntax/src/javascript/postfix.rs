//! Calls, members, indexes and TypeScript's `!`.

use super::JavaScript;
use crate::ir::{Arg, ArgKind, Expr, ExprKind, Span, Type};
use crate::shared::{
    FrontEnd, call, constant_text, index, is_instance, list_of, member, positional, unknown,
};
use crate::tree::Node;

impl JavaScript {
    pub(super) fn postfix(&mut self, node: Node) -> Expr {
        let written = node.first();
        let mut whole = self.expr(written);
        let mut span = node.span();
        let operand = true_operand(&mut whole, written.span().end, &mut span);
        let of = std::mem::replace(operand, unknown(span));
        *operand = match node.kind() {
            "call_expression" => self.call(of, written.text(), node.get("arguments")).at(span),
            "subscript_expression" => index(of, self.expr(node.get("index"))).at(span),
            "non_null_expression" => of,
            _ => member(of, node.last().text()).at(span),
        };
        whole
    }

    fn call(&mut self, callee: Expr, spelling: &str, arguments: Node) -> ExprKind {
        if arguments.kind() == "template_string" {
            let is_raw = spelling == "String.raw";
            let text = self.string(arguments, is_raw);
            return if is_raw {
                text
            } else {
                call(callee, vec![positional(text.at(arguments.span()))])
            };
        }
        let mut args = self.arguments(arguments);
        match (spelling, args.as_slice()) {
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
                call(callee, args)
            }
            _ => call(callee, args),
        }
    }
}

/// What a suffix really applies to, with `span` narrowed to start there.
///
/// TypeScript's grammar reads `"k:" + user!.id` as `("k:" + user)!.id`, and `!r.get<T>(k)` as
/// `(!r.get)<T>(k)`. Real parentheses would make the operation stop short of `end`.
fn true_operand<'e>(expr: &'e mut Expr, end: u32, span: &mut Span) -> &'e mut Expr {
    if expr.span.end != end || last_operand(expr).is_none() {
        return expr;
    }
    expr.span.end = span.end;
    let operand = last_operand(expr).expect("it was just found");
    span.start = operand.span.start;
    true_operand(operand, end, span)
}

fn last_operand(expr: &mut Expr) -> Option<&mut Expr> {
    match &mut expr.kind {
        ExprKind::Not(last)
        | ExprKind::Binary(_, _, last)
        | ExprKind::Conditional { otherwise: last, .. } => Some(last),
        ExprKind::Sum(operands) | ExprKind::Unknown(operands) => operands.last_mut(),
        _ => None,
    }
}
