//! Tests of the game through its public interface.

mod recordings;
mod saving;
mod sight;
mod text;
