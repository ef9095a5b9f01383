//! The `slotlint` command: arguments and exit codes.

mod check;
mod keys;
mod output;
mod scan;
mod slot;

use std::panic;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};
use slotlint_project::{is_worker_thread, panic_message, parse_rule};
use slotlint_report::text::one_line;
use slotlint_report::{Terminal, write_rule_list, write_rule_page};
use slotlint_rules::Rule;

use crate::output::{to_stderr, to_stdout};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Something at or above `--fail-on` was found.
const FOUND: u8 = 1;
/// The run could not be done, or not in full.
const FAILED: u8 = 2;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Report code that breaks on Redis Cluster
    Check(check::Arguments),
    /// List a project's keys and key groups, and propose tags
    Keys(keys::Arguments),
    /// Show the slot and node of keys, and how they spread
    Slot(slot::Arguments),
    /// List the rules, or explain one
    Explain {
        /// A rule's name, such as cross-slot
        #[arg(value_parser = parse_rule)]
        rule: Option<Rule>,
    },
    /// Run the language server on standard input and output
    Server {
        /// Changes nothing; some editors pass it to every server
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    output::choose_color(cli.color);
    quieten_caught_panics();
    let message = match panic::catch_unwind(panic::AssertUnwindSafe(|| run(cli.command))) {
        Ok(Ok(code)) => return code,
        Ok(Err(error)) => format!("{error:#}"),
        Err(panic) => format!("slotlint failed, which is a bug: {}", panic_message(&*panic)),
    };
    to_stderr(|out| writeln!(out, "error: {}", one_line(&message)));
    ExitCode::from(FAILED)
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(arguments) => return check::run(arguments),
        Command::Keys(arguments) => return keys::run(arguments),
        Command::Slot(arguments) => slot::run(&arguments)?,
        Command::Explain { rule: None } => {
            to_stdout(|out| write_rule_list(Terminal::stdout(), out))?
        }
        Command::Explain { rule: Some(rule) } => {
            to_stdout(|out| write_rule_page(rule, Terminal::stdout(), out))?
        }
        Command::Server { .. } => return slotlint_server::run(),
        Command::Completions { shell } => {
            // The generator panics when a write fails, as one to a closed pipe does.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "slotlint", &mut script);
            to_stdout(|out| out.write_all(&script))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The summary names a file that the analysis panicked on. `RUST_BACKTRACE` asks for the details.
fn quieten_caught_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !is_worker_thread() || std::env::var_os("RUST_BACKTRACE").is_some_and(|it| it != "0") {
            print(panic);
        }
    }));
}
