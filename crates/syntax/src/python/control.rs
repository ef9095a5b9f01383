//! Loops, `with` and `try`.

use super::Python;
use crate::ir::{Iteration, Stmt, StmtKind};
use crate::shared::{FrontEnd, assign, evaluate, unknown, when};
use crate::tree::Node;

impl Python {
    pub(super) fn loop_statement(&mut self, node: Node, out: &mut Vec<Stmt>) {
        out.push(match node.find("left") {
            Some(left) => {
                let (target, iterable) = (self.target(left), self.expr(node.get("right")));
                StmtKind::For {
                    target,
                    over: Iteration::Items,
                    iterable,
                    body: self.body(node.get("body")),
                }
                .at(node.span())
            }
            None => self.while_loop(node, Some(node.get("condition")), None),
        });
        // Whether `else` runs depends on a `break`.
        if let Some(clause) = node.find("alternative") {
            out.push(when(unknown(clause.span()), self.body(clause.get("body")), clause.span()));
        }
    }

    pub(super) fn with_statement(&mut self, node: Node, out: &mut Vec<Stmt>) {
        let mut items = Vec::new();
        for item in node.first().children().map(|item| item.get("value").unwrapped()) {
            // `with (a as b,):` may be read as a tuple.
            let item = item.only_child().filter(|_| item.kind() == "tuple").unwrap_or(item);
            items.push((self.expr(item), alias(item).map(|alias| self.target(alias))));
        }
        let body = self.body(node.get("body"));
        let enter =
            |body, (value, target)| vec![StmtKind::With { value, target, body }.at(node.span())];
        out.extend(items.into_iter().rfold(body, enter));
    }

    pub(super) fn try_statement(&mut self, node: Node) -> Stmt {
        let (mut body, mut handlers, mut finally) = (Vec::new(), Vec::new(), Vec::new());
        for clause in node.children() {
            match clause.kind() {
                "except_clause" => handlers.push(self.handler(clause)),
                "else_clause" => self.statements(clause, &mut body),
                "finally_clause" => self.statements(clause, &mut finally),
                _ => self.statement(clause, &mut body),
            }
        }
        StmtKind::Try { body, handlers, finally }.at(node.span())
    }

    fn handler(&mut self, clause: Node) -> Vec<Stmt> {
        let computed = clause.fields("value").filter(|caught| caught.contains_kind("call"));
        let mut out: Vec<Stmt> = computed.map(|caught| evaluate(self.expr(caught))).collect();
        if let Some(variable) = clause.find("alias").or_else(|| alias(clause.get("value"))) {
            out.push(assign(self.target(variable), unknown(variable.span()), variable.span()));
        }
        self.statements(clause.child_of_kind("block").unwrap_or(clause.absent()), &mut out);
        out
    }
}

/// The `x` of `… as x`, which the grammar attaches to the last operand of `a if c else b as x`.
fn alias(node: Node) -> Option<Node> {
    match node.kind() {
        "conditional_expression" | "boolean_operator" => alias(node.last()),
        _ => node.find("alias"),
    }
}
