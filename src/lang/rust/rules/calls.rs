//! Shorter calls of `std`'s functions and methods.

use super::idioms::std_method;
use super::iterators::{is_iterator, iterated};
use super::punctuation::is_place;
use super::record::{Rule, Stage::*, bold, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Context, Edit, code, operand};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "constructors",
        "Writes the shortest call that makes the same value, and drops a capacity that cannot \
         be seen.",
        &[
            ("(u64::from(u),std::cmp::max(n,2))", "(u as u64,n.max(2))"),
            (
                "f::<Vec<u8>>(Vec::with_capacity(9))",
                "f::<Vec<u8>>(vec![])",
            ),
        ],
        &[SameTypes.on(&[CALL_EXPR], constructor)],
    ),
    bold(
        "capacities",
        "Drops any capacity; wrong if it is too large to have, or if the program can see it.",
        &[(
            "f::<String>(String::with_capacity(n.unsigned_abs()as _))",
            "f::<String>(String::new())",
        )],
        &[SameTypes.on(&[CALL_EXPR], any_capacity)],
    ),
    safe(
        "conversions",
        "Writes `.into()` where only a `String` will do.",
        &[(
            r#"fn g(a:String){show(a)}fn main(){g(String::from("b"))}"#,
            r#"fn g(a:String){show(a)}fn main(){g("b".into())}"#,
        )],
        &[SameTypes.on(&[CALL_EXPR, METHOD_CALL_EXPR], into_string)],
    ),
    safe(
        "strings",
        "Makes a `String` of a `&str` in the shortest way.",
        &[(
            r#"["a".to_string(),String::from("{"),s.trim().to_string()]"#,
            r#"[format!("a"),"{".to_owned(),s.trim().to_owned()]"#,
        )],
        &[SameTypes.on(&[CALL_EXPR, METHOD_CALL_EXPR], format_string)],
    ),
    safe(
        "methods",
        "Calls a shorter method or operator that does the same for the receiver's type.",
        &[(
            "(u.clone(),s.chars().skip(2).next())",
            "(u,s.chars().nth(2))",
        )],
        &[SameTypes.on(&[METHOD_CALL_EXPR], shorter_method)],
    ),
    safe(
        "limits",
        "Names a number type's limits without `std::` or a call.",
        &[("[std::u8::MAX,u8::max_value()]", "[u8::MAX,u8::MAX]")],
        &[
            SameTypes.on(&[PATH_EXPR], limit),
            SameTypes.on(&[USE_TREE], limits_module),
        ],
    ),
];

/// The path that a call calls, without any modules before a type.
fn std_function(cx: &Context, call: Node) -> Option<String> {
    let path = call
        .of(CALL_EXPR)?
        .expr()?
        .of(PATH_EXPR)
        .filter(|&it| cx.names().is_foreign(it) && !it.holds(&[GENERIC_ARG_LIST]))?;
    let segments = path.segments();
    Some(
        segments[segments.len().saturating_sub(2)..]
            .iter()
            .map(|it| it.word())
            .collect::<Vec<_>>()
            .join("::"),
    )
}

/// `Vec::new()` → `vec![]`, `u64::from(a)` → `a as u64`, `max(a,b)` → `a.max(b)`
fn constructor<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let function = std_function(cx, call)?;
    let (owner, name) = function.split_once("::").unwrap_or(("", &function));

    let (binds, code) = match (owner, name, &call.arguments()[..]) {
        ("Vec", "new", []) if cx.tree.is_std_macro("vec") => (Precedence::Postfix, code!["vec![]"]),
        // A `VecDeque` shows its capacity by where it wraps.
        ("Vec" | "String" | "BinaryHeap", "with_capacity", &[size])
            if !cx.program.sees_capacity() && is_modest(cx, size, 4) =>
        {
            (Precedence::Postfix, code![owner, "::new()"])
        }
        (_, "from", &[value])
            if Type::std(owner).is_primitive() && cx.type_is(value, Type::is_primitive) =>
        {
            (
                Precedence::Cast,
                code![operand(value, Precedence::Cast), "as", owner],
            )
        }
        ("Rc" | "Arc", "clone", &[borrow])
            if cx.type_is(borrow, |ty| ty.lent().is_some_and(|it| it.is(owner))) =>
        {
            (
                Precedence::Postfix,
                code![
                    operand(borrow.of(REF_EXPR)?.expr()?, Precedence::Postfix),
                    ".clone()"
                ],
            )
        }
        ("cmp", "max" | "min", &[first, second])
            if cx.type_is(first, Type::is_integer) && cx.methods_named(name).is_empty() =>
        {
            (
                Precedence::Postfix,
                code![
                    operand(first, Precedence::Postfix),
                    ".",
                    name,
                    "(",
                    second,
                    ")"
                ],
            )
        }
        ("f32" | "f64", _, &[value])
            if !name.starts_with("from")
                && cx.type_is(value, |ty| ty.is(owner))
                && cx.methods_named(name).is_empty() =>
        {
            (
                Precedence::Postfix,
                code![operand(value, Precedence::Postfix), ".", name, "()"],
            )
        }
        _ => return None,
    };
    Some(Edit::expression(call, binds, code))
}

