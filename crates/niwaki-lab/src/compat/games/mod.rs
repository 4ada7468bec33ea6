//! The released ways to describe and play a game.
