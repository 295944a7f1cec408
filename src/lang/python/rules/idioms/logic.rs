//! `not`, `and` and `or`.

use super::shapes::binary;
use super::{TEST, polished, shortest};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{
    BinOp, CmpOp, Expr, Fit, LogicOp, Prec, Slot, UnaryOp, Use,
};

/// Only so many operands of one `and` or `or` are tried, since each offer copies them all.
const MOST_PAIRS: usize = 12;

/// The shortest test that is true exactly when `test` is false.
pub fn negated(test: &Expr, cx: &Cx) -> Expr {
    let forms = opposites(test, cx).into_iter().chain([test.clone().not()]);
    shortest(forms.map(|form| polished(form, TEST, cx)), TEST, cx).expect("`not` is always there")
}

/// Negations of `test` that don't simply put `not` before it.
pub fn opposites(test: &Expr, cx: &Cx) -> Vec<Expr> {
    match test {
        Expr::Unary(UnaryOp::Not, operand) => vec![(**operand).clone()],
        Expr::Logic(op, operands)
            if operands
                .iter()
                .all(|operand| !matches!(operand, Expr::Logic(..))) =>
        {
            let other = if *op == LogicOp::And {
                LogicOp::Or
            } else {
                LogicOp::And
            };
            vec![Expr::logic(
                other,
                operands.iter().map(|operand| negated(operand, cx)),
            )]
        }
        Expr::Compare(low, links)
            if links.len() == 2
                && links[0].1.as_name().is_some()
                && [&**low, &links[0].1, &links[1].1]
                    .iter()
                    .all(|operand| cx.is(operand, kind::INTEGER)) =>
        {
            let halves = [(&**low, &links[0]), (&links[0].1, &links[1])]
                .map(|(left, (op, right))| Expr::compare(left.clone(), *op, right.clone()));
            let is_steady = cx.is_steady(&links[0].1, test)
                && links.iter().all(|link| link.0.keyword().is_none());
            is_steady
                .then(|| Expr::logic(LogicOp::Or, halves.iter().map(|half| negated(half, cx))))
                .into_iter()
                .collect()
        }
        Expr::Binary(left, BinOp::Sub | BinOp::BitXor, right)
            if cx.are([left, right], kind::INTEGER) =>
        {
            vec![Expr::compare(
                (**left).clone(),
                CmpOp::Eq,
                (**right).clone(),
            )]
        }
        Expr::Unary(UnaryOp::Invert, operand) if cx.is(operand, kind::INTEGER) => {
            vec![Expr::compare((**operand).clone(), CmpOp::Eq, Expr::int(-1))]
        }
        _ => {
            let Some((left, op, right)) = test.as_comparison() else {
                return vec![];
            };
            let exact = match op {
                CmpOp::Eq | CmpOp::Ne => cx.is_ordinary() || cx.are([left, right], kind::KNOWN),
                // A NaN, like a set, may be neither less nor greater.
                CmpOp::Lt | CmpOp::Le | CmpOp::Gt | CmpOp::Ge => {
                    cx.are([left, right], kind::INTEGER | kind::STR | kind::NONE)
                        && cx.may_reword([left, right])
                }
                _ => true,
            };
            exact
                .then(|| Expr::compare(left.clone(), op.negated(), right.clone()))
                .into_iter()
                .collect()
        }
    }
}

/// `not a==b` → `a!=b`, `not a and not b` → `not(a or b)`; in a test, `bool(x)` → `x`
pub fn negation(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let mut offers = match (expr, expr.as_builtin_call()) {
        (Expr::Unary(UnaryOp::Not, operand), _) => opposites(operand, cx),
        (Expr::Logic(_, operands), _)
            if operands
                .iter()
                .all(|operand| matches!(operand, Expr::Unary(UnaryOp::Not, _))) =>
        {
            opposites(expr, cx).into_iter().map(Expr::not).collect()
        }
        // Only `and` can become a chain.
        (Expr::Logic(LogicOp::Or, operands), _)
            if cx.is_finishing() && operands.len() <= 8 && operands.iter().all(is_ordering) =>
        {
            let inside = opposites(expr, cx).into_iter();
            inside.map(|test| polished(test, TEST, cx).not()).collect()
        }
        (Expr::Unary(UnaryOp::Neg | UnaryOp::Pos, number), _)
            if slot.usage == Use::Test && cx.is(number, kind::NUMBER) =>
        {
            vec![(**number).clone()]
        }
        (_, Some(("bool", [value]))) if cx.is(value, kind::NUMBER) => {
            vec![
                value.clone(),
                Expr::compare(value.clone(), CmpOp::Ne, Expr::int(0)),
            ]
        }
        (_, Some(("bool", [value]))) => vec![value.clone()],
        _ => vec![],
    };
    offers.retain(|offer| slot.usage == Use::Test || cx.is(offer, kind::BOOL));
    offers
}

