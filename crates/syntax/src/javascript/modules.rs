//! Imports, exports and namespaces.

use super::JavaScript;
use crate::ir::{Entry, Expr, ExprKind, Name, Pattern, Span, Stmt, StmtKind, TextPart};
use crate::shared::{
    FrontEnd, assign, constant_text, declare, each_variable, evaluate, member, name, place,
    variable,
};
use crate::tree::Node;

impl JavaScript {
    fn source(&mut self, node: Node) -> Option<Name> {
        constant_text(&self.expr(node.find("source")?))
    }

    pub(super) fn import(&mut self, node: Node) {
        let required = node.child_of_kind("import_require_clause");
        let Some(source) = self.source(required.unwrap_or(node)) else { return };
        let module = |at: Node| ExprKind::Import(source.clone()).at(at.span());
        let mut bound: Vec<(Node, Expr)> =
            required.map(|clause| (clause.first(), module(clause))).into_iter().collect();
        for part in node.child_of_kind("import_clause").into_iter().flat_map(Node::children) {
            match part.kind() {
                "identifier" => bound.push((part, member(module(part), "default").at(part.span()))),
                "namespace_import" => bound.push((part.first(), module(part))),
                _ => bound.extend(part.children().map(|specifier| {
                    let (imported, local) = names(specifier);
                    (
                        local,
                        member(module(specifier), self.property_name(imported))
                            .at(specifier.span()),
                    )
                })),
            }
        }
        if bound.is_empty() {
            self.imports.push(evaluate(module(node)));
        }
        self.imports.extend(
            bound.into_iter().map(|(local, value)| declare(variable(local), value, node.span())),
        );
    }

    pub(super) fn export(&mut self, node: Node, out: &mut Vec<Stmt>) {
        let span = node.span();
        let decorators =
            node.fields("decorator").filter(|decorator| decorator.contains_kind("call_expression"));
        out.extend(decorators.map(|decorator| evaluate(self.expr(decorator.first()))));
        let source = self.source(node);
        if let Some(declaration) = node.find("declaration") {
            self.export_declaration(node, declaration, out);
        } else if let Some(value) = node.find("value") {
            out.push(export("default".into(), self.expr(value), span));
        } else if let Some(clause) = node.child_of_kind("export_clause") {
            for specifier in clause.children() {
                let (local, exported) = names(specifier);
                let (local, at) = (self.property_name(local), specifier.span());
                let value = match &source {
                    Some(source) => member(ExprKind::Import(source.clone()).at(at), local).at(at),
                    None => name(local, at),
                };
                let statement = export(self.property_name(exported), value, span);
                self.scope.exports.push(statement);
            }
        } else if let Some(source) = source {
            out.push(match node.child_of_kind("namespace_export") {
                Some(alias) => {
                    let alias = alias
                        .only_child()
                        .map_or("default".into(), |alias| self.property_name(alias));
                    export(alias, ExprKind::Import(source).at(span), span)
                }
                None => StmtKind::ImportAll(source).at(span),
            });
        } else if node.has_token("=") {
            out.push(assign(
                place(member(name("module", span), "exports").at(span)),
                self.expr(node.last()),
                span,
            ));
        }
    }

    fn export_declaration(&mut self, node: Node, declaration: Node, out: &mut Vec<Stmt>) {
        let start = out.len();
        self.statement(declaration, out);
        let declaration = if declaration.kind() == "ambient_declaration" {
            declaration.first()
        } else {
            declaration
        };
        let mut declared: Vec<(Name, Span)> = Vec::new();
        match declaration.find("name") {
            Some(_) if declaration.kind() == "function_signature" => {}
            Some(written) => {
                declared.extend(outermost(written).map(|first| (first.name(), first.span())))
            }
            None => {
                for statement in &out[start..] {
                    if let StmtKind::Declare { target, .. } | StmtKind::Assign { target, .. } =
                        &statement.kind
                    {
                        each_variable(target, &mut |name, span| {
                            declared.push((name.clone(), span))
                        });
                    }
                }
            }
        }
        for (local, at) in declared {
            let exported = if node.has_token("default") { "default".into() } else { local.clone() };
            out.push(export(exported, name(local, at), node.span()));
        }
    }

    /// `namespace A.B { … }` is `const A = { B: { …its exports } }`, or adds to an existing `A`.
    pub(super) fn namespace(&mut self, node: Node, out: &mut Vec<Stmt>) {
        let (written, span) = (node.get("name"), node.span());
        let Some(mut path) = self.path(written) else { return };
        let (mut body, mut members) = (Vec::new(), Vec::new());
        for statement in self.body(node.get("body")) {
            match statement.kind {
                StmtKind::Export { name, value } => members.push((name, value)),
                _ => body.push(statement),
            }
        }
        let outermost = path.remove(0);
        for inner in path.into_iter().rev() {
            members = vec![(inner, object(members, span))];
        }
        if self.scope.values.insert(outermost.clone()) {
            let value = ExprKind::Block(body, Box::new(object(members, span))).at(span);
            out.push(declare(Pattern::Name(outermost, written.span()), value, span));
        } else {
            let slot = |key| {
                place(member(name(outermost.clone(), written.span()), key).at(written.span()))
            };
            body.extend(members.into_iter().map(|(key, value)| assign(slot(key), value, span)));
            out.push(StmtKind::Block(body).at(span));
        }
    }
}

fn export(name: Name, value: Expr, span: Span) -> Stmt {
    StmtKind::Export { name, value }.at(span)
}

/// The two sides of `a as b`, or `a` twice.
fn names(specifier: Node) -> (Node, Node) {
    (specifier.get("name"), specifier.find("alias").unwrap_or(specifier.get("name")))
}

/// The `A` of `A.B.C`.
fn outermost(name: Node) -> Option<Node> {
    name.subtree().find(|part| matches!(part.kind(), "identifier" | "type_identifier"))
}

fn object(members: Vec<(Name, Expr)>, span: Span) -> Expr {
    let entry = |(name, value): (Name, Expr)| {
        let key = ExprKind::Text(vec![TextPart::Bytes {
            bytes: name.as_bytes().into(),
            span: value.span,
        }]);
        Entry::Pair(key.at(value.span), value)
    };
    ExprKind::Map(members.into_iter().map(entry).collect()).at(span)
}
