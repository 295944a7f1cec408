//! Shorter declarations of types and modules.

use super::inline_lets::sees_same_items;
use super::record::{Rule, Stage::*, safe};
use crate::lang::rust::analysis::types::Type;
use crate::lang::rust::edit::{Code, Context, Edit, code, joined};
use crate::lang::rust::names::mark::{derives, has_foreign_attribute};
use crate::lang::rust::names::{import_path, module_of};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;

pub const RULES: &[Rule] = &[
    safe(
        "flat-modules",
        "Moves every item to the top level, unless the program can print its paths.",
        &[(
            "mod a{pub fn b(){super::c()}}fn c(){}fn main(){a::b()}",
            "fn b(){c()}fn c(){}fn main(){b()}",
        )],
        &[SameTypes.on(&[MODULE], flatten_module)],
    ),
    safe(
        "needless-imports",
        "Calls an item by its own name and not by an alias.",
        &[(
            "use a as b;fn a(){}fn main(){b()}",
            "fn a(){}fn main(){a()}",
        )],
        &[SameTypes.on(&[USE_TREE], needless_import)],
    ),
    safe(
        "unused-variants",
        "Drops a variant that nothing makes, unless its enum's numbers or layout can be seen.",
        &[(
            "enum A{B,C,D}fn main(){f(A::C);}",
            "enum A{C,}fn main(){f(A::C);}",
        )],
        &[SameTypes.on(&[VARIANT], unused_variant)],
    ),
    safe(
        "inlined-aliases",
        "Writes a type in the place of its alias.",
        &[(
            "type A<T>=Vec<T>;fn main(){f::<A<u8>>(vec![]);}",
            "fn main(){f::<Vec<u8>>(vec![]);}",
        )],
        &[SameTypes.on(&[TYPE_ALIAS], inline_alias)],
    ),
    safe(
        "associated-types",
        "Writes an associated type out, inside the `impl` that sets it.",
        &[(
            "struct A;impl Iterator for A{type Item=u8;\
             fn next(&mut self)->Option<Self::Item>{None}}fn main(){}",
            "struct A;impl Iterator for A{type Item=u8;fn next(&mut self)->Option<u8>{None}}\
             fn main(){}",
        )],
        &[SameTypes.on(&[PATH_TYPE], associated_type)],
    ),
    safe(
        "tuple-structs",
        "Numbers the fields of a struct, unless their names are printed.",
        &[(
            "struct A{b:u8,c:u8}A{b:u,c:2}.c",
            "struct A(u8,u8);A(u,2).1",
        )],
        &[JoinSameTypes.on(&[RECORD_FIELD_LIST], tuple_struct)],
    ),
];

/// The tokens that name a module or an item, other than its declaration.
fn mentions<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Vec<Node<'t>>> {
    let symbol = cx
        .names()
        .symbol(item)
        .filter(|it| cx.names().is_plain(it, cx.tree))?;
    Some(
        symbol
            .tokens
            .iter()
            .map(|&at| cx.tree.leaf(at))
            .filter(|it| it.parent().kind() != NAME)
            .collect(),
    )
}

