//! What a condition has looked at, for replays to show.

use niwaki_platformer::{Observation, Window, cell};

use crate::navigation::Node;
use crate::state::State;

/// What a condition has looked at.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// Cells, as offsets from the player's: the first and last column, and the first and last row.
    pub cells: Vec<[i32; 4]>,
    /// Foreseen positions, in pixels and a tick apart.
    pub tracks: Vec<Vec<(f32, f32)>>,
    /// The numbers that it compared, in words.
    pub value: String,
}

/// Where a condition looks.
#[derive(Clone, Copy)]
pub(crate) enum Gaze {
    /// The player itself.
    Own,
    Cells(Window),
    /// The window of its arguments.
    Given,
    /// As many nodes of the path as its argument says, or else all.
    Path,
    Landing,
    /// The tracks and the player's own course, for as many ticks as its argument says.
    Tracks,
    Wall,
    Clock,
    Speed,
}

impl Gaze {
    pub fn focus(self, state: &State, seen: &Observation<'_>, args: &[f64]) -> Inspection {
        let (navigator, foresight, (column, row)) =
            (&state.navigator, state.foresight.as_deref(), seen.cell());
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
        let mut focus = Inspection::default();
        match self {
            Self::Own => {}
            Self::Cells(cells) => focus.cells.push(window(cells)),
            Self::Given => focus.cells.push(window(state.board.movement.window(args))),
            Self::Path => focus
                .cells
                .extend(navigator.ahead(count).map(|link| node(link.to))),
            Self::Landing => focus.cells.extend(
                navigator
                    .next_landing()
                    .map(|(x, y)| node(Node::new(cell(x), cell(y)))),
            ),
            Self::Tracks => {
                let forecasts = foresight.into_iter().flat_map(|it| it.forecasts());
                focus
                    .tracks
                    .extend(forecasts.map(|track| track.iter().copied().take(count).collect()));
                focus.tracks.push(navigator.course().take(count).collect());
            }
            Self::Wall => {
                let wall = foresight.and_then(|it| it.wall_column());
                focus.cells.extend(
                    wall.map(|wall| [wall + 1 - column, wall + 1 - column, -row, 15 - row]),
                );
            }
            Self::Clock => {
                let (left, needed) =
                    foresight.map_or((0.0, 0.0), |it| it.time(navigator, args[0], args[1], seen));
                focus.value = if needed > 0.0 {
                    format!("{left:.0} ticks for {needed:.0}")
                } else {
                    "past it".to_owned()
                };
            }
            Self::Speed => focus.value = format!("{:.1}", state.board.movement.velocity.0.abs()),
        }
        if focus.cells.is_empty() {
            focus.cells.push([0; 4]);
        }
        focus
    }
}
