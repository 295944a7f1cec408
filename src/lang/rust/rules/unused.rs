//! Tests, attributes, items and imports that the program does not need.

use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::edit::{Context, Edit, code};
use crate::lang::rust::imports::join_imports;
use crate::lang::rust::names::mark::{derives, has_foreign_attribute};
use crate::lang::rust::names::{import_path, segment_name};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::token::listed;

pub const RULES: &[Rule] = &[
    safe(
        "tests",
        "Drops `#[test]` and `#[cfg(test)]` items, which a build never has.",
        &[(
            "#[cfg(test)]mod a{}#[test]fn b(){}#[cfg(not(test))]fn main(){}",
            "fn main(){}",
        )],
        &[Tidy.on(&[ATTR], test_code)],
    ),
    safe(
        "unused-items",
        "Drops items and methods that nothing names, and joins the `impl`s of one type.",
        &[(
            "struct A;impl A{fn b(){}}fn c(){c()}fn main(){}",
            "fn main(){}",
        )],
        &[
            Tidy.on(
                &[
                    FN,
                    CONST,
                    STATIC,
                    STRUCT,
                    ENUM,
                    UNION,
                    TRAIT,
                    TYPE_ALIAS,
                    MACRO_RULES,
                    MODULE,
                ],
                unused_item,
            ),
            Tidy.on(&[FN, CONST], unused_member),
            Tidy.on(&[IMPL], empty_impl),
            Tidy.on(&[IMPL], join_impls),
        ],
    ),
    safe(
        "attributes",
        "Drops attributes that only advise, and joins `derive`s.",
        &[(
            "#[derive(Clone)]#[derive(Copy)]struct A;#[inline]fn main(){}",
            "#[derive(Clone,Copy)]struct A;fn main(){}",
        )],
        &[
            Tidy.on(&[ATTR], |_, node| advice(node, is_harmless_lint)),
            Tidy.on(&[ATTR], join_derives),
        ],
    ),
    safe(
        "visibility",
        "Drops `pub` in a program with no modules.",
        &[(
            "pub struct A(pub u8);pub fn main(){}",
            "struct A(u8);fn main(){}",
        )],
        &[Tidy.on(&[VISIBILITY], |cx, node| {
            visibility(cx, node).filter(|_| cx.tree.all(MOD_KW).next().is_none())
        })],
    ),
    safe(
        "imports",
        "Drops imports of functions and modules that nothing names, and joins the rest.",
        &[(
            "use std::{fmt,cmp::{max}};fn main(){show(max(num(),2))}",
            "use std::cmp::max;fn main(){show(max(num(),2))}",
        )],
        &[
            Tidy.on(&[USE_TREE], |cx, node| unused_import(cx, node, false)),
            Tidy.on(&[USE_TREE_LIST], short_import_list),
            Join.on(&[USE], join_imports),
        ],
    ),
    safe(
        "derives",
        "Drops each derived trait that the compiler finds no need for.",
        &[(
            "#[derive(Debug)]struct A;fn main(){}",
            "#[derive()]struct A;fn main(){}",
        )],
        &[SameMir.on(&[IDENT], unused_derive)],
    ),
    safe(
        "unused-impls",
        "Drops an `impl` of a trait, if the MIR of the rest is the same without it.",
        &[(
            "struct A;impl Default for A{fn default()->A{A}}fn main(){}",
            "struct A;fn main(){}",
        )],
        &[SameMir.on(&[IMPL], unused_impl)],
    ),
    safe(
        "unused-imports",
        "Drops imports of types, traits and globs, if the MIR is the same without them.",
        &[("use std::rc::Rc;fn main(){}", "fn main(){}")],
        &[SameMir.on(&[USE_TREE], |cx, node| unused_import(cx, node, true))],
    ),
    safe(
        "lint-attributes",
        "Drops `allow`, if the program compiles without it.",
        &[("#[allow(overflowing_literals)]fn main(){}", "fn main(){}")],
        &[SameMir.on(&[ATTR], |_, node| advice(node, |_| true))],
    ),
    safe(
        "module-visibility",
        "Drops `pub` among modules, if the MIR is the same without it.",
        &[("pub mod a{}fn main(){}", "mod a{}fn main(){}")],
        &[SameMir.on(&[VISIBILITY], visibility)],
    ),
];

