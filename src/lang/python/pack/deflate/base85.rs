//! Packs a program as a raw deflate stream in base 85, which is printable ASCII on one line.

use super::super::{Packed, Program};
use super::{compress, estimate_bits, respelt, window};

/// None of them needs an escape.
pub const DIGITS: &[u8] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const MODULES: [&str; 2] = ["zlib", "base64"];

pub fn pack(program: &Program) -> Option<Packed> {
    let options = program.options;
    if options
        .local_modules
        .iter()
        .any(|it| MODULES.contains(&it.as_str()))
    {
        return None;
    }
    let payload = respelt(program, estimate_bits).swap_remove(0);
    let digits = compress::shortest(&payload, options.effort as usize, encode);
    let may_import = MODULES.iter().all(|name| program.ignores_global(name));
    let code = stub(may_import, &String::from_utf8(digits).ok()?, payload.len()).into();
    Some(Packed { code, payload })
}

pub fn estimate(code: &[u8]) -> usize {
    stub(true, "", code.len()).len() + (estimate_bits(code) as usize * 5).div_ceil(32)
}

fn stub(may_import: bool, digits: &str, payload_size: usize) -> String {
    let (import, zlib, base64) = match may_import {
        true => ("import zlib,base64;", "zlib", "base64"),
        false => ("", "__import__('zlib')", "__import__('base64')"),
    };
    let window = window(payload_size);
    format!("{import}exec({zlib}.decompress({base64}.b85decode('{digits}'),{window}))")
}

fn encode(bytes: &[u8]) -> Vec<u8> {
    let group = |group: &[u8]| {
        let mut padded = [0; 4];
        padded[..group.len()].copy_from_slice(group);
        let number = u32::from_be_bytes(padded);
        let places = (0..5).rev().take(group.len() + 1);
        places.map(move |place| DIGITS[(number / 85u32.pow(place) % 85) as usize])
    };
    bytes.chunks(4).flat_map(group).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn digits_are_those_of_b85encode() {
        assert_eq!(super::encode(b"print(1)"), b"aB^vGbSN<?");
        assert_eq!(super::encode(b"\xff\xff\xff\xff\xff"), b"|NsC0{{");
    }
}
