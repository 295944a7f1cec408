//! Building, slicing and consuming collections.

use super::arithmetic::Sum;
use super::shapes::{binary, builtin_call, comprehension};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{BinOp, CompKind, Expr, Fit, Prec, Slot, Use};

/// `list(x)` → `[*x]`, `set(x)` → `{*x}`, `[*(e for x in y)]` → `[e for x in y]`
pub fn constructor(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let spread = |iterable: &Expr| vec![Expr::starred(iterable.clone())];
    let offer = match (expr, expr.as_builtin_call()) {
        (_, Some(("list", [iterable]))) if cx.may_spread(iterable) => Expr::List(spread(iterable)),
        (_, Some(("tuple", [iterable]))) if cx.may_spread(iterable) => {
            Expr::Tuple(spread(iterable))
        }
        (_, Some(("set", [iterable]))) => Expr::Set(spread(iterable)),
        (Expr::List(items) | Expr::Set(items), _) => {
            let [Expr::Starred(iterable)] = &items[..] else {
                return vec![];
            };
            let kind = if matches!(expr, Expr::List(_)) {
                CompKind::List
            } else {
                CompKind::Set
            };
            return match &**iterable {
                Expr::Comp(comp)
                    if comp.kind == CompKind::Generator && is_interchangeable(iterable, cx)
                        || comp.kind == CompKind::List
                            && (kind == CompKind::List || cx.is_quiet(iterable)) =>
                {
                    vec![comprehension(
                        kind,
                        comp.element.clone(),
                        comp.clauses.clone(),
                    )]
                }
                _ if kind == CompKind::List && is_new_list(iterable, cx) => {
                    vec![(**iterable).clone()]
                }
                _ => vec![],
            };
        }
        _ => return vec![],
    };
    vec![offer]
}

/// A list that nothing else refers to.
fn is_new_list(expr: &Expr, cx: &Cx) -> bool {
    let is_new = match expr {
        Expr::List(_) | Expr::Binary(..) => true,
        Expr::Subscript(_, index) => matches!(**index, Expr::Slice(_)),
        _ => {
            matches!(expr.as_builtin_call(), Some(("sorted", _)))
                || matches!(expr.as_method_call(), Some((text, "split", _)) if cx.is(text, kind::STR))
        }
    };
    is_new && cx.is(expr, kind::LIST)
}

/// No `StopIteration` can come out of it, which generators, lists and `map` each treat differently.
pub fn is_interchangeable(expr: &Expr, cx: &Cx) -> bool {
    !expr.is_tied_to_scope() && (!cx.types.surface.stops || cx.runs_quietly(expr))
}

/// `range(3)` as `0,1,2`
fn spelt_out(iterable: &Expr, cx: &Cx) -> Vec<Expr> {
    const MOST_ITEMS: usize = 12;
    let Some(("range", bounds)) = iterable.as_builtin_call().filter(|_| cx.is_finishing()) else {
        return vec![];
    };
    let bounds: Option<Vec<i64>> = bounds
        .iter()
        .map(|bound| bound.as_i64().filter(|bound| bound.abs() < 1000))
        .collect();
    let (start, stop, step) = match bounds.as_deref() {
        Some(&[stop]) => (0, stop, 1),
        Some(&[start, stop]) => (start, stop, 1),
        Some(&[start, stop, step]) if step != 0 => (start, stop, step),
        _ => return vec![],
    };
    let numbers = (0..)
        .map(|count| start + count * step)
        .take_while(|number| (stop - number) * step > 0);
    let items: Vec<Expr> = numbers.take(MOST_ITEMS + 1).map(Expr::int).collect();
    if !(2..=MOST_ITEMS).contains(&items.len()) {
        return vec![];
    }
    super::tables::sequences(&items, cx)
        .into_iter()
        .chain([Expr::Tuple(items)])
        .collect()
}

