//! Rules that are written as `before → after if condition`, in Python.
//!
//! A letter stands for any operand of its type, as [`kinds_of`] gives them. The condition must be
//! proved from the operands' types and bounds. It may also ask about `version`, `catches` and `trims`.

use std::borrow::Cow::{self, Borrowed, Owned};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Cx;
use super::idioms::Constant;
use super::record::Finder;
use crate::lang::python::Version;
use crate::lang::python::analysis::types::{Kinds, kind};
use crate::lang::python::syntax::ast::{BinOp, Expr, Ident, Slot, StmtKind};
use crate::lang::python::syntax::parse::parse;

fn kinds_of(letter: Ident) -> Option<Kinds> {
    Some(match letter {
        "i" | "j" | "k" => kind::INTEGER,
        // `c` must be a literal, and so must `l`.
        "m" | "c" => kind::INT,
        "x" => kind::FLOAT,
        "r" | "l" => kind::NUMBER,
        "s" => kind::STR,
        "a" => kind::LIST,
        "d" => kind::DICT,
        "e" | "f" => kind::SET,
        "u" | "v" => Kinds::MAX,
        _ => return None,
    })
}

pub struct Identity {
    before: Expr,
    after: Expr,
    condition: Option<Expr>,
}

type Operands<'e> = Vec<(Ident, Cow<'e, Expr>)>;

/// Before, after and the condition.
pub fn sides(line: &str) -> (&str, &str, Option<&str>) {
    let (before, rest) = line.split_once(" → ").expect("an identity has an arrow");
    let (after, condition) = rest
        .split_once(" if ")
        .map_or((rest, None), |(a, b)| (a, Some(b)));
    (before, after, condition)
}

/// The offers of a rule's identities.
pub fn offers(rule: &str, expr: &Expr, cx: &Cx) -> Vec<Expr> {
    static PARSED: LazyLock<FxHashMap<&str, Vec<Identity>>> = LazyLock::new(|| {
        let parsed = super::all().filter_map(|rule| match rule.action.finder {
            Finder::Identities(lines) => Some((
                rule.id.name,
                lines.iter().map(|it| Identity::new(it)).collect(),
            )),
            _ => None,
        });
        parsed.collect()
    });
    if !matches!(
        expr,
        Expr::Binary(..) | Expr::Call(..) | Expr::Compare(..) | Expr::Attribute(..)
    ) {
        return vec![];
    }
    PARSED[rule]
        .iter()
        .filter_map(|it| it.apply(expr, cx))
        .collect()
}

impl Identity {
    fn new(line: &str) -> Self {
        let expr = |text: &str| match parse(&format!("_={text}"), Version(11))
            .map(|mut it| it.remove(0).kind)
        {
            Ok(StmtKind::Assign(_, expr)) => expr,
            _ => panic!("`{text}` is not an expression"),
        };
        let (before, after, condition) = sides(line);
        Self {
            before: expr(before),
            after: expr(after),
            condition: condition.map(expr),
        }
    }

    fn apply(&self, expr: &Expr, cx: &Cx) -> Option<Expr> {
        let mut operands = Operands::new();
        let is_typed = |(letter, operand): &(Ident, Cow<Expr>)| {
            kinds_of(letter).is_none_or(|kinds| kinds == Kinds::MAX || cx.is(operand, kinds))
        };
        if !bind(&self.before, expr, &mut operands, cx) || !operands.iter().all(is_typed) {
            return None;
        }
        if let Some(condition) = &self.condition {
            cx.types
                .of(&fill(condition, &operands, cx)?)
                .truth()
                .filter(|&holds| holds)?;
        }
        // Operands are evaluated as often as before and in their order, unless they are variables.
        let evaluated = |pattern: &Expr| {
            let mut found = Vec::new();
            pattern.walk(Slot::VALUE, &mut |part, _| {
                let operand = part
                    .as_name()
                    .and_then(|name| operands.iter().find(|it| it.0 == name.text));
                found.extend(operand.filter(|it| kinds_of(it.0).is_some() && !it.1.is_literal()));
            });
            found
        };
        let (before, after) = (evaluated(&self.before), evaluated(&self.after));
        (before == after || before.iter().all(|it| it.1.as_name().is_some()))
            .then(|| fill(&self.after, &operands, cx))?
    }
}

