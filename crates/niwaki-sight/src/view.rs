//! What one agent knows in one episode, and the questions that trees ask of that.

use std::sync::Arc;

use foldhash::HashSet;

use crate::grid::{EDGE, Grid};
use crate::paths::Search;
use crate::sighting::{cell_of, nearest_whole};
use crate::{MAX_PLACE, MAX_THINGS, MapSighting, Property, Sighting, Thing, World};

/// The least and the greatest x, and then y, relative to the player. Both ends are included.
pub type Area = [[f64; 2]; 2];

/// The nearest thing of a kind: its place, and its index among the things unless it is a cell of the map.
type Nearest = Option<([f64; 2], Option<usize>)>;

/// What one agent knows in one episode. It works out only what it is asked, and that once a tick.
#[derive(Clone, Debug)]
pub struct View {
    pub(crate) world: Arc<World>,
    pub(crate) at: [f64; 2],
    pub(crate) grid: Grid,
    in_sight: MapSighting,
    /// By kind: first those that are only remembered, and then those in sight.
    pub(crate) things: Vec<Vec<Thing>>,
    /// By kind, how many are only remembered.
    remembered: Vec<usize>,
    /// By kind, if it has been asked for in this tick.
    nearest: Vec<Option<Nearest>>,
    /// One for each kind that paths have avoided, or for none.
    pub(crate) searches: Vec<Search>,
    /// The kind with the cell, and with the id, of each thing in sight that can replace a remembered one.
    shown: HashSet<(usize, [i64; 2], bool)>,
}

impl View {
    /// One that knows nothing yet.
    pub fn new(world: Arc<World>) -> Self {
        let kinds = world.kinds.len();
        Self {
            world,
            at: [0.0; 2],
            grid: Grid::default(),
            in_sight: MapSighting::default(),
            things: vec![Vec::new(); kinds],
            remembered: vec![0; kinds],
            nearest: vec![None; kinds],
            searches: Vec::new(),
            shown: HashSet::default(),
        }
    }

    /// Forgets everything, for another episode.
    pub fn clear(&mut self) {
        self.grid.clear();
        self.in_sight.cells.clear();
        self.things.iter_mut().for_each(Vec::clear);
    }

    /// Begins a tick. A fault is the rest of a sentence that begins with "the game".
    pub fn look(&mut self, sighting: &Sighting) -> Result<(), String> {
        self.check(sighting)?;
        self.at = sighting.at;
        self.nearest.fill(None);
        self.searches.iter_mut().for_each(Search::invalidate);
        if !sighting.map.cells.is_empty() {
            let steps = self.world.moves.iter().flat_map(|it| it.by);
            self.grid.add(
                &sighting.map,
                steps.fold(1.0, |most, it| it.abs().max(most)) as i64,
            )?;
            (self.in_sight.corner, self.in_sight.width) = (sighting.map.corner, sighting.map.width);
            self.in_sight.cells.clone_from(&sighting.map.cells);
        }
        self.mark_edges();
        self.forget_outdated(sighting);
        for (kind, thing) in &sighting.things {
            self.things[*kind].push(thing.clone());
        }
        match self.things.iter().map(Vec::len).sum::<usize>() {
            ..=MAX_THINGS => Ok(()),
            _ => Err(format!("has shown more than {MAX_THINGS} things")),
        }
    }

    fn check(&self, Sighting { at, things, map }: &Sighting) -> Result<(), String> {
        let (kinds, most) = (
            self.world.kinds.len(),
            if self.world.has_map || !self.world.moves.is_empty() {
                MAX_PLACE
            } else {
                f64::MAX
            },
        );
        let corner = map.corner.map(|it| it as f64);
        let mut places = things.iter().map(|it| &it.1.at).chain([at, &corner]);
        if let Some([x, y]) = places.find(|it| !it.iter().all(|it| it.abs() <= most)) {
            Err(format!(
                "has shown the place {x}, {y}, but places must be finite, and within ±{MAX_PLACE} in a game with a map or moves"
            ))
        } else if let Some((kind, _)) = things.iter().find(|it| it.0 >= kinds) {
            Err(format!(
                "has shown a thing of kind number {kind}, but declares {kinds} kinds"
            ))
        } else if map.cells.len() != map.width * map.height() {
            Err(format!(
                "has shown a ragged map: {} cells in rows of {}",
                map.cells.len(),
                map.width
            ))
        } else {
            Ok(())
        }
    }

    /// Without this, `explore` would walk into the end of a world that has no wall around it.
    fn mark_edges(&mut self) {
        let [x, y] = cell_of(self.at);
        for step in self.world.moves.iter().take(if self.grid.covers([x, y]) {
            usize::MAX
        } else {
            0
        }) {
            let cell = [x + step.by[0] as i64, y + step.by[1] as i64];
            if let (Some(index), None) = (self.grid.index(cell), self.in_sight.get(cell))
                && self.grid.cells[index] == 0
            {
                self.grid.cells[index] = EDGE;
            }
        }
    }