/// `#[test]fn t(){}` → nothing, `#[cfg(not(test))]fn f(){}` → `fn f(){}`
fn test_code(_: &Context, attribute: Node) -> Option<Edit> {
    match &*attribute.text() {
        "#[test]" | "#[cfg(test)]" if attribute.parent().is_item() => {
            Some(Edit::remove(attribute.parent()))
        }
        "#[cfg(not(test))]" => Some(Edit::remove(attribute)),
        _ => None,
    }
}

/// Lints that only warn unless they are denied.
fn is_harmless_lint(name: &str) -> bool {
    ["unused", "non_", "unreachable_", "missing_"]
        .iter()
        .any(|start| name.starts_with(start))
        || listed(
            "dead_code deprecated warnings path_statements while_true reason nonstandard_style",
            name,
        )
}

/// `#[inline]`, `#[allow(dead_code)]` → nothing
fn advice(attribute: Node, may_go: fn(&str) -> bool) -> Option<Edit> {
    let is_advice = match attribute.attribute_name() {
        "allow" | "expect" | "warn" => {
            let tokens = attribute.tokens();
            let lints = tokens
                .windows(3)
                .filter(|it| matches!(it[0].kind, L_PAREN | COMMA) && it[1].kind == IDENT);
            lints
                .into_iter()
                .all(|it| it[2].kind == COLON || may_go(&it[1].text))
        }
        "derive" => {
            attribute
                .tokens()
                .iter()
                .filter(|it| it.kind == IDENT)
                .count()
                == 1
        }
        name => listed(
            "deny forbid doc inline cold must_use rustfmt clippy deprecated",
            name,
        ),
    };
    (is_advice && !attribute.ancestors().any(has_foreign_attribute))
        .then(|| Edit::remove(attribute))
}

/// `#[derive(A)]#[derive(B)]` → `#[derive(A,B)]`
fn join_derives(_: &Context, first: Node) -> Option<Edit> {
    let second = first.following().next()?.of(ATTR)?;
    let [own, other] = [first, second].map(|it| {
        it.find(TOKEN_TREE)
            .next()
            .filter(|_| it.attribute_name() == "derive")
    });
    let ends_in_name = own?.tokens().iter().rev().nth(1)?.kind == IDENT;
    ends_in_name.then_some(
        Edit::splice(own?.end() - 1..other?.start() + 1, code![","])
            .claiming(first.start()..second.end()),
    )
}

/// `pub fn f(){}` → `fn f(){}`, `pub(crate)` → `pub`
fn visibility(cx: &Context, node: Node) -> Option<Edit> {
    let owner = node.parent();
    if cx.program.is_library
        || cx.program.has_other_files
        || node.ancestors().any(has_foreign_attribute)
    {
        return None;
    }
    Some(
        Edit::remove(node)
            .hinted("private")
            .hinted(owner.name().map_or("", Node::word))
            .blamed_for(owner.name().unwrap_or(node)),
    )
}

fn is_ours_alone(cx: &Context, item: Node) -> bool {
    let name = item.name().map_or("", Node::word);
    !cx.program.is_seen_outside(item)
        && !has_foreign_attribute(item)
        && !cx.program.entry_points.iter().any(|entry| entry == name)
}

