//! Writes a block, steering its parse around the bytes that a string literal would have to escape.

use super::super::literal::Quote;
use super::code::Code;
use super::parse::{BIT, Prices, Repeats};
use super::symbols::{END, MIN_MATCH, Spelt, Token};

/// The partial streams that are kept at each place in the text.
const BEAM: usize = 12;
/// A dearer detour than this costs more than the escape that it would avoid.
const MAX_DETOUR: u32 = 8 * BIT;

/// The end of a stream: all that decides what its next bits will cost.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tail {
    /// In bits, with eight for each byte of escapes.
    cost: u32,
    pending: u32,
    pending_bits: u32,
    last_byte: u8,
}

impl Tail {
    const START: Self = Self {
        cost: 0,
        pending: 0,
        pending_bits: 0,
        last_byte: b' ',
    };

    fn push(&mut self, value: u32, bits: u32, quote: Quote, mut write: impl FnMut(u8)) {
        self.cost += bits;
        self.pending |= value << self.pending_bits;
        self.pending_bits += bits;
        while self.pending_bits >= 8 {
            let byte = self.pending as u8;
            self.cost += 8 * quote.price(self.last_byte, byte);
            self.last_byte = byte;
            self.pending >>= 8;
            self.pending_bits -= 8;
            write(byte);
        }
    }
}

#[derive(Clone, Copy)]
struct Path {
    tail: Tail,
    token: Token,
    /// The path that this one extends, as an index of those kept.
    parent: u32,
}

struct Writer<'a> {
    code: &'a Code,
    words: Vec<u32>,
    quote: Quote,
}

impl Writer<'_> {
    fn header(&self, mut write: impl FnMut(u8)) -> Tail {
        let mut tail = Tail::START;
        self.code
            .write_header(|value, bits| tail.push(value, bits, self.quote, &mut write));
        tail
    }

    fn symbol(&self, tail: &mut Tail, spelt: Spelt, mut write: impl FnMut(u8)) {
        tail.push(
            self.words[spelt.symbol],
            self.code.lengths[spelt.symbol].into(),
            self.quote,
            &mut write,
        );
        tail.push(spelt.extra, spelt.extra_bits, self.quote, write);
    }

    fn end(&self, mut tail: Tail, mut write: impl FnMut(u8)) -> Tail {
        self.symbol(&mut tail, Spelt::bare(END), &mut write);
        // A top bit keeps the last byte clear of every escape.
        let padding = (8 - tail.pending_bits) % 8;
        tail.push(1 << padding >> 1, padding, self.quote, write);
        tail
    }
}

/// `code` must be able to spell the text.
pub fn stream(repeats: &Repeats, code: &Code, quote: Quote) -> Vec<u8> {
    let writer = Writer {
        code,
        words: code.words(),
        quote,
    };
    let mut bytes = Vec::new();
    let mut tail = writer.header(|byte| bytes.push(byte));
    let mut at = 0;
    for token in cleanest_parse(repeats, &writer, tail) {
        token.spell(repeats.text[at], |spelt| {
            writer.symbol(&mut tail, spelt, |byte| bytes.push(byte))
        });
        at += usize::from(token.len);
    }
    writer.end(tail, |byte| bytes.push(byte));
    bytes
}

fn cleanest_parse(repeats: &Repeats, writer: &Writer, start: Tail) -> Vec<Token> {
    let prices = Prices::of_lengths(&writer.code.lengths);
    let rest = repeats.cheapest(&prices).rest;
    let mut arriving: Vec<Vec<Path>> = vec![Vec::new(); repeats.text.len() + 1];
    arriving[0].push(Path {
        tail: start,
        token: Token::LITERAL,
        parent: 0,
    });
    let mut kept: Vec<Path> = Vec::new();
    for (at, &byte) in repeats.text.iter().enumerate() {
        let mut paths = std::mem::take(&mut arriving[at]);
        paths.sort_by_key(|path| path.tail);
        paths.dedup_by_key(|path| path.tail);
        let first = kept.len();
        kept.extend(
            paths
                .iter()
                .take(BEAM)
                .take_while(|path| path.tail.cost <= paths[0].tail.cost + 16),
        );
        let copies = repeats
            .at(at)
            .iter()
            .flat_map(|&copy| (MIN_MATCH as u16..=copy.len).map(move |len| Token { len, ..copy }));
        let mut detours: Vec<(u32, Token)> = Vec::new();
        for token in copies
            .chain([Token::LITERAL])
            .take_while(|_| !paths.is_empty())
        {
            let mut price = rest[at + usize::from(token.len)];
            token.spell(byte, |spelt| price = price.saturating_add(prices.of(spelt)));
            if price - rest[at] < MAX_DETOUR {
                detours.push((price, token));
            }
        }
        detours.sort_by_key(|detour| detour.0);
        for &(_, token) in detours.iter().take(BEAM) {
            for (parent, path) in kept.iter().enumerate().skip(first) {
                let mut tail = path.tail;
                token.spell(byte, |spelt| writer.symbol(&mut tail, spelt, drop));
                arriving[at + usize::from(token.len)].push(Path {
                    tail,
                    token,
                    parent: parent as u32,
                });
            }
        }
    }
    let finished = arriving[repeats.text.len()]
        .iter()
        .min_by_key(|path| writer.end(path.tail, drop).cost);
    let mut path = finished.expect("the cheapest parse reaches the end");
    let mut tokens = Vec::new();
    let mut at = repeats.text.len();
    while at > 0 {
        tokens.push(path.token);
        at -= usize::from(path.token.len);
        path = &kept[path.parent as usize];
    }
    tokens.reverse();
    tokens
}
