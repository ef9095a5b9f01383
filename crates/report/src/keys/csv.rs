//! The inventory as one table, with a row for each key, pattern, group and blind spot.

use slotlint_analysis::Location;
use slotlint_analysis::inventory::{Family, Inventory, KeyTemplate};
use slotlint_project::Report;

use super::{advice, place, templates_of, verdict_name};
use crate::table::csv_row;

const HEADER: [&str; 10] = [
    "kind", "template", "tag", "slot", "commands", "verdict", "family", "proposed", "note",
    "places",
];

#[derive(Default)]
struct Row<'a> {
    kind: &'a str,
    template: String,
    tag: &'a str,
    slot: Option<u16>,
    commands: String,
    verdict: &'a str,
    /// From 1, as in the text.
    family: Option<usize>,
    proposed: &'a str,
    note: String,
    places: Vec<Location>,
}

pub(super) fn render(report: &Report, inventory: &Inventory) -> String {
    let mut keys: Vec<Row> = inventory.templates.iter().map(|it| template_row("key", it)).collect();
    let mut patterns: Vec<Row> =
        inventory.patterns.iter().map(|it| template_row("pattern", it)).collect();
    let groups = report.groups.iter().map(|group| Row {
        kind: "group",
        template: templates_of(group).join(", "),
        commands: group.operation.clone(),
        verdict: verdict_name(group.verdict),
        note: group.unseen.iter().map(|value| format!("could not see {value}")).collect(),
        places: vec![group.at],
        ..Row::default()
    });
    let mut groups: Vec<Row> = groups.collect();
    for (number, family) in (1..).zip(&inventory.families) {
        mark_family(number, family, &mut keys, &mut patterns, &mut groups);
    }
    let blind_spots = report.blind_spots.iter().map(|spot| Row {
        kind: "blind-spot",
        note: format!("a client is handed to {}", spot.callee),
        places: vec![spot.at],
        ..Row::default()
    });
    let rows = [keys, patterns, groups].into_iter().flatten().chain(blind_spots);
    csv_row(&HEADER) + &rows.map(|row| row.render(report)).collect::<String>()
}

fn template_row<'a>(kind: &'a str, template: &'a KeyTemplate) -> Row<'a> {
    Row {
        kind,
        template: template.key.template.clone(),
        tag: template.key.tag.as_deref().unwrap_or_default(),
        slot: template.key.slot,
        commands: Vec::from_iter(template.commands.iter().map(String::as_str)).join(" "),
        places: template.used_at.iter().copied().collect(),
        ..Row::default()
    }
}

fn mark_family<'a>(
    number: usize,
    family: &'a Family,
    keys: &mut [Row<'a>],
    patterns: &mut [Row<'a>],
    groups: &mut [Row<'a>],
) {
    for &key in &family.templates {
        keys[key].family = Some(number);
        keys[key].verdict = verdict_name(family.verdict);
    }
    for &group in &family.groups {
        groups[group].family = Some(number);
    }
    let Some(proposal) = &family.proposal else { return };
    for rename in &proposal.renames {
        keys[rename.template].proposed = &rename.to;
        keys[rename.template].note = advice(proposal);
    }
    for &group in &proposal.groups_to_split {
        groups[group].note = "its keys share no value to tag".to_owned();
    }
    for broken in &proposal.broken_patterns {
        let pattern = &mut patterns[broken.pattern];
        pattern.family = Some(number);
        pattern.proposed = broken.replacement.as_deref().unwrap_or_default();
        pattern.note = match broken.is_still_needed {
            true => "would miss the retagged keys, but is still needed for others".to_owned(),
            false => "would miss the retagged keys".to_owned(),
        };
    }
}

impl Row<'_> {
    fn render(&self, report: &Report) -> String {
        let places: Vec<String> = self.places.iter().map(|&at| place(report, at)).collect();
        csv_row(&[
            self.kind,
            &self.template,
            self.tag,
            &self.slot.map(|slot| slot.to_string()).unwrap_or_default(),
            &self.commands,
            self.verdict,
            &self.family.map(|family| family.to_string()).unwrap_or_default(),
            self.proposed,
            &self.note,
            &places.join(" "),
        ])
    }
}
