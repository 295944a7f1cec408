//! Types, suffixes and casts that the compiler would supply itself.
//! Nearly all are guesses, which stand only if the MIR is the same without them.

use super::bindings::{annotation_to_suffix, suffixed};
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::inference::{OPEN_RESULTS, has_open_type};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Context, Edit, code};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "annotations",
        "Drops a type, if the MIR is the same without it.",
        &[("let a:u8=f(u);a", "let a=f(u);a")],
        &[
            SameMir.on(&[LET_STMT], let_type),
            SameMir.on(&[PARAM], closure_parameter_type),
            SameMir.on(&[RET_TYPE], closure_return_type),
            SameMir.on(&[GENERIC_ARG_LIST], turbofish),
        ],
    ),
    safe(
        "suffixes",
        "Gives a literal a suffix in the place of an annotation.",
        &[("let a:u8=1;!a", "let a=1u8;!a")],
        &[
            SameMir.on(&[LET_STMT], annotation_to_suffix),
            SameMir.on(&[LET_STMT], element_suffix),
            Join.on(&[LET_STMT], annotation_to_suffix),
        ],
    ),
    safe(
        "inferred-parts",
        "Writes `_` for a part of a type, if the MIR is the same.",
        &[(
            "let a:Vec<u8>=s.bytes().collect();a",
            "let a:Vec<_>=s.bytes().collect();a",
        )],
        &[SameMir.on(&[TYPE_ARG, REF_TYPE, ARRAY_TYPE, TUPLE_TYPE], inferred_part)],
    ),
    safe(
        "inferred-literals",
        "Drops a suffix, and writes a byte as a number, if the MIR is the same.",
        &[("[u+1u8,u+b'0']", "[u+1,u+48]")],
        &[SameMir.on(&[LITERAL], literal_type)],
    ),
    safe(
        "needless-casts",
        "Drops a cast to the type that a value has, and writes a literal's as a suffix.",
        &[("[u as u8,1 as u8]", "[u,1u8]")],
        &[SameMir.on(&[CAST_EXPR], needless_cast)],
    ),
    safe(
        "inferred-casts",
        "Writes `as _`, if the MIR is the same.",
        &[("s.repeat(u as usize)", "s.repeat(u as _)")],
        &[SameMir.on(&[CAST_EXPR], inferred_cast)],
    ),
    safe(
        "known-types",
        "Drops an annotation that says the type which the value is known to have.",
        &[("let a:u8=u;a", "let a=u;a")],
        &[
            SameTypes.on(&[LET_STMT], known_type),
            SameTypes.on(&[LET_STMT], slice_type),
            SameTypes.on(&[RET_TYPE], known_result),
        ],
    ),
    safe(
        "turbofish",
        "Moves the type of a binding that is used once into its call, so that it can be \
         inlined.",
        &[("let a:u8=v.iter().sum();a", "let a=v.iter().sum::<u8>();a")],
        &[SameTypes.on(&[LET_STMT, RET_TYPE], to_turbofish)],
    ),
    safe(
        "annotated-lets",
        "Moves a turbofish to the binding.",
        &[(
            "let a=s.parse::<u8>().unwrap();a",
            "let a:u8=s.parse().unwrap();a",
        )],
        &[JoinSameTypes.on(&[LET_STMT], from_turbofish)],
    ),
];

/// Whether the first use of a binding could tell the compiler its type, and need not know it.
fn is_typed_by_use<'t>(cx: &Context<'t>, binding: Node<'t>) -> bool {
    cx.names()
        .uses(binding)
        .and_then(|uses| uses.first().copied())
        .is_some_and(|first| {
            let holder = first.parent();
            matches!(
                holder.kind(),
                STMT_LIST | RECORD_EXPR_FIELD | RETURN_EXPR | RANGE_EXPR
            ) || holder.kind() == ARG_LIST && holder.parent().kind() != MACRO_CALL
                || holder.kind() == BIN_EXPR && holder.operator() == EQ
        })
}

/// Whether anything but its own annotation could give a number its type.
fn has_other_say<'t>(cx: &Context<'t>, binding: Node<'t>) -> bool {
    let is_shown = |path: &Node| {
        path.parent().parent().kind() == MACRO_CALL || path.parent().kind() == CAST_EXPR
    };
    cx.names()
        .uses(binding)
        .is_none_or(|uses| !uses.iter().all(is_shown))
}

