//! `slotlint check`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use slotlint_project::{BaselineUse, Options, Request, SOURCE_SIZE_LIMIT, parse_rule};
use slotlint_report::{Format, Terminal, write_summary};
use slotlint_rules::{Rule, Severity};

use crate::output::{to_stderr, to_stdout};
use crate::scan::{Engine, has_failed};
use crate::{FAILED, FOUND};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders to report on; their whole project is understood [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with 1 when a finding is at least this severe
    #[arg(long, value_enum, value_name = "LEVEL", default_value = "error")]
    fail_on: FailOn,
    /// Run only these rules; repeat it or use commas
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule)]
    select: Vec<Rule>,
    /// Turn these rules off; repeat it or use commas
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule)]
    ignore: Vec<Rule>,
    /// Leave out the findings that this file records
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record the present findings in this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Check standard input as if it were this file
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    engine: Engine,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Advice,
    Never,
}

impl FailOn {
    fn is_met_by(self, severity: Severity) -> bool {
        match self {
            FailOn::Error => severity >= Severity::Error,
            FailOn::Warning => severity >= Severity::Warning,
            FailOn::Advice => true,
            FailOn::Never => false,
        }
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { mut paths, select, ignore, write_baseline, stdin_filename, .. } = arguments;
    let is_dash = |path: &PathBuf| path == Path::new("-");
    ensure!(
        stdin_filename.is_some() || !paths.iter().any(is_dash),
        "standard input needs `--stdin-filename PATH`, which gives its language and project"
    );
    paths.retain(|path| !is_dash(path) && Some(path) != stdin_filename.as_ref());
    let baseline = match (write_baseline.clone(), arguments.baseline) {
        (Some(path), _) => BaselineUse::Write(path),
        (None, Some(path)) => BaselineUse::Read(path),
        (None, None) => BaselineUse::Configured,
    };
    let unsaved = stdin_filename.map(read_unsaved).transpose()?;
    let options = Options { select, ignore, ..Options::default() };
    let report = arguments.engine.scan(Request { paths, unsaved, baseline, options })?;

    to_stdout(|out| slotlint_report::write(report, arguments.format, Terminal::stdout(), out))?;
    to_stderr(|out| {
        write_summary(report, Terminal::stderr(), out)?;
        write_baseline.map_or(Ok(()), |path| writeln!(out, "Wrote {}.", path.display()))
    });
    Ok(if has_failed(report) {
        ExitCode::from(FAILED)
    } else if report.findings.iter().any(|finding| arguments.fail_on.is_met_by(finding.severity)) {
        ExitCode::from(FOUND)
    } else {
        ExitCode::SUCCESS
    })
}

fn read_unsaved(path: PathBuf) -> anyhow::Result<(PathBuf, Vec<u8>)> {
    ensure!(
        !path.is_dir(),
        "`--stdin-filename` takes a file, and `{}` is a folder",
        path.display()
    );
    let mut bytes = Vec::new();
    // One byte past the limit is enough to know that the text is too large.
    let mut input = io::stdin().take(SOURCE_SIZE_LIMIT as u64 + 1);
    input.read_to_end(&mut bytes).context("cannot read standard input")?;
    Ok((path, bytes))
}
