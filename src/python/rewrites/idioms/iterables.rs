//! Building, slicing and consuming collections.

use super::arithmetic::Sum;
use super::polished;
use super::shapes::{binary, builtin_call, comprehension, target_names};
use crate::python::ast::{
    BinOp, Clause, CompKind, Expr, Fit, Name, ParamKind, Prec, Slot, UnaryOp, Use,
};
use crate::python::rewrites::Cx;
use crate::python::types::kind;

/// `list(x)` → `[*x]`, `set(x)` → `{*x}`, `dict()` → `{}`, `a.copy()` → `a*1`, `a.union(b)` → `a|b`
pub fn constructor(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let spread = |iterable: &Expr| vec![Expr::starred(iterable.clone())];
    if let Some((receiver, name, args)) = expr.as_method_call() {
        let sets = |op| {
            args.iter()
                .filter(|other| cx.are([receiver, other], kind::SET))
                .map(|other| binary(receiver, op, other))
                .collect()
        };
        return match (name, args) {
            ("copy", []) if cx.is(receiver, kind::LIST) => vec![
                binary(receiver, BinOp::Mul, &Expr::int(1)),
                Expr::List(spread(receiver)),
            ],
            ("copy", []) if cx.is(receiver, kind::DICT) => {
                vec![Expr::Dict(vec![(None, receiver.clone())])]
            }
            ("get", [key, Expr::None]) if cx.is(receiver, kind::DICT) => {
                vec![receiver.clone().method_call("get", vec![key.clone()])]
            }
            ("union", [_]) => sets(BinOp::BitOr),
            ("intersection", [_]) => sets(BinOp::BitAnd),
            ("difference", [_]) => sets(BinOp::Sub),
            _ => vec![],
        };
    }
    let offer = match (expr, expr.as_builtin_call()) {
        (_, Some(("list", []))) => Expr::List(vec![]),
        (_, Some(("tuple", []))) => Expr::Tuple(vec![]),
        (_, Some(("dict", []))) => Expr::Dict(vec![]),
        (_, Some(("list", [iterable]))) => Expr::List(spread(iterable)),
        (_, Some(("tuple", [iterable]))) => Expr::Tuple(spread(iterable)),
        (_, Some(("set", [iterable]))) => Expr::Set(spread(iterable)),
        (_, Some(("dict", [dict]))) if cx.is(dict, kind::DICT) => {
            Expr::Dict(vec![(None, dict.clone())])
        }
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
    !expr.is_tied_to_scope() && (!cx.types.survey.stops || cx.is_quiet(expr))
}

/// `range(3)` as `0,1,2`
fn spelt_out(iterable: &Expr, cx: &Cx) -> Vec<Expr> {
    const MOST_ITEMS: usize = 12;
    let Some(("range", bounds)) = iterable.as_builtin_call().filter(|_| cx.finishing) else {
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
fn same_items(iterable: &Expr, at_once: bool, cx: &Cx) -> Vec<Expr> {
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

/// `range(0,n,1)` → `range(n)`, `a[0:len(a)]` → `a[:]`, `a[len(a)-1]` → `a[-1]`, `a[:]` → `a*1`
pub fn bounds(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let call = |name, args: &[Expr]| vec![Expr::call(Expr::builtin(name), args.to_vec())];
    match expr.as_builtin_call() {
        Some(("range", args @ [_, _, step])) if step.as_i64() == Some(1) => {
            return call("range", &args[..2]);
        }
        Some(("range", [start, stop])) if start.as_i64() == Some(0) => {
            return call("range", std::slice::from_ref(stop));
        }
        Some(("enumerate", [iterable, start])) if start.as_i64() == Some(0) => {
            return call("enumerate", std::slice::from_ref(iterable));
        }
        _ => {}
    }
    if let Some((text, "split", [])) = expr.as_method_call()
        && let Some((inner, "strip" | "rstrip" | "lstrip", [])) = text.as_method_call()
        && cx.is(inner, kind::STR)
    {
        return vec![inner.clone().method_call("split", vec![])];
    }
    let Expr::Subscript(sequence, index) = expr else {
        return vec![];
    };
    let is_length = |bound: &Expr| bound.as_length() == Some(sequence) && cx.is_quiet(sequence);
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
                    if !slot.usage.is_target() && cx.finishing && cx.is(sequence, kind::LIST) =>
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

/// A shorter loop header, for a loop whose body reads only the variables that are `used`.
pub fn header(
    target: &Expr,
    iterable: &Expr,
    used: &dyn Fn(Name) -> bool,
    cx: &Cx,
) -> Vec<(Expr, Expr)> {
    let is_unused = |target: &Expr| target.as_name().is_some_and(|name| !used(name));
    match (
        target,
        iterable.as_builtin_call(),
        iterable.as_method_call(),
    ) {
        (Expr::Name(_), Some(("range", bounds)), _) if is_unused(target) && cx.finishing => {
            let count = match bounds {
                [count] => count.clone(),
                [start, stop] if start.as_i64().is_some() => binary(stop, BinOp::Sub, start),
                _ => return vec![],
            };
            let known = cx.types.of(&count);
            if !known.is(kind::INTEGER) || known.range.low > LONGEST_LIST {
                return vec![];
            }
            let count = polished(count, Slot::value(Prec::Unary), cx);
            let mut iterables = vec![binary(&Expr::str(" "), BinOp::Mul, &count)];
            iterables.extend(
                count
                    .as_i64()
                    .filter(|count| (0..4).contains(count))
                    .map(|count| Expr::str(&" ".repeat(count as usize))),
            );
            iterables.extend(
                count
                    .as_length()
                    .filter(|sized| has_fixed_size(sized, cx))
                    .cloned(),
            );
            let target = Expr::Name(cx.fresh("_"));
            iterables
                .into_iter()
                .map(|iterable| (target.clone(), iterable))
                .collect()
        }
        (Expr::Name(_), None, None)
            if is_unused(target) && cx.finishing && iterable.is_constant() =>
        {
            let count = if let Expr::Bytes(data) = iterable {
                Some(data.len())
            } else {
                iterable.as_items().map(<[Expr]>::len)
            };
            let spaces =
                count.map(|count| polished(Expr::str(&" ".repeat(count)), Slot::VALUE, cx));
            spaces
                .map(|spaces| (Expr::Name(cx.fresh("_")), spaces))
                .into_iter()
                .collect()
        }
        (Expr::Tuple(pair), call, method)
            if pair.len() == 2 && !pair.iter().any(Expr::is_starred) =>
        {
            match (call, method) {
                (Some(("enumerate", [source])), _) if is_unused(&pair[0]) => {
                    vec![(pair[1].clone(), source.clone())]
                }
                (_, Some((dict, "items", [])))
                    if cx.is(dict, kind::DICT) && is_unused(&pair[1]) =>
                {
                    vec![(pair[0].clone(), dict.clone())]
                }
                (_, Some((dict, "items", [])))
                    if cx.is(dict, kind::DICT) && is_unused(&pair[0]) =>
                {
                    vec![(pair[1].clone(), dict.clone().method_call("values", vec![]))]
                }
                _ => vec![],
            }
        }
        _ => vec![],
    }
}

/// A loop known to be longer than this must not start to keep something for each turn.
pub const LONGEST_LIST: f64 = 1e6;

pub fn has_fixed_size(sized: &Expr, cx: &Cx) -> bool {
    let known = cx.types.of(sized);
    known.is(kind::SIZED & !kind::VIEW) && !known.resized
}

/// For `for i in range(len(a))` where `i` only indexes `a`: the sequence, and `a[i]`.
pub fn indexed<'e>(target: &Expr, iterable: &'e Expr) -> Option<(&'e Expr, Expr)> {
    let ("range", [length]) = iterable.as_builtin_call()? else {
        return None;
    };
    let sequence = length
        .as_length()
        .filter(|sequence| sequence.as_name().is_some())?;
    Some((
        sequence,
        Expr::subscript(sequence.clone(), Expr::Name(target.as_name()?)),
    ))
}

/// Counts a loop from 0, and adds its old start to each use of its variable.
pub struct Shift {
    old: Name,
    pub new: Name,
    start: i64,
    pub range: Expr,
}

impl Shift {
    pub fn of(old: Name, iterable: &Expr, cx: &Cx) -> Option<Self> {
        let ("range", [start, stop]) = iterable.as_builtin_call().filter(|_| cx.finishing)? else {
            return None;
        };
        let start = start.as_i64().filter(|start| start.abs() < 1000)?;
        let count = Some(Sum::of(stop))
            .filter(|sum| sum.is_whole(cx))?
            .plus(-start)
            .shortest(Slot::VALUE, cx);
        let range = Expr::call(Expr::builtin("range"), vec![count]);
        Some(Self {
            old,
            new: cx.fresh(old.text),
            start,
            range,
        })
    }

    pub fn apply(&self, expr: &mut Expr, slot: Slot, cx: &Cx) {
        let offset = match &*expr {
            Expr::Name(name)
                if *name == self.old && !slot.usage.is_target() && slot.usage != Use::Fixed =>
            {
                Some(0)
            }
            Expr::Binary(left, op @ (BinOp::Add | BinOp::Sub), right)
                if left.as_name() == Some(self.old) =>
            {
                right
                    .as_i64()
                    .filter(|offset| offset.abs() < 1000)
                    .map(|offset| if *op == BinOp::Add { offset } else { -offset })
            }
            _ => None,
        };
        let Some(offset) = offset.map(|offset| offset + self.start) else {
            return expr.children_mut(slot, &mut |child, slot| self.apply(child, slot, cx));
        };
        let new = Expr::Name(self.new);
        let both = |outer, inner| Expr::unary(outer, Expr::unary(inner, new.clone()));
        let plain = Expr::binary(
            new.clone(),
            if offset < 0 { BinOp::Sub } else { BinOp::Add },
            Expr::int(offset.abs()),
        );
        let other = match offset {
            0 => Some(new.clone()),
            1 => Some(both(UnaryOp::Neg, UnaryOp::Invert)),
            -1 => Some(both(UnaryOp::Invert, UnaryOp::Neg)),
            _ => None,
        };
        *expr = super::shortest([plain].into_iter().chain(other), slot, cx)
            .expect("the plain sum is there");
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

/// Puts `name` for each read of `item`.
pub fn substitute(expr: &mut Expr, slot: Slot, item: &Expr, name: Name) {
    expr.walk_mut(slot, &mut |part, slot| {
        if part == item && !slot.usage.is_target() {
            *part = Expr::Name(name);
        }
    });
}

/// `[x for x in y]` → `[*y]`, `[f(x)for x in y]` → `[*map(f,y)]`, `[0 for _ in range(n)]` → `[0]*n`
pub fn comprehension_forms(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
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
            && (comp.kind != CompKind::Generator && cx.is_quiet(expr)
                || !cx.types.of(sequence).mutated
                    && sequence.as_name().is_some_and(|name| {
                        cx.facts.var(name).is_single() && comp.kind != CompKind::Generator
                    }))
        {
            let (mut changed, name) = (rest.clone(), cx.fresh("item"));
            substitute(&mut changed, Slot::VALUE, &item, name);
            if target_names(&clause.target).is_some_and(|names| !changed.mentions(names[0])) {
                with(&changed, Expr::Name(name), sequence.clone());
            }
        }
    }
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
        CompKind::List => Some(Expr::List(vec![Expr::starred(iterable)])),
        CompKind::Set if iterable != *iter || cx.is(iter, kind::SEQUENCE) => {
            Some(Expr::Set(vec![Expr::starred(iterable)]))
        }
        CompKind::Generator if iterable != *iter && !cx.types.survey.drives_generators => {
            Some(iterable)
        }
        _ => None,
    };
    if comp.element == *target {
        offers.extend(collected(iter.clone()));
    }
    if let Some((function, [argument])) = comp.element.as_call()
        && argument == target
        && is_fixed_function(function, *variable, cx)
        && (function.as_builtin().is_some_and(|name| name != "next") || !cx.types.survey.stops)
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
            Some(("range", [count])) if cx.is_ordinary() || cx.is(count, kind::INTEGER) => {
                Some(count.clone())
            }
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
    let fits = inner.kind == CompKind::List
        && outer.value.is_none()
        && (is_same || uses == 1 && ifs.is_empty() && cx.is_harmless(&inner.element))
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
fn is_fixed_function(function: &Expr, variable: Name, cx: &Cx) -> bool {
    match function {
        Expr::Name(name) if function.as_builtin().is_some() => {
            !matches!(name.text, "eval" | "exec" | "super" | "vars" | "dir")
        }
        Expr::Name(name) => {
            *name != variable
                && cx.facts.var(*name).is_single()
                && !cx.facts.var(*name).is_param
                && cx.is_bound(*name)
        }
        _ => false,
    }
}

/// `map(lambda x:e,y)` → `(e for x in y)`, and likewise `filter`
pub fn lambda_argument(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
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
    fn quiet_comprehensions_fuse() {
        shortens(
            ITERABLE,
            "[-k for k in[m+1for m in a]]",
            "[-(m+1)for m in a]",
        );
        keeps(ITERABLE, "[u(k,1)for k in[v(m,1)for m in a]]");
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
        shortens(ITERABLE, "sum(map(lambda k:-k,u))", "sum(-k for k in u)");
        keeps(
            ITERABLE,
            "[[0]for k in u],[k(k)for k in u],[a[k]*k for k in range(len(a))],map(lambda k:lambda:k,u)",
        );
    }
}
