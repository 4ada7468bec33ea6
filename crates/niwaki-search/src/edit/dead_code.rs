//! Removes the parts of a tree that cannot affect what it does, whatever the game.

use niwaki_bt::syntax::{Node, Relation};
use niwaki_bt::{Binding, Leaf, LeafKind, Reading, Tree, Vocabulary};

use super::cuts::if_smaller;

/// Whether `node` is an action that cannot fail. Only a game with an idle action declares which of its
/// actions can. A program promises only that its idle action cannot.
fn always_succeeds(node: &Node, vocabulary: &Vocabulary) -> bool {
    let is_declared = |leaf: &Leaf| match vocabulary.binding() {
        Binding::Program => vocabulary.idle().is_some_and(|it| it.name() == leaf.name()),
        _ => vocabulary.idle().is_some(),
    };
    let leaf = vocabulary.leaf_of(node);
    leaf.is_some_and(|it| it.kind() == LeafKind::Action && !it.can_fail() && is_declared(it))
}

/// The tree without the blocks behind one that always acts and succeeds.
pub(crate) fn without_unreachable_blocks(tree: &Tree, vocabulary: &Vocabulary) -> Tree {
    let succeeds = |node: &Node| always_succeeds(node, vocabulary);
    let is_last = |block: &Node| match block {
        Node::Sequence(steps) => !steps.is_empty() && steps.iter().all(succeeds),
        block => succeeds(block),
    };
    let blocks = tree.blocks();
    match blocks
        .iter()
        .position(is_last)
        .filter(|&last| last + 1 >= tree.kept_blocks().len())
    {
        Some(last) => tree.with_blocks(blocks[..=last].to_vec()).folded(),
        None => tree.clone(),
    }
}

/// The tree without unreachable blocks, terms of weight 0, conditions that others beside them imply,
/// and sequences whose conditions contradict each other.
pub fn without_dead_code(tree: &Tree, vocabulary: &Vocabulary) -> Tree {
    let cleaned = match tree.has_keep() {
        true => tree.with_free_blocks_changed(|it| cleaned(it, vocabulary)),
        false => tree.with_root(cleaned(tree.root(), vocabulary)),
    };
    let cleaned = without_unreachable_blocks(&cleaned.folded(), vocabulary);
    if_smaller(cleaned, tree, vocabulary).unwrap_or_else(|| tree.clone())
}

/// The tree without the rules that an earlier one always comes before: it has some of their conditions
/// and no others, and then the same steps, or actions that cannot fail.
pub fn without_hidden_rules(tree: &Tree, vocabulary: &Vocabulary) -> Tree {
    let is_condition = |node: &Node| {
        let leaf = vocabulary.leaf_of(if let Node::Non(child) = node {
            child
        } else {
            node
        });
        leaf.is_some_and(|it| it.kind() == LeafKind::Condition)
    };
    let parts = |block| {
        let steps = match block {
            Node::Sequence(steps) => steps,
            block => vec![block],
        };
        let count = steps.iter().take_while(|it| is_condition(it)).count();
        (steps[..count].to_vec(), steps[count..].to_vec())
    };
    let mut rules: Vec<(Vec<Node>, Vec<Node>)> = Vec::new();
    let mut blocks = Vec::new();
    for (index, block) in tree.blocks().iter().enumerate() {
        let (conditions, steps) = parts(block.clone());
        let hides = |(asked, done): &(Vec<Node>, Vec<Node>)| {
            let is_repeated = matches!(&done[..], [only] if only.is_leaf() && *done == steps);
            asked.iter().all(|it| conditions.contains(it))
                && (is_repeated || done.iter().all(|it| never_fails(it, vocabulary)))
        };
        if index < tree.kept_blocks().len() || !rules.iter().any(hides) {
            blocks.push(block.clone());
        }
        rules.push((conditions, steps));
    }
    if_smaller(tree.with_blocks(blocks), tree, vocabulary).unwrap_or_else(|| tree.clone())
}

