//! The shortest spelling of each literal.

use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::edit::{Context, Edit, code};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::{Node, Token, literal};

pub const RULES: &[Rule] = &[safe(
    "literals",
    "Spells each literal in the shortest way.",
    &[(
        r"(0x0f_u8,1_000,1000.0,'\x41',[0,0,0],true)",
        "(15u8,1000,1e3,'A',[0;3],1>0)",
    )],
    &[
        Tidy.on(&[LITERAL], spelling),
        Tidy.on(&[ARRAY_EXPR, ARG_LIST], repeated_elements),
        Close.on(&[LITERAL], truth),
    ],
)];

/// `0x0f_u8` → `15u8`, `1000.0` → `1e3`, `"\x41\n"` → `"A⏎"`
fn spelling(_: &Context, node: Node) -> Option<Edit> {
    let [token] = node.tokens() else { return None };
    let is_byte = matches!(token.kind, BYTE | BYTE_STRING);
    let text = match token.kind {
        INT_NUMBER | FLOAT_NUMBER => match literal::integer(node) {
            Some((value, suffix)) => {
                let spellings = [format!("{value}{suffix}"), format!("{value:#x}{suffix}")];
                spellings.into_iter().min_by_key(String::len)?
            }
            None => {
                let (digits, suffix) = literal::split_suffix(token);
                literal::spell_float(digits, !suffix.is_empty())? + suffix
            }
        },
        STRING | BYTE_STRING => literal::spell_string(&literal::text(token)?, is_byte),
        CHAR | BYTE => literal::spell_character(literal::text(token)?.chars().next()?, is_byte),
        _ => return None,
    };
    (text.len() < token.text.len())
        .then(|| Edit::replace(node, code![Token::new(token.kind, &text)]))
}

/// `[0,0,0]` → `[0;3]`
fn repeated_elements(_: &Context, list: Node) -> Option<Edit> {
    let is_array = list.kind() == ARRAY_EXPR || list.parent().parent().std_macro() == Some("vec");
    let first = list
        .expr()
        .filter(|it| is_array && it.kind() == LITERAL && !list.has(SEMICOLON))?;
    let is_same = list
        .exprs()
        .all(|it| it.kind() == LITERAL && it.word() == first.word());
    is_same.then(|| {
        Edit::splice(
            list.inside(),
            code![first, format!(";{}", list.exprs().count())],
        )
    })
}

/// `true` → `1>0`, `false` → `1<0`
fn truth(_: &Context, node: Node) -> Option<Edit> {
    let comparison = match node.operator() {
        TRUE_KW => "1>0",
        FALSE_KW => "1<0",
        _ => return None,
    };
    let is_expression = node.parent().kind() != LITERAL_PAT && node.enclosing(ATTR).is_none();
    is_expression.then(|| Edit::expression(node, Precedence::Compare, code![comparison]))
}
