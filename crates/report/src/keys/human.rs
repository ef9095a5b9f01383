//! The inventory as text. It ends with what to do, since the end is what a terminal shows.

use std::collections::BTreeSet;

use anstyle::{AnsiColor, Style};
use slotlint_analysis::inventory::{Family, Inventory, KeyTemplate, Proposal, TagKind};
use slotlint_analysis::{Group, Location, Verdict};
use slotlint_project::Report;
use slotlint_rules::Severity;

use super::{advice, place, readiness, templates_of, verdict_name};
use crate::Terminal;
use crate::table::Align::Left;
use crate::table::columns;
use crate::terminal::{BOLD, DIM, severity_style};
use crate::text::{count, one_line};

const MAX_PLACES: usize = 3;

struct Page<'a> {
    report: &'a Report,
    inventory: &'a Inventory,
    terminal: Terminal,
}

pub(super) fn render(report: &Report, inventory: &Inventory, terminal: Terminal) -> String {
    let page = Page { report, inventory, terminal };
    let mut groups: Vec<&Group> = report.groups.iter().collect();
    groups.sort_by_key(|group| group.verdict);
    let blind_spots = report.blind_spots.iter().map(|spot| {
        format!("  {}  a client is handed to `{}`\n", page.place(spot.at), one_line(&spot.callee))
    });
    // A family of one sound template says nothing that its group does not.
    let families = (1..).zip(&inventory.families);
    let families = families.filter(|(_, it)| it.templates.len() > 1 || it.proposal.is_some());
    let sections = [
        page.section("Keys", inventory.templates.iter().map(|key| page.template(key))),
        page.section("Patterns", inventory.patterns.iter().map(|glob| page.pattern(glob))),
        page.section("Groups", groups.iter().map(|group| page.group(group))),
        page.section("Blind spots", blind_spots),
        page.section("Families", families.map(|(number, family)| page.family(number, family))),
        Some(readiness::render(report, inventory, terminal)),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

impl Page<'_> {
    fn section(&self, title: &str, entries: impl Iterator<Item = String>) -> Option<String> {
        let entries: String = entries.collect();
        (!entries.is_empty()).then(|| format!("{}\n{entries}", self.terminal.paint(BOLD, title)))
    }

    fn place(&self, at: Location) -> String {
        one_line(&place(self.report, at)).into_owned()
    }

    fn places(&self, places: &BTreeSet<Location>) -> String {
        let shown: Vec<String> = places.iter().take(MAX_PLACES).map(|&at| self.place(at)).collect();
        match places.len() - shown.len() {
            0 => shown.join(", "),
            hidden => format!("{} and {hidden} more", shown.join(", ")),
        }
    }

    fn verdict(&self, verdict: Verdict) -> String {
        self.terminal.paint(verdict_style(verdict), format!("{:<8}", verdict_name(verdict)))
    }

    fn uses(&self, template: &KeyTemplate) -> String {
        let commands = Vec::from_iter(template.commands.iter().map(String::as_str)).join(", ");
        format!("{} at {}", one_line(&commands), self.places(&template.used_at))
    }

    fn template(&self, template: &KeyTemplate) -> String {
        let key = &template.key;
        let tag = key.tag.as_ref().map_or("no tag".to_owned(), |tag| format!("tag {tag}"));
        let slot = key.slot.map(|slot| format!(", slot {slot}")).unwrap_or_default();
        let (name, uses) = (one_line(&key.template), self.terminal.paint(DIM, self.uses(template)));
        format!("  {name}  ({}{slot})\n      {uses}\n", one_line(&tag))
    }

    fn pattern(&self, pattern: &KeyTemplate) -> String {
        let uses = self.terminal.paint(DIM, self.uses(pattern));
        format!("  {}\n      {uses}\n", one_line(&pattern.key.template))
    }

    fn operation(&self, group: &Group) -> String {
        format!("{} at {}", one_line(&group.operation), self.place(group.at))
    }

    fn group(&self, group: &Group) -> String {
        let keys = one_line(&templates_of(group).join(", ")).into_owned();
        let unseen =
            group.unseen.iter().map(|value| format!("could not see `{}`", one_line(value)));
        let details = [keys].into_iter().chain(unseen).filter(|line| !line.is_empty());
        let details: String = details.map(|line| format!("            {line}\n")).collect();
        format!("  {}  {}\n{details}", self.verdict(group.verdict), self.operation(group))
    }

    fn family(&self, number: usize, family: &Family) -> String {
        let (keys, groups) =
            (count(family.templates.len(), "key"), count(family.groups.len(), "group"));
        let proposal = family.proposal.as_ref();
        let rows = family.templates.iter().map(|&index| {
            let template = &self.inventory.templates[index];
            let name = one_line(&template.key.template).into_owned();
            match proposal.and_then(|proposal| proposal.new_spelling(index)) {
                Some(new) => {
                    let built_at = format!("built at {}", self.places(&template.built_at));
                    [name, format!("->  {}", one_line(new)), built_at]
                }
                None => [name, String::new(), String::new()],
            }
        });
        let table = columns([Left; 3], &rows.collect::<Vec<_>>());
        let steps = proposal.into_iter().flat_map(|proposal| self.steps(proposal));
        let caveat = "If the unseen values bring a shared tag already, nothing needs to change.";
        let steps = steps.chain((family.verdict == Verdict::Doubtful).then(|| caveat.to_owned()));
        let steps: Vec<String> = steps.map(|step| self.terminal.wrap(&step, 12)).collect();
        let lines = (table.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)))
            .chain(steps.iter().flat_map(|it| it.lines()));
        let lines: String = lines.map(|line| format!("            {line}\n")).collect();
        format!("  {}  family {number}: {keys} in {groups}\n{lines}", self.verdict(family.verdict))
    }

    fn steps(&self, proposal: &Proposal) -> Vec<String> {
        let mut steps = vec![one_line(&advice(proposal)).into_owned()];
        for &group in &proposal.groups_to_split {
            let operation = self.operation(&self.report.groups[group]);
            steps.push(match proposal.kind {
                TagKind::Constant => format!("To split: {operation}"),
                _ => format!("The tag does not mend {operation}, which must be split."),
            });
        }
        for broken in &proposal.broken_patterns {
            let pattern = &self.inventory.patterns[broken.pattern];
            let verb = if broken.is_still_needed { "also scan" } else { "use" };
            let remedy =
                broken.replacement.iter().map(|new| format!("; {verb} `{}`", one_line(new)));
            steps.push(format!(
                "The pattern `{}` at {} would miss the new keys{}.",
                one_line(&pattern.key.template),
                self.places(&pattern.used_at),
                remedy.collect::<String>(),
            ));
        }
        steps
    }
}

pub(super) fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Same => AnsiColor::Green.on_default().bold(),
        Verdict::Unknown => severity_style(Severity::Advice),
        Verdict::Doubtful => severity_style(Severity::Warning),
        Verdict::Split => severity_style(Severity::Error),
    }
}
