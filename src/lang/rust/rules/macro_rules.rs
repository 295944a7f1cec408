//! The program's own macros. Their tokens mean nothing until they are expanded, so each edit is a
//! guess that stands only if the MIR is the same.

use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::edit::{Context, Edit, code};
use crate::lang::rust::names::PRELUDE;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::token::listed;

pub const RULES: &[Rule] = &[
    safe(
        "unused-arms",
        "Drops an arm of a macro, if the MIR is the same without it.",
        &[(
            "macro_rules!m{($a:expr)=>{$a};(-$a:expr;)=>{0}}fn main(){show(m!(1))}",
            "macro_rules!m{($a:expr)=>{$a};}fn main(){show(m!(1))}",
        )],
        &[SameMir.on(&[TOKEN_TREE], unused_arm)],
    ),
    safe(
        "macro-paths",
        "Drops needless modules from a path inside a macro, and needless separators, if the MIR is \
         the same.",
        &[(
            "macro_rules!m{()=>{::std::string::String::new()}}fn main(){show(m!())}",
            "macro_rules!m{()=>{String::new()}}fn main(){show(m!())}",
        )],
        &[
            SameMir.on(&[IDENT, CRATE_KW], short_path),
            SameMir.on(&[COMMA], last_comma),
        ],
    ),
];

/// The definition that a token is in, if nothing outside the file can use it.
fn own_macro<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Node<'t>> {
    let is_ours = !cx.program.is_library && !cx.program.has_other_files;
    node.enclosing(MACRO_RULES).filter(|_| is_ours)
}

/// The part of a matcher that is the same in every call: its tokens outside `$(…)` and `$a:b`.
fn fixed_words(matcher: Node<'_>) -> Vec<&str> {
    let is_fixed = |part: &Node| {
        let before = &part.tree.tokens[matcher.start()..part.start()];
        let back = |count: usize| before.len().checked_sub(count).map(|at| before[at].kind);
        let follows_repeat = |it: Node| {
            it.kind() == TOKEN_TREE
                && it.is_after(&[DOLLAR])
                && (it.end()..it.end() + 2).contains(&part.start())
        };
        part.kind() != DOLLAR
            && !(1..=3).any(|count| back(count) == Some(DOLLAR))
            && !matcher.children().any(follows_repeat)
    };
    let inside = matcher
        .parts()
        .filter(|it| matcher.inside().contains(&it.start()));
    inside.filter(is_fixed).map(Node::word).collect()
}

/// `macro_rules!m{(a)=>{};(b)=>{}}m!(a)` → `macro_rules!m{(a)=>{};}m!(a)`
fn unused_arm<'t>(cx: &Context<'t>, matcher: Node<'t>) -> Option<Edit> {
    let definition = own_macro(cx, matcher).filter(|it| matcher.parent().parent() == *it)?;
    let body = matcher
        .following()
        .next()
        .filter(|_| matcher.is_before(&[EQ]))?;
    let name = definition.name()?;
    let arm = matcher.start()..body.end() + usize::from(body.is_before(&[SEMICOLON]));
    let tokens = &cx.tree.tokens;
    let is_call = |leaf: &Node| {
        leaf.word() == name.word() && leaf.is_before(&[BANG]) && !arm.contains(&leaf.start())
    };
    let mut inputs = cx
        .tree
        .all(IDENT)
        .filter(is_call)
        .map(|it| cx.tree.leaf(it.end() + 1).parent().tokens());
    let words = fixed_words(matcher);
    let may_match = |input: &[crate::lang::rust::syntax::Token]| match matcher.range().len() {
        2 => input.len() == 2,
        _ => words
            .iter()
            .all(|word| input[1..].iter().any(|it| it.name() == *word)),
    };
    // A word that no call has can only come by way of another macro, which is seldom.
    let is_only = arm.start == matcher.parent().start() + 1 && tokens[arm.end].closes();
    (!is_only && !inputs.any(may_match)).then(|| {
        Edit::delete(arm)
            .hinted("rules expected matches macro")
            .blamed_for(definition)
    })
}

/// `::std::vec::Vec` → `Vec`, `::std::io` → `std::io`, `$crate::a` → `a`
fn short_path<'t>(cx: &Context<'t>, root: Node<'t>) -> Option<Edit> {
    let definition = own_macro(cx, root).filter(|_| listed("std core crate", root.word()))?;
    let text = |at: usize| cx.tree.tokens.get(at).map_or("", |it| it.name());
    let at = root.start();
    let is_absolute = text(at - 1) == ":" && text(at - 2) == ":" && cx.tree.tokens[at - 2].joint;
    let start = at
        - if is_absolute {
            2
        } else {
            usize::from(text(at - 1) == "$")
        };
    (text(at + 1) == ":" && text(start - 1) != "use").then_some(())?;
    let is_in_prelude = text(at + 4) == ":"
        && listed(PRELUDE, text(at + 6))
        && !listed("io fmt thread", text(at + 3));
    let end = match root.kind() {
        CRATE_KW if cx.tree.all(MOD_KW).next().is_none() => at + 3,
        _ if text(at + 4) == "!" => at + 3,
        IDENT if is_in_prelude => at + 6,
        _ => at,
    };
    Some(Edit::splice(start..end, code![]).blamed_for(definition))
}

/// `$(,)?` → nothing, `f($a,)` → `f($a)`
fn last_comma<'t>(cx: &Context<'t>, comma: Node<'t>) -> Option<Edit> {
    let (definition, list) = (own_macro(cx, comma)?, comma.parent());
    let is_optional =
        list.range().len() == 3 && list.is_after(&[DOLLAR]) && list.is_before(&[QUESTION, STAR]);
    let edit = match is_optional {
        true => Edit::delete(list.start() - 1..list.end() + 1).hinted("rules expected"),
        false
            if comma.end() + 1 == list.end()
                && !list.is_after(&[DOLLAR])
                && list.tokens()[0].kind != L_PAREN =>
        {
            Edit::remove(comma)
        }
        false => return None,
    };
    Some(edit.blamed_for(definition))
}