/// Whether `node` cannot fail, by its shape and by what the game declares.
fn never_fails(node: &Node, vocabulary: &Vocabulary) -> bool {
    let node = vocabulary.subtree_of(node).map_or(node, |it| it.body());
    let mut children = node.children().iter();
    // A game that declares one action fallible has declared all that are.
    let is_safe_action = |leaf: &Leaf| {
        let declares =
            !vocabulary.binding().is_program() && vocabulary.leaves().iter().any(Leaf::can_fail);
        declares && leaf.kind() == LeafKind::Action && !leaf.can_fail()
    };
    match node {
        Node::Loop(..) => true,
        Node::Sequence(_) | Node::Keep(_) => children.all(|it| never_fails(it, vocabulary)),
        _ if node.is_selector() => children.any(|it| never_fails(it, vocabulary)),
        _ => {
            always_succeeds(node, vocabulary)
                || vocabulary.leaf_of(node).is_some_and(is_safe_action)
        }
    }
}

const ALWAYS: Node = Node::Sequence(Vec::new());
const NEVER: Node = Node::Selector(Vec::new());

fn cleaned(node: &Node, vocabulary: &Vocabulary) -> Node {
    let children = node.children().iter().map(|it| cleaned(it, vocabulary));
    let mut node = node.with_children(children.collect());
    for expr in node.exprs_mut() {
        expr.terms.retain(|term| term.weight != 0.0);
    }
    match &node {
        Node::Comparison { expr, relation } if expr.terms.is_empty() => {
            if relation.holds(expr.constant) {
                ALWAYS
            } else {
                NEVER
            }
        }
        Node::Loop(1, child) if always_succeeds(child, vocabulary) => (**child).clone(),
        _ if node.is_sequence() => without_redundant_conditions(&node, vocabulary),
        _ => node,
    }
}

/// Looks at the conditions with which a sequence begins, since those all see the same moment.
fn without_redundant_conditions(sequence: &Node, vocabulary: &Vocabulary) -> Node {
    let is_condition = |node: &&Node| {
        let kind = vocabulary.leaf_of(node).map(|leaf| leaf.kind());
        kind == Some(LeafKind::Condition) || **node == NEVER || **node == ALWAYS
    };
    let mut steps = sequence.children().to_vec();
    let count = steps.iter().take_while(is_condition).count();
    let bound = |node| Bound::of(node, vocabulary);
    let bounds: Vec<_> = sequence.children()[..count].iter().map(bound).collect();
    let all = || bounds.iter().flatten();
    if steps[..count].contains(&NEVER) || all().any(|a| all().any(|b| a.excludes(b))) {
        return NEVER;
    }
    let mut kept = bounds.clone();
    for index in (0..count).rev() {
        let Some(own) = kept[index].take() else {
            continue;
        };
        if kept.iter().flatten().any(|other| other.implies(&own)) {
            steps.remove(index);
        } else {
            kept[index] = Some(own);
        }
    }
    sequence.with_children(steps)
}

/// A condition that compares one measure with a constant.
#[derive(Clone, Copy)]
struct Bound {
    measure: usize,
    is_lower: bool,
    value: f64,
}

