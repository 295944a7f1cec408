//! Source code as bytes: its language, its size, and errors that point into it.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "&str")]
pub enum Lang {
    Py,
    Rs,
    /// One that can be run but not parsed, by its file extension.
    Other(&'static str),
}

impl Lang {
    /// The language of a file that `golf` can parse.
    pub fn of(path: &Path) -> Option<Self> {
        Self::by_extension(path).filter(|lang| lang.is_parsed())
    }

    /// The language of any file, whether or not anything can run it.
    pub fn by_extension(path: &Path) -> Option<Self> {
        Self::with_extension(path.extension()?.to_str()?)
    }

    pub fn with_extension(extension: &str) -> Option<Self> {
        // Each is kept once for the life of the process, so that a language can be copied.
        static SEEN: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let is_plain = |character: char| character.is_alphanumeric() || "+-_".contains(character);
        match extension.to_lowercase().as_str() {
            "py" => Some(Self::Py),
            "rs" => Some(Self::Rs),
            other if other.is_empty() || !other.chars().all(is_plain) => None,
            other => {
                let mut seen = SEEN.lock().expect("no holder panics");
                let kept = seen.get(other).copied();
                let kept = kept.unwrap_or_else(|| other.to_owned().leak());
                seen.insert(kept);
                Some(Self::Other(kept))
            }
        }
    }

    pub fn is_parsed(self) -> bool {
        !matches!(self, Self::Other(_))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Py => "py",
            Self::Rs => "rs",
            Self::Other(extension) => extension,
        }
    }
}

/// An extension, or the name of a language that needs no set-up.
impl FromStr for Lang {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let extension = match name.to_lowercase().as_str() {
            "python" => "py",
            "rust" => "rs",
            "javascript" => "js",
            "ruby" => "rb",
            "perl" => "pl",
            "bash" => "sh",
            _ => name.strip_prefix('.').unwrap_or(name),
        };
        Self::with_extension(extension).ok_or("expected a file extension, such as `py`")
    }
}

impl<'de> Deserialize<'de> for Lang {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let extension = String::deserialize(from)?;
        Self::with_extension(&extension)
            .ok_or_else(|| serde::de::Error::custom("expected a file extension, such as `py`"))
    }
}

impl From<Lang> for &'static str {
    fn from(lang: Lang) -> Self {
        lang.extension()
    }
}

impl fmt::Display for Lang {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.extension())
    }
}

/// What a golfer is trying to make small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Score {
    #[default]
    Bytes,
    Chars,
}

impl Score {
    /// What it counts, in the singular.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Bytes => "byte",
            Self::Chars => "character",
        }
    }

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

/// Reads UTF-8, or what a byte order mark declares, with `\n` for every line end.
pub fn decode_text(bytes: &[u8]) -> Result<String, SourceError> {
    let (text, encoding, is_broken) = encoding_rs::UTF_8.decode(bytes);
    let refuse = |offset: usize, cause: String| {
        let message = format!("{cause}; save the file as UTF-8");
        Err(SourceError::at(text.as_bytes(), offset, message))
    };
    if let Some(offset) = text.bytes().take(2).position(|byte| byte == 0) {
        let cause = "there is a null byte here, as in UTF-16 with no byte order mark";
        return refuse(offset, cause.to_owned());
    }
    if is_broken {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return refuse(offset, format!("this is not {}", encoding.name()));
    }
    if !text.contains('\r') {
        return Ok(text.into_owned());
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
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
        let saved: [&[u8]; 4] = [
            b"a\r\nb",
            b"\xef\xbb\xbfa\rb",
            b"\xff\xfea\0\n\0b\0",
            b"\xfe\xff\0a\0\n\0b",
        ];
        for bytes in saved {
            assert_eq!(decode_text(bytes).unwrap(), "a\nb");
        }
    }

    #[test]
    fn bad_text_is_located() {
        let error = decode_text(b"ok\n\xc3\xa9\xff").unwrap_err();
        assert_eq!((error.line, error.column), (2, 2));
        for unmarked in [b"a\0b\0", b"\0a\0b"] {
            assert!(
                decode_text(unmarked)
                    .unwrap_err()
                    .message
                    .contains("UTF-16")
            );
        }
    }
}
