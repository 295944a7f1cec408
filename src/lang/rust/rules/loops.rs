//! Shorter loops.

use super::branches::negation;
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::effects::{jump_target, may_write};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Context, Edit, code, operand};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "loops",
        "Writes `loop` for `while true`, and drops a label that names the innermost loop.",
        &[("'a:while true{if u<99{break 'a}}", "loop{if u<99{break}}")],
        &[
            Tidy.on(&[WHILE_EXPR], while_true),
            Tidy.on(&[LABEL], needless_label),
        ],
    ),
    safe(
        "loop-conditions",
        "Makes a `while` of a `loop` that starts or ends with its test.",
        &[(
            "let mut a=0;loop{if a==u{break}a+=1}a",
            "let mut a=0;while a!=u{a+=1}a",
        )],
        &[
            SameTypes.on(&[LOOP_EXPR], loop_to_while),
            SameTypes.on(&[LOOP_EXPR], loop_to_while_let),
        ],
    ),
    safe(
        "counted-loops",
        "Makes a `for` of a `while` that counts by one to a bound that stays fixed.",
        &[(
            "let mut a=u;while a<9{show(a);a+=1}",
            "for a in u..9{show(a);}",
        )],
        &[SameTypes.on(&[WHILE_EXPR], while_to_for)],
    ),
    safe(
        "for-each",
        "Makes a `for` of `for_each`, if its closure never returns early.",
        &[(
            "v.iter().for_each(|a|show(a));",
            "for a in v.iter(){show(a)};",
        )],
        &[SameTypes.on(&[METHOD_CALL_EXPR], for_each)],
    ),
];

/// `loop{match a{Some(b)=>c,_=>break}}` → `while let Some(b)=a{c}`
fn loop_to_while_let<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let inner = node.child(BLOCK_EXPR)?.only_expr()?;
    let (pattern, value, body, exit) = match inner.kind() {
        MATCH_EXPR => {
            let [first, second] = inner.child(MATCH_ARM_LIST)?.split()?;
            let ([pattern, body], [_, exit]) = (first.split()?, second.split()?);
            (pattern, inner.expr()?, body, exit)
        }
        _ => {
            let [condition, body, exit] = inner.of(IF_EXPR)?.split()?;
            let [pattern, value] = condition.of(LET_EXPR)?.split()?;
            (pattern, value, body, exit.only_expr()?)
        }
    };
    let body = if body.plain_block().is_some() {
        code![body]
    } else {
        code!["{", body, "}"]
    };
    (exit.text() == "break" && cx.drops_unseen(value) && !value.holds(&[BREAK_EXPR, CONTINUE_EXPR]))
        .then_some(Edit::splice(
            node.child(LOOP_KW)?.start()..node.end(),
            code![
                "while let",
                pattern,
                "=",
                operand(value, Precedence::Compare),
                body
            ],
        ))
}

/// `let mut a=0;while a<b{c;a+=1}` → `for a in 0..b{c}`
fn while_to_for<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [condition, body] = node
        .split()
        .filter(|_| cx.is_quiet() && !cx.program.overloads_operators)?;
    let [counter, end] = condition
        .operands()
        .filter(|_| condition.operator() == L_ANGLE)?;
    let binding = cx.names().definition(counter.of(PATH_EXPR)?)?;
    let [_, start] = binding.parent().of(LET_STMT)?.split()?;
    let list = body.plain_block()?;
    let last = list.children().last()?;
    let step = last
        .of(EXPR_STMT)
        .map_or(Some(last), Node::expr)
        .filter(|it| it.text() == format!("{}+=1", counter.word()))?;
    let is_read_inside = |path: Node| {
        node.contains(path)
            && (step.contains(path) || !may_write(path, true))
            && !end.contains(path)
    };
    let (bound, inside) = (cx.effects(end), cx.effects(body));
    let is_counted = cx.names().uses(binding)?.into_iter().all(is_read_inside)
        && node.parent().of(EXPR_STMT).unwrap_or(node).parent() == binding.parent().parent()
        && (literal::integer(start).is_some()
            || binding.parent().following().next()?.contains(node))
        && cx.type_is(counter, Type::is_integer)
        && bound.is_pure()
        && !bound.reads.iter().any(|it| inside.writes.contains(it))
        && !inside.is_opaque
        && !body
            .find(CONTINUE_EXPR)
            .any(|jump| jump_target(jump) == Some(node));
    let range = code![
        operand(start, Precedence::Or),
        "..",
        operand(end, Precedence::Or)
    ];
    is_counted.then(|| {
        Edit::remove(binding.parent()).and_replace(
            node,
            code![
                "for",
                counter,
                "in",
                range,
                cx.slice(list.start()..last.start()),
                "}"
            ],
        )
    })
}

