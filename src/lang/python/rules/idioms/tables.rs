//! Displays of literals, spelt as strings.

use super::choices::as_bit;
use super::fold::Constant;
use super::logic::negated;
use super::shapes::builtin_call;
use crate::lang::python::analysis::types::{Range, kind};
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{BinOp, Expr, Keyword, Name, Slot, Text, Use, intern};

/// `['a','b']` as `'ab'`
pub fn characters(items: &[Expr]) -> Option<Expr> {
    let point = |item: &Expr| match item {
        Expr::Str(text) if text.len() == 1 => Some(text[0]),
        _ => None,
    };
    items
        .iter()
        .map(point)
        .collect::<Option<Text>>()
        .map(Expr::Str)
}

/// `[65,66]` as `b'AB'`
fn small_numbers(items: &[Expr]) -> Option<Expr> {
    items
        .iter()
        .map(|item| u8::try_from(item.as_i64()?).ok())
        .collect::<Option<Vec<u8>>>()
        .map(Expr::Bytes)
}

/// `['ab','c']` as `'ab c'.split()`
fn words(items: &[Expr]) -> Option<Expr> {
    let words: Vec<String> = items.iter().map(Expr::as_string).collect::<Option<_>>()?;
    let is_space =
        |character: char| character.is_whitespace() || ('\x1c'..='\x1f').contains(&character);
    if words
        .iter()
        .all(|word| !word.is_empty() && !word.contains(is_space))
    {
        return Some(Expr::str(&words.join(" ")).method_call("split", vec![]));
    }
    let separator = [",", "|", " ", ";", "~"]
        .into_iter()
        .find(|separator| words.iter().all(|word| !word.contains(separator)))?;
    Some(Expr::str(&words.join(separator)).method_call("split", vec![Expr::str(separator)]))
}

/// `['YES','NO']` as `'YNEOS'`, of which every second letter makes a word.
fn woven(items: &[Expr]) -> Option<Expr> {
    let letters = |item: &Expr| match item {
        Expr::Str(text) => Some(text.clone()),
        _ => None,
    };
    let words: Vec<Text> = items.iter().map(letters).collect::<Option<_>>()?;
    let longest = words.first()?.len();
    let fits = words.is_sorted_by(|first, second| first.len() >= second.len())
        && words.last()?.len() + 1 >= longest;
    let column = |at| words.iter().filter_map(move |word| word.get(at)).copied();
    fits.then(|| Expr::Str((0..longest).flat_map(column).collect()))
}

/// `'a b'.split(),'c d'.split()` as `map(str.split,('a b','c d'))`
fn rows(items: &[Expr], cx: &Cx) -> Option<Expr> {
    let row = |item: &Expr| match item.as_method_call()? {
        (text @ Expr::Str(_), "split", []) => Some(text.clone()),
        _ => None,
    };
    let rows: Vec<Expr> = items.iter().map(row).collect::<Option<_>>()?;
    let rows = super::shortest(
        words(&rows).into_iter().chain([Expr::Tuple(rows)]),
        Slot::VALUE,
        cx,
    )?;
    let split = cx
        .facts
        .can_use_builtin("str")
        .then(|| Expr::attribute(Expr::builtin("str"), "split"))?;
    builtin_call("map", vec![split, rows], cx)
}

/// Other sequences with the same items.
pub fn sequences(items: &[Expr], cx: &Cx) -> Vec<Expr> {
    if items.len() < 2 {
        return vec![];
    }
    let folded: Option<Vec<Expr>> = items
        .iter()
        .map(|item| Constant::of(item, cx).map(Constant::into_expr))
        .collect();
    let Some(items) = &folded else { return vec![] };
    [characters(items), small_numbers(items), words(items)]
        .into_iter()
        .flatten()
        .collect()
}

/// `['a','b','c']` → `[*'abc']`, `['ab','cd',…]` → `'ab cd …'.split()`, `[0,0,0]` → `[0]*3`
pub fn sequence(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let Some(items) = expr
        .as_items()
        .filter(|items| !slot.usage.is_target() && !items.is_empty())
    else {
        return vec![];
    };
    let rebuild = |items| {
        if matches!(expr, Expr::List(_)) {
            Expr::List(items)
        } else {
            Expr::Tuple(items)
        }
    };
    let mut offers = Vec::new();
    if slot.usage == Use::Iterated {
        offers.push(Expr::Tuple(items.to_vec()));
    }
    // A display says more to the other rules than its short form does.
    if !cx.is_finishing() {
        return offers;
    }
    if items[0].is_constant() && items.iter().all(|item| *item == items[0]) {
        offers.push(Expr::binary(
            rebuild(vec![items[0].clone()]),
            BinOp::Mul,
            Expr::int(items.len()),
        ));
    }
    let mut forms = sequences(items, cx);
    forms.extend(rows(items, cx));
    if let Some(first) = items[0].as_i64().filter(|first| first.abs() < 1 << 40)
        && items
            .iter()
            .zip(first..)
            .all(|(item, number)| item.as_i64() == Some(number))
    {
        let bounds = [first, first + items.len() as i64].map(Expr::int);
        forms.extend(builtin_call(
            "range",
            bounds[usize::from(first == 0)..].to_vec(),
            cx,
        ));
    }
    for form in forms {
        let is_list = form.as_method_call().is_some() && matches!(expr, Expr::List(_));
        offers.push(if is_list || slot.usage == Use::Iterated {
            form
        } else {
            rebuild(vec![Expr::starred(form)])
        });
    }
    offers
}

