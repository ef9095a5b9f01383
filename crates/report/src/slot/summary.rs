//! What is said of the keys as a whole, in every format. Its fields are the JSON's.

use serde::Serialize;
use slotlint_keyspace::{Distribution, Rebalance, SlotRange, TagProposal, Topology, hash_slot};

use super::{SlotOptions, text_of};

/// Among fewer keys, shares and rankings say nothing.
pub(super) const MIN_KEYS_TO_RANK: u64 = 10;

#[derive(Serialize)]
pub(super) struct Summary<'a> {
    pub keys: u64,
    pub tagged_keys: u64,
    pub keys_with_notes: u64,
    pub slots: usize,
    /// Whether one multi-key command over all the keys is legal.
    pub same_slot: bool,
    pub proposal: Option<Proposal>,
    pub heaviest_slots: Vec<HeavySlot<'a>>,
    pub heaviest_tags: Vec<HeavyTag<'a>>,
    pub cluster: Option<Cluster<'a>>,
    pub rebalance: Option<Change<'a>>,
}

#[derive(Serialize)]
pub(super) struct Proposal {
    pub tag: String,
    pub slot: u16,
    pub covers_all: bool,
    pub renames: Vec<Rename>,
}

#[derive(Serialize)]
pub(super) struct Rename {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Load {
    pub keys: u64,
    /// Of all the keys, from 0 to 1.
    pub share: f64,
}

#[derive(Serialize)]
pub(super) struct HeavySlot<'a> {
    pub slot: u16,
    pub node: Option<&'a str>,
    #[serde(flatten)]
    pub load: Load,
}

#[derive(Serialize)]
pub(super) struct HeavyTag<'a> {
    pub tag: String,
    #[serde(flatten)]
    pub place: HeavySlot<'a>,
    /// If not, there are at least this many keys.
    pub exact: bool,
    pub exceeds_fair_share: bool,
}

#[derive(Serialize)]
pub(super) struct Cluster<'a> {
    pub illustration: bool,
    /// The share of the keys that the strongest node would hold in a perfect spread.
    pub fair_share: f64,
    pub nodes: Vec<Node<'a>>,
    pub unowned: Slots,
    pub migrations: Vec<Migration<'a>>,
}

#[derive(Serialize)]
pub(super) struct Node<'a> {
    pub node: &'a str,
    #[serde(flatten)]
    pub held: Slots,
}

/// Some slots, and the keys in them.
#[derive(Serialize)]
pub(super) struct Slots {
    pub slots: usize,
    pub ranges: Vec<[u16; 2]>,
    #[serde(flatten)]
    pub load: Load,
    #[serde(skip)]
    pub description: String,
}

#[derive(Serialize)]
pub(super) struct Migration<'a> {
    pub slot: u16,
    pub from: &'a str,
    pub to: &'a str,
    pub keys: u64,
}

#[derive(Serialize)]
pub(super) struct Change<'a> {
    pub moved: Slots,
    pub transfers: Vec<Transfer<'a>>,
    /// As they would be afterwards.
    pub nodes: Vec<Node<'a>>,
}

#[derive(Serialize)]
pub(super) struct Transfer<'a> {
    pub from: &'a str,
    pub to: &'a str,
    #[serde(flatten)]
    pub moved: Slots,
}

impl<'a> Summary<'a> {
    pub fn new(keys: &Distribution, keys_with_notes: u64, options: SlotOptions<'a>) -> Summary<'a> {
        let used_slots = keys.used_slots();
        let cluster = options.topology.map(|topology| Cluster::new(topology, keys));
        let place = |slot, count| HeavySlot {
            slot,
            node: options.whereabouts(slot).owner,
            load: Load::new(count, keys),
        };
        let heaviest_tags = keys.heavy_tags().into_iter().take(options.top).map(|tag| {
            let place = place(tag.slot, tag.keys);
            let exceeds_fair_share = keys.keys >= MIN_KEYS_TO_RANK
                && tag.keys > 1
                && cluster.as_ref().is_some_and(|cluster| place.load.share > cluster.fair_share);
            HeavyTag { tag: text_of(tag.tag), place, exact: tag.is_exact, exceeds_fair_share }
        });
        let heaviest_slots = used_slots.iter().take(options.top);
        Summary {
            keys: keys.keys,
            tagged_keys: keys.tagged_keys,
            keys_with_notes,
            slots: used_slots.len(),
            same_slot: used_slots.len() <= 1,
            proposal: keys.tag_proposal().map(Proposal::new),
            heaviest_slots: heaviest_slots.map(|&(slot, count)| place(slot, count)).collect(),
            heaviest_tags: heaviest_tags.collect(),
            cluster,
            rebalance: options.rebalance.map(|plan| Change::new(plan, keys)),
        }
    }
}

impl Proposal {
    fn new(TagProposal { tag, renames, covers_all }: TagProposal) -> Proposal {
        let renames =
            renames.iter().map(|(from, to)| Rename { from: text_of(from), to: text_of(to) });
        Proposal {
            tag: text_of(&tag),
            slot: hash_slot(&tag),
            covers_all,
            renames: renames.collect(),
        }
    }
}

impl Load {
    fn new(count: u64, all: &Distribution) -> Load {
        Load { keys: count, share: count as f64 / all.keys.max(1) as f64 }
    }
}

impl Slots {
    fn new(slots: &[u16], keys: &Distribution) -> Slots {
        let ranges = SlotRange::covering(slots);
        Slots {
            slots: slots.len(),
            ranges: ranges.iter().map(|range| [range.first, range.last]).collect(),
            load: Load::new(keys.keys_in(slots), keys),
            description: SlotRange::describe(slots),
        }
    }
}

impl<'a> Cluster<'a> {
    fn new(topology: &'a Topology, keys: &Distribution) -> Cluster<'a> {
        let weights = || topology.nodes.iter().map(|node| f64::from(node.weight));
        let nodes = topology.nodes.iter().zip(topology.slots_by_node());
        let nodes =
            nodes.map(|(node, slots)| Node { node: &node.name, held: Slots::new(&slots, keys) });
        let migrations = topology.migrations.iter().map(|migration| Migration {
            slot: migration.slot,
            from: &migration.from,
            to: &migration.to,
            keys: keys.keys_in(&[migration.slot]),
        });
        Cluster {
            illustration: topology.is_illustration,
            fair_share: weights().fold(0.0, f64::max) / weights().sum::<f64>(),
            nodes: nodes.collect(),
            unowned: Slots::new(&topology.unowned_slots(), keys),
            migrations: migrations.collect(),
        }
    }
}

impl<'a> Change<'a> {
    fn new(plan: &'a Rebalance, keys: &Distribution) -> Change<'a> {
        let transfers = plan.transfers.iter().map(|transfer| Transfer {
            from: &plan.nodes[transfer.from].name,
            to: &plan.nodes[transfer.to].name,
            moved: Slots::new(&transfer.slots, keys),
        });
        let nodes = plan.nodes.iter().filter(|node| !node.slots_after.is_empty());
        let nodes =
            nodes.map(|node| Node { node: &node.name, held: Slots::new(&node.slots_after, keys) });
        Change {
            moved: Slots::new(&plan.moved_slots(), keys),
            transfers: transfers.collect(),
            nodes: nodes.collect(),
        }
    }
}
