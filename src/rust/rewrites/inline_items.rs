//! Functions, constants and aliases that are shorter where they are used.

use super::inline_lets::{can_move, is_literal, sees_same_items, spread_literal};
use crate::rust::analysis::effects::jump_target;
use crate::rust::analysis::types::{has_default_numbers, written};
use crate::rust::edit::{Code, Context, Edit, Rule, code, joined, operand, placed, wrapped};
use crate::rust::names::mark::has_foreign_attribute;
use crate::rust::syntax::Kind::*;
use crate::rust::syntax::Node;
use crate::rust::syntax::precedence::{self, Precedence};
use crate::rust::syntax::token::MARK;

pub const SAME_TYPES: &[Rule] = &[
    Rule::safe("inlined-constants", &[CONST, STATIC], inline_constant),
    Rule::safe("constants-as-lets", &[CONST, STATIC], constant_to_let),
    Rule::safe("statics", &[STATIC], static_to_const),
    Rule::safe("inlined-functions", &[FN], inline_function),
    Rule::safe("inlined-functions", &[CALL_EXPR], call_closure),
    Rule::safe("closures", &[FN], function_to_closure),
    Rule::safe("closures", &[CLOSURE_EXPR], forwarding_closure),
    Rule::safe("closures", &[CLOSURE_EXPR], string_closure),
    Rule::safe("closures", &[PATH_EXPR], path_to_closure),
    Rule::safe("free-functions", &[FN], free_function),
];

/// The uses of a free-standing item that can be taken away.
fn uses_of<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Vec<Node<'t>>> {
    let is_free = matches!(item.parent().kind(), SOURCE_FILE | STMT_LIST | ITEM_LIST)
        && !item.has(ATTR)
        && !item.has(MUT_KW);
    let uses = cx
        .names()
        .uses(item)
        .filter(|uses| is_free && !uses.is_empty())?;
    uses.iter()
        .all(|&it| !item.contains(it) && item.parent().contains(it) && sees_same_items(item, it))
        .then_some(uses)
}

/// `const A:u8=1;f(A)` → `f(1)`
fn inline_constant<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Edit> {
    let (uses, value) = (uses_of(cx, item)?, item.expr()?);
    let ty = cx.declared(item.ty()?)?;
    let is_value = |slot: &Node| {
        slot.kind() == PATH_EXPR
            && (slot.parent().kind() != CONST_ARG || slot.parent().parent().kind() == ARRAY_TYPE)
    };
    if !uses.iter().all(is_value) || item.kind() == STATIC && !cx.is_quiet() {
        return None;
    }
    if is_literal(value) && !value.word().starts_with("b\"") {
        return spread_literal(cx, item, value, &ty, &uses);
    }
    let [slot] = uses[..] else { return None };
    let keeps_type = cx.type_of(value).is_some_and(|own| own == ty)
        || cx.is_constant(value) && cx.is_moored(slot);
    (keeps_type && !value.holds(&[CALL_EXPR, BLOCK_EXPR, METHOD_CALL_EXPR]) && can_move(cx, value))
        .then(|| Edit::remove(item).and_replace(slot, placed(value, slot)))
}

/// The statement before which a `let` would serve all of `uses`, if they are in one function.
fn common_home<'t>(uses: &[Node<'t>]) -> Option<Node<'t>> {
    let function = uses[0].enclosing(FN).filter(|it| !it.has(CONST_KW))?;
    let is_in_body = |slot: &Node<'t>| {
        slot.kind() == PATH_EXPR
            && slot.ancestors().find(|it| it.is_item()) == Some(function)
            && slot.enclosing(CONST_ARG).is_none()
            && !slot.ancestors().any(|it| {
                it.kind() == ARRAY_EXPR
                    && it.has(SEMICOLON)
                    && it.exprs().last().is_some_and(|it| it.contains(*slot))
            })
    };
    let body = function
        .child(BLOCK_EXPR)?
        .plain_block()
        .filter(|_| uses.iter().all(is_in_body))?;
    let first = uses.iter().min_by_key(|it| it.start())?;
    body.children().find(|statement| statement.contains(*first))
}

