//! Works out constant expressions, keeping their type and sign.

use num_bigint::BigInt;

use crate::lang::python::analysis::types::kind;
use crate::lang::python::evaluator::{Budget, Evaluator, Kind, Value};
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{BinOp, Expr, Float, Slot, Text, UnaryOp, Use};

/// No larger result could be shorter than its expression by much.
const MOST_BITS: u64 = 512;
const LONGEST_TEXT: usize = 200;
const MOST_WORK: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Int(BigInt),
    Float(f64),
    Str(Text),
}

impl Constant {
    pub fn of(expr: &Expr, cx: &Cx) -> Option<Self> {
        let evaluator = || Evaluator {
            budget: Budget::of(MOST_WORK),
            ..Evaluator::new()
        };
        let repeats = || expr.any(&mut |part| matches!(part, Expr::Binary(_, BinOp::Mul, _)));
        match expr {
            Expr::Int(value) => return Some(Self::Int(value.clone().into())),
            Expr::Str(text) => return Some(Self::Str(text.clone())),
            _ => {}
        }
        match evaluator().value(&closed(expr, cx)?).ok()? {
            Value::Int(value) if value.bits() <= MOST_BITS => Some(Self::Int((*value).clone())),
            // No literal spells a NaN.
            Value::Float(value) if !value.is_nan() => Some(Self::Float(value)),
            Value::Text(Kind::Str, text) if text.len() <= LONGEST_TEXT || !repeats() => {
                Some(Self::Str(text.to_vec()))
            }
            _ => None,
        }
    }

    /// What `str` gives.
    pub fn text(&self) -> Option<Text> {
        match self {
            Self::Int(value) if value.bits() <= MOST_BITS => {
                Some(value.to_string().chars().map(u32::from).collect())
            }
            Self::Str(text) => Some(text.clone()),
            _ => None,
        }
    }

    pub fn into_expr(self) -> Expr {
        match self {
            Self::Int(value) => Expr::int(value),
            Self::Float(value) if value.is_sign_negative() => {
                Expr::unary(UnaryOp::Neg, Expr::Float(Float(-value)))
            }
            Self::Float(value) => Expr::Float(Float(value)),
            Self::Str(text) => Expr::Str(text),
        }
    }
}

/// A copy for the evaluator, if it is made only of literals and of operations that fold.
fn closed(expr: &Expr, cx: &Cx) -> Option<Expr> {
    let number = |operand: &Expr| match operand {
        Expr::Bool(truth) => Some(Expr::int(u8::from(*truth))),
        _ => closed(operand, cx),
    };
    Some(match (expr, expr.as_builtin_call()) {
        (Expr::Int(_) | Expr::Float(_) | Expr::Str(_), _) => expr.clone(),
        (Expr::Unary(op, operand), _) => Expr::unary(*op, number(operand)?),
        // These may give a boolean.
        (Expr::Binary(left, BinOp::BitAnd | BinOp::BitOr | BinOp::BitXor, _), _)
            if matches!(**left, Expr::Bool(_)) =>
        {
            return None;
        }
        (Expr::Binary(left, op, right), _) => {
            let (right, left) = (number(right)?, number(left)?);
            let formats = *op == BinOp::Mod && !cx.is(&left, kind::NUMBER);
            (!formats).then(|| Expr::binary(left, *op, right))?
        }
        (
            _,
            Some((name @ ("chr" | "float" | "int" | "len" | "max" | "min" | "ord" | "str"), args)),
        ) => {
            let args = args.iter().map(|arg| closed(arg, cx));
            Expr::call(Expr::builtin(name), args.collect::<Option<_>>()?)
        }
        _ if cx.facts.imported(expr) == Some(("math", "inf")) => Expr::Float(Float(f64::INFINITY)),
        _ => return None,
    })
}

