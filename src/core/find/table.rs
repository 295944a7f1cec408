//! The table of values that is asked about.

use std::collections::HashMap;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Int(i32),
    Text(String),
}

impl Cell {
    pub fn as_int(&self) -> Option<i32> {
        match self {
            Self::Int(value) => Some(*value),
            Self::Text(_) => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Int(_) => None,
            Self::Text(text) => Some(text),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(value) => write!(out, "{value}"),
            Self::Text(text) => write!(out, "{text:?}"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Source that needs no brackets anywhere.
    pub name: String,
    /// All numbers, or all text.
    pub values: Vec<Cell>,
}

impl Variable {
    pub fn ints(&self) -> Option<Vec<i32>> {
        self.values.iter().map(Cell::as_int).collect()
    }

    pub fn texts(&self) -> Option<Vec<&str>> {
        self.values.iter().map(Cell::as_text).collect()
    }
}

/// No two rows have the same input. Those whose goal is free come last.
#[derive(Clone, Debug)]
pub struct Table {
    pub variables: Vec<Variable>,
    /// For the rows that have one. With `is_truthy`, each is 0 or 1.
    pub goal: Vec<Cell>,
    pub is_truthy: bool,
}

impl Table {
    /// A goal of `None` is free: any value will do there, but no error.
    pub fn new(
        variables: &[Variable],
        goal: &[Option<Cell>],
        is_truthy: bool,
    ) -> Result<Self, String> {
        for (index, Variable { name, values }) in variables.iter().enumerate() {
            if values.len() != goal.len() {
                let (ours, theirs) = (values.len(), goal.len());
                return Err(format!(
                    "the lists differ in length: {name} has {ours}, and the goal has {theirs}"
                ));
            }
            if variables[..index]
                .iter()
                .any(|earlier| earlier.name == *name)
            {
                return Err(format!("the variable {name} is given twice"));
            }
        }
        let truth = |cell: &Cell| {
            Cell::Int((cell.as_int() != Some(0) && cell.as_text() != Some("")).into())
        };
        let goal = goal.iter().map(|cell| {
            cell.as_ref()
                .map(|cell| if is_truthy { truth(cell) } else { cell.clone() })
        });
        let goal: Vec<_> = goal.collect();
        let mut rows = distinct_rows(variables, &goal)?;
        if goal.iter().all(Option::is_none) {
            return Err("every place of the goal is free, so there is nothing to find".into());
        }
        // Rows are tested in order, so those that rule out most go first: unlike goals in turn, and
        // large ones before small. Being false is rarer than being true.
        let mut counts = HashMap::new();
        rows.sort_by_cached_key(|row| {
            let count = counts.entry(&goal[*row]).or_insert(0);
            *count += 1;
            let size = goal[*row]
                .as_ref()
                .and_then(Cell::as_int)
                .map_or(0, |value| i64::from(value).abs());
            (
                goal[*row].is_none(),
                *count,
                if is_truthy { size } else { -size },
            )
        });
        let variable = |Variable { name, values }: &Variable| Variable {
            name: name.clone(),
            values: rows.iter().map(|row| values[*row].clone()).collect(),
        };
        Ok(Self {
            variables: variables.iter().map(variable).collect(),
            goal: rows.iter().filter_map(|row| goal[*row].clone()).collect(),
            is_truthy,
        })
    }

    pub fn rows(&self) -> usize {
        (self.variables.first()).map_or(self.goal.len(), |variable| variable.values.len())
    }
}

fn distinct_rows(variables: &[Variable], goal: &[Option<Cell>]) -> Result<Vec<usize>, String> {
    let mut first_with = HashMap::new();
    for row in 0..goal.len() {
        let input: Vec<_> = variables
            .iter()
            .map(|variable| &variable.values[row])
            .collect();
        let first = first_with.entry(input).or_insert(row);
        match (&goal[*first], &goal[row]) {
            (None, _) => *first = row,
            (Some(one), Some(other)) if one != other => {
                let each =
                    |variable: &Variable| format!("{}={}", variable.name, variable.values[row]);
                let input = variables.iter().map(each).collect::<Vec<_>>().join(" ");
                let (first, second) = (*first + 1, row + 1);
                return Err(format!(
                    "{input} has two goals: {one} in place {first}, and {other} in place {second}"
                ));
            }
            _ => {}
        }
    }
    let mut rows: Vec<_> = first_with.into_values().collect();
    rows.sort_unstable();
    Ok(rows)
}
