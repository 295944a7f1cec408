//! Shorter control flow.

use super::idioms::std_method;
use super::punctuation::may_be_tail;
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::effects::jump_target;
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Code, Context, Edit, code, operand, wrapped};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::{self, Precedence};
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "tail-jumps",
        "Drops a `return` or `continue` that skips nothing.",
        &[("if b{return 1;}else{return 2}", "if b{1}else{2}")],
        &[Tidy.on(&[RETURN_EXPR, CONTINUE_EXPR], tail_jump)],
    ),
    safe(
        "branches",
        "Joins nested `if`s, and drops an empty `else`.",
        &[(
            "if b||n>0{if u>1{show(n)}}else{}",
            "if(b||n>0)&&u>1{show(n)}",
        )],
        &[
            Tidy.on(&[IF_EXPR], empty_else),
            Tidy.on(&[IF_EXPR], nested_if),
        ],
    ),
    safe(
        "guard-clauses",
        "Makes a branch of what follows an early `return` or `continue`.",
        &[
            ("if b{return 1}2", "if b{1}else{2}"),
            (
                "for a in v{if a==u{continue}show(a)}",
                "for a in v{if a!=u{show(a)}}",
            ),
        ],
        &[SameTypes.on(&[IF_EXPR], guard_clause)],
    ),
    safe(
        "returns-as-breaks",
        "Writes `break` for a `return` from a last loop, so that its function can be inlined.",
        &[("loop{if u<99{return n}}", "loop{if u<99{break n}}")],
        &[SameTypes.on(&[RETURN_EXPR], return_to_break)],
    ),
    safe(
        "conditions",
        "Writes logic for an `if` of truths, and turns a condition round where that is shorter.",
        &[
            (
                "[if b{true}else{n>0},if b{false}else{true},!(n==1)]",
                "[b||n>0,!b,n!=1]",
            ),
            ("if n>=1{u}else{2}", "if n<1{2}else{u}"),
        ],
        &[
            SameTypes.on(&[IF_EXPR], boolean_if),
            SameTypes.on(&[IF_EXPR], swap_branches),
            SameTypes.on(&[IF_EXPR], shared_target),
            SameTypes.on(&[PREFIX_EXPR], negated_comparison),
        ],
    ),
];

/// Whether nothing of `body` runs after `node`, and what `node` gives is what `body` gives.
/// With `is_unit`, statements count too.
fn is_tail(node: Node, body: Node, is_unit: bool) -> bool {
    if node == body {
        return true;
    }
    let parent = node.parent();
    let passes = match parent.kind() {
        STMT_LIST => node.following().next().is_none(),
        EXPR_STMT => is_unit || matches!(node.kind(), RETURN_EXPR),
        BLOCK_EXPR => parent.plain_block().is_some(),
        IF_EXPR => parent.expr() != Some(node) && (is_unit || has_final_else(parent)),
        BIN_EXPR => {
            let is_lazy = matches!(parent.operator(), AMP2 | PIPE2);
            is_lazy && !is_unit && node.kind() == BLOCK_EXPR && node.end() == parent.end()
        }
        MATCH_ARM => node.is_expr(),
        MATCH_ARM_LIST => true,
        MATCH_EXPR => node.kind() == MATCH_ARM_LIST,
        _ => false,
    };
    passes && is_tail(parent, body, is_unit)
}

fn has_final_else(branch: Node) -> bool {
    branch
        .exprs()
        .nth(2)
        .is_some_and(|other| other.kind() != IF_EXPR || has_final_else(other))
}

/// Whether a `return` or `continue` in the place of `node` would skip nothing.
pub fn ends_where(jump: Node, node: Node) -> bool {
    let body = jump_target(jump).and_then(|target| {
        target
            .exprs()
            .last()
            .filter(|_| target.kind() != BLOCK_EXPR)
    });
    jump.kind() != BREAK_EXPR && body.is_some_and(|body| is_tail(node, body, jump.expr().is_none()))
}

