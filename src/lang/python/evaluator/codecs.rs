//! Text encodings, compression and the base-n codes.

use libdeflater::{DecompressionError, Decompressor};

use super::value::{Budget, Kind, MAX_SIZE, Outcome, Stuck, Value};
use crate::lang::python::pack::deflate::base85::DIGITS;

enum Encoding {
    Latin1,
    Utf8,
    /// Whether it is big-endian; `None` uses a byte order mark.
    Utf16(Option<bool>),
}

impl Encoding {
    fn named(name: Option<&Value>) -> Outcome<Self> {
        let name = name.map_or(Ok("u8".into()), Value::string)?;
        match name
            .to_ascii_lowercase()
            .replace(['-', '_', ' '], "")
            .as_str()
        {
            "l1" | "latin" | "latin1" | "iso88591" | "8859" | "ascii" | "us" | "646" => {
                Ok(Self::Latin1)
            }
            "u8" | "utf" | "utf8" => Ok(Self::Utf8),
            "u16" | "utf16" => Ok(Self::Utf16(None)),
            "utf16le" => Ok(Self::Utf16(Some(false))),
            "utf16be" => Ok(Self::Utf16(Some(true))),
            _ => Err(Stuck::Unknown),
        }
    }
}

pub fn encode(text: &Value, encoding: Option<&Value>, budget: &mut Budget) -> Outcome<Value> {
    let text = text.string()?;
    let bytes = match Encoding::named(encoding)? {
        Encoding::Latin1 => text
            .chars()
            .map(u8::try_from)
            .collect::<Result<_, _>>()
            .map_err(|_| {
                Stuck::Broken(
                    "a character is not Latin-1; the file may have been saved in another encoding"
                        .into(),
                )
            })?,
        Encoding::Utf8 => text.into_bytes(),
        Encoding::Utf16(order) => {
            let units = order
                .is_none()
                .then_some(0xfeff)
                .into_iter()
                .chain(text.encode_utf16());
            units
                .flat_map(if order == Some(true) {
                    u16::to_be_bytes
                } else {
                    u16::to_le_bytes
                })
                .collect()
        }
    };
    budget.text(Kind::Bytes, bytes)
}

pub fn decode(bytes: &Value, encoding: Option<&Value>, budget: &mut Budget) -> Outcome<Value> {
    let bytes = bytes.bytes()?;
    match Encoding::named(encoding)? {
        Encoding::Latin1 => budget.text(Kind::Str, bytes),
        Encoding::Utf8 => budget.text(
            Kind::Str,
            str::from_utf8(&bytes)
                .map_err(|_| Stuck::Broken("the bytes are not UTF-8".into()))?
                .chars(),
        ),
        Encoding::Utf16(_) => Err(Stuck::Unknown),
    }
}

/// `window` is zlib's `wbits`, which also says how the stream is wrapped.
pub fn decompress(stream: &Value, window: i32, budget: &mut Budget) -> Outcome<Value> {
    let stream = stream.bytes()?;
    let inflate = match window {
        ..0 => Decompressor::deflate_decompress,
        16.. if stream.starts_with(b"\x1f\x8b") => Decompressor::gzip_decompress,
        _ => Decompressor::zlib_decompress,
    };
    // Deflate expands by at most 1032 to 1.
    let mut text = vec![0; MAX_SIZE.min(1032 * stream.len())];
    budget.spend(stream.len() + text.len() / 16)?;
    match inflate(&mut Decompressor::new(), &stream, &mut text) {
        Ok(size) => budget.text(Kind::Bytes, text[..size].iter().copied()),
        Err(DecompressionError::InsufficientSpace) => Err(Stuck::TooBig),
        Err(DecompressionError::BadData) => Err(Stuck::Broken(
            "the compressed data is damaged; an editor may have changed its bytes".into(),
        )),
    }
}

/// The bytes of a text that holds digits, without its spaces and padding.
fn digits(text: &Value, is_digit: fn(&u8) -> bool, budget: &mut Budget) -> Outcome<Vec<u8>> {
    let Value::Text(_, units) = text else {
        return Err(Stuck::Unknown);
    };
    budget.spend(units.len())?;
    let bytes = units.iter().filter_map(|&unit| u8::try_from(unit).ok());
    Ok(bytes.filter(is_digit).collect())
}

fn damaged(error: impl std::fmt::Display) -> Stuck {
    Stuck::Broken(format!("the digits are damaged: {error}"))
}

pub fn from_base_16(text: &Value, budget: &mut Budget) -> Outcome<Value> {
    let digits = digits(text, u8::is_ascii_graphic, budget)?;
    let bytes = data_encoding::HEXLOWER_PERMISSIVE.decode(&digits);
    budget.text(Kind::Bytes, bytes.map_err(damaged)?)
}

pub fn from_base_64(text: &Value, budget: &mut Budget) -> Outcome<Value> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    // Python ignores the spare bits of the last digit.
    let mut lenient = data_encoding::BASE64_NOPAD.specification();
    lenient.check_trailing_bits = false;
    let base = lenient
        .encoding()
        .expect("the alphabet is the standard one");
    let bytes = base.decode(&digits(text, is_digit, budget)?);
    budget.text(Kind::Bytes, bytes.map_err(damaged)?)
}

pub fn from_base_85(text: &Value, budget: &mut Budget) -> Outcome<Value> {
    let mut bytes: Vec<u8> = Vec::new();
    for group in digits(text, |byte| DIGITS.contains(byte), budget)?.chunks(5) {
        let values =
            (group.iter()).filter_map(|byte| DIGITS.iter().position(|digit| digit == byte));
        let padded = values.chain(std::iter::repeat(84)).take(5);
        let number = padded.fold(0u64, |number, digit| number * 85 + digit as u64);
        bytes.extend(&number.to_be_bytes()[4..3 + group.len()]);
    }
    budget.text(Kind::Bytes, bytes)
}
