//! Compiles a tree to a flat branching state machine.
//!
//! Where control goes after a node succeeds or fails is known from the node's place in the tree, so
//! sequences, selectors, `non` and `until_fails` need no code: they become the jump targets of their
//! leaves. Only counted loops keep state. Nodes are compiled last to first, targets before sources.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::formula::{BELOW, head, is_comparison};
use crate::vocabulary::Entry;
use crate::{CompileError, Formula, LeafKind, Node, Tree, Vocabulary};

/// An index into the instructions.
pub(crate) type Address = u32;

/// The address of [`Instruction::Finish`], which is also where a fresh runner stands.
pub(crate) const FINISH: Address = 0;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Instruction {
    Leaf {
        leaf: u32,
        /// An index into [`Code::arguments`].
        args: u32,
        on_success: Address,
        on_failure: Address,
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
    /// The root has ended.
    Finish,
}

#[derive(Debug)]
pub(crate) struct Code {
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) entry: Address,
    /// The leaves' argument lists. The first is the empty one.
    pub(crate) arguments: Vec<Vec<f64>>,
    /// For each of those lists, what is added to its numbers. Most have nothing.
    pub(crate) terms: Vec<Vec<Term>>,
    /// The number of loop counters: loops at the same nesting depth share one.
    pub(crate) slots: usize,
    /// For each instruction, the pre-order index of its node in the tree.
    pub(crate) origins: Vec<u32>,
    used: Vec<bool>,
    /// For each instruction that is an action or a request, the bit of its block; else 0.
    pub(crate) block_bits: Vec<u64>,
    /// For each instruction, what it does, in a form that can be compared between programs.
    pub(crate) signatures: Vec<u64>,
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
        vocabulary.measure(tree.root())?;
        let mut compiler = Compiler {
            vocabulary,
            code: Code {
                instructions: vec![Instruction::Finish],
                entry: FINISH,
                arguments: vec![Vec::new()],
                terms: vec![Vec::new()],
                slots: 0,
                origins: vec![0],
                block_bits: Vec::new(),
                signatures: Vec::new(),
                used: vec![false; vocabulary.leaves().len()],
            },
        };
        let root = Place {
            on_success: FINISH,
            on_failure: FINISH,
            slot: 0,
            label: Address::MAX,
            origin: 0,
            inlined: false,
        };
        compiler.code.entry = compiler.node(tree.root(), root)?;
        let mut code = compiler.code;
        code.block_bits = block_bits(&code, tree, vocabulary);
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

/// What an instruction does, with its kind in the low three bits. Only arguments are hashed.
fn signature(code: &Code, instruction: Instruction) -> u64 {
    match instruction {
        Instruction::Leaf { leaf, args: 0, .. } => u64::from(leaf) << 3 | 1,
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
        Instruction::Finish => 0,
    }
}

/// See [`Code::block_bits`]. Blocks past the 64th share the last bit.
fn block_bits(code: &Code, tree: &Tree, vocabulary: &Vocabulary) -> Vec<u64> {
    let mut end = tree.size() - tree.blocks().iter().map(Node::size).sum::<usize>();
    let ends = tree.blocks().iter().map(|block| {
        end += block.size();
        end
    });
    let ends: Vec<usize> = ends.collect();
    let bit = |(instruction, &origin): (&Instruction, &u32)| match *instruction {
        Instruction::Leaf { leaf, .. }
            if vocabulary.leaves()[leaf as usize].kind() != LeafKind::Condition =>
        {
            1 << ends.partition_point(|&end| end <= origin as usize).min(63)
        }
        _ => 0,
    };
    code.instructions
        .iter()
        .zip(&code.origins)
        .map(bit)
        .collect()
}

/// What a node needs to know of its surroundings.
#[derive(Clone, Copy)]
struct Place {
    on_success: Address,
    on_failure: Address,
    /// The first counter that no enclosing loop holds.
    slot: u32,
    /// A stand-in address that no enclosing `until_fails` holds.
    label: Address,
    /// The node's pre-order index, or inside a sub-tree that of the sub-tree's name.
    origin: u32,
    inlined: bool,
}

impl Place {
    /// The place of a descendant `offset` nodes later in pre-order.
    fn below(self, offset: usize, on_success: Address, on_failure: Address) -> Self {
        Self {
            on_success,
            on_failure,
            origin: self.origin + if self.inlined { 0 } else { offset as u32 },
            ..self
        }
    }
}

struct Compiler<'a> {
    vocabulary: &'a Vocabulary,
    code: Code,
}