/// `{return a;}` → `{a}`, `for a in b{c;continue}` → `for a in b{c;}`
fn tail_jump<'t>(cx: &Context<'t>, jump: Node<'t>) -> Option<Edit> {
    let whole = jump.parent().of(EXPR_STMT).unwrap_or(jump);
    let value = jump.expr();
    // Without the `return`, a closure's branches must agree before they are coerced.
    let is_in_function = jump_target(jump)?.kind() != CLOSURE_EXPR
        || jump_target(jump)?.find(RETURN_EXPR).count() == 1;
    if !ends_where(jump, jump) || !is_in_function || whole.has(ATTR) || jump.has(ATTR) {
        return None;
    }
    let code = match value {
        Some(value) if may_be_tail(cx, value) => {
            wrapped(code![value], precedence::starts_with_block(value))
        }
        None if whole.parent().kind() == STMT_LIST => code![],
        None => code!["{}"],
        Some(_) => return None,
    };
    Some(Edit::replace(whole, code).claiming(whole.start() - 1..whole.end() + 1))
}

/// `fn f()->u8{loop{return a}}` → `fn f()->u8{loop{break a}}`, which can then be inlined.
fn return_to_break<'t>(cx: &Context<'t>, jump: Node<'t>) -> Option<Edit> {
    let body = jump_target(jump)
        .filter(|it| it.kind() != BLOCK_EXPR)?
        .exprs()
        .last()?;
    let is_breakable =
        |it: &Node| matches!(it.kind(), LOOP_EXPR | WHILE_EXPR | FOR_EXPR) || it.has(LABEL);
    let mut inside = jump.ancestors().take_while(|it| body.contains(*it));
    let left = inside.find(is_breakable)?;
    let can_break = match jump.expr() {
        Some(value) => left.kind() == LOOP_EXPR && value.tokens()[0].kind != LIFETIME_IDENT,
        None => left.kind() != BLOCK_EXPR,
    };
    // The temporaries of a `match` around the loop would outlive the function's bindings.
    let drops_alike = left.parent().parent() == body || cx.drops_unseen(body);
    (can_break
        && drops_alike
        && left.exprs().last()?.contains(jump)
        && is_tail(left, body, jump.expr().is_none()))
    .then_some(Edit::replace(jump.child(RETURN_KW)?, code!["break"]).blamed_for(jump))
}

pub fn is_empty(block: Node) -> bool {
    matches!(&*block.text(), "{}" | "()")
}

/// `if a{b}else{}` → `if a{b}`
fn empty_else(_: &Context, branch: Node) -> Option<Edit> {
    let [_, then, other] = branch.split()?;
    (other.range().len() == 2 && is_empty(other)).then(|| Edit::delete(then.end()..other.end()))
}

/// `if a{if b{c}}` → `if a&&b{c}`
fn nested_if(_: &Context, outer: Node) -> Option<Edit> {
    let [first, body] = outer.split()?;
    let [second, then] = body.only_expr()?.of(IF_EXPR)?.split()?;
    let has_let = first.holds(&[LET_EXPR]) || second.holds(&[LET_EXPR]);
    (!has_let && first.is_expr()).then(|| {
        Edit::replace(
            outer,
            code![
                "if",
                operand(first, Precedence::And),
                "&&",
                operand(second, Precedence::And),
                then
            ],
        )
    })
}

/// The opposite of a condition, and how tightly it binds.
pub fn negation<'t>(cx: &Context<'t>, condition: Node<'t>) -> Option<(Code, Precedence)> {
    let condition = condition.without_parentheses();
    if condition.holds(&[LET_EXPR])
        || cx.program.overloads_operators && condition.operator() == BANG
    {
        return None;
    }
    if condition.kind() == PREFIX_EXPR && condition.operator() == BANG {
        let inner = condition.expr()?.without_parentheses();
        return Some((
            code![operand(inner, Precedence::Open)],
            Precedence::of(inner),
        ));
    }
    for (method, opposite) in [("is_some", "is_none"), ("is_none", "is_some")] {
        if let Some(value) = condition.receiver_of(method)
            && std_method(cx, condition).is_some()
            && cx.methods_named(opposite).is_empty()
            && !precedence::starts_with_block(condition)
            && !precedence::exposes_struct(condition)
        {
            return Some((code![value, ".", opposite, "()"], Precedence::Postfix));
        }
    }
    let flipped = condition
        .operands()
        .filter(|_| !cx.program.overloads_operators)
        .and_then(|[left, right]| {
            let is_ordered = [left, right].into_iter().any(|side| {
                literal::integer(side).is_some()
                    || cx.type_is(side, |ty| {
                        ty.peeled().is_primitive() && !ty.peeled().is_float()
                    })
            });
            let operator = match condition.operator() {
                EQ2 => "!=",
                NEQ => "==",
                L_ANGLE if is_ordered => ">=",
                R_ANGLE if is_ordered => "<=",
                LTEQ if is_ordered => ">",
                GTEQ if is_ordered && !precedence::ends_in_type(left) => "<",
                _ => return None,
            };
            Some((
                code![
                    operand(left, Precedence::BitOr),
                    operator,
                    operand(right, Precedence::BitOr)
                ],
                Precedence::Compare,
            ))
        });
    flipped.or_else(|| {
        let whole = code!["!", operand(condition, Precedence::Prefix)];
        let by_parts = negation_by_parts(cx, condition);
        let is_shorter = |(code, _): &(Code, Precedence)| cx.size(code) < cx.size(&whole);
        by_parts
            .filter(is_shorter)
            .or(Some((whole, Precedence::Prefix)))
    })
}

