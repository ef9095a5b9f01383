//! The help for a split group: tagged spellings in the user's own syntax, and the way without renames.

use slotlint_keyspace::{Symbol, Verdict};
use slotlint_syntax::Language;

use super::cross_slot::Subject;
use super::key::SpelledKey;
use crate::eval::{Glyph, HoleId, Machine};
use crate::naming;

fn is_brace(glyph: &Glyph) -> bool {
    matches!(glyph.byte(), Some(b'{' | b'}'))
}

fn symbols_of(glyphs: &[Glyph]) -> Vec<Symbol> {
    glyphs.iter().map(|glyph| glyph.symbol).collect()
}

/// The key with `tag` in braces: around those symbols where it has them, else in front.
fn retag(key: &[Glyph], tag: &[Glyph]) -> Vec<Glyph> {
    let bare: Vec<Glyph> = key.iter().copied().filter(|glyph| !is_brace(glyph)).collect();
    let byte = |byte: u8| [Glyph { symbol: Symbol::Byte(byte), ..tag[0] }];
    match bare.windows(tag.len()).position(|window| symbols_of(window) == symbols_of(tag)) {
        Some(at) => [
            &bare[..at],
            &byte(b'{'),
            &bare[at..at + tag.len()],
            &byte(b'}'),
            &bare[at + tag.len()..],
        ]
        .concat(),
        None => [&byte(b'{'), tag, &byte(b'}'), &byte(b':'), &bare].concat(),
    }
}

/// What both keys could be tagged with: a value that they share, else the start that they share.
fn shared_tag<'k>(a: &'k [Glyph], b: &'k [Glyph]) -> Option<&'k [Glyph]> {
    let is_shared = |glyph: &Glyph| {
        glyph.byte().is_none() && b.iter().any(|other| other.symbol == glyph.symbol)
    };
    if let Some(at) = (1..a.len()).chain([0]).find(|&at| a.get(at).is_some_and(is_shared)) {
        return Some(&a[at..=at]);
    }
    let common = a.iter().zip(b).take_while(|(a, b)| a.symbol == b.symbol && !is_brace(a)).count();
    let is_separator = |glyph: &Glyph| glyph.byte().is_some_and(|byte| byte.is_ascii_punctuation());
    let end = if common == a.len().min(b.len()) {
        common
    } else {
        a[..common].iter().rposition(is_separator)?
    };
    let end = a[..end].iter().rposition(|glyph| !is_separator(glyph))? + 1;
    Some(&a[..end])
}

impl Machine<'_> {
    pub(super) fn help_for_group(
        &self,
        subject: &Subject,
        pair: [&SpelledKey; 2],
        verdict: Verdict,
    ) -> String {
        if matches!(subject.operation, "queue" | "flow") {
            return "give the queue a tagged prefix, such as `{ prefix: '{jobs}' }`, and the same one to its workers and to every queue of a flow. Jobs already stored stay under the old prefix.".into();
        }
        let mut lines = Vec::new();
        if verdict == Verdict::Unknown {
            return "build the keys where their tag can be seen, or describe the call under [wrappers] in slotlint.toml".into();
        }
        lines.push(self.tagging_advice(pair));
        match subject.client.library.alternatives.get(subject.operation) {
            Some(alternative) if subject.operation == "PIPELINE" => lines.push(format!("Or, with no key renamed, use {alternative}.")),
            Some(alternative) => lines.push(format!("Or, if it need not be atomic, keep the names and use {alternative}.")),
            None => lines.push("Or, if it need not be atomic, keep the names and send a separate command for each key.".into()),
        }
        if verdict == Verdict::Doubtful && pair.iter().all(|key| key.as_whole_hole().is_none()) {
            lines.push("If a tagged prefix is set at deployment, say so with `key-prefix` in slotlint.toml.".into());
        }
        lines.join("\n")
    }

    pub(super) fn tagging_advice(&self, pair: [&SpelledKey; 2]) -> String {
        let [a, b] = pair.map(|key| &key.glyphs[key.prefix_length..]);
        if pair.iter().all(|key| key.as_whole_hole().is_some()) {
            return "pass only keys that share a hash tag, such as `user:{42}:cart` and `user:{42}:profile`.".into();
        }
        let own_tag =
            |key: &'_ SpelledKey| key.template().tag().map(|tag| key.glyphs[tag].to_vec());
        let tag = match (own_tag(pair[0]), own_tag(pair[1])) {
            (Some(tag), None) | (None, Some(tag))
                if tag.iter().all(|glyph| {
                    glyph.byte().is_some()
                        || [a, b].iter().all(|key| symbols_of(key).contains(&glyph.symbol))
                }) =>
            {
                Some(tag)
            }
            _ => shared_tag(a, b).map(<[Glyph]>::to_vec),
        };
        let Some(tag) = tag.filter(|tag| !tag.is_empty() && a.len().max(b.len()) < 240) else {
            return "these keys share no value to tag them with; one constant tag, such as `{app}:` before each, would put them all in one slot.".into();
        };
        let mut spellings: Vec<String> = [(a, pair[0]), (b, pair[1])]
            .map(|(glyphs, key)| self.in_syntax(&retag(glyphs, &tag), key))
            .into();
        spellings.dedup();
        let is_constant = tag.iter().all(|glyph| glyph.byte().is_some())
            && [a, b].iter().any(|key| key.iter().any(|glyph| glyph.byte().is_none()));
        let cost =
            if is_constant { "; a constant tag keeps all such keys on one node" } else { "" };
        format!(
            "give the keys one hash tag (stored keys must be migrated{cost}):\n    {}",
            spellings.join("\n    ")
        )
    }

    /// A string expression for a key, in the language of the file that builds it.
    pub(super) fn in_syntax(&self, glyphs: &[Glyph], key: &SpelledKey) -> String {
        let language = self.language_of(key.built_at.file);
        let has_values = glyphs.iter().any(|glyph| glyph.byte().is_none());
        let mut values = Vec::new();
        let mut body = String::new();
        for run in glyphs.chunk_by(|a, b| a.byte().is_some() && b.byte().is_some()) {
            let Some(hole) = run[0].symbol.hole() else {
                let text = self.show(&symbols_of(run)).replace('"', "\\\"");
                body += &match language {
                    Language::Python if has_values => text.replace('{', "{{").replace('}', "}}"),
                    Language::Go if has_values => text.replace('%', "%%"),
                    _ => text,
                };
                continue;
            };
            // The name where the key is built is the one that the edit needs.
            let written = self.source(run[0].at);
            let is_simple = !written.is_empty()
                && written.bytes().all(|byte| naming::is_name_byte(byte) || byte == b'.');
            let name = if is_simple { written } else { self.holes[HoleId(hole.id)].name.as_str() };
            body += &match language {
                _ if name == "*" => "…".to_owned(),
                Language::Python => format!("{{{name}}}"),
                Language::Go => {
                    values.push(name);
                    "%v".to_owned()
                }
                Language::Lua => format!("\" .. {name} .. \""),
                _ => format!("${{{name}}}"),
            };
        }
        match language {
            Language::Python if has_values => format!("f\"{body}\""),
            Language::JavaScript if has_values => format!("`{body}`"),
            Language::Go if !values.is_empty() => {
                format!("fmt.Sprintf(\"{body}\", {})", values.join(", "))
            }
            _ => format!("\"{body}\"").replace(" .. \"\"", "").replace("\"\" .. ", ""),
        }
    }
}
