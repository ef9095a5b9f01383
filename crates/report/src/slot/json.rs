//! One JSON object, with a line for each key.

use serde_json::{Value, json};

use super::{Layout, Row, Summary, Whereabouts, text_of};

pub(super) struct Json;

impl Layout for Json {
    fn header(&self) -> String {
        "{\"keys\": [".to_owned()
    }

    fn node_cells(&self, Whereabouts { owner, migrating_to, moves_to }: Whereabouts) -> String {
        let optional = |name, node: Option<&str>| {
            node.map(|node| format!(",\"{name}\":{}", Value::from(node))).unwrap_or_default()
        };
        format!(
            ",\"node\":{}{}{}",
            Value::from(owner),
            optional("migrating_to", migrating_to),
            optional("moves_to", moves_to),
        )
    }

    fn row(&self, row: &Row, buffer: &mut Vec<u8>) {
        let key = row.placement.key;
        let push_string = |bytes: &[u8], buffer: &mut Vec<u8>| {
            if row.is_plain {
                buffer.push(b'"');
                buffer.extend_from_slice(bytes);
                buffer.push(b'"');
            } else {
                buffer.extend(Value::from(text_of(bytes)).to_string().bytes());
            }
        };
        if !row.is_first {
            buffer.push(b',');
        }
        buffer.extend_from_slice(b"\n{\"key\":");
        push_string(key, buffer);
        buffer.extend_from_slice(b",\"tag\":");
        match row.placement.tag() {
            Some(tag) => push_string(tag, buffer),
            None => buffer.extend_from_slice(b"null"),
        }
        buffer.extend_from_slice(b",\"slot\":");
        row.push_slot(buffer);
        buffer.extend_from_slice(row.node_cells);
        if !row.is_plain && str::from_utf8(key).is_err() {
            let hex: String = key.iter().map(|byte| format!("{byte:02x}")).collect();
            buffer.extend(format!(",\"hex\":\"{hex}\"").bytes());
        }
        if !row.faults.is_empty() {
            let notes =
                row.notes().map(|(rule, message)| json!({"rule": rule, "message": message}));
            buffer.extend(format!(",\"notes\":{}", notes.collect::<Value>()).bytes());
        }
        buffer.push(b'}');
    }

    fn footer(&self, summary: &Summary, has_rows: bool) -> String {
        let header = if has_rows { "\n".to_owned() } else { self.header() };
        let summary = serde_json::to_string_pretty(summary).expect("a summary is plain data");
        format!("{header}],\n\"summary\": {summary}}}\n")
    }
}
