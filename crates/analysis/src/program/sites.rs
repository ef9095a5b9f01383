//! Finds, in a file's raw text, the calls that may reach Redis.
//!
//! This is the prefilter: a file with no such call is not parsed, and the evaluator looks into no
//! other call. It may take too many, since every one is then judged on the real syntax tree.

use std::sync::LazyLock;

use memchr::memchr_iter;
use regex::Regex;
use rustc_hash::FxHashSet;
use slotlint_syntax::Language;

use super::vocabulary::{Interest, lookup};
use super::{ecosystem, usage};
use crate::SourceFile;
use crate::naming::{self, is_name_byte};

/// What a file's text shows.
#[derive(Debug, Default)]
pub struct Signs {
    /// Its path or text has the word.
    pub names_redis: bool,
    /// It names Redis or imports a library for it.
    pub says_redis: bool,
    pub imports_client: bool,
    /// It may add a script to a JavaScript client as a method.
    pub defines_scripts: bool,
    /// Where the names of calls that may reach Redis end.
    pub sites: Vec<u32>,
    /// The same, for calls that only may if a client comes from a neighbouring file.
    pub weak_sites: Vec<u32>,
}

/// A call as the text spells it.
pub struct Site<'t> {
    pub name: &'t str,
    pub name_end: usize,
    /// The text before the dot, for a method.
    before: Option<&'t str>,
    /// The text after the opening parenthesis.
    after: &'t str,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static REDIS_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"edis|EDIS|alkey|ALKEY|ueidis|edlock|bull|glide|defineCommand|defineScript|numberOfKeys|core\.cache",
    )
});
/// A line with one of these may give a client, batch or script a name.
static BINDING_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"edis|alkey|luster|[Pp]ipe|[Mm]ulti|[Bb]atch|[Tt]ransaction|[Ss]cript|promisify|\.bind\(|[Cc]onnect",
    )
});

/// A method that is passed on, not called.
static METHOD_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.[a-z_]{3,16}[,)]"));

impl Signs {
    pub fn of(file: &SourceFile) -> Signs {
        let mut signs = Signs::default();
        if file.language == Language::Lua {
            return signs;
        }
        let text = file.text.as_str();
        if REDIS_WORDS.is_match(text) {
            signs.defines_scripts = ["defineCommand", "defineScript", "numberOfKeys"]
                .iter()
                .any(|word| text.contains(word));
            signs.imports_client = ecosystem(file.language)
                .libraries()
                .iter()
                .any(|library| usage::imports(text, file.language, library));
            signs.names_redis = REDIS_WORDS
                .find_iter(text)
                .any(|found| naming::says_redis(word_around(text, found.start())));
        }
        signs.names_redis |= naming::says_redis(&file.path);
        signs.says_redis = signs.names_redis || signs.imports_client;
        let bound = if signs.says_redis { bound_names(text) } else { Bound::default() };
        let mut unsure = Vec::new();
        let mut proven = FxHashSet::default();
        for site in call_sites(text) {
            match site.before.and_then(|_| lookup(site.name)) {
                Some(word) if !word.is_common => {
                    proven.insert(site.receiver());
                    signs.sites.push(site.name_end as u32);
                }
                Some(word) => unsure.push((site, word)),
                None if signs.says_redis
                    && site.is_script_or_constructor(file.language, &bound) =>
                {
                    signs.sites.push(site.name_end as u32)
                }
                None => {}
            }
        }
        if signs.says_redis {
            let handed_over = METHOD_VALUE.find_iter(text).filter(|found| {
                lookup(&found.as_str()[1..found.len() - 1])
                    .is_some_and(|word| word.interest == Interest::Group)
            });
            signs.sites.extend(
                handed_over
                    .filter(|found| naming::is_raw_client(word_around(text, found.start())))
                    .map(|found| found.end() as u32 - 1),
            );
        }
        let deals_with_redis = signs.says_redis || !signs.sites.is_empty();
        for (site, word) in unsure {
            let receiver = site.receiver();
            let is_known = bound.names.contains(receiver) || proven.contains(receiver);
            let is_plausible = is_known
                || naming::may_be_client(receiver)
                || naming::may_be_batch(receiver)
                || naming::says_redis(receiver);
            let is_sure = match word.name {
                "multi" | "pipeline" => is_plausible,
                "eval" => text.contains("KEYS["),
                _ => false,
            };
            let is_worthwhile = match word.name {
                "add" | "addbulk" => naming::contains_any(receiver, &["flow"]),
                "lock" | "acquire" | "using" | "disposer" => text.contains("edlock"),
                "run" => {
                    file.language == Language::Go
                        && site.arguments().count() > 2
                        && naming::contains_any(site.arguments().next().unwrap_or_default(), &["c"])
                }
                "do" | "send" | "call" | "docontext" => {
                    is_plausible
                        || site.arguments().take(2).any(|word| {
                            slotlint_rules::Command::named(word).is_some()
                                && word.starts_with(['"', '\''])
                        })
                }
                "exec" | "execute" => is_known || naming::may_be_batch(receiver),
                "sort" | "copy" | "transaction" | "batch" => is_plausible,
                _ => is_plausible || (word.interest == Interest::Group && site.may_pass_several()),
            };
            if is_sure || is_worthwhile {
                let is_strong = is_sure || deals_with_redis;
                if is_strong { &mut signs.sites } else { &mut signs.weak_sites }
                    .push(site.name_end as u32);
            }
        }
        signs
    }
}

