//! Objects, each standing for all that one place in the program makes.
//!
//! An object *escapes* when code that we can't see gets hold of it. From then on that code may
//! call it or fill it with anything, and an `UNKNOWN` value may be it. Comparing, hashing and
//! printing are trusted neither to change their operands nor to keep them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::value::{Cell, ObjectId, Value};
use super::{Kinds, Range, kind};
use crate::core::seen::Seen;
use crate::lang::python::syntax::ast::{Ident, VarId};

/// A set with more objects than this lets the rest escape, which keeps the work linear.
const MOST_OBJECTS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Tags the value of a `True`, `False` or `None`, to follow where it goes.
    Literal(Kinds),
    /// A list, a set or the like. The items of a dict are its keys.
    Items(Kinds),
    /// A tuple of known length.
    Record(usize),
    Function,
    /// A function and the instance that it is bound to.
    Method(ObjectId, ObjectId),
    Class,
    Instance(ObjectId),
    /// A builtin, a standard module or a member of one, by its dotted name.
    Native(Ident),
}

/// How much of a value the program can tell. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    /// Only its truth, length and items are used.
    #[default]
    Hidden,
    /// It is on the right of `in`.
    Searched,
    /// It is compared, or used as a number.
    Compared,
    /// Its very type may show.
    Shown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Item,
    /// Of a dict.
    Entry,
    /// Of a record; or a function's default for that parameter.
    Index(usize),
    Attribute(Ident),
    /// Of a function.
    Result,
    /// Of a collection when it is made.
    Length,
}

#[derive(Debug)]
pub struct Object {
    pub shape: Shape,
    parts: FxHashMap<Part, Cell>,
    /// What runs showed of its parts, which overrules the rest.
    pub seen: FxHashMap<Part, Value>,
    pub escaped: bool,
    pub exposure: Exposure,
    /// How much of its parts the program can tell.
    inner_exposure: Exposure,
    pub mutated: bool,
    pub resized: bool,
    /// Its items are taken in their order.
    listed: bool,
    /// An instance whose class has a say in its truth or its comparisons.
    overloaded: bool,
}

impl Object {
    pub fn shows_order(&self) -> bool {
        self.listed || self.inner_exposure == Exposure::Shown
    }

    pub fn kind(&self) -> Kinds {
        match self.shape {
            Shape::Literal(kind) | Shape::Items(kind) => kind,
            Shape::Record(_) => kind::TUPLE,
            Shape::Instance(_) if self.escaped || self.overloaded => kind::UNKNOWN,
            Shape::Native(_) => kind::UNKNOWN,
            _ => kind::OBJECT,
        }
    }
}

pub type Sightings = FxHashMap<VarId, Rc<Seen>>;

#[derive(Default)]
pub struct Heap {
    pub seen: Sightings,
    objects: Vec<Object>,
    places: FxHashMap<(usize, Shape), ObjectId>,
    variables: FxHashMap<VarId, Cell>,
    pub round: u32,
    /// Counts every change, so that the analysis can tell when it has settled.
    pub changes: u64,
    /// Once the analysis is over, the number of its objects. Queries may change only later ones.
    settled: Option<usize>,
}

impl std::ops::Index<ObjectId> for Heap {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id]
    }
}

impl Heap {
    pub fn is_settled(&self) -> bool {
        self.settled.is_some()
    }

    /// Ends the analysis, or forgets what a query made.
    pub fn settle(&mut self) {
        let count = *self.settled.get_or_insert(self.objects.len());
        self.objects.truncate(count);
    }

    pub fn made_at(&self, place: usize, shape: Shape) -> Option<ObjectId> {
        self.places.get(&(place, shape)).copied()
    }

    pub fn make(&mut self, place: usize, shape: Shape) -> ObjectId {
        let next = self.objects.len();
        let id = match self.settled {
            Some(_) if place != 0 => next,
            Some(_) => self.made_at(place, shape).unwrap_or(next),
            None => *self.places.entry((place, shape)).or_insert(next),
        };
        if id == next {
            self.objects.push(Object {
                shape,
                parts: FxHashMap::default(),
                seen: FxHashMap::default(),
                escaped: false,
                exposure: Exposure::Hidden,
                inner_exposure: Exposure::Hidden,
                mutated: false,
                resized: false,
                listed: false,
                overloaded: false,
            });
        }
        id
    }

    fn update(&mut self, id: ObjectId, change: impl FnOnce(&mut Object) -> bool) {
        if self.settled.is_none_or(|count| id >= count) {
            self.changes += u64::from(change(&mut self.objects[id]));
        }
    }

