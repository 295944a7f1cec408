//! Conditional expressions.

use super::logic::negated;
use super::polished;
use super::shapes::{binary, builtin_call};
use super::text::{Template, text};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{
    BinOp, CmpOp, Expr, Field, LogicOp, Part, Prec, Slot, UnaryOp, Use,
};

/// The shortest expression that gives `then` if `test` holds, and `otherwise` if not.
pub fn choice(test: &Expr, then: &Expr, otherwise: &Expr, slot: Slot, cx: &Cx) -> Expr {
    polished(
        Expr::conditional(test.clone(), then.clone(), otherwise.clone()),
        slot,
        cx,
    )
}

/// The shortest expression that is 1 or `True` if `test` holds, and 0 or `False` if not.
pub fn as_bit(test: &Expr, cx: &Cx) -> Option<Expr> {
    let known = cx.types.of(test);
    if known.is_bit() {
        return Some(test.clone());
    }
    let compared = match test {
        Expr::Binary(left, BinOp::Sub | BinOp::BitXor, right)
            if cx.are([left, right], kind::INTEGER) =>
        {
            Expr::compare((**left).clone(), CmpOp::Ne, (**right).clone())
        }
        _ if known.is(kind::NUMBER) => Expr::compare(test.clone(), CmpOp::Ne, Expr::int(0)),
        _ if known.is(kind::STR) => Expr::compare(test.clone(), CmpOp::Gt, Expr::str("")),
        _ => return None,
    };
    Some(polished(compared, Slot::VALUE, cx))
}

/// `a if c else b` → `[b,a][c]`, `c and a or b`, `a*c`, `a or b` or `max(a,b)`
pub fn conditional(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::If(test, then, otherwise) = expr else {
        return vec![];
    };
    let (test, then, otherwise) = (&**test, &**then, &**otherwise);
    if let Some(truth) = cx
        .types
        .of(test)
        .truth()
        .filter(|_| cx.is_harmless(test) && !expr.is_tied_to_scope())
    {
        return vec![if truth { then } else { otherwise }.clone()];
    }
    let opposite = negated(test, cx);
    let mut offers = vec![Expr::conditional(
        opposite.clone(),
        otherwise.clone(),
        then.clone(),
    )];
    for (test, then, otherwise) in [(test, then, otherwise), (&opposite, otherwise, then)] {
        offers.extend(lazily(test, then, otherwise, slot, cx));
        offers.extend(eagerly(test, &then.unguarded(), &otherwise.unguarded(), cx));
    }
    offers
}

/// The forms that still evaluate only the chosen value.
fn lazily(test: &Expr, then: &Expr, otherwise: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let logic = |op, left: &Expr, right: &Expr| Expr::logic(op, [left.clone(), right.clone()]);
    let mut offers = Vec::new();
    let known = cx.types.of(test);
    // Whether `value` can stand for the test's own value, when the test has this truth.
    let stands_for = |value: &Expr, truth: bool| match value {
        _ if slot.usage == Use::Discarded => cx.is_harmless(value),
        _ if value == test => cx.is_quiet(test),
        _ if slot.usage == Use::Test && value.is_literal() => {
            cx.types.of(value).truth() == Some(truth)
        }
        Expr::Bool(literal) => *literal == truth && known.is(kind::BOOL),
        _ => {
            value.as_i64() == Some(truth.into())
                && known.is(kind::INT)
                && (!truth || known.is_bit())
        }
    };
    match (stands_for(then, true), stands_for(otherwise, false)) {
        (true, true) => offers.push(test.clone()),
        (true, false) => offers.push(logic(LogicOp::Or, test, otherwise)),
        (false, true) => offers.push(logic(LogicOp::And, test, then)),
        (false, false) => {}
    }
    if (then, otherwise) == (&Expr::Bool(true), &Expr::Bool(false)) {
        offers.extend(builtin_call("bool", vec![test.clone()], cx));
        offers.extend(as_bit(test, cx).filter(|bit| cx.is(bit, kind::BOOL)));
    }
    if cx.is_finishing() && cx.types.of(then).truth() == Some(true) {
        offers.push(logic(
            LogicOp::Or,
            &logic(LogicOp::And, test, then),
            otherwise,
        ));
    }
    if matches!(then, Expr::Str(text) if !text.is_empty()) && cx.is_finishing() {
        let word = as_bit(test, cx).map(|bit| binary(then, BinOp::Mul, &bit));
        offers.extend(word.map(|word| logic(LogicOp::Or, &word, otherwise)));
    }
    if let Some((left, op, right)) = test.as_comparison()
        && ([left, right] == [then, otherwise] || [right, left] == [then, otherwise])
        && cx.is_quiet(test)
        && let Some(greater) = match op {
            CmpOp::Gt | CmpOp::Ge => Some(left == then),
            CmpOp::Lt | CmpOp::Le => Some(left != then),
            _ => None,
        }
    {
        // On a tie, or a NaN, `max` keeps its first argument, as a strict test keeps `otherwise`.
        let strict = matches!(op, CmpOp::Gt | CmpOp::Lt)
            && cx.are([left, right], kind::NUMBER)
            && cx.commute(left, right);
        if strict || cx.are([left, right], kind::INT) && cx.commute(left, right) {
            offers.extend(builtin_call(
                if greater { "max" } else { "min" },
                vec![otherwise.unguarded(), then.unguarded()],
                cx,
            ));
        }
    }
    offers
}

