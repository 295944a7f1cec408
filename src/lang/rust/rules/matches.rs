//! Shorter patterns and arms, and the choice between `match` and `if`.

use super::branches::{is_empty, negation};
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Code, Context, Edit, code, operand};
use crate::lang::rust::names::Role;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::{self, Precedence, is_block_like};
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "matches",
        "Ends a `match` with `_`, joins arms that do the same, and writes `if` for two arms.",
        &[(
            "match v.get(1){None=>1,Some(a)=>*a}",
            "match v.get(1){Some(a)=>*a,_=>1}",
        )],
        &[
            SameTypes.on(&[MATCH_ARM], last_arm),
            SameTypes.on(&[MATCH_ARM], join_arms),
            SameTypes.on(&[MATCH_EXPR], match_to_if),
        ],
    ),
    safe(
        "if-let",
        "Writes `match` for an `if let` with an `else`.",
        &[(
            "if let Some(a)=v.get(1){*a}else{u}",
            "match v.get(1){Some(a)=>*a,_=>u}",
        )],
        &[SameTypes.on(&[IF_EXPR], if_let_to_match)],
    ),
];

/// The bindings that a pattern makes.
fn bindings<'t>(cx: &Context<'t>, pattern: Node<'t>) -> Vec<Node<'t>> {
    let is_binding = |it: &Node| {
        cx.names()
            .symbol(*it)
            .is_some_and(|symbol| symbol.role == Role::Local)
    };
    pattern
        .find(IDENT_PAT)
        .filter(is_binding)
        .filter(|it| it.word() != "None")
        .collect()
}

fn binds_nothing_used<'t>(cx: &Context<'t>, pattern: Node<'t>) -> bool {
    // A binding drops what it takes at the end of its arm, and `_` takes nothing.
    let matched = pattern.enclosing(MATCH_EXPR).and_then(Node::expr);
    let is_unused = |binding: Node| {
        cx.names().uses(binding).is_some_and(|uses| uses.is_empty())
            && matched.is_some_and(|it| cx.drops_unseen(it))
    };
    !pattern.holds(&[MACRO_PAT]) && bindings(cx, pattern).into_iter().all(is_unused)
}

/// `match a{Some(b)=>b,None=>0}` → `match a{Some(b)=>b,_=>0}`
fn last_arm<'t>(cx: &Context<'t>, arm: Node<'t>) -> Option<Edit> {
    let arms: Vec<Node> = arm.parent().children().collect();
    let pattern = arm.pattern().filter(|&it| binds_nothing_used(cx, it))?;
    if arms.len() < 2
        || arms.iter().any(|it| it.has(ATTR))
        || arm.has(MATCH_GUARD)
        || !fixes_no_type(cx, pattern)
    {
        return None;
    }
    if arm.following().next().is_none() {
        return Some(Edit::replace(pattern, code!["_"]));
    }
    // Of two arms that exclude each other, either can be the last.
    let [first, second] = arms[..] else {
        return None;
    };
    let other = second.pattern()?;
    let variant = |it: Node<'t>| {
        it.segments()
            .pop()
            .or(it.name())
            .map(Node::word)
            .filter(|_| it.kind() != IDENT_PAT || bindings(cx, it).is_empty())
    };
    let is_constant = |it: Node<'t>| {
        cx.names()
            .definition(it)
            .is_some_and(|it| !matches!(it.kind(), VARIANT | IDENT_PAT))
            || it.word() == "Self"
    };
    let excludes = first == arm
        && variant(pattern)? != variant(other)?
        && !second.has(MATCH_GUARD)
        && !is_constant(pattern)
        && !is_constant(other);
    let body = second.expr()?;
    let comma = if is_block_like(body) { "" } else { "," };
    (excludes && !binds_nothing_used(cx, other)).then_some(())?;
    Some(Edit::splice(
        arm.parent().inside(),
        code![other, "=>", body, comma, "_=>", arm.expr()?],
    ))
}

/// A suffix in a pattern can be all that gives the matched number its type.
fn fixes_no_type(cx: &Context, pattern: Node) -> bool {
    let is_constant = |it: Node| {
        cx.names()
            .definition(it)
            .is_some_and(|it| it.kind() == CONST)
    };
    pattern.descendants().all(|it| match it.kind() {
        LITERAL => {
            it.operator() != BYTE
                && literal::number(it).is_none_or(|it| literal::split_suffix(it).1.is_empty())
        }
        IDENT_PAT | PATH_PAT => !is_constant(it) && !literal::is_number_type(it.word()),
        kind => kind != GENERIC_ARG_LIST,
    })
}

/// `a=>x,b=>x` → `a|b=>x`, `a=>x,_=>x` → `_=>x`
fn join_arms<'t>(cx: &Context<'t>, arm: Node<'t>) -> Option<Edit> {
    let [pattern, body] = arm.split()?;
    let [other, other_body] = arm.following().next()?.split()?;
    let is_same =
        body.range().len() == other_body.range().len() && body.text() == other_body.text();
    if !is_same
        || !bindings(cx, pattern).is_empty()
        || !bindings(cx, other).is_empty()
        || body.holds(&[CLOSURE_EXPR])
    {
        return None;
    }
    let start = if other.kind() == WILDCARD_PAT && fixes_no_type(cx, pattern) {
        code![]
    } else {
        code![pattern, "|"]
    };
    Some(Edit::replace(arm, start).claiming(other.parent().range()))
}

fn as_block(body: Node) -> Code {
    if body.plain_block().is_some() {
        code![body]
    } else {
        code!["{", body, "}"]
    }
}

/// `match a{Some(b)=>c,_=>{}}` → `if let Some(b)=a{c}`, `match a{true=>b,_=>c}` → `if a{b}else{c}`
fn match_to_if<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [value, arms] = node.split()?;
    let [first, second] = arms.split()?;
    let ([pattern, then], [rest, other]) = (first.split()?, second.split()?);
    if rest.kind() != WILDCARD_PAT || !cx.drops_unseen(value) {
        return None;
    }
    let head = match pattern.of(LITERAL_PAT).map(Node::word) {
        Some("true") => code![value],
        Some("false") => negation(cx, value)?.0,
        Some(_) if cx.type_is(value, Type::is_primitive) => {
            code![operand(value, Precedence::BitOr), "==", pattern]
        }
        _ => code!["let", pattern, "=", operand(value, Precedence::Compare)],
    };
    let tail = match other.kind() {
        _ if is_empty(other) => code![],
        IF_EXPR => code!["else", other],
        _ => code!["else", as_block(other)],
    };
    Some(Edit::replace(node, code!["if", head, as_block(then), tail]))
}

/// `if let Some(a)=b{c}else{d}` → `match b{Some(a)=>c,_=>d}`
fn if_let_to_match<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    let [condition, then, other] = branch.split()?;
    let [pattern, value] = condition.of(LET_EXPR)?.split()?;
    let body = |block: Node<'t>| {
        block
            .only_expr()
            .filter(|&it| {
                !precedence::starts_with_block(it)
                    && (it.kind() != MACRO_EXPR || it.std_macro().is_some())
            })
            .unwrap_or(block)
    };
    let comma = if is_block_like(body(then)) { "" } else { "," };
    (!branch.is_after(&[ELSE_KW]) && cx.drops_unseen(value)).then(|| {
        Edit::replace(
            branch,
            code![
                "match",
                value,
                "{",
                pattern,
                "=>",
                body(then),
                comma,
                "_=>",
                body(other),
                "}"
            ],
        )
    })
}
