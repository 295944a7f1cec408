//! Values as single words, with Python's truth, equality and order.

use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Value;

/// A set of types.
pub type Kinds = u16;
pub const NONE: Kinds = 1;
pub const BOOL: Kinds = 1 << 1;
pub const INT: Kinds = 1 << 2;
pub const FLOAT: Kinds = 1 << 3;
pub const STR: Kinds = 1 << 4;
pub const BYTES: Kinds = 1 << 5;
pub const LIST: Kinds = 1 << 6;
pub const TUPLE: Kinds = 1 << 7;
pub const SET: Kinds = 1 << 8;
pub const DICT: Kinds = 1 << 9;
pub const RANGE: Kinds = 1 << 10;
/// What `zip`, `map` and `filter` give.
pub const ITERATOR: Kinds = 1 << 11;
pub const OPAQUE: Kinds = 1 << 12;

pub const WHOLE: Kinds = BOOL | INT;
pub const NUMBER: Kinds = WHOLE | FLOAT;
pub const JOINABLE: Kinds = STR | BYTES | LIST | TUPLE;
pub const SEQUENCE: Kinds = JOINABLE | RANGE;
pub const SIZED: Kinds = SEQUENCE | SET | DICT;
pub const ITERABLE: Kinds = SIZED | ITERATOR;
/// An iterator is left out, since it is good for nothing but one pass.
pub const PLAIN: Kinds = NONE | NUMBER | SIZED;

/// No longer sequence is built.
pub const LONGEST: usize = 2000;

/// An integer as itself, or a tag and a number. Words are the same if type and contents are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(i64);

impl Word {
    const TAGGED: i64 = 1 << 62;
    const KIND_SHIFT: u32 = 32;
    pub const NONE: Self = Self::tagged(NONE, 0);
    pub const FALSE: Self = Self::tagged(BOOL, 0);
    pub const TRUE: Self = Self::tagged(BOOL, 1);

    const fn tagged(kind: Kinds, number: u32) -> Self {
        Self(Self::TAGGED | (kind as i64) << Self::KIND_SHIFT | number as i64)
    }

    pub fn int(value: i64) -> Option<Self> {
        (value.unsigned_abs() < Self::TAGGED as u64).then_some(Self(value))
    }

    pub fn small(value: i32) -> Self {
        Self(value.into())
    }

    pub fn bool(truth: bool) -> Self {
        Self::tagged(BOOL, truth.into())
    }

    pub fn kind(self) -> Kinds {
        if self.0 < Self::TAGGED {
            INT
        } else {
            (self.0 >> Self::KIND_SHIFT) as Kinds
        }
    }

    pub fn is(self, kinds: Kinds) -> bool {
        self.kind() & kinds != 0
    }

    /// The value of an integer or a boolean.
    pub fn whole(self) -> Option<i64> {
        let bits = self.bits();
        (bits < Self::TAGGED).then_some(bits)
    }

    /// The same for `True` and `1`.
    pub fn bits(self) -> i64 {
        if self.0 | 1 == Self::TRUE.0 {
            self.0 & 1
        } else {
            self.0
        }
    }

    /// With a boolean as an integer.
    pub fn plain(self) -> Self {
        Self(self.bits())
    }
}

#[derive(Default)]
pub struct Heap {
    /// Code points for a string, bits for a float, keys and values in turn for a dictionary.
    objects: Vec<Rc<[Word]>>,
    known: [FxHashMap<Rc<[Word]>, Word>; 13],
    imported: FxHashMap<(Kinds, u64), Word>,
    /// Operations done so far, with each item that is touched as one.
    pub work: usize,
}

impl Heap {
    pub fn make(&mut self, kind: Kinds, parts: &[Word]) -> Word {
        self.work += 6 + parts.len() / 2;
        let known = &mut self.known[kind.trailing_zeros() as usize];
        if let Some(word) = known.get(parts) {
            return *word;
        }
        self.work += 12;
        let word = Word::tagged(kind, self.objects.len() as u32);
        let parts: Rc<[Word]> = parts.into();
        self.objects.push(parts.clone());
        known.insert(parts, word);
        word
    }

