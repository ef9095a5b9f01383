//! The steps of lowering that are the same in every grammar.

use std::ops::Range;

use super::Builder;
use super::make::{evaluate, spread, unknown, when};
use super::operators::binary;
use crate::ir::{Arg, Expr, ExprKind, Stmt, StmtKind};
use crate::tree::Node;

pub trait FrontEnd<'t> {
    fn builder(&mut self) -> &mut Builder;

    fn expr(&mut self, node: Node<'t>) -> Expr;

    fn statement(&mut self, node: Node<'t>, out: &mut Vec<Stmt>);

    /// One argument of a call, or item of a list.
    fn argument(&mut self, node: Node<'t>) -> Arg;

    /// The statements of a branch or a loop.
    fn body(&mut self, node: Node<'t>) -> Vec<Stmt> {
        let mut out = Vec::new();
        self.statements(node, &mut out);
        out
    }

    fn boxed(&mut self, node: Node<'t>) -> Box<Expr> {
        Box::new(self.expr(node))
    }

    fn arguments(&mut self, node: Node<'t>) -> Vec<Arg> {
        let mut args: Vec<Arg> = node.children().map(|child| self.argument(child)).collect();
        if node.has_error_child() {
            args.push(spread(unknown(node.span())));
        }
        args
    }

    /// Lowers the children of `parent`, each followed by whatever parses in the errors inside it.
    fn statements(&mut self, parent: Node<'t>, out: &mut Vec<Stmt>) {
        let Range { start, end } = parent.indices();
        for child in parent.children() {
            self.recover(parent, start + 1..child.indices().start, out);
            self.statement(child, out);
        }
        self.recover(parent, start + 1..end, out);
    }

    fn recover(&mut self, parent: Node<'t>, indices: Range<u32>, out: &mut Vec<Stmt>) {
        while let Some(&error) = self.builder().errors.range(indices.clone()).next() {
            self.builder().errors.remove(&error);
            let mut recovered = Vec::new();
            self.statements(parent.at(error), &mut recovered);
            out.extend(recovered.into_iter().map(|statement| match statement.kind {
                StmtKind::Declare { .. } | StmtKind::Assign { .. } | StmtKind::Expr(_) => statement,
                StmtKind::Export { .. } | StmtKind::ImportAll(_) => statement,
                // It may have lost the `if` around it, and must not cut off what follows.
                _ => {
                    let span = statement.span;
                    when(unknown(span), vec![statement], span)
                }
            }));
        }
    }

    /// A statement with no meaning of its own, or an expression in a statement's place.
    fn other_statement(&mut self, node: Node<'t>, out: &mut Vec<Stmt>) {
        if is_statement(node) {
            self.statements(node, out)
        } else {
            out.push(evaluate(self.expr(node)))
        }
    }

    /// An expression with no meaning of its own, or a statement that an error left inside one.
    fn other_expr(&mut self, node: Node<'t>) -> ExprKind {
        if is_statement(node) {
            let mut out = Vec::new();
            self.statement(node, &mut out);
            return ExprKind::Block(out, Box::new(unknown(node.span())));
        }
        let inner = if node.is_chain() { node.operands() } else { node.children().collect() };
        let inner = inner.into_iter().map(|child| self.expr(child));
        ExprKind::Unknown(
            inner
                .filter(|expr| !matches!(&expr.kind, ExprKind::Unknown(all) if all.is_empty()))
                .collect(),
        )
    }

    /// A node with the fields `left`, `operator` and `right`.
    fn binary_expr(&mut self, node: Node<'t>) -> Expr {
        if node.is_chain() {
            return ExprKind::Sum(
                node.operands().into_iter().map(|term| self.expr(term)).collect(),
            )
            .at(node.span());
        }
        binary(
            node.operator(),
            self.expr(node.get("left")),
            self.expr(node.get("right")),
            node.span(),
        )
    }

    /// An `if`, whether its grammar nests the other arms (JavaScript, Go) or lists them (Python, Lua).
    fn if_chain(&mut self, node: Node<'t>) -> Vec<Stmt> {
        let mut clauses: Vec<Node> =
            std::iter::successors(Some(node), |arm| arm.else_if()).collect();
        clauses.extend(clauses[clauses.len() - 1].fields("alternative"));
        let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
        for clause in clauses {
            match clause.kind() {
                "else_clause" | "else_statement" => otherwise = self.body(clause.last()),
                "block" => otherwise = self.body(clause),
                _ if !arms.is_empty() && clause.find("initializer").is_some() => {
                    self.statement(clause, &mut otherwise)
                }
                _ => arms.push((
                    self.expr(clause.get("condition")),
                    self.body(clause.get("consequence")),
                )),
            }
        }
        self.builder().chain(arms, otherwise, node.span())
    }

    /// A loop whose statements are in the field `body`.
    fn while_loop(
        &mut self,
        node: Node<'t>,
        test: Option<Node<'t>>,
        step: Option<Node<'t>>,
    ) -> Stmt {
        let far_jumps = self.builder().far_jumps;
        let test = test.map(|test| self.expr(test));
        let body = self.body(node.get("body"));
        let mut steps = Vec::new();
        if let Some(step) = step {
            self.statement(step, &mut steps);
        }
        let test = self.builder().loop_test(test, far_jumps, node.span());
        StmtKind::While { test, body, step: steps, tests_first: node.kind() != "do_statement" }
            .at(node.span())
    }
}

fn is_statement(node: Node) -> bool {
    ["_statement", "_declaration", "_definition", "block", "statement_list"]
        .iter()
        .any(|end| node.kind().ends_with(end))
}
