//! Finds the repeats in a text, and the cheapest way through it at given prices.

use super::super::anneal::log2;
use super::symbols::{ALPHABETS, END, MAX_MATCH, MIN_MATCH, SYMBOLS, Spelt, Token, Usage, WINDOW};

/// Prices are in sixteenths of a bit.
pub const BIT: u32 = 16;
/// The price of a symbol that has no code.
pub const UNUSABLE: u32 = 1 << 20;

/// Nothing is sought in the middle of a copy this long, which keeps repetitive text quick.
const LONG_COPY: usize = 96;

pub struct Prices(pub [u32; SYMBOLS]);

impl Prices {
    /// Typical of golfed Python.
    pub fn first_guess() -> Self {
        Self(std::array::from_fn(|symbol| {
            if ALPHABETS[0].contains(&symbol) {
                11 * BIT / 2
            } else {
                3 * BIT
            }
        }))
    }

    /// By entropy. A rare symbol also pays for its place in the header.
    pub fn of_usage(usage: &Usage) -> Self {
        let mut prices = [0; SYMBOLS];
        for alphabet in ALPHABETS {
            let total = log2(usage.counts[alphabet.clone()].iter().sum::<u32>().max(1));
            for symbol in alphabet {
                prices[symbol] = match usage.counts[symbol] {
                    0 => total * BIT / 256 + 3 * BIT,
                    1 => total * BIT / 256 + BIT,
                    count => (total - log2(count)) * BIT / 256,
                };
            }
        }
        Self(prices)
    }

    pub fn of_lengths(lengths: &[u8; SYMBOLS]) -> Self {
        Self(lengths.map(|length| {
            if length == 0 {
                UNUSABLE
            } else {
                u32::from(length) * BIT
            }
        }))
    }

    pub fn of(&self, spelt: Spelt) -> u32 {
        self.0[spelt.symbol] + spelt.extra_bits * BIT
    }
}

/// A text with, at each place, the longest copy for each distance symbol.
pub struct Repeats<'a> {
    pub text: &'a [u8],
    copies: Vec<Token>,
    /// Where each place's copies start, and then where the last one's end.
    starts: Vec<u32>,
    longest: usize,
}

impl<'a> Repeats<'a> {
    /// Looks at up to `depth` earlier places for each.
    pub fn find(text: &'a [u8], depth: usize) -> Self {
        const NONE: u32 = u32::MAX;
        let hash_bits = (text.len() + 1).ilog2().min(14) + 2;
        let mut latest = vec![NONE; 1 << hash_bits];
        let mut earlier = vec![NONE; text.len()];
        let mut copies: Vec<Token> = Vec::with_capacity(text.len());
        let mut starts = Vec::with_capacity(text.len() + 1);
        let mut skipped = 0..0;
        for (at, word) in text.windows(MIN_MATCH).enumerate() {
            starts.push(copies.len() as u32);
            let key = u32::from_le_bytes([word[0], word[1], word[2], 0]);
            let slot = &mut latest[(key.wrapping_mul(0x9e37_79b1) >> (32 - hash_bits)) as usize];
            let mut from = std::mem::replace(slot, at as u32);
            earlier[at] = from;
            if skipped.contains(&at) {
                continue;
            }
            let ahead = &text[at..text.len().min(at + MAX_MATCH)];
            let (mut last_symbol, mut longest) = (0, 0);
            for _ in 0..depth {
                if from == NONE || at - from as usize > WINDOW || longest == MAX_MATCH {
                    break;
                }
                let distance = at - from as usize;
                let len = shared_prefix(ahead, &text[from as usize..]);
                from = earlier[from as usize];
                let symbol = Spelt::distance(distance).symbol;
                if len < MIN_MATCH || symbol == last_symbol && len <= longest {
                    continue;
                }
                if symbol == last_symbol {
                    copies.pop();
                }
                copies.push(Token {
                    len: len as u16,
                    distance: distance as u16,
                });
                (last_symbol, longest) = (symbol, len);
                if len >= LONG_COPY && at >= skipped.end {
                    skipped = at + LONG_COPY / 16..at + len - LONG_COPY / 8;
                }
            }
        }
        starts.resize(text.len() + 1, copies.len() as u32);
        let longest = copies.iter().map(|copy| copy.len.into()).max().unwrap_or(0);
        Self {
            text,
            copies,
            starts,
            longest,
        }
    }

    pub fn at(&self, place: usize) -> &[Token] {
        &self.copies[self.starts[place] as usize..self.starts[place + 1] as usize]
    }

    pub fn cheapest(&self, prices: &Prices) -> Parse {
        let size = self.text.len();
        let mut rest = vec![0u32; size + 1];
        let mut tokens = vec![Token::LITERAL; size];
        let length_prices: Vec<u32> = (MIN_MATCH..=self.longest)
            .map(|len| prices.of(Spelt::length(len)))
            .collect();
        // For each length, the best of it and all shorter ones: the price with the rest, and
        // then the length, inverted so that a tie goes to the longer.
        let mut best_up_to = [0u64; MAX_MATCH + 1];
        for at in (0..size).rev() {
            let mut best = rest[at + 1].saturating_add(prices.0[usize::from(self.text[at])]);
            let copies = self.at(at);
            let longest = copies
                .iter()
                .fold(0, |longest, copy| longest.max(copy.len.into()));
            let mut least = u64::MAX;
            for len in MIN_MATCH..longest + 1 {
                let price = rest[at + len].saturating_add(length_prices[len - MIN_MATCH]);
                least = least.min(u64::from(price) << 16 | u64::from(!(len as u16)));
                best_up_to[len] = least;
            }
            for copy in copies {
                let least = best_up_to[usize::from(copy.len)];
                let price = ((least >> 16) as u32)
                    .saturating_add(prices.of(Spelt::distance(copy.distance.into())));
                if price < best {
                    best = price;
                    tokens[at] = Token {
                        len: !(least as u16),
                        ..*copy
                    };
                }
            }
            rest[at] = best;
        }
        Parse { rest, tokens }
    }

    pub fn usage(&self, prices: &Prices) -> Usage {
        let tokens = self.cheapest(prices).tokens;
        let mut usage = Usage {
            counts: [0; SYMBOLS],
            extra_bits: 0,
        };
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            token.spell(self.text[at], |spelt| {
                usage.counts[spelt.symbol] += 1;
                usage.extra_bits += spelt.extra_bits;
            });
            at += usize::from(token.len);
        }
        usage.counts[END] = 1;
        usage
    }

    /// Parses again `rounds` times, each at the prices that the last parse suggests.
    pub fn settled_usage(&self, rounds: usize) -> Usage {
        (0..rounds).fold(self.usage(&Prices::first_guess()), |usage, _| {
            self.usage(&Prices::of_usage(&usage))
        })
    }
}

/// `behind` is no shorter than `ahead`.
fn shared_prefix(ahead: &[u8], behind: &[u8]) -> usize {
    let mut len = 0;
    for (a, b) in ahead.as_chunks().0.iter().zip(behind.as_chunks().0) {
        let difference = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if difference != 0 {
            return len + difference.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + ahead[len..]
        .iter()
        .zip(&behind[len..])
        .take_while(|(a, b)| a == b)
        .count()
}

pub struct Parse {
    /// The price of the text from each place on.
    pub rest: Vec<u32>,
    /// The best token to start at each place.
    pub tokens: Vec<Token>,
}
