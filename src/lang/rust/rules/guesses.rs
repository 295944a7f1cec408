//! Edits that are right only for some inputs or some programs. Those of the stage `Guess` are wrong
//! more often than not, so they are never made unasked: they are moves for a search.

use super::annotations::unsuffixed;
use super::idioms::std_method;
use super::record::{Rule, Stage::*, bold};
use crate::lang::rust::edit::{Code, Context, Edit, code, operand, placed};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    bold(
        "any-types",
        "Drops the type of a number wherever the program compiles without it; wrong if the type \
         that it then has is too small, or has another sign.",
        &[(
            "let a:u64=3;let c=|d:u64|->u64{d*2u64};c(a)",
            "let a=3;let c=|d|{d*2};c(a)",
        )],
        &[
            Compiles.on(&[LET_STMT, PARAM, RET_TYPE], any_type),
            Compiles.on(&[TYPE_ARG], any_argument),
            Compiles.on(&[LITERAL], any_literal),
        ],
    ),
    bold(
        "digits",
        "Subtracts 48 in the place of `to_digit`; wrong if the character is not a digit.",
        &[("'7'.to_digit(10).unwrap()+1", "'7' as u32-48+1")],
        &[Compiles.on(&[METHOD_CALL_EXPR], digit)],
    ),
    bold(
        "guessed-parts",
        "Tries one part of an expression in the place of the whole, and leaves a statement out.",
        &[
            ("u.max(0)", "u"),
            ("if u<99{n}else{0}", "{n}"),
            ("let a=n;u", "u"),
        ],
        &[
            Guess.on(WHOLES, |_, node| part(node, node.expr()?)),
            Guess.on(WHOLES, |_, node| {
                part(node, node.exprs().chain(node.arguments()).nth(1)?)
            }),
            Guess.on(WHOLES, |_, node| {
                part(node, node.exprs().chain(node.arguments()).nth(2)?)
            }),
            Guess.on(&[IF_EXPR], |_, node| {
                Some(Edit::delete(node.child(ELSE_KW)?.start()..node.end()))
            }),
            Guess.on(&[EXPR_STMT, LET_STMT, MATCH_ARM, USE], |_, node| {
                Some(Edit::remove(node))
            }),
            Guess.on(&[STMT_LIST], |_, node| Some(Edit::remove(node.expr()?))),
        ],
    ),
    bold(
        "guessed-tests",
        "Tries a comparison that differs only for values which may never occur.",
        &[("u+1!=1", "u+1>1"), ("n-1>0", "n>1")],
        &[
            Guess.on(&[BIN_EXPR], |_, node| one_sided(node, "<")),
            Guess.on(&[BIN_EXPR], |_, node| one_sided(node, ">")),
            Guess.on(&[BIN_EXPR], rearranged),
        ],
    ),
    bold(
        "guessed-numbers",
        "Tries a shorter number near a bound, and a shorter type.",
        &[
            ("n<1000", "n<999"),
            ("i64::from(n)<100000000000", "i64::from(n)<1<<37"),
            ("u as usize+1", "u as u8+1"),
        ],
        &[
            Guess.on(&[LITERAL], |_, node| near_number(node, 0)),
            Guess.on(&[LITERAL], |_, node| near_number(node, 1)),
            Guess.on(&[LITERAL], |_, node| near_number(node, 2)),
            Guess.on(&[PATH_TYPE], |cx, node| every_type(cx, node, "u8")),
            Guess.on(&[PATH_TYPE], |cx, node| every_type(cx, node, "i32")),
            Guess.on(&[PATH_TYPE], |_, node| {
                Some(Edit::replace(node, code!["_"]))
            }),
        ],
    ),
    bold(
        "guessed-methods",
        "Tries bytes for characters, a slice for `take`, and a value for a reference to it.",
        &[(
            "for a in v.iter().take(1){show(a)}",
            "for a in&v[..1]{show(a)}",
        )],
        &[
            Guess.on(&[METHOD_CALL_EXPR], other_method),
            Guess.on(&[CALL_EXPR], bytes_for_characters),
        ],
    ),
];

const WHOLES: &[crate::lang::rust::syntax::Kind] = &[
    BIN_EXPR,
    CALL_EXPR,
    CAST_EXPR,
    IF_EXPR,
    METHOD_CALL_EXPR,
    PREFIX_EXPR,
    REF_EXPR,
    WHILE_EXPR,
];

