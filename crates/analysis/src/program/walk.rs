//! Visits the statements and expressions of one function body, leaving nested functions out.

use slotlint_syntax::ir::{Entry, Expr, ExprKind, Pattern, Stmt, StmtKind, TextPart};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Stmt(&'a Stmt),
    Expr(&'a Expr),
}

pub fn walk<'a>(body: &'a [Stmt], visit: &mut dyn FnMut(Node<'a>)) {
    for stmt in body {
        visit(Node::Stmt(stmt));
        match &stmt.kind {
            StmtKind::Expr(value)
            | StmtKind::Return(Some(value))
            | StmtKind::Export { value, .. } => {
                walk_expr(value, visit);
            }
            StmtKind::Declare { target, value, .. } | StmtKind::Assign { target, value, .. } => {
                if let Pattern::Place(place) = target {
                    walk_expr(place, visit);
                }
                walk_expr(value, visit);
            }
            StmtKind::If { test, then, otherwise } => {
                walk_expr(test, visit);
                walk(then, visit);
                walk(otherwise, visit);
            }
            StmtKind::For { iterable: value, body, .. } | StmtKind::With { value, body, .. } => {
                walk_expr(value, visit);
                walk(body, visit);
            }
            StmtKind::While { test, body, step, .. } => {
                test.iter().for_each(|test| walk_expr(test, visit));
                walk(body, visit);
                walk(step, visit);
            }
            StmtKind::Block(body) | StmtKind::Breakable(body) => walk(body, visit),
            StmtKind::Try { body, handlers, finally } => {
                [body, finally].into_iter().chain(handlers).for_each(|block| walk(block, visit));
            }
            StmtKind::Return(None)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Raise
            | StmtKind::ImportAll(_) => {}
        }
    }
}

pub fn walk_expr<'a>(expr: &'a Expr, visit: &mut dyn FnMut(Node<'a>)) {
    visit(Node::Expr(expr));
    if let ExprKind::Block(body, _) = &expr.kind {
        walk(body, visit);
    }
    let mut inner = |expr: &'a Expr| walk_expr(expr, visit);
    match &expr.kind {
        ExprKind::Text(parts) => {
            for part in parts {
                if let TextPart::Value { value, .. } = part {
                    inner(value);
                }
            }
        }
        ExprKind::List(args) | ExprKind::Construct { fields: args, .. } => {
            args.iter().for_each(|arg| inner(&arg.value))
        }
        ExprKind::Map(entries) => {
            for entry in entries {
                match entry {
                    Entry::Pair(key, value) => [key, value].into_iter().for_each(&mut inner),
                    Entry::Spread(value) => inner(value),
                }
            }
        }
        ExprKind::Member(value, _)
        | ExprKind::Not(value)
        | ExprKind::IsInstance(value, _)
        | ExprKind::Cast(value, _)
        | ExprKind::Block(_, value) => inner(value),
        ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => {
            [&**left, right].into_iter().for_each(inner)
        }
        ExprKind::Slice { of, start, end, step } => {
            inner(of);
            [start, end, step].into_iter().flatten().for_each(|bound| inner(bound));
        }
        ExprKind::Call { callee, args, .. } => {
            inner(callee);
            args.iter().for_each(|arg| inner(&arg.value));
        }
        ExprKind::Sum(terms) | ExprKind::Unknown(terms) => terms.iter().for_each(inner),
        ExprKind::Conditional { test, then, otherwise } => {
            [&**test, then, otherwise].into_iter().for_each(inner)
        }
        ExprKind::Yield(arg) => inner(&arg.value),
        _ => {}
    }
}

/// Visits what a pattern binds: `Pattern::Name`s and `Pattern::Place`s.
pub fn targets<'a>(pattern: &'a Pattern, visit: &mut dyn FnMut(&'a Pattern)) {
    match pattern {
        Pattern::Name(..) | Pattern::Place(_) => visit(pattern),
        Pattern::List(items) => items.iter().for_each(|item| targets(item, visit)),
        Pattern::Record(fields) => fields.iter().for_each(|(_, field)| targets(field, visit)),
        Pattern::Rest(inner) | Pattern::Default(inner, _) => targets(inner, visit),
        Pattern::Ignore => {}
    }
}

/// The name that an expression ends in: `c` for `a.b.c`, `a.c()` and `a.c[0]`.
pub fn last_name(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Name(name) | ExprKind::Member(_, name) => Some(name),
        ExprKind::Call { callee: inner, .. }
        | ExprKind::Index(inner, _)
        | ExprKind::Cast(inner, _) => last_name(inner),
        _ => None,
    }
}

/// The expression that an access path starts from: `a` for `a.b[0].c`.
pub fn root(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Member(inner, _) | ExprKind::Index(inner, _) | ExprKind::Cast(inner, _) => {
            root(inner)
        }
        _ => expr,
    }
}

/// The text of a literal with no values in it.
pub fn literal(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Text(parts) => match &parts[..] {
            [] => Some(""),
            [TextPart::Bytes { bytes, .. }] => str::from_utf8(bytes).ok(),
            _ => None,
        },
        _ => None,
    }
}