impl Compiler<'_> {
    /// Compiles a node and returns the address at which it starts.
    fn node(&mut self, node: &Node, place: Place) -> Result<Address, CompileError> {
        let (success, failure) = (place.on_success, place.on_failure);
        match node {
            Node::Sequence(children) => self.chain(children, success, |offset, next| {
                place.below(offset, next, failure)
            }),
            Node::Selector(children) => self.chain(children, failure, |offset, next| {
                place.below(offset, success, next)
            }),
            Node::Non(child) => self.node(child, place.below(1, failure, success)),
            Node::Loop(times, child) => self.counted(*times, child, place, success, None),
            Node::UntilFailsLimited(times, child) => {
                self.counted(*times, child, place, failure, Some(failure))
            }
            Node::UntilFails(child) => self.until_fails(child, place),
            Node::Named { name, args } if head(name) == name && !is_comparison(name) => {
                self.named(name, args, Vec::new(), place)
            }
            Node::Named { .. } => self.formula(Formula::of(node).expect("it is a name"), place),
        }
    }

    /// Compiles children so that each leads to the next, and the last to `end`.
    fn chain(
        &mut self,
        children: &[Node],
        end: Address,
        place: impl Fn(usize, Address) -> Place,
    ) -> Result<Address, CompileError> {
        let sizes: Vec<usize> = children.iter().map(Node::size).collect();
        let mut offset = 1 + sizes.iter().sum::<usize>();
        let mut next = end;
        for (child, size) in children.iter().zip(sizes).rev() {
            offset -= size;
            next = self.node(child, place(offset, next))?;
        }
        Ok(next)
    }

    /// A loop that goes to `done` after its last round, and to `on_failure`, if any, when a round fails.
    fn counted(
        &mut self,
        times: u32,
        child: &Node,
        place: Place,
        done: Address,
        on_failure: Option<Address>,
    ) -> Result<Address, CompileError> {
        let slot = self.claim_slot(place);
        let step = self.emit(Instruction::Finish, place);
        let inside = Place {
            slot: slot + 1,
            ..place.below(1, step, on_failure.unwrap_or(step))
        };
        let body = self.node(child, inside)?;
        self.code.instructions[step as usize] = Instruction::LoopStep { slot, body, done };
        Ok(match times {
            0 => done,
            _ => self.emit(Instruction::LoopStart { slot, times, body }, place),
        })
    }

    /// The child's success leads to its own start, so that is a label until the start is known.
    fn until_fails(&mut self, child: &Node, place: Place) -> Result<Address, CompileError> {
        let first = self.code.instructions.len();
        let inside = Place {
            label: place.label - 1,
            ..place.below(1, place.label, place.on_failure)
        };
        let mut start = self.node(child, inside)?;
        if start == place.label {
            // The child succeeds without running anything: spin on the spot.
            start = self.code.instructions.len() as Address;
            let (slot, body, done) = (self.claim_slot(place), start, start);
            self.emit(Instruction::LoopStep { slot, body, done }, place);
        }
        let patch = |target: &mut Address| {
            if *target == place.label {
                *target = start;
            }
        };
        for instruction in &mut self.code.instructions[first..] {
            match instruction {
                Instruction::Leaf {
                    on_success: a,
                    on_failure: b,
                    ..
                }
                | Instruction::LoopStep {
                    body: a, done: b, ..
                } => {
                    patch(a);
                    patch(b);
                }
                Instruction::LoopStart { body, .. } => patch(body),
                Instruction::Finish => {}
            }
        }
        Ok(start)
    }

    /// `<` is compiled as `>` with every sign turned, which is exact.
    fn formula(&mut self, leaf: Formula, place: Place) -> Result<Address, CompileError> {
        let (sign, mut terms) = (if leaf.name == BELOW { -1.0 } else { 1.0 }, Vec::new());
        for (argument, sum) in leaf.sums.iter().enumerate() {
            for (weight, name) in &sum.terms {
                let (measure, weight) = (self.vocabulary.resolve_measure(name)?, sign * weight);
                terms.push(Term {
                    argument,
                    measure,
                    weight,
                });
            }
        }
        let constants: Vec<_> = leaf.sums.iter().map(|sum| sign * sum.constant).collect();
        self.named(&leaf.name, &constants, terms, place)
    }

    fn named(
        &mut self,
        name: &str,
        args: &[f64],
        terms: Vec<Term>,
        place: Place,
    ) -> Result<Address, CompileError> {
        let leaf = match self.vocabulary.resolve(name, args.len())? {
            Entry::Leaf(leaf) => leaf,
            Entry::Subtree(index) => {
                let inside = Place {
                    inlined: true,
                    ..place
                };
                return self.node(self.vocabulary.subtrees()[index].definition(), inside);
            }
        };
        self.code.used[leaf] = true;
        let mut list = 0;
        if !args.is_empty() {
            list = self.code.arguments.len();
            self.code.arguments.push(args.to_vec());
            self.code.terms.push(terms);
        }
        let instruction = Instruction::Leaf {
            leaf: leaf as u32,
            args: list as u32,
            on_success: place.on_success,
            on_failure: place.on_failure,
        };
        Ok(self.emit(instruction, place))
    }

    fn claim_slot(&mut self, place: Place) -> u32 {
        self.code.slots = self.code.slots.max(place.slot as usize + 1);
        place.slot
    }

    fn emit(&mut self, instruction: Instruction, place: Place) -> Address {
        self.code.instructions.push(instruction);
        self.code.origins.push(place.origin);
        (self.code.instructions.len() - 1) as Address
    }
}
