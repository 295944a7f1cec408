//! Gives a short name to a builtin, a constant or a long name that is used many times.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Cx;
use crate::core::rule::RuleId;
use crate::lang::python::analysis::trace::{MODULE, ScopeKind, looks_at_scope};
use crate::lang::python::analysis::{Facts, is_dunder, is_preamble};
use crate::lang::python::rename::LETTERS;
use crate::lang::python::syntax::ast::{
    Block, Def, Expr, Fit, Name, Slot, Stmt, StmtKind, Use, VarId, walk_names_mut, walk_stmts,
    walk_stmts_mut,
};

pub const ALIAS: RuleId = RuleId::safe("alias");

struct Tally {
    /// What the uses gain by being one letter.
    gain: isize,
    uses: isize,
    /// The index of the first statement that has one.
    first: usize,
    /// The order of discovery.
    rank: usize,
}

/// `print(a);print(b)` → `p=print;p(a);p(b)`
pub fn introduce(module: &mut Block, cx: &mut Cx) {
    if cx.facts.can_add_variable(MODULE) {
        alias_in(module, None, cx);
    }
    let scopes = cx
        .facts
        .trace
        .scopes
        .iter()
        .enumerate()
        .filter(|(_, scope)| scope.kind == ScopeKind::Function);
    let mut scopes = scopes
        .map(|(id, _)| cx.facts.can_add_variable(id))
        .collect::<Vec<_>>()
        .into_iter();
    walk_stmts_mut(module, &mut |stmt| {
        let at = stmt.at;
        if let StmtKind::Def(def) = &mut stmt.kind
            && scopes.next() == Some(true)
        {
            alias_params(def, at, cx);
            alias_in(&mut def.body, Some(at), cx);
        }
    });
}

/// Whether an expression has one value for as long as the program runs, once it has any.
fn is_steady(expr: &Expr, cx: &Cx) -> bool {
    let (facts, observed) = (&cx.facts, &cx.facts.observed);
    match expr {
        Expr::Name(name) if name.id == VarId::BUILTIN => {
            // Those who test a library replace these, and `site` adds the last two late.
            let is_replaced = cx.options.library
                && matches!(name.text, "open" | "print" | "input" | "exit" | "quit");
            !observed.patches_builtins
                && !is_replaced
                && !looks_at_scope(name.text)
                && name.text != "super"
        }
        Expr::Name(name) => {
            let var = facts.var(*name);
            let is_global =
                !name.short && var.scope == MODULE && !var.volatile && !is_dunder(name.text);
            is_global && (facts.is_from_star(*name) || var.is_single() && !var.repeated)
        }
        Expr::Attribute(object, method) if matches!(**object, Expr::Str(_)) => {
            matches!(*method, "join" | "format")
        }
        Expr::Attribute(object, item) => match (facts.imported(expr), object.as_name()) {
            (Some((module, _)), Some(name)) => {
                let is_sure = facts
                    .stdlib
                    .module(module)
                    .is_some_and(|known| known.always.contains(item));
                is_sure
                    && facts.var(name).is_single()
                    && !observed.changing_members.contains(item)
                    && !observed.members
                    && !(observed.foreign && module == "sys")
            }
            (None, Some(name)) => facts.is_enum_member(name, item),
            _ => false,
        },
        _ => expr.is_constant() && !observed.identities,
    }
}

/// Visits the steady expressions that stand where a name could.
fn each_steady<'a>(expr: &'a Expr, slot: Slot, cx: &Cx, visit: &mut dyn FnMut(&'a Expr, Slot)) {
    if slot.usage == Use::Fixed || matches!(expr, Expr::Name(Name { short: true, .. })) {
        return;
    }
    let is_whole = !slot.usage.is_target() && slot.usage != Use::Discarded && is_steady(expr, cx);
    if is_whole {
        visit(expr, slot);
    }
    if !is_whole || !expr.is_literal() {
        expr.children(slot, &mut |child, inner| {
            each_steady(child, inner, cx, visit)
        });
    }
}

fn tally(block: &[Stmt], cx: &Cx) -> FxHashMap<Expr, Tally> {
    let letter = Expr::Name(Name {
        short: true,
        ..Name::plain("a")
    });
    let mut counts: FxHashMap<&Expr, usize> = FxHashMap::default();
    let mut found = Vec::new();
    for (index, top) in block.iter().enumerate() {
        walk_stmts(std::slice::from_ref(top), &mut |stmt| {
            stmt.exprs(&mut |expr, slot| {
                each_steady(expr, slot, cx, &mut |steady, slot| {
                    found.push((steady, slot, index))
                })
            });
        });
    }
    found
        .iter()
        .for_each(|(steady, ..)| *counts.entry(steady).or_default() += 1);
    let mut tallies: FxHashMap<Expr, Tally> = FxHashMap::default();
    for (rank, &(steady, slot, first)) in found
        .iter()
        .enumerate()
        .filter(|(_, found)| counts[found.0] > 1)
    {
        let gain =
            cx.size.expr(steady, slot).cast_signed() - cx.size.expr(&letter, slot).cast_signed();
        let tally = tallies.entry(steady.clone()).or_insert(Tally {
            gain: 0,
            uses: 0,
            first,
            rank,
        });
        tally.gain += gain;
        tally.uses += 1;
    }
    tallies
}

