//! Made-up clusters, for when there is no real one to ask.

use super::{Node, Topology};
use crate::SLOT_COUNT;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SplitError {
    #[error("a cluster has from 1 to 16384 primaries, not {0}")]
    NodeCount(usize),
    #[error("a weight must be from 0.001 to 1000000, not {0}")]
    Weight(f32),
}

impl Topology {
    /// One range of slots for each weight. Equal weights give the split of
    /// `redis-cli --cluster create`, which rounds a running total kept in single precision.
    pub fn split(weights: &[f32]) -> Result<Topology, SplitError> {
        let slot_count = usize::from(SLOT_COUNT);
        if !(1..=slot_count).contains(&weights.len()) {
            return Err(SplitError::NodeCount(weights.len()));
        }
        if let Some(&weight) = weights.iter().find(|weight| !(1e-3..=1e6).contains(*weight)) {
            return Err(SplitError::Weight(weight));
        }
        let total_weight: f32 = weights.iter().sum();
        let mut owners = Vec::with_capacity(slot_count);
        let mut dealt = 0.0;
        for (node, weight) in (0..).zip(weights) {
            dealt += f32::from(SLOT_COUNT) * weight / total_weight;
            let nodes_left = weights.len() - usize::from(node) - 1;
            let end = if nodes_left == 0 { slot_count } else { dealt.round() as usize };
            // However light a node is, it gets a slot.
            owners.resize(end.clamp(owners.len() + 1, slot_count - nodes_left), Some(node));
        }
        let nodes = (1..).zip(weights).map(|(number, &weight): (u16, _)| Node {
            name: format!("node-{number}"),
            id: number.to_string(),
            weight,
        });
        Ok(Topology {
            nodes: nodes.collect(),
            migrations: Vec::new(),
            is_illustration: true,
            owners,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_slots(weights: &[f32]) -> Vec<u16> {
        let slots = Topology::split(weights).unwrap().slots_by_node();
        slots.iter().map(|slots| *slots.last().unwrap()).collect()
    }

    /// The figures are what `redis-cli --cluster create` 8.8 printed.
    #[test]
    fn equal_weights_split_as_redis_cli_does() {
        assert_eq!(last_slots(&[1.0; 3]), [5460, 10922, 16383]);
        assert_eq!(last_slots(&[1.0; 5]), [3276, 6553, 9829, 13106, 16383]);
        assert_eq!(last_slots(&[1.0; 7]), [2340, 4680, 7021, 9361, 11702, 14042, 16383]);
        assert_eq!(last_slots(&[1.0; 37])[17..22], [7970, 8412, 8855, 9298, 9741]);
    }

    #[test]
    fn a_stronger_node_gets_more_slots() {
        assert_eq!(last_slots(&[2.0, 1.0, 1.0]), [8191, 12287, 16383]);
    }

    #[test]
    fn every_node_gets_a_slot() {
        assert_eq!(last_slots(&[0.001, 1e6, 0.001]), [0, 16382, 16383]);
        assert_eq!(last_slots(&[1.0; 16383]).len(), 16383);
    }

    #[test]
    fn impossible_clusters_are_refused() {
        assert_eq!(Topology::split(&[]).unwrap_err(), SplitError::NodeCount(0));
        assert_eq!(Topology::split(&[1.0, 0.0]).unwrap_err(), SplitError::Weight(0.0));
        assert!(Topology::split(&[f32::NAN]).is_err());
    }
}