fn is_keyword_name(text: &str) -> bool {
    const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || character == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == text)
}

/// `{'a':1,'b':2,…}` → `dict(a=1,b=2,…)` or `dict(zip('ab…',…))`
pub fn dictionary(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Dict(entries) = expr else {
        return vec![];
    };
    let keys: Option<Vec<Expr>> = entries
        .iter()
        .map(|(key, _)| key.clone().filter(Expr::is_literal))
        .collect();
    let Some(keys) = keys.filter(|keys| keys.len() > 2 && cx.facts.can_use_builtin("dict")) else {
        return vec![];
    };
    let values = || entries.iter().map(|entry| entry.1.clone());
    let mut offers = Vec::new();
    let names: Option<Vec<String>> = keys
        .iter()
        .map(|key| key.as_string().filter(|name| is_keyword_name(name)))
        .collect();
    if let Some(names) = names
        .filter(|names| names.iter().collect::<std::collections::HashSet<_>>().len() == names.len())
    {
        let keywords = names.iter().zip(values()).map(|(name, value)| Keyword {
            name: Some(intern(name)),
            value,
        });
        offers.push(Expr::Call(
            Box::new(Expr::builtin("dict")),
            vec![],
            keywords.collect(),
        ));
    }
    let iterable = |items: Vec<Expr>| {
        super::polished(
            Expr::List(items),
            Slot {
                usage: Use::Iterated,
                ..Slot::VALUE
            },
            cx,
        )
    };
    let (keys, values) = (iterable(keys), iterable(values().collect()));
    let counted = match keys.as_builtin_call() {
        Some(("range", [_])) => builtin_call("enumerate", vec![values.clone()], cx),
        Some(("range", [start, _])) => {
            builtin_call("enumerate", vec![values.clone(), start.clone()], cx)
        }
        _ => None,
    };
    for pairs in [counted, builtin_call("zip", vec![keys, values], cx)]
        .into_iter()
        .flatten()
    {
        offers.extend(builtin_call("dict", vec![pairs], cx));
    }
    offers
}

/// `['a','b'][i]` → `'ab'[i]`, `['YES','NO'][c]` → `'YNEOS'[c::2]`
pub fn lookup(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Subscript(table, index) = expr else {
        return vec![];
    };
    let Some(items) = table.as_items().filter(|_| !slot.usage.is_target()) else {
        return vec![];
    };
    // The message of an `IndexError` names the type.
    let known = cx.types.of(index);
    let fits = known.is_bit() || known.is(kind::INTEGER) && !cx.facts.observed.messages.any;
    let are_words = items.iter().all(|item| matches!(item, Expr::Str(_)));
    let is_in_range =
        cx.is_finishing() && are_words && known.is_integer_within(0.0, items.len() as f64 - 1.0);
    let mut picks = vec![];
    if is_in_range {
        picks.push((items.to_vec(), (**index).clone()));
        // The longer of two words must come first.
        if let [first, second] = items {
            let opposite = as_bit(&negated(index, cx), cx);
            picks.extend(opposite.map(|bit| (vec![second.clone(), first.clone()], bit)));
        }
    }
    let sliced = picks.into_iter().filter_map(|(words, start)| {
        Some(woven(&words)?.slice(Some(start), None, Some(Expr::int(words.len()))))
    });
    sequences(items, cx)
        .into_iter()
        .filter(|_| fits)
        .map(|table| Expr::subscript(table, (**index).clone()))
        .chain(sliced)
        .collect()
}