/// `const A:[u8;2]=[1,2];fn f(){A}` → `fn f(){let A:[u8;2]=[1,2];A}`
fn constant_to_let<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Edit> {
    let (uses, value) = (uses_of(cx, item)?, item.expr()?);
    let home = common_home(&uses).filter(|_| cx.is_quiet() && can_move(cx, value))?;
    // It is now made on each call, and on the stack.
    let is_light = !value.holds(&[CALL_EXPR, METHOD_CALL_EXPR, BLOCK_EXPR, SEMICOLON])
        && (value.range().len() < 200 || home.enclosing(FN)?.is_named("main"));
    is_light.then(|| {
        Edit::remove(item)
            .and_insert(
                home.start(),
                code![
                    "let",
                    cx.slice(item.name().map_or(0, Node::start)..item.end())
                ],
            )
            .blamed_for_all(&uses)
    })
}

/// `static A:u8=1;` → `const A:u8=1;`
fn static_to_const<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Edit> {
    // A constant is copied at each use.
    let is_small = !item.ty()?.holds(&[ARRAY_TYPE]) || item.ty()?.kind() == REF_TYPE;
    let uses = uses_of(cx, item).filter(|_| cx.is_quiet() && is_small)?;
    Some(Edit::replace(item.child(STATIC_KW)?, code!["const"]).blamed_for_all(&uses))
}

/// A function whose body means the same as a closure or a block.
fn plain_function<'t>(cx: &Context<'t>, function: Node<'t>) -> Option<(Node<'t>, Vec<Node<'t>>)> {
    let body = function
        .child(BLOCK_EXPR)
        .filter(|body| body.plain_block().is_some())?;
    let is_special = [ASYNC_KW, UNSAFE_KW, ABI]
        .into_iter()
        .any(|kind| function.has(kind))
        || function.holds(&[ATTR, IMPL, MACRO_RULES]);
    let is_own = |binding: Node| {
        cx.names().uses(binding).is_some() || cx.names().definition(binding) != Some(binding)
    };
    let uses = uses_of(cx, function).filter(|_| !is_special && !cx.program.names_types)?;
    let has_plain_names = body
        .find(PATH_EXPR)
        .all(|path| cx.names().local(path).is_some() || !cx.is_unmarked_binding(path.word()));
    let is_generic_inside = function.child(GENERIC_PARAM_LIST).is_some_and(|list| {
        list.children().any(|it| it.kind() == CONST_PARAM)
            || body
                .tokens()
                .iter()
                .any(|token| token.marked && list.children().any(|it| it.word() == &*token.text))
    });
    let is_plain_use = |path: &Node| path.kind() == PATH_EXPR && !path.holds(&[GENERIC_ARG_LIST]);
    (has_plain_names
        && !is_generic_inside
        && function.child(PARAM_LIST)?.find(IDENT_PAT).all(is_own)
        && uses.iter().all(is_plain_use))
    .then_some((body, uses))
}

/// Whether the value of `body` has type `result` in `slot` without being told.
fn keeps_result<'t>(
    cx: &Context<'t>,
    body: Node<'t>,
    result: Option<Node<'t>>,
    slot: Node<'t>,
) -> bool {
    let (Some(result), Some(tail)) = (result, body.plain_block().map_or(Some(body), Node::expr))
    else {
        return true;
    };
    let declared = written(result);
    if cx.type_of(tail).is_some_and(|own| own == declared) {
        return true;
    }
    let is_coerced = result.holds(&[DYN_TRAIT_TYPE, PTR_TYPE, FN_PTR_TYPE, SLICE_TYPE])
        || result.kind() == REF_TYPE && declared != "&str";
    let is_open = tail.tokens().iter().any(|it| {
        crate::rust::syntax::token::listed(
            "collect parse sum product into Ok Err None default",
            &it.text,
        )
    });
    let is_cast = slot.parent().kind() == CAST_EXPR;
    !is_coerced
        && (!is_open || slot.parent().kind() == LET_STMT)
        && (!cx.is_adrift(tail)
            || !is_cast && (has_default_numbers(&declared) || cx.is_moored(slot)))
}

