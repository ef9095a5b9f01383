//! Conditions, as binary decision diagrams: equal conditions are equal values, and an impossible
//! one is `FALSE`.

use rustc_hash::FxHashMap;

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

const MAX_WORK: usize = 400_000;

#[derive(Default)]
pub struct Guards {
    decisions: Vec<Decision>,
    known: FxHashMap<Decision, Guard>,
    selections: FxHashMap<[Guard; 3], Guard>,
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

    /// Once this holds, new guards mean nothing and no fault may be reported.
    pub fn overflowed(&self) -> bool {
        self.selections.len() > MAX_WORK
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
        let operands = [test, then, otherwise];
        if let Some(&known) = self.selections.get(&operands) {
            return known;
        }
        let tops = operands.map(|guard| self.decision(guard));
        let atom = tops.iter().flatten().map(|top| top.atom).max().unwrap_or_default();
        let mut branch = |side: fn(Decision) -> Guard| {
            let [a, b, c] =
                [0, 1, 2].map(|i| tops[i].filter(|top| top.atom == atom).map_or(operands[i], side));
            self.select(a, b, c)
        };
        let decision =
            Decision { atom, then: branch(|top| top.then), otherwise: branch(|top| top.otherwise) };
        let guard = self.decide(decision);
        self.selections.insert(operands, guard);
        guard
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
