//! Shorter forms of arithmetic. Each keeps its operands in their order.

use super::shapes::{binary, builtin_call};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{BinOp, Expr, Float, Slot, UnaryOp};

/// An integer expression as terms that are added or subtracted, and a constant.
#[derive(Clone, Default)]
pub struct Sum {
    /// Whether each is subtracted.
    terms: Vec<(bool, Expr)>,
    pub constant: i64,
}

impl Sum {
    pub fn of(expr: &Expr) -> Self {
        let mut sum = Self::default();
        sum.add(expr, false);
        sum
    }

    fn add(&mut self, expr: &Expr, negative: bool) {
        let sign = if negative { -1 } else { 1 };
        match (expr, expr.as_i64()) {
            (_, Some(value)) if value.abs() < 1 << 40 => self.constant += sign * value,
            (Expr::Binary(left, op @ (BinOp::Add | BinOp::Sub), right), _) => {
                self.add(left, negative);
                self.add(right, negative != (*op == BinOp::Sub));
            }
            (Expr::Unary(op @ (UnaryOp::Neg | UnaryOp::Invert), operand), _) => {
                self.add(operand, !negative);
                self.constant -= sign * i64::from(*op == UnaryOp::Invert);
            }
            _ => self.terms.push((negative, expr.clone())),
        }
    }

    pub fn is_whole(&self, cx: &Cx) -> bool {
        self.terms
            .iter()
            .all(|(_, term)| cx.is(term, kind::INTEGER))
    }

    pub fn plus(&self, more: i64) -> Self {
        Self {
            terms: self.terms.clone(),
            constant: self.constant + more,
        }
    }

    /// Its spellings. One that is a lone boolean term would be a boolean.
    pub fn spellings(&self, cx: &Cx) -> Vec<Expr> {
        let join = |first: Option<Expr>, terms: &[(bool, Expr)]| {
            terms.iter().fold(first, |sum, (negative, term)| {
                Some(match (sum, negative) {
                    (Some(sum), _) => Expr::binary(
                        sum,
                        if *negative { BinOp::Sub } else { BinOp::Add },
                        term.clone(),
                    ),
                    (None, true) => Expr::unary(UnaryOp::Neg, term.clone()),
                    (None, false) => term.clone(),
                })
            })
        };
        let constant = Expr::int(self.constant);
        let last =
            (self.constant != 0).then(|| (self.constant < 0, Expr::int(self.constant.abs())));
        let plain = join(join(None, &self.terms), last.as_slice());
        let mut spellings = vec![plain.unwrap_or(constant.clone())];
        spellings.extend(join(Some(constant), &self.terms));
        // `~x` is `-x-1`, so one term can carry a constant of one.
        for index in (0..self.terms.len().min(4)).filter(|_| self.constant.abs() == 1) {
            let mut terms = self.terms.clone();
            let (negative, term) = &mut terms[index];
            let inner = if *negative == (self.constant < 0) {
                term.take()
            } else {
                Expr::unary(UnaryOp::Neg, term.take())
            };
            // Python 3.12 warns of `~` on a boolean.
            if !cx.is(&inner, kind::INT) {
                continue;
            }
            (*negative, *term) = (self.constant > 0, Expr::unary(UnaryOp::Invert, inner));
            spellings.extend(join(None, &terms));
        }
        spellings
    }

    pub fn shortest(&self, slot: Slot, cx: &Cx) -> Expr {
        super::shortest(self.spellings(cx), slot, cx).expect("a sum has a spelling")
    }
}

/// `(n+1)*2` → `-~n*2`, `a-b-1` → `a+~b`, `a-(b-2)+1` → `a-b+3`, for integers
pub fn sum(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    if expr.is_literal()
        || !matches!(
            expr,
            Expr::Binary(_, BinOp::Add | BinOp::Sub, _)
                | Expr::Unary(UnaryOp::Neg | UnaryOp::Invert, _)
        )
    {
        return vec![];
    }
    let sum = Sum::of(expr);
    if !sum.is_whole(cx) {
        return vec![];
    }
    sum.spellings(cx)
        .into_iter()
        .filter(|spelling| cx.is(spelling, kind::INT))
        .collect()
}