/// Whether a size does nothing, and is too small for a capacity to overflow.
fn is_modest<'t>(cx: &Context<'t>, size: Node<'t>, depth: u8) -> bool {
    let size = size.without_parentheses();
    let is_part = |part: Node<'t>| depth > 0 && is_modest(cx, part, depth - 1);
    let is_small = |it: Node| literal::integer(it).is_some_and(|(value, _)| value < 1 << 8);
    let is_idle = || super::idioms::is_idle(cx, size);
    match (size.kind(), size.operands()) {
        (LITERAL, _) => literal::integer(size).is_some_and(|(value, _)| value < 1 << 32),
        (_, Some([left, right])) => match size.operator() {
            PLUS => is_part(left) && is_part(right),
            STAR => is_part(left) && is_small(right) || is_small(left) && is_part(right),
            SLASH | SHR => is_part(left) && is_small(right) && is_idle(),
            _ => false,
        },
        (CAST_EXPR, _) => {
            let is_narrow = |it| cx.type_is(it, |ty| ty.is("u8 u16 u32"));
            size.expr().is_some_and(is_narrow) && is_idle()
        }
        (METHOD_CALL_EXPR, _) => {
            let is_stored = |ty: &Type| ty.is_text() || ty.element().is_some();
            let list = size
                .receiver_of("len")
                .filter(|_| std_method(cx, size).is_some());
            list.is_some_and(|it| cx.type_is(it, is_stored)) && is_idle()
        }
        (PATH_EXPR, _) => {
            let definition = cx.names().definition(size).filter(|it| !it.has(MUT_KW));
            let owner = definition.and_then(|it| it.of(CONST).or(it.parent().of(LET_STMT)));
            owner.and_then(Node::expr).is_some_and(is_part)
        }
        _ => false,
    }
}

/// `Vec::with_capacity(a)` → `Vec::new()`
fn any_capacity<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let function = std_function(cx, call)?;
    function
        .strip_suffix("::with_capacity")
        .filter(|_| call.arguments().len() == 1)?;
    let name = call.expr()?.segments().pop()?;
    Some(Edit::splice(name.start()..call.end(), code!["new()"]))
}

/// The `&str` that an expression makes a `String` of.
fn string_source<'t>(
    cx: &Context<'t>,
    node: Node<'t>,
) -> Option<Vec<crate::lang::rust::syntax::Token>> {
    let text = match (std_function(cx, node).as_deref(), &node.arguments()[..]) {
        (Some("String::new"), []) => return Some(code!["\"\""]),
        (Some("String::from"), &[text]) => text,
        _ => node.expr().filter(|_| {
            std_method(cx, node).is_some_and(|name| listed("to_string to_owned", name))
        })?,
    };
    cx.type_is(text, Type::is_str)
        .then(|| operand(text, Precedence::Postfix))
}

/// Whether what stands in `slot` has to be a `String`.
fn wants_string<'t>(cx: &Context<'t>, slot: Node<'t>) -> bool {
    let is_string = |ty: Option<Node<'t>>| {
        ty.and_then(|ty| cx.declared(ty))
            .is_some_and(|ty| ty.is("String"))
    };
    let holder = slot.parent();
    let position = holder.exprs().position(|it| it == slot).unwrap_or(0);
    match holder.kind() {
        RECORD_EXPR_FIELD => {
            let fields = cx
                .names()
                .definition(holder.parent().parent())
                .into_iter()
                .flat_map(|it| it.find(RECORD_FIELD));
            is_string(
                fields
                    .into_iter()
                    .find(|it| it.name().map(Node::word) == holder.name().map(Node::word))
                    .and_then(Node::ty),
            )
        }
        ARG_LIST if holder.parent().kind() == CALL_EXPR => {
            let callee = holder
                .parent()
                .expr()
                .and_then(|it| cx.names().definition(it.of(PATH_EXPR)?));
            let list = callee.and_then(|it| it.child(PARAM_LIST).or(it.child(TUPLE_FIELD_LIST)));
            is_string(list.and_then(|it| it.children().nth(position)?.ty()))
        }
        BIN_EXPR => {
            holder.operator() == EQ
                && holder.expr().is_some_and(|target| {
                    target != slot && cx.type_is(target, |ty| ty.is("String"))
                })
        }
        RETURN_EXPR => is_string(
            crate::lang::rust::analysis::effects::jump_target(holder).and_then(Node::return_type),
        ),
        FN | CLOSURE_EXPR => is_string(holder.return_type()),
        STMT_LIST | BLOCK_EXPR | MATCH_ARM | MATCH_ARM_LIST | IF_EXPR | MATCH_EXPR => {
            !(matches!(holder.kind(), IF_EXPR | MATCH_EXPR) && holder.expr() == Some(slot))
                && wants_string(cx, holder)
        }
        _ => false,
    }
}

