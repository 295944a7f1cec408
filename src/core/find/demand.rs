//! What a value must be, and what follows from that for an operand.

use super::operator::{Op, Prec, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Demand {
    /// From `least` to `least + width`, wrapping round, so that it can also exclude values.
    Span { least: i32, width: u32 },
    /// The value has these `bits` under the `mask`.
    Bits { mask: i32, bits: i32 },
}

/// What an operator with one known operand demands of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inverse {
    Impossible,
    Exactly(Demand),
    /// No one demand says it, so the operator has to be applied.
    Unknown,
}

use Inverse::{Exactly, Impossible, Unknown};

const MIN: i64 = i32::MIN as i64;
const MAX: i64 = i32::MAX as i64;

fn between(least: i64, greatest: i64) -> Inverse {
    let (least, greatest) = (least.max(MIN), greatest.min(MAX));
    if least > greatest {
        return Impossible;
    }
    Exactly(Demand::Span {
        least: least as i32,
        width: (greatest - least) as u32,
    })
}

fn with_bits(mask: i32, bits: i32) -> Inverse {
    Exactly(match mask {
        0 => Demand::ANY,
        -1 => Demand::equal_to(bits),
        _ => Demand::Bits {
            mask,
            bits: bits & mask,
        },
    })
}

fn unknown_if(is_possible: bool) -> Inverse {
    if is_possible { Unknown } else { Impossible }
}

impl Demand {
    pub const ANY: Self = Self::Span {
        least: i32::MIN,
        width: u32::MAX,
    };

    pub fn equal_to(least: i32) -> Self {
        Self::Span { least, width: 0 }
    }

    pub fn other_than(value: i32) -> Self {
        Self::Span {
            least: value.wrapping_add(1),
            width: u32::MAX - 1,
        }
    }

    #[inline(always)]
    pub fn admits(self, value: i32) -> bool {
        match self {
            Self::Span { least, width } => value.wrapping_sub(least).cast_unsigned() <= width,
            Self::Bits { mask, bits } => value & mask == bits,
        }
    }

    pub fn only_value(self) -> Option<i32> {
        match self {
            Self::Span { least, width: 0 } => Some(least),
            _ => None,
        }
    }

    fn bounds(self) -> Option<(i64, i64)> {
        let Self::Span { least, width } = self else {
            return None;
        };
        Some((least.into(), least.checked_add_unsigned(width)?.into()))
    }

    fn bits(self) -> Option<(i32, i32)> {
        match self {
            Self::Bits { mask, bits } => Some((mask, bits)),
            _ => Some((-1, self.only_value()?)),
        }
    }

    /// The demand on the operand on `side`, if this is the demand on the result.
    #[inline]
    pub fn through(self, op: Op, side: Side, other: i32) -> Inverse {
        let inverse = match op.prec() {
            _ if self == Self::ANY => Some(Exactly(self)),
            Prec::Unary | Prec::Sum => self.through_sum(op, side, other),
            Prec::BitAnd | Prec::BitXor | Prec::BitOr => self.through_bits(op, other),
            Prec::Compare => Some(self.through_comparison(op, side, other)),
            Prec::And | Prec::Or => Some(self.through_choice(op, side, other)),
            _ if side == Side::Left || op == Op::Multiply => self.through_scaling(op, other.into()),
            _ => self.through_right(op, other.into()),
        };
        inverse.unwrap_or(Unknown)
    }

    #[inline]
    fn through_sum(self, op: Op, side: Side, other: i32) -> Option<Inverse> {
        let Self::Span { least, width } = self else {
            return self
                .through_bits(Op::BitXor, -1)
                .filter(|_| op == Op::Invert);
        };
        let greatest = least.wrapping_add_unsigned(width);
        let least = match (op, side) {
            (Op::Negate, _) => greatest.wrapping_neg(),
            (Op::Invert, _) => !greatest,
            (Op::Add, _) => least.wrapping_sub(other),
            (_, Side::Left) => least.wrapping_add(other),
            (_, Side::Right) => other.wrapping_sub(greatest),
        };
        Some(Exactly(Self::Span { least, width }))
    }

    #[inline]
    fn through_bits(self, op: Op, other: i32) -> Option<Inverse> {
        let (mask, bits) = self.bits()?;
        Some(match op {
            Op::BitXor => with_bits(mask, bits ^ other),
            Op::BitAnd if bits & !other == 0 => with_bits(mask & other, bits),
            Op::BitOr if mask & other & !bits == 0 => with_bits(mask & !other, bits),
            _ => Impossible,
        })
    }

    fn through_comparison(self, op: Op, side: Side, other: i32) -> Inverse {
        let holds = match (self.admits(0), self.admits(1)) {
            (false, false) => return Impossible,
            (true, true) => return Exactly(Self::ANY),
            (_, holds) => holds,
        };
        if op.commutes() {
            let is_equal = holds == (op == Op::Equal);
            return Exactly(if is_equal {
                Self::equal_to(other)
            } else {
                Self::other_than(other)
            });
        }
        let gap = i64::from(holds == (op == Op::Less));
        if holds == (side == Side::Left) {
            between(MIN, i64::from(other) - gap)
        } else {
            between(i64::from(other) + gap, MAX)
        }
    }

