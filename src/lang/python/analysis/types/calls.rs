//! Functions, and calls of any kind.

use rustc_hash::FxHashMap;

use super::heap::{Part, Shape};
use super::kind;
use super::machine::{Machine, place};
use super::value::{Cell, ObjectId, Value};
use crate::lang::python::syntax::ast::{
    Def, Expr, Ident, Keyword, Param, ParamKind, Stmt, StmtKind, VarId,
};

/// Deeper calls wait for the end of the round, which bounds the stack.
const DEEPEST_CALL: usize = 12;
const MOST_RUNS_PER_ROUND: u32 = 2;

#[derive(Clone, Copy)]
pub enum Body<'t> {
    Block(&'t Def),
    Expression(&'t Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Never,
    ForEffect,
    ForResult,
}

pub struct Function<'t> {
    params: &'t [Param],
    body: Body<'t>,
    /// What a generator's calls give.
    generator: Option<ObjectId>,
    /// For `*args` and `**kwargs`, their items.
    arguments: Vec<Cell>,
    usage: Usage,
    running: bool,
    /// The last round in which it ran, and how often.
    runs: (u32, u32),
}

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    /// Every positional argument from the first `*` on.
    pub rest: Option<Value>,
    /// With no name for `**`.
    pub keywords: Vec<(Option<Ident>, Value)>,
}

impl Arguments {
    pub fn of(positional: impl Into<Vec<Value>>) -> Self {
        Self {
            positional: positional.into(),
            ..Self::default()
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Value> {
        self.positional
            .iter()
            .chain(&self.rest)
            .chain(self.keywords.iter().map(|keyword| &keyword.1))
    }

    pub fn keyword(&self, name: Ident) -> Option<&Value> {
        self.keywords
            .iter()
            .find(|keyword| keyword.0 == Some(name))
            .map(|keyword| &keyword.1)
    }

    /// No `*` or `**` hides which argument is which.
    pub fn are_plain(&self) -> bool {
        self.rest.is_none() && self.keywords.iter().all(|keyword| keyword.0.is_some())
    }

    pub fn after(&self, first: Value) -> Self {
        let mut arguments = self.clone();
        arguments.positional.insert(0, first);
        arguments
    }
}

fn yields(expr: &Expr) -> bool {
    let mut found = matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_));
    if !matches!(expr, Expr::Lambda(..)) {
        expr.children(
            crate::lang::python::syntax::ast::Slot::VALUE,
            &mut |child, _| found = found || yields(child),
        );
    }
    found
}

fn block_yields(block: &[Stmt]) -> bool {
    let mut found = false;
    for stmt in block {
        stmt.exprs(&mut |expr, _| found = found || yields(expr));
        if !matches!(stmt.kind, StmtKind::Def(_)) {
            stmt.blocks(&mut |inner| found = found || block_yields(inner));
        }
    }
    found
}

impl<'t> Machine<'t> {
    pub fn function(&mut self, here: usize, params: &'t [Param], body: Body<'t>) -> Value {
        if self.heap.is_settled() {
            return Value::unknown();
        }
        let id = self.heap.make(here, Shape::Function);
        for (index, param) in params.iter().enumerate() {
            if let Some(default) = &param.default {
                let default = self.eval(default);
                self.heap.put(id, Part::Index(index), &default);
            }
            param
                .annotation
                .iter()
                .for_each(|annotation| self.annotation(annotation));
        }
        let heap = &mut self.heap;
        self.functions.entry(id).or_insert_with(|| {
            let (is_generator, is_async) = match body {
                Body::Block(def) => (block_yields(&def.body), def.is_async),
                Body::Expression(expr) => (yields(expr), false),
            };
            let generator =
                (is_generator || is_async).then(|| heap.make(here, Shape::Items(kind::ITERATOR)));
            if let Some(generator) = generator {
                let result = if is_async {
                    heap.lose(generator)
                } else {
                    Value::object(generator)
                };
                heap.put(id, Part::Result, &result);
            }
            let arguments = vec![Cell::default(); params.len()];
            Function {
                params,
                body,
                generator,
                arguments,
                usage: Usage::Never,
                running: false,
                runs: (0, 0),
            }
        });
        Value::object(id)
    }

