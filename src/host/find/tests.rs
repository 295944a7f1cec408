//! Seeded tables. The engine's own answers are checked, before any could be rejected.

use super::*;
use crate::core::find::{Arithmetic, Cell, Op, Piece, Prec, Variable};

fn limits(work: usize) -> Limits {
    Limits {
        deadline: None,
        work,
        memory: 1 << 28,
        longest: usize::MAX,
        largest_literal: None,
        wants_all: false,
        is_parallel: true,
    }
}

fn variable(name: &str, values: impl IntoIterator<Item = Cell>) -> Variable {
    Variable {
        name: name.into(),
        values: values.into_iter().collect(),
    }
}

/// Each best answer that the search had on its way.
fn bests(table: &Table, target: Target, limits: Limits) -> Vec<String> {
    let problem = Problem::new(table, target.dialect());
    let (mut finder, mut bests) = (Finder::new(&problem, limits), Vec::new());
    loop {
        bests.extend(finder.answers().map(String::from));
        if !finder.step() {
            bests.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
            bests.dedup();
            return bests;
        }
    }
}

#[track_caller]
fn assert_right(table: &Table, target: Target, answers: &[String]) {
    let answers: Vec<_> = answers.iter().map(String::as_str).collect();
    let verdicts = target.verdicts(&Toolchains::new(None, None), table, &answers);
    for (answer, is_right) in answers.iter().zip(verdicts.unwrap()) {
        assert!(is_right, "{answer} for {table:?}");
    }
}

/// A random formula, with its value in each row.
fn formula(
    random: &mut fastrand::Rng,
    arithmetic: &Arithmetic,
    variables: &[Variable],
    operators: usize,
) -> Option<(Piece, Vec<i32>)> {
    if operators == 0 {
        let (variable, literal) = (random.choice(variables)?, random.i32(1..=12));
        return Some(match random.bool() {
            true => (Piece::new(&variable.name, Prec::Atom), variable.ints()?),
            false => (
                Piece::number(literal.into()),
                vec![literal; variable.values.len()],
            ),
        });
    }
    let (op, _) = *random.choice(&arithmetic.operators)?;
    let on_left = if op.is_unary() {
        0
    } else {
        random.usize(..operators)
    };
    let (left, lefts) = formula(random, arithmetic, variables, on_left)?;
    let (right, rights) = formula(random, arithmetic, variables, operators - 1 - on_left)?;
    let is_left_out = op.prec() == Prec::Compare && !arithmetic.truth_is_a_number
        || op != Op::Power
            && !op.is_unary()
            && !(left.text.clone() + &right.text).contains(['x', 'y']);
    let apply = |(a, b): (i32, i32)| arithmetic.apply(op, a.into(), b.into())?.try_into().ok();
    let values: Option<_> = lefts.into_iter().zip(rights).map(apply).collect();
    Some((
        arithmetic.print(op, &left, &right),
        values.filter(|_| !is_left_out)?,
    ))
}

#[test]
fn no_answer_is_longer_than_the_formula_that_made_its_table() {
    let mut random = fastrand::Rng::with_seed(1);
    for target in [
        Target::Python,
        Target::Rust(Integer::I32),
        Target::Rust(Integer::U8),
    ] {
        let arithmetic = target.dialect().arithmetic();
        let least = if arithmetic.holds(-1) { -9 } else { 0 };
        let mut tried = 0;
        while tried < 30 {
            let rows = random.usize(6..12);
            let mut column = |name, greatest| {
                variable(
                    name,
                    (0..rows).map(|_| Cell::Int(random.i32(least..greatest))),
                )
            };
            let variables = [column("x", 60), column("y", 9)];
            let operators = random.usize(2..5);
            let Some((piece, values)) = formula(&mut random, &arithmetic, &variables, operators)
            else {
                continue;
            };
            if !(6..=9).contains(&piece.text.len())
                || values.iter().all(|value| *value == values[0])
            {
                continue;
            }
            tried += 1;
            let goal: Vec<_> = values
                .iter()
                .map(|value| Some(Cell::Int(*value)).filter(|_| random.u8(..9) > 0))
                .collect();
            let is_truthy = arithmetic.truth_is_a_number && random.u8(..4) == 0;
            let table = Table::new(&variables, &goal, is_truthy).unwrap();
            let limits = Limits {
                largest_literal: Some(12),
                longest: piece.text.len(),
                ..limits(usize::MAX)
            };
            let answers = bests(&table, target, limits);
            assert!(!answers.is_empty(), "{} for {table:?}", piece.text);
            if tried % 10 == 0 || arithmetic.truth_is_a_number {
                assert_right(&table, target, &answers);
            }
        }
    }
}

#[test]
fn every_kind_of_table_gets_right_answers() {
    let mut random = fastrand::Rng::with_seed(2);
    let words = [
        "one", "two", "", "it's", "a\\b", "Fizz", "é", "x y", "\"", "FizzFizz", "12", "\n",
    ];
    let mut cell = |kind| match kind {
        0 => Cell::Int(random.i32(0..2)),
        1 => Cell::Int(random.i32(0..12)),
        2 => Cell::Int(random.i32(-300..300)),
        3 => Cell::Int(random.choice([i32::MIN, i32::MAX, 0, -1, 1 << 20]).unwrap()),
        4 => Cell::Text(random.alphanumeric().into()),
        _ => Cell::Text(random.choice(words).unwrap().into()),
    };
    for (inputs, goals) in (1..6).flat_map(|inputs| (0..6).map(move |goals| (inputs, goals))) {
        let mut values: Vec<Cell> = Vec::new();
        for value in (0..7).map(|_| cell(inputs)) {
            values.extend((!values.contains(&value)).then_some(value));
        }
        let goal: Vec<_> = (0..values.len())
            .map(|row| Some(cell(goals)).filter(|_| row != 2))
            .collect();
        let table = Table::new(
            &[variable("n", values)],
            &goal,
            goals == 0 && inputs % 2 == 1,
        )
        .unwrap();
        let rust = (goals == 0 || inputs == goals).then_some(Target::Rust(Integer::I32));
        for target in [Target::Python].into_iter().chain(rust) {
            let answers = bests(&table, target, limits(3_000_000));
            assert!(!answers.is_empty(), "{table:?}");
            assert_right(&table, target, &answers);
        }
    }
}

#[test]
fn threads_change_no_answer() {
    let variables = [variable("n", [3, 14, 15, 92, 65, 35].map(Cell::Int))];
    let table = Table::new(
        &variables,
        &[2, 7, 1, 8, 2, 0].map(|value| Some(Cell::Int(value))),
        false,
    )
    .unwrap();
    let with = |is_parallel| {
        bests(
            &table,
            Target::Python,
            Limits {
                is_parallel,
                ..limits(20_000_000)
            },
        )
    };
    assert_eq!(with(true), with(false));
}

#[test]
fn a_wrong_answer_is_not_confirmed() {
    let table = Table::new(
        &[variable("n", [0, 2].map(Cell::Int))],
        &[None, Some(Cell::Int(3))],
        false,
    )
    .unwrap();
    for target in [Target::Python, Target::Rust(Integer::I32)] {
        let verdicts = target.verdicts(
            &Toolchains::new(None, None),
            &table,
            &["n+1", "n", "7%n+2", "n+"],
        );
        assert_eq!(verdicts.unwrap(), [true, false, false, false]);
    }
}
