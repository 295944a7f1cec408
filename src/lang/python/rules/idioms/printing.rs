//! Calls of `print`.

use super::shapes::{as_expression, edit, replace};
use super::text::{Template, text};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{
    CompKind, Expr, Field, Fit, Keyword, Part, Slot, Stmt, StmtKind, Use,
};

const ARGUMENT: Slot = Slot::new(Use::Value, Fit::NAMED);

/// A stream with the program's own `write` would see where one piece ends and the next begins, and
/// one with a narrow encoding may take the first and refuse the second.
fn is_plain_print(callee: &Expr, cx: &Cx) -> bool {
    let observed = &cx.facts.observed;
    let has_own_stream = observed.own_stream
        || observed.class_members.contains("write")
        || observed.changing_members.contains("write");
    callee.as_builtin() == Some("print") && !has_own_stream
}

impl Cx<'_> {
    pub fn prints_plainly(&self) -> bool {
        is_plain_print(&Expr::builtin("print"), self)
    }
}

/// All that a call writes to standard output, its line end included.
pub fn output(call: &Expr, cx: &Cx) -> Option<Template> {
    let Expr::Call(callee, args, keywords) = call else {
        return None;
    };
    if !is_plain_print(callee, cx) || args.iter().any(Expr::is_starred) {
        return None;
    }
    let (mut separator, mut end) = (vec![text(" ")], vec![text("\n")]);
    for keyword in keywords {
        match (keyword.name?, Template::of(&keyword.value, cx)?) {
            ("sep", template) if template.fields().next().is_none() => separator = template.0,
            ("end", template) => end = template.0,
            _ => return None,
        }
    }
    let shown: Vec<Vec<Part>> = args.iter().map(|arg| Template::shown(arg, cx).0).collect();
    let template = Template::new([shown.join(&separator[..]), end].concat());
    let plain = template
        .fields()
        .all(|field| cx.formats_plainly(&field.value) || !field.spec.is_empty());
    (plain && (args.len() + keywords.len() < 2 || template.can_convert_late(cx)))
        .then_some(template)
}

pub fn print(args: Vec<Expr>, end: Option<Expr>) -> Expr {
    let keywords = end.into_iter().map(|value| Keyword {
        name: Some("end"),
        value,
    });
    Expr::Call(Box::new(Expr::builtin("print")), args, keywords.collect())
}

/// The calls that write `output`.
fn calls(output: &Template, cx: &Cx) -> Vec<Expr> {
    let mut calls = vec![print(vec![], Some(output.shortest(Slot::VALUE, cx)))];
    let mut parts = output.0.clone();
    let tail = match parts.last_mut() {
        Some(Part::Text(tail)) => tail,
        _ => &mut Vec::new(),
    };
    let end = match tail.pop_if(|last| *last == u32::from('\n')) {
        Some(_) => None,
        None => Some(Expr::Str(std::mem::take(tail))),
    };
    let line = Template::new(parts);
    let whole = if line.0.is_empty() {
        vec![]
    } else {
        vec![argument(&line, cx)]
    };
    calls.push(print(whole, end.clone()));
    if line.fields().next().is_some() && line.can_convert_late(cx) {
        calls.push(print(split_at_spaces(&line, cx), end));
    }
    calls
}

/// `print` does for its argument what `str` does.
pub fn argument(piece: &Template, cx: &Cx) -> Expr {
    match &piece.0[..] {
        [
            Part::Field(Field {
                value,
                conversion: None | Some('s'),
                spec,
            }),
        ] if spec.is_empty() => value.clone(),
        _ => piece.shortest(ARGUMENT, cx),
    }
}

