//! Rust's typed integers and indexing, for [`crate::core::find`].

use std::fmt;

use crate::core::find::{Arithmetic, Cell, Dialect, Index, Key, Op, Piece, Prec, Table, Variable};

/// The type of every number in an answer. An overflow counts as an error, whatever the build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Integer {
    I8,
    I16,
    #[default]
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Usize,
}

impl fmt::Display for Integer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Only what must be escaped is.
fn quoted(text: &str, quote: char) -> String {
    let escape = |letter| match letter {
        '\r' => "\\r".into(),
        '\n' | '\t' if quote == '\'' => letter.escape_default().to_string(),
        '\0' => "\\0".into(),
        _ if letter == quote || letter == '\\' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    format!(
        "{quote}{}{quote}",
        text.chars().map(escape).collect::<String>()
    )
}

/// Text that is one letter in every row is a `char`.
fn are_letters<'a>(mut cells: impl Iterator<Item = &'a Cell>) -> bool {
    cells.all(|cell| {
        cell.as_text()
            .is_some_and(|text| text.parse::<char>().is_ok())
    })
}

fn literal(cell: &Cell, is_letter: bool) -> String {
    match cell {
        Cell::Int(value) => value.to_string(),
        Cell::Text(text) => quoted(text, if is_letter { '\'' } else { '"' }),
    }
}

fn input(variable: &Variable, row: usize) -> String {
    literal(&variable.values[row], are_letters(variable.values.iter()))
}

/// A goal that is text is always a `&str`.
fn result(table: &Table, cell: &Cell) -> String {
    match cell.as_int() {
        Some(value) if table.is_truthy => if value == 0 { "0>1" } else { "1>0" }.into(),
        _ => literal(cell, false),
    }
}

impl Integer {
    fn bits(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::I32 | Self::U32 => 32,
            Self::I64 | Self::U64 | Self::Usize => 64,
        }
    }

    fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// `text`, which is of type `from`, as this type.
    fn cast(self, text: String, from: Option<Self>) -> Piece {
        if from == Some(self) {
            return Piece::new(text, Prec::Atom);
        }
        let space = if text.ends_with([')', ']']) { "" } else { " " };
        Piece::new(format!("{text}{space}as {self}"), Prec::Cast)
    }

    /// A program that prints `1` or `0` for each answer, by whether it is right in every row.
    pub fn checker(self, table: &Table, answers: &[&str]) -> String {
        let type_of = |cells: &[Cell], may_be_letter| match cells[0] {
            Cell::Int(_) => self.to_string(),
            _ if may_be_letter && are_letters(cells.iter()) => "char".into(),
            _ => "&'static str".into(),
        };
        let each = |text: &dyn Fn(&Variable) -> String| {
            table.variables.iter().map(text).collect::<String>()
        };
        let names = each(&|variable| format!("{},", variable.name));
        let types = each(&|variable| type_of(&variable.values, true) + ",");
        let output = if table.is_truthy {
            "bool".into()
        } else {
            type_of(&table.goal, false)
        };
        let rows = (0..table.rows()).map(|row| {
            let goal = table
                .goal
                .get(row)
                .map(|cell| format!("Some({})", result(table, cell)));
            format!(
                "(({}),{}),",
                each(&|variable| input(variable, row) + ","),
                goal.unwrap_or("None".into())
            )
        });
        let rows: String = rows.collect();
        let answers: String = answers
            .iter()
            .map(|answer| format!("|({names})|{answer},"))
            .collect();
        format!(
            "\
#![allow(warnings)]
fn main() {{
    let _ = |({names}): ({types})| ();
    let answers: &[fn(({types})) -> {output}] = &[{answers}];
    let rows: &[(({types}), Option<{output}>)] = &[{rows}];
    for answer in answers {{
        let holds = || rows.iter().all(|(input, goal)| {{
            let value = answer(*input);
            goal.map_or(true, |goal| goal == value)
        }});
        println!(\"{{}}\", std::panic::catch_unwind(holds).unwrap_or(false) as u8);
    }}
}}
"
        )
    }
}

