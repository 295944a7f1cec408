//! Joining lists, and changing a list or a set in place.

use super::shapes::{as_expression, assignment, replace};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{BinOp, Expr, Slot, Stmt, StmtKind, Use};

/// The statement that does what a call of a list's or a set's method does, given such a receiver.
pub fn in_place(call: &Expr, cx: &Cx) -> Option<(u16, StmtKind)> {
    let (receiver, name, args) = call.as_method_call()?;
    let update = |op, value| StmtKind::AugAssign(receiver.clone(), op, value);
    let single = |item: &Expr| Expr::Tuple(vec![item.clone()]);
    // An operator grows a set's table at other moments than a method does, which orders it anew.
    let is_unordered = || !cx.types.of(receiver).shows_order;
    let set = |item: Expr| Expr::Set(vec![item]);
    Some(match (name, args) {
        ("add", [item]) if is_unordered() => (kind::SET, update(BinOp::BitOr, set(item.clone()))),
        ("discard", [item]) if is_unordered() && cx.is(item, kind::SCALAR | kind::TUPLE) => {
            (kind::SET, update(BinOp::Sub, set(item.clone())))
        }
        ("update", [other]) if cx.is(other, kind::SET) => {
            (kind::SET, update(BinOp::BitOr, other.clone()))
        }
        ("update", [items])
            if is_unordered() && cx.is(items, kind::SEQUENCE) && !cx.facts.catches =>
        {
            (
                kind::SET,
                update(BinOp::BitOr, set(Expr::starred(items.clone()))),
            )
        }
        ("append", [item]) if cx.types.of(item).is_character() => {
            (kind::LIST, update(BinOp::Add, item.clone()))
        }
        ("append", [item]) => (kind::LIST, update(BinOp::Add, single(item))),
        ("extend", [items]) if cx.is_ordinary() || cx.is(items, kind::KNOWN) => {
            (kind::LIST, update(BinOp::Add, items.clone()))
        }
        ("insert", [at, item]) if at.as_i64() == Some(0) && cx.commute(receiver, item) => (
            kind::LIST,
            assignment(
                &receiver.clone().slice(None, Some(at.clone()), None),
                single(item),
            ),
        ),
        ("clear", []) => (kind::LIST, update(BinOp::Mul, Expr::int(0))),
        _ => return None,
    })
}

/// Storing the same object back in `place` works, and changes nothing.
pub fn can_store_back(place: &Expr, change: &Expr, cx: &Cx) -> bool {
    match place {
        // In another scope than its own, a store would need a declaration.
        Expr::Name(name) => {
            let variable = cx.facts.var(*name);
            !variable.volatile
                && !change.any(&mut |part| matches!(part, Expr::Walrus(..)))
                && (variable.is_private() || name.fact != 0)
        }
        Expr::Attribute(object, name) => {
            cx.is(object, kind::OBJECT)
                && !cx.types.class_attributes.contains(name)
                && cx.is_quiet(change)
        }
        Expr::Subscript(object, index) => {
            cx.is(object, kind::LIST | kind::DICT)
                && !matches!(**index, Expr::Slice(_))
                && cx.is_quiet(change)
        }
        _ => false,
    }
}

/// `a.append(x)` → `a+=x,`, `a.extend(b)` → `a+=b`, `a.insert(0,x)` → `a[:0]=x,`, `s.add(x)` → `s|={x}`
pub fn method(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let call = as_expression(&stmts[0]).filter(|_| !spot.in_class)?;
        let (kinds, change) = in_place(call, cx)?;
        let receiver = call.as_method_call()?.0;
        let stores = match &change {
            StmtKind::AugAssign(_, _, value) => can_store_back(receiver, value, cx),
            _ => true,
        };
        (stores && cx.is(receiver, kinds)).then(|| replace(stmts, 1, change))
    };
    offer().into_iter().collect()
}

/// `a=[];a.append(x)` → `a=[x]`, `s=set();s.add(x)` → `s={x}`
pub fn first_item(stmts: &[Stmt], spot: &Spot, cx: &Cx) -> Vec<Edit> {
    let offer = || {
        let (name, start) = stmts[0].as_definition()?;
        let added = |stmt: &Stmt, wanted: &str| {
            let (receiver, method, [item]) = as_expression(stmt)?.as_method_call()? else {
                return None;
            };
            let is_ours = method == wanted && receiver.as_name() == Some(name);
            let is_unseen = || {
                cx.is_private(name) && !spot.guarded
                    || cx.is_harmless(item) && (method == "append" || !cx.facts.catches)
            };
            (is_ours && !item.mentions(name) && is_unseen()).then(|| item.clone())
        };
        let (count, filled) = match start {
            // All at once, since each offer is priced whole.
            Expr::List(items) => {
                let more: Vec<Expr> =
                    (stmts[1..].iter().map_while(|it| added(it, "append"))).collect();
                (
                    more.len(),
                    (!more.is_empty()).then(|| Expr::List([&items[..], &more].concat()))?,
                )
            }
            _ if matches!(start.as_builtin_call(), Some(("set", []))) => {
                (1, Expr::Set(vec![added(stmts.get(1)?, "add")?]))
            }
            _ => return None,
        };
        Some(replace(
            stmts,
            1 + count,
            assignment(&Expr::Name(name), filled),
        ))
    };
    offer().into_iter().collect()
}