/// `a if n==0 else b if n==1 else c` → `[a,b,c][n]`, where `n` has few values
pub fn switch(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    const MOST_CASES: f64 = 12.0;
    let offer = || {
        let selector = match expr {
            Expr::If(test, ..) => test,
            Expr::Subscript(table, index)
                if table.as_items().is_some() && !slot.usage.is_target() =>
            {
                index
            }
            _ => return None,
        };
        let mut variable = None;
        selector.any(&mut |part| {
            part.as_name()
                .inspect(|name| variable = Some(*name))
                .is_some()
        });
        let variable = variable?;
        let known = cx.types.of(&Expr::Name(variable));
        let Range { low, high } = known.range;
        if !known.is(kind::INTEGER)
            || !(1.0..MOST_CASES).contains(&(high - low))
            || !cx.is_harmless(expr)
        {
            return None;
        }
        let cases = (low as i64..=high as i64).map(|value| {
            Some(chosen(expr, variable, value, cx).unguarded()).filter(|case| cx.is_harmless(case))
        });
        let mut cases: Vec<Expr> = cases.collect::<Option<_>>()?;
        // A negative index counts from the end.
        let index = if (low..=high).contains(&0.0) || high == -1.0 {
            let negatives = (-low as usize).min(cases.len());
            cases.rotate_left(negatives);
            Expr::Name(variable)
        } else {
            super::polished(
                Expr::binary(Expr::Name(variable), BinOp::Sub, Expr::int(low as i64)),
                Slot::VALUE,
                cx,
            )
        };
        Some(super::polished(
            Expr::subscript(Expr::List(cases), index),
            slot,
            cx,
        ))
    };
    offer().into_iter().collect()
}

/// The case that a nest of choices comes to when `variable` is `value`.
fn chosen(expr: &Expr, variable: Name, value: i64, cx: &Cx) -> Expr {
    let decided = |selector: &Expr| {
        let mut selector = selector.clone();
        selector.walk_mut(Slot::VALUE, &mut |part, _| {
            if part.as_name() == Some(variable) {
                *part = Expr::int(value);
            }
        });
        let is_closed = !selector.any(&mut |part| {
            matches!(
                part,
                Expr::Name(_) | Expr::Call(..) | Expr::Str(_) | Expr::FString(_)
            )
        });
        Some(cx.types.of(&selector))
            .filter(|known| is_closed && known.is(kind::INTEGER))?
            .range
            .single()
    };
    let next = match expr {
        Expr::If(test, then, otherwise) => {
            decided(test).map(|truth| if truth == 0 { &**otherwise } else { &**then }.clone())
        }
        Expr::Subscript(table, index) => decided(index).and_then(|index| {
            let items = match &**table {
                Expr::Str(text) => text.iter().map(|&point| Expr::Str(vec![point])).collect(),
                _ => table.as_items()?.to_vec(),
            };
            items
                .get(index.checked_rem_euclid(items.len() as i64)? as usize)
                .cloned()
        }),
        _ => None,
    };
    next.map_or(expr.clone(), |next| chosen(&next, variable, value, cx))
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn sequences_become_strings() {
        shortens(
            TABLE,
            "['a','b','c'],[65,66,67,68],[0,0,0,0],['n','y'][p]",
            "[*'abc'],[*b'ABCD'],[0]*4,'ny'[p]",
        );
        shortens(
            TABLE,
            "['aa','b','c','d','e','f']",
            "'aa b c d e f'.split()",
        );
        shortens(
            TABLE,
            "['a a','b','c','d','e','f','']",
            "'a a,b,c,d,e,f,'.split(',')",
        );
        shortens(
            TABLE,
            "['a b'.split(),'c d'.split(),'e f'.split()]",
            "[*map(str.split,('a b','c d','e f'))]",
        );
        keeps(TABLE, "[[],[],[],[]],[True,65,66,67,68],['a','bc'][u]");
    }

    #[test]
    fn a_few_cases_are_a_table() {
        block_shortens(
            TABLE,
            "k=i%3;u(x if k==0 else y if k==1 else s)",
            "k=i%3;u([x,y,s][k])",
        );
        block_shortens(
            TABLE,
            "k=i%3-1;u(x if k==0 else y if k==1 else s)",
            "k=i%3-1;u([x,y,s][k])",
        );
        block_keeps(
            TABLE,
            "u(x if n==0 else y if n==1 else s);k=i%3;u(x if k==0 else j//k)",
        );
    }

    #[test]
    fn dicts_lose_their_quotes() {
        shortens(TABLE, "{'aa':x,'bb':x,'cc':y}", "dict(aa=x,bb=x,cc=y)");
        shortens(
            TABLE,
            "{0:'a',1:'b',2:'c',3:'d',4:'e'}",
            "dict(enumerate('abcde'))",
        );
        keeps(TABLE, "{'aa':x,'if':x,'cc':y},{'aa':x,'aa':x,'cc':y}");
    }

    #[test]
    fn words_of_like_length_are_woven() {
        shortens(
            TABLE,
            "['NO','YES'][i==j],['ab','cd','e'][i%3]",
            "'YNEOS'[i!=j::2],'acebd'[i%3::3]",
        );
        keeps(TABLE, "['ab','cd'][i],['abc','d'][p],['ab','cd'][i%3]");
    }
}
