//! Decides when each flattened module runs.
//!
//! Most run where they are first imported, and their code goes there. One whose first import may
//! not run, or not then, becomes a function that runs it once.

use std::collections::BTreeSet;

use super::link::Units;
use super::project::{MAIN, ModuleId};
use crate::lang::python::syntax::ast::{Stmt, StmtKind, walk_stmts};

impl Units<'_> {
    /// The flattened modules that a statement of `importer` runs, if they have not run yet.
    pub fn loads(&self, importer: ModuleId, stmt: &Stmt) -> Vec<ModuleId> {
        let project = self.project;
        let mut loads = Vec::new();
        match &stmt.kind {
            StmtKind::Import(aliases) => {
                loads.extend(aliases.iter().flat_map(|alias| project.chain(alias.path)))
            }
            StmtKind::ImportFrom(path, aliases) => {
                loads = project.chain(path);
                let children = aliases.iter().map(|it| format!("{path}.{}", it.path));
                loads.extend(children.filter_map(|child| project.id(&child)));
            }
            _ => {}
        }
        let own = &project.modules[importer];
        loads.retain(|&id| {
            id != MAIN
                && id != importer
                && self.is_flat(id)
                && !own.is_inside(project.modules[id].name)
        });
        loads
    }

    /// The modules that must wait to be called for.
    pub fn deferred(&self) -> BTreeSet<ModuleId> {
        let mut deferred = BTreeSet::new();
        loop {
            let known = deferred.len();
            self.rehearse(MAIN, &mut BTreeSet::from([MAIN]), &mut deferred);
            if deferred.len() == known {
                return deferred;
            }
        }
    }

    fn rehearse(
        &self,
        id: ModuleId,
        started: &mut BTreeSet<ModuleId>,
        deferred: &mut BTreeSet<ModuleId>,
    ) {
        for stmt in &self.unit(id).tree {
            for load in self.loads(id, stmt) {
                if deferred.contains(&load) {
                    self.defer(load, started, deferred, &mut BTreeSet::new());
                } else if started.insert(load) {
                    self.rehearse(load, started, deferred);
                }
            }
            stmt.blocks(&mut |block| {
                walk_stmts(block, &mut |inner| {
                    for load in self.loads(id, inner) {
                        self.defer(load, started, deferred, &mut BTreeSet::new());
                    }
                })
            });
        }
    }

    fn defer(
        &self,
        id: ModuleId,
        started: &BTreeSet<ModuleId>,
        deferred: &mut BTreeSet<ModuleId>,
        seen: &mut BTreeSet<ModuleId>,
    ) {
        if started.contains(&id) || !seen.insert(id) {
            return;
        }
        deferred.insert(id);
        walk_stmts(&self.unit(id).tree, &mut |stmt| {
            for load in self.loads(id, stmt) {
                self.defer(load, started, deferred, seen);
            }
        });
    }
}
