//! Whether guards can really hold together, with aliases and deferred tests looked through.
//!
//! Substituting every such atom would cost far more than the answer needs. So this seeks one way for
//! the guards to hold, follows only the atoms on that way, and substitutes only those that object.

use rustc_hash::{FxHashMap, FxHashSet};

use super::guard::Guards;
use super::{Guard, Machine};

/// The steps that the questions about one call may take.
pub const PROOF_BUDGET: usize = 20_000;

/// Values for some atoms.
#[derive(Default)]
struct Way {
    chosen: FxHashMap<u32, bool>,
    /// Those whose meaning has not been looked at.
    unfollowed: Vec<u32>,
    /// The guards that these values rule out.
    failed: FxHashSet<Guard>,
    steps: usize,
}

impl Way {
    /// Chooses further atoms so that `guard` holds, if those that are chosen allow it.
    fn extend(&mut self, guards: &Guards, guard: Guard) -> bool {
        let Some(decision) = guards.decision(guard) else { return guard == Guard::TRUE };
        if self.failed.contains(&guard) {
            return false;
        }
        self.steps += 1;
        let chosen = self.chosen.get(&decision.atom).copied();
        for (holds, side) in [(true, decision.then), (false, decision.otherwise)] {
            if chosen != Some(!holds) && self.extend(guards, side) {
                if self.chosen.insert(decision.atom, holds).is_none() {
                    self.unfollowed.push(decision.atom);
                }
                return true;
            }
        }
        self.failed.insert(guard);
        false
    }
}

impl Machine<'_> {
    /// Whether a guard is shown to be able to hold on the current path.
    pub fn is_feasible(&mut self, guard: Guard) -> bool {
        self.can_all_hold(&[self.here.path, guard]) == Some(true)
    }

    /// `None` if they are too tangled to tell.
    pub fn can_all_hold(&mut self, guards: &[Guard]) -> Option<bool> {
        let mut needed = Guard::TRUE;
        while needed != Guard::FALSE {
            let mut way = Way::default();
            let objection = self.objection(&mut way, needed, guards);
            self.proof_budget = self.proof_budget.saturating_sub(way.steps);
            let operands = match objection {
                None => return Some(true),
                Some(_) if self.proof_budget == 0 => return None,
                Some(operands) => operands,
            };
            let condition = self.guards.select_exactly(operands, &mut self.proof_budget)?;
            let both = [condition, needed, Guard::FALSE];
            needed = self.guards.select_exactly(both, &mut self.proof_budget)?;
        }
        Some(false)
    }

    /// Takes one way for `needed` to hold, and gives the first condition that this cannot also meet,
    /// as the operands of a selection.
    fn objection(&mut self, way: &mut Way, needed: Guard, guards: &[Guard]) -> Option<[Guard; 3]> {
        let mut guards = std::iter::once(&needed).chain(guards);
        if let Some(&unmet) = guards.find(|&&guard| !way.extend(&self.guards, guard)) {
            return Some([Guard::TRUE, unmet, unmet]);
        }
        while let Some(atom) = way.unfollowed.pop() {
            if let Some(meaning) = self.meaning_of(atom)
                && !way.extend(&self.guards, meaning.being(way.chosen[&atom]))
            {
                return Some([self.guards.holds(atom), meaning, !meaning]);
            }
        }
        None
    }

    pub(super) fn meaning_of(&mut self, atom: u32) -> Option<Guard> {
        self.guards.behind(atom).or_else(|| self.step(|machine| machine.settle_atom(atom, true))?)
    }
}
