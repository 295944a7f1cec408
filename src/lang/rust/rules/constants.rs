//! Constants and statics that are shorter as literals or bindings.

use super::inline_items::{common_home, uses_of};
use super::inline_lets::{can_move, is_literal, spread_literal};
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::edit::{Context, Edit, code, placed};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;

pub const RULES: &[Rule] = &[
    safe(
        "inlined-constants",
        "Writes a constant's value where it is used, with a suffix if its type needs one.",
        &[(
            "const A:usize=3;fn main(){show([0;A])}",
            "fn main(){show([0;3])}",
        )],
        &[SameTypes.on(&[CONST, STATIC], inline_constant)],
    ),
    safe(
        "constants-as-lets",
        "Binds a small constant with `let`, if one function has all its uses.",
        &[(
            "const A:[u8;2]=[1,2];fn main(){show(0);show(A)}",
            "fn main(){show(0);let A:[u8;2]=[1,2];show(A)}",
        )],
        &[SameTypes.on(&[CONST, STATIC], constant_to_let)],
    ),
    safe(
        "statics",
        "Writes `const` for `static`, where neither its address nor a change can be seen.",
        &[(
            "static A:u8=1;fn main(){show(A)}",
            "const A:u8=1;fn main(){show(A)}",
        )],
        &[SameTypes.on(&[STATIC], static_to_const)],
    ),
];

/// `const A:u8=1;f(A)` → `f(1)`
fn inline_constant<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Edit> {
    let (uses, value) = (uses_of(cx, item)?, item.expr()?);
    let ty = cx.declared(item.ty()?)?;
    let is_value = |slot: &Node| {
        slot.kind() == PATH_EXPR
            && (slot.parent().kind() != CONST_ARG || slot.parent().parent().kind() == ARRAY_TYPE)
    };
    if !uses.iter().all(is_value) || item.kind() == STATIC && !cx.is_quiet() {
        return None;
    }
    if is_literal(value) && !value.word().starts_with("b\"") {
        return spread_literal(cx, item, value, &ty, &uses);
    }
    let [slot] = uses[..] else { return None };
    let keeps_type = cx.type_of(value).is_some_and(|own| own == ty)
        || cx.is_constant(value) && cx.is_moored(slot);
    (keeps_type && !value.holds(&[CALL_EXPR, BLOCK_EXPR, METHOD_CALL_EXPR]) && can_move(cx, value))
        .then(|| Edit::remove(item).and_replace(slot, placed(value, slot)))
}

/// `const A:[u8;2]=[1,2];fn f(){A}` → `fn f(){let A:[u8;2]=[1,2];A}`
fn constant_to_let<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Edit> {
    let (uses, value) = (uses_of(cx, item)?, item.expr()?);
    let home = common_home(&uses).filter(|_| cx.is_quiet() && can_move(cx, value))?;
    // It is now made on each call, and on the stack.
    let is_light = !value.holds(&[CALL_EXPR, METHOD_CALL_EXPR, BLOCK_EXPR, SEMICOLON])
        && (value.range().len() < 200 || home.enclosing(FN)?.is_named("main"));
    is_light.then(|| {
        Edit::remove(item)
            .and_insert(
                home.start(),
                code![
                    "let",
                    cx.slice(item.name().map_or(0, Node::start)..item.end())
                ],
            )
            .blamed_for_all(&uses)
    })
}

/// `static A:u8=1;` → `const A:u8=1;`
fn static_to_const<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Edit> {
    // A constant is copied at each use.
    let is_small = !item.ty()?.holds(&[ARRAY_TYPE]) || item.ty()?.kind() == REF_TYPE;
    let uses = uses_of(cx, item).filter(|_| cx.is_quiet() && is_small)?;
    Some(Edit::replace(item.child(STATIC_KW)?, code!["const"]).blamed_for_all(&uses))
}
