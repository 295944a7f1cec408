//! All short expressions, by length, with one for each vector of values.

mod grow;

use std::cmp::Reverse;
use std::ops::Range;

use super::Problem;
use super::index::{SHARDS, Shard, shard_of};
use super::operator::{Arithmetic, Op, Piece, Prec, Side};

/// An expression's length, and its place among those of that length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub u32);

impl Id {
    const PLACE_BITS: u32 = 26;
    /// The missing operand of a unary operator, which is always zero.
    pub const NOTHING: Self = Self(0);

    pub fn new(length: usize, place: usize) -> Self {
        Self((length << Self::PLACE_BITS | place) as u32)
    }

    pub fn length(self) -> usize {
        (self.0 >> Self::PLACE_BITS) as usize
    }

    pub fn place(self) -> usize {
        self.0 as usize % (1 << Self::PLACE_BITS)
    }
}

const IS_CONSTANT: u8 = 1;
const STARTS_WITH_WORD: u8 = 2;
const ENDS_WITH_WORD: u8 = 4;

/// In the order of a level: tightest first, and then by the value in the first row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Recipe {
    prec: Reverse<Prec>,
    head: i32,
    /// For an atom there is none, and `left` is its number.
    op: Option<Op>,
    left: Id,
    right: Id,
    traits: u8,
}

/// A variable, something got from one, or a literal.
pub struct Atom {
    pub piece: Piece,
    pub values: Vec<i32>,
    pub is_constant: bool,
}

/// The expressions of one length. A run is those with one precedence and one first value.
#[derive(Default)]
pub struct Level {
    /// For each row of the table, the value of each expression.
    pub columns: Vec<Vec<i32>>,
    /// The first value of each run.
    pub heads: Vec<i32>,
    /// Where each run starts, and where the last one ends.
    pub starts: Vec<u32>,
    recipes: Vec<Recipe>,
    /// For each precedence, how many runs bind at least so tightly.
    runs_binding: [usize; Prec::COUNT + 1],
}

impl Level {
    pub fn len(&self) -> usize {
        self.recipes.len()
    }

    pub fn places(&self, runs: Range<usize>) -> Range<usize> {
        self.starts[runs.start] as usize..self.starts[runs.end] as usize
    }
}

/// Neighbouring runs of a level.
#[derive(Clone, Default)]
pub struct Span {
    pub length: usize,
    pub runs: Range<usize>,
}

/// An operator between each of some short operands and each of some longer ones.
pub struct Pairing {
    pub op: Op,
    /// The side of the long operand.
    pub side: Side,
    pub short: [Span; 2],
    pub long: [Span; 2],
    /// What the long operand takes, with any brackets.
    pub room: usize,
}

pub struct Bank<'a> {
    pub problem: &'a Problem<'a>,
    pub atoms: Vec<Atom>,
    pub longest_atom: usize,
    /// Indexed by length. The first holds only [`Id::NOTHING`].
    pub levels: Vec<Level>,
    shards: Vec<Shard>,
}

impl<'a> Bank<'a> {
    pub fn new(problem: &'a Problem, mut atoms: Vec<Atom>, largest_literal: i32) -> Self {
        let literals =
            (0..=largest_literal).filter(|value| problem.arithmetic.holds((*value).into()));
        atoms.extend(literals.map(|value| Atom {
            piece: Piece::number(value.into()),
            values: vec![value],
            is_constant: true,
        }));
        let nothing = Level {
            columns: vec![vec![0]; problem.rows],
            heads: vec![0],
            starts: vec![0, 1],
            recipes: vec![Recipe {
                prec: Reverse(Prec::Atom),
                head: 0,
                op: None,
                left: Id::NOTHING,
                right: Id::NOTHING,
                traits: IS_CONSTANT,
            }],
            runs_binding: [0; _],
        };
        Self {
            problem,
            longest_atom: atoms
                .iter()
                .map(|atom| atom.piece.text.len())
                .max()
                .unwrap_or(0),
            atoms,
            levels: vec![nothing],
            shards: (0..SHARDS).map(|_| Shard::new()).collect(),
        }
    }

