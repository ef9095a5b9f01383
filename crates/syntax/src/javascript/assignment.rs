//! Declarations of variables, assignments, and their patterns.

use super::JavaScript;
use super::expr::slots;
use crate::ir::{Entry, Expr, ExprKind, Name, Owner, Pattern, Stmt, StmtKind};
use crate::shared::{FrontEnd, assign, binary, declare, dotted, each_variable, place, variable};
use crate::tree::Node;

impl JavaScript {
    pub(super) fn pattern(&mut self, node: Node) -> Pattern {
        match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => variable(node),
            "undefined" => Pattern::Ignore,
            "array_pattern" => Pattern::List(
                slots(node)
                    .into_iter()
                    .map(|slot| slot.map_or(Pattern::Ignore, |item| self.pattern(item)))
                    .collect(),
            ),
            "object_pattern" => Pattern::Record(
                node.children().map(|property| self.property_pattern(property)).collect(),
            ),
            "rest_pattern" => Pattern::Rest(Box::new(self.pattern(node.first()))),
            "assignment_pattern" | "object_assignment_pattern" => Pattern::Default(
                Box::new(self.pattern(node.get("left"))),
                self.boxed(node.get("right")),
            ),
            _ => place(self.expr(node)),
        }
    }

    fn property_pattern(&mut self, node: Node) -> (Name, Pattern) {
        match node.kind() {
            // The property cannot be named, so it is one that is missing and has an unknown default.
            "pair_pattern" if node.get("key").contains_kind("call_expression") => {
                let value = ExprKind::Unknown(vec![self.expr(node.get("key"))]).at(node.span());
                (
                    node.get("key").name(),
                    Pattern::Default(Box::new(self.pattern(node.get("value"))), Box::new(value)),
                )
            }
            "pair_pattern" => {
                (self.property_name(node.get("key")), self.pattern(node.get("value")))
            }
            "object_assignment_pattern" => (node.get("left").name(), self.pattern(node)),
            "rest_pattern" => (Name::default(), self.pattern(node)),
            _ => (node.name(), self.pattern(node)),
        }
    }

    /// `let`, `const`, `using` or `var`.
    pub(super) fn variables(&mut self, node: Node, is_var: bool, out: &mut Vec<Stmt>) {
        let is_alone = node.only_child().is_some();
        for declarator in node.children() {
            let span = if is_alone { node.span() } else { declarator.span() };
            let (target, annotation) =
                (self.pattern(declarator.get("name")), self.annotation(declarator, "type"));
            let written = declarator.find("value");
            let value =
                written.map_or(ExprKind::Null.at(declarator.span()), |value| self.expr(value));
            self.builder.name_after_target(&value, &target);
            if let (Pattern::Name(name, _), Some(class)) =
                (&target, self.class_of_prototype(&value))
            {
                self.prototypes.insert(name.clone(), class);
            }
            if self.builder.is_top_level() {
                each_variable(&target, &mut |name, _| _ = self.scope.values.insert(name.clone()));
            }
            if !is_var {
                out.push(StmtKind::Declare { target, annotation, value }.at(span));
            } else if self.builder.add_locals(&target) || written.is_some() {
                out.push(StmtKind::Assign { target, annotation, value }.at(span));
            }
        }
    }

    /// An assignment of any kind, whose value is not used.
    pub(super) fn assignment(&mut self, node: Node, out: &mut Vec<Stmt>) {
        if node.kind() != "assignment_expression" {
            self.update(node, out);
            return;
        }
        let (target, value) = self.sides(node);
        self.builder.name_after_target(&value, &target);
        // TypeScript's grammar reads `using x = v` as an assignment.
        let bind = if node.has_token("using") { declare } else { assign };
        out.push(bind(target, value, node.span()));
    }

    pub(super) fn assignment_with_result(&mut self, node: Node, out: &mut Vec<Stmt>) -> Expr {
        if node.kind() != "assignment_expression" {
            let is_postfix = node.get("operator").span().end == node.span().end;
            let new = self.update(node, out);
            let undo = if node.operator() == "++" { "-" } else { "+" };
            let one = ExprKind::Int(1).at(node.span());
            return if is_postfix { binary(undo, new, one, node.span()) } else { new };
        }
        let (target, value) = self.sides(node);
        let (value, result) = self.builder.assigned_and_result(&target, value, out);
        out.push(assign(target, value, node.span()));
        result
    }

    fn update(&mut self, node: Node, out: &mut Vec<Stmt>) -> Expr {
        let target = self.expr(node.first());
        let value =
            node.find("right").map_or(ExprKind::Int(1).at(node.span()), |right| self.expr(right));
        let operator = match node.operator() {
            "++" => "+",
            "--" => "-",
            "??=" => "||",
            other => other.trim_end_matches('='),
        };
        self.builder.update(target, operator, value, node.span(), out)
    }

    fn sides(&mut self, node: Node) -> (Pattern, Expr) {
        let (target, value) = (self.pattern(node.get("left")), self.expr(node.get("right")));
        if let Pattern::Place(place) = &target {
            self.adopt_methods(place, &value);
            if let ExprKind::Member(object, _) | ExprKind::Index(object, _) = &place.kind {
                self.adopt(object, &value);
            }
        }
        (target, value)
    }

    /// If `holder` is `T.prototype`, makes the functions of an object literal methods of `T`.
    pub(super) fn adopt_methods(&mut self, holder: &Expr, object: &Expr) {
        let ExprKind::Map(entries) = &object.kind else { return };
        for entry in entries {
            if let Entry::Pair(_, value) = entry {
                self.adopt(holder, value);
            }
        }
    }

    fn adopt(&mut self, holder: &Expr, value: &Expr) {
        if let ExprKind::Function(id) = value.kind
            && let Some(class) = self.class_of_prototype(holder)
        {
            self.builder.function(id).owner = Some(Owner::Named(class));
        }
    }

    fn class_of_prototype(&self, expr: &Expr) -> Option<Name> {
        match &expr.kind {
            ExprKind::Name(name) => self.prototypes.get(name).cloned(),
            ExprKind::Member(class, name) if name == "prototype" => dotted(class)?.last().cloned(),
            _ => None,
        }
    }
}
