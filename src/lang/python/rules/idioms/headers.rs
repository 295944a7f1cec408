//! The `for x in y` of loops and comprehensions.

use super::arithmetic::Sum;
use super::iterables::{consumer, same_items};
use super::polished;
use super::shapes::{binary, builtin_call};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{BinOp, Expr, Name, Prec, Slot, UnaryOp, Use};

/// A shorter loop header, for a loop whose body reads only the variables that are `used`.
pub fn header(
    target: &Expr,
    iterable: &Expr,
    used: &dyn Fn(Name) -> bool,
    cx: &Cx,
) -> Vec<(Expr, Expr)> {
    // Only here does it show whether the loop takes every item, which a copy must pay for.
    let same =
        same_items(iterable, false, cx)
            .into_iter()
            .chain(consumer(iterable, Slot::VALUE, cx));
    let mut headers = without_unused(target, iterable, used, cx);
    headers.extend(same.map(|same| (target.clone(), same)));
    headers
}

fn without_unused(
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
        (Expr::Name(_), Some(("range", bounds)), _) if is_unused(target) && cx.is_finishing() => {
            let count = match bounds {
                [count] => count.clone(),
                [start, stop] if start.as_i64().is_some() => binary(stop, BinOp::Sub, start),
                _ => return vec![],
            };
            let known = cx.types.of(&count);
            if !known.is(kind::INTEGER) || known.range.low > LONGEST_TEXT {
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
            if is_unused(target) && cx.is_finishing() && iterable.is_constant() =>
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

/// Not even a bold rule tries to make a longer one.
const LONGEST_TEXT: f64 = 1e7;

pub fn has_fixed_size(sized: &Expr, cx: &Cx) -> bool {
    let known = cx.types.of(sized);
    known.is(kind::SIZED & !kind::VIEW) && !known.resized
}

/// For `for i in range(len(a))`: the sequence, and `a[i]`.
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

/// The header that puts each item of `sequence` in `item`, and its place in `index` if that is used.
pub fn over_items(
    index: Option<&Expr>,
    item: Name,
    sequence: &Expr,
    cx: &Cx,
) -> Option<(Expr, Expr)> {
    Some(match index {
        Some(index) => (
            Expr::Tuple(vec![index.clone(), Expr::Name(item)]),
            builtin_call("enumerate", vec![sequence.clone()], cx)?,
        ),
        None => (Expr::Name(item), sequence.clone()),
    })
}

/// Counts a loop from 0, and adds its old start to each use of its variable.
pub struct Shift {
    pub old: Name,
    pub new: Name,
    start: i64,
    pub range: Expr,
}

impl Shift {
    pub fn of(old: Name, iterable: &Expr, cx: &Cx) -> Option<Self> {
        let ("range", [start, stop]) = iterable.as_builtin_call().filter(|_| cx.is_finishing())?
        else {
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

/// Puts `name` for each read of `item`.
pub fn substitute(expr: &mut Expr, slot: Slot, item: &Expr, name: Name) {
    expr.walk_mut(slot, &mut |part, slot| {
        if part == item && !slot.usage.is_target() {
            *part = Expr::Name(name);
        }
    });
}