/// `a+=[x]` → `a+=x,`, `a+=x,;a+=y,` → `a+=x,y`
pub fn extension(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let StmtKind::AugAssign(target, BinOp::Add, value) = &stmts[0].kind else {
        return vec![];
    };
    let extended = |count, value| {
        replace(
            stmts,
            count,
            StmtKind::AugAssign(target.clone(), BinOp::Add, value),
        )
    };
    let more = match stmts.get(1).map(|next| &next.kind) {
        Some(StmtKind::AugAssign(Expr::Name(name), BinOp::Add, more))
            if target.as_name() == Some(*name) =>
        {
            Some(more).filter(|more| {
                !more.mentions(*name) && cx.is_harmless(more) && !cx.facts.var(*name).volatile
            })
        }
        _ => None,
    };
    let mut offers = Vec::new();
    if let (Expr::List(items) | Expr::Tuple(items), true) = (value, cx.is(target, kind::LIST)) {
        offers.push(extended(
            1,
            super::polished(
                Expr::Tuple(items.clone()),
                Slot::new(Use::Iterated, crate::lang::python::syntax::ast::Fit::TUPLE),
                cx,
            ),
        ));
        // A later item that reads a list might be reading this one.
        let is_apart = |more: &&Expr| {
            !more.any(&mut |part| part.as_name().is_some() && !cx.is(part, kind::SCALAR))
        };
        offers.extend(
            more.filter(is_apart)
                .and_then(Expr::as_items)
                .map(|more| extended(2, Expr::Tuple([items, more].concat()))),
        );
    }
    if let Some(more) =
        more.filter(|more| cx.are([target, value], kind::STR) && cx.is(more, kind::STR))
    {
        offers.push(extended(
            2,
            super::polished(
                Expr::binary(value.clone(), BinOp::Add, more.clone()),
                Slot::VALUE,
                cx,
            ),
        ));
    }
    offers
}

/// `[x]+a+[y]` → `[x,*a,y]`
pub fn concatenation(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let (mut terms, mut rest) = (Vec::new(), expr);
    while let Expr::Binary(left, BinOp::Add, right) = rest {
        terms.push(&**right);
        rest = left;
    }
    terms.push(rest);
    terms.reverse();
    let is_display = |term: &&Expr| matches!(term, Expr::List(_));
    // `+` copies its first operand only once it has the second.
    let fits = terms.len() > 1
        && terms.iter().any(is_display)
        && terms.iter().all(|term| cx.is(term, kind::LIST))
        && (is_display(&terms[0]) || cx.is_quiet(terms[1]));
    if !fits {
        return vec![];
    }
    let items = terms.into_iter().flat_map(|term| match term {
        Expr::List(items) => items.clone(),
        _ => vec![Expr::starred(term.clone())],
    });
    vec![Expr::List(items.collect())]
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn lists_grow_by_operator() {
        block_shortens(
            ASSIGNMENT,
            "a.append(i);a.append(j);a.extend(d);a.insert(0,1)",
            "a+=i,j;a+=d;a[:0]=1,",
        );
        block_keeps(
            ASSIGNMENT,
            "u.append(1);t=a,1;t[0].append(1)\ndef f():a.append(1)\nf()",
        );
    }

    #[test]
    fn joined_lists_are_one_display() {
        shortens(ITERABLE, "[i]+a+[j],[*u]+[1]", "[i,*a,j],[*u,1]");
        keeps(ITERABLE, "[i]+u+[j],a+[a.pop()]+[1]+a+[2]");
    }

    #[test]
    fn a_set_whose_order_never_shows_grows_by_operator() {
        block_shortens(
            ASSIGNMENT,
            "k={i};k.add(j);k.discard(n);k.update(a);u(i in k,len(k),sorted(k))",
            "k={i};k|={j};k-={n};k|={*a};u(i in k,len(k),sorted(k))",
        );
        for shown in [
            "print([k])",
            "u(*k)",
            "k.pop()",
            "u(k)",
            "print(k|k)",
            "max(k,key=abs)",
        ] {
            block_keeps(ASSIGNMENT, &format!("k={{i}};k.add(j);{shown}"));
        }
    }

    #[test]
    fn first_items_join_the_display() {
        block_shortens(
            ASSIGNMENT,
            "k=[];k.append(u());k.append(2);m=set();m.add(i);u(k,m)",
            "k=[u(),2];m={i};u(k,m)",
        );
        block_keeps(
            ASSIGNMENT,
            "k=set();k.add(len(k));u(k)\ntry:m=set();m.add(u())\nexcept:u(m)",
        );
    }
}
