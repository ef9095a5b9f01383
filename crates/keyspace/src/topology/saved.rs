//! A real cluster's topology, from a reply that someone saved.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::{
    Migration, Node, SlotRange, Topology, cluster_nodes, cluster_shards, cluster_slots, excerpt,
    words,
};
use crate::SLOT_COUNT;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TopologyError {
    #[error("it is empty")]
    Empty,
    #[error(
        "it starts with {0}, which is not the output of CLUSTER NODES, CLUSTER SLOTS or \
         CLUSTER SHARDS, nor a nodes.conf"
    )]
    Unrecognised(String),
    #[error("{}{reason}", line.map_or(String::new(), |line| format!("line {line}: ")))]
    Malformed { line: Option<usize>, reason: String },
    #[error("no node in it owns a slot")]
    NoSlots,
    #[error("it lists more than 16384 primaries")]
    TooManyNodes,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TopologyWarning {
    #[error("skipped {0}")]
    Skipped(TopologyError),
    #[error("gap: no node owns {}", name_slots(.0))]
    Gap(Vec<u16>),
    #[error("overlap: {kept} and {dropped} both claim {}; using {kept}", name_slots(slots))]
    Overlap { slots: Vec<u16>, kept: String, dropped: String },
    #[error("{0} is marked as failed, but still owns slots")]
    Failed(String),
}

fn name_slots(slots: &[u16]) -> String {
    let noun = if slots.len() == 1 { "slot" } else { "slots" };
    format!("{noun} {}", SlotRange::describe(slots))
}

/// What a file says, before it is checked.
#[derive(Default)]
pub(super) struct Listing {
    /// A node may stand several times.
    pub primaries: Vec<Primary>,
    /// With node IDs at both ends.
    pub migrations: Vec<Migration>,
    pub skipped: Vec<TopologyError>,
}

#[derive(Default)]
pub(super) struct Primary {
    pub id: String,
    pub host: String,
    pub port: u16,
    pub ranges: Vec<SlotRange>,
    /// Of two claims to a slot, Redis believes the one with the higher epoch.
    pub epoch: u64,
    pub has_failed: bool,
}

impl Primary {
    fn address(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }
}

impl Topology {
    /// Reads `nodes.conf`, or CLUSTER NODES, SLOTS or SHARDS in any form that redis-cli prints.
    pub fn parse(text: &str) -> Result<(Topology, Vec<TopologyWarning>), TopologyError> {
        let Listing { mut primaries, migrations, mut skipped } = read_listing(text)?;
        // A failed primary with no slots has been replaced, and will get none.
        primaries.retain(|primary| !(primary.has_failed && primary.ranges.is_empty()));
        let (nodes, indexes) = distinct_nodes(&primaries)?;
        let (owners, mut warnings) = settle_claims(&primaries, &indexes, &nodes);
        let migrations = name_migrations(migrations, &primaries);
        let topology = Topology { nodes, migrations, is_illustration: false, owners };

        let gap = topology.unowned_slots();
        if !gap.is_empty() {
            // The missing slots may be on the line that could not be read.
            if !skipped.is_empty() {
                return Err(skipped.swap_remove(0));
            }
            if gap.len() == usize::from(SLOT_COUNT) {
                return Err(TopologyError::NoSlots);
            }
            warnings.push(TopologyWarning::Gap(gap));
        }
        warnings.extend(skipped.into_iter().map(TopologyWarning::Skipped));
        let failed = primaries.iter().filter(|primary| primary.has_failed);
        warnings.extend(failed.map(|primary| TopologyWarning::Failed(primary.address())));
        Ok((topology, warnings))
    }
}

fn read_listing(text: &str) -> Result<Listing, TopologyError> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Blanked rather than dropped, to keep the line numbers.
    let lines: Vec<&str> =
        text.lines().map(str::trim).map(|line| if is_chatter(line) { "" } else { line }).collect();
    let first_line = lines.iter().find(|line| !line.is_empty()).ok_or(TopologyError::Empty)?;
    if lines.iter().any(|line| cluster_nodes::resembles(line)) {
        return Ok(cluster_nodes::read(&lines));
    }
    let words = if first_line.starts_with('[') {
        words::of_json(&lines.join("\n"))?
    } else {
        words::of_text(&lines)
    };
    let primaries = match words.first() {
        None => Vec::new(),
        Some(word) if word.text == "slots" => cluster_shards::read(&words)?,
        Some(word) if word.is_number() => cluster_slots::read(&words)?,
        Some(_) => return Err(TopologyError::Unrecognised(excerpt(first_line))),
    };
    Ok(Listing { primaries, ..Listing::default() })
}

