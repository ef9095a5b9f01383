//! CLUSTER NODES and nodes.conf, which give a line to each node:
//! `id ip:port@bus-port[,hostname...] flags primary ping pong epoch link slot...`.

use super::saved::{Listing, Primary};
use super::{Migration, SlotRange, TopologyError, excerpt, parse_port, parse_slot};

pub(super) fn resembles(line: &str) -> bool {
    line.split_whitespace().any(is_link_state)
}

fn is_link_state(field: &str) -> bool {
    matches!(field, "connected" | "disconnected")
}

pub(super) fn read(lines: &[&str]) -> Listing {
    let mut listing = Listing::default();
    for (number, line) in (1..).zip(lines) {
        // nodes.conf ends with the node's own variables.
        if line.is_empty() || line.starts_with("vars ") {
            continue;
        }
        if let Err(reason) = read_line(line, &mut listing) {
            listing.skipped.push(TopologyError::Malformed { line: Some(number), reason });
        }
    }
    listing
}

fn read_line(line: &str, listing: &mut Listing) -> Result<(), String> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let [id, address, flags, _primary, _ping, _pong, epoch, link, slots @ ..] = &fields[..] else {
        return Err(format!("{} has fewer than the 8 fields of a node", excerpt(line)));
    };
    if !is_link_state(link) {
        return Err(format!("{} is neither `connected` nor `disconnected`", excerpt(link)));
    }
    let has_flag = |wanted| flags.split(',').any(|flag| flag == wanted);
    if !has_flag("master") && slots.is_empty() {
        return Ok(());
    }
    let (host, port) = (address.split(['@', ',']).next())
        .and_then(|address| address.rsplit_once(':'))
        .ok_or_else(|| format!("{} is not an address with a port", excerpt(address)))?;
    let mut primary = Primary {
        id: id.to_string(),
        host: host.to_owned(),
        port: parse_port(port)?,
        ranges: Vec::new(),
        epoch: epoch.parse().map_err(|_| format!("{} is not an epoch", excerpt(epoch)))?,
        has_failed: has_flag("fail"),
    };
    let mut migrations = Vec::new();
    for field in slots {
        if field.starts_with('[') {
            migrations.push(read_migration(field, id)?);
        } else {
            let (first, last) = field.split_once('-').unwrap_or((field, field));
            primary.ranges.push(SlotRange::parse(first, last)?);
        }
    }
    listing.primaries.push(primary);
    listing.migrations.extend(migrations);
    Ok(())
}

/// `[slot->-target]` on the node that gives the slot, `[slot-<-source]` on the one that takes it.
fn read_migration(field: &str, own_id: &str) -> Result<Migration, String> {
    let inside = field[1..].strip_suffix(']').unwrap_or_default();
    let (slot, from, to) = match (inside.split_once("->-"), inside.split_once("-<-")) {
        (Some((slot, target)), _) => (slot, own_id, target),
        (_, Some((slot, source))) => (slot, source, own_id),
        _ => return Err(format!("{} is not a migrating or importing slot", excerpt(field))),
    };
    Ok(Migration { slot: parse_slot(slot)?, from: from.to_owned(), to: to.to_owned() })
}