/// The cheapest arguments for a line, of those that cut it at spaces beside its fields.
fn split_at_spaces(line: &Template, cx: &Cx) -> Vec<Expr> {
    /// An argument of more pieces than this is not tried, which keeps the search linear.
    const MOST_PIECES: usize = 6;
    let space = u32::from(' ');
    let mut pieces = vec![Vec::new()];
    for (index, part) in line.0.iter().enumerate() {
        let Part::Text(text) = part else {
            pieces.last_mut().expect("never empty").push(part.clone());
            continue;
        };
        let rest = text.strip_prefix(&[space]).filter(|_| index > 0);
        pieces.extend(rest.map(|_| Vec::new()));
        let rest = rest.unwrap_or(text);
        let inner = rest
            .strip_suffix(&[space])
            .filter(|_| index + 1 < line.0.len());
        pieces
            .last_mut()
            .expect("never empty")
            .push(Part::Text(inner.unwrap_or(rest).to_vec()));
        pieces.extend(inner.map(|_| Vec::new()));
    }
    // The cheapest cost of the first so many pieces, and where its last argument starts.
    let mut best: Vec<(usize, usize, Expr)> = vec![(0, 0, Expr::None)];
    for end in 1..=pieces.len() {
        let options = (end.saturating_sub(MOST_PIECES)..end).map(|start| {
            let joined = argument(&Template::new(pieces[start..end].join(&text(" "))), cx);
            (
                best[start].0 + cx.size.expr(&joined, ARGUMENT) + 1,
                start,
                joined,
            )
        });
        best.push(
            options
                .min_by_key(|option| option.0)
                .expect("a piece alone is an option"),
        );
    }
    let (mut args, mut end) = (Vec::new(), pieces.len());
    while end > 0 {
        args.push(best[end].2.take());
        end = best[end].1;
    }
    args.reverse();
    args
}

/// `sys.stdout.write(s)` → `print(end=s)`
pub fn write(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    if let Some((stream, "write", [written])) = expr.as_method_call()
        && slot.usage == Use::Discarded
        && cx.facts.imported(stream) == Some(("sys", "stdout"))
        && stream.as_name().is_none()
        && cx.is(written, kind::STR)
        && cx.facts.can_use_builtin("print")
    {
        return vec![print(vec![], Some(written.clone()))];
    }
    vec![]
}

/// `print(f'a {x}')` → `print('a',x)`, `print(s,end='')` → `print(end=s)`, `print('')` → `print()`
pub fn arguments(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Call(callee, args, keywords) = expr else {
        return vec![];
    };
    let mut offers = output(expr, cx)
        .map(|output| calls(&output, cx))
        .unwrap_or_default();
    if is_plain_print(callee, cx)
        && keywords
            .iter()
            .all(|keyword| keyword.name == Some("end") && keyword.value.is_literal())
    {
        offers.extend(spread(args, cx).map(|(items, separator)| {
            let separator = (*separator != Expr::str(" ")).then(|| Keyword {
                name: Some("sep"),
                value: separator.clone(),
            });
            Expr::Call(
                callee.clone(),
                vec![Expr::starred(items)],
                separator.into_iter().chain(keywords.clone()).collect(),
            )
        }));
    }
    if let [Expr::Starred(strings)] = &args[..]
        && is_plain_print(callee, cx)
        && keywords.iter().all(|keyword| keyword.value.is_literal())
        && let Some(items) = before_str(strings, cx)
    {
        offers.push(Expr::Call(
            callee.clone(),
            vec![Expr::starred(items)],
            keywords.clone(),
        ));
    }
    offers
}

/// `print('a',x)if c else print('b')` → `print(f'a {x}'if c else'b')`
pub fn either(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let offers = || {
        let Expr::If(test, then, otherwise) = expr else {
            return None;
        };
        let (then, otherwise) = (output(then, cx)?, output(otherwise, cx)?);
        let [first, second] = [&then, &otherwise].map(|output| output.shortest(Slot::VALUE, cx));
        let whole = print(
            vec![],
            Some(super::choices::choice(
                test,
                &first,
                &second,
                Slot::VALUE,
                cx,
            )),
        );
        let shared = super::choices::common_text(test, &then, &otherwise, cx);
        Some(
            shared
                .iter()
                .flat_map(|shared| calls(shared, cx))
                .chain([whole])
                .collect(),
        )
    };
    offers().unwrap_or_default()
}

