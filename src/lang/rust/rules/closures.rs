//! Closures for functions, and functions for methods and closures.

use super::inline_items::{common_home, plain_function};
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Code, Context, Edit, code, joined, operand};
use crate::lang::rust::names::mark::has_foreign_attribute;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::precedence::Precedence;

pub const RULES: &[Rule] = &[
    safe(
        "closures",
        "Makes a closure of a function that one other calls, and passes a function where a \
         closure only calls it.",
        &[
            (
                "fn g(a:u8){show(a)}fn main(){g(1);g(2)}",
                "fn main(){let g=|a:u8|{show(a)};g(1);g(2)}",
            ),
            ("Some(n).map(|a|f(a))", "Some(n).map(f)"),
        ],
        &[
            SameTypes.on(&[FN], function_to_closure),
            SameTypes.on(&[CLOSURE_EXPR], forwarding_closure),
            SameTypes.on(&[CLOSURE_EXPR], string_closure),
            SameTypes.on(&[PATH_EXPR], path_to_closure),
        ],
    ),
    safe(
        "free-functions",
        "Makes a function of a method, if the type of every receiver is known.",
        &[(
            "struct A;impl A{fn b(&self)->Self{A}}fn main(){let c:A=A;c.b();}",
            "struct A;fn b(this:&A)->A{A}impl A{}fn main(){let c:A=A;b(&c);}",
        )],
        &[SameTypes.on(&[FN], free_function)],
    ),
];

/// `fn f(a:u8)->u8{a}fn g(){f(1)}` → `fn g(){let f=|a:u8|->u8{a};f(1)}`
fn function_to_closure<'t>(cx: &Context<'t>, function: Node<'t>) -> Option<Edit> {
    let (body, uses) =
        plain_function(cx, function).filter(|_| !function.holds(&[TYPE_PARAM, LIFETIME_PARAM]))?;
    let home = common_home(&uses)?;
    let signature = function
        .child(PARAM_LIST)
        .filter(|it| !it.holds(&[IMPL_TRAIT_TYPE]))?;
    let result = function.child(RET_TYPE);
    // A closure cannot tie its result to what it borrows.
    let lends = signature.holds(&[AMP])
        && result.is_some_and(|it| it.holds(&[AMP, LIFETIME]) && !it.text().contains("'static"));
    let is_in_move = |path: &Node| path.ancestors().any(|it| it.has(MOVE_KW));
    if lends
        || result.is_some_and(|it| it.holds(&[IMPL_TRAIT_TYPE]))
        || uses.iter().any(is_in_move) && !cx.is_quiet()
    {
        return None;
    }
    let parameters = joined(function.parameters().into_iter().map(|it| code![it]), ",");
    let closure = code![
        "let",
        function.name()?,
        "=",
        "|",
        parameters,
        "|",
        result.map_or(&[][..], Node::tokens),
        body,
        ";"
    ];
    let edit = Edit::remove(function)
        .and_insert(home.start(), closure)
        .blamed_for_all(&uses);
    Some(
        uses.iter()
            .fold(edit, |edit, path| edit.claiming(path.range()))
            .forced(),
    )
}

/// `a.map(|b|f(b))` → `a.map(f)`
fn forwarding_closure<'t>(cx: &Context<'t>, closure: Node<'t>) -> Option<Edit> {
    let call = closure
        .expr()?
        .of(CALL_EXPR)
        .filter(|_| closure.parent().kind() == ARG_LIST && !closure.has(RET_TYPE))?;
    let callee = call
        .expr()?
        .of(PATH_EXPR)
        .filter(|&it| cx.names().local(it).is_none() && !cx.program.names_types)?;
    let texts = |nodes: Vec<Node>| nodes.into_iter().map(Node::text).collect::<Vec<_>>();
    let is_forwarded = texts(closure.parameters()) == texts(call.arguments())
        && closure.parameters().iter().all(|it| it.range().len() == 1);
    // A call coerces references, and a function given by name does not.
    let coerces = cx
        .callee(call)
        .is_some_and(|it| it.child(PARAM_LIST).is_some_and(|list| list.holds(&[AMP])));
    (is_forwarded && !coerces).then(|| Edit::replace(closure, code![callee]))
}

/// `a.map(|b|b.to_string())` → `a.map(String::from)`, where `b` is a `&str`.
fn string_closure<'t>(cx: &Context<'t>, closure: Node<'t>) -> Option<Edit> {
    let [parameter] = closure.parameters()[..] else {
        return None;
    };
    let body = closure.expr().filter(|_| {
        closure.parent().parent().is_named("map") && !cx.program.mentions("ToString")
    })?;
    let text = body
        .receiver_of("to_string")
        .or(body.receiver_of("to_owned"))?;
    (text.text() == parameter.text() && cx.type_is(text, Type::is_str))
        .then(|| Edit::replace(closure, code!["String::from"]))
}

