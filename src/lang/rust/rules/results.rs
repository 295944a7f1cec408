//! A `match` that `?` or a method can stand for, and conditions that are already decided.

use super::idioms::std_method;
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Context, Edit, code, operand, wrapped};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::{self, Precedence};
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "unwrapping",
        "Writes `?`, `unwrap`, `unwrap_or`, `map_or` or `matches!` for a `match` that does the same.",
        &[
            (
                "f(match v.first(){Some(a)=>a,_=>todo!()}).pow(2)",
                "f(v.first().unwrap()).pow(2)",
            ),
            ("match n{1|2=>true,_=>false}", "matches!(n,1|2)"),
        ],
        &[
            SameTypes.on(&[MATCH_EXPR], unwrapping_match),
            SameTypes.on(&[MATCH_EXPR], matches),
            SameTypes.on(&[MATCH_EXPR], map_or),
            SameTypes.on(&[TRY_EXPR], last_output),
        ],
    ),
    safe(
        "decided-conditions",
        "Keeps only the branch that a literal condition takes, unless the other gives it its \
         type.",
        &[("if false{n-1}else{n+1}", "{n+1}")],
        &[SameTypes.on(&[IF_EXPR], decided_if)],
    ),
    safe(
        "needless-else",
        "Drops `else` after a branch that leaves.",
        &[(
            "for a in v{if a>2{break}else if b{show(a)}show(n)}",
            "for a in v{if a>2{break}if b{show(a)}show(n)}",
        )],
        &[SameTypes.on(&[IF_EXPR], else_after_jump)],
    ),
    safe(
        "arithmetic",
        "Works out arithmetic on literals, where no overflow is hidden.",
        &[("n+(2*50-1)", "n+(99)")],
        &[SameTypes.on(&[BIN_EXPR], fold_integers)],
    ),
];

/// `match a{Ok(b)=>b,Err(e)=>return Err(e)}` → `a?`, `match a{Some(b)=>b,_=>0}` → `a.unwrap_or(0)`
fn unwrapping_match<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [value, arms] = node.split()?;
    let [first, second] = arms.split()?;
    let ([pattern, body], [other, fallback]) = (first.split()?, second.split()?);
    let name = body
        .of(PATH_EXPR)
        .filter(|it| cx.names().local(*it).is_some())?
        .word();
    let is_standard = cx.names().is_foreign(pattern)
        && cx.drops_unseen(node)
        && !cx.program.mentions("Poll ControlFlow");
    // A `match` also takes a reference, and gives one.
    let is_owned = match cx.type_of(value) {
        Some(ty) => !ty.is_reference(),
        // Through a `&mut`, `unwrap` would give a copy, and a change to that is lost.
        None if cx.type_is(body, Type::is_unique) => std_method(cx, value)
            .is_some_and(|name| listed("get_mut first_mut last_mut next find pop", name)),
        None => matches!(value.kind(), CALL_EXPR | METHOD_CALL_EXPR),
    };
    if !is_standard
        || !is_owned
        || ![format!("Some({name})"), format!("Ok({name})")].contains(&pattern.text())
    {
        return None;
    }
    // Where `return` coerces a `Box<E>` to a `Box<dyn Error>`, `?` puts it in a second box.
    let sees_boxes =
        cx.program.mentions("Box") && cx.program.mentions("is downcast downcast_ref downcast_mut");
    let passes_on = fallback.text() == format!("return{}", other.text())
        && other.word() == "Err"
        && !sees_boxes
        || fallback.text() == "returnNone" && pattern.word() == "Some";
    let is_free = |name: &str| cx.methods_named(name).is_empty() && other.kind() == WILDCARD_PAT;
    let is_small =
        matches!(fallback.kind(), LITERAL | PATH_EXPR) && cx.type_is(body, Type::is_primitive);
    let tail = match &*fallback.text() {
        _ if passes_on && (pattern.word() == "Some" || node.enclosing(CLOSURE_EXPR).is_none()) => {
            code!["?"]
        }
        "todo!()" if is_free("unwrap") && !cx.program.reads_panics => code![".unwrap()"],
        _ if is_small && is_free("unwrap_or") => code![".unwrap_or(", fallback, ")"],
        _ => return None,
    };
    let semicolon = if node.parent().kind() == EXPR_STMT && !node.parent().has(SEMICOLON) {
        ";"
    } else {
        ""
    };
    Some(Edit::replace(
        node,
        code![operand(value, Precedence::Postfix), tail, semicolon],
    ))
}

