//! Findings as LSP diagnostics, and which of them the editor has yet to hear.

use std::collections::BTreeMap;
use std::mem;

use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString,
    Position, PublishDiagnosticsParams, Range, Uri,
};
use slotlint_analysis::{Finding, Location};
use slotlint_project::Report;
use slotlint_report::text;
use slotlint_rules::{Rule, Severity};

use crate::workspace::Workspace;

/// What was last sent for each file.  Keyed by the text of its URI.
#[derive(Default)]
pub struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// Has the next update speak of this file even if nothing about it changed.
    pub fn forget(&mut self, uri: &Uri) {
        if let Some(sent) = self.0.get_mut(uri.as_str()) {
            sent.version = None;
        }
    }

    /// The messages that bring the editor up to date, for closed files too.
    pub fn update(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        let before = mem::replace(&mut self.0, current(workspace));
        // Clearing comes first: a file that was just opened may go by a new spelling.
        let gone = before.iter().filter(|(key, _)| !self.0.contains_key(*key));
        let cleared = gone.map(|(_, sent)| nothing(sent.uri.clone()));
        let changed = self.0.iter().filter(|&(key, now)| before.get(key) != Some(now));
        cleared.chain(changed.map(|(_, now)| now.clone())).collect()
    }
}

fn nothing(uri: Uri) -> PublishDiagnosticsParams {
    PublishDiagnosticsParams::new(uri, Vec::new(), None)
}

fn current(workspace: &Workspace) -> BTreeMap<String, PublishDiagnosticsParams> {
    let mut files = BTreeMap::new();
    for report in workspace.reports() {
        for findings in report.findings.chunk_by(|a, b| a.at.file == b.at.file) {
            let uri = workspace.uri(&report.file(findings[0].at.file).absolute_path());
            let diagnostics = findings.iter().map(|it| diagnostic(workspace, report, it)).collect();
            files.insert(uri.to_string(), PublishDiagnosticsParams::new(uri, diagnostics, None));
        }
    }
    for document in workspace.documents() {
        let file = files.entry(document.uri.to_string());
        file.or_insert_with(|| nothing(document.uri.clone())).version = Some(document.version);
    }
    files
}

pub fn diagnostic(workspace: &Workspace, report: &Report, finding: &Finding) -> Diagnostic {
    let related = finding.labels.iter().map(|label| {
        let uri = workspace.uri(&report.file(label.at.file).absolute_path());
        DiagnosticRelatedInformation {
            location: lsp_types::Location::new(uri, range(report, label.at)),
            message: text::one_line(&label.message).into_owned(),
        }
    });
    Diagnostic {
        range: range(report, finding.at),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Advice => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(finding.rule.name().to_owned())),
        source: Some("slotlint".to_owned()),
        message: format!("{}\n{}", text::one_line(&finding.message), text::lines(&finding.help)),
        related_information: Some(related.collect()),
        tags: (finding.rule == Rule::UnusedSuppression).then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Diagnostic::default()
    }
}

pub fn range(report: &Report, at: Location) -> Range {
    Range::new(position(report.start(at)), position(report.end(at)))
}

pub fn position(at: slotlint_project::Position) -> Position {
    Position::new(at.line as u32 - 1, at.utf16_column as u32 - 1)
}
