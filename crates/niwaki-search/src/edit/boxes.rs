//! Changes to conditions such as `any(Rat, x: 1..3, y: 0)`, and mirror images of rules.

use niwaki_bt::syntax::{Expr, Operand, Region, Term};
use niwaki_bt::{Node, Tree, Vocabulary};
use niwaki_sight::{Goal, World};

use super::rounding::with_decimals;
use super::spliced;

/// The least and the greatest value along one axis of a box. A missing end is open.
pub(crate) type Ends = [Option<f64>; 2];

/// The box that a node asks about, if it is an `any`.
pub(crate) fn region_of(node: &Node) -> Option<&Region> {
    match node.as_test()? {
        Operand::Any(region) => Some(region),
        _ => None,
    }
}

/// How much there is to read in one side of a box: nothing if it is open, and 1 if it has one number.
pub(crate) fn side_size(ends: &Ends) -> usize {
    match *ends {
        [None, None] => 0,
        [Some(low), Some(high)] if low.abs() != high.abs() => 2,
        _ => 1,
    }
}

/// How far the cells that boxes are made of reach along one axis.
#[derive(Clone, Copy)]
pub(crate) struct CellSide {
    pub width: f64,
    /// How far a box reaches beyond the middles of its outermost cells. Where places are real, that is half a cell.
    pub margin: f64,
}

impl CellSide {
    /// That of a grid on which every place is a whole number.
    pub const WHOLE: Self = Self {
        width: 1.0,
        margin: 0.0,
    };

    pub fn real(width: f64) -> Self {
        Self {
            width,
            margin: width / 2.0,
        }
    }
}

/// `node` with one side of its box in each of the forms that `forms` gives for that side and its axis.
fn with_each_side(node: &Node, forms: impl Fn(Ends, usize) -> Vec<Ends>) -> Vec<Node> {
    let mut nodes = Vec::new();
    for (region, axis) in region_of(node)
        .into_iter()
        .flat_map(|it| [(it, 0), (it, 1)])
    {
        for ends in forms(region.sides[axis], axis) {
            let mut other = region.clone();
            other.sides[axis] = ends.map(|end| end.map(|it| with_decimals(it, 9.0)));
            let is_empty = matches!(ends, [Some(low), Some(high)] if low > high);
            let other = Operand::Any(Box::new(other)).into_test();
            if !is_empty && other != *node && !nodes.contains(&other) {
                nodes.push(other);
            }
        }
    }
    nodes
}

/// An `any` with one side made open, symmetric or one cell, where that is less to read.
pub(crate) fn plainer_boxes(node: &Node) -> Vec<Node> {
    with_each_side(node, |ends @ [low, high], _| {
        let negated = |end: Option<f64>| end.map(|it| -it);
        let mut forms = vec![
            [None; 2],
            [low, None],
            [None, high],
            [low, negated(low)],
            [negated(high), high],
            [low; 2],
            [high; 2],
        ];
        forms.retain(|it| side_size(it) < side_size(&ends));
        forms
    })
}

/// An `any` with an edge or two moved by one cell, opened or closed.
pub(crate) fn reshaped_boxes(node: &Node, cell: [CellSide; 2]) -> Vec<Node> {
    with_each_side(node, |[low, high], axis| {
        let CellSide { width, margin } = cell[axis];
        let moved = |end: Option<f64>, cells: f64| end.map(|it| it + cells * width);
        let steps = [
            [-1.0, 0.0],
            [1.0, 0.0],
            [0.0, -1.0],
            [0.0, 1.0],
            [-1.0, -1.0],
            [1.0, 1.0],
            [-1.0, 1.0],
            [1.0, -1.0],
        ];
        let mut forms = Vec::from(steps.map(|[a, b]| [moved(low, a), moved(high, b)]));
        forms.extend([[low, None], [None, high]]);
        for cells in [0.0, 1.0, 3.0].map(|it| it + 2.0 * margin / width) {
            let closed = [
                low.or(moved(high.or(Some(margin)), -cells)),
                high.or(moved(low.or(Some(0.0 - margin)), cells)),
            ];
            forms.extend([closed, [closed[0], high], [low, closed[1]]]);
        }
        forms
    })
}

/// The rule that does on the other side of the player what `node` does, along x (0) or y (1). `None` if
/// that is the same rule, or the game has no moves to mirror.
pub(crate) fn mirror_image(node: &Node, axis: usize, vocabulary: &Vocabulary) -> Option<Node> {
    let world = vocabulary.world().filter(|it| !it.moves.is_empty())?;
    Some(mirrored(node, axis, world, vocabulary)).filter(|it| it != node)
}

/// The kind whose name has the opposite direction along that axis, as `CarLeft` is to `CarRight`.
fn opposite_kind(kind: &str, axis: usize, world: &World) -> Option<String> {
    let pairs = [
        [["Left", "Right"], ["West", "East"]],
        [["Up", "Down"], ["North", "South"]],
    ][axis];
    let mut names = pairs
        .into_iter()
        .flat_map(|[a, b]| [kind.replace(a, b), kind.replace(b, a)]);
    names.find(|name| name != kind && world.kinds.iter().any(|it| it.name == *name))
}

