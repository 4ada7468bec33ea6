//! The replay of any game, from traces that are made here.

mod browser;
mod clip;
mod encode;
mod game;
mod page;
