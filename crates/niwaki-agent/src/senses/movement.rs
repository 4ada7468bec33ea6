//! How the player is moving, as far as two observations in a row show it.

use niwaki_platformer::{Keys, Kinds, Observation, Window};

/// The player goes for an enemy that is at most this many pixels to the side.
const POUNCE_RANGE: f32 = 48.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Movement {
    position: Option<(f32, f32)>,
    /// The last tick's movement, in pixels to the right and down.
    pub velocity: (f32, f32),
    /// Whether the player last moved left.
    heads_left: bool,
}

impl Movement {
    #[inline]
    pub fn update(&mut self, (x, y): (f32, f32)) {
        let (last_x, last_y) = self.position.replace((x, y)).unwrap_or((x, y));
        self.velocity = (x - last_x, y - last_y);
        if self.velocity.0.abs() > 2.0 {
            self.heads_left = self.velocity.0 < 0.0;
        }
    }

    /// The window of a leaf's four arguments, whose columns count the way that the player is heading.
    #[inline]
    pub fn window(&self, args: &[f64]) -> Window {
        let [near, far, top, bottom] = [0, 1, 2, 3].map(|n| i32::from(args[n] as i8));
        let columns = if self.heads_left {
            (-far, -near)
        } else {
            (near, far)
        };
        Window::new(columns, (top, bottom))
    }

    /// In mid-air, keys toward the nearest enemy below that can be stomped.
    pub fn pounce(&self, seen: &Observation<'_>) -> Option<Keys> {
        let (x, y) = seen.position();
        let below = seen.bodies().filter(|&(kind, ex, ey)| {
            kind.is(Kinds::STOMPABLE)
                && (ex - x).abs() < POUNCE_RANGE
                && (12.0..96.0).contains(&(ey - y))
        });
        let offsets = below.map(|(_, ex, _)| ex - x).filter(|_| !seen.on_ground());
        let offset = offsets.min_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        let is_short = offset > 3.0 * self.velocity.0;
        Some(Keys::SPEED | if is_short { Keys::RIGHT } else { Keys::LEFT })
    }
}
