//! Python's integers, strings and indexing, for [`crate::core::find`].

pub use super::rename::is_keyword;
use super::syntax::literals::{self, Within};
use crate::core::find::{Arithmetic, Cell, Dialect, Index, Key, Op, Piece, Prec, Table, Variable};

pub struct Python;

fn string(text: &str) -> String {
    let codes: Vec<_> = text.chars().map(u32::from).collect();
    literals::string(&codes, Within::default()).expect("only an f-string can fail to hold text")
}

fn bytes(data: &[u8]) -> String {
    literals::bytes(data, Within::default()).expect("only an f-string can fail to hold bytes")
}

fn literal(cell: &Cell) -> String {
    match cell {
        Cell::Int(value) => value.to_string(),
        Cell::Text(text) => string(text),
    }
}

fn shortest(texts: impl IntoIterator<Item = String>) -> Option<String> {
    texts.into_iter().min_by_key(String::len)
}

fn only_letter(text: &str) -> Option<char> {
    text.parse().ok()
}

/// `+offset` or `-offset`, or nothing for 0.
fn plus(offset: i64) -> String {
    if offset == 0 {
        String::new()
    } else {
        format!("{offset:+}")
    }
}

fn look_up_numbers(slots: &[Option<i64>], index: &Index) -> Vec<String> {
    let (index, from_the_start) = (&index.piece, !index.may_be_negative);
    let known = || slots.iter().flatten().copied();
    let (least, greatest) = (known().min().unwrap_or(0), known().max().unwrap_or(0));
    let at = &index.text;
    let mut found = Vec::new();
    let mut encode = |code: &dyn Fn(i64) -> i64, decoder: String| {
        let codes = slots
            .iter()
            .map(|slot| char::from_u32(slot.map_or(32, code).try_into().ok()?));
        if let Some(text) = codes.collect::<Option<String>>() {
            found.push(match text.is_ascii() {
                true => format!("{}[{at}]{decoder}", bytes(text.as_bytes())),
                false => format!("ord({}[{at}]){decoder}", string(&text)),
            });
        }
    };
    // A printable form comes first, so that it wins a tie.
    if least >= 0 && greatest < 95 {
        let modulus = greatest + 1;
        encode(
            &|value| value + (47 - value).div_euclid(modulus).max(0) * modulus,
            format!("%{modulus}"),
        );
    }
    for offset in [48 - least, 35 - least, 1 - least, 0] {
        encode(&|value| value + offset, plus(-offset));
    }
    let radix = greatest - least + 1;
    if radix < 16 && from_the_start {
        let digits = slots
            .iter()
            .rev()
            .map(|slot| slot.map_or(0, |value| value - least) as u8);
        let digits: Vec<_> = digits.collect();
        let number = num_bigint::BigUint::from_radix_be(&digits, radix.max(2) as u32);
        let power = format!("{radix}**{}", index.at(Prec::Unary));
        let spell = |number| format!("{}//{power}%{radix}{}", literals::int(&number), plus(least));
        found.extend(number.map(spell));
    }
    found
}

/// `'ab'[i::2]`, where a slice takes every so many letters from the index on.
fn interleaved(slots: &[Option<&str>], step: usize) -> Option<String> {
    let mut letters = Vec::new();
    let mut shortest_end = usize::MAX;
    for (start, word) in slots.iter().enumerate() {
        let Some(word) = word else { continue };
        for (place, letter) in (start..).step_by(step).zip(word.chars()) {
            letters.resize(letters.len().max(place + 1), None);
            if *letters[place].get_or_insert(letter) != letter {
                return None;
            }
        }
        shortest_end = shortest_end.min(start + step * word.chars().count());
    }
    let letters = (letters.len() <= shortest_end).then_some(letters)?;
    Some(
        letters
            .into_iter()
            .map(|letter| letter.unwrap_or(' '))
            .collect(),
    )
}