    fn arithmetic(&self) -> &'a Arithmetic {
        &self.problem.arithmetic
    }

    /// Every expression up to this length is here.
    pub fn length(&self) -> usize {
        self.levels.len() - 1
    }

    fn bytes_for_each(&self) -> usize {
        size_of::<Recipe>() + 4 * self.problem.rows
    }

    pub fn bytes(&self) -> usize {
        let level = |level: &Level| level.len() * self.bytes_for_each() + 8 * level.heads.len();
        (self.levels.iter().map(level))
            .chain(self.shards.iter().map(Shard::bytes))
            .sum()
    }

    #[inline]
    pub fn value(&self, id: Id, row: usize) -> i32 {
        self.levels[id.length()].columns[row][id.place()]
    }

    #[inline]
    fn recipe(&self, id: Id) -> &Recipe {
        &self.levels[id.length()].recipes[id.place()]
    }

    #[inline]
    pub fn shard(&self, digest: u64) -> &Shard {
        &self.shards[shard_of(digest)]
    }

    pub fn print(&self, id: Id) -> Piece {
        let recipe = self.recipe(id);
        match recipe.op {
            _ if id == Id::NOTHING => Piece::new("", Prec::Atom),
            None => self.atoms[recipe.left.0 as usize].piece.clone(),
            Some(op) => {
                (self.arithmetic()).print(op, &self.print(recipe.left), &self.print(recipe.right))
            }
        }
    }

    pub fn places(&self, span: &Span) -> Range<usize> {
        self.levels[span.length].places(span.runs.clone())
    }

    pub fn ids(&self, spans: &[Span; 2]) -> impl Iterator<Item = Id> {
        let ids = |span: &Span| {
            let length = span.length;
            self.places(span).map(move |place| Id::new(length, place))
        };
        spans.iter().flat_map(ids)
    }

    pub fn count(&self, spans: &[Span; 2]) -> usize {
        spans.iter().map(|span| self.places(span).len()).sum()
    }

    /// The expressions that take `room` bytes in `slot`: bare, and in brackets.
    fn operands(&self, room: usize, slot: Prec) -> [Span; 2] {
        let span = |length: usize, runs: fn(&Level, usize) -> Range<usize>| {
            let level = self.levels.get(length).filter(|_| length > 0);
            level.map_or_else(Span::default, |level| Span {
                length,
                runs: runs(level, level.runs_binding[slot as usize]),
            })
        };
        [
            span(room, |_, binding| 0..binding),
            span(room.saturating_sub(2), |level, binding| {
                binding..level.heads.len()
            }),
        ]
    }

    /// What may stand opposite the operand on `side`, in `room` bytes.
    pub fn partners(&self, op: Op, side: Side, room: usize) -> [Span; 2] {
        let only = |length, runs| [Span { length, runs }, Span::default()];
        if op.is_unary() {
            return only(0, 0..usize::from(room == 0 && side == Side::Right));
        }
        if side == Side::Left || !op.commutes() {
            return self.operands(room, op.slot(side.other()));
        }
        // A mirror image is new only where the order saves brackets, as in `a%b*x`.
        match self.levels.get(room).filter(|_| op == Op::Multiply) {
            Some(level) => {
                let [term, tighter] = [0, 1].map(|up| level.runs_binding[Prec::Term as usize + up]);
                only(room, tighter..term)
            }
            None => Default::default(),
        }
    }

    /// All the ways for `op` to have operands from here that take `room` bytes together.
    pub fn pairings(&self, op: Op, room: usize) -> impl Iterator<Item = Pairing> {
        let splits = (0..=room / 2).flat_map(|short| [(short, Side::Left), (short, Side::Right)]);
        splits.filter_map(move |(short, side)| {
            let is_repeat = side == Side::Right && 2 * short == room;
            let pairing = Pairing {
                op,
                side,
                short: self.partners(op, side, short),
                long: self.operands(room - short, op.slot(side)),
                room: room - short,
            };
            (!is_repeat && self.pairs(&pairing) > 0).then_some(pairing)
        })
    }

    pub fn pairs(&self, pairing: &Pairing) -> usize {
        self.count(&pairing.short) * self.count(&pairing.long)
    }

    /// Whether the operator changes nothing or forgets everything, with this opposite `side`.
    #[inline]
    pub fn is_pointless(&self, op: Op, side: Side, partner: Id) -> bool {
        let recipe = self.recipe(partner);
        let is_base = op == Op::Power && side == Side::Right;
        recipe.traits & IS_CONSTANT != 0
            && match (recipe.head, op.prec(), side) {
                (_, Prec::Unary | Prec::Compare, _) => false,
                (_, Prec::And | Prec::Or, Side::Right) => true,
                (0, ..) => !is_base,
                (1, Prec::Power, _) | (1, Prec::Term, Side::Left) => true,
                _ => false,
            }
    }
}

impl Atom {
    pub fn value(&self, row: usize) -> i32 {
        self.values[if self.is_constant { 0 } else { row }]
    }
}
