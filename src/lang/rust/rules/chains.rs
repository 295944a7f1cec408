//! Chains of iterator adapters where loops are longer, and loops where chains are.

use super::branches::{ends_where, negation};
use super::idioms::std_method;
use super::iterators::is_iterator;
use super::record::{Rule, Stage::*, bold, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Code, Context, Edit, code, operand};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::{Node, Token};

pub const RULES: &[Rule] = &[
    safe(
        "searching-loops",
        "Writes `all` or `any` for a loop that only looks for one element and gives a truth.",
        &[
            (
                "for a in 2..n{if n%a==0{return false}}true",
                "(2..n).all(|a|n%a!=0)",
            ),
            (
                "let mut c=false;for a in&v{if*a>u{c=true;break}}c",
                "let mut c=v.iter().any(|a|*a>u);c",
            ),
        ],
        &[
            SameTypes.on(&[FOR_EXPR], returning_search),
            SameTypes.on(&[LET_STMT], flagging_search),
        ],
    ),
    safe(
        "walked-chains",
        "Moves the last `filter` or `map` of what a loop walks into its body.",
        &[
            (
                "for a in(0..u).filter(|&c|c%3>0){show(a)}",
                "for a in 0..u{if a%3>0{show(a)}}",
            ),
            (
                "for a in(0..u).map(|c|c*c){show(a)}",
                "for c in 0..u{let a=c*c;show(a)}",
            ),
        ],
        &[SameTypes.on(&[FOR_EXPR], walked_adapter)],
    ),
    safe(
        "needless-collects",
        "Walks or counts an iterator without collecting it first, if making its elements does nothing.",
        &[(
            r#"for a in s.chars().collect::<Vec<char>>(){print!("{}",a)}"#,
            r#"for a in s.chars(){print!("{}",a)}"#,
        )],
        &[SameTypes.on(&[METHOD_CALL_EXPR], |cx, node| {
            needless_collect(cx, node, false)
        })],
    ),
    bold(
        "lazy-collects",
        "Walks any iterator without collecting it first; wrong if making its elements has effects \
         whose order shows.",
        &[(
            "for a in&(1..u).map(|c|u/c).collect::<Vec<_>>(){show(a)}",
            "for a in(1..u).map(|c|u/c){show(a)}",
        )],
        &[Compiles.on(&[METHOD_CALL_EXPR], |cx, node| {
            needless_collect(cx, node, true)
        })],
    ),
    bold(
        "sets-as-vectors",
        "Keeps in a vector a set that is only added to and asked; wrong if that is too slow.",
        &[(
            "let mut a=std::collections::HashSet::new();a.insert(n);a.contains(&1)",
            "let mut a=vec![];a.push(n);a.contains(&1)",
        )],
        &[Compiles.on(&[LET_STMT], set_as_vector)],
    ),
];

