//! Narrows values to what runs showed of their variables.

use super::heap::{Heap, Part, Shape};
use super::machine::place;
use super::range::Range;
use super::value::{Kinds, Value, kind};
use crate::core::seen::Seen;

fn kind_named(name: &str) -> Kinds {
    match name {
        "NoneType" => kind::NONE,
        "bool" => kind::BOOL,
        "int" => kind::INT,
        "float" => kind::FLOAT,
        "str" => kind::STR,
        "bytes" => kind::BYTES,
        "list" => kind::LIST,
        "tuple" => kind::TUPLE,
        "set" => kind::SET,
        "dict" => kind::DICT,
        "range" => kind::RANGE,
        "deque" => kind::DEQUE,
        _ => kind::UNKNOWN,
    }
}

impl Heap {
    /// The part of `value` that agrees with `seen`, which also stands for all that is unknown.
    pub fn narrowed(&mut self, value: Value, seen: &Seen) -> Value {
        let kinds = seen
            .types
            .iter()
            .fold(0, |all, name| all | kind_named(name));
        if kinds == 0 || kinds & kind::UNKNOWN != 0 {
            return value;
        }
        let bounds = |seen: Option<(f64, f64)>| seen.map(|(low, high)| Range::new(low, high));
        let length = bounds(seen.length).unwrap_or(Range::NATURAL);
        let mut narrowed = self.only(&value, kinds);
        if self.kinds(&value) & kind::UNKNOWN != 0 {
            narrowed.add(&Value::of(kinds & kind::SCALAR));
            let collections = (0..Kinds::BITS).map(|bit| 1 << bit & kinds & !kind::SCALAR);
            for kind in collections.filter(|&kind| kind != 0) {
                let anything = Value::unknown();
                narrowed.add(&match kind {
                    kind::DICT => self.dict(place(seen), &anything, &anything),
                    _ => self.collection(place(seen), kind, &anything),
                });
            }
        }
        narrowed.length = narrowed.length.meet(length);
        let range = narrowed
            .range
            .meet(bounds(seen.range).unwrap_or(Range::ALL));
        let narrowed = narrowed.with_range(range);
        for &id in narrowed.objects() {
            if !matches!(self[id].shape, Shape::Items(_)) {
                continue;
            }
            self.see(id, Part::Length, &Value::int(length));
            for (part, seen) in [(Part::Item, &seen.items), (Part::Entry, &seen.values)] {
                if let Some(seen) = seen {
                    let held = self.inferred(id, part).or(&Value::unknown());
                    let held = self.narrowed(held, seen);
                    self.see(id, part, &held);
                }
            }
        }
        // No run came this way, or a rewrite has given the variable other values.
        if narrowed.is_empty() { value } else { narrowed }
    }
}
