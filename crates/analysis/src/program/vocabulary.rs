//! The names of calls that may reach Redis, gathered from the client tables.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use slotlint_rules::{Action, Command, Ecosystem, Signature, Verb, normalise};

use crate::naming;

/// Why a call is worth evaluating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    OneKey,
    /// It may take several keys, or open or run a transaction.
    Group,
}

#[derive(Clone, Copy)]
pub struct Word {
    /// Normalised.
    pub name: &'static str,
    pub interest: Interest,
    /// Much other code has a method of this name.
    pub is_common: bool,
}

const LONGEST: usize = 32;
/// Each client has more endings, but these cover every command that takes several keys.
const ENDINGS: [&str; 7] = ["withscores", "buffer", "async", "count", "args", "nx", "xx"];

static VOCABULARY: LazyLock<FxHashMap<Vec<u8>, (Interest, bool)>> = LazyLock::new(|| {
    let mut names = FxHashMap::default();
    let mut add = |name: &str, interest: Interest| {
        let name = normalise(name);
        let (known, _) = names
            .entry(name.clone().into_bytes())
            .or_insert((interest, naming::is_common_method(&name)));
        *known = interest.max(*known);
    };
    Command::all().for_each(|command| add(command.name, of_command(command)));
    for library in [Ecosystem::Python, Ecosystem::JavaScript, Ecosystem::Go]
        .into_iter()
        .flat_map(Ecosystem::libraries)
    {
        for (name, signature) in &library.methods {
            let own_name = name
                .strip_prefix("script")
                .filter(|_| matches!(signature.action, Action::Command(_)));
            of_signature(signature)
                .into_iter()
                .for_each(|interest| add(own_name.unwrap_or(name), interest));
        }
    }
    names
});

fn of_command(command: &Command) -> Interest {
    if command.is_multi_key() { Interest::Group } else { Interest::OneKey }
}

fn of_signature(signature: &Signature) -> Option<Interest> {
    match signature.action {
        Action::Command(command) => Some(of_command(command)),
        Action::Other(
            Verb::Same
            | Verb::Nodes
            | Verb::Module
            | Verb::Script
            | Verb::Builder
            | Verb::Discard
            | Verb::Define,
        ) => None,
        Action::Other(Verb::Safe | Verb::Keys | Verb::Scan | Verb::ScanAll | Verb::Select) => {
            Some(Interest::OneKey)
        }
        Action::Other(_) => Some(Interest::Group),
    }
}

/// Looks a method up in any spelling. This runs for every call in the project, so it allocates nothing.
pub fn lookup(name: &str) -> Option<Word> {
    let mut buffer = [0; LONGEST];
    let mut length = 0;
    for byte in name.bytes().filter(|&byte| byte != b'_') {
        *buffer.get_mut(length)? = byte | 0x20;
        length += 1;
    }
    let name = &buffer[..length];
    let entry = VOCABULARY.get_key_value(name);
    let (name, &(interest, is_common)) = entry.or_else(|| {
        VOCABULARY
            .get_key_value(ENDINGS.iter().find_map(|ending| name.strip_suffix(ending.as_bytes()))?)
    })?;
    Some(Word { name: str::from_utf8(name).ok()?, interest, is_common })
}

pub fn interest(name: &str) -> Option<Interest> {
    lookup(name).map(|word| word.interest)
}

/// Whether nothing but a Redis client, or a wrapper of one, has a method of this name.
pub fn is_redis_only(name: &str) -> bool {
    lookup(name).is_some_and(|word| !word.is_common)
}
