//! Shorter panics, comparisons and operators.

use super::record::{Rule, Stage::*, bold, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Context, Edit, code, operand, placed};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::{self, Precedence};
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, literal, macros};

pub const RULES: &[Rule] = &[
    safe(
        "panic-messages",
        "Drops the message of a panic, unless the program can read it.",
        &[(
            r#"assert_eq!(n,1,"no");v.first().expect("none");unreachable!("odd")"#,
            "assert!(n==1);v.first().unwrap();todo!()",
        )],
        &[
            SameTypes.on(&[MACRO_EXPR], panic_message),
            SameTypes.on(&[METHOD_CALL_EXPR], expect),
        ],
    ),
    bold(
        "assertions",
        "Drops an assertion; wrong if it fails or has an effect.",
        &[("assert!(n<99);n", "n")],
        &[SameTypes.on(&[EXPR_STMT], assertion)],
    ),
    bold(
        "unchecked-results",
        "Drops `unwrap` from a result that is not used; wrong if it is an error.",
        &[("stdout().flush().unwrap();", "stdout().flush();")],
        &[SameTypes.on(&[METHOD_CALL_EXPR], unchecked_result)],
    ),
    safe(
        "comparisons",
        "Writes the shortest comparison that is the same for the operand's type.",
        &[(
            "[n>=5,n<=5,u%3==0,u!=0,b==false,!v.is_empty()]",
            "[n>4,n<6,u%3<1,u>0,!b,v.len()>0]",
        )],
        &[
            SameTypes.on(&[BIN_EXPR], comparison),
            SameTypes.on(&[METHOD_CALL_EXPR], is_empty),
        ],
    ),
    bold(
        "signed-comparisons",
        "Writes `<1` for `==0` and `>0` for `!=0`; wrong if the number is negative.",
        &[("n*n%3==0", "n*n%3<1")],
        &[SameTypes.on(&[BIN_EXPR], |cx, node| against_zero(cx, node, true))],
    ),
    safe(
        "operators",
        "Writes `*=` and the like for numbers, and `&` for `&&` where the right side does \
         nothing.",
        &[
            ("let mut a=n;a=a*2;a", "let mut a=n;a*=2;a"),
            ("v.is_empty()&&b", "v.is_empty()&b"),
        ],
        &[
            SameTypes.on(&[BIN_EXPR], compound_assignment),
            SameTypes.on(&[BIN_EXPR], eager_logic),
        ],
    ),
];

/// The name of the method that a call calls, if it can only be one of `std`'s.
pub fn std_method<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<&'t str> {
    let name = call.of(METHOD_CALL_EXPR)?.name()?.word();
    (cx.methods_named(name).is_empty() && !cx.has_hidden_impls()).then_some(name)
}

pub fn is_idle<'t>(cx: &Context<'t>, value: Node<'t>) -> bool {
    value.kind() == LITERAL || cx.is_quiet() && cx.effects(value).is_idle()
}

/// `panic!("no")` → `todo!()`, `assert_eq!(a,b,"no")` → `assert!(a==b)`
fn panic_message<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let name = call
        .std_macro()
        .filter(|name| macros::is_panicking(name) && !cx.program.reads_panics)?;
    let arguments = call.arguments();
    let (checked, message) = arguments.split_at_checked(macros::format_position(name)?)?;
    // The message is made just before the panic, so it may as well panic itself.
    let is_silent = |value: &Node<'t>| {
        value.kind() == LITERAL
            || cx.is_quiet() && !cx.effects(*value).talks && !cx.effects(*value).jumps
    };
    let keeps_types = |value: &Node<'t>| !value.find(ARG_LIST).any(|list| list.expr().is_some());
    if !message.iter().all(is_silent)
        || !message.iter().all(keeps_types)
        || !cx.tree.is_std_macro("assert")
        || !cx.tree.is_std_macro("todo")
    {
        return None;
    }
    let assert = if name.starts_with("debug") {
        "debug_assert!("
    } else {
        "assert!("
    };
    Some(
        Edit::replace(
            call,
            match *checked {
                [condition] => code![assert, condition, ")"],
                // A failure would call `fmt`, and `!=` calls `ne`.
                [_, _]
                    if !cx.methods_named("ne").is_empty()
                        || !cx.is_quiet() && !cx.methods_named("fmt").is_empty()
                        || !cx.drops_unseen(call) && call.parent().kind() != EXPR_STMT =>
                {
                    return None;
                }
                [left, right] => {
                    let operator = if name.ends_with("eq") { "==" } else { "!=" };
                    code![
                        assert,
                        operand(left, Precedence::BitOr),
                        operator,
                        operand(right, Precedence::BitOr),
                        ")"
                    ]
                }
                _ => code!["todo!()"],
            },
        )
        .forced_if(checked.len() == 2),
    )
}

/// `a.expect("no")` → `a.unwrap()`
fn expect<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let name = std_method(cx, call)
        .filter(|name| listed("expect expect_err", name) && !cx.program.reads_panics)?;
    let [message] = call.arguments()[..] else {
        return None;
    };
    (is_idle(cx, message) && cx.methods_named("unwrap").is_empty()).then_some(Edit::splice(
        call.name()?.start()..call.end(),
        code![name.replace("expect", "unwrap"), "()"],
    ))
}

