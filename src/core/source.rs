//! Source code as bytes: its language, its size, and errors that point into it.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    #[value(alias = "python")]
    Py,
    #[value(alias = "rust")]
    Rs,
}

impl Lang {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "py" => Some(Self::Py),
            "rs" => Some(Self::Rs),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Py => "py",
            Self::Rs => "rs",
        }
    }
}

impl fmt::Display for Lang {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.extension())
    }
}

/// What a golfer is trying to make small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Score {
    #[default]
    Bytes,
    Chars,
}

impl Score {
    pub fn of(self, code: &[u8]) -> usize {
        match self {
            Self::Bytes => code.len(),
            // A byte that is not UTF-8 is a Latin-1 character of a packed program.
            Self::Chars => code
                .utf8_chunks()
                .map(|chunk| chunk.valid().chars().count() + chunk.invalid().len())
                .sum(),
        }
    }
}

/// A fault in a user's file. Whoever read the file adds its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError {
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    pub message: String,
}

impl SourceError {
    /// The error at a byte offset of `text`.
    pub fn at(text: &[u8], offset: usize, message: impl Into<String>) -> Self {
        let before = &text[..offset.min(text.len())];
        let line_start = before
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |at| at + 1);
        Self {
            line: before.iter().filter(|&&byte| byte == b'\n').count() + 1,
            column: Score::Chars.of(&before[line_start..]) + 1,
            message: message.into(),
        }
    }

    pub fn in_file(&self, path: &Path) -> anyhow::Error {
        anyhow::anyhow!("{}:{self}", path.display())
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for SourceError {}

pub const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// Reads text as editors save it (UTF-8 or UTF-16, a BOM, any line ends) into UTF-8 with `\n`.
pub fn decode_text(bytes: &[u8]) -> Result<String, SourceError> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => decode_utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => decode_utf16(rest, u16::from_be_bytes)?,
        [1..=255, 0, ..] => decode_utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=255, ..] => decode_utf16(bytes, u16::from_be_bytes)?,
        _ => {
            let bytes = bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes);
            let not_utf8 = |error: std::str::Utf8Error| {
                SourceError::at(
                    bytes,
                    error.valid_up_to(),
                    "this is not UTF-8; save the file as UTF-8",
                )
            };
            std::str::from_utf8(bytes).map_err(not_utf8)?.to_owned()
        }
    };
    if !text.contains('\r') {
        return Ok(text);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, SourceError> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let broken = |text: &str| {
        SourceError::at(
            text.as_bytes(),
            text.len(),
            "broken UTF-16; save the file as UTF-8",
        )
    };
    let mut text = String::new();
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| broken(&text))?);
    }
    if odd_byte.is_empty() {
        Ok(text)
    } else {
        Err(broken(&text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn characters_are_code_points_or_stray_bytes() {
        assert_eq!(Score::Chars.of("aé😀".as_bytes()), 3);
        assert_eq!(Score::Chars.of(b"a\xe9\xff"), 3);
        assert_eq!(Score::Bytes.of("aé😀".as_bytes()), 7);
    }

    #[test]
    fn text_reads_the_same_however_it_was_saved() {
        let saved: [&[u8]; 5] = [
            b"a\r\nb",
            b"\xef\xbb\xbfa\rb",
            b"\xff\xfea\0\n\0b\0",
            b"\xfe\xff\0a\0\n\0b",
            b"a\0\n\0b\0",
        ];
        for bytes in saved {
            assert_eq!(decode_text(bytes).unwrap(), "a\nb");
        }
    }

    #[test]
    fn bad_text_is_located() {
        let error = decode_text(b"ok\n\xc3\xa9\xff").unwrap_err();
        assert_eq!((error.line, error.column), (2, 2));
    }
}