/// The weights of the variables that need a letter of their own in the module, heaviest first.
fn rivals(facts: &Facts) -> Vec<isize> {
    let globals = facts.vars().filter(|(_, var)| {
        var.scope == MODULE
            && !var.pinned
            && !(var.dominated && var.is_private() && var.last - var.first < 200)
    });
    let mut weights: Vec<isize> = globals
        .map(|(_, var)| (var.reads + var.writes) as isize)
        .collect();
    weights.sort_by_key(|&weight| Reverse(weight));
    weights
}

/// Adds aliases to the module, or to the body of the function at `function`.
fn alias_in(block: &mut Block, function: Option<u32>, cx: &mut Cx) {
    let is_hidden = cx.options.exports_everything() && function.is_none();
    let mut rivals = if function.is_none() && !is_hidden {
        rivals(&cx.facts)
    } else {
        Vec::new()
    };
    let start = block
        .iter()
        .take_while(|stmt| is_preamble(stmt) && function.is_none() || is_heading(stmt))
        .count();
    let mut offers: Vec<(isize, Expr, Tally)> = Vec::new();
    for (value, tally) in tally(block, cx) {
        let definition = "a=;".len() + cx.size.expr(&value, Slot::new(Use::Value, Fit::STATEMENT));
        let indent = if function.is_some() && block.iter().any(Stmt::is_compound) {
            2
        } else {
            0
        };
        let net = tally.gain
            - definition.cast_signed()
            - indent
            - if is_hidden { tally.uses + 1 } else { 0 };
        if net > 0 {
            offers.push((net, value, tally));
        }
    }
    offers.sort_by_key(|(net, _, tally)| (-net, tally.rank));
    let mut chosen: FxHashMap<Expr, Name> = FxHashMap::default();
    let mut definitions = Vec::new();
    for (net, value, tally) in offers {
        // Once the letters run out, this or a lighter variable takes a longer name.
        let displaced = rivals
            .get(LETTERS.len() - 8)
            .map_or(0, |&weight| weight.min(tally.uses + 1));
        let overlaps = value.any(&mut |part| chosen.contains_key(part))
            || !value.is_literal()
                && chosen
                    .keys()
                    .any(|outer| outer.any(&mut |part| *part == value))
            || value.is_literal()
                && chosen
                    .keys()
                    .any(|outer| !outer.is_literal() && outer.any(&mut |part| *part == value))
                && net < 12;
        let ready = if function.is_some() {
            is_ready(&value, cx).then_some(0)
        } else {
            ready_at(&value, block, cx)
        };
        let Some(ready) = ready.filter(|_| net > displaced && !overlaps && chosen.len() < 400)
        else {
            continue;
        };
        let at = block[tally.first].at;
        let place = u64::from(function.unwrap_or(0)) << 32
            | std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &value) >> 32;
        if cx.admits(ALIAS, place) {
            let name = cx.fresh(crate::lang::python::syntax::ast::intern(&format!(
                "alias{}",
                chosen.len()
            )));
            rivals.insert(
                rivals.partition_point(|&weight| weight > tally.uses),
                tally.uses + 1,
            );
            let definition = Stmt {
                at,
                kind: StmtKind::Assign(vec![Expr::Name(name)], value.clone()),
            };
            let index = if function.is_some() {
                start
            } else {
                tally.first.max(ready).max(start)
            };
            definitions.push((index, Reverse(tally.rank), definition));
            chosen.insert(value, name);
        }
    }
    if chosen.is_empty() {
        return;
    }
    walk_stmts_mut(block, &mut |stmt| {
        stmt.exprs_mut(&mut |expr, slot| replace(expr, slot, &chosen))
    });
    definitions.sort_by_key(|(index, rank, _)| (*index, *rank));
    let mut definitions = definitions.into_iter().peekable();
    for (index, stmt) in std::mem::take(block).into_iter().enumerate() {
        block.extend(
            std::iter::from_fn(|| definitions.next_if(|next| next.0 == index)).map(|next| next.2),
        );
        block.push(stmt);
    }
    block.extend(definitions.map(|next| next.2));
}

fn is_heading(stmt: &Stmt) -> bool {
    matches!(
        stmt.kind,
        StmtKind::Expr(Expr::Str(_)) | StmtKind::Global(_) | StmtKind::Nonlocal(_)
    )
}

