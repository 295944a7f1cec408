//! Statements that can go, join or move.

use super::inline_lets::{can_move, path_to};
use super::punctuation::is_place;
use super::record::{Rule, Stage::*, safe};

use crate::lang::rust::edit::{Context, Edit, code, placed, wrapped};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::precedence::{is_block_like, starts_with_block};

pub const RULES: &[Rule] = &[
    safe(
        "dead-code",
        "Drops a statement or an unused binding that has no effect and cannot panic.",
        &[("let a=v.len();let c=n.abs();s.len();u", "n.abs();u")],
        &[
            SameTypes.on(&[LET_STMT], unused_let),
            SameTypes.on(&[EXPR_STMT], idle_statement),
        ],
    ),
    safe(
        "split-lets",
        "Parts a `let` of a tuple, so that each member can be inlined.",
        &[("let(a,c)=(n+1,u*2);a", "let a=n+1;let c=u*2;a")],
        &[SameTypes.on(&[LET_STMT], split_let)],
    ),
    safe(
        "first-elements",
        "Puts what is pushed at once into the `vec!`.",
        &[(
            "let mut a=vec![];a.push(n);a.push(2);a",
            "let mut a=vec![n,2];a",
        )],
        &[SameTypes.on(&[LET_STMT], first_push)],
    ),
    safe(
        "late-lets",
        "Declares a binding where it is first assigned.",
        &[("let a;show(n);a=1;a", "show(n);let a=1;a")],
        &[SameTypes.on(&[LET_STMT], late_let)],
    ),
    safe(
        "hoisted-statements",
        "Moves the statements of an inner block before its statement, if the order cannot be \
         seen.",
        &[("f({show(n);1})", "show(n);f(1)")],
        &[SameTypes.on(&[BLOCK_EXPR], hoist_statements)],
    ),
];

/// `let a=f();` → `f();` or nothing, where `a` is not used.
fn unused_let<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let pattern = statement
        .pattern()
        .filter(|_| !statement.has(ATTR) && !statement.has(LET_ELSE))?;
    let is_unused = |binding: Node| cx.names().uses(binding).is_some_and(|uses| uses.is_empty());
    if !pattern.find(IDENT_PAT).all(is_unused) || pattern.holds(&[MACRO_PAT]) {
        return None;
    }
    let Some(value) = statement.expr() else {
        return Some(Edit::remove(statement));
    };
    if value.kind() == LITERAL
        || cx.is_sound_constant(value)
        || cx.drops_unseen(value) && cx.effects(value).is_idle()
    {
        return Some(Edit::remove(statement));
    }
    // A `let` keeps alive the temporaries that its value borrows.
    let extends_nothing = value.kind() == METHOD_CALL_EXPR
        || cx.is_output(value)
        || value.kind() == CALL_EXPR && !value.holds(&[REF_EXPR, MACRO_EXPR]);
    let drops_alike = pattern.kind() == WILDCARD_PAT && extends_nothing || cx.drops_unseen(value);
    let keeps_type =
        statement.ty().is_none() && (pattern.range().len() < 3) || cx.type_of(value).is_some();
    // A use that has only just gone may be what gave its numbers their type.
    let is_stranded = !cx.is_screened
        && cx.is_adrift(value)
        && cx
            .binding_type(pattern)
            .is_some_and(|ty| !ty.has_default_numbers());
    (drops_alike && keeps_type && !is_stranded && !is_place(value)).then(|| {
        Edit::replace(
            statement,
            code![wrapped(code![value], starts_with_block(value)), ";"],
        )
    })
}

/// `a.len();` → nothing
fn idle_statement<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let expr = statement
        .expr()
        .filter(|_| statement.tokens()[0].kind != POUND)?;
    (cx.drops_unseen(expr) && !expr.holds(&[IMPL]) && cx.effects(expr).is_idle())
        .then(|| Edit::remove(statement))
}

/// `let(a,b)=(c,d);` → `let a=c;let b=d;`, so that each can be inlined. What is left is joined again.
fn split_let<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let [pattern, value] = super::bindings::joinable(cx, statement)?;
    let is_split = pattern.kind() == TUPLE_PAT
        && value.kind() == TUPLE_EXPR
        && pattern.children().count() == value.exprs().count();
    let is_whole = |it: Node| it.kind() == IDENT_PAT && !it.has(REF_KW) && !it.has(AT);
    let is_single = |it: Node| cx.names().uses(it).is_some_and(|uses| uses.len() < 2);
    let may_go = |(binding, value): (Node, Node)| {
        is_single(binding) || !binding.has(MUT_KW) && value.range().len() == 1
    };
    let pairs = || pattern.children().zip(value.exprs());
    (is_split && pattern.children().all(is_whole) && pairs().any(may_go) && cx.drops_unseen(value))
        .then(|| {
            Edit::replace(
                statement,
                pairs()
                    .flat_map(|(binding, value)| code!["let", binding, "=", value, ";"])
                    .collect(),
            )
            .forced()
        })
}

