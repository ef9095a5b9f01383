//! `slotlint: ignore[...]` comments.

use crate::support::{Run, Scratch};

/// Checks JavaScript in which `r` is a client, `BAD` is a faulty call and `HUSH` its suppression.
fn check(body: &str, arguments: &[&str]) -> Run {
    let body =
        body.replace("BAD", "r.mget('a', 'b')").replace("HUSH", "slotlint: ignore[cross-slot] why");
    let text = format!("import Redis from 'ioredis'; const r = new Redis.Cluster([]);\n{body}\n");
    Scratch::with(&[("a.js", &text)]).check(arguments)
}

/// The body starts on line 2.
#[track_caller]
fn assert_left(body: &str, expected: &[&str]) {
    let expected: Vec<String> = expected.iter().map(|finding| format!("a.js:{finding}")).collect();
    assert_eq!(check(body, &[]).findings(), expected, "{body}");
}

#[test]
fn a_comment_on_or_just_above_a_finding_hides_it() {
    for body in [
        "BAD; // HUSH",
        "// HUSH\nBAD;",
        "/* HUSH */ BAD;",
        "/**\n * HUSH\n */\nBAD;",
        "// HUSH\n// eslint-disable-next-line\nBAD;",
        "r.mget(\n'a', // HUSH\n'b');",
        "const values = // HUSH\n  BAD;",
        "BAD; //slotlint:ignore[ cross-slot,unused-suppression, hot-tag ]",
    ] {
        assert_left(body, &[]);
    }
    check("BAD; // HUSH", &[]).says("1 finding suppressed");
}

#[test]
fn a_comment_elsewhere_hides_nothing() {
    assert_left("BAD; // HUSH\nBAD;", &["3 cross-slot"]);
    assert_left("r.get('a'); // HUSH\nBAD;", &["2 unused-suppression", "3 cross-slot"]);
    assert_left("// HUSH\n\nBAD;", &["2 unused-suppression", "4 cross-slot"]);
    assert_left("BAD; const text = '// HUSH';", &["2 cross-slot"]);
    assert_left("BAD; // slotlint: ignore[empty-tag]", &["2 cross-slot", "2 unused-suppression"]);
}

#[test]
fn a_comment_for_an_inner_finding_leaves_the_outer_one() {
    assert_left("r.del('c', 'd', () => {\n  BAD; // HUSH\n});", &["2 cross-slot"]);
    assert_left("// HUSH\nr.del('c', 'd', () => {\n  BAD;\n});", &["4 cross-slot"]);
}

#[test]
fn a_comment_at_the_redis_call_hides_a_fault_in_its_key() {
    assert_left("const key = 'user:{}';\nr.get(key);", &["2 empty-tag"]);
    assert_left("const key = 'user:{}';\nr.get(key); // slotlint: ignore[empty-tag]", &[]);
}

#[test]
fn a_comment_that_names_no_real_rule_is_reported() {
    let message = |body| check(body, &[]).json()["findings"][0]["message"].clone();
    assert_eq!(
        message("// slotlint: ignore[cross_slot]"),
        "unknown rule `cross_slot`; did you mean `cross-slot`?"
    );
    assert_eq!(message("// slotlint: ignore"), "this suppression names no rule");
    assert_left("// Write `slotlint: ignore[rule]` here. slotlint: ignores nothing else.", &[]);
}

#[test]
fn a_comment_for_a_rule_that_is_off_is_not_unused() {
    assert_eq!(check("// HUSH", &[]).findings(), ["a.js:2 unused-suppression"]);
    assert_eq!(check("// HUSH", &["--ignore=cross-slot"]).findings(), [""; 0]);
    assert_left("// slotlint: ignore[unknown-keys]", &[]);
}
