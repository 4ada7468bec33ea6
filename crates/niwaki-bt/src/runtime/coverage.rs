//! Records the branches that a runner has taken.
//!
//! The record is the runner's own copy of the jump table, with a flag in each entry. So one read tells
//! whether a branch is new, where it leads and, in most cases, which leaf is there.

use crate::runtime::program::{Address, Code, Jump};
use crate::runtime::trace::Branch;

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
