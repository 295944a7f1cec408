//! Commas, semicolons, brackets and braces that can go.

use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::edit::{Context, Edit, code};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::{self, is_block_like};
use crate::lang::rust::syntax::{Node, macros};

pub const RULES: &[Rule] = &[
    safe(
        "field-shorthand",
        "Names a field once where its value has the same name.",
        &[(
            "struct A{n:i32,c:u8}A{n:n,c:u}.n",
            "struct A{n:i32,c:u8}A{n,c:u}.n",
        )],
        &[
            Open.on(&[RECORD_EXPR_FIELD, RECORD_PAT_FIELD], spell_out_field),
            Close.on(&[RECORD_EXPR_FIELD, RECORD_PAT_FIELD], field_shorthand),
        ],
    ),
    safe(
        "macro-braces",
        "Calls a standard macro with braces, which need no semicolon.",
        &[(r#"print!("a");n"#, r#"print!{"a"}n"#)],
        &[
            Open.on(&[MACRO_EXPR], macro_with_parentheses),
            Close.on(&[MACRO_EXPR], macro_with_braces),
        ],
    ),
    safe(
        "separators",
        "Drops needless commas and pipes, and a semicolon after what is surely `()`.",
        &[(
            "match n{1=>{},2=>show(b),_=>show(u),}",
            "match n{1=>{}2=>show(b),_=>show(u)}",
        )],
        &[
            Tidy.on(&[COMMA], needless_comma),
            Tidy.on(&[SEMICOLON], needless_semicolon),
            Tidy.on(&[PIPE], leading_pipe),
        ],
    ),
    safe(
        "parentheses",
        "Drops parentheses that precedence makes needless.",
        &[("(n*2)+(n)", "n*2+n")],
        &[
            Tidy.on(&[PAREN_EXPR], parentheses),
            Tidy.on(&[PAREN_PAT, PAREN_TYPE], other_parentheses),
        ],
    ),
    safe(
        "braces",
        "Drops braces that only group, where no drop can be seen to move.",
        &[("match n{1=>{u}_=>{2}}", "match n{1=>u,_=>2}")],
        &[
            Tidy.on(&[BLOCK_EXPR], braces),
            Tidy.on(&[BLOCK_EXPR], braces_of_statement),
            Tidy.on(&[MATCH_ARM], unit_arm),
        ],
    ),
    safe(
        "empty-syntax",
        "Drops `->()`, `<>`, an empty `where` and a last `()`.",
        &[(
            "fn main<>()->()where{show(num());()}",
            "fn main(){show(num());}",
        )],
        &[
            Tidy.on(
                &[RET_TYPE, GENERIC_PARAM_LIST, WHERE_CLAUSE, ABI],
                empty_syntax,
            ),
            Tidy.on(&[TUPLE_EXPR], unit_tail),
        ],
    ),
];

/// `P{x}` → `P{x:x}`
fn spell_out_field(_: &Context, field: Node) -> Option<Edit> {
    let value = field
        .children()
        .find(|it| matches!(it.kind(), PATH_EXPR | IDENT_PAT))?;
    let name = value.tokens().last().filter(|_| !field.has(COLON))?;
    let mut own = name.clone();
    // The field and the binding are renamed apart, so each needs a place of its own.
    own.origin += 1;
    Some(Edit::replace(value, code![own, ":", value]).forced())
}

/// `P{x:x}` → `P{x}`
fn field_shorthand(_: &Context, field: Node) -> Option<Edit> {
    let (name, value) = (field.name()?, field.children().last()?);
    let is_bare = match value.kind() {
        PATH_EXPR => value.range().len() == 1,
        kind => kind == IDENT_PAT && !value.has(AT),
    };
    (is_bare && value.tokens().last()?.name() == name.word())
        .then(|| Edit::delete(name.start()..value.start()))
}

/// `print!{"a"}b()` → `print!("a");b()`
fn macro_with_parentheses(_: &Context, call: Node) -> Option<Edit> {
    let list = call
        .argument_list()
        .filter(|list| list.operator() == L_CURLY)?;
    let needs_semicolon = call.parent().kind() == EXPR_STMT && !call.parent().has(SEMICOLON);
    let close = if needs_semicolon { ");" } else { ")" };
    let edit = Edit::splice(list.start()..list.start() + 1, code!["("]);
    Some(
        edit.and_splice(list.end() - 1..list.end(), code![close])
            .forced(),
    )
}

/// `print!("a");b()` → `print!{"a"}b()`
fn macro_with_braces(_: &Context, call: Node) -> Option<Edit> {
    call.std_macro()
        .filter(|name| name.contains("print") || macros::is_panicking(name))?;
    let statement = call
        .parent()
        .of(EXPR_STMT)
        .filter(|it| it.has(SEMICOLON) && !it.is_before(&[DOT2, DOT2EQ, R_CURLY]))?;
    let list = call.argument_list()?;
    let edit = Edit::splice(list.start()..list.start() + 1, code!["{"]);
    Some(edit.and_splice(list.end() - 1..statement.end(), code!["}"]))
}

/// `f(a,)` → `f(a)`, `a=>{},b=>` → `a=>{}b=>`
fn needless_comma(_: &Context, comma: Node) -> Option<Edit> {
    let list = comma.parent();
    let is_last = comma.is_before(&[R_PAREN, R_BRACK, R_CURLY]) || comma.end() + 1 == list.end();
    let is_needless = match list.kind() {
        TOKEN_TREE => {
            is_last
                && comma
                    .enclosing(ATTR)
                    .is_some_and(|it| it.attribute_name() == "derive")
        }
        TUPLE_EXPR | TUPLE_PAT | TUPLE_TYPE => is_last && list.children().count() > 1,
        MATCH_ARM => {
            // Two edits must not each leave it to the other to end the arm.
            let body = list.expr()?;
            let is_ended = is_block_like(body) && !comma.is_before(&[DOT2, DOT2EQ]);
            let edit = Edit::remove(comma);
            return if comma.is_before(&[R_CURLY]) {
                Some(edit)
            } else {
                is_ended.then(|| edit.claiming(body.start()..body.start() + 1))
            };
        }
        WHERE_CLAUSE => comma.end() == list.end(),
        _ => is_last && comma.is_before(&[R_PAREN, R_BRACK, R_CURLY, R_ANGLE, PIPE]),
    };
    is_needless.then(|| Edit::remove(comma))
}

/// The temporaries of a block's last expression outlive its bindings. Whether that can't show.
pub fn may_be_tail<'t>(cx: &Context<'t>, expr: Node<'t>) -> bool {
    let head = match expr.kind() {
        FOR_EXPR | LOOP_EXPR | WHILE_EXPR => return true,
        MACRO_EXPR
            if expr
                .std_macro()
                .is_some_and(|name| name.contains("print") || name == "assert") =>
        {
            return true;
        }
        IF_EXPR if !expr.holds(&[LET_EXPR]) => return true,
        MATCH_EXPR => expr.expr().unwrap_or(expr),
        _ => expr,
    };
    let makes_values = head.holds(&[CALL_EXPR, METHOD_CALL_EXPR, RECORD_EXPR, MACRO_EXPR]);
    cx.drops_unseen(expr) || !makes_values && !cx.program.mentions("Drop")
}

/// `{a=1;}` → `{a=1}`, `for a in b{};c` → `for a in b{}c`, `a;;` → `a;`
fn needless_semicolon<'t>(cx: &Context<'t>, semicolon: Node<'t>) -> Option<Edit> {
    let statement = semicolon.parent();
    let is_needless = match statement.kind() {
        STMT_LIST => true,
        TOKEN_TREE => {
            statement.parent().kind() == MACRO_RULES && semicolon.end() + 1 == statement.end()
        }
        EXPR_STMT => {
            let expr = statement.expr()?;
            let is_last = semicolon.is_before(&[R_CURLY]);
            let fits = if is_last {
                may_be_tail(cx, expr) && !follows_jump(statement)
            } else {
                is_block_like(expr) && !semicolon.is_before(&[DOT2, DOT2EQ])
            };
            let has_cfg = statement.tokens()[0].kind == POUND;
            let edges = [expr.start()..expr.start() + 1, expr.end() - 1..expr.end()];
            return (fits && !has_cfg && cx.is_unit(expr)).then(|| {
                edges
                    .into_iter()
                    .fold(Edit::remove(semicolon), Edit::claiming)
            });
        }
        _ => false,
    };
    is_needless.then(|| Edit::remove(semicolon))
}

