//! The ways of making an expression from others.

use std::cmp::Ordering::{Greater, Less};
use std::sync::LazyLock;

use super::heap::*;
use super::operations::{bitwise, floor_divide, modulo, power, shift_left, shift_right, whole};
use crate::lang::python::syntax::ast::Prec;

/// Operands that the form does not have are to be ignored.
type Apply = fn(&mut Heap, Word, Word, Word) -> Option<Word>;

pub struct Form {
    /// `A`, `B` and `C` are the operands. A space is printed only where it is needed.
    pub pattern: &'static str,
    /// How rarely golfers want it. Light expressions are tried first.
    pub weight: usize,
    pub takes: &'static [Kinds],
    pub gives: Kinds,
    pub apply: Apply,
    pub prec: Prec,
    /// How tightly each operand must bind.
    pub slots: [Prec; 3],
    /// How often each operand is printed.
    pub uses: [usize; 3],
    /// Without operands and spaces.
    pub own_length: usize,
    pub has_spaces: bool,
    /// The operands must be of one type.
    pub alike: bool,
    pub commutes: bool,
}

/// A call, a display or a subscript.
fn form(
    pattern: &'static str,
    weight: usize,
    takes: &'static [Kinds],
    gives: Kinds,
    apply: Apply,
) -> Form {
    let slot = |name: char| {
        let mut follows = pattern.split(name).skip(1);
        if follows.any(|rest| rest.starts_with(['.', '['])) {
            Prec::Atom
        } else if pattern.contains(&format!("*{name}")) {
            Prec::BitOr
        } else {
            Prec::Test
        }
    };
    Form {
        pattern,
        weight,
        takes,
        gives,
        apply,
        prec: Prec::Atom,
        slots: ['A', 'B', 'C'].map(slot),
        uses: ['A', 'B', 'C'].map(|name| pattern.matches(name).count()),
        own_length: pattern.replace(['A', 'B', 'C', ' '], "").len(),
        has_spaces: pattern.contains(' '),
        alike: false,
        commutes: false,
    }
}

impl Form {
    fn operator(mut self, prec: Prec) -> Self {
        use Prec::*;
        let [left, right] = match prec {
            Compare => [BitOr; 2],
            Power => [Await, Unary],
            BitOr => [prec, BitXor],
            BitXor => [prec, BitAnd],
            BitAnd => [prec, Shift],
            Shift => [prec, Sum],
            Sum => [prec, Term],
            Term => [prec, Unary],
            _ => [prec; 2],
        };
        self.prec = prec;
        self.slots = [left, right, right];
        self
    }

    fn alike(mut self) -> Self {
        self.alike = true;
        self
    }

    fn commutes(mut self) -> Self {
        self.commutes = true;
        self
    }

    /// The form that is written so and takes that first.
    pub fn named(pattern: &str, first: Kinds) -> &'static Self {
        let mut forms = FORMS.iter();
        forms
            .find(|form| form.pattern == pattern && form.takes[0] & first != 0)
            .expect("a form that is listed")
    }
}

/// Within one weight, earlier forms are tried first, so those with few uses come first.
pub static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let groups = [
        of_one(),
        of_containers(),
        of_numbers(),
        comparisons(),
        choices(),
    ];
    groups.into_iter().flatten().collect()
});

const ROWS: Kinds = LIST | TUPLE | ITERATOR;
const COUNTABLE: Kinds = STR | LIST | TUPLE;
const ORDERED: Kinds = NUMBER | JOINABLE | SET;
const HASHABLE: Kinds = WHOLE | STR | TUPLE;

fn truth(truth: bool) -> Option<Word> {
    Some(Word::bool(truth))
}

