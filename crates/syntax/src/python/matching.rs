//! `match`, as a chain of tests.

use super::Python;
use crate::ir::{Expr, ExprKind, Stmt, Type};
use crate::shared::{
    FrontEnd, Shared, after, any_of, assign, binary, every_one_of, is_instance, list, list_of,
    map_of, member, unary, unknown,
};
use crate::tree::Node;

impl Python {
    pub(super) fn match_statement(&mut self, node: Node, out: &mut Vec<Stmt>) {
        let mut subjects: Vec<Expr> =
            node.fields("subject").map(|subject| self.expr(subject)).collect();
        let subject =
            if subjects.len() == 1 { subjects.remove(0) } else { list(subjects).at(node.span()) };
        let subject = self.builder.share(subject, out);
        let arms = node.get("body").children().map(|case| self.case(case, &subject)).collect();
        out.extend(self.builder.chain(arms, Vec::new(), node.span()));
    }

    fn case(&mut self, case: Node, subject: &Shared) -> (Expr, Vec<Stmt>) {
        let mut captures = Vec::new();
        let mut test = if case.has_token(",") {
            self.capture_unknown(case, &mut captures);
            unknown(case.span())
        } else {
            self.test(case.first(), subject, &mut captures)
        };
        if let Some(guard) = case.find("guard") {
            let guard = after(std::mem::take(&mut captures), self.expr(guard.first()));
            test = every_one_of(vec![test, guard], case.span());
        }
        self.statements(case.get("consequence"), &mut captures);
        (test, captures)
    }

    fn test(&mut self, pattern: Node, subject: &Shared, captures: &mut Vec<Stmt>) -> Expr {
        let span = pattern.span();
        let equals = |value| binary("==", subject.get(), value, span);
        let shape = match pattern.kind() {
            "case_pattern" if pattern.text() == "_" => return ExprKind::Bool(true).at(span),
            "case_pattern" if pattern.has_token("-") => {
                return equals(unary("-", self.expr(pattern.first()), span));
            }
            "case_pattern" => return self.test(pattern.first(), subject, captures),
            "as_pattern" => {
                captures.push(assign(self.target(pattern.last()), subject.get(), span));
                return self.test(pattern.first(), subject, captures);
            }
            "union_pattern" if !pattern.has_token("-") && !pattern.has_token("_") => {
                return any_of(
                    pattern.children().map(|choice| self.test(choice, subject, captures)).collect(),
                    span,
                );
            }
            "dotted_name" if pattern.only_child().is_some() => {
                captures.push(assign(self.target(pattern.first()), subject.get(), span));
                return ExprKind::Bool(true).at(span);
            }
            "dotted_name" if pattern.children().count() < 16 => {
                let names = pattern.children().skip(1);
                return equals(names.fold(self.expr(pattern.first()), |object, name| {
                    member(object, name.text()).at(span)
                }));
            }
            "string" | "concatenated_string" | "integer" | "true" | "false" | "none" => {
                return equals(self.expr(pattern));
            }
            "class_pattern" => match pattern.first() {
                class if class.only_child().is_some() => super::types::lower(class.first()),
                class => Type::Named(class.children().map(Node::name).collect()),
            },
            "list_pattern" => list_of(Type::Other),
            "dict_pattern" => map_of(Type::Other),
            _ => {
                self.capture_unknown(pattern, captures);
                return unknown(span);
            }
        };
        self.capture_unknown(pattern, captures);
        let mut tests = vec![is_instance(subject.get(), shape).at(span)];
        if pattern.kind() != "class_pattern" || pattern.only_child().is_none() {
            tests.push(unknown(span));
        }
        every_one_of(tests, span)
    }

    /// Binds the names that a pattern takes from inside the subject.
    fn capture_unknown(&mut self, pattern: Node, captures: &mut Vec<Stmt>) {
        for (position, part) in pattern.children().enumerate() {
            let variable = match (pattern.kind(), part.kind()) {
                ("class_pattern" | "keyword_pattern", _) if position == 0 => continue,
                (_, "block" | "if_clause" | "string") => continue,
                (_, "identifier") => Some(part),
                (_, "dotted_name") => part.only_child(),
                _ => {
                    self.capture_unknown(part, captures);
                    None
                }
            };
            captures.extend(
                variable.map(|name| assign(self.target(name), unknown(name.span()), name.span())),
            );
        }
    }
}
