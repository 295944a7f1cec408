//! Simple statements.

use super::shapes::{as_assignment, assignment, edit, mentions, replace};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{BinOp, Expr, Slot, Stmt, StmtKind};

/// How far apart two statements may stand and still be joined.
const REACH: usize = 12;

/// `x=x+1` → `x+=1`, unless that would change a list in place
pub fn augmented(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let (target, Expr::Binary(left, op, right)) = as_assignment(&stmts[0])? else {
            return None;
        };
        let commutes = matches!(
            op,
            BinOp::Add | BinOp::Mul | BinOp::BitAnd | BinOp::BitOr | BinOp::BitXor
        );
        let (old, op, change) = match &**left {
            _ if **left == *target => (left, *op, (**right).clone()),
            _ if **right == *target
                && commutes
                && cx.are([left, right], kind::NUMBER)
                && cx.commute(left, right) =>
            {
                (right, *op, (**left).clone())
            }
            Expr::Binary(first, BinOp::Add, second)
                if **first == *target && matches!(op, BinOp::Add | BinOp::Sub) =>
            {
                let regroups = [kind::INTEGER, kind::STR]
                    .into_iter()
                    .any(|kinds| cx.are([first, second], kinds) && cx.is(right, kinds));
                (
                    first,
                    BinOp::Add,
                    regroups.then(|| Expr::binary((**second).clone(), *op, (**right).clone()))?,
                )
            }
            _ => return None,
        };
        // No standard collection takes a number this way, so what does is a number too.
        let is_arithmetic = op != BinOp::Mul && cx.is_ordinary() && cx.is(&change, kind::NUMBER);
        let is_immutable = cx.is(old, kind::SCALAR | kind::TUPLE) || is_arithmetic;
        let mut same_place = !spot.in_class;
        old.children(Slot::VALUE, &mut |part, _| {
            same_place &= cx.is_quiet(part) && (cx.is_quiet(&change) || cx.is_steady(part, &change))
        });
        (is_immutable
            && same_place
            && cx.may_reword([old, &change])
            && !matches!(target, Expr::Tuple(_)))
        .then(|| replace(stmts, 1, StmtKind::AugAssign((**old).clone(), op, change)))
    };
    offer().into_iter().collect()
}

/// `x+=-1` → `x-=1`, `x*=2.0` → `x*=2`, `x=a;x+=b` → `x=a+b`, `x+=a;return x` → `return x+a`
pub fn update(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    if let [
        first,
        Stmt {
            kind: StmtKind::AugAssign(updated @ Expr::Name(name), op, change),
            ..
        },
        ..,
    ] = stmts
        && let Some((target, value)) = as_assignment(first)
        && target == updated
        && !change.mentions(*name)
        && cx.is(value, kind::SCALAR)
        && cx.may_reword([value, change])
        && (cx.is_harmless(change) && cx.are([value, change], kind::STR)
            || cx.is_private(*name) && !spot.guarded)
    {
        let whole = super::polished(
            Expr::binary(value.clone(), *op, change.clone()),
            Slot::VALUE,
            cx,
        );
        return vec![replace(stmts, 2, assignment(target, whole))];
    }
    let StmtKind::AugAssign(target, op, change) = &stmts[0].kind else {
        return vec![];
    };
    if let Some(StmtKind::Return(Some(result @ Expr::Name(name)))) =
        stmts.get(1).map(|next| &next.kind)
        && result == target
        && cx.is(target, kind::SCALAR)
        && cx.may_reword([target, change])
        && cx.is_private(*name)
        && !spot.guarded
    {
        return vec![replace(
            stmts,
            2,
            StmtKind::Return(Some(Expr::binary(target.clone(), *op, change.clone()))),
        )];
    }
    if cx.is_quiet(change)
        && let [shorter, ..] = &super::iterables::bounds(target, Slot::VALUE, cx)[..]
        && matches!(shorter, Expr::Subscript(..))
    {
        let update = StmtKind::AugAssign(shorter.clone(), *op, change.clone());
        return vec![replace(stmts, 1, update)];
    }
    if !cx.is(target, kind::NUMBER) {
        return vec![];
    }
    let whole = Expr::binary(target.clone(), *op, change.clone());
    let arithmetic = super::records::ARITHMETIC
        .iter()
        .chain(super::records::NUMBER_IDENTITIES);
    let forms = arithmetic
        .filter(|rule| !cx.is_skipped(rule.id))
        .flat_map(|rule| rule.on_expr(&whole, Slot::VALUE, cx));
    let as_update = |form| match form {
        Expr::Binary(left, op, right) if *left == *target => {
            Some(replace(stmts, 1, StmtKind::AugAssign(*left, op, *right)))
        }
        _ => None,
    };
    forms.filter_map(as_update).collect()
}