/// `f(String::from("a"))` → `f("a".into())`
fn into_string<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let text = string_source(cx, node)
        .filter(|_| wants_string(cx, node) && cx.methods_named("into").is_empty())?;
    Some(Edit::replace(node, code![text, ".into()"]))
}

/// `"a".to_string()` → `format!("a")`, `a.to_string()` → `a.to_owned()`
fn format_string<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let text = string_source(cx, node)?;
    let is_plain = matches!(&text[..], [only] if only.kind == STRING && literal::text(only).is_some_and(|it| !it.contains(['{', '}'])));
    let code = if is_plain && cx.tree.is_std_macro("format") {
        code!["format!(", text, ")"]
    } else {
        code![text, ".to_owned()"]
    };
    cx.methods_named("to_owned")
        .is_empty()
        .then(|| Edit::replace(node, code))
}

/// `a.clone()` → `a`, `a.push_str(b)` → `a+=b`, `a.extend_from_slice(b)` → `a.extend(b)` and the like
fn shorter_method<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let (name, receiver) = (std_method(cx, call)?, call.expr()?);
    let ty = cx.type_of(receiver).unwrap_or(Type::Opaque(Vec::new()));
    let renamed = |name: &str| {
        Some(Edit::replace(call.name()?, code![name])).filter(|_| cx.methods_named(name).is_empty())
    };
    let holds_primitives = ty.element().is_some_and(Type::is_primitive);
    match (name, &call.arguments()[..]) {
        ("clone" | "to_owned", [])
            if ty.is_primitive()
                && call.parent().kind() != REF_EXPR
                && !cx.may_change_unseen(receiver) =>
        {
            Some(Edit::replace(call, code![receiver]))
        }
        ("clone" | "to_owned", []) if ty.lent().is_some_and(Type::is_primitive) => Some(
            Edit::expression(call, Precedence::Prefix, code!["*", receiver]),
        ),
        ("to_string" | "to_owned", []) if ty.lent().unwrap_or(&ty).is("String") => renamed("clone"),
        ("to_vec" | "to_owned", []) if ty.lent().unwrap_or(&ty).is("Vec") => renamed("clone"),
        ("sort_unstable", []) if holds_primitives => renamed("sort"),
        ("as_str" | "as_slice", []) if ty.is("String Vec") => Some(Edit::expression(
            call,
            Precedence::Prefix,
            code!["&*", receiver],
        )),
        ("push_str", &[text])
            if ty.peeled().is("String") && is_place(receiver) && cx.is_quiet() =>
        {
            let target = if ty.is("String") {
                code![receiver]
            } else {
                code!["*", receiver]
            };
            let is_statement = matches!(call.parent().kind(), EXPR_STMT | STMT_LIST | MATCH_ARM);
            (is_statement
                && (receiver.kind() == PATH_EXPR
                    || cx.effects(receiver).commutes_with(&cx.effects(text))))
            .then(|| Edit::replace(call, code![target, "+=", text]))
        }
        ("is_none", []) if ty.is("Option") && ty.members().iter().all(Type::is_primitive) => Some(
            Edit::expression(call, Precedence::Compare, code![receiver, "==None"]),
        ),
        ("next", []) if std_method(cx, receiver) == Some("skip") && cx.is_quiet() => {
            Some(Edit::splice(
                receiver.name()?.start()..call.end(),
                code!["nth", receiver.argument_list()?],
            ))
        }
        ("into_iter", []) if is_iterator(cx, receiver) => {
            Some(Edit::replace(call, code![receiver]))
        }
        ("into_iter" | "iter", []) if call.parent().kind() == ARG_LIST => {
            std_method(cx, call.parent().parent())
                .filter(|outer| listed("zip chain extend", outer))?;
            Some(Edit::replace(call, iterated(cx, call)?))
        }
        _ => None,
    }
}

/// `std::u8::MAX` → `u8::MAX`, `u8::max_value()` → `u8::MAX`
fn limit(cx: &Context, path: Node) -> Option<Edit> {
    let words: Vec<&str> = path.segments().into_iter().map(Node::word).collect();
    match words[..] {
        _ if !cx.names().is_foreign(path) => None,
        ["std" | "core", ty, _] if literal::is_number_type(ty) => {
            Some(Edit::delete(path.start()..path.end() - 4))
        }
        [ty, name @ ("max_value" | "min_value")] if literal::is_integer_type(ty) => {
            Some(Edit::replace(
                path.parent().of(CALL_EXPR)?,
                code![ty, "::", name[..3].to_uppercase()],
            ))
        }
        _ => None,
    }
}

/// `use std::f64;` → nothing, as `f64::MAX` is also a constant of the type.
fn limits_module(cx: &Context, branch: Node) -> Option<Edit> {
    let [root, name] = crate::lang::rust::names::import_path(branch)[..] else {
        return None;
    };
    let is_module = listed("std core", root.word())
        && literal::is_number_type(name.word())
        && branch.parts().count() == 1;
    let has_constants = cx
        .tree
        .tokens
        .windows(4)
        .any(|it| it[0].name() == name.word() && it[3].name() == "consts");
    (is_module && !has_constants).then(|| super::unused::remove_branch(branch))
}
