//! Shorter forms of one comparison.

use super::arithmetic::{Sum, without_float};
use super::fold::Constant;
use super::shapes::{binary, builtin_call};
use crate::lang::python::analysis::types::{Range, kind};
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{BinOp, CmpOp, Expr, Float, Prec, Slot, UnaryOp, Use};

const OPERAND: Slot = Slot::value(Prec::BitOr);

/// `if s=='a'` → `if'a'==s`, `x<1.0` → `x<1`, `n<1000000` → `n<1e6`
pub fn operands(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Some((left, op, right)) = expr.as_comparison() else {
        return vec![];
    };
    let mut offers = Vec::new();
    if let Some(mirrored) = cx.mirrored(left, op, right) {
        offers.push(Expr::compare(right.clone(), mirrored, left.clone()));
    }
    if op.keyword().is_none() && cx.are([left, right], kind::NUMBER) {
        let equal = |number: &Expr| match Constant::of(number, cx) {
            Some(Constant::Int(value)) => u32::try_from(value)
                .ok()
                .filter(|_| cx.is_finishing())
                .map(|value| Expr::Float(Float(value.into()))),
            _ => without_float(number, cx),
        };
        offers.extend(equal(right).map(|right| Expr::compare(left.clone(), op, right)));
        offers.extend(equal(left).map(|left| Expr::compare(left, op, right.clone())));
    }
    offers
}

/// For integers: `n>=1` → `n>0`, `n%2==0` → `n%2<1`, `a<=b-1` → `a<b`; in a test, `a!=b` → `a-b`
pub fn integers(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let zero = Expr::int(0);
    let (left, op, right) = match expr {
        Expr::Unary(UnaryOp::Not, operand) => (&**operand, CmpOp::Eq, &zero),
        _ => match expr.as_comparison() {
            Some((left, op, right)) if op.keyword().is_none() => match op.mirrored() {
                Some(mirrored) if left.as_i64().is_some() => (right, mirrored, left),
                _ => (left, op, right),
            },
            _ => return vec![],
        },
    };
    if !cx.are([left, right], kind::INTEGER) {
        // Infinity less itself is not 0, so a float needs a finite literal.
        let differs = slot.usage == Use::Test && op == CmpOp::Ne && cx.is(left, kind::NUMBER);
        return match right.as_i64() {
            Some(0) if differs => vec![left.clone()],
            Some(1..1_000_000) if differs => vec![binary(left, BinOp::Sub, right)],
            _ => vec![],
        };
    }
    let mut offers = Vec::new();
    let sums = [left, right].map(Sum::of);
    let mut shifted = |op, by: i64| {
        let [first, second] = &sums;
        for moved in [0, -first.constant, by - second.constant] {
            let sides = [first.plus(moved), second.plus(moved - by)];
            let [left, right] = sides.map(|side| side.shortest(OPERAND, cx));
            offers.push(Expr::compare(left, op, right));
        }
    };
    if sums.iter().all(|sum| sum.is_whole(cx)) {
        match op {
            CmpOp::Eq | CmpOp::Ne if sums.iter().all(|sum| sum.constant != 0) => shifted(op, 0),
            CmpOp::Le => shifted(CmpOp::Lt, -1),
            CmpOp::Ge => shifted(CmpOp::Gt, 1),
            CmpOp::Lt if sums.iter().any(|sum| sum.constant != 0) => shifted(CmpOp::Le, 1),
            CmpOp::Gt if sums.iter().any(|sum| sum.constant != 0) => shifted(CmpOp::Ge, -1),
            _ => {}
        }
    }
    if let (Expr::Binary(first, BinOp::Sub, second), Some(0)) = (left, right.as_i64())
        && cx.are([first, second], kind::INTEGER)
    {
        offers.push(Expr::compare((**first).clone(), op, (**second).clone()));
    }
    let (range, other) = (cx.types.of(left).range, cx.types.of(right).range);
    if let Some(number) = right.as_i64().filter(|number| number.abs() < 1 << 40) {
        offers.extend(against_number(left, range, op, number, slot, cx));
    } else if op == CmpOp::Ne && range.low >= other.high {
        offers.push(Expr::compare(left.clone(), CmpOp::Gt, right.clone()));
    }
    if slot.usage == Use::Test && op == CmpOp::Ne {
        offers.extend(
            (right.as_i64() == Some(-1) && cx.is(left, kind::INT))
                .then(|| Expr::unary(UnaryOp::Invert, left.clone())),
        );
        offers.extend([BinOp::Sub, BinOp::BitXor].map(|op| binary(left, op, right)));
        offers.extend(
            Some(Sum::of(&binary(left, BinOp::Sub, right)))
                .filter(|sum| sum.is_whole(cx))
                .iter()
                .flat_map(|sum| sum.spellings(cx)),
        );
    }
    offers
}