/// `let a:u8=f()` → `let a=f()`
fn let_type<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (pattern, ty) = (statement.pattern()?, statement.ty()?);
    let is_hopeless = statement.expr().is_some_and(|value| {
        has_open_type(value) && !is_typed_by_use(cx, pattern)
            || cx.is_constant(value)
                && cx.is_adrift(value)
                && !cx.written(ty).has_default_numbers()
                && !has_other_say(cx, pattern)
    });
    (!is_hopeless).then(|| Edit::delete(pattern.end()..ty.end()).blamed_for(statement))
}

/// `let a:Vec<u8>=vec![1,2]` → `let a=vec![1u8,2]`
fn element_suffix(_: &Context, statement: Node) -> Option<Edit> {
    let (pattern, ty) = (statement.pattern()?, statement.ty()?);
    let numbers: Vec<_> = ty
        .tokens()
        .iter()
        .filter(|token| literal::is_number_type(&token.text))
        .collect();
    let [number_type] = numbers[..] else {
        return None;
    };
    let first = |list: &Node<'_>| list.kind() == ARRAY_EXPR || list.std_macro() == Some("vec");
    let mut value = statement.expr().filter(first)?;
    while first(&value) {
        value = value.argument_list().unwrap_or(value).expr()?;
    }
    Some(
        Edit::delete(pattern.end()..ty.end())
            .and_replace(value, suffixed(value, &number_type.text)?)
            .blamed_for(statement),
    )
}

/// `|a:u8|` → `|a|`
fn closure_parameter_type<'t>(cx: &Context<'t>, parameter: Node<'t>) -> Option<Edit> {
    let closure = parameter.parent().parent().of(CLOSURE_EXPR)?;
    let (pattern, ty) = (parameter.pattern()?, parameter.ty()?);
    // Nothing tells a free-standing closure its types until after its body has been checked.
    let needs_type = |path: &Node| {
        let holder = path.parent();
        matches!(
            holder.kind(),
            METHOD_CALL_EXPR | FIELD_EXPR | INDEX_EXPR | CALL_EXPR | TRY_EXPR
        ) && holder.expr() == Some(*path)
            || holder.kind() == PREFIX_EXPR
    };
    let is_hopeless = closure.parent().kind() == LET_STMT
        && (ty.has(MUT_KW)
            || cx
                .names()
                .uses(pattern)
                .is_some_and(|uses| uses.first().is_some_and(needs_type)));
    (!is_hopeless).then(|| Edit::delete(pattern.end()..ty.end()).blamed_for(parameter))
}

/// `|a|->u8{a}` → `|a|{a}`
fn closure_return_type(_: &Context, node: Node) -> Option<Edit> {
    let closure = node
        .parent()
        .of(CLOSURE_EXPR)
        .filter(|it| !it.holds(&[TRY_EXPR]))?;
    Some(Edit::remove(node).blamed_for(closure))
}

/// `Vec::<u8>::new()` → `Vec::new()`, `a.sum::<u8>()` → `a.sum()`
fn turbofish(_: &Context, list: Node) -> Option<Edit> {
    let call = list
        .parent()
        .of(METHOD_CALL_EXPR)
        .or_else(|| list.enclosing(PATH_EXPR))
        .filter(|_| list.has(COLON2))?;
    let is_unwrapped = |outer: &Node| {
        outer.kind() == TRY_EXPR || outer.is_named("unwrap") || outer.is_named("expect")
    };
    let holder = call.ancestors().find(|outer| !is_unwrapped(outer))?;
    let can_tell = match holder.kind() {
        LET_STMT => holder.ty().is_some(),
        ARG_LIST => holder.parent().kind() != MACRO_CALL,
        METHOD_CALL_EXPR | BIN_EXPR | MATCH_EXPR | LET_EXPR | CAST_EXPR | REF_EXPR | FOR_EXPR
        | INDEX_EXPR => holder.operator() == EQ,
        _ => true,
    };
    let is_open = call.kind() == METHOD_CALL_EXPR && listed(OPEN_RESULTS, call.name()?.word());
    let has_no_other_say = call
        .segments()
        .last()
        .is_some_and(|last| listed("size_of align_of type_name of", last.word()));
    ((can_tell || !is_open) && !has_no_other_say)
        .then(|| Edit::remove(list).blamed_for(list.parent()))
}

