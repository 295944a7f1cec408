//! Loops over many 32-bit values at once, written so that they compile to vector instructions.

use super::demand::Demand;
use super::operator::{Op, Side};

/// How many values a caller should pass at most, so that they stay in the first cache.
pub const BATCH: usize = 512;
/// Slices are padded to a multiple of this.
pub const WIDTH: usize = 16;

/// Compiles a function for each width of vector, and picks one when it is called.
macro_rules! vectorised {
    ($(#[$doc:meta])* pub fn $name:ident($($arg:ident: $type:ty),* $(,)?) $body:block) => {
        $(#[$doc])*
        pub fn $name($($arg: $type),*) {
            #[inline(always)]
            fn portable($($arg: $type),*) $body

            #[cfg(target_arch = "x86_64")]
            {
                #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
                fn avx512($($arg: $type),*) {
                    portable($($arg),*)
                }
                #[target_feature(enable = "avx2")]
                fn avx2($($arg: $type),*) {
                    portable($($arg),*)
                }
                use std::arch::is_x86_feature_detected as has;
                if has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl") {
                    // SAFETY: the processor has these features.
                    return unsafe { avx512($($arg),*) };
                }
                if has!("avx2") {
                    // SAFETY: the processor has this feature.
                    return unsafe { avx2($($arg),*) };
                }
            }
            portable($($arg),*)
        }
    };
}

/// The nearest integer, which adding 1.5 * 2^52 leaves in the low bits.
#[inline(always)]
fn nearest(value: f64) -> i32 {
    (value + 6_755_399_441_055_744.0).to_bits() as i32
}

/// Rounds down. The reciprocal leaves the loop when `right` is fixed, and the half step keeps its
/// error from crossing a whole number.
#[inline(always)]
fn divide(left: i32, right: i32) -> i32 {
    let reciprocal = 1.0 / f64::from(right);
    nearest(f64::from(left) * reciprocal + (reciprocal.abs() * 0.5 - 0.5))
}

#[inline(always)]
fn quotient(left: i32, right: i32) -> i32 {
    let reciprocal = 1.0 / f64::from(right).abs();
    let size = nearest(f64::from(left).abs() * reciprocal + (reciprocal * 0.5 - 0.5));
    if left ^ right < 0 {
        size.wrapping_neg()
    } else {
        size
    }
}

#[inline(always)]
fn power(base: i32, exponent: i32) -> (i32, bool) {
    // Beyond this, only the powers of -1, 0 and 1 fit.
    let small = if exponent > 31 {
        30 + (exponent & 1)
    } else {
        exponent
    };
    let (mut value, mut square) = (1.0, f64::from(base));
    for bit in 0..5 {
        value *= if small >> bit & 1 == 1 { square } else { 1.0 };
        square *= square;
    }
    let fits = (value.abs() <= f64::from(i32::MAX)) & ((exponent <= 31) | (value.abs() <= 1.0));
    or_junk(nearest(value), fits & (exponent >= 0), base ^ exponent)
}

/// Scatters errors, so that they seldom look like a goal.
#[inline(always)]
fn or_junk(value: i32, is_valid: bool, seed: i32) -> (i32, bool) {
    (if is_valid { value } else { seed ^ 0x5bd1_e995 }, is_valid)
}

/// Runs `$each!(f)`, where `f(left, right)` is the operator's value and whether it is right.
macro_rules! with_operator {
    ($op:expr, $each:ident) => {{
        let divides = |a: i32, b: i32| (b != 0) & ((a != i32::MIN) | (b != -1));
        let rest = |a: i32, b: i32, times: i32| a.wrapping_sub(times.wrapping_mul(b));
        match $op {
            Op::Power => $each!(power),
            Op::Negate => $each!(|_, b: i32| (b.wrapping_neg(), b != i32::MIN)),
            Op::Invert => $each!(|_, b: i32| (!b, true)),
            Op::Multiply => $each!(|a: i32, b: i32| {
                let value = a.wrapping_mul(b);
                (
                    value,
                    i64::from(value) == i64::from(a).wrapping_mul(b.into()),
                )
            }),
            Op::Divide => $each!(|a, b| (divide(a, b), divides(a, b))),
            Op::Modulo => $each!(|a, b| (rest(a, b, divide(a, b)), divides(a, b))),
            Op::Quotient => $each!(|a, b| (quotient(a, b), divides(a, b))),
            Op::Remainder => $each!(|a, b| (rest(a, b, quotient(a, b)), divides(a, b))),
            Op::Add => $each!(|a: i32, b: i32| {
                let value = a.wrapping_add(b);
                (value, (a ^ value) & (b ^ value) >= 0)
            }),
            Op::Subtract => $each!(|a: i32, b: i32| {
                let value = a.wrapping_sub(b);
                (value, (a ^ b) & (a ^ value) >= 0)
            }),
            Op::ShiftLeft => $each!(|a: i32, b: i32| {
                let value = a << (b & 31);
                let fits = (b < 32) & (value >> (b & 31) == a) | (a == 0);
                or_junk(value, fits & (b >= 0), a ^ b)
            }),
            Op::ShiftRight => $each!(|a: i32, b: i32| or_junk(a >> b.clamp(0, 31), b >= 0, a ^ b)),
            Op::BitAnd => $each!(|a: i32, b: i32| (a & b, true)),
            Op::BitXor => $each!(|a: i32, b: i32| (a ^ b, true)),
            Op::BitOr => $each!(|a: i32, b: i32| (a | b, true)),
            Op::Less => $each!(|a: i32, b: i32| (i32::from(a < b), true)),
            Op::AtMost => $each!(|a: i32, b: i32| (i32::from(a <= b), true)),
            Op::Equal => $each!(|a: i32, b: i32| (i32::from(a == b), true)),
            Op::Unequal => $each!(|a: i32, b: i32| (i32::from(a != b), true)),
            Op::And => $each!(|a: i32, b: i32| (if a == 0 { a } else { b }, true)),
            Op::Or => $each!(|a: i32, b: i32| (if a == 0 { b } else { a }, true)),
        }
    }};
}

vectorised! {
    /// Puts each value on `side` of the operator, with `other` opposite. An error gives any value.
    pub fn apply(op: Op, side: Side, other: i32, values: &mut [i32]) {
        macro_rules! each {
            ($f:expr) => {
                match side {
                    Side::Left => values.iter_mut().for_each(|value| *value = $f(*value, other).0),
                    Side::Right => values.iter_mut().for_each(|value| *value = $f(other, *value).0),
                }
            };
        }
        with_operator!(op, each)
    }
}

vectorised! {
    /// Like [`apply`], but sets a fault for each error, and for each result that overflows.
    pub fn apply_checked(op: Op, side: Side, other: i32, values: &mut [i32], faults: &mut [i32]) {
        macro_rules! each {
            ($f:expr) => {
                match side {
                    Side::Left => each!(value, $f(*value, other)),
                    Side::Right => each!(value, $f(other, *value)),
                }
            };
            ($value:ident, $call:expr) => {
                for ($value, fault) in values.iter_mut().zip(faults) {
                    let (result, is_valid) = $call;
                    *$value = result;
                    *fault |= i32::from(!is_valid);
                }
            };
        }
        with_operator!(op, each)
    }
}

vectorised! {
    /// Sets a fault for each value that is out of range.
    pub fn confine(least: i32, greatest: i32, values: &[i32], faults: &mut [i32]) {
        for (value, fault) in values.iter().zip(faults) {
            *fault |= i32::from((*value < least) | (*value > greatest));
        }
    }
}

pub const FIRST_DIGEST: u64 = 0x243f_6a88_85a3_08d3;

#[inline(always)]
pub fn digest(digest: u64, value: i32) -> u64 {
    let mixed = (digest ^ u64::from(value.cast_unsigned())).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 32
}

vectorised! {
    pub fn digest_each(digests: &mut [u64], values: &[i32]) {
        for (sum, value) in digests.iter_mut().zip(values) {
            *sum = digest(*sum, *value);
        }
    }
}

vectorised! {
    /// Sets a flag to 1 for each value that meets the demand, and to 0 for the others.
    pub fn test(demand: Demand, values: &[i32], flags: &mut [u8]) {
        let pairs = flags.iter_mut().zip(values);
        match demand {
            Demand::Span { .. } => pairs.for_each(|(flag, value)| *flag = demand.admits(*value).into()),
            Demand::Bits { .. } => pairs.for_each(|(flag, value)| *flag = demand.admits(*value).into()),
        }
    }
}

/// Room for one batch.
#[repr(align(64))]
pub struct Lanes {
    values: [i32; BATCH],
    flags: [u8; BATCH],
    count: usize,
}

impl Lanes {
    pub fn new() -> Self {
        Self {
            values: [0; BATCH],
            flags: [0; BATCH],
            count: 0,
        }
    }

    #[inline]
    pub fn load(&mut self, values: &[i32]) {
        self.count = values.len();
        self.values[..values.len()].copy_from_slice(values);
    }

    /// Makes it hold `count` values, which the caller fills in.
    #[inline]
    pub fn resize(&mut self, count: usize) -> &mut [i32] {
        self.count = count;
        &mut self.values[..count]
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// With the padding.
    #[inline]
    pub fn values(&mut self) -> &mut [i32] {
        &mut self.values[..self.count.next_multiple_of(WIDTH)]
    }

    /// Calls `visit` with the place of each value that meets the demand.
    #[inline]
    pub fn each_meeting(&mut self, demand: Demand, mut visit: impl FnMut(usize)) {
        let padded = self.count.next_multiple_of(WIDTH);
        test(demand, &self.values[..padded], &mut self.flags[..padded]);
        for (start, flags) in (0..self.count)
            .step_by(64)
            .zip(self.flags.as_chunks::<64>().0)
        {
            let mut bits = 0;
            for (index, eight) in flags.as_chunks::<8>().0.iter().enumerate() {
                let gathered = u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080);
                bits |= gathered >> 56 << (8 * index);
            }
            bits &= u64::MAX >> 64usize.saturating_sub(self.count - start);
            while bits != 0 {
                visit(start + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }
}