/// `2*3` → `6`, `ord('a')` → `97`, `float('inf')` → `2e308`, `[a,b][1]` → `b`
pub fn constant(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    match expr {
        _ if expr.is_literal() || slot.usage.is_target() => vec![],
        Expr::Subscript(table, index) => {
            let item = || {
                table
                    .as_items()?
                    .get(usize::try_from(index.as_i64()?).ok()?)
            };
            item()
                .filter(|_| cx.is_harmless(table))
                .into_iter()
                .cloned()
                .collect()
        }
        _ => Constant::of(expr, cx)
            .map(Constant::into_expr)
            .into_iter()
            .collect(),
    }
}

/// `isinstance(n,int)` → `True` and `n<0` → `False`, where the types leave only that answer
pub fn known_value(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    if slot.usage.is_target()
        || matches!(
            expr,
            Expr::Name(_) | Expr::Int(_) | Expr::Starred(_) | Expr::Slice(_)
        )
    {
        return vec![];
    }
    let known = cx.types.of(expr);
    let value = match (known.truth(), known.range.single()) {
        (Some(truth), _) if slot.usage == Use::Test => Expr::int(u8::from(truth)),
        (Some(truth), _) if known.is(kind::BOOL) => Expr::Bool(truth),
        (_, Some(number)) if known.is(kind::INT) => Expr::int(number),
        _ => return vec![],
    };
    if cx.is_harmless(expr) {
        vec![value]
    } else {
        vec![]
    }
}

/// `1000000` → `10**6`, `1048576` → `4**10`, `True` → `1>0`
pub fn literal(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let value = match expr {
        Expr::Bool(truth) if cx.is_finishing() => {
            let op = if *truth {
                crate::lang::python::syntax::ast::CmpOp::Gt
            } else {
                crate::lang::python::syntax::ast::CmpOp::Lt
            };
            return vec![Expr::compare(Expr::int(1), op, Expr::int(0))];
        }
        Expr::Int(value) => u128::try_from(value).unwrap_or(0),
        _ => 0,
    };
    if !(100_000..1 << 120).contains(&value) {
        return vec![];
    }
    let mut offers = Vec::new();
    let power =
        |base: u128, exponent: u32| Expr::binary(Expr::int(base), BinOp::Pow, Expr::int(exponent));
    for base in 2..=16u128 {
        let below = value.ilog(base);
        for exponent in [below, below + 1] {
            let offset = value.cast_signed() - base.pow(exponent).cast_signed();
            let op = if offset < 0 { BinOp::Sub } else { BinOp::Add };
            match offset.abs() {
                0 => offers.push(power(base, exponent)),
                offset @ ..1000 => {
                    offers.push(Expr::binary(power(base, exponent), op, Expr::int(offset)))
                }
                _ => {}
            }
        }
    }
    let (tens, twos) = (
        (1..=value.ilog10())
            .take_while(|&zeros| value % 10u128.pow(zeros) == 0)
            .count() as u32,
        value.trailing_zeros(),
    );
    offers.push(Expr::binary(
        Expr::int(value / 10u128.pow(tens)),
        BinOp::Mul,
        power(10, tens),
    ));
    offers.push(Expr::binary(
        Expr::int(value >> twos),
        BinOp::Shl,
        Expr::int(twos),
    ));
    offers
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn constants_keep_type_and_sign() {
        shortens(
            FOLD,
            "2*3+1,-7//2,-7%3,7%-3,6/3,0.*-1,True+0",
            "7,-4,2,-2,2.,-0.,1",
        );
        shortens(
            FOLD,
            "ord('a'),'a'+'b',float('-inf'),[i,j][1]",
            "97,'ab',-2e308,j",
        );
        keeps(
            FOLD,
            "1//0,1/0,1/3,2**-1,9**99,True&True,2e308-2e308,[u(),j][1]",
        );
    }

    #[test]
    fn types_settle_tests() {
        shortens(
            FOLD,
            "isinstance(i,(int,float)),len(s)<0,isinstance(s,list)",
            "True,False,False",
        );
        keeps(FOLD, "i<0,isinstance(u,int),int(s)%2>5");
    }

    #[test]
    fn large_numbers_are_worked_out() {
        shortens(
            NUMBERS,
            "1000000,1000000007,4294967295,3000000000",
            "10**6,10**9+7,2**32-1,3*10**9",
        );
        keeps(NUMBERS, "99999,123456789,1000000**i");
    }
}
