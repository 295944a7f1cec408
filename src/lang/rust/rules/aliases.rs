//! One short name for what is written many times.

use super::record::{Rule, Stage::*, safe};
use std::collections::BTreeMap;

use super::formats::{print_arguments, printed};

use crate::lang::rust::edit::{Context, Edit, code};
use crate::lang::rust::names::module_of;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, literal};

pub const RULES: &[Rule] = &[
    safe(
        "one-print-macro",
        "Uses `print!` or `println!` throughout, so that one alias serves every call.",
        &[(
            "println!(\"a\");show(n);print!(\"b\n\")",
            r#"println!("a");show(n);println!("b")"#,
        )],
        &[JoinSameTypes.on(&[SOURCE_FILE], one_print_macro)],
    ),
    safe(
        "type-aliases",
        "Names a type that is written often enough to pay for it.",
        &[(
            "fn g(a:usize,b:usize,c:usize)->usize{a}fn main(){}",
            "fn g(a:Type,b:Type,c:Type)->Type{a}fn main(){}type Type=usize;",
        )],
        &[JoinSameTypes.on(&[SOURCE_FILE], type_alias)],
    ),
];

/// `print!("a⏎")` → `println!("a")`, or the reverse, so that one alias serves every call.
fn one_print_macro<'t>(cx: &Context<'t>, file: Node<'t>) -> Option<Edit> {
    let calls: Vec<_> = file
        .find(MACRO_EXPR)
        .filter(|it| it.find(MACRO_EXPR).skip(1).all(|it| printed(it).is_none()))
        .filter_map(|call| Some((call, printed(call)?)))
        .collect();
    let lines: Vec<_> = calls
        .iter()
        .filter_map(|(_, format)| print_arguments(format.clone(), true))
        .collect();
    let (whole, blank) = (lines.len(), lines.iter().filter(|it| it.is_empty()).count());
    let partial = calls.len() - whole;
    // What the macros' names cost, with the import of an alias where that is less.
    let apart = (15 + whole).min(6 * whole + blank) + (13 + partial).min(5 * partial);
    let together = 13 + 2 * whole + 2 * blank + partial;
    let adds_newline = apart <= together;
    let (from, to) = if adds_newline {
        ("print", "println")
    } else {
        ("println", "print")
    };
    let mut edit = Edit::default();
    for (call, format) in calls
        .into_iter()
        .filter(|(call, _)| call.std_macro() == Some(from) && cx.tree.is_std_macro(to))
    {
        if let Some(arguments) = print_arguments(format, adds_newline) {
            edit = edit.and_replace(call, code![to, "!(", arguments, ")"]);
        }
    }
    (!edit.changes.is_empty()).then(|| edit.forced())
}

/// `fn f(a:usize,b:usize,c:usize)->usize` → `type U=usize;fn f(a:U,b:U,c:U)->U`
fn type_alias<'t>(cx: &Context<'t>, file: Node<'t>) -> Option<Edit> {
    const OWNED_TYPES: &str = "bool char str String Vec Option Result Box HashMap HashSet BTreeMap BTreeSet VecDeque Rc RefCell";
    let is_global = |path: Node<'t>| match cx.names().definition(path) {
        Some(item) => item.parent().kind() == SOURCE_FILE && !item.holds(&[LIFETIME_PARAM]),
        None => literal::is_number_type(path.word()) || listed(OWNED_TYPES, path.word()),
    };
    let can_be_named = |ty: &Node<'t>| {
        !ty.holds(&[INFER_TYPE, IMPL_TRAIT_TYPE, DYN_TRAIT_TYPE, MACRO_TYPE, COLON2, FN_PTR_TYPE])
            && ty.find(REF_TYPE).all(|it| it.has(LIFETIME))
            && ty.find(LIFETIME).all(|it| it.word() == "'static")
            && ty.find(PATH).all(is_global)
            // An import names anything else for less.
            && (ty.range().len() > 1 || cx.written(*ty).is_primitive())
    };
    let mut places: BTreeMap<String, Vec<Node>> = BTreeMap::new();
    let types = file
        .descendants()
        .filter(|it| it.is_type() && it.range().len() < 64 && module_of(*it) == file);
    for ty in types
        .filter(can_be_named)
        .filter(|it| it.parent().kind() != TYPE_ALIAS || it.parent().parent() != file)
    {
        places.entry(ty.text()).or_default().push(ty);
    }
    let gain = |nodes: &Vec<Node>| {
        let size = cx.size(nodes[0].tokens());
        (nodes.len() * (size - 1)).saturating_sub(size + "type a=;".len())
    };
    let nodes = places
        .into_values()
        .max_by_key(gain)
        .filter(|_| !cx.program.has_other_files)?;
    let name = cx.fresh_name("Type", nodes[0]);
    let edit = nodes.iter().fold(Edit::default(), |edit, &ty| {
        edit.and_replace(ty, code![name])
    });
    Some(edit.and_insert(file.end(), code!["type", name, "=", nodes[0], ";"]))
}
