//! Lifetimes, bounds and `Self` in their shortest forms.

use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::edit::{Context, Edit, code};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;

pub const RULES: &[Rule] = &[
    safe(
        "lifetimes",
        "Drops a lifetime that elision supplies, if the MIR is the same.",
        &[(
            r#"const A:&'static str="";fn g<'a>(b:&'a u8){}fn main(){}"#,
            r#"const A:&str="";fn g<>(b:&u8){}fn main(){}"#,
        )],
        &[
            SameMir.on(&[LIFETIME_PARAM], elided_lifetime),
            SameMir.on(&[LIFETIME], implied_lifetime),
        ],
    ),
    safe(
        "self-type",
        "Writes `Self` or the type's name, whichever is shorter.",
        &[(
            "struct A;impl A{fn b()->Self{Self}}fn main(){}",
            "struct A;impl A{fn b()->A{A}}fn main(){}",
        )],
        &[
            SameMir.on(&[SELF_TYPE_KW], own_name),
            SameMir.on(&[PATH_TYPE], self_type),
        ],
    ),
    safe(
        "bounds",
        "Drops a bound that nothing needs, and moves `where` clauses to their parameters.",
        &[(
            "fn g<T>(a:T)where T:Ord+Debug{}fn main(){g(1)}",
            "fn g<T:Ord>(a:T){}fn main(){g(1)}",
        )],
        &[
            SameMir.on(&[TYPE_BOUND], unused_bound),
            SameMir.on(&[WHERE_CLAUSE], inline_bounds),
        ],
    ),
];

/// `fn f<'a>(a:&'a u8)->&'a u8` → `fn f(a:&u8)->&u8`, `impl<'a>A<'a>` → `impl A<'_>`
fn elided_lifetime<'t>(cx: &Context<'t>, parameter: Node<'t>) -> Option<Edit> {
    let owner = Some(parameter.parent().parent()).filter(|it| matches!(it.kind(), FN | IMPL))?;
    let symbol = cx
        .names()
        .symbol(parameter.child(LIFETIME)?)
        .filter(|it| !cx.names().is_hidden_from_us(&it.name))?;
    let uses: Vec<Node> = symbol.tokens[1..]
        .iter()
        .map(|&at| cx.tree.leaf(at).parent())
        .collect();
    let in_result = |it: &&Node| {
        owner
            .child(RET_TYPE)
            .is_some_and(|result| result.contains(**it))
    };
    let inputs = uses.len() - uses.iter().filter(in_result).count();
    let is_hopeless = match owner.kind() {
        FN => inputs != 1 && inputs != uses.len(),
        _ => uses.len() > 1,
    };
    if is_hopeless
        || uses.iter().copied().any(is_part_of_type)
        || parameter.has(COLON)
        || cx.program.is_seen_outside(owner)
        || cx.program.is_library
    {
        return None;
    }
    uses.into_iter().try_fold(
        Edit::remove_listed(parameter).blamed_for(owner),
        |edit, name| match name.parent().kind() {
            REF_TYPE | SELF_PARAM => Some(edit.and_remove(name)),
            LIFETIME_ARG | TYPE_BOUND => Some(edit.and_replace(name, code!["'_"])),
            _ => None,
        },
    )
}

/// In `fn(&'a A)` and `Fn(&'a A)`, no lifetime would mean every lifetime, which is another type.
fn is_part_of_type(lifetime: Node) -> bool {
    let is_callable = |it: Node| it.kind() == FN_PTR_TYPE || it.has(PARENTHESIZED_ARG_LIST);
    lifetime.ancestors().any(is_callable)
}

/// `const A:&'static str` → `const A:&str`, `f:&mut Formatter<'_>` → `f:&mut Formatter`
fn implied_lifetime(cx: &Context, name: Node) -> Option<Edit> {
    let owner = name
        .ancestors()
        .find(|it| it.is_item() || it.kind() == LET_STMT)?;
    let holder = name.parent();
    match (name.word(), holder.kind()) {
        ("'static", _) if is_part_of_type(name) => None,
        ("'_", REF_TYPE) => Some(Edit::remove(name)),
        ("'_", LIFETIME_ARG) if owner.kind() != IMPL => Some(match holder.parent().split::<1>() {
            Some(_) => Edit::remove(holder.parent()),
            None => Edit::remove_listed(holder),
        }),
        ("'static", REF_TYPE) if !cx.program.is_library => {
            let is_input = name.enclosing(PARAM).is_some() && owner.return_type().is_none();
            let has_one_source = owner
                .child(PARAM_LIST)
                .is_some_and(|list| list.find(AMP).count() == 1)
                && name.enclosing(RET_TYPE).is_some();
            (matches!(owner.kind(), CONST | STATIC | LET_STMT) || is_input || has_one_source)
                .then(|| Edit::remove(name).blamed_for(owner))
        }
        _ => None,
    }
}

