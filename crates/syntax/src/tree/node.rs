//! Reading the tree.

use std::ops::Range;

use super::grammar::Role;
use super::{Record, Tree};
use crate::ir::{Name, Span};

/// A node, or the absence of one: where a syntax error leaves a part out, its kind and text are
/// empty and it has no children, so that it lowers to something unknown with no check at each use.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl<'t> Node<'t> {
    pub(super) fn new(tree: &'t Tree<'t>, index: u32) -> Self {
        Node { tree, index }
    }

    fn record(self) -> &'t Record {
        &self.tree.records[self.index as usize]
    }

    /// The node of the same tree with that index.
    pub fn at(self, index: u32) -> Self {
        Node { index, ..self }
    }

    pub fn absent(self) -> Self {
        self.at(0)
    }

    /// Its own index and those of its descendants.
    pub fn indices(self) -> Range<u32> {
        self.index..self.record().end
    }

    pub fn kind(self) -> &'t str {
        &self.tree.grammar.kinds[self.record().kind as usize].name
    }

    /// The field of its parent that it fills, or nothing.
    pub fn field_name(self) -> &'t str {
        &self.tree.grammar.fields[self.record().field as usize]
    }

    pub fn span(self) -> Span {
        self.record().span
    }

    /// The whole file.
    pub fn source(self) -> &'t str {
        self.tree.source
    }

    pub fn text(self) -> &'t str {
        self.tree.source.get(self.span().range()).unwrap_or_default()
    }

    pub fn name(self) -> Name {
        self.text().into()
    }

    pub fn is_named(self) -> bool {
        self.record().role == Role::Named
    }

    pub fn has_error_child(self) -> bool {
        self.record().has_error_child
    }

    /// Its children with keywords, operators, commas and errors, but not brackets or comments.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let Range { start, end } = self.indices();
        let within = move |index| (index < end).then_some(self.at(index));
        std::iter::successors(within(start + 1), move |part| within(part.record().end))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.parts().filter(|part| part.is_named())
    }

    pub fn nth(self, position: usize) -> Self {
        self.children().nth(position).unwrap_or(self.absent())
    }

    pub fn first(self) -> Self {
        self.nth(0)
    }

    pub fn last(self) -> Self {
        self.children().last().unwrap_or(self.absent())
    }

    pub fn only_child(self) -> Option<Self> {
        let mut children = self.children();
        children.next().filter(|_| children.next().is_none())
    }

    pub fn child_of_kind(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    /// The children in a repeated field.
    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.field_name() == name)
    }

    /// An optional field.
    #[inline]
    pub fn find(self, name: &str) -> Option<Self> {
        self.parts().find(|part| part.field_name() == name && part.record().role != Role::Error)
    }

    /// A field that is there unless the source has an error.
    #[inline]
    pub fn get(self, name: &str) -> Self {
        self.find(name).unwrap_or(self.absent())
    }

    pub fn has_token(self, token: &str) -> bool {
        self.parts().any(|part| !part.is_named() && part.kind() == token)
    }

    pub fn operator(self) -> &'t str {
        self.get("operator").kind()
    }

    /// Itself and everything below it, in source order.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        self.indices().map(move |index| self.at(index))
    }

    pub fn contains_kind(self, kind: &str) -> bool {
        self.subtree().any(|node| node.kind() == kind)
    }

    /// The comments before it, nearest first.
    pub fn earlier_comments(self) -> impl Iterator<Item = Span> {
        let count = self.tree.comments.partition_point(|comment| comment.start < self.span().start);
        self.tree.comments[..count].iter().rev().copied()
    }

    /// What is inside any parentheses.
    pub fn unwrapped(self) -> Self {
        let mut node = self;
        while matches!(node.kind(), "parenthesized_expression" | "parenthesized_type") {
            node = node.first();
        }
        node
    }

    /// Whether it is a sum or a type union: one link of what may be a very long chain.
    pub fn is_chain(self) -> bool {
        match self.kind() {
            "binary_operator" | "binary_expression" => matches!(self.operator(), "+" | ".."),
            kind => kind == "union_type",
        }
    }

    pub fn continues_chain(self, parent: Self) -> bool {
        self.record().kind == parent.record().kind
            && self.is_chain()
            && self.operator() == parent.operator()
    }

    /// The operands of a chain, left to right and without recursion. An error among them is absent.
    pub fn operands(self) -> Vec<Self> {
        let mut operands = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            if node.index != self.index && !node.continues_chain(self) {
                operands.push(node);
                continue;
            }
            let start = pending.len();
            pending.extend(node.children().chain(node.has_error_child().then_some(self.absent())));
            pending[start..].reverse();
        }
        operands
    }

    /// The `if` that follows the `else` of a JavaScript or Go `if`, unless it opens a scope.
    pub fn else_if(self) -> Option<Self> {
        let alternative = self.find("alternative")?;
        let next =
            if alternative.kind() == "else_clause" { alternative.first() } else { alternative };
        (next.kind() == "if_statement" && next.find("initializer").is_none()).then_some(next)
    }
}
