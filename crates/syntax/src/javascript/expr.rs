//! Expressions.

use super::JavaScript;
use crate::ir::{Entry, Expr, ExprKind, Name, Type};
use crate::shared::{
    FrontEnd, constant_text, is_instance, member, name, not, number, positional, spread, unary,
    word,
};
use crate::tree::Node;

impl JavaScript {
    pub(super) fn lower_expr(&mut self, node: Node) -> Expr {
        let span = node.span();
        let kind = match node.kind() {
            "identifier" | "this" | "super" | "import" | "type_identifier" => {
                ExprKind::Name(node.name())
            }
            "member_expression"
            | "call_expression"
            | "subscript_expression"
            | "non_null_expression" => return self.postfix(node),
            "nested_identifier" | "nested_type_identifier" => return self.postfix(node),
            "string" | "template_string" => self.string(node, false),
            "number" => number(node.text(), true),
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            "null" | "undefined" => ExprKind::Null,

            "parenthesized_expression"
            | "await_expression"
            | "satisfies_expression"
            | "instantiation_expression"
            | "computed_property_name" => return self.expr(node.first()),
            "binary_expression" => return self.binary(node),
            "unary_expression" if node.text() == "void 0" => ExprKind::Null,
            "unary_expression" => {
                return unary(node.operator(), self.expr(node.get("argument")), span);
            }
            "object" => {
                ExprKind::Map(node.children().filter_map(|entry| self.entry(entry)).collect())
            }
            "array" => {
                let item = |item: Option<Node>| {
                    item.map_or(positional(ExprKind::Null.at(span)), |item| self.argument(item))
                };
                ExprKind::List(slots(node).into_iter().map(item).collect())
            }
            "arrow_function"
            | "function_expression"
            | "generator_function"
            | "method_definition" => ExprKind::Function(self.function(node, None)),
            "class" => ExprKind::Class(self.class(node)),
            "new_expression" => {
                let (callee, args) =
                    (self.boxed(node.get("constructor")), self.arguments(node.get("arguments")));
                ExprKind::Call { callee, args, is_new: true }
            }
            "ternary_expression" => {
                let [test, then, otherwise] = ["condition", "consequence", "alternative"]
                    .map(|part| self.boxed(node.get(part)));
                ExprKind::Conditional { test, then, otherwise }
            }
            "as_expression" if node.has_token("const") => return self.expr(node.first()),
            "as_expression" => {
                ExprKind::Cast(self.boxed(node.first()), self.lower_type(node.last()))
            }
            "type_assertion" => {
                ExprKind::Cast(self.boxed(node.last()), self.lower_type(node.first().first()))
            }
            "assignment_expression" | "augmented_assignment_expression" | "update_expression" => {
                let mut effects = Vec::new();
                let result = self.assignment_with_result(node, &mut effects);
                ExprKind::Block(effects, Box::new(result))
            }
            "sequence_expression" => {
                let mut effects = Vec::new();
                let earlier = node.children().count().saturating_sub(1);
                node.children().take(earlier).for_each(|step| self.statement(step, &mut effects));
                ExprKind::Block(effects, self.boxed(node.last()))
            }
            "yield_expression" => {
                let value =
                    node.only_child().map_or(ExprKind::Null.at(span), |value| self.expr(value));
                ExprKind::Yield(Box::new(if node.has_token("*") {
                    spread(value)
                } else {
                    positional(value)
                }))
            }
            "meta_property" if node.has_token("import") => member(name("import", span), "meta"),
            _ => self.other_expr(node),
        };
        kind.at(span)
    }

    fn binary(&mut self, node: Node) -> Expr {
        let (left, right) = (node.get("left"), node.get("right"));
        match node.operator() {
            "instanceof" if !right.contains_kind("call_expression") => {
                is_instance(self.expr(left), self.lower_type(right.unwrapped())).at(node.span())
            }
            operator @ ("===" | "==" | "!==" | "!=") => {
                let tested = |value, name| Some((typeof_operand(value)?, typeof_result(name)?));
                let Some((value, of)) = tested(left, right).or_else(|| tested(right, left)) else {
                    return self.binary_expr(node);
                };
                let test = is_instance(self.expr(value), of).at(node.span());
                if operator.starts_with('!') { not(test) } else { test }
            }
            _ => self.binary_expr(node),
        }
    }

    fn entry(&mut self, node: Node) -> Option<Entry> {
        let (key, value) = match node.kind() {
            "pair" => (self.property_key(node.get("key")), self.expr(node.get("value"))),
            "shorthand_property_identifier" => (word(node), name(node.text(), node.span())),
            "method_definition" => (self.property_key(node.get("name")), self.expr(node)),
            _ => return Some(Entry::Spread(self.expr(node.first()))),
        };
        self.builder.name_after_key(&value, &key);
        (!node.has_token("set")).then_some(Entry::Pair(key, value))
    }

    fn property_key(&mut self, node: Node) -> Expr {
        if matches!(node.kind(), "string" | "number" | "computed_property_name") {
            self.expr(node)
        } else {
            word(node)
        }
    }

    /// The name of a member, where only a constant will do. A computed one keeps its brackets.
    pub(super) fn property_name(&mut self, node: Node) -> Name {
        let literal = if node.kind() == "computed_property_name" { node.first() } else { node };
        let decoded =
            if literal.kind() == "string" { constant_text(&self.expr(literal)) } else { None };
        decoded.unwrap_or_else(|| node.name())
    }
}

/// The items of an array or array pattern, with nothing for each hole.
pub(super) fn slots(node: Node) -> Vec<Option<Node>> {
    let (mut slots, mut current) = (Vec::new(), None);
    for part in node.parts() {
        if part.kind() == "," {
            slots.push(current.take());
        } else if part.is_named() {
            slots.extend(current.replace(part).map(Some));
        }
    }
    slots.extend(current.map(Some));
    slots
}

/// The `x` of `typeof x`.
pub(super) fn typeof_operand(node: Node) -> Option<Node> {
    let node = node.unwrapped();
    node.find("argument").filter(|_| node.operator() == "typeof")
}

/// The type for which `typeof` gives this literal.
pub(super) fn typeof_result(literal: Node) -> Option<Type> {
    match literal.text().strip_prefix(['"', '\'', '`'])?.strip_suffix(['"', '\'', '`'])? {
        "string" => Some(Type::Text),
        "number" => Some(Type::Number),
        "boolean" => Some(Type::Bool),
        "function" => Some(Type::Function(Box::new(Type::Other))),
        _ => None,
    }
}