/// `impl A{fn f()->Self}` → `impl A{fn f()->A}`
fn own_name(_: &Context, keyword: Node) -> Option<Edit> {
    let path = keyword
        .enclosing(PATH)
        .filter(|it| it.start() == keyword.start())?;
    let owner = keyword
        .ancestors()
        .find(|it| it.is_item() && !matches!(it.kind(), FN | CONST | TYPE_ALIAS))?;
    let ty = owner
        .of(IMPL)?
        .self_type()
        .filter(|ty| !ty.contains(keyword))?;
    let is_in_value = path
        .ancestors()
        .find(|it| it.kind() != PATH)
        .is_some_and(|it| !it.is_type());
    // `Self::Item` needs the trait that only `Self` implies.
    let is_associated = !is_in_value && path.parent().kind() == PATH;
    let name = ty
        .of(PATH_TYPE)
        .filter(|it| it.segments().len() == 1 && !is_associated)?;
    Some(Edit::replace(
        keyword,
        if is_in_value {
            code![name.tokens()[0]]
        } else {
            code![name]
        },
    ))
}

/// `impl Long{fn f()->Long}` → `impl Long{fn f()->Self}`
fn self_type(_: &Context, ty: Node) -> Option<Edit> {
    let list = ty.enclosing(ASSOC_ITEM_LIST)?;
    let is_nested = ty
        .ancestors()
        .take_while(|it| *it != list)
        .filter(|it| it.is_item())
        .count()
        > 1;
    let own = list.parent().of(IMPL)?.self_type()?;
    (!is_nested && own.text() == ty.text() && !own.holds(&[LIFETIME]))
        .then(|| Edit::replace(ty, code!["Self"]))
}

/// `<T:Copy+Debug>` → `<T:Copy>`
fn unused_bound<'t>(cx: &Context<'t>, bound: Node<'t>) -> Option<Edit> {
    let list = bound.parent();
    let owner = list.ancestors().find(|it| it.is_item()).filter(|_| {
        matches!(
            list.parent().kind(),
            TYPE_PARAM | WHERE_PRED | LIFETIME_PARAM
        )
    })?;
    let name = bound
        .ty()
        .and_then(|it| it.segments().pop())
        .map_or("", Node::word);
    let signs = match name {
        "Debug" => "?",
        "Display" => "{ to_string",
        "Clone" => "clone to_vec vec",
        "PartialEq" | "Eq" | "Hash" => "= contains Hash",
        "Copy" | "Send" | "Sync" | "Sized" | "" => "",
        "PartialOrd" | "Ord" if matches!(owner.kind(), STRUCT | ENUM) => "",
        _ => return None,
    };
    let body = owner
        .children()
        .last()
        .filter(|it| matches!(it.kind(), BLOCK_EXPR | ASSOC_ITEM_LIST));
    let is_used = body.into_iter().flat_map(Node::tokens).any(|token| {
        token.kind != L_CURLY
            && signs
                .split_whitespace()
                .any(|sign| token.text.contains(sign))
    });
    if is_used || bound.has(QUESTION) || cx.program.is_library {
        return None;
    }
    let edit = match (
        bound.is_before(&[PLUS]),
        list.split::<1>(),
        list.parent().kind(),
    ) {
        (true, ..) => Edit::delete(bound.start()..bound.end() + 1),
        (_, Some(_), WHERE_PRED) => Edit::remove_listed(list.parent()),
        _ => Edit::delete(bound.start() - 1..bound.end()),
    };
    Some(edit.blamed_for(owner))
}

/// `fn f<T>()where T:A` → `fn f<T:A>()`
fn inline_bounds<'t>(cx: &Context<'t>, clause: Node<'t>) -> Option<Edit> {
    let own = clause.parent().child(GENERIC_PARAM_LIST)?;
    let mut edit = Edit::remove(clause).claiming(own.range());
    for predicate in clause.children() {
        let [subject, bounds] = predicate.split()?;
        let parameter = cx
            .names()
            .definition(subject)
            .filter(|it| it.parent() == own && subject.range().len() == 1 && !it.has(EQ))?;
        let is_first = edit
            .changes
            .iter()
            .all(|(range, _)| range.start != parameter.end());
        edit = edit.and_insert(
            parameter.end(),
            code![
                if parameter.has(COLON) || !is_first {
                    "+"
                } else {
                    ":"
                },
                bounds
            ],
        );
    }
    Some(edit)
}
