//! The values of expressions.

use super::calls::Body;
use super::env::Env;
use super::heap::{Exposure, Part, Shape};
use super::machine::{Machine, place};
use super::value::Value;
use super::{Kinds, Range, kind};
use crate::lang::python::syntax::ast::{self, BinOp, Comp, CompKind, Expr, Slot, UnaryOp};

/// A longer tuple is a table, whose items are not told apart.
const LONGEST_RECORD: usize = 12;

impl<'t> Machine<'t> {
    pub fn eval_and_lose(&mut self, expr: &'t Expr) {
        let value = self.eval(expr);
        self.heap.escape(&value);
    }

    pub fn eval(&mut self, expr: &'t Expr) -> Value {
        let here = place(expr);
        match expr {
            Expr::Name(name) => self.read(expr, *name),
            Expr::None => self.tagged(here, Value::of(kind::NONE)),
            Expr::Bool(truth) => self.tagged(here, Value::bool(*truth, !truth)),
            Expr::Int(_) => Value::int(Range::only(expr.as_i64().unwrap_or(i64::MAX) as f64)),
            Expr::Float(_) => Value::of(kind::FLOAT),
            Expr::Ellipsis | Expr::Imaginary(_) | Expr::Code { .. } => Value::unknown(),
            Expr::Str(text) => Value::str(Range::only(text.len() as f64)),
            Expr::Bytes(_) => Value::of(kind::BYTES),
            Expr::FString(parts) => {
                expr.children(Slot::VALUE, &mut |field, _| {
                    let value = self.eval(field);
                    self.heap.expose(&value, Exposure::Shown);
                });
                let has_text = parts.iter().any(|part| matches!(part, ast::Part::Text(_)));
                Value::str(Range::at_least(has_text.into()))
            }
            Expr::Tuple(items)
                if items.len() <= LONGEST_RECORD && !items.iter().any(Expr::is_starred) =>
            {
                let items: Vec<Value> = items.iter().map(|item| self.eval(item)).collect();
                self.heap.record(here, &items)
            }
            Expr::Tuple(items) => self.display(here, kind::TUPLE, items),
            Expr::List(items) => self.display(here, kind::LIST, items),
            Expr::Set(items) => self.display(here, kind::SET, items),
            Expr::Dict(entries) => self.dict_display(here, entries),
            Expr::Comp(comp) => self.comprehension(here, comp),
            Expr::Starred(iterable) => {
                let iterable = self.eval(iterable);
                self.heap.items(&iterable)
            }
            Expr::Attribute(object, name) => {
                let object = self.eval(object);
                self.attribute(&object, name)
            }
            Expr::Subscript(object, index) => {
                let (object, key) = (self.eval(object), self.eval(index));
                self.subscript(here, &object, index, &key)
            }
            Expr::Slice(bounds) => {
                for bound in bounds.iter().flatten() {
                    let bound = self.eval(bound);
                    self.heap.expose(&bound, Exposure::Compared);
                }
                Value::unknown()
            }
            Expr::Call(callee, args, keywords) => {
                self.call_expression(here, callee, args, keywords)
            }
            Expr::Unary(UnaryOp::Not, _) | Expr::Logic(..) | Expr::Compare(..) => {
                let (value, failed) = self.branch(expr);
                self.frame.env.merge(failed);
                value
            }
            Expr::Unary(op, operand) => {
                let operand = self.eval(operand);
                self.unary(*op, &operand)
            }
            Expr::Binary(left, op, right) => {
                let squared = *op == BinOp::Mul && left.as_name().is_some() && left == right;
                let (left, right) = (self.eval(left), self.eval(right));
                let value = self.binary(here, &left, *op, &right);
                let range = value
                    .range
                    .meet(if squared { Range::NATURAL } else { Range::ALL });
                value.with_range(range)
            }
            Expr::If(test, then, otherwise) => {
                let (_, failed) = self.branch(test);
                let value = self.eval_if_reached(then);
                let after = self.swap_env(failed);
                let value = value.or(&self.eval_if_reached(otherwise));
                self.frame.env.merge(after);
                value
            }
            Expr::Lambda(params, body) => self.function(here, params, Body::Expression(body)),
            Expr::Walrus(name, value) => {
                let value = self.eval(value);
                self.write(*name, &value);
                // A query makes its objects afresh, and would miss what is done to them by name.
                if self.heap.is_settled() && !value.objects().is_empty() {
                    return value.or(&self.heap.variable(name.id));
                }
                value
            }
            Expr::Template(_, values) => {
                values.iter().for_each(|value| self.eval_and_lose(value));
                Value::unknown()
            }
            Expr::Await(value) => {
                self.eval_and_lose(value);
                Value::unknown()
            }
            Expr::Yield(value) => {
                let value = value
                    .as_ref()
                    .map_or(Value::of(kind::NONE), |value| self.eval(value));
                self.give_item(&value)
            }
            Expr::YieldFrom(iterable) => {
                let iterable = self.eval(iterable);
                let items = self.heap.items(&iterable);
                self.give_item(&items)
            }
        }
    }

