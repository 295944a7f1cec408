//! Arithmetic on sets of values.

use super::heap::{Exposure, Part};
use super::machine::Machine;
use super::value::{ObjectId, Value};
use super::{Range, kind};
use crate::lang::python::syntax::ast::{BinOp, UnaryOp};

const MAY_OVERLOAD: super::Kinds =
    kind::UNKNOWN | kind::OBJECT | kind::VIEW | kind::DICT | kind::DEQUE;

impl Machine<'_> {
    pub fn unary(&mut self, op: UnaryOp, operand: &Value) -> Value {
        self.heap.expose(operand, Exposure::Compared);
        let range = match op {
            UnaryOp::Neg => operand.range.negated(),
            UnaryOp::Invert => Range::only(-1.0).apply(BinOp::Sub, operand.range),
            _ => operand.range,
        };
        let result = Value::int(range).or(&Value::of(operand.kinds & kind::FLOAT));
        result.or(&self.overloaded(&[operand]))
    }

    /// The result, if an operand's own code may work it out.
    pub fn overloaded(&mut self, operands: &[&Value]) -> Value {
        if operands
            .iter()
            .all(|operand| self.heap.kinds(operand) & MAY_OVERLOAD == 0)
        {
            return Value::default();
        }
        operands
            .iter()
            .for_each(|operand| self.heap.escape(operand));
        Value::unknown()
    }

    pub fn binary(&mut self, here: usize, left: &Value, op: BinOp, right: &Value) -> Value {
        let mut result = Value::default();
        let mut left = left.clone();
        if op == BinOp::Mod && left.may_be(kind::STR | kind::BYTES) {
            self.heap.expose(right, Exposure::Shown);
            result = Value::of(left.kinds & (kind::STR | kind::BYTES));
            left = left.without(kind::STR | kind::BYTES);
        }
        if left.is_empty() || right.is_empty() {
            return result;
        }
        for operand in [&left, right] {
            self.heap
                .expose_apart(operand, Exposure::Compared, Exposure::Hidden);
        }
        result
            .or(&self.overloaded(&[&left, right]))
            .or(&self.on_numbers(&left, op, right))
            .or(&self.on_collections(here, &left, op, right))
    }

    fn on_numbers(&self, left: &Value, op: BinOp, right: &Value) -> Value {
        use BinOp::{BitAnd, BitOr, BitXor, Div, MatMul, Pow, Shl, Shr};
        if !left.may_be(kind::NUMBER) || !right.may_be(kind::NUMBER) || op == MatMul {
            return Value::default();
        }
        let mut result = Value::default();
        if op != Div {
            result = Value::int(left.range.apply(op, right.range));
        }
        if matches!(op, BitAnd | BitOr | BitXor)
            && left.may_be(kind::BOOL)
            && right.may_be(kind::BOOL)
        {
            if !left.may_be(kind::INT) && !right.may_be(kind::INT) {
                result = Value::default();
            }
            // A boolean comes out only because booleans went in, so it keeps their tags.
            let tags = self.heap.only(&left.clone().or(right), kind::BOOL);
            result.add(&Value::of(kind::BOOL).or(&tags));
        }
        let has_float = (left.kinds | right.kinds) & kind::FLOAT != 0;
        if op == Div
            || op == Pow && right.range.low < 0.0
            || has_float && !matches!(op, BitAnd | BitOr | BitXor | Shl | Shr)
        {
            result.add(&Value::of(kind::FLOAT));
        }
        // A negative number has complex roots.
        if op == Pow
            && right.may_be(kind::FLOAT)
            && (left.may_be(kind::FLOAT) || left.range.low < 0.0)
        {
            result.add(&Value::unknown());
        }
        result
    }

    fn on_collections(&mut self, here: usize, left: &Value, op: BinOp, right: &Value) -> Value {
        let (left_kinds, right_kinds) = (self.heap.kinds(left), self.heap.kinds(right));
        let repeated = |kinds, count: &Value| {
            if count.may_be(kind::INTEGER) {
                kinds
            } else {
                0
            }
        };
        let kinds = match op {
            BinOp::Add => left_kinds & right_kinds & kind::SEQUENCE,
            BinOp::Mul => {
                (repeated(left_kinds, right) | repeated(right_kinds, left)) & kind::SEQUENCE
            }
            BinOp::Sub | BinOp::BitAnd | BinOp::BitOr | BinOp::BitXor => {
                left_kinds & right_kinds & kind::SET
            }
            _ => 0,
        };
        let mut result = Value::of(kinds & (kind::STR | kind::BYTES));
        if op == BinOp::Add {
            result.length = left.length.apply(op, right.length);
        }
        for kind in [kind::LIST, kind::TUPLE, kind::SET] {
            if kinds & kind != 0 {
                let operands = self.heap.only(&left.clone().or(right), kind);
                let items = self.heap.items(&operands);
                let lengths =
                    [left, right].map(|side| self.heap.length(&self.heap.only(side, kind)));
                let length = match op {
                    BinOp::Add => lengths[0].apply(op, lengths[1]),
                    BinOp::Mul => lengths[0]
                        .apply(op, right.range)
                        .join(lengths[1].apply(op, left.range)),
                    _ => Range::NATURAL,
                };
                // A negative count gives an empty list.
                let length = if length.low < 0.0 {
                    length.join(Range::only(0.0))
                } else {
                    length
                };
                let collection = self.heap.collection(here, kind, &items);
                result.add(&self.heap.sized(collection, length));
            }
        }
        result
    }

    /// The result of an augmented assignment, which changes a list or a set in place.
    pub fn update(&mut self, here: usize, old: &Value, op: BinOp, value: &Value) -> Value {
        let changed = self.heap.only(old, kind::LIST | kind::SET);
        for &id in changed.objects() {
            self.heap.mutate(id, true);
            if op == BinOp::Mul {
                self.heap.expose(value, Exposure::Compared);
            } else {
                let items = self.heap.items(value);
                self.add_items(id, &items);
            }
        }
        let mut result = Value::default();
        if !changed.is_empty() && self.heap.kinds(value) & kind::UNKNOWN != 0 {
            result = self.overloaded(&[&changed, value]);
        }
        let rest = self.heap.only(old, !(kind::LIST | kind::SET));
        result.or(&changed).or(&self.binary(here, &rest, op, value))
    }

    pub fn add_items(&mut self, id: ObjectId, items: &Value) {
        self.heap.put(id, Part::Item, items);
        if self.heap[id].kind() & (kind::SET | kind::DICT) != 0 {
            self.heap.expose(items, Exposure::Compared);
        }
    }
}