/// `a.map(ToString::to_string)` → `a.map(|b|b.to_string())`
fn path_to_closure<'t>(cx: &Context<'t>, path: Node<'t>) -> Option<Edit> {
    let [_, method] = path.segments()[..] else {
        return None;
    };
    let is_unary = crate::lang::rust::syntax::token::listed(
        "to_string unwrap unwrap_err is_some is_none is_ok len",
        method.word(),
    );
    let name = cx.fresh_name("it", path);
    (is_unary
        && path.parent().parent().is_named("map")
        && cx.methods_named(method.word()).is_empty()
        && cx.names().is_foreign(path))
    .then(|| Edit::replace(path, code!["|", name, "|", name, ".", method, "()"]))
}

/// `impl A{fn f(&self){}}…a.f()` → `fn f(s:&A){}…f(&a)`, `impl A{fn g(){}}…A::g()` → `fn g(){}…g()`
fn free_function<'t>(cx: &Context<'t>, method: Node<'t>) -> Option<Edit> {
    let owner = method
        .parent()
        .parent()
        .of(IMPL)
        .filter(|it| !it.has(FOR_KW) && !it.has(GENERIC_PARAM_LIST) && !it.has(ATTR))?;
    let ty = owner
        .self_type()
        .filter(|it| it.range().len() == 1 && owner.parent().kind() == SOURCE_FILE)?;
    let name = method
        .name()?
        .tokens()
        .first()
        .filter(|name| name.marked && cx.methods_named(&name.text).len() == 1)?;
    if method.holds(&[TOKEN_TREE, IMPL])
        || has_foreign_attribute(method)
        || cx.names().is_hidden_from_us("self")
        || cx.tree.all(MODULE).next().is_some()
    {
        return None;
    }
    let receiver = method.child(PARAM_LIST)?.child(SELF_PARAM);
    let calls: Vec<Node> = cx
        .tree
        .all(IDENT)
        .filter(|it| it.word() == &*name.text && it.parent().kind() != NAME)
        .collect();
    let mut edit = Edit::remove(method);
    for leaf in &calls {
        let holder = leaf
            .parent()
            .of(NAME_REF)
            .filter(|_| !method.contains(*leaf))?
            .parent();
        edit = match holder.kind() {
            METHOD_CALL_EXPR => {
                let (value, wanted) = (
                    holder.expr()?,
                    receiver.filter(|it| !it.has(COLON) && !holder.has(GENERIC_ARG_LIST))?,
                );
                let is_lent = wanted.has(AMP) && !is_reference(cx, value, ty)?;
                let borrow = if !is_lent {
                    ""
                } else if wanted.has(MUT_KW) {
                    "&mut"
                } else {
                    "&"
                };
                let first = operand(
                    value,
                    if is_lent {
                        Precedence::Prefix
                    } else {
                        Precedence::Open
                    },
                );
                // Unlike a receiver, `&mut a` is in force while the other arguments are worked out.
                (!wanted.has(MUT_KW)
                    || !holder
                        .argument_list()?
                        .tokens()
                        .iter()
                        .any(|it| it.text == value.tokens()[0].text))
                .then_some(())?;
                let comma = if holder.arguments().is_empty() {
                    ""
                } else {
                    ","
                };
                edit.and_splice(
                    holder.start()..holder.argument_list()?.start() + 1,
                    code![name, "(", borrow, first, comma],
                )
            }
            _ => edit.and_splice(holder.parent().start()..leaf.end(), code![name]),
        };
    }
    let own = cx.fresh_name("self", method);
    let mut code = Code::new();
    for leaf in method.descendants().filter(|it| it.is_leaf()) {
        match (receiver.filter(|it| it.contains(leaf)), leaf.kind()) {
            (Some(receiver), SELF_KW) if receiver.has(AMP) => code.extend(code![
                own,
                ":",
                cx.slice(receiver.start()..leaf.start()),
                ty
            ]),
            (Some(receiver), SELF_KW) => code.extend(code![
                cx.slice(receiver.start()..leaf.start()),
                own,
                ":",
                ty
            ]),
            (Some(_), _) => {}
            (None, SELF_KW) if !leaf.is_before(&[COLON2]) => code.extend(code![own]),
            (None, SELF_TYPE_KW) => code.extend(code![ty]),
            _ => code.extend(code![leaf]),
        }
    }
    // A result that borrows `self` is ambiguous beside another reference.
    let is_ambiguous = receiver.is_some()
        && method
            .child(RET_TYPE)
            .is_some_and(|it| it.holds(&[AMP, LIFETIME]))
        && method.child(PARAM_LIST)?.find(AMP).count() > 1;
    let is_last = method.parent().children().count() == 1;
    (!is_ambiguous).then(|| {
        edit.and_insert(owner.start(), code)
            .forced_if(calls.len() == 1 || is_last && calls.len() < 5)
    })
}

/// Whether a receiver is a reference to `ty`, where it is known to be that or `ty` itself.
fn is_reference<'t>(cx: &Context<'t>, value: Node<'t>, ty: Node<'t>) -> Option<bool> {
    if value.text() == "self" {
        let method = value.enclosing(FN).filter(|it| {
            it.parent()
                .parent()
                .self_type()
                .is_some_and(|own| own.text() == ty.text())
        })?;
        return Some(method.child(PARAM_LIST)?.child(SELF_PARAM)?.has(AMP));
    }
    let own = cx.type_of(value)?;
    (*own.peeled() == cx.written(ty)).then(|| own.is_reference())
}
