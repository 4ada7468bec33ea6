//! Leaves, sub-trees and grammars that play the Niwaki platformer.
