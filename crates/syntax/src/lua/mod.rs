//! Lua, as Redis runs it.

mod expr;
mod statement;
mod string;

use crate::ir::{Arg, Expr, Module, Stmt};
use crate::shared::{Builder, FrontEnd, positional};
use crate::tree::Node;

pub fn lower(root: Node, builder: Builder) -> Module {
    let mut lua = Lua { builder };
    let body = lua.body(root);
    lua.builder.finish(body)
}

struct Lua {
    builder: Builder,
}

impl<'t> FrontEnd<'t> for Lua {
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
        positional(self.expr(node))
    }
}
