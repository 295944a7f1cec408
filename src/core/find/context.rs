//! The outsides of answers: expressions with a hole, such as `4-_%12`, grown back from the goal.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::bank::{Bank, Id};
use super::demand::{Demand, Inverse, reach};
use super::lanes::{self, Lanes};
use super::operator::{Op, Piece, Prec, Side};
use super::{Limits, Problem};

/// Checks that only rule things out look at no more rows than this.
pub const SCREENED_ROWS: usize = 8;

/// An operator with a hole on one side.
#[derive(Clone, Copy)]
pub struct Step {
    pub op: Op,
    pub side: Side,
    pub partner: Id,
}

/// Values from -128 to 127, as the bits for those below zero and for the rest.
#[derive(Clone, Copy, Hash)]
pub struct Window(pub [u128; 2]);

impl Window {
    /// Whether it may have a value in the range, which it may if the range is wider than itself.
    #[inline]
    fn meets(self, (least, greatest): (i32, i32)) -> bool {
        let has =
            |half: u128, from: i32, to: i32| from <= to && half >> from << from << (127 - to) != 0;
        least < -128
            || greatest > 127
            || has(self.0[1], least.max(0), greatest)
            || has(self.0[0], least + 128, greatest.min(-1) + 128)
    }
}

/// A context, worked out for testing values in its hole.
#[derive(Clone)]
pub struct Hole<'a> {
    bank: &'a Bank<'a>,
    /// Outermost first.
    steps: Vec<Step>,
    /// How many steps `demands` has been carried through. The others have to be applied.
    inverted: usize,
    demands: Vec<Demand>,
    /// For the first rows, the small values that will do.
    pub windows: Vec<Window>,
}

impl<'a> Hole<'a> {
    fn whole(bank: &'a Bank) -> Self {
        Self {
            bank,
            steps: Vec::new(),
            inverted: 0,
            demands: bank.problem.demands.clone(),
            windows: Vec::new(),
        }
    }

    fn problem(&self) -> &'a Problem<'a> {
        self.bank.problem
    }

    pub fn slot(&self) -> Prec {
        (self.steps.last()).map_or(Prec::Or, |step| step.op.slot(step.side))
    }

    /// Whether a number may stand in it, and not only a comparison.
    pub fn takes_number(&self) -> bool {
        !self.steps.is_empty() || !self.problem().needs_comparison()
    }

    pub fn takes(&self, op: Op) -> bool {
        self.problem().arithmetic.truth_is_a_number
            || (op.prec() == Prec::Compare) != self.takes_number()
    }

    fn is_inverted(&self) -> bool {
        self.inverted == self.steps.len()
    }

    /// The one vector that will do, if there is just one.
    pub fn only_values(&self) -> Option<Vec<i32>> {
        let values = self.demands.iter().map(|demand| demand.only_value());
        values.collect::<Option<_>>().filter(|_| self.is_inverted())
    }

    /// What the operand on `side` must be in one row.
    #[inline]
    pub fn through(&self, op: Op, side: Side, other: i32, row: usize) -> Inverse {
        let inverse = match self.is_inverted() {
            true => self.demands[row].through(op, side, other),
            false => Inverse::Unknown,
        };
        let is_out_of_reach = || {
            let window = self.windows.get(row).zip(reach(op, side, other));
            let is_error = match (op, side) {
                (Op::Power | Op::ShiftLeft | Op::ShiftRight, Side::Left) => other < 0,
                (Op::Divide | Op::Modulo | Op::Quotient | Op::Remainder, Side::Left) => other == 0,
                _ => false,
            };
            is_error || window.is_some_and(|(window, reach)| !window.meets(reach))
        };
        match inverse {
            Inverse::Unknown if is_out_of_reach() => Inverse::Impossible,
            _ => inverse,
        }
    }

    /// Moves the hole into one more step, and says whether anything might fill it.
    fn enter(&mut self, step: Step) -> bool {
        let mut demands = Vec::new();
        for row in 0..self.demands.len() {
            match self.through(step.op, step.side, self.bank.value(step.partner, row), row) {
                Inverse::Impossible => return false,
                Inverse::Exactly(demand) => demands.push(demand),
                Inverse::Unknown => {}
            }
        }
        if demands.len() == self.demands.len() {
            self.demands = demands;
            self.inverted += 1;
        }
        self.steps.push(step);
        self.windows.clear();
        true
    }

    /// Visits the lanes whose values may do in one row. Errors and overflows are not noticed.
    #[inline]
    pub fn each_fitting(&self, row: usize, lanes: &mut Lanes, visit: impl FnMut(usize)) -> usize {
        let steps = &self.steps[self.inverted..];
        for step in steps.iter().rev() {
            let other = self.bank.value(step.partner, row);
            lanes::apply(step.op, step.side, other, lanes.values());
        }
        lanes.each_meeting(self.demands[row], visit);
        steps.len()
    }

    pub fn fill_windows(&mut self, lanes: &mut Lanes) {
        for row in 0..self.demands.len().min(SCREENED_ROWS) {
            (lanes.resize(256).iter_mut().zip(-128..)).for_each(|(lane, value)| *lane = value);
            let mut quarters = [0u64; 4];
            self.each_fitting(row, lanes, |lane| quarters[lane / 64] |= 1 << (lane % 64));
            let half = |at: usize| u128::from(quarters[at + 1]) << 64 | u128::from(quarters[at]);
            self.windows.push(Window([half(0), half(2)]));
        }
    }

