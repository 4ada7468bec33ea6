//! Grammatical evolution: BNF grammars, mapping and variation.