/// `let mut a=vec![];a.push(b);` → `let mut a=vec![b];`
fn first_push<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (binding, value) = (
        statement.pattern()?,
        statement
            .expr()
            .filter(|it| it.std_macro() == Some("vec"))?,
    );
    let next = statement.following().next()?.of(EXPR_STMT)?;
    let call = next.expr().filter(|it| {
        it.is_named("push") && it.start() == next.start() && !cx.program.sees_capacity()
    })?;
    let [element] = call.arguments()[..] else {
        return None;
    };
    let is_own = |path: Node| cx.names().definition(path) == Some(binding);
    let list = value.argument_list().filter(|it| {
        !it.has(SEMICOLON)
            && !it.is_before(&[ELSE_KW])
            && cx.drops_unseen(next)
            && can_move(cx, element)
    })?;
    let comma = if list.expr().is_none()
        || list
            .inside()
            .last()
            .is_some_and(|at| cx.tree.tokens[at].kind == COMMA)
    {
        ""
    } else {
        ","
    };
    (is_own(call.expr()?.of(PATH_EXPR)?)
        && !element.find(PATH_EXPR).any(is_own)
        && cx.methods_named("push").is_empty())
    .then(|| {
        Edit::remove(next)
            .and_insert(list.end() - 1, code![comma, element])
            .claiming(statement.range())
    })
}

/// `let a;b();a=1;` → `b();let a=1;`
fn late_let<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let binding = statement
        .pattern()?
        .of(IDENT_PAT)
        .filter(|_| statement.expr().is_none() && !statement.has(ATTR) && cx.is_quiet())?;
    let first = *cx.names().uses(binding)?.first()?;
    let assignment = first
        .parent()
        .of(BIN_EXPR)
        .filter(|it| it.operator() == EQ && it.start() == first.start())?;
    assignment
        .parent()
        .of(EXPR_STMT)
        .filter(|it| it.parent() == statement.parent())?;
    Some(Edit::remove(statement).and_replace(
        first,
        code![cx.slice(statement.start()..statement.end() - 1)],
    ))
}

/// `let a={b;c};` → `b;let a=c;`, `f({a;b})` → `a;f(b)`
fn hoist_statements<'t>(cx: &Context<'t>, block: Node<'t>) -> Option<Edit> {
    let list = block.plain_block().filter(|_| {
        matches!(
            block.parent().kind(),
            LET_STMT
                | ARG_LIST
                | BIN_EXPR
                | PAREN_EXPR
                | REF_EXPR
                | METHOD_CALL_EXPR
                | RETURN_EXPR
                | RECORD_EXPR_FIELD
                | TUPLE_EXPR
                | ARRAY_EXPR
                | CAST_EXPR
                | PREFIX_EXPR
                | INDEX_EXPR
                | FIELD_EXPR
                | LET_EXPR
        ) || matches!(block.parent().kind(), FOR_EXPR | IF_EXPR | MATCH_EXPR)
            && block.parent().expr() == Some(block)
    })?;
    let tail = list.expr().filter(|tail| {
        tail.start() > list.start() + 1 && !is_place(*tail)
            || tail.start() > list.start() + 1
                && cx
                    .names()
                    .definition(*tail)
                    .is_some_and(|it| block.contains(it))
    })?;
    let home = block
        .ancestors()
        .find(|it| it.parent().kind() == STMT_LIST)
        .filter(|it| !it.is_item() && it.tokens()[0].kind != POUND)?;
    let (before, is_sure) = path_to(home, block);
    let is_own = |binding: Node| {
        cx.names().uses(binding).is_some() || cx.names().definition(binding) != Some(binding)
    };
    if !is_sure
        || block.enclosing(CONST_ARG).is_some()
        || !cx.drops_unseen(block)
        || !can_move(cx, block)
        || !block.find(IDENT_PAT).all(is_own)
    {
        return None;
    }
    let own = cx.effects(block);
    let stays_last = list
        .children()
        .filter(|it| *it != tail)
        .last()
        .is_some_and(|it| it.has(SEMICOLON) || it.expr().is_some_and(is_block_like));
    (stays_last
        && before
            .into_iter()
            .all(|other| own.commutes_with(&cx.effects(other))))
    .then(|| {
        Edit::replace(block, placed(tail, block))
            .and_insert(
                home.start(),
                code![cx.slice(list.start() + 1..tail.start())],
            )
            .claiming(home.range())
    })
}