impl Bound {
    fn of(node: &Node, vocabulary: &Vocabulary) -> Option<Self> {
        let [expr] = node.exprs() else { return None };
        let reading = vocabulary.leaf_of(node)?.reading();
        let (name, is_lower, value) = match (node, reading, &expr.terms[..]) {
            (Node::Comparison { relation, .. }, _, [term]) if relation.is_strict() => {
                let is_lower = (*relation == Relation::Greater) == (term.weight > 0.0);
                (term.measure()?, is_lower, -expr.constant / term.weight)
            }
            (Node::Comparison { relation, .. }, _, [term])
                if term.weight == 1.0
                    && matches!(relation, Relation::AtLeast | Relation::AtMost) =>
            {
                // A whole number that is at least 3 is above 2.5, and any other is above the number just before 3.
                let (is_lower, end) = (*relation == Relation::AtLeast, -expr.constant);
                let value = match (vocabulary.has_whole_measures(expr), is_lower) {
                    (true, true) => end.ceil() - 0.5,
                    (true, false) => end.floor() + 0.5,
                    (false, true) => end.next_down(),
                    (false, false) => end.next_up(),
                };
                (term.measure()?, is_lower, value)
            }
            (_, Some(Reading::Above(name)), []) => (name.as_str(), true, expr.constant),
            (_, Some(Reading::Below(name)), []) => (name.as_str(), false, expr.constant),
            _ => return None,
        };
        Some(Self {
            measure: vocabulary.measure_index(name)?,
            is_lower,
            value,
        })
    }

    fn excludes(&self, other: &Self) -> bool {
        self.measure == other.measure
            && self.is_lower
            && !other.is_lower
            && self.value >= other.value
    }

    fn implies(&self, other: &Self) -> bool {
        let is_tighter = match self.is_lower {
            true => self.value >= other.value,
            false => self.value <= other.value,
        };
        self.measure == other.measure && self.is_lower == other.is_lower && is_tighter
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use niwaki_play::{Action, Interface, Measure};

    fn assert_becomes(given: &str, expected: &str) {
        let measures = ["Health", "Gap"].map(|name| Measure::number(name, "", 0.0..=100.0));
        let actions = ["Chase", "Flee"].map(|name| Action::new(name, "").one_step());
        let game = Interface::new(measures.into(), actions.into(), Some("Flee"), None).unwrap();
        let parse = |text| Tree::parse(text, game.vocabulary()).unwrap();
        let cleaned = without_dead_code(&parse(given), game.vocabulary());
        assert_eq!(cleaned.to_string(), parse(expected).to_string());
    }

    #[test]
    fn a_block_with_contradictory_conditions_goes() {
        assert_becomes(
            "selector { sequence { HealthBelow(0) HealthAbove(54) Chase } Flee }",
            "Flee",
        );
    }

    #[test]
    fn an_implied_condition_and_a_term_of_weight_zero_go() {
        assert_becomes(
            "selector { sequence { HealthAbove(10) Health + 0 Gap > 54 Chase } Flee }",
            "selector { sequence { Health > 54 Chase } Flee }",
        );
    }

    #[test]
    fn bounds_that_include_their_ends_imply_wider_ones_and_can_meet() {
        assert_becomes(
            "selector { sequence { Gap <= 2 Gap <= 3 Gap >= 2 Chase } Flee }",
            "selector { sequence { Gap <= 2 Gap >= 2 Chase } Flee }",
        );
    }

    #[test]
    fn a_loop_of_one_round_becomes_its_action() {
        assert_becomes(
            "selector { sequence { Gap < 2 loop 1 { Chase } } Flee }",
            "selector { sequence { Gap < 2 Chase } Flee }",
        );
    }

    #[test]
    fn a_rule_behind_one_with_the_same_negated_condition_goes() {
        let actions = ["Chase", "Hide", "Flee"].map(|name| Action::new(name, "").one_step());
        let game = Interface::new(
            vec![Measure::flag("Hurt", "")],
            actions.into(),
            Some("Flee"),
            None,
        )
        .unwrap();
        let [given, expected] = ["sequence { non { Hurt } Hide }", ""].map(|it| {
            Tree::parse(
                &format!("selector {{ sequence {{ non {{ Hurt }} Chase }} {it} Flee }}"),
                game.vocabulary(),
            )
            .unwrap()
        });
        assert_eq!(without_hidden_rules(&given, game.vocabulary()), expected);
    }

    #[test]
    fn conditions_on_either_side_of_an_action_stay() {
        let tree = "selector { sequence { HealthAbove(54) Chase HealthBelow(10) Chase } Flee }";
        assert_becomes(tree, tree);
    }
}
