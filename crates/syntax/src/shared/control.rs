//! Branches and loops, from parts that are already lowered.

use super::Builder;
use super::make::{assign, evaluate, not, place, unknown, when};
use super::operators::binary;
use crate::ir::{Expr, ExprKind, Span, Stmt, StmtKind};

/// A longer chain of tests is cut into runs of this length, so that its depth stays bounded.
pub const MAX_NESTED_ARMS: usize = 64;

/// One clause of a `switch`.
pub struct Case {
    /// It is entered when any of these holds.
    pub tests: Vec<Expr>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
    pub falls_through: bool,
    pub span: Span,
}

impl Builder {
    /// `if … else if … else …`, where each arm is a test and its statements.
    pub fn chain(
        &mut self,
        arms: Vec<(Expr, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
        span: Span,
    ) -> Vec<Stmt> {
        if arms.len() <= MAX_NESTED_ARMS {
            return nest(arms, otherwise, span);
        }
        let mut out = Vec::new();
        let taken = self.flag(span, &mut out);
        let mut arms = arms.into_iter().peekable();
        while arms.peek().is_some() {
            let mut run: Vec<_> = arms.by_ref().take(MAX_NESTED_ARMS).collect();
            run.iter_mut().for_each(|(_, body)| body.insert(0, raise_flag(taken.get())));
            out.push(when(not(taken.get()), nest(run, Vec::new(), span), span));
        }
        out.push(when(not(taken.get()), otherwise, span));
        out
    }

    pub fn switch(&mut self, cases: Vec<Case>, span: Span) -> Stmt {
        let cases = merge_empty_cases(cases);
        if cases.iter().rev().skip(1).any(|case| case.falls_through) {
            return self.switch_with_fallthrough(cases, span);
        }
        let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
        for case in cases {
            if case.is_default {
                otherwise.extend(case.tests.into_iter().map(evaluate).chain(case.body));
            } else {
                arms.push((any_of(case.tests, case.span), case.body));
            }
        }
        StmtKind::Breakable(self.chain(arms, otherwise, span)).at(span)
    }

    /// A flag carries control into the next case, since copying its body could take exponential room.
    fn switch_with_fallthrough(&mut self, cases: Vec<Case>, span: Span) -> Stmt {
        let mut out = Vec::new();
        let entered = self.flag(span, &mut out);
        let count = cases.len();
        for (position, Case { mut tests, is_default, mut body, falls_through, span }) in
            (1..).zip(cases)
        {
            tests.insert(0, entered.get());
            if is_default {
                tests.push(if position == count {
                    ExprKind::Bool(true).at(span)
                } else {
                    unknown(span)
                });
            }
            body.push(if falls_through {
                raise_flag(entered.get())
            } else {
                StmtKind::Break.at(span)
            });
            out.push(when(any_of(tests, span), body, span));
        }
        StmtKind::Breakable(out).at(span)
    }

    fn flag(&mut self, span: Span, out: &mut Vec<Stmt>) -> super::Shared {
        self.share(ExprKind::Bool(false).at(span), out)
    }

    /// A loop's test, given the count of far jumps before its body. One of those may be the only
    /// way out of an endless loop, and what follows the loop must not look unreachable.
    pub fn loop_test(
        &self,
        test: Option<Expr>,
        far_jumps_before: usize,
        span: Span,
    ) -> Option<Expr> {
        let is_endless = test.as_ref().is_none_or(|test| matches!(test.kind, ExprKind::Bool(true)));
        if is_endless && self.far_jumps > far_jumps_before { Some(unknown(span)) } else { test }
    }
}

fn raise_flag(flag: Expr) -> Stmt {
    let span = flag.span;
    assign(place(flag), ExprKind::Bool(true).at(span), span)
}

fn nest(arms: Vec<(Expr, Vec<Stmt>)>, otherwise: Vec<Stmt>, span: Span) -> Vec<Stmt> {
    arms.into_iter().enumerate().rfold(otherwise, |otherwise, (position, (test, then))| {
        let start = if position == 0 { span.start } else { test.span.start };
        vec![StmtKind::If { test, then, otherwise }.at(Span { start, ..span })]
    })
}

/// Joins `case a: case b: …` into one case.
fn merge_empty_cases(cases: Vec<Case>) -> Vec<Case> {
    let mut merged: Vec<Case> = Vec::new();
    for case in cases {
        match merged.last_mut() {
            Some(last) if last.falls_through && last.body.is_empty() => {
                last.tests.extend(case.tests);
                last.is_default |= case.is_default;
                (last.body, last.falls_through, last.span.end) =
                    (case.body, case.falls_through, case.span.end);
            }
            _ => merged.push(case),
        }
    }
    merged
}

pub fn any_of(tests: Vec<Expr>, span: Span) -> Expr {
    balanced("||", tests, span)
}

pub fn every_one_of(tests: Vec<Expr>, span: Span) -> Expr {
    balanced("&&", tests, span)
}

fn balanced(operator: &str, mut tests: Vec<Expr>, span: Span) -> Expr {
    if tests.len() < 2 {
        return tests.pop().unwrap_or_else(|| unknown(span));
    }
    let right = tests.split_off(tests.len() / 2);
    binary(operator, balanced(operator, tests, span), balanced(operator, right, span), span)
}
