//! How each judge compares an output with the answer.

use std::borrow::Cow;
use std::collections::HashMap;

use regex::bytes::Regex;
use serde_json::Value;

use crate::core::source::UTF8_BOM;
use crate::host::hole::{JudgeName, Rules};

/// Where two texts first part, after what the judge ignores has gone from them.
pub struct Mismatch<'a> {
    pub expected: Cow<'a, [u8]>,
    pub actual: Cow<'a, [u8]>,
    pub expected_at: usize,
    pub actual_at: usize,
}

impl Mismatch<'_> {
    /// All that was printed is right, but more was expected.
    pub fn is_cut_short(&self) -> bool {
        self.actual_at == self.actual.len()
    }
}

pub fn mismatch<'a>(rules: &Rules, expected: &'a [u8], actual: &'a [u8]) -> Option<Mismatch<'a>> {
    if expected == actual {
        return None;
    }
    let judge = if rules.quine {
        JudgeName::Exact
    } else {
        rules.judge
    };
    let normal = |text: &'a [u8]| {
        let text = match judge {
            JudgeName::CodeGolf => Cow::Owned(trim_each_line(text)),
            JudgeName::Anarchy => {
                Cow::Owned(trim_end(&crlf_to_lf(text), |byte| is_space(byte) || byte == 0).to_vec())
            }
            _ => Cow::Borrowed(text),
        };
        match judge {
            // Kattis folds only ASCII, a token at a time.
            JudgeName::Tokens => text,
            _ if rules.ignore_case && !rules.quine => Cow::Owned(lower_case(&text)),
            _ => text,
        }
    };
    let (mut expected, actual) = (normal(expected), normal(actual));
    if let Some(separator) = &rules.any_order {
        expected = Cow::Owned(in_order_of(rules, &expected, &actual, separator));
    }
    let (expected_at, actual_at) = match judge {
        JudgeName::Tokens => {
            first_unequal(&expected, &actual, is_space, |a, b| same_token(rules, a, b))?
        }
        JudgeName::Arc => first_unequal(&expected, &actual, |byte| byte == b'\n', same_grid)?,
        _ if expected == actual => return None,
        _ => {
            let shared = expected
                .iter()
                .zip(actual.iter())
                .take_while(|(a, b)| a == b)
                .count();
            (shared, shared)
        }
    };
    Some(Mismatch {
        expected,
        actual,
        expected_at,
        actual_at,
    })
}

/// Names a difference that is hard to see, when it is the only one.
pub fn subtle_difference(expected: &[u8], actual: &[u8]) -> Option<String> {
    type Blur = fn(&[u8]) -> Vec<u8>;
    let blurs: [(&str, Blur); 5] = [
        ("a byte order mark (BOM)", |text| {
            text.strip_prefix(UTF8_BOM).unwrap_or(text).to_vec()
        }),
        ("line ends (CRLF against LF)", |text| {
            crlf_to_lf(text)
                .into_iter()
                .map(|byte| if byte == b'\r' { b'\n' } else { byte })
                .collect()
        }),
        ("trailing space", |text| {
            join_lines(text, |line| {
                let (body, end) = line.split_at(line.len() - usize::from(line.ends_with(b"\r")));
                [trim_end(body, |byte| matches!(byte, b' ' | b'\t')), end].concat()
            })
        }),
        ("trailing newlines", |text| {
            trim_end(text, |byte| matches!(byte, b'\n' | b'\r')).to_vec()
        }),
        ("upper and lower case", lower_case),
    ];
    if expected.starts_with(b"\xff\xfe") || expected.starts_with(b"\xfe\xff") {
        return Some("the answer has a UTF-16 byte order mark (BOM); save it as UTF-8".to_owned());
    }
    let alike = |used: &[bool; 5]| {
        let blurred = |text: &[u8]| {
            blurs
                .iter()
                .zip(used)
                .filter(|(_, used)| **used)
                .fold(text.to_vec(), |text, ((_, blur), _)| blur(&text))
        };
        blurred(expected) == blurred(actual)
    };
    let mut needed = [true; 5];
    if !alike(&needed) {
        return None;
    }
    for index in (0..needed.len()).rev() {
        needed[index] = false;
        needed[index] = !alike(&needed);
    }
    let names: Vec<&str> = blurs
        .iter()
        .zip(needed)
        .filter(|(_, needed)| *needed)
        .map(|((name, _), _)| *name)
        .collect();
    (!names.is_empty()).then(|| format!("the output differs only in {}", names.join(" and ")))
}

fn lower_case(text: &[u8]) -> Vec<u8> {
    let mut lower = Vec::with_capacity(text.len());
    for chunk in text.utf8_chunks() {
        // A character at a time, so that a final sigma folds as any other does.
        let folded = chunk.valid().chars().flat_map(char::to_lowercase);
        lower.extend(folded.collect::<String>().replace('ς', "σ").bytes());
        lower.extend(chunk.invalid());
    }
    lower
}

