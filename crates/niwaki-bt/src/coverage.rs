//! The branches that a runner has taken. Its record of them is also its table of jumps, so one
//! read tells that a branch is not new, where it leads, and mostly which leaf stands there.

use crate::program::{Address, Code, Jump};
use crate::trail::Branch;

/// The branches that have been taken since the start of the episode.
#[derive(Debug, Clone)]
pub(crate) struct Coverage {
    jumps: Box<[Jump]>,
    /// In the order in which they were first taken.
    pub order: Vec<Branch>,
    /// A tick came near the limit of visits, which depends on the size of the whole program.
    pub near_limit: bool,
}

impl Coverage {
    pub fn new(code: &Code) -> Self {
        Self {
            jumps: code.jumps.as_slice().into(),
            order: Vec::with_capacity(code.jumps.len()),
            near_limit: false,
        }
    }

    /// Where the branches that were taken lead.
    pub fn reached(&self) -> impl Iterator<Item = Address> {
        let order = self.order.iter();
        order.map(|&branch| self.jumps[branch as usize].address())
    }

    /// The rounds of the loop that starts here, if it has a hint.
    #[inline(always)]
    pub fn times(&self, start: Address) -> u32 {
        self.jumps[2 * start as usize + 1].times()
    }

    /// Notes a branch, and gives where it leads.
    #[inline(always)]
    pub fn take(&mut self, branch: Branch) -> Jump {
        let jump = &mut self.jumps[branch as usize];
        if jump.is_new() {
            std::hint::cold_path();
            *jump = jump.taken();
            self.order.push(branch);
        }
        *jump
    }
}
