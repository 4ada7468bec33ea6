//! The five keys, and the strings that record them.

use std::ops::BitOr;

/// The keys held during one tick. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Keys(u8);

/// A key string holds something other than a base-32 digit.
#[derive(Debug, thiserror::Error)]
#[error("character {position} of the keys is {found:?}; each must be one of 0-9 or a-v")]
pub struct KeysError {
    position: usize,
    found: char,
}

impl Keys {
    /// No key.
    pub const NONE: Keys = Keys(0);
    /// Move left.
    pub const LEFT: Keys = Keys(1);
    /// Move right.
    pub const RIGHT: Keys = Keys(2);
    /// Duck.
    pub const DOWN: Keys = Keys(4);
    /// Jump; higher the longer it is held.
    pub const JUMP: Keys = Keys(8);
    /// Run, carry shells, and throw a fireball when newly pressed.
    pub const SPEED: Keys = Keys(16);

    /// The keys whose values add up to `bits`: left 1, right 2, down 4, jump 8, speed 16.
    pub const fn from_bits(bits: u8) -> Option<Keys> {
        if bits < 32 { Some(Keys(bits)) } else { None }
    }

    /// The sum of the held keys' values.
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// `self | other`, for constants.
    #[must_use]
    pub const fn with(self, other: Keys) -> Keys {
        Keys(self.0 | other.0)
    }

    /// Whether any of `keys` is held.
    #[inline]
    pub(crate) const fn holds(self, keys: Keys) -> bool {
        self.0 & keys.0 != 0
    }

    /// [`Keys::bits`] as one base-32 digit.
    pub fn digit(self) -> char {
        char::from_digit(self.0.into(), 32).expect("five keys make one base-32 digit")
    }

    /// Reads a string of [`Keys::digit`]s, one a tick, in either letter case.
    pub fn parse_all(text: &str) -> Result<Vec<Keys>, KeysError> {
        let keys = text.trim().chars().zip(1..).map(|(found, position)| {
            let digit = found.to_digit(32).ok_or(KeysError { position, found })?;
            Ok(Keys(digit as u8))
        });
        keys.collect()
    }
}

impl BitOr for Keys {
    type Output = Keys;

    fn bitor(self, other: Keys) -> Keys {
        self.with(other)
    }
}
