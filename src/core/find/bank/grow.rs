//! Adds a level to the bank.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Bank, ENDS_WITH_WORD, IS_CONSTANT, Id, Level, Pairing, Recipe, STARTS_WITH_WORD};
use crate::core::find::Limits;
use crate::core::find::index::{SHARDS, Shard, shard_of};
use crate::core::find::lanes::{self, BATCH, FIRST_DIGEST, Lanes};
use crate::core::find::operator::{Op, Piece, Prec, Side, ends_with_word, starts_with_word};

const LONGEST: usize = (1 << (32 - Id::PLACE_BITS)) - 1;
/// Fewer pairs of operands than this are not worth waking a thread for.
const PAIRS_FOR_THREADS: usize = 100_000;

impl Bank<'_> {
    /// The pairings for the next level, each with the number of spaces that it must have.
    fn next_pairings(&self) -> Vec<(Pairing, usize)> {
        let mut pairings = Vec::new();
        for &(op, spelling) in &self.arithmetic().operators {
            if op.prec() == Prec::Compare && !self.arithmetic().truth_is_a_number {
                continue;
            }
            for spaces in 0..=if op.is_keyword() { 2 } else { 0 } {
                let room = self.levels.len().saturating_sub(spelling.len() + spaces);
                pairings.extend(self.pairings(op, room).map(|pairing| (pairing, spaces)));
            }
        }
        pairings
    }

    /// The work that [`Self::grow`] takes.
    pub fn cost_of_growing(&self) -> usize {
        let pairings = self.next_pairings();
        let pairs: usize = pairings
            .iter()
            .map(|(pairing, _)| self.pairs(pairing))
            .sum();
        2000 + pairs * (16 + 3 * self.problem.rows)
    }

    /// Adds the next level, unless it would exceed `memory` or the time runs out.
    pub fn grow(&mut self, memory: usize, limits: &Limits) -> bool {
        let length = self.levels.len();
        // The index may double, and a list that is being collected has spare room.
        let bytes_for_each = (self.bytes_for_each() + 8).max(3 * size_of::<Recipe>()) + 26;
        let most = (memory.saturating_sub(self.bytes()) / bytes_for_each).min(1 << Id::PLACE_BITS);
        if length > LONGEST {
            return false;
        }
        let pairings = self.next_pairings();
        let pairs: usize = pairings
            .iter()
            .map(|(pairing, _)| self.pairs(pairing))
            .sum();
        let is_parallel = limits.is_parallel && pairs > PAIRS_FOR_THREADS;
        let threads = if is_parallel {
            rayon::current_num_threads()
        } else {
            1
        };
        let count = AtomicUsize::new(0);
        let mut shards = std::mem::take(&mut self.shards);
        let share = SHARDS.div_ceil(threads);
        // Each thread works out every digest, which is quick, and keeps those of its own shards.
        let collect = |(number, shards): (usize, &mut [Shard])| {
            let mut collector = Collector::new(self, shards, number * share);
            collector.add_atoms();
            count.fetch_add(collector.recipes.len(), Relaxed);
            for (pairing, spaces) in &pairings {
                for short in self.ids(&pairing.short) {
                    let before = collector.recipes.len();
                    collector.add_pairs(
                        pairing,
                        short,
                        *spaces,
                        most.saturating_sub(count.load(Relaxed)),
                    );
                    let added = collector.recipes.len() - before;
                    if count.fetch_add(added, Relaxed) + added > most
                        || is_parallel && limits.is_late()
                    {
                        return None;
                    }
                }
            }
            Some(collector.recipes)
        };
        let parts: Option<Vec<_>> = if is_parallel {
            shards
                .par_chunks_mut(share)
                .enumerate()
                .map(collect)
                .collect()
        } else {
            shards.chunks_mut(share).enumerate().map(collect).collect()
        };
        self.shards = shards;
        let Some(parts) = parts.filter(|_| count.into_inner() <= most) else {
            return false;
        };
        let recipes = parts.concat();
        drop(parts);
        self.levels.push(self.lay_out(recipes, is_parallel));
        true
    }

    fn lay_out(&self, mut recipes: Vec<Recipe>, is_parallel: bool) -> Level {
        if is_parallel {
            recipes.par_sort_unstable();
        } else {
            recipes.sort_unstable();
        }
        let column = |row| {
            recipes
                .iter()
                .map(|recipe| self.evaluate(recipe, row))
                .collect()
        };
        let mut level = Level::default();
        if is_parallel {
            level.columns = (0..self.problem.rows).into_par_iter().map(column).collect();
        } else {
            level.columns = (0..self.problem.rows).map(column).collect();
        }
        let mut start = 0;
        for run in recipes.chunk_by(|a, b| (a.prec, a.head) == (b.prec, b.head)) {
            level.heads.push(run[0].head);
            level.starts.push(start);
            level.runs_binding[..=run[0].prec.0 as usize].fill(level.heads.len());
            start += run.len() as u32;
        }
        level.starts.push(start);
        level.recipes = recipes;
        level
    }

    #[inline]
    fn evaluate(&self, recipe: &Recipe, row: usize) -> i32 {
        let Some(op) = recipe.op else {
            return self.atoms[recipe.left.0 as usize].value(row);
        };
        let [left, right] = [recipe.left, recipe.right].map(|id| self.value(id, row).into());
        op.apply(left, right).expect("it was checked") as i32
    }
}

/// Gathers the new expressions whose digests belong to some shards.
struct Collector<'a> {
    bank: &'a Bank<'a>,
    shards: &'a mut [Shard],
    first_shard: usize,
    recipes: Vec<Recipe>,
    lanes: Lanes,
    faults: [i32; BATCH],
    digests: [u64; BATCH],
    kept: [u16; BATCH],
}

