//! The inventory as one JSON object. Families refer to keys, patterns and groups by index.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};
use slotlint_analysis::Location;
use slotlint_analysis::inventory::{Inventory, KeyTemplate, Proposal, TagKind};
use slotlint_project::Report;

use super::{advice, verdict_name};
use crate::json::{Key, Place, summary, write_pretty};

#[derive(Serialize)]
struct Document<'a> {
    keys: Vec<Template<'a>>,
    patterns: Vec<Template<'a>>,
    groups: Vec<Group<'a>>,
    families: Vec<Family<'a>>,
    blind_spots: Vec<BlindSpot<'a>>,
    summary: Value,
}

#[derive(Serialize)]
struct Template<'a> {
    #[serde(flatten)]
    key: Key<'a>,
    commands: &'a BTreeSet<String>,
    built_at: Vec<Place<'a>>,
    used_at: Vec<Place<'a>>,
}

#[derive(Serialize)]
struct Group<'a> {
    operation: &'a str,
    verdict: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    keys: Vec<Key<'a>>,
    unseen: Option<&'a str>,
}

#[derive(Serialize)]
struct Family<'a> {
    verdict: &'a str,
    keys: &'a [usize],
    groups: &'a [usize],
    proposal: Option<Value>,
}

#[derive(Serialize)]
struct BlindSpot<'a> {
    callee: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

pub(super) fn write(report: &Report, inventory: &Inventory, out: &mut dyn Write) -> io::Result<()> {
    let groups = report.groups.iter().map(|group| Group {
        operation: &group.operation,
        verdict: verdict_name(group.verdict),
        place: Place::new(report, group.at),
        keys: group.keys.iter().map(Key::new).collect(),
        unseen: group.unseen.as_deref(),
    });
    let families = inventory.families.iter().map(|family| Family {
        verdict: verdict_name(family.verdict),
        keys: &family.templates,
        groups: &family.groups,
        proposal: family.proposal.as_ref().map(|it| proposal(it, inventory)),
    });
    let blind_spots = report.blind_spots.iter();
    let document = Document {
        keys: templates(report, &inventory.templates),
        patterns: templates(report, &inventory.patterns),
        groups: groups.collect(),
        families: families.collect(),
        blind_spots: blind_spots
            .map(|spot| BlindSpot { callee: &spot.callee, place: Place::new(report, spot.at) })
            .collect(),
        summary: summary(&report.summary),
    };
    write_pretty(&document, out)
}

fn templates<'a>(report: &'a Report, templates: &'a [KeyTemplate]) -> Vec<Template<'a>> {
    let places = |all: &BTreeSet<Location>| all.iter().map(|&at| Place::new(report, at)).collect();
    let templates = templates.iter().map(|template| Template {
        key: Key::new(&template.key),
        commands: &template.commands,
        built_at: places(&template.built_at),
        used_at: places(&template.used_at),
    });
    templates.collect()
}

fn proposal(proposal: &Proposal, inventory: &Inventory) -> Value {
    let kind = match proposal.kind {
        TagKind::Owner => "owner",
        TagKind::Value => "value",
        TagKind::Transient => "transient",
        TagKind::Setting => "setting",
        TagKind::Fixed => "fixed",
        TagKind::Constant => "constant",
    };
    let renames = proposal.renames.iter().map(|rename| {
        let from = &inventory.templates[rename.template].key.template;
        json!({"key": rename.template, "from": from, "to": rename.to})
    });
    let broken_patterns = proposal.broken_patterns.iter().map(|broken| {
        json!({
            "pattern": broken.pattern,
            "from": inventory.patterns[broken.pattern].key.template,
            "to": broken.replacement,
            "still_needed": broken.is_still_needed,
        })
    });
    json!({
        "tag": proposal.tag,
        "kind": kind,
        "advice": advice(proposal),
        "renames": renames.collect::<Value>(),
        "groups_to_split": proposal.groups_to_split,
        "broken_patterns": broken_patterns.collect::<Value>(),
    })
}
