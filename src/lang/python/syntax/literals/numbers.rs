//! Number tokens. A sign is an operator, so none of these takes a negative value.

use num_bigint::BigUint;

/// Hex always wins above this, and CPython refuses very long decimals.
const DECIMAL_BITS: u64 = 128;

pub fn int(value: &BigUint) -> String {
    if let Ok(small) = u32::try_from(value) {
        return small.to_string();
    }
    let hex = format!("{value:#x}");
    if value.bits() > DECIMAL_BITS {
        return hex;
    }
    shortest([value.to_string(), hex])
}

pub fn float(value: f64) -> String {
    real(value, ".")
}

pub fn imaginary(value: f64) -> String {
    real(value, "") + "j"
}

/// `point` ends a whole number.
fn real(value: f64, point: &str) -> String {
    if value.is_infinite() {
        return "2e308".into();
    }
    // Rust prints the fewest digits that read back as the same value.
    let scientific = format!("{value:e}");
    let (mantissa, exponent) = scientific.split_once('e').expect("`{:e}` has an exponent");
    let digits = mantissa.replace('.', "");
    let count = digits.len() as i32;
    let whole_digits = exponent.parse::<i32>().expect("an exponent is a number") + 1;
    let zeros = |count: i32| "0".repeat(count as usize);
    let positional = if whole_digits >= count {
        format!("{digits}{}{point}", zeros(whole_digits - count))
    } else if whole_digits > 0 {
        let (whole, fraction) = digits.split_at(whole_digits as usize);
        format!("{whole}.{fraction}")
    } else {
        format!(".{}{digits}", zeros(-whole_digits))
    };
    shortest([
        positional,
        format!("{digits}e{}", whole_digits - count),
        format!(".{digits}e{whole_digits}"),
    ])
}

fn shortest<const N: usize>(spellings: [String; N]) -> String {
    spellings
        .into_iter()
        .min_by_key(String::len)
        .expect("there is a spelling")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ints_are_hex_only_where_that_is_shorter() {
        assert_eq!(int(&255u32.into()), "255");
        assert_eq!(int(&999_999_999_999u64.into()), "999999999999");
        assert_eq!(int(&0xff_ffff_ffffu64.into()), "0xffffffffff");
    }

    #[test]
    fn floats_lose_every_needless_character() {
        let spellings = [
            "0.", "1.", "10.", "1e2", ".5", ".001", "1e-4", "12.5", "15e9", "2e308",
        ];
        for spelling in spellings {
            assert_eq!(float(spelling.parse().unwrap()), spelling);
        }
        assert_eq!([2.0, 0.5, 1e3].map(imaginary), ["2j", ".5j", "1e3j"]);
    }

    #[test]
    fn floats_read_back_exactly() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let value = f64::from_bits(random.u64(..f64::INFINITY.to_bits()));
            assert_eq!(float(value).parse(), Ok(value));
        }
    }
}