/// The statement that an expression is, or else the expression.
pub fn statement_of(expr: Node<'_>) -> Node<'_> {
    expr.parent().of(EXPR_STMT).unwrap_or(expr)
}

/// The expression that a statement is, or else the statement.
pub fn expr_of(statement: Node<'_>) -> Node<'_> {
    let expr = statement.of(EXPR_STMT).and_then(Node::expr);
    expr.filter(|it| it.start() == statement.start())
        .unwrap_or(statement)
}

fn truth(node: Node) -> Option<bool> {
    node.of(LITERAL)?.word().parse().ok()
}

/// The condition and the statements of `for a in b{if c{…}}`.
fn search(node: Node<'_>) -> Option<(Node<'_>, Vec<Node<'_>>)> {
    let [_, _, body] = node.of(FOR_EXPR)?.split()?;
    let [only] = body.plain_block()?.split()?;
    let [condition, then] = expr_of(only).of(IF_EXPR)?.split()?;
    Some((
        condition,
        then.plain_block()?.children().map(expr_of).collect(),
    ))
}

/// What says of the elements of a search whether one meets its condition, or else that none does.
fn quantified<'t>(cx: &Context<'t>, node: Node<'t>, is_any: bool) -> Option<Code> {
    let ([pattern, source, _], (condition, _)) = (node.split()?, search(node)?);
    let is_collection = |ty: &Type| ty.element().is_some();
    let iterator = match source
        .of(REF_EXPR)
        .filter(|it| !it.has(MUT_KW))
        .and_then(Node::expr)
    {
        Some(list) if cx.type_is(list, is_collection) => {
            code![operand(list, Precedence::Postfix), ".iter()"]
        }
        _ if is_iterator(cx, source) => operand(source, Precedence::Postfix),
        _ if cx.type_is(source, |ty| ty.lent().is_some_and(is_collection)) => {
            code![operand(source, Precedence::Postfix), ".iter()"]
        }
        _ => return None,
    };
    let (name, test) = match is_any {
        true => ("any", code![condition]),
        false => ("all", negation(cx, condition)?.0),
    };
    let stays_inside = !cx.effects(condition).jumps && !condition.holds(&[LET_EXPR]);
    (stays_inside && cx.drops_unseen(node) && cx.methods_named(name).is_empty())
        .then(|| code![iterator, ".", name, "(|", pattern, "|", test, ")"])
}

/// `for a in b{if c{return false}}true` → `b.all(|a|!c)`
fn returning_search<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let [jump] = search(node)?.1[..] else {
        return None;
    };
    let tail = statement_of(node).following().next()?;
    let found = truth(jump.of(RETURN_EXPR)?.expr()?)?;
    (truth(tail)? != found && ends_where(jump, tail)).then_some(())?;
    Some(Edit::splice(
        node.start()..tail.end(),
        quantified(cx, node, found)?,
    ))
}

/// `let mut a=true;for b in c{if d{a=false;break}}` → `let mut a=c.all(|b|!d);`
fn flagging_search<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (binding, value) = (statement.pattern()?.of(IDENT_PAT)?, statement.expr()?);
    let next = statement.following().next()?;
    let (found, (condition, then)) = (!truth(value)?, search(expr_of(next))?);
    let stops = match then[..] {
        [_, jump] => jump.text() == "break",
        [_] => cx.effects(condition).is_idle() && cx.effects(expr_of(next).expr()?).is_idle(),
        _ => false,
    };
    let uses = cx.names().uses(binding)?;
    let is_set = then.first()?.text() == format!("{}={found}", binding.name()?.word());
    (stops && is_set && uses.iter().filter(|it| next.contains(**it)).count() == 1).then_some(())?;
    Some(Edit::replace(value, quantified(cx, expr_of(next), found)?).and_remove(next))
}

/// `for a in b.filter(|&c|d){e}` → `for a in b{if d{e}}`, `for a in b.map(|c|d){e}` → `for c in b{let a=d;e}`
fn walked_adapter<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let (pattern, call, body) = (node.pattern()?, node.expr()?, node.exprs().last()?);
    let [closure] = call.arguments()[..] else {
        return None;
    };
    let [parameter] = closure.of(CLOSURE_EXPR)?.parameters()[..] else {
        return None;
    };
    let ([own], value) = (parameter.split()?, closure.expr()?);
    let source = call.expr().filter(|&it| is_iterator(cx, it))?;
    let is_plain = !closure.has(MOVE_KW)
        && !closure.has(RET_TYPE)
        && !value.holds(&[RETURN_EXPR, TRY_EXPR, TOKEN_TREE]);
    let has_own_names = own.find(IDENT_PAT).all(|it| cx.names().uses(it).is_some());
    (is_plain && has_own_names && cx.drops_unseen(node) && body.plain_block().is_some())
        .then_some(())?;
    let source = operand(source, Precedence::Open);
    let rest = cx.slice(body.start() + 1..body.end());
    let code = match std_method(cx, call)? {
        "map" if !pattern.holds(&[REF_KW]) => {
            code![own, "in", source, "{let", pattern, "=", value, ";", rest]
        }
        "filter" => {
            let name = pattern
                .of(IDENT_PAT)
                .filter(|&it| cx.names().uses(it).is_some())?
                .name()?;
            let is_lent = own.kind() != REF_PAT;
            let binding = if is_lent { own } else { own.pattern()? }.of(IDENT_PAT)?;
            // A number does the same as a reference to it.
            (!is_lent || cx.binding_type(pattern)?.is_primitive()).then_some(())?;
            let mut test = operand(value, Precedence::Open);
            let is_own = |token: &Token| binding.is_named(token.name());
            let mut uses = cx.names().uses(binding)?;
            uses.sort_by_key(|path| path.start());
            for path in uses.iter().rev() {
                let at = test.iter().rposition(is_own)?;
                let is_followed = is_lent
                    && path.parent().kind() == PREFIX_EXPR
                    && path.parent().operator() == STAR;
                test.splice(at - usize::from(is_followed)..=at, code![name]);
            }
            code![pattern, "in", source, "{if", test, "{", rest, "}"]
        }
        _ => return None,
    };
    Some(Edit::splice(pattern.start()..node.end(), code))
}

