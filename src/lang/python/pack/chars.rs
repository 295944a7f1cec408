//! Packs two or three bytes into each character, for judges that count characters.

use super::{Packed, literal};
use crate::core::source::Score;

/// Reads the code as UTF-16.
pub fn two_to_one(code: &[u8]) -> Option<Packed> {
    // A blank first line pairs the bytes differently, which can avoid a surrogate.
    [&b""[..], b"\n"].into_iter().find_map(|start| {
        let payload = padded([start, code].concat(), 2);
        let units: Vec<u16> = payload
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u16::from_le_bytes)
            .collect();
        let text = literal::shortest(String::from_utf16(&units).ok()?.as_bytes());
        Some(Packed {
            code: [b"exec(bytes(", &text[..], b",'u16')[2:])"].concat(),
            payload,
        })
    })
}

/// Three moduli whose product is just under the number of code points, in every order.
const MODULI: [&str; 6] = ["efg", "egf", "feg", "fge", "gef", "gfe"];

/// How a remainder, which is at most 102, becomes a byte.
#[derive(Clone, Copy)]
enum Shift {
    Add(u8),
    /// `^63` reaches newlines but no capitals, and `^106` reaches all of ordinary source.
    Xor(u8),
}

impl Shift {
    fn remainder_for(self, byte: u8) -> Option<u8> {
        match self {
            Self::Add(offset) => byte.checked_sub(offset),
            Self::Xor(mask) => Some(byte ^ mask),
        }
    }

    fn spelling(self) -> String {
        match self {
            Self::Add(offset) => format!("+{offset}"),
            Self::Xor(mask) => format!("^{mask}"),
        }
    }
}

/// Each character's remainders by three moduli are three bytes.
pub fn three_to_one(code: &[u8]) -> Option<Packed> {
    let payload = padded(code.to_vec(), 3);
    let mut alphabet = payload.clone();
    alphabet.sort_unstable();
    alphabet.dedup();
    let reaches = |shift: &Shift| {
        alphabet.iter().all(|&byte| {
            shift
                .remainder_for(byte)
                .is_some_and(|remainder| remainder < b'g')
        })
    };
    let mut shifts: Vec<Shift> = (0..128)
        .flat_map(|n| [Shift::Add(n), Shift::Xor(n)])
        .filter(reaches)
        .collect();
    shifts.sort_by_key(|shift| shift.spelling().len());
    let mut best: Option<(usize, Vec<u8>)> = None;
    for (shift, moduli) in shifts
        .into_iter()
        .flat_map(|shift| MODULI.map(|moduli| (shift, moduli)))
    {
        let start = format!("exec(bytes(ord(c)%i{}for c in", shift.spelling());
        let end = format!("for i in b'{moduli}'))");
        let least = start.len() + 2 + payload.len() / 3 + end.len();
        if best.as_ref().is_some_and(|(size, _)| *size <= least) {
            break;
        }
        if let Some(text) = encoded(&payload, shift, moduli) {
            let code = [start.as_bytes(), &text, end.as_bytes()].concat();
            best = best
                .into_iter()
                .chain([(Score::Chars.of(&code), code)])
                .min_by_key(|(size, _)| *size);
        }
    }
    best.map(|(_, code)| Packed { code, payload })
}

/// The literal that holds the payload.
fn encoded(payload: &[u8], shift: Shift, moduli: &str) -> Option<Vec<u8>> {
    let product: u32 = moduli.bytes().map(u32::from).product();
    // Each is 1 by its own modulus and 0 by the others.
    let units: Vec<u32> = moduli
        .bytes()
        .map(u32::from)
        .map(|modulus| {
            (0..product)
                .step_by((product / modulus) as usize)
                .find(|n| n % modulus == 1)
        })
        .collect::<Option<_>>()?;
    let mut literal = String::from("'");
    for triple in payload.chunks(3) {
        let mut point = 0;
        for ((&byte, modulus), unit) in triple.iter().zip(moduli.bytes()).zip(&units) {
            point += u32::from(
                shift
                    .remainder_for(byte)
                    .filter(|&remainder| remainder < modulus)?,
            ) * unit;
        }
        point %= product;
        // The same remainders come round again, far from ASCII's quotes and controls.
        match char::from_u32(if point < 128 { point + product } else { point }) {
            Some(character) => literal.push(character),
            None => literal += &format!("\\u{point:x}"),
        }
    }
    Some((literal + "'").into_bytes())
}

fn padded(mut code: Vec<u8>, multiple: usize) -> Vec<u8> {
    code.resize(code.len().next_multiple_of(multiple), b' ');
    code
}