/// An item goes, with its `impl`s, if only they name it.
fn unused_item<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Edit> {
    let symbol = cx
        .names()
        .symbol(item)
        .filter(|it| !cx.names().is_hidden_from_us(&it.name))?;
    let is_empty = |list| {
        item.child(list)
            .is_none_or(|it| it.children().next().is_none())
    };
    // An `impl` takes effect wherever it is written.
    if !is_ours_alone(cx, item)
        || !is_empty(ITEM_LIST)
        || !is_empty(ASSOC_ITEM_LIST)
        || item.holds(&[IMPL])
    {
        return None;
    }
    let mut doomed = vec![item];
    for leaf in symbol.tokens.iter().map(|&at| cx.tree.leaf(at)) {
        if !doomed.iter().any(|node| node.contains(leaf)) {
            let is_about_item =
                |ty: Node| ty.kind() == PATH_TYPE && cx.names().definition(ty) == Some(item);
            doomed.push(
                leaf.enclosing(IMPL)
                    .filter(|it| item.kind() != TYPE_ALIAS && it.children().any(is_about_item))?,
            );
        }
    }
    let variants = item
        .find(VARIANT)
        .filter_map(|variant| cx.names().symbol(variant));
    let is_elsewhere = |&at: &usize| !doomed.iter().any(|node| node.range().contains(&at));
    if variants
        .flat_map(|variant| &variant.tokens)
        .any(is_elsewhere)
        || doomed[1..].iter().any(|it| it.contains(item))
    {
        return None;
    }
    Some(doomed.into_iter().fold(Edit::default(), Edit::and_remove))
}

/// A method goes from a trait or `impl` of ours, and from all of that name, if nothing calls it.
fn unused_member<'t>(cx: &Context<'t>, member: Node<'t>) -> Option<Edit> {
    member.parent().of(ASSOC_ITEM_LIST)?;
    // `write!` calls it without naming it.
    let name = member
        .name()
        .map(Node::word)
        .filter(|name| *name != "write_fmt")?;
    let mut namesakes = cx.methods_named(name);
    if member.kind() == CONST {
        namesakes = vec![member];
    }
    let inside: usize = namesakes
        .iter()
        .map(|it| {
            it.tokens()
                .iter()
                .filter(|token| token.name() == name)
                .count()
        })
        .sum();
    let may_go = |it: &Node<'t>| {
        is_ours_alone(cx, *it)
            && !has_foreign_attribute(it.parent().parent())
            && !it.holds(&[IMPL])
            && !cx.foreign_impls().any(|owner| owner.contains(*it))
    };
    (cx.count(name) == inside && namesakes.iter().all(may_go)).then(|| {
        namesakes
            .into_iter()
            .fold(Edit::default(), Edit::and_remove)
    })
}

/// `impl A{}` → nothing
fn empty_impl(_: &Context, node: Node) -> Option<Edit> {
    (!node.has(FOR_KW) && node.child(ASSOC_ITEM_LIST)?.range().len() == 2)
        .then(|| Edit::remove(node))
}

/// `impl A{a}…impl A{b}` → `impl A{a b}…`
fn join_impls(cx: &Context, first: Node) -> Option<Edit> {
    let header = |node: Node| {
        Some(
            cx.slice(node.start()..node.of(IMPL)?.child(ASSOC_ITEM_LIST)?.start())
                .iter()
                .map(|it| it.text.clone())
                .collect::<Vec<_>>(),
        )
    };
    let own = header(first).filter(|_| !first.has(FOR_KW) && !first.has(ATTR))?;
    let second = first
        .following()
        .find(|&other| header(other).is_some_and(|it| it == own))?;
    let members = second
        .child(ASSOC_ITEM_LIST)
        .filter(|list| !list.has(ATTR))?;
    let is_order_free = cx.tree.all(MACRO_RULES).next().is_none();
    is_order_free.then(|| {
        Edit::remove(second)
            .and_insert(first.end() - 1, code![cx.slice(members.inside())])
            .claiming(first.range())
    })
}

/// `use a::{B,C};` → `use a::{C};`. A trait or a glob can be needed without being named.
fn unused_import(cx: &Context, branch: Node, may_be_trait: bool) -> Option<Edit> {
    let import = branch.enclosing(USE)?;
    let path = import_path(branch);
    let name = branch
        .child(RENAME)
        .and_then(Node::name)
        .map(Node::word)
        .or(path.last().map(|&it| segment_name(it)))?;
    let is_unnamed = match branch.child(USE_TREE_LIST) {
        Some(list) => {
            return (list.children().next().is_none() && !may_be_trait)
                .then(|| remove_branch(branch));
        }
        None if branch.has(STAR) => may_be_trait && !is_glob_needed(cx, branch),
        None if may_be_trait && listed("Write Read BufRead", name) => {
            cx.count(name) == 1
                && !cx
                    .program
                    .mentions("write writeln flush write_all read read_to_string lines")
        }
        None => {
            let is_lowercase = path
                .last()
                .is_some_and(|it| it.word().starts_with(char::is_lowercase));
            let own = import
                .tokens()
                .iter()
                .filter(|token| token.name() == name)
                .count();
            cx.count(name) == own && own == 1 && may_be_trait != is_lowercase
        }
    };
    let is_ours = !cx.program.is_seen_outside(branch) && !has_foreign_attribute(import);
    (is_unnamed && is_ours)
        .then(|| remove_branch(branch).hinted(if branch.has(STAR) { "scope" } else { name }))
}