fn has_number_type(node: Node) -> bool {
    node.tokens()
        .iter()
        .any(|it| literal::is_number_type(&it.text))
}

/// `let a:u64=1` → `let a=1`, `|a:u64|->u64{a}` → `|a|{a}`
fn any_type(_: &Context, owner: Node) -> Option<Edit> {
    let ty = owner.ty().filter(|&it| has_number_type(it))?;
    let is_inferred = match owner.kind() {
        LET_STMT => !owner
            .expr()
            .is_some_and(crate::lang::rust::analysis::inference::has_open_type),
        RET_TYPE => owner.parent().kind() == CLOSURE_EXPR,
        _ => owner.parent().parent().kind() == CLOSURE_EXPR,
    };
    let start = owner.pattern().map_or(owner.start(), Node::end);
    is_inferred.then(|| Edit::delete(start..ty.end()).blamed_for(owner))
}

/// `let a:Vec<u64>` → `let a:Vec<_>`
fn any_argument(_: &Context, argument: Node) -> Option<Edit> {
    let owner = argument
        .ancestors()
        .find(|it| it.is_expr() || it.is_item() || it.kind() == LET_STMT)?;
    let is_whole_answer = argument.parent().has(COLON2);
    (!owner.is_item() && !is_whole_answer && has_number_type(argument))
        .then(|| Edit::replace(argument, code!["_"]).blamed_for(owner))
}

/// `1u64` → `1`
fn any_literal(_: &Context, node: Node) -> Option<Edit> {
    let (bare, _) = unsuffixed(node).filter(|_| node.parent().kind() != METHOD_CALL_EXPR)?;
    let owner = node.ancestors().find(|it| it.parent().kind() == STMT_LIST);
    Some(Edit::replace(node, code![bare]).blamed_for(owner.unwrap_or(node)))
}

/// `a.to_digit(10).unwrap()` → `a as u32-48`
fn digit<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let asked = call
        .receiver_of("unwrap")
        .filter(|&it| std_method(cx, it) == Some("to_digit"))?;
    let letter = asked
        .expr()
        .filter(|_| asked.argument_list().is_some_and(|it| it.text() == "(10)"))?;
    let cast = call.parent().of(CAST_EXPR);
    let ty = cast.and_then(Node::ty).map_or(code!["u32"], |it| code![it]);
    let code = code![operand(letter, Precedence::Cast), "as", ty, "-48"];
    let slot = cast.unwrap_or(call);
    let is_first_term = slot.parent().operator() == PLUS && slot.parent().start() == slot.start();
    Some(Edit::expression(
        slot,
        if is_first_term {
            Precedence::Product
        } else {
            Precedence::Sum
        },
        code,
    ))
}

fn part(whole: Node, part: Node) -> Option<Edit> {
    let is_callee = whole.kind() == CALL_EXPR && whole.expr() == Some(part);
    let is_condition = matches!(whole.kind(), IF_EXPR | WHILE_EXPR) && whole.expr() == Some(part);
    (!is_callee && !is_condition && !whole.is_assignment())
        .then(|| Edit::replace(whole, placed(part, whole)))
}

/// `a!=b` → `a<b`, `a==5` → `a<6`, `a<=b` → `a<b`
fn one_sided(node: Node, operator: &str) -> Option<Edit> {
    let [left, right] = node.operands()?;
    let bound = match (node.operator(), operator) {
        (NEQ, _) | (LTEQ, "<") | (GTEQ, ">") => code![right],
        (EQ2, "<") => code![(literal::integer(right)?.0.checked_add(1)?).to_string()],
        (EQ2, _) => code![(literal::integer(right)?.0.checked_sub(1)?).to_string()],
        _ => return None,
    };
    Some(Edit::replace(node, code![left, operator, bound]))
}

