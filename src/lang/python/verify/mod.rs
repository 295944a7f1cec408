//! Checks a result without running it: it parses back to the same tree, each read is reached by
//! the stores that should reach it, and it breaks none of the rules that CPython applies after parsing.

mod flow;
mod stores;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;

use super::Version;
use super::analysis::stdlib::Stdlib;
use super::analysis::trace::{Access, Occurrence, ScopeKind, Trace};
use super::analysis::{Facts, resolve};
use super::syntax::ast::{
    Block, Expr, Slot, Stmt, StmtKind, VarId, walk_exprs, walk_exprs_mut, walk_names_mut,
    walk_stmts_mut,
};
use super::syntax::parse;
use super::target::library_of;
use crate::core::shrink::Options;

pub use stores::Bindings;

/// CPython's compiler takes no more loops, `try` and `with` inside each other.
const MAX_NESTED_BLOCKS: usize = 20;
const MAX_INDENTS: usize = 99;
const OLDEST: Version = Version(8);

/// Puts a tree that rewrites have edited into the form that the parser gives.
pub fn tidy(module: &mut Block) {
    fn drop_literals(block: &mut Block) {
        let mut index = 0;
        block.retain(|stmt| {
            index += 1;
            !matches!(&stmt.kind, StmtKind::Expr(value) if value.is_literal() && !(index == 1 && matches!(value, Expr::Str(_))))
        });
    }
    drop_literals(module);
    walk_stmts_mut(module, &mut |stmt| stmt.blocks_mut(&mut drop_literals));
    walk_exprs_mut(module, &mut |expr, slot| {
        while let Expr::Logic(op, operands) = expr
            && (operands.len() == 1
                || operands
                    .iter()
                    .any(|operand| matches!(operand, Expr::Logic(inner, _) if inner == op)))
        {
            *expr = Expr::logic(*op, std::mem::take(operands));
        }
        match expr {
            Expr::FString(parts) => *expr = Expr::fstring(std::mem::take(parts)),
            Expr::List(items) if slot.usage.is_target() => {
                *expr = Expr::Tuple(std::mem::take(items))
            }
            Expr::Set(items) if items.is_empty() => {
                items.push(Expr::starred(Expr::Tuple(Vec::new())))
            }
            _ => {}
        }
    });
}

/// What is known of sound code that has been vetted.
pub struct Vetted {
    /// CPython is sure to compile it.
    pub compiles: bool,
    /// Python 3.8 has all that it uses.
    pub is_portable: bool,
}

/// `None` unless `code` spells `module`, whose variables have their final names, and is sound.
///
/// Unless it `vets` the code, nothing more is known of it.
pub fn reparse(
    code: &str,
    mut module: Block,
    version: Version,
    facts: &Facts,
    vets: bool,
) -> Option<Vetted> {
    let parse = |version| parse::parse_checked(code, version, true, vets).ok();
    let in_oldest = (vets && version >= OLDEST).then(|| parse(OLDEST)).flatten();
    let is_portable = (in_oldest.as_ref()).is_some_and(|(tree, _)| library_of(tree) == OLDEST);
    let (mut parsed, is_vetted) = in_oldest.or_else(|| parse(version))?;
    resolve(&mut parsed, version, &facts.stdlib);
    let trace = Trace::of(&mut parsed, &mut |_, _| {});
    let (meant, found) = (ids(&mut module), ids(&mut parsed));
    let is_sound = compiles(&parsed, &trace)
        && facts.bindings.are_kept_in(&mut module)
        && stores::survive_renaming(&module, &meant, &found);
    let mut meant = meant.into_iter();
    walk_names_mut(&mut parsed, &mut |name| {
        name.id = meant.next().unwrap_or_default()
    });
    (is_sound && module == parsed).then_some(Vetted {
        compiles: is_vetted,
        is_portable,
    })
}

/// Whether the names in `renamed` mean what those at the same places in `code` do.
pub fn is_renaming(code: &str, renamed: &str, version: Version, options: &Options) -> bool {
    let stdlib = Stdlib::new(version, options);
    parse::with_stack(code.len(), || {
        let resolved = |text| {
            let mut module = parse::parse(text, version).ok()?;
            resolve(&mut module, version, &stdlib);
            Some((ids(&mut module), module))
        };
        (resolved(code).zip(resolved(renamed))).is_some_and(|((meant, module), (found, _))| {
            stores::survive_renaming(&module, &meant, &found)
        })
    })
}