/// Whether the value can be computed whenever any function starts.
fn is_ready(value: &Expr, cx: &Cx) -> bool {
    !value.any(&mut |part| {
        part.as_name()
            .is_some_and(|name| name.id != VarId::BUILTIN || cx.facts.is_ambiguous(name))
    })
}

/// The first place in the module at which the value can be computed.
fn ready_at(value: &Expr, module: &[Stmt], cx: &Cx) -> Option<usize> {
    let name = match value {
        Expr::Attribute(object, _) => object.as_name(),
        _ => value.as_name(),
    };
    match name {
        Some(name) if name.id != VarId::BUILTIN && !cx.facts.is_from_star(name) => {
            let binds = |stmt: &Stmt| {
                let mut found = stmt
                    .as_definition()
                    .is_some_and(|(defined, _)| defined == name);
                stmt.binds(&mut |bound| {
                    found |= *bound == name
                        && !matches!(stmt.kind, StmtKind::Try(_) | StmtKind::Match(..))
                });
                found
            };
            module.iter().position(binds).map(|index| index + 1)
        }
        _ => Some(0),
    }
}

fn replace(expr: &mut Expr, slot: Slot, chosen: &FxHashMap<Expr, Name>) {
    if slot.usage == Use::Fixed {
        return;
    }
    // As in `each_steady`, or the alias could be read before the place that was chosen for it.
    let may_be_chosen = !slot.usage.is_target()
        && slot.usage != Use::Discarded
        && match &*expr {
            Expr::Name(name) => !name.short,
            Expr::Attribute(object, _) => matches!(**object, Expr::Name(_) | Expr::Str(_)),
            other => other.is_constant(),
        };
    match may_be_chosen.then(|| chosen.get(expr)).flatten() {
        Some(name) => *expr = Expr::Name(*name),
        None if expr.is_literal() => {}
        None => expr.children_mut(slot, &mut |child, inner| replace(child, inner, chosen)),
    }
}

/// `def f(long):long,long,long` → `def f(long):a=long;a,a,a`, where callers know the name.
fn alias_params(def: &mut Def, at: u32, cx: &mut Cx) {
    let start = def.body.iter().take_while(|stmt| is_heading(stmt)).count();
    let indent = if def.body.get(start).is_some_and(Stmt::is_compound) {
        2
    } else {
        0
    };
    let mut aliases: Vec<(Name, Name)> = Vec::new();
    for (place, param) in (at..)
        .zip(&def.params)
        .filter(|(_, param)| !param.name.short)
    {
        let (var, size) = (cx.facts.var(param.name), param.name.text.len());
        let uses = (var.reads + var.writes - 1 - var.updates) as usize;
        let cost = size + "a=;".len() + if aliases.is_empty() { indent } else { 0 };
        let holds = var.writes > 1 && cx.facts.observed.lifetimes && !cx.options.library;
        if !var.exposed
            && !var.deleted
            && !holds
            && uses * (size - 1) > cost
            && cx.admits(ALIAS, place)
        {
            aliases.push((
                param.name,
                cx.fresh(crate::lang::python::syntax::ast::intern(&format!(
                    "{}_",
                    param.name.text
                ))),
            ));
        }
    }
    if !aliases.is_empty() {
        walk_names_mut(&mut def.body, &mut |name| {
            *name = aliases
                .iter()
                .find(|alias| alias.0 == *name)
                .map_or(*name, |alias| alias.1)
        });
        let copies = aliases.iter().map(|&(param, alias)| Stmt {
            at,
            kind: StmtKind::Assign(vec![Expr::Name(alias)], Expr::Name(param)),
        });
        def.body.splice(start..start, copies);
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::ALIAS;

    #[test]
    fn repeated_things_get_a_name() {
        becomes(
            ALIAS,
            "x=1;print(x);print(x);print(x)",
            "x=1;alias0=print;alias0(x);alias0(x);alias0(x)",
        );
        becomes(
            ALIAS,
            "def f():return'long text'\nf('long text')",
            "alias0='long text'\ndef f():return alias0\nf(alias0)",
        );
        Check::of(&[ALIAS]).library().becomes(
            "def f(width):return width,width,width",
            "def f(width):width_=width;return width_,width_,width_",
        );
    }

    #[test]
    fn things_that_must_be_spelt_out_stay() {
        stays(ALIAS, "print(1);print(2)");
        stays(
            ALIAS,
            "class A:\n def f(s):super().a;super().b;super().c;super().d",
        );
        stays(ALIAS, "match 1:\n case'long text':0\n case['long text']:0");
        stays(
            ALIAS,
            "import sys\nif 0:sys.no_such_name,sys.no_such_name,sys.no_such_name",
        );
        stays(ALIAS, "print(1);print(2);print(3);print(globals())");
    }
}
