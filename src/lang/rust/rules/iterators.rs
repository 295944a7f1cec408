//! Shorter ways to walk and to build collections.

use super::idioms::{is_largest, std_method};
use super::record::{Rule, Stage::*, bold, safe};
use crate::lang::rust::Edition;
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Context, Edit, code};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "ranges",
        "Writes the shortest range that gives the same numbers.",
        &[(
            "for a in 1..=2{show(&s[0..a])}",
            "for a in 1..3{show(&s[..a])}",
        )],
        &[SameTypes.on(&[RANGE_EXPR], range)],
    ),
    safe(
        "iteration",
        "Walks a collection without `.iter()`, and counts with `zip`.",
        &[("for a in v.iter(){show(a)}", "for a in&v{show(a)}")],
        &[
            SameTypes.on(&[FOR_EXPR], iteration),
            SameTypes.on(&[METHOD_CALL_EXPR], counted_by_zip),
        ],
    ),
    safe(
        "arrays",
        "Writes an array for a small `vec!` that is only used as a slice.",
        &[(
            "let a=vec![n,2];(a[0],a.len())",
            "let a=[n,2];(a[0],a.len())",
        )],
        &[SameTypes.on(&[MACRO_EXPR], array_for_vector)],
    ),
    bold(
        "large-arrays",
        "Writes an array for any `vec!` of a fixed length that never grows; wrong if the stack is too small.",
        &[(
            "let a=vec![vec![n;300];2];a[1][2]",
            "let a=[[n;300];2];a[1][2]",
        )],
        &[Compiles.on(&[MACRO_EXPR], large_array)],
    ),
    safe(
        "from-iter",
        "Writes `from_iter` for `collect` with a type.",
        &[(
            "let a:Vec<_>=s.bytes().collect();a",
            "let a=Vec::from_iter(s.bytes());a",
        )],
        &[JoinSameTypes.on(&[METHOD_CALL_EXPR], from_iter)],
    ),
];

/// What a vector and an array do only as slices.
pub const SLICE_METHODS: &str = "len iter iter_mut is_empty contains get first last join concat windows \
    chunks sort sort_by sort_by_key sort_unstable reverse swap binary_search to_vec rotate_left \
    rotate_right split_at split_at_mut get_mut fill";

/// What can stand for `a.iter()` where anything iterable will do.
pub fn iterated<'t>(
    cx: &Context<'t>,
    call: Node<'t>,
) -> Option<Vec<crate::lang::rust::syntax::Token>> {
    let (name, list) = (std_method(cx, call)?, call.expr()?);
    let ty = cx.type_of(list).unwrap_or(Type::Opaque(Vec::new()));
    let is_collection = |ty: &Type| {
        !ty.is_reference() && ty.element().is_some()
            || ty.is("HashMap HashSet BTreeMap BTreeSet VecDeque")
    };
    let is_owned =
        is_collection(&ty) || list.kind() == ARRAY_EXPR || list.std_macro() == Some("vec");
    let is_shared = ty.lent().is_some_and(is_collection);
    match name {
        "into_iter" if cx.tree.edition >= Edition::E2021 && !ty.is_unique() => Some(code![list]),
        "iter" if is_shared => Some(code![list]),
        "iter" if is_owned => Some(code!["&", list]),
        "iter" if ty.target().is_some_and(is_collection) => Some(code!["&*", list]),
        "iter_mut" if is_owned => Some(code!["&mut", list]),
        _ => None,
    }
}

pub fn is_iterator<'t>(cx: &Context<'t>, expr: Node<'t>) -> bool {
    expr.without_parentheses().kind() == RANGE_EXPR
        || std_method(cx, expr)
            .is_some_and(|name| listed("iter chars bytes rev enumerate into_iter step_by windows chunks split split_whitespace", name)
        || listed("map filter take skip zip", name) && expr.expr().is_some_and(|it| is_iterator(cx, it)))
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

/// `for(a,b)in c.iter().enumerate()` → `for(a,b)in(0usize..).zip(&c)`, whose suffix can often go.
fn counted_by_zip<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let source = call
        .receiver_of("enumerate")
        .filter(|_| call.parent().kind() == FOR_EXPR && std_method(cx, call).is_some())?;
    let list = iterated(cx, source).filter(|_| cx.methods_named("zip").is_empty())?;
    Some(Edit::replace(call, code!["(0usize..).zip(", list, ")"]))
}

/// `vec![1,2]` → `[1,2]`, where only what a slice can do is done with it.
fn array_for_vector<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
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

/// `vec![a;999]` → `[a;999]`
fn large_array<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let list = call
        .argument_list()
        .filter(|it| call.std_macro() == Some("vec") && it.has(SEMICOLON))?;
    let [element, length] = list.split()?;
    let is_copied = !element.holds(&[CALL_EXPR])
        && !element.find(MACRO_EXPR).any(|it| it.arguments().len() != 2);
    let statement = call.enclosing(LET_STMT).filter(|it| it.ty().is_none())?;
    let grows = |path: &Node| {
        let name = std_method(cx, path.parent());
        name.is_some_and(|name| !listed(SLICE_METHODS, name) && name != "clone")
    };
    let uses = cx.names().uses(statement.pattern()?)?;
    (is_copied && cx.is_constant(length) && !uses.iter().any(grows)).then(|| {
        let edit = Edit::splice(call.start()..list.start() + 1, code!["["]);
        edit.and_splice(call.end() - 1..call.end(), code!["]"])
            .blamed_for_all(&uses)
    })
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

/// `for a in 1..=5` → `for a in 1..6`, `a[0..b]` → `a[..b]`, `for a in 0..b+1` → `for a in 0..=b`
fn range<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [start, end] = node.split()?;
    let holder = node.ancestors().find(|it| it.kind() != PAREN_EXPR)?;
    if holder.kind() == INDEX_EXPR && !cx.program.overloads_operators {
        return (start.text() == "0").then(|| Edit::remove(start));
    }
    let is_walked = holder.kind() == FOR_EXPR || std_method(cx, holder).is_some_and(|name| listed("map filter rev step_by fold sum product collect all any flat_map filter_map for_each find zip", name));
    // An adapter's `Debug` shows its range.
    let whole = holder
        .ancestors()
        .take_while(|it| it.kind() == METHOD_CALL_EXPR)
        .last()
        .unwrap_or(holder);
    let is_walked = is_walked
        && !(cx.program.prints_debug
            && std_method(cx, whole).is_some_and(|name| {
                !listed("fold sum product collect all any for_each find count", name)
            })
            && whole.parent().kind() != FOR_EXPR);
    let (value, suffix) = literal::integer(end)
        .filter(|(value, _)| is_walked && node.operator() == DOT2EQ && !is_largest(*value))?;
    Some(Edit::replace(
        node,
        code![start, "..", format!("{}{suffix}", value + 1)],
    ))
}
