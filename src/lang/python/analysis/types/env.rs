//! What is known of local variables at one point of the program.

use super::value::Value;
use crate::lang::python::syntax::ast::VarId;

/// Further variables fall back on what they may hold anywhere, which keeps branches cheap.
const MOST_VARIABLES: usize = 160;

/// Every variable here is surely bound.
#[derive(Clone, Debug, Default)]
pub struct Env {
    /// Sorted.
    variables: Vec<(VarId, Value)>,
    pub unreachable: bool,
}

impl Env {
    pub const UNREACHABLE: Self = Self {
        variables: Vec::new(),
        unreachable: true,
    };

    fn find(&self, id: VarId) -> Result<usize, usize> {
        self.variables
            .binary_search_by_key(&id, |variable| variable.0)
    }

    pub fn get(&self, id: VarId) -> Option<&Value> {
        self.find(id).ok().map(|index| &self.variables[index].1)
    }

    pub fn set(&mut self, id: VarId, value: Value) {
        match self.find(id) {
            Ok(index) => self.variables[index].1 = value,
            Err(index) if self.variables.len() < MOST_VARIABLES => {
                self.variables.insert(index, (id, value))
            }
            Err(_) => {}
        }
    }

    /// Allows for another way to get here.
    pub fn merge(&mut self, other: Self) {
        if self.unreachable {
            *self = other;
        } else if !other.unreachable {
            self.variables
                .retain_mut(|(id, value)| other.get(*id).map(|more| value.add(more)).is_some());
        }
    }

    /// Merges the end of a loop's body into its head, and says whether the head has changed.
    pub fn feed_back(&mut self, end: &Self) -> bool {
        if end.unreachable {
            return false;
        }
        let mut changed = false;
        self.variables.retain_mut(|(id, value)| {
            let Some(more) = end.get(*id) else {
                changed = true;
                return false;
            };
            let (range, length) = (value.range, value.length);
            changed |= value.add(more);
            (value.range, value.length) =
                (value.range.widened(range), value.length.widened(length));
            true
        });
        changed
    }
}
