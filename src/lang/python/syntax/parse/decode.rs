//! Reads a file's bytes as CPython does: by its BOM or its coding declaration.

use crate::core::source::{SourceError, UTF8_BOM, decode_text};

pub struct Decoded {
    /// With `\n` for every line end.
    pub text: String,
    /// A declaration made each byte one character, as in a packed program.
    pub is_latin1: bool,
}

pub fn decode(source: &[u8]) -> Result<Decoded, SourceError> {
    let utf8 = || {
        decode_text(source).map(|text| Decoded {
            text,
            is_latin1: false,
        })
    };
    let Some((offset, label)) = declaration(source).filter(|_| !source.starts_with(UTF8_BOM))
    else {
        return utf8();
    };
    let name = label.to_ascii_lowercase().replace(['-', '_'], "");
    let is_latin1 = matches!(
        name.as_str(),
        "l1" | "latin" | "latin1" | "iso88591" | "isolatin1" | "8859" | "cp819" | "ibm819"
    );
    let text: String = if is_latin1 {
        source.iter().map(|&byte| char::from(byte)).collect()
    } else if name.starts_with("utf8") || matches!(name.as_str(), "u8" | "utf") {
        return utf8();
    } else {
        let refuse = |cause| {
            SourceError::at(
                source,
                offset,
                format!("the encoding `{label}` {cause}; save the file as UTF-8"),
            )
        };
        let encoding = encoding_of(&label, &name).ok_or_else(|| refuse("is not supported"))?;
        encoding
            .decode_without_bom_handling_and_without_replacement(source)
            .ok_or_else(|| refuse("does not fit the file"))?
            .into_owned()
    };
    Ok(Decoded {
        text: text.replace("\r\n", "\n").replace('\r', "\n"),
        is_latin1,
    })
}

fn encoding_of(label: &str, squeezed: &str) -> Option<&'static encoding_rs::Encoding> {
    let label = match squeezed {
        "cp932" => "shift_jis".to_owned(),
        "cp936" => "gbk".to_owned(),
        "cp949" => "euc-kr".to_owned(),
        "latin9" => "iso-8859-15".to_owned(),
        _ => label.replace('_', "-"),
    };
    encoding_rs::Encoding::for_label(label.as_bytes())
        .filter(|encoding| encoding.is_ascii_compatible())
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
