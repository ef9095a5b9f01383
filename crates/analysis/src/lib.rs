//! Works out the keys that reach each Redis call, and judges them. It takes text and does no I/O.

mod input;
pub mod inventory;
mod outcome;

pub use input::{FileId, Resolver, Settings, SourceFile, Sources};
pub use outcome::{
    Analysis, BlindSpot, FileProblem, Finding, Group, Key, KeyPart, KeyUse, Label, Location,
};
pub use slotlint_keyspace::Verdict;
pub use slotlint_syntax::Language;
pub use slotlint_syntax::ir::Span;

/// Analyses a whole project, on the current rayon pool.
pub fn analyse(_sources: &Sources, _resolver: &dyn Resolver, _settings: &Settings) -> Analysis {
    Analysis::default()
}
