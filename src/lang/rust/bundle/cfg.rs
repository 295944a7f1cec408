//! Settles the conditions that Cargo would, and that the bundle's build will know nothing of.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::lang::rust::edit::apply;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::{closing, listed, snippet};
use crate::lang::rust::syntax::{Node, Token, Tree, literal};

type Features<'a> = Option<&'a BTreeSet<String>>;

/// The tokens without tests, lints that could refuse the bundle, and what a feature turns off.
pub fn settle(tree: &Tree, features: Features) -> Vec<Token> {
    let tokens = &tree.tokens;
    let mut changes: Vec<(Range<usize>, Vec<Token>)> = Vec::new();
    for attribute in tree.all(ATTR) {
        let Some(open) = attribute.range().find(|&at| tokens[at].kind == L_BRACK) else {
            continue;
        };
        let arguments = arguments(tokens, open + 2);
        let truth = || value(tokens, arguments.first()?.clone(), features);
        changes.extend(match (attribute.attribute_name(), truth()) {
            ("cfg", Some(false)) | ("test" | "bench", _) => Some((governed(attribute), Vec::new())),
            ("cfg", Some(true)) | ("cfg_attr", Some(false)) | ("deny" | "forbid" | "doc", _) => {
                Some((attribute.range(), Vec::new()))
            }
            ("cfg_attr", Some(true)) => {
                let each = arguments[1..]
                    .iter()
                    .filter(|it| !listed("deny forbid doc", tokens[it.start].name()));
                let start = &tokens[attribute.start()..=open];
                let each = each.map(|it| [start, &tokens[it.clone()], &snippet("]")].concat());
                Some((attribute.range(), each.flatten().collect()))
            }
            _ => None,
        });
    }
    // The shrinker leaves the rules of a macro as they are.
    for pound in tree
        .all(MACRO_RULES)
        .flat_map(|it| it.find(POUND))
        .map(Node::start)
    {
        let end = closing(tokens, pound + 1) + 1;
        let is_advice = matches!(&tokens[pound + 1..], [open, name, _, first, ..] if open.kind == L_BRACK
            && (listed("inline must_use", name.name()) || name.name() == "allow" && first.name() == "clippy"));
        let is_on_item = tokens
            .get(end)
            .is_some_and(|it| matches!(it.kind, FN_KW | PUB_KW | IMPL_KW));
        changes.extend((is_advice && is_on_item).then(|| (pound..end, Vec::new())));
    }
    let mut end = 0;
    changes.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    changes.retain(|(range, _)| {
        let is_apart = range.start >= end;
        end = end.max(range.end);
        is_apart
    });
    settle_atoms(&apply(tokens, changes), features)
}

/// In the conditions that are left, and in those inside macros.
pub fn settle_atoms(tokens: &[Token], features: Features) -> Vec<Token> {
    let mut changes = Vec::new();
    for at in (0..tokens.len()).filter(|&at| listed("cfg cfg_attr", tokens[at].name())) {
        let is_call = tokens.get(at + 1).is_some_and(|it| it.kind == BANG);
        let is_attribute = at > 0 && tokens[at - 1].kind == L_BRACK;
        let open = at + 1 + usize::from(is_call);
        let Some(condition) = arguments(tokens, open).into_iter().next() else {
            continue;
        };
        let is_qualified = at > 0 && tokens[at - 1].kind == COLON && tokens[at - 2].kind == COLON;
        match value(tokens, condition.clone(), features) {
            Some(truth) if is_call && !is_qualified => {
                changes.push((at..closing(tokens, open) + 1, snippet(&truth.to_string())))
            }
            _ if is_call || is_attribute => atoms(tokens, condition, features, &mut changes),
            _ => {}
        }
    }
    apply(tokens, changes)
}

fn atoms(
    tokens: &[Token],
    condition: Range<usize>,
    features: Features,
    changes: &mut Vec<(Range<usize>, Vec<Token>)>,
) {
    match value(tokens, condition.clone(), features) {
        Some(truth) => changes.push((condition, snippet(if truth { "all()" } else { "any()" }))),
        None => {
            for part in arguments(tokens, condition.start + 1) {
                atoms(tokens, part, features, changes);
            }
        }
    }
}

/// What commas divide inside the parentheses at `open`, if there are any.
fn arguments(tokens: &[Token], open: usize) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    if tokens.get(open).is_some_and(|it| it.kind == L_PAREN) {
        let (mut start, mut at, close) = (open + 1, open + 1, closing(tokens, open));
        while at <= close {
            if at == close || tokens[at].kind == COMMA {
                all.extend((start < at).then_some(start..at));
                start = at + 1;
            }
            at = if tokens[at].opens() {
                closing(tokens, at)
            } else {
                at
            } + 1;
        }
    }
    all
}

/// `None` if it depends on the machine or on the compiler's flags.
fn value(tokens: &[Token], condition: Range<usize>, features: Features) -> Option<bool> {
    let parts = arguments(tokens, condition.start + 1).into_iter();
    let mut parts = parts.map(|part| value(tokens, part, features));
    match (tokens[condition.start].name(), &tokens[condition]) {
        ("test" | "doc" | "doctest" | "docsrs" | "miri" | "clippy", [_]) => Some(false),
        ("feature", [_, _, name]) => Some(features?.contains(&literal::text(name)?)),
        ("not", [_, _, ..]) => parts.next()?.map(|truth| !truth),
        (word @ ("all" | "any"), [_, _, ..]) => {
            let (decisive, parts) = (word == "any", parts.collect::<Vec<_>>());
            match parts.contains(&Some(decisive)) {
                true => Some(decisive),
                false => (!parts.contains(&None)).then_some(!decisive),
            }
        }
        _ => None,
    }
}

/// The tokens that go if an attribute's condition is false.
fn governed(attribute: Node) -> Range<usize> {
    let mut node = attribute.parent();
    if matches!(node.kind(), ITEM_LIST | ASSOC_ITEM_LIST) {
        node = node.parent();
    }
    while node.is_expr() || node.kind() == MACRO_CALL {
        let outer = node.parent();
        if outer.start() != node.start() || !outer.is_expr() && outer.kind() != EXPR_STMT {
            break;
        }
        node = outer;
    }
    node.start()..node.end() + usize::from(node.is_before(&[COMMA]))
}