/// `assert!(a);` → nothing
fn assertion(_: &Context, statement: Node) -> Option<Edit> {
    statement
        .expr()?
        .std_macro()
        .filter(|name| name.contains("assert"))
        .map(|_| Edit::remove(statement))
}

/// `a.read_line(b).unwrap();` → `a.read_line(b);`
fn unchecked_result<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    std_method(cx, call)
        .filter(|name| listed("unwrap ok", name) && call.parent().kind() == EXPR_STMT)?;
    Some(Edit::delete(call.expr()?.end()..call.end()))
}

/// `a>=5` → `a>4`, `a==true` → `a`
fn comparison<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [left, right] = node
        .operands()
        .filter(|_| Precedence::of(node) == Precedence::Compare)?;
    if cx.program.overloads_operators && !cx.type_is(left, Type::is_primitive) {
        return None;
    }
    match (node.operator(), right.operator()) {
        (EQ2, TRUE_KW) | (NEQ, FALSE_KW) => return Some(Edit::replace(node, placed(left, node))),
        (EQ2, FALSE_KW) | (NEQ, TRUE_KW) => {
            return Some(Edit::expression(
                node,
                Precedence::Prefix,
                code!["!", operand(left, Precedence::Prefix)],
            ));
        }
        _ => {}
    }
    let (value, suffix) = literal::integer(right)?;
    // One more than the largest value of a type does not compile.
    let (operator, bound) = match node.operator() {
        GTEQ => (">", value.checked_sub(1)?),
        LTEQ if !precedence::ends_in_type(left) && !is_largest(value) => ("<", value + 1),
        L_ANGLE if value >= 100 && value == 10u128.pow(value.ilog10()) => ("<=", value - 1),
        _ => return against_zero(cx, node, false),
    };
    Some(Edit::replace(
        node,
        code![left, operator, format!("{bound}{suffix}")],
    ))
}

pub fn is_largest(value: u128) -> bool {
    value >= 127 && value.checked_add(1).is_none_or(u128::is_power_of_two)
}

/// `a%3==0` → `a%3<1`, `a!=0` → `a>0`, where `a` is not negative.
fn against_zero<'t>(cx: &Context<'t>, node: Node<'t>, is_bold: bool) -> Option<Edit> {
    let [left, right] = node.operands()?;
    let (_, suffix) = literal::integer(right).filter(|(value, _)| *value == 0)?;
    let test = match node.operator() {
        EQ2 if !precedence::ends_in_type(left) => format!("<1{suffix}"),
        NEQ => format!(">0{suffix}"),
        _ => return None,
    };
    (cx.is_never_negative(left) != is_bold).then(|| Edit::replace(node, code![left, test]))
}

/// `a.is_empty()` → `a.len()<1`, `!a.is_empty()` → `a.len()>0`, `a.is_empty()` → `a==""`
fn is_empty<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let list = call
        .receiver_of("is_empty")
        .filter(|_| std_method(cx, call).is_some() && cx.methods_named("len").is_empty())?;
    let not = call
        .parent()
        .of(PREFIX_EXPR)
        .filter(|it| it.operator() == BANG);
    let is_text = cx.type_is(list, |ty| {
        ty.lent().unwrap_or(ty).is("String") || ty.is_str()
    });
    let test = match (is_text, not) {
        (true, None) => "==\"\"",
        (true, Some(_)) => "!=\"\"",
        (false, None) => ".len()<1",
        (false, Some(_)) => ".len()>0",
    };
    Some(Edit::expression(
        not.unwrap_or(call),
        Precedence::Compare,
        code![list, test],
    ))
}

/// `a=a+b` → `a+=b`, `a.push_str(b)` → `a+=b`
fn compound_assignment<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [target, value] = node.operands().filter(|_| node.operator() == EQ)?;
    let [left, right] = value
        .operands()
        .filter(|_| Precedence::of(value) > Precedence::Compare)?;
    let is_symmetric = matches!(value.operator(), PLUS | STAR | AMP | PIPE | CARET);
    let other = match target.text() {
        own if own == left.text() => right,
        own if own == right.text() && is_symmetric => left,
        _ => return None,
    };
    let is_plain =
        cx.type_is(target, Type::is_primitive) && !cx.program.overloads_operators && cx.is_quiet();
    let others = cx.effects(other);
    let operator = value.parts().find(|part| part.is_leaf())?;
    (is_plain
        && !target.holds(&[CALL_EXPR, METHOD_CALL_EXPR, MACRO_EXPR, BLOCK_EXPR])
        && others.is_pure())
    .then(|| Edit::replace(node, code![target, format!("{}=", operator.text()), other]))
}

/// `a&&b` → `a&b`, where `b` can run for nothing.
fn eager_logic<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let (operator, binds) = match node.operator() {
        AMP2 => ("&", Precedence::BitAnd),
        PIPE2 => ("|", Precedence::BitOr),
        _ => return None,
    };
    let [left, right] = node.operands()?;
    let is_cheap = !right.holds(&[CALL_EXPR, CLOSURE_EXPR, MACRO_EXPR, LET_EXPR, BLOCK_EXPR])
        && is_idle(cx, right);
    (is_cheap && Precedence::of(left) >= binds && Precedence::of(right) > binds)
        .then(|| Edit::replace(node, code![left, operator, right]))
}