    fn generator(&self) -> Option<ObjectId> {
        self.functions.get(&self.frame.function?)?.generator
    }

    pub fn give_result(&mut self, value: &Value) {
        match self.frame.function {
            Some(id) if self.generator().is_none() => self.heap.put(id, Part::Result, value),
            _ => self.heap.escape(value),
        }
    }

    /// Gives what `yield` does.
    pub fn give_item(&mut self, value: &Value) -> Value {
        match self.generator() {
            Some(generator) => self.heap.put(generator, Part::Item, value),
            None => self.heap.escape(value),
        }
        Value::unknown()
    }

    pub fn call_expression(
        &mut self,
        here: usize,
        callee: &'t Expr,
        args: &'t [Expr],
        keywords: &'t [Keyword],
    ) -> Value {
        let (receiver, method) = match callee {
            Expr::Attribute(object, name) => (self.eval(object), Some(*name)),
            _ => (self.eval(callee), None),
        };
        let mut arguments = Arguments::default();
        for arg in args {
            let value = self.eval(arg);
            if arg.is_starred() || arguments.rest.is_some() {
                arguments.rest.get_or_insert_default().add(&value);
            } else {
                arguments.positional.push(value);
            }
        }
        for keyword in keywords {
            let value = self.eval(&keyword.value);
            let value = if keyword.name.is_some() {
                value
            } else {
                self.heap.entries(&value)
            };
            arguments.keywords.push((keyword.name, value));
        }
        match method {
            Some(name) => self.call_method(here, &receiver, name, &arguments),
            None => self.call(here, &receiver, &arguments),
        }
    }

    pub fn call(&mut self, here: usize, callee: &Value, arguments: &Arguments) -> Value {
        let mut result = Value::default();
        if callee.may_be(kind::UNKNOWN) {
            result = self.call_unknown(arguments);
        }
        // Natives may call back, as `map(map, ..)` does, so they count towards the depth too.
        self.call_depth += 1;
        for &id in callee.objects() {
            result.add(&match self.heap[id].shape {
                Shape::Literal(_) => continue,
                Shape::Function => self.call_function(here, id, arguments),
                Shape::Method(function, instance) => {
                    self.call_function(here, function, &arguments.after(Value::object(instance)))
                }
                Shape::Class if self.call_depth < 4 * DEEPEST_CALL => {
                    self.construct(here, id, arguments)
                }
                Shape::Native(name) if self.call_depth < 4 * DEEPEST_CALL => self
                    .call_native(here, name, arguments)
                    .unwrap_or_else(|| self.call_unknown(arguments)),
                _ => self.heap.lose(id).or(&self.call_unknown(arguments)),
            });
        }
        self.call_depth -= 1;
        result
    }

    pub fn call_unknown(&mut self, arguments: &Arguments) -> Value {
        arguments
            .all()
            .for_each(|argument| self.heap.escape(argument));
        Value::unknown()
    }

    fn call_function(&mut self, here: usize, id: ObjectId, arguments: &Arguments) -> Value {
        let round = self.heap.round;
        if let Some(function) = self.functions.get_mut(&id) {
            let mut changed = function.usage == Usage::Never;
            function.usage = function.usage.max(if self.discarded.contains(&here) {
                Usage::ForEffect
            } else {
                Usage::ForResult
            });
            for index in 0..function.params.len() {
                let (mut value, surely_given) = argument(function.params, index, arguments);
                if !surely_given {
                    value.add(&self.heap.get(id, Part::Index(index)));
                }
                changed |= function.arguments[index].absorb(&value, round);
            }
            self.heap.changes += u64::from(changed);
            self.recurses |= function.running || self.call_depth >= DEEPEST_CALL;
            let due = function.runs.0 != round || changed && function.runs.1 < MOST_RUNS_PER_ROUND;
            if due && !function.running && self.call_depth < DEEPEST_CALL {
                self.run_function(id);
            }
        }
        self.heap.get(id, Part::Result)
    }

