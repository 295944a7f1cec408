//! Lays tokens out for reading. Nothing but space changes, so neither does behaviour.

use super::syntax::Kind::*;
use super::syntax::token::VERBATIM;
use super::syntax::{Kind, Node, Token, Tree, literal, print};

const INDENT: &str = "    ";

pub fn layout(tree: &Tree) -> String {
    let mut text = String::new();
    let mut depth = 0;
    let needed = print::spaces(&tree.tokens, tree.edition);
    for (at, (token, needs_space)) in tree.tokens.iter().zip(needed).enumerate() {
        let leaf = tree.leaf(at);
        if let Some(previous) = leaf.previous_leaf().filter(|_| leaf.start() == at) {
            let is_inside = |brace: Node, kind| brace.kind() == kind && is_broken(brace.parent());
            depth += usize::from(is_inside(previous, L_CURLY));
            depth -= usize::from(is_inside(leaf, R_CURLY));
            let member = leaf
                .ancestors()
                .take_while(|it| it.start() == at)
                .find(|it| it.id != 0 && is_broken(it.parent()));
            let follows_attribute = previous.enclosing(ATTR).is_some_and(|it| it.end() == at);
            if member.is_some() || follows_attribute || is_inside(leaf, R_CURLY) {
                let is_apart = member.is_some_and(|it| it.is_item() && it.kind() != USE)
                    && previous.kind() != L_CURLY;
                text += if is_apart { "\n\n" } else { "\n" };
                text += &INDENT.repeat(depth);
            } else if needs_space || wants_space(previous, leaf) {
                text.push(' ');
            }
        }
        text += &spelling(token, leaf);
    }
    text + "\n"
}

/// Each of its members gets a line.
fn is_broken(list: Node) -> bool {
    matches!(
        list.kind(),
        SOURCE_FILE
            | STMT_LIST
            | MATCH_ARM_LIST
            | ITEM_LIST
            | ASSOC_ITEM_LIST
            | EXTERN_ITEM_LIST
            | VARIANT_LIST
            | RECORD_FIELD_LIST
    ) && list.children().next().is_some()
}

/// A raw line break in a string would spoil the indentation.
fn spelling(token: &Token, leaf: Node) -> String {
    let value =
        literal::text(token).filter(|_| token.kind == STRING && leaf.parent().kind() == LITERAL);
    match value.filter(|value| value.contains('\n')) {
        Some(value) => format!("{value:?}"),
        None => token.text.to_string(),
    }
}

fn wants_space(previous: Node, leaf: Node) -> bool {
    let is_infix = |it: Node| match it.kind() {
        EQ | FAT_ARROW | THIN_ARROW | AT => it.parent().kind() != TOKEN_TREE,
        _ => matches!(it.parent().kind(), BIN_EXPR | OR_PAT | TYPE_BOUND_LIST),
    };
    let is_keyword = |kind: Kind| {
        kind.is_strict_keyword(leaf.tree.edition.into())
            && !matches!(
                kind,
                SELF_KW | SELF_TYPE_KW | SUPER_KW | CRATE_KW | TRUE_KW | FALSE_KW | AWAIT_KW
            )
    };
    let is_tight = |brace: Node| matches!(brace.parent().kind(), USE_TREE_LIST | ARG_LIST);
    match (previous.kind(), leaf.kind()) {
        _ if previous
            .tokens()
            .iter()
            .chain(leaf.tokens())
            .any(|it| it.kind == VERBATIM) =>
        {
            false
        }
        _ if previous.tokens().last().is_some_and(|it| it.joint) => false,
        (_, COMMA | SEMICOLON | R_PAREN | R_BRACK)
        | (L_PAREN | L_BRACK, _)
        | (L_CURLY, R_CURLY) => false,
        (L_CURLY, _) => !is_tight(previous),
        (_, L_CURLY | R_CURLY) => !is_tight(leaf),
        (COMMA | SEMICOLON | COLON, _) => true,
        (PIPE, _) if previous.parent().kind() == PARAM_LIST => {
            previous.end() == previous.parent().end()
        }
        (PUB_KW | FN_KW, L_PAREN) | (IMPL_KW | FOR_KW, L_ANGLE) => false,
        (_, AS_KW | IN_KW | ELSE_KW | FOR_KW | WHERE_KW) => true,
        (before, kind) => {
            is_keyword(before)
                || is_infix(previous)
                || is_infix(leaf)
                || kind == IF_KW && leaf.parent().kind() == MATCH_GUARD
        }
    }
}