#[rustfmt::skip]
fn of_one() -> Vec<Form> {
    vec![
        form("-A", 2, &[WHOLE], INT, |_, a, _, _| Word::int(-a.whole()?)).operator(Prec::Unary),
        form("~A", 2, &[WHOLE], INT, |_, a, _, _| Word::int(!a.whole()?)).operator(Prec::Unary),
        form("-~A", 3, &[WHOLE], INT, |_, a, _, _| Word::int(a.whole()? + 1)).operator(Prec::Unary),
        form("~-A", 3, &[WHOLE], INT, |_, a, _, _| Word::int(a.whole()? - 1)).operator(Prec::Unary),
        form("A[0]", 2, &[SEQUENCE], PLAIN, |h, a, _, _| h.at(a, 0)),
        form("A[-1]", 2, &[SEQUENCE], PLAIN, |h, a, _, _| h.at(a, -1)),
        form("A[1]", 3, &[SEQUENCE], PLAIN, |h, a, _, _| h.at(a, 1)),
        form("len(A)", 2, &[SIZED], INT, |h, a, _, _| h.length(a)),
        form("max(A)", 2, &[ITERABLE], PLAIN, |h, a, _, _| h.extreme(a, Greater)),
        form("min(A)", 3, &[ITERABLE], PLAIN, |h, a, _, _| h.extreme(a, Less)),
        form("sum(A)", 2, &[ITERABLE & !STR], INT, |h, a, _, _| h.sum(a)),
        form("any(A)", 3, &[ITERABLE & !STR], BOOL, |h, a, _, _| truth(h.has_truth(a, true)?)),
        form("all(A)", 3, &[ITERABLE & !STR], BOOL, |h, a, _, _| truth(!h.has_truth(a, false)?)),
        form("not A", 4, &[PLAIN], BOOL, |h, a, _, _| truth(!h.truth(a))).operator(Prec::Not),
        form("abs(A)", 4, &[INT], INT, |_, a, _, _| Word::int(a.whole()?.abs())),
        form("[A]", 3, &[PLAIN], LIST, |h, a, _, _| Some(h.make(LIST, &[a]))),
        form("(A,)", 5, &[PLAIN], TUPLE, |h, a, _, _| Some(h.make(TUPLE, &[a]))),
        form("{A}", 4, &[HASHABLE], SET, |h, a, _, _| h.set(&[a])),
        form("[*A]", 1, &[ITERATOR], LIST, |h, a, _, _| h.collect(LIST, a)),
        form("[*A]", 3, &[SIZED & !LIST], LIST, |h, a, _, _| h.collect(LIST, a)),
        form("(*A,)", 4, &[ITERABLE & !TUPLE], TUPLE, |h, a, _, _| h.collect(TUPLE, a)),
        form("{*A}", 2, &[ITERABLE & !SET], SET, |h, a, _, _| h.collect(SET, a)),
        form("A[1:]", 3, &[SEQUENCE], SEQUENCE, |h, a, _, _| h.slice(a, Some(1), None, 1)),
        form("A[:-1]", 3, &[SEQUENCE], SEQUENCE, |h, a, _, _| h.slice(a, None, Some(-1), 1)),
        form("A[::-1]", 3, &[SEQUENCE], SEQUENCE, |h, a, _, _| h.slice(a, None, None, -1)),
        form("A[::2]", 4, &[SEQUENCE], SEQUENCE, |h, a, _, _| h.slice(a, None, None, 2)),
        form("A[1:-1]", 4, &[SEQUENCE], SEQUENCE, |h, a, _, _| h.slice(a, Some(1), Some(-1), 1)),
        form("sorted(A)", 4, &[ITERABLE], LIST, |h, a, _, _| h.sorted(a)),
        form("range(A)", 4, &[INT], RANGE, |h, a, _, _| h.range(0, a.whole()?, 1)),
        form("sum(A,[])", 3, &[ROWS], LIST, |h, a, _, _| h.flatten(LIST, a)),
        form("sum(A,())", 4, &[ROWS], TUPLE, |h, a, _, _| h.flatten(TUPLE, a)),
        form("zip(*A)", 3, &[ROWS], ITERATOR, |h, a, _, _| h.transpose(a)),
        form("map(max,A)", 4, &[ROWS], ITERATOR, |h, a, _, _| h.map(a, |h, row| h.extreme(row, Greater))),
        form("map(max,*A)", 4, &[ROWS], ITERATOR, |h, a, _, _| {
            let columns = h.transpose(a).filter(|_| h.parts(a).len() > 1)?;
            h.map(columns, |h, column| h.extreme(column, Greater))
        }),
        form("map(min,A)", 5, &[ROWS], ITERATOR, |h, a, _, _| h.map(a, |h, row| h.extreme(row, Less))),
        form("map(sum,A)", 4, &[ROWS], ITERATOR, |h, a, _, _| h.map(a, Heap::sum)),
        form("map(any,A)", 4, &[ROWS], ITERATOR, |h, a, _, _| h.map(a, |h, row| truth(h.has_truth(row, true)?))),
        form("map(all,A)", 5, &[ROWS], ITERATOR, |h, a, _, _| h.map(a, |h, row| truth(!h.has_truth(row, false)?))),
        form("map(len,A)", 5, &[ROWS], ITERATOR, |h, a, _, _| h.map(a, |h, row| h.length(row).filter(|_| row.is(SIZED)))),
        form("map(list,A)", 3, &[ITERATOR], ITERATOR, |h, a, _, _| h.map(a, |h, row| h.collect(LIST, row))),
        form("map(int,A)", 4, &[ROWS | STR], ITERATOR, |h, a, _, _| h.map(a, Heap::int)),
        form("map(str,A)", 6, &[ROWS], ITERATOR, |h, a, _, _| h.map(a, Heap::str)),
        form("map(ord,A)", 4, &[STR], ITERATOR, |h, a, _, _| h.map(a, |h, letter| h.ord(letter))),
        form("filter(int,A)", 4, &[ROWS], ITERATOR, |h, a, _, _| h.filter(a, |_, item| Some(item.whole()? != 0))),
        form("filter(any,A)", 4, &[ROWS], ITERATOR, |h, a, _, _| h.filter(a, |h, row| h.has_truth(row, true))),
        form("max(A,key=A.count)", 4, &[COUNTABLE], PLAIN, |h, a, _, _| h.commonest(a, Greater)),
        form("min(A,key=A.count)", 4, &[COUNTABLE], PLAIN, |h, a, _, _| h.commonest(a, Less)),
        form("max(A,key=sum)", 5, &[ROWS], PLAIN, |h, a, _, _| h.extreme_by(a, Greater, Heap::sum)),
        form("max(A,key=any)", 5, &[ROWS], PLAIN, |h, a, _, _| h.extreme_by(a, Greater, |h, row| truth(h.has_truth(row, true)?))),
        form("max(A,key=bool)", 5, &[ROWS], PLAIN, |h, a, _, _| h.extreme_by(a, Greater, |h, item| truth(h.truth(item)))),
        form("max(A,key=len)", 5, &[ROWS], PLAIN, |h, a, _, _| h.extreme_by(a, Greater, |h, row| h.length(row).filter(|_| row.is(SIZED)))),
        form("A.split()", 3, &[STR], LIST, |h, a, _, _| h.split(a)),
        form("A.strip()", 4, &[STR], STR, |h, a, _, _| h.strip(a)),
        form("A.lower()", 4, &[STR], STR, |h, a, _, _| h.recase(a, str::to_ascii_lowercase)),
        form("A.upper()", 4, &[STR], STR, |h, a, _, _| h.recase(a, str::to_ascii_uppercase)),
        form("''.join(A)", 4, &[ROWS], STR, |h, a, _, _| h.join_with("", a)),
        form("ord(A)", 2, &[STR], INT, |h, a, _, _| h.ord(a)),
        form("int(A)", 2, &[STR | FLOAT], INT, |h, a, _, _| h.int(a)),
        form("chr(A)", 5, &[INT], STR, |h, a, _, _| h.chr(a)),
        form("str(A)", 5, &[INT], STR, |h, a, _, _| h.str(a)),
    ]
}