fn mirrored(node: &Node, axis: usize, world: &World, vocabulary: &Vocabulary) -> Node {
    if let Some(step) = world
        .moves
        .iter()
        .find(|it| node.name().is_some() && it.action == node.to_string())
    {
        let mut by = step.by;
        by[axis] = -by[axis];
        let opposite = world.moves.iter().find(|it| it.by == by);
        let opposite = opposite.and_then(|it| Tree::parse(&it.action, vocabulary).ok());
        return opposite.map_or_else(|| node.clone(), |it| it.root().clone());
    }
    if let Some((Goal::GoTo(kind) | Goal::Flee(kind), _)) =
        vocabulary.leaf_of(node).and_then(|it| it.command()?.path)
    {
        let own = &world.kinds[kind].name;
        let opposite =
            opposite_kind(own, axis, world).map(|it| node.to_string().replacen(own, &it, 1));
        let opposite = opposite.and_then(|it| Tree::parse(&it, vocabulary).ok());
        return opposite.map_or_else(|| node.clone(), |it| it.root().clone());
    }
    if let Some(region) = region_of(node) {
        let (mut region, [low, high]) = (region.clone(), region.sides[axis]);
        region.sides[axis] = [high, low].map(|end| end.map(|it| 0.0 - it));
        region.kind = opposite_kind(&region.kind, axis, world).unwrap_or(region.kind);
        return Operand::Any(Box::new(region)).into_test();
    }
    let is_along = |name: &str| name.ends_with([".X", ".Y"][axis]);
    let turns = |term: &Term| match &term.operand {
        Operand::Change(inner) => inner.measures().into_iter().all(is_along),
        _ => term
            .measure()
            .is_some_and(|it| is_along(it) && !it.starts_with("Player.")),
    };
    match node {
        Node::Comparison { expr, relation } if expr.terms.iter().all(turns) => Node::Comparison {
            expr: Expr::new(expr.terms.clone(), 0.0 - expr.constant),
            relation: relation.flipped(),
        },
        _ => node.with_children(
            node.children()
                .iter()
                .map(|it| mirrored(it, axis, world, vocabulary))
                .collect(),
        ),
    }
}

/// `edited` differs from `tree` in one block. If a neighbour was that block's mirror image, this makes it so again.
pub(crate) fn with_images_in_step(
    edited: &Tree,
    tree: &Tree,
    vocabulary: &Vocabulary,
) -> Option<Tree> {
    let (new, old) = (edited.blocks(), tree.blocks());
    let index = (0..old.len()).find(|&it| new.len() == old.len() && new[it] != old[it])?;
    let neighbours = [index.wrapping_sub(1), index + 1]
        .into_iter()
        .filter(|&it| it < old.len());
    let mut pairs = neighbours.flat_map(|it| [(it, 0), (it, 1)]);
    let (other, axis) = pairs.find(|&(it, axis)| {
        mirror_image(&old[index], axis, vocabulary).as_ref() == Some(&old[it])
    })?;
    Some(spliced(
        edited,
        other..other + 1,
        [mirror_image(&new[index], axis, vocabulary)?],
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use niwaki_play::{Action, Interface, Kind, WorldBuilder};

    fn game() -> Interface {
        let world = WorldBuilder::default()
            .map()
            .kind(Kind::new("Rat"))
            .step("Left", [-1.0, 0.0])
            .step("Right", [1.0, 0.0]);
        let actions = ["Left", "Right", "Wait"].map(|it| Action::new(it, "it"));
        Interface::new(Vec::new(), actions.into(), None, Some(&world)).unwrap()
    }

    fn node(text: &str) -> Node {
        Tree::parse(text, game().vocabulary())
            .unwrap()
            .root()
            .clone()
    }

    #[test]
    fn a_mirror_image_turns_boxes_places_and_moves() {
        let rule = node("sequence { any(Rat, x: 1..3, y: ..0) (Rat.X >= 2) (Player.X <= 4) Left }");
        let image =
            node("sequence { any(Rat, x: -3..-1, y: ..0) (Rat.X <= -2) (Player.X <= 4) Right }");
        assert_eq!(mirror_image(&rule, 0, game().vocabulary()), Some(image));
        assert_eq!(
            mirror_image(
                &node("sequence { any(Rat, x: -1..1) Wait }"),
                0,
                game().vocabulary()
            ),
            None
        );
    }

    #[test]
    fn kinds_that_are_named_for_their_direction_change_places_in_a_mirror() {
        let kinds = WorldBuilder::default()
            .map()
            .kind(Kind::new("CarLeft"))
            .kind(Kind::new("CarRight"));
        let world = kinds.step("Left", [-1.0, 0.0]).step("Right", [1.0, 0.0]);
        let actions = ["Left", "Right"].map(|it| Action::new(it, "it"));
        let game = Interface::new(Vec::new(), actions.into(), None, Some(&world)).unwrap();
        let [rule, image] = [
            "sequence { any(CarLeft, x: 2) flee(CarLeft) }",
            "sequence { any(CarRight, x: -2) flee(CarRight) }",
        ]
        .map(|it| Tree::parse(it, game.vocabulary()).unwrap().root().clone());
        assert_eq!(mirror_image(&rule, 0, game.vocabulary()), Some(image));
    }

    #[test]
    fn among_real_places_a_reshaped_box_ends_between_cells() {
        let reshaped = reshaped_boxes(&node("any(Rat, x: 4..)"), [CellSide::real(8.0); 2]);
        assert!(reshaped.contains(&node("any(Rat, x: 4..12)")));
        assert!(reshaped.contains(&node("any(Rat, x: 4.., y: -4..4)")));
        for ends in reshaped.iter().flat_map(|it| region_of(it).unwrap().sides) {
            assert!(ends.iter().flatten().all(|it| it.rem_euclid(8.0) == 4.0));
        }
    }

    #[test]
    fn a_plainer_box_is_open_symmetric_or_one_cell() {
        let sides = [
            "",
            ", x: -1..",
            ", x: ..3",
            ", x: -1..1",
            ", x: -3..3",
            ", x: -1",
            ", x: 3",
        ];
        assert_eq!(
            plainer_boxes(&node("any(Rat, x: -1..3)")),
            sides.map(|it| node(&format!("any(Rat{it})")))
        );
    }
}
