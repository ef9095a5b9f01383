//! The lines that end the inventory, and say whether the code is ready for a cluster.

use std::collections::{BTreeMap, HashSet};

use slotlint_analysis::inventory::Inventory;
use slotlint_analysis::{Finding, Location, Verdict};
use slotlint_project::{GroupCounts, Report};
use slotlint_rules::{Rule, Severity};

use super::human::verdict_style;
use crate::Terminal;
use crate::text::count;

pub(super) fn render(report: &Report, inventory: &Inventory, terminal: Terminal) -> String {
    let GroupCounts { split, doubtful, unknown, .. } = report.summary.groups;
    let faults = other_faults(report);
    let unsound = [
        (split, "split group"),
        (doubtful, "doubtful group"),
        (unknown, "unknown group"),
        (report.blind_spots.len(), "blind spot"),
    ];
    let unsound = unsound.into_iter().filter(|&(number, _)| number > 0);
    let mut troubles: Vec<String> = unsound.map(|(number, noun)| count(number, noun)).collect();
    troubles.extend(faults.iter().rev().map(|((severity, rule), &number)| {
        count(number, &format!("`{rule}` {}", severity.name()))
    }));

    let (verdict, headline) =
        if split > 0 || faults.keys().any(|&(severity, _)| severity == Severity::Error) {
            (Verdict::Split, "Not ready for a cluster")
        } else if !troubles.is_empty() {
            (Verdict::Doubtful, "Not shown to be ready for a cluster")
        } else if inventory.templates.is_empty() {
            (Verdict::Unknown, "No keys were seen")
        } else if report.groups.is_empty() {
            (Verdict::Same, "No operation on several keys was seen")
        } else {
            (Verdict::Same, "Every group that was seen shares a slot")
        };
    let mut text = terminal.paint(verdict_style(verdict), headline);
    if !troubles.is_empty() {
        text += &format!(": {}", troubles.join(", "));
    }
    text += ".\n";
    if !faults.is_empty() {
        text += "`slotlint check` shows each error and warning";
        if !report.hidden.is_empty() {
            text += " that no comment or baseline hides";
        }
        text += ".\n";
    }
    if inventory.families.iter().any(|family| family.proposal.is_some()) {
        text += "A retagged key is a new key: migrate its data, or let it expire.\n";
    }
    if unknown > 0 {
        text += "The rule `unknown-keys` makes `slotlint check` report unknown groups.\n";
    }
    text
}

/// Counts, by severity and rule, what goes wrong on a cluster though no group's verdict says so.
fn other_faults(report: &Report) -> BTreeMap<(Severity, &'static str), usize> {
    let unsound = report.groups.iter().filter(|group| group.verdict != Verdict::Same);
    let unsound: HashSet<Location> = unsound.map(|group| group.at).collect();
    let is_other = |finding: &&Finding| match finding.rule {
        Rule::UnusedSuppression => false,
        Rule::CrossSlot | Rule::PossibleCrossSlot | Rule::UnknownKeys => {
            !unsound.contains(&finding.at)
        }
        _ => true,
    };
    let shown = report.findings.iter().map(|reported| &reported.finding);
    let mut counts = BTreeMap::new();
    let serious = shown.chain(&report.hidden).filter(|it| it.severity > Severity::Advice);
    for finding in serious.filter(is_other) {
        *counts.entry((finding.severity, finding.rule.name())).or_default() += 1;
    }
    counts
}
