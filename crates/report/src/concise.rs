//! One line a finding, in the `path:line:column:` form that editors and terminals follow.

use std::io::{self, Write};

use slotlint_analysis::Finding;
use slotlint_project::Report;

use crate::Terminal;
use crate::terminal::{BOLD, severity_style};
use crate::text::{one_line, visible};

pub fn write(report: &Report, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    for finding in &report.findings {
        let start = report.start(finding.at);
        let path = terminal.paint(BOLD, visible(report.path(finding.at)));
        let (heading, message) = (heading(finding, terminal), one_line(&finding.message));
        writeln!(out, "{path}:{}:{}: {heading}: {message}", start.line, start.column)?;
    }
    Ok(())
}

/// Such as `error[cross-slot]`.
pub fn heading(finding: &Finding, terminal: Terminal) -> String {
    let (severity, rule) = (finding.severity.name(), finding.rule.name());
    terminal.paint(severity_style(finding.severity), format_args!("{severity}[{rule}]"))
}
