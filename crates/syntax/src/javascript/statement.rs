//! Statements and declarations.

use super::JavaScript;
use crate::ir::{ExprKind, Stmt, StmtKind};
use crate::shared::{FrontEnd, declare, evaluate, variable};
use crate::tree::Node;

impl JavaScript {
    pub(super) fn lower_statement(&mut self, node: Node, out: &mut Vec<Stmt>) {
        let span = node.span();
        match node.kind() {
            "expression_statement"
            | "sequence_expression"
            | "await_expression"
            | "parenthesized_expression" => {
                node.children().for_each(|step| self.statement(step, out));
            }
            "call_expression" => out.push(evaluate(self.expr(node))),
            "assignment_expression" | "augmented_assignment_expression" | "update_expression" => {
                self.assignment(node, out)
            }
            "lexical_declaration" | "using_declaration" => self.variables(node, false, out),
            "variable_declaration" => self.variables(node, true, out),
            "if_statement" => out.extend(self.if_chain(node)),
            "return_statement" => {
                out.push(StmtKind::Return(node.only_child().map(|value| self.expr(value))).at(span))
            }
            "throw_statement" => {
                out.extend([evaluate(self.expr(node.first())), StmtKind::Raise.at(span)])
            }
            "statement_block" => out.push(StmtKind::Block(self.body(node)).at(span)),
            "for_statement" => out.push(self.counting_loop(node)),
            "for_in_statement" => out.push(self.for_each(node)),
            "while_statement" | "do_statement" => {
                out.push(self.while_loop(node, Some(node.get("condition")), None))
            }
            "switch_statement" => self.switch(node, out),
            "try_statement" => out.push(self.try_statement(node)),
            "labeled_statement" => {
                out.push(StmtKind::Breakable(self.body(node.get("body"))).at(span))
            }
            "break_statement" | "continue_statement" => {
                self.builder.far_jumps += node.children().count();
                out.push(
                    if node.has_token("break") { StmtKind::Break } else { StmtKind::Continue }
                        .at(span),
                );
            }
            "function_declaration" | "generator_function_declaration" => {
                let function = ExprKind::Function(self.function(node, None));
                let declaration = self.declare_value(node, function);
                self.scope.functions.push(declaration);
            }
            "class_declaration" | "abstract_class_declaration" => {
                let class = ExprKind::Class(self.class(node));
                out.push(self.declare_value(node, class));
            }
            "enum_declaration" => {
                let class = ExprKind::Class(self.enumeration(node));
                out.push(self.declare_value(node, class));
            }
            "interface_declaration" => {
                let interface = self.interface(node);
                self.declare_type(node, interface);
            }
            "type_alias_declaration" => {
                let aliased = ExprKind::Type(self.lower_type(node.get("value")));
                self.declare_type(node, aliased);
            }
            "import_statement" => self.import(node),
            "export_statement" => self.export(node, out),
            "import_alias" => {
                out.push(declare(variable(node.first()), self.expr(node.last()), span))
            }
            "internal_module" | "module" => self.namespace(node, out),
            "ambient_declaration" => self.ambient(node.first(), out),
            "method_definition" => out.push(evaluate(self.expr(node))),
            "function_signature" => {}
            _ => self.other_statement(node, out),
        }
    }

    /// What follows `declare`.
    fn ambient(&mut self, node: Node, out: &mut Vec<Stmt>) {
        match node.kind() {
            "variable_declaration" => self.variables(node, false, out),
            // `declare global { … }`
            "statement_block" => {
                node.children().for_each(|declaration| self.ambient(declaration, out))
            }
            _ => self.statement(node, out),
        }
    }

    fn declare_value(&mut self, node: Node, value: ExprKind) -> Stmt {
        self.scope.values.insert(node.get("name").name());
        declare(variable(node.get("name")), value.at(node.span()), node.span())
    }

    fn declare_type(&mut self, node: Node, value: ExprKind) {
        let name = node.get("name");
        self.scope
            .types
            .push((name.name(), declare(variable(name), value.at(node.span()), node.span())));
    }
}
