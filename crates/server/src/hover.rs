//! The template, hashed part and slot of the key under the cursor.

use std::collections::BTreeSet;

use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};
use slotlint_analysis::{KeyPart, KeyUse, Location};
use slotlint_report::text::one_line;

use crate::diagnostics::range;
use crate::workspace::Workspace;

/// One builder can make many keys, for its many callers.
const MAX_KEYS: usize = 8;

/// Answers on the argument that passes a key, and on the expression that builds it.
pub fn at(workspace: &Workspace, params: HoverParams) -> Option<Hover> {
    let place = params.text_document_position_params;
    let (report, cursor) =
        workspace.locate_in_inventory(&place.text_document.uri, place.position)?;
    let holds_cursor = |at: &Location| at.file == cursor.file && at.span.contains(cursor.span);
    let places = |key_use: &KeyUse| [key_use.at, key_use.key.built_at];
    let narrowest = report
        .keys
        .iter()
        .flat_map(places)
        .filter(holds_cursor)
        .min_by_key(|at| at.span.range().len())?;

    let here = report.keys.iter().filter(|key_use| places(key_use).contains(&narrowest));
    let mut texts: Vec<_> = here.map(describe).collect::<BTreeSet<_>>().into_iter().collect();
    if texts.len() > MAX_KEYS {
        let rest = texts.drain(MAX_KEYS..).len();
        texts.push(format!("and {rest} more"));
    }
    // Plain text, since Markdown would hide `<id>` and act on much else that a key can hold.
    let content = MarkupContent { kind: MarkupKind::PlainText, value: texts.join("\n\n") };
    Some(Hover { contents: HoverContents::Markup(content), range: Some(range(report, narrowest)) })
}

fn describe(key_use: &KeyUse) -> String {
    let key = &key_use.key;
    let template = one_line(&key.template);
    if key_use.is_pattern {
        return format!("Redis key pattern: {template}");
    }
    let hashed = match (&key.tag, key.parts.first()) {
        (Some(tag), _) => format!("{} (the hash tag)", one_line(tag)),
        (None, Some(KeyPart::Hole { name, .. })) => {
            format!("the whole key, unless <{}> holds a hash tag", one_line(name))
        }
        (None, _) => "the whole key, since it has no hash tag".to_owned(),
    };
    let slot = key.slot.map_or("depends on run-time values".to_owned(), |slot| slot.to_string());
    format!("Redis key: {template}\nHashed part: {hashed}\nSlot: {slot}")
}
