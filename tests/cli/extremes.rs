//! Programs of hostile size or shape, each beside a small faulty file that must still be reported.
//!
//! Each file in `fixtures/extremes/` holds a shared header and then cases, in this notation:
//!
//! - `=== name: outcome` starts a case. The outcome is `skipped`, a number of errors, or `survives`
//!   where the analysis may give up.
//! - `--- path` starts another file of the case.
//! - `«3:text»` repeats text. In it `$i` counts from 0, `$j` from 1, and `$_` is `$i` spaces.
//! - `many`, as a count or a number of errors, is [`MANY`].

use regex::{Captures, Regex};

use crate::support::{FAULTY, Scratch};

/// An unoptimised build would take a minute over the full size.
const MANY: usize = if cfg!(debug_assertions) { 500 } else { 5000 };

fn count(text: &str) -> usize {
    if text == "many" { MANY } else { text.parse().unwrap() }
}

fn expand(text: &str) -> String {
    let repeat = |parts: &Captures| -> String {
        let text = &parts[2];
        if !text.contains('$') {
            return text.repeat(count(&parts[1]));
        }
        let copy = |i: usize| {
            let numbered = text.replace("$i", &i.to_string()).replace("$j", &(i + 1).to_string());
            if text.contains("$_") { numbered.replace("$_", &" ".repeat(i)) } else { numbered }
        };
        (0..count(&parts[1])).map(copy).collect()
    };
    Regex::new("«([0-9]+|many):([^»]*)»").unwrap().replace_all(text, repeat).into_owned()
}

fn check_cases(main_file: &str, cases: &str) {
    let mut cases = cases.split("=== ");
    let header = cases.next().unwrap();
    for case in cases {
        let (title, body) = case.split_once('\n').unwrap();
        let scratch = Scratch::with(&[("small.py", FAULTY)]);
        for file in expand(&format!("{main_file}\n{header}{body}")).split("--- ") {
            let (path, text) = file.split_once('\n').unwrap();
            scratch.write(path.trim_end(), text);
        }

        let run = scratch.run(&["check", "--format=concise"]);
        let errors = run.stdout.lines().filter(|line| line.contains(": error["));
        let (small, others): (Vec<_>, Vec<_>) = errors.partition(|it| it.starts_with("small.py:4"));
        let context = format!("{title}\n{}{:?}", run.stderr, others.first());
        assert_eq!((run.code, small.len()), (1, 1), "{context}");
        assert!(!run.stderr.contains("syntax error"), "{context}");
        let is_skipped = run.stderr.contains(&format!("skipped {main_file}"));
        match title.split_once(": ").unwrap().1.split_whitespace().next().unwrap() {
            "survives" => {}
            "skipped" => assert!(is_skipped, "{context}"),
            errors => {
                assert_eq!((is_skipped, others.len()), (false, count(errors)), "{context}")
            }
        }
    }
}

#[test]
fn python() {
    check_cases("main.py", include_str!("../../fixtures/extremes/py.txt"));
}

#[test]
fn typescript() {
    check_cases("main.ts", include_str!("../../fixtures/extremes/ts.txt"));
}

#[test]
fn go() {
    check_cases("main.go", include_str!("../../fixtures/extremes/go.txt"));
}

#[test]
fn lua() {
    check_cases("main.py", include_str!("../../fixtures/extremes/lua.txt"));
}
