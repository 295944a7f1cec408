//! Runs a program on sets of values, over and over until no set grows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Function;
use super::env::Env;
use super::heap::{Heap, Shape};
use super::surface_facts::Variables;
use super::value::{ObjectId, Value};
use crate::lang::python::syntax::ast::{Expr, Ident, Name, Stmt, VarId};

/// Real programs settle in about ten rounds. One that takes more than this gets no types.
const MOST_ROUNDS: u32 = 60;

/// Names a node for as long as the tree is left alone.
pub fn place<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

/// The state of one running scope.
#[derive(Default)]
pub struct Frame {
    pub env: Env,
    pub function: Option<ObjectId>,
    /// For each enclosing loop, the state at its `break`s and at its `continue`s.
    pub loops: Vec<[Env; 2]>,
    /// Every binding so far, in order.
    pub written: Vec<Name>,
}

#[derive(Default)]
pub struct Machine<'t> {
    pub heap: Heap,
    pub frame: Frame,
    pub variables: Variables,
    pub compares_plainly: bool,
    pub defines_comparisons: bool,
    pub makes_slices: bool,
    pub recurses: bool,
    pub functions: FxHashMap<ObjectId, Function<'t>>,
    pub dataclass_fields: FxHashMap<ObjectId, Vec<Ident>>,
    pub loop_heads: FxHashMap<usize, Env>,
    pub call_depth: usize,
    /// The calls whose result nothing uses.
    pub discarded: FxHashSet<usize>,
    /// The value of each read of a variable that is surely bound, by its place.
    pub reads: FxHashMap<usize, Value>,
    /// In a query, the same values by [`Name::fact`].
    pub facts: &'t [Value],
}

impl<'t> Machine<'t> {
    /// Says whether the analysis settled.
    pub fn run(&mut self, module: &'t [Stmt]) -> bool {
        for &id in &self.variables.exposed {
            self.heap.assign(id, &Value::unknown());
        }
        while self.heap.round < MOST_ROUNDS {
            self.heap.round += 1;
            let before = self.heap.changes;
            self.reads.clear();
            self.frame = Frame::default();
            self.block(module);
            self.heap.spread();
            self.run_remaining_functions();
            if self.heap.changes == before {
                return true;
            }
        }
        false
    }

    pub fn native(&mut self, path: Ident) -> Value {
        Value::object(self.heap.make(0, Shape::Native(path)))
    }

    pub fn read(&mut self, node: &Expr, name: Name) -> Value {
        let value = self.read_inferred(node, name);
        let Some(seen) = self.heap.seen.get(&name.id).cloned() else {
            return value;
        };
        let value = self.heap.narrowed(value, &seen);
        self.reads
            .entry(place(node))
            .and_modify(|read| read.clone_from(&value));
        value
    }

    fn read_inferred(&mut self, node: &Expr, name: Name) -> Value {
        if name.id == VarId::BUILTIN {
            return self.native(name.text);
        }
        let local = self.frame.env.get(name.id).cloned();
        if self.heap.is_settled() {
            let fact = (name.fact as usize)
                .checked_sub(1)
                .and_then(|index| self.facts.get(index));
            let fact = fact.filter(|fact| !fact.is_empty());
            let value = fact
                .cloned()
                .or(local)
                .unwrap_or_else(|| self.heap.variable(name.id));
            // The variable is newer than the analysis, or was never reached.
            return if value.is_empty() {
                Value::unknown()
            } else {
                value
            };
        }
        match local {
            Some(value) => {
                self.reads.insert(place(node), value.clone());
                value
            }
            None => {
                self.reads.remove(&place(node));
                let fallback = self.variables.members.contains(&name.id);
                self.heap.variable(name.id).or(&Value::of(if fallback {
                    super::kind::UNKNOWN
                } else {
                    0
                }))
            }
        }
    }

    pub fn write(&mut self, name: Name, value: &Value) {
        self.frame.written.push(name);
        self.heap.assign(name.id, value);
        if name.id == VarId::BUILTIN || self.variables.exposed.contains(&name.id) {
            self.heap.escape(value);
        } else if !self.variables.shared.contains(&name.id) {
            self.frame.env.set(name.id, value.clone());
        }
    }

    /// `env`, allowing for any of the bindings since `mark` to have happened.
    pub fn blurred(&self, mut env: Env, mark: usize) -> Env {
        for name in &self.frame.written[mark..] {
            if env.get(name.id).is_some() {
                env.set(name.id, self.heap.variable(name.id));
            }
        }
        env
    }

    pub fn swap_env(&mut self, env: Env) -> Env {
        std::mem::replace(&mut self.frame.env, env)
    }

    /// Runs `body` in a scope of its own.
    pub fn in_frame<T>(
        &mut self,
        function: Option<ObjectId>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(
            &mut self.frame,
            Frame {
                function,
                ..Frame::default()
            },
        );
        let result = body(self);
        self.frame = outer;
        result
    }
}
