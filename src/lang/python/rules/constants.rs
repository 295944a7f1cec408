//! Replaces a variable that always has the same value by that value, where that is shorter.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cx;
use super::local::each_block;
use super::order::is_portable;
use crate::core::rule::RuleId;
use crate::lang::python::analysis::Facts;
use crate::lang::python::syntax::ast::{
    Block, CmpOp, Expr, Name, Slot, StmtKind, Use, VarId, walk_stmts, walk_stmts_mut,
};

pub const INLINE_CONSTANT: RuleId = RuleId::safe("inline-constant");

/// A larger table would be slow to build again at each use.
const LARGEST_TABLE: usize = 64;

struct Candidate {
    value: Expr,
    at: u32,
    /// What inlining gains, over the reads seen so far.
    gain: isize,
    reads: u32,
}

type Candidates = FxHashMap<VarId, Candidate>;

/// `N=5;f(N)` → `f(5)`; likewise for copies, and for tables and lambdas that are used once.
pub fn inline(module: &mut Block, cx: &mut Cx) {
    for _ in 0..4 {
        cx.refresh(module);
        if !inline_once(module, cx) {
            break;
        }
    }
}

fn inline_once(module: &mut Block, cx: &mut Cx) -> bool {
    let mut candidates = Candidates::default();
    let mut order = Vec::new();
    walk_stmts(module, &mut |stmt| {
        let StmtKind::Assign(targets, value) = &stmt.kind else {
            return;
        };
        let is_chain = targets.len() > 1;
        for name in targets.iter().filter_map(Expr::as_name) {
            if (!is_chain || value.is_constant()) && is_fixed(name, value, &cx.facts) {
                let own = if is_chain {
                    0
                } else {
                    cx.size.expr(
                        value,
                        Slot {
                            fit: crate::lang::python::syntax::ast::Fit::STATEMENT,
                            ..Slot::VALUE
                        },
                    ) + 1
                };
                let gain = (cx.size.expr(&Expr::Name(name), Slot::VALUE) + 1 + own).cast_signed();
                candidates.insert(
                    name.id,
                    Candidate {
                        value: value.clone(),
                        at: stmt.at,
                        gain,
                        reads: 0,
                    },
                );
                order.push(name);
            }
        }
    });
    if candidates.is_empty() {
        return false;
    }
    walk_stmts(module, &mut |stmt| {
        stmt.exprs(&mut |expr, slot| price(expr, slot, None, &mut candidates, cx))
    });
    order.retain(|&name| {
        candidates[&name.id].gain >= 0 && candidates[&name.id].reads == cx.facts.var(name).reads
    });
    let worthy: FxHashSet<VarId> = order.iter().map(|name| name.id).collect();
    let mut values = FxHashMap::default();
    for name in order {
        let Candidate { value, at, .. } = candidates.remove(&name.id).expect("each is listed once");
        let waits = value.any(&mut |part| {
            part.as_name()
                .is_some_and(|inner| worthy.contains(&inner.id))
        });
        if !waits && cx.admits(INLINE_CONSTANT, at) {
            values.insert(name.id, value);
        }
    }
    if values.is_empty() {
        return false;
    }
    each_block(module, &mut |block, _| {
        block.retain_mut(|stmt| match &mut stmt.kind {
            StmtKind::Assign(targets, _) => {
                targets.retain(|target| {
                    target
                        .as_name()
                        .is_none_or(|name| !values.contains_key(&name.id))
                });
                !targets.is_empty()
            }
            _ => true,
        });
    });
    walk_stmts_mut(module, &mut |stmt| {
        stmt.exprs_mut(&mut |expr, _| substitute(expr, &|name| values.get(&name.id)))
    });
    true
}

/// Replaces the names that `value_of` knows.
pub fn substitute<'a>(expr: &mut Expr, value_of: &dyn Fn(Name) -> Option<&'a Expr>) {
    match expr.as_name().and_then(value_of) {
        Some(value) => *expr = value.clone(),
        None => expr.children_mut(Slot::VALUE, &mut |child, _| substitute(child, value_of)),
    }
}

