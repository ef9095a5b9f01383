//! Conditions, as binary decision diagrams: equal conditions are equal values, and an impossible
//! one is `FALSE`.

use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Guard(u32);

impl Guard {
    pub const FALSE: Guard = Guard(0);
    pub const TRUE: Guard = Guard(1);

    pub fn of(holds: bool) -> Guard {
        Guard(holds.into())
    }
}

/// Later atoms stand nearer the top, so that adding a test to a long path is one step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Decision {
    pub atom: u32,
    pub then: Guard,
    pub otherwise: Guard,
}

const MAX_WORK: usize = 200_000;

#[derive(Default)]
pub struct Guards {
    decisions: Vec<Decision>,
    known: FxHashMap<Decision, Guard>,
    selections: FxHashMap<(Guard, Guard, Guard), Guard>,
    disjoint: FxHashSet<(Guard, Guard)>,
    atoms: u32,
}

impl Guards {
    pub fn atom(&mut self) -> Guard {
        self.atoms += 1;
        self.decide(Decision { atom: self.atoms, then: Guard::TRUE, otherwise: Guard::FALSE })
    }

    pub fn decision(&self, guard: Guard) -> Option<Decision> {
        guard.0.checked_sub(2).map(|index| self.decisions[index as usize])
    }

    pub fn work(&self) -> usize {
        self.selections.len() + self.disjoint.len()
    }

    /// Once this holds, new guards mean nothing and no fault may be reported.
    pub fn overflowed(&self) -> bool {
        self.work() > MAX_WORK
    }

    pub fn decide(&mut self, decision: Decision) -> Guard {
        if decision.then == decision.otherwise {
            return decision.then;
        }
        *self.known.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            Guard(self.decisions.len() as u32 + 1)
        })
    }

    fn top(&self, guard: Guard) -> u32 {
        self.decision(guard).map_or(0, |decision| decision.atom)
    }

    /// The guard where `atom`, which is not below its top, holds and where it does not.
    fn sides(&self, guard: Guard, atom: u32) -> (Guard, Guard) {
        match self.decision(guard) {
            Some(decision) if decision.atom == atom => (decision.then, decision.otherwise),
            _ => (guard, guard),
        }
    }

    /// If `test`, `then`, else `otherwise`.
    pub fn select(&mut self, test: Guard, then: Guard, otherwise: Guard) -> Guard {
        match (test, then, otherwise) {
            (Guard::TRUE, ..) => return then,
            (Guard::FALSE, ..) => return otherwise,
            (_, Guard::TRUE, Guard::FALSE) => return test,
            _ if then == otherwise => return then,
            _ if self.overflowed() => return test,
            _ => {}
        }
        let operands = (test, then, otherwise);
        if let Some(&known) = self.selections.get(&operands) {
            return known;
        }
        let atom = self.top(test).max(self.top(then)).max(self.top(otherwise));
        let (a, b, c) =
            (self.sides(test, atom), self.sides(then, atom), self.sides(otherwise, atom));
        let decision = Decision {
            atom,
            then: self.select(a.0, b.0, c.0),
            otherwise: self.select(a.1, b.1, c.1),
        };
        let guard = self.decide(decision);
        self.selections.insert(operands, guard);
        guard
    }

    /// Whether both can hold. It is asked far more often than any other, so it builds nothing.
    pub fn overlap(&mut self, a: Guard, b: Guard) -> bool {
        if a == Guard::FALSE || b == Guard::FALSE {
            return false;
        }
        if a == Guard::TRUE || b == Guard::TRUE || a == b || self.overflowed() {
            return true;
        }
        if self.disjoint.contains(&(a, b)) {
            return false;
        }
        let atom = self.top(a).max(self.top(b));
        let (first, second) = (self.sides(a, atom), self.sides(b, atom));
        self.overlap(first.0, second.0)
            || self.overlap(first.1, second.1)
            || !self.disjoint.insert((a, b))
    }

    pub fn not(&mut self, guard: Guard) -> Guard {
        self.select(guard, Guard::FALSE, Guard::TRUE)
    }

    pub fn and(&mut self, a: Guard, b: Guard) -> Guard {
        if a == b { a } else { self.select(a, b, Guard::FALSE) }
    }

    pub fn and_not(&mut self, a: Guard, b: Guard) -> Guard {
        if a == b { Guard::FALSE } else { self.select(b, Guard::FALSE, a) }
    }

    pub fn or(&mut self, a: Guard, b: Guard) -> Guard {
        if a == b { a } else { self.select(a, Guard::TRUE, b) }
    }

    pub fn implies(&mut self, a: Guard, b: Guard) -> bool {
        self.and_not(a, b) == Guard::FALSE
    }
}
