//! Which uses of a method's name are of the program's own method.

use super::{Driver, MEMBER_NAMES, Proof, SCREEN};
use crate::lang::rust::names::mark;

impl Driver<'_> {
    /// Renames our methods wherever their names are used, and gives the old name back to each
    /// use that the compiler then refuses: those are calls of `std`'s methods.
    pub(super) fn mark_members(&mut self) {
        let mut groups = mark::members(&self.current.tree, &self.program);
        for _ in 0..self.budget / SCREEN / 4 {
            if groups.is_empty() {
                break;
            }
            let mut trial = self.current.clone();
            trial.mark(MEMBER_NAMES, &groups, self.gate);
            let Err(faults) = self.accept(&trial, Proof::SameMir) else {
                break;
            };
            let count = |groups: &[Vec<usize>]| groups.iter().map(Vec::len).sum::<usize>();
            let before = count(&groups);
            let is_pointed_at = |at: usize| {
                faults.iter().any(|fault| {
                    !fault.text.is_empty()
                        && fault
                            .places
                            .first()
                            .is_some_and(|place| place.end == at + 1 && place.len() < 8)
                })
            };
            for group in &mut groups {
                let definition = group[0];
                group.retain(|&at| at == definition || !is_pointed_at(at));
            }
            if count(&groups) == before {
                let is_near = |at: &usize| {
                    faults
                        .iter()
                        .flat_map(|fault| &fault.items)
                        .any(|item| item.contains(at))
                };
                let is_named = |at: usize| {
                    faults.iter().any(|fault| {
                        fault
                            .text
                            .contains(&format!("{}`", self.current.tree.tokens[at].name()))
                    })
                };
                let any_named = groups.iter().any(|group| is_named(group[0]));
                groups.retain(|group| {
                    if any_named {
                        !is_named(group[0])
                    } else {
                        !group.iter().any(is_near)
                    }
                });
            }
            if count(&groups) == before {
                break;
            }
        }
    }
}
