//! Where a key goes, and why.

use std::ops::Range;

use memchr::memrchr;

use crate::{BraceFault, Symbol, brace_faults, hash_slot, tag_range};

#[derive(Clone, Debug)]
pub struct Placement<'a> {
    pub key: &'a [u8],
    pub tag_range: Option<Range<usize>>,
    pub slot: u16,
    /// Every brace fault needs a `{` besides the one that opens the tag, and few keys have one.
    has_spare_brace: bool,
}

impl<'a> Placement<'a> {
    #[inline]
    pub fn of(key: &'a [u8]) -> Placement<'a> {
        let Some(last_brace) = memrchr(b'{', key) else {
            return Placement {
                key,
                tag_range: None,
                slot: hash_slot(key),
                has_spare_brace: false,
            };
        };
        let tag_range = tag_range(key);
        let slot = hash_slot(tag_range.clone().map_or(key, |tag| &key[tag]));
        let has_spare_brace = tag_range.as_ref().is_none_or(|tag| last_brace >= tag.start);
        Placement { key, tag_range, slot, has_spare_brace }
    }

    #[inline]
    pub fn tag(&self) -> Option<&'a [u8]> {
        self.tag_range.clone().map(|tag| &self.key[tag])
    }

    #[inline]
    pub fn brace_faults(&self) -> Vec<BraceFault> {
        if self.has_spare_brace { brace_faults(&Symbol::of(self.key)) } else { Vec::new() }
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
