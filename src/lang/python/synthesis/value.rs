//! A Python value that was observed in a run.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde_json::Value as Json;

/// Two are equal if they have the same type and contents, so `True` is not `1`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    None,
    Bool(bool),
    Int(i64),
    /// As [`f64::to_bits`] gives it.
    Float(u64),
    Str(Arc<str>),
    Bytes(Arc<[u8]>),
    List(Items),
    Tuple(Items),
    /// In the order of iteration.
    Set(Items),
    /// Keys and values in turn.
    Dict(Items),
    /// Start, stop and step.
    Range(Arc<[i64; 3]>),
    /// Anything else.
    Opaque,
}

/// Shared, and hashed once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Items {
    pub(super) digest: u64,
    values: Arc<[Value]>,
}

impl Hash for Items {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}

impl Deref for Items {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values
    }
}

impl FromIterator<Value> for Items {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let values: Arc<[Value]> = values.into_iter().collect();
        let mut hasher = DefaultHasher::new();
        values.hash(&mut hasher);
        let digest = hasher.finish();
        Self { digest, values }
    }
}

impl Value {
    /// Reads `null`, a boolean, an integer, a string or an array as itself, and `{"tuple": [..]}`,
    /// `{"set": [..]}`, `{"dict": [[k, v], ..]}`, `{"range": [a, b, c]}`, `{"bytes": [..]}` and
    /// `{"float": x}`. Anything else is opaque.
    pub fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::None,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => number.as_i64().map_or(Self::Opaque, Self::Int),
            Json::String(text) => Self::Str(text.as_str().into()),
            Json::Array(items) => Self::List(items.iter().map(Self::from_json).collect()),
            Json::Object(fields) => (fields.iter().next())
                .and_then(|(tag, body)| Self::tagged(tag, body))
                .unwrap_or(Self::Opaque),
        }
    }

    fn tagged(tag: &str, body: &Json) -> Option<Self> {
        if tag == "float" {
            return Some(Self::Float(body.as_f64()?.to_bits()));
        }
        let parts = body.as_array()?;
        Some(match (tag, parts.as_slice()) {
            ("tuple", _) => Self::Tuple(parts.iter().map(Self::from_json).collect()),
            ("set", _) => Self::Set(parts.iter().map(Self::from_json).collect()),
            ("dict", _) => {
                let pairs = parts
                    .iter()
                    .map(|pair| pair.as_array().filter(|pair| pair.len() == 2));
                let pairs: Vec<_> = pairs.collect::<Option<_>>()?;
                Self::Dict(pairs.into_iter().flatten().map(Self::from_json).collect())
            }
            ("range", [start, stop, step]) => {
                let step = step.as_i64().filter(|step| *step != 0)?;
                Self::Range(Arc::new([start.as_i64()?, stop.as_i64()?, step]))
            }
            ("bytes", _) => {
                let bytes = parts.iter().map(|byte| u8::try_from(byte.as_u64()?).ok());
                Self::Bytes(bytes.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