/// The tests that agree with `value op number` all over `range`.
fn against_number(
    value: &Expr,
    range: Range,
    op: CmpOp,
    number: i64,
    slot: Slot,
    cx: &Cx,
) -> Vec<Expr> {
    let split = |op: CmpOp, number: i64| {
        [op, op.negated()].map(|op| range.satisfying(op, Range::only(number as f64)))
    };
    let wanted = split(op, number);
    let mut offers = Vec::new();
    for (op, number) in [CmpOp::Lt, CmpOp::Gt]
        .into_iter()
        .flat_map(|op| [-1, 0, 1].map(|by| (op, number + by)))
    {
        if split(op, number) == wanted {
            offers.push(Expr::compare(value.clone(), op, Expr::int(number)));
        }
    }
    if split(CmpOp::Ne, 0) == wanted && (slot.usage == Use::Test || cx.is(value, kind::BOOL)) {
        offers.push(value.clone());
    }
    if split(CmpOp::Eq, 0) == wanted && matches!(value, Expr::Compare(..) | Expr::Logic(..)) {
        offers.push(value.clone().not());
        offers.extend(
            super::logic::opposites(value, cx)
                .into_iter()
                .filter(|test| slot.usage == Use::Test || cx.is(test, kind::BOOL)),
        );
    }
    if split(CmpOp::Eq, 0) == wanted
        && let Some(sized) = value.as_length().filter(|sized| cx.is(sized, kind::SIZED))
    {
        offers.push(sized.clone().not());
    }
    offers
}

/// `x is None` → `x==None` or `not x`, `x!=[]` → `x` in a test, `not s` → `''==s`
pub fn emptiness(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    if let Expr::Unary(UnaryOp::Not, operand) = expr {
        let empties = [
            (kind::STR, Expr::str("")),
            (kind::LIST, Expr::List(vec![])),
            (kind::DICT, Expr::Dict(vec![])),
        ];
        let known = cx.types.of(operand);
        // Tests stay in the form that other rules can negate, until the end.
        let empty = empties
            .into_iter()
            .filter(|(kinds, _)| cx.is_finishing() && known.is(*kinds));
        return empty
            .map(|(_, empty)| Expr::compare(empty, CmpOp::Eq, (**operand).clone()))
            .collect();
    }
    if let Some(sized) = expr
        .as_length()
        .filter(|sized| slot.usage == Use::Test && cx.is(sized, kind::SIZED))
    {
        return vec![sized.clone()];
    }
    let Some((left, op, right)) = expr.as_comparison() else {
        return vec![];
    };
    let (value, constant) = if is_empty_or_flag(left) {
        (right, left)
    } else {
        (left, right)
    };
    let (identity, equal) = match op {
        CmpOp::Eq | CmpOp::Ne => (false, op == CmpOp::Eq),
        CmpOp::Is | CmpOp::IsNot => (true, op == CmpOp::Is),
        _ => return vec![],
    };
    if !is_empty_or_flag(constant) {
        return vec![];
    }
    let known = cx.types.of(value);
    let mut offers = Vec::new();
    let is_truth_test = match constant {
        Expr::None => {
            if identity && (known.is(kind::KNOWN) || cx.is_ordinary()) {
                offers.push(Expr::compare(
                    value.clone(),
                    if equal { CmpOp::Eq } else { CmpOp::Ne },
                    Expr::None,
                ));
            }
            let sized_empty =
                known.kinds & (kind::STR | kind::TUPLE) != 0 && known.length.contains(0.0);
            known.is(kind::NONE | kind::OBJECT | kind::INTEGER | kind::STR | kind::TUPLE)
                && !known.range.contains(0.0)
                && !sized_empty
        }
        Expr::Bool(_) => known.is(kind::BOOL) || !identity && known.is_bit(),
        _ => !identity && known.is(cx.types.of(constant).kinds),
    };
    if !is_truth_test {
        return offers;
    }
    if equal != (*constant == Expr::Bool(true)) {
        offers.push(value.clone().not());
    } else if slot.usage == Use::Test || known.is(kind::BOOL) {
        offers.push(value.clone());
    }
    offers
}

