//! How a stream of keys spreads over slots and tags, in memory that does not grow with the stream.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::{Placement, SLOT_COUNT, TagProposal, propose_tag};

/// A tag lives in one slot, so each slot watches its own few heaviest.
const TAGS_PER_SLOT: usize = 4;
/// A tag is proposed from the first keys only.
const SAMPLE_SIZE: usize = 1000;

pub struct Distribution {
    pub keys: u64,
    pub tagged_keys: u64,
    keys_by_slot: Vec<u64>,
    tags_by_slot: Vec<[TagCounter; TAGS_PER_SLOT]>,
    /// Apart from the counters, which must be small to stay in the processor's cache.
    names_by_slot: Vec<[TagName; TAGS_PER_SLOT]>,
    sample: Vec<Vec<u8>>,
}

/// A counter of the Space-Saving algorithm: a new tag takes over the lightest counter with its
/// weight, so a tag with more than a quarter of its slot's tagged keys always has one at the end.
#[derive(Clone, Copy, Default)]
struct TagCounter {
    weight: u64,
    fingerprint: u32,
    /// Most tags that take over a counter lose it again, so they are named only when seen twice.
    is_named: bool,
}

#[derive(Clone, Default)]
struct TagName {
    tag: Vec<u8>,
    /// The counter's weight at the takeover, some of which may have been this tag's.
    inherited: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeavyTag<'a> {
    pub tag: &'a [u8],
    pub slot: u16,
    /// A lower bound, unless `is_exact`.
    pub keys: u64,
    pub is_exact: bool,
}

impl Default for Distribution {
    fn default() -> Distribution {
        Distribution {
            keys: 0,
            tagged_keys: 0,
            keys_by_slot: vec![0; usize::from(SLOT_COUNT)],
            tags_by_slot: vec![Default::default(); usize::from(SLOT_COUNT)],
            names_by_slot: vec![Default::default(); usize::from(SLOT_COUNT)],
            sample: Vec::new(),
        }
    }
}

impl Distribution {
    #[inline]
    pub fn add(&mut self, placement: &Placement) {
        let slot = usize::from(placement.slot);
        self.keys += 1;
        self.keys_by_slot[slot] += 1;
        if let Some(tag) = placement.tag() {
            self.tagged_keys += 1;
            count_tag(&mut self.tags_by_slot[slot], &mut self.names_by_slot[slot], tag);
        }
        if self.sample.len() < SAMPLE_SIZE {
            self.sample.push(placement.key.to_vec());
        }
    }

    pub fn keys_in(&self, slots: &[u16]) -> u64 {
        slots.iter().map(|&slot| self.keys_by_slot[usize::from(slot)]).sum()
    }

    /// The slots that hold keys, with how many, heaviest first.
    pub fn used_slots(&self) -> Vec<(u16, u64)> {
        let counts = (0..).zip(self.keys_by_slot.iter().copied());
        let mut used: Vec<(u16, u64)> = counts.filter(|&(_, keys)| keys > 0).collect();
        used.sort_by_key(|&(_, keys)| Reverse(keys));
        used
    }

    /// Heaviest first.
    pub fn heavy_tags(&self) -> Vec<HeavyTag<'_>> {
        let slots = (0..).zip(self.tags_by_slot.iter().zip(&self.names_by_slot));
        let tags = slots.flat_map(|(slot, (counters, names))| {
            let named = counters.iter().zip(names).filter(|(counter, _)| counter.is_named);
            named.map(move |(counter, name)| HeavyTag {
                tag: &name.tag,
                slot,
                keys: counter.weight - name.inherited,
                is_exact: name.inherited == 0,
            })
        });
        let mut tags: Vec<HeavyTag> = tags.collect();
        tags.sort_by_key(|tag| (Reverse(tag.keys), tag.tag));
        tags
    }

    pub fn tag_proposal(&self) -> Option<TagProposal> {
        let mut proposal = propose_tag(&self.sample)?;
        proposal.covers_all &= self.keys == self.sample.len() as u64;
        Some(proposal)
    }
}

fn count_tag(
    counters: &mut [TagCounter; TAGS_PER_SLOT],
    names: &mut [TagName; TAGS_PER_SLOT],
    tag: &[u8],
) {
    let fingerprint = FxBuildHasher.hash_one(tag) as u32;
    for (counter, name) in counters.iter_mut().zip(names.iter_mut()) {
        if counter.fingerprint == fingerprint && counter.weight > 0 {
            if !std::mem::replace(&mut counter.is_named, true) {
                name.set(tag, counter.weight - 1);
            }
            if name.tag == tag {
                counter.weight += 1;
                return;
            }
        }
    }
    let lightest = (0..TAGS_PER_SLOT).min_by_key(|&index| counters[index].weight).unwrap_or(0);
    let weight = counters[lightest].weight + 1;
    counters[lightest] = TagCounter { weight, fingerprint, is_named: weight == 1 };
    if weight == 1 {
        names[lightest].set(tag, 0);
    }
}

impl TagName {
    fn set(&mut self, tag: &[u8], inherited: u64) {
        tag.clone_into(&mut self.tag);
        self.inherited = inherited;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distribution(keys: impl Iterator<Item = String>) -> Distribution {
        let mut distribution = Distribution::default();
        keys.for_each(|key| distribution.add(&Placement::of(key.as_bytes())));
        distribution
    }

    #[test]
    fn few_tags_are_counted_exactly() {
        let counted = distribution(["{a}1", "{b}1", "{a}2", "a"].into_iter().map(String::from));
        assert_eq!((counted.keys, counted.tagged_keys), (4, 3));
        assert_eq!(counted.used_slots(), [(15495, 3), (3300, 1)]);
        let heaviest = HeavyTag { tag: b"a", slot: 15495, keys: 2, is_exact: true };
        assert_eq!(counted.heavy_tags()[0], heaviest);
    }

    #[test]
    fn a_heavy_tag_that_comes_late_is_found_among_too_many_to_keep() {
        let light = (0..300_000).map(|user| format!("{{{user}}}"));
        let counted = distribution(light.chain((0..500).map(|job| format!("{{jobs}}:{job}"))));
        let heaviest = &counted.heavy_tags()[0];
        assert_eq!((heaviest.tag, heaviest.keys, heaviest.is_exact), (&b"jobs"[..], 500, false));
    }
}