/// `a.iter().for_each(|b|c)` → `for b in a.iter(){c}`
fn for_each<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let [closure] = call.arguments()[..] else {
        return None;
    };
    let is_plain = call.is_named("for_each")
        && cx.methods_named("for_each").is_empty()
        && closure.kind() == CLOSURE_EXPR
        && !closure.has(MOVE_KW);
    let [parameter] = closure.parameters()[..] else {
        return None;
    };
    let body = closure.expr().filter(|it| {
        is_plain
            && !it.holds(&[RETURN_EXPR, TOKEN_TREE])
            && !parameter.has(COLON)
            && cx.drops_unseen(call)
    })?;
    let body = if body.plain_block().is_some() {
        code![body]
    } else {
        code!["{", body, "}"]
    };
    matches!(call.parent().kind(), EXPR_STMT | STMT_LIST).then_some(Edit::replace(
        call,
        code![
            "for",
            parameter,
            "in",
            operand(call.expr()?, Precedence::Open),
            body
        ],
    ))
}

/// `while true{}` → `loop{}`
fn while_true(_: &Context, node: Node) -> Option<Edit> {
    let condition = node
        .expr()
        .filter(|it| matches!(&*it.text(), "true" | "1>0" | "0<1"))?;
    Some(Edit::splice(
        condition.start() - 1..condition.end(),
        code!["loop"],
    ))
}

/// `'a:loop{break 'a}` → `loop{break}`
fn needless_label(cx: &Context, label: Node) -> Option<Edit> {
    let owner = label.parent();
    let symbol = cx
        .names()
        .symbol(label.child(LIFETIME)?)
        .filter(|it| !cx.names().is_hidden_from_us(&it.name))?;
    let is_direct = |name: &Node| {
        let is_breakable =
            |it: &Node| matches!(it.kind(), LOOP_EXPR | WHILE_EXPR | FOR_EXPR) || it.has(LABEL);
        owner.kind() != BLOCK_EXPR
            && name.ancestors().find(is_breakable) == Some(owner)
            && owner
                .exprs()
                .last()
                .is_some_and(|body| body.contains(*name))
            && !name.is_before(&[LIFETIME_IDENT])
    };
    let uses = symbol.tokens[1..].iter().map(|&at| cx.tree.leaf(at));
    let edit = uses
        .clone()
        .filter(is_direct)
        .fold(Edit::default(), Edit::and_remove);
    Some(if uses.clone().all(|name| is_direct(&name)) {
        edit.and_remove(label)
    } else {
        edit
    })
}

/// `loop{if a{break}b}` → `while!a{b}`, `loop{a;if b{break}}` → `while{a;!b}{}`
fn loop_to_while<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let list = node.child(BLOCK_EXPR)?.plain_block()?;
    let exit = |statement: Node<'t>| {
        let [condition, then] = statement
            .of(EXPR_STMT)
            .map_or(Some(statement), Node::expr)?
            .of(IF_EXPR)?
            .split()?;
        (then.only_expr()?.text() == "break"
            && !condition.holds(&[BREAK_EXPR, CONTINUE_EXPR, TOKEN_TREE]))
        .then_some(())?;
        Some(negation(cx, condition)?.0)
    };
    let keyword = node
        .child(LOOP_KW)
        .filter(|_| !list.children().any(Node::is_item))?;
    let (first, last) = (list.children().next()?, list.children().last()?);
    let code = if let Some(condition) = exit(first) {
        code!["while", condition, "{", cx.slice(first.end()..list.end())]
    } else {
        let has_one_jump = list
            .descendants()
            .filter(|it| matches!(it.kind(), BREAK_EXPR | CONTINUE_EXPR | TOKEN_TREE))
            .count()
            == 1;
        let condition = exit(last).filter(|_| has_one_jump && cx.drops_unseen(last))?;
        code![
            "while",
            cx.slice(list.start()..last.start()),
            condition,
            "}{}"
        ]
    };
    Some(Edit::splice(keyword.start()..node.end(), code))
}