/// Code that cannot be reached lets its block have any type, as long as it has no value.
fn follows_jump(statement: Node) -> bool {
    statement
        .parent()
        .children()
        .take_while(|&it| it != statement)
        .filter_map(|it| it.of(EXPR_STMT)?.expr())
        .any(|expr| {
            matches!(expr.kind(), RETURN_EXPR | BREAK_EXPR | CONTINUE_EXPR)
                || expr
                    .std_macro()
                    .is_some_and(|name| macros::is_panicking(name) && !name.contains("assert"))
        })
}

/// `|a|b=>` → `a|b=>`
fn leading_pipe(_: &Context, pipe: Node) -> Option<Edit> {
    pipe.parent()
        .of(OR_PAT)
        .filter(|it| it.start() == pipe.start())
        .map(|_| Edit::remove(pipe))
}

/// `(a*b)+c` → `a*b+c`
fn parentheses(_: &Context, outer: Node) -> Option<Edit> {
    let inner = outer
        .expr()
        .filter(|&inner| precedence::fits(inner, outer))?;
    Some(unwrap(outer, inner))
}

/// Takes away what is around `inner`, and leaves its inside free for other edits.
fn unwrap(outer: Node, inner: Node) -> Edit {
    let edit =
        Edit::delete(outer.start()..inner.start()).and_splice(inner.end()..outer.end(), code![]);
    let edit = edit
        .claiming(inner.start()..inner.start() + 1)
        .claiming(inner.end() - 1..inner.end());
    inner
        .parts()
        .filter(|part| part.is_leaf())
        .fold(edit, |edit, leaf| edit.claiming(leaf.range()))
}