#[rustfmt::skip]
fn of_containers() -> Vec<Form> {
    use Prec::*;
    vec![
        form("A[B]", 1, &[SEQUENCE, WHOLE], PLAIN, |h, a, b, _| h.at(a, b.whole()?)),
        form("A[B]", 1, &[DICT, HASHABLE], PLAIN, |h, a, b, _| h.look_up(a, b)?),
        form("A.get(B)", 2, &[DICT, HASHABLE], PLAIN, |h, a, b, _| Some(h.look_up(a, b)?.unwrap_or(Word::NONE))),
        form("A.count(B)", 3, &[COUNTABLE, PLAIN], INT, |h, a, b, _| h.count(a, b)),
        form("A.index(B)", 3, &[LIST | TUPLE, PLAIN], INT, |h, a, b, _| h.index(a, b)),
        form("A.find(B)", 2, &[STR, STR], INT, |h, a, b, _| h.find(a, b)),
        form("A in B", 2, &[PLAIN, ITERABLE], BOOL, |h, a, b, _| truth(h.contains(b, a)?)).operator(Compare),
        form("A not in B", 4, &[PLAIN, ITERABLE], BOOL, |h, a, b, _| truth(!h.contains(b, a)?)).operator(Compare),
        form("A[B:]", 3, &[SEQUENCE, WHOLE], SEQUENCE, |h, a, b, _| h.slice(a, Some(b.whole()?), None, 1)),
        form("A[:B]", 3, &[SEQUENCE, WHOLE], SEQUENCE, |h, a, b, _| h.slice(a, None, Some(b.whole()?), 1)),
        form("A[::B]", 4, &[SEQUENCE, INT], SEQUENCE, |h, a, b, _| h.slice(a, None, None, b.whole()?)),
        form("A[B:C]", 3, &[SEQUENCE, WHOLE, WHOLE], SEQUENCE, |h, a, b, c| h.slice(a, Some(b.whole()?), Some(c.whole()?), 1)),
        form("A[B::C]", 3, &[SEQUENCE, WHOLE, INT], SEQUENCE, |h, a, b, c| h.slice(a, Some(b.whole()?), None, c.whole()?)),
        form("A[:B:C]", 5, &[SEQUENCE, WHOLE, INT], SEQUENCE, |h, a, b, c| h.slice(a, None, Some(b.whole()?), c.whole()?)),
        form("A+B", 2, &[JOINABLE; 2], JOINABLE, |h, a, b, _| h.join(a, b)).operator(Sum).alike(),
        form("A*B", 3, &[JOINABLE, WHOLE], JOINABLE, |h, a, b, _| h.repeat(a, b)).operator(Term),
        form("A*B", 4, &[WHOLE, JOINABLE], JOINABLE, |h, a, b, _| h.repeat(b, a)).operator(Term),
        form("A-B", 1, &[SET; 2], SET, |h, a, b, _| h.merge(a, b, |a, b| a && !b)).operator(Sum),
        form("A&B", 1, &[SET; 2], SET, |h, a, b, _| h.merge(a, b, |a, b| a && b)).operator(BitAnd).commutes(),
        form("A|B", 2, &[SET; 2], SET, |h, a, b, _| h.merge(a, b, |a, b| a || b)).operator(BitOr).commutes(),
        form("A^B", 2, &[SET; 2], SET, |h, a, b, _| h.merge(a, b, |a, b| a != b)).operator(BitXor).commutes(),
        form("[A,B]", 5, &[PLAIN; 2], LIST, |h, a, b, _| Some(h.make(LIST, &[a, b]))).alike(),
        form("(A,B)", 5, &[PLAIN; 2], TUPLE, |h, a, b, _| Some(h.make(TUPLE, &[a, b]))),
        form("{A,B}", 5, &[HASHABLE; 2], SET, |h, a, b, _| h.set(&[a, b])).alike().commutes(),
        form("[A,*B]", 5, &[PLAIN, ITERABLE], LIST, |h, a, b, _| {
            let items = [&[a], &*h.items(b)?].concat();
            Some(h.make(LIST, &items))
        }),
        form("zip(A,B)", 5, &[ITERABLE; 2], ITERATOR, |h, a, b, _| h.zip(&[a, b])),
        form("range(A,B)", 6, &[WHOLE; 2], RANGE, |h, a, b, _| h.range(a.whole()?, b.whole()?, 1)),
        form("map(max,A,B)", 5, &[ROWS; 2], ITERATOR, |h, a, b, _| {
            let pairs = h.zip(&[a, b])?;
            h.map(pairs, |h, pair| h.extreme(pair, Greater))
        }).commutes(),
        form("max(A,key=B.count)", 5, &[ITERABLE, COUNTABLE], PLAIN, |h, a, b, _| h.extreme_by(a, Greater, |h, item| h.count(b, item))),
        form("min(A,key=B.count)", 5, &[ITERABLE, COUNTABLE], PLAIN, |h, a, b, _| h.extreme_by(a, Less, |h, item| h.count(b, item))),
    ]
}