fn is_empty_or_flag(expr: &Expr) -> bool {
    match expr {
        Expr::None | Expr::Bool(_) => true,
        Expr::Str(text) => text.is_empty(),
        Expr::List(items) | Expr::Tuple(items) => items.is_empty(),
        Expr::Dict(entries) => entries.is_empty(),
        _ => false,
    }
}

/// `c in['a','b']` → `c in'ab'`, `n in(1,2,3)` → `0<n<4`, `k in d.keys()` → `k in d`
pub fn membership(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Some((item, op @ (CmpOp::In | CmpOp::NotIn), container)) = expr.as_comparison() else {
        return vec![];
    };
    let within = |container: Expr| Expr::compare(item.clone(), op, container);
    let signed = |test: Expr| if op == CmpOp::In { test } else { test.not() };
    let between = |low: i64, high: Expr| {
        signed(Expr::Compare(
            Box::new(Expr::int(low - 1)),
            vec![(CmpOp::Lt, item.clone()), (CmpOp::Lt, high)],
        ))
    };
    let known = cx.types.of(item);
    if let Some((dict, "keys", [])) = container.as_method_call() {
        return if cx.is(dict, kind::DICT) {
            vec![within(dict.clone())]
        } else {
            vec![]
        };
    }
    if let Some(("range", bounds)) = container
        .as_builtin_call()
        .filter(|_| known.is(kind::INTEGER))
    {
        let (start, stop) = match bounds {
            [stop] => (Some(0), stop),
            [start, stop] => (start.as_i64(), stop),
            _ => return vec![],
        };
        let start = start.filter(|_| cx.is(stop, kind::INTEGER) && cx.is_harmless(stop));
        return start
            .map(|start| between(start, stop.clone()))
            .into_iter()
            .collect();
    }
    let items = match container {
        Expr::Set(items) if known.is(kind::SCALAR) => &items[..],
        _ => container.as_items().unwrap_or_default(),
    };
    if items.is_empty() || !items.iter().all(Expr::is_literal) {
        return vec![];
    }
    let mut offers = Vec::new();
    if known.is_character() {
        offers.extend(super::tables::characters(items).map(within));
    }
    let numbers: Option<Vec<i64>> = items
        .iter()
        .map(|item| item.as_i64().filter(|number| number.abs() < 1 << 40))
        .collect();
    if let Some(mut numbers) = numbers.filter(|_| known.is(kind::INTEGER)) {
        numbers.sort_unstable();
        if numbers.windows(2).all(|pair| pair[1] - pair[0] <= 1) {
            offers.push(between(
                numbers[0],
                Expr::int(numbers[numbers.len() - 1] + 1),
            ));
        }
    }
    if let ([only], true) = (items, known.is(kind::KNOWN)) {
        offers.push(Expr::compare(
            item.clone(),
            if op == CmpOp::In {
                CmpOp::Eq
            } else {
                CmpOp::Ne
            },
            only.clone(),
        ));
    }
    offers
}

/// `s.startswith('a')` → `s[:1]=='a'`
pub fn affix(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    if let Some((text, end @ ("startswith" | "endswith"), [affix @ Expr::Str(points)])) =
        expr.as_method_call()
        && !points.is_empty()
        && cx.is(text, kind::STR)
    {
        let length = points.len() as i64;
        let part = match end {
            "startswith" => text.clone().slice(None, Some(Expr::int(length)), None),
            _ => text.clone().slice(Some(Expr::int(-length)), None, None),
        };
        return vec![Expr::compare(part, CmpOp::Eq, affix.clone())];
    }
    vec![]
}

/// `isinstance(v,str)` → `type(v)==str`
pub fn instance(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let Some(("isinstance", [value, class])) = expr.as_builtin_call() else {
        return vec![];
    };
    let offer = match (class, class.as_builtin()) {
        (Expr::Tuple(classes), _) if cx.version.0 >= 10 && classes.iter().all(is_builtin_type) => {
            let union = classes
                .iter()
                .cloned()
                .reduce(|left, right| Expr::binary(left, BinOp::BitOr, right));
            union.and_then(|union| builtin_call("isinstance", vec![value.clone(), union], cx))
        }
        (_, Some(name))
            if is_builtin_type(class)
                && cx.is(
                    value,
                    if name == "int" {
                        kind::KNOWN & !kind::BOOL
                    } else {
                        kind::KNOWN
                    },
                ) =>
        {
            builtin_call("type", vec![value.clone()], cx)
                .map(|exact| Expr::compare(exact, CmpOp::Eq, class.clone()))
        }
        _ => None,
    };
    offer.into_iter().collect()
}

