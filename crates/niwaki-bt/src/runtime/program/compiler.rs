//! Turns a tree's nodes into a program's instructions.
//!
//! Where control goes after a node succeeds or fails follows from the node's position in the tree.
//! So sequences, selectors, `non` and `until_fails` need no instructions: they become the jump targets
//! of their leaves. Only counted loops keep state. Nodes are compiled last to first, so that most
//! targets are known; a backward jump is emitted as a *label* and patched later.
//!
//! # Reactive nodes
//!
//! A tick normally starts where the last one acted. Below a reactive node it must first run that
//! node's earlier children again. They are not compiled twice: the tick runs their ordinary code as a
//! detour, and is diverted back when it arrives at the child that was running.
//!
//! - Every child of a reactive node starts with an `EnterChild`, which usually does nothing.
//! - A leaf inside any child but the first is *interruptible*. Its success leads to its own `Pause`, so
//!   that is where the next tick starts if the leaf acts, whether it is done or still running.
//! - A `Pause` in the middle of a tick just goes on. One that starts a tick leads through a `Retest`
//!   for each reactive node that can interrupt the leaf, outermost first, and then to a `Resume`.
//! - A `Retest` records the child that holds the leaf as the tick's *goal*, and jumps to the node's
//!   first child. The goal's `EnterChild` then continues after the `Retest`, not into the child.
//! - `Resume` calls the leaf again if it was running, and otherwise goes on as after its success.
//!
//! For `reactive_sequence { Safe Walk }`:
//!
//! ```text
//! start:  EnterChild 0 -> Safe -(fails)-> end
//!                          '-> EnterChild 1 -(is the goal)-> Resume
//!                               '-> Walk -> Pause -(mid-tick)-> end
//! next tick:  Pause -> Retest (goal: child 1) -> Safe
//!             Resume -(was running)-> Walk, or else -> end
//! ```
//!
//! Halting needs no instruction. If an earlier child acts or ends the node, the tick never reaches the
//! goal, and the position in the later child is forgotten. The goal lasts one tick at most, and is
//! dropped sooner if the tick starts a reactive node afresh at the same depth or above. Since an earlier
//! child runs while a later one is under way, the children never share a loop counter.
//!
//! # Timers
//!
//! A leaf below a timer is interruptible too, and so the tick after it has acted starts at its `Pause`.
//! The way from there to `Resume` first restarts each cooldown above the leaf. It then checks each
//! timeout, in turn with the `Retest`s, and one that has expired leads to that node's failure.

use super::arguments::{Argument, Resolver};
use super::{Address, Code, Instruction, MAX_INSTRUCTIONS, ReactiveChild};
use crate::runtime::state::Operation;
use crate::syntax::Node;
use crate::vocabulary::{COMPARISON_LEAF, CompileError, Entry, Vocabulary};

/// A node above a leaf that has work to do when a tick starts at that leaf.
#[derive(Clone, Copy)]
pub(super) enum Interrupter {
    /// The child that holds the leaf, and the label of the node's first child.
    Reactive(ReactiveChild, Address),
    Timeout {
        timer: u32,
        on_failure: Address,
    },
    Cooldown {
        timer: u32,
        ticks: u32,
    },
}

/// What a node needs to know of its surroundings.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) on_success: Address,
    pub(super) on_failure: Address,
    /// The first counter that no enclosing loop holds.
    pub(super) slot: u32,
    /// A label that no enclosing node uses. Labels count down from the largest address.
    pub(super) label: Address,
    /// How many reactive nodes it is in.
    pub(super) depth: u32,
    /// The node's pre-order index, or inside a sub-tree that of the sub-tree's name.
    pub(super) origin: u32,
    /// Whether it is inside a named sub-tree.
    pub(super) inlined: bool,
}

impl Context {
    /// The context of a descendant `offset` nodes later in pre-order.
    pub(super) fn below(self, offset: usize, on_success: Address, on_failure: Address) -> Self {
        Self {
            on_success,
            on_failure,
            origin: self.origin + if self.inlined { 0 } else { offset as u32 },
            ..self
        }
    }
}