/// `(Some(a))=>` → `Some(a)=>`, `a:(u8)` → `a:u8`
fn other_parentheses(_: &Context, outer: Node) -> Option<Edit> {
    let [inner] = outer.split()?;
    let is_whole = matches!(
        outer.parent().kind(),
        MATCH_ARM | LET_EXPR | TUPLE_PAT | TUPLE_STRUCT_PAT | TYPE_ARG
    );
    let is_atom = matches!(
        inner.kind(),
        PATH_PAT | TUPLE_STRUCT_PAT | TUPLE_PAT | WILDCARD_PAT | TUPLE_TYPE | ARRAY_TYPE
    ) || inner.range().len() == 1 && !outer.is_before(&[L_ANGLE, SHL]);
    (is_whole && inner.kind() != REST_PAT || is_atom).then(|| unwrap(outer, inner))
}

pub fn is_place(expr: Node) -> bool {
    match expr.kind() {
        PATH_EXPR | FIELD_EXPR | INDEX_EXPR => true,
        PAREN_EXPR => expr.expr().is_some_and(is_place),
        PREFIX_EXPR => expr.operator() == STAR,
        MACRO_EXPR => expr.std_macro().is_none(),
        _ => false,
    }
}

/// `|a|{a+1}` → `|a|a+1`, `a=>{b}` → `a=>b`, `else{if a{}}` → `else if a{}`
fn braces<'t>(cx: &Context<'t>, block: Node<'t>) -> Option<Edit> {
    let inner = block.only_expr()?;
    let parent = block.parent();
    // From 2024 the temporaries of a block's value end with the block.
    let drops_alike =
        || cx.tree.edition < crate::lang::rust::Edition::E2024 || may_be_tail(cx, inner);
    let is_free = match parent.kind() {
        _ if inner.kind() == MACRO_EXPR && inner.std_macro().is_none() => false,
        IF_EXPR | WHILE_EXPR if parent.expr() == Some(block) => true,
        FOR_EXPR if parent.expr() == Some(block) => drops_alike() && !is_place(inner),
        IF_EXPR => {
            return (block.is_after(&[ELSE_KW]) && inner.kind() == IF_EXPR)
                .then(|| unwrap(block, inner));
        }
        MATCH_ARM => {
            let needs_comma = !is_block_like(inner) && !block.is_before(&[COMMA, R_CURLY]);
            let mut edit = unwrap(block, inner).claiming(block.end()..block.end() + 1);
            edit.changes[1]
                .1
                .extend(if needs_comma { code![","] } else { code![] });
            return (!precedence::starts_with_block(inner)).then_some(edit);
        }
        CLOSURE_EXPR => !parent.has(RET_TYPE),
        FN | LOOP_EXPR | WHILE_EXPR | FOR_EXPR | LET_ELSE | CONST_ARG | CONST_BLOCK_PAT => false,
        // Braces make a copy of a place.
        STMT_LIST | RETURN_EXPR | RECORD_EXPR_FIELD => drops_alike(),
        LET_STMT => {
            drops_alike()
                && (!is_place(inner)
                    || parent
                        .pattern()
                        .is_some_and(|it| it.kind() == IDENT_PAT && !it.has(REF_KW)))
        }
        EXPR_STMT => is_block_like(inner) || parent.has(SEMICOLON) && !is_place(inner),
        _ => drops_alike() && !is_place(inner),
    };
    (is_free && precedence::fits(inner, block)).then(|| unwrap(block, inner))
}