/// `a=0;b=0` → `a=b=0`, `a=f();b=a` → `a=b=f()`, `a,b=0,0` → `a=b=0`
pub fn chained(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let StmtKind::Assign(targets, value) = &stmts[0].kind else {
        return vec![];
    };
    if spot.in_class {
        return vec![];
    }
    let is_name = |target: &Expr| target.as_name().is_some();
    if let ([Expr::Tuple(parts)], Some(items @ [first, ..])) = (&targets[..], value.as_items())
        && parts.len() == items.len()
        && !parts.iter().any(Expr::is_starred)
        && first.is_constant()
        && items.iter().all(|item| item == first)
    {
        return vec![replace(
            stmts,
            1,
            StmtKind::Assign(parts.clone(), first.clone()),
        )];
    }
    let is_constant = value.is_constant()
        || value
            .as_comparison()
            .is_some_and(|(left, _, right)| left.as_i64().and(right.as_i64()).is_some());
    let is_repeatable = is_constant
        || value.as_name().is_some_and(|name| {
            !cx.facts.var(name).volatile
                && targets
                    .iter()
                    .all(|target| !matches!(target, Expr::Tuple(_)))
        });
    for (index, later) in stmts.iter().enumerate().take(REACH).skip(1) {
        let StmtKind::Assign(more, again) = &later.kind else {
            continue;
        };
        let between = &stmts[1..index];
        let is_copy = is_name(again) && targets.last() == Some(again);
        let joins = match between {
            [] => is_copy || is_repeatable && again == value,
            _ => {
                is_constant
                    && again == value
                    && more
                        .iter()
                        .all(|target| can_store_early(target, between, spot, cx))
            }
        };
        if joins {
            let joined = stmts[0].with(StmtKind::Assign(
                [&targets[..], more].concat(),
                value.clone(),
            ));
            return vec![edit(
                index + 1,
                [joined].into_iter().chain(between.iter().cloned()),
            )];
        }
    }
    vec![]
}

/// Nothing in `between` could tell that `target` was set before it and not after.
fn can_store_early(target: &Expr, between: &[Stmt], spot: &Spot, cx: &Cx) -> bool {
    let is_inert = |stmt: &Stmt| {
        matches!(&stmt.kind, StmtKind::Assign(targets, value) if cx.is_harmless(value) && targets.iter().all(|other| match (other, target) {
            (Expr::Attribute(object, field), Expr::Attribute(same, own)) => object == same && field != own,
            _ => other.as_name().is_some(),
        }))
    };
    match target {
        Expr::Name(name) if !mentions(between, *name) => {
            let leaves_early = || {
                between.iter().any(|stmt| {
                    stmt.is_compound() || super::shapes::always_jumps(std::slice::from_ref(stmt))
                })
            };
            between.iter().all(is_inert) || cx.is_private(*name) && !spot.guarded && !leaves_early()
        }
        // The order of an instance's attributes shows only to code that it has escaped to.
        Expr::Attribute(object, _) => {
            let keeps_object = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Assign(targets, _) if !targets.contains(object));
            object.as_name().is_some()
                && cx.is(object, kind::OBJECT)
                && between
                    .iter()
                    .all(|stmt| is_inert(stmt) && keeps_object(stmt))
        }
        _ => false,
    }
}

