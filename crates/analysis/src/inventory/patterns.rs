//! The SCAN and KEYS patterns that would stop matching a key once it is retagged.

use std::sync::LazyLock;

use regex::Regex;

use super::spelling::{Piece, Spelling};
use super::{BrokenPattern, KeyTemplate};
use crate::{Key, KeyPart};

pub(super) struct Globs(Vec<Glob>);

struct Glob {
    pattern: usize,
    spelling: Spelling,
    regex: Regex,
    /// The templates that it matches today.
    matches: Vec<usize>,
    /// Those of them that only stand for a scan's results.
    results: Vec<usize>,
}

impl Globs {
    pub fn new(patterns: &[KeyTemplate], templates: &[KeyTemplate]) -> Globs {
        let keys: Vec<String> =
            templates.iter().map(|it| example(&Spelling::of(&it.key))).collect();
        let globs = patterns.iter().enumerate().filter_map(|(pattern, template)| {
            let spelling = Spelling::of(&template.key);
            let regex = compile(&spelling)?;
            let matches: Vec<usize> =
                (0..keys.len()).filter(|&key| regex.is_match(&keys[key])).collect();
            let results = matches
                .iter()
                .copied()
                .filter(|&key| is_scan_result(&templates[key].key))
                .collect();
            Some(Glob { pattern, spelling, regex, matches, results })
        });
        Globs(globs.collect())
    }

    /// Each rename is a template's index and its new spelling.
    pub fn broken_by(&self, renames: &[(usize, Spelling)]) -> Vec<BrokenPattern> {
        let broken = self.0.iter().filter_map(|glob| {
            let renamed = renames.iter().filter(|(template, _)| glob.matches.contains(template));
            let wanted: Vec<String> = renamed.map(|(_, spelling)| example(spelling)).collect();
            let finds_all = |regex: &Regex| wanted.iter().all(|key| regex.is_match(key));
            if finds_all(&glob.regex) {
                return None;
            }
            let is_right = |new: &Spelling| compile(new).is_some_and(|regex| finds_all(&regex));
            let replacement = respellings(&glob.spelling).into_iter().find(is_right);
            Some(BrokenPattern {
                pattern: glob.pattern,
                replacement: replacement.map(|new| new.to_string()),
                is_still_needed: glob.finds_keys_besides(renames),
            })
        });
        broken.collect()
    }
}

impl Glob {
    /// Renaming the results of the scan itself renames all that it finds.
    fn finds_keys_besides(&self, renames: &[(usize, Spelling)]) -> bool {
        let is_renamed = |key: &usize| renames.iter().any(|(template, _)| template == key);
        !self.results.iter().any(is_renamed)
            && self.matches.iter().any(|key| !is_renamed(key) && !self.results.contains(key))
    }
}

/// The analysis names a hole `*` where a scan's pattern had a wildcard.
fn is_scan_result(key: &Key) -> bool {
    key.parts.iter().any(|part| matches!(part, KeyPart::Hole { name, .. } if name == "*"))
}

/// One instance of a template. Every hole has the same value, so a pattern's matches a key's.
fn example(spelling: &Spelling) -> String {
    let character = |piece: &Piece| match piece {
        Piece::Char(character) => *character,
        Piece::Hole(_) => '1',
    };
    spelling.0.iter().map(character).collect()
}

/// Redis's globs have `*`, `?`, `[a-z]`, `[^a]` and `\`. Braces are plain text.
fn compile(pattern: &Spelling) -> Option<Regex> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)\\.|\[[^\]]+\]|.").expect("a valid expression"));
    let glob = example(pattern);
    let tokens = TOKEN.find_iter(&glob).map(|token| match token.as_str() {
        "*" => ".*".to_owned(),
        "?" => ".".to_owned(),
        class if class.len() > 2 && class.starts_with('[') => class.to_owned(),
        text => regex::escape(text.strip_prefix('\\').unwrap_or(text)),
    });
    Regex::new(&format!("(?s)^{}$", tokens.collect::<String>())).ok()
}

/// The pattern with braces around each run of up to three of its `:`-separated segments.
fn respellings(pattern: &Spelling) -> Vec<Spelling> {
    let is_brace = |piece: &&Piece| matches!(piece, Piece::Char('{' | '}'));
    let bare: Vec<Piece> = pattern.0.iter().filter(|piece| !is_brace(piece)).cloned().collect();
    let colons = || (0..bare.len()).filter(|&at| bare[at] == Piece::Char(':'));
    let starts = std::iter::once(0).chain(colons().map(|at| at + 1));
    let mut respellings = Vec::new();
    for start in starts {
        for end in colons().filter(|&at| at > start).chain([bare.len()]).take(3) {
            respellings.push(Spelling::with_braces(
                &bare[..start],
                &bare[start..end],
                &bare[end..],
            ));
        }
    }
    respellings
}
