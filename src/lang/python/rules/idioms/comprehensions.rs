//! Comprehensions, `map` and `filter`.

use super::headers::{Shift, header, indexed, over_items, substitute};
use super::iterables::is_interchangeable;
use super::polished;
use super::shapes::{builtin_call, comprehension};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{
    BinOp, Clause, CompKind, Expr, Fit, Name, ParamKind, Slot, Use,
};

/// The shorter headers of loops, in the clauses of a comprehension.
pub fn clause_headers(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Comp(comp) = expr else {
        return vec![];
    };
    let mut offers = Vec::new();
    for (index, clause) in comp
        .clauses
        .iter()
        .enumerate()
        .filter(|(_, clause)| !clause.is_async && !cx.facts.reflective)
    {
        let mut rest = comp.clone();
        rest.clauses[index].target = Expr::None;
        let rest = Expr::Comp(rest);
        let mut with = |base: &Expr, target, iter| {
            let Expr::Comp(mut changed) = base.clone() else {
                return;
            };
            (changed.clauses[index].target, changed.clauses[index].iter) = (target, iter);
            offers.push(Expr::Comp(changed));
        };
        for (target, iter) in header(
            &clause.target,
            &clause.iter,
            &|name| rest.mentions(name),
            cx,
        ) {
            with(&rest, target, iter);
        }
        if let Some(shift) = clause
            .target
            .as_name()
            .and_then(|old| Shift::of(old, &clause.iter, cx))
        {
            let mut changed = rest.clone();
            shift.apply(&mut changed, Slot::VALUE, cx);
            if !changed.mentions(shift.old) {
                with(&changed, Expr::Name(shift.new), shift.range);
            }
        }
        if let Some((sequence, item)) = indexed(&clause.target, &clause.iter)
            && cx.is(sequence, kind::SEQUENCE)
            && !expr.is_tied_to_scope()
            && !expr.any(&mut |part| matches!(part, Expr::Lambda(..)))
            && (!cx.types.of(sequence).mutated || !has_generator(expr))
            && (comp.kind != CompKind::Generator && cx.is_quiet(expr)
                || !cx.types.of(sequence).mutated
                    && sequence.as_name().is_some_and(|name| {
                        cx.facts.var(name).is_single() && comp.kind != CompKind::Generator
                    }))
        {
            let (mut changed, name) = (rest.clone(), cx.fresh("item"));
            substitute(&mut changed, Slot::VALUE, &item, name);
            let index = Some(&clause.target)
                .filter(|index| index.as_name().is_some_and(|index| changed.mentions(index)));
            if let Some((target, iter)) = over_items(index, name, sequence, cx) {
                with(&changed, target, iter);
            }
        }
    }
    offers
}

/// `[x for x in y]` → `[*y]`, `[f(x)for x in y]` → `[*map(f,y)]`, `[0 for _ in range(n)]` → `[0]*n`
pub fn comprehension_forms(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Comp(comp) = expr else {
        return vec![];
    };
    let mut offers = Vec::new();
    let [
        Clause {
            target: target @ Expr::Name(variable),
            iter,
            ifs,
            is_async: false,
        },
    ] = &comp.clauses[..]
    else {
        return offers;
    };
    if !ifs.is_empty() {
        return offers;
    }
    let collected = |iterable: Expr| match comp.kind {
        CompKind::List if cx.may_spread(&iterable) => {
            Some(Expr::List(vec![Expr::starred(iterable)]))
        }
        CompKind::Set if iterable != *iter || cx.is(iter, kind::SEQUENCE) => {
            Some(Expr::Set(vec![Expr::starred(iterable)]))
        }
        CompKind::Generator
            if iterable != *iter
                && !cx.types.surface.drives_generators
                && !may_resume(&comp.element, slot, cx) =>
        {
            Some(iterable)
        }
        _ => None,
    };
    if comp.element == *target {
        offers.extend(collected(iter.clone()));
    }
    if let Some((function, [argument])) = comp.element.as_call()
        && argument == target
        && is_fixed_function(function, *variable, comp.kind, cx)
        && (function.as_builtin().is_some_and(|name| name != "next") || !cx.types.surface.stops)
    {
        offers.extend(
            builtin_call("map", vec![function.clone(), iter.clone()], cx).and_then(collected),
        );
    }
    let element = comp.element.unguarded();
    let is_shared = element.is_constant()
        || cx.is_harmless(&element)
            && (element.as_name().is_some() || cx.is(&element, kind::SCALAR));
    if comp.kind == CompKind::List
        && is_shared
        && !element.mentions(*variable)
        && cx.commute(&element, iter)
    {
        let count = match iter.as_builtin_call() {
            Some(("range", [count])) if cx.is_count(count) => Some(count.clone()),
            _ => cx
                .is(iter, kind::SIZED)
                .then(|| builtin_call("len", vec![iter.clone()], cx))
                .flatten(),
        };
        offers
            .extend(count.map(|count| Expr::binary(Expr::List(vec![element]), BinOp::Mul, count)));
    }
    offers
}

fn has_generator(expr: &Expr) -> bool {
    expr.any(&mut |part| matches!(part, Expr::Comp(comp) if comp.kind == CompKind::Generator))
}

