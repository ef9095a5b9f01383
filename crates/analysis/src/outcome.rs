//! What the analysis gives back: plain data, with byte offsets for places.

use slotlint_keyspace::Verdict;
use slotlint_rules::{Rule, Severity};
use slotlint_syntax::ir::Span;

use crate::FileId;

/// Every list is sorted by place.
#[derive(Debug, Default)]
pub struct Analysis {
    /// Of every rule but `unused-suppression`, whether it is on or not.
    pub findings: Vec<Finding>,
    pub groups: Vec<Group>,
    /// Filled when [`Settings::inventory`](crate::Settings::inventory) is set.
    pub keys: Vec<KeyUse>,
    /// Filled when [`Settings::inventory`](crate::Settings::inventory) is set.
    pub blind_spots: Vec<BlindSpot>,
    pub parsed: usize,
    pub problems: Vec<(FileId, FileProblem)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileProblem {
    /// Analysed as far as it parses.
    SyntaxErrors,
    /// Past a limit, for the reason given.
    Skipped(String),
    /// slotlint itself failed here, with the message given.
    Panicked(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub file: FileId,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// One line.
    pub message: String,
    /// May hold several lines.
    pub help: String,
    pub at: Location,
    /// In any file. One may share the finding's own place.
    pub labels: Vec<Label>,
    pub keys: Vec<Key>,
    /// The Redis call behind a finding that stands on a wrapper's caller or on a key's braces.
    pub redis_call: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub at: Location,
    pub message: String,
}

/// A key template, as it is shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    /// Such as `user:{<id>}:cart`. Bytes that are not UTF-8 are written `\xNN`.
    pub template: String,
    pub parts: Vec<KeyPart>,
    /// What stands between the braces that count.
    pub tag: Option<String>,
    /// Known when the hashed part has no hole.
    pub slot: Option<u16>,
    /// The expression that builds the key.
    pub built_at: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum KeyPart {
    Text(String),
    /// A run-time value. Within one group, equal `id`s are the same value.
    Hole {
        name: String,
        id: u32,
    },
}

/// Keys that must share a slot.
#[derive(Clone, Debug)]
pub struct Group {
    pub at: Location,
    /// A command's name, `transaction` or `pipeline`.
    pub operation: String,
    pub verdict: Verdict,
    /// A key that a loop repeats stands twice, with different hole `id`s.
    pub keys: Vec<Key>,
    /// For an unknown verdict, the value that could not be seen.
    pub unseen: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct KeyUse {
    /// The argument that passes the key.
    pub at: Location,
    pub command: String,
    pub key: Key,
    /// A glob given to SCAN or KEYS.
    pub is_pattern: bool,
}

/// A client handed to code that is not in the project.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlindSpot {
    pub at: Location,
    pub callee: String,
}
