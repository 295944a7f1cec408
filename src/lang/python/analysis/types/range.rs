//! Bounds on an integer.

use crate::lang::python::syntax::ast::{BinOp, CmpOp};

const INFINITY: f64 = f64::INFINITY;
/// Below this, sums of bounds are exact. Larger bounds are loosened.
const EXACT: f64 = (1u64 << 52) as f64;

/// Both ends are included. They are floats so that they can be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Default for Range {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Range {
    pub const EMPTY: Self = Self {
        low: INFINITY,
        high: -INFINITY,
    };
    pub const ALL: Self = Self::new(-INFINITY, INFINITY);
    pub const NATURAL: Self = Self::at_least(0.0);
    pub const BIT: Self = Self::new(0.0, 1.0);

    pub const fn new(low: f64, high: f64) -> Self {
        if low > high {
            return Self::EMPTY;
        }
        Self {
            low: if low < -EXACT {
                -INFINITY
            } else {
                low.min(EXACT)
            },
            high: if high > EXACT {
                INFINITY
            } else {
                high.max(-EXACT)
            },
        }
    }

    pub const fn at_least(low: f64) -> Self {
        Self::new(low, INFINITY)
    }

    pub const fn only(value: f64) -> Self {
        Self::new(value, value)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn within(self, low: f64, high: f64) -> bool {
        low <= self.low && self.high <= high
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low as i64)
    }

    pub fn join(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// Moves each end that has grown since `before` to a bound where growth may stop.
    pub fn widened(self, before: Self) -> Self {
        let raise = |now: f64, before: f64| match now {
            _ if now <= before => now,
            ..=-1.0 => -1.0,
            ..=1.0 => now,
            _ => INFINITY,
        };
        Self::new(
            -raise(-self.low, -before.low),
            raise(self.high, before.high),
        )
    }

    pub fn negated(self) -> Self {
        Self::new(-self.high, -self.low)
    }

    pub fn magnitude(self) -> Self {
        self.join(self.negated())
            .meet(Self::at_least(self.low.max(-self.high).max(0.0)))
    }

    /// The result of an operator that gives an integer.
    pub fn apply(self, op: BinOp, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let natural = self.low >= 0.0 && other.low >= 0.0;
        match op {
            BinOp::Add => Self::new(self.low + other.low, self.high + other.high),
            BinOp::Sub => self.apply(BinOp::Add, other.negated()),
            BinOp::Mul => {
                let times = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
                let corners =
                    [self.low, self.high].map(|a| [times(a, other.low), times(a, other.high)]);
                let corners = corners.as_flattened().iter().copied();
                Self::new(
                    corners.clone().fold(INFINITY, f64::min),
                    corners.fold(-INFINITY, f64::max),
                )
            }
            BinOp::FloorDiv if natural => {
                let low = if other.high.is_finite() {
                    (self.low / other.high).floor()
                } else {
                    0.0
                };
                Self::new(low, (self.high / other.low.max(1.0)).floor())
            }
            BinOp::Mod if other.low >= 0.0 => Self::new(0.0, other.high.max(1.0) - 1.0),
            BinOp::Shr if self.low >= 0.0 => Self::new(0.0, self.high),
            BinOp::Shl if self.low >= 0.0 => {
                self.apply(BinOp::Mul, Self::only(2.0).apply(BinOp::Pow, other))
            }
            BinOp::Pow if self.low >= 0.0 => {
                let power = |base: f64, count: f64| base.powi(count.max(0.0) as i32);
                Self::new(
                    power(self.low, other.low.max(f64::from(self.low == 0.0))),
                    power(self.high.max(1.0), other.high),
                )
            }
            BinOp::Pow if other.single().is_some_and(|power| power % 2 == 0) => Self::NATURAL,
            BinOp::BitAnd => [self, other]
                .iter()
                .filter(|side| side.low >= 0.0)
                .fold(Self::ALL, |both, side| both.meet(Self::new(0.0, side.high))),
            BinOp::BitOr | BinOp::BitXor if self.join(other).within(0.0, 1.0) => Self::BIT,
            BinOp::BitOr | BinOp::BitXor if natural => Self::new(0.0, self.high + other.high),
            _ => Self::ALL,
        }
    }

    /// The values for which the comparison with some value of `other` holds.
    pub fn satisfying(self, op: CmpOp, other: Self) -> Self {
        match op {
            CmpOp::Eq => self.meet(other),
            CmpOp::Lt => self.meet(Self::new(-INFINITY, other.high - 1.0)),
            CmpOp::Le => self.meet(Self::new(-INFINITY, other.high)),
            CmpOp::Gt => self.meet(Self::at_least(other.low + 1.0)),
            CmpOp::Ge => self.meet(Self::at_least(other.low)),
            CmpOp::Ne if other.single().is_some() => self
                .satisfying(CmpOp::Lt, other)
                .join(self.satisfying(CmpOp::Gt, other)),
            _ => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_hold_every_result() {
        type Operator = fn(i64, i64) -> Option<i64>;
        let floor = |a: i64, b: i64| (b != 0).then(|| (a as f64 / b as f64).floor() as i64);
        let operators: [(BinOp, Operator); 9] = [
            (BinOp::Sub, i64::checked_sub),
            (BinOp::Mul, i64::checked_mul),
            (BinOp::FloorDiv, floor),
            (BinOp::Mod, |a, b| {
                Some(a.checked_rem(b)?).map(|rest| (rest + b) % b)
            }),
            (BinOp::Pow, |a, b| a.checked_pow(b.try_into().ok()?)),
            (BinOp::Shr, |a, b| a.checked_shr(b.try_into().ok()?)),
            (BinOp::Shl, |a, b| a.checked_shl(b.try_into().ok()?)),
            (BinOp::BitAnd, |a, b| Some(a & b)),
            (BinOp::BitXor, |a, b| Some(a ^ b)),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut around = || {
            let value = random.i64(-6..9);
            let mut slack = || random.choice([0.0, 0.0, 1.0, 3.0, INFINITY]).unwrap();
            (
                value,
                Range::new(value as f64 - slack(), value as f64 + slack()),
            )
        };
        for (op, exact) in operators.into_iter().cycle().take(9000) {
            let ((a, left), (b, right)) = (around(), around());
            let bounds = left.apply(op, right);
            assert!(
                exact(a, b).is_none_or(|result| bounds.contains(result as f64)),
                "{a} {op:?} {b}"
            );
        }
    }
}
