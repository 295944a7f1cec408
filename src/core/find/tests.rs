//! The fast paths, against plain arithmetic.

use super::demand::{Demand, Inverse, reach};
use super::lanes;
use super::operator::Op::{self, *};
use super::operator::Side;

const OPERATORS: [Op; 21] = [
    Power, Negate, Invert, Multiply, Divide, Modulo, Quotient, Remainder, Add, Subtract, ShiftLeft,
    ShiftRight, BitAnd, BitXor, BitOr, Less, AtMost, Equal, Unequal, And, Or,
];

fn number(random: &mut fastrand::Rng) -> i32 {
    match random.u8(..8) {
        0 => random
            .choice([i32::MIN, i32::MIN + 1, i32::MAX, 1 << 30, 31, 32, 46341])
            .unwrap(),
        1 => random.i32(..) >> random.u32(..32),
        2 | 3 => random.i32(-3..4),
        _ => random.i32(-40..40),
    }
}

fn exact(op: Op, side: Side, value: i32, other: i32) -> Option<i32> {
    let (left, right) = side.arrange(value, other);
    op.apply(left.into(), right.into())?.try_into().ok()
}

fn each_step(mut check: impl FnMut(&mut fastrand::Rng, Op, Side, i32)) {
    let mut random = fastrand::Rng::with_seed(1);
    for op in OPERATORS {
        for _ in 0..600 {
            let side = if op.is_unary() || random.bool() {
                Side::Right
            } else {
                Side::Left
            };
            let other = number(&mut random);
            check(&mut random, op, side, other);
        }
    }
}

#[test]
fn lanes_agree_with_exact_arithmetic() {
    each_step(|random, op, side, other| {
        let inputs: [i32; 32] = std::array::from_fn(|_| number(random));
        let (mut checked, mut unchecked, mut faults) = (inputs, inputs, [0; 32]);
        lanes::apply_checked(op, side, other, &mut checked, &mut faults);
        lanes::apply(op, side, other, &mut unchecked);
        assert_eq!(checked, unchecked);
        for ((input, value), fault) in inputs.into_iter().zip(checked).zip(faults) {
            let exact = exact(op, side, input, other);
            // The least integer may count as an overflow.
            if fault == 0 || ![Some(input), Some(other), exact].contains(&Some(i32::MIN)) {
                assert_eq!(
                    (fault == 0).then_some(value),
                    exact,
                    "{op:?} {side:?} {input} {other}"
                );
            }
        }
    });
}

#[test]
fn an_inverse_admits_just_the_operands_that_meet_the_demand() {
    each_step(|random, op, side, other| {
        let chosen = number(random);
        let goal = exact(op, side, chosen, other).unwrap_or(chosen);
        let mask = number(random);
        let demand = match random.u8(..5) {
            0 => Demand::other_than(number(random)),
            1 => Demand::Bits {
                mask,
                bits: goal & mask,
            },
            2 => Demand::Span {
                least: goal,
                width: number(random).cast_unsigned(),
            },
            3 => Demand::equal_to(number(random)),
            _ => Demand::equal_to(goal),
        };
        let inverse = demand.through(op, side, other);
        for value in (-45..45).chain([chosen, number(random)]) {
            let Some(result) = exact(op, side, value, other) else {
                continue;
            };
            let place = || format!("{demand:?} {op:?} {side:?} {value} {other}");
            match inverse {
                Inverse::Impossible => assert!(!demand.admits(result), "{}", place()),
                Inverse::Exactly(inner) => {
                    assert_eq!(inner.admits(value), demand.admits(result), "{}", place())
                }
                Inverse::Unknown => {}
            }
            let (least, greatest) = reach(op, side, other).unwrap_or((i32::MIN, i32::MAX));
            assert!((least..=greatest).contains(&result), "{}", place());
        }
    });
}