/// `t=a;a=b;b=t` → `a,b=b,a`, `a=p[0];b=p[1]` → `a,b=p`
pub fn tuple(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let pairs: Vec<(&Expr, &Expr)> = stmts.iter().take(REACH).map_while(as_assignment).collect();
    let mut offers = Vec::new();
    if let [
        (Expr::Name(spare), saved),
        (first, value),
        (second, restored),
        ..,
    ] = pairs[..]
        && restored.as_name() == Some(*spare)
        && cx.is_private(*spare)
        && cx.facts.var(*spare).reads == 1
        && ![first, value, second]
            .iter()
            .any(|part| part.mentions(*spare))
        && (cx.commute(saved, value)
            || saved == first && value == second && cx.is_quiet(saved) && cx.is_quiet(value))
        && !spot.in_class
    {
        let targets = Expr::Tuple(vec![first.clone(), second.clone()]);
        offers.push(replace(
            stmts,
            3,
            assignment(&targets, Expr::Tuple(vec![value.clone(), saved.clone()])),
        ));
    }
    // `t=a;a=b;b=t+a` → `a,b=b,a+b`
    if let [
        (Expr::Name(spare), Expr::Name(saved)),
        (first @ Expr::Name(old), value),
        (second, next),
        ..,
    ] = pairs[..]
        && saved == old
        && [*spare, *old].iter().all(|&name| cx.is_private(name))
        && cx.facts.var(*spare).reads == 1
        && next.mentions(*spare)
        && ![value, second].iter().any(|part| part.mentions(*spare))
        && (!next.mentions(*old) || value.as_name().is_some_and(|name| cx.is_private(name)))
        && !next.is_tied_to_scope()
        && !value.is_tied_to_scope()
        && !spot.guarded
    {
        let mut next = next.clone();
        next.walk_mut(Slot::VALUE, &mut |part, _| match part.as_name() {
            Some(name) if name == *spare => *part = Expr::Name(*saved),
            Some(name) if name == *old => *part = value.clone(),
            _ => {}
        });
        let targets = Expr::Tuple(vec![first.clone(), second.clone()]);
        offers.push(replace(
            stmts,
            3,
            assignment(&targets, Expr::Tuple(vec![value.clone(), next])),
        ));
    }
    if let Some((_, Expr::Subscript(source, _))) = pairs.first()
        && let Some(name) = source.as_name()
        && let known = cx.types.of(source)
        && let Some(length @ 2..) = known
            .length
            .single()
            .filter(|_| known.is(kind::TUPLE | kind::STR | kind::LIST))
        && let Some(pairs) = pairs.get(..length as usize)
        && pairs.iter().zip(0..).all(|((target, value), index)| {
            target.as_name().is_some_and(|own| own != name)
                && **value == Expr::subscript((**source).clone(), Expr::int(index))
        })
    {
        let targets = Expr::Tuple(pairs.iter().map(|pair| pair.0.clone()).collect());
        offers.push(replace(
            stmts,
            pairs.len(),
            assignment(&targets, (**source).clone()),
        ));
    }
    offers
}

/// `a=[*b]` → `*a,=b`, `n=1;a=[]` → `n,*a=1,`, `a='x';b='y'` → `a,b='xy'`
pub fn starred(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let pairs: Vec<(&Expr, &Expr)> = stmts
        .iter()
        .take(REACH)
        .map_while(as_assignment)
        .take_while(|pair| pair.0.as_name().is_some())
        .collect();
    if spot.in_class {
        return vec![];
    }
    let gathered = |target: &Expr| Expr::starred(target.clone());
    let mut offers = Vec::new();
    if let Some((target, Expr::List(items))) = pairs.first()
        && let [Expr::Starred(iterable)] = &items[..]
        && cx.may_spread(iterable)
    {
        offers.push(replace(
            stmts,
            1,
            assignment(&Expr::Tuple(vec![gathered(target)]), (**iterable).clone()),
        ));
    }
    match pairs[..] {
        [(list, Expr::List(items)), (other, value), ..]
        | [(other, value), (list, Expr::List(items)), ..]
            if list != other
                && !matches!(value, Expr::List(_))
                && value.is_constant()
                && items.iter().all(Expr::is_constant) =>
        {
            let values = [value].into_iter().chain(items).cloned().collect();
            offers.push(replace(
                stmts,
                2,
                assignment(
                    &Expr::Tuple(vec![other.clone(), gathered(list)]),
                    Expr::Tuple(values),
                ),
            ));
        }
        _ => {}
    }
    let literals = pairs.iter().take_while(|pair| pair.1.is_literal());
    let (targets, values): (Vec<Expr>, Vec<Expr>) = literals
        .map(|&(target, value)| (target.clone(), value.clone()))
        .unzip();
    for values in super::tables::sequences(&values, cx) {
        offers.push(replace(
            stmts,
            targets.len(),
            assignment(&Expr::Tuple(targets.clone()), values),
        ));
    }
    offers
}

