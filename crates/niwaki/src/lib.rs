//! Evolves behaviour trees that people can read, to play games.