fn look_up_text(slots: &[Option<&str>], index: &Index) -> Vec<String> {
    let (index, from_the_start) = (&index.piece, !index.may_be_negative);
    let (at, mut found) = (&index.text, Vec::new());
    let words = || slots.iter().flatten();
    if words().all(|word| only_letter(word).is_some()) {
        let letters: String = slots.iter().map(|slot| slot.unwrap_or(" ")).collect();
        found.push(format!("{}[{at}]", string(&letters)));
    }
    let filled = |filler| {
        slots
            .iter()
            .map(|slot| slot.unwrap_or(filler))
            .collect::<Vec<_>>()
    };
    let is_space = |letter: char| letter.is_whitespace() || letter.is_control();
    if words().all(|word| !word.is_empty() && !word.contains(is_space)) {
        found.push(format!("{}.split()[{at}]", string(&filled("_").join(" "))));
    }
    if let Some(mark) = ["|", "#", "~", "@"]
        .into_iter()
        .find(|mark| words().all(|word| !word.contains(mark)))
    {
        found.push(format!(
            "{}.split('{mark}')[{at}]",
            string(&filled("").join(mark))
        ));
    }
    if !from_the_start {
        return found;
    }
    for step in 1..=slots.len() {
        let step_text = if step > 1 {
            format!(":{step}")
        } else {
            String::new()
        };
        found.extend(
            interleaved(slots, step).map(|text| format!("{}[{at}:{step_text}]", string(&text))),
        );
    }
    if let Some(word) = words().find(|word| !word.is_empty()) {
        let unit = slots.get(1).copied().flatten().unwrap_or(word);
        let repeats = |(times, slot): (usize, &Option<&str>)| {
            slot.is_none_or(|slot| slot == unit.repeat(times))
        };
        if slots.iter().enumerate().all(repeats) {
            found.push(format!("{}*{}", index.at(Prec::Term), string(unit)));
        }
        if slots[0] == Some(word) && slots[1..].iter().flatten().all(|rest| rest.is_empty()) {
            found.push(format!(
                "{}[{}*{}:]",
                string(word),
                index.at(Prec::Term),
                word.chars().count()
            ));
        }
    }
    found
}

/// `'..'.find(c)`, with each key at the place that is its goal.
fn find_in_string(name: &str, keys: &[&str], goal: &[i32]) -> Option<String> {
    let mut letters = Vec::new();
    for (key, goal) in keys
        .iter()
        .zip(goal)
        .filter(|(_, goal)| (0..99).contains(*goal))
    {
        for (place, letter) in (*goal as usize..).zip(key.chars()) {
            letters.resize(letters.len().max(place + 1), '~');
            letters[place] = letter;
        }
    }
    let text: String = letters.into_iter().collect();
    let place = |key: &str| {
        text.find(key)
            .map_or(-1, |at| text[..at].chars().count() as i32)
    };
    let holds = keys.iter().zip(goal).all(|(key, goal)| place(key) == *goal);
    holds.then(|| format!("{}.find({name})", string(&text)))
}

/// Answers that test a string itself, and no number got from it.
fn on_strings(name: &str, keys: &[&str], goal: &[i32]) -> Vec<String> {
    let mut found = Vec::from_iter(find_in_string(name, keys, goal));
    let offset = goal.iter().min().map_or(0, |least| i64::from(*least) + 1);
    let moved = goal
        .iter()
        .map(|value| i32::try_from(i64::from(*value) - offset).ok());
    let moved = moved.collect::<Option<Vec<_>>>();
    found.extend(
        moved
            .and_then(|goal| find_in_string(name, keys, &goal))
            .map(|text| text + &plus(offset)),
    );
    if goal.iter().any(|value| !matches!(value, 0 | 1)) {
        return found;
    }
    let with = |wanted| {
        keys.iter()
            .zip(goal)
            .filter(move |(_, goal)| **goal == wanted)
            .map(|(key, _)| *key)
    };
    for (wanted, within, sign) in [(1, " in", '<'), (0, " not in", '>')] {
        let text: String = with(wanted).collect();
        if with(1 - wanted).all(|key| !text.contains(key)) {
            found.push(format!("{name}{within}{}", string(&text)));
        }
        let (low, high) = (with(wanted).max(), with(1 - wanted).min());
        if let Some((low, high)) = low.zip(high).filter(|(low, high)| low < high) {
            let mut prefixes = high
                .char_indices()
                .map(|(at, letter)| &high[..at + letter.len_utf8()]);
            let bound = prefixes.find(|prefix| *prefix > low).unwrap_or(high);
            let bound = if sign == '<' || bound < high {
                bound
            } else {
                low
            };
            found.push(format!("{name}{sign}{}", string(bound)));
        }
    }
    found
}

impl Dialect for Python {
    fn arithmetic(&self) -> Arithmetic {
        use Op::*;
        let operators = vec![
            (Power, "**"),
            (Negate, "-"),
            (Invert, "~"),
            (Multiply, "*"),
            (Modulo, "%"),
            (Divide, "//"),
            (Add, "+"),
            (Subtract, "-"),
            (ShiftLeft, "<<"),
            (ShiftRight, ">>"),
            (BitAnd, "&"),
            (BitXor, "^"),
            (BitOr, "|"),
            (Less, "<"),
            (AtMost, "<="),
            (Equal, "=="),
            (Unequal, "!="),
            (And, "and"),
            (Or, "or"),
        ];
        Arithmetic {
            operators,
            range: None,
            widest_shift: i32::MAX,
            truth_is_a_number: true,
        }
    }