/// `mod a{pub fn f(){}}…a::f()` → `fn f(){}…f()`. All modules go at once: every item has a name of
/// its own, so no path needs more than its last part.
fn flatten_module<'t>(cx: &Context<'t>, first: Node<'t>) -> Option<Edit> {
    let modules: Vec<Node> = cx.tree.all(MODULE).collect();
    let is_hidden = cx
        .tree
        .all(TOKEN_TREE)
        .any(|it| it.enclosing(ATTR).is_none());
    if modules[0] != first || cx.program.is_library || cx.program.names_types || is_hidden {
        return None;
    }
    // With every trait in scope and nothing private, a call must still have one method to find.
    let is_inherent = |method: Node| {
        method.parent().parent().kind() == IMPL && !method.parent().parent().has(FOR_KW)
    };
    let is_unrivalled = |name: Node| {
        name.tokens()[0].marked && !cx.methods_named(name.word()).into_iter().any(is_inherent)
    };
    cx.tree
        .all(TRAIT)
        .flat_map(|it| it.find(FN))
        .filter_map(Node::name)
        .all(is_unrivalled)
        .then_some(())?;
    let mut edit = Edit::default().claiming(cx.tree.root().range()).forced();
    for &module in &modules {
        let list = module.child(ITEM_LIST).filter(|it| {
            !it.has(ATTR) && !module.has(ATTR) && module.enclosing(STMT_LIST).is_none()
        })?;
        mentions(cx, module)?;
        let is_unique = |name: Node| {
            name.tokens()[0].marked
                || cx
                    .tree
                    .all(NAME)
                    .filter(|it| it.word() == name.word())
                    .count()
                    == 1
                    && !cx.names().is_foreign_name(name.word())
        };
        list.children()
            .filter_map(Node::name)
            .all(is_unique)
            .then_some(())?;
        edit = edit
            .and_splice(module.start()..list.start() + 1, code![])
            .and_splice(list.end() - 1..list.end(), code![]);
    }
    let is_module = |segment: Node<'t>| {
        segment.name().is_some_and(|name| {
            matches!(name.operator(), SUPER_KW | CRATE_KW)
                || name.operator() == SELF_KW && name.is_before(&[COLON2])
        }) || cx
            .names()
            .definition(segment)
            .is_some_and(|it| it.kind() == MODULE)
    };
    let mut imports: Vec<Code> = Vec::new();
    let mut foreign: Vec<(String, Node)> = Vec::new();
    for import in cx.tree.all(USE) {
        for leaf in import.find(USE_TREE).filter(|it| !it.has(USE_TREE_LIST)) {
            let whole = import_path(leaf);
            let path: Vec<Node> = whole
                .iter()
                .copied()
                .skip_while(|&it| is_module(it))
                .collect();
            let is_ours = path
                .first()
                .is_none_or(|&it| cx.names().symbol(it).is_some());
            let tail = leaf.child(STAR).map_or(
                code![leaf.child(RENAME).map_or(&[][..], Node::tokens)],
                |_| code!["::*"],
            );
            if path.is_empty() && leaf.has(RENAME) {
                return None;
            }
            if path.is_empty() || path.len() == 1 && tail.is_empty() && (is_ours || whole.len() > 1)
            {
                continue;
            }
            let name = leaf
                .child(RENAME)
                .and_then(Node::name)
                .or(path.last().copied())?;
            foreign.extend((!is_ours).then(|| {
                (
                    if leaf.has(STAR) { "*" } else { name.word() }.to_owned(),
                    import,
                )
            }));
            imports.push(code![
                "use",
                joined(path.iter().map(|it| code![it]), "::"),
                tail,
                ";"
            ]);
        }
        edit = edit.and_remove(import);
    }
    // An import of `Result` must not reach code that meant the prelude's.
    let captures = |(name, import): &(String, Node)| {
        let is_outside = |it: &Node| {
            it.word() == name
                && !it.is_after(&[COLON2])
                && !foreign
                    .iter()
                    .any(|(other, import)| other == name && import.parent().contains(*it))
        };
        name == "*" && module_of(*import).id != 0
            || crate::lang::rust::syntax::token::listed(crate::lang::rust::names::PRELUDE, name)
                && cx.tree.all(NAME_REF).any(|it| is_outside(&it))
    };
    if foreign.iter().any(captures) {
        return None;
    }
    for path in cx.tree.all(PATH).filter(|it| {
        !matches!(it.parent().kind(), PATH | VISIBILITY_INNER) && it.enclosing(USE).is_none()
    }) {
        let segments = path.segments();
        let own = segments.iter().find(|&&it| !is_module(it))?;
        if own.start() > path.start() {
            // With its path gone, a name that we may not change could meet a binding.
            (!cx.is_unmarked_binding(own.word())).then_some(())?;
            edit = edit.and_splice(path.start()..own.start(), code![]);
        }
    }
    for visibility in cx
        .tree
        .all(VISIBILITY)
        .filter(|it| it.parent().kind() != USE && it.parent().kind() != MODULE)
    {
        // A private field or method lets the search go on through `Deref`.
        (!cx.program.mentions("Deref")).then_some(())?;
        edit = edit.and_remove(visibility);
    }
    let text = |code: &Code| code.iter().map(|it| it.text.clone()).collect::<Vec<_>>();
    imports.sort_by_key(text);
    imports.dedup_by_key(|code| text(code));
    Some(edit.and_insert(cx.tree.root().end(), imports.concat()))
}