impl Dialect for Integer {
    fn arithmetic(&self) -> Arithmetic {
        use Op::*;
        let mut operators = vec![
            (Negate, "-"),
            (Invert, "!"),
            (Multiply, "*"),
            (Remainder, "%"),
            (Quotient, "/"),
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
        ];
        operators.retain(|(op, _)| self.is_signed() || !op.is_unary());
        let greatest = i64::MAX >> 63u32.saturating_sub(self.bits() - u32::from(self.is_signed()));
        Arithmetic {
            operators,
            range: Some((if self.is_signed() { !greatest } else { 0 }, greatest)),
            widest_shift: self.bits() as i32 - 1,
            truth_is_a_number: false,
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
        let (arithmetic, mut keys) = (self.arithmetic(), Vec::new());
        let mut add = |text, from, value: &dyn Fn(&str) -> Option<i64>| {
            let values = words
                .iter()
                .map(|word| value(word).filter(|value| arithmetic.holds(*value)));
            let values: Option<_> = values.collect();
            keys.extend(values.map(|values| Key {
                piece: self.cast(text, from),
                values,
            }));
        };
        if are_letters(variable.values.iter()) {
            add(name.clone(), None, &|word| {
                Some(u32::from(word.chars().next()?).into())
            });
            return keys;
        }
        add(format!("{name}.len()"), Some(Self::Usize), &|word| {
            Some(word.len() as i64)
        });
        for place in 0..10 {
            let text = format!("{name}.as_bytes()[{place}]");
            add(text, Some(Self::U8), &|word| {
                Some((*word.as_bytes().get(place)?).into())
            });
        }
        keys
    }

    fn indexes_from_the_end(&self) -> bool {
        false
    }

    fn look_up(&self, table: &Table, slots: &[Option<&Cell>], index: &Index) -> Option<String> {
        let at = match self {
            Self::Usize => index.piece.text.clone(),
            _ => Self::Usize.cast(index.piece.at(Prec::Cast), None).text,
        };
        let filler = if table.goal[0].as_int().is_some() {
            "0"
        } else {
            "\"\""
        };
        let items = slots
            .iter()
            .map(|slot| slot.map_or(filler.into(), |cell| literal(cell, false)));
        let test = if table.is_truthy { ">0" } else { "" };
        let listed = format!("[{}][{at}]{test}", items.collect::<Vec<_>>().join(","));
        let byte = |slot: &Option<&Cell>| match slot {
            None => Some(' '),
            Some(cell) => {
                Some(char::from(u8::try_from(cell.as_int()?).ok()?)).filter(char::is_ascii)
            }
        };
        let bytes = slots.iter().map(byte).collect::<Option<String>>();
        let packed = bytes.map(|bytes| format!("b{}[{at}]", quoted(&bytes, '"')));
        let packed = packed.map(|text| match table.is_truthy {
            true => text + test,
            false => self.cast(text, Some(Self::U8)).text,
        });
        [listed].into_iter().chain(packed).min_by_key(String::len)
    }

    fn plain_answers(&self, table: &Table) -> Vec<String> {
        let last = &table.goal[table.goal.len() - 1];
        if table.goal.iter().all(|cell| cell == last) {
            return vec![result(table, last)];
        }
        let tuple = |text: &dyn Fn(&Variable) -> String, alone: &str| match &table.variables[..] {
            [only] => format!("{alone}{}", text(only)),
            all => format!("({})", all.iter().map(text).collect::<Vec<_>>().join(",")),
        };
        let arms = table
            .goal
            .iter()
            .enumerate()
            .filter(|(_, cell)| *cell != last);
        let arms = arms.map(|(row, cell)| {
            format!(
                "{}=>{},",
                tuple(&|variable| input(variable, row), ""),
                result(table, cell)
            )
        });
        let names = tuple(&|variable| variable.name.clone(), " ");
        vec![format!(
            "match{names}{{{}_=>{}}}",
            arms.collect::<String>(),
            result(table, last)
        )]
    }

    /// `<` after a cast would start the arguments of a type.
    fn finish(&self, table: &Table, mut answer: String) -> String {
        let keys = table
            .variables
            .iter()
            .filter(|_| answer.contains("as "))
            .flat_map(|variable| self.keys(variable));
        for Key { piece, .. } in keys
            .filter(|key| key.piece.prec == Prec::Cast)
            .collect::<Vec<_>>()
        {
            answer = answer.replace(&format!("{}<", piece.text), &format!("({})<", piece.text));
        }
        answer
    }
}
