//! Redis Cluster slots, hash tags, key templates and topology. Knows no source language.

mod slot;

pub use slot::{SLOT_COUNT, hash_slot, slot_of, tag_range};