/// `print(' '.join(map(str,x)))` → `print(*x)`
fn spread<'e>(args: &'e [Expr], cx: &Cx) -> Option<(Expr, &'e Expr)> {
    let [only] = args else { return None };
    let (separator @ Expr::Str(_), "join", [strings]) = only.as_method_call()? else {
        return None;
    };
    let are_strings = || cx.types.of_items(strings).is(kind::STR);
    let items = before_str(strings, cx).or_else(|| are_strings().then(|| strings.clone()));
    Some((items?, separator))
}

/// The items that `str` is applied to, if `print` may do that instead.
fn before_str(strings: &Expr, cx: &Cx) -> Option<Expr> {
    match strings.as_builtin_call() {
        Some(("map", [function, items])) if function.as_builtin() == Some("str") => {
            (cx.types.surface.formats_plainly && cx.is(items, kind::SIZED)
                || cx.types.of_items(items).is(kind::SCALAR))
            .then(|| items.clone())
        }
        _ if let Expr::Comp(comp) = strings
            && matches!(comp.kind, CompKind::List | CompKind::Generator)
            && let Some(template) = Template::of(&comp.element, cx)
            && let item = &argument(&template, cx)
            && *item != comp.element
            && cx.is(item, kind::SCALAR) =>
        {
            Some(super::shapes::comprehension(
                comp.kind,
                item.clone(),
                comp.clauses.clone(),
            ))
        }
        _ => None,
    }
}

/// `print('a');print(x)` → `print(f'a\n{x}')`, where working out `x` can't fail or print
pub fn merge(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    merge_if(stmts, spot, &|later| later.is_harmless(cx), cx)
}

pub fn merge_if(
    stmts: &[Stmt],
    spot: &Spot,
    joins: &dyn Fn(&Template) -> bool,
    cx: &Cx,
) -> Vec<Edit> {
    /// A line with more fields, or a run of more calls, is left in pieces, which bounds the work.
    const MOST_FIELDS: usize = 40;
    const LONGEST_RUN: usize = 200;
    let printed = |stmt: &Stmt| output(as_expression(stmt)?, cx);
    let is_call = |stmt: &Stmt| matches!(as_expression(stmt), Some(Expr::Call(..)));
    let Some(first) = stmts
        .get(1)
        .filter(|next| is_call(next))
        .and_then(|_| printed(&stmts[0]))
    else {
        return vec![];
    };
    let mut fields = first.fields().count();
    let later = stmts[1..]
        .iter()
        .map_while(|stmt| printed(stmt).filter(joins))
        .take_while(|next| {
            fields += next.fields().count();
            fields <= MOST_FIELDS
        });
    // The whole run was offered at its start.
    let longest = if spot
        .before
        .last()
        .and_then(printed)
        .is_some_and(|it| it.fields().count() < MOST_FIELDS / 2)
    {
        2
    } else {
        LONGEST_RUN
    };
    let outputs: Vec<Vec<Part>> = [first]
        .into_iter()
        .chain(later)
        .take(longest)
        .map(|output| output.0)
        .collect();
    let mut counts = vec![2, outputs.len()];
    counts.dedup();
    counts.retain(|count| (2..=outputs.len()).contains(count));
    let merged = |count: usize| {
        calls(&Template::new(outputs[..count].concat()), cx)
            .into_iter()
            .map(move |call| replace(stmts, count, StmtKind::Expr(call)))
    };
    counts.into_iter().flat_map(merged).collect()
}

/// `print('a');x=input('b')` → `x=input('a\nb')`
pub fn prompt(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let [first, next, ..] = stmts else {
        return vec![];
    };
    let mut next = match &next.kind {
        StmtKind::Expr(_) | StmtKind::Assign(..) | StmtKind::Return(_) | StmtKind::If(..)
            if as_expression(first).is_some() =>
        {
            next
        }
        _ => return vec![],
    };
    let mut asks = false;
    next.exprs(&mut |expr, _| asks |= expr.any(&mut |part| part.as_builtin() == Some("input")));
    let Some(shown) = as_expression(first)
        .filter(|_| asks)
        .and_then(|call| output(call, cx))
    else {
        return vec![];
    };
    let mut changed = next.clone();
    let (mut seen, mut merged) = (false, false);
    changed.exprs_mut(&mut |expr, _| {
        if !std::mem::replace(&mut seen, true) {
            merged = prepend(expr, &shown, cx).is_some();
        }
    });
    next = &changed;
    // A terminal's line editor can't take a null character in a prompt.
    let has_null = shown
        .0
        .iter()
        .any(|part| matches!(part, Part::Text(text) if text.contains(&0)));
    if merged && !has_null {
        vec![edit(2, [next.clone()])]
    } else {
        vec![]
    }
}

