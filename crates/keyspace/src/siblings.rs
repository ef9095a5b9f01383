//! The tag that would bring related keys, such as `user:1000:profile` and `user:1000:cart`, into
//! one slot.

use crate::{Placement, slot_of};

/// In order of preference: `-` splits dates and UUIDs, so it counts only where nothing else does.
const SEPARATORS: &[u8] = b":/|#._-";
/// A longer key is not a name that anyone would respell from a hint.
const LONGEST_KEY: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TagProposal {
    pub tag: Vec<u8>,
    /// Each key that must change, and its new spelling.
    pub renames: Vec<(Vec<u8>, Vec<u8>)>,
    /// False if the tag joins only some of the keys.
    pub covers_all: bool,
}

/// Proposes a tag for all the keys, or failing that for the first siblings among them. There is no
/// proposal for keys that share a slot already, or share only a word such as `user`.
pub fn propose_tag(keys: &[Vec<u8>]) -> Option<TagProposal> {
    let names: Vec<Name> =
        keys.iter().filter(|key| key.len() <= LONGEST_KEY).map(|key| Name::new(key)).collect();
    let all: Vec<&Name> = names.iter().collect();
    if let Some(proposal) = propose_for(&all) {
        return Some(TagProposal { covers_all: all.len() == keys.len(), ..proposal });
    }
    let stems: Vec<Option<&[u8]>> = names.iter().map(Name::stem).collect();
    stems.iter().enumerate().find_map(|(first, stem)| {
        if stem.is_none() || stems[..first].contains(stem) {
            return None;
        }
        let siblings = names.iter().zip(&stems).filter(|(_, other)| *other == stem);
        propose_for(&siblings.map(|(name, _)| name).collect::<Vec<_>>())
    })
}

struct Name<'a> {
    key: &'a [u8],
    /// The key without its braces.
    bare: Vec<u8>,
}

impl<'a> Name<'a> {
    fn new(key: &'a [u8]) -> Name<'a> {
        Name { key, bare: key.iter().copied().filter(|byte| !b"{}".contains(byte)).collect() }
    }

    fn segments(&self, separator: u8) -> impl Iterator<Item = &[u8]> {
        self.bare.split(move |&byte| byte == separator)
    }

    /// The key up to the end of its first ID: `user:1000` of `user:1000:cart`.
    fn stem(&self) -> Option<&[u8]> {
        let separator = separator_of(&[self]);
        let id = self.segments(separator).find(|segment| is_id(segment))?;
        Some(&self.bare[..self.find(id, separator)? + id.len()])
    }

    /// Where `text` stands as one or more whole segments.
    fn find(&self, text: &[u8], separator: u8) -> Option<usize> {
        (0..self.bare.len()).find(|&start| {
            (start == 0 || self.bare[start - 1] == separator)
                && self.bare[start..].starts_with(text)
                && self.bare.get(start + text.len()).is_none_or(|&next| next == separator)
        })
    }
}

fn propose_for(names: &[&Name]) -> Option<TagProposal> {
    let first_slot = slot_of(names.first()?.key);
    if names.iter().all(|name| slot_of(name.key) == first_slot) {
        return None;
    }
    let separator = separator_of(names);
    let tag = choose_tag(names, separator)?;
    let mut renames = Vec::new();
    for name in names.iter().filter(|name| Placement::of(name.key).tag() != Some(tag)) {
        let (before, rest) = name.bare.split_at(name.find(tag, separator)?);
        let rename = (name.key.to_vec(), [before, b"{", tag, b"}", &rest[tag.len()..]].concat());
        if !renames.contains(&rename) {
            renames.push(rename);
        }
    }
    Some(TagProposal { tag: tag.to_vec(), renames, covers_all: false })
}

fn separator_of(names: &[&Name]) -> u8 {
    let is_used = |separator: &&u8| names.iter().any(|name| name.bare.contains(separator));
    *SEPARATORS.iter().find(is_used).unwrap_or(&SEPARATORS[0])
}

fn choose_tag<'a>(names: &[&'a Name], separator: u8) -> Option<&'a [u8]> {
    let is_shared = |text: &&[u8]| {
        !text.is_empty() && names.iter().all(|name| name.find(text, separator).is_some())
    };
    // A tag that some of the keys have already spares those a rename.
    let existing = names.iter().find_map(|name| Placement::of(name.key).tag()).filter(is_shared);
    let segments: Vec<&[u8]> = names[0].segments(separator).collect();
    let shared_id = || segments.iter().copied().filter(|segment| is_id(segment)).find(is_shared);
    let shared_name = || {
        if names.iter().any(|name| name.segments(separator).any(is_id)) {
            return None;
        }
        // `alice` in `user:alice:cart` or `cart:alice`. The first segment names a kind of key.
        match segments.iter().take_while(|segment| is_shared(segment)).count() {
            0 => segments.iter().copied().find(is_shared),
            1 => None,
            shared => Some(segments[shared - 1]),
        }
    };
    existing.or_else(shared_id).or_else(shared_name)
}

fn is_id(segment: &[u8]) -> bool {
    let is_version = matches!(segment, [b'v' | b'V', b'0'..=b'9']);
    !is_version && segment.iter().any(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn propose(keys: &str) -> Option<(String, bool)> {
        let keys: Vec<Vec<u8>> = keys.split(' ').map(Vec::from).collect();
        let proposal = propose_tag(&keys)?;
        let renamed: Vec<Vec<u8>> = proposal.renames.into_iter().map(|(_, new)| new).collect();
        Some((String::from_utf8(renamed.join(&b' ')).unwrap(), proposal.covers_all))
    }

    #[test]
    fn the_shared_value_becomes_the_tag() {
        for (keys, renamed) in [
            ("user:1000:profile user:1000:cart", "user:{1000}:profile user:{1000}:cart"),
            ("v2:cart:7 v2:order:7:total", "v2:cart:{7} v2:order:{7}:total"),
            ("user1.following user1.followers", "{user1}.following {user1}.followers"),
            ("user:alice:a user:alice:b", "user:{alice}:a user:{alice}:b"),
            ("cart:alice profile:alice", "cart:{alice} profile:{alice}"),
            ("{user:7}:cart user:7:profile", "{user:7}:profile"),
            ("{}user:7:cart user:{7:profile", "user:{7}:cart user:{7}:profile"),
        ] {
            assert_eq!(propose(keys), Some((renamed.to_owned(), true)), "{keys}");
        }
    }

    #[test]
    fn siblings_are_found_among_strangers() {
        let proposal = propose("user:1:cart user:2:cart foo user:2:profile");
        assert_eq!(proposal, Some(("user:{2}:cart user:{2}:profile".to_owned(), false)));
    }

    #[test]
    fn a_word_that_every_such_key_has_is_not_proposed() {
        for keys in [
            "app:user:1:cart app:user:2:cart",
            "user:alice:cart user:bob:cart",
            "log:2026-01-01 log:2026-01-02",
            "foo bar",
            "{a}:1 {a}:2",
        ] {
            assert_eq!(propose(keys), None, "{keys}");
        }
    }
}
