//! Statements.

use super::Lua;
use crate::ir::{ArgKind, Expr, ExprKind, Iteration, Pattern, Stmt, StmtKind};
use crate::shared::{FrontEnd, assign, binary, declare, evaluate, name, place, variable, when};
use crate::tree::Node;

impl Lua {
    pub(super) fn lower_statement(&mut self, node: Node, out: &mut Vec<Stmt>) {
        let span = node.span();
        match node.kind() {
            "function_call" => {
                out.push(evaluate(self.expr(node)));
                if node.get("name").text() == "error" {
                    out.push(StmtKind::Raise.at(span));
                }
            }
            "variable_declaration" => match node.first() {
                names if names.kind() == "variable_list" => {
                    out.extend(
                        names
                            .fields("name")
                            .map(|name| declare(variable(name), ExprKind::Null.at(span), span)),
                    );
                }
                assignment => {
                    let (target, value) = self.assignment(assignment);
                    out.push(declare(target, value, span));
                }
            },
            "assignment_statement" => {
                let (target, value) = self.assignment(node);
                out.push(assign(target, value, span));
            }
            "function_declaration" => {
                let (target, value) =
                    (place(self.expr(node.get("name"))), self.function(node).at(span));
                self.builder.name_after_target(&value, &target);
                out.push(if node.has_token("local") {
                    declare(target, value, span)
                } else {
                    assign(target, value, span)
                });
            }
            "function_definition" => out.push(evaluate(self.expr(node))),
            "if_statement" => out.extend(self.if_chain(node)),
            "do_statement" => out.push(StmtKind::Block(self.body(node.get("body"))).at(span)),
            "while_statement" => out.push(self.while_loop(node, node.find("condition"), None)),
            "repeat_statement" => {
                // The condition sees the body's locals.
                let mut body = self.body(node.get("body"));
                body.push(when(
                    self.expr(node.get("condition")),
                    vec![StmtKind::Break.at(span)],
                    span,
                ));
                out.push(
                    StmtKind::While { test: None, body, step: Vec::new(), tests_first: false }
                        .at(span),
                );
            }
            "for_statement" if node.get("clause").kind() == "for_numeric_clause" => {
                out.push(self.numeric_for(node))
            }
            "for_statement" => {
                let clause = node.get("clause");
                let target = Pattern::List(clause.first().children().map(variable).collect());
                let (iterable, body) =
                    (self.one_or_list(clause.last()), self.body(node.get("body")));
                out.push(StmtKind::For { target, over: Iteration::Items, iterable, body }.at(span));
            }
            "return_statement" => {
                let value = node.only_child().map(|values| self.one_or_list(values));
                out.push(StmtKind::Return(value).at(span));
            }
            "break_statement" => out.push(StmtKind::Break.at(span)),
            "goto_statement" => self.builder.far_jumps += 1,
            "label_statement" => {}
            _ => self.other_statement(node, out),
        }
    }

    fn one_or_list(&mut self, values: Node) -> Expr {
        match values.only_child() {
            Some(value) => self.expr(value),
            None => ExprKind::List(self.values(values)).at(values.span()),
        }
    }

    fn assignment(&mut self, node: Node) -> (Pattern, Expr) {
        let mut targets: Vec<Pattern> =
            node.first().fields("name").map(|target| place(self.expr(target))).collect();
        let written = node.nth(1);
        let mut values = self.values(written);
        let is_single = values.len() == 1 && values[0].kind == ArgKind::Positional;
        let (target, value) = if is_single && targets.len() == 1 {
            (targets.remove(0), values.remove(0).value)
        } else if is_single && written.first().kind() == "function_call" {
            (Pattern::List(targets), values.remove(0).value)
        } else {
            (Pattern::List(targets), ExprKind::List(values).at(written.span()))
        };
        self.builder.name_after_target(&value, &target);
        (target, value)
    }

    fn numeric_for(&mut self, node: Node) -> Stmt {
        let clause = node.get("clause");
        let (counter, span) = (clause.get("name"), clause.span());
        let read = || name(counter.text(), counter.span());
        let mut out = Vec::new();
        let (start, limit) = (self.expr(clause.get("start")), self.expr(clause.get("end")));
        let limit = self.builder.share(limit, &mut out).get();
        let stride = clause.find("step").map_or(ExprKind::Int(1).at(span), |step| self.expr(step));
        let comparison = if clause.get("step").text().starts_with('-') { ">=" } else { "<=" };
        out.push(declare(variable(counter), start, span));
        let test = Some(binary(comparison, read(), limit, span));
        let step = vec![assign(variable(counter), binary("+", read(), stride, span), span)];
        let body = self.body(node.get("body"));
        out.push(StmtKind::While { test, body, step, tests_first: true }.at(node.span()));
        StmtKind::Block(out).at(node.span())
    }
}
