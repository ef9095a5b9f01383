//! What `check` and `keys` share: analysing projects, and telling whether that succeeded.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::ProgressBar;
use slotlint_project::{ProblemKind, Report, Request, start_threads};

/// Most runs are over by then, and a spinner would only flicker.
const PATIENCE: Duration = Duration::from_millis(500);
const FRAME: Duration = Duration::from_millis(80);

#[derive(clap::Args)]
pub struct Engine {
    /// How many threads to use [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Start from every file, which must change no finding
    #[arg(long, hide = true)]
    no_prefilter: bool,
}

impl Engine {
    /// The report is never dropped: freeing every file's text and IR would only delay the exit.
    pub fn scan(&self, mut request: Request) -> anyhow::Result<&'static Report> {
        start_threads(self.threads.unwrap_or(0).into())?;
        request.options.skip_prefilter = self.no_prefilter;
        let report = with_spinner(|| slotlint_project::check(request))?;
        Ok(Box::leak(Box::new(report)))
    }
}

/// slotlint failed on a file, or could read none of those that it was given.
pub fn has_failed(report: &Report) -> bool {
    let any = |kind| report.summary.problems_of(kind).next().is_some();
    any(ProblemKind::Panicked) || (report.summary.files == 0 && any(ProblemKind::Unreadable))
}

fn with_spinner<T>(work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        // Dropping the sender ends the spinner, even when the work panics.
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let is_running_after = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if is_running_after(PATIENCE) {
                let spinner = ProgressBar::new_spinner().with_message("Following keys");
                while is_running_after(FRAME) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        work()
    })
}

#[cfg(test)]
mod tests {
    use slotlint_project::Problem;
    use slotlint_report::describe_problem;

    use super::*;

    #[test]
    fn a_panic_on_one_file_fails_the_run_but_a_skipped_file_does_not() {
        let problem = |kind| Problem { kind, path: "a.py".into(), reason: "no luck".into() };
        let mut report = Report::default();
        report.summary.files = 2;
        report.summary.problems.push(problem(ProblemKind::Skipped));
        assert!(!has_failed(&report));
        report.summary.problems.push(problem(ProblemKind::Panicked));
        assert!(has_failed(&report));
        assert_eq!(
            describe_problem(&problem(ProblemKind::Panicked)),
            "slotlint failed on a.py, which is a bug: no luck"
        );
    }
}
