//! TypeScript's types.

use super::JavaScript;
use crate::ir::{ClassKind, ExprKind, Field, Name, Pattern, Type};
use crate::shared::{FrontEnd, declare, list_of, map_of, union};
use crate::tree::Node;

impl JavaScript {
    pub(super) fn annotation(&mut self, node: Node, field: &str) -> Option<Type> {
        node.find(field).map(|annotation| self.lower_type(annotation))
    }

    pub(super) fn lower_type(&mut self, node: Node) -> Type {
        match node.kind() {
            "type_annotation"
            | "parenthesized_type"
            | "readonly_type"
            | "optional_type"
            | "literal_type"
            | "opting_type_annotation"
            | "flow_maybe_type" => self.lower_type(node.first()),
            "predefined_type" => match node.text() {
                "string" => Type::Text,
                "number" => Type::Number,
                "boolean" => Type::Bool,
                _ => Type::Other,
            },
            "string" | "template_literal_type" => Type::Text,
            "number" => Type::Number,
            "true" | "false" | "type_predicate_annotation" | "type_predicate" => Type::Bool,
            "type_identifier" | "nested_type_identifier" | "identifier" | "member_expression" => {
                self.applied(node, node.absent())
            }
            "generic_type" => self.applied(node.get("name"), node.get("type_arguments")),
            "array_type" => list_of(self.lower_type(node.first())),
            "tuple_type" => list_of(union(node.children().map(|item| self.tuple_item(item)))),
            "union_type" => self.any_of(node.operands()),
            "intersection_type" => self.any_of(node.children().collect()),
            "function_type" | "method_signature" | "abstract_method_signature" => Type::Function(
                Box::new(self.annotation(node, "return_type").unwrap_or(Type::Other)),
            ),
            "object_type" => {
                match node.only_child().filter(|only| only.kind() == "index_signature") {
                    Some(signature) => map_of(self.lower_type(signature.get("type"))),
                    None => {
                        let members = self.signatures(node).into_iter();
                        Type::Record(
                            members
                                .map(|field| (field.name, field.annotation.unwrap_or(Type::Other)))
                                .collect(),
                        )
                    }
                }
            }
            _ => Type::Other,
        }
    }

    fn any_of(&mut self, members: Vec<Node>) -> Type {
        let members = members
            .into_iter()
            .filter(|member| !matches!(member.text(), "null" | "undefined" | "void"));
        union(members.map(|member| self.lower_type(member)))
    }

    fn tuple_item(&mut self, item: Node) -> Type {
        let is_rest = item.text().starts_with("...");
        let written = if item.kind() == "rest_type" {
            item.first()
        } else {
            item.find("type").unwrap_or(item)
        };
        match self.lower_type(written) {
            Type::List(item) if is_rest => *item,
            other => other,
        }
    }

    fn applied(&mut self, base: Node, arguments: Node) -> Type {
        let queried = arguments.first();
        match base.text() {
            "String" | "Buffer" | "Uint8Array" | "Lowercase" | "Uppercase" => Type::Text,
            "Number" | "bigint" => Type::Number,
            "Function" => Type::Function(Box::new(Type::Other)),
            "Promise" | "PromiseLike" | "Awaited" | "Readonly" | "Partial" | "Required"
            | "NonNullable" | "Pick" | "Omit" | "Exclude" => self.lower_type(arguments.first()),
            "Array"
            | "ReadonlyArray"
            | "Set"
            | "ReadonlySet"
            | "Iterable"
            | "IterableIterator"
            | "Generator"
            | "AsyncIterable"
            | "AsyncIterableIterator"
            | "AsyncGenerator" => list_of(self.lower_type(arguments.first())),
            "Record" | "Map" | "ReadonlyMap" | "WeakMap" => {
                map_of(self.lower_type(arguments.nth(1)))
            }
            "ReturnType" if queried.kind() == "type_query" => {
                self.path(queried.first()).map_or(Type::Other, Type::ResultOf)
            }
            "InstanceType" if queried.kind() == "type_query" => {
                self.path(queried.first()).map_or(Type::Other, Type::Named)
            }
            _ => self.path(base).map_or(Type::Other, Type::Named),
        }
    }

    pub(super) fn path(&mut self, node: Node) -> Option<Vec<Name>> {
        match node.kind() {
            "identifier" | "type_identifier" | "this" => Some(vec![node.name()]),
            "instantiation_expression" | "generic_type" => self.path(node.first()),
            "nested_type_identifier" | "nested_identifier" | "member_expression" => {
                let mut names = self.path(node.first())?;
                names.push(node.last().name());
                Some(names)
            }
            // In `import("m").T`, the module gets a name for the path to start from.
            "call_expression" if node.get("function").kind() == "import" => {
                let (module, fresh, span) =
                    (self.expr(node), self.builder.fresh_name(), node.span());
                self.imports.push(declare(Pattern::Name(fresh.clone(), span), module, span));
                Some(vec![fresh])
            }
            _ => None,
        }
    }

    /// The named members of an interface or an object type.
    fn signatures(&mut self, body: Node) -> Vec<Field> {
        let members = body
            .children()
            .filter(|member| matches!(member.kind(), "property_signature" | "method_signature"));
        members.map(|member| self.signature(member)).collect()
    }

    pub(super) fn signature(&mut self, member: Node) -> Field {
        let annotation = match member.kind() {
            "property_signature" => self.annotation(member, "type"),
            _ if member.has_token("get") => self.annotation(member, "return_type"),
            _ => Some(self.lower_type(member)),
        };
        let name = self.property_name(member.get("name"));
        Field {
            name,
            span: member.span(),
            annotation,
            value: None,
            is_static: false,
            is_embedded: false,
        }
    }

    pub(super) fn interface(&mut self, node: Node) -> ExprKind {
        let id = self.builder.add_class(node.get("name").name(), node.span(), ClassKind::Interface);
        let extended =
            node.child_of_kind("extends_type_clause").into_iter().flat_map(Node::children);
        self.builder.class(id).bases =
            extended.map(|base| self.expr(extended_name(base))).collect();
        self.builder.class(id).fields = self.signatures(node.get("body"));
        ExprKind::Class(id)
    }
}

/// The `Redis` of `Redis<T>` or `Pick<Redis, …>`.
fn extended_name(base: Node) -> Node {
    match (base.kind(), base.get("name").text()) {
        ("generic_type", "Pick" | "Omit" | "Partial" | "Readonly") => {
            extended_name(base.get("type_arguments").first())
        }
        ("generic_type", _) => base.get("name"),
        _ => base,
    }
}