/// `let a:Vec<u8>` → `let a:Vec<_>`, `|a:&[u8]|` → `|a:&[_]|`
fn inferred_part(_: &Context, node: Node) -> Option<Edit> {
    let owner = node
        .ancestors()
        .find(|it| it.is_expr() || it.is_item() || it.kind() == LET_STMT)?;
    let inner = node
        .ty()
        .filter(|_| matches!(node.kind(), TYPE_ARG | ARRAY_TYPE))?;
    let is_parsed = owner.tokens().iter().any(|it| &*it.text == "parse")
        && !owner
            .find(GENERIC_ARG_LIST)
            .any(|it| it.parent().is_named("parse"));
    let is_whole_answer = node.parent().has(COLON2) && node.parent().children().count() == 1;
    let is_free =
        matches!(owner.kind(), LET_STMT | METHOD_CALL_EXPR) && !is_parsed && !is_whole_answer;
    is_free.then(|| {
        Edit::replace(inner, code!["_"])
            .blamed_for(owner.pattern().or(owner.name()).unwrap_or(node))
    })
}

/// A number or a byte as bare digits, and the type that it said.
pub fn unsuffixed(node: Node<'_>) -> Option<(String, &str)> {
    let token = node.tokens().first()?;
    Some(match token.kind {
        BYTE => (
            u32::from(literal::text(token)?.chars().next()?).to_string(),
            "u8",
        ),
        _ => match literal::split_suffix(literal::number(node)?) {
            (_, "") => return None,
            (digits, ty @ ("f32" | "f64")) => (literal::spell_float(digits, false)?, ty),
            (digits, ty) => (digits.to_owned(), ty),
        },
    })
}

/// `a+1u8` → `a+1`, `b'0'` → `48`
fn literal_type<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let (bare, ty) = unsuffixed(node)?;
    let holder = node
        .ancestors()
        .find(|it| !matches!(it.kind(), PAREN_EXPR | PREFIX_EXPR))?;
    let is_hopeless = holder.kind() == METHOD_CALL_EXPR
        || !Type::std(ty).has_default_numbers()
            && (holder.kind() == CAST_EXPR
                || holder.kind() == LET_STMT && !has_other_say(cx, holder.pattern()?));
    let binding = node
        .enclosing(LET_STMT)
        .or_else(|| node.enclosing(FOR_EXPR))
        .filter(|it| it.expr().is_some_and(|value| value.contains(node)));
    (!is_hopeless).then(|| {
        Edit::replace(node, code![bare]).blamed_for(binding.and_then(Node::pattern).unwrap_or(node))
    })
}

/// `a as u8` → `a` where it is one, `1 as u8` → `1u8`
fn needless_cast<'t>(cx: &Context<'t>, cast: Node<'t>) -> Option<Edit> {
    let (value, ty) = (cast.expr()?, cx.declared(cast.ty()?)?);
    let is_literal =
        literal::integer(value).is_some_and(|(_, suffix)| suffix.is_empty()) && ty.is_integer();
    let code = if is_literal {
        suffixed(value, ty.std_name())?
    } else {
        code![value]
    };
    (is_literal || cx.type_of(value)? == ty).then(|| Edit::replace(cast, code))
}

/// `f(a as usize)` → `f(a as _)`
fn inferred_cast(_: &Context, cast: Node) -> Option<Edit> {
    let holder = cast.parent();
    let can_tell = match holder.kind() {
        ARG_LIST => {
            holder.parent().kind() != MACRO_CALL
                && !holder.parent().is_named("get")
                && !holder.parent().text().contains("::from(")
        }
        BIN_EXPR => {
            matches!(
                holder.operator(),
                EQ | L_ANGLE | R_ANGLE | LTEQ | GTEQ | EQ2 | NEQ
            ) && holder.expr() != Some(cast)
        }
        RANGE_EXPR => {
            holder.exprs().count() == 2 && holder.exprs().all(|end| end.kind() != LITERAL)
        }
        STMT_LIST => holder.parent().parent().kind() != CLOSURE_EXPR,
        kind => {
            matches!(kind, RECORD_EXPR_FIELD | RETURN_EXPR | CONST) || cast.is_after(&[SEMICOLON])
        }
    };
    let ty = cast.ty().filter(|_| can_tell)?;
    Some(Edit::replace(ty, code!["_"]).blamed_for(cast))
}