fn is_table(value: &Expr) -> bool {
    match value {
        Expr::List(items) | Expr::Set(items) => {
            items.len() <= LARGEST_TABLE && items.iter().all(Expr::is_constant)
        }
        Expr::Dict(entries) => {
            entries.len() <= LARGEST_TABLE / 2
                && entries.iter().all(|(key, value)| {
                    key.as_ref().is_some_and(Expr::is_constant) && value.is_constant()
                })
        }
        _ => false,
    }
}

/// Whether every read of `name` could compute `value` for itself.
fn is_fixed(name: Name, value: &Expr, facts: &Facts) -> bool {
    let var = facts.var(name);
    var.is_single()
        && var.reads > 0
        && match value {
            Expr::Name(source) => {
                let from = facts.var(*source);
                let changes =
                    from.volatile || var.captured && from.repeated || facts.is_caught(*source);
                let is_steady = from.is_single() && !changes;
                (value.as_builtin().is_some() && !facts.observed.patches_builtins || is_steady)
                    && is_portable(value, facts)
            }
            Expr::Lambda(params, _) => {
                var.reads == 1
                    && !facts.observed.function_names
                    && params
                        .iter()
                        .flat_map(|param| &param.default)
                        .all(Expr::is_constant)
                    && is_portable(value, facts)
                    && !value.mentions(name)
                    && !value.any(&mut |part| matches!(part, Expr::Walrus(..)))
            }
            _ => value.is_constant() || var.reads == 1 && is_table(value),
        }
}

/// Whether `parent` only looks into its part `child`.
fn only_looks(parent: Option<(&Expr, Use)>, child: &Expr, slot: Slot, facts: &Facts) -> bool {
    let is = |other: &Expr| std::ptr::eq(other, child);
    slot.usage == Use::Iterated
        || parent.is_some_and(|(parent, usage)| match parent {
            Expr::Subscript(table, _) => is(table) && !usage.is_target(),
            Expr::Compare(_, links) => {
                matches!(&links[..], [(CmpOp::In | CmpOp::NotIn, table)] if is(table))
            }
            Expr::Attribute(_, method) => {
                matches!(
                    *method,
                    "get" | "index" | "count" | "items" | "keys" | "values"
                ) && usage == Use::Callee
            }
            // `sum` may give back its start.
            Expr::Call(callee, args, _) if callee.as_builtin() == Some("sum") => {
                args.first().is_some_and(is)
            }
            Expr::Call(callee, ..) => {
                matches!(
                    callee.as_builtin(),
                    Some("len" | "enumerate" | "zip" | "sorted" | "reversed" | "print")
                ) || matches!(
                    facts.imported(callee),
                    Some(("random", "choice" | "sample"))
                )
            }
            _ => false,
        })
}

fn price(
    expr: &Expr,
    slot: Slot,
    parent: Option<(&Expr, Use)>,
    candidates: &mut Candidates,
    cx: &Cx,
) {
    if let Expr::FString(_) | Expr::Code { .. } = expr {
        price_quoted(expr, candidates, cx);
    }
    let Some(candidate) = expr.as_name().and_then(|name| candidates.get_mut(&name.id)) else {
        return expr.children(slot, &mut |child, inner| {
            price(child, inner, Some((expr, slot.usage)), candidates, cx)
        });
    };
    let value = &candidate.value;
    let by_identity = matches!(parent, Some((Expr::Compare(_, links), _)) if links.iter().any(|link| matches!(link.0, CmpOp::Is | CmpOp::IsNot)));
    let fits = match value {
        _ if slot.usage.is_target() || slot.usage == Use::Fixed => false,
        Expr::Name(_) | Expr::None | Expr::Bool(_) => true,
        Expr::Lambda(..) => {
            slot.usage == Use::Callee
                || !cx.facts.observed.lifetimes
                    && matches!(parent, Some((Expr::Call(callee, ..), _)) if callee.as_builtin().is_some())
        }
        _ if is_table(value) => only_looks(parent, expr, slot, &cx.facts),
        _ => !by_identity && !cx.facts.observed.identities,
    };
    if !fits || candidate.gain < -20 {
        return;
    }
    candidate.reads += 1;
    // Such a read is likely to be folded away.
    let folds = value.is_literal()
        && (slot.usage == Use::Test
            || matches!(parent, Some((Expr::Binary(a, _, b), _)) if value.as_i64().is_some() && a.as_i64().or(b.as_i64()).is_some()));
    candidate.gain += cx.size.expr(expr, slot).cast_signed()
        - cx.size.expr(value, slot).cast_signed()
        + if folds { 2 } else { 0 };
}

