//! Redis commands and where their keys stand, from `commands.tsv`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::normalise;

#[derive(Debug)]
pub struct Command {
    /// In capitals; a subcommand follows its command after a space.
    pub name: &'static str,
    pub key_specs: Vec<KeySpec>,
}

/// One of the server's key specifications. Argument 1 follows the command's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeySpec {
    Keys(Begin, Find),
    /// SORT's patterns, which form keys: the argument after each use of this keyword.
    Pattern(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Begin {
    Index(usize),
    /// After this keyword, looked for from the given argument on.
    Keyword(&'static str, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Find {
    /// `last` counts from the beginning, or from the end when negative. A `share` of 2 keeps the
    /// first half of the arguments.
    Range { last: isize, step: usize, share: usize },
    /// The number of keys stands at `count_at`, and the keys from `first`.
    Count { count_at: usize, first: usize, step: usize },
}

impl Command {
    /// Finds a command by its name in any client's spelling.
    pub fn named(name: &str) -> Option<&'static Command> {
        COMMANDS.get(normalise(name).as_str())
    }

    pub fn all() -> impl Iterator<Item = &'static Command> {
        COMMANDS.values()
    }

    pub fn is_multi_key(&self) -> bool {
        !matches!(self.key_specs[..], [KeySpec::Keys(_, Find::Range { last: 0, .. })])
    }

    pub fn runs_script(&self) -> bool {
        self.name.starts_with("EVAL") || self.name.starts_with("FCALL")
    }
}

static COMMANDS: LazyLock<FxHashMap<String, Command>> = LazyLock::new(|| {
    let rows = include_str!("../commands.tsv").lines().filter_map(|line| line.split_once('\t'));
    rows.map(|(name, specs)| {
        let key_specs = specs.split("; ").map(|spec| parse_spec(spec).expect("a valid key spec"));
        (normalise(name), Command { name, key_specs: key_specs.collect() })
    })
    .collect()
});

fn parse_spec(spec: &'static str) -> Option<KeySpec> {
    let mut words = spec.split(' ');
    let begin = match words.next()? {
        "pattern" => return words.next().map(KeySpec::Pattern),
        "index" => Begin::Index(words.next()?.parse().ok()?),
        _ => Begin::Keyword(words.next()?, words.next()?.parse().ok()?),
    };
    let kind = words.next()?;
    let mut number = || words.next()?.parse::<isize>().ok();
    let (a, b, c) = (number()?, number()?.unsigned_abs(), number()?.unsigned_abs());
    let find = match kind {
        "range" => Find::Range { last: a, step: b, share: c.max(1) },
        _ => Find::Count { count_at: a.unsigned_abs(), first: b, step: c },
    };
    Some(KeySpec::Keys(begin, find))
}
