//! Functions that are shorter where they are called.

use super::idioms::std_method;
use super::inline_lets::{can_move, sees_same_items};
use super::iterators::SLICE_METHODS;
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::effects::jump_target;
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Code, Context, Edit, code, wrapped};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::precedence::{self};
use crate::lang::rust::syntax::token::{MARK, listed};

pub const RULES: &[Rule] = &[safe(
    "inlined-functions",
    "Makes a block of a function or closure that is called once and never returns early.",
    &[(
        "fn g(a:i32)->i32{a+1}fn main(){show(g(num()))}",
        "fn main(){show({let a:i32=num();a+1})}",
    )],
    &[
        SameTypes.on(&[FN], inline_function),
        SameTypes.on(&[CALL_EXPR], call_closure),
    ],
)];

/// The uses of a free-standing item that can be taken away.
pub fn uses_of<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Vec<Node<'t>>> {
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

/// The statement before which a `let` would serve all of `uses`, if they are in one function.
pub fn common_home<'t>(uses: &[Node<'t>]) -> Option<Node<'t>> {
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

/// A function whose body means the same as a closure or a block.
pub fn plain_function<'t>(
    cx: &Context<'t>,
    function: Node<'t>,
) -> Option<(Node<'t>, Vec<Node<'t>>)> {
    let body = function
        .child(BLOCK_EXPR)
        .filter(|body| body.plain_block().is_some())?;
    let is_special = [ASYNC_KW, UNSAFE_KW, ABI]
        .into_iter()
        .any(|kind| function.has(kind))
        || function.holds(&[ATTR, IMPL, TOKEN_TREE]);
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
fn keeps_result<'t>(cx: &Context<'t>, body: Node<'t>, result: Node<'t>, slot: Node<'t>) -> bool {
    let Some(tail) = body.plain_block().map_or(Some(body), Node::expr) else {
        return true;
    };
    let declared = cx.written(result);
    if cx.type_of(tail).is_some_and(|own| own == declared) {
        return true;
    }
    let is_coerced = result.holds(&[DYN_TRAIT_TYPE, PTR_TYPE, FN_PTR_TYPE, SLICE_TYPE])
        || result.kind() == REF_TYPE && !declared.is_str()
        // A `Deref` of ours can lead to a type that behaves otherwise.
        || result.holds(&[AMP]) && cx.program.overloads_operators;
    let is_open = tail.tokens().iter().any(|it| {
        listed(
            "collect parse sum product into Ok Err None default",
            &it.text,
        )
    });
    let is_cast = slot.parent().kind() == CAST_EXPR;
    !is_coerced
        && (!is_open || slot.parent().kind() == LET_STMT)
        && (!cx.is_adrift(tail)
            || !is_cast && (declared.has_default_numbers() || cx.is_moored(slot)))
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
        // In a `let`, `ref` would borrow the argument itself and not a copy.
        let pattern = parameter.pattern().filter(|it| !it.holds(&[REF_KW]))?;
        let annotation = parameter.ty().filter(|&ty| {
            let (wanted, given) = (cx.written(ty), cx.type_of(argument));
            let is_view_of = |owner: &Type| match wanted.target() {
                Some(Type::Slice(_)) => !owner.is_reference() && owner.element().is_some(),
                _ => wanted.is_str() && owner.is("String str"),
            };
            let owner = given.as_ref().and_then(Type::target);
            !(argument.kind() == REF_EXPR
                && owner.is_some_and(is_view_of)
                && uses_only_slice(cx, pattern))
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
    let result = owner
        .return_type()
        .filter(|&ty| !keeps_result(cx, body, ty, call));
    if let Some(ty) = result {
        // The type must still be said, so a binding says it.
        let is_sayable = !is_generic && !ty.holds(&[IMPL_TRAIT_TYPE, NEVER_TYPE, AMP, LIFETIME]);
        let list = body.plain_block().filter(|_| is_sayable)?;
        let (tail, name) = (list.expr()?, cx.fresh_name("result", body));
        lets.extend(code![
            cx.slice(list.start() + 1..tail.start()),
            "let",
            name,
            ":",
            ty,
            "=",
            tail,
            ";",
            name
        ]);
    }
    let inside = body.plain_block().map_or(
        wrapped(code![body], precedence::starts_with_block(body)),
        |list| code![cx.slice(list.inside())],
    );
    let block = code![
        "{",
        lets,
        if result.is_none() { &inside[..] } else { &[] },
        "}"
    ];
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

const TEXT_METHODS: &str = "chars char_indices bytes as_bytes lines split split_whitespace split_once \
    trim trim_start trim_end parse find starts_with ends_with replace repeat to_string to_lowercase \
    to_uppercase to_ascii_lowercase to_ascii_uppercase matches strip_prefix strip_suffix";

/// Whether a binding would do the same as a `&Vec` or a `&String` as it does as a slice.
pub fn uses_only_slice<'t>(cx: &Context<'t>, pattern: Node<'t>) -> bool {
    let is_alike = |path: &Node<'t>| match path.parent().kind() {
        METHOD_CALL_EXPR => std_method(cx, path.parent()).is_some_and(|name| {
            listed(SLICE_METHODS, name)
                || listed(TEXT_METHODS, name) && cx.type_is(*path, Type::is_text)
        }),
        ARG_LIST => {
            path.parent()
                .parent()
                .parent()
                .std_macro()
                .is_some_and(|name| name.contains("print") || name == "format")
                || cx.callee(path.parent().parent()).is_some_and(|it| {
                    !it.has(GENERIC_PARAM_LIST) && !it.holds(&[IMPL_TRAIT_TYPE, DYN_TRAIT_TYPE])
                })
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
                && listed(
                    "len iter swap push pop is_empty to_string unwrap enumerate rev",
                    name,
                )
    };
    // The bounds may be all that gives a closure or a literal its type.
    let is_typed = |argument: &Node<'t>| {
        argument.kind() != CLOSURE_EXPR
            && (!cx.is_adrift(*argument)
                || call.arguments().len() == 1
                    && cx.tree.all(TRAIT).next().is_none()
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
    is_blind_to_types(cx, function, call).then_some(())?;
    Some(bound(cx, function, call, body)?.and_remove(function))
}

/// `(|a|a+1)(x)` → `{let a=x;a+1}`
fn call_closure<'t>(cx: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    let closure = call
        .expr()?
        .without_parentheses()
        .of(CLOSURE_EXPR)
        .filter(|it| !it.has(MOVE_KW) && !it.has(ASYNC_KW) && !it.has(FOR_BINDER))?;
    let body = closure.expr().filter(|_| can_move(cx, call))?;
    let is_own = |binding: Node| cx.names().uses(binding).is_some();
    closure
        .child(PARAM_LIST)?
        .find(IDENT_PAT)
        .all(is_own)
        .then(|| bound(cx, closure, call, body))?
}
