//! Turns a place to reach into keys to press.
//!
//! `keys` chooses the keys of a single tick. A [`Rollout`] simulates a whole run-up and flight on
//! the remembered map, and writes the keys that land on the right platform to a [`Script`].

mod keys;
mod rollout;

pub(crate) use keys::{
    against, brake, braking_distance, firing, run_toward, steer, toward, without,
};
pub(crate) use rollout::{Landing, Rollout, Script};
