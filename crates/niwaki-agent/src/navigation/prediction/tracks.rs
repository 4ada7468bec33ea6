//! Tracks each body from one observation to the next, and forecasts it with the game's own physics.

use niwaki_platformer::{BodyModel, Kind, Kinds, Mode, Observation, SIGHT, cell};

use super::HORIZON;
use crate::navigation::graph::{Changes, Map, Node};

/// No body moves further than this in a tick, in pixels sideways and up or down together.
const MAX_MOVE: f32 = 40.0;
/// Rounding makes a model miss by less than this.
const TOLERANCE: f32 = 0.02;
/// A walker gets this many columns within the horizon.
const RANGE: i32 = 5;
/// The enemies that come from spawn points, and count as kills.
pub(super) const CREATURES: Kinds = Kinds::ENEMIES.without(Kind::Shell).without(Kind::Bullet);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Track {
    pub body: BodyModel,
    /// Whether it can be touched, and is on the map. If not, it has no forecast.
    pub is_predicted: bool,
    /// Its position after each coming tick. That of a plant is for a player who stays where it is.
    pub forecast: [(f32, f32); HORIZON],
    /// The body at the end of the forecast.
    last: BodyModel,
    /// Where it was first seen.
    spawn: Node,
}

fn position(body: &BodyModel) -> (f32, f32) {
    (body.shape().x, body.shape().y)
}

fn distance(a: (f32, f32), b: (f32, f32)) -> f32 {
    (a.0 - b.0).abs() + (a.1 - b.1).abs()
}

impl Track {
    fn new(kind: Kind, (x, y): (f32, f32), map: &Map, player_x: f32) -> Self {
        let facing = match kind {
            Kind::Shell => 0,
            Kind::Mushroom => 1,
            _ if x > player_x => -1,
            _ => 1,
        };
        let body = BodyModel::first_seen(kind, x, y, facing, map);
        let spawn = Node::new(cell(x), cell(y));
        Self {
            body,
            is_predicted: false,
            forecast: [(x, y); HORIZON],
            last: body,
            spawn,
        }
    }

    /// Moves the body to where it was seen. If its own movement would not have taken it there, this
    /// looks for an event that would: a turn, a stomp or a knock-out.
    fn follow(&mut self, seen: (f32, f32), map: &Map, player_x: f32) {
        let events: [fn(&mut BodyModel); 6] = [
            |_| (),
            |body| body.head(1),
            |body| body.head(-1),
            BodyModel::stomp,
            |body| body.knock_out(1),
            |body| body.knock_out(-1),
        ];
        let explained = events.into_iter().find_map(|event| {
            let mut body = self.body;
            event(&mut body);
            body.advance(map, player_x);
            (distance(position(&body), seen) < TOLERANCE).then_some(body)
        });
        let (x, y) = position(&self.body);
        match explained {
            Some(body) => self.body = body,
            None if self.body.kind() == Kind::Plant => self.body.advance(map, f32::MAX),
            None => {
                let step = (seen.0 - x).abs();
                if step == 1.75 || self.body.is_active() && step > 0.0 {
                    self.body.head(if seen.0 > x { 1 } else { -1 });
                }
                self.body.fell(seen.1 - y);
            }
        }
        self.body.place(seen.0, seen.1);
    }

    /// Keeps the forecast if it came true and the map under it is the same, and else makes it anew.
    fn predict(&mut self, map: &Map, is_outdated: bool, player_x: f32) {
        let mut kept = 0;
        if self.is_predicted
            && !is_outdated
            && distance(self.forecast[0], position(&self.body)) < TOLERANCE
        {
            self.forecast.copy_within(1.., 0);
            kept = HORIZON - 1;
        } else {
            self.last = self.body;
        }
        for point in &mut self.forecast[kept..] {
            self.last.advance(map, player_x);
            *point = position(&self.last);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Tracks {
    /// In the order of the observation.
    pub all: Vec<Track>,
    /// The spawn points of the creatures that are not known to be dead, which will appear there
    /// again.
    pub spawns: Vec<Node>,
}

impl Tracks {
    /// The tracks that have a forecast.
    pub fn predicted(&self) -> impl Iterator<Item = &Track> {
        self.all.iter().filter(|track| track.is_predicted)
    }

    /// Those of them whose body is one of `kinds`.
    pub fn of(&self, kinds: Kinds) -> impl Iterator<Item = &Track> {
        self.predicted()
            .filter(move |track| track.body.kind().is(kinds))
    }

    /// Matches each observed body to the nearest track of its kind, and updates the forecasts.
    /// Returns whether the player has just stomped on a body or kicked a shell.
    pub fn observe(
        &mut self,
        map: &Map,
        changes: Changes,
        is_paused: bool,
        seen: &Observation<'_>,
    ) -> bool {
        let player = seen.position();
        let mut count = 0;
        for (kind, x, y) in seen.bodies() {
            let gap = |index: usize| distance(position(&self.all[index].body), (x, y));
            let candidates =
                (count..self.all.len()).filter(|&index| self.all[index].body.kind() == kind);
            let nearest = candidates.min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            match nearest.filter(|&index| gap(index) < MAX_MOVE) {
                Some(index) => {
                    if index != count {
                        self.all.swap(count, index);
                    }
                    match is_paused {
                        true => self.all[count].body.place(x, y),
                        false => self.all[count].follow((x, y), map, player.0),
                    }
                }
                None => {
                    self.all
                        .insert(count, Track::new(kind, (x, y), map, player.0));
                    let spawn = self.all[count].spawn;
                    if kind.is(CREATURES) && !self.spawns.contains(&spawn) {
                        self.spawns.push(spawn);
                    }
                }
            }
            count += 1;
        }
        self.all.truncate(count);

        let mut has_struck = false;
        for track in &mut self.all {
            let (shape, kind) = (*track.body.shape(), track.body.kind());
            let aside = (shape.x - player.0).abs();
            // A stomp leaves the player's feet at the middle of the body.
            let is_stomped = aside < track.body.reach()
                && (shape.y - shape.height / 2.0 - player.1).abs() < TOLERANCE;
            let height = if seen.mode() == Mode::Small {
                12.0
            } else {
                24.0
            };
            let is_kicked = kind == Kind::Shell
                && track.body.is_active()
                && !seen.carrying()
                && track.body.facing() == 0
                && aside < track.body.reach()
                && (-shape.height..height).contains(&(player.1 - shape.y));
            has_struck |= is_kicked || is_stomped && kind.is(Kinds::STOMPABLE) && !seen.on_ground();
            if is_stomped
                && track.body.is_active()
                && kind.is(Kinds::STOMPABLE)
                && !seen.on_ground()
            {
                track.body.stomp();
                track.forecast[0] = (f32::MAX, f32::MAX);
            }
            let is_held = kind == Kind::Shell && seen.carrying() && aside < 20.0;
            let is_predicted =
                track.body.is_active() && !is_held && aside < (16 * (SIGHT - 1)) as f32;
            if is_predicted {
                let near = cell(shape.x) - RANGE..=cell(shape.x) + RANGE;
                let is_outdated = changes
                    .columns
                    .is_some_and(|(first, last)| first <= *near.end() && last >= *near.start());
                track.predict(map, is_outdated, player.0);
            } else if !track.body.is_active() && track.is_predicted {
                self.spawns.retain(|&spawn| spawn != track.spawn);
            }
            track.is_predicted = is_predicted;
        }
        has_struck
    }
}
