//! One table: of the keys, or with `--summary` of the nodes, slots, tags and moves.

use super::summary::{HeavySlot, Load, Node};
use super::{Layout, Row, SlotOptions, Summary, Whereabouts, text_of};
use crate::table::{csv_cell, csv_row, starts_formula};

pub(super) struct Csv<'a>(pub SlotOptions<'a>);

impl Layout for Csv<'_> {
    fn header(&self) -> String {
        csv_row(&["key", "tag", "slot", "node", "migrating_to", "moves_to", "note"])
    }

    fn node_cells(&self, Whereabouts { owner, migrating_to, moves_to }: Whereabouts) -> String {
        let cells = [owner, migrating_to, moves_to].map(|node| csv_cell(node.unwrap_or_default()));
        format!(",{},", cells.join(","))
    }

    fn row(&self, row: &Row, buffer: &mut Vec<u8>) {
        let push_cell = |bytes: &[u8], buffer: &mut Vec<u8>| {
            if row.is_plain && !starts_formula(bytes) {
                buffer.extend_from_slice(bytes);
            } else {
                buffer.extend(csv_cell(&text_of(bytes)).bytes());
            }
        };
        push_cell(row.placement.key, buffer);
        buffer.push(b',');
        if let Some(tag) = row.placement.tag() {
            push_cell(tag, buffer);
        }
        buffer.push(b',');
        row.push_slot(buffer);
        buffer.extend_from_slice(row.node_cells);
        if !row.faults.is_empty() {
            let notes: Vec<String> = row.notes().map(|(_, note)| note).collect();
            buffer.extend(csv_cell(&notes.join("; ")).bytes());
        }
        buffer.push(b'\n');
    }

    fn footer(&self, summary: &Summary, has_rows: bool) -> String {
        match (self.0.summary_only, has_rows) {
            (true, _) => summary_table(summary),
            (false, false) => self.header(),
            (false, true) => String::new(),
        }
    }
}

fn summary_table(summary: &Summary) -> String {
    let mut table = csv_row(&["kind", "name", "node", "slots", "keys", "share"]);
    let mut add = |kind: &str, name: &str, node: &str, slots: usize, Load { keys, share }| {
        let numbers = [slots.to_string(), keys.to_string(), format!("{share:.6}")];
        table += &csv_row(&[kind, name, node, &numbers[0], &numbers[1], &numbers[2]]);
    };
    add("total", "", "", summary.slots, Load { keys: summary.keys, share: 1.0 });
    if let Some(cluster) = &summary.cluster {
        for Node { node, held } in &cluster.nodes {
            add("node", node, node, held.slots, held.load);
        }
        if cluster.unowned.slots > 0 {
            add("unowned", "", "", cluster.unowned.slots, cluster.unowned.load);
        }
    }
    for HeavySlot { slot, node, load } in &summary.heaviest_slots {
        add("slot", &slot.to_string(), node.unwrap_or_default(), 1, *load);
    }
    for tag in &summary.heaviest_tags {
        add("tag", &tag.tag, tag.place.node.unwrap_or_default(), 1, tag.place.load);
    }
    if let Some(change) = &summary.rebalance {
        for transfer in &change.transfers {
            add("move", transfer.from, transfer.to, transfer.moved.slots, transfer.moved.load);
        }
        for Node { node, held } in &change.nodes {
            add("node-after", node, node, held.slots, held.load);
        }
    }
    table
}