/// `x*2.0` → `x*2`, `x/float(n)` → `x/n`
pub fn whole_operand(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Binary(left, op, right) = expr else {
        return vec![];
    };
    let (left, op, right) = (&**left, *op, &**right);
    let wholes = [left, right].map(|operand| without_float(operand, cx));
    if wholes == [None, None]
        || !cx.are([left, right], kind::NUMBER)
        || op == BinOp::Pow && !cx.is(left, kind::FLOAT)
    {
        return vec![];
    }
    // Integers word their `ZeroDivisionError` differently.
    let divides_alike = !cx.facts.observed.messages.any
        || right.is_literal()
        || cx.types.of(right).truth() == Some(true);
    let keeps_float = |other: &Expr| {
        cx.is(other, kind::FLOAT)
            || op == BinOp::Div && divides_alike && converts_exactly(other, cx)
    };
    let [first, second] = wholes;
    let second = second
        .filter(|_| keeps_float(left))
        .map(|whole| binary(left, op, &whole));
    let first = first
        .filter(|_| keeps_float(right))
        .map(|whole| binary(&whole, op, right));
    second.into_iter().chain(first).collect()
}

/// It is a float, or an integer that a float holds exactly.
fn converts_exactly(expr: &Expr, cx: &Cx) -> bool {
    let number = cx.types.of(expr);
    number.is(kind::NUMBER) && number.range.within(-1e15, 1e15)
}

/// The integer that equals a float literal or a call of `float`.
pub fn without_float(expr: &Expr, cx: &Cx) -> Option<Expr> {
    match (expr, expr.as_builtin_call()) {
        (Expr::Float(Float(value)), _) if value.fract() == 0.0 && *value < 1e15 => {
            Some(Expr::int(*value as i64))
        }
        (_, Some(("float", [number]))) if converts_exactly(number, cx) => Some(number.clone()),
        _ => None,
    }
}

/// `math.floor(x)` → `int(x//1)`, `math.pow(x,n)` → `x**n`, where few uses keep the import alive
pub fn without_import(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let offer = || {
        let (callee, args) = expr.as_call()?;
        let ("math", name) = cx.facts.imported(callee)? else {
            return None;
        };
        let import = if let Expr::Attribute(module, _) = callee {
            module
        } else {
            callee
        };
        let negative = |number| Expr::unary(UnaryOp::Neg, number);
        let floor = |number| {
            builtin_call(
                "int",
                vec![Expr::binary(number, BinOp::FloorDiv, Expr::int(1))],
                cx,
            )
        };
        // Both forms fail on the same values, but with different errors.
        match (name, args) {
            _ if cx.facts.catches
                || cx.options.library
                || cx.facts.var(import.as_name()?).reads > 2 =>
            {
                None
            }
            ("floor", [number]) if cx.is(number, kind::NUMBER) => floor(number.clone()),
            ("ceil", [number]) if cx.is(number, kind::NUMBER) => {
                floor(negative(number.clone())).map(negative)
            }
            ("pow", [base, power]) if cx.is(base, kind::FLOAT) && cx.is(power, kind::INTEGER) => {
                Some(binary(base, BinOp::Pow, power))
            }
            _ => None,
        }
    };
    offer().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn sums_of_integers_are_regrouped() {
        shortens(
            ARITHMETIC,
            "(i+1)*j,i-j-1,i-(j-2)+1,-i-1,j%(i-1),i+0",
            "-~i*j,i+~j,i-j+3,~i,j%~-i,i",
        );
        keeps(ARITHMETIC, "(x+1)*j,x-(y-2),(u+1)*j,x+0");
        shortens(ARITHMETIC, "p+0,-i+1", "p+0,1-i");
    }

    #[test]
    fn operators_are_exchanged() {
        shortens(
            ARITHMETIC,
            "i**2,(i+j)//2,(i+j)%2,i*(j*n),-1*x",
            "i*i,i+j>>1,i+j&1,i*j*n,-x",
        );
        shortens(
            ARITHMETIC,
            "x*2.,x*.5,x+-y,x/float(n%9)",
            "x*2,x/2,x-y,x/(n%9)",
        );
        keeps(
            ARITHMETIC,
            "x**2,(x+y)//2,x*(y*x),i*2.,i/2.,i*.5,x+-i,2.**i,p*1",
        );
    }

    #[test]
    fn rounding_needs_no_import() {
        block_shortens(
            IMPORT_FREE,
            "from math import ceil;u(ceil(x))",
            "from math import ceil;u(-int(-x//1))",
        );
        block_keeps(
            IMPORT_FREE,
            "import math\ntry:math.floor(x)\nexcept OverflowError:u()",
        );
    }

    #[test]
    fn idle_conversions_go() {
        shortens(
            ARITHMETIC,
            "pow(u,2),int(i),int(p),abs(n),float(x),int(n%9/2)",
            "u**2,i,+p,n,x,n%9//2",
        );
        shortens(ARITHMETIC, "bin(i).count('1')", "i.bit_count()");
        keeps(ARITHMETIC, "bin(u).count('1'),bin(i).count('0')");
        keeps(ARITHMETIC, "int(x),abs(i),abs(p),int(i/2),pow(i,2,5)");
    }
}
