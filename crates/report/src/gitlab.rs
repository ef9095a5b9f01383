//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};
use slotlint_project::Report;
use slotlint_rules::Severity;

use crate::json::write_pretty;
use crate::repository::Repository;
use crate::text::one_line;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let repository = Repository::new(report);
    let entries = report.findings.iter().map(|finding| {
        json!({
            "check_name": finding.rule.name(),
            "description": one_line(&finding.message),
            "fingerprint": finding.fingerprint,
            "severity": match finding.severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Advice => "info",
            },
            "location": {
                "path": repository.path(finding.at),
                "lines": {"begin": report.start(finding.at).line, "end": report.end(finding.at).line},
            },
        })
    });
    write_pretty(&entries.collect::<Value>(), out)
}
