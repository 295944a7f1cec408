//! Packers, which turn a program into a smaller one that rebuilds it and hands it to `exec`.

mod anneal;
mod chars;
pub(super) mod deflate;
mod dictionary;
mod format;
mod literal;
mod omissions;
mod program;
mod respelling;
#[cfg(test)]
mod tests;
mod unpack;

pub use omissions::{only_renamed, shrink_for_packing};
pub use respelling::as_written;
pub use unpack::unpack;

use super::Version;
use crate::core::shrink::Options;
use crate::core::source::Score;
use program::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Packer {
    /// Repeated substrings, put back by string methods; no import
    Format,
    /// A deflate stream in a Latin-1 string; imports zlib
    Deflate,
    /// A deflate stream in plain ASCII; imports zlib and base64
    Base85,
    /// Two bytes in each character
    Chars2,
    /// Three bytes in each character
    Chars3,
}

impl Packer {
    pub const ALL: [Self; 5] = [
        Self::Format,
        Self::Deflate,
        Self::Base85,
        Self::Chars2,
        Self::Chars3,
    ];

    pub fn deflates(self) -> bool {
        matches!(self, Self::Deflate | Self::Base85)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Format => "format",
            Self::Deflate => "deflate",
            Self::Base85 => "base85",
            Self::Chars2 => "chars2",
            Self::Chars3 => "chars3",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    pub code: Vec<u8>,
    /// Exactly what `code` hands to `exec`, as UTF-8 if that is a `str`.
    pub payload: Vec<u8>,
}

/// Packs shrunk code, whether or not that makes it smaller. `None` if the packer cannot keep its
/// behaviour, or finds nothing to pack.
pub fn pack(code: &[u8], packer: Packer, version: Version, options: &Options) -> Option<Packed> {
    let program = Program::new(code, version, options)?;
    let mut packed = match packer {
        Packer::Format => format::pack(&program),
        Packer::Deflate if options.local_modules.iter().any(|local| local == "zlib") => None,
        Packer::Deflate => Some(deflate::pack(&program)),
        Packer::Base85 => deflate::base85::pack(&program),
        Packer::Chars2 => chars::two_to_one(program.body),
        Packer::Chars3 => chars::three_to_one(program.body),
    }?;
    if options.no_warnings {
        packed.code = super::target::without_warnings(&packed.code);
    }
    packed.code.splice(..0, program.shebang.iter().copied());
    Some(packed)
}

/// A quick guess at the packed size, good for ranking programs: in characters for the character
/// packers, and otherwise in bytes. Code that cannot be packed keeps its own size.
pub fn estimate(code: &[u8], packer: Packer) -> usize {
    let chars = |packed: Packed| Score::Chars.of(&packed.code);
    let size = match packer {
        Packer::Format => format::estimate(code),
        Packer::Deflate => Some(deflate::estimate(code)),
        Packer::Base85 => Some(deflate::base85::estimate(code)),
        Packer::Chars2 => chars::two_to_one(code).map(chars),
        Packer::Chars3 => chars::three_to_one(code).map(chars),
    };
    size.unwrap_or(code.len())
}
