//! Tests, and what passing or failing one shows.

use super::env::Env;
use super::heap::{Exposure, Shape};
use super::machine::Machine;
use super::value::Value;
use super::{Kinds, Range, kind};
use crate::lang::python::syntax::ast::{CmpOp, Expr, LogicOp, UnaryOp};

impl CmpOp {
    /// True exactly when this is false, for values that are totally ordered.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            Self::Is => Self::IsNot,
            Self::IsNot => Self::Is,
            Self::In => Self::NotIn,
            Self::NotIn => Self::In,
        }
    }

    /// The same test with its operands swapped. `in` has none.
    pub fn mirrored(self) -> Option<Self> {
        match self {
            Self::Lt => Some(Self::Gt),
            Self::Le => Some(Self::Ge),
            Self::Gt => Some(Self::Lt),
            Self::Ge => Some(Self::Le),
            Self::In | Self::NotIn => None,
            _ => Some(self),
        }
    }
}

impl<'t> Machine<'t> {
    /// Leaves the state in which `test` is true. Gives its value, and the state in which it is not.
    pub fn branch(&mut self, test: &'t Expr) -> (Value, Env) {
        if self.frame.env.unreachable {
            return (Value::default(), Env::UNREACHABLE);
        }
        match test {
            Expr::Unary(UnaryOp::Not, operand) => {
                let (_, failed) = self.branch(operand);
                let passed = self.swap_env(failed);
                (
                    Value::bool(!self.frame.env.unreachable, !passed.unreachable),
                    passed,
                )
            }
            Expr::Logic(op, operands) => self.logic(*op == LogicOp::Or, operands),
            Expr::Compare(left, links) => self.comparison(left, links),
            _ => {
                let value = self.eval(test);
                let [passing, failing] = [true, false].map(|truth| self.with_truth(&value, truth));
                let mut failed = self.frame.env.clone();
                narrow(&mut failed, test, failing);
                narrow(&mut self.frame.env, test, passing);
                (value, failed)
            }
        }
    }

    /// `stops` is the truth at which the operator looks no further.
    fn logic(&mut self, stops: bool, operands: &'t [Expr]) -> (Value, Env) {
        let (mut result, mut stopped) = (Value::default(), Env::UNREACHABLE);
        for (index, operand) in operands.iter().enumerate() {
            let (value, failed) = self.branch(operand);
            let is_last = index + 1 == operands.len();
            result.add(&if is_last {
                value
            } else {
                self.with_truth(&value, stops)
            });
            stopped.merge(if stops { self.swap_env(failed) } else { failed });
        }
        (
            result,
            if stops {
                self.swap_env(stopped)
            } else {
                stopped
            },
        )
    }

    fn with_truth(&self, value: &Value, truth: bool) -> Value {
        let op = if truth { CmpOp::Ne } else { CmpOp::Eq };
        let mut kept = value
            .clone()
            .with_range(value.range.satisfying(op, Range::only(0.0)));
        kept.length = value.length.satisfying(op, Range::only(0.0));
        let may_have_truth = |&id: &usize| {
            let length = self.heap.length(&Value::object(id));
            self.heap[id].kind() & kind::SIZED == 0
                || !length.satisfying(op, Range::only(0.0)).is_empty()
        };
        let kept = kept.with_objects(
            value
                .objects()
                .iter()
                .copied()
                .filter(may_have_truth)
                .collect(),
        );
        let never = if truth { kind::NONE } else { kind::OBJECT };
        let emptied = if kept.length.is_empty() { kind::STR } else { 0 };
        let gone = !kept.kinds & kind::BOOL;
        self.heap.only(&kept, !(never | emptied | gone))
    }

    fn comparison(&mut self, first: &'t Expr, links: &'t [(CmpOp, Expr)]) -> (Value, Env) {
        let (mut result, mut failed) = (Value::default(), Env::UNREACHABLE);
        let mut left = (first, self.eval(first));
        for (op, operand) in links {
            if self.frame.env.unreachable {
                break;
            }
            let mark = self.frame.written.len();
            let right = (operand, self.eval(operand));
            result.add(&self.compare(&left.1, *op, &right.1));
            // After a `:=` on the right, the variable on the left may hold something else.
            let left_node = if self.frame.written.len() == mark {
                left.0
            } else {
                &Expr::None
            };
            let outcome = |op: CmpOp, mut env: Env| {
                narrow(&mut env, left_node, self.satisfying(&left.1, op, &right.1));
                if let Some(mirrored) = op.mirrored() {
                    narrow(
                        &mut env,
                        right.0,
                        self.satisfying(&right.1, mirrored, &left.1),
                    );
                }
                env
            };
            failed.merge(outcome(op.negated(), self.frame.env.clone()));
            self.frame.env = outcome(*op, self.frame.env.clone());
            left = right;
        }
        (
            result.or(&Value::bool(
                !self.frame.env.unreachable,
                !failed.unreachable,
            )),
            failed,
        )
    }

