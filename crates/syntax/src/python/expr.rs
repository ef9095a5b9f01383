//! Expressions.

use super::Python;
use crate::ir::{Entry, Expr, ExprKind, Iteration, Pattern, Span, Stmt, StmtKind};
use crate::shared::{
    FrontEnd, after, assign, binary, call, declare, each_variable, evaluate, every_one_of, index,
    list, member, name, number, place, positional, spread, unary, unknown, when,
};
use crate::tree::Node;

impl Python {
    pub(super) fn lower_expr(&mut self, node: Node) -> Expr {
        let span = node.span();
        let kind = match node.kind() {
            "identifier" => ExprKind::Name(node.name()),
            "attribute" | "member_type" => member(self.expr(node.first()), node.last().text()),
            "call" => self.call(node),
            "string" | "concatenated_string" => self.string(node),
            "integer" => number(node.text(), true),
            "float" => ExprKind::Number,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            "none" => ExprKind::Null,
            "subscript" => self.subscript(node),
            "list" | "tuple" | "set" | "expression_list" | "pattern_list" => {
                ExprKind::List(self.arguments(node))
            }
            "dictionary" => ExprKind::Map(node.children().map(|entry| self.entry(entry)).collect()),
            "list_comprehension"
            | "set_comprehension"
            | "dictionary_comprehension"
            | "generator_expression" => self.comprehension(node),
            "parenthesized_expression"
            | "await"
            | "list_splat"
            | "list_splat_pattern"
            | "as_pattern"
            | "type" => {
                return self.expr(node.first());
            }
            "binary_operator" | "boolean_operator" => return self.binary_expr(node),
            "comparison_operator" => return self.comparison(node),
            "not_operator" => ExprKind::Not(self.boxed(node.get("argument"))),
            "unary_operator" => {
                return unary(node.operator(), self.expr(node.get("argument")), span);
            }
            "conditional_expression" => self.conditional(node),
            "named_expression" => {
                let value = self.expr(node.get("value"));
                self.walrus(node, value)
            }
            "lambda" => ExprKind::Function(self.function(node, Vec::new(), None)),
            "yield" => {
                self.builder.current().is_generator = true;
                let value =
                    node.only_child().map_or(ExprKind::Null.at(span), |value| self.expr(value));
                ExprKind::Yield(Box::new(if node.has_token("from") {
                    spread(value)
                } else {
                    positional(value)
                }))
            }
            _ => self.other_expr(node),
        };
        kind.at(without_star(node))
    }

    fn entry(&mut self, node: Node) -> Entry {
        if node.kind() != "pair" {
            return Entry::Spread(self.expr(node.first()));
        }
        let (key, value) = (self.expr(node.get("key")), self.expr(node.get("value")));
        self.builder.name_after_key(&value, &key);
        Entry::Pair(key, value)
    }

    fn subscript(&mut self, node: Node) -> ExprKind {
        let of = self.expr(node.get("value"));
        let keys: Vec<Node> = node.fields("subscript").collect();
        match keys[..] {
            [slice] if slice.kind() == "slice" => {
                let (mut bounds, mut position) = ([None, None, None], 0);
                for part in slice.parts() {
                    if part.is_named() {
                        bounds[position.min(2)] = Some(self.boxed(part));
                    }
                    position += usize::from(part.kind() == ":");
                }
                let [start, end, step] = bounds;
                ExprKind::Slice { of: Box::new(of), start, end, step }
            }
            [key] => index(of, self.expr(key)),
            _ => index(of, list(keys.into_iter().map(|key| self.expr(key))).at(node.span())),
        }
    }

    /// `a < b < c` is `a < b and b < c`.
    fn comparison(&mut self, node: Node) -> Expr {
        let operators: Vec<&str> =
            node.parts().filter(|part| part.field_name() == "operators").map(Node::kind).collect();
        let (mut before, mut tests) = (Vec::new(), Vec::new());
        let mut left = self.expr(node.first());
        for (position, (operator, operand)) in
            (1..).zip(operators.iter().zip(node.children().skip(1)))
        {
            let right = self.expr(operand);
            if position == operators.len() {
                tests.push(binary(operator, left, right, node.span()));
                break;
            }
            let middle = self.builder.share(right, &mut before);
            tests.push(binary(operator, left, middle.get(), node.span()));
            left = middle.get();
        }
        after(before, every_one_of(tests, node.span()))
    }

    fn conditional(&mut self, node: Node) -> ExprKind {
        // The grammar reads `x := a if c else b` as `(x := a) if c else b`.
        let walrus = Some(node.first()).filter(|first| first.kind() == "named_expression");
        let then = self.boxed(walrus.map_or(node.first(), |walrus| walrus.get("value")));
        let choice = ExprKind::Conditional {
            then,
            test: self.boxed(node.nth(1)),
            otherwise: self.boxed(node.nth(2)),
        };
        match walrus {
            Some(walrus) => self.walrus(walrus, choice.at(node.span())),
            None => choice,
        }
    }

    fn walrus(&mut self, node: Node, value: Expr) -> ExprKind {
        let variable = node.get("name");
        ExprKind::Block(
            vec![assign(self.target(variable), value, node.span())],
            self.boxed(variable),
        )
    }

    fn comprehension(&mut self, node: Node) -> ExprKind {
        let (span, item) = (node.span(), node.get("body"));
        let fresh = self.builder.fresh_name();
        let result = || name(fresh.clone(), span);
        let (empty, add) = if item.kind() == "pair" {
            let slot = index(result(), self.expr(item.get("key"))).at(item.span());
            (
                ExprKind::Map(Vec::new()),
                assign(place(slot), self.expr(item.get("value")), item.span()),
            )
        } else {
            let append =
                call(member(result(), "append").at(item.span()), vec![self.argument(item)]);
            (list([]), evaluate(append.at(item.span())))
        };
        let clauses: Vec<Node> =
            node.children().filter(|clause| clause.field_name() != "body").collect();
        let loops = clauses.into_iter().rfold(add, |inner, clause| match clause.kind() {
            "for_in_clause" => self.comprehension_loop(clause, inner, span),
            _ => when(self.expr(clause.first()), vec![inner], span),
        });
        ExprKind::Block(
            vec![declare(place(result()), empty.at(span), span), loops],
            Box::new(result()),
        )
    }

    fn comprehension_loop(&mut self, clause: Node, inner: Stmt, span: Span) -> Stmt {
        let left = clause.get("left");
        let mut target = self.pattern(left);
        let mut body = vec![inner];
        let mut hides_local = false;
        each_variable(&target, &mut |variable, _| hides_local |= self.builder.is_local(variable));
        // A loop would write to the function's variable, which a comprehension leaves alone.
        if hides_local {
            let item = self.builder.fresh_name();
            body.insert(0, declare(target, name(item.clone(), left.span()), left.span()));
            target = Pattern::Name(item, left.span());
        }
        let mut sources: Vec<Expr> =
            clause.fields("right").map(|source| self.expr(source)).collect();
        let iterable = if sources.len() > 1 {
            list(sources).at(span)
        } else {
            sources.pop().unwrap_or(unknown(span))
        };
        StmtKind::For { target, over: Iteration::Items, iterable, body }.at(span)
    }
}

/// The span of an expression, less a leading `*` that the grammar counted as part of it.
fn without_star(node: Node) -> Span {
    let span = node.span();
    let is_misplaced =
        node.source().as_bytes().get(span.range().start) == Some(&b'*') && span.start < span.end;
    Span { start: span.start + u32::from(is_misplaced), ..span }
}
