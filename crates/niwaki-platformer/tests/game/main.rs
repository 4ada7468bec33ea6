//! Tests of the game through its public interface.

mod recordings;
mod sight;
mod text;