fn is_ordering(test: &Expr) -> bool {
    matches!(
        test.as_comparison(),
        Some((_, CmpOp::Lt | CmpOp::Le | CmpOp::Gt | CmpOp::Ge, _))
    )
}

/// Offers `expr` with two neighbouring operands joined by `join`, which is told whether only the
/// truth of its result matters.
fn pairwise(
    expr: &Expr,
    slot: Slot,
    join: impl Fn(LogicOp, &Expr, &Expr, bool) -> Vec<Expr>,
) -> Vec<Expr> {
    let Expr::Logic(op, operands) = expr else {
        return vec![];
    };
    let mut offers = Vec::new();
    for index in 1..operands.len().min(MOST_PAIRS) {
        let (before, after) = (&operands[..index - 1], &operands[index + 1..]);
        let is_test = slot.usage == Use::Test || slot.usage == Use::Discarded && !after.is_empty();
        for joined in join(*op, &operands[index - 1], &operands[index], is_test) {
            offers.push(Expr::logic(
                *op,
                before
                    .iter()
                    .cloned()
                    .chain([joined])
                    .chain(after.iter().cloned()),
            ));
        }
    }
    offers
}

/// `1 and x` → `x`, `x or 0` → `x` in a test, `a and b` → `a&b` for booleans
pub fn operands(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    pairwise(expr, slot, |op, left, right, is_test| {
        let stops = op == LogicOp::Or;
        let (first, second) = (cx.types.of(left), cx.types.of(right));
        let booleans = first.is(kind::BOOL) && second.is(kind::BOOL);
        match (first.truth(), second.truth()) {
            (Some(truth), _) if truth == stops && !right.is_tied_to_scope() => {
                return vec![left.clone()];
            }
            (Some(truth), _) if truth != stops && cx.is_harmless(left) => {
                return vec![right.clone()];
            }
            (_, Some(truth))
                if truth != stops && (is_test || booleans) && cx.is_harmless(right) =>
            {
                return vec![left.clone()];
            }
            _ => {}
        }
        let eager = right.unguarded();
        // What the first operand showed of the second is lost to the analysis, so this waits.
        if !(is_test || booleans)
            || !first.is(kind::INTEGER)
            || !cx.is_finishing()
            || !cx.is_quiet(left)
            || !cx.is_harmless(&eager)
        {
            return vec![];
        }
        let mut offers = Vec::new();
        match (op, &eager) {
            (LogicOp::And, Expr::Unary(UnaryOp::Not, inner))
                if first.is_bit() && cx.types.of(inner).is_bit() =>
            {
                offers.push(Expr::compare(left.clone(), CmpOp::Gt, (**inner).clone()));
            }
            _ if !cx.is(&eager, kind::INTEGER) => {}
            (LogicOp::Or, _) => offers.push(binary(left, BinOp::BitOr, &eager)),
            _ if is_test => offers.push(binary(left, BinOp::Mul, &eager)),
            _ if cx.is(&eager, kind::BOOL) => offers.push(binary(left, BinOp::BitAnd, &eager)),
            _ => {}
        }
        offers.retain(|offer| is_test || cx.is(offer, kind::BOOL));
        offers
    })
}

/// A comparison as its operands and the operators between them.
#[derive(Clone)]
struct Chain(Vec<Expr>, Vec<CmpOp>);

impl Chain {
    /// The comparison forwards and, where it means the same, backwards.
    fn forms(expr: &Expr, cx: &Cx) -> Vec<Self> {
        let Expr::Compare(first, links) = expr else {
            return vec![];
        };
        let operands = std::iter::once(&**first).chain(links.iter().map(|link| &link.1));
        let mut forms = vec![Self(
            operands.cloned().collect(),
            links.iter().map(|link| link.0).collect(),
        )];
        if let Some((left, op, right)) = expr.as_comparison()
            && let Some(mirrored) = cx.mirrored(left, op, right)
        {
            forms.push(Self(vec![right.clone(), left.clone()], vec![mirrored]));
        } else if links.len() > 1 {
            forms.extend(forms[0].reversed(cx));
        }
        forms
    }