/// `s.find(t)>=0` → `t in s`, `a.count(x)==0` → `x not in a`
pub fn search(expr: &Expr, slot: Slot, cx: &Cx) -> Vec<Expr> {
    let offer = || {
        let (call, op, number) = match (expr, expr.as_comparison()) {
            (_, Some((call, op, number))) => (call, op, number.as_i64()?),
            _ if slot.usage != Use::Test => return None,
            (Expr::Unary(UnaryOp::Invert, call), _) => (&**call, CmpOp::Ne, -1),
            _ => (expr, CmpOp::Ne, 0),
        };
        let (whole, method @ ("count" | "find"), [part]) = call.as_method_call()? else {
            return None;
        };
        let absent = if method == "count" { 0.0 } else { -1.0 };
        let outcomes = [op, op.negated()]
            .map(|op| Range::at_least(absent).satisfying(op, Range::only(number as f64)));
        let found = match outcomes {
            [passing, _] if passing == Range::only(absent) => CmpOp::NotIn,
            [_, failing] if failing == Range::only(absent) => CmpOp::In,
            _ => return None,
        };
        let fits = cx.are([whole, part], kind::STR)
            || method == "count"
                && cx.is(whole, kind::LIST | kind::TUPLE)
                && cx.is(part, kind::KNOWN)
                && cx.is_ordinary();
        (fits && cx.commute(whole, part)).then(|| Expr::compare(part.clone(), found, whole.clone()))
    };
    offer().into_iter().collect()
}

fn is_builtin_type(class: &Expr) -> bool {
    matches!(
        class.as_builtin(),
        Some(
            "int"
                | "bool"
                | "float"
                | "complex"
                | "str"
                | "bytes"
                | "list"
                | "tuple"
                | "set"
                | "dict"
        )
    )
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn integers_use_one_character_operators() {
        shortens(
            COMPARISON,
            "i>=1,i<=5,n==0,n!=0,i%2==1,i<=j-1,not n,i-j>0",
            "i>0,i<6,n<1,n>0,i%2>0,i<j,n<1,i>j",
        );
        keeps(COMPARISON, "i==0,x>=1,u>=1,n==1,i!=j,i<=j");
    }

    #[test]
    fn a_test_needs_only_the_truth() {
        tests_as(COMPARISON, "i!=j", "i-j");
        tests_as(COMPARISON, "i!=-1", "~i");
        tests_as(COMPARISON, "len(a)>0", "a");
        tests_as(COMPARISON, "s!=''", "s");
        tests_as(COMPARISON, "s=='a'", "'a'==s");
        tests_as(COMPARISON, "p is True", "p");
        for test in ["x!=y", "u!=0", "len(u)", "i>0", "u is True"] {
            tests_as(COMPARISON, test, test);
        }
    }

    #[test]
    fn none_is_told_by_truth_only_from_true_things() {
        tests_as(COMPARISON, "{1:n+1}.get(i)is not None", "{1:n+1}.get(i)");
        shortens(COMPARISON, "{1:n}.get(i)is None", "{1:n}.get(i)==None");
        Check::of(&[COMPARISON])
            .library()
            .stays("def f(u):return u is None");
    }

    #[test]
    fn membership_becomes_a_bound_or_a_string() {
        shortens(
            COMPARISON,
            "i in(1,2,3),s[0]in['a','b'],i in d.keys()",
            "0<i<4,s[0]in'ab',i in d",
        );
        keeps(
            COMPARISON,
            "x in(1,2,3),i in(1,3,4),s in['a','b'],i in u.keys()",
        );
    }

    #[test]
    fn predicates_become_comparisons() {
        shortens(
            COMPARISON,
            "s.startswith('a'),s.endswith('ab'),isinstance(u,(int,str))",
            "s[:1]=='a',s[-2:]=='ab',isinstance(u,int|str)",
        );
        keeps(
            COMPARISON,
            "u.startswith('a'),s.endswith(''),isinstance(p,int),isinstance(u,str)",
        );
    }

    #[test]
    fn a_search_for_any_match_is_membership() {
        shortens(
            COMPARISON,
            "s.find(t)!=-1,s.find(t)<0,a.count(i)>0",
            "t in s,t not in s,i in a",
        );
        tests_as(COMPARISON, "s.count(t)", "t in s");
        keeps(
            COMPARISON,
            "s.find(t)>0,a.count(i)==1,s.count(t),u.count(t)>0",
        );
    }
}