    fn run_function(&mut self, id: ObjectId) {
        let round = self.heap.round;
        let function = self.functions.get_mut(&id).expect("it has been defined");
        function.running = true;
        function.runs = (
            round,
            if function.runs.0 == round {
                function.runs.1 + 1
            } else {
                1
            },
        );
        let (params, body) = (function.params, function.body);
        let arguments: Vec<Value> = function
            .arguments
            .iter()
            .map(|cell| cell.value.clone())
            .collect();
        self.in_frame(Some(id), |machine| {
            for (param, value) in params.iter().zip(arguments) {
                let value = match param.kind {
                    ParamKind::Star => machine.heap.collection(place(param), kind::TUPLE, &value),
                    ParamKind::DoubleStar => {
                        machine
                            .heap
                            .dict(place(param), &Value::of(kind::STR), &value)
                    }
                    _ => value,
                };
                machine.write(param.name, &value);
            }
            let result = match body {
                Body::Expression(expr) => machine.eval(expr),
                Body::Block(def) => {
                    machine.block(&def.body);
                    Value::of(if machine.frame.env.unreachable {
                        0
                    } else {
                        kind::NONE
                    })
                }
            };
            machine.give_result(&result);
        });
        self.functions
            .get_mut(&id)
            .expect("it has been defined")
            .running = false;
    }

    /// How the functions that `def` binds to each variable are used.
    pub fn usages(&self) -> FxHashMap<VarId, Usage> {
        let mut usages = FxHashMap::default();
        for function in self.functions.values() {
            if let Body::Block(def) = function.body {
                let usage = usages.entry(def.name.id).or_insert(Usage::Never);
                *usage = function.usage.max(*usage);
            }
        }
        usages
    }

    /// Runs the functions that unseen code may call, and those whose call was too deep.
    pub fn run_remaining_functions(&mut self) {
        let mut ids: Vec<ObjectId> = self.functions.keys().copied().collect();
        ids.sort_unstable();
        let anything = Arguments {
            rest: Some(Value::unknown()),
            keywords: vec![(None, Value::unknown())],
            ..Arguments::default()
        };
        for id in ids {
            if self.heap[id].escaped {
                self.recurses |= matches!(self.functions[&id].body, Body::Block(_));
                self.call_function(0, id, &anything);
            }
            let function = &self.functions[&id];
            if function.usage != Usage::Never && function.runs.0 != self.heap.round {
                self.run_function(id);
            }
        }
    }
}

/// What a call passes to one parameter, and whether it surely passes something.
pub fn argument(params: &[Param], index: usize, arguments: &Arguments) -> (Value, bool) {
    let param = &params[index];
    let named = |param: &Param| matches!(param.kind, ParamKind::Plain | ParamKind::KeywordOnly);
    let mut value = Value::default();
    let mut surely = false;
    if param.kind <= ParamKind::Star {
        let given = arguments.positional.iter().skip(index);
        for given in given.take(if param.kind == ParamKind::Star {
            usize::MAX
        } else {
            1
        }) {
            value.add(given);
            surely = true;
        }
        if !surely || param.kind == ParamKind::Star {
            arguments.rest.iter().for_each(|rest| _ = value.add(rest));
        }
    }
    for (name, given) in &arguments.keywords {
        let is_own = named(param) && *name == Some(param.name.text);
        if is_own || param.kind == ParamKind::DoubleStar || named(param) && name.is_none() {
            value.add(given);
            surely |= is_own;
        }
    }
    (value, surely)
}