/// The forms that evaluate both values, and then the test.
fn eagerly(test: &Expr, then: &Expr, otherwise: &Expr, cx: &Cx) -> Vec<Expr> {
    let is_early = |value: &Expr| cx.is_harmless(value) && cx.commute(value, test);
    let Some(bit) = (is_early(then) && is_early(otherwise))
        .then(|| as_bit(test, cx))
        .flatten()
    else {
        return vec![];
    };
    let table = polished(
        Expr::List(vec![otherwise.clone(), then.clone()]),
        Slot::value(Prec::Atom),
        cx,
    );
    let mut offers = vec![polished(
        Expr::subscript(table, bit.clone()),
        Slot::VALUE,
        cx,
    )];
    let is_empty = match otherwise {
        Expr::Str(text) => text.is_empty() && cx.is(then, kind::STR),
        _ => otherwise.as_i64() == Some(0) && cx.is(then, kind::INT),
    };
    if is_empty {
        offers.push(binary(then, BinOp::Mul, &bit));
    }
    let difference = || then.as_i64()?.checked_sub(otherwise.as_i64()?);
    let step = match then {
        Expr::Binary(base, op @ (BinOp::Add | BinOp::Sub), one)
            if **base == *otherwise && one.as_i64() == Some(1) =>
        {
            Some(*op)
        }
        _ => difference()
            .filter(|step| step.unsigned_abs() == 1)
            .map(|step| if step > 0 { BinOp::Add } else { BinOp::Sub }),
    };
    if let Some(op) = step.filter(|_| cx.is(otherwise, kind::INT)) {
        offers.push(polished(binary(otherwise, op, &bit), Slot::VALUE, cx));
        if otherwise.as_i64() == Some(0) && op == BinOp::Add {
            offers.push(Expr::unary(UnaryOp::Pos, bit));
        }
    }
    offers
}

/// `f(a) if c else f(b)` → `f(a if c else b)`, `'you win' if c else 'you lose'` → `'you '+…`
pub fn common_part(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::If(test, then, otherwise) = expr else {
        return vec![];
    };
    let is_text = |value: &Expr| {
        matches!(
            value,
            Expr::Str(_) | Expr::FString(_) | Expr::Binary(_, BinOp::Add | BinOp::Mod, _)
        )
    };
    let texts = || {
        common_text(
            test,
            &Template::of(then, cx)?,
            &Template::of(otherwise, cx)?,
            cx,
        )
    };
    let text = (is_text(then) && is_text(otherwise)).then(texts).flatten();
    factored(test, then, otherwise, cx)
        .into_iter()
        .chain(text.map(|text| text.shortest(Slot::VALUE, cx)))
        .collect()
}

fn factored(test: &Expr, then: &Expr, otherwise: &Expr, cx: &Cx) -> Option<Expr> {
    let evaluates_all = match then {
        Expr::Call(..)
        | Expr::Attribute(..)
        | Expr::Subscript(..)
        | Expr::Binary(..)
        | Expr::Unary(..)
        | Expr::Tuple(_)
        | Expr::List(_) => true,
        _ => then.as_comparison().is_some(),
    };
    if !evaluates_all || std::mem::discriminant(then) != std::mem::discriminant(otherwise) {
        return None;
    }
    let [(mut shell, firsts), (other_shell, seconds)] = [then, otherwise].map(|whole| {
        let (mut shell, mut parts) = (whole.clone(), Vec::new());
        shell.children_mut(Slot::VALUE, &mut |part, slot| {
            parts.push((part.take(), slot))
        });
        (shell, parts)
    });
    let hole = firsts
        .iter()
        .zip(&seconds)
        .position(|(first, second)| first.0 != second.0)?;
    let is_value = |part: &Expr| !matches!(part, Expr::Starred(_) | Expr::Slice(_));
    let fits = shell == other_shell
        && firsts
            .iter()
            .zip(&seconds)
            .skip(hole + 1)
            .all(|(first, second)| first.0 == second.0)
        && is_value(&firsts[hole].0)
        && is_value(&seconds[hole].0)
        && firsts[..hole]
            .iter()
            .all(|(part, _)| is_value(part) && cx.commutes_with_test(&part.unguarded(), test));
    if !fits {
        return None;
    }
    let mut parts = firsts.into_iter().zip(seconds).enumerate();
    shell.children_mut(Slot::VALUE, &mut |part, _| {
        let (index, ((first, slot), (second, _))) = parts.next().expect("the shells are equal");
        if index == hole {
            *part = choice(test, &first, &second, slot, cx);
        } else {
            *part = first;
            part.forget_facts();
        }
    });
    Some(shell)
}

