//! New names for a game's leaves, measures and kinds, as in `Strike=Attack`.

use super::{excerpt, is_name, is_word_char, key};

/// Pairs of an old name and a new one.
#[derive(Clone, Debug, Default)]
pub struct Renames(Vec<(String, String)>);

impl Renames {
    /// Reads pairs with commas between them.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut pairs: Vec<(String, String)> = Vec::new();
        for item in text.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            let pair = item.split_once('=').map(|it| (it.0.trim(), it.1.trim()));
            let Some((old, new)) = pair.filter(|it| is_name(it.0) && is_name(it.1)) else {
                return Err(format!(
                    "has `{}`; write the old name and the new, as in Strike=Attack",
                    excerpt(item)
                ));
            };
            if pairs.iter().any(|it| key(&it.0) == key(old)) {
                return Err(format!("gives `{old}` two new names"));
            }
            pairs.push((old.to_owned(), new.to_owned()));
        }
        Ok(Self(pairs))
    }

    /// Each old name with its new one.
    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    /// A tree or a grammar with the new names. Comments, parameters and XML's attributes keep theirs.
    pub fn apply(&self, text: &str) -> String {
        let (mut renamed, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '#' if !renamed.ends_with('&') => rest.find('\n'),
                _ if is_word_char(first) => rest.find(|it| !is_word_char(it)),
                _ => Some(first.len_utf8()),
            };
            let (part, after) = rest.split_at(length.unwrap_or(rest.len()));
            let is_label = after.starts_with(':') || after.starts_with("=\"");
            let is_field = renamed
                .strip_suffix('.')
                .is_some_and(|it| it.ends_with(is_word_char));
            let pair = self
                .0
                .iter()
                .find(|it| !is_label && !is_field && key(&it.0) == key(part));
            renamed += pair.map_or(part, |it| &it.1);
            rest = after;
        }
        renamed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_change() {
        let renames = Renames::parse("Strike = Attack, X=Column,Rat=Bat, Bat=Rat").unwrap();
        assert_eq!(
            renames.apply("strike StrikeHard (Rat.X > X) any(Bat, x: 1) # Strike\nStrike"),
            "Attack StrikeHard (Bat.X > Column) any(Rat, x: 1) # Strike\nAttack"
        );
    }

    #[test]
    fn a_pair_needs_two_names_and_no_rival() {
        for text in ["Strike", "Strike=", "A=B C", "A=selector", "A=B,a=C"] {
            assert!(Renames::parse(text).is_err(), "{text}");
        }
    }
}
