//! Which files could put a brace in a key. Few do, so most callers need not be parsed to rule it out.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use slotlint_syntax::Language;

use super::{Program, import_name, surroundings};
use crate::{FileId, naming};

/// A brace in a short string with no spaces, quotes or path in front of it.
static BRACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?-u)[(=,:+\[\s][a-zA-Z]{0,2}["'`](?:[\w:%$\{\}.~\#|-][\w:%$\{\}./~\#|-]{0,60})?[\{\}]"#,
    )
    .expect("a valid pattern")
});

/// What the strings of a file that are like keys hold, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Braces {
    None,
    /// `{}`, which can be a fault, but no tag.
    Empty,
    Tag,
}

pub fn key_braces(text: &str, language: Language) -> Braces {
    let judge = |found: regex::Match| {
        let (opening, body) =
            found.as_str().split_at(found.as_str().find(['"', '\'', '`']).unwrap_or(0));
        let next = text.as_bytes().get(found.end()).copied().unwrap_or_default();
        let is_kept = match language.family() {
            Language::Python if opening.contains(['f', 'F']) => {
                body.contains("{{") || body.contains("}}") || (body.ends_with('{') && next == b'{')
            }
            Language::Python => {
                !text[found.end()..].lines().next().is_some_and(|rest| rest.contains(".format("))
                    || body.contains("{{")
            }
            Language::JavaScript if body.starts_with('`') => {
                body.matches('{').count() > body.matches("${").count()
            }
            _ => !(body.len() == 2 && matches!(next, b'"' | b'\n') && body.starts_with('`')),
        };
        match is_kept && may_be_key(text, found.end() - body.len()) {
            false => Braces::None,
            true if body.replace("{}", "").contains(['{', '}']) => Braces::Tag,
            true => Braces::Empty,
        }
    };
    BRACE.find_iter(text).map(judge).max().unwrap_or(Braces::None)
}

/// Whether the string that opens at `quote` is like a key or a part of one, and not like JSON, a
/// sentence or a token of some parser.
fn may_be_key(text: &str, quote: usize) -> bool {
    let (before, after) = surroundings(text, quote, 1);
    let (content, rest) = after.split_once(&text[quote..=quote]).unwrap_or((after, ""));
    let is_prose = content.contains(' ') && !content.contains('(') && !content.contains("${");
    if is_prose || content.contains("{\"") || content.contains("{\\") {
        return false;
    }
    let topics = ["key", "prefix", "tag", "queue", "namespace", "slot", "redis", "cluster"];
    let is_joined = before.trim_end().ends_with('+') || rest.trim_start().starts_with(['+', '%']);
    let is_name =
        content.bytes().any(|byte| byte.is_ascii_alphanumeric()) && !content.starts_with("{{");
    is_name
        || is_joined
        || content.contains(':')
        || [before, after].iter().any(|side| naming::contains_any(side, &topics))
}

impl Program<'_> {
    pub fn may_pass_braces(&self, file: FileId) -> bool {
        self.may_pass(file, Braces::Empty)
    }

    pub fn may_pass_tags(&self, file: FileId) -> bool {
        self.may_pass(file, Braces::Tag)
    }

    fn may_pass(&self, file: FileId, least: Braces) -> bool {
        let by_name = self.by_import_name.get_or_init(|| {
            let mut by_name: FxHashMap<slotlint_syntax::ir::Name, Vec<FileId>> =
                FxHashMap::default();
            for id in self.files() {
                let file = self.file(id);
                by_name.entry(import_name(file).into()).or_default().push(id);
            }
            by_name
        });
        let file = self.file(file);
        let own_package = (file.language == Language::Go).then(|| import_name(file));
        let names = file.imported_names().iter().map(|name| name.as_str()).chain(own_package);
        let imported =
            names.filter_map(|name| by_name.get(name)).flatten().map(|&id| self.file(id));
        file.key_braces() >= least
            || imported
                .filter(|other| other.language.family() == file.language.family())
                .any(|other| other.key_braces() >= least)
    }
}
