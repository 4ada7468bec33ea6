//! What an agent plays in: the game's slot, and what the agent knows of its map and things.

use niwaki_bt::{Memory, Sense};
use niwaki_sight::{Area, Goal, Nearby, Property, View};

use super::batch::Batch;
use crate::episode::{Probe, Scene};
use crate::interface::{Interface, Move};
use crate::support::Error;

/// An open side of a box is this far away in a scene, since JSON has no infinity.
const FAR: f64 = 1e9;

pub(super) struct Surroundings<'a, B> {
    pub interface: Option<&'a Interface>,
    pub batch: &'a mut B,
    pub slot: usize,
    /// Whether the game is told of halts. It is not for a tree that only shares another's episode.
    pub leads: bool,
    /// In a game with a world, one for each agent. They are kept for the slot's next episode.
    views: &'a mut Vec<View>,
    /// The agent whose turn it is.
    turn: usize,
    /// Whether the game has yet to show this turn, which it does on demand.
    is_stale: bool,
    /// Where the tree's questions are marked, if this tick is drawn.
    pub scene: Option<Box<Scene>>,
}

impl<'a, B: Batch> Surroundings<'a, B> {
    pub fn new(
        interface: Option<&'a Interface>,
        batch: &'a mut B,
        slot: usize,
        views: &'a mut Vec<View>,
        turn: usize,
    ) -> Self {
        Self {
            interface,
            batch,
            slot,
            leads: true,
            views,
            turn,
            is_stale: B::SHOWS_ON_DEMAND,
            scene: None,
        }
    }

    /// Begins an agent's turn, with what the game shows it.
    #[inline]
    pub fn look(&mut self, turn: usize, is_first: bool) -> Result<(), Error> {
        self.turn = turn;
        let Some(world) = self.interface.and_then(|it| it.vocabulary().world()) else {
            return Ok(());
        };
        if turn == self.views.len() {
            self.views.push(View::new(world.clone()));
        } else if is_first {
            self.views[turn].clear();
        }
        self.is_stale = true;
        if B::SHOWS_ON_DEMAND {
            Ok(())
        } else {
            self.view().map(drop)
        }
    }

    /// What the agent knows, in a game with a world.
    pub fn view(&mut self) -> Result<Option<&mut View>, Error> {
        let Some(view) = self.views.get_mut(self.turn) else {
            return Ok(None);
        };
        if std::mem::take(&mut self.is_stale) {
            if B::SHOWS_ON_DEMAND {
                view.clear();
            }
            self.batch.show(self.slot, view)?;
        }
        Ok(Some(view))
    }

    #[inline(always)]
    pub fn sense(&mut self, sense: Sense, memory: &Memory) -> Result<f64, Error> {
        match sense {
            Sense::Measure(measure) => match self.interface.and_then(|it| it.property(measure)) {
                None => self.batch.measure(self.slot, measure),
                Some(property) => self.property(property),
            },
            Sense::Count(kind, area) => self.count(kind, area),
            Sense::Memory(index) => Ok(memory.get(index)),
        }
    }

    fn count(&mut self, kind: usize, area: &Area) -> Result<f64, Error> {
        let count = match self.batch.count(self.slot, kind, area) {
            Some(count) => count,
            None => self.view()?.map_or(0.0, |it| it.count(kind, area)),
        };
        if let Some(scene) = &mut self.scene {
            scene.boxes.push((
                kind,
                area.map(|ends| ends.map(|it| it.clamp(-FAR, FAR))),
                count > 0.0,
            ));
        }
        Ok(count)
    }

    fn property(&mut self, property: Property) -> Result<f64, Error> {
        self.view()?;
        let Some(view) = self.views.get_mut(self.turn) else {
            return Ok(f64::NAN);
        };
        if let (
            Some(scene),
            Property::Offset(kind, _) | Property::Distance(kind) | Property::Field(kind, _),
        ) = (&mut self.scene, property)
        {
            scene.meant.extend(view.nearest(kind).map(|it| it.at));
        }
        Ok(view.measure(property))
    }

    /// A tick's [things](crate::Tick::nearby) and [effects](crate::Tick::effects).
    pub fn probe(&mut self, probe: &Probe) -> Result<(Vec<Nearby>, Vec<u8>), Error> {
        let nearby = self.view()?.map_or(Vec::new(), |it| it.nearby(probe.cell));
        let Some(interface) = self.interface else {
            return Ok((nearby, Vec::new()));
        };
        let (mut effects, chosen) = (
            Vec::with_capacity(probe.actions.len()),
            &mut Move::default(),
        );
        for (own, action) in probe.actions.iter().enumerate() {
            chosen.numbers.clone_from(&action.numbers);
            effects.push(if !self.prepare(interface, action.leaf, chosen)? {
                Probe::FAILS
            } else if interface.leaf_of(chosen) == action.leaf {
                own as u8
            } else {
                let taken = interface.taken(chosen);
                probe
                    .actions
                    .iter()
                    .position(|it| *it == taken)
                    .unwrap_or(own) as u8
            });
        }
        Ok((nearby, effects))
    }

    /// Completes the move of an action's leaf. Returns false if it is impossible now.
    #[inline]
    pub fn prepare(
        &mut self,
        interface: &Interface,
        leaf: usize,
        chosen: &mut Move,
    ) -> Result<bool, Error> {
        if B::SHOWS_ON_DEMAND
            && interface
                .vocabulary()
                .leaves()
                .get(leaf)
                .is_some_and(|it| it.command().is_some())
        {
            self.view()?;
        }
        (chosen.elapsed, chosen.is_resumed) = (0, false);
        let is_possible = interface.complete(leaf, chosen, self.views.get_mut(self.turn))
            && self.batch.allows(self.slot, chosen);
        if let Some(scene) = self.scene.as_mut().filter(|_| is_possible) {
            let view = &mut self.views[self.turn];
            scene.meant.extend(chosen.things.iter().map(|it| it.at));
            if let Some((goal, avoiding)) = interface.vocabulary().leaves()[leaf]
                .command()
                .and_then(|it| it.path)
            {
                scene.path = view.path(goal, avoiding);
                if let (Goal::GoTo(kind) | Goal::Flee(kind), []) = (goal, &scene.path[..]) {
                    scene.meant.extend(view.nearest(kind).map(|it| it.at));
                }
            }
        }
        Ok(is_possible)
    }
}