/// What gets copied with a reply: prompts, the command, a password warning, a comment, a code fence.
fn is_chatter(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    ["cluster nodes", "cluster slots", "cluster shards"].iter().any(|name| line.ends_with(name))
        || line.starts_with("warning:")
        || line.starts_with(['#', '`'])
        || (line.ends_with('>') && !line.contains(' '))
}

/// The nodes in order of address, and the index among them of each primary.
fn distinct_nodes(primaries: &[Primary]) -> Result<(Vec<Node>, Vec<u16>), TopologyError> {
    fn identity(primary: &Primary) -> (&str, u16, &str) {
        (&primary.host, primary.port, &primary.id)
    }
    let mut distinct: Vec<&Primary> = primaries.iter().collect();
    distinct.sort_by_key(|primary| identity(primary));
    distinct.dedup_by_key(|primary| identity(primary));
    if distinct.len() > usize::from(SLOT_COUNT) {
        return Err(TopologyError::TooManyNodes);
    }
    let index = |primary| distinct.partition_point(|other| identity(other) < identity(primary));
    let nodes = distinct.iter().map(|primary| Node {
        name: primary.address(),
        id: primary.id.clone(),
        weight: 1.0,
    });
    Ok((nodes.collect(), primaries.iter().map(|primary| index(primary) as u16).collect()))
}

fn settle_claims(
    primaries: &[Primary],
    indexes: &[u16],
    nodes: &[Node],
) -> (Vec<Option<u16>>, Vec<TopologyWarning>) {
    let mut claims: Vec<(&Primary, u16)> = primaries.iter().zip(indexes.iter().copied()).collect();
    claims.sort_by_key(|(primary, _)| Reverse(primary.epoch));
    let mut owners = vec![None; usize::from(SLOT_COUNT)];
    // Only a slot's first rival is named, which bounds the report for a file full of overlaps.
    let mut rivals = owners.clone();
    for (primary, node) in claims {
        for range in &primary.ranges {
            for slot in usize::from(range.first)..=usize::from(range.last) {
                if *owners[slot].get_or_insert(node) != node {
                    rivals[slot].get_or_insert(node);
                }
            }
        }
    }
    let mut overlaps: BTreeMap<(u16, u16), Vec<u16>> = BTreeMap::new();
    for (slot, (owner, rival)) in (0..).zip(owners.iter().zip(rivals)) {
        if let Some(pair) = owner.zip(rival) {
            overlaps.entry(pair).or_default().push(slot);
        }
    }
    let name = |node: u16| nodes[usize::from(node)].name.clone();
    let warnings = overlaps.into_iter().map(|((kept, dropped), slots)| TopologyWarning::Overlap {
        slots,
        kept: name(kept),
        dropped: name(dropped),
    });
    (owners, warnings.collect())
}