/// Charges for the quotes and escapes that a value needs inside a string.
fn price_quoted(expr: &Expr, candidates: &mut Candidates, cx: &Cx) {
    let mut quoted = Vec::new();
    expr.walk(Slot::VALUE, &mut |part, _| {
        quoted.extend(
            part.as_name()
                .filter(|name| candidates.contains_key(&name.id)),
        )
    });
    quoted.sort_by_key(|name| name.id);
    for uses in quoted.chunk_by(|a, b| a == b) {
        let Some(candidate) = candidates.get_mut(&uses[0].id) else {
            continue;
        };
        if candidate
            .value
            .any(&mut |part| matches!(part, Expr::Str(_) | Expr::Bytes(_) | Expr::FString(_)))
        {
            let size = |expr| cx.size.expr(expr, Slot::VALUE).cast_signed();
            let mut inlined = expr.clone();
            substitute(&mut inlined, &|name| {
                (name == uses[0]).then_some(&candidate.value)
            });
            let plain_cost = uses.len().cast_signed() * (size(&candidate.value) - 1);
            candidate.gain -= (size(&inlined) - size(expr) - plain_cost).max(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::INLINE_CONSTANT as RULE;

    #[test]
    fn constants_are_inlined_where_that_pays() {
        becomes(
            RULE,
            "def f():return N*M\nN=5;M=N;f(N)",
            "def f():return 5*5\nf(5)",
        );
        becomes(
            RULE,
            "M=~-2**31\nwhile 1:print(7%M)",
            "while 1:print(7%~-2**31)",
        );
        becomes(RULE, "a=b=0;b+=1;print(a,b)", "b=0;b+=1;print(0,b)");
        stays(RULE, "s='long text';print(s,s)");
        stays(RULE, "s='\\n'\ndef f():return f'{s:3}'");
    }

    #[test]
    fn only_sure_values_are_inlined() {
        stays(RULE, "if input():N=5\nprint(N)");
        stays(RULE, "N=5;print(N);N=6;print(N)");
        stays(RULE, "N=5\nclass A:M=6\nprint(A.M,eval('N'))");
        stays(RULE, "N=999;print(len is N)");
        Check::of(&[RULE]).library().stays("N=5;print(N)");
    }

    #[test]
    fn tables_are_inlined_only_where_they_cannot_change() {
        becomes(
            RULE,
            "T=[1,2]\ndef f(i):return T[i]",
            "def f(i):return[1,2][i]",
        );
        stays(RULE, "T=[1,2]\ndef f():return T.pop()");
        stays(RULE, "T=[1,2]\ndef f():return T");
        stays(RULE, "T=[[]]\ndef f():return T[0]");
    }

    #[test]
    fn copies_and_lambdas_are_inlined() {
        becomes(RULE, "def f(a):b=a;return b,b,a", "def f(a):return a,a,a");
        becomes(
            RULE,
            "k=lambda x:-x\ndef f(l):return max(l,key=k)",
            "def f(l):return max(l,key=lambda x:-x)",
        );
        stays(RULE, "for i in 1,2:\n def f():b=i;return lambda:b");
        stays(RULE, "n=len\ndef f(len):return n(len)\nf(len=1)");
    }
}