    /// Any two of these may meet, and a method such as `__lt__` knows only its own class.
    pub fn compare_among(&mut self, value: &Value) {
        if !self.defines_comparisons {
            return;
        }
        for &id in value.objects() {
            let may_look = |&other: &usize| other != id && self.heap[other].kind() == kind::UNKNOWN;
            if value.may_be(kind::UNKNOWN) || value.objects().iter().any(may_look) {
                self.heap.lose(id);
            }
        }
    }

    /// Records what comparing exposes. Gives the results other than booleans.
    fn compare(&mut self, left: &Value, op: CmpOp, right: &Value) -> Value {
        let both = left.clone().or(right);
        match op {
            CmpOp::Is | CmpOp::IsNot => {
                let with_none = [left, right]
                    .iter()
                    .any(|side| self.heap.kinds(side) == kind::NONE);
                let level = if with_none {
                    Exposure::Compared
                } else {
                    Exposure::Shown
                };
                self.heap.expose_apart(&both, level, Exposure::Hidden);
            }
            CmpOp::In | CmpOp::NotIn => {
                let items = self
                    .heap
                    .unordered_items(&self.heap.only(right, kind::SIZED));
                self.compare_among(&items.or(left).or(&self.heap.only(right, kind::UNKNOWN)));
                self.heap.expose(left, Exposure::Compared);
                self.heap
                    .expose_apart(right, Exposure::Searched, Exposure::Compared);
            }
            _ => {
                self.compare_among(&both);
                self.heap.expose(&both, Exposure::Compared);
                if !self.compares_plainly {
                    return Value::of(self.heap.kinds(&both) & kind::UNKNOWN);
                }
            }
        }
        Value::default()
    }

    /// The part of `value` for which the comparison with `other` may hold.
    fn satisfying(&self, value: &Value, op: CmpOp, other: &Value) -> Value {
        let other_kinds = self.heap.kinds(other);
        match op {
            _ if other.is_empty() && op.mirrored().is_some() => Value::default(),
            CmpOp::Is if other_kinds == kind::NONE => {
                let may_be_none = self.heap.kinds(value) & (kind::NONE | kind::UNKNOWN) != 0;
                self.heap
                    .only(value, kind::NONE)
                    .or(&Value::of(if may_be_none { kind::NONE } else { 0 }))
            }
            CmpOp::IsNot if other_kinds == kind::NONE => self.heap.only(value, !kind::NONE),
            _ if other_kinds & !kind::INTEGER == 0 => {
                let range = value.range.satisfying(op, other.range);
                let kept = value.clone().with_range(range);
                self.heap.only(&kept, kept.kinds | !kind::BOOL)
            }
            _ => value.clone(),
        }
    }

    /// The result of `isinstance`.
    pub fn is_instance(&mut self, value: &Value, classes: &Value) -> Value {
        let classes = match classes.objects() {
            &[id] if classes.kinds == 0 && matches!(self.heap[id].shape, Shape::Record(_)) => {
                let Shape::Record(length) = self.heap[id].shape else {
                    unreachable!()
                };
                (0..length)
                    .map(|index| self.heap.get(id, super::heap::Part::Index(index)))
                    .collect()
            }
            _ => vec![classes.clone()],
        };
        if let [class] = &classes[..]
            && let (&[class], 0) = (class.objects(), class.kinds)
            && self.heap[class].shape == Shape::Class
            && !self.heap[class].escaped
            && self.heap.kinds(value) & kind::UNKNOWN == 0
        {
            let is_one = |&id: &usize| self.heap[id].shape == Shape::Instance(class);
            return Value::bool(
                value.objects().iter().any(is_one),
                value.kinds != 0 || !value.objects().iter().all(is_one),
            );
        }
        let kinds = self.heap.kinds(value);
        let accepted = classes
            .iter()
            .try_fold(0, |all, class| Some(all | self.instances_of(class)?));
        match accepted {
            _ if classes.iter().any(Value::is_empty) => Value::default(),
            Some(accepted) if kinds & kind::UNKNOWN == 0 => {
                Value::bool(kinds & accepted != 0, kinds & !accepted != 0)
            }
            _ => Value::of(kind::BOOL),
        }
    }

    fn instances_of(&self, class: &Value) -> Option<Kinds> {
        let (&[id], 0) = (class.objects(), class.kinds) else {
            return None;
        };
        match self.heap[id].shape {
            Shape::Native("int") => Some(kind::INTEGER),
            Shape::Native("bool") => Some(kind::BOOL),
            Shape::Native("float") => Some(kind::FLOAT),
            Shape::Native("str") => Some(kind::STR),
            Shape::Native("bytes") => Some(kind::BYTES),
            Shape::Native("list") => Some(kind::LIST),
            Shape::Native("tuple") => Some(kind::TUPLE),
            Shape::Native("set") => Some(kind::SET),
            Shape::Native("dict") => Some(kind::DICT),
            Shape::Native("complex") => Some(0),
            _ => None,
        }
    }
}

/// Records in `env` that `expr`, just evaluated, gave one of `values`.
fn narrow(env: &mut Env, expr: &Expr, values: Value) {
    if values.is_empty() {
        *env = Env::UNREACHABLE;
    } else if let Expr::Name(name) | Expr::Walrus(name, _) = expr
        && env.get(name.id).is_some()
    {
        env.set(name.id, values);
    }
}
