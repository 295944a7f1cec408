//! Shorter calls and operators that do the same.

use super::punctuation::is_place;
use crate::rust::Edition;
use crate::rust::analysis::types::{dereferenced, element, is_primitive};
use crate::rust::edit::{Context, Edit, Rule, code, operand, placed};
use crate::rust::syntax::Kind::*;
use crate::rust::syntax::precedence::{self, Precedence};
use crate::rust::syntax::token::listed;
use crate::rust::syntax::{Node, literal, macros};

pub const SAME_TYPES: &[Rule] = &[
    Rule::safe("panic-messages", &[MACRO_EXPR], panic_message),
    Rule::safe("panic-messages", &[METHOD_CALL_EXPR], expect),
    Rule::bold("assertions", &[EXPR_STMT], assertion),
    Rule::bold("unchecked-results", &[METHOD_CALL_EXPR], unchecked_result),
    Rule::safe("comparisons", &[BIN_EXPR], comparison),
    Rule::bold("signed-comparisons", &[BIN_EXPR], |cx, node| {
        against_zero(cx, node, true)
    }),
    Rule::safe("comparisons", &[METHOD_CALL_EXPR], is_empty),
    Rule::safe("operators", &[BIN_EXPR], compound_assignment),
    Rule::safe("operators", &[BIN_EXPR], eager_logic),
    Rule::safe("ranges", &[RANGE_EXPR], range),
    Rule::safe("constructors", &[CALL_EXPR], constructor),
    Rule::safe("conversions", &[CALL_EXPR, METHOD_CALL_EXPR], into_string),
    Rule::safe("strings", &[CALL_EXPR, METHOD_CALL_EXPR], format_string),
    Rule::safe("methods", &[METHOD_CALL_EXPR], shorter_method),
    Rule::safe("iteration", &[FOR_EXPR], iteration),
    Rule::safe("limits", &[PATH_EXPR], limit),
    Rule::safe("limits", &[USE_TREE], limits_module),
    Rule::safe("arrays", &[MACRO_EXPR], array_for_vector),
];

/// These would hide a type from the rules that drop annotations.
pub const JOIN: &[Rule] = &[Rule::safe("from-iter", &[METHOD_CALL_EXPR], from_iter)];

/// The name of the method that a call calls, if it can only be one of `std`'s.
fn std_method<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<&'t str> {
    let name = call.of(METHOD_CALL_EXPR)?.name()?.word();
    (cx.methods_named(name).is_empty() && !cx.has_hidden_impls()).then_some(name)
}