    /// What a set that holds `known` may take of `value`.
    fn admitted(&mut self, known: &Value, value: &Value) -> Value {
        if known.objects().len() + value.objects().len() <= MOST_OBJECTS {
            return value.clone();
        }
        let (old, new): (Vec<_>, Vec<_>) = value
            .objects()
            .iter()
            .partition(|id| known.objects().contains(id));
        if new.is_empty() {
            return value.clone();
        }
        self.escape(&Value::default().with_objects(new));
        value.clone().with_objects(old).or(&Value::unknown())
    }

    pub fn variable(&self, id: VarId) -> Value {
        self.variables
            .get(&id)
            .map(|cell| cell.value.clone())
            .unwrap_or_default()
    }

    /// Says whether the variable may now hold more than before.
    pub fn assign(&mut self, id: VarId, value: &Value) -> bool {
        if self.is_settled() {
            return false;
        }
        let value = self.admitted(&self.variable(id), value);
        let grown = self
            .variables
            .entry(id)
            .or_default()
            .absorb(&value, self.round);
        self.changes += u64::from(grown);
        grown
    }

    pub fn get(&self, id: ObjectId, part: Part) -> Value {
        let seen = self.objects[id].seen.get(&part).cloned();
        seen.unwrap_or_else(|| self.inferred(id, part))
    }

    pub fn see(&mut self, id: ObjectId, part: Part, value: &Value) {
        self.update(id, |object| object.seen.entry(part).or_default().add(value));
    }

    pub fn inferred(&self, id: ObjectId, part: Part) -> Value {
        let object = &self.objects[id];
        let value = object
            .parts
            .get(&part)
            .map(|cell| cell.value.clone())
            .unwrap_or_default();
        let mutable = matches!(
            object.shape,
            Shape::Items(kind::LIST | kind::SET | kind::DICT | kind::DEQUE)
                | Shape::Class
                | Shape::Instance(_)
        );
        if object.escaped && mutable {
            value.or(&Value::unknown())
        } else {
            value
        }
    }

    pub fn put(&mut self, id: ObjectId, part: Part, value: &Value) {
        let (value, round) = (self.admitted(&self.inferred(id, part), value), self.round);
        self.update(id, |object| {
            object.parts.entry(part).or_default().absorb(&value, round)
        });
    }

    pub fn mutate(&mut self, id: ObjectId, resizes: bool) {
        self.update(id, |object| {
            let before = (object.mutated, object.resized);
            object.mutated = true;
            object.resized |= resizes;
            object.exposure = Exposure::Shown;
            before != (object.mutated, object.resized)
        });
    }

    pub fn overload(&mut self, id: ObjectId) {
        self.update(id, |object| {
            !std::mem::replace(&mut object.overloaded, true)
        });
    }

    pub fn escape(&mut self, value: &Value) {
        self.expose(value, Exposure::Shown);
        for &id in value.objects() {
            self.update(id, |object| !std::mem::replace(&mut object.escaped, true));
        }
    }

    /// Exposes a value and all that it holds.
    pub fn expose(&mut self, value: &Value, level: Exposure) {
        self.expose_apart(value, level, level);
    }

    pub fn expose_apart(&mut self, value: &Value, outer: Exposure, inner: Exposure) {
        for &id in value.objects() {
            self.update(id, |object| {
                let before = (object.exposure, object.inner_exposure);
                object.exposure = object.exposure.max(outer);
                object.inner_exposure = object.inner_exposure.max(inner);
                before != (object.exposure, object.inner_exposure)
            });
        }
    }

    /// Passes escape and exposure on from each object to what it holds.
    pub fn spread(&mut self) {
        let mut before = None;
        while before.replace(self.changes) != Some(self.changes) {
            for id in 0..self.objects.len() {
                let Object {
                    shape,
                    escaped,
                    inner_exposure,
                    ref parts,
                    ..
                } = self.objects[id];
                if inner_exposure == Exposure::Hidden {
                    continue;
                }
                let mut held: Vec<Value> = parts.values().map(|cell| cell.value.clone()).collect();
                match shape {
                    Shape::Method(function, instance) => {
                        held.extend([function, instance].map(Value::object))
                    }
                    Shape::Instance(class) => held.push(Value::object(class)),
                    Shape::Class => {
                        held.extend(self.made_at(0, Shape::Instance(id)).map(Value::object))
                    }
                    _ => {}
                }
                for value in &held {
                    if escaped {
                        self.escape(value);
                    } else if !matches!(shape, Shape::Function) {
                        self.expose(value, inner_exposure);
                    }
                }
            }
        }
    }

