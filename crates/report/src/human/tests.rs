//! Layout, tested on findings made by hand so that rules are free to change their words.

use std::path::Path;
use std::sync::Arc;

use slotlint_analysis::{FileId, Finding, Label, Language, Location, SourceFile, Span};
use slotlint_project::{File, Report, Reported};
use slotlint_rules::{Rule, Severity};

use crate::Terminal;

fn draw_at(texts: &[&str], at: Location, labels: Vec<Label>) -> String {
    let root: Arc<Path> = Path::new("/project").into();
    let files = texts.iter().zip(["a.py", "b.py"]).map(|(text, path)| {
        let source = SourceFile::new(path.into(), Language::Python, text.to_string());
        File::new(Arc::new(source), root.clone(), root.clone())
    });
    let finding = Finding {
        rule: Rule::CrossSlot,
        severity: Severity::Error,
        message: "message".into(),
        help: "help".into(),
        at,
        labels,
        keys: Vec::new(),
        redis_call: None,
    };
    let findings = vec![Reported { finding, fingerprint: String::new() }];
    let report = Report { findings, files: files.collect(), ..Report::default() };
    let mut out = Vec::new();
    super::write(&report, Terminal::default(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn location(file: usize, start: usize, end: usize) -> Location {
    Location { file: FileId(file as u32), span: Span { start: start as u32, end: end as u32 } }
}

/// Each place is given by the code that stands there.
fn draw(texts: &[&str], call: &str, labels: &[(&str, &str)]) -> String {
    let find = |code: &str| {
        let mut found =
            texts.iter().enumerate().filter_map(|(i, text)| Some((i, text.find(code)?)));
        found.next().map(|(file, start)| location(file, start, start + code.len())).unwrap()
    };
    let labels = labels.iter().map(|&(code, text)| Label { at: find(code), message: text.into() });
    draw_at(texts, find(call), labels.collect())
}

#[test]
fn keys_inside_the_call_and_in_another_file_are_each_underlined() {
    let texts = ["\n\ndef key():\r\n    return 'k'\r\n", "é = r.mget(key(), other)\n"];
    let labels = [("other", "second"), ("'k'", "first"), ("r.mget(key(), other)", "call")];
    let expected = "\
error[cross-slot]
  × message
   ╭─[b.py:1:5]
 1 │ é = r.mget(key(), other)
   ·     ───────┬────────┬──
   ·            │        ╰── second
   ·            ╰── call
   ╰────
   ╭─[a.py:4:12]
 3 │ def key():
 4 │     return 'k'
   ·            ─┬─
   ·             ╰── first
   ╰────
  help: help

";
    assert_eq!(draw(&texts, "r.mget(key(), other)", &labels), expected);
}

#[test]
fn a_call_with_no_label_gives_way_to_those_on_its_line() {
    let drawn = draw(&["tx.exec()"], "tx.exec()", &[("exec", "runs")]);
    assert!(
        drawn.contains("[a.py:1:1]\n 1 │ tx.exec()\n   ·    ──┬─\n   ·      ╰── runs"),
        "{drawn}"
    );
}

#[test]
fn a_megabyte_line_is_clipped_and_keeps_its_column() {
    let text = format!("{0}r.mget(a, b){0}", "é".repeat(250_000));
    let drawn = draw(&[&text], "r.mget(a, b)", &[("b", "key")]);
    assert!(drawn.contains("[a.py:1:250001]") && drawn.contains("ér.mget(a, b)é"), "{drawn}");
    assert!(drawn.len() < 1000, "{drawn}");
}

#[test]
fn a_long_call_is_shown_by_its_first_line() {
    let call = format!("r.eval('''\n{}''')", "lua\n".repeat(500));
    let drawn = draw(&[&call], &call, &[]);
    assert!(drawn.contains("r.eval(") && !drawn.contains("lua"), "{drawn}");
}

#[test]
fn control_characters_are_spelled_out_and_underlines_follow_them() {
    let drawn = draw(&["'\x1b[2J', key"], "key", &[("key", "bell\x07")]);
    assert!(drawn.contains(" 1 │ '\\x1b[2J', key\n   ·            ─┬─\n"), "{drawn}");
    assert!(drawn.contains(r"bell\x07") && !drawn.contains(['\x1b', '\x07']), "{drawn}");
}

#[test]
fn any_spans_are_drawn_with_all_their_labels() {
    let long = "long ".repeat(50);
    let pieces = ["a", "é", "😀", "\t", "\n", "\n\n", "\r\n", "\r", "\x1b", "key(1)", &long];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let texts: [String; 2] = std::array::from_fn(|_| {
            (0..random.usize(..30)).map(|_| *random.choice(&pieces).unwrap()).collect()
        });
        let mut place = || {
            let file = random.usize(..2);
            let text = &texts[file];
            let [a, b] = [(); 2].map(|()| text.floor_char_boundary(random.usize(..=text.len())));
            location(file, a.min(b), a.max(b))
        };
        let labels: Vec<_> =
            (0..4).map(|n| Label { at: place(), message: format!("label{n}") }).collect();
        let drawn = draw_at(&[&texts[0], &texts[1]], place(), labels.clone());
        for label in &labels {
            assert!(drawn.contains(&label.message), "{texts:?}\n{labels:?}\n{drawn}");
        }
    }
}