fn is_idle<'t>(cx: &Context<'t>, value: Node<'t>) -> bool {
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
    if cx.program.overloads_operators && !cx.type_is(left, is_primitive) {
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

fn is_largest(value: u128) -> bool {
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
    let is_text = cx.type_is(list, |ty| listed("&str String &String", ty));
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
        cx.type_is(target, is_primitive) && !cx.program.overloads_operators && cx.is_quiet();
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

/// `for a in 1..=5` → `for a in 1..6`, `a[0..b]` → `a[..b]`, `for a in 0..b+1` → `for a in 0..=b`
fn range<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [start, end] = node.split()?;
    let holder = node.ancestors().find(|it| it.kind() != PAREN_EXPR)?;
    if holder.kind() == INDEX_EXPR && !cx.program.overloads_operators {
        return (start.text() == "0").then(|| Edit::remove(start));
    }
    let is_walked = holder.kind() == FOR_EXPR || std_method(cx, holder).is_some_and(|name| listed("map filter rev step_by fold sum product collect all any flat_map filter_map for_each find zip", name));
    let (value, suffix) = literal::integer(end)
        .filter(|(value, _)| is_walked && node.operator() == DOT2EQ && !is_largest(*value))?;
    Some(Edit::replace(
        node,
        code![start, "..", format!("{}{suffix}", value + 1)],
    ))
}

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
    let is_capacity_idle = |size: Node<'t>| {
        // A sum that overflows is too large a capacity in any case.
        let is_sum = size.descendants().all(|it| {
            !matches!(
                it.kind(),
                MINUS
                    | SLASH
                    | PERCENT
                    | INDEX_EXPR
                    | CALL_EXPR
                    | MACRO_EXPR
                    | BLOCK_EXPR
                    | TRY_EXPR
            ) && (it.kind() != METHOD_CALL_EXPR || std_method(cx, it) == Some("len"))
        });
        !cx.program.mentions("capacity")
            && (is_idle(cx, size) || is_sum && !cx.program.overloads_operators)
    };
    let (binds, code) = match (owner, name, &call.arguments()[..]) {
        ("Vec", "new", []) if cx.tree.is_std_macro("vec") => (Precedence::Postfix, code!["vec![]"]),
        ("Vec" | "String" | "VecDeque" | "BinaryHeap", "with_capacity", &[size])
            if is_capacity_idle(size) =>
        {
            (Precedence::Postfix, code![owner, "::new()"])
        }
        (_, "from", &[value]) if is_primitive(owner) && cx.type_is(value, is_primitive) => (
            Precedence::Cast,
            code![operand(value, Precedence::Cast), "as", owner],
        ),
        ("cmp", "max" | "min", &[first, second])
            if cx.type_is(first, literal::is_integer_type) && cx.methods_named(name).is_empty() =>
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
                && cx.type_is(value, |ty| ty == owner)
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

/// The `&str` that an expression makes a `String` of.
fn string_source<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Vec<crate::rust::syntax::Token>> {
    let text = match (std_function(cx, node).as_deref(), &node.arguments()[..]) {
        (Some("String::new"), []) => return Some(code!["\"\""]),
        (Some("String::from"), &[text]) => text,
        _ => node.expr().filter(|_| {
            std_method(cx, node).is_some_and(|name| listed("to_string to_owned", name))
        })?,
    };
    cx.type_is(text, |ty| ty == "&str")
        .then(|| operand(text, Precedence::Postfix))
}

/// Whether what stands in `slot` has to be a `String`.
fn wants_string<'t>(cx: &Context<'t>, slot: Node<'t>) -> bool {
    let is_string = |ty: Option<Node<'t>>| {
        ty.and_then(|ty| cx.declared(ty))
            .is_some_and(|ty| ty == "String")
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
                && holder
                    .expr()
                    .is_some_and(|target| target != slot && cx.type_is(target, |ty| ty == "String"))
        }
        RETURN_EXPR => is_string(
            crate::rust::analysis::effects::jump_target(holder).and_then(Node::return_type),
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
    let ty = cx.type_of(receiver).unwrap_or_default();
    let renamed = |name: &str| {
        Some(Edit::replace(call.name()?, code![name])).filter(|_| cx.methods_named(name).is_empty())
    };
    let holds_primitives = element(&ty).is_some_and(is_primitive);
    match (name, &call.arguments()[..]) {
        ("clone" | "to_owned", []) if is_primitive(&ty) && call.parent().kind() != REF_EXPR => {
            Some(Edit::replace(call, code![receiver]))
        }
        ("clone" | "to_owned", []) if ty.strip_prefix('&').is_some_and(is_primitive) => Some(
            Edit::expression(call, Precedence::Prefix, code!["*", receiver]),
        ),
        ("to_string" | "to_owned", []) if listed("String &String", &ty) => renamed("clone"),
        ("to_vec" | "to_owned", [])
            if ty.trim_start_matches('&').starts_with("Vec<") && !ty.starts_with("&&") =>
        {
            renamed("clone")
        }
        ("sort_unstable", []) if holds_primitives => renamed("sort"),
        ("as_str" | "as_slice", []) if listed("String Vec", ty.split('<').next()?) => Some(
            Edit::expression(call, Precedence::Prefix, code!["&*", receiver]),
        ),
        ("push_str", &[text])
            if dereferenced(&ty) == "String" && is_place(receiver) && cx.is_quiet() =>
        {
            let target = if ty == "String" {
                code![receiver]
            } else {
                code!["*", receiver]
            };
            let is_statement = matches!(call.parent().kind(), EXPR_STMT | STMT_LIST | MATCH_ARM);
            (is_statement && cx.effects(receiver).commutes_with(&cx.effects(text))
                || is_statement && receiver.kind() == PATH_EXPR)
                .then(|| Edit::replace(call, code![target, "+=", text]))
        }
        ("is_none", [])
            if ty
                .strip_prefix("Option<")
                .and_then(|it| it.strip_suffix('>'))
                .is_some_and(is_primitive) =>
        {
            Some(Edit::expression(
                call,
                Precedence::Compare,
                code![receiver, "==None"],
            ))
        }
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

fn is_iterator<'t>(cx: &Context<'t>, expr: Node<'t>) -> bool {
    expr.without_parentheses().kind() == RANGE_EXPR
        || std_method(cx, expr)
            .is_some_and(|name| listed("iter chars bytes rev enumerate into_iter", name))
}

/// What can stand for `a.iter()` where anything iterable will do.
fn iterated<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Vec<crate::rust::syntax::Token>> {
    let (name, list) = (std_method(cx, call)?, call.expr()?);
    let ty = cx.type_of(list).unwrap_or_default();
    let is_collection = |ty: &str| {
        element(ty).is_some()
            || listed(
                "HashMap HashSet BTreeMap BTreeSet VecDeque",
                dereferenced(ty).split('<').next().unwrap_or_default(),
            )
    };
    let is_owned = !ty.starts_with('&') && is_collection(&ty)
        || list.kind() == ARRAY_EXPR
        || list.std_macro() == Some("vec");
    let is_shared = ty.starts_with('&')
        && !ty.starts_with("&&")
        && !ty.starts_with("&mut")
        && is_collection(&ty);
    match name {
        "into_iter" if cx.tree.edition >= Edition::E2021 && !ty.starts_with("&mut") => {
            Some(code![list])
        }
        "iter" if is_shared => Some(code![list]),
        "iter" if is_owned => Some(code!["&", list]),
        "iter" if ty.starts_with("&mut") && is_collection(&ty) => Some(code!["&*", list]),
        "iter_mut" if is_owned => Some(code!["&mut", list]),
        _ => None,
    }
}

/// `for a in b.iter()` → `for a in&b`, `for&a in&[1,2]` → `for a in[1,2]`
fn iteration<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let (pattern, source) = (node.pattern()?, node.expr()?);
    if let Some(array) = source
        .of(REF_EXPR)
        .and_then(|it| it.expr()?.of(ARRAY_EXPR))
        .filter(|_| !source.has(MUT_KW) && cx.is_quiet())
    {
        let edit = Edit::replace(source, code![array]);
        if let Some(inner) = pattern.of(REF_PAT).and_then(Node::pattern) {
            return Some(edit.and_replace(pattern, code![inner]));
        }
        let is_shown = |path: &Node| {
            path.parent()
                .parent()
                .parent()
                .std_macro()
                .is_some_and(|name| name.contains("print"))
        };
        cx.names()
            .uses(pattern.of(IDENT_PAT)?)
            .filter(|uses| uses.iter().all(is_shown))?;
        return Some(edit.retyping(pattern));
    }
    Some(Edit::replace(source, iterated(cx, source)?))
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
    let [root, name] = crate::rust::names::import_path(branch)[..] else {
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

/// `vec![1,2]` → `[1,2]`, where only what a slice can do is done with it.
fn array_for_vector<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    const SLICE_METHODS: &str = "len iter iter_mut is_empty contains get first last join concat windows chunks \
        sort sort_by sort_by_key sort_unstable reverse swap binary_search to_vec rotate_left rotate_right";
    const MAX_ELEMENTS: u128 = 256;
    let list = call
        .argument_list()
        .filter(|_| call.std_macro() == Some("vec") && cx.is_quiet())?;
    let first = list.expr()?;
    // The stack is small, and `[a;2]` copies where `vec!` clones.
    let is_small = match list.has(SEMICOLON) {
        true => {
            first.kind() == LITERAL && literal::integer(list.exprs().last()?)?.0 <= MAX_ELEMENTS
        }
        false => {
            list.exprs().count() as u128 <= MAX_ELEMENTS && !list.find(SEMICOLON).any(|_| true)
        }
    };
    let is_sliced = |value: Node<'t>| {
        let borrow = value.parent().of(REF_EXPR);
        let holder = borrow.unwrap_or(value).parent();
        match holder.kind() {
            INDEX_EXPR => holder.expr() == Some(value),
            FOR_EXPR => true,
            METHOD_CALL_EXPR => std_method(cx, holder).is_some_and(|name| {
                listed(SLICE_METHODS, name)
                    || name == "into_iter" && cx.tree.edition >= Edition::E2021
            }),
            ARG_LIST if holder.parent().kind() == MACRO_CALL => holder
                .parent()
                .parent()
                .std_macro()
                .is_some_and(|name| name.contains("print")),
            ARG_LIST
                if std_method(cx, holder.parent())
                    .is_some_and(|name| listed("zip chain extend", name)) =>
            {
                true
            }
            ARG_LIST => {
                let position = holder.exprs().position(|it| Some(it) == borrow);
                let parameter = cx
                    .callee(holder.parent())
                    .zip(position)
                    .and_then(|(callee, at)| callee.parameters().get(at)?.ty());
                parameter.is_some_and(|ty| ty.has(SLICE_TYPE))
            }
            _ => false,
        }
    };
    let edit = Edit::replace(call, code!["[", cx.slice(list.inside()), "]"]);
    match call.parent().of(LET_STMT).and_then(Node::split) {
        Some([binding, _]) => (is_small
            && cx
                .names()
                .uses(binding.of(IDENT_PAT)?)?
                .into_iter()
                .all(is_sliced))
        .then(|| edit.retyping(binding)),
        None => (is_small && is_sliced(call)).then_some(edit),
    }
}

/// `a.collect::<Vec<_>>()` → `Vec::from_iter(a)`, `let b:Vec<_>=a.collect()` → `let b=Vec::from_iter(a)`
fn from_iter<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let source = call
        .receiver_of("collect")
        .filter(|_| std_method(cx, call).is_some() && cx.tree.edition >= Edition::E2021)?;
    let annotation = call
        .parent()
        .of(LET_STMT)
        .and_then(Node::ty)
        .filter(|_| !call.has(GENERIC_ARG_LIST));
    let ty = annotation.or_else(|| call.child(GENERIC_ARG_LIST)?.child(TYPE_ARG)?.ty())?;
    let is_bare = ty.find(TYPE_ARG).all(|argument| argument.text() == "_")
        && listed("Vec String", ty.word())
        && cx.names().is_foreign(ty);
    let source = iterated(cx, source).unwrap_or_else(|| code![source.without_parentheses()]);
    let edit = Edit::replace(call, code![ty.word(), "::from_iter(", source, ")"]);
    is_bare.then(|| {
        annotation.into_iter().fold(edit, |edit, ty| {
            edit.and_splice(ty.start() - 1..ty.end(), code![])
        })
    })
}
