//! What happens when bodies touch the player, and when shells and fireballs hit bodies.

use super::World;
use crate::body::{Body, State};
use crate::{Keys, Kind, Kinds};

/// How near a shell or a fireball must come to hit.
const PROJECTILE_REACH: f32 = 16.0;

impl World {
    /// Returns whether anything touched.
    #[inline]
    pub(super) fn meet_player(&mut self, keys: Keys) -> bool {
        let mut has_touched = false;
        for index in 0..self.bodies.len() {
            let (body, player) = (&self.bodies[index], &self.player.motion.shape);
            // No body reaches further than a projectile, and that test is cheaper.
            if body.overlaps(player, PROJECTILE_REACH)
                && body.state == State::Active
                && body.overlaps(player, body.reach())
            {
                self.touch(index, keys);
                has_touched = true;
            }
        }
        has_touched
    }

    #[inline(never)]
    fn touch(&mut self, index: usize, keys: Keys) {
        let (body, player) = (self.bodies[index], self.player.motion.shape);
        let from_above = player.vy > 0.0
            && player.y - body.shape.y <= 0.0
            && !(player.on_ground && self.player.was_on_ground);
        match body.kind {
            Kind::Fireball => {}
            Kind::Mushroom | Kind::Flower => {
                self.eat(body.kind);
                self.bodies[index].leaving = true;
            }
            Kind::Shell if body.facing == 0 => self.kick(index, from_above, keys),
            kind if from_above && kind.is(Kinds::STOMPABLE) => self.stomp(index),
            kind => self.hurt(kind),
        }
    }

    fn stomp(&mut self, index: usize) {
        self.bounce_off(index);
        let body = &mut self.bodies[index];
        if body.stomp() {
            self.spawner.retire(body);
            self.counters.kills.total += 1;
            self.counters.kills.stomp += 1;
            if body.kind.is(Kinds::KOOPAS) {
                let shell = Body::new(Kind::Shell, body.shape.x, body.shape.y, 0);
                self.bear(shell);
            }
        }
    }

    /// The player touches a shell at rest, and picks it up or sends it off.
    fn kick(&mut self, index: usize, from_above: bool, keys: Keys) {
        match (from_above, keys.holds(Keys::SPEED)) {
            (true, _) if self.paused => {}
            (_, true) => self.pick_up(index),
            (true, false) => self.bounce_off(index),
            (false, false) => self.player.invulnerable = 1,
        }
        self.bodies[index].facing = self.player.motion.facing;
    }

    fn pick_up(&mut self, index: usize) {
        for held in self
            .bodies
            .iter_mut()
            .filter(|body| body.state == State::Held)
        {
            held.state = State::Abandoned;
        }
        self.bodies[index].state = State::Held;
        self.player.carrying = true;
    }

    #[inline(never)]
    pub(super) fn resolve_shells(&mut self) {
        for index in 0..self.bodies.len() {
            if self.bodies[index].kind == Kind::Shell && self.bodies[index].armed {
                self.shell_strikes(index);
            }
        }
    }

    #[inline]
    pub(super) fn resolve_fireballs(&mut self) {
        for index in 0..self.bodies.len() {
            if let Some(target) = self.target_of(&self.bodies[index]) {
                self.bodies[index].state = State::Spent;
                self.burn(target, self.bodies[index].facing);
            }
        }
        for index in 0..self.spawned.len() {
            if let Some(target) = self.target_of(&self.spawned[index]) {
                self.spawned[index].state = State::Spent;
                self.burn(target, self.spawned[index].facing);
            }
        }
    }

    fn shell_strikes(&mut self, index: usize) {
        for other in (0..self.bodies.len()).filter(|&other| other != index) {
            let shell = self.bodies[index];
            if shell.is_fading() {
                return;
            }
            let target = &mut self.bodies[other];
            if !is_hit(target, &shell) {
                continue;
            }
            match target.kind {
                Kind::Shell => {
                    self.break_shell(other);
                    self.break_shell(index);
                    return;
                }
                Kind::Bullet => target.tumble(0.0, 1.0),
                _ => {
                    self.kill(other, shell.facing);
                    self.counters.kills.shell += 1;
                }
            }
            if shell.state == State::Held {
                self.break_shell(index);
                self.counters.kills.total += 1;
            }
        }
    }

    /// What `body` hits, if it is a live fireball.
    #[inline]
    fn target_of(&self, body: &Body) -> Option<usize> {
        if body.kind != Kind::Fireball || body.state == State::Spent {
            return None;
        }
        self.bodies.iter().position(|target| is_hit(target, body))
    }

    fn burn(&mut self, index: usize, direction: i8) {
        let target = &mut self.bodies[index];
        match target.kind {
            Kind::Shell if target.facing == 0 => target.tumble(2.0 * f32::from(direction), -5.0),
            Kind::Shell | Kind::Bullet | Kind::Spiky | Kind::WingedSpiky => {}
            _ => {
                self.kill(index, direction);
                self.counters.kills.fire += 1;
            }
        }
    }

    fn kill(&mut self, index: usize, direction: i8) {
        let creature = &mut self.bodies[index];
        creature.tumble(2.0 * f32::from(direction), -5.0);
        self.spawner.retire(creature);
        self.counters.kills.total += 1;
    }

    fn break_shell(&mut self, index: usize) {
        let shell = &mut self.bodies[index];
        self.player.carrying &= shell.state != State::Held;
        shell.tumble(-2.0 * f32::from(shell.facing), -5.0);
    }
}

fn is_hit(target: &Body, projectile: &Body) -> bool {
    target.kind.is(Kinds::ENEMIES)
        && target.overlaps(&projectile.shape, PROJECTILE_REACH)
        && !target.is_fading()
}
