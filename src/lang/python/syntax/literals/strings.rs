//! String tokens. Text is a list of code points, since Python allows lone surrogates.

use crate::lang::python::Version;

const QUOTES: [&str; 4] = ["'", "\"", "'''", "\"\"\""];

/// How a literal is delimited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// An index into `QUOTES`.
    quote: usize,
    raw: bool,
}

impl Style {
    pub fn prefix(self) -> &'static str {
        if self.raw { "r" } else { "" }
    }

    pub fn quote(self) -> &'static str {
        QUOTES[self.quote]
    }

    fn is_triple(self) -> bool {
        self.quote().len() == 3
    }
}

/// The f-strings around a literal. Before 3.12 their fields can't hold a backslash or their quote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Within {
    /// Indexed as `QUOTES` is.
    enclosing: [bool; 4],
}

impl Within {
    /// The place inside the fields of an f-string that stands here.
    pub fn field_of(mut self, style: Style, version: Version) -> Self {
        self.enclosing[style.quote] |= version < Version(12);
        self
    }

    /// The styles that are legal here, cheapest first.
    pub fn styles(self) -> impl Iterator<Item = Style> {
        [0, 2]
            .into_iter()
            .flat_map(|first| {
                [false, true].map(|raw| [first, first + 1].map(|quote| Style { quote, raw }))
            })
            .flatten()
            .filter(move |style| {
                !self.enclosing[style.quote]
                    && !self.enclosing[style.quote % 2]
                    && (!style.raw || self == Self::default())
            })
    }

    fn can_hold(self, body: &str) -> bool {
        let mut enclosing = QUOTES.iter().zip(self.enclosing).filter(|(_, open)| *open);
        enclosing.all(|(quote, _)| {
            !body.contains(quote)
                && !body.contains('\\')
                && (quote.len() == 3 || !body.contains('\n'))
        })
    }
}

/// Where a run of text stands in an f-string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// A field follows.
    Inner,
    Last,
    /// In a format specification.
    Spec,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Text,
    Bytes,
    Formatted(Piece),
}

/// `None` only inside an f-string that can't hold the text.
pub fn string(text: &[u32], within: Within) -> Option<String> {
    literal(text, Kind::Text, within)
}

pub fn bytes(data: &[u8], within: Within) -> Option<String> {
    let text: Vec<u32> = data.iter().copied().map(u32::from).collect();
    Some(format!("b{}", literal(&text, Kind::Bytes, within)?))
}

/// The text between the fields of an f-string, or `None` if `style` can't spell it.
pub fn fstring_text(text: &[u32], piece: Piece, style: Style, within: Within) -> Option<String> {
    body(text, Kind::Formatted(piece), style, within)
}

fn literal(text: &[u32], kind: Kind, within: Within) -> Option<String> {
    if within == Within::default() && text.iter().all(|&point| is_plain(point)) {
        let mut literal = String::with_capacity(text.len() + 2);
        literal.push('\'');
        literal.extend(text.iter().map(|&point| char::from(point as u8)));
        literal.push('\'');
        return Some(literal);
    }
    let mut best: Option<String> = None;
    let has_choice = within != Within::default() || text.contains(&'\''.into());
    let is_useful = |style: &Style| has_choice || style.quote().starts_with('\'');
    for style in within.styles().filter(is_useful) {
        let (prefix, quote) = (style.prefix(), style.quote());
        let delimiters = prefix.len() + 2 * quote.len();
        let beats = |size| best.as_ref().is_none_or(|best| size < best.len());
        if beats(delimiters + text.len())
            && let Some(body) = body(text, kind, style, within)
            && beats(delimiters + body.len())
        {
            best = Some([prefix, quote, &body, quote].concat());
        }
    }
    best
}

/// Whether it stands for itself in every kind of literal and place.
fn is_plain(point: u32) -> bool {
    u8::try_from(point).is_ok_and(|byte| {
        matches!(byte, b' '..=b'~') && !matches!(byte, b'\\' | b'\'' | b'"' | b'{' | b'}')
    })
}