/// Shorter iterables that give the same items. If `at_once`, no code runs between the items.
pub fn same_items(iterable: &Expr, at_once: bool, cx: &Cx) -> Vec<Expr> {
    let is_stable = |source: &Expr| {
        let known = cx.types.of(source);
        at_once || known.is(kind::SIZED & !kind::VIEW) && !known.mutated
    };
    let reversed = |source: Expr| source.slice(None, None, Some(Expr::int(-1)));
    match (
        iterable,
        iterable.as_builtin_call(),
        iterable.as_method_call(),
    ) {
        (Expr::List(items) | Expr::Tuple(items), ..) if matches!(items[..], [Expr::Starred(_)]) => {
            let Expr::Starred(source) = &items[0] else {
                return vec![];
            };
            if is_stable(source) {
                vec![(**source).clone()]
            } else {
                vec![]
            }
        }
        (_, Some(("reversed", [source])), _)
            if cx.is(source, kind::SEQUENCE) && is_stable(source) =>
        {
            vec![reversed(source.clone())]
        }
        (_, Some(("range", [start, stop, step])), _)
            if step.as_i64() == Some(-1) && stop.as_i64() == Some(-1) =>
        {
            let count = Some(Sum::of(start))
                .filter(|sum| sum.is_whole(cx))
                .map(|sum| sum.plus(1).shortest(Slot::VALUE, cx));
            count
                .and_then(|count| builtin_call("range", vec![count], cx))
                .map(reversed)
                .into_iter()
                .chain(spelt_out(iterable, cx))
                .collect()
        }
        (.., Some((dict, "keys", []))) if cx.is(dict, kind::DICT) => vec![dict.clone()],
        _ => spelt_out(iterable, cx),
    }
}

/// `for k in d.keys()` → `for k in d`, `reversed(s)` → `s[::-1]`, `range(3)` → `0,1,2`
pub fn iterated(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let mut offers = Vec::new();
    if slot.usage == Use::Iterated {
        // A set that is spread from a dict may be ordered unlike one that is built item by item.
        let is_spread = slot.fit.generator || slot.fit.prec == Prec::BitOr;
        offers.extend(
            same_items(expr, false, cx)
                .into_iter()
                .filter(|same| !is_spread || cx.is(same, kind::SEQUENCE)),
        );
    }
    if let Expr::List(items) = expr
        && let [Expr::Starred(iterable)] = &items[..]
    {
        offers.extend(
            same_items(iterable, true, cx)
                .into_iter()
                .map(|same| Expr::List(vec![Expr::starred(same)])),
        );
    }
    offers
}