/// `use f as g;g()` → `f()`, where `f` is ours and in sight.
fn needless_import<'t>(cx: &Context<'t>, branch: Node<'t>) -> Option<Edit> {
    let import = branch
        .parent()
        .of(USE)
        .filter(|it| it.parent().id == 0 && cx.tree.all(MODULE).next().is_none())?;
    let [source] = branch.segments()[..] else {
        return None;
    };
    cx.names()
        .symbol(source)
        .filter(|it| cx.names().is_plain(it, cx.tree))?;
    let uses = mentions(cx, branch.child(RENAME)?)?;
    Some(uses.into_iter().fold(Edit::remove(import), |edit, name| {
        edit.and_replace(name, code![source])
    }))
}

/// `enum A{B,C}` → `enum A{B}`, where nothing makes a `C` or can see how variants are numbered.
fn unused_variant<'t>(cx: &Context<'t>, variant: Node<'t>) -> Option<Edit> {
    let symbol = cx
        .names()
        .symbol(variant)
        .filter(|it| it.tokens.len() == 1 && cx.count(&it.name) == 1)?;
    let owner = variant.parent().parent();
    let is_numbered = || {
        cx.tree
            .all(AS_KW)
            .map(Node::parent)
            .any(|cast| match cast.kind() {
                CAST_EXPR => cast
                    .expr()
                    .is_none_or(|value| !cx.type_is(value, Type::is_primitive)),
                kind => kind == TOKEN_TREE,
            })
    };
    let is_used = |it: Node<'t>| it.name().is_some_and(|name| cx.count(name.word()) > 1);
    let is_observed = cx
        .program
        .mentions("size_of align_of discriminant Hash Hasher")
        || cx.program.sees_capacity()
        || !cx.program.is_quiet
        || cx.names().is_hidden_from_us(&symbol.name);
    (!is_observed
        && !variant.has(ATTR)
        && !has_foreign_attribute(owner)
        && !owner.has(GENERIC_PARAM_LIST)
        && variant.parent().children().any(is_used)
        && !is_numbered())
    .then(|| Edit::remove_listed(variant))
}

/// `type A<T>=Vec<T>;fn f(a:A<u8>)` → `fn f(a:Vec<u8>)`
fn inline_alias<'t>(cx: &Context<'t>, item: Node<'t>) -> Option<Edit> {
    let ty = item
        .ty()
        .filter(|it| it.kind() != DYN_TRAIT_TYPE && !it.holds(&[MACRO_TYPE]) && !item.has(ATTR))?;
    let parameters: Vec<Node> = item
        .child(GENERIC_PARAM_LIST)
        .into_iter()
        .flat_map(Node::children)
        .collect();
    let uses = cx
        .names()
        .uses(item)
        .filter(|_| item.parent().kind() != ASSOC_ITEM_LIST)?;
    let mut edit = Edit::remove(item);
    for &slot in &uses {
        let is_plain = (slot.kind() == PATH_TYPE || slot.kind() == PATH && ty.range().len() == 1)
            && !slot.is_before(&[L_ANGLE, SHL]);
        let path = slot
            .child(PATH)
            .filter(|_| is_plain && item.parent().contains(slot) && sees_same_items(item, slot))?;
        let arguments: Vec<Node> = path
            .child(PATH_SEGMENT)?
            .child(GENERIC_ARG_LIST)
            .into_iter()
            .flat_map(Node::children)
            .collect();
        if arguments.len() != parameters.len()
            || uses
                .iter()
                .any(|&other| other != slot && slot.contains(other))
        {
            return None;
        }
        let tokens = ty.tokens().iter().flat_map(|token| {
            match parameters.iter().position(|it| it.word() == token.name()) {
                Some(at) => code![arguments[at]],
                None => code![token],
            }
        });
        edit = edit.and_replace(path, tokens.collect());
    }
    Some(edit)
}

/// `type Item=u8;fn next(&mut self)->Option<Self::Item>` → `…->Option<u8>`
fn associated_type(_: &Context, ty: Node) -> Option<Edit> {
    let [owner, name] = ty.segments()[..] else {
        return None;
    };
    let members = ty.enclosing(ASSOC_ITEM_LIST).filter(|it| {
        owner.word() == "Self" && it.parent().kind() == IMPL && name.range().len() == 1
    })?;
    let alias = members
        .children()
        .find(|it| it.kind() == TYPE_ALIAS && it.is_named(name.word()) && !it.contains(ty))?;
    Some(Edit::replace(
        ty,
        code![alias.ty().filter(|it| !it.holds(&[DYN_TRAIT_TYPE]))?],
    ))
}