fn body(text: &[u32], kind: Kind, style: Style, within: Within) -> Option<String> {
    let quote = style.quote().chars().next()?;
    let spec = kind == Kind::Formatted(Piece::Spec);
    let closes = !matches!(kind, Kind::Formatted(Piece::Inner | Piece::Spec));
    let mut body = String::with_capacity(text.len());
    let mut bare_quotes = 0;
    // In a raw string a backslash stays, but still keeps the next character from ending it.
    let mut shielded = false;
    for (at, &point) in text.iter().enumerate() {
        if is_plain(point) {
            body.push(char::from(point as u8));
            (bare_quotes, shielded) = (0, false);
            continue;
        }
        let next = text.get(at + 1).copied();
        let plain = char::from_u32(point).filter(|&character| match character {
            '\0' | '\r' => false,
            '\\' => style.raw && !spec,
            '\n' => (style.is_triple() || shielded) && !spec,
            '{' | '}' => !(spec || shielded && matches!(kind, Kind::Formatted(_))),
            _ if character == quote => {
                shielded || style.is_triple() && bare_quotes < 2 && (next.is_some() || !closes)
            }
            _ => character.is_ascii() || kind != Kind::Bytes,
        });
        match plain {
            Some(brace @ ('{' | '}')) if matches!(kind, Kind::Formatted(_)) => {
                body.extend([brace; 2]);
            }
            Some(character) => body.push(character),
            None if style.raw => return None,
            None => body += &escape(point, next),
        }
        bare_quotes = if plain == Some(quote) && !shielded {
            bare_quotes + 1
        } else {
            0
        };
        shielded = plain == Some('\\') && !shielded;
    }
    (!shielded && within.can_hold(&body)).then_some(body)
}

fn escape(point: u32, next: Option<u32>) -> String {
    let octal_follows = next
        .and_then(char::from_u32)
        .is_some_and(|next| next.is_digit(8));
    match char::from_u32(point) {
        Some('\0') if !octal_follows => "\\0".into(),
        Some('\n') => "\\n".into(),
        Some('\r') => "\\r".into(),
        Some(character @ ('\\' | '\'' | '"')) => format!("\\{character}"),
        Some(_) => format!("\\x{point:02x}"),
        None => format!("\\u{point:04x}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(text: &str) -> Vec<u32> {
        text.chars().map(u32::from).collect()
    }

    fn spelt(text: &str) -> String {
        string(&points(text), Within::default()).unwrap()
    }

    fn style(quote: usize) -> Style {
        Style { quote, raw: false }
    }

    #[test]
    fn the_cheapest_quotes_win() {
        assert_eq!(spelt("it's"), "\"it's\"");
        assert_eq!(spelt("a\nb"), r"'a\nb'");
        assert_eq!(spelt("\n\n\n\n\n"), "'''\n\n\n\n\n'''");
        assert_eq!(spelt("\n\n\n\n\n'"), "\"\"\"\n\n\n\n\n'\"\"\"");
        assert_eq!(spelt(r"\d\w"), r"r'\d\w'");
        assert_eq!(spelt(r"\d\w\"), r"'\\d\\w\\'");
    }

    #[test]
    fn only_what_a_file_cannot_hold_is_escaped() {
        assert_eq!(spelt("\t\x1bé\r\0"), "'\t\x1bé\\r\\0'");
        assert_eq!(spelt("\x001"), r"'\x001'");
        assert_eq!(string(&[0xd800], Within::default()).unwrap(), r"'\ud800'");
        assert_eq!(
            bytes(b"\x01\xe9", Within::default()).unwrap(),
            "b'\x01\\xe9'"
        );
    }

    #[test]
    fn fields_are_restricted_before_3_12() {
        let inside = |version| Within::default().field_of(style(0), Version(version));
        assert_eq!(string(&points("a"), inside(11)).unwrap(), "\"a\"");
        assert_eq!(string(&points("\n"), inside(11)), None);
        assert_eq!(string(&points("'"), inside(11)), None);
        assert_eq!(string(&points("\n"), inside(12)).unwrap(), r"'\n'");
        let nested = inside(11).field_of(style(1), Version(11));
        assert_eq!(nested.styles().count(), 0);
    }

    #[test]
    fn formatted_text_guards_braces_and_its_end() {
        let text = |text, piece| fstring_text(&points(text), piece, style(2), Within::default());
        assert_eq!(text("{'", Piece::Inner).unwrap(), "{{'");
        assert_eq!(text("{'", Piece::Last).unwrap(), r"{{\'");
        assert_eq!(text("{", Piece::Spec).unwrap(), r"\x7b");
    }
}