/// `let a:u8=b` → `let a=b`, where `b` is one.
fn known_type<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (pattern, ty, value) = (statement.pattern()?, statement.ty()?, statement.expr()?);
    if matches!(&*ty.text(), "&_" | "&mut_")
        && value.kind() == REF_EXPR
        && value.has(MUT_KW) == ty.has(MUT_KW)
    {
        return Some(Edit::delete(pattern.end()..ty.end()));
    }
    let declared = cx.declared(ty)?;
    let is_default = cx.is_constant(value)
        && cx.is_adrift(value)
        && declared.is("i32 f64")
        && !has_other_say(cx, pattern);
    // An annotation makes a `&mut` be borrowed again where it would be moved.
    let is_known = cx.type_of(value).is_some_and(|own| own == declared)
        && (!declared.is_unique() || value.kind() == REF_EXPR);
    (is_known || is_default).then(|| Edit::delete(pattern.end()..ty.end()).blamed_for(statement))
}

/// `|a|->bool{a>1}` → `|a|{a>1}`, where no coercion can make that type.
fn known_result<'t>(cx: &Context<'t>, result: Node<'t>) -> Option<Edit> {
    let closure = result.parent().of(CLOSURE_EXPR)?;
    let declared = cx.declared(result.ty()?)?;
    let is_known = declared.is_primitive()
        && closure.parent().kind() == LET_STMT
        && cx.type_is(closure.expr()?, |ty| *ty == declared);
    let is_open = closure.descendants().any(has_open_type);
    (is_known || declared.is("bool") && !is_open).then(|| Edit::remove(result).blamed_for(closure))
}

/// `let a:&[&str]=&["b"]` → `let a=&["b"]`, where only a slice's methods are called.
fn slice_type<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (pattern, ty, value) = (
        statement.pattern()?,
        statement.ty()?.of(REF_TYPE)?,
        statement.expr()?.of(REF_EXPR)?,
    );
    let wanted = cx.declared(ty.child(SLICE_TYPE)?.ty()?)?;
    let first = value.expr()?.of(ARRAY_EXPR).and_then(Node::expr);
    let is_alike = cx.type_is(value, |own| own.element() == Some(&wanted))
        || first.is_some_and(|it| {
            cx.type_is(it, |own| *own == wanted) || cx.is_constant(it) && wanted.is("i32 f64")
        });
    (is_alike
        && !pattern.has(MUT_KW)
        && ty.has(MUT_KW) == value.has(MUT_KW)
        && super::inline_items::uses_only_slice(cx, pattern))
    .then(|| {
        Edit::delete(pattern.end()..ty.end())
            .retyping(pattern)
            .blamed_for(statement)
    })
}

/// The call in `value` whose turbofish, given or not, is the type of `value`.
fn open_call(value: Node<'_>) -> Option<Node<'_>> {
    let unwrapped = value
        .of(TRY_EXPR)
        .and_then(Node::expr)
        .or(value.receiver_of("unwrap"));
    let names = if unwrapped.is_some() {
        "parse"
    } else {
        "collect sum product"
    };
    unwrapped
        .unwrap_or(value)
        .of(METHOD_CALL_EXPR)
        .filter(|call| call.name().is_some_and(|name| listed(names, name.word())))
}

/// `let a:u8=b.sum();f(a)` → `let a=b.sum::<u8>();f(a)`, which can then be inlined. The same for
/// the result of a closure.
fn to_turbofish<'t>(cx: &Context<'t>, owner: Node<'t>) -> Option<Edit> {
    let ty = owner.ty()?;
    let (value, annotation) = match owner.kind() {
        LET_STMT => {
            cx.names()
                .uses(owner.pattern()?)
                .filter(|uses| uses.len() == 1)?;
            (owner.expr()?, ty.start() - 1..ty.end())
        }
        _ => {
            let closure = owner
                .parent()
                .of(CLOSURE_EXPR)
                .filter(|it| !it.holds(&[RETURN_EXPR, TRY_EXPR]))?;
            (closure.expr()?.plain_block()?.expr()?, owner.range())
        }
    };
    let call =
        open_call(value).filter(|it| !it.has(GENERIC_ARG_LIST) && !it.holds(&[TOKEN_TREE]))?;
    let name = call
        .name()
        .filter(|name| cx.methods_named(name.word()).is_empty())?;
    Some(
        Edit::delete(annotation)
            .and_replace(name, code![name, "::<", ty, ">"])
            .forced(),
    )
}

/// `let a=b.sum::<u8>()` → `let a:u8=b.sum()`
fn from_turbofish<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let [pattern, value] = statement.split()?;
    let call = open_call(value).filter(|it| {
        it.name()
            .is_some_and(|name| cx.methods_named(name.word()).is_empty())
    })?;
    let list = call.child(GENERIC_ARG_LIST)?;
    Some(Edit::remove(list).and_replace(pattern, code![pattern, ":", list.child(TYPE_ARG)?]))
}