/// What a call collects into a vector.
pub fn collected<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Node<'t>> {
    let ty = call.child(GENERIC_ARG_LIST)?.child(TYPE_ARG)?.ty()?;
    let is_vector = cx.written(ty).is("Vec") && std_method(cx, call).is_some();
    call.receiver_of("collect").filter(|_| is_vector)
}

/// `for a in b.collect::<Vec<_>>()` → `for a in b`, `a.collect::<Vec<_>>().len()` → `a.count()`
fn needless_collect<'t>(cx: &Context<'t>, call: Node<'t>, is_bold: bool) -> Option<Edit> {
    let (source, holder) = (collected(cx, call)?, call.parent());
    let (whole, tail) = match (holder.kind(), std_method(cx, holder)) {
        (FOR_EXPR, _) => (call, ""),
        (_, Some("len")) => (holder, ".count()"),
        (_, Some("into_iter")) => (holder, ""),
        (REF_EXPR, _) if is_bold && holder.parent().kind() == FOR_EXPR => (holder, ""),
        (_, Some("iter")) if is_bold => (holder, ""),
        _ => return None,
    };
    let is_unseen = || {
        let own = cx.effects(call);
        let passed = whole.parent().of(FOR_EXPR).map(|it| cx.effects(it));
        (passed.is_some() || !tail.is_empty())
            && cx.drops_unseen(call)
            && own.is_idle()
            && passed.is_none_or(|it| own.commutes_with(&it))
            && cx.methods_named("count").is_empty()
    };
    (is_bold || is_unseen()).then(|| Edit::replace(whole, code![source, tail]))
}

/// `let mut a=HashSet::new();a.insert(b);` → `let mut a=vec![];a.push(b);`
fn set_as_vector<'t>(cx: &Context<'t>, statement: Node<'t>) -> Option<Edit> {
    let (binding, value) = (statement.pattern()?, statement.expr()?);
    let is_set = |it: &Node| matches!(it.word(), "HashSet" | "BTreeSet");
    value
        .of(CALL_EXPR)
        .filter(|it| it.arguments().is_empty())?
        .expr()?
        .segments()
        .iter()
        .find(|it| is_set(it))?;
    let mut edit = Edit::splice(binding.end()..value.end(), code!["=vec![]"]);
    for path in cx.names().uses(binding)? {
        let call = path.parent();
        let not = call.parent().of(PREFIX_EXPR);
        let guard = not
            .and_then(|it| it.parent().of(IF_EXPR))
            .filter(|it| !it.has(ELSE_KW));
        edit = match (std_method(cx, call)?, guard) {
            ("contains", _) => edit,
            ("insert", None) if call.parent().kind() == EXPR_STMT => {
                edit.and_replace(call.name()?, code!["push"])
            }
            ("insert", Some(guard)) if guard.parent().kind() == EXPR_STMT => {
                let element = call.arguments().pop()?.of(PATH_EXPR)?;
                edit.and_replace(not?, code![path, ".contains(&", element, ")"])
                    .and_insert(guard.parent().end(), code![path, ".push(", element, ");"])
            }
            _ => return None,
        };
    }
    Some(edit.forced())
}