#[rustfmt::skip]
fn of_numbers() -> Vec<Form> {
    use Prec::*;
    const TWO: &[Kinds] = &[WHOLE; 2];
    vec![
        form("A+B", 2, TWO, INT, |_, a, b, _| whole(a, b, i64::checked_add)).operator(Sum).commutes(),
        form("A-B", 2, TWO, INT, |_, a, b, _| whole(a, b, i64::checked_sub)).operator(Sum),
        form("A*B", 2, TWO, INT, |_, a, b, _| whole(a, b, i64::checked_mul)).operator(Term).commutes(),
        form("A&B", 2, TWO, WHOLE, |_, a, b, _| bitwise(a, b, |a, b| a & b)).operator(BitAnd).commutes(),
        form("A|B", 2, TWO, WHOLE, |_, a, b, _| bitwise(a, b, |a, b| a | b)).operator(BitOr).commutes(),
        form("A^B", 2, TWO, WHOLE, |_, a, b, _| bitwise(a, b, |a, b| a ^ b)).operator(BitXor).commutes(),
        form("A%B", 2, TWO, INT, |_, a, b, _| whole(a, b, modulo)).operator(Term),
        form("A//B", 3, TWO, INT, |_, a, b, _| whole(a, b, floor_divide)).operator(Term),
        form("A>>B", 3, TWO, INT, |_, a, b, _| whole(a, b, shift_right)).operator(Shift),
        form("A<<B", 4, TWO, INT, |_, a, b, _| whole(a, b, shift_left)).operator(Shift),
        form("A**B", 4, TWO, INT, |_, a, b, _| whole(a, b, power)).operator(Power),
        form("max(A,B)", 5, &[NUMBER | JOINABLE; 2], PLAIN, |h, a, b, _| h.extreme_of(&[a, b], Greater)).alike().commutes(),
        form("min(A,B)", 5, &[NUMBER | JOINABLE; 2], PLAIN, |h, a, b, _| h.extreme_of(&[a, b], Less)).alike().commutes(),
        form("A/B", 5, &[NUMBER; 2], FLOAT, |h, a, b, _| h.real(a, b, |a, b| a / b)).operator(Term),
        form("A*B", 2, &[FLOAT, NUMBER], FLOAT, |h, a, b, _| h.real(a, b, |a, b| a * b)).operator(Term),
        form("A+B", 2, &[FLOAT, NUMBER], FLOAT, |h, a, b, _| h.real(a, b, |a, b| a + b)).operator(Sum),
        form("A-B", 2, &[FLOAT, NUMBER], FLOAT, |h, a, b, _| h.real(a, b, |a, b| a - b)).operator(Sum),
        form("A-B", 2, &[WHOLE, FLOAT], FLOAT, |h, a, b, _| h.real(a, b, |a, b| a - b)).operator(Sum),
    ]
}

