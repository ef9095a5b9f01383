//! Loops, `switch` and `try`.

use super::JavaScript;
use super::expr::{typeof_operand, typeof_result};
use crate::ir::{Expr, Iteration, Stmt, StmtKind};
use crate::shared::{Case, FrontEnd, Shared, binary, declare, is_instance, unknown};
use crate::tree::Node;

/// What the cases of a `switch` are compared with.
enum Subject {
    Value(Shared),
    TypeOf(Shared),
    True,
}

impl JavaScript {
    pub(super) fn counting_loop(&mut self, node: Node) -> Stmt {
        let mut out = self.body(node.get("initializer"));
        let test = node.find("condition").filter(|test| test.kind() != "empty_statement");
        out.push(self.while_loop(node, test, node.find("increment")));
        StmtKind::Block(out).at(node.span())
    }

    pub(super) fn for_each(&mut self, node: Node) -> Stmt {
        let target = self.pattern(node.get("left"));
        if node.has_token("var") {
            self.builder.add_locals(&target);
        }
        let over = if node.operator() == "in" { Iteration::Keys } else { Iteration::Items };
        let (iterable, body) = (self.expr(node.get("right")), self.body(node.get("body")));
        StmtKind::For { target, over, iterable, body }.at(node.span())
    }

    pub(super) fn switch(&mut self, node: Node, out: &mut Vec<Stmt>) {
        let written = node.get("value").unwrapped();
        let subject = if written.kind() == "true" {
            Subject::True
        } else {
            let operand = typeof_operand(written);
            let value = self.expr(operand.unwrap_or(written));
            let value = self.builder.share(value, out);
            if operand.is_some() { Subject::TypeOf(value) } else { Subject::Value(value) }
        };
        let cases = node.get("body").children().map(|clause| self.case(clause, &subject)).collect();
        out.push(self.builder.switch(cases, node.span()));
    }

    fn case(&mut self, clause: Node, subject: &Subject) -> Case {
        let tests: Vec<Expr> =
            clause.find("value").map(|value| self.case_test(value, subject)).into_iter().collect();
        let body = self.scoped(|script, out| {
            clause.fields("body").for_each(|statement| script.statement(statement, out))
        });
        Case {
            is_default: tests.is_empty(),
            tests,
            falls_through: !ends_in_jump(&body),
            body,
            span: clause.span(),
        }
    }

    fn case_test(&mut self, value: Node, subject: &Subject) -> Expr {
        let span = value.span();
        match (subject, typeof_result(value)) {
            (Subject::True, _) => self.expr(value),
            (Subject::Value(subject), _) => binary("===", subject.get(), self.expr(value), span),
            (Subject::TypeOf(subject), Some(of)) => is_instance(subject.get(), of).at(span),
            (Subject::TypeOf(_), None) => binary("===", unknown(span), self.expr(value), span),
        }
    }

    pub(super) fn try_statement(&mut self, node: Node) -> Stmt {
        let body = self.body(node.get("body"));
        let handlers =
            node.find("handler").map(|clause| self.handler(clause)).into_iter().collect();
        StmtKind::Try { body, handlers, finally: self.body(node.get("finalizer").get("body")) }
            .at(node.span())
    }

    fn handler(&mut self, clause: Node) -> Vec<Stmt> {
        let caught = clause
            .find("parameter")
            .map(|caught| declare(self.pattern(caught), unknown(caught.span()), caught.span()));
        caught.into_iter().chain(self.body(clause.get("body"))).collect()
    }
}

fn ends_in_jump(body: &[Stmt]) -> bool {
    match body.last().map(|last| &last.kind) {
        Some(StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Raise) => true,
        Some(StmtKind::Block(inner)) => ends_in_jump(inner),
        Some(StmtKind::If { then, otherwise, .. }) => ends_in_jump(then) && ends_in_jump(otherwise),
        _ => false,
    }
}
