//! `slotlint keys`.

use std::path::PathBuf;
use std::process::ExitCode;

use slotlint_project::{Options, Request};
use slotlint_report::{TableFormat, Terminal, write_keys, write_summary};

use crate::FAILED;
use crate::output::{to_stderr, to_stdout};
use crate::scan::{Engine, has_failed};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders to list the keys of; their whole project is understood [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to write the inventory
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    engine: Engine,
}

pub fn run(Arguments { paths, format, engine }: Arguments) -> anyhow::Result<ExitCode> {
    let options = Options { inventory: true, ..Options::default() };
    let report = engine.scan(Request { paths, options, ..Request::default() })?;
    to_stdout(|out| write_keys(report, format, Terminal::stdout(), out))?;
    to_stderr(|out| write_summary(report, Terminal::stderr(), out));
    Ok(if has_failed(report) { ExitCode::from(FAILED) } else { ExitCode::SUCCESS })
}
