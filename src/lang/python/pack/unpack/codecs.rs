//! Text encodings, compression and the base-n codes.

use libdeflater::{DecompressionError, Decompressor};

use super::value::{Budget, Kind, MAX_SIZE, Outcome, Stuck, Value};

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

/// Digits that stand for bytes, a group at a time.
pub struct Base {
    digits: &'static [u8],
    group_digits: usize,
    group_bytes: usize,
}

pub const BASE_16: Base = Base {
    digits: b"0123456789abcdef",
    group_digits: 2,
    group_bytes: 1,
};
pub const BASE_64: Base = Base {
    digits: b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    group_digits: 4,
    group_bytes: 3,
};
pub const BASE_85: Base = Base {
    digits:
        b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~",
    group_digits: 5,
    group_bytes: 4,
};

impl Base {
    pub fn decode(&self, text: &Value, budget: &mut Budget) -> Outcome<Value> {
        let Value::Text(_, units) = text else {
            return Err(Stuck::Unknown);
        };
        budget.spend(units.len())?;
        let radix = self.digits.len();
        let digit = |&unit: &u32| {
            let byte = u8::try_from(unit).ok()?;
            let byte = if radix == 16 {
                byte.to_ascii_lowercase()
            } else {
                byte
            };
            self.digits.iter().position(|&digit| digit == byte)
        };
        // Whatever else there is, is padding or space.
        let digits: Vec<usize> = units.iter().filter_map(digit).collect();
        let mut bytes: Vec<u8> = Vec::new();
        for group in digits.chunks(self.group_digits) {
            let missing = self.group_digits - group.len();
            let padded = group
                .iter()
                .copied()
                .chain(std::iter::repeat_n(radix - 1, missing));
            let number = padded.fold(0u64, |number, digit| number * radix as u64 + digit as u64);
            bytes.extend(&number.to_be_bytes()[8 - self.group_bytes..8 - missing]);
        }
        budget.text(Kind::Bytes, bytes)
    }
}
