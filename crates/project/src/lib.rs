//! A project on disk: its root, settings, files, imports, suppressions and baseline.
//!
//! The command line calls `check` once. An editor keeps a `Project`:
//!
//! ```text
//! let root = find_root(&file, &workspace_folder);     // PathBuf, links resolved
//! let mut project = Project::open(&root)?;            // Error displays as one line
//! project.set_text(&file, text);                      // replaces or adds; a left-out file stays out
//! project.reload(&file);                              // back to what is on disk, gone if deleted
//! let report = project.check(&Options::default());    // the whole project, on its own threads
//! if shapes_project(&changed) { /* settings, a manifest or an ignore file: open it again */ }
//! ```

mod file;
mod lines;
mod paths;
mod report;

use slotlint_rules::Rule;

pub use file::File;
pub use lines::Position;
pub use report::{
    GroupCounts, LeftOut, LeftOutCount, Problem, ProblemKind, Report, Reported, StaleEntry, Summary,
};

/// What a run asks for beyond each project's settings.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// When not empty, only these rules are on.
    pub select: Vec<Rule>,
    pub ignore: Vec<Rule>,
    /// Also list keys and blind spots.
    pub inventory: bool,
    /// Start from every file, to show that the prefilter changes nothing.
    pub skip_prefilter: bool,
}
