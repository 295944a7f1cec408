//! The last steps of a formula, such as `4-_` or `_%7^4`, in tables that test hundreds at once.

use super::bank::Bank;
use super::context::{ContextId, Contexts, Hole};
use super::lanes::Lanes;
use super::operator::Prec;
use super::{Limits, Problem};

/// Finishers take values below this.
pub const INPUTS: usize = 128;
const LONGEST: usize = 4;
const WORDS: usize = 4;

/// One bit for each finisher of a sieve.
pub type Choices = [u64; WORDS];

pub struct Finishers<'a> {
    bank: Bank<'a>,
    contexts: Contexts,
    /// Indexed by the number of inputs.
    pub sieves: Vec<Sieve>,
}

/// The likeliest finishers for values below some modulus.
#[derive(Default)]
pub struct Sieve {
    /// With their lengths, shortest first.
    finishers: Vec<(usize, ContextId)>,
    /// For each of the first rows and each value, those that give the goal.
    pub rows: Vec<[Choices; INPUTS]>,
    /// For each length, the chance that random values suit some finisher that is no longer.
    chances: [f64; LONGEST + 3],
}

impl Sieve {
    pub fn no_longer_than(&self, room: usize) -> Choices {
        let count = self
            .finishers
            .partition_point(|(length, _)| *length <= room);
        std::array::from_fn(|word| ((1u128 << count.saturating_sub(64 * word).min(64)) - 1) as u64)
    }

    pub fn chance_within(&self, room: usize) -> f64 {
        self.chances[room.min(self.chances.len() - 1)]
    }

    fn new(candidates: &[(usize, ContextId, Vec<u128>)], inputs: usize) -> Self {
        let within = u128::MAX >> (INPUTS - inputs);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut ranked = Vec::new();
        for candidate @ (length, _, rows) in candidates {
            let share = |row: &u128| f64::from((row & within).count_ones()) / inputs as f64;
            let chance: f64 = rows.iter().map(share).product();
            let digest = |digest: u128, row: &u128| {
                (digest ^ row & within)
                    .wrapping_mul(0x2545_f491_4f6c_dd1d)
                    .rotate_left(61)
            };
            if chance > 0.0 && seen.insert(rows.iter().fold(0, digest)) {
                // A byte more could also buy a digit, and so ten times the tries.
                ranked.push((chance / 10f64.powi(*length as i32), chance, candidate));
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(64 * WORDS);
        ranked.sort_by_key(|(_, _, (length, ..))| *length);
        let mut sieve = Self::default();
        for (bit, (_, chance, (length, id, rows))) in ranked.into_iter().enumerate() {
            sieve.finishers.push((*length, *id));
            sieve.chances[*length..]
                .iter_mut()
                .for_each(|sum| *sum += chance);
            sieve.rows.resize(rows.len(), [[0; _]; _]);
            for (choices, row) in sieve.rows.iter_mut().zip(rows) {
                let mut values = row & within;
                while values != 0 {
                    choices[values.trailing_zeros() as usize][bit / 64] |= 1 << (bit % 64);
                    values &= values - 1;
                }
            }
        }
        sieve
    }
}

impl<'a> Finishers<'a> {
    /// About how much work [`Self::new`] is.
    pub const COST: usize = 30_000_000;

    pub fn new(problem: &'a Problem, limits: &Limits) -> Option<Self> {
        let mut bank = Bank::new(problem, Vec::new(), 99);
        let mut contexts = Contexts::new(&bank);
        for _ in 0..LONGEST {
            if bank.length() < 2 {
                bank.grow(usize::MAX, limits).then_some(())?;
            }
            contexts.grow(&bank, usize::MAX, limits)?;
        }
        let (mut candidates, mut lanes) = (Vec::new(), Lanes::new());
        for length in 0..=LONGEST {
            for place in 0..contexts.count(length) {
                let mut hole = contexts.hole(&bank, (length, place));
                hole.fill_windows(&mut lanes);
                let rows: Vec<_> = hole.windows.iter().map(|window| window.0[1]).collect();
                if hole.takes_number() && !rows.contains(&0) {
                    let brackets = Prec::Term.brackets_in(hole.slot());
                    candidates.push((length + brackets, (length, place), rows));
                }
            }
        }
        candidates.sort_by_key(|(length, ..)| *length);
        let sieve = |inputs| match inputs {
            2..100 | INPUTS => Sieve::new(&candidates, inputs),
            _ => Sieve::default(),
        };
        Some(Self {
            sieves: (0..=INPUTS).map(sieve).collect(),
            bank,
            contexts,
        })
    }

    /// The chosen finishers of a sieve, shortest first.
    pub fn holes(&self, sieve: &Sieve, choices: Choices) -> impl Iterator<Item = Hole<'_>> {
        let is_chosen = move |(bit, _): &(usize, _)| choices[bit / 64] >> (bit % 64) & 1 == 1;
        let chosen = sieve.finishers.iter().enumerate().filter(is_chosen);
        chosen.map(|(_, (_, id))| self.contexts.hole(&self.bank, *id))
    }
}