fn is_glob_needed(cx: &Context, glob: Node) -> bool {
    let variants = cx
        .names()
        .definition(glob)
        .and_then(|it| it.child(VARIANT_LIST));
    // Without the glob, a variant in a pattern would turn into a binding.
    variants.is_some()
        && cx.tree.all(IDENT_PAT).any(|it| {
            cx.names()
                .definition(it)
                .is_some_and(|it| it.kind() == VARIANT)
        })
}

pub fn remove_branch(branch: Node) -> Edit {
    branch
        .parent()
        .of(USE)
        .map_or_else(|| Edit::remove_listed(branch), Edit::remove)
}

/// `use a::{b};` → `use a::b;`
fn short_import_list(_: &Context, list: Node) -> Option<Edit> {
    let [only] = list.split()?;
    Some(if only.word() != "self" {
        Edit::replace(list, code![only])
    } else {
        list.previous_leaf()?
            .of(COLON2)
            .filter(|_| !only.has(COLON2) && only.segments().len() == 1)?;
        Edit::splice(list.start() - 2..list.end(), code![only.tokens()[1..]])
    })
}

/// `#[derive(Clone,Debug)]` → `#[derive(Clone)]`
fn unused_derive(cx: &Context, name: Node) -> Option<Edit> {
    let attribute = name
        .parent()
        .of(TOKEN_TREE)?
        .enclosing(ATTR)
        .filter(|it| it.attribute_name() == "derive")?;
    let item = attribute.parent();
    let is_used = name.word() == "Default" && item.tokens().iter().any(|it| &*it.text == "default");
    // For a `Copy` or `Eq` type, `std` takes short cuts past `clone` and `eq`.
    let is_used = is_used
        || [("Copy", "clone"), ("Eq", "eq")]
            .iter()
            .any(|(marker, method)| name.word() == *marker && !cx.methods_named(method).is_empty());
    // A type that holds this one needs the trait for as long as it derives it too.
    let holds_item = |other: Node| {
        other != item
            && derives(other, name.word())
            && other.find(NAME_REF).any(|it| item.is_named(it.word()))
    };
    let is_used = is_used || cx.tree.all(ATTR).map(Node::parent).any(holds_item);
    let is_whole = name.is_after(&[L_PAREN, COMMA]) && name.is_before(&[R_PAREN, COMMA]);
    (is_whole && !is_used && is_ours_alone(cx, item)).then(|| {
        // A trait that is needed needs its supertraits too.
        let signs = match name.word() {
            "PartialEq" => "PartialEq Eq PartialOrd Ord compare",
            "Eq" => "Eq Ord",
            "PartialOrd" => "PartialOrd Ord",
            "Clone" => "Clone Copy clone",
            "Default" => "Default default",
            other => other,
        };
        Edit::remove_listed(name)
            .hinted(signs)
            .hinted(item.name().map_or("", Node::word))
    })
}

/// `impl Display for A{…}` → nothing, if nothing shows an `A`.
fn unused_impl<'t>(cx: &Context<'t>, node: Node<'t>) -> Option<Edit> {
    let name = node.implemented_trait()?.segments().pop()?.word();
    let has_effect = listed("Drop Deref DerefMut Copy Eq FusedIterator", name)
        || node.has(UNSAFE_KW)
        || node.find(IMPL).count() > 1;
    let subject = node.self_type()?.segments().pop().map_or("", Node::word);
    (!has_effect && is_ours_alone(cx, node) && !cx.program.is_library)
        .then(|| Edit::remove(node).hinted(subject).hinted(name))
}