/// `a,b=x,y` → `a=x;b=y`, which the other rules can work on
pub fn split(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = |backwards: bool| {
        let (Expr::Tuple(targets), values) = as_assignment(&stmts[0]).filter(|_| !spot.in_class)?
        else {
            return None;
        };
        let values = values
            .as_items()
            .filter(|values| values.len() == targets.len() && (2..REACH).contains(&values.len()))?;
        let mut pairs: Vec<(&Expr, &Expr)> = targets.iter().zip(values).collect();
        if backwards {
            let names: Vec<_> = targets.iter().map(Expr::as_name).collect::<Option<_>>()?;
            (names.len() == 2 && names[0] != names[1] && cx.commute(&values[0], &values[1]))
                .then(|| pairs.reverse())?;
        }
        // Each store now comes before the later values.
        let is_unseen = |target: &Expr, value: &Expr| match target {
            Expr::Name(name) => {
                !value.mentions(*name)
                    && (cx.is_harmless(value) || cx.is_private(*name) && !spot.guarded)
            }
            _ => value.is_constant() && !target.is_starred(),
        };
        let apart = (0..pairs.len()).all(|index| {
            pairs[index + 1..]
                .iter()
                .all(|later| is_unseen(pairs[index].0, later.1))
        });
        let parts: Vec<Stmt> = pairs
            .iter()
            .map(|&(target, value)| stmts[0].with(assignment(target, value.clone())))
            .collect();
        (apart && !targets.iter().any(Expr::is_starred))
            .then(|| edit(1, super::shapes::without_facts(&parts)))
    };
    offer(false).or_else(|| offer(true)).into_iter().collect()
}

/// `n=0` → nothing, where `n` is 0 already
pub fn redundant(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let Some((name, value)) = stmts[0]
        .as_definition()
        .filter(|(name, value)| name.fact != 0 && value.is_literal())
    else {
        return vec![];
    };
    let (old, new) = (cx.types.of(&Expr::Name(name)), cx.types.of(value));
    let same = old.kinds == new.kinds
        && old.is(kind::INTEGER)
        && old.range == new.range
        && old.range.single().is_some();
    if same { vec![edit(1, [])] } else { vec![] }
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn immutable_values_are_updated() {
        block_shortens(
            ASSIGNMENT,
            "i=i+1;s=s+'a';x=2*x;a[i]=a[i]-j;j=j+n+i",
            "i+=1;s+='a';x*=2;a[i]-=j;j+=n+i",
        );
        block_keeps(ASSIGNMENT, "a=a+[1];s='a'+s;u=u*2;x=x+y+y;a[v()]=a[v()]+1");
    }

    #[test]
    fn a_last_update_is_returned() {
        block_shortens(
            ASSIGNMENT,
            "def f(k):k+=i;return k\nu(f(j))",
            "def f(k):return k+i\nu(f(j))",
        );
        block_keeps(ASSIGNMENT, "def f(k):k+=a;return k\nu(f(a))");
    }

    #[test]
    fn equal_values_are_chained() {
        block_shortens(ASSIGNMENT, "i=0;u();j=0;k=u();m=k", "i=j=0;u();k=m=u()");
        block_keeps(ASSIGNMENT, "k=[];m=[];u();i=0;u(j);j=0");
        block_keeps(ASSIGNMENT, "try:i=0;u();j=0\nexcept:u(j)");
    }

    #[test]
    fn tuples_replace_several_statements() {
        block_shortens(ASSIGNMENT, "k=a[i];a[i]=a[j];a[j]=k", "a[i],a[j]=a[j],a[i]");
        block_shortens(
            ASSIGNMENT,
            "t=divmod(i,j);k=t[0];m=t[1]",
            "t=k,m=divmod(i,j)",
        );
        block_shortens(ASSIGNMENT, "k=[*u];u();i=1;m=[]", "*k,=u;u();i,*m=1,");
        block_keeps(ASSIGNMENT, "t=i;i=j;j=t;u(t);k=a[0];m=a[1]");
    }

    #[test]
    fn a_spare_variable_goes_into_a_tuple() {
        block_shortens(ASSIGNMENT, "k=i;i=j;j=k*2+i", "i,j=j,i*2+j");
        block_keeps(ASSIGNMENT, "k=i;i=u();j=k*2+i");
    }

    #[test]
    fn independent_values_are_split() {
        block_shortens(SPLIT, "i,j=u(),v();x,y=y,u(x)", "i=u();j=v();x,y=y,u(x)");
        block_keeps(SPLIT, "i,j=j,i;a[0],k=1,a[0]\ntry:i,j=v(),u()\nexcept:u(i)");
    }

    #[test]
    fn repeats_go() {
        block_shortens(
            ASSIGNMENT,
            "k=0\nif p:u();k=0\nassert u\nassert v",
            "k=0\nif p:u()\nassert u and v",
        );
        block_keeps(ASSIGNMENT, "k=False\nif p:u();k=0\nassert u,1\nassert v");
    }
}
