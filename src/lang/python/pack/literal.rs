//! Wraps raw bytes in the shortest string literal. A source encoding must give them their meaning.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quote {
    mark: u8,
    is_triple: bool,
}

impl Quote {
    pub const ALL: [Self; 4] = [
        Self {
            mark: b'\'',
            is_triple: false,
        },
        Self {
            mark: b'"',
            is_triple: false,
        },
        Self {
            mark: b'\'',
            is_triple: true,
        },
        Self {
            mark: b'"',
            is_triple: true,
        },
    ];

    fn width(self) -> usize {
        if self.is_triple { 3 } else { 1 }
    }

    /// The size of the empty literal.
    pub fn overhead(self) -> usize {
        2 * self.width()
    }

    /// Whether the byte needs a backslash wherever it stands.
    pub fn escapes(self, byte: u8) -> bool {
        matches!(byte, 0 | b'\r') || !self.is_triple && (byte == b'\n' || byte == self.mark)
    }

    /// The bytes that escapes add when `byte` follows `previous`.
    pub fn price(self, previous: u8, byte: u8) -> u32 {
        u32::from(self.escapes(byte)) + widening(previous, byte)
    }

    pub fn wrap(self, data: &[u8]) -> Vec<u8> {
        let mut literal = vec![self.mark; self.width()];
        let mut bare_marks = 0;
        for (at, &byte) in data.iter().enumerate() {
            let next = data.get(at + 1).copied().unwrap_or(self.mark);
            let would_close = byte == self.mark && (bare_marks == 2 || at + 1 == data.len());
            let is_escaped = self.escapes(byte) || would_close || widening(byte, next) > 0;
            bare_marks = if byte == self.mark && !is_escaped {
                bare_marks + 1
            } else {
                0
            };
            match byte {
                _ if !is_escaped => literal.push(byte),
                0 if widening(byte, next) > 0 => literal.extend(br"\000"),
                0 => literal.extend(br"\0"),
                b'\r' => literal.extend(br"\r"),
                b'\n' => literal.extend(br"\n"),
                _ => literal.extend([b'\\', byte]),
            }
        }
        literal.extend(&[self.mark; 3][..self.width()]);
        literal
    }

    fn wrap_raw(self, data: &[u8]) -> Option<Vec<u8>> {
        let fits = |&byte: &u8| !self.escapes(byte) && byte != self.mark;
        let marks = &[self.mark; 3][..self.width()];
        (data.iter().all(fits) && !data.ends_with(b"\\"))
            .then(|| [b"r", marks, data, marks].concat())
    }
}

/// How much longer `byte` must be spelt so that it does not swallow `next`. Python keeps a backslash
/// that starts no escape.
fn widening(byte: u8, next: u8) -> u32 {
    match byte {
        0 if matches!(next, b'0'..=b'7') => 2,
        b'\\' => u32::from(b"\0\n\r\"'01234567NU\\abfnrtuvx".contains(&next)),
        _ => 0,
    }
}

pub fn shortest(data: &[u8]) -> Vec<u8> {
    let plain = Quote::ALL.into_iter().map(|quote| quote.wrap(data));
    let raw = Quote::ALL
        .into_iter()
        .filter_map(|quote| quote.wrap_raw(data));
    plain
        .chain(raw)
        .min_by_key(Vec::len)
        .expect("there are quotes")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_must_be_escaped_is() {
        let spelt = |data: &[u8]| String::from_utf8(shortest(data)).unwrap();
        assert_eq!(spelt(b"a'b"), r#""a'b""#);
        assert_eq!(spelt(b"\\q\0a\x007\r\\"), r"'\q\0a\0007\r\\'");
        assert_eq!(spelt(br"\n\t"), r"r'\n\t'");
        assert_eq!(
            spelt(b"\n\n\n\n\n\n'\"'''\"\"\"'"),
            "\"\"\"\n\n\n\n\n\n'\"'''\"\"\\\"'\"\"\""
        );
    }
}
