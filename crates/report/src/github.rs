//! GitHub Actions annotations, and the job summary.
//!
//! GitHub shows ten annotations of each level, so the worst come first and the summary has them all.

use std::cmp::Reverse;
use std::env;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

use slotlint_analysis::Finding;
use slotlint_project::Report;
use slotlint_rules::Severity;

use crate::repository::Repository;
use crate::text::{self, count, one_line};
use crate::{Terminal, summary};

/// GitHub drops a step's whole summary when it is over 1 MiB. The rest is room for other text.
const MAX_TABLE_BYTES: usize = 900 * 1024;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let repository = Repository::new(report);
    let mut findings: Vec<&Finding> = report.findings.iter().map(|it| &it.finding).collect();
    findings.sort_by_key(|finding| Reverse(finding.severity));
    for finding in &findings {
        writeln!(out, "{}", annotation(report, &repository, finding))?;
    }
    match env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
        Some(path) => append(Path::new(&path), &job_summary(report, &repository, &findings)),
        None => Ok(()),
    }
}

fn annotation(report: &Report, repository: &Repository, finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Advice => "notice",
    };
    let (start, end) = (report.start(finding.at), report.end(finding.at));
    let file = escape_property(&repository.path(finding.at));
    let mut place = format!("file={file},line={},endLine={}", start.line, end.line);
    if start.line == end.line {
        place += &format!(",col={},endColumn={}", start.column, end.column);
    }

    // The job's log shows only the message, so that names the place too. Help goes before the
    // labels because GitHub cuts a long message.
    let placed =
        |at, message| one_line(&format!("{}: {message}", repository.line(at))).into_owned();
    let mut lines = vec![placed(finding.at, &finding.message), text::lines(&finding.help)];
    lines.extend(finding.labels.iter().map(|label| placed(label.at, &label.message)));
    let message = escape_data(&lines.join("\n"));
    format!("::{level} {place},title=slotlint ({})::{message}", finding.rule.name())
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

fn job_summary(report: &Report, repository: &Repository, findings: &[&Finding]) -> String {
    let mut page = String::from("## slotlint\n\n");
    for line in summary::lines(report, Terminal::default()) {
        page += &format!("- {}\n", markdown(&line));
    }
    if !findings.is_empty() {
        page += "\n| Severity | Rule | Place | Message |\n| --- | --- | --- | --- |\n";
    }
    for (written, finding) in findings.iter().enumerate() {
        if page.len() > MAX_TABLE_BYTES {
            let rest = count(findings.len() - written, "more finding");
            page += &format!("\nThe job's log has {rest}, for which there is no room here.\n");
            break;
        }
        page += &format!(
            "| {} | {} | {} | {} |\n",
            finding.severity.name(),
            finding.rule.name(),
            code(&one_line(&repository.line(finding.at))),
            markdown(&one_line(&finding.message)),
        );
    }
    page + "\n"
}

/// Text between backticks is shown as code, where GitHub does not turn `:id:` into an emoji.
fn markdown(text: &str) -> String {
    let pieces = text.split('`').enumerate();
    pieces.map(|(index, piece)| if index % 2 == 1 { code(piece) } else { plain(piece) }).collect()
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", plain(text))
}

fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' => escaped += "&#92;",
            '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn append(path: &Path, page: &str) -> io::Result<()> {
    let file = OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(page.as_bytes())).map_err(|error| {
        io::Error::other(format!("cannot write the job summary to {}: {error}", path.display()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_cannot_end_a_table_cell_or_become_markup() {
        let shown = markdown(r"`a\|<b>` [c](d) *e*");
        assert_eq!(shown, r"<code>a&#92;\|&lt;b&gt;</code> \[c\](d) \*e\*");
    }

    #[test]
    fn a_path_cannot_end_its_property() {
        assert_eq!(escape_property("a,b::%0A\n"), "a%2Cb%3A%3A%250A%0A");
    }
}
