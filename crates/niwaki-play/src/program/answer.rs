//! A program's answers, read without a copy of their text.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde_json::value::RawValue;

use super::world::Rows;

/// What a program says after a reset or an action.
#[derive(Deserialize)]
#[serde(expecting = "an answer")]
pub(super) struct Answer<'a> {
    #[serde(borrow)]
    pub measures: Option<Fields<'a>>,
    pub reward: Option<Scalar<'a>>,
    pub done: Option<Scalar<'a>>,
    pub truncated: Option<Scalar<'a>>,
    pub outcome: Option<Scalar<'a>>,
    pub status: Option<Scalar<'a>>,
    pub metrics: Option<Fields<'a>>,
    pub agent: Option<Scalar<'a>>,
    pub side: Option<Scalar<'a>>,
    pub slot: Option<Scalar<'a>>,
    pub frame: Option<String>,
    pub png: Option<String>,
    pub at: Option<[f64; 2]>,
    pub things: Option<Fields<'a, Option<Items<&'a RawValue>>>>,
    pub map: Option<Rows<'a>>,
    pub can: Option<Items<Scalar<'a>>>,
}

/// The answers to a batch of messages.
#[derive(Deserialize)]
pub(super) struct Batch<'a> {
    #[serde(borrow)]
    pub batch: Option<Vec<Answer<'a>>>,
}

/// Reads one line. A fault is the rest of a sentence that begins with "the game".
pub(super) fn parse<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, String> {
    // Checking the whole line for UTF-8 is faster than checking each of its strings.
    let text = str::from_utf8(line).map_err(|cause| format!("sent broken JSON: {cause}"))?;
    serde_json::from_str(text).map_err(|cause| {
        let (column, text) = (cause.column(), cause.to_string());
        let rest = line
            .get(column.saturating_sub(1)..)
            .unwrap_or_default()
            .to_ascii_lowercase();
        let text = text.split(" at line ").next().unwrap_or_default();
        match [&b"nan"[..], b"inf", b"an,", b"an}"]
            .iter()
            .any(|word| rest.starts_with(word))
        {
            true => {
                format!("sent NaN or an infinity in column {column}, but numbers must be finite")
            }
            false if cause.is_eof() => {
                "sent broken JSON: a message must end on its line".to_owned()
            }
            false => format!("sent broken JSON: {text}, in column {column}"),
        }
    })
}

pub(super) fn undeclared(what: &str, name: &str) -> String {
    format!("sent the {what} {name:?}, which its first message does not declare")
}

/// Any JSON value, of which a list or an object is only noted.
#[derive(Debug, PartialEq)]
pub(super) enum Scalar<'a> {
    Number(f64),
    Flag(bool),
    Text(Cow<'a, str>),
    Null,
    Other,
}

impl Scalar<'_> {
    /// True and false count as 1 and 0. `what` and `name` say whose value it is.
    pub fn number(&self, what: &str, name: &str) -> Result<f64, String> {
        match *self {
            Self::Number(number) => Ok(number),
            Self::Flag(flag) => Ok(flag.into()),
            Self::Null => Err(format!(
                "sent null, as is written for NaN, for {what} {name:?}, which must be a finite number"
            )),
            _ => Err(format!(
                "sent something else than a finite number for {what} {name:?}"
            )),
        }
    }
}

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Flag(flag) => flag.fmt(f),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Null => f.write_str("null"),
            Self::Other => f.write_str("a list or an object"),
        }
    }
}

struct ScalarVisitor;

impl<'de> Visitor<'de> for ScalarVisitor {
    type Value = Scalar<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Scalar::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Scalar::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Scalar::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Scalar::Number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Scalar::Text(text.to_owned().into()))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Scalar::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Scalar::Other)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_map(entries).map(|_| Scalar::Other)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Scalar<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ScalarVisitor)
    }
}

/// The entries of an object.
pub(super) struct Fields<'a, T = Scalar<'a>>(pub Vec<(Cow<'a, str>, T)>);

/// The items of a list.
pub(super) struct Items<T>(pub Vec<T>);

/// Reads one of those two. Lua and PHP have one empty table, so each takes an empty one of the other.
struct Collector<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Collector<Fields<'de, T>> {
    type Value = Fields<'de, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::with_capacity(16);
        while let Some((Scalar::Text(name), value)) = entries.next_entry()? {
            fields.push((name, value));
        }
        Ok(Fields(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        match items.next_element::<IgnoredAny>()? {
            None => Ok(Fields(Vec::new())),
            Some(_) => Err(Error::invalid_type(Unexpected::Seq, &self)),
        }
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Collector<Items<T>> {
    type Value = Items<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Items)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        match entries.next_key::<IgnoredAny>()? {
            None => Ok(Items(Vec::new())),
            Some(_) => Err(Error::invalid_type(Unexpected::Map, &self)),
        }
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Fields<'a, T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Collector::<Fields<'de, T>>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Items<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Collector::<Self>(PhantomData))
    }
}
