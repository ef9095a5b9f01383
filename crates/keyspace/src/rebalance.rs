//! The fewest slots that must move for a cluster to be balanced after nodes join or leave.

use crate::{SLOT_COUNT, Topology};

#[derive(Clone, Debug)]
pub struct Rebalance {
    /// The topology's nodes in their order, then the new ones.
    pub nodes: Vec<NodeChange>,
    pub transfers: Vec<Transfer>,
    /// For each slot that moves, an index into `nodes`.
    destinations: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
pub struct NodeChange {
    pub name: String,
    pub slots_before: Vec<u16>,
    pub slots_after: Vec<u16>,
}

/// `from` and `to` index [`Rebalance::nodes`].
#[derive(Clone, Debug)]
pub struct Transfer {
    pub from: usize,
    pub to: usize,
    pub slots: Vec<u16>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RebalanceError {
    #[error("there is no primary `{wanted}` to remove; the primaries are {known}")]
    UnknownNode { wanted: String, known: String },
    #[error("a cluster has from 1 to 16384 primaries, and this change would leave {0}")]
    NodeCount(usize),
}

impl Rebalance {
    /// Nodes are removed by name or ID. A new node has weight 1.
    pub fn plan(
        topology: &Topology,
        added: u16,
        removed: &[String],
    ) -> Result<Rebalance, RebalanceError> {
        let weights = weights_after(topology, added, removed)?;
        let old_names = topology.nodes.iter().map(|node| node.name.clone());
        let names = old_names.chain((1..=added).map(|number| format!("new-{number}")));
        let mut before = topology.slots_by_node();
        before.resize(weights.len(), Vec::new());
        let targets = balanced_counts(&weights, &before);

        // Like `redis-cli --cluster rebalance`, a node gives up its lowest slots.
        let mut after = before.clone();
        let mut spare = Vec::new();
        for (node, slots) in after.iter_mut().enumerate() {
            let excess = slots.len().saturating_sub(targets[node]);
            spare.extend(slots.drain(..excess).map(|slot| (node, slot)));
        }
        let mut spare = spare.into_iter();
        let mut transfers = Vec::new();
        let mut destinations = vec![None; usize::from(SLOT_COUNT)];
        for (to, slots) in after.iter_mut().enumerate() {
            let taken: Vec<_> = spare.by_ref().take(targets[to] - slots.len()).collect();
            for run in taken.chunk_by(|a, b| a.0 == b.0) {
                let moved: Vec<u16> = run.iter().map(|&(_, slot)| slot).collect();
                moved.iter().for_each(|&slot| destinations[usize::from(slot)] = Some(to));
                slots.extend(&moved);
                transfers.push(Transfer { from: run[0].0, to, slots: moved });
            }
            slots.sort_unstable();
        }
        let nodes = names.zip(before).zip(after).map(|((name, slots_before), slots_after)| {
            NodeChange { name, slots_before, slots_after }
        });
        Ok(Rebalance { nodes: nodes.collect(), transfers, destinations })
    }

    /// The name of the node that takes the slot, if it moves.
    pub fn destination(&self, slot: u16) -> Option<&str> {
        self.destinations[usize::from(slot)].map(|node| self.nodes[node].name.as_str())
    }

    pub fn moved_slots(&self) -> Vec<u16> {
        (0..SLOT_COUNT).filter(|&slot| self.destination(slot).is_some()).collect()
    }
}

/// A removed node keeps its place, with weight 0.
fn weights_after(
    topology: &Topology,
    added: u16,
    removed: &[String],
) -> Result<Vec<f64>, RebalanceError> {
    let nodes = &topology.nodes;
    let mut weights: Vec<f64> = nodes.iter().map(|node| f64::from(node.weight)).collect();
    for wanted in removed {
        let found = nodes.iter().position(|node| node.name == *wanted || node.id == *wanted);
        let index = found.ok_or_else(|| {
            let names: Vec<&str> = nodes.iter().map(|node| node.name.as_str()).collect();
            RebalanceError::UnknownNode { wanted: wanted.clone(), known: names.join(", ") }
        })?;
        weights[index] = 0.0;
    }
    weights.resize(nodes.len() + usize::from(added), 1.0);
    let left = weights.iter().filter(|&&weight| weight > 0.0).count();
    if !(1..=usize::from(SLOT_COUNT)).contains(&left) {
        return Err(RebalanceError::NodeCount(left));
    }
    Ok(weights)
}

/// Each node's share, rounded up for those that have the extra slot already, so that it can stay.
fn balanced_counts(weights: &[f64], held: &[Vec<u16>]) -> Vec<usize> {
    let slot_count: usize = held.iter().map(Vec::len).sum();
    let total_weight: f64 = weights.iter().sum();
    let shares: Vec<f64> =
        weights.iter().map(|weight| slot_count as f64 * weight / total_weight).collect();
    let mut counts: Vec<usize> = shares.iter().map(|&share| share as usize).collect();
    let left_over = slot_count - counts.iter().sum::<usize>();
    let mut takers: Vec<usize> = (0..weights.len()).collect();
    takers.sort_by_key(|&node| (shares[node].fract() == 0.0, held[node].len() <= counts[node]));
    for node in takers.into_iter().take(left_over) {
        counts[node] += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(weights: &[f32], added: u16, removed: &[&str]) -> Result<Rebalance, RebalanceError> {
        let removed: Vec<String> = removed.iter().map(ToString::to_string).collect();
        Rebalance::plan(&Topology::split(weights).unwrap(), added, &removed)
    }

    fn sizes(plan: &Rebalance) -> Vec<usize> {
        plan.nodes.iter().map(|node| node.slots_after.len()).collect()
    }

    #[test]
    fn three_nodes_become_four() {
        let plan = plan(&[1.0; 3], 1, &[]).unwrap();
        assert_eq!((sizes(&plan), plan.moved_slots().len()), (vec![4096; 4], 4096));
    }

    #[test]
    fn three_nodes_become_two() {
        let plan = plan(&[1.0; 3], 0, &["node-2"]).unwrap();
        assert_eq!(sizes(&plan), [8192, 0, 8192]);
        assert_eq!(plan.moved_slots(), plan.nodes[1].slots_before);
    }

    #[test]
    fn weights_outlast_the_change() {
        assert_eq!(sizes(&plan(&[2.0, 1.0, 1.0], 1, &["3"]).unwrap()), [8192, 4096, 0, 4096]);
    }

    #[test]
    fn growing_an_even_cluster_moves_only_what_the_new_nodes_need() {
        for (count, added) in (1..40).flat_map(|count| (0..6).map(move |added| (count, added))) {
            let plan = plan(&vec![1.0; count], added, &[]).unwrap();
            let sizes = sizes(&plan);
            let share = 16384 / sizes.len();
            assert!(sizes.iter().all(|size| (share..=share + 1).contains(size)));
            let extra_for_new_nodes = (16384 % sizes.len()).saturating_sub(count);
            assert_eq!(plan.moved_slots().len(), share * usize::from(added) + extra_for_new_nodes);
        }
    }

    #[test]
    fn impossible_changes_are_refused() {
        assert_eq!(plan(&[1.0], 0, &["1"]).unwrap_err(), RebalanceError::NodeCount(0));
        let error = plan(&[1.0; 2], 0, &["node-9"]).unwrap_err().to_string();
        assert!(error.ends_with("the primaries are node-1, node-2"));
    }
}
