//! The prefilter: which files can hold a Redis call, and which of their functions.

use std::sync::LazyLock;

use memchr::memchr_iter;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashSet;
use slotlint_rules::{Action, Signature, Verb};
use slotlint_syntax::Language;
use slotlint_syntax::ir::FunctionId;

use super::search::mentions;
use super::vocabulary::lookup;
use super::{FunctionRef, Interest, Program, ecosystem, interest, usage};
use crate::naming::{self, is_name_byte};
use crate::{FileId, SourceFile};

/// What one pass over a file's text shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    /// Its path or text has the word.
    pub names_redis: bool,
    /// It names Redis or imports a library for it.
    pub says_redis: bool,
    pub imports_client: bool,
    /// It calls a method that only Redis has.
    redis_call: bool,
    /// It calls a method that Redis shares with others, on something that could be a client.
    common_call: bool,
}

static REDIS_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[Rr]edis|REDIS|[Vv]alkey|VALKEY|rueidis|redlock|bull|glide|django\.core\.cache")
        .expect("a valid pattern")
});

impl Signs {
    pub fn of(file: &SourceFile) -> Signs {
        let mut signs = Signs::default();
        if file.language == Language::Lua {
            return signs;
        }
        let text = file.text.as_str();
        if REDIS_WORDS.is_match(text) {
            let libraries = ecosystem(file.language).libraries();
            signs.imports_client =
                libraries.iter().any(|library| usage::imports(text, file.language, library));
            signs.names_redis = REDIS_WORDS
                .find_iter(text)
                .any(|found| naming::says_redis(word_around(text, found.start())));
        }
        signs.names_redis |= naming::says_redis(&file.path);
        signs.says_redis = signs.names_redis || signs.imports_client;
        for (receiver, method) in method_calls(text) {
            let Some((name, _)) = lookup(method) else { continue };
            let opens_batch =
                matches!(method, "multi" | "pipeline") && could_be_client(&text[..receiver], false);
            if opens_batch
                || !naming::is_common_method(name)
                || (name == "eval" && text.contains("KEYS["))
            {
                signs.redis_call = true;
                break;
            }
            signs.common_call = signs.common_call
                || matches!(name, "eval" | "run")
                || could_be_client(&text[..receiver], signs.says_redis);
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

/// Each `.name(`, with the offset of its dot.
fn method_calls(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = text.as_bytes();
    memchr_iter(b'.', bytes).filter_map(move |dot| {
        let rest = &bytes[dot + 1..];
        let start = rest.iter().position(|byte| !byte.is_ascii_whitespace())?;
        let length = rest[start..].iter().position(|&byte| !is_name_byte(byte))?;
        matches!(rest[start + length], b'(' | b'<')
            .then(|| (dot, &text[dot + 1 + start..][..length]))
    })
}

fn could_be_client(before: &str, file_says_redis: bool) -> bool {
    let name = naming::last_segment(
        &before[before.floor_char_boundary(before.len().saturating_sub(200))..],
    );
    file_says_redis || naming::may_be_client(name) || naming::may_be_batch(name)
}

impl Program<'_> {
    pub fn seeds(&self) -> Vec<FileId> {
        let files: Vec<FileId> =
            self.files().filter(|&id| self.file(id).language != Language::Lua).collect();
        if self.settings.skip_prefilter {
            return files;
        }
        let providers: Vec<FileId> =
            files.par_iter().copied().filter(|&id| self.file(id).signs().imports_client).collect();
        let near_client: FxHashSet<FileId> =
            providers.par_iter().flat_map_iter(|&id| self.neighbours(id)).collect();
        let configured = self
            .settings
            .wrappers
            .keys()
            .chain(&self.settings.client_names)
            .map(|name| naming::last_segment(name));
        let configured: Vec<&str> = configured.collect();
        let is_seed = |id: &FileId| {
            let (file, signs) = (self.file(*id), self.file(*id).signs());
            signs.redis_call
                || signs.says_redis
                || (signs.common_call && near_client.contains(id))
                || configured.iter().any(|name| mentions(&file.text, name))
        };
        files.into_par_iter().filter(is_seed).collect()
    }

    /// The files that may get a client from one that imports its library.
    fn neighbours(&self, provider: FileId) -> Vec<FileId> {
        let mut files = self.importers(provider);
        if self.file(provider).language == Language::Go {
            files.extend(self.package_of(provider).iter());
        } else {
            let imports = self.unit(provider).index.imports.iter();
            files.extend(imports.flat_map(|specifier| self.resolver.resolve(provider, specifier)));
        }
        files
    }

    /// The functions of a file that make a call worth evaluating.
    pub fn entries(&self, file: FileId) -> Vec<FunctionRef> {
        let functions = (0..).map(FunctionId).zip(&self.unit(file).index.functions);
        let text = &self.file(file).text;
        let worthwhile = functions.filter(|(_, facts)| {
            facts.calls.iter().any(|call| {
                let receiver = call.receiver.map(|span| &text[span.range()]);
                self.call_interest(file, &call.name, receiver, call.passes_keys).is_some()
            })
        });
        // What the settings describe is judged at its calls instead.
        let is_described = |&function: &FunctionRef| {
            self.function(function)
                .name
                .as_ref()
                .is_some_and(|name| self.wrapper(name, None).is_some())
        };
        worthwhile
            .map(|(id, _)| FunctionRef { file, id })
            .filter(|function| !is_described(function))
            .collect()
    }

    pub fn call_interest(
        &self,
        file: FileId,
        name: &str,
        receiver: Option<&str>,
        passes_keys: bool,
    ) -> Option<Interest> {
        if let Some(interest) = receiver.and(interest(name)) {
            return Some(interest);
        }
        let source = self.file(file);
        let unit = self.unit(file);
        let is_alias = |(original, alias): &(_, slotlint_syntax::ir::Name)| {
            let original: &slotlint_syntax::ir::Name = original;
            alias == name
                && (original == "register_script"
                    || interest(original).is_some()
                    || self.makes_queue(file, original))
        };
        let receiver = receiver.map(naming::last_segment);
        // A script that `defineCommand` adds may have any name.
        let on_client = source.language.family() == Language::JavaScript
            && receiver.is_some_and(|receiver| {
                naming::says_redis(receiver)
                    || (source.signs().says_redis
                        && (naming::may_be_client(receiver) || naming::may_be_batch(receiver)))
                    || self.defines_script(name)
            });
        let calls_script = source.language == Language::Python
            && (passes_keys || naming::has_word(name, &["script", "lua"]));
        let configured = self.wrapper(name, receiver).is_some();
        (on_client
            || calls_script
            || configured
            || self.makes_queue(file, name)
            || unit.index.aliases.iter().any(is_alias))
        .then_some(Interest::Group)
    }

    /// What the settings say of a method, on this receiver or on any.
    pub fn wrapper(&self, name: &str, receiver: Option<&str>) -> Option<&Signature> {
        let wrappers = &self.settings.wrappers;
        let on_receiver = receiver
            .filter(|_| !wrappers.is_empty())
            .and_then(|receiver| wrappers.get(&format!("{receiver}.{name}")));
        on_receiver.or_else(|| wrappers.get(name))
    }

    fn defines_script(&self, name: &str) -> bool {
        let quoted = |text: &str| {
            super::search::occurrences(text, name).any(|at| text[..at].ends_with(['\'', '"', '`']))
        };
        !name.is_empty()
            && self
                .mentioning(Language::JavaScript, "defineCommand")
                .iter()
                .any(|&id| quoted(&self.file(id).text))
    }

    /// Whether a name is that of a constructor which sends commands by itself, or that takes a database.
    fn makes_queue(&self, file: FileId, name: &str) -> bool {
        let source = self.file(file);
        source.signs().imports_client
            && ecosystem(source.language).libraries().iter().any(|library| {
                let export = if library.packages.iter().any(|package| package == name) {
                    "default"
                } else {
                    name
                };
                library.exports.get(export).is_some_and(|export| {
                    matches!(export.action, Action::Other(Verb::Queue | Verb::Cluster | Verb::Raw))
                })
            })
    }
}
