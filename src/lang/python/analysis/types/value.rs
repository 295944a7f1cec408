//! The set of values that an expression may have.

use std::rc::Rc;

use super::Range;

/// A set of exact types: a subclass of a builtin type is `UNKNOWN`.
pub type Kinds = u16;

pub mod kind {
    use super::Kinds;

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
    pub const ITERATOR: Kinds = 1 << 11;
    /// The keys, values or items of a dict.
    pub const VIEW: Kinds = 1 << 12;
    /// A function, or an instance of a class that leaves truth, formatting and attributes alone.
    pub const OBJECT: Kinds = 1 << 13;
    pub const DEQUE: Kinds = 1 << 14;
    pub const UNKNOWN: Kinds = 1 << 15;

    pub const INTEGER: Kinds = BOOL | INT;
    pub const NUMBER: Kinds = INTEGER | FLOAT;
    pub const SEQUENCE: Kinds = STR | BYTES | LIST | TUPLE | RANGE;
    pub const SIZED: Kinds = SEQUENCE | SET | DICT | VIEW | DEQUE;
    pub const SCALAR: Kinds = NONE | NUMBER | STR | BYTES;
    pub const KNOWN: Kinds = UNKNOWN - 1;
}

pub type ObjectId = usize;

/// The default is the empty set: the expression never gives a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    /// Scalars and `UNKNOWN`. The other kinds are in `objects`.
    pub kinds: Kinds,
    /// Of an integer or a boolean.
    pub range: Range,
    /// Of a string.
    pub length: Range,
    /// Sorted.
    objects: Option<Rc<[ObjectId]>>,
}

impl Value {
    /// Any value of these kinds.
    pub fn of(kinds: Kinds) -> Self {
        let has = |wanted, range| {
            if kinds & wanted != 0 {
                range
            } else {
                Range::EMPTY
            }
        };
        Self {
            kinds,
            range: has(kind::INT, Range::ALL).join(has(kind::BOOL, Range::BIT)),
            length: has(kind::STR, Range::NATURAL),
            objects: None,
        }
    }

    pub fn unknown() -> Self {
        Self::of(kind::UNKNOWN)
    }

    pub fn int(range: Range) -> Self {
        Self::of(kind::INT).with_range(range)
    }

    pub fn str(length: Range) -> Self {
        Self {
            length,
            ..Self::of(kind::STR)
        }
    }

    pub fn character() -> Self {
        Self::str(Range::only(1.0))
    }

    pub fn bool(may_be_true: bool, may_be_false: bool) -> Self {
        Self::of(kind::BOOL)
            .with_range(Range::new(f64::from(!may_be_false), f64::from(may_be_true)))
    }

    pub fn object(id: ObjectId) -> Self {
        Self::default().with_objects(vec![id])
    }

    pub fn with_range(mut self, range: Range) -> Self {
        self.range = range;
        if range.is_empty() {
            self.kinds &= !kind::INTEGER;
        }
        self
    }

    pub fn with_objects(mut self, objects: Vec<ObjectId>) -> Self {
        self.objects = (!objects.is_empty()).then(|| objects.into());
        self
    }

    pub fn without(mut self, kinds: Kinds) -> Self {
        self.kinds &= !kinds;
        let possible = Self::of(self.kinds);
        self.length = self.length.meet(possible.length);
        let range = self.range.meet(possible.range);
        self.with_range(range)
    }

    pub fn objects(&self) -> &[ObjectId] {
        self.objects.as_deref().unwrap_or_default()
    }

    pub fn may_be(&self, kinds: Kinds) -> bool {
        self.kinds & kinds != 0
    }

    pub fn is_empty(&self) -> bool {
        self.kinds == 0 && self.objects.is_none()
    }

    /// Adds another set, and says whether that changed anything.
    pub fn add(&mut self, other: &Self) -> bool {
        let before = (self.kinds, self.range, self.length, self.objects().len());
        self.kinds |= other.kinds;
        self.range = self.range.join(other.range);
        self.length = self.length.join(other.length);
        if self.objects.is_none() {
            self.objects.clone_from(&other.objects);
        } else if other
            .objects()
            .iter()
            .any(|id| self.objects().binary_search(id).is_err())
        {
            let mut objects = [self.objects(), other.objects()].concat();
            objects.sort_unstable();
            objects.dedup();
            self.objects = Some(objects.into());
        }
        before != (self.kinds, self.range, self.length, self.objects().len())
    }

    pub fn or(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }
}

/// A set that only grows, and soon stops.
#[derive(Clone, Debug, Default)]
pub struct Cell {
    pub value: Value,
    last_growth: u32,
    rounds_grown: u32,
}

impl Cell {
    /// Bounds that still grow after this many rounds are taken to be counting.
    const PATIENCE: u32 = 2;

    pub fn absorb(&mut self, value: &Value, round: u32) -> bool {
        let (range, length) = (self.value.range, self.value.length);
        if !self.value.add(value) {
            return false;
        }
        self.rounds_grown += u32::from(self.last_growth != round);
        self.last_growth = round;
        if self.rounds_grown > Self::PATIENCE {
            self.value.range = self.value.range.widened(range);
            self.value.length = self.value.length.widened(length);
        }
        true
    }
}