/// `a==b&&c<1` → `a!=b||c>=1`
fn negation_by_parts<'t>(cx: &Context<'t>, condition: Node<'t>) -> Option<(Code, Precedence)> {
    let (operator, binds) = match condition.operator() {
        AMP2 => ("||", Precedence::Or),
        PIPE2 => ("&&", Precedence::And),
        _ => return None,
    };
    let side = |it| negation(cx, it).map(|(code, own)| wrapped(code, own < binds));
    let [left, right] = condition.operands()?;
    Some((code![side(left)?, operator, side(right)?], binds))
}

/// `!(a==b)` → `a!=b`
fn negated_comparison<'t>(cx: &Context<'t>, not: Node<'t>) -> Option<Edit> {
    let inner = not
        .expr()
        .filter(|_| not.operator() == BANG)?
        .without_parentheses();
    let is_condition = (Precedence::Or..=Precedence::Compare).contains(&Precedence::of(inner))
        || inner.kind() == METHOD_CALL_EXPR;
    let (code, binds) = is_condition.then(|| negation(cx, inner))??;
    Some(Edit::expression(not, binds, code))
}

/// `if a{return b}c` → `if a{b}else{c}`, `if a{continue}b` → `if!a{b}`
fn guard_clause<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    let statement = branch
        .parent()
        .of(EXPR_STMT)
        .filter(|it| it.start() == branch.start() && !branch.has(ATTR))?;
    let [condition, then] = branch.split()?;
    let last = then.plain_block()?.children().last()?;
    let jump = last
        .of(EXPR_STMT)
        .map_or(Some(last), Node::expr)
        .filter(|it| matches!(it.kind(), RETURN_EXPR | CONTINUE_EXPR))?;
    let list = statement.parent();
    let rest: Vec<Node> = statement.following().collect();
    let has_value = jump.expr().is_none() || rest.last()?.is_expr();
    // The temporaries of `if let` would last through the `else`, and an item would be hidden.
    let is_movable = !rest
        .iter()
        .any(|it| it.is_item() || it.kind() == MACRO_CALL)
        && cx.drops_unseen(list);
    if rest.is_empty() || !has_value || !is_movable || !ends_where(jump, list) {
        return None;
    }
    let rest_code = cx.slice(statement.end()..list.end() - 1);
    let whole = statement.start()..list.end() - 1;
    if then.plain_block()?.children().count() == 1
        && jump.expr().is_none()
        && let Some((opposite, _)) = negation(cx, condition)
    {
        return Some(Edit::splice(
            whole,
            code!["if", opposite, "{", rest_code, "}"],
        ));
    }
    let value = jump.expr().map_or(code![], |value| {
        wrapped(code![value], precedence::starts_with_block(value))
    });
    let other = match rest[..] {
        [only] if only.kind() == IF_EXPR => code![only],
        _ => code!["{", rest_code, "}"],
    };
    Some(Edit::splice(
        whole,
        code![
            cx.slice(branch.start()..last.start()),
            value,
            "}else",
            other
        ],
    ))
}

