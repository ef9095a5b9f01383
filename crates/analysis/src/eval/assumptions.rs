//! What is taken to hold when a fault is judged: that the program is set up, and for a cluster.

use std::rc::Rc;

use super::{Frame, Guard, Machine};

#[derive(Default)]
pub struct Assumptions {
    /// Each with the call that it was made in. Of those from one call, any one is enough.
    likely: Vec<(Option<Rc<Frame>>, Guard)>,
    /// When the program refuses to go on, having found that it is on a cluster.
    refused: Guard,
}

impl Machine<'_> {
    pub(super) fn assume(&mut self, guard: Guard) {
        let frame = self.here.frame.clone();
        self.assumptions.likely.push((frame, guard));
    }

    /// Where the program chooses between a cluster client and another, whatever is set along with
    /// the first holds.
    pub fn assume_this_path(&mut self) {
        let Some(frame) = self.here.frame.clone() else { return self.assume(self.here.path) };
        let mut made = self.assumptions.likely.iter_mut();
        match made.find(|(own, _)| own.as_ref().is_some_and(|own| Rc::ptr_eq(own, &frame))) {
            Some((_, earlier)) => *earlier = self.guards.or(*earlier, self.here.path),
            None => self.assume(self.here.path),
        }
    }

    pub(super) fn note_refusal(&mut self) {
        self.assumptions.refused = self.guards.or(self.assumptions.refused, self.here.path);
    }

    /// Whether guards can hold along with the assumptions, or as many as agree with each other.
    pub fn can_hold_on_cluster(&mut self, guards: &[Guard]) -> Option<bool> {
        // Following the guards may be what runs the code that gives the assumptions.
        let answer = self.can_all_hold(guards);
        let mut assumed = Vec::new();
        for (_, guard) in self.assumptions.likely.clone() {
            assumed.push(guard);
            if answer != Some(true)
                || guard == Guard::TRUE
                || self.can_all_hold(&assumed) != Some(true)
            {
                assumed.pop();
            }
        }
        assumed.extend(Some(!self.assumptions.refused).filter(|&goes_on| goes_on != Guard::TRUE));
        if assumed.is_empty() { answer } else { self.can_all_hold(&[&assumed, guards].concat()) }
    }
}
