//! JavaScript and TypeScript, with or without JSX.

mod assignment;

mod class;
mod control;
mod expr;
mod function;
mod modules;
mod postfix;
mod statement;
mod string;
mod types;

use std::collections::{BTreeMap, BTreeSet};

use crate::ir::{Arg, Expr, Module, Name, Stmt};
use crate::shared::{Builder, FrontEnd, positional, spread};
use crate::tree::Node;

pub fn lower(root: Node, builder: Builder) -> Module {
    let mut script = JavaScript {
        builder,
        imports: Vec::new(),
        scope: Scope::default(),
        prototypes: BTreeMap::new(),
    };
    let body = script.scoped(|script, out| script.statements(root, out));
    script.imports.extend(body);
    script.builder.finish(script.imports)
}

struct JavaScript {
    builder: Builder,
    imports: Vec<Stmt>,
    scope: Scope,
    /// The variables that hold a class's prototype, each with the class's name.
    prototypes: BTreeMap<Name, Name>,
}

/// The statements of the current block that do not run where they are written.
#[derive(Default)]
struct Scope {
    functions: Vec<Stmt>,
    /// Interfaces and aliases, by name.
    types: Vec<(Name, Stmt)>,
    /// The names of its other declarations.
    values: BTreeSet<Name>,
    /// `export { a }`, which may precede the declaration of `a`.
    exports: Vec<Stmt>,
}

impl JavaScript {
    fn scoped(&mut self, lower: impl FnOnce(&mut Self, &mut Vec<Stmt>)) -> Vec<Stmt> {
        let outer = std::mem::take(&mut self.scope);
        let mut written = Vec::new();
        lower(self, &mut written);
        let Scope { functions: mut out, types, values, exports } =
            std::mem::replace(&mut self.scope, outer);
        // The IR has one namespace, and in it `const Keys` matters more than `type Keys`.
        out.extend(
            types
                .into_iter()
                .filter(|(name, _)| !values.contains(name))
                .map(|(_, declaration)| declaration),
        );
        written.splice(0..0, out);
        written.extend(exports);
        written
    }
}

impl<'t> FrontEnd<'t> for JavaScript {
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
        if node.kind() == "spread_element" {
            spread(self.expr(node.first()))
        } else {
            positional(self.expr(node))
        }
    }

    fn body(&mut self, node: Node<'t>) -> Vec<Stmt> {
        self.scoped(|script, out| match node.kind() {
            "statement_block" => script.statements(node, out),
            "" => {}
            _ => script.statement(node, out),
        })
    }
}
