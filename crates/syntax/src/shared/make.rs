//! Short ways to make and inspect IR nodes.

use crate::ir::{
    Arg, ArgKind, Expr, ExprKind, Name, Pattern, Span, Stmt, StmtKind, TextPart, Type,
};
use crate::tree::Node;

impl ExprKind {
    pub(crate) fn at(self, span: Span) -> Expr {
        Expr { span, kind: self }
    }
}

impl StmtKind {
    pub(crate) fn at(self, span: Span) -> Stmt {
        Stmt { span, kind: self }
    }
}

pub fn name(name: impl Into<Name>, span: Span) -> Expr {
    ExprKind::Name(name.into()).at(span)
}

pub fn unknown(span: Span) -> Expr {
    ExprKind::Unknown(Vec::new()).at(span)
}

/// A property name as a string.
pub fn word(node: Node) -> Expr {
    let span = node.span();
    ExprKind::Text(vec![TextPart::Bytes { bytes: node.text().as_bytes().into(), span }]).at(span)
}

pub fn member(object: Expr, name: impl Into<Name>) -> ExprKind {
    ExprKind::Member(Box::new(object), name.into())
}

pub fn index(object: Expr, index: Expr) -> ExprKind {
    ExprKind::Index(Box::new(object), Box::new(index))
}

pub fn call(callee: Expr, args: Vec<Arg>) -> ExprKind {
    ExprKind::Call { callee: Box::new(callee), args, is_new: false }
}

pub fn is_instance(value: Expr, of: Type) -> ExprKind {
    ExprKind::IsInstance(Box::new(value), of)
}

pub fn not(value: Expr) -> Expr {
    let span = value.span;
    ExprKind::Not(Box::new(value)).at(span)
}

pub fn positional(value: Expr) -> Arg {
    Arg { kind: ArgKind::Positional, value }
}

pub fn spread(value: Expr) -> Arg {
    Arg { kind: ArgKind::Spread, value }
}

pub fn list(items: impl IntoIterator<Item = Expr>) -> ExprKind {
    ExprKind::List(items.into_iter().map(positional).collect())
}

/// `value`, once `before` has run.
pub fn after(before: Vec<Stmt>, value: Expr) -> Expr {
    let span = value.span;
    if before.is_empty() { value } else { ExprKind::Block(before, Box::new(value)).at(span) }
}

pub fn evaluate(value: Expr) -> Stmt {
    Stmt { span: value.span, kind: StmtKind::Expr(value) }
}

pub fn declare(target: Pattern, value: Expr, span: Span) -> Stmt {
    StmtKind::Declare { target, annotation: None, value }.at(span)
}

pub fn assign(target: Pattern, value: Expr, span: Span) -> Stmt {
    StmtKind::Assign { target, annotation: None, value }.at(span)
}

pub fn when(test: Expr, then: Vec<Stmt>, span: Span) -> Stmt {
    StmtKind::If { test, then, otherwise: Vec::new() }.at(span)
}

pub fn variable(node: Node) -> Pattern {
    Pattern::Name(node.name(), node.span())
}

/// The pattern that writes where `expr` reads.
pub fn place(expr: Expr) -> Pattern {
    match expr.kind {
        ExprKind::Name(name) => Pattern::Name(name, expr.span),
        ExprKind::Member(..) | ExprKind::Index(..) => Pattern::Place(Box::new(expr)),
        ExprKind::Cast(inner, _) => place(*inner),
        _ => {
            let span = expr.span;
            Pattern::Place(Box::new(index(expr, unknown(span)).at(span)))
        }
    }
}

/// Calls `visit` with each variable that a pattern binds.
pub fn each_variable(pattern: &Pattern, visit: &mut impl FnMut(&Name, Span)) {
    match pattern {
        Pattern::Name(name, span) => visit(name, *span),
        Pattern::List(items) => items.iter().for_each(|item| each_variable(item, visit)),
        Pattern::Record(items) => items.iter().for_each(|(_, item)| each_variable(item, visit)),
        Pattern::Rest(inner) | Pattern::Default(inner, _) => each_variable(inner, visit),
        Pattern::Place(_) | Pattern::Ignore => {}
    }
}

/// The names in `a.b.c`.
pub fn dotted(expr: &Expr) -> Option<Vec<Name>> {
    match &expr.kind {
        ExprKind::Name(name) => Some(vec![name.clone()]),
        ExprKind::Member(object, name) => {
            let mut names = dotted(object)?;
            names.push(name.clone());
            Some(names)
        }
        _ => None,
    }
}

/// The value of a literal that has nothing interpolated.
pub fn constant_text(expr: &Expr) -> Option<Name> {
    let ExprKind::Text(parts) = &expr.kind else { return None };
    let mut text = Vec::new();
    for part in parts {
        let TextPart::Bytes { bytes, .. } = part else { return None };
        text.extend_from_slice(bytes);
    }
    Name::from_utf8(text).ok()
}