/// The answer with its items in the places where the output has them, and the rest in between.
fn in_order_of(rules: &Rules, expected: &[u8], actual: &[u8], separator: &str) -> Vec<u8> {
    let is_tokens = rules.judge == JudgeName::Tokens;
    let gap = Regex::new(&regex::escape(separator)).expect("it is escaped");
    // What ends an output is not part of its last item, and stays where it is.
    let body =
        |text: &[u8]| trim_end(text, |byte| byte == b'\n' || is_tokens && is_space(byte)).len();
    let key = |item: &[u8]| match is_tokens {
        true => {
            let tokens = item
                .split(|&byte| is_space(byte))
                .filter(|token| !token.is_empty());
            let joined = tokens.collect::<Vec<_>>().join(&b' ');
            if rules.ignore_case {
                joined.to_ascii_lowercase()
            } else {
                joined
            }
        }
        false => item.to_vec(),
    };
    let items_of = |text| -> Vec<&[u8]> {
        let items = gap.split(text);
        items
            .filter(|item| !is_tokens || !item.trim_ascii().is_empty())
            .collect()
    };
    let (items, ending) = expected.split_at(body(expected));
    let items = items_of(items);
    let mut unused: HashMap<Vec<u8>, Vec<usize>> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        unused.entry(key(item)).or_default().push(index);
    }
    let printed = items_of(&actual[..body(actual)]);
    let placed: Vec<Option<usize>> = (printed.iter().take(items.len()))
        .map(|item| unused.get_mut(&key(item))?.pop())
        .collect();
    let mut rest: Vec<usize> = unused.into_values().flatten().collect();
    rest.sort_unstable_by(|a, b| b.cmp(a));
    let order =
        (0..items.len()).filter_map(|at| placed.get(at).copied().flatten().or_else(|| rest.pop()));
    let ordered: Vec<&[u8]> = order.map(|index| items[index]).collect();
    [&ordered.join(separator.as_bytes()), ending].concat()
}

/// C's `isspace`, which has the vertical tab that Rust's lacks.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn trim_end(text: &[u8], is_trimmed: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text
        .iter()
        .rposition(|&byte| !is_trimmed(byte))
        .map_or(0, |last| last + 1)]
}

fn join_lines<'a, Line: AsRef<[u8]>>(text: &'a [u8], change: impl Fn(&'a [u8]) -> Line) -> Vec<u8> {
    let mut joined = Vec::with_capacity(text.len() + 1);
    for line in text.split(|&byte| byte == b'\n') {
        joined.extend(change(line).as_ref());
        joined.push(b'\n');
    }
    joined.pop();
    joined
}

fn trim_each_line(text: &[u8]) -> Vec<u8> {
    join_lines(trim_end(text, is_space), |line| trim_end(line, is_space))
}

fn crlf_to_lf(text: &[u8]) -> Vec<u8> {
    (0..text.len())
        .filter(|&at| !text[at..].starts_with(b"\r\n"))
        .map(|at| text[at])
        .collect()
}

/// The offsets of the first pieces that differ; a text's length where it has run out.
fn first_unequal(
    expected: &[u8],
    actual: &[u8],
    is_gap: fn(u8) -> bool,
    same: impl Fn(&[u8], &[u8]) -> bool,
) -> Option<(usize, usize)> {
    fn pieces(text: &[u8], is_gap: fn(u8) -> bool) -> impl Iterator<Item = &[u8]> {
        text.split(move |&byte| is_gap(byte))
            .filter(|piece| !piece.is_empty())
    }
    let offset = |text: &[u8], piece: Option<&[u8]>| {
        piece.map_or(text.len(), |piece| {
            piece.as_ptr().addr() - text.as_ptr().addr()
        })
    };
    let (mut wanted, mut got) = (pieces(expected, is_gap), pieces(actual, is_gap));
    loop {
        match (wanted.next(), got.next()) {
            (None, None) => return None,
            (Some(a), Some(b)) if same(a, b) => {}
            (a, b) => return Some((offset(expected, a), offset(actual, b))),
        }
    }
}

fn same_token(rules: &Rules, expected: &[u8], actual: &[u8]) -> bool {
    let number = |token| {
        std::str::from_utf8(token)
            .ok()?
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
    };
    match rules.float_tolerance.zip(number(expected)) {
        Some((tolerance, expected)) => number(actual)
            .is_some_and(|actual| (expected - actual).abs() <= tolerance * expected.abs().max(1.0)),
        None if rules.ignore_case => expected.eq_ignore_ascii_case(actual),
        None => expected == actual,
    }
}

/// How many of a task's grids, one a line, are right.
pub fn grids_right(expected: &[u8], actual: &[u8]) -> usize {
    let lines = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n');
    let pairs = lines(expected).zip(lines(actual));
    pairs
        .filter(|(expected, actual)| same_grid(expected, actual))
        .count()
}

