//! Grammatical evolution: BNF grammars, mapping and variation.
//!
//! A [`Grammar`] turns a genome, which is a list of [`Codon`]s, into text. An [`Initialiser`] makes
//! the first genomes, and a [`Method`] makes each generation from the one before. What the text
//! means, and how fit it is, is the caller's business.
//!
//! ```
//! use niwaki_ge::Grammar;
//!
//! let grammar = Grammar::parse("<moves> ::= <move> | <move> <moves>\n<move> ::= left | right")?;
//! assert_eq!(grammar.map(&[1, 0, 0, 1]).unwrap().text(), "left right");
//! assert!(grammar.map(&[1, 0]).is_none());
//! # Ok::<(), niwaki_ge::GrammarError>(())
//! ```

mod analysis;
mod bnf;
mod derivation;
mod error;
mod generation;
mod grammar;
mod guidance;
mod initialisation;
mod lexer;
mod mapping;
mod matching;
mod pareto;
mod random;
mod range;
mod samples;
mod selection;
mod subtrees;
mod variation;

pub use error::{DepthError, GrammarError, nearest};
pub use generation::{Child, Method};
pub use grammar::Grammar;
pub use initialisation::Initialiser;
pub use mapping::{Codon, Mapping};
pub use pareto::pareto_merits;
pub use random::Random;
pub use samples::Sample;
