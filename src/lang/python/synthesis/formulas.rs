//! Hands a question about integers, or about a table with one key, to [`crate::core::find`].

use super::{Likeness, MILLISECOND, Question, Term, Value, bank};
use crate::core::find::{Cell, Finder, Limits, Problem, Table, Variable};
use crate::lang::python::find::Python;
use crate::lang::python::syntax::ast::Prec;

const MOST_VARIABLES: usize = 6;
/// With many rows, larger literals cost much and seldom help.
const LARGEST_LITERAL: i32 = 20;

fn cells(values: &[Value]) -> Option<Vec<Cell>> {
    let cell = |value: &Value| match value {
        Value::Bool(truth) => Some(Cell::Int((*truth).into())),
        Value::Int(value) => Some(Cell::Int((*value).try_into().ok()?)),
        Value::Str(text) => Some(Cell::Text(text.to_string())),
        _ => None,
    };
    let cells: Vec<_> = values.iter().map(cell).collect::<Option<_>>()?;
    let is_like_first = |cell: &Cell| cell.as_int().is_some() == cells[0].as_int().is_some();
    let varies = cells.iter().any(|cell| *cell != cells[0]);
    (varies && cells.iter().all(is_like_first)).then_some(cells)
}

fn variable(term: &Term) -> Option<Variable> {
    let values = cells(&term.values)?;
    let name = match bank::precedence(&term.text) {
        Some(Prec::Atom) => term.text.clone(),
        _ => format!("({})", term.text),
    };
    Some(Variable { name, values })
}

/// A table that the goal can be read as.
pub struct Formulas {
    table: Table,
    /// Its rows recur so often that they are probably all there are, so a lookup may be right.
    is_whole: bool,
}

impl Formulas {
    pub fn of(question: &Question) -> Option<Self> {
        if question.likeness == Likeness::Items {
            return None;
        }
        let goal: Vec<_> = cells(&question.goal)?.into_iter().map(Some).collect();
        let table = |variables: &[Variable]| {
            Table::new(variables, &goal, question.likeness == Likeness::Truth).ok()
        };
        let mut variables: Vec<_> = question.terms.iter().filter_map(variable).collect();
        variables.retain(|variable| variable.name.len() + 2 < question.shorter_than);
        variables.sort_by_key(|variable| variable.name.len());
        let mut keyed = variables.chunks(1).filter_map(table);
        if let Some(table) = keyed.find(|table| 3 * table.rows() <= 2 * goal.len()) {
            return Some(Self {
                table,
                is_whole: true,
            });
        }
        variables.retain(|variable| variable.values[0].as_int().is_some());
        variables.truncate(MOST_VARIABLES);
        // Leaving out those that the goal does without lets the search go further.
        let mut needed = variables.clone();
        for variable in variables.iter().rev() {
            let mut fewer = needed.clone();
            fewer.retain(|kept| kept.name != variable.name);
            if table(&fewer).is_some_and(|table| 3 * table.rows() <= 2 * goal.len()) {
                needed = fewer;
            }
        }
        let table = table(&needed).filter(|table| table.goal[0].as_int().is_some())?;
        Some(Self {
            table,
            is_whole: false,
        })
    }

    pub fn shorter_than(&self, length: usize, work: usize) -> Vec<String> {
        let limits = Limits {
            deadline: None,
            work: work.saturating_mul(1_000_000 / MILLISECOND),
            memory: 1 << 27,
            longest: length.saturating_sub(1),
            largest_literal: (!self.is_whole).then_some(LARGEST_LITERAL),
            wants_all: false,
            is_parallel: false,
        };
        let problem = Problem::new(&self.table, &Python);
        let mut finder = Finder::new(&problem, limits);
        while finder.step() {}
        finder.answers().take(2).map(String::from).collect()
    }
}
