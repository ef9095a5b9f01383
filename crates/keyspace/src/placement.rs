//! Where a key goes, and why.

use std::ops::Range;

use memchr::memchr;

use crate::{BraceFault, Symbol, brace_faults, hash_slot, tag_range};

#[derive(Clone, Debug)]
pub struct Placement<'a> {
    pub key: &'a [u8],
    pub tag_range: Option<Range<usize>>,
    pub slot: u16,
}

impl<'a> Placement<'a> {
    #[inline]
    pub fn of(key: &'a [u8]) -> Placement<'a> {
        let tag_range = tag_range(key);
        let slot = hash_slot(tag_range.clone().map_or(key, |tag| &key[tag]));
        Placement { key, tag_range, slot }
    }

    #[inline]
    pub fn tag(&self) -> Option<&'a [u8]> {
        self.tag_range.clone().map(|tag| &self.key[tag])
    }

    #[inline]
    pub fn brace_faults(&self) -> Vec<BraceFault> {
        // Every fault needs a `{` besides the one that opens the tag, and few keys have one.
        let rest = &self.key[self.tag_range.as_ref().map_or(0, |tag| tag.start)..];
        if memchr(b'{', rest).is_none() { Vec::new() } else { brace_faults(&Symbol::of(self.key)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_misses_no_fault() {
        for length in 0..=8 {
            for code in 0..3_usize.pow(length) {
                let key: Vec<u8> =
                    (0..length).map(|at| b"{}a"[code / 3_usize.pow(at) % 3]).collect();
                assert_eq!(Placement::of(&key).brace_faults(), brace_faults(&Symbol::of(&key)));
            }
        }
    }
}