/// Whether `expr` has the shape of `pattern`.
fn bind<'e>(pattern: &Expr, expr: &'e Expr, operands: &mut Operands<'e>, cx: &Cx) -> bool {
    let mut both = |pairs: &mut dyn Iterator<Item = (&Expr, &'e Expr)>| {
        pairs.fold(true, |fits, (pattern, part)| {
            fits && bind(pattern, part, operands, cx)
        })
    };
    match (pattern, expr) {
        (Expr::Name(name), _) if kinds_of(name.text).is_some() => {
            operands.push((name.text, Borrowed(expr)));
            !expr.is_starred() && (!matches!(name.text, "c" | "l") || expr.is_literal())
        }
        (Expr::Name(name), _) => expr.as_builtin() == Some(name.text),
        (Expr::Attribute(module, item), _)
            if let Some(module) = module.as_name().filter(|it| it.text.len() > 1) =>
        {
            operands.push((item, Borrowed(expr)));
            cx.facts.imported(expr) == Some((module.text, item))
        }
        // `2**c` and `2**c-1` fit the literals that they equal.
        (Expr::Binary(power, op @ (BinOp::Pow | BinOp::Sub), _), Expr::Int(value))
            if power.any(&mut |it| it.as_i64() == Some(2)) =>
        {
            let value = value + u8::from(*op == BinOp::Sub);
            operands.push(("c", Owned(Expr::int(value.bits().saturating_sub(1)))));
            value.count_ones() == 1 && (2..64).contains(&value.bits())
        }
        (Expr::Attribute(object, name), Expr::Attribute(other, same)) => {
            name == same && bind(object, other, operands, cx)
        }
        (Expr::Unary(op, operand), Expr::Unary(same, other)) => {
            op == same && bind(operand, other, operands, cx)
        }
        (Expr::Starred(items), Expr::Starred(other)) => bind(items, other, operands, cx),
        (Expr::Binary(left, op, right), Expr::Binary(first, same, second)) => {
            op == same && both(&mut [(&**left, &**first), (&**right, &**second)].into_iter())
        }
        (Expr::Logic(op, parts), Expr::Logic(same, others)) => {
            (op, parts.len()) == (same, others.len()) && both(&mut parts.iter().zip(others))
        }
        (Expr::Call(callee, args, _), Expr::Call(other, others, keywords)) => {
            keywords.is_empty()
                && args.len() == others.len()
                && both(
                    &mut [(&**callee, &**other)]
                        .into_iter()
                        .chain(args.iter().zip(others)),
                )
        }
        _ => match (pattern.as_comparison(), expr.as_comparison()) {
            (Some((left, op, right)), Some((first, same, second))) => {
                op == same && both(&mut [(left, first), (right, second)].into_iter())
            }
            _ => pattern == expr,
        },
    }
}

/// `pattern` with the operands for its letters. `None` if it needs a builtin that is hidden.
fn fill(pattern: &Expr, operands: &Operands, cx: &Cx) -> Option<Expr> {
    let text = match pattern {
        Expr::Name(name) => name.text,
        Expr::Attribute(_, item) => item,
        _ => "",
    };
    if let Some((_, operand)) = operands.iter().find(|it| it.0 == text) {
        return Some(operand.clone().into_owned());
    }
    let mut filled = match text {
        "version" => Expr::int(cx.version.0),
        "catches" => Expr::Bool(cx.facts.catches),
        "trims" => Expr::Bool(cx.options.trims_lines && cx.prints_plainly()),
        _ if pattern.as_name().is_some() && !cx.facts.can_use_builtin(text) => return None,
        _ => pattern.clone(),
    };
    let mut is_whole = true;
    filled.children_mut(Slot::VALUE, &mut |part, _| match fill(part, operands, cx) {
        Some(filled) => *part = filled,
        None => is_whole = false,
    });
    let is_constant = !pattern.any(&mut |part| part.as_name().is_some_and(|name| name.text != "c"));
    let folded = is_constant.then(|| Constant::of(&filled, cx)).flatten();
    is_whole.then(|| folded.map_or(filled, Constant::into_expr))
}

#[cfg(test)]
mod tests {
    use super::super::testing::ask_python;
    use super::*;

    #[test]
    fn every_safe_identity_holds_in_the_interpreter() {
        for rule in super::super::all().filter(|rule| !rule.id.bold) {
            if let Finder::Identities(lines) = rule.action.finder {
                for line in lines {
                    assert_eq!(
                        ask_python(&serde_json::json!({"identity": sides(line)})),
                        "",
                        "{line}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_false_identity_is_found_out() {
        for line in [
            "int(i/j) → i//j if j>0",
            "i*1 → i",
            "r+-i → r-i",
            "r*(x*l) → r*x*l",
            "i → i if i!=i",
        ] {
            assert_ne!(
                ask_python(&serde_json::json!({"identity": sides(line)})),
                "",
                "{line}"
            );
        }
    }
}
