//! The findings and summary as one JSON object. The same project always gives the same bytes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};
use slotlint_analysis::Location;
use slotlint_project::{Position, ProblemKind, Report, Reported, Summary};

#[derive(Serialize)]
struct Document<'a> {
    findings: Vec<Finding<'a>>,
    summary: Value,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: &'a str,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    labels: Vec<Label<'a>>,
    keys: Vec<Key<'a>>,
    fingerprint: &'a str,
}

#[derive(Serialize)]
struct Label<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    message: &'a str,
}

#[derive(Serialize)]
pub struct Key<'a> {
    template: &'a str,
    tag: Option<&'a str>,
    slot: Option<u16>,
}

#[derive(Serialize)]
pub struct Place<'a> {
    path: &'a str,
    start: Point,
    end: Point,
}

#[derive(Serialize)]
struct Point {
    line: usize,
    column: usize,
}

impl Key<'_> {
    pub fn new(key: &slotlint_analysis::Key) -> Key<'_> {
        Key { template: &key.template, tag: key.tag.as_deref(), slot: key.slot }
    }
}

impl Place<'_> {
    pub fn new(report: &Report, at: Location) -> Place<'_> {
        let point = |Position { line, column, .. }| Point { line, column };
        Place { path: report.path(at), start: point(report.start(at)), end: point(report.end(at)) }
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let findings = report.findings.iter().map(|reported| finding(report, reported)).collect();
    write_pretty(&Document { findings, summary: summary(&report.summary) }, out)
}

pub fn write_pretty(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

fn finding<'a>(report: &'a Report, reported: &'a Reported) -> Finding<'a> {
    let labels = reported.labels.iter();
    let keys = reported.keys.iter();
    Finding {
        rule: reported.rule.name(),
        severity: reported.severity.name(),
        message: &reported.message,
        help: &reported.help,
        place: Place::new(report, reported.at),
        labels: labels
            .map(|label| Label { place: Place::new(report, label.at), message: &label.message })
            .collect(),
        keys: keys.map(Key::new).collect(),
        fingerprint: &reported.fingerprint,
    }
}

pub fn summary(summary: &Summary) -> Value {
    let groups = summary.groups;
    let left_out = summary.left_out.iter().map(|(kind, count)| {
        (kind.name(), json!({"files": count.files, "folders": count.folders}))
    });
    let problems = summary.problems.iter().map(|problem| {
        let kind = match problem.kind {
            ProblemKind::Panicked => "internal-error",
            ProblemKind::Unreadable => "unreadable",
            ProblemKind::Skipped => "skipped",
            ProblemKind::SyntaxErrors => "syntax-errors",
        };
        json!({"kind": kind, "path": problem.path, "reason": problem.reason})
    });
    let stale = summary.stale_baseline.iter();
    let stale =
        stale.map(|entry| json!({"path": entry.path, "rule": entry.rule, "code": entry.code}));
    json!({
        "files": summary.files,
        "parsed": summary.parsed,
        "groups": {
            "same": groups.same,
            "split": groups.split,
            "doubtful": groups.doubtful,
            "unknown": groups.unknown,
        },
        "left_out": left_out.collect::<BTreeMap<_, _>>(),
        "problems": problems.collect::<Value>(),
        "suppressed": summary.suppressed,
        "baselined": summary.baselined,
        "stale_baseline": stale.collect::<Value>(),
    })
}