    fn eval_if_reached(&mut self, expr: &'t Expr) -> Value {
        if self.frame.env.unreachable {
            Value::default()
        } else {
            self.eval(expr)
        }
    }

    fn tagged(&mut self, here: usize, value: Value) -> Value {
        let tag = self.heap.make(here, Shape::Literal(value.kinds));
        value.with_objects(vec![tag])
    }

    fn display(&mut self, here: usize, kind: Kinds, items: &'t [Expr]) -> Value {
        let display = self.heap.collection(here, kind, &Value::default());
        for item in items {
            let item = self.eval(item);
            self.add_items(display.objects()[0], &item);
        }
        let plain = items.iter().filter(|item| !item.is_starred()).count();
        let least = if kind == kind::SET {
            plain.min(1)
        } else {
            plain
        };
        let most = if plain == items.len() {
            plain as f64
        } else {
            f64::INFINITY
        };
        self.heap.sized(display, Range::new(least as f64, most))
    }

    fn dict_display(&mut self, here: usize, entries: &'t [(Option<Expr>, Expr)]) -> Value {
        let id = self.heap.make(here, Shape::Items(kind::DICT));
        for (key, value) in entries {
            let (key, value) = (key.as_ref().map(|key| self.eval(key)), self.eval(value));
            let (key, value) = match key {
                Some(key) => (key, value),
                None => (self.heap.items(&value), self.heap.entries(&value)),
            };
            self.add_items(id, &key);
            self.heap.put(id, Part::Entry, &value);
        }
        Value::object(id)
    }

    /// Variables that `:=` binds in a comprehension are never in the state, so one turn does.
    fn comprehension(&mut self, here: usize, comp: &'t Comp) -> Value {
        let mut first = Some(self.eval(&comp.clauses[0].iter));
        let length = match (&comp.clauses[..], &first) {
            ([only], Some(iterable)) if only.ifs.is_empty() => self.heap.length(iterable),
            _ => Range::NATURAL,
        };
        let inner = match comp.kind {
            // It runs later, when the variables around it may have changed.
            CompKind::Generator => Env::default(),
            _ => self.frame.env.clone(),
        };
        let outer = self.swap_env(inner);
        for clause in &comp.clauses {
            let iterable = first
                .take()
                .unwrap_or_else(|| self.eval_if_reached(&clause.iter));
            let items = self.heap.items(&iterable);
            self.store(&clause.target, &items);
            clause.ifs.iter().for_each(|test| _ = self.branch(test));
        }
        let element = self.eval_if_reached(&comp.element);
        let value = comp.value.as_ref().map(|value| self.eval_if_reached(value));
        self.frame.env = outer;
        match comp.kind {
            CompKind::List => {
                let list = self.heap.collection(here, kind::LIST, &element);
                self.heap.sized(list, length)
            }
            CompKind::Set => self.heap.collection(here, kind::SET, &element),
            CompKind::Generator => self.heap.collection(here, kind::ITERATOR, &element),
            CompKind::Dict => self.heap.dict(here, &element, &value.unwrap_or_default()),
        }
    }

    pub fn subscript(&mut self, here: usize, object: &Value, index: &Expr, key: &Value) -> Value {
        let is_slice = matches!(index, Expr::Slice(_));
        self.heap.expose(key, Exposure::Compared);
        if self.heap.kinds(object) & (kind::UNKNOWN | kind::OBJECT) != 0 {
            self.heap.escape(key);
        }
        let scalars = object.clone().with_objects(Vec::new());
        // An unknown index may be a slice object.
        let may_slice = is_slice || self.heap.kinds(key) & kind::UNKNOWN != 0;
        let mut result = if is_slice {
            Value::default()
        } else {
            self.heap.items(&scalars)
        };
        if may_slice {
            result.add(&Value::of(
                scalars.kinds & (kind::STR | kind::BYTES | kind::UNKNOWN),
            ));
        }
        for &id in object.objects() {
            let whole = Value::object(id);
            let (shape, kind) = (self.heap[id].shape, self.heap[id].kind());
            result.add(&match (shape, index.as_i64()) {
                (Shape::Literal(_), _) => continue,
                (Shape::Items(kind::DICT), _) => self.heap.get(id, Part::Entry),
                (Shape::Record(length), Some(at)) if length > 0 => self
                    .heap
                    .get(id, Part::Index(at.rem_euclid(length as i64) as usize)),
                _ if kind & kind::SEQUENCE == 0 => self.heap.lose(id),
                _ if may_slice => {
                    self.heap
                        .expose_apart(&whole, Exposure::Shown, Exposure::Hidden);
                    let items = self.heap.items(&whole);
                    let slice = self.heap.collection(here, kind, &items);
                    if is_slice {
                        slice
                    } else {
                        self.heap.escape(&slice);
                        items.or(&Value::unknown())
                    }
                }
                _ => self.heap.items(&whole),
            });
        }
        result
    }
}
