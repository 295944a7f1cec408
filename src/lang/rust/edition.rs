//! The editions of Rust.

use std::fmt;

use serde::Deserialize;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, clap::ValueEnum,
)]
pub enum Edition {
    #[serde(rename = "2015")]
    #[value(name = "2015")]
    E2015,
    #[serde(rename = "2018")]
    #[value(name = "2018")]
    E2018,
    #[default]
    #[serde(rename = "2021")]
    #[value(name = "2021")]
    E2021,
    #[serde(rename = "2024")]
    #[value(name = "2024")]
    E2024,
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::E2015 => "2015",
            Self::E2018 => "2018",
            Self::E2021 => "2021",
            Self::E2024 => "2024",
        })
    }
}