fn name_migrations(mut migrations: Vec<Migration>, primaries: &[Primary]) -> Vec<Migration> {
    let by_id: HashMap<&str, &Primary> =
        primaries.iter().map(|primary| (primary.id.as_str(), primary)).collect();
    for migration in &mut migrations {
        for end in [&mut migration.from, &mut migration.to] {
            if let Some(primary) = by_id.get(end.as_str()) {
                *end = primary.address();
            }
        }
    }
    migrations.sort();
    migrations.dedup_by_key(|migration| migration.slot);
    migrations
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node_line(id: &str, port: u16, epoch: u8, slots: &str) -> String {
        format!("{id} 10.0.0.1:{port}@1{port} master - 0 0 {epoch} connected {slots}\n")
    }

    fn warnings(text: &str) -> Vec<String> {
        Topology::parse(text).unwrap().1.iter().map(ToString::to_string).collect()
    }

    fn error(text: &str) -> String {
        Topology::parse(text).unwrap_err().to_string()
    }

    fn first_owner(text: &str) -> String {
        Topology::parse(text).unwrap().0.owner_name(0).unwrap().to_owned()
    }

    #[test]
    fn gaps_are_named() {
        let text = node_line("a", 7000, 1, "0-99 101-16000");
        assert_eq!(warnings(&text), ["gap: no node owns slots 100, 16001-16383"]);
    }

    #[test]
    fn the_higher_epoch_wins_an_overlap() {
        let text = node_line("a", 7000, 1, "0-16383") + &node_line("b", 7001, 2, "0-9");
        assert_eq!(first_owner(&text), "10.0.0.1:7001");
        assert_eq!(
            warnings(&text),
            ["overlap: 10.0.0.1:7001 and 10.0.0.1:7000 both claim slots 0-9; using 10.0.0.1:7001"]
        );
    }

    #[test]
    fn a_malformed_line_is_fatal_only_if_slots_are_missing() {
        let broken = node_line("b", 7001, 2, "100-16384");
        let reason = "line 2: `16384` is not a slot from 0 to 16383";
        assert_eq!(error(&(node_line("a", 7000, 1, "0-99") + &broken)), reason);
        let complete = node_line("a", 7000, 1, "0-16383") + &broken;
        assert_eq!(warnings(&complete), [format!("skipped {reason}")]);
    }

    #[test]
    fn a_failed_primary_counts_only_while_it_owns_slots() {
        let text = "a 10.0.0.1:7000@17000 master,fail - 0 0 1 disconnected 0-16383\n\
                    b :0@0 master,fail,noaddr - 0 0 1 disconnected\n";
        assert_eq!(warnings(text), ["10.0.0.1:7000 is marked as failed, but still owns slots"]);
        assert_eq!(Topology::parse(text).unwrap().0.nodes.len(), 1);
    }

    #[test]
    fn every_layout_of_a_reply_is_read() {
        for text in [
            "127.0.0.1:7000> cluster slots\n0\n16383\n::1\n7000\nab\n127.0.0.1:7000> ",
            "0\n16383\n\n7000\nab\nip\n::1\n\n7001\ncd\nip\n::2\n",
            r#"0,16383,"::1",7000,"ab","hostname","a.example""#,
            r#"[[0,16383,["?",7000,"ab",{"ip":"::1"}]]]"#,
            r#"[[0,16383,[null,7000,"ab",{"hostname":"a.example","ip":"::1"}]]]"#,
            "slots 0\n16383\nnodes id ab\ntls-port 7000\nip ::1\nendpoint \nrole master\n",
            r#"[{"id":"s","nodes":[{"endpoint":"::1","id":"ab","port":7000,"role":"master"}],
                 "slots":[0,16383]}]"#,
            "ab ::1:7000@17000,a.example myself,master - 0 0 1 connected 0-16383",
            "```\r0\r16383\r::1\r7000\rab\r```",
            "ab ::1:7000 master - 0 0 1 connected 0-16383",
        ] {
            assert_eq!(first_owner(text), "::1:7000", "{text}");
            assert_eq!(warnings(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn after_a_failover_the_healthy_primary_owns_the_shard() {
        let text = "slots 0 16383 nodes id a port 1 ip h role master health fail \
                    id b port 2 ip h role master health online";
        assert_eq!(first_owner(text), "h:2");
    }

    #[test]
    fn what_is_no_topology_is_refused_with_the_cause() {
        assert_eq!(error(" \n"), "it is empty");
        assert_eq!(error("[]"), "no node in it owns a slot");
        assert_eq!(error("0\n16383\nhost\n"), "line 3: the reply ends before a node's port");
        assert_eq!(error("9\n3\nhost\n1\nab"), "line 1: the range 9-3 runs backwards");
        assert_eq!(error("slots\n0\nnodes\n"), "line 2: a range of slots has no end");
        assert!(error("[[0,1").contains("not valid JSON"));
        assert!(error("NOAUTH Authentication required.").contains("`NOAUTH Authentication"));
    }
}