/// As numbers: `true` and `1.0` both stand for 1. The championship refuses any minus sign.
fn same_grid(expected: &[u8], actual: &[u8]) -> bool {
    fn same(expected: &Value, actual: &Value) -> bool {
        let number = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from));
        match (expected, actual) {
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
            }
            _ => number(expected).is_some_and(|expected| number(actual) == Some(expected)),
        }
    }
    let parse = |text| serde_json::from_slice::<Value>(text).ok();
    let has_stray_minus = actual.contains(&b'-') && !expected.contains(&b'-');
    expected == actual
        || !has_stray_minus
            && parse(expected)
                .zip(parse(actual))
                .is_some_and(|(expected, actual)| same(&expected, &actual))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn judges(rules: Rules, answer: &str, accepted: &[&str], refused: &[&str]) {
        for output in accepted.iter().chain(refused) {
            assert_eq!(
                mismatch(&rules, answer.as_bytes(), output.as_bytes()).is_none(),
                accepted.contains(output),
                "{output:?}"
            );
        }
    }

    #[test]
    fn exact() {
        judges(
            Rules::of(JudgeName::Exact),
            "a\n",
            &["a\n"],
            &["a", "a\r\n", "a \n", "A\n", "a\n\n"],
        );
    }

    #[test]
    fn code_golf() {
        judges(
            Rules::of(JudgeName::CodeGolf),
            "a\n\nb\n",
            &["a\n\nb", "a \t\x0b\x0c\r\n \nb \n \n"],
            &[" a\n\nb", "a\nb", "\na\n\nb", "a\n\nb\0"],
        );
    }

    #[test]
    fn anarchy() {
        judges(
            Rules::of(JudgeName::Anarchy),
            "a\r\nb\r\n",
            &["a\nb", "a\r\nb \t\n\0\n"],
            &["a \nb", "a\rb", " a\nb"],
        );
    }

    #[test]
    fn tokens() {
        judges(
            Rules::of(JudgeName::Tokens),
            "Yes 1.0\n",
            &[" yES\n\n1.0"],
            &["Yes 1", "Yes1.0", "Yes 1.0 x", "Yes"],
        );
        let tolerant = Rules {
            float_tolerance: Some(0.01),
            ..Rules::of(JudgeName::Tokens)
        };
        judges(
            tolerant,
            "0 1000 nan",
            &[".009 1009 NaN", "-1e-3 1e3 nan"],
            &["0.02 1000 nan", "0 1011 nan", "nan 1000 nan", "0 inf nan"],
        );
    }

    #[test]
    fn ignoring_case() {
        let of = |judge, ignore_case| Rules {
            ignore_case,
            ..Rules::of(judge)
        };
        judges(
            of(JudgeName::CodeGolf, true),
            "#fF É\n",
            &["#Ff é "],
            &["#ff e"],
        );
        judges(of(JudgeName::Exact, true), "aς\n", &["AΣ\n"], &["AΣ"]);
        judges(of(JudgeName::Tokens, false), "Yes", &[" Yes\n"], &["yes"]);
    }

    #[test]
    fn any_order() {
        let of = |judge, separator: &str| Rules {
            any_order: Some(separator.into()),
            ..Rules::of(judge)
        };
        judges(
            of(JudgeName::Exact, "\n"),
            "a\nb\na\n",
            &["b\na\na\n", "a\na\nb\n"],
            &[
                "b\na\na",
                "a\nb\nb\n",
                "a\nb\n",
                "a\n\nb\na",
                "b\na\na\na\n",
                "",
            ],
        );
        judges(
            of(JudgeName::CodeGolf, "\n\n"),
            "a\nb\n\nc\n",
            &["c \n\na\nb\n\n"],
            &["c\n\nb\na", "c\na\nb", "c\n\n\na\nb"],
        );
        judges(
            of(JudgeName::Exact, " "),
            "1 2\n",
            &["2 1\n"],
            &["2\n 1", "2 1 \n"],
        );
        judges(
            of(JudgeName::Tokens, "\n"),
            "a 1\nb 2\n",
            &["B  2\n\n a 1"],
            &["b 1\na 2", "2 b\n1 a"],
        );
    }

    #[test]
    fn arc() {
        judges(
            Rules::of(JudgeName::Arc),
            "[[1,0]]\n",
            &["[[true,false]]\n", "[[1.0,0.0]]\n"],
            &[
                "[[1.0,-0.0]]\n",
                "[[\"1\",0]]\n",
                "[1,0]\n",
                "[[1]]\n",
                "null\n",
                "",
            ],
        );
    }

    #[test]
    fn a_difference_that_is_hard_to_see_is_named() {
        let named = |actual: &str| {
            subtle_difference(b"a\nb\n", actual.as_bytes())
                .map(|text| text.replace("the output differs only in ", ""))
        };
        assert_eq!(named("a\r\nb\r\n").unwrap(), "line ends (CRLF against LF)");
        assert_eq!(named("\u{feff}a\nb\n").unwrap(), "a byte order mark (BOM)");
        assert_eq!(named("a \nb\n").unwrap(), "trailing space");
        assert_eq!(
            named("A\nb").unwrap(),
            "trailing newlines and upper and lower case"
        );
        assert_eq!(named("a\nc\n"), None);
    }
}