    fn through_choice(self, op: Op, side: Side, other: i32) -> Inverse {
        let anything_if = |holds| {
            if holds {
                Exactly(Self::ANY)
            } else {
                Impossible
            }
        };
        match (op, side, self.admits(0), self.admits(other)) {
            (_, Side::Right, _, holds) if (other == 0) == (op == Op::And) => anything_if(holds),
            (_, Side::Right, ..) => Exactly(self),
            (Op::And, _, true, false) => Exactly(Self::equal_to(0)),
            (Op::And, _, false, true) => Exactly(Self::other_than(0)),
            (Op::And, _, holds, _) => anything_if(holds),
            (_, _, zero, holds) if zero == holds => Exactly(self),
            _ => unknown_if(self.only_value() != Some(0)),
        }
    }

    /// For `x*other`, `x//other`, `x%other`, `x<<other`, `x>>other` and `x**other`.
    #[inline]
    fn through_scaling(self, op: Op, other: i64) -> Option<Inverse> {
        match (op, other) {
            (Op::ShiftLeft | Op::ShiftRight | Op::Power, ..0) => return Some(Impossible),
            (Op::Multiply, 0) | (Op::Power, 0) => {
                let holds = self.admits((op == Op::Power).into());
                return Some(if holds {
                    Exactly(Self::ANY)
                } else {
                    Impossible
                });
            }
            (Op::ShiftLeft | Op::ShiftRight, 0) | (Op::Power, 1) => return Some(Exactly(self)),
            (_, 0) => return Some(Impossible),
            _ => {}
        }
        if let (Self::Bits { mask, bits }, Op::ShiftRight, ..32) = (self, op, other) {
            let fits = mask >= 0 && mask.leading_zeros() >= other as u32;
            return fits.then(|| with_bits(mask << other, bits << other));
        }
        let (low, high) = self.bounds()?;
        let size = match op {
            Op::ShiftLeft | Op::ShiftRight => 1 << other.min(31),
            _ => other.abs(),
        };
        // With the sign of `other` moved over to the result.
        let (least, greatest) = if other < 0 {
            (-high, -low)
        } else {
            (low, high)
        };
        Some(match op {
            Op::Multiply | Op::ShiftLeft => {
                between(-(-least).div_euclid(size), greatest.div_euclid(size))
            }
            Op::Divide if other < 0 => between(least * size - size + 1, greatest * size),
            Op::Divide | Op::ShiftRight => between(least * size, greatest * size + size - 1),
            Op::Quotient => between(
                least * size - if least > 0 { 0 } else { size - 1 },
                greatest * size + if greatest < 0 { 0 } else { size - 1 },
            ),
            Op::Modulo if least >= size || greatest < 0 => Impossible,
            Op::Modulo if low == high && size & (size - 1) == 0 => {
                with_bits((size - 1) as i32, low as i32)
            }
            Op::Remainder => unknown_if(low < size && high > -size),
            Op::Power if low == high => {
                let root = (low.abs() as f64).powf(1.0 / other as f64).round() as i64;
                unknown_if(op.apply(root * low.signum(), other) == Some(low))
            }
            _ => Unknown,
        })
    }

    /// For `other//x`, `other%x`, `other<<x`, `other>>x` and `other**x`.
    #[inline]
    fn through_right(self, op: Op, other: i64) -> Option<Inverse> {
        let goal = i64::from(self.only_value()?);
        let gives_goal = |right| op.apply(other, right) == Some(goal);
        let only = |right| {
            if gives_goal(right) {
                between(right, right)
            } else {
                Impossible
            }
        };
        let magnitude = |value: i64| i64::from(64 - (value ^ value >> 63).leading_zeros());
        Some(match op {
            Op::Divide | Op::Quotient if goal.abs() > 1 => {
                unknown_if((other / goal - 1..=other / goal + 1).any(gives_goal))
            }
            Op::Modulo | Op::Remainder => {
                unknown_if(other == goal || gives_goal(other - goal) || gives_goal(goal - other))
            }
            Op::ShiftRight if goal == other >> 63 => between(magnitude(other), MAX),
            Op::ShiftRight => only(magnitude(other) - magnitude(goal)),
            Op::ShiftLeft if other != 0 => only(magnitude(goal) - magnitude(other)),
            Op::Power if other.abs() > 1 => {
                only(goal.abs().checked_ilog(other.abs()).unwrap_or(0).into())
            }
            Op::ShiftLeft | Op::Power => unknown_if((0..3).any(gives_goal)),
            _ => Unknown,
        })
    }
}

/// The least and greatest result, whatever the operand on `side` is, where there are such.
#[inline]
pub fn reach(op: Op, side: Side, other: i32) -> Option<(i32, i32)> {
    let size = other.checked_abs()?;
    Some(match (op, side) {
        _ if op.prec() == Prec::Compare => (0, 1),
        (Op::Modulo, Side::Left) if other > 0 => (0, other - 1),
        (Op::Modulo, Side::Left) => (other + 1, 0),
        (Op::Remainder, Side::Left) => (1 - size, size - 1),
        (Op::BitAnd, _) | (Op::ShiftRight | Op::Remainder, Side::Right) if other >= 0 => (0, other),
        (Op::BitOr, _) | (Op::ShiftRight, Side::Right) if other < 0 => (other, -1),
        (Op::Divide | Op::Quotient, Side::Right) => (-size, size),
        (Op::Multiply, _) | (Op::Modulo | Op::ShiftLeft | Op::And, Side::Right) if other == 0 => {
            (0, 0)
        }
        (Op::Or, Side::Right) if other != 0 => (other, other),
        (Op::Power, Side::Right) if size <= 1 => (other.min(0), 1),
        _ => return None,
    })
}
