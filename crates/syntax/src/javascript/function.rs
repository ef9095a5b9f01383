//! Functions, arrow functions and methods.

use super::JavaScript;
use crate::ir::{
    ClassId, Field, Function, FunctionId, FunctionKind, Owner, Param, ParamKind, Pattern, Stmt,
    StmtKind,
};
use crate::shared::{FrontEnd, assign, member, name, place};
use crate::tree::Node;

impl JavaScript {
    pub(super) fn function(&mut self, node: Node, class: Option<ClassId>) -> FunctionId {
        let function = Function {
            name: node.find("name").map(|name| self.property_name(name)),
            span: node.span(),
            kind: function_kind(node, class.is_some()),
            receiver: (node.kind() != "arrow_function").then(|| "this".into()),
            owner: class.map(Owner::Class),
            returns: self.annotation(node, "return_type"),
            is_generator: node.has_token("*"),
            ..Function::default()
        };
        self.builder.begin_function(function);
        let mut body = Vec::new();
        for written in node.get("parameters").children().chain(node.find("parameter")) {
            if written.get("pattern").kind() == "this" {
                continue;
            }
            let param = self.param(written);
            if let Some(class) = class.filter(|_| is_property(written)) {
                body.extend(self.parameter_property(class, &param));
            }
            self.builder.current().params.push(param);
        }
        match node.get("body") {
            block if block.kind() == "statement_block" => body.extend(self.body(block)),
            value => body.push(StmtKind::Return(Some(self.expr(value))).at(value.span())),
        }
        self.builder.end_function(body)
    }

    fn param(&mut self, node: Node) -> Param {
        let (pattern, default) = match node.kind() {
            "required_parameter" | "optional_parameter" => {
                (node.get("pattern"), node.find("value"))
            }
            "assignment_pattern" => (node.get("left"), node.find("right")),
            _ => (node, None),
        };
        let (kind, pattern) = match pattern.kind() {
            "rest_pattern" => (ParamKind::Rest, pattern.first()),
            _ => (ParamKind::Positional, pattern),
        };
        let (pattern, annotation) = (self.pattern(pattern), self.annotation(node, "type"));
        Param {
            pattern,
            span: node.span(),
            kind,
            annotation,
            default: default.map(|value| self.expr(value)),
        }
    }

    /// Adds the field that `constructor(private x)` declares, and gives the statement that fills it.
    fn parameter_property(&mut self, class: ClassId, param: &Param) -> Option<Stmt> {
        let Pattern::Name(field, span) = &param.pattern else { return None };
        self.builder.class(class).fields.push(Field {
            name: field.clone(),
            span: param.span,
            annotation: param.annotation.clone(),
            value: None,
            is_static: false,
            is_embedded: false,
        });
        let target = place(member(name("this", *span), field.clone()).at(*span));
        Some(assign(target, name(field.clone(), *span), param.span))
    }
}

fn is_property(param: Node) -> bool {
    param.parts().any(|part| {
        matches!(part.kind(), "accessibility_modifier" | "override_modifier" | "readonly")
    })
}

fn function_kind(node: Node, is_in_class: bool) -> FunctionKind {
    if node.kind() != "method_definition" {
        FunctionKind::Plain
    } else if node.has_token("get") || node.has_token("static get") {
        FunctionKind::Getter
    } else if node.has_token("static") {
        FunctionKind::Static
    } else if is_in_class && node.get("name").text() == "constructor" {
        FunctionKind::Constructor
    } else {
        FunctionKind::Plain
    }
}