/// `[f(x)for x in[g(y)for y in z]]` → `[f(g(y))for y in z]`, where neither changes anything
pub fn fusion(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Comp(outer) = expr else {
        return vec![];
    };
    let [
        Clause {
            target: Expr::Name(variable),
            iter: source @ Expr::Comp(inner),
            ifs,
            is_async: false,
        },
    ] = &outer.clauses[..]
    else {
        return vec![];
    };
    let is_same = inner.element.as_name().is_some();
    let mut uses = 0;
    expr.walk(Slot::VALUE, &mut |part, slot| {
        uses += usize::from(part.as_name() == Some(*variable) && slot.usage != Use::Store)
    });
    // In a nested comprehension, one object would become a new one for each turn.
    let is_copied = !cx.is(&inner.element, kind::SCALAR)
        && outer
            .element
            .any(&mut |part| matches!(part, Expr::Comp(nested) if nested.clauses[0].iter.as_name() != Some(*variable) && part.mentions(*variable)));
    let fits = inner.kind == CompKind::List
        && outer.value.is_none()
        && (is_same || uses == 1 && ifs.is_empty() && !is_copied && cx.is_harmless(&inner.element))
        && !cx.facts.var(*variable).captured
        && !expr.is_tied_to_scope()
        && outer.kind != CompKind::Generator
        && (cx.is_quiet(source)
            && ifs
                .iter()
                .chain([&outer.element])
                .all(|part| cx.is_quiet(part))
            && !cx.facts.catches);
    if !fits {
        return vec![];
    }
    let (mut element, mut ifs, mut clauses) =
        (outer.element.clone(), ifs.clone(), inner.clauses.clone());
    for part in ifs.iter_mut().chain([&mut element]) {
        part.walk_mut(Slot::VALUE, &mut |part, _| {
            if part.as_name() == Some(*variable) {
                *part = inner.element.clone();
            }
        });
    }
    clauses
        .last_mut()
        .expect("a comprehension has a clause")
        .ifs
        .extend(ifs);
    vec![comprehension(outer.kind, element, clauses)]
}

/// Looking it up once, early, finds what looking it up for each item would.
fn is_fixed_function(function: &Expr, variable: Name, kind: CompKind, cx: &Cx) -> bool {
    match function {
        Expr::Name(name) if function.as_builtin().is_some() => {
            !matches!(name.text, "eval" | "exec" | "super" | "vars" | "dir")
        }
        Expr::Name(name) => {
            *name != variable
                && cx.facts.var(*name).is_single()
                && !cx.facts.var(*name).is_param
                && !(kind == CompKind::Generator && cx.facts.var(*name).repeated)
                && cx.is_bound(*name)
        }
        _ => false,
    }
}

/// A stored iterator may be asked for more after `step` has failed. Only a generator is then over.
fn may_resume(step: &Expr, slot: Slot, cx: &Cx) -> bool {
    let is_used_here = slot.usage == Use::Iterated || slot.fit.generator;
    cx.facts.catches && !is_used_here && !cx.is_harmless(step)
}

/// `map(lambda x:e,y)` → `(e for x in y)`, and likewise `filter`
pub fn lambda_argument(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let Some((name @ ("map" | "filter"), [Expr::Lambda(params, body), iterable])) =
        expr.as_builtin_call()
    else {
        return vec![];
    };
    let [param] = &params[..] else { return vec![] };
    // Each call has a variable of its own for a closure to keep; a loop has only one.
    if param.kind != ParamKind::Plain
        || param.default.is_some()
        || cx.facts.var(param.name).captured
        || cx.facts.reflective
        || !is_interchangeable(body, cx)
        || may_resume(body, slot, cx)
        || iterable.is_tied_to_scope()
    {
        return vec![];
    }
    let (target, body) = (Expr::Name(param.name), (**body).clone());
    let (element, ifs) = if name == "map" {
        (body, vec![])
    } else {
        (target.clone(), vec![body])
    };
    let generator = comprehension(
        CompKind::Generator,
        element,
        vec![Clause {
            target,
            iter: iterable.clone(),
            ifs,
            is_async: false,
        }],
    );
    vec![polished(
        generator,
        Slot::new(Use::Value, Fit::SOLE_ARGUMENT),
        cx,
    )]
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn quiet_comprehensions_fuse() {
        shortens(
            ITERABLE,
            "[-k for k in[m+1for m in a]]",
            "[-(m+1)for m in a]",
        );
        keeps(ITERABLE, "[u(k,1)for k in[v(m,1)for m in a]]");
        keeps(ITERABLE, "[[k for w in a if w]for k in[[m]for m in a]]");
    }

    #[test]
    fn comprehensions_take_their_shortest_form() {
        shortens(
            ITERABLE,
            "[k for k in u],[int(k)for k in u],[0 for k in range(i)]",
            "[*u],[*map(int,u)],[0]*i",
        );
        shortens(
            ITERABLE,
            "[-a[k]for k in range(len(a))],[[]for k in range(i)]",
            "[-item for item in a],[[]for _ in' '*i]",
        );
        shortens(
            ITERABLE,
            "[a[k]*k for k in range(len(a))]",
            "[item*k for k,item in enumerate(a)]",
        );
        shortens(ITERABLE, "sum(map(lambda k:-k,u))", "sum(-k for k in u)");
        keeps(
            ITERABLE,
            "[[0]for k in u],[k(k)for k in u],[a[k-1]for k in range(len(a))],map(lambda k:lambda:k,u)",
        );
    }

    #[test]
    fn a_stored_generator_is_not_a_map() {
        for lazy in ["(int(k)for k in u)", "map(lambda k:1/k,a)"] {
            block_keeps(ITERABLE, &format!("m={lazy}\ntry:v(*m)\nexcept:v(*m)"));
        }
        block_keeps(ITERABLE, "for m in a:f=u(m);v(f(k)for k in a)");
        block_shortens(
            ITERABLE,
            "try:v(int(k)for k in u)\nexcept:v()",
            "try:v(map(int,u))\nexcept:v()",
        );
    }
}
