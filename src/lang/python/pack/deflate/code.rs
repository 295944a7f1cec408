//! A block's Huffman codes, and the header that describes them. In a small program the header is
//! an eighth of the stream.

use super::symbols::{ALPHABETS, END, FIRST_DISTANCE, SYMBOLS, Spelt, Usage};

pub const MAX_LENGTH: u8 = 15;
const HEADER_SYMBOLS: usize = 19;
const HEADER_MAX_LENGTH: u8 = 7;
const HEADER_ORDER: [usize; HEADER_SYMBOLS] = [
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Code {
    /// In bits; 0 for a symbol with no code.
    pub lengths: [u8; SYMBOLS],
    /// The shortest runs that the header abbreviates: of zeros, and of repeats of another length.
    pub min_runs: [usize; 2],
}

impl Code {
    pub fn for_usage(usage: &Usage) -> Self {
        let mut lengths = [0; SYMBOLS];
        for alphabet in ALPHABETS {
            huffman(
                &usage.counts[alphabet.clone()],
                MAX_LENGTH,
                &mut lengths[alphabet],
            );
        }
        Self {
            lengths,
            min_runs: [3, 3],
        }
    }

    /// The size of the whole block, unless it uses a symbol that has no code.
    pub fn bits(&self, usage: &Usage) -> Option<u32> {
        let (mut bits, mut is_missing) = (usage.extra_bits, false);
        for (&count, &length) in usage.counts.iter().zip(&self.lengths) {
            bits += count * u32::from(length);
            is_missing |= (count > 0) & (length == 0);
        }
        (!is_missing).then(|| bits + self.header().bits)
    }

    /// Each symbol's bits, in the order that they are written.
    pub fn words(&self) -> Vec<u32> {
        ALPHABETS
            .into_iter()
            .flat_map(|alphabet| words(&self.lengths[alphabet]))
            .collect()
    }

    /// Calls `write` with each field's value and width.
    pub fn write_header(&self, mut write: impl FnMut(u32, u32)) {
        const LAST_AND_DYNAMIC: u32 = 0b101;
        let Header {
            lengths, listed, ..
        } = self.header();
        let [literals, distances] = self.listed();
        write(LAST_AND_DYNAMIC, 3);
        write((literals.len() - END - 1) as u32, 5);
        write(distances.len() as u32 - 1, 5);
        write(listed as u32 - 4, 4);
        for &symbol in &HEADER_ORDER[..listed] {
            write(lengths[symbol].into(), 3);
        }
        let words = words(&lengths);
        self.spell_lengths(|spelt| {
            write(words[spelt.symbol], lengths[spelt.symbol].into());
            write(spelt.extra, spelt.extra_bits);
        });
    }

    fn header(&self) -> Header {
        let mut counts = [0; HEADER_SYMBOLS];
        let mut bits = 3 + 5 + 5 + 4;
        self.spell_lengths(|spelt| {
            counts[spelt.symbol] += 1;
            bits += spelt.extra_bits;
        });
        let mut lengths = [0; HEADER_SYMBOLS];
        huffman(&counts, HEADER_MAX_LENGTH, &mut lengths);
        let listed = HEADER_ORDER
            .iter()
            .rposition(|&symbol| lengths[symbol] > 0)
            .map_or(4, |last| 4.max(last + 1));
        bits += 3 * listed as u32;
        bits += counts
            .iter()
            .zip(lengths)
            .map(|(count, length)| count * u32::from(length))
            .sum::<u32>();
        Header {
            lengths,
            listed,
            bits,
        }
    }

    /// The lengths of each alphabet, without the zeros at its end.
    fn listed(&self) -> [&[u8]; 2] {
        let (literals, distances) = self.lengths.split_at(FIRST_DISTANCE);
        [literals, distances]
            .map(|lengths| &lengths[..=lengths.iter().rposition(|&length| length > 0).unwrap_or(0)])
    }

    fn spell_lengths(&self, mut write: impl FnMut(Spelt)) {
        let [literals, distances] = self.listed();
        let mut joined = self.lengths;
        let joined = &mut joined[..literals.len() + distances.len()];
        joined[literals.len()..].copy_from_slice(distances);
        for run in joined.chunk_by(u8::eq) {
            let plain = Spelt::bare(run[0].into());
            let mut left = run.len();
            if run[0] != 0 {
                write(plain);
                left -= 1;
            }
            while left > 0 {
                let (symbol, least, most, extra_bits) = match run[0] {
                    0 if left >= 11 => (18, 11, 138, 7),
                    0 if left >= self.min_runs[0] => (17, 3, 10, 3),
                    1.. if left >= self.min_runs[1] => (16, 3, if left == 8 { 5 } else { 6 }, 2),
                    _ => (plain.symbol, 1, 1, 0),
                };
                let taken = left.min(most);
                write(Spelt {
                    symbol,
                    extra: (taken - least) as u32,
                    extra_bits,
                });
                left -= taken;
            }
        }
    }
}

struct Header {
    lengths: [u8; HEADER_SYMBOLS],
    /// How many of the lengths are written.
    listed: usize,
    bits: u32,
}

/// Fills in the lengths of a good code. A lone symbol gets one bit.
fn huffman(counts: &[u32], limit: u8, lengths: &mut [u8]) {
    let used = counts.iter().enumerate().filter(|(_, count)| **count > 0);
    let mut leaves: Vec<u64> = Vec::with_capacity(128);
    leaves.extend(used.map(|(symbol, &count)| u64::from(count) << 16 | symbol as u64));
    leaves.sort_unstable();
    let size = leaves.len();
    if size == 0 {
        return;
    }
    // Leaves and then inner nodes, both by rising weight. Each has a weight, a parent and a depth.
    let mut nodes = vec![(0u64, 0usize, 0u8); 2 * size - 1];
    // Raising the rarest weights flattens a tree that is too deep.
    for floor in (0..).map(|power| 1 << power) {
        for (node, leaf) in nodes.iter_mut().zip(&leaves) {
            node.0 = (leaf >> 16).max(floor);
        }
        let (mut leaf, mut inner) = (0, size);
        for parent in size..nodes.len() {
            nodes[parent].0 = 0;
            for _ in 0..2 {
                let is_leaf = leaf < size && (inner == parent || nodes[leaf].0 <= nodes[inner].0);
                let child = if is_leaf { &mut leaf } else { &mut inner };
                nodes[parent].0 += nodes[*child].0;
                nodes[*child].1 = parent;
                *child += 1;
            }
        }
        for node in (0..nodes.len() - 1).rev() {
            nodes[node].2 = nodes[nodes[node].1].2 + 1;
        }
        if nodes[0].2 <= limit {
            break;
        }
    }
    for (leaf, node) in leaves.iter().zip(nodes) {
        lengths[(leaf & 0xffff) as usize] = node.2.max(1);
    }
}

/// The canonical code for these lengths, bit-reversed as deflate writes it.
fn words(lengths: &[u8]) -> Vec<u32> {
    let mut words = vec![0; lengths.len()];
    let mut next = 0u32;
    for length in 1..=MAX_LENGTH {
        for (word, _) in words
            .iter_mut()
            .zip(lengths)
            .filter(|(_, own)| **own == length)
        {
            *word = next.reverse_bits() >> (32 - length);
            next += 1;
        }
        next <<= 1;
    }
    words
}
