//! A nested reply as a flat list of words. redis-cli prints it so into a pipe, and flattening its
//! other layouts too leaves one grammar for each command.

use serde_json::Value;

use super::{SlotRange, TopologyError, parse_port};

/// Never empty: a pipe prints a null, an empty string and an empty list alike, so all are dropped.
pub(super) struct Word {
    pub text: String,
    /// Unknown in JSON.
    line: Option<usize>,
}

impl Word {
    /// A node ID may be all digits too, but has forty of them.
    pub fn is_number(&self) -> bool {
        self.text.len() < 40 && self.text.parse::<i64>().is_ok()
    }

    pub fn port(&self) -> Result<u16, TopologyError> {
        parse_port(&self.text).map_err(|reason| self.error(reason))
    }

    pub fn range_to(&self, last: &Word) -> Result<SlotRange, TopologyError> {
        SlotRange::parse(&self.text, &last.text).map_err(|reason| self.error(reason))
    }

    pub fn error(&self, reason: impl Into<String>) -> TopologyError {
        TopologyError::Malformed { line: self.line, reason: reason.into() }
    }
}

/// The host that MOVED names. A node that hides its endpoint, or lacks the hostname that it is told
/// to prefer, gives none or `?`, and then its IP address is the useful answer.
pub(super) fn host(endpoint: Option<&Word>, ip: Option<&Word>) -> String {
    let known = endpoint.filter(|endpoint| endpoint.text != "?").or(ip);
    known.map(|word| word.text.clone()).unwrap_or_default()
}

/// The terminal, piped and CSV layouts. No value that matters holds a space, a comma or a quote.
pub(super) fn of_text(lines: &[&str]) -> Vec<Word> {
    let words = (1..).zip(lines).flat_map(|(number, line)| {
        line.split([' ', '\t', ',', '"'])
            .filter(|text| !is_decoration(text))
            .map(move |text| Word { text: text.to_owned(), line: Some(number) })
    });
    words.collect()
}

/// Such as `1)`, `2#`, `=>`, `(integer)` and both halves of `(empty array)`.
fn is_decoration(text: &str) -> bool {
    matches!(text, "" | "=>" | "(empty" | "NULL") || text.ends_with([')', '#'])
}

pub(super) fn of_json(text: &str) -> Result<Vec<Word>, TopologyError> {
    let reply = serde_json::from_str(text).map_err(|error| TopologyError::Malformed {
        line: None,
        reason: format!("it is not valid JSON: {error}"),
    })?;
    let mut texts = Vec::new();
    flatten(reply, &mut texts);
    texts.retain(|text| !text.is_empty());
    Ok(texts.into_iter().map(|text| Word { text, line: None }).collect())
}

fn flatten(value: Value, texts: &mut Vec<String>) {
    match value {
        Value::Null => {}
        Value::String(text) => texts.push(text),
        Value::Bool(_) | Value::Number(_) => texts.push(value.to_string()),
        Value::Array(items) => items.into_iter().for_each(|item| flatten(item, texts)),
        Value::Object(fields) => {
            // JSON has no order, but the flat grammar needs the fields that open a shard or a node.
            let mut fields: Vec<_> = fields.into_iter().collect();
            fields.sort_by_key(|(name, _)| (name != "slots", name != "nodes", name != "id"));
            for (name, value) in fields {
                texts.push(name);
                flatten(value, texts);
            }
        }
    }
}