/// `match a.get(b){Some(c)=>c+1,_=>0}` → `a.get(b).map_or(0,|c|c+1)`
fn map_or<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    // These give an `Option` itself, where a `match` would also take a reference to one.
    const OPTIONS: &str =
        "get first last pop next nth find position max min peek checked_sub checked_add";
    let [value, arms] = node.split()?;
    let [first, second] = arms.split()?;
    let ([pattern, body], [other, fallback]) = (first.split()?, second.split()?);
    let [_, inner] = pattern
        .of(TUPLE_STRUCT_PAT)
        .filter(|it| it.word() == "Some")?
        .split()?;
    let is_total = inner.descendants().all(|it| {
        it.is_leaf()
            || matches!(it.kind(), NAME | REF_PAT | TUPLE_PAT | WILDCARD_PAT)
            || it.kind() == IDENT_PAT && cx.names().uses(it).is_some()
    });
    (is_total
        && other.kind() == WILDCARD_PAT
        && fallback.kind() == LITERAL
        && cx.type_is(body, Type::is_primitive)
        && node.parent().kind() != EXPR_STMT
        && std_method(cx, value).is_some_and(|name| listed(OPTIONS, name))
        && cx.methods_named("map_or").is_empty()
        && cx.names().is_foreign(pattern)
        && cx.drops_unseen(node)
        && !cx.effects(body).jumps)
        .then(|| {
            Edit::replace(
                node,
                code![
                    operand(value, Precedence::Postfix),
                    ".map_or(",
                    fallback,
                    ",|",
                    inner,
                    "|",
                    body,
                    ")"
                ],
            )
        })
}

/// `write!(a,"b")?;Ok(())` → `write!(a,"b")`, where the function's error is that of the stream.
fn last_output<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let call = node
        .expr()
        .filter(|&it| cx.is_output(it) && cx.drops_unseen(it))?;
    let statement = node
        .parent()
        .of(EXPR_STMT)
        .filter(|it| it.start() == call.start())?;
    let tail = statement
        .following()
        .next()
        .filter(|it| it.text() == "Ok(())")?;
    let function = statement.parent().parent().parent().of(FN)?;
    let result = function.return_type()?;
    (cx.names().is_foreign(result) && !result.holds(&[COMMA]))
        .then(|| Edit::delete(call.end()..tail.end()).blamed_for(call))
}

/// `match a{1|2=>true,_=>false}` → `matches!(a,1|2)`
fn matches<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [value, arms] = node.split()?;
    let [first, second] = arms.split()?;
    let ([pattern, yes], [other, no]) = (first.split()?, second.split()?);
    let not = match (&*yes.text(), &*no.text()) {
        ("true", "false") => "",
        ("false", "true") => "!",
        _ => return None,
    };
    (other.kind() == WILDCARD_PAT
        && cx.tree.is_std_macro("matches")
        && node.parent().kind() != EXPR_STMT)
        .then(|| {
            Edit::expression(
                node,
                Precedence::Prefix,
                code![not, "matches!(", value, ",", pattern, ")"],
            )
        })
}

/// `if true{a}else{b}` → `{a}`
fn decided_if<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    let parts: Vec<Node> = branch.exprs().collect();
    let (kept, dropped) = match &*parts[0].text() {
        "true" => (parts.get(1), parts.get(2)),
        "false" => (parts.get(2), parts.get(1)),
        _ => return None,
    };
    // The other branch may be what gives this one its type.
    let keeps_type =
        kept.is_none_or(|&it| !cx.is_adrift(it)) && dropped.is_none_or(|it| !it.holds(&[IMPL]));
    // In the head of a loop, the brace would be taken for that of its body.
    let needs_parentheses = branch.is_after(&[DOT2, DOT2EQ, BREAK_KW]);
    let code = wrapped(kept.map_or(code!["{}"], |it| code![it]), needs_parentheses);
    keeps_type.then(|| Edit::replace(branch, code))
}

/// `if a{break}else{b}` → `if a{break}{b}`
fn else_after_jump<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    let [condition, then, other] = branch.split()?;
    let last = then.plain_block()?.children().last()?;
    let jump = last.of(EXPR_STMT).map_or(Some(last), Node::expr)?;
    let is_statement = matches!(branch.parent().kind(), EXPR_STMT | STMT_LIST)
        && branch.parent().tokens()[0].kind != POUND;
    let leaves = matches!(jump.kind(), BREAK_EXPR | CONTINUE_EXPR | RETURN_EXPR)
        || jump.std_macro() == Some("todo");
    (is_statement && leaves && cx.drops_unseen(condition))
        .then(|| Edit::delete(then.end()..other.start()).claiming(branch.range()))
}

/// `2*50-1` → `99`. The compiler refuses a step, or a result, that does not fit its type.
fn fold_integers<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [left, right] = node.operands().filter(|_| !cx.program.silences_checks)?;
    let ((one, suffix), (other, other_suffix)) =
        (literal::integer(left)?, literal::integer(right)?);
    let value = match node.operator() {
        PLUS => one.checked_add(other),
        MINUS => one.checked_sub(other),
        STAR => one.checked_mul(other),
        SLASH => one.checked_div(other),
        PERCENT => one.checked_rem(other),
        _ => None,
    }?;
    // A cast gives its own type to a bare literal, but not to a sum.
    let is_cast = node.ancestors().any(|it| it.kind() == CAST_EXPR);
    let number = code![format!("{value}{}", suffix.max(other_suffix))];
    // Since the compiler last looked, an overflow may have been put together that this would undo.
    let may_hide_overflow = !cx.is_screened && one.max(other) > value.max(127);
    (value < 1 << 31
        && !may_hide_overflow
        && (!is_cast || value < 128 && !node.ancestors().any(|it| it.kind() == PREFIX_EXPR)))
    .then(|| Edit::replace(node, wrapped(number, !precedence::fits(left, node))))
}