    /// The attributes that some class has, and that an instance may therefore only seem to have.
    pub fn class_attributes(&self) -> FxHashSet<Ident> {
        let classes = self
            .objects
            .iter()
            .filter(|object| object.shape == Shape::Class);
        let name = |part: &Part| {
            if let Part::Attribute(name) = part {
                Some(*name)
            } else {
                None
            }
        };
        classes
            .flat_map(|class| class.parts.keys().filter_map(name))
            .collect()
    }

    pub fn kinds(&self, value: &Value) -> Kinds {
        value
            .objects()
            .iter()
            .fold(value.kinds, |kinds, &id| kinds | self[id].kind())
    }

    /// The part of `value` that is of these kinds.
    pub fn only(&self, value: &Value, kinds: Kinds) -> Value {
        let objects = value
            .objects()
            .iter()
            .copied()
            .filter(|&id| self[id].kind() & kinds != 0);
        value
            .clone()
            .without(!kinds)
            .with_objects(objects.collect())
    }

    /// Records how long the new collection `value` is.
    pub fn sized(&mut self, value: Value, length: Range) -> Value {
        self.put(
            value.objects()[0],
            Part::Length,
            &Value::int(length.meet(Range::NATURAL)),
        );
        value
    }

    pub fn length(&self, value: &Value) -> Range {
        let unmeasured = if value.may_be(kind::BYTES | kind::UNKNOWN) {
            Range::NATURAL
        } else {
            Range::EMPTY
        };
        let lengths = value.objects().iter().map(|&id| {
            match (&self[id], self[id].parts.get(&Part::Length)) {
                _ if let Some(seen) = self[id].seen.get(&Part::Length) => seen.range,
                (
                    Object {
                        shape: Shape::Literal(_),
                        ..
                    },
                    _,
                ) => Range::EMPTY,
                (
                    Object {
                        shape: Shape::Record(length),
                        ..
                    },
                    _,
                ) => Range::only(*length as f64),
                (
                    Object {
                        resized: false,
                        escaped: false,
                        ..
                    },
                    Some(length),
                ) => length.value.range,
                _ => Range::NATURAL,
            }
        });
        lengths.fold(value.length.join(unmeasured), Range::join)
    }

    /// What iterating gives.
    pub fn items(&mut self, value: &Value) -> Value {
        for &id in value.objects() {
            self.update(id, |object| {
                object.kind() == kind::SET && !std::mem::replace(&mut object.listed, true)
            });
        }
        self.unordered_items(value)
    }

    /// The same, for code that can't tell in which order they come.
    pub fn unordered_items(&mut self, value: &Value) -> Value {
        let mut items = Value::of(value.kinds & kind::UNKNOWN);
        if value.may_be(kind::STR) {
            items.add(&Value::character());
        }
        if value.may_be(kind::BYTES) {
            items.add(&Value::int(Range::new(0.0, 255.0)));
        }
        for &id in value.objects() {
            match self[id].shape {
                Shape::Literal(_) => {}
                Shape::Items(_) | Shape::Instance(_) => _ = items.add(&self.get(id, Part::Item)),
                Shape::Record(length) => {
                    for index in 0..length {
                        items.add(&self.get(id, Part::Index(index)));
                    }
                }
                _ => _ = items.add(&self.lose(id)),
            }
        }
        items
    }

    /// Gives up on an operation on one object.
    pub fn lose(&mut self, id: ObjectId) -> Value {
        self.escape(&Value::object(id));
        Value::unknown()
    }

    pub fn collection(&mut self, place: usize, kind: Kinds, items: &Value) -> Value {
        let id = self.make(place, Shape::Items(kind));
        self.put(id, Part::Item, items);
        if kind == kind::SET {
            self.expose(items, Exposure::Compared);
        }
        Value::object(id)
    }

    pub fn dict(&mut self, place: usize, keys: &Value, entries: &Value) -> Value {
        let dict = self.collection(place, kind::DICT, keys);
        self.expose(keys, Exposure::Compared);
        self.put(dict.objects()[0], Part::Entry, entries);
        dict
    }

    pub fn record(&mut self, place: usize, items: &[Value]) -> Value {
        let id = self.make(place, Shape::Record(items.len()));
        for (index, item) in items.iter().enumerate() {
            self.put(id, Part::Index(index), item);
        }
        Value::object(id)
    }

    /// The values of the dicts that `value` may be. Anything else escapes.
    pub fn entries(&mut self, value: &Value) -> Value {
        let mut entries = Value::of(value.kinds & kind::UNKNOWN);
        for &id in value.objects() {
            let entry = match self[id].shape {
                Shape::Items(kind::DICT) => self.get(id, Part::Entry),
                _ => self.lose(id),
            };
            entries.add(&entry);
        }
        entries
    }
}
