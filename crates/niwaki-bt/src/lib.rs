//! Behaviour trees: a readable notation, XML, and a fast runtime.