    /// Other operands now go unevaluated, so all must be harmless.
    fn reversed(&self, cx: &Cx) -> Option<Self> {
        let operands: Vec<Expr> = self.0.iter().rev().map(Expr::unguarded).collect();
        let ops = self.1.iter().rev().map(|op| op.mirrored());
        let is_plain = |operand: &Expr| cx.is(operand, kind::NUMBER) && cx.is_harmless(operand);
        let fits = operands.iter().all(is_plain);
        Some(Self(operands, ops.collect::<Option<_>>().filter(|_| fits)?))
    }

    fn joined(&self, other: &Self, cx: &Cx) -> Option<Expr> {
        let (end, start) = (self.0.last()?, &other.0[0]);
        let mut links: Vec<_> = self
            .1
            .iter()
            .copied()
            .zip(self.0[1..].iter().cloned())
            .collect();
        let order = match (end, start) {
            (Expr::Str(end), Expr::Str(start)) => Some(end.cmp(start)),
            _ => end
                .as_i64()
                .zip(start.as_i64())
                .map(|(end, start)| end.cmp(&start)),
        };
        match order {
            Some(std::cmp::Ordering::Less) => links.push((CmpOp::Lt, start.clone())),
            Some(std::cmp::Ordering::Greater) => links.push((CmpOp::Gt, start.clone())),
            // Once is as good as twice if nothing that runs in between could change it.
            _ if end == start
                && self
                    .0
                    .iter()
                    .chain(&other.0)
                    .all(|operand| cx.is_quiet(operand))
                && is_reusable(end, cx) => {}
            _ => return None,
        }
        links.extend(other.1.iter().copied().zip(other.0[1..].iter().cloned()));
        Some(Expr::Compare(Box::new(self.0[0].clone()), links))
    }
}

/// Two evaluations give things that can't be told apart.
fn is_reusable(expr: &Expr, cx: &Cx) -> bool {
    matches!(
        expr,
        Expr::Name(_) | Expr::Attribute(..) | Expr::Subscript(..)
    ) || cx.is(expr, kind::SCALAR)
}

/// `a<b and b<c` → `a<b<c`, `a>0 and b<5` → `a>0<5>b`
pub fn chain(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    pairwise(expr, slot, |op, left, right, is_test| {
        if op == LogicOp::Or {
            return vec![];
        }
        let mut offers = Vec::new();
        // A test that an earlier rule cut down to its operand can be a link again.
        let forms = |test: &Expr| match Chain::forms(test, cx) {
            forms
                if forms.is_empty()
                    && is_test
                    && cx.types.of(test).is_integer_within(0.0, f64::INFINITY) =>
            {
                Chain::forms(&Expr::compare(test.clone(), CmpOp::Gt, Expr::int(0)), cx)
            }
            forms => forms,
        };
        let seconds = forms(right);
        for first in forms(left) {
            offers.extend(seconds.iter().filter_map(|second| first.joined(second, cx)));
        }
        offers
    })
}

/// `x==1 or x==2` → `x in(1,2)`, `x==1 or y==1` → `1in(x,y)`
pub fn alternatives(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    if let Some(joined) = long_run(expr, cx) {
        return vec![joined];
    }
    pairwise(expr, slot, |op, left, right, _| match op {
        LogicOp::And => Vec::from_iter(either(left, right, CmpOp::Ne, cx)),
        LogicOp::Or => Vec::from_iter(
            either(left, right, CmpOp::Eq, cx)
                .into_iter()
                .chain(any_equals(left, right, cx)),
        ),
    })
}

/// Joins a long run of tests of one value in one step, and not in one for each.
fn long_run(expr: &Expr, cx: &Cx) -> Option<Expr> {
    let Expr::Logic(op, operands) = expr else {
        return None;
    };
    let (equality, membership) = if *op == LogicOp::Or {
        (CmpOp::Eq, CmpOp::In)
    } else {
        (CmpOp::Ne, CmpOp::NotIn)
    };
    let sides = |test| match Expr::as_comparison(test).filter(|it| it.1 == equality)? {
        (literal, _, value) | (value, _, literal) if literal.is_literal() => Some((value, literal)),
        _ => None,
    };
    (0..operands.len().min(MOST_PAIRS)).find_map(|start| {
        let (value, _) = sides(&operands[start])?;
        let run = operands[start..]
            .iter()
            .map_while(|test| sides(test).filter(|it| it.0 == value));
        let mut options: Vec<Expr> = run.map(|it| it.1.clone()).collect();
        let end = Some(start + options.len()).filter(|_| options.len() > MOST_PAIRS)?;
        options.pop();
        let earlier = Expr::compare(value.clone(), membership, Expr::Tuple(options));
        let joined = either(&earlier, &operands[end - 1], equality, cx)?;
        Some(Expr::logic(
            *op,
            [&operands[..start], &[joined], &operands[end..]].concat(),
        ))
    })
}

