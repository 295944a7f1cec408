//! Displays of literals, spelt as strings.

use super::shapes::builtin_call;
use crate::python::ast::{BinOp, Expr, Keyword, Slot, Text, Use, intern};
use crate::python::rewrites::Cx;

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

/// Other sequences with the same items.
pub fn sequences(items: &[Expr]) -> Vec<Expr> {
    if items.len() < 2 {
        return vec![];
    }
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
    if !cx.finishing {
        return offers;
    }
    if items[0].is_constant() && items.iter().all(|item| *item == items[0]) {
        offers.push(Expr::binary(
            rebuild(vec![items[0].clone()]),
            BinOp::Mul,
            Expr::int(items.len()),
        ));
    }
    let mut forms = sequences(items);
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
    let Some(keys) =
        keys.filter(|keys| keys.len() > 2 && cx.finishing && cx.facts.can_use_builtin("dict"))
    else {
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

/// `['a','b'][i]` → `'ab'[i]`
pub fn lookup(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Subscript(table, index) = expr else {
        return vec![];
    };
    let Some(items) = table.as_items().filter(|_| !slot.usage.is_target()) else {
        return vec![];
    };
    // The message of an `IndexError` names the type.
    let known = cx.types.of(index);
    let fits = known.is_bit()
        || known.is(crate::python::types::kind::INTEGER) && !cx.types.survey.reads_errors;
    let is_bit = matches!(**index, Expr::Compare(..)) && cx.is_ordinary();
    sequences(items)
        .into_iter()
        .filter(|_| fits || is_bit)
        .map(|table| Expr::subscript(table, (**index).clone()))
        .collect()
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
        keeps(TABLE, "[[],[],[],[]],[True,65,66,67,68],['a','bc'][u]");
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
}
