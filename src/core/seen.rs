//! What runs of a program showed of one variable.

use serde::Deserialize;

/// All the values that were seen. What is left out is unknown.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Seen {
    /// The names that the language gives their types.
    pub types: Vec<String>,
    /// The least and the greatest of the integers and booleans.
    pub range: Option<(f64, f64)>,
    /// The least and the greatest length of the strings and collections.
    pub length: Option<(f64, f64)>,
    /// What iterating over the collections gives.
    pub items: Option<Box<Seen>>,
    /// What the mappings hold under their keys.
    pub values: Option<Box<Seen>>,
}
