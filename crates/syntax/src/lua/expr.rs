//! Expressions.

use super::{Lua, string};
use crate::ir::{Arg, ArgKind, Entry, Expr, ExprKind, Function, Param, ParamKind};
use crate::shared::{
    FrontEnd, call, index, member, name, number, positional, unary, variable, word,
};
use crate::tree::Node;

impl Lua {
    pub(super) fn lower_expr(&mut self, node: Node) -> Expr {
        let span = node.span();
        let kind = match node.kind() {
            "identifier" | "global" | "vararg_expression" => ExprKind::Name(node.name()),
            "string" => string::literal(node),
            "number" => number(node.text(), false),
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            "nil" => ExprKind::Null,
            "dot_index_expression" => {
                member(self.expr(node.get("table")), node.get("field").text())
            }
            "method_index_expression" => {
                member(self.expr(node.get("table")), node.get("method").text())
            }
            "bracket_index_expression" => {
                index(self.expr(node.get("table")), self.expr(node.get("field")))
            }
            "function_call" => self.call(node),
            "parenthesized_expression" => return self.expr(node.first()),
            "binary_expression" => return self.binary_expr(node),
            "unary_expression" => {
                let operand = self.expr(node.get("operand"));
                match node.operator() {
                    "#" => {
                        call(name("len", node.get("operator").span()), vec![positional(operand)])
                    }
                    operator => return unary(operator, operand, span),
                }
            }
            "table_constructor" => self.table(node),
            "function_definition" => self.function(node),
            _ => self.other_expr(node),
        };
        kind.at(span)
    }

    fn call(&mut self, node: Node) -> ExprKind {
        let (callee, arguments) = (node.get("name"), node.get("arguments"));
        // The grammar allows `$` in names, so a template's `${key}` reads as a call with a table.
        if callee.text().ends_with('$') && arguments.text().starts_with('{') {
            self.builder.module.has_syntax_errors = true;
            return ExprKind::Unknown(vec![self.expr(arguments.first())]);
        }
        call(self.expr(callee), self.values(arguments))
    }

    /// The children of `node`, of which the last may give several values.
    pub(super) fn values(&mut self, node: Node) -> Vec<Arg> {
        let mut values = self.arguments(node);
        spread_last(&mut values, node.last());
        values
    }

    fn table(&mut self, node: Node) -> ExprKind {
        if node.children().all(|field| field.find("name").is_none()) {
            let mut items: Vec<Arg> =
                node.children().map(|field| self.argument(field.get("value"))).collect();
            spread_last(&mut items, node.last().get("value"));
            return ExprKind::List(items);
        }
        let mut position = 0;
        let entry = |field: Node| {
            let key = match field.find("name") {
                Some(key) if field.text().starts_with('[') => self.expr(key),
                Some(key) => word(key),
                None => {
                    position += 1;
                    ExprKind::Int(position).at(field.span())
                }
            };
            let value = self.expr(field.get("value"));
            self.builder.name_after_key(&value, &key);
            Entry::Pair(key, value)
        };
        ExprKind::Map(node.children().map(entry).collect())
    }

    pub(super) fn function(&mut self, node: Node) -> ExprKind {
        let param = |node: Node| {
            let kind = if node.kind() == "vararg_expression" {
                ParamKind::Rest
            } else {
                ParamKind::Positional
            };
            Param {
                pattern: variable(node),
                span: node.span(),
                kind,
                annotation: None,
                default: None,
            }
        };
        self.builder.begin_function(Function {
            span: node.span(),
            receiver: (node.get("name").kind() == "method_index_expression").then(|| "self".into()),
            params: node.get("parameters").children().map(param).collect(),
            ..Function::default()
        });
        let body = self.body(node.get("body"));
        ExprKind::Function(self.builder.end_function(body))
    }
}

fn spread_last(values: &mut [Arg], last: Node) {
    let unpacks = last.kind() == "function_call"
        && matches!(last.get("name").text(), "unpack" | "table.unpack");
    if let Some(value) = values.last_mut().filter(|_| unpacks || last.kind() == "vararg_expression")
    {
        value.kind = ArgKind::Spread;
    }
}
