//! Infers what values each expression may have, from the whole program and never from annotations.
//!
//! [`machine`] runs the program on sets of values. It follows local variables through branches and
//! loops, arguments into functions, and items and attributes through [`heap`] objects. Afterwards
//! the same machine, with its heap settled, answers questions about any expression.

mod calls;
mod classes;
mod conditions;
mod counters;
mod env;
mod expressions;
mod heap;
mod machine;
mod methods;
mod natives;
mod operators;
mod range;
mod seen;
mod showing;
mod statements;
mod surface_facts;
#[cfg(test)]
mod tests;
mod value;

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

pub use calls::Usage;
pub use heap::{Exposure, Sightings};
use heap::{Heap, Shape};
use machine::{Machine, place};
pub use range::Range;
pub use surface_facts::SurfaceFacts;
use value::Value;
pub use value::{Kinds, kind};

use super::Facts;
use crate::core::shrink::Options;
use crate::lang::python::syntax::ast::{Block, Expr, Ident, Name, Slot, VarId, walk_exprs_mut};

/// The [`crate::lang::python::syntax::ast::Name::fact`] that says only that the variable is bound.
const BOUND: u32 = 1;

/// What is known of an expression.
#[derive(Clone, Debug)]
pub struct Type {
    pub kinds: Kinds,
    /// Of an integer or a boolean.
    pub range: Range,
    /// Of a string or a collection.
    pub length: Range,
    /// Some code changes it in place.
    pub mutated: bool,
    pub resized: bool,
    /// Of a set: some code sees the order of its items.
    pub shows_order: bool,
}

impl Type {
    /// It is surely of one of these kinds.
    pub fn is(&self, kinds: Kinds) -> bool {
        self.kinds & !kinds == 0
    }

    pub fn is_integer_within(&self, low: f64, high: f64) -> bool {
        self.is(kind::INTEGER) && self.range.within(low, high)
    }

    pub fn is_bit(&self) -> bool {
        self.is_integer_within(0.0, 1.0)
    }

    pub fn is_character(&self) -> bool {
        self.is(kind::STR) && self.length.single() == Some(1)
    }

    /// Its truth, if that is always the same.
    pub fn truth(&self) -> Option<bool> {
        let length = if self.kinds & kind::SIZED == 0 {
            Range::EMPTY
        } else {
            self.length
        };
        let measured = kind::INTEGER | kind::SIZED;
        if self.is(measured | kind::OBJECT) && !self.range.contains(0.0) && !length.contains(0.0) {
            Some(true)
        } else {
            (self.is(measured | kind::NONE) && self.range.join(length).within(0.0, 0.0))
                .then_some(false)
        }
    }
}

#[derive(Default)]
pub struct Types {
    /// `None` if the analysis did not settle.
    heap: RefCell<Option<Heap>>,
    /// By [`crate::lang::python::syntax::ast::Name::fact`], less one.
    facts: Vec<Value>,
    pub surface: SurfaceFacts,
    /// Some function may call itself, so frames are precious.
    pub recurses: bool,
    pub class_attributes: FxHashSet<Ident>,
    usages: FxHashMap<VarId, Usage>,
    guessing: Cell<bool>,
}

impl Types {
    /// Marks each variable in `module` with what it holds there.
    pub fn infer(module: &mut Block, facts: &Facts, options: &Options, seen: &Sightings) -> Self {
        let surface = SurfaceFacts::of(module, facts, options);
        let mut machine = Machine {
            variables: surface.variables.clone(),
            compares_plainly: surface.compares_plainly,
            defines_comparisons: surface.defines_comparisons,
            makes_slices: surface.makes_slices,
            ..Machine::default()
        };
        machine.heap.seen.clone_from(seen);
        // A builtin that has been replaced may give anything.
        let settled = !facts.observed.patches_builtins && machine.run(module);
        let usages = if settled {
            machine.usages()
        } else {
            FxHashMap::default()
        };
        let Machine {
            mut heap,
            mut reads,
            recurses,
            ..
        } = machine;
        heap.settle();
        let mut known = vec![Value::default()];
        walk_exprs_mut(module, &mut |expr, _| {
            let read = reads.remove(&place(expr)).filter(|_| settled);
            if let Expr::Name(name) = expr {
                name.fact = read.map_or(0, |value| {
                    known.push(value);
                    known.len() as u32
                });
            }
        });
        Self {
            usages,
            class_attributes: heap.class_attributes(),
            heap: RefCell::new(settled.then_some(heap)),
            facts: known,
            surface,
            recurses: recurses || !settled,
            guessing: Cell::default(),
        }
    }

