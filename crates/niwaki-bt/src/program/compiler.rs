//! Turns a tree's nodes into a program's instructions.

use super::*;

/// What a node needs to know of its surroundings.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) on_success: Address,
    pub(super) on_failure: Address,
    /// The first counter that no enclosing loop holds.
    pub(super) slot: u32,
    /// A stand-in address that no enclosing node holds.
    pub(super) label: Address,
    /// How many reactive nodes it is in.
    pub(super) depth: u32,
    /// The node's pre-order index, or inside a sub-tree that of the sub-tree's name.
    pub(super) origin: u32,
    pub(super) inlined: bool,
}

impl Place {
    /// The place of a descendant `offset` nodes later in pre-order.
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
    /// For each reactive node that watches the present leaf: its child, and the label of its first.
    pub(super) watchers: Vec<(Door, Address)>,
    pub(super) code: Code,
}

impl Compiler<'_> {
    /// Compiles a node and returns the address at which it starts.
    pub(super) fn node(&mut self, node: &Node, place: Place) -> Result<Address, CompileError> {
        let (success, failure) = (place.on_success, place.on_failure);
        match node {
            Node::ReactiveSequence(_) | Node::ReactiveSelector(_) => self.reactive(node, place),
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
            Node::Named { name, args } => self.named(name, args, 1.0, place),
            Node::Comparison { relation, .. } => {
                // The game's one leaf for comparisons is `>`. Negating every number is exact.
                let sign = match relation {
                    Relation::Greater => 1.0,
                    Relation::Less => -1.0,
                };
                self.named(relation.symbol(), node.exprs(), sign, place)
            }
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
        let (first, is_sequence) = (self.code.instructions.len(), node.is_sequence());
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

    /// Compiles a call of a leaf with its arguments multiplied by `sign`, or inlines a sub-tree.
    fn named(
        &mut self,
        name: &str,
        args: &[Expr],
        sign: f64,
        place: Place,
    ) -> Result<Address, CompileError> {
        let mut terms = Vec::new();
        for (argument, expr) in args.iter().enumerate() {
            for term in &expr.terms {
                terms.push(Term {
                    argument,
                    measure: self.vocabulary.resolve_measure(&term.measure)?,
                    weight: sign * term.weight,
                });
            }
        }
        let leaf = match self.vocabulary.resolve(name, args.len())? {
            Entry::Leaf(leaf) => leaf,
            Entry::Subtree(index) => {
                let inside = Place {
                    inlined: true,
                    ..place
                };
                return self.node(self.vocabulary.subtrees()[index].body(), inside);
            }
        };
        self.code.used[leaf] = true;
        let mut list = 0;
        if !args.is_empty() {
            list = self.code.arguments.len();
            let constants = args.iter().map(|expr| sign * expr.constant);
            self.code.arguments.push(constants.collect());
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
