//! The slot of a key whose bytes are all known.

use std::ops::Range;

use crc::{CRC_16_XMODEM, Crc, Table};
use memchr::memchr;

pub const SLOT_COUNT: u16 = 16384;

static CRC: Crc<u16, Table<16>> = Crc::<u16, Table<16>>::new(&CRC_16_XMODEM);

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
    CRC.checksum(hashed) % SLOT_COUNT
}

pub fn slot_of(key: &[u8]) -> u16 {
    hash_slot(tag_range(key).map_or(key, |tag| &key[tag]))
}