    /// Keeps the things of remembered kinds, unless their cell is in sight or they are shown again.
    fn forget_outdated(&mut self, sighting: &Sighting) {
        let keys = |kind: usize, it: &Thing| {
            let id = (!it.id.is_nan()).then(|| (kind, [(it.id + 0.0).to_bits() as i64, 0], true));
            [(kind, cell_of(it.at), false)].into_iter().chain(id)
        };
        let own = cell_of(self.at);
        for (things, kind) in self.things.iter_mut().zip(&self.world.kinds) {
            let is_hidden = |cell| cell != own && self.in_sight.get(cell).unwrap_or(0) == 0;
            things.retain(|it| kind.is_remembered && is_hidden(cell_of(it.at)));
        }
        self.shown.clear();
        for (kind, thing) in sighting
            .things
            .iter()
            .filter(|it| !self.things[it.0].is_empty())
        {
            self.shown.extend(keys(*kind, thing));
        }
        for (kind, things) in self.things.iter_mut().enumerate() {
            things.retain(|it| {
                self.shown.is_empty() || !keys(kind, it).any(|key| self.shown.contains(&key))
            });
            self.remembered[kind] = things.len();
        }
    }

    /// How many things of a kind are known in an area.
    pub fn count(&self, kind: usize, area: &Area) -> f64 {
        let is_within = |axis: usize, place: f64| {
            (area[axis][0]..=area[axis][1]).contains(&(place - self.at[axis]))
        };
        let is_inside = |it: &&Thing| is_within(0, it.at[0]) && is_within(1, it.at[1]);
        let mut count = self.things[kind].iter().filter(is_inside).count();
        if self.grid.kinds >> kind & 1 != 0 {
            // The sum may round otherwise than the difference, which decides.
            let end = |axis: usize, side: usize| {
                let inward = [1, -1][side];
                let near = nearest_whole(self.at[axis] + area[axis][side]) - inward;
                let is_past = |cell: i64| {
                    (cell as f64 - self.at[axis] - area[axis][side]) * (inward as f64) < 0.0
                };
                near + inward * (i64::from(is_past(near)) + i64::from(is_past(near + inward)))
            };
            for (_, row) in self
                .grid
                .rows([end(0, 0), end(1, 0)], [end(0, 1), end(1, 1)])
            {
                count += row
                    .iter()
                    .map(|bits| (bits >> kind & 1) as usize)
                    .sum::<usize>();
            }
        }
        count as f64
    }

    /// The value of one of the world's measures, or NaN if it is unknown.
    pub fn measure(&mut self, property: Property) -> f64 {
        let value = match property {
            Property::Player(axis) => Some(self.at[axis]),
            Property::Offset(kind, axis) => self.find(kind).map(|it| it.0[axis] - self.at[axis]),
            Property::Distance(kind) => self
                .find(kind)
                .map(|it| squared_distance(it.0, self.at).sqrt()),
            Property::Steps(kind) => self.steps_to(kind),
            Property::Field(kind, field) => self
                .find(kind)
                .and_then(|it| Some(self.things[kind][it.1?].fields[field])),
        };
        value.unwrap_or(f64::NAN)
    }

    /// The known thing of a kind that is nearest in a straight line. Ties go to the least y, then the least x.
    pub fn nearest(&mut self, kind: usize) -> Option<Thing> {
        let ([x, y], index) = self.find(kind)?;
        Some(index.map_or_else(|| Thing::at(x, y), |it| self.things[kind][it].clone()))
    }

    pub(crate) fn find(&mut self, kind: usize) -> Nearest {
        let found = self.nearest[kind].unwrap_or_else(|| self.nearest_to(self.at, kind));
        *self.nearest[kind].insert(found)
    }

    pub(crate) fn nearest_to(&self, from: [f64; 2], kind: usize) -> Nearest {
        let (mut best, mut least): (Nearest, _) = (None, f64::INFINITY);
        self.for_each(kind, |at, index| {
            let distance = squared_distance(at, from);
            let wins_tie = || best.is_none_or(|([x, y], _)| [at[1], at[0]] < [y, x]);
            if distance < least || distance == least && wins_tie() {
                (best, least) = (Some((at, index)), distance);
            }
        });
        best
    }

    /// Visits the place of each known thing of a kind, with its index unless it is a cell of the map.
    #[inline]
    pub(crate) fn for_each(&self, kind: usize, mut visit: impl FnMut([f64; 2], Option<usize>)) {
        for (index, thing) in self.things[kind].iter().enumerate() {
            visit(thing.at, Some(index));
        }
        self.grid
            .for_each(kind, |cell| visit(cell.map(|it| it as f64), None));
    }

    /// What the game declares.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The player's place.
    pub fn player(&self) -> [f64; 2] {
        self.at
    }

    /// Each known thing that is no cell of the map: its kind, and whether it is only remembered.
    pub fn things(&self) -> impl Iterator<Item = (usize, &Thing, bool)> {
        self.things.iter().enumerate().flat_map(move |(kind, all)| {
            (all.iter().enumerate()).map(move |(at, it)| (kind, it, at < self.remembered[kind]))
        })
    }

    /// Each cell from `low` to `high` that has been seen: its bits as in a [`MapSighting`], and whether it is only remembered.
    pub fn cells(
        &self,
        low: [i64; 2],
        high: [i64; 2],
    ) -> impl Iterator<Item = ([i64; 2], u64, bool)> {
        let rows = self.grid.rows(low, high);
        let all = rows
            .flat_map(|([left, y], row)| (left..).zip(row).map(move |(x, &bits)| ([x, y], bits)));
        all.filter(|it| it.1 & MapSighting::OPEN != 0)
            .map(|(cell, bits)| (cell, bits, self.in_sight.get(cell).unwrap_or(0) == 0))
    }
}

pub(crate) fn squared_distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    let (x, y) = (a[0] - b[0], a[1] - b[1]);
    x * x + y * y
}
