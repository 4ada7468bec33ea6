//! Evolves behaviour trees for any task.