/// The shortest template for one of two texts, with the start and end that they share outside it.
pub fn common_text(
    test: &Expr,
    then: &Template,
    otherwise: &Template,
    cx: &Cx,
) -> Option<Template> {
    /// Less than this can't pay for a `+` and two quotes.
    const LEAST_SHARED: usize = 3;
    let [then, otherwise] = [then, otherwise].map(|template| {
        let atoms = template.0.iter().flat_map(|part| match part {
            Part::Text(text) => text.iter().map(|&point| Part::Text(vec![point])).collect(),
            Part::Field(_) => vec![part.clone()],
        });
        atoms.collect::<Vec<Part>>()
    });
    let can_lead = |part: &Part| match part {
        Part::Field(field) => {
            let early = Field {
                value: field.value.unguarded(),
                ..field.clone()
            };
            cx.is_harmless(&early.value)
                && cx.always_formats(&early)
                && (cx.is_quiet(test)
                    || cx.is(&early.value, kind::SCALAR) && cx.is_steady(&early.value, test))
        }
        Part::Text(_) => true,
    };
    let start = then
        .iter()
        .zip(&otherwise)
        .take_while(|(a, b)| a == b && can_lead(a))
        .count();
    let end = then[start..]
        .iter()
        .rev()
        .zip(otherwise[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let line_end = end.min(usize::from(then.last() == Some(&text("\n"))));
    let mut cuts = vec![(start, end), (start, line_end), (0, end), (0, line_end)];
    cuts.retain(|(start, end)| start + end >= LEAST_SHARED || line_end == 1);
    cuts.dedup();
    let forms = cuts.into_iter().map(|(start, end)| {
        let [first, second] = [&then, &otherwise].map(|parts| {
            Template::new(parts[start..parts.len() - end].to_vec()).shortest(Slot::VALUE, cx)
        });
        let value = choice(test, &first, &second, Slot::value(Prec::Term), cx);
        let shared = [&then[..start], &then[then.len() - end..]].map(|parts| {
            let mut whole = Expr::FString(parts.to_vec());
            whole.forget_facts();
            if let Expr::FString(parts) = whole {
                parts
            } else {
                vec![]
            }
        });
        Template::new(shared.join(&Part::Field(Field {
            value,
            conversion: None,
            spec: vec![],
        })))
    });
    forms.min_by_key(|form| cx.size.expr(&form.shortest(Slot::VALUE, cx), Slot::VALUE))
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn harmless_values_are_indexed() {
        shortens(
            CHOICE,
            "x if p else y,s if i else t,'s'if p else'',1 if p else 0",
            "[y,x][p],[t,s][i!=0],'s'*p,+p",
        );
        keeps(CHOICE, "a[0]if p else y,i//j if j else x,x if(x:=u)else y");
    }

    #[test]
    fn a_test_may_be_its_own_value() {
        shortens(
            CHOICE,
            "True if i<j else False,u if u else v,u()if p else False",
            "i<j,u or v,p and u()",
        );
        keeps(CHOICE, "u()if u()else v,v()if u else False");
    }

    #[test]
    fn a_choice_between_the_compared_is_an_extreme() {
        shortens(
            CHOICE,
            "x if x>y else y,i if i<=j else j",
            "max(y,x),min(j,i)",
        );
        shortens(CHOICE, "x if x>=y else y", "[y,x][x>=y]");
    }

    #[test]
    fn common_parts_are_written_once() {
        shortens(
            CHOICE,
            "print(x,1)if p else print(y,1)",
            "print([y,x][p],1)",
        );
        shortens(
            CHOICE,
            "'you have won'if p else'you have lost'",
            "'you have '+['lost','won'][p]",
        );
        keeps(CHOICE, "v(u(),1)if u()else v(u(),2)");
        keeps(CHOICE, "v(a.pop(),x)if a else v(a.pop(),y)");
    }
}
