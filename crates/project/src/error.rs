//! Why a run could not be done.

use std::io;
use std::path::PathBuf;

use crate::paths::shown;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot check `{}`: {cause}", path.display())]
    BadPath { path: PathBuf, cause: io::Error },
    #[error("cannot read `{}`: {reason}", shown(path))]
    Read { path: PathBuf, reason: String },
    #[error("cannot write `{}`: {reason}", shown(path))]
    Write { path: PathBuf, reason: String },
    /// A fault in a settings or baseline file.
    #[error("{}:{line}:{column}: {message}", shown(path))]
    Invalid { path: PathBuf, line: usize, column: usize, message: String },
    #[error("cannot start worker threads: {0}")]
    Threads(String),
}
