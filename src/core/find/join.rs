//! Fills a hole with one operator between two expressions from the bank.
//!
//! Rows are tested one at a time, each on the candidates that the earlier rows left. The first row
//! is tested once for each pair of runs, and not for each pair of expressions.

use super::bank::{Bank, Id, Pairing, Span};
use super::context::{Hole, SCREENED_ROWS};
use super::demand::Inverse;
use super::lanes::{self, BATCH, FIRST_DIGEST, Lanes};
use super::operator::{Op, Side};

/// One of the equal shares into which a large join is cut.
#[derive(Clone, Copy)]
pub struct Share {
    pub number: usize,
    pub of: usize,
}

/// The long operands that pass the first row are gathered for at most this many at a time.
const GATHERED: usize = 1 << 14;

/// What one thread needs, kept between holes.
pub struct Joiner<'a> {
    bank: &'a Bank<'a>,
    pub lanes: Lanes,
    /// The short operands of one run that might work.
    shorts: Vec<Id>,
    /// The long operands that passed the first row, and their values in the second.
    longs: Vec<u32>,
    seconds: Vec<i32>,
    survivors: Vec<u32>,
    passed: Vec<u32>,
    /// Operators with their left and right operands.
    pub found: Vec<(Op, Id, Id)>,
    pub work: usize,
}

/// No more are kept from one join.
const MOST_FOUND: usize = 256;

impl<'a> Joiner<'a> {
    pub fn new(bank: &'a Bank) -> Self {
        Self {
            bank,
            lanes: Lanes::new(),
            shorts: Vec::new(),
            longs: Vec::new(),
            seconds: Vec::new(),
            survivors: Vec::new(),
            passed: Vec::new(),
            found: Vec::new(),
            work: 0,
        }
    }

    pub fn join(&mut self, hole: &Hole, goal: Option<&[i32]>, pairing: &Pairing, share: Share) {
        for span in &pairing.short {
            let level = &self.bank.levels[span.length];
            if let Some(goal) = goal
                && let Some(inverse) = inverse(pairing.op, pairing.side)
            {
                self.look_up(hole, goal, inverse, pairing, span, share);
                continue;
            }
            for run in span.runs.clone().skip(share.number).step_by(share.of) {
                self.work += 5;
                if hole.through(pairing.op, pairing.side, level.heads[run], 0)
                    == Inverse::Impossible
                {
                    continue;
                }
                self.shorts.clear();
                for place in level.places(run..run + 1) {
                    let short = Id::new(span.length, place);
                    if self.might_work(hole, pairing, short) {
                        self.shorts.push(short);
                    }
                }
                self.scan(hole, pairing);
            }
        }
    }

    /// Works out the one vector that the long operand must have, for many short ones at once.
    fn look_up(
        &mut self,
        hole: &Hole,
        goal: &[i32],
        (op, side): (Op, Side),
        pairing: &Pairing,
        span: &Span,
        share: Share,
    ) {
        let (bank, slot) = (self.bank, pairing.op.slot(pairing.side));
        let places = bank.places(span);
        let mut digests = [0; BATCH];
        for start in places
            .clone()
            .step_by(BATCH)
            .skip(share.number)
            .step_by(share.of)
        {
            let count = BATCH.min(places.end - start);
            digests[..count].fill(FIRST_DIGEST);
            for (goal, column) in goal.iter().zip(&bank.levels[span.length].columns) {
                self.lanes.load(&column[start..start + count]);
                lanes::apply(op, side, *goal, self.lanes.values());
                lanes::digest_each(&mut digests, self.lanes.values());
            }
            self.work += 20 * goal.len() + count * (8 + goal.len() / 4);
            let homes = digests[..count]
                .iter()
                .map(|digest| bank.shard(*digest).touch(*digest));
            std::hint::black_box(homes.fold(0, u64::wrapping_add));
            for (place, digest) in (start..).zip(&digests[..count]) {
                if bank
                    .shard(*digest)
                    .find(*digest, pairing.room, slot)
                    .is_ok()
                {
                    self.shorts.clear();
                    self.shorts.push(Id::new(span.length, place));
                    self.scan(hole, pairing);
                }
            }
        }
    }

    #[inline]
    fn might_work(&mut self, hole: &Hole, pairing: &Pairing, short: Id) -> bool {
        let Pairing { op, side, room, .. } = *pairing;
        let bank = self.bank;
        let mut digest = Some(FIRST_DIGEST);
        for row in 0..bank.problem.demands.len() {
            if row >= SCREENED_ROWS && digest.is_none() {
                break;
            }
            self.work += 4;
            let value = match hole.through(op, side, bank.value(short, row), row) {
                Inverse::Impossible => return false,
                Inverse::Exactly(demand) => demand.only_value(),
                Inverse::Unknown => None,
            };
            digest = digest
                .zip(value)
                .map(|(digest, value)| lanes::digest(digest, value));
        }
        !bank.is_pointless(op, side, short)
            && digest
                .is_none_or(|digest| bank.shard(digest).find(digest, room, op.slot(side)).is_ok())
    }

