//! Answers that hold the goal in a constant, and pick from it with an index.

use std::cmp::Reverse;

use num_bigint::BigUint;

use super::operator::{Op, Piece, Prec};
use super::{Cell, Index, Problem};

/// No table has more slots.
pub const MOST_SLOTS: usize = 1024;
const EMPTY: u32 = u32::MAX;

/// What is known about the lookups for one goal, before any index is.
pub struct Lookups<'a> {
    problem: &'a Problem<'a>,
    /// The different goals.
    classes: Vec<&'a Cell>,
    /// For each row that has a goal, which one.
    class_of: Vec<u32>,
    /// The length of the language's best table without its index, if it has no slot to spare.
    tightest: usize,
    /// The goal as numbers of this many bits, if it can be packed into one number.
    bits: Option<usize>,
}

/// Which class each slot holds. It is empty between uses.
pub struct Slots([u32; MOST_SLOTS]);

impl Slots {
    pub fn new() -> Self {
        Self([EMPTY; _])
    }
}

fn spell(number: &BigUint) -> Piece {
    let spellings = [number.to_string(), format!("{number:#x}")];
    let shortest = spellings.into_iter().min_by_key(String::len);
    Piece::new(shortest.unwrap_or_default(), Prec::Atom)
}

impl<'a> Lookups<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let mut classes = Vec::new();
        let class_of = problem.table.goal.iter().map(|cell| {
            let known = classes.iter().position(|known| *known == cell);
            classes.extend(known.is_none().then_some(cell));
            known.unwrap_or(classes.len() - 1) as u32
        });
        let class_of = class_of.collect();
        let mut ideal: Vec<_> = classes.iter().copied().map(Some).collect();
        ideal.sort_by_key(|cell| Reverse(cell.and_then(Cell::as_text).map(str::len)));
        let index = Index {
            piece: Piece::new("", Prec::Atom),
            may_be_negative: false,
        };
        let table = problem.dialect.look_up(problem.table, &ideal, &index);
        let largest = classes.iter().try_fold(1, |all, cell| {
            Some(all | u32::try_from(cell.as_int()?).ok()?)
        });
        Self {
            problem,
            class_of,
            tightest: table.map_or(usize::MAX / 2, |table| table.len()),
            bits: largest.map(|largest| largest.ilog2() as usize + 1),
            classes,
        }
    }

    pub fn classes(&self) -> usize {
        self.classes.len()
    }

    /// Whether no two rows with unlike goals have the same value.
    pub fn separates(&self, values: impl Iterator<Item = i64>) -> bool {
        let mut seen = rustc_hash::FxHashMap::default();
        values
            .zip(&self.class_of)
            .all(|(value, class)| *seen.entry(value).or_insert(class) == class)
    }

    /// The most slots that a table can have and still take fewer than `room` bytes.
    pub fn most_slots(&self, room: usize) -> usize {
        let listed = (room + self.classes()).saturating_sub(self.tightest + 1);
        // `>>` and `&1` take four bytes, and a digit holds under four bits.
        let packed = self.bits.map_or(0, |_| room.saturating_sub(5) * 4);
        let most = listed.max(packed).min(MOST_SLOTS);
        if most < self.classes() { 0 } else { most }
    }

    /// The shortest lookup with these indices, if it is shorter than `bound`.
    ///
    /// `length` is that of the index, which is printed only if it is likely to be used.
    #[inline]
    pub fn with_index(
        &self,
        slots: &mut Slots,
        value: impl Fn(usize) -> i64,
        (length, print): (usize, impl Fn() -> Piece),
        bound: usize,
        work: &mut usize,
    ) -> Option<String> {
        let most = self.most_slots(bound.saturating_sub(length)) as i64;
        let lowest = if self.problem.dialect.indexes_from_the_end() {
            -most / 2
        } else {
            0
        };
        let (mut least, mut greatest, mut rows) = (0, 0, 0);
        // Until the size is known, the slots for negative indices lie at the very end.
        let place = |index: i64| index as usize % MOST_SLOTS;
        while rows < self.problem.rows {
            let index = value(rows);
            if index < lowest || index >= most {
                break;
            }
            if let Some(class) = self.class_of.get(rows) {
                let slot = &mut slots.0[place(index)];
                if *slot != EMPTY && slot != class {
                    break;
                }
                *slot = *class;
            }
            (least, greatest, rows) = (least.min(index), greatest.max(index), rows + 1);
        }
        *work += 8 + 3 * rows;
        (0..rows).for_each(|row| slots.0[place(value(row))] = EMPTY);
        if rows < self.problem.rows {
            return None;
        }
        let listed = self.listed(&value, (least, greatest), (length, &print), bound, work);
        let bound = listed.as_ref().map_or(bound, String::len);
        let packed = (least == 0)
            .then(|| self.packed(&value, greatest as usize, (length, &print), bound, work));
        packed.flatten().or(listed)
    }

    fn listed(
        &self,
        value: &dyn Fn(usize) -> i64,
        (least, greatest): (i64, i64),
        (length, print): (usize, &dyn Fn() -> Piece),
        bound: usize,
        work: &mut usize,
    ) -> Option<String> {
        for size in (greatest + 1).max(-least).max(self.classes() as i64)..=greatest + 1 - least {
            if self.tightest + size as usize - self.classes() + length >= bound {
                break;
            }
            *work += 30 + size as usize;
            let mut cells = vec![None; size as usize];
            let fits = self
                .problem
                .table
                .goal
                .iter()
                .enumerate()
                .all(|(row, goal)| {
                    *cells[value(row).rem_euclid(size) as usize].get_or_insert(goal) == goal
                });
            if fits {
                *work += 2000 + 100 * size as usize;
                let index = Index {
                    piece: print(),
                    may_be_negative: least < 0,
                };
                let text = self
                    .problem
                    .dialect
                    .look_up(self.problem.table, &cells, &index);
                return text.filter(|text| text.len() < bound);
            }
        }
        None
    }

    /// `a>>i*k&m`. The fields overlap where the stride is less than their width.
    fn packed(
        &self,
        value: &dyn Fn(usize) -> i64,
        greatest: usize,
        (length, print): (usize, &dyn Fn() -> Piece),
        mut bound: usize,
        work: &mut usize,
    ) -> Option<String> {
        let (bits, arithmetic) = (self.bits?, &self.problem.arithmetic);
        let mask = (1u64 << bits) - 1;
        let fields = || {
            let goals = self.problem.table.goal.iter().filter_map(Cell::as_int);
            goals
                .enumerate()
                .map(|(row, goal)| (value(row) as usize, goal as u64))
        };
        let mut best = None;
        for stride in 1..=bits {
            let top = fields()
                .filter(|(_, goal)| *goal > 0)
                .map(|(index, goal)| index * stride + goal.ilog2() as usize);
            let top = top.max().unwrap_or(0);
            let digits = (top * 3 / 10 + 1).min(top / 4 + 3);
            let frame = 4 + mask.ilog10() as usize + if stride > 1 { 2 } else { 0 };
            *work += 20;
            if digits + frame + length >= bound
                || greatest * stride > arithmetic.widest_shift as usize
            {
                break;
            }
            // For each 32 bits: which are settled, and to what.
            let mut words = vec![(0u32, 0u32); (greatest * stride) / 32 + 2];
            *work += 40;
            let agrees = fields().all(|(index, goal)| {
                let (word, shift) = (index * stride / 32, index * stride % 32);
                [0, 32]
                    .iter()
                    .zip(&mut words[word..])
                    .all(|(down, (settled, known))| {
                        let [mask, goal] = [mask, goal].map(|bits| (bits << shift >> down) as u32);
                        let agrees = (*known ^ goal) & mask & *settled == 0;
                        (*settled, *known) = (*settled | mask, *known | goal);
                        agrees
                    })
            });
            if !agrees {
                continue;
            }
            *work += 1500;
            let number = BigUint::new(words.iter().map(|(_, known)| *known).collect());
            if arithmetic.range.is_some()
                && !i64::try_from(&number).is_ok_and(|number| arithmetic.holds(number))
            {
                continue;
            }
            let mut piece = print();
            if stride > 1 {
                piece = arithmetic.print(Op::Multiply, &piece, &Piece::number(stride as i64));
            }
            piece = arithmetic.print(Op::ShiftRight, &spell(&number), &piece);
            piece = arithmetic.print(Op::BitAnd, &piece, &Piece::number(mask as i64));
            if self.problem.needs_comparison() {
                piece = arithmetic.print(Op::Less, &Piece::number(0), &piece);
            }
            if piece.text.len() < bound {
                bound = piece.text.len();
                best = Some(piece.text);
            }
        }
        best
    }
}
