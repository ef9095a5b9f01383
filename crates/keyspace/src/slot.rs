//! The slot of a key whose bytes are all known.

use std::ops::Range;

use crc::{CRC_16_XMODEM, Crc, Table};
use memchr::memchr;

pub const SLOT_COUNT: u16 = 16384;

/// How many bytes are hashed at once.
const STEP: usize = 16;
static CRC: Crc<u16, Table<STEP>> = Crc::<u16, Table<STEP>>::new(&CRC_16_XMODEM);

/// The bytes between the first `{` and the first `}` after it, unless there are none.
#[inline]
pub fn tag_range(key: &[u8]) -> Option<Range<usize>> {
    let start = memchr(b'{', key)? + 1;
    let length = memchr(b'}', &key[start..])?;
    (length > 0).then_some(start..start + length)
}

/// The slot of bytes that are hashed as they are, braces or not.
#[inline]
pub fn hash_slot(hashed: &[u8]) -> u16 {
    // `Crc::checksum` takes odd bytes one after another, and most keys are little else. At the start,
    // where there is no checksum to carry, they can be looked up side by side.
    let (odd, steps) = hashed.as_rchunks::<STEP>();
    let checksum = steps.iter().fold(sum_of(odd), |carried, &(mut step)| {
        let [high, low] = carried.to_be_bytes();
        step[0] ^= high;
        step[1] ^= low;
        sum_of(&step)
    });
    checksum % SLOT_COUNT
}

/// The checksum of at most [`STEP`] bytes. Table `n` is for a byte that has `n` more after it.
#[inline]
fn sum_of(bytes: &[u8]) -> u16 {
    let looked_up = bytes.iter().rev().zip(CRC.table());
    looked_up.fold(0, |sum, (&byte, table)| sum ^ table[usize::from(byte)])
}

pub fn slot_of(key: &[u8]) -> u16 {
    hash_slot(tag_range(key).map_or(key, |tag| &key[tag]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_hashes_as_the_library_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in (0..100).cycle().take(10_000) {
            let bytes: Vec<u8> = (0..length).map(|_| rng.u8(..)).collect();
            assert_eq!(hash_slot(&bytes), CRC.checksum(&bytes) % SLOT_COUNT, "{bytes:?}");
        }
    }
}
