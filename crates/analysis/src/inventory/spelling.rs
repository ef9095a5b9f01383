//! Respelling a key template with a tag.

use std::fmt;

use super::text_of;
use crate::{Key, KeyPart};

/// A template's parts, without the IDs that only mean something within a group.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Spelling(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Piece {
    Char(char),
    Hole(String),
}

const OPEN: Piece = Piece::Char('{');
const CLOSE: Piece = Piece::Char('}');

fn pieces(parts: &[KeyPart]) -> Vec<Piece> {
    let pieces = parts.iter().flat_map(|part| match part {
        KeyPart::Text(text) => characters(text),
        KeyPart::Hole { name, .. } => vec![Piece::Hole(name.clone())],
    });
    pieces.collect()
}

fn characters(text: &str) -> Vec<Piece> {
    text.chars().map(Piece::Char).collect()
}

fn without_braces(parts: &[KeyPart]) -> Vec<Piece> {
    pieces(parts).into_iter().filter(|piece| ![OPEN, CLOSE].contains(piece)).collect()
}

impl Spelling {
    pub fn of(key: &Key) -> Spelling {
        Spelling(pieces(&key.parts))
    }

    pub fn with_braces(before: &[Piece], tag: &[Piece], after: &[Piece]) -> Spelling {
        Spelling([before, &[OPEN], tag, &[CLOSE], after].concat())
    }

    /// Puts braces around the word where the key has it, and otherwise puts the tag first.
    pub fn with_constant_tag(key: &Key, tag: &str) -> Spelling {
        if key.slot.is_some() && key.tag.as_deref() == Some(tag) {
            return Spelling::of(key);
        }
        let (bare, tag) = (without_braces(&key.parts), characters(tag));
        let is_letter = |at: Option<usize>| matches!(at.and_then(|at| bare.get(at)), Some(Piece::Char(c)) if c.is_alphanumeric());
        let word_at = (0..bare.len()).find(|&start| {
            bare[start..].starts_with(&tag)
                && !is_letter(start.checked_sub(1))
                && !is_letter(Some(start + tag.len()))
        });
        match word_at {
            Some(start) => Spelling::with_braces(&bare[..start], &tag, &bare[start + tag.len()..]),
            None => Spelling::with_braces(&[], &tag, &[characters(":"), bare].concat()),
        }
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Char(character) => write!(f, "{character}"),
            Piece::Hole(name) => write!(f, "<{name}>"),
        })
    }
}

/// A tag of one value, and the text that shares the braces with it: `user:` in `{user:<id>}`.
#[derive(Default)]
pub(super) struct ValueTag<'a> {
    before: &'a str,
    after: &'a str,
}

impl<'a> ValueTag<'a> {
    /// The key's tag, if it holds the hole at `part` and no other.
    pub fn existing(key: &'a Key, part: usize) -> Option<ValueTag<'a>> {
        let opener =
            key.parts.iter().position(|part| text_of(part).is_some_and(|t| t.contains('{')));
        if opener? + 1 != part {
            return None;
        }
        let (_, before) = text_of(&key.parts[part - 1])?.split_once('{')?;
        let (after, _) = text_of(key.parts.get(part + 1)?)?.split_once('}')?;
        (!before.contains(['{', '}']) && !after.contains('{')).then_some(ValueTag { before, after })
    }

    pub fn around(&self, name: &str) -> String {
        format!("{}<{name}>{}", self.before, self.after)
    }

    pub fn apply(&self, key: &Key, part: usize) -> Spelling {
        if ValueTag::existing(key, part)
            .is_some_and(|own| (own.before, own.after) == (self.before, self.after))
        {
            return Spelling::of(key);
        }
        let (head, tail) =
            (without_braces(&key.parts[..part]), without_braces(&key.parts[part + 1..]));
        let (before, after) = (characters(self.before), characters(self.after));
        Spelling::with_braces(
            head.strip_suffix(&before[..]).unwrap_or(&head),
            &[&before[..], &pieces(&key.parts[part..=part]), &after].concat(),
            tail.strip_prefix(&after[..]).unwrap_or(&tail),
        )
    }
}