/// `{let a=x;let b=y;…}` for a call with these parameters and arguments.
fn bound<'t>(cx: &Context<'t>, owner: Node<'t>, call: Node<'t>, body: Node<'t>) -> Option<Edit> {
    let leaves = |jump: Node| {
        matches!(jump.kind(), RETURN_EXPR | TRY_EXPR) && jump_target(jump) == Some(owner)
    };
    let is_const_context = call.ancestors().any(|it| {
        matches!(it.kind(), CONST | STATIC | CONST_ARG | VARIANT)
            || it.kind() == FN && it.has(CONST_KW)
    });
    if body.descendants().any(leaves)
        || body.holds(&[TOKEN_TREE])
        || is_const_context
        || !cx.drops_unseen(body)
        || !cx.drops_unseen(call)
    {
        return None;
    }
    // A frame that is made deeper at each level of a recursion could overflow the stack.
    if body.find(ARRAY_EXPR).any(|it| it.has(SEMICOLON)) && !call.enclosing(FN)?.is_named("main") {
        return None;
    }
    let is_generic =
        owner.has(GENERIC_PARAM_LIST) || owner.child(PARAM_LIST)?.holds(&[IMPL_TRAIT_TYPE]);
    let mut edit = Edit::default().forced();
    let mut lets = Code::new();
    for (parameter, argument) in owner.parameters().into_iter().zip(call.arguments()) {
        let pattern = parameter.pattern()?;
        let annotation = parameter.ty().filter(|&ty| {
            let is_view = ty.has(SLICE_TYPE) || ty.text() == "&str";
            let is_owner = argument.kind() == REF_EXPR
                && cx.type_is(argument, |own| {
                    own.matches('&').count() == 1 + ty.text()[1..].matches('&').count()
                });
            !(is_view && is_owner && uses_only_slice(cx, pattern))
        });
        let annotation = match annotation {
            Some(ty) if is_generic => code![":", erased(cx, ty)?],
            Some(ty) => code![":", ty],
            None => Code::new(),
        };
        if is_generic || annotation.is_empty() && parameter.ty().is_some() {
            edit = edit.retyping(pattern);
        }
        let is_needless = annotation.len() == 2 && annotation[1].kind == UNDERSCORE;
        lets.extend(code![
            "let",
            pattern,
            if is_needless { &[] } else { &annotation[..] },
            "=",
            argument,
            ";"
        ]);
    }
    if is_generic {
        edit = edit.retyping(body);
    }
    let inside = body.plain_block().map_or(
        wrapped(code![body], precedence::starts_with_block(body)),
        |list| code![cx.slice(list.inside())],
    );
    let block = code!["{", lets, inside, "}"];
    let is_whole = !call.parent().is_expr()
        || matches!(
            call.parent().kind(),
            CLOSURE_EXPR | RETURN_EXPR | TUPLE_EXPR | ARRAY_EXPR
        );
    let is_in_let_else = call.is_before(&[ELSE_KW]);
    Some(
        edit.and_replace(call, wrapped(block, !is_whole || is_in_let_else))
            .claiming(call.start() - 1..call.end() + 1),
    )
}

/// Whether a binding would do the same as a `&Vec` or a `&String` as it does as a slice.
pub fn uses_only_slice<'t>(cx: &Context<'t>, pattern: Node<'t>) -> bool {
    let is_alike = |path: &Node<'t>| match path.parent().kind() {
        METHOD_CALL_EXPR => {
            let name = path.parent().name().map_or("", Node::word);
            !crate::rust::syntax::token::listed("clone to_owned into map as_ref", name)
                && cx.methods_named(name).is_empty()
        }
        ARG_LIST => {
            path.parent().parent().kind() == MACRO_CALL
                || cx
                    .callee(path.parent().parent())
                    .is_some_and(|it| !it.has(GENERIC_PARAM_LIST))
        }
        kind => matches!(kind, INDEX_EXPR | FOR_EXPR),
    };
    pattern
        .of(IDENT_PAT)
        .and_then(|it| cx.names().uses(it))
        .is_some_and(|uses| uses.iter().all(is_alike))
}