/// `a-b>0` → `a>b`, `a*a<=b` → `a<b`, `9-a-1` → `8-a`
fn rearranged(_: &Context, node: Node) -> Option<Edit> {
    let [left, right] = node.operands()?;
    let [one, other] = left.operands()?;
    let operator = node.parts().find(|it| it.is_leaf())?;
    let number = |it| Some(literal::integer(it)?.0);
    let code: Code = match (left.operator(), node.operator()) {
        (MINUS, _) if Precedence::of(node) == Precedence::Compare && right.text() == "0" => {
            code![one, operator, other]
        }
        (STAR, LTEQ) if one.text() == other.text() => code![one, "<", right],
        (inner @ (PLUS | MINUS), outer @ (PLUS | MINUS)) => {
            let (first, last) = (number(one)?, number(right)?);
            let sum = if outer == PLUS {
                first.checked_add(last)
            } else {
                first.checked_sub(last)
            }?;
            code![sum.to_string(), inner.text(), other]
        }
        _ => return None,
    };
    Some(Edit::replace(node, code))
}

/// `1000` → `999`, and the powers of two on each side of a long number.
fn near_number(node: Node, choice: u32) -> Option<Edit> {
    let (value, _) = literal::integer(node).filter(|(value, _)| *value > 9)?;
    Some(match choice {
        0 => Edit::replace(node, code!["9".repeat(value.ilog10() as usize)]),
        _ if value < 10_000 => return None,
        _ => Edit::expression(
            node,
            Precedence::Shift,
            code![format!("1<<{}", value.ilog2() + choice - 1)],
        ),
    })
}

/// `fn f(a:usize)->usize` → `fn f(a:u8)->u8`, at the first place of each type.
fn every_type(cx: &Context, first: Node, shorter: &str) -> Option<Edit> {
    let name =
        Some(first.word()).filter(|it| literal::is_integer_type(it) && it.len() > shorter.len())?;
    let places: Vec<Node> = cx
        .tree
        .all(PATH_TYPE)
        .filter(|it| it.word() == name)
        .collect();
    let edit = places.iter().fold(Edit::default(), |edit, &it| {
        edit.and_replace(it, code![shorter])
    });
    (places[0] == first).then_some(edit)
}

/// `a.iter().take(b)` → `&a[..b]`, `a.chars()` → `a.bytes()`, `a.iter()` → `&a`
fn other_method<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let receiver = call.expr()?;
    let (binds, code) = match (std_method(cx, call)?, &call.arguments()[..]) {
        ("take", [count]) => (
            Precedence::Prefix,
            code!["&", receiver.receiver_of("iter")?, "[..", count, "]"],
        ),
        ("chars", []) => (Precedence::Postfix, code![receiver, ".bytes()"]),
        ("iter", []) => (Precedence::Prefix, code!["&", receiver]),
        ("into_iter", []) => (Precedence::Postfix, code![receiver, ".iter()"]),
        ("split_whitespace" | "split_ascii_whitespace", []) => {
            (Precedence::Postfix, code![receiver, ".split(' ')"])
        }
        ("lines", []) => (Precedence::Postfix, code![receiver, ".split('\\n')"]),
        ("saturating_add" | "wrapping_add", [other]) => (
            Precedence::Sum,
            code![receiver, "+", operand(*other, Precedence::Product)],
        ),
        ("saturating_sub" | "wrapping_sub", [other]) => (
            Precedence::Sum,
            code![receiver, "-", operand(*other, Precedence::Product)],
        ),
        ("saturating_mul" | "wrapping_mul", [other]) => (
            Precedence::Product,
            code![receiver, "*", operand(*other, Precedence::Cast)],
        ),
        ("rem_euclid", [other]) => (
            Precedence::Product,
            code![receiver, "%", operand(*other, Precedence::Cast)],
        ),
        (name, _) => {
            let plain = ["saturating_", "wrapping_", "_unstable", "_ascii"]
                .iter()
                .fold(name.to_owned(), |name, part| name.replace(part, ""));
            return (plain != name).then_some(Edit::replace(call.name()?, code![plain]));
        }
    };
    Some(Edit::expression(call, binds, code))
}

/// `Vec::from_iter(a.chars())` → `a.as_bytes()`
fn bytes_for_characters(_: &Context, call: Node) -> Option<Edit> {
    let walked = call
        .arguments()
        .pop()
        .filter(|_| call.text().starts_with("Vec::from_iter("))?;
    let text = walked
        .receiver_of("chars")
        .or(walked.receiver_of("bytes"))?;
    Some(Edit::replace(call, code![text, ".as_bytes()"]))
}