pub(super) struct Compiler<'a> {
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) has_marks: bool,
    /// Those above the current leaf, outermost first.
    pub(super) interrupters: Vec<Interrupter>,
    pub(super) code: Code,
    /// Where the two ways out of each instruction lead.
    pub(super) exits: Vec<[Address; 2]>,
}

impl Compiler<'_> {
    /// Compiles a node and returns the address at which it starts.
    pub(super) fn node(&mut self, node: &Node, context: Context) -> Result<Address, CompileError> {
        if !self.has_marks || context.inlined {
            return self.unmarked(node, context);
        }
        self.code.marks += 3;
        let [on_success, on_failure] = [(true, context.on_success), (false, context.on_failure)]
            .map(|(result, then)| self.stateful(Operation::Mark(Some(result)), [then; 2], context));
        let start = self.unmarked(
            node,
            Context {
                on_success,
                on_failure,
                ..context
            },
        )?;
        Ok(self.stateful(Operation::Mark(None), [start; 2], context))
    }

    /// The first address from `address` on that is no mark.
    fn past_marks(&self, mut address: Address) -> Address {
        while let Some(&Instruction::Stateful { operation }) =
            self.code.instructions.get(address as usize)
            && let Operation::Mark(_) = self.code.operations[operation as usize]
        {
            address = self.exits[address as usize][0];
        }
        address
    }

    fn unmarked(&mut self, node: &Node, context: Context) -> Result<Address, CompileError> {
        let (success, failure) = (context.on_success, context.on_failure);
        match node {
            Node::ReactiveSequence(_) | Node::ReactiveSelector(_) => self.reactive(node, context),
            Node::Sequence(children) => self.chain(children, success, |offset, next| {
                context.below(offset, next, failure)
            }),
            Node::Selector(children) => self.chain(children, failure, |offset, next| {
                context.below(offset, success, next)
            }),
            Node::Non(child) => self.node(child, context.below(1, failure, success)),
            Node::Loop(times, child) => self.counted(*times, child, context, success, None),
            Node::UntilFailsLimited(times, child) => {
                self.counted(*times, child, context, failure, Some(failure))
            }
            Node::UntilFails(child) => self.until_fails(child, context),
            Node::Keep(child) => self.node(child, context.below(1, success, failure)),
            Node::Timeout(ticks, child) => self.timeout(*ticks, child, context),
            Node::Cooldown(ticks, child) => self.cooldown(*ticks, child, context),
            &Node::Chance(probability, ref child) => {
                let body = self.node(child, context.below(1, success, failure))?;
                Ok(self.stateful(Operation::Chance { probability }, [body, failure], context))
            }
            Node::RandomSelector(_) => self.random_selector(node, context),
            Node::Named { name, args } => {
                let mut resolver = self.resolver();
                let numbers = args
                    .iter()
                    .map(|it| resolver.sum(it, 1.0).map(Argument::Number));
                let numbers = numbers.collect::<Result<_, _>>()?;
                self.named(name, numbers, context)
            }
            Node::Comparison { .. } | Node::OneOf { .. } => {
                let argument = self.resolver().condition(node)?;
                self.named(COMPARISON_LEAF, vec![argument], context)
            }
        }
    }

    fn resolver(&mut self) -> Resolver<'_> {
        Resolver {
            vocabulary: self.vocabulary,
            remembered: &mut self.code.remembered,
        }
    }

    fn timeout(
        &mut self,
        ticks: u32,
        child: &Node,
        context: Context,
    ) -> Result<Address, CompileError> {
        let (timer, on_failure) = (self.claim_timer(), context.on_failure);
        self.code.can_halt = true;
        let body = self.below(Interrupter::Timeout { timer, on_failure }, child, context)?;
        Ok(match ticks {
            0 => on_failure,
            _ => self.stateful(Operation::StartTimer { timer, ticks }, [body; 2], context),
        })
    }

    fn cooldown(
        &mut self,
        ticks: u32,
        child: &Node,
        context: Context,
    ) -> Result<Address, CompileError> {
        // The timer is started one tick after the child has acted.
        let (timer, ticks) = (self.claim_timer(), ticks.saturating_sub(1));
        let body = self.below(Interrupter::Cooldown { timer, ticks }, child, context)?;
        Ok(self.stateful(
            Operation::CheckTimer { timer },
            [context.on_failure, body],
            context,
        ))
    }

    /// Compiles the child of a timer.
    fn below(
        &mut self,
        timer: Interrupter,
        child: &Node,
        context: Context,
    ) -> Result<Address, CompileError> {
        self.interrupters.push(timer);
        let body = self.node(
            child,
            context.below(1, context.on_success, context.on_failure),
        );
        self.interrupters.pop();
        body
    }

    /// After the shuffle, and after each failure, `NextChild` leads through a chain of `IsChild`s.
    fn random_selector(&mut self, node: &Node, context: Context) -> Result<Address, CompileError> {
        let (slot, count) = (context.slot, node.children().len() as u32);
        self.claim_slot(Context {
            slot: slot + count,
            ..context
        });
        let next = self.stateful(
            Operation::NextChild { slot, count },
            [context.on_failure; 2],
            context,
        );
        let (mut chain, mut offset) = (context.on_failure, node.size());
        for (index, child) in (0..count).zip(node.children()).rev() {
            offset -= child.size();
            let inside = Context {
                slot: slot + count + 1,
                ..context.below(offset, context.on_success, next)
            };
            let body = self.node(child, inside)?;
            chain = self.stateful(Operation::IsChild { slot, index }, [body, chain], context);
        }
        self.exits[next as usize][0] = chain;
        Ok(self.stateful(Operation::Shuffle { slot, count }, [next; 2], context))
    }

    /// Compiles children so that each leads to the next, and the last to `end`.
    fn chain(
        &mut self,
        children: &[Node],
        end: Address,
        context: impl Fn(usize, Address) -> Context,
    ) -> Result<Address, CompileError> {
        let sizes: Vec<usize> = children.iter().map(Node::size).collect();
        let mut offset = 1 + sizes.iter().sum::<usize>();
        let mut next = end;
        for (child, size) in children.iter().zip(sizes).rev() {
            offset -= size;
            next = self.node(child, context(offset, next))?;
        }
        Ok(next)
    }

    /// Compiles a reactive node, as the module's documentation describes.
    fn reactive(&mut self, node: &Node, context: Context) -> Result<Address, CompileError> {
        let (first, is_sequence) = (self.code.instructions.len(), node.is_sequence());
        let (success, failure) = (context.on_success, context.on_failure);
        let (mut next, mut offset) = (if is_sequence { success } else { failure }, node.size());
        for (index, child) in node.children().iter().enumerate().rev() {
            offset -= child.size();
            let id = ReactiveChild {
                depth: context.depth + 1,
                index: index as u32,
            };
            let inside = Context {
                slot: context.slot.max(self.code.slots as u32),
                label: context.label - 1,
                depth: id.depth,
                ..match is_sequence {
                    true => context.below(offset, next, failure),
                    false => context.below(offset, success, next),
                }
            };
            let outer = self.interrupters.len();
            self.interrupters
                .extend((index > 0).then_some(Interrupter::Reactive(id, context.label)));
            self.code.can_halt |= index > 0;
            let body = self.node(child, inside)?;
            self.interrupters.truncate(outer);
            if index == 0 {
                self.patch(first, context.label, body);
            }
            next = self.emit(Instruction::EnterChild { child: id }, [body; 2], context);
        }
        Ok(next)
    }

    /// A loop that goes to `done` after its last round, and to `on_failure`, if any, when a round fails.
    fn counted(
        &mut self,
        times: u32,
        child: &Node,
        context: Context,
        done: Address,
        on_failure: Option<Address>,
    ) -> Result<Address, CompileError> {
        let slot = self.claim_slot(context);
        let step = self.emit(Instruction::LoopStep { slot }, [done; 2], context);
        let inside = Context {
            slot: slot + 1,
            ..context.below(1, step, on_failure.unwrap_or(step))
        };
        let body = self.node(child, inside)?;
        self.exits[step as usize][0] = body;
        Ok(match times {
            0 => done,
            _ => self.emit(Instruction::LoopStart { slot, times }, [body; 2], context),
        })
    }

    /// The child's success leads to its own start, so that is a label until the start is known.
    fn until_fails(&mut self, child: &Node, context: Context) -> Result<Address, CompileError> {
        let first = self.code.instructions.len();
        let inside = Context {
            label: context.label - 1,
            ..context.below(1, context.label, context.on_failure)
        };
        let mut start = self.node(child, inside)?;
        if self.past_marks(start) == context.label {
            // The child succeeds without running anything, so the loop jumps to itself.
            start = self.code.instructions.len() as Address;
            let slot = self.claim_slot(context);
            self.emit(Instruction::LoopStep { slot }, [start; 2], context);
        }
        self.patch(first, context.label, start);
        Ok(start)
    }

    /// Replaces `label` with `address` in the instructions from `first` on.
    fn patch(&mut self, first: usize, label: Address, address: Address) {
        let exits = self.exits[first..].as_flattened_mut().iter_mut();
        for exit in exits.filter(|exit| **exit == label) {
            *exit = address;
        }
    }

    /// Compiles a call of a leaf, or inlines a sub-tree.
    fn named(
        &mut self,
        name: &str,
        args: Vec<Argument>,
        context: Context,
    ) -> Result<Address, CompileError> {
        let leaf = match self.vocabulary.resolve(name, args.len())? {
            Entry::Leaf(leaf) => leaf,
            Entry::Subtree(index) => {
                let inside = Context {
                    inlined: true,
                    ..context
                };
                return self.node(self.vocabulary.subtrees()[index].body(), inside);
            }
        };
        self.code.used[leaf] = true;
        let mut list = 0;
        if !args.is_empty() {
            list = self.code.arguments.len();
            let constants = args.iter().map(Argument::constant);
            self.code.arguments.push(constants.collect());
            self.code.expressions.push(args);
        }
        let is_interruptible = !self.interrupters.is_empty();
        let instruction = Instruction::Leaf {
            leaf: leaf as u32,
            args: list as u32,
            is_interruptible,
        };
        let on_success = match is_interruptible {
            true => self.pause(context)?,
            false => context.on_success,
        };
        Ok(self.emit(instruction, [on_success, context.on_failure], context))
    }

    /// Emits an interruptible leaf's `Resume`, `Retest`s and `Pause`. The leaf must be emitted
    /// next.
    fn pause(&mut self, context: Context) -> Result<Address, CompileError> {
        let leaf = self.code.instructions.len() + self.interrupters.len() + 2;
        if leaf > MAX_INSTRUCTIONS {
            return Err(CompileError::TooLarge);
        }
        let (onward, leaf) = (context.on_success, leaf as Address);
        let mut then = self.emit(Instruction::Resume, [onward, leaf], context);
        let mut order = self.interrupters.clone();
        order.sort_by_key(|it| !matches!(it, Interrupter::Cooldown { .. }));
        for interrupter in order.into_iter().rev() {
            then = match interrupter {
                Interrupter::Reactive(goal, body) => {
                    self.emit(Instruction::Retest { goal }, [body, then], context)
                }
                Interrupter::Timeout { timer, on_failure } => {
                    self.stateful(Operation::CheckTimer { timer }, [then, on_failure], context)
                }
                Interrupter::Cooldown { timer, ticks } => {
                    self.stateful(Operation::StartTimer { timer, ticks }, [then; 2], context)
                }
            };
        }
        Ok(self.emit(Instruction::Pause, [onward, then], context))
    }

    fn stateful(&mut self, operation: Operation, exits: [Address; 2], context: Context) -> Address {
        self.code.operations.push(operation);
        let operation = self.code.operations.len() as u32 - 1;
        self.emit(Instruction::Stateful { operation }, exits, context)
    }

    fn claim_timer(&mut self) -> u32 {
        self.code.timers += 1;
        self.code.timers as u32 - 1
    }

    fn claim_slot(&mut self, context: Context) -> u32 {
        self.code.slots = self.code.slots.max(context.slot as usize + 1);
        context.slot
    }

    fn emit(&mut self, instruction: Instruction, exits: [Address; 2], context: Context) -> Address {
        self.exits.push(exits);
        self.code.instructions.push(instruction);
        self.code.origins.push(context.origin);
        (self.code.instructions.len() - 1) as Address
    }
}