    /// Tries every long operand with each of `shorts`, which have the same first value.
    fn scan(&mut self, hole: &Hole, pairing: &Pairing) {
        let Some(&short) = self.shorts.first() else {
            return;
        };
        for span in &pairing.long {
            let level = &self.bank.levels[span.length];
            let seconds = &level.columns[1.min(self.bank.problem.demands.len() - 1)];
            for start in span.runs.clone().step_by(BATCH) {
                self.lanes
                    .load(&level.heads[start..span.runs.end.min(start + BATCH)]);
                let (longs, gathered) = (&mut self.longs, &mut self.seconds);
                let before = longs.len();
                let other = self.bank.value(short, 0);
                self.work += test(hole, pairing, other, 0, &mut self.lanes, |lane| {
                    let places = level.places(start + lane..start + lane + 1);
                    let first = Id::new(span.length, places.start).0;
                    longs.extend(first..first + places.len() as u32);
                    gathered.extend_from_slice(&seconds[places]);
                });
                self.work += (longs.len() - before) / 2;
                if self.longs.len() >= GATHERED {
                    self.test_other_rows(hole, pairing);
                }
            }
        }
        self.test_other_rows(hole, pairing);
    }

    fn test_other_rows(&mut self, hole: &Hole, pairing: &Pairing) {
        let (bank, rows) = (self.bank, self.bank.problem.demands.len());
        for &short in &self.shorts {
            if self.longs.is_empty() || self.found.len() >= MOST_FOUND {
                break;
            }
            self.survivors.clear();
            let row = 1.min(rows - 1);
            for (longs, seconds) in self.longs.chunks(BATCH).zip(self.seconds.chunks(BATCH)) {
                self.lanes.load(seconds);
                let keep = |lane| self.survivors.push(longs[lane]);
                self.work += test(
                    hole,
                    pairing,
                    bank.value(short, row),
                    row,
                    &mut self.lanes,
                    keep,
                );
            }
            for row in 2..rows {
                if self.survivors.is_empty() {
                    break;
                }
                self.work += 2 * self.survivors.len();
                self.passed.clear();
                for longs in self.survivors.chunks(BATCH) {
                    for (lane, long) in self.lanes.resize(longs.len()).iter_mut().zip(longs) {
                        *lane = bank.value(Id(*long), row);
                    }
                    let keep = |lane| self.passed.push(longs[lane]);
                    self.work += test(
                        hole,
                        pairing,
                        bank.value(short, row),
                        row,
                        &mut self.lanes,
                        keep,
                    );
                }
                std::mem::swap(&mut self.survivors, &mut self.passed);
            }
            for long in &self.survivors {
                self.work += 30;
                let (left, right) = pairing.side.arrange(Id(*long), short);
                let value = |row| {
                    let [left, right] = [left, right].map(|id| bank.value(id, row).into());
                    bank.problem.arithmetic.apply(pairing.op, left, right)
                };
                if self.found.len() < MOST_FOUND && hole.is_solved_by(value) {
                    self.found.push((pairing.op, left, right));
                }
            }
        }
        self.longs.clear();
        self.seconds.clear();
    }
}

/// Visits the lanes that may do as the long operand in one row, and gives the work.
#[inline]
fn test(
    hole: &Hole,
    pairing: &Pairing,
    other: i32,
    row: usize,
    lanes: &mut Lanes,
    visit: impl FnMut(usize),
) -> usize {
    let passes = match hole.through(pairing.op, pairing.side, other, row) {
        Inverse::Impossible => 0,
        Inverse::Exactly(demand) => {
            lanes.each_meeting(demand, visit);
            1
        }
        Inverse::Unknown => {
            lanes::apply(pairing.op, pairing.side, other, lanes.values());
            2 + hole.each_fitting(row, lanes, visit)
        }
    };
    10 + passes * (10 + lanes.count() / 6)
}

/// How to get the operand on `side` from the other one, with the result opposite to that.
fn inverse(op: Op, side: Side) -> Option<(Op, Side)> {
    match (op, side) {
        (Op::Add, _) => Some((Op::Subtract, Side::Right)),
        (Op::Subtract, Side::Left) => Some((Op::Add, Side::Left)),
        (Op::Subtract, Side::Right) => Some((Op::Subtract, Side::Left)),
        (Op::BitXor, _) => Some((Op::BitXor, Side::Left)),
        _ => None,
    }
}