fn word_around(text: &str, at: usize) -> &str {
    let bytes = text.as_bytes();
    let start =
        bytes[..at].iter().rposition(|&byte| !is_name_byte(byte)).map_or(0, |before| before + 1);
    let length =
        bytes[at..].iter().position(|&byte| !is_name_byte(byte)).unwrap_or(bytes.len() - at);
    &text[start..at + length]
}

#[derive(Default)]
struct Bound<'t> {
    /// Every name on a line that may bind a client.
    names: FxHashSet<&'t str>,
    /// Those that are assigned a script or one of a client's methods.
    callables: FxHashSet<&'t str>,
}

fn bound_names(text: &str) -> Bound<'_> {
    let mut bound = Bound::default();
    for line in text.lines().filter(|line| line.len() < 400) {
        let assignment = line.split_once('=').filter(|(_, value)| {
            let method = value
                .rsplit_once('.')
                .map_or("", |(_, method)| method.trim_end_matches([';', ' ']));
            ["register_script", "promisify", ".bind("].iter().any(|maker| value.contains(maker))
                || (method.bytes().all(is_name_byte) && lookup(method).is_some())
        });
        bound.callables.extend(
            assignment.map(|(target, _)| {
                naming::last_segment(target.split(':').next().unwrap_or(target))
            }),
        );
    }
    let mut from = 0;
    while let Some(found) = BINDING_WORDS.find_at(text, from) {
        let (before, after) = super::search::surroundings(text, found.start(), 0);
        from = found.end().max(found.start() + after.len());
        // What a command returns is data.
        let is_reply = call_sites(after).any(|site| {
            site.before.is_some()
                && lookup(site.name).is_some_and(|word| word.interest == Interest::OneKey)
        });
        if !is_reply {
            let line = &text[found.start() - before.len()..from];
            bound.names.extend(
                line.split(|character: char| {
                    character.is_ascii() && !is_name_byte(character as u8)
                }),
            );
        }
    }
    ["", "self", "this", "ctx"].iter().for_each(|name| _ = bound.names.remove(name));
    bound
}

/// Every `name(` and `name<T>(`.
pub fn call_sites(text: &str) -> impl Iterator<Item = Site<'_>> {
    let bytes = text.as_bytes();
    memchr_iter(b'(', bytes).filter_map(move |open| {
        let mut name_end = open;
        if bytes[..open].ends_with(b">") {
            let reach = open.saturating_sub(120);
            name_end = reach + bytes[reach..open].iter().rposition(|&byte| byte == b'<')?;
        }
        let length = bytes[..name_end]
            .iter()
            .rev()
            .take(64)
            .position(|&byte| !is_name_byte(byte))
            .unwrap_or(name_end);
        let start = name_end - length;
        let name = text
            .get(start..name_end)
            .filter(|name| (!name.is_empty() || bytes[..open].ends_with(b"]")) && length < 64)?;
        let lead = bytes[..start].trim_ascii_end();
        let before = if name.is_empty() {
            Some(&text[..open])
        } else {
            lead.ends_with(b".").then(|| &text[..lead.len() - 1])
        };
        Some(Site { name, name_end, before, after: &text[open + 1..] })
    })
}

impl<'t> Site<'t> {
    /// The last name of what a method is called on.
    pub fn receiver(&self) -> &'t str {
        let before = self.before.unwrap_or_default();
        naming::last_segment(
            &before[before.floor_char_boundary(before.len().saturating_sub(200))..],
        )
    }

    /// The first few arguments, going by commas and brackets alone.
    fn arguments(&self) -> impl Iterator<Item = &'t str> {
        let mut rest = Some(&self.after[..self.after.floor_char_boundary(400)]);
        std::iter::from_fn(move || {
            let text = rest?;
            let mut depth = 0;
            let end = text.bytes().position(|byte| {
                depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
                depth < 0 || (depth == 0 && byte == b',')
            });
            rest = end.filter(|_| depth == 0).map(|end| &text[end + 1..]);
            Some(text[..end.unwrap_or(text.len())].trim()).filter(|argument| !argument.is_empty())
        })
    }

    pub fn may_pass_client(&self) -> bool {
        self.arguments().any(|argument| {
            argument.split(',').any(|part| {
                naming::names_client(part) || naming::is_raw_client(naming::last_segment(part))
            })
        })
    }

    fn may_pass_several(&self) -> bool {
        let mut keys = self
            .arguments()
            .filter(|argument| !naming::contains_any(argument, &["ctx", "context"]));
        let Some(first) = keys.next() else { return false };
        keys.next().is_some()
            || first.starts_with(['*', '.', '['])
            || first.ends_with("...")
            || first.contains(".map(")
            || naming::is_plural(first)
    }

    fn is_script_or_constructor(&self, language: Language, bound: &Bound) -> bool {
        let calls_script = || {
            self.arguments().any(|argument| argument.starts_with("keys="))
                || naming::has_word(self.name, &["script", "lua"])
        };
        let selects_database = || {
            self.name.contains("Cluster")
                && self.arguments().any(|argument| naming::has_word(argument, &["db", "database"]))
        };
        let makes_queue = || {
            self.before.is_none_or(|_| naming::contains_any(self.receiver(), &["bull"]))
                && naming::contains_any(self.name, &["queue", "worker", "bull"])
                && self.name.starts_with(char::is_uppercase)
        };
        (self.name.is_empty() && naming::is_raw_client(self.receiver()))
            || (!self.name.is_empty() && bound.callables.contains(self.name))
            || selects_database()
            || match language.family() {
                Language::Python => calls_script(),
                Language::JavaScript => makes_queue(),
                _ => self.name == "DoWithTimeout",
            }
    }
}