    /// Empty for what has no parts.
    pub fn parts(&self, word: Word) -> &[Word] {
        if word.is(ITERABLE | FLOAT) {
            &self.objects[word.0 as u32 as usize]
        } else {
            &[]
        }
    }

    pub fn shared_parts(&mut self, word: Word, kinds: Kinds) -> Option<Rc<[Word]>> {
        let parts = (word.is(kinds)).then(|| self.objects[word.0 as u32 as usize].clone())?;
        self.work += 1 + parts.len() / 2;
        Some(parts)
    }

    pub fn float(&mut self, value: f64) -> Option<Word> {
        (value.is_finite()).then(|| self.make(FLOAT, &[Word(value.to_bits().cast_signed())]))
    }

    pub fn number(&self, word: Word) -> Option<f64> {
        match word.whole() {
            Some(whole) => (whole.abs() < 1 << 53).then_some(whole as f64),
            None => (word.is(FLOAT)).then(|| f64::from_bits(self.parts(word)[0].0.cast_unsigned())),
        }
    }

    pub fn string(&mut self, text: &str) -> Word {
        let letters: Vec<_> = text.chars().map(|letter| Word(letter as i64)).collect();
        self.make(STR, &letters)
    }

    pub fn text(&self, word: Word) -> Option<String> {
        let letters = (word.is(STR)).then(|| self.parts(word))?.iter();
        letters.map(|code| char::from_u32(code.0 as u32)).collect()
    }

    pub fn set(&mut self, items: &[Word]) -> Option<Word> {
        let hashable = |item: &Word| self.is_hashable(*item).then(|| item.plain());
        let mut items: Vec<_> = items.iter().map(hashable).collect::<Option<_>>()?;
        self.work += 2 * items.len();
        items.sort_unstable();
        items.dedup();
        Some(self.make(SET, &items))
    }

    pub fn is_hashable(&self, word: Word) -> bool {
        word.is(NONE | NUMBER | STR | BYTES)
            || word.is(TUPLE) && self.parts(word).iter().all(|part| self.is_hashable(*part))
    }

    pub fn range(&mut self, start: i64, stop: i64, step: i64) -> Option<Word> {
        let count = (i128::from(stop) - i128::from(start) + i128::from(step - step.signum()))
            .checked_div(step.into())
            .filter(|count| *count <= LONGEST as i128)?;
        let items = (0..count.max(0) as i64)
            .map(|index| Word::int(start.checked_add(index.checked_mul(step)?)?));
        let items: Vec<_> = items.collect::<Option<_>>()?;
        Some(self.make(RANGE, &items))
    }

    pub fn import(&mut self, value: &Value) -> Word {
        let word = match value {
            Value::None => Some(Word::NONE),
            Value::Bool(truth) => Some(Word::bool(*truth)),
            Value::Int(value) => Word::int(*value),
            Value::Float(bits) => self.float(f64::from_bits(*bits)),
            Value::Str(text) => Some(self.string(text)),
            Value::Bytes(bytes) => {
                let bytes: Vec<_> = bytes.iter().map(|byte| Word((*byte).into())).collect();
                Some(self.make(BYTES, &bytes))
            }
            Value::List(items) => self.import_items(LIST, items),
            Value::Tuple(items) => self.import_items(TUPLE, items),
            Value::Set(items) => self.import_items(SET, items),
            Value::Dict(items) => self.import_items(DICT, items),
            Value::Range(range) => self.range(range[0], range[1], range[2]),
            Value::Opaque => None,
        };
        word.unwrap_or(Word::tagged(OPAQUE, 0))
    }

