//! Searches for codes that make the header and the data smallest together. Huffman's code is only
//! best for the data.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::super::anneal::{Annealing, below};
use super::code::{Code, MAX_LENGTH};
use super::parse::{Prices, Repeats};
use super::symbols::{ALPHABETS, END, FIRST_DISTANCE, SYMBOLS, Usage};

const HEAT: f64 = 1.0;
/// The bytes that may be parsed again for each step, on average.
const PARSING_PER_STEP: usize = 400;

/// The best `keep` codes that were seen, with their blocks' sizes in bits, smallest first.
pub fn best_codes(
    repeats: &Repeats,
    seed: u64,
    steps: usize,
    keep: usize,
) -> BTreeSet<(u32, Code)> {
    let measured = |usage: Usage| {
        let code = Code::for_usage(&usage);
        (
            code.bits(&usage).expect("the code is made for the usage"),
            code,
            usage,
        )
    };
    let rounds = std::iter::successors(Some(repeats.settled_usage(1)), |usage| {
        Some(repeats.usage(&Prices::of_usage(usage)))
    });
    let (mut bits, mut code, mut usage) = rounds
        .take(4)
        .map(measured)
        .min_by_key(|start| start.0)
        .expect("there are rounds");
    let mut best = BTreeSet::from([(bits, code.clone())]);
    let mut annealing = Annealing::new(seed, steps, HEAT);
    let mut allowance = 0;
    while annealing.advance() {
        allowance += PARSING_PER_STEP;
        let Some((new_code, affects_parse)) = mutated(&code, &usage, &mut annealing.rng) else {
            continue;
        };
        let new_usage = (affects_parse && allowance >= repeats.text.len()).then(|| {
            allowance -= repeats.text.len();
            repeats.usage(&Prices::of_lengths(&new_code.lengths))
        });
        let new_bits = new_code.bits(new_usage.as_ref().unwrap_or(&usage));
        let Some(new_bits) = new_bits.filter(|&new_bits| annealing.accepts(bits, new_bits)) else {
            continue;
        };
        (bits, code, usage) = (new_bits, new_code, new_usage.unwrap_or(usage));
        if best.len() < keep || best.last().is_some_and(|worst| bits < worst.0) {
            best.insert((bits, code.clone()));
        }
        if best.len() > keep {
            best.pop_last();
        }
    }
    best
}

/// A nearby complete code, and whether it is likely to favour another parse.
fn mutated(code: &Code, usage: &Usage, rng: &mut Rng) -> Option<(Code, bool)> {
    let mut new = code.clone();
    if rng.u8(..30) == 0 {
        new.min_runs[below(rng, 2)] = [3, 4, 5, usize::MAX][below(rng, 4)];
        return Some((new, false));
    }
    // A symbol that has a code, or one beside it.
    let is_near_use = |symbol: usize| {
        code.lengths[symbol - 1..SYMBOLS.min(symbol + 2)]
            .iter()
            .any(|&length| length > 0)
    };
    let symbol = std::iter::repeat_with(|| 1 + below(rng, SYMBOLS - 1))
        .find(|&symbol| is_near_use(symbol))?;
    let old = code.lengths[symbol];
    let length = match rng.u8(..if symbol > END || usage.counts[symbol] == 0 {
        5
    } else {
        4
    }) {
        0 => code.lengths[symbol - 1],
        1 => *code.lengths.get(symbol + 1)?,
        2 if old > 1 => old - 1,
        3 if old > 0 && old < MAX_LENGTH => old + 1,
        4 => 0,
        _ => return None,
    };
    if length == old || length == 0 && symbol <= END && usage.counts[symbol] > 0 {
        return None;
    }
    new.lengths[symbol] = length;
    let alphabet = ALPHABETS[usize::from(symbol >= FIRST_DISTANCE)].clone();
    let fixed = symbol - alphabet.start;
    complete(
        &mut new.lengths[alphabet.clone()],
        &usage.counts[alphabet],
        fixed,
        rng,
    )?;
    Some((new, symbol > END || rng.u8(..8) == 0))
}

/// Changes cheap lengths, though not `fixed`, until the code is complete: zlib takes no other.
fn complete(lengths: &mut [u8], counts: &[u32], fixed: usize, rng: &mut Rng) -> Option<()> {
    let share = |length: u8| 1i32 << (MAX_LENGTH - length);
    let mut spare = share(0)
        - lengths
            .iter()
            .filter(|&&length| length > 0)
            .map(|&length| share(length))
            .sum::<i32>();
    for _ in 0..5 {
        if spare == 0 {
            return Some(());
        }
        let fits = |length: u8| match spare {
            1.. => length > 1 && share(length) <= spare,
            _ => length > 0 && length < MAX_LENGTH && share(length + 1) <= -spare,
        };
        let candidates =
            (0..lengths.len()).filter(|&symbol| symbol != fixed && fits(lengths[symbol]));
        // Symbols that are common for their length get shorter, and rare ones longer.
        let symbol = candidates.max_by_key(|&symbol| {
            let demand = ((i64::from(counts[symbol]) + 1) << lengths[symbol]) * rng.i64(64..128);
            if spare > 0 { demand } else { -demand }
        })?;
        let length = if spare > 0 {
            lengths[symbol] - 1
        } else {
            lengths[symbol] + 1
        };
        spare += share(lengths[symbol]) - share(length);
        lengths[symbol] = length;
    }
    (spare == 0).then_some(())
}