/// `sum([x for …])` → `sum(x for …)`, `sorted([*x])` → `sorted(x)`, `max([a,b])` → `max(a,b)`
pub fn consumer(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Call(callee, args, keywords) = expr else {
        return vec![];
    };
    let Some((iterable, rest)) = args.split_first() else {
        return vec![];
    };
    let name = match &**callee {
        Expr::Attribute(text, "join") if cx.is(text, kind::STR) => "join",
        _ => callee.as_builtin().unwrap_or_default(),
    };
    let with =
        |first: Vec<Expr>| Expr::Call(callee.clone(), [&first, rest].concat(), keywords.clone());
    let alone = rest.is_empty() && keywords.is_empty();
    // Whether taking the items one by one does what making a list of them first does.
    let streams = |source: &Expr| match name {
        "join" | "sorted" => {
            alone
                || cx.is_quiet(source) && keywords.iter().all(|keyword| cx.is_quiet(&keyword.value))
        }
        "sum" | "min" | "max" => {
            alone && (cx.is_quiet(source) || cx.types.of_items(source).is(kind::NUMBER))
        }
        _ => false,
    };
    let mut offers = Vec::new();
    match (name, iterable) {
        ("any" | "all", Expr::Comp(comp)) if comp.kind == CompKind::List && alone => {
            let mut parts = comp
                .clauses
                .iter()
                .flat_map(|clause| &clause.ifs)
                .chain([&comp.element]);
            if matches!(&comp.clauses[..], [only] if cx.is(&only.iter, kind::SIZED) && only.target.as_name().is_some())
                && parts.all(|part| cx.is_harmless(part))
            {
                offers.push(with(vec![comprehension(
                    CompKind::Generator,
                    comp.element.clone(),
                    comp.clauses.clone(),
                )]));
            }
        }
        (_, Expr::Comp(comp))
            if comp.kind == CompKind::List
                && streams(iterable)
                && is_interchangeable(iterable, cx) =>
        {
            offers.push(with(vec![comprehension(
                CompKind::Generator,
                comp.element.clone(),
                comp.clauses.clone(),
            )]));
        }
        ("min" | "max", _) if alone && iterable.as_items().is_some_and(|items| items.len() > 1) => {
            offers.extend(iterable.as_items().map(|items| with(items.to_vec())));
        }
        _ if streams(iterable) => offers.extend(
            same_items(iterable, true, cx)
                .into_iter()
                .map(|same| with(vec![same])),
        ),
        ("enumerate" | "zip", _) => offers.extend(
            same_items(iterable, false, cx)
                .into_iter()
                .map(|same| with(vec![same])),
        ),
        ("len", _) if alone => {
            offers.extend(
                same_items(iterable, true, cx)
                    .into_iter()
                    .filter(|same| cx.is(same, kind::SIZED & !kind::RANGE))
                    .map(|same| with(vec![same])),
            );
        }
        _ => {}
    }
    if alone && matches!(name, "join" | "max" | "min" | "sorted" | "sum") {
        let generators = super::comprehensions::lambda_argument(
            iterable,
            Slot::new(Use::Iterated, Fit::SOLE_ARGUMENT),
            cx,
        );
        offers.extend(
            generators
                .into_iter()
                .map(|generator| with(vec![generator])),
        );
    }
    offers.extend(counted(name, iterable, cx).filter(|_| alone));
    offers
}

/// `sum(1 for x in y if c)` → `sum(c for x in y)`, and likewise for `len` of a list
fn counted(name: &str, iterable: &Expr, cx: &Cx) -> Option<Expr> {
    let Expr::Comp(comp) = iterable else {
        return None;
    };
    let weight = match (name, comp.kind) {
        ("sum", CompKind::List | CompKind::Generator) => comp.element.unguarded(),
        ("len", CompKind::List) if cx.is_harmless(&comp.element) => Expr::int(1),
        _ => return None,
    };
    let mut clauses = comp.clauses.clone();
    let test = clauses.last_mut()?.ifs.pop()?;
    if !is_interchangeable(iterable, cx)
        || !cx.is(&weight, kind::INT)
        || !cx.is_harmless(&weight)
        || !cx.commute(&weight, &test)
    {
        return None;
    }
    let bit = super::choices::as_bit(&test, cx)?;
    let term = if weight.as_i64() == Some(1) {
        bit
    } else {
        binary(&weight, BinOp::Mul, &bit)
    };
    builtin_call(
        "sum",
        vec![comprehension(CompKind::Generator, term, clauses)],
        cx,
    )
}

/// `a[0:len(a)]` → `a[:]`, `a[len(a)-1]` → `a[-1]`, `a[:]` → `a*1`
pub fn bounds(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Subscript(sequence, index) = expr else {
        return vec![];
    };
    // The right side of `+=` runs between the read and the store, and may move the end.
    let is_length = |bound: &Expr| {
        bound.as_length() == Some(sequence)
            && cx.is_quiet(sequence)
            && !(slot.usage == Use::Update && cx.types.of(sequence).resized)
    };
    let is_last = |bound: &Expr| matches!(bound, Expr::Binary(length, BinOp::Sub, one) if one.as_i64() == Some(1) && is_length(length));
    let offer = match &**index {
        Expr::Slice(bounds) => {
            let [start, stop, step] = (**bounds).clone();
            let step = step.filter(|step| step.as_i64() != Some(1));
            let forwards = step
                .as_ref()
                .is_none_or(|step| step.as_i64().is_some_and(|step| step > 0));
            let start = start.filter(|start| !forwards || start.as_i64() != Some(0));
            let steady = forwards && start.as_ref().is_none_or(|start| cx.is_quiet(start));
            let stop = stop.filter(|stop| !steady || !is_length(stop)).map(|stop| {
                if steady && is_last(&stop) {
                    Expr::int(-1)
                } else {
                    stop
                }
            });
            match (&start, &stop, &step) {
                (None, None, None)
                    if !slot.usage.is_target()
                        && cx.is_finishing()
                        && cx.is(sequence, kind::LIST) =>
                {
                    return vec![
                        binary(sequence, BinOp::Mul, &Expr::int(1)),
                        (**sequence).clone().slice(None, None, None),
                    ];
                }
                _ => (**sequence).clone().slice(start, stop, step),
            }
        }
        _ if is_last(index) => Expr::subscript((**sequence).clone(), Expr::int(-1)),
        _ => return vec![],
    };
    if offer != *expr && cx.is(sequence, kind::SEQUENCE) {
        vec![offer]
    } else {
        vec![]
    }
}

