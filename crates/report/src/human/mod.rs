//! Findings as people read them: source excerpts with labels, drawn by miette.

mod excerpt;
mod marks;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::{self, Write};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};
use slotlint_analysis::Finding;
use slotlint_project::Report;
use slotlint_rules::Severity;

use self::excerpt::Excerpts;
use crate::Terminal;
use crate::concise::heading;
use crate::text::{self, count, one_line};

/// A transaction of hundreds of commands is explained as well by its first few.
const MAX_LABELS: usize = 12;

/// The columns that miette puts before a message and before help, with two to spare.
const MESSAGE_MARGIN: usize = 6;
const HELP_MARGIN: usize = 10;

pub fn write(report: &Report, terminal: Terminal, out: &mut dyn Write) -> io::Result<()> {
    let theme =
        if terminal.color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    // miette would wrap in the middle of the code that help suggests.
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    for finding in &report.findings {
        let mut drawn = String::new();
        let diagnostic = Diagnostic::new(report, finding, terminal);
        handler.render_report(&mut drawn, &diagnostic).map_err(io::Error::other)?;
        writeln!(out, "{}\n{drawn}", heading(finding, terminal))?;
    }
    Ok(())
}

#[derive(Debug)]
struct Diagnostic {
    severity: Severity,
    message: String,
    help: String,
    excerpts: Excerpts,
}

impl Diagnostic {
    fn new(report: &Report, finding: &Finding, terminal: Terminal) -> Diagnostic {
        let (shown, rest) = finding.labels.split_at(finding.labels.len().min(MAX_LABELS));
        let mut help = text::lines(&finding.help);
        if !rest.is_empty() {
            help += &format!("\n`--format json` has {}.", count(rest.len(), "more label"));
        }
        Diagnostic {
            severity: finding.severity,
            message: terminal.wrap(&one_line(&finding.message), MESSAGE_MARGIN),
            help: terminal.wrap(&help, HELP_MARGIN),
            excerpts: Excerpts::new(report, marks::arrange(report, finding.at, shown)),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

impl miette::Diagnostic for Diagnostic {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Advice => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        (!self.help.is_empty()).then(|| Box::new(&self.help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.excerpts)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.excerpts.labels().iter().cloned()))
    }
}