/// `n%2==0and f()` → `n%2or f()` as a statement, `n%2==0and'a'or'b'` → `n%2and'b'or'a'`
pub fn opposite_guard(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Logic(op, operands) = expr else {
        return vec![];
    };
    let (last, tests) = operands.split_last().expect("there are two or more");
    if slot.usage == Use::Discarded {
        let test = negated(&Expr::logic(*op, tests.to_vec()), cx);
        let other = if *op == LogicOp::And {
            LogicOp::Or
        } else {
            LogicOp::And
        };
        return vec![Expr::logic(other, [test, last.clone()])];
    }
    match (op, tests) {
        (LogicOp::Or, [Expr::Logic(LogicOp::And, inner)])
            if let [test, then] = &inner[..]
                && cx.types.of(then).truth() == Some(true) =>
        {
            super::choices::conditional(
                &Expr::conditional(test.clone(), then.clone(), last.clone()),
                slot,
                cx,
            )
        }
        _ => vec![],
    }
}

/// `1<=n<=m` → `0<n<=m`, `a>=0<=b` → `a>-1<b`, for integers
pub fn strict_links(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Compare(first, links) = expr else {
        return vec![];
    };
    let operand = |at: usize| at.checked_sub(1).map_or(&**first, |at| &links[at].1);
    let offer = |at: usize| {
        let number = operand(at).as_i64()?;
        // Each link at the number, its other operand, and how the number compares with that.
        let before = at
            .checked_sub(1)
            .map(|link| (link, link, links[link].0.mirrored()));
        let after = links.get(at).map(|link| (at, at + 1, Some(link.0)));
        let sides: Vec<_> = before.into_iter().chain(after).collect();
        let moved = match sides[0].2? {
            CmpOp::Le => number.checked_sub(1)?,
            CmpOp::Ge => number.checked_add(1)?,
            _ => return None,
        };
        let (mut first, mut links) = (first.clone(), links.clone());
        for &(link, other, op) in &sides {
            if op != sides[0].2 || !cx.is(operand(other), kind::INTEGER) {
                return None;
            }
            links[link].0 = if links[link].0 == CmpOp::Le {
                CmpOp::Lt
            } else {
                CmpOp::Gt
            };
        }
        *at.checked_sub(1).map_or(&mut *first, |at| &mut links[at].1) = Expr::int(moved);
        Some(Expr::Compare(first, links))
    };
    let places = (0..=links.len().min(12)).filter(|_| links.len() > 1);
    places.filter_map(offer).collect()
}

/// `0<=n<m` → `n<m`, where the bound always holds
pub fn idle_links(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Expr::Compare(first, links) = expr else {
        return vec![];
    };
    let [(op, second), .., (last_op, last)] = &links[..] else {
        return vec![];
    };
    let holds = |left: &Expr, op: CmpOp, right: &Expr| {
        let link = Expr::compare(left.clone(), op, right.clone());
        cx.are([left, right], kind::INTEGER) && cx.types.of(&link).truth() == Some(true)
    };
    let (mut offers, kept) = (Vec::new(), &links[..links.len() - 1]);
    if first.is_literal() && holds(first, *op, second) {
        offers.push(Expr::Compare(Box::new(second.clone()), links[1..].to_vec()));
    }
    if last.is_literal() && holds(&kept[kept.len() - 1].1, *last_op, last) {
        offers.push(Expr::Compare(first.clone(), kept.to_vec()));
    }
    offers
}

/// `x==1 or x==2` → `x in(1,2)`, `x!=1 and x!=2` → `x not in(1,2)`
fn either(left: &Expr, right: &Expr, equality: CmpOp, cx: &Cx) -> Option<Expr> {
    let membership = if equality == CmpOp::Eq {
        CmpOp::In
    } else {
        CmpOp::NotIn
    };
    let options = |test: &Expr| match test.as_comparison()? {
        (literal, op, value) if op == equality && literal.is_literal() => {
            Some((value.clone(), vec![literal.clone()]))
        }
        (value, op, option) if op == equality => Some((value.clone(), vec![option.clone()])),
        (value, op, options) if op == membership => {
            Some((value.clone(), options.as_items()?.to_vec()))
        }
        _ => None,
    };
    let ((value, first), (again, second)) = (options(left)?, options(right)?);
    let all: Vec<Expr> = first.iter().chain(&second).map(Expr::unguarded).collect();
    // `in` takes a NaN to equal itself.
    let is_safe = |option: &Expr| {
        option.is_literal() || cx.is_harmless(option) && cx.is(option, kind::SCALAR & !kind::FLOAT)
    };
    let plain = cx.is_ordinary() || cx.is(&value, kind::KNOWN);
    (value == again && plain && cx.is_quiet(&value) && all.iter().all(is_safe)).then(|| {
        let slot = Slot::new(Use::Value, Fit::at(Prec::And));
        polished(Expr::compare(value, membership, Expr::Tuple(all)), slot, cx)
    })
}

