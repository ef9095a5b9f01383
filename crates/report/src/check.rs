//! Chooses the format of a check's findings.

use std::io::{self, Write};

use slotlint_project::Report;

use crate::{Terminal, concise, github, gitlab, human, json, sarif};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Source excerpts with labels and a fix
    #[default]
    Human,
    /// One line a finding
    Concise,
    /// One JSON object with the findings and a summary
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations, and a job summary
    Github,
    /// A GitLab Code Quality report
    Gitlab,
}

/// Writes the findings. [`Format::Github`] also appends to the file that `GITHUB_STEP_SUMMARY` names.
pub fn write(
    report: &Report,
    format: Format,
    terminal: Terminal,
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Human => human::write(report, terminal, out),
        Format::Concise => concise::write(report, terminal, out),
        Format::Json => json::write(report, out),
        Format::Sarif => sarif::write(report, out),
        Format::Github => github::write(report, out),
        Format::Gitlab => gitlab::write(report, out),
    }
}
