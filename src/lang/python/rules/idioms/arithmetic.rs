//! Shorter forms of arithmetic. Each keeps its operands in their order.

use super::shapes::{as_library_call, binary, builtin_call};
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

/// `n**2` → `n*n`, `(a+b)//2` → `a+b>>1`, `a*(b*c)` → `a*b*c`, `x*2.0` → `x*2`, `x+-y` → `x-y`
pub fn operator(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Binary(left, op, right) = expr else {
        return vec![];
    };
    let (left, op, right) = (&**left, *op, &**right);
    let mut offers = Vec::new();
    let with = |op, number: i64| Expr::binary(left.clone(), op, Expr::int(number));
    if cx.are([left, right], kind::INTEGER) {
        let number = right.as_i64().unwrap_or(0);
        let shift =
            (number > 1 && number.count_ones() == 1).then(|| i64::from(number.trailing_zeros()));
        match (op, shift) {
            (BinOp::Pow, Some(1)) if left.as_name().is_some() => {
                offers.push(binary(left, BinOp::Mul, left))
            }
            (BinOp::Pow, _) if left.as_i64() == Some(2) && cx.types.of(right).range.low >= 0.0 => {
                offers.push(binary(&Expr::int(1), BinOp::Shl, right));
            }
            (BinOp::FloorDiv, Some(shift)) => offers.push(with(BinOp::Shr, shift)),
            (BinOp::Mul, Some(shift)) => offers.push(with(BinOp::Shl, shift)),
            (BinOp::Mod, Some(_)) => offers.push(with(BinOp::BitAnd, number - 1)),
            (BinOp::BitAnd, _)
                if number > 0 && number & number.wrapping_add(1) == 0 && number < i64::MAX =>
            {
                offers.push(with(BinOp::Mod, number + 1))
            }
            (BinOp::Shr, _) if (1..8).contains(&number) => {
                offers.push(with(BinOp::FloorDiv, 1 << number))
            }
            (BinOp::Shl, _) if (1..8).contains(&number) => {
                offers.push(with(BinOp::Mul, 1 << number))
            }
            (BinOp::Mul | BinOp::FloorDiv | BinOp::Pow, _)
                if number == 1 && cx.is(left, kind::INT) =>
            {
                offers.push(left.clone())
            }
            _ => {}
        }
        if let Expr::Binary(middle, inner, last) = right
            && *inner == op
            && matches!(
                op,
                BinOp::Mul | BinOp::BitAnd | BinOp::BitOr | BinOp::BitXor
            )
            && cx.are([middle, last], kind::INTEGER)
        {
            offers.push(binary(&binary(left, op, middle), op, last));
        }
    }
    if !cx.are([left, right], kind::NUMBER) {
        return offers;
    }
    // A literal may go on either side, where it can save a bracket or a space.
    if matches!(op, BinOp::Add | BinOp::Mul) && (left.is_literal() || right.is_literal()) {
        offers.push(binary(right, op, left));
        if let (BinOp::Mul, Expr::Binary(first, BinOp::Mul, second), Some(_)) =
            (op, left, right.as_i64())
            && cx.are([first, second], kind::INTEGER)
        {
            offers.push(binary(&binary(right, op, first), op, second));
        }
    }
    match (op, right) {
        (BinOp::Mul | BinOp::Div, _) if right.as_i64() == Some(1) && cx.is(left, kind::FLOAT) => {
            offers.push(left.clone())
        }
        (BinOp::Add, _) if left.as_i64().is_some_and(|number| number < 0) => {
            offers.extend(
                left.as_i64()
                    .map(|number| binary(right, BinOp::Sub, &Expr::int(-number))),
            );
        }
        (BinOp::Mul, _) if right.as_i64() == Some(-1) => {
            offers.push(Expr::unary(UnaryOp::Neg, left.clone()))
        }
        (BinOp::Mul, _) if left.as_i64() == Some(-1) => {
            offers.push(Expr::unary(UnaryOp::Neg, right.clone()))
        }
        // With an integer 0 the two differ in the sign of a zero result.
        (BinOp::Add | BinOp::Sub, Expr::Unary(UnaryOp::Neg, negated))
            if cx.is(negated, kind::FLOAT) || cx.types.of(negated).truth() == Some(true) =>
        {
            offers.push(binary(
                left,
                if op == BinOp::Add {
                    BinOp::Sub
                } else {
                    BinOp::Add
                },
                negated,
            ));
        }
        (BinOp::Mul, Expr::Float(Float(0.5))) if converts_exactly(left, cx) => {
            offers.push(with(BinOp::Div, 2))
        }
        _ => {}
    }
    if op != BinOp::Pow || cx.is(left, kind::FLOAT) {
        // Integers word their `ZeroDivisionError` differently.
        let divides_alike = !cx.facts.observed.messages.any
            || right.is_literal()
            || cx.types.of(right).truth() == Some(true);
        let keeps_float = |other: &Expr| {
            cx.is(other, kind::FLOAT)
                || op == BinOp::Div && divides_alike && converts_exactly(other, cx)
        };
        offers.extend(
            without_float(right, cx)
                .filter(|_| keeps_float(left))
                .map(|whole| binary(left, op, &whole)),
        );
        offers.extend(
            without_float(left, cx)
                .filter(|_| keeps_float(right))
                .map(|whole| binary(&whole, op, right)),
        );
    }
    offers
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

/// `pow(a,b)` → `a**b`, `int(n)` → `n`, `int(a<b)` → `+(a<b)`, `randrange(0,n)` → `randrange(n)`
pub fn function(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    if let Some((digits, "count", [one])) = expr.as_method_call()
        && let Some(("bin", [number])) = digits.as_builtin_call()
        && *one == Expr::str("1")
        && cx.version.0 >= 10
        && cx.is_finishing()
        && cx.is(number, kind::INT)
    {
        return vec![number.clone().method_call("bit_count", vec![])];
    }
    let Some((callee, name, args)) = as_library_call(expr, cx) else {
        return vec![];
    };
    let offer = match (name, args) {
        (("", "pow"), [base, power]) => Some(binary(base, BinOp::Pow, power)),
        (("", "int" | "round") | ("math", "floor" | "ceil" | "trunc"), [number])
            if cx.is(number, kind::INTEGER) =>
        {
            Some(if cx.is(number, kind::INT) {
                number.clone()
            } else {
                Expr::unary(UnaryOp::Pos, number.clone())
            })
        }
        (("", "int") | ("math", "floor"), [Expr::Binary(left, BinOp::Div, right)]) => {
            let least = if name.1 == "int" { 0.0 } else { -1e15 };
            let exact = cx.types.of(left).is_integer_within(least, 1e15)
                && cx.types.of(right).is_integer_within(1.0, 1e15);
            exact.then(|| binary(left, BinOp::FloorDiv, right))
        }
        (("math", "fabs"), [number]) if cx.is(number, kind::FLOAT) => {
            builtin_call("abs", args.to_vec(), cx)
        }
        (("math", "trunc"), [number]) if cx.is(number, kind::NUMBER) => {
            builtin_call("int", args.to_vec(), cx)
        }
        (("", "float"), [number]) if cx.is(number, kind::FLOAT) => Some(number.clone()),
        (("", "float"), [number]) if cx.is_finishing() && cx.is(number, kind::NUMBER) => {
            Some(binary(number, BinOp::Mul, &Expr::Float(Float(1.0))))
        }
        (("", "abs"), [number]) => {
            let known = cx.types.of(number);
            (known.is(kind::INT) && known.range.low >= 0.0).then(|| number.clone())
        }
        (("random", "randrange"), [start, stop])
            if start.as_i64() == Some(0)
                && cx.is(stop, kind::INTEGER)
                && (!cx.facts.catches || cx.types.of(stop).range.low > 0.0) =>
        {
            Some(Expr::call(callee.clone(), vec![stop.clone()]))
        }
        _ => None,
    };
    offer.into_iter().collect()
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
