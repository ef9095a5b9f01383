//! The names of calls that may reach Redis, gathered from the client tables.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use slotlint_rules::{Action, Command, Ecosystem, Signature, Verb, normalise};

/// Why a call is worth evaluating.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    OneKey,
    /// It may take several keys, or open or run a transaction.
    Group,
}

static VOCABULARY: LazyLock<FxHashMap<String, Interest>> = LazyLock::new(|| {
    let mut names = FxHashMap::default();
    let mut add = |name: &str, interest: Interest| {
        let known = names.entry(normalise(name)).or_insert(interest);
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
            Verb::Same | Verb::Nodes | Verb::Module | Verb::Script | Verb::Builder | Verb::Discard,
        ) => None,
        Action::Other(
            Verb::Safe | Verb::Keys | Verb::Scan | Verb::ScanAll | Verb::Select | Verb::Define,
        ) => Some(Interest::OneKey),
        Action::Other(_) => Some(Interest::Group),
    }
}

/// The entry for a method name in any spelling, with the normalised name that matched.
pub fn lookup(name: &str) -> Option<(&'static str, Interest)> {
    let name = normalise(name);
    let entry = |name: &str| {
        VOCABULARY.get_key_value(name).map(|(name, interest)| (name.as_str(), *interest))
    };
    // Each client has more endings, but these cover every command that takes several keys.
    entry(&name).or_else(|| {
        ["withscores", "buffer", "async", "count", "args", "nx", "xx"]
            .iter()
            .find_map(|ending| entry(name.strip_suffix(ending)?))
    })
}

pub fn interest(name: &str) -> Option<Interest> {
    lookup(name).map(|(_, interest)| interest)
}

/// Whether nothing but a Redis client, or a wrapper of one, has a method of this name.
pub fn is_redis_only(name: &str) -> bool {
    lookup(name).is_some_and(|(name, _)| !crate::naming::is_common_method(name))
}
