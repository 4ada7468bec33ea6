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

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::formula::{BELOW, head, is_comparison};
use crate::vocabulary::Entry;
use crate::{CompileError, Formula, LeafKind, MAX_NODES, Node, Tree, Vocabulary};

/// An index into the instructions.
pub(crate) type Address = u32;

/// The address of [`Instruction::Finish`], which is also where a fresh runner stands.
pub(crate) const FINISH: Address = 0;

/// Only a large tree of deeply nested reactive nodes needs more.
const MAX_INSTRUCTIONS: usize = 16 * MAX_NODES;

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
            watchers: Vec::new(),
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
            depth: 0,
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
        Instruction::Retest { goal, .. } => goal.bits() << 3 | 5,
        Instruction::Gate { door, .. } => door.bits() << 3 | 6,
        Instruction::Pause { .. } => 7,
        Instruction::Resume { .. } => 1 << 3 | 7,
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
    /// A stand-in address that no enclosing node holds.
    label: Address,
    /// How many reactive nodes it is in.
    depth: u32,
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
    /// For each reactive node that watches the present leaf: its child, and the label of its first.
    watchers: Vec<(Door, Address)>,
    code: Code,
}

impl Compiler<'_> {
    /// Compiles a node and returns the address at which it starts.
    fn node(&mut self, node: &Node, place: Place) -> Result<Address, CompileError> {
        let (success, failure) = (place.on_success, place.on_failure);
        match node {
            Node::Sequence(_) | Node::Selector(_) if node.is_reactive() => {
                self.reactive(node, place)
            }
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

    /// An earlier child runs while a later one is under way, so no two of them share a counter.
    fn reactive(&mut self, node: &Node, place: Place) -> Result<Address, CompileError> {
        let (first, is_sequence) = (
            self.code.instructions.len(),
            matches!(node, Node::Sequence(_)),
        );
        let (success, failure) = (place.on_success, place.on_failure);
        let (mut next, mut offset) = (if is_sequence { success } else { failure }, node.size());
        for (index, child) in node.children().iter().enumerate().rev() {
            offset -= child.size();
            let door = Door {
                depth: place.depth + 1,
                child: index as u32,
            };
            let inside = Place {
                slot: place.slot.max(self.code.slots as u32),
                label: place.label - 1,
                depth: door.depth,
                ..match is_sequence {
                    true => place.below(offset, next, failure),
                    false => place.below(offset, success, next),
                }
            };
            let outer = self.watchers.len();
            self.watchers
                .extend((index > 0).then_some((door, place.label)));
            let body = self.node(child, inside)?;
            self.watchers.truncate(outer);
            if index == 0 {
                self.patch(first, place.label, body);
            }
            next = self.emit(Instruction::Gate { door, body }, place);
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
        self.patch(first, place.label, start);
        Ok(start)
    }

    /// Puts `address` in place of `label`, in the instructions from `first` on.
    fn patch(&mut self, first: usize, label: Address, address: Address) {
        let exits = self.code.instructions[first..]
            .iter_mut()
            .flat_map(Instruction::exits_mut);
        exits
            .flatten()
            .filter(|exit| **exit == label)
            .for_each(|exit| *exit = address);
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
        let is_watched = !self.watchers.is_empty();
        let instruction = Instruction::Leaf {
            leaf: leaf as u32,
            args: list as u32,
            on_success: if is_watched {
                self.pause(place)?
            } else {
                place.on_success
            },
            on_failure: place.on_failure,
            is_watched,
        };
        Ok(self.emit(instruction, place))
    }

    /// Emits all that leads from a watched leaf back to it. The leaf must be emitted next.
    fn pause(&mut self, place: Place) -> Result<Address, CompileError> {
        let leaf = self.code.instructions.len() + self.watchers.len() + 2;
        if leaf > MAX_INSTRUCTIONS {
            return Err(CompileError::TooLarge);
        }
        let (onward, leaf) = (place.on_success, leaf as Address);
        let mut then = self.emit(Instruction::Resume { onward, leaf }, place);
        for index in (0..self.watchers.len()).rev() {
            let (goal, body) = self.watchers[index];
            then = self.emit(Instruction::Retest { goal, body, then }, place);
        }
        Ok(self.emit(
            Instruction::Pause {
                onward,
                retest: then,
            },
            place,
        ))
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
