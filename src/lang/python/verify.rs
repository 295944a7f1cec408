//! Checks a result without running it: it parses back to the same tree, each name still means the
//! same variable, and it breaks none of the rules that CPython applies after parsing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Version;
use super::analysis::resolve;
use super::analysis::stdlib::Stdlib;
use super::analysis::trace::{Access, ScopeKind, Trace};
use super::syntax::ast::{
    Block, Expr, Slot, Stmt, StmtKind, VarId, walk_exprs, walk_exprs_mut, walk_names_mut,
    walk_stmts_mut,
};
use super::syntax::parse;

/// CPython's compiler takes no more loops, `try` and `with` inside each other.
const MAX_NESTED_BLOCKS: usize = 20;
const MAX_INDENTS: usize = 99;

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

/// The tree of `code` and its trace, if it spells `module`, whose variables have their final names.
pub fn reparse(
    code: &str,
    mut module: Block,
    version: Version,
    stdlib: &Stdlib,
) -> Option<(Block, Trace)> {
    let mut parsed = parse::parse_strictly(code, version).ok()?;
    resolve(&mut parsed, version, stdlib);
    let trace = Trace::of(&mut parsed, &mut |_, _| {});
    if !compiles(&parsed, &trace) {
        return None;
    }
    let take_ids = |tree: &mut Block| {
        let mut ids = Vec::new();
        walk_names_mut(tree, &mut |name| ids.push(std::mem::take(&mut name.id)));
        ids
    };
    let (meant, found) = (take_ids(&mut module), take_ids(&mut parsed));
    // Variables may share a name, but none may be split, and no builtin may be bound.
    let mut meanings = FxHashMap::default();
    let is_same = module == parsed
        && meant.iter().zip(&found).all(|(meant, found)| match *meant {
            VarId::BUILTIN => *found == VarId::BUILTIN,
            id => *meanings.entry(id).or_insert(*found) == *found,
        });
    is_same.then_some((parsed, trace))
}

fn compiles(module: &[Stmt], trace: &Trace) -> bool {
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
pub fn has_legal_bindings(trace: &Trace) -> bool {
    let has_rules = |access: Access| access.is_declaration() || access == Access::Walrus;
    let names: FxHashSet<_> = (trace.occurrences.iter())
        .filter(|found| has_rules(found.access))
        .map(|found| found.name.text)
        .collect();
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
            legal &= found.access == Access::Global
                || trace.scopes[found.scope].kind != ScopeKind::Module;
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
        stmt.blocks(&mut |inner| {
            let is_elif = matches!((&stmt.kind, &inner[..]), (StmtKind::If(_, _, orelse), [Stmt { kind: StmtKind::If(..), .. }]) if std::ptr::eq(orelse, inner));
            shallow = shallow && nests_shallowly(inner, blocks, indents + usize::from(!is_elif));
        });
        shallow
    })
}