/// A type with `_` for the generics of its function, and without their lifetimes.
fn erased<'t>(cx: &Context<'t>, ty: Node<'t>) -> Option<Code> {
    let mut code = Code::new();
    let mut at = ty.start();
    for node in ty.descendants().filter(|it| it.start() >= ty.start()) {
        let is_generic = node.kind() == PATH_TYPE
            && node
                .segments()
                .first()
                .and_then(|it| cx.names().definition(*it))
                .is_some_and(|it| it.kind() == TYPE_PARAM);
        let stand_in = match node.kind() {
            _ if node.start() < at => continue,
            LIFETIME if node.parent().kind() == REF_TYPE => "",
            LIFETIME => "'_",
            IMPL_TRAIT_TYPE => "_",
            _ if is_generic => "_",
            _ => continue,
        };
        code.extend(code![cx.slice(at..node.start()), stand_in]);
        at = node.end();
    }
    Some(code![code, cx.slice(at..ty.end())])
}

/// In a generic function a method is found among the bounds; on a known type it could be another.
fn is_blind_to_types<'t>(cx: &Context<'t>, function: Node<'t>, call: Node<'t>) -> bool {
    let is_generic = function.holds(&[TYPE_PARAM])
        || function
            .child(PARAM_LIST)
            .is_some_and(|it| it.holds(&[IMPL_TRAIT_TYPE]));
    let is_one_method = |name: &str| {
        let owners: Vec<Node> = cx
            .methods_named(name)
            .into_iter()
            .map(|it| it.parent().parent())
            .collect();
        let traits = owners.iter().filter(|it| it.kind() == TRAIT).count();
        name.contains(MARK)
            && traits == 1
            && owners.iter().all(|it| it.kind() == TRAIT || it.has(FOR_KW))
            && !function.holds(&[REF_EXPR])
            || owners.is_empty()
                && crate::rust::syntax::token::listed(
                    "len iter swap push pop is_empty to_string unwrap enumerate rev",
                    name,
                )
    };
    // The bounds may be all that gives a closure or a literal its type.
    let is_typed = |argument: &Node<'t>| {
        argument.kind() != CLOSURE_EXPR
            && (!cx.is_adrift(*argument)
                || call.arguments().len() == 1
                    && !function.has(RET_TYPE)
                    && !function.holds(&[GENERIC_ARG_LIST]))
    };
    !is_generic
        || function
            .find(METHOD_CALL_EXPR)
            .all(|it| is_one_method(it.name().map_or("", Node::word)))
            && call.arguments().iter().all(is_typed)
}

/// `fn f(a:u8)->u8{a+1}…f(x)` → `{let a:u8=x;a+1}`, for a function that is called once.
fn inline_function<'t>(cx: &Context<'t>, function: Node<'t>) -> Option<Edit> {
    let (body, uses) = plain_function(cx, function)?;
    let [path] = uses[..] else { return None };
    let call = path.parent().of(CALL_EXPR)?;
    (keeps_result(cx, body, function.return_type(), call) && is_blind_to_types(cx, function, call))
        .then_some(())?;
    Some(bound(cx, function, call, body)?.and_remove(function))
}

/// `(|a|a+1)(x)` → `{let a=x;a+1}`
fn call_closure<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let closure = call
        .expr()?
        .without_parentheses()
        .of(CLOSURE_EXPR)
        .filter(|it| !it.has(MOVE_KW) && !it.has(ASYNC_KW) && !it.has(FOR_BINDER))?;
    let body = closure.expr().filter(|&body| {
        keeps_result(cx, body, closure.return_type(), call) && can_move(cx, call)
    })?;
    let is_own = |binding: Node| cx.names().uses(binding).is_some();
    closure
        .child(PARAM_LIST)?
        .find(IDENT_PAT)
        .all(is_own)
        .then(|| bound(cx, closure, call, body))?
}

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
    (text.text() == parameter.text() && cx.type_is(text, |ty| ty == "&str"))
        .then(|| Edit::replace(closure, code!["String::from"]))
}

/// `a.map(ToString::to_string)` → `a.map(|b|b.to_string())`
fn path_to_closure<'t>(cx: &Context<'t>, path: Node<'t>) -> Option<Edit> {
    let [_, method] = path.segments()[..] else {
        return None;
    };
    let is_unary = crate::rust::syntax::token::listed(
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
    (crate::rust::analysis::types::dereferenced(&own) == ty.word()).then(|| own.starts_with('&'))
}
