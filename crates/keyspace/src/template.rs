//! Keys with holes where the run-time values go.

use std::ops::Range;

/// One position of a key template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Byte(u8),
    Hole(Hole),
}

impl Symbol {
    pub fn of(bytes: &[u8]) -> Vec<Symbol> {
        bytes.iter().copied().map(Symbol::Byte).collect()
    }

    pub fn byte(self) -> Option<u8> {
        match self {
            Symbol::Byte(byte) => Some(byte),
            Symbol::Hole(_) => None,
        }
    }

    pub fn hole(self) -> Option<Hole> {
        match self {
            Symbol::Hole(hole) => Some(hole),
            Symbol::Byte(_) => None,
        }
    }
}

/// Equal holes are the same run-time value, rendered the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hole {
    pub id: u32,
    pub kind: HoleKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HoleKind {
    /// Known to hold no brace: a number, a digest, a UUID.
    Plain,
    /// An input. It may bring a tag where it starts a key, and is taken for plain data elsewhere.
    Unseen,
    /// Like `Unseen`, but computed, so it may equal any other value.
    Unfollowed,
    /// The analysis gave up. Nothing may be concluded from it, wherever it stands.
    Lost,
}

#[derive(Clone, Copy, Debug)]
pub struct Template<'a> {
    pub symbols: &'a [Symbol],
    /// How many symbols a client or framework put before the program's own key.
    pub prefix_length: usize,
}

impl<'a> Template<'a> {
    pub fn new(symbols: &'a [Symbol]) -> Template<'a> {
        Template { symbols, prefix_length: 0 }
    }

    /// What stands between the braces that count. Holes are taken to be non-empty.
    pub fn tag(self) -> Option<Range<usize>> {
        let (open, close) = brace_pair(self.symbols, 0)?;
        (close > open + 1).then_some(open + 1..close)
    }

    pub fn hashed(self) -> &'a [Symbol] {
        self.tag().map_or(self.symbols, |tag| &self.symbols[tag])
    }

    /// Known when the hashed part has no hole.
    pub fn slot(self) -> Option<u16> {
        let hashed = self.hashed();
        if hashed.iter().any(|symbol| symbol.hole().is_some()) {
            return None;
        }
        let bytes: Vec<u8> = hashed.iter().filter_map(|symbol| symbol.byte()).collect();
        Some(crate::hash_slot(&bytes))
    }

    /// The holes that could bring a tag of their own: those that start the key, or its prefix.
    pub fn leading_holes(self) -> impl Iterator<Item = Hole> + 'a {
        let (prefix, own) = self.symbols.split_at(self.prefix_length);
        [prefix, own].into_iter().flat_map(|part| {
            part.iter()
                .map_while(|symbol| symbol.hole().filter(|hole| hole.kind != HoleKind::Plain))
        })
    }
}

/// The first `{` from `start` on, and the first `}` after it.
pub(crate) fn brace_pair(symbols: &[Symbol], start: usize) -> Option<(usize, usize)> {
    let open = position_of(symbols, b'{', start)?;
    Some((open, position_of(symbols, b'}', open)?))
}

pub(crate) fn position_of(symbols: &[Symbol], byte: u8, start: usize) -> Option<usize> {
    symbols[start..].iter().position(|&symbol| symbol == Symbol::Byte(byte)).map(|at| start + at)
}

pub(crate) fn has_hole(symbols: &[Symbol], kind: HoleKind) -> bool {
    symbols.iter().any(|symbol| symbol.hole().is_some_and(|hole| hole.kind == kind))
}
