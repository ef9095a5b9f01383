//! Input that is very deep or very long.

use crate::Language::{self, Go, JavaScript, Lua, Python, TypeScript};
use crate::ir::{ExprKind, Module, StmtKind};
use crate::{MAX_DEPTH, Refusal, lower};

const LANGUAGES: [Language; 5] = [Python, JavaScript, TypeScript, Go, Lua];

fn on_a_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}

fn assigning(language: Language, value: &str) -> Result<Module, Refusal> {
    lower(language, &format!("x = {value}\n"))
}

fn nested(open: &str, close: &str, depth: usize) -> String {
    format!("{}1{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_is_refused_only_past_the_limit() {
    on_a_large_stack(|| {
        for language in LANGUAGES {
            assert!(assigning(language, &nested("(", ")", MAX_DEPTH - 10)).is_ok());
            assert!(assigning(language, &format!("a{}", ".b(c)".repeat(1_000))).is_ok());
            let refusal = assigning(language, &nested("(", ")", 50_000));
            assert!(matches!(refusal, Err(Refusal::TooDeep(MAX_DEPTH))), "{language:?}");
        }
    });
}

#[test]
fn siblings_that_nest_in_the_ir_count_as_depth() {
    let items = format!("with a{}: pass", ", a".repeat(MAX_DEPTH));
    let clauses = format!("[a{}]", " for a in a".repeat(MAX_DEPTH));
    for source in [items, clauses] {
        assert!(matches!(lower(Python, &source), Err(Refusal::TooDeep(_))));
    }
}

#[test]
fn a_long_concatenation_is_flat() {
    for language in LANGUAGES {
        let terms = ["a"; 20_000].join(if language == Lua { " .. " } else { " + " });
        let module = assigning(language, &terms).unwrap();
        let StmtKind::Assign { value, .. } = &module.functions[0].body[0].kind else { panic!() };
        assert!(matches!(&value.kind, ExprKind::Sum(terms) if terms.len() == 20_000));
    }
}

#[test]
fn a_long_chain_of_branches_keeps_every_arm() {
    let arms = MAX_DEPTH + 100;
    let chains = [
        (Python, "if a: pass\n", "elif b: hit()\n", ""),
        (Python, "match a:\n", " case 1: hit()\n", ""),
        (TypeScript, "if (a) {}", " else if (b) hit();", ""),
        (TypeScript, "switch (a) {", "case 1: hit(); break;", "}"),
        (TypeScript, "switch (a) {", "case 1: hit();", "}"),
        (Go, "if a {}", " else if b { hit() }", "\n"),
        (Go, "switch a {", "case 1: hit()\n", "}\n"),
        (Lua, "if a then ", "elseif b then hit() ", "end"),
    ];
    // An ordinary stack shows that the IR is shallow.
    for (language, start, arm, end) in chains {
        let printed = super::printed(language, &format!("{start}{}{end}", arm.repeat(arms)));
        assert_eq!(printed.matches("hit()").count(), arms, "{start}");
    }
}

#[test]
fn desugaring_never_repeats_an_effect() {
    let source = nested("a[", "] += 1", 40).replacen('1', "hit()", 1);
    assert_eq!(super::printed(JavaScript, &source).matches("hit()").count(), 1);
}
