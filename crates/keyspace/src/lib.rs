//! Redis Cluster slots, hash tags, key templates and topology. Knows no source language.

mod braces;
mod slot;
mod template;
mod verdict;

pub use braces::{BraceFault, BracePair, brace_faults};
pub use slot::{SLOT_COUNT, hash_slot, slot_of, tag_range};
pub use template::{Hole, HoleKind, Symbol, Template};
pub use verdict::{Verdict, judge_pair};
