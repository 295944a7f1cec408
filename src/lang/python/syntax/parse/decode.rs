//! Reads a file's bytes as CPython does: by its BOM or its coding declaration.

use crate::core::source::{SourceError, UTF8_BOM, decode_text};

pub struct Decoded {
    /// With `\n` for every line end.
    pub text: String,
    /// A declaration made each byte one character, as in a packed program.
    pub is_latin1: bool,
}

/// `legacy` is the interpreter's reading of a source for which [`legacy_encoding`] names one.
pub fn decode(source: &[u8], legacy: Option<&str>) -> Result<Decoded, SourceError> {
    let encoding = encoding(source);
    let is_latin1 = matches!(encoding, Encoding::Latin1);
    let text = match (encoding, legacy) {
        (Encoding::Utf8, _) => decode_text(source)?,
        (Encoding::Latin1, _) => source.iter().map(|&byte| char::from(byte)).collect(),
        (Encoding::Legacy(..), Some(text)) => text.to_owned(),
        (Encoding::Legacy(offset, label), None) => {
            let message =
                format!("the encoding `{label}` is not supported here; save the file as UTF-8");
            return Err(SourceError::at(source, offset, message));
        }
    };
    Ok(Decoded {
        text: text.replace("\r\n", "\n").replace('\r', "\n"),
        is_latin1,
    })
}

/// The place and name of a declared encoding that only the interpreter can be trusted to read.
pub fn legacy_encoding(source: &[u8]) -> Option<(usize, String)> {
    match encoding(source) {
        Encoding::Legacy(offset, label) => Some((offset, label)),
        Encoding::Utf8 | Encoding::Latin1 => None,
    }
}

enum Encoding {
    Utf8,
    Latin1,
    Legacy(usize, String),
}

fn encoding(source: &[u8]) -> Encoding {
    let Some((offset, label)) = declaration(source).filter(|_| !source.starts_with(UTF8_BOM))
    else {
        return Encoding::Utf8;
    };
    match label.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
        "l1" | "latin" | "latin1" | "iso88591" | "8859" => Encoding::Latin1,
        "u8" | "utf" => Encoding::Utf8,
        "ascii" | "usascii" if source.is_ascii() => Encoding::Utf8,
        name if name.starts_with("utf8") => Encoding::Utf8,
        _ => Encoding::Legacy(offset, label),
    }
}

/// The place and name of the encoding that a comment on the first two lines declares.
fn declaration(source: &[u8]) -> Option<(usize, String)> {
    let mut offset = 0;
    for line in source.split_inclusive(|&byte| byte == b'\n').take(2) {
        let code = line.trim_ascii_start();
        if !code.is_empty() && !code.starts_with(b"#") {
            return None;
        }
        let comment = code.split(|&byte| byte == b'\r').next().unwrap_or(code);
        if let Some(at) = comment
            .windows(7)
            .position(|word| word == b"coding:" || word == b"coding=")
        {
            let label: String = comment[at + 7..]
                .trim_ascii_start()
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
                .map(|&byte| char::from(byte))
                .collect();
            if !label.is_empty() {
                return Some((offset, label));
            }
        }
        offset += line.len();
    }
    None
}
