//! Compiles a tree to a flat branching state machine.
//!
//! Where control goes after a node succeeds or fails is known from the node's place in the tree, so
//! sequences, selectors, `non` and `until_fails` need no code: they become the jump targets of their
//! leaves. Only counted loops keep state. Nodes are compiled last to first, targets before sources.
//!
//! A leaf below a reactive node, past its first child, is *watched*. The tick after it has acted starts
//! at its `Pause`, which leads through a `Retest` for each such node, outermost first, to its `Resume`.
//! A `Retest` runs the node's children from the first up to the `Gate` of the one with the leaf in it.
//! A tick that never gets there has halted the leaf.

mod compiler;
mod jump;

use crate::syntax::{Expr, Relation};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use self::compiler::{Compiler, Place};
pub(crate) use self::jump::{Hint, Jump};
use crate::syntax::Node;
use crate::vocabulary::Entry;
use crate::{CompileError, LeafKind, MAX_NODES, Tree, Vocabulary};

/// An index into the instructions.
pub(crate) type Address = u32;

/// The address of [`Instruction::Finish`], which is also where a fresh runner stands.
pub(crate) const FINISH: Address = 0;

/// Only a large tree of deeply nested reactive nodes needs more.
const MAX_INSTRUCTIONS: usize = 16 * MAX_NODES;
const _: () = assert!(
    MAX_INSTRUCTIONS < 1 << 24,
    "a jump has 24 bits for an address"
);

#[derive(Debug, Clone, Copy)]
pub(crate) enum Instruction {
    Leaf {
        leaf: u32,
        /// An index into [`Code::arguments`].
        args: u32,
        on_success: Address,
        on_failure: Address,
        /// If so, `on_success` is its [`Instruction::Pause`].
        is_watched: bool,
    },
    /// Sets a counter and enters the loop.
    LoopStart {
        slot: u32,
        times: u32,
        body: Address,
    },
    /// Counts one round, and leaves the loop after the last.
    LoopStep {
        slot: u32,
        body: Address,
        done: Address,
    },
    /// Leads to `retest` if the tick starts here, and else `onward`.
    Pause { onward: Address, retest: Address },
    /// Runs `body`. If that gets to the gate `goal`, the tick goes on at `then`.
    Retest {
        goal: Door,
        body: Address,
        then: Address,
    },
    /// Stands before each child of a reactive node.
    Gate { door: Door, body: Address },
    /// Calls `leaf` again if it was running, and else goes `onward`.
    Resume { onward: Address, leaf: Address },
    /// The root has ended.
    Finish,
}

/// Names a child of a reactive node.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Door {
    /// How many reactive nodes the child is in. It is 0 for no child.
    pub(crate) depth: u32,
    pub(crate) child: u32,
}

impl Door {
    pub(crate) const NONE: Self = Self { depth: 0, child: 0 };

    fn bits(self) -> u64 {
        u64::from(self.depth) << 32 | u64::from(self.child)
    }
}

impl Instruction {
    /// Whether it is a watched leaf.
    #[inline]
    pub(crate) fn is_watched(&self) -> bool {
        matches!(
            self,
            Self::Leaf {
                is_watched: true,
                ..
            }
        )
    }

    /// Where it can lead. One with a single way out has that first.
    fn exits_mut(&mut self) -> [Option<&mut Address>; 2] {
        match self {
            Self::Leaf {
                on_success: first,
                on_failure: second,
                ..
            }
            | Self::LoopStep {
                body: first,
                done: second,
                ..
            }
            | Self::Pause {
                onward: first,
                retest: second,
            }
            | Self::Retest {
                body: first,
                then: second,
                ..
            }
            | Self::Resume {
                onward: first,
                leaf: second,
            } => [Some(first), Some(second)],
            Self::LoopStart { body, .. } | Self::Gate { body, .. } => [Some(body), None],
            Self::Finish => [None, None],
        }
    }
}

#[derive(Debug)]
pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) entry: Address,
    /// For each [`Branch`](crate::trail::Branch), where it leads.
    pub(crate) jumps: Vec<Jump>,
    /// The leaves' argument lists. The first is the empty one.
    pub(crate) arguments: Vec<Vec<f64>>,
    /// For each of those lists, what is added to its numbers. Most have nothing.
    pub(crate) terms: Vec<Vec<Term>>,
    /// The number of loop counters: loops at the same nesting depth share one.
    pub(crate) slots: usize,
    /// For each instruction, the pre-order index of its node in the tree.
    pub(crate) origins: Vec<u32>,
    used: Vec<bool>,
    /// For each instruction that is an action or a request, the number of its block; else 64.
    blocks: Vec<u8>,
    /// For each instruction, what it does, in a form that can be compared between programs.
    pub(crate) signatures: Vec<u64>,
}