    pub fn import_items(&mut self, kind: Kinds, items: &super::value::Items) -> Option<Word> {
        if let Some(word) = self.imported.get(&(kind, items.digest)) {
            return Some(*word);
        }
        let parts: Vec<_> = items.iter().map(|item| self.import(item)).collect();
        // So that equal words are always equal values.
        if parts.iter().any(|part| part.is(OPAQUE)) {
            return None;
        }
        let word = match kind {
            SET => self.set(&parts)?,
            _ => self.make(kind, &parts),
        };
        self.imported.insert((kind, items.digest), word);
        Some(word)
    }

    /// What a loop would get, in no particular order for a set.
    pub fn members(&mut self, word: Word) -> Option<Rc<[Word]>> {
        let parts = self.shared_parts(word, ITERABLE)?;
        Some(match word.kind() {
            STR => parts.iter().map(|code| self.make(STR, &[*code])).collect(),
            DICT => parts.iter().step_by(2).copied().collect(),
            _ => parts,
        })
    }

    /// What a loop would get, if the order is known.
    pub fn items(&mut self, word: Word) -> Option<Rc<[Word]>> {
        // These fill the smallest table of a set in order, with no collision.
        let in_order = |parts: &[Word]| parts.iter().all(|part| (0..8).contains(&part.0));
        let parts = self.parts(word);
        if word.is(SET) && parts.len() > 1 && !in_order(parts) {
            return None;
        }
        self.members(word)
    }

    pub fn truth(&self, word: Word) -> bool {
        match word.whole() {
            Some(whole) => whole != 0,
            None if word.is(FLOAT) => self.number(word) != Some(0.0),
            None => word.is(ITERATOR) || !self.parts(word).is_empty(),
        }
    }

    #[inline]
    pub fn equal(&self, left: Word, right: Word) -> bool {
        left == right || left.0.max(right.0) >= Word::TAGGED && self.equal_objects(left, right)
    }

    fn equal_objects(&self, left: Word, right: Word) -> bool {
        if left.is(NUMBER) && right.is(NUMBER) {
            return self.order(left, right) == Some(Ordering::Equal);
        }
        let (ours, theirs) = (self.parts(left), self.parts(right));
        match left.kind() {
            kind if kind != right.kind() || ours.len() != theirs.len() => false,
            LIST | TUPLE => self.all_equal(ours, theirs),
            DICT => (ours.chunks(2))
                .all(|ours| theirs.chunks(2).any(|theirs| self.all_equal(ours, theirs))),
            _ => false,
        }
    }

    pub fn all_equal(&self, left: &[Word], right: &[Word]) -> bool {
        left.len() == right.len() && left.iter().zip(right).all(|(a, b)| self.equal(*a, *b))
    }

    /// `None` for an error, and for sets, which have no total order.
    #[inline]
    pub fn order(&self, left: Word, right: Word) -> Option<Ordering> {
        match (left.whole(), right.whole()) {
            (Some(left), Some(right)) => Some(left.cmp(&right)),
            _ => self.order_objects(left, right),
        }
    }

    fn order_objects(&self, left: Word, right: Word) -> Option<Ordering> {
        if left.is(NUMBER) {
            return self.number(left)?.partial_cmp(&self.number(right)?);
        }
        if left.kind() != right.kind() || !left.is(JOINABLE) {
            return None;
        }
        let (left, right) = (self.parts(left), self.parts(right));
        match left.iter().zip(right).find(|(a, b)| !self.equal(**a, **b)) {
            Some((a, b)) => self.order(*a, *b),
            None => Some(left.len().cmp(&right.len())),
        }
    }

    /// `<`, or `<=` with `or_equal`.
    #[inline]
    pub fn less(&self, left: Word, right: Word, or_equal: bool) -> Option<bool> {
        if left.is(SET) && right.is(SET) {
            let theirs = self.parts(right);
            let within = (self.parts(left).iter()).all(|item| theirs.binary_search(item).is_ok());
            return Some(within && (or_equal || left != right));
        }
        let order = self.order(left, right)?;
        Some(order.is_lt() || or_equal && order.is_eq())
    }
}
