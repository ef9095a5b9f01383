//! Braces that do not do what they seem to.

use crate::template::{brace_pair, has_hole, position_of};
use crate::{HoleKind, Symbol};

/// The positions of a `{` and its `}`.
pub type BracePair = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BraceFault {
    /// The first braces are `{}`, so the whole key is hashed, whatever `later` pair follows.
    Empty { pair: BracePair, later: Option<BracePair> },
    /// No `}` follows the first `{`, so the whole key is hashed.
    Unclosed { open: usize },
    /// `{{a}}` hashes `{a`. The pair is the outer one.
    Doubled { pair: BracePair },
    /// Only `tag` is hashed.
    Ignored { tag: BracePair, ignored: BracePair },
}

pub fn brace_faults(key: &[Symbol]) -> Vec<BraceFault> {
    let Some(open) = position_of(key, b'{', 0) else { return Vec::new() };
    let Some(close) = position_of(key, b'}', open) else {
        let may_close =
            has_hole(key, HoleKind::Lost) || has_hole(&key[open..], HoleKind::Unfollowed);
        return if may_close { Vec::new() } else { vec![BraceFault::Unclosed { open }] };
    };
    let tag = (open, close);
    let mut later = std::iter::successors(brace_pair(key, close), |&(_, end)| brace_pair(key, end))
        .filter(|&(start, end)| end > start + 1);
    if close == open + 1 {
        return vec![BraceFault::Empty { pair: tag, later: later.next() }];
    }
    if key[open + 1] == Symbol::Byte(b'{') {
        let doubled_close = key.get(close + 1) == Some(&Symbol::Byte(b'}'));
        return vec![BraceFault::Doubled { pair: (open, close + usize::from(doubled_close)) }];
    }
    // Repeating the tag is harmless: it names the slot that the key has anyway.
    later
        .filter(|&(start, end)| key[start..end] != key[open..close])
        .map(|ignored| BraceFault::Ignored { tag, ignored })
        .collect()
}
