//! SARIF 2.1.0, with the properties that GitHub code scanning requires.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_sarif::sarif;
use slotlint_analysis::Location;
use slotlint_project::{Problem, ProblemKind, Report, Reported};
use slotlint_rules::{Rule, Severity};

use crate::json::write_pretty;
use crate::repository::Repository;
use crate::summary::describe_problem;
use crate::text::{self, one_line};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// GitHub keeps no more than this for one result.
const MAX_RELATED_LOCATIONS: usize = 100;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let repository = Repository::new(report);
    let driver = sarif::ToolComponent::builder()
        .name("slotlint")
        .version(env!("CARGO_PKG_VERSION"))
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(Rule::ALL.map(descriptor).to_vec())
        .build();
    let results = report.findings.iter().map(|finding| result(report, &repository, finding));
    let run = sarif::Run::builder()
        .tool(driver)
        .invocations(vec![invocation(&report.summary.problems)])
        .column_kind(sarif::ResultColumnKind::UnicodeCodePoints.to_string())
        .results(results.collect::<Vec<_>>())
        .build();
    let version = sarif::Version::V2_1_0.to_string();
    let log = sarif::Sarif::builder().schema(SCHEMA).version(version).runs(vec![run]).build();
    write_pretty(&log, out)
}

fn descriptor(rule: Rule) -> sarif::ReportingDescriptor {
    let page = rule.page();
    let text = |text: &str| sarif::MultiformatMessageString::builder().text(text).build();
    let help =
        sarif::MultiformatMessageString::builder().text(page.prose()).markdown(page.markdown);
    let configuration = sarif::ReportingConfiguration::builder()
        .enabled(rule.is_on_by_default())
        .level(level(rule.default_severity()).to_string());
    let tags = vec!["correctness".to_owned(), "redis-cluster".to_owned()];
    sarif::ReportingDescriptor::builder()
        .id(rule.name())
        .name(format!("{rule:?}"))
        .short_description(text(page.summary()))
        .full_description(text(&page.rationale()))
        .help(help.build())
        .default_configuration(configuration.build())
        .properties(sarif::PropertyBag::builder().tags(tags).build())
        .build()
}

fn level(severity: Severity) -> sarif::ResultLevel {
    match severity {
        Severity::Error => sarif::ResultLevel::Error,
        Severity::Warning => sarif::ResultLevel::Warning,
        Severity::Advice => sarif::ResultLevel::Note,
    }
}

fn result(report: &Report, repository: &Repository, finding: &Reported) -> sarif::Result {
    let location = |at| sarif::Location::builder().physical_location(place(report, repository, at));
    let mut lines = vec![escape(&one_line(&finding.message)), escape(&text::lines(&finding.help))];
    let mut related = Vec::new();
    // GitHub shows a related location only where the message links to it.
    for (id, label) in (1..).zip(&finding.labels).take(MAX_RELATED_LOCATIONS) {
        let text = escape(&one_line(&label.message));
        lines.push(format!("[{}]({id}): {text}", escape(&one_line(&repository.line(label.at)))));
        related.push(location(label.at).id(id).message(message(text)).build());
    }
    // `primaryLocationLineHash` is left to GitHub's upload action, which warns about any other value.
    let fingerprints = BTreeMap::from([("slotlint/v1".to_owned(), finding.fingerprint.clone())]);
    sarif::Result::builder()
        .rule_id(finding.rule.name())
        .rule_index(Rule::ALL.iter().take_while(|&&rule| rule != finding.rule).count() as i64)
        .level(level(finding.severity))
        .message(message(lines.join("\n")))
        .locations(vec![location(finding.at).build()])
        .related_locations(related)
        .partial_fingerprints(fingerprints)
        .build()
}

fn place(report: &Report, repository: &Repository, at: Location) -> sarif::PhysicalLocation {
    let uri = text::uri_path(&repository.path(at));
    let (start, end) = (report.start(at), report.end(at));
    let region = sarif::Region::builder()
        .start_line(start.line as i64)
        .start_column(start.column as i64)
        .end_line(end.line as i64)
        .end_column(end.column as i64);
    sarif::PhysicalLocation::builder()
        .artifact_location(sarif::ArtifactLocation::builder().uri(uri).build())
        .region(region.build())
        .build()
}

fn invocation(problems: &[Problem]) -> sarif::Invocation {
    let is_fatal = |problem: &Problem| problem.kind == ProblemKind::Panicked;
    let notifications = problems.iter().map(|problem| {
        sarif::Notification::builder()
            .level(if is_fatal(problem) { "error" } else { "warning" })
            .message(message(escape(&describe_problem(problem))))
            .build()
    });
    sarif::Invocation::builder()
        .execution_successful(!problems.iter().any(is_fatal))
        .tool_execution_notifications(notifications.collect::<Vec<_>>())
        .build()
}

fn message(escaped: String) -> sarif::Message {
    sarif::Message::builder().text(escaped).build()
}

/// In a SARIF message, single braces make a placeholder and square brackets make a link.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '{' | '}' => escaped.push(character),
            '[' | ']' | '\\' => escaped.push('\\'),
            _ => {}
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tag_is_not_a_placeholder_and_an_index_is_not_a_link() {
        assert_eq!(super::escape("{0}:<ids[i](1)>"), r"{{0}}:<ids\[i\](1)>");
    }
}
