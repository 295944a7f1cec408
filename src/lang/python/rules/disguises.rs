//! Holds back any local rule whose work the program could notice in an error's text or in a type.
//!
//! Rules keep values and the classes of errors. This looks at what they offer, whichever they are.

use rustc_hash::FxHashSet;

use super::Cx;
use crate::lang::python::analysis::types::{Kinds, kind};
use crate::lang::python::syntax::ast::{
    BinOp, CmpOp, CompKind, Expr, Part, Slot, Stmt, StmtKind, UnaryOp, Use, walk_stmts,
};

/// An operation that may fail, with the types of its operands, which its message names.
type Failure = (&'static str, [Kinds; 2]);

impl Cx<'_> {
    /// `is_consumed` if the code around only iterates the value.
    pub(super) fn may_replace(
        &self,
        old: &Expr,
        new: &Expr,
        slot: Slot,
        is_consumed: bool,
    ) -> bool {
        let observed = &self.facts.observed;
        let failures = |expr: &Expr| {
            let mut found = FxHashSet::default();
            expr.walk(slot, &mut |part, slot| {
                self.failures(part, slot.usage, &mut found)
            });
            found
        };
        (is_consumed
            || slot.usage == Use::Iterated
            || !observed.lazy_types
            || lazy_type(old) == lazy_type(new))
            && (!observed.messages.any || failures(old) == failures(new))
    }

    pub(super) fn may_replace_stmts(&self, old: &[Stmt], new: &[Stmt]) -> bool {
        let failures = |stmts: &[Stmt]| {
            let mut found = FxHashSet::default();
            walk_stmts(stmts, &mut |stmt| {
                if let StmtKind::AugAssign(target, op, value) = &stmt.kind {
                    let failure = self.of_operator(*op, [target, value]);
                    found.extend(
                        failure
                            .into_iter()
                            .flat_map(|(op, kinds)| [(op, kinds), ("in place", kinds)]),
                    );
                }
                stmt.exprs(&mut |expr, slot| {
                    expr.walk(slot, &mut |part, slot| {
                        self.failures(part, slot.usage, &mut found)
                    })
                });
            });
            found
        };
        !self.facts.observed.messages.any || failures(old) == failures(new)
    }

    fn kinds(&self, operands: [&Expr; 2]) -> [Kinds; 2] {
        operands.map(|operand| self.types.of(operand).kinds)
    }

    fn of_operator(&self, op: BinOp, operands: [&Expr; 2]) -> Option<Failure> {
        let mistypes = self.facts.observed.messages.types;
        let is_total = match op {
            BinOp::Add => {
                !mistypes
                    || [kind::NUMBER, kind::STR, kind::LIST]
                        .iter()
                        .any(|&kind| self.are(operands, kind))
            }
            BinOp::Sub | BinOp::Mul => !mistypes || self.are(operands, kind::NUMBER),
            BinOp::BitAnd | BinOp::BitOr | BinOp::BitXor => {
                !mistypes || self.are(operands, kind::INTEGER)
            }
            _ => false,
        };
        (!is_total).then(|| (op.text(), self.kinds(operands)))
    }

    /// Adds the ways in which one node may fail, once its parts have their values.
    fn failures(&self, expr: &Expr, usage: Use, found: &mut FxHashSet<Failure>) {
        let messages = self.facts.observed.messages;
        let of = |what, operand: &Expr| (what, self.kinds([operand, operand]));
        if usage == Use::Iterated && messages.types && !self.is(expr, kind::SIZED | kind::ITERATOR)
        {
            found.insert(of("iterate", expr));
        }
        if matches!(expr, Expr::Name(_))
            || expr.is_literal()
            || !usage.is_target() && self.is_harmless(expr)
        {
            return;
        }
        match expr {
            Expr::Binary(left, op, right) => found.extend(self.of_operator(*op, [left, right])),
            Expr::Unary(op, operand)
                if *op != UnaryOp::Not && messages.types && !self.is(operand, kind::INTEGER) =>
            {
                found.insert(of(op.text(), operand));
            }
            Expr::Compare(first, links) if messages.types => {
                let lefts = std::iter::once(&**first).chain(links.iter().map(|link| &link.1));
                for (left, (op, right)) in lefts.zip(links) {
                    let is_total = matches!(op, CmpOp::Is | CmpOp::IsNot | CmpOp::Eq | CmpOp::Ne)
                        || self.are([left, right], kind::STR)
                        || self.are([left, right], kind::NUMBER);
                    let text = if *op == CmpOp::NotIn { CmpOp::In } else { *op }.text();
                    found.extend((!is_total).then(|| (text, self.kinds([left, right]))));
                }
            }
            Expr::Starred(value)
                if messages.types
                    && !usage.is_target()
                    && !self.is(value, kind::SIZED | kind::ITERATOR) =>
            {
                found.insert(of("spread", value));
            }
            Expr::Tuple(items) if usage.is_target() => {
                let starred = items.iter().any(Expr::is_starred);
                found.insert(("unpack", [items.len() as Kinds, starred.into()]));
            }
            Expr::Subscript(object, index) => {
                let what = if usage.is_target() { "[]=" } else { "[]" };
                found.insert((what, self.kinds([object, index])));
            }
            Expr::Attribute(object, name) if usage == Use::Callee || messages.attributes => {
                let is_total = matches!(*name, "append" | "copy") && self.is(object, kind::LIST);
                found.extend((!is_total).then(|| of(name, object)));
            }
            Expr::FString(parts) => {
                for part in parts {
                    if let Part::Field(field) = part
                        && !field.spec.is_empty()
                        && !self.always_formats(field)
                    {
                        found.insert(of("format", &field.value));
                    }
                }
            }
            Expr::Call(callee, args, _) => {
                let first = args.first().unwrap_or(&Expr::None);
                let is_total = |name: &&str| match *name {
                    "print" | "input" | "str" | "exit" => true,
                    "list" | "tuple" if self.is(first, kind::SIZED | kind::ITERATOR) => true,
                    "list" | "tuple" | "len" | "range" | "enumerate" | "zip" | "map" | "filter"
                    | "sum" => !messages.types,
                    _ => false,
                };
                found.extend(
                    callee
                        .as_builtin()
                        .filter(|name| !is_total(name))
                        .map(|name| of(name, first)),
                );
            }
            _ => {}
        }
    }
}

/// The class of an iterator that is made on the spot.
fn lazy_type(expr: &Expr) -> Option<&'static str> {
    match expr {
        Expr::Comp(comp) if comp.kind == CompKind::Generator => Some("generator"),
        Expr::Call(callee, ..) => (callee.as_builtin()).filter(|name| {
            matches!(
                *name,
                "enumerate" | "filter" | "iter" | "map" | "reversed" | "zip"
            )
        }),
        _ => None,
    }
}