/// `if a{true}else{b}` → `a||b`, `if a{1}else{0}` → `a as _`
fn boolean_if<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    let [condition, then, other] = branch.split()?;
    if branch.is_after(&[ELSE_KW])
        || branch.parent().kind() == EXPR_STMT
        || condition.holds(&[LET_EXPR])
        || !cx.drops_unseen(branch)
    {
        return None;
    }
    let condition = condition.without_parentheses();
    let value = |block: Node<'t>| block.only_expr().unwrap_or(block);
    let (then, other) = (value(then), value(other));
    let truth = |it: Node| {
        it.of(LITERAL)
            .map(Node::operator)
            .filter(|it| matches!(it, TRUE_KW | FALSE_KW))
            .map(|it| it == TRUE_KW)
    };
    let side = |wanted: bool, least: Precedence| match wanted {
        true => Some(operand(condition, least)),
        false => negation(cx, condition).map(|(code, binds)| wrapped(code, binds < least)),
    };
    let (binds, code) = match (truth(then), truth(other)) {
        (Some(true), Some(false)) => (
            Precedence::of(condition).clamp(Precedence::Or, Precedence::Compare),
            side(true, Precedence::Or)?,
        ),
        (Some(false), Some(true)) => {
            let (code, binds) = negation(cx, condition)?;
            (binds.min(Precedence::Compare), code)
        }
        (Some(true), _) => (
            Precedence::Or,
            code![
                side(true, Precedence::Or)?,
                "||",
                operand(other, Precedence::Or)
            ],
        ),
        (Some(false), _) => (
            Precedence::And,
            code![
                side(false, Precedence::And)?,
                "&&",
                operand(other, Precedence::And)
            ],
        ),
        (_, Some(true)) => (
            Precedence::Or,
            code![
                side(false, Precedence::Or)?,
                "||",
                operand(then, Precedence::Or)
            ],
        ),
        (_, Some(false)) => (
            Precedence::And,
            code![
                side(true, Precedence::And)?,
                "&&",
                operand(then, Precedence::And)
            ],
        ),
        _ => {
            let one = match (then.word(), other.word()) {
                ("1", "0") if then.kind() == LITERAL && other.kind() == LITERAL => true,
                ("0", "1") if then.kind() == LITERAL && other.kind() == LITERAL => false,
                _ => return None,
            };
            let ty = cx.binding_type(branch.parent().of(LET_STMT)?.pattern()?.of(IDENT_PAT)?)?;
            (
                Precedence::Cast,
                code![
                    side(one, Precedence::Cast)?,
                    "as",
                    ty.is_integer().then(|| ty.std_name())?
                ],
            )
        }
    };
    Some(Edit::expression(branch, binds, code))
}

/// `if!a{b}else{c}` → `if a{c}else{b}`, `if a>=b{c}else{d}` → `if a<b{d}else{c}`
fn swap_branches<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    let [condition, then, other] = branch.split()?;
    let (opposite, _) =
        negation(cx, condition).filter(|_| other.kind() == BLOCK_EXPR && condition.is_expr())?;
    let second = then
        .only_expr()
        .and_then(|it| it.of(IF_EXPR))
        .unwrap_or(then);
    let code = if is_empty(then) {
        code!["if", opposite, other]
    } else {
        code!["if", opposite, other, "else", second]
    };
    Some(Edit::replace(branch, code))
}

/// `if a{b=c}else{b=d}` → `b=if a{c}else{d}`
fn shared_target<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    let [condition, then, other] = branch.split()?;
    let assignment = |block: Node<'t>| {
        block
            .only_expr()
            .filter(|it| it.operator() == EQ)?
            .operands()
    };
    let ([target, first], [again, second]) = (assignment(then)?, assignment(other)?);
    let statement = branch
        .parent()
        .of(EXPR_STMT)
        .or(branch.parent().of(STMT_LIST).map(|_| branch))?;
    let is_same = target.text() == again.text()
        && target.range().len() == again.range().len()
        && statement.start() == branch.start();
    // The target would be out of the reach of what an `if let` binds.
    let is_plain = !condition.holds(&[LET_EXPR])
        && cx.drops_unseen(branch)
        && cx.type_is(target, Type::is_primitive);
    let end = if statement.is_before(&[R_CURLY]) {
        ""
    } else {
        ";"
    };
    (is_same && is_plain).then(|| {
        Edit::replace(
            statement,
            code![
                target, "=if", condition, "{", first, "}else{", second, "}", end
            ],
        )
    })
}
