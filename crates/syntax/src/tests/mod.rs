//! Each `.txt` file here pairs source with the IR that it must give, as `print` writes it.
//!
//! A case is its source, then a line that starts with `IR: `, then a blank line. `␍` stands for a
//! carriage return, and the IR of a file with syntax errors starts with `ERROR`.

mod limits;
mod mutation;
mod print;

use crate::ir::{ExprKind, Span, StmtKind, TextPart};
use crate::{Language, lower};

const CASES: [(Language, &str); 7] = [
    (Language::Python, include_str!("python.txt")),
    (Language::JavaScript, include_str!("javascript.txt")),
    (Language::TypeScript, include_str!("javascript.txt")),
    (Language::TypeScript, include_str!("typescript.txt")),
    (Language::Tsx, include_str!("tsx.txt")),
    (Language::Go, include_str!("go.txt")),
    (Language::Lua, include_str!("lua.txt")),
];

/// The language, source and expected IR of each case.
fn cases() -> Vec<(Language, String, String)> {
    let mut all = Vec::new();
    for (language, file) in CASES {
        for case in file.replace("\r\n", "\n").trim_end().split("\n\n") {
            let (source, expected) = case.split_once("IR: ").expect("each case has its IR");
            all.push((language, source.replace('␍', "\r"), expected.to_owned()));
        }
    }
    all
}

fn printed(language: Language, source: &str) -> String {
    let module = lower(language, source).expect("it is within the limits");
    let mark = if module.has_syntax_errors { "ERROR " } else { "" };
    format!("{mark}{}", print::Printer(&module).module().trim())
}

#[test]
fn each_case_lowers_as_written() {
    for (language, source, expected) in cases() {
        assert_eq!(printed(language, &source), expected, "{language:?}:\n{source}");
    }
}

#[test]
fn crlf_changes_nothing() {
    for (language, source, expected) in cases().into_iter().filter(|case| !case.1.contains('\r')) {
        let source = source.replace('\n', "\r\n");
        assert_eq!(printed(language, &source), expected, "{language:?}:\n{source}");
    }
}

#[test]
fn text_remembers_where_each_part_was_written() {
    let source = r#"key = f"é{{{id}}}\n" 'z'"#;
    let module = lower(Language::Python, source).unwrap();
    let StmtKind::Assign { value, .. } = &module.functions[0].body[0].kind else { panic!() };
    let ExprKind::Text(parts) = &value.kind else { panic!() };
    let span = |part: &TextPart| match part {
        TextPart::Bytes { span, .. } | TextPart::Unknown(span) => *span,
        TextPart::Value { value, .. } => value.span,
    };
    let written: Vec<&str> = parts.iter().map(|part| &source[span(part).range()]).collect();
    assert_eq!(written, ["é", "{{", "id", "}}", r"\n", "z"]);
    assert_eq!(value.span.range(), 6..source.len());
}

#[test]
fn a_repaired_call_has_its_own_span() {
    let source = "!await r.get<T>(k)";
    let module = lower(Language::TypeScript, source).unwrap();
    let StmtKind::Expr(negation) = &module.functions[0].body[0].kind else { panic!() };
    let ExprKind::Not(call) = &negation.kind else { panic!() };
    assert_eq!(&source[negation.span.range()], source);
    assert_eq!(&source[call.span.range()], "r.get<T>(k)");
}

#[test]
fn comments_are_listed_one_by_one() {
    let comments = |language, source: &str| -> Vec<String> {
        let text = |span: &Span| source[span.range()].to_owned();
        lower(language, source).unwrap().comments.iter().map(text).collect()
    };
    assert_eq!(comments(Language::Go, "var a = f(/* x */ '/') // y\n"), ["/* x */", "// y"]);
    assert_eq!(comments(Language::Lua, "--[[ x ]] f('--') -- y"), ["--[[ x ]]", "-- y"]);
    let long_run = format!("if a:\n{}  b\n", "  # x\r\n\n".repeat(300));
    assert_eq!(comments(Language::Python, &long_run), ["# x"; 300]);
}
