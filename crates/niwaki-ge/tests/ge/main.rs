//! Grammars, mapping and the operators, through the public interface.

mod bad_grammars;
mod dialect;
mod initialisation;
mod operators;
mod published;
mod ranges;
mod scale;

use niwaki_ge::{Codon, Grammar, Initialiser, Random};

/// Blocks of a letter and a digit, then a default. Each marked segment has three codons.
const BLOCKS: &str = "
<blocks> ::= <GEXOMarker> <letter><digit> <more>
<more>   ::= <blocks> | <GEXOMarker> <default>
<letter> ::= a | b | c | d | e | f
<digit>  ::= 0 | 1 | 2 | 3 | 4 | 5
<default> ::= x | y
";

fn grammar(source: &str) -> Grammar {
    Grammar::parse(source).unwrap()
}

fn text(grammar: &Grammar, genome: &[Codon]) -> String {
    grammar.map(genome).unwrap().text().to_owned()
}

fn founders(
    grammar: &Grammar,
    min: Option<usize>,
    max: Option<usize>,
    count: usize,
) -> Vec<Vec<Codon>> {
    let initialiser = Initialiser::new(grammar, min, max, 0.5).unwrap();
    let mut random = Random::new(1, 0);
    (0..count)
        .map(|place| initialiser.genome(place, &mut random))
        .collect()
}