    fn keys(&self, variable: &Variable) -> Vec<Key> {
        let name = &variable.name;
        let Some(words) = variable.texts() else {
            let values = variable
                .ints()
                .into_iter()
                .flatten()
                .map(i64::from)
                .collect();
            return vec![Key {
                piece: Piece::new(name, Prec::Atom),
                values,
            }];
        };
        let mut keys = Vec::new();
        let mut add = |text: String, value: &dyn Fn(&str) -> Option<i64>| {
            let values: Option<_> = words.iter().map(|word| value(word)).collect();
            keys.extend(values.map(|values| Key {
                piece: Piece::new(text, Prec::Atom),
                values,
            }));
        };
        let code = |letter: Option<char>| letter.map(|letter| u32::from(letter).into());
        let in_base = |word: &str, base| {
            let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric());
            i64::from_str_radix(word, base).ok().filter(|_| is_plain)
        };
        add(format!("ord({name})"), &|word| code(only_letter(word)));
        add(format!("int({name})"), &|word| in_base(word, 10));
        if words.iter().any(|word| only_letter(word).is_none()) {
            add(format!("len({name})"), &|word| {
                Some(word.chars().count() as i64)
            });
            for place in 0..10 {
                add(format!("ord({name}[{place}])"), &|word| {
                    code(word.chars().nth(place))
                });
            }
            for place in 1..4 {
                add(format!("ord({name}[-{place}])"), &|word| {
                    code(word.chars().nth_back(place - 1))
                });
            }
            add(format!("ord(max({name}))"), &|word| {
                code(word.chars().max())
            });
            add(format!("ord(min({name}))"), &|word| {
                code(word.chars().min())
            });
            add(format!("sum({name}.encode())"), &|word| {
                Some(word.bytes().map(i64::from).sum())
            });
            add(format!("int({name}[:4],36)"), &|word| {
                in_base(word.get(..word.len().min(4))?, 36)
            });
        }
        for base in [36, 35] {
            add(format!("int({name},{base})"), &|word| in_base(word, base));
        }
        keys
    }

    fn indexes_from_the_end(&self) -> bool {
        true
    }

    fn look_up(&self, _: &Table, slots: &[Option<&Cell>], index: &Index) -> Option<String> {
        let items: Vec<_> = slots
            .iter()
            .map(|slot| slot.map_or("0".into(), literal))
            .collect();
        let listed = format!("[{}][{}]", items.join(","), index.piece.text);
        let packed = if slots.iter().flatten().all(|cell| cell.as_int().is_some()) {
            let slots: Vec<_> = slots
                .iter()
                .map(|slot| Some((*slot)?.as_int()?.into()))
                .collect();
            look_up_numbers(&slots, index)
        } else {
            let slots: Vec<_> = slots.iter().map(|slot| (*slot)?.as_text()).collect();
            look_up_text(&slots, index)
        };
        shortest([listed].into_iter().chain(packed))
    }

    fn plain_answers(&self, table: &Table) -> Vec<String> {
        if table.goal.iter().all(|cell| *cell == table.goal[0]) {
            return vec![literal(&table.goal[0])];
        }
        let each = |cell: &dyn Fn(&Variable) -> String| {
            table
                .variables
                .iter()
                .map(cell)
                .collect::<Vec<_>>()
                .join(",")
        };
        let pairs = (0..table.rows()).map(|row| {
            let key = each(&|variable| literal(&variable.values[row]));
            let value = table.goal.get(row).map_or("0".into(), literal);
            match table.variables.len() {
                1 => format!("{key}:{value}"),
                _ => format!("({key}):{value}"),
            }
        });
        let names = each(&|variable| variable.name.clone());
        let mut found = vec![format!(
            "{{{}}}[{names}]",
            pairs.collect::<Vec<_>>().join(",")
        )];
        let numbers: Option<Vec<_>> = table.goal.iter().map(Cell::as_int).collect();
        for variable in &table.variables {
            if variable.values.starts_with(&table.goal) {
                found.push(variable.name.clone());
            }
            if let Some((keys, goal)) = variable.texts().zip(numbers.as_ref()) {
                found.extend(on_strings(&variable.name, &keys, goal));
            }
        }
        found
    }
}

/// A program that prints `1` or `0` for each answer, by whether it is right in every row.
pub fn checker(table: &Table, answers: &[&str]) -> String {
    let list = |cells: &[Cell]| cells.iter().map(literal).collect::<Vec<_>>().join(",");
    let column =
        |variable: &Variable| format!("{}:[{}]", string(&variable.name), list(&variable.values));
    let columns: Vec<_> = table.variables.iter().map(column).collect();
    let answers: Vec<_> = answers.iter().map(|answer| string(answer)).collect();
    format!(
        "\
columns, goal = {{{}}}, [{}]
for answer in [{}]:
    try:
        values = [eval(answer, dict(zip(columns, row))) for row in zip(*columns.values())]
        print(int(all({}(value) == wanted for value, wanted in zip(values, goal))))
    except Exception:
        print(0)
",
        columns.join(","),
        list(&table.goal),
        answers.join(","),
        if table.is_truthy { "bool" } else { "" },
    )
}