#[rustfmt::skip]
fn comparisons() -> Vec<Form> {
    const THREE: &[Kinds] = &[ORDERED; 3];
    let forms = vec![
        form("A<B", 2, &[ORDERED; 2], BOOL, |h, a, b, _| truth(h.less(a, b, false)?)),
        form("A==B", 2, &[PLAIN; 2], BOOL, |h, a, b, _| truth(h.equal(a, b))).commutes(),
        form("A!=B", 3, &[PLAIN; 2], BOOL, |h, a, b, _| truth(!h.equal(a, b))).commutes(),
        form("A<=B", 3, &[ORDERED; 2], BOOL, |h, a, b, _| truth(h.less(a, b, true)?)),
        form("A<B<C", 3, THREE, BOOL, |h, a, b, c| truth(h.less(a, b, false)? && h.less(b, c, false)?)),
        form("A<B>C", 3, THREE, BOOL, |h, a, b, c| truth(h.less(a, b, false)? && h.less(c, b, false)?)),
        form("A>B<C", 3, THREE, BOOL, |h, a, b, c| truth(h.less(b, a, false)? && h.less(b, c, false)?)),
        form("A==B>C", 3, THREE, BOOL, |h, a, b, c| truth(h.equal(a, b) && h.less(c, b, false)?)),
        form("A==B<C", 4, THREE, BOOL, |h, a, b, c| truth(h.equal(a, b) && h.less(b, c, false)?)),
        form("A!=B>C", 4, THREE, BOOL, |h, a, b, c| truth(!h.equal(a, b) && h.less(c, b, false)?)),
        form("A!=B<C", 4, THREE, BOOL, |h, a, b, c| truth(!h.equal(a, b) && h.less(b, c, false)?)),
        form("A<=B<C", 4, THREE, BOOL, |h, a, b, c| truth(h.less(a, b, true)? && h.less(b, c, false)?)),
        form("A<B<=C", 4, THREE, BOOL, |h, a, b, c| truth(h.less(a, b, false)? && h.less(b, c, true)?)),
        form("A==B==C", 4, THREE, BOOL, |h, a, b, c| truth(h.equal(a, b) && h.equal(b, c))),
        form("A==B!=C", 4, THREE, BOOL, |h, a, b, c| truth(h.equal(a, b) && !h.equal(b, c))),
        form("A!=B!=C", 4, THREE, BOOL, |h, a, b, c| truth(!h.equal(a, b) && !h.equal(b, c))),
    ];
    forms.into_iter().map(|form| form.operator(Prec::Compare).alike()).collect()
}

#[rustfmt::skip]
fn choices() -> Vec<Form> {
    vec![
        form("A or B", 3, &[PLAIN; 2], PLAIN, |h, a, b, _| Some(if h.truth(a) { a } else { b })).operator(Prec::Or).alike(),
        form("A and B", 4, &[PLAIN; 2], PLAIN, |h, a, b, _| Some(if h.truth(a) { b } else { a })).operator(Prec::And).alike(),
        form("[A,B][C]", 6, &[PLAIN, PLAIN, BOOL], PLAIN, |_, a, b, c| Some(if c == Word::FALSE { a } else { b })),
        // Too many to enumerate, so they are only worked out from the goal.
        Form {
            slots: [Prec::And, Prec::Or, Prec::And],
            ..form("C and A or B", 99, &[PLAIN; 3], PLAIN, |h, a, b, c| Some(if h.truth(c) && h.truth(a) { a } else { b })).operator(Prec::Or)
        },
        Form {
            slots: [Prec::Or, Prec::Test, Prec::Or],
            ..form("A if C else B", 99, &[PLAIN; 3], PLAIN, |h, a, b, c| Some(if h.truth(c) { a } else { b })).operator(Prec::Test)
        },
    ]
}
