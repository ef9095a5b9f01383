//! The closing summary: what was found, and what was left out or could not be seen.

use std::io::{self, Write};

use anstyle::AnsiColor;
use slotlint_project::{GroupCounts, LeftOutCount, Problem, ProblemKind, Report, Summary};
use slotlint_rules::Severity;

use crate::Terminal;
use crate::terminal::{DIM, severity_style};
use crate::text::{count, one_line};

/// Of lists that can be long and need no action now. The JSON summary has them whole.
const MAX_LISTED: usize = 10;

/// For standard error, whatever the format.
pub fn write_summary(report: &Report, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    lines(report, terminal).iter().try_for_each(|line| writeln!(out, "{line}"))
}

pub(crate) fn lines(report: &Report, terminal: Terminal) -> Vec<String> {
    let summary = &report.summary;
    let flagged = |severity: Severity, text: String| {
        format!("{}: {text}", terminal.paint(severity_style(severity), severity.name()))
    };
    let problems = |kind| summary.problems_of(kind).map(describe_problem);
    let stale = summary.stale_baseline.iter().map(|entry| {
        let (path, rule, code) = (&entry.path, &entry.rule, &entry.code);
        one_line(&format!("stale baseline entry: {rule} in {path}, on `{code}`")).into_owned()
    });
    let warnings = problems(ProblemKind::Unreadable)
        .chain(problems(ProblemKind::Skipped))
        .chain(shortened(problems(ProblemKind::SyntaxErrors), "with syntax errors"))
        .chain(shortened(stale, "stale in the baseline"));
    let notes = [Some(groups(summary.groups)), hidden(summary), left_out(summary)];

    (problems(ProblemKind::Panicked).map(|text| flagged(Severity::Error, text)))
        .chain(warnings.map(|text| flagged(Severity::Warning, text)))
        .chain([totals(report, terminal)])
        .chain(notes.into_iter().flatten().map(|note| terminal.paint(DIM, note)))
        .collect()
}

/// One line that names the file and says what became of it.
pub fn describe_problem(Problem { kind, path, reason }: &Problem) -> String {
    let text = match kind {
        ProblemKind::Panicked => format!("slotlint failed on {path}, which is a bug: {reason}"),
        ProblemKind::Unreadable => format!("could not read {path}: {reason}"),
        ProblemKind::Skipped => format!("skipped {path}: {reason}"),
        ProblemKind::SyntaxErrors => {
            format!("{path} has syntax errors; checked as far as it parses")
        }
    };
    one_line(&text).into_owned()
}

fn shortened(mut lines: impl Iterator<Item = String>, what: &str) -> Vec<String> {
    let mut listed: Vec<_> = lines.by_ref().take(MAX_LISTED).collect();
    let rest = lines.count();
    listed.extend((rest > 0).then(|| format!("{rest} more {what}; `--format json` lists them")));
    listed
}

fn totals(report: &Report, terminal: Terminal) -> String {
    let total = |severity| {
        let text = match (report.count(severity), severity) {
            (0, _) => return None,
            (number, Severity::Advice) => count(number, "piece") + " of advice",
            (number, _) => count(number, severity.name()),
        };
        Some(terminal.paint(severity_style(severity), text))
    };
    let found = list([Severity::Error, Severity::Warning, Severity::Advice].map(total));
    let found = found
        .unwrap_or_else(|| terminal.paint(AnsiColor::Green.on_default().bold(), "No findings"));
    let Summary { files, parsed, elapsed, .. } = report.summary;
    let time = match elapsed.as_millis() {
        milliseconds @ ..1000 => format!("{milliseconds} ms"),
        _ => format!("{:.1} s", elapsed.as_secs_f64()),
    };
    format!("{found} in {} ({parsed} parsed, {time}).", count(files, "file"))
}

fn groups(GroupCounts { same, split, doubtful, unknown }: GroupCounts) -> String {
    let counts = format!(
        "Key groups: {same} same slot, {split} split, {doubtful} doubtful, {unknown} unknown."
    );
    match unknown {
        0 if same + split + doubtful == 0 => {
            "Key groups: none. No call was seen to pass several keys.".to_owned()
        }
        0 => counts,
        _ => counts + " Unknown is not safe: `slotlint keys` shows what could not be seen.",
    }
}

fn hidden(summary: &Summary) -> Option<String> {
    let part = |number, by| (number > 0).then(|| format!("{} {by}", count(number, "finding")));
    let parts = [
        part(summary.suppressed, "suppressed by comment"),
        part(summary.baselined, "in the baseline"),
    ];
    Some(format!("Not shown: {}.", list(parts)?))
}

fn left_out(summary: &Summary) -> Option<String> {
    let kinds = summary.left_out.iter().map(|(kind, &LeftOutCount { files, folders })| {
        let part = |number, noun| (number > 0).then(|| count(number, noun));
        Some(format!("{} ({})", kind.name(), list([part(files, "file"), part(folders, "folder")])?))
    });
    let mut line = format!("Left out: {}.", list(kinds)?);
    if let Some(kind) = summary.left_out.keys().find(|kind| kind.is_includable()) {
        line += &format!(" To check more, set `include = [\"{}\"]` in slotlint.toml.", kind.name());
    }
    Some(line)
}

/// The parts that are present, if any is.
fn list(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    parts.into_iter().flatten().reduce(|list, part| format!("{list}, {part}"))
}
