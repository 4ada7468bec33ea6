//! The cells, trajectories and numbers that a condition read, for replays to show.

use niwaki_platformer::{Observation, Window, cell};

use crate::navigation::graph::Node;
use crate::state::State;

/// What a condition has looked at.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// Cells, as offsets from the player's: the first and last column, and the first and last row.
    pub cells: Vec<[i32; 4]>,
    /// Predicted positions, in pixels and a tick apart.
    pub tracks: Vec<Vec<(f32, f32)>>,
    /// Whether the last of the tracks is the player's own course.
    pub ends_with_course: bool,
    /// The numbers that it compared, in words.
    pub value: String,
}

/// What a condition reads.
#[derive(Clone, Copy)]
pub(crate) enum InspectedArea {
    /// The player itself.
    Player,
    Cells(Window),
    /// The window of its arguments.
    ArgumentWindow,
    /// As many nodes of the path as its argument says, or else all.
    Path,
    Landing,
    /// The tracks and the player's own course, for as many ticks as its argument says.
    Tracks,
    Wall,
    Clock,
    Speed,
}

impl InspectedArea {
    pub fn inspect(self, state: &State, seen: &Observation<'_>, args: &[f64]) -> Inspection {
        let (navigator, predictor, (column, row)) =
            (&state.navigator, state.predictor.as_deref(), seen.cell());
        let window = |it: Window| [it.columns().0, it.columns().1, it.rows().0, it.rows().1];
        let node = |it: Node| {
            [
                it.column - column,
                it.column - column,
                it.row - row,
                it.row - row,
            ]
        };
        let count = args.first().map_or(usize::MAX, |&count| count as usize);
        let mut inspection = Inspection::default();
        match self {
            Self::Player => {}
            Self::Cells(cells) => inspection.cells.push(window(cells)),
            Self::ArgumentWindow => inspection
                .cells
                .push(window(state.board.movement.window(args))),
            Self::Path => inspection
                .cells
                .extend(navigator.ahead(count).map(|link| node(link.to))),
            Self::Landing => inspection.cells.extend(
                navigator
                    .next_landing()
                    .map(|(x, y)| node(Node::new(cell(x), cell(y)))),
            ),
            Self::Tracks => {
                let forecasts = predictor.into_iter().flat_map(|it| it.forecasts());
                inspection
                    .tracks
                    .extend(forecasts.map(|track| track.iter().copied().take(count).collect()));
                inspection
                    .tracks
                    .push(navigator.course().take(count).collect());
                inspection.ends_with_course = true;
            }
            Self::Wall => {
                let wall = predictor.and_then(|it| it.wall_column());
                inspection.cells.extend(
                    wall.map(|wall| [wall + 1 - column, wall + 1 - column, -row, 15 - row]),
                );
            }
            Self::Clock => {
                let [left, grace, needed] =
                    predictor.map_or([0.0; 3], |it| it.time(navigator, args[0], args[1], seen));
                inspection.value = if needed > 0.0 {
                    let grace = if grace > 0.0 {
                        format!(" + {grace} to end the detour")
                    } else {
                        String::new()
                    };
                    format!("needs {needed:.0} ticks, has {left:.0}{grace}")
                } else {
                    "past it".to_owned()
                };
            }
            Self::Speed => {
                inspection.value = format!("{:.1}", state.board.movement.velocity.0.abs())
            }
        }
        if inspection.cells.is_empty() {
            inspection.cells.push([0; 4]);
        }
        inspection
    }
}