    /// Whether these values, one for each row, give the goal in the language's own arithmetic.
    pub fn is_solved_by(&self, value: impl Fn(usize) -> Option<i64>) -> bool {
        let problem = self.problem();
        (0..problem.rows).all(|row| {
            let apply = |value: i64, step: &Step| {
                let other = self.bank.value(step.partner, row).into();
                let (left, right) = step.side.arrange(value, other);
                problem.arithmetic.apply(step.op, left, right)
            };
            let result =
                value(row).and_then(|value| self.steps.iter().rev().try_fold(value, apply));
            let meets = |value: i64, demand: &Demand| {
                i32::try_from(value).is_ok_and(|value| demand.admits(value))
            };
            result.is_some_and(|value| {
                problem
                    .demands
                    .get(row)
                    .is_none_or(|demand| meets(value, demand))
            })
        })
    }

    pub fn print(&self, filling: Piece) -> String {
        let wrap = |inner, step: &Step| {
            let (left, right) = step.side.arrange(inner, self.bank.print(step.partner));
            self.problem().arithmetic.print(step.op, &left, &right)
        };
        self.steps.iter().rev().fold(filling, wrap).text
    }

    /// The same for holes that take the same values.
    fn digest(&self) -> u64 {
        let mut hasher = FxHasher::default();
        (&self.demands, self.takes_number()).hash(&mut hasher);
        for step in &self.steps[self.inverted..] {
            (step.op, step.side).hash(&mut hasher);
            (0..self.demands.len())
                .for_each(|row| hasher.write_i32(self.bank.value(step.partner, row)));
        }
        hasher.finish()
    }
}

/// How many bytes a context takes, and its place among those that take as many.
pub type ContextId = (usize, usize);

#[derive(Clone, Copy)]
struct Context {
    outer: (u8, u32),
    step: Step,
}

pub struct Contexts {
    /// Indexed by length, less one. The context of length 0 is the hole alone.
    levels: Vec<Vec<Context>>,
    /// For each digest, the length and slot of the last context that had it.
    seen: FxHashMap<u64, (u8, Prec)>,
}

impl Contexts {
    pub fn new(bank: &Bank) -> Self {
        Self {
            levels: Vec::new(),
            seen: FxHashMap::from_iter([(Hole::whole(bank).digest(), (0, Prec::Or))]),
        }
    }

    pub fn length(&self) -> usize {
        self.levels.len()
    }

    pub fn count(&self, length: usize) -> usize {
        length
            .checked_sub(1)
            .map_or(1, |index| self.levels[index].len())
    }

    /// With room for the lists and the map to double.
    pub fn bytes(&self) -> usize {
        self.seen.len() * 128
    }

    pub fn hole<'a>(&self, bank: &'a Bank, (length, place): ContextId) -> Hole<'a> {
        let Some(index) = length.checked_sub(1) else {
            return Hole::whole(bank);
        };
        let Context { outer, step } = self.levels[index][place];
        let mut hole = self.hole(bank, (outer.0.into(), outer.1 as usize));
        hole.enter(step);
        hole
    }

    /// Adds the contexts of the next length, and gives the work, unless a limit is reached.
    pub fn grow(&mut self, bank: &Bank, memory: usize, limits: &Limits) -> Option<usize> {
        let length = self.levels.len() + 1;
        let (mut level, mut lanes, mut work) = (Vec::new(), Lanes::new(), 0);
        let outers = (0..length)
            .flat_map(|length| (0..self.count(length)).map(move |place| (length, place)));
        for outer in outers.collect::<Vec<_>>() {
            let mut hole = self.hole(bank, outer);
            if outer.0 + 1 < length {
                hole.fill_windows(&mut lanes);
            }
            work += 1000;
            for step in steps(&hole, length - outer.0) {
                work += 100 + 10 * bank.problem.rows;
                let mut inner = hole.clone();
                if inner.enter(step) && self.is_new(&inner, length) {
                    let outer = (outer.0 as u8, outer.1 as u32);
                    level.push(Context { outer, step });
                }
                if self.bytes() > memory {
                    return None;
                }
            }
            if limits.is_late() {
                return None;
            }
        }
        self.levels.push(level);
        Some(work)
    }

    fn is_new(&mut self, hole: &Hole, length: usize) -> bool {
        let digest = hole.digest();
        let is_as_good = |(known, slot): &(u8, Prec)| {
            usize::from(*known) + hole.slot().brackets_in(*slot) <= length
        };
        let is_new = !self.seen.get(&digest).is_some_and(is_as_good);
        if is_new {
            self.seen.insert(digest, (length as u8, hole.slot()));
        }
        is_new
    }
}

/// The steps that take `room` bytes in a hole, loosest first, since those leave the freest hole.
fn steps(hole: &Hole, room: usize) -> Vec<Step> {
    let (bank, mut steps) = (hole.bank, Vec::new());
    for &(op, spelling) in hole.problem().arithmetic.operators.iter().rev() {
        let own = spelling.len() + op.prec().brackets_in(hole.slot());
        let Some(room) = room.checked_sub(own).filter(|_| hole.takes(op)) else {
            continue;
        };
        for side in [Side::Left, Side::Right] {
            let partners = bank.partners(op, side, room);
            let partners = bank
                .ids(&partners)
                .filter(|id| !bank.is_pointless(op, side, *id));
            steps.extend(partners.map(|partner| Step { op, side, partner }));
        }
    }
    steps
}