impl Code {
    /// The bit of the block that holds an action or a request; else 0.
    #[inline]
    pub(crate) fn block_bit(&self, address: Address) -> u64 {
        1_u64.unbounded_shl(self.blocks[address as usize].into())
    }
}

/// A measure's part in one argument of a leaf.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Term {
    pub(crate) argument: usize,
    pub(crate) measure: usize,
    pub(crate) weight: f64,
}

/// A compiled tree. It is immutable, and clones share it.
#[derive(Debug, Clone)]
pub struct Program {
    pub(crate) code: Arc<Code>,
    /// In a runner's copy: whether another runner has been made from that runner or this copy.
    pub(crate) is_forked: Option<Arc<AtomicBool>>,
}

impl Program {
    /// Resolves the tree's names and inlines its sub-trees.
    pub fn compile(tree: &Tree, vocabulary: &Vocabulary) -> Result<Self, CompileError> {
        let vocabulary = &*tree.try_vocabulary(vocabulary)?;
        vocabulary.measure(tree.root_node())?;
        let mut compiler = Compiler {
            vocabulary,
            watchers: Vec::new(),
            code: Code {
                instructions: vec![Instruction::Finish],
                entry: FINISH,
                jumps: Vec::new(),
                arguments: vec![Vec::new()],
                terms: vec![Vec::new()],
                slots: 0,
                origins: vec![0],
                blocks: Vec::new(),
                signatures: Vec::new(),
                used: vec![false; vocabulary.leaves().len()],
            },
        };
        let root = Place {
            on_success: FINISH,
            on_failure: FINISH,
            slot: 0,
            label: Address::MAX,
            depth: 0,
            origin: 0,
            inlined: false,
        };
        compiler.code.entry = compiler.node(tree.root_node(), root)?;
        let mut code = compiler.code;
        code.jumps = Jump::all(&code);
        code.blocks = blocks(&code, tree, vocabulary);
        let signatures = code.instructions.iter().map(|&one| signature(&code, one));
        code.signatures = signatures.collect();
        Ok(Self {
            code: Arc::new(code),
            is_forked: None,
        })
    }

    /// Whether the tree or one of its sub-trees holds the leaf with this number.
    pub fn uses(&self, leaf: usize) -> bool {
        self.code.used.get(leaf).is_some_and(|&used| used)
    }
}

/// The [`signature`] of a leaf without arguments.
#[inline(always)]
pub(crate) fn plain_signature(leaf: u32) -> u64 {
    u64::from(leaf) << 3 | 1
}

/// What an instruction does, with its kind in the low three bits. Only arguments are hashed.
fn signature(code: &Code, instruction: Instruction) -> u64 {
    match instruction {
        Instruction::Leaf { leaf, args: 0, .. } => plain_signature(leaf),
        Instruction::Leaf { leaf, args, .. } => {
            let hasher = BuildHasherDefault::<DefaultHasher>::default();
            let terms = code.terms[args as usize]
                .iter()
                .fold(leaf.into(), |hash, it| {
                    hasher.hash_one((hash, it.argument, it.measure, it.weight.to_bits()))
                });
            code.arguments[args as usize]
                .iter()
                .fold(terms, |hash: u64, arg| {
                    hasher.hash_one((hash, arg.to_bits()))
                })
                << 3
                | 2
        }
        Instruction::LoopStart { slot, times, .. } => {
            (u64::from(slot) << 32 | u64::from(times)) << 3 | 3
        }
        Instruction::LoopStep { slot, .. } => u64::from(slot) << 3 | 4,
        Instruction::Retest { goal, .. } => goal.bits() << 3 | 5,
        Instruction::Gate { door, .. } => door.bits() << 3 | 6,
        Instruction::Pause { .. } => 7,
        Instruction::Resume { .. } => 1 << 3 | 7,
        Instruction::Finish => 0,
    }
}

/// See [`Code::blocks`]. Blocks past the 64th share the last number.
fn blocks(code: &Code, tree: &Tree, vocabulary: &Vocabulary) -> Vec<u8> {
    let ends: Vec<usize> = tree.block_ends().collect();
    let block = |(instruction, &origin): (&Instruction, &u32)| match *instruction {
        Instruction::Leaf { leaf, .. }
            if vocabulary.leaves()[leaf as usize].kind() != LeafKind::Condition =>
        {
            ends.partition_point(|&end| end <= origin as usize).min(63) as u8
        }
        _ => 64,
    };
    code.instructions
        .iter()
        .zip(&code.origins)
        .map(block)
        .collect()
}
