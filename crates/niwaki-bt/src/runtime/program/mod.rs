//! A compiled tree: a flat list of instructions, each with at most two ways out.
//!
//! [`compiler`] explains how nodes become instructions. [`jump`] packs the targets into the table
//! that the interpreter reads.

mod arguments;
mod compiler;
mod jump;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use self::arguments::Argument;
pub(crate) use self::arguments::Remembered;
pub use self::arguments::Sense;
use self::compiler::{Compiler, Context};
pub(crate) use self::jump::{Hint, Jump};
use super::state::Operation;
use crate::syntax::{MAX_NODES, Tree};
use crate::vocabulary::{CompileError, Leaf, LeafKind, Vocabulary};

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

/// What is done at an address. That chooses the first or the second of its two [jumps](Code::jumps).
#[derive(Debug, Clone, Copy)]
pub(crate) enum Instruction {
    /// Calls one of the game's leaves, and takes the second way if that fails.
    Leaf {
        leaf: u32,
        /// An index into [`Code::arguments`].
        args: u32,
        /// If so, its success leads to its [`Instruction::Pause`].
        is_interruptible: bool,
    },
    /// Sets a counter and enters the loop.
    LoopStart { slot: u32, times: u32 },
    /// Counts one round, and takes the second way after the last.
    LoopStep { slot: u32 },
    /// Follows an interruptible leaf. It takes the second way, to the retests, if the tick starts here.
    Pause,
    /// Runs a reactive node's children again. If that reaches the child `goal`, the tick goes on by
    /// the second way.
    Retest { goal: ReactiveChild },
    /// Starts a child of a reactive node, or ends the retest that has this child as its goal.
    EnterChild { child: ReactiveChild },
    /// Takes the second way, back to the leaf, if that was running.
    Resume,
    /// Executes one of [`Code::operations`], which chooses the way.
    Stateful { operation: u32 },
    /// The root has ended, and starts again.
    Finish,
}

/// Identifies a child of a reactive node among those that a tick can be inside.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ReactiveChild {
    /// How many reactive nodes the child is in. It is 0 for no child.
    pub(crate) depth: u32,
    pub(crate) index: u32,
}

impl ReactiveChild {
    pub(crate) const NONE: Self = Self { depth: 0, index: 0 };

    fn bits(self) -> u64 {
        u64::from(self.depth) << 32 | u64::from(self.index)
    }
}

impl Instruction {
    /// Whether it is a leaf that a reactive node can interrupt.
    #[inline]
    pub(crate) fn is_interruptible(&self) -> bool {
        matches!(
            self,
            Self::Leaf {
                is_interruptible: true,
                ..
            }
        )
    }
}

/// The instructions of a [`Program`], with the tables that go with them.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,

    /// For each [`Branch`](super::trace::Branch), where it leads.
    pub(crate) jumps: Vec<Jump>,
    /// The leaves' argument lists. The first is the empty one.
    pub(crate) arguments: Vec<Vec<f64>>,
    /// For each of those lists, the whole arguments, of which those are the constants.
    pub(crate) expressions: Vec<Vec<Argument>>,
    /// What `change` and `since` need worked out in every tick, each with the hash of its definition.
    pub(crate) remembered: Vec<(u64, Remembered)>,
    /// What the instructions of timers and chance do.
    pub(crate) operations: Vec<Operation>,
    /// The number of timers: each timeout and cooldown has its own.
    pub(crate) timers: usize,
    /// How many of the instructions are marks.
    pub(crate) marks: usize,
    /// Whether a running action can be halted.
    pub(crate) can_halt: bool,
    /// If so, for each leaf of the vocabulary, whether it is an action that cannot fail.
    pub(crate) always_acts: Vec<bool>,
    /// The number of loop counters: loops at the same nesting depth share one.
    pub(crate) slots: usize,
    /// For each instruction, the pre-order index of its node in the tree.
    pub(crate) origins: Vec<u32>,
    /// For each leaf of the vocabulary, whether the tree holds it.
    used: Vec<bool>,
    /// For each instruction that is an action or a request, the number of its block; else 64.
    blocks: Vec<u8>,
    /// For each instruction, its [`signature`].
    pub(crate) signatures: Vec<u64>,
}

impl Code {
    /// The bit of the block that holds an action or a request; else 0.
    #[inline]
    pub(crate) fn block_bit(&self, address: Address) -> u64 {
        1_u64.unbounded_shl(self.blocks[address as usize].into())
    }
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
        Self::compile_with(tree, vocabulary, false)
    }

    /// With marks it runs alike, and tells where each node starts and ends.
    pub(crate) fn compile_with(
        tree: &Tree,
        vocabulary: &Vocabulary,
        has_marks: bool,
    ) -> Result<Self, CompileError> {
        let vocabulary = &*tree.try_vocabulary(vocabulary)?;
        vocabulary.check_limits(tree.root())?;
        let mut compiler = Compiler {
            vocabulary,
            has_marks,
            interrupters: Vec::new(),
            exits: vec![[FINISH; 2]],
            code: Code {
                instructions: vec![Instruction::Finish],
                arguments: vec![Vec::new()],
                expressions: vec![Vec::new()],
                origins: vec![0],
                used: vec![false; vocabulary.leaves().len()],
                ..Code::default()
            },
        };
        let root = Context {
            on_success: FINISH,
            on_failure: FINISH,
            slot: 0,
            label: Address::MAX,
            depth: 0,
            origin: 0,
            inlined: false,
        };
        compiler.exits[FINISH as usize] = [compiler.node(tree.root(), root)?; 2];
        let mut code = compiler.code;
        if code.can_halt {
            let always_acts = |leaf: &Leaf| leaf.kind() == LeafKind::Action && !leaf.can_fail();
            code.always_acts = vocabulary.leaves().iter().map(always_acts).collect();
        }
        code.jumps = Jump::all(&code.instructions, &compiler.exits);
        code.blocks = blocks(&code, tree, vocabulary);
        let signatures = code.instructions.iter().map(|&one| signature(&code, one));
        code.signatures = signatures.collect();
        Ok(Self {
            code: Arc::new(code),
            is_forked: None,
        })
    }

    /// Whether it draws random numbers, and so depends on a runner's [seed](crate::Runner::with_seed).
    pub fn uses_chance(&self) -> bool {
        let draws =
            |it: &Operation| matches!(it, Operation::Chance { .. } | Operation::Shuffle { .. });
        self.code.operations.iter().any(draws)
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

/// Identifies what an instruction does, but not where it leads, so that instructions of different
/// programs can be compared. The kind is in the low three bits. Only arguments and operations are hashed.
fn signature(code: &Code, instruction: Instruction) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    match instruction {
        Instruction::Leaf { leaf, args: 0, .. } => plain_signature(leaf),
        Instruction::Leaf { leaf, args, .. } => {
            hasher.hash_one((leaf, &code.expressions[args as usize])) << 3 | 2
        }
        Instruction::Stateful { operation } => {
            hasher.hash_one(code.operations[operation as usize].bits()) << 3 | 7
        }
        Instruction::LoopStart { slot, times } => {
            (u64::from(slot) << 32 | u64::from(times)) << 3 | 3
        }
        Instruction::LoopStep { slot } => u64::from(slot) << 3 | 4,
        Instruction::Retest { goal } => goal.bits() << 3 | 5,
        Instruction::EnterChild { child } => child.bits() << 3 | 6,
        Instruction::Pause => 7,
        Instruction::Resume => 1 << 3 | 7,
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