/// Adds to the prompt of the `input` call that `expr` starts with.
fn prepend(expr: &mut Expr, shown: &Template, cx: &Cx) -> Option<()> {
    if let Some(("input", args @ ([] | [_]))) = expr.as_builtin_call() {
        let own = args
            .first()
            .map_or(Template::new(vec![]), |prompt| Template::shown(prompt, cx));
        let prompt = own
            .is_harmless(cx)
            .then(|| Template::new([shown.0.clone(), own.0].concat()))?;
        *expr = Expr::call(Expr::builtin("input"), vec![prompt.shortest(ARGUMENT, cx)]);
        return Some(());
    }
    let first = match expr {
        Expr::Call(callee, args, _) if callee.as_builtin().is_some() => args.first_mut()?,
        Expr::Compare(left, links) if left.is_literal() => &mut links[0].1,
        Expr::Logic(_, operands) => &mut operands[0],
        Expr::Call(first, ..)
        | Expr::Attribute(first, _)
        | Expr::Subscript(first, _)
        | Expr::Compare(first, _)
        | Expr::Binary(first, ..)
        | Expr::Unary(_, first)
        | Expr::Walrus(_, first)
        | Expr::If(first, ..) => first,
        _ => return None,
    };
    prepend(first, shown, cx)
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn print_does_the_formatting() {
        block_shortens(
            PRINT,
            "print(f'a {i} {x}');u();print(s,end='');u();print(str(a))",
            "print('a',i,x);u();print(end=s);u();print(a)",
        );
        block_shortens(
            PRINT,
            "print('n',n)if u else print('none at all',x)",
            "print([f'n {n}',f'none at all {x}'][not u])",
        );
        block_shortens(PRINT, "print(' '.join(map(str,a)))", "print(*a)");
        block_shortens(
            PRINT,
            "print(*[str(-k)for k in a])",
            "print(*[-k for k in a])",
        );
        block_keeps(PRINT, "print(f'{a} {a.pop()}');u();print(' '.join(a))");
    }

    #[test]
    fn neighbours_merge_unless_the_second_may_fail() {
        block_shortens(
            PRINT,
            "print('a');print();print('b',i)",
            "print('a\\n\\nb',i)",
        );
        block_shortens(
            NEAR_EQUAL,
            "print('a');k=int(input('b'))",
            "k=int(input('a\\nb'))",
        );
        block_keeps(PRINT, "print('a');print(a[0]);print(i//j);k=u()+input()");
        block_keeps(
            PRINT,
            "class A:\n def write(k,m):u(m)\nu(A());print('a');print('b')",
        );
        block_keeps(
            PRINT,
            "class A:__format__=lambda k,m:'f'\nprint(A(),A(),sep='')",
        );
        block_keeps(
            PRINT,
            "class A:__str__=lambda k:print(1)or''\nk=A();print('a');print(k)",
        );
        block_keeps(PRINT, "if p:k=1\nprint('a');print(k)");
    }

    #[test]
    fn showing_an_object_may_do_more() {
        let shown = |body: &str| {
            format!(
                "class A:\n def f(k):print(1)\n def g(k):return 1\n def __str__(k):{body}\nm=A()\n"
            )
        };
        for body in [
            "k.f();return''",
            "return'%s'%a.pop()",
            "k.b.sort();return''",
        ] {
            block_keeps(PRINT, &(shown(body) + "print('a');print(m)"));
        }
        let quiet = shown("b=[];b.append(k.g());return'%s'%b");
        block_shortens(
            PRINT,
            &format!("{quiet}print('a');print(m)"),
            &format!("{quiet}print(f'a\\n{{m}}')"),
        );
    }
}