impl<'a> Collector<'a> {
    fn new(bank: &'a Bank, shards: &'a mut [Shard], first_shard: usize) -> Self {
        Self {
            bank,
            shards,
            first_shard,
            recipes: Vec::new(),
            lanes: Lanes::new(),
            faults: [0; _],
            digests: [0; _],
            kept: [0; _],
        }
    }

    fn shard_number(&self, digest: u64) -> usize {
        shard_of(digest).wrapping_sub(self.first_shard)
    }

    fn add_atoms(&mut self) {
        let (bank, length) = (self.bank, self.bank.levels.len());
        for (number, atom) in bank.atoms.iter().enumerate() {
            let Piece { text, prec } = &atom.piece;
            if text.len() != length {
                continue;
            }
            let values = (0..bank.problem.rows_with_goal()).map(|row| atom.value(row));
            let digest = values.fold(FIRST_DIGEST, lanes::digest);
            let shard = self.shard_number(digest);
            if (self.shards.get_mut(shard)).is_some_and(|shard| shard.insert(digest, length, *prec))
            {
                self.recipes.push(Recipe {
                    prec: Reverse(*prec),
                    head: atom.value(0),
                    op: None,
                    left: Id(number as u32),
                    right: Id::NOTHING,
                    traits: u8::from(atom.is_constant) * IS_CONSTANT
                        + u8::from(starts_with_word(text)) * STARTS_WITH_WORD
                        + u8::from(ends_with_word(text)) * ENDS_WITH_WORD,
                });
            }
        }
    }

    /// Stops soon after it has added more than `most`.
    fn add_pairs(&mut self, pairing: &Pairing, short: Id, spaces: usize, most: usize) {
        let (bank, before) = (self.bank, self.recipes.len());
        if bank.is_pointless(pairing.op, pairing.side, short) {
            return;
        }
        for span in &pairing.long {
            let places = bank.places(span);
            for start in places.clone().step_by(BATCH) {
                let batch = start..places.end.min(start + BATCH);
                let count = self.digest_batch(pairing, short, span.length, batch);
                for index in 0..count {
                    let lane = usize::from(self.kept[index]);
                    let long = Id::new(span.length, start + lane);
                    self.add(
                        pairing.op,
                        pairing.side.arrange(long, short),
                        spaces,
                        self.digests[lane],
                    );
                }
                if self.recipes.len() - before > most {
                    return;
                }
            }
        }
    }

    /// Fills `kept` with the lanes that have no error and belong here, and says how many there are.
    fn digest_batch(
        &mut self,
        pairing: &Pairing,
        short: Id,
        length: usize,
        batch: Range<usize>,
    ) -> usize {
        let Pairing { op, side, .. } = *pairing;
        let problem = self.bank.problem;
        let padded = batch.len().next_multiple_of(lanes::WIDTH);
        let (faults, digests) = (&mut self.faults[..padded], &mut self.digests[..padded]);
        faults.fill(0);
        digests.fill(FIRST_DIGEST);
        let narrow = |bound: i64| bound.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        for (row, column) in self.bank.levels[length].columns.iter().enumerate() {
            let other = self.bank.value(short, row);
            self.lanes.load(&column[batch.clone()]);
            let values = self.lanes.values();
            match (op.prec(), side, problem.arithmetic.widest_shift) {
                (Prec::Shift, Side::Left, widest) if other > widest => return 0,
                (Prec::Shift, Side::Right, widest) => lanes::confine(0, widest, values, faults),
                _ => {}
            }
            lanes::apply_checked(op, side, other, values, faults);
            if let Some((least, greatest)) = problem.arithmetic.range {
                lanes::confine(narrow(least), narrow(greatest), values, faults);
            }
            if row < problem.rows_with_goal() {
                lanes::digest_each(digests, values);
            }
        }
        let mut count = 0;
        for lane in 0..batch.len() {
            self.kept[count] = lane as u16;
            let is_ours = self.shard_number(self.digests[lane]) < self.shards.len();
            count += usize::from((self.faults[lane] == 0) & is_ours);
        }
        let digests = self.kept[..count]
            .iter()
            .map(|lane| self.digests[usize::from(*lane)]);
        let homes = digests.map(|digest| self.shards[self.shard_number(digest)].touch(digest));
        std::hint::black_box(homes.fold(0, u64::wrapping_add));
        count
    }

    #[inline]
    fn add(&mut self, op: Op, (left, right): (Id, Id), spaces: usize, digest: u64) {
        let bank = self.bank;
        let [ours, theirs] = [(left, Side::Left), (right, Side::Right)].map(|(id, side)| {
            let recipe = bank.recipe(id);
            recipe.traits
                & if recipe.prec.0 < op.slot(side) {
                    IS_CONSTANT
                } else {
                    !0
                }
        });
        // Of arithmetic on literals, only a power can be shorter than its result.
        if ours & theirs & IS_CONSTANT != 0 && !op.is_unary() && op != Op::Power {
            return;
        }
        let touching = (ours & ENDS_WITH_WORD | theirs & STARTS_WITH_WORD).count_ones();
        if op.is_keyword() && touching as usize != spaces {
            return;
        }
        let shard = &mut self.shards[shard_of(digest) - self.first_shard];
        if shard.insert(digest, bank.levels.len(), op.prec()) {
            let mut recipe = Recipe {
                prec: Reverse(op.prec()),
                head: 0,
                op: Some(op),
                left,
                right,
                traits: ours & theirs & IS_CONSTANT
                    | ours & STARTS_WITH_WORD
                    | theirs & ENDS_WITH_WORD,
            };
            recipe.head = bank.evaluate(&recipe, 0);
            self.recipes.push(recipe);
        }
    }
}