/// `sorted(x,reverse=True)` → `sorted(x)[::-1]`, where equal items can't be told apart
pub fn descending(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Call(callee, args, keywords) = expr else {
        return vec![];
    };
    let (Some("sorted"), [iterable], [keyword]) = (callee.as_builtin(), &args[..], &keywords[..])
    else {
        return vec![];
    };
    let reverses = keyword.name == Some("reverse")
        && (keyword.value == Expr::Bool(true) || keyword.value.as_i64() == Some(1));
    let ascending = Expr::call((**callee).clone(), args.clone());
    let fits =
        reverses && !iterable.is_starred() && cx.types.of_items(iterable).is(kind::INT | kind::STR);
    fits.then(|| ascending.slice(None, None, Some(Expr::int(-1))))
        .into_iter()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn constructors_become_displays() {
        shortens(
            ITERABLE,
            "list(u),set(u),dict(),a.copy(),list(-k for k in u),list(sorted(u))",
            "[*u],{*u},{},a*1,[-k for k in u],sorted(u)",
        );
        keeps(ITERABLE, "u.copy(),dict(u),set(),[*a]");
    }

    #[test]
    fn consumers_take_any_iterable() {
        shortens(
            ITERABLE,
            "sum([-k for k in a]),sorted([*u]),max([i,j]),''.join(reversed(s))",
            "sum(-k for k in a),sorted(u),max(i,j),''.join(s[::-1])",
        );
        shortens(ITERABLE, "sum(1 for k in a if k>i)", "sum(k>i for k in a)");
        keeps(
            ITERABLE,
            "any([u(k,1)for k in a]),max([i]),reversed(s),sum(i//k for k in a if k)",
        );
    }

    #[test]
    fn only_plain_items_are_sorted_backwards_by_a_slice() {
        shortens(ITERABLE, "sorted(a,reverse=True)", "sorted(a)[::-1]");
        keeps(ITERABLE, "sorted([i,x],reverse=True)");
    }

    #[test]
    fn a_copy_that_guards_a_loop_stays() {
        block_shortens(
            ITERABLE,
            "for k in list(d.keys()):print(k)",
            "for k in d:print(k)",
        );
        block_keeps(ITERABLE, "for k in[*d]:del d[k]");
        block_keeps(ITERABLE, "for k in reversed(a):a[0]=k");
    }

    #[test]
    fn idle_bounds_go() {
        shortens(
            ITERABLE,
            "range(0,u,1),s[0:len(s)-1],a[len(a)-1]",
            "range(u),s[:-1],a[-1]",
        );
        keeps(ITERABLE, "s[0::-1],u[0:2],d[len(d)-1],a[len(a)-2]");
    }

    #[test]
    fn the_end_may_move_during_an_update() {
        let check = Check::of(&[ITERABLE.ids(), ASSIGNMENT.ids()]);
        check.stays("a=[1,2,3];a[len(a)-1]+=a.pop(0)");
        check.becomes(
            "a=[1,2,3];a.pop();a[len(a)-1]+=1",
            "a=[1,2,3];a.pop();a[-1]+=1",
        );
    }
}
