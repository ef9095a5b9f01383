//! CLUSTER SHARDS. Each shard is `slots (first last)... nodes`, and each of its nodes is pairs of a
//! name and a value, with `id` first.

use super::TopologyError;
use super::saved::Primary;
use super::words::{Word, host};

const NODE_FIELDS: [&str; 8] =
    ["id", "port", "tls-port", "ip", "endpoint", "hostname", "role", "health"];

pub(super) fn read(words: &[Word]) -> Result<Vec<Primary>, TopologyError> {
    let shards = words.chunk_by(|_, next| next.text != "slots");
    shards.filter_map(|shard| read_shard(shard).transpose()).collect()
}

fn read_shard(shard: &[Word]) -> Result<Option<Primary>, TopologyError> {
    let nodes_at = (shard.iter().position(|word| word.text == "nodes"))
        .ok_or_else(|| shard[0].error("a shard has no `nodes`"))?;
    let ranges = shard[1..nodes_at].chunks(2).map(|ends| match ends {
        [first, last] => first.range_to(last),
        _ => Err(ends[0].error("a range of slots has no end")),
    });
    let ranges = ranges.collect::<Result<Vec<_>, _>>()?;

    let says = |node, name, values: &[&str]| {
        field(node, name).is_some_and(|word| values.contains(&word.text.as_str()))
    };
    let has_failed = |node| says(node, "health", &["fail", "failed"]);
    // After a failover the old primary keeps its role until it comes back.
    let primary = shard[nodes_at + 1..]
        .chunk_by(|_, next| next.text != "id")
        .filter(|node| says(node, "role", &["master", "primary"]))
        .min_by_key(|node| has_failed(node));
    let Some(node) = primary else {
        return if ranges.is_empty() {
            Ok(None)
        } else {
            Err(shard[0].error("a shard has slots but no primary"))
        };
    };
    let port = (field(node, "port").or(field(node, "tls-port")))
        .ok_or_else(|| node[0].error("a primary has no port"))?;
    Ok(Some(Primary {
        id: field(node, "id").map(|id| id.text.clone()).unwrap_or_default(),
        host: host(field(node, "endpoint"), field(node, "ip")),
        port: port.port()?,
        ranges,
        epoch: 0,
        has_failed: has_failed(node),
    }))
}

/// An empty value leaves no word, so the next field's name may follow at once.
fn field<'a>(node: &'a [Word], name: &str) -> Option<&'a Word> {
    let value = node.iter().skip_while(|word| word.text != name).nth(1)?;
    (!NODE_FIELDS.contains(&value.text.as_str())).then_some(value)
}