/// `{a;b}c` → `a;b;c`, where the block declares nothing or its names are all its own.
fn braces_of_statement<'t>(cx: &Context<'t>, block: Node<'t>) -> Option<Edit> {
    let list = block.plain_block()?;
    let outer = match block.parent().kind() {
        EXPR_STMT => block.parent(),
        STMT_LIST => block,
        _ => return None,
    };
    let declares = |node: &Node| node.kind() == LET_STMT;
    let is_own = |binding: Node| cx.names().uses(binding).is_some();
    // The bindings of a last block are the first to be dropped in any case.
    let is_last = outer.is_before(&[R_CURLY]);
    let lets: Vec<Node> = list.children().filter(declares).collect();
    let is_hidden = |statement: Node| statement.is_item() || statement.holds(&[TOKEN_TREE]);
    if list.children().any(is_hidden)
        || !lets.is_empty() && !is_last && !cx.drops_unseen(block)
        || !lets
            .iter()
            .flat_map(|it| it.pattern())
            .flat_map(|it| it.find(IDENT_PAT))
            .all(is_own)
        || list.expr().is_some_and(|tail| !may_be_tail(cx, tail))
        || outer.start() != block.start()
    {
        return None;
    }
    let ends_itself =
        |tail: Node| is_block_like(tail) && outer == block.parent() && !outer.has(SEMICOLON);
    let needs_semicolon = outer != block && list.expr().is_some_and(|tail| !ends_itself(tail));
    let close = if needs_semicolon { code![";"] } else { code![] };
    let edit = Edit::delete(block.start()..block.start() + 1)
        .and_splice(block.end() - 1..outer.end(), close);
    Some(edit.claiming(outer.start()..outer.end() + 1))
}

/// `a=>(),b=>` → `a=>{}b=>`
fn unit_arm(_: &Context, arm: Node) -> Option<Edit> {
    let unit = arm
        .expr()
        .filter(|body| body.kind() == TUPLE_EXPR && body.expr().is_none())?;
    (!arm.is_before(&[DOT2, DOT2EQ])).then(|| Edit::splice(unit.start()..arm.end(), code!["{}"]))
}

/// `fn f<>()->()where{}` → `fn f(){}`, `extern "C"` → `extern`
fn empty_syntax(_: &Context, node: Node) -> Option<Edit> {
    let is_empty = match node.kind() {
        RET_TYPE => node.text() == "->()" && node.parent().kind() != CLOSURE_EXPR,
        ABI => return (node.text() == "extern\"C\"").then(|| Edit::replace(node, code!["extern"])),
        _ => node.children().next().is_none() && node.parent().kind() != FOR_BINDER,
    };
    is_empty.then(|| Edit::remove(node))
}

/// `{a;()}` → `{a;}`, `return()` → `return`
fn unit_tail(_: &Context, unit: Node) -> Option<Edit> {
    let is_needless = match unit.parent().kind() {
        STMT_LIST => {
            let last = unit.parent().children().take_while(|it| *it != unit).last();
            let is_loop = |it: Node| matches!(it.kind(), FOR_EXPR | WHILE_EXPR);
            unit.is_after(&[L_CURLY, SEMICOLON]) || last.and_then(Node::expr).is_some_and(is_loop)
        }
        kind => kind == RETURN_EXPR && unit.is_before(&[SEMICOLON, COMMA, R_CURLY]),
    };
    (is_needless && unit.expr().is_none())
        .then(|| Edit::remove(unit).claiming(unit.start() - 1..unit.start()))
}
