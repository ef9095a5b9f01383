//! JSON files that JavaScript imports, which may hold prefixes and key formats.

use serde_json::Value;
use slotlint_analysis::{FileId, JsonString};

use super::layout::Layout;
use crate::{paths, text};

/// A longer file is data, not settings.
const MAX_LENGTH: u64 = 64 << 10;

pub fn strings(layout: &Layout, from: FileId, specifier: &str) -> Vec<JsonString> {
    let mut strings = Vec::new();
    let mut pending = Vec::from_iter(read(layout, from, specifier).map(|top| (Vec::new(), top)));
    while let Some((names, value)) = pending.pop() {
        match value {
            Value::String(text) => strings.push((names, text)),
            Value::Object(members) => pending.extend(
                members.into_iter().map(|(name, value)| ([&names[..], &[name]].concat(), value)),
            ),
            _ => {}
        }
    }
    strings
}

fn read(layout: &Layout, from: FileId, specifier: &str) -> Option<Value> {
    let path =
        paths::resolve(&paths::absolute(&layout.root, layout.folder_of(from)).join(specifier));
    paths::inside(&layout.root, &path)
        .filter(|_| path.metadata().is_ok_and(|file| file.len() <= MAX_LENGTH))?;
    serde_json::from_str(&text::read_data(&path).ok()?).ok()
}