/// `struct A{b:u8,c:u8}…A{b:1,c:2}.c` → `struct A(u8,u8);…A(1,2).1`
fn tuple_struct<'t>(cx: &Context<'t>, list: Node<'t>) -> Option<Edit> {
    let owner = list.parent();
    let item = owner
        .of(STRUCT)
        .or_else(|| owner.of(VARIANT)?.enclosing(ENUM))?;
    let is_printed = derives(item, "Debug") && cx.program.prints_debug;
    cx.names().symbol(owner).filter(|it| {
        cx.names().is_plain(it, cx.tree)
            && !is_printed
            && !owner.has(WHERE_CLAUSE)
            && !list.holds(&[ATTR])
    })?;
    let fields: Vec<Node> = list.children().collect();
    let position = |name: Node| fields.iter().position(|field| field.is_named(name.word()));
    let declaration = joined(
        fields.iter().map(|it| {
            code![
                it.child(VISIBILITY).map_or(&[][..], Node::tokens),
                it.ty().map_or(&[][..], Node::tokens)
            ]
        }),
        ",",
    );
    let mut edit = Edit::replace(
        list,
        code!["(", declaration, if owner == item { ");" } else { ")" }],
    );
    let is_ours = |holder: Node<'t>| {
        match holder.segments()[..] {
            [own] if own.word() == "Self" => holder
                .enclosing(IMPL)
                .and_then(Node::self_type)
                .and_then(|it| cx.names().definition(it)),
            _ => cx.names().definition(holder),
        }
        .filter(|it| matches!(it.kind(), STRUCT | VARIANT))
        .map(|it| it == owner)
    };
    for (at, field) in fields.iter().enumerate() {
        let tokens = cx.names().symbol(*field)?.tokens.iter();
        let mut namesakes =
            tokens.filter_map(|&at| cx.tree.leaf(at).parent().parent().of(RECORD_FIELD));
        let is_shared =
            namesakes.any(|it| it.parent() != list && it.parent().parent().kind() != VARIANT);
        for name in mentions(cx, *field)?
            .into_iter()
            .filter_map(|it| it.parent().parent().of(FIELD_EXPR))
        {
            let is_own = match name.expr().and_then(|value| cx.owner_name(value)) {
                _ if owner != item => false,
                Some(ty) if is_shared && !cx.program.mentions("Deref") => owner.is_named(&ty),
                _ if is_shared || cx.program.mentions("Deref") => return None,
                _ => true,
            };
            edit = if is_own {
                edit.and_replace(name.name()?, code![at.to_string()])
            } else {
                edit
            };
        }
    }
    for holder in cx.tree.all(RECORD_EXPR).chain(cx.tree.all(RECORD_PAT)) {
        let entries = holder.children().last()?;
        let named: Vec<Node> = entries.children().filter(|it| it.has(NAME_REF)).collect();
        let may_be_ours = named
            .iter()
            .any(|it| it.name().and_then(position).is_some());
        if !is_ours(holder).or((!may_be_ours).then_some(false))? {
            continue;
        }
        let positions: Vec<usize> = named
            .iter()
            .map(|it| position(it.name()?))
            .collect::<Option<_>>()?;
        let is_in_order = positions.iter().copied().eq(0..fields.len())
            && entries.children().count() == named.len()
            && !entries.holds(&[ATTR]);
        // A borrow in a call does not last as one in a struct literal does.
        let is_extended = holder.kind() == RECORD_EXPR
            && named
                .iter()
                .any(|it| it.expr().is_some_and(|value| value.kind() == REF_EXPR));
        for (entry, at) in named.iter().zip(positions) {
            edit = match is_in_order && !is_extended {
                true => edit.and_splice(entry.start()..entry.start() + 2, code![]),
                false => edit.and_replace(entry.name()?, code![at.to_string()]),
            };
        }
        if is_in_order && !is_extended {
            edit = edit
                .and_splice(entries.start()..entries.start() + 1, code!["("])
                .and_splice(entries.end() - 1..entries.end(), code![")"]);
        }
        // `A{b,c}` will be as short as `A(b,c)`, and is shorter than `A{0:b,1:c}`.
        let bare = named.iter().filter(|it| {
            it.children()
                .last()
                .is_some_and(|value| matches!(value.kind(), PATH_EXPR | IDENT_PAT))
        });
        edit.overestimate += 2 * bare.count();
    }
    Some(edit)
}