    pub fn of(&self, expr: &Expr) -> Type {
        self.query(expr, false)
    }

    /// The type of what iterating over `expr` gives.
    pub fn of_items(&self, expr: &Expr) -> Type {
        self.query(expr, true)
    }

    /// What the calls of the function that is defined by this name are for.
    pub fn usage(&self, function: Name) -> Usage {
        self.usages
            .get(&function.id)
            .copied()
            .unwrap_or(Usage::ForResult)
    }

    /// Runs `ask`, taking each value that is partly known to be like its known part.
    pub fn guess<T>(&self, ask: impl FnOnce() -> T) -> T {
        self.guessing.set(true);
        let answer = ask();
        self.guessing.set(false);
        answer
    }

    pub fn is_guessing(&self) -> bool {
        self.guessing.get()
    }

    fn query(&self, expr: &Expr, items: bool) -> Type {
        let mut stored = self.heap.borrow_mut();
        let Some(heap) = stored.take() else {
            return self.summary(&Heap::default(), &Value::unknown());
        };
        let mut machine = Machine {
            heap,
            facts: &self.facts,
            compares_plainly: self.surface.compares_plainly,
            ..Machine::default()
        };
        let mut value = machine.eval(expr);
        if items {
            value = machine.heap.items(&value);
        }
        let summary = self.summary(&machine.heap, &value);
        machine.heap.settle();
        *stored = Some(machine.heap);
        summary
    }

    fn summary(&self, heap: &Heap, value: &Value) -> Type {
        let kinds = match heap.kinds(value) {
            0 | kind::UNKNOWN => kind::UNKNOWN,
            kinds if self.guessing.get() => kinds & kind::KNOWN,
            kinds => kinds,
        };
        let mut summary = Type {
            kinds,
            range: value.range,
            length: heap.length(value),
            mutated: false,
            resized: false,
            shows_order: false,
        };
        if value.may_be(kind::UNKNOWN) {
            (summary.range, summary.length) = (Range::ALL, Range::NATURAL);
        }
        for object in value.objects().iter().map(|&id| &heap[id]) {
            let is_lost = object.escaped && object.seen.is_empty();
            summary.mutated |= object.mutated || is_lost;
            summary.resized |= object.resized || is_lost;
            summary.shows_order |= object.shows_order();
        }
        summary
    }

    /// How much the program can tell of a `True`, `False`, `None` or list display. The node must
    /// not have moved since [`Self::infer`].
    pub fn exposure(&self, node: &Expr) -> Exposure {
        let shape = match node {
            Expr::None => Shape::Literal(kind::NONE),
            Expr::Bool(_) => Shape::Literal(kind::BOOL),
            _ => Shape::Items(kind::LIST),
        };
        let heap = self.heap.borrow();
        let exposure = heap
            .as_ref()
            .and_then(|heap| Some(heap[heap.made_at(place(node), shape)?].exposure));
        exposure.unwrap_or(Exposure::Shown)
    }
}

impl Expr {
    /// For code that moves out from under a test: drops what the test showed of its variables.
    pub fn unguarded(&self) -> Self {
        let mut copy = self.clone();
        copy.limit_facts(BOUND);
        copy
    }

    /// For code that will also stand for other code: drops all that was known at its place.
    pub fn forget_facts(&mut self) {
        self.limit_facts(0);
    }

    fn limit_facts(&mut self, most: u32) {
        self.walk_mut(Slot::VALUE, &mut |part, _| {
            if let Self::Name(name) = part {
                name.fact = name.fact.min(most);
            }
        });
    }
}