fn ids(module: &mut Block) -> Vec<VarId> {
    let mut ids = Vec::new();
    walk_names_mut(module, &mut |name| ids.push(name.id));
    ids
}

/// Whether a resolved module keeps to the rules on bindings and on nesting.
pub fn compiles(module: &[Stmt], trace: &Trace) -> bool {
    let mut legal = nests_shallowly(module, 0, 0);
    walk_exprs(module, &mut |expr, _| {
        if let Expr::Comp(comp) = expr {
            legal &= !comp.clauses.iter().any(|clause| {
                clause
                    .iter
                    .any(&mut |part| matches!(part, Expr::Walrus(..)))
            });
            let mut first = true;
            expr.children(Slot::VALUE, &mut |part, _| {
                legal &= std::mem::take(&mut first) || !yields(part)
            });
        }
    });
    legal && has_legal_bindings(trace)
}

/// Whether each `global`, `nonlocal` and `:=` stands where CPython allows it.
fn has_legal_bindings(trace: &Trace) -> bool {
    let has_rules = |access: Access| access.is_declaration() || access == Access::Walrus;
    let names: FxHashSet<_> = (trace.occurrences.iter())
        .filter(|found| has_rules(found.access))
        .map(|found| found.name.text)
        .collect();
    let bound: FxHashSet<_> = (trace.occurrences.iter())
        .filter(|found| found.access.writes() && names.contains(found.name.text))
        .map(|found| (trace.binder(found), found.name.id))
        .collect();
    let global: FxHashSet<_> = (trace.occurrences.iter())
        .filter(|found| found.access == Access::Global)
        .map(|found| found.name.id)
        .collect();
    let has_owner = |found: &Occurrence| {
        !global.contains(&found.name.id)
            && trace.outward(found.scope).skip(1).any(|scope| {
                trace.scopes[scope].kind == ScopeKind::Function
                    && bound.contains(&(scope, found.name.id))
            })
            || found.name.text == "__class__"
    };
    let mut legal = true;
    let mut seen = FxHashSet::default();
    let mut iterated = FxHashSet::default();
    for found in trace
        .occurrences
        .iter()
        .filter(|found| names.contains(found.name.text))
    {
        let key = (found.scope, found.name.text);
        if found.access.is_declaration() {
            legal &= !seen.contains(&key);
            legal &= found.access == Access::Global || has_owner(found);
        } else {
            seen.insert(key);
        }
        if found.access == Access::Write && trace.scopes[found.scope].host != found.scope {
            iterated.insert(key);
        }
    }
    legal
        && trace.occurrences.iter().all(|found| {
            let host = trace.scopes[found.scope].host;
            found.access != Access::Walrus
                || host == found.scope
                || trace.scopes[host].kind != ScopeKind::Class
                    && !trace
                        .outward(found.scope)
                        .take_while(|&scope| scope != host)
                        .any(|scope| iterated.contains(&(scope, found.name.text)))
        })
}

/// Whether evaluating it suspends the function that it stands in.
pub fn yields(expr: &Expr) -> bool {
    let mut found = matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_));
    if !matches!(expr, Expr::Lambda(..)) {
        expr.children(Slot::VALUE, &mut |child, _| found = found || yields(child));
    }
    found
}

fn nests_shallowly(block: &[Stmt], blocks: usize, indents: usize) -> bool {
    block.iter().all(|stmt| {
        let blocks = match &stmt.kind {
            StmtKind::Def(_) | StmtKind::Class(_) => 0,
            StmtKind::For(_) | StmtKind::While(..) | StmtKind::Try(_) => blocks + 1,
            StmtKind::With(with) => blocks + with.items.len(),
            _ => blocks,
        };
        let mut shallow = blocks <= MAX_NESTED_BLOCKS && indents <= MAX_INDENTS;
        if let StmtKind::Try(attempt) = &stmt.kind {
            let mut before_last = attempt.handlers.iter().rev().skip(1);
            shallow &= before_last.all(|handler| handler.class.is_some());
        }
        stmt.blocks(&mut |inner| {
            let is_elif = matches!((&stmt.kind, &inner[..]), (StmtKind::If(_, _, orelse), [Stmt { kind: StmtKind::If(..), .. }]) if std::ptr::eq(orelse, inner));
            shallow = shallow && nests_shallowly(inner, blocks, indents + usize::from(!is_elif));
        });
        shallow
    })
}