/// `x==1 or y==1` → `1in(x,y)`
fn any_equals(left: &Expr, right: &Expr, cx: &Cx) -> Option<Expr> {
    let sides = |test: &Expr| match test.as_comparison()? {
        (literal, CmpOp::Eq, value) | (value, CmpOp::Eq, literal) if literal.is_literal() => {
            Some((literal.clone(), vec![value.clone()]))
        }
        (literal, CmpOp::In, values) if literal.is_literal() => {
            Some((literal.clone(), values.as_items()?.to_vec()))
        }
        _ => None,
    };
    let ((literal, first), (again, second)) = (sides(left)?, sides(right)?);
    let later: Vec<Expr> = second.iter().map(Expr::unguarded).collect();
    let fits = cx.is_finishing()
        && literal == again
        && (cx.is_ordinary()
            || first
                .iter()
                .chain(&later)
                .all(|value| cx.is(value, kind::SCALAR)))
        && later.iter().all(|value| cx.is_harmless(value));
    fits.then(|| Expr::compare(literal, CmpOp::In, Expr::Tuple([first, later].concat())))
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn negation_moves_inwards() {
        shortens(LOGIC, "not i==j,not i<j,not i in a", "i!=j,i>=j,not i in a");
        keeps(LOGIC, "not x<y,not u<i,not not i,bool(s)");
        Check::of(&[LOGIC])
            .library()
            .stays("def f(u,v):return not u==v");
        tests_as(LOGIC, "not u and not v", "not(u or v)");
        tests_as(LOGIC, "bool(u)", "u");
    }

    #[test]
    fn comparisons_chain() {
        shortens(
            LOGIC,
            "i<j and j<n,x>0 and x<y,i>0 and j<5",
            "i<j<n,0<x<y,i>0<5>j",
        );
        keeps(LOGIC, "i<u()and u()<j,i<j or j<n,i<j and n<x");
    }

    #[test]
    fn alternatives_become_membership() {
        let tests: Vec<String> = (0..20).map(|it| format!("i=={}", it * 2)).collect();
        let options = tests.join(",").replace("i==", "");
        shortens(
            LOGIC,
            &format!("u()or {}", tests.join(" or ")),
            &format!("u()or i in({options})"),
        );
        shortens(LOGIC, "s=='ab'or s=='c'or s=='d'", "s in('ab','c','d')");
        keeps(
            LOGIC,
            "u()=='a'or u()=='b',x==y or x==2.5,a[0]==1 or a[0]==a[1]",
        );
    }

    #[test]
    fn harmless_operands_need_no_short_circuit() {
        shortens(LOGIC, "p and q,p or q,p and not q,1 and u", "p&q,p|q,p>q,u");
        tests_as(LOGIC, "i and j", "i*j");
        tests_as(LOGIC, "i and j%i", "i and j%i");
        keeps(LOGIC, "i and j,i or 0,p and u");
    }

    #[test]
    fn bounds_share_their_number() {
        shortens(LOGIC, "0<=i<n and 0<=j<x", "n>i>=0<=j<x");
        keeps(LOGIC, "0<=i<a[0]and 0<=j<a[1]");
        shortens(
            COMPARISON,
            "n>i>=0<=j,1<=i<=n,n<i<=5",
            "n>i>-1<j,0<i<=n,n<i<6",
        );
        shortens(COMPARISON, "0<=n<i,j<i%5<9", "n<i,j<i%5");
        keeps(COMPARISON, "0<n<i,j<i%5<4,0<=x<i");
        keeps(COMPARISON, "1<=x<=n,i<=1<=j,i>=1<=x");
    }

    #[test]
    fn tests_of_one_literal_or_of_bounds_are_one_test() {
        shortens(LOGIC, "x==1 or y==1 or s==1", "1in(x,y,s)");
        shortens(LOGIC, "i<0 or i>=n or j<0 or j>=n", "not n>i>-1<j<n");
        keeps(LOGIC, "x==1 or u()==1,x<0 or x>=y");
    }
}
