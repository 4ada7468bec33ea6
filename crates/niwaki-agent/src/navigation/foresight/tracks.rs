//! Follows each body from one observation to the next, and foresees it with the game's own movement.

use niwaki_platformer::{BodyModel, Kind, Kinds, Observation, SIGHT, cell};

use super::HORIZON;
use crate::navigation::graph::Node;
use crate::navigation::map::{Changes, Map};

/// No body moves further than this in a tick, in pixels sideways and up or down together.
const MAX_MOVE: f32 = 40.0;
/// Rounding makes a model miss by less than this.
const TOLERANCE: f32 = 0.02;
/// A walker gets this many columns within the horizon.
const RANGE: i32 = 5;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Track {
    pub body: BodyModel,
    /// Whether it can be touched, and is on the map. If not, it has no forecast.
    pub is_foreseen: bool,
    /// Its position after each coming tick. That of a plant is for a player who stays where it is.
    pub forecast: [(f32, f32); HORIZON],
    /// The body at the end of the forecast.
    last: BodyModel,
    /// Where it was born.
    lair: Node,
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
        let lair = Node::new(cell(x), cell(y));
        Self {
            body,
            is_foreseen: false,
            forecast: [(x, y); HORIZON],
            last: body,
            lair,
        }
    }

    /// Moves the body to where it was seen. If it would not have got there by itself, this looks for
    /// something that can have happened to it and would explain that.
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
    fn foresee(&mut self, map: &Map, is_outdated: bool, player_x: f32) {
        let mut kept = 0;
        if self.is_foreseen
            && !is_outdated
            && distance(self.forecast[0], position(&self.body)) < TOLERANCE
        {
            self.forecast.copy_within(1.., 0);
            kept = HORIZON - 1;
        } else {
            self.last = self.body;
        }
        for place in &mut self.forecast[kept..] {
            self.last.advance(map, player_x);
            *place = position(&self.last);
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Tracks {
    /// In the order of the observation.
    pub all: Vec<Track>,
    /// Where creatures were born that are not known to be dead. They come back there.
    pub lairs: Vec<Node>,
}

impl Tracks {
    pub fn observe(
        &mut self,
        map: &Map,
        changes: Changes,
        is_paused: bool,
        seen: &Observation<'_>,
    ) {
        let player = seen.position();
        let mut count = 0;
        for (kind, x, y) in seen.bodies() {
            let gap = |place: usize| distance(position(&self.all[place].body), (x, y));
            let candidates =
                (count..self.all.len()).filter(|&place| self.all[place].body.kind() == kind);
            let nearest = candidates.min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            match nearest.filter(|&place| gap(place) < MAX_MOVE) {
                Some(place) => {
                    if place != count {
                        self.all.swap(count, place);
                    }
                    match is_paused {
                        true => self.all[count].body.place(x, y),
                        false => self.all[count].follow((x, y), map, player.0),
                    }
                }
                None => {
                    self.all
                        .insert(count, Track::new(kind, (x, y), map, player.0));
                    let lair = self.all[count].lair;
                    if kind.is(Kinds::ENEMIES.without(Kind::Shell).without(Kind::Bullet))
                        && !self.lairs.contains(&lair)
                    {
                        self.lairs.push(lair);
                    }
                }
            }
            count += 1;
        }
        self.all.truncate(count);

        for track in &mut self.all {
            let (shape, kind) = (*track.body.shape(), track.body.kind());
            let aside = (shape.x - player.0).abs();
            // A stomp leaves the player's feet at the middle of the body.
            let is_stomped = aside < track.body.reach()
                && (shape.y - shape.height / 2.0 - player.1).abs() < TOLERANCE;
            if is_stomped
                && track.body.is_active()
                && kind.is(Kinds::STOMPABLE)
                && !seen.on_ground()
            {
                track.body.stomp();
                track.forecast[0] = (f32::MAX, f32::MAX);
            }
            let is_held = kind == Kind::Shell && seen.carrying() && aside < 20.0;
            let is_foreseen =
                track.body.is_active() && !is_held && aside < (16 * (SIGHT - 1)) as f32;
            if is_foreseen {
                let near = cell(shape.x) - RANGE..=cell(shape.x) + RANGE;
                let is_outdated = changes
                    .columns
                    .is_some_and(|(first, last)| first <= *near.end() && last >= *near.start());
                track.foresee(map, is_outdated, player.0);
            } else if !track.body.is_active() && track.is_foreseen {
                self.lairs.retain(|&lair| lair != track.lair);
            }
            track.is_foreseen = is_foreseen;
        }
    }
}
