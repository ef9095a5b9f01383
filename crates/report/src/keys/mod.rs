//! The output of `slotlint keys`: a project's key templates, groups, families and blind spots.

mod csv;
mod human;
mod json;
mod readiness;

use std::io::{self, Write};

use slotlint_analysis::inventory::{Inventory, Proposal, TagKind};
use slotlint_analysis::{Group, Key, Location, Verdict};
use slotlint_project::Report;

use crate::{TableFormat, Terminal};

/// The report must have been made with `inventory` set.
pub fn write_keys(
    report: &Report,
    format: TableFormat,
    terminal: Terminal,
    out: &mut dyn Write,
) -> io::Result<()> {
    let inventory = Inventory::new(&report.groups, &report.keys);
    match format {
        TableFormat::Human => out.write_all(human::render(report, &inventory, terminal).as_bytes()),
        TableFormat::Json => json::write(report, &inventory, out),
        TableFormat::Csv => out.write_all(csv::render(report, &inventory).as_bytes()),
    }
}

fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Same => "same",
        Verdict::Unknown => "unknown",
        Verdict::Doubtful => "doubtful",
        Verdict::Split => "split",
    }
}

fn place(report: &Report, at: Location) -> String {
    let start = report.start(at);
    format!("{}:{}:{}", report.path(at), start.line, start.column)
}

/// A key that a loop repeats stands twice in a row, which would read as a slip.
fn templates_of(group: &Group) -> Vec<String> {
    let runs = group.keys.chunk_by(|a, b| a.template == b.template);
    let name = |run: &[Key]| match run {
        [first, rest @ ..] if rest.iter().any(|key| key.parts != first.parts) => {
            format!("{} (several)", first.template)
        }
        _ => run[0].template.clone(),
    };
    runs.map(name).collect()
}

fn advice(Proposal { tag, kind, .. }: &Proposal) -> String {
    match kind {
        TagKind::Owner | TagKind::Value => format!("Tag the keys with `{{{tag}}}`."),
        TagKind::Transient => format!(
            "Tag the keys with `{{{tag}}}`. They share nothing better, and all the keys of one \
             such value will load one node."
        ),
        TagKind::Setting => format!(
            "Tag the keys with `{{{tag}}}`. It looks like a setting, so the whole family will \
             live on one node; if that is too much, split the operations instead."
        ),
        TagKind::Fixed => format!("Tag the keys with `{{{tag}}}`. A constant suits fixed keys."),
        TagKind::Constant => format!(
            "No value is shared by all the keys. Split each operation by key, or accept a \
             constant tag such as `{{{tag}}}`, which keeps the whole family on one node."
        ),
    }
}
