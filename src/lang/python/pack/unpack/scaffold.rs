//! Drops the statements that only served to build the code that has been unpacked.

use std::collections::{HashMap, HashSet};

use crate::lang::python::evaluator::MODULES;
use crate::lang::python::syntax::ast::{
    Alias, Block, Expr, Ident, Name, Stmt, StmtKind, Use, walk_exprs, walk_stmts,
};

/// Through these, code reaches globals without naming them.
const DYNAMIC: [&str; 5] = ["exec", "eval", "globals", "vars", "locals"];

pub type Names = HashSet<Ident>;

pub struct Step {
    pub stmt: Stmt,
    /// All that the statement changes, if the evaluator could follow it.
    pub changes: Option<Names>,
    /// It is an `exec` whose code follows.
    pub is_unpacked: bool,
}

/// The names that a statement reads and binds, in any scope.
pub fn reads_and_binds(stmt: &Stmt) -> (Names, Names) {
    let (mut reads, mut binds) = (Names::new(), Names::new());
    let stmt = std::slice::from_ref(stmt);
    walk_stmts(stmt, &mut |inner| {
        inner.binds(&mut |name| binds.extend([name.text]))
    });
    walk_exprs(stmt, &mut |expr, slot| match expr {
        Expr::Name(name) => {
            reads.extend((slot.usage != Use::Store).then_some(name.text));
            binds.extend(slot.usage.is_target().then_some(name.text));
        }
        Expr::Walrus(name, _) => binds.extend([name.text]),
        _ => {}
    });
    (reads, binds)
}

pub fn is_dynamic(reads: &Names) -> bool {
    DYNAMIC.iter().any(|name| reads.contains(name))
}

pub fn without_scaffold(steps: Vec<Step>) -> Block {
    let reads: Vec<Names> = steps
        .iter()
        .map(|step| reads_and_binds(&step.stmt).0)
        .collect();
    let unfollowed = || {
        steps
            .iter()
            .zip(&reads)
            .enumerate()
            .filter(|(_, (step, _))| step.changes.is_none())
    };
    // A function reads a global when it is called, which may be long after its definition.
    let first_reader: HashMap<Ident, usize> = unfollowed()
        .rev()
        .flat_map(|(index, (_, reads))| reads.iter().map(move |&name| (name, index)))
        .collect();
    let quoted = if unfollowed().any(|(_, (_, reads))| is_dynamic(reads)) {
        words_in_strings(unfollowed().map(|(_, (step, _))| &step.stmt))
    } else {
        HashSet::new()
    };

    let (mut live, mut feeds_exec) = (Names::new(), Names::new());
    let mut kept = Block::new();
    for (index, (mut step, reads)) in steps.into_iter().zip(reads).enumerate().rev() {
        let is_needed = |name: Ident| {
            live.contains(name)
                || quoted.contains(name)
                || first_reader.get(name).is_some_and(|&first| first < index)
        };
        let is_spent =
            |alias: &Alias| feeds_exec.contains(alias.name.text) && !is_needed(alias.name.text);
        let is_scaffold = match (&mut step.stmt.kind, &step.changes) {
            (StmtKind::Import(aliases), _) => {
                aliases.retain(|alias| !(MODULES.contains(&alias.path) && is_spent(alias)));
                aliases.is_empty()
            }
            (StmtKind::ImportFrom(module, aliases), _) => {
                MODULES.contains(module) && aliases.iter().all(is_spent)
            }
            // It binds more than the evaluator knows of.
            (StmtKind::ImportStar(_), _) if live.iter().any(|name| could_be_exported(name)) => {
                false
            }
            (_, Some(changes)) => {
                (step.is_unpacked || !changes.is_disjoint(&feeds_exec))
                    && !changes.iter().copied().any(is_needed)
            }
            (_, None) => false,
        };
        if is_scaffold {
            feeds_exec.extend(reads);
            continue;
        }
        let overwritten: Vec<Name> = match &mut step.stmt.kind {
            StmtKind::Assign(targets, _) => targets.iter().filter_map(Expr::as_name).collect(),
            StmtKind::Import(aliases) => aliases.iter().map(|alias| alias.name).collect(),
            // Its argument binds a name that is still needed.
            StmtKind::Expr(call) if step.is_unpacked => {
                if let Expr::Call(_, args, _) = call {
                    *call = args.remove(0);
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        for name in overwritten {
            live.remove(name.text);
        }
        live.extend(reads);
        kept.push(step.stmt);
    }
    kept.reverse();
    // What is left of a stub must not come before an import from `__future__`.
    let is_future = |stmt: &Stmt| matches!(stmt.kind, StmtKind::ImportFrom("__future__", _));
    let has_docstring = matches!(
        kept.first(),
        Some(Stmt {
            kind: StmtKind::Expr(Expr::Str(_)),
            ..
        })
    );
    kept[usize::from(has_docstring)..].sort_by_key(|stmt| !is_future(stmt));
    kept
}

fn could_be_exported(name: &str) -> bool {
    let parts = ["compress", "code", "32", "error", "Gzip", "open", "_"];
    name.len() > 1 && parts.iter().any(|part| name.contains(part))
}

fn words_in_strings<'a>(stmts: impl Iterator<Item = &'a Stmt>) -> HashSet<String> {
    let mut words = HashSet::new();
    for stmt in stmts {
        walk_exprs(std::slice::from_ref(stmt), &mut |expr, _| {
            let text = expr.as_string().unwrap_or_default();
            words.extend(
                text.split(|c: char| !c.is_alphanumeric() && c != '_')
                    .map(str::to_owned),
            );
        });
    }
    words
}
