//! Tests of whether a dict has a key.

use super::branches::as_if;
use super::shapes::{as_assignment, as_expression, assignment, binary, replace};
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, Edit, Spot};
use crate::lang::python::syntax::ast::{BinOp, CmpOp, Expr, Slot, Stmt, StmtKind, UnaryOp};

/// A dict and a key, which may be evaluated any number of times.
struct Entry<'e> {
    dict: &'e Expr,
    key: &'e Expr,
}

impl<'e> Entry<'e> {
    fn new(dict: &'e Expr, key: &'e Expr, cx: &Cx) -> Option<Self> {
        let fits = cx.is(dict, kind::DICT) && cx.is_quiet(dict) && cx.is_quiet(key);
        (fits && cx.commute(dict, key)).then_some(Self { dict, key })
    }

    /// What `test` asks about, and the two branches with the one for a present key first.
    fn tested<T>(test: &'e Expr, [then, otherwise]: [T; 2], cx: &Cx) -> Option<(Self, [T; 2])> {
        if let Expr::Unary(UnaryOp::Not, inner) = test {
            return Self::tested(inner, [otherwise, then], cx);
        }
        let (key, op, dict) = test.as_comparison()?;
        let branches = match op {
            CmpOp::In => [then, otherwise],
            CmpOp::NotIn => [otherwise, then],
            _ => return None,
        };
        Some((Self::new(dict, key, cx)?, branches))
    }

    fn place(&self) -> Expr {
        Expr::subscript(self.dict.clone(), self.key.clone())
    }

    fn call(&self, method: &'static str, default: &Expr) -> Expr {
        let args = vec![self.key.clone(), default.clone()];
        self.dict.clone().method_call(method, args)
    }

    /// `d[k]=d.get(k,start)+change`, where those are all numbers.
    fn counted(&self, start: &Expr, op: BinOp, change: &Expr, cx: &Cx) -> Option<StmtKind> {
        let fits = matches!(op, BinOp::Add | BinOp::Sub)
            && cx.are([&self.place(), change], kind::NUMBER)
            && start.is_literal()
            && is_detached(change, cx);
        let total = binary(&self.call("get", start), op, change);
        fits.then(|| assignment(&self.place(), total))
    }
}

/// It can't fail, nor tell whether a key has been added yet.
fn is_detached(value: &Expr, cx: &Cx) -> bool {
    cx.is_harmless(value)
        && (value.as_name().is_some()
            || !value.any(&mut |part| part.as_name().is_some() && !cx.is(part, kind::SCALAR)))
}

/// `d[k]if k in d else x` → `d.get(k,x)`
pub fn lookup(expr: &Expr, _: Slot, cx: &Cx) -> Vec<Expr> {
    let offer = || {
        let Expr::If(test, then, otherwise) = expr else {
            return None;
        };
        let (entry, [present, absent]) = Entry::tested(test, [then, otherwise], cx)?;
        let default = absent.unguarded();
        (**present == entry.place() && cx.is_harmless(&default))
            .then(|| entry.call("get", &default))
    };
    offer().into_iter().collect()
}

/// `if k in d:d[k]+=1\nelse:d[k]=1` → `d[k]=d.get(k,0)+1`, `if k not in d:d[k]=[]` → `setdefault`
pub fn first_entry(stmts: &[Stmt], _: &Spot, cx: &Cx) -> Vec<Edit> {
    let branching = || {
        let (test, then, otherwise) = as_if(&stmts[0])?;
        let (entry, [present, [absent]]) = Entry::tested(test, [&then[..], otherwise], cx)? else {
            return None;
        };
        let (place, first) = as_assignment(absent).filter(|(place, _)| **place == entry.place())?;
        let first = first.unguarded();
        let [present] = present else {
            return (present.is_empty() && cx.is_harmless(&first))
                .then(|| StmtKind::Expr(entry.call("setdefault", &first)));
        };
        if let StmtKind::AugAssign(same, BinOp::Add, change) = &present.kind {
            let fits = same == place && *change == first && cx.is(&first, kind::INT);
            return entry
                .counted(&Expr::int(0), BinOp::Add, &first, cx)
                .filter(|_| fits);
        }
        let (same, "append", [item]) = as_expression(present)?.as_method_call()? else {
            return None;
        };
        let item = item.unguarded();
        let fits =
            same == place && first == Expr::List(vec![item.clone()]) && is_detached(&item, cx);
        let list = entry.call("setdefault", &Expr::List(vec![]));
        fits.then(|| StmtKind::Expr(list.method_call("append", vec![item])))
    };
    let preset = || {
        let (dict, "setdefault", [key, start]) = as_expression(&stmts[0])?.as_method_call()? else {
            return None;
        };
        let StmtKind::AugAssign(place, op, change) = &stmts.get(1)?.kind else {
            return None;
        };
        let entry = Entry::new(dict, key, cx).filter(|entry| *place == entry.place())?;
        // The key is worked out again once it is in the dict.
        let sees_dict = key.any(&mut |part| cx.types.of(part).kinds & kind::DICT != 0);
        entry.counted(start, *op, change, cx).filter(|_| !sees_dict)
    };
    let offers = [(1, branching()), (2, preset())];
    offers
        .into_iter()
        .filter_map(|(count, kind)| Some(replace(stmts, count, kind?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn a_missing_key_has_a_default() {
        shortens(CHOICE, "d[n]if n in d else x", "d.get(n,x)");
        keeps(
            CHOICE,
            "d[n]if n in d else u(),a[n]if n in a else x,u[n]if n in u else x",
        );
    }

    #[test]
    fn a_first_entry_needs_no_test() {
        block_shortens(
            BRANCH,
            "if n in d:d[n]+=1\nelse:d[n]=1",
            "d[n]=d.get(n,0)+1",
        );
        block_shortens(BRANCH, "if n not in d:d[n]=0\nd[n]-=x", "d[n]=d.get(n,0)-x");
        block_shortens(
            BRANCH,
            "if n in d:d[n].append(x)\nelse:d[n]=[x]",
            "d.setdefault(n,[]).append(x)",
        );
        block_keeps(BRANCH, "if n in d:d[n]+=p\nelse:d[n]=p");
        block_keeps(BRANCH, "if n in d:d[n]+=1\nelse:d[n]=2");
        block_keeps(
            BRANCH,
            "d.setdefault(n,0);d[n]+=len(d);d.setdefault(len(d),0);d[len(d)]+=1",
        );
        block_keeps(BRANCH, "if n not in d:d[n]=u()");
    }
}
