//! The game of the Mario AI Benchmark 0.1.5, bit for bit.
