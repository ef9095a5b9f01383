//! Python.

mod call;
mod class;
mod control;
mod expr;
mod function;
mod matching;
mod statement;
mod string;
mod types;

use crate::ir::{Arg, Expr, Module, Stmt};
use crate::shared::{Builder, FrontEnd};
use crate::tree::Node;

pub fn lower(root: Node, builder: Builder) -> Module {
    let mut python = Python { builder, has_other_cast: false };
    let body = python.body(root);
    python.builder.finish(body)
}

struct Python {
    builder: Builder,
    /// The name `cast` is imported from somewhere other than `typing`, such as SQLAlchemy.
    has_other_cast: bool,
}

impl<'t> FrontEnd<'t> for Python {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn expr(&mut self, node: Node<'t>) -> Expr {
        self.lower_expr(node)
    }

    fn statement(&mut self, node: Node<'t>, out: &mut Vec<Stmt>) {
        self.lower_statement(node, out);
    }

    fn argument(&mut self, node: Node<'t>) -> Arg {
        self.lower_argument(node)
    }
}

/// The `c` of `a.b.c`, `a.b.c(…)` or `a.b.c[…]`.
fn last_name(node: Node<'_>) -> &str {
    match node.kind() {
        "identifier" => node.text(),
        "attribute" | "member_type" => node.last().text(),
        "call" | "subscript" | "generic_type" | "type" | "decorator" => last_name(node.first()),
        _ => "",
    }
}
