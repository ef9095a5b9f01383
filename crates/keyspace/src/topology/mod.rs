//! Which node serves each slot.

mod cluster_nodes;
mod cluster_shards;
mod cluster_slots;
mod saved;
mod split;
mod words;

use std::fmt;

pub use saved::{TopologyError, TopologyWarning};
pub use split::SplitError;

use crate::SLOT_COUNT;

#[derive(Clone, Debug)]
pub struct Topology {
    /// The primaries. Replicas own no slots.
    pub nodes: Vec<Node>,
    /// Sorted by slot.
    pub migrations: Vec<Migration>,
    /// True for a made-up split, false for a real cluster's.
    pub is_illustration: bool,
    /// For each slot, an index into `nodes`.
    owners: Vec<Option<u16>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The address that MOVED names, or `node-1` and so on in an illustration.
    pub name: String,
    /// The cluster's own ID for the node, or its number in an illustration.
    pub id: String,
    /// Its share of the slots when they are balanced, relative to the other nodes'.
    pub weight: f32,
}

/// A slot in transit. Its owner answers ASK for the keys that have already left.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Migration {
    pub slot: u16,
    pub from: String,
    pub to: String,
}

/// Both ends are included, as Redis writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotRange {
    pub first: u16,
    pub last: u16,
}

impl Topology {
    /// An index into [`Topology::nodes`].
    pub fn owner(&self, slot: u16) -> Option<usize> {
        self.owners[usize::from(slot)].map(usize::from)
    }

    pub fn owner_name(&self, slot: u16) -> Option<&str> {
        self.owner(slot).map(|node| self.nodes[node].name.as_str())
    }

    pub fn migration(&self, slot: u16) -> Option<&Migration> {
        let index = self.migrations.binary_search_by_key(&slot, |migration| migration.slot).ok()?;
        Some(&self.migrations[index])
    }

    /// The slots of each node, in rising order.
    pub fn slots_by_node(&self) -> Vec<Vec<u16>> {
        let mut slots = vec![Vec::new(); self.nodes.len()];
        for slot in 0..SLOT_COUNT {
            if let Some(node) = self.owner(slot) {
                slots[node].push(slot);
            }
        }
        slots
    }

    pub fn unowned_slots(&self) -> Vec<u16> {
        (0..SLOT_COUNT).filter(|&slot| self.owner(slot).is_none()).collect()
    }
}

impl SlotRange {
    /// Joins rising slots into as few ranges as hold them.
    pub fn covering(slots: &[u16]) -> Vec<SlotRange> {
        let runs = slots.chunk_by(|&slot, &next| slot + 1 == next);
        runs.map(|run| SlotRange { first: run[0], last: run[run.len() - 1] }).collect()
    }

    /// Rising slots as `0-99, 3300`, cut short when there are many ranges.
    pub fn describe(slots: &[u16]) -> String {
        const SHOWN: usize = 8;
        let ranges = SlotRange::covering(slots);
        let shown: Vec<String> = ranges.iter().take(SHOWN).map(SlotRange::to_string).collect();
        match ranges.len() - shown.len() {
            0 => shown.join(", "),
            hidden => format!("{} and {hidden} more", shown.join(", ")),
        }
    }

    fn parse(first: &str, last: &str) -> Result<SlotRange, String> {
        let range = SlotRange { first: parse_slot(first)?, last: parse_slot(last)? };
        if range.first > range.last {
            return Err(format!("the range {first}-{last} runs backwards"));
        }
        Ok(range)
    }
}

impl fmt::Display for SlotRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last {
            write!(f, "{}", self.first)
        } else {
            write!(f, "{}-{}", self.first, self.last)
        }
    }
}

fn parse_slot(text: &str) -> Result<u16, String> {
    let slot = text.parse().ok().filter(|&slot| slot < SLOT_COUNT);
    slot.ok_or_else(|| format!("{} is not a slot from 0 to 16383", excerpt(text)))
}

fn parse_port(text: &str) -> Result<u16, String> {
    text.parse().map_err(|_| format!("{} is not a port", excerpt(text)))
}

/// Enough of the input to find it by.
fn excerpt(text: &str) -> String {
    format!("`{text:.60}`")
}
