//! Borrows and captures that the compiler would make itself.

use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Context, Edit, code, placed};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::token::{MARK, listed};

pub const RULES: &[Rule] = &[
    safe(
        "receivers",
        "Drops a borrow or a `*` before a method, if the same method is called.",
        &[("(&v).len()+(*s).len()", "v.len()+s.len()")],
        &[SameMir.on(&[PAREN_EXPR], borrowed_receiver)],
    ),
    safe(
        "needless-move",
        "Drops `move` from a closure that captures nothing.",
        &[("Some(n).map(move|a|a+1)", "Some(n).map(|a|a+1)")],
        &[SameMir.on(&[MOVE_KW], needless_move)],
    ),
    safe(
        "borrows",
        "Drops a borrow that a call, an index or a field would make anyway.",
        &[("let mut a=v;(&mut a).push(1);a", "let mut a=v;a.push(1);a")],
        &[
            SameTypes.on(&[PREFIX_EXPR], undone_borrow),
            SameTypes.on(&[PAREN_EXPR], automatic_borrow),
            SameTypes.on(&[REF_EXPR], needless_reborrow),
        ],
    ),
];

/// `move||a` → `||a`, where it captures nothing or takes it all anyway.
fn needless_move(cx: &Context, keyword: Node) -> Option<Edit> {
    let closure = keyword.parent().of(CLOSURE_EXPR)?;
    let mut bindings = closure
        .find(PATH_EXPR)
        .filter_map(|path| cx.names().definition(path)?.of(IDENT_PAT));
    bindings
        .all(|binding| closure.contains(binding))
        .then(|| Edit::remove(keyword))
}

/// `(*a).b` → `a.b`, `(&a).len()` → `a.len()`, `(&mut a)[0]` → `a[0]`
fn automatic_borrow<'t>(cx: &Context<'t>, outer: Node<'t>) -> Option<Edit> {
    let inner = outer.expr().filter(|it| {
        it.kind() == REF_EXPR && !it.has(RAW_KW)
            || it.operator() == STAR && it.kind() == PREFIX_EXPR
    })?;
    let (access, value) = (outer.parent(), inner.expr()?);
    let name = access.name().map_or("", Node::word);
    let is_alike = match access.kind() {
        FIELD_EXPR | INDEX_EXPR => {
            inner.kind() == REF_EXPR || cx.type_is(value, Type::is_reference)
        }
        METHOD_CALL_EXPR if cx.has_hidden_impls() => false,
        METHOD_CALL_EXPR if cx.methods_named(name).is_empty() => {
            let is_owned_list =
                |ty: &Type| !ty.is_reference() && (ty.element().is_some() || ty.is("String"));
            // A reader has `bytes` and `split` too, and they take it, or a borrow of it, whole.
            listed(
                "len iter iter_mut chars push push_str pop swap sort is_empty contains get insert",
                name,
            ) || listed("bytes split", name) && cx.type_is(value, Type::is_text)
                || inner.kind() == REF_EXPR
                    && cx.type_is(value, is_owned_list)
                    && !name.contains("into")
                    && !listed("map cmp min max eq", name)
                    && !(name == "clone" && inner.has(MUT_KW))
        }
        METHOD_CALL_EXPR => {
            matches!(cx.methods_named(name)[..], [only] if name.contains(MARK) && only.parent().parent().of(IMPL).is_some_and(|it| !it.has(FOR_KW)))
        }
        _ => false,
    };
    (is_alike && access.expr() == Some(outer)).then(|| Edit::replace(outer, placed(value, outer)))
}

/// `f(&a)` → `f(a)` where `a` is a reference, and `f(&a[..])` → `f(&a)`: the call coerces them.
fn needless_reborrow<'t>(cx: &Context<'t>, borrow: Node<'t>) -> Option<Edit> {
    let list = borrow.parent().of(ARG_LIST)?;
    let position = list.exprs().position(|it| it == borrow)?;
    let parameter = cx
        .callee(list.parent())?
        .parameters()
        .get(position)?
        .ty()?
        .of(REF_TYPE)?;
    let wanted = cx
        .declared(parameter)
        .or(parameter.has(SLICE_TYPE).then(|| cx.written(parameter)))?;
    let value = borrow
        .expr()
        .filter(|_| !parameter.holds(&[DYN_TRAIT_TYPE]))?;
    if value.kind() == PREFIX_EXPR && value.operator() == STAR {
        return Some(Edit::replace(value, code![value.expr()?]));
    }
    if let Some([whole, range]) = value.of(INDEX_EXPR).and_then(Node::split) {
        return (range.text() == "..").then(|| Edit::replace(value, code![whole]));
    }
    let ty = cx.type_of(value).filter(Type::is_reference)?;
    (ty.peeled() == wanted.peeled()).then(|| Edit::replace(borrow, code![value]))
}

/// `(&a).f()` → `a.f()`, `(*a).f()` → `a.f()`, where that calls the same `f`.
fn borrowed_receiver(_: &Context, outer: Node) -> Option<Edit> {
    let inner = outer.expr().filter(|it| {
        matches!(it.kind(), REF_EXPR | PREFIX_EXPR) && matches!(it.operator(), AMP | STAR)
    })?;
    let call = outer.parent().of(METHOD_CALL_EXPR)?;
    Some(Edit::replace(outer, placed(inner.expr()?, outer)).blamed_for(call.name()?))
}

/// `*&mut a` → `a`
fn undone_borrow(_: &Context, deref: Node) -> Option<Edit> {
    let borrow = deref
        .expr()?
        .of(REF_EXPR)
        .filter(|it| deref.operator() == STAR && !it.has(RAW_KW))?;
    let place = borrow
        .expr()
        .filter(|&it| super::punctuation::is_place(it))?;
    Some(Edit::replace(deref, placed(place, deref)))
}
