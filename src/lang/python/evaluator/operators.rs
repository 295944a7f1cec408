//! Python's operators, on the values that stubs use.

use num_bigint::BigInt;

use super::strings;
use super::value::{Budget, ITEM, Outcome, Stuck, Value};
use crate::lang::python::syntax::ast::{BinOp, CmpOp};

const MAX_BITS: u64 = 1 << 20;

pub fn binary(left: &Value, op: BinOp, right: &Value, budget: &mut Budget) -> Outcome<Value> {
    match (left, op, right) {
        (Value::Int(_), BinOp::Div, _)
        | (Value::Float(_), ..)
        | (Value::Int(_), _, Value::Float(_)) => {
            let (left, right) = (left.float()?, right.float()?);
            Ok(Value::Float(match op {
                BinOp::Add => left + right,
                BinOp::Sub => left - right,
                BinOp::Mul => left * right,
                BinOp::Div if right != 0.0 => left / right,
                _ => return Err(Stuck::Unknown),
            }))
        }
        (Value::Int(left), _, Value::Int(right)) => {
            arithmetic(left, op, right, budget).map(Value::int)
        }
        (Value::Int(_), BinOp::Mul, _) => binary(right, op, left, budget),
        (Value::Text(kind, units), BinOp::Add, _) => {
            budget.text(*kind, [units, right.units(*kind)?].concat())
        }
        (Value::Text(kind, units), BinOp::Mod, _) => strings::percent(*kind, units, right, budget),
        (Value::Sequence(sequence), BinOp::Add, Value::Sequence(other)) => {
            let items = [&sequence.items.borrow()[..], &other.items.borrow()].concat();
            budget.sequence(items, sequence.is_tuple)
        }
        (_, BinOp::Mul, Value::Int(times)) => {
            let times = usize::try_from((**times).clone().max(BigInt::ZERO)).unwrap_or(usize::MAX);
            let size = left.size()?;
            budget.allow(size.saturating_mul(times), 0)?;
            select(left, (0..size * times).map(|index| index % size), budget)
        }
        _ => Err(Stuck::Unknown),
    }
}

fn arithmetic(left: &BigInt, op: BinOp, right: &BigInt, budget: &mut Budget) -> Outcome<BigInt> {
    let count = || u32::try_from(right).map_err(|_| Stuck::TooBig);
    let bits = match op {
        BinOp::Pow | BinOp::Shl | BinOp::Shr if *right < BigInt::ZERO => {
            return Err(Stuck::Unknown);
        }
        BinOp::Mod | BinOp::FloorDiv if *right == BigInt::ZERO => return Err(Stuck::Unknown),
        BinOp::Pow => left.bits() * u64::from(count()?),
        BinOp::Shl => left.bits() + u64::from(count()?),
        _ => left.bits() + right.bits(),
    };
    if bits > MAX_BITS {
        return Err(Stuck::TooBig);
    }
    let other_bits = if op == BinOp::Pow { bits } else { right.bits() };
    budget.spend((bits / 32 * (1 + other_bits / 512)) as usize)?;
    let modulo = || (left % right + right) % right;
    Ok(match op {
        BinOp::Add => left + right,
        BinOp::Sub => left - right,
        BinOp::Mul => left * right,
        BinOp::Mod => modulo(),
        BinOp::FloorDiv => (left - modulo()) / right,
        BinOp::Pow => left.pow(count()?),
        BinOp::Shl => left << count()?,
        BinOp::Shr => left >> count()?,
        BinOp::BitOr => left | right,
        BinOp::BitXor => left ^ right,
        BinOp::BitAnd => left & right,
        BinOp::Div | BinOp::MatMul => return Err(Stuck::Unknown),
    })
}

pub fn compare(left: &Value, op: CmpOp, right: &Value, budget: &mut Budget) -> Outcome<bool> {
    let order = match (left, right) {
        (Value::Int(left), Value::Int(right)) => budget
            .spend(left.bits() as usize / 64)
            .map(|()| left.cmp(right))?,
        (Value::Text(kind, units), _) => budget
            .spend(units.len())
            .and(right.units(*kind))
            .map(|other| units[..].cmp(other))?,
        _ => return Err(Stuck::Unknown),
    };
    Ok(match op {
        CmpOp::Eq => order.is_eq(),
        CmpOp::Ne => order.is_ne(),
        CmpOp::Lt => order.is_lt(),
        CmpOp::Le => order.is_le(),
        CmpOp::Gt => order.is_gt(),
        CmpOp::Ge => order.is_ge(),
        _ => return Err(Stuck::Unknown),
    })
}

/// The place that an index names among `size` items.
pub fn place(index: i64, size: usize) -> Outcome<usize> {
    let place = if index < 0 {
        index + size as i64
    } else {
        index
    };
    usize::try_from(place)
        .ok()
        .filter(|&place| place < size)
        .ok_or(Stuck::Unknown)
}

pub fn slice(
    value: &Value,
    [start, stop, step]: [Option<i32>; 3],
    budget: &mut Budget,
) -> Outcome<Value> {
    let (size, step) = (value.size()? as i64, i64::from(step.unwrap_or(1)));
    let (low, high) = if step > 0 { (0, size) } else { (-1, size - 1) };
    let clamp = |bound: i32| (i64::from(bound) + if bound < 0 { size } else { 0 }).clamp(low, high);
    let (first, last) = if step > 0 { (low, high) } else { (high, low) };
    let places = range(start.map_or(first, clamp), stop.map_or(last, clamp), step)?;
    select(value, places.map(|place| place as usize), budget)
}

pub fn range(start: i64, stop: i64, step: i64) -> Outcome<impl ExactSizeIterator<Item = i64>> {
    let span = (i128::from(stop) - i128::from(start)) * i128::from(step.signum());
    let count = (span + i128::from(step).abs() - 1)
        .checked_div(i128::from(step).abs())
        .ok_or(Stuck::Unknown)?;
    let count = u32::try_from(count.max(0)).map_err(|_| Stuck::TooBig)?;
    Ok((0..count).map(move |index| start.wrapping_add(step.wrapping_mul(index.into()))))
}

/// A value of the same type, made of the items at these places.
fn select(
    value: &Value,
    places: impl ExactSizeIterator<Item = usize>,
    budget: &mut Budget,
) -> Outcome<Value> {
    budget.allow(places.len(), if value.is_container() { ITEM } else { 1 })?;
    match value {
        Value::Text(kind, units) => budget.text(*kind, places.map(|place| units[place])),
        Value::Sequence(sequence) => budget.sequence(
            places.map(|place| value.item(place)).collect(),
            sequence.is_tuple,
        ),
        _ => Err(Stuck::Unknown),
    }
}
