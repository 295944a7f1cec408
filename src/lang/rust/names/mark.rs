//! Gives a unique name to each symbol that we are free to rename. Code can then move without
//! being captured by another binding, and `choose` gives out the short names at the end.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Names, Role, Symbol};
use crate::lang::rust::analysis::Program;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, Tree, macros};

const STD_DERIVES: &str = "derive Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";
const INERT_ATTRIBUTES: &str = "allow warn deny forbid expect cfg doc inline cold must_use repr test \
    deprecated non_exhaustive default macro_use rustfmt clippy track_caller ignore should_panic path";

/// The tokens of each thing to rename.
pub fn renamable(tree: &Tree, program: &Program) -> Vec<Vec<usize>> {
    let names = Names::of(tree);
    let kept = kept_names(tree, program);
    let is_free = |symbol: &Symbol| {
        let name = &*symbol.name;
        let definition = tree.node(symbol.definition);
        let is_kept = || kept.contains(name) || program.is_seen_outside(definition);
        match symbol.role {
            Role::Metavariable => true,
            _ if names.pinned.contains(name) => false,
            Role::Local if program.is_kept_parameter(definition) => false,
            Role::Local | Role::Generic | Role::Lifetime => {
                !definition.ancestors().any(has_foreign_attribute)
            }
            Role::Field => !is_kept() && !program.uses_other_code && !is_std_field(name, tree),
            Role::Macro if macros::is_std(name) || program.is_library => false,
            Role::Item | Role::Variant | Role::Macro => !is_kept() && !names.foreign.contains(name),
        }
    };
    let mut groups = Vec::new();
    let mut loose: FxHashMap<&str, Option<Vec<usize>>> = FxHashMap::default();
    loose.extend(names.loose.iter().map(|(name, tokens)| {
        (
            &**name,
            (!names.pinned.contains(name)).then(|| tokens.clone()),
        )
    }));
    for symbol in &names.symbols {
        match loose
            .get_mut(&*symbol.name)
            .filter(|_| symbol.role != Role::Metavariable)
        {
            Some(Some(group)) if is_free(symbol) => group.extend(&symbol.tokens),
            Some(group) => *group = None,
            None => groups.extend(is_free(symbol).then(|| symbol.tokens.clone())),
        }
    }
    groups.extend(loose.into_values().flatten());
    groups.retain(|tokens| !tree.tokens[tokens[0]].marked);
    groups.iter_mut().for_each(|tokens| tokens.sort_unstable());
    groups.sort();
    groups
}

/// An attribute that could read or print the names under it.
pub fn has_foreign_attribute(node: Node) -> bool {
    node.attributes()
        .filter(|attribute| !attribute.has(BANG))
        .any(|attribute| {
            let mut words = attribute
                .tokens()
                .iter()
                .filter(|token| token.kind == IDENT);
            !listed(INERT_ATTRIBUTES, attribute.attribute_name())
                && !words.all(|word| listed(STD_DERIVES, &word.text))
        })
}

pub fn derives(item: Node, name: &str) -> bool {
    let mut lists = item
        .attributes()
        .filter(|attribute| attribute.attribute_name() == "derive");
    lists.any(|list| list.tokens().iter().any(|token| &*token.text == name))
}

/// The names of items, variants and fields that something prints or links to.
fn kept_names<'t>(tree: &'t Tree, program: &'t Program) -> FxHashSet<&'t str> {
    let mut kept: FxHashSet<&str> = program.entry_points.iter().map(String::as_str).collect();
    for node in tree.root().descendants() {
        let is_printed =
            program.prints_debug && matches!(node.kind(), STRUCT | ENUM) && derives(node, "Debug");
        if is_printed {
            let printed = node
                .descendants()
                .filter(|it| matches!(it.kind(), STRUCT | VARIANT | RECORD_FIELD));
            kept.extend(printed.filter_map(Node::name).map(Node::word));
        }
        if node.is_item() && (has_foreign_attribute(node) || program.names_types) {
            kept.extend(node.find(NAME).map(Node::word));
        } else if node.kind() == RECORD_FIELD && program.is_seen_outside(node) {
            kept.extend(node.name().map(Node::word));
        }
    }
    kept
}

/// Whether a public field of a standard type that the program may hold has this name.
fn is_std_field(name: &str, tree: &Tree) -> bool {
    let is_kept_range = |range: Node| {
        let holder = range.ancestors().find(|outer| outer.kind() != PAREN_EXPR);
        !holder.is_some_and(|it| matches!(it.kind(), FOR_EXPR | INDEX_EXPR | METHOD_CALL_EXPR))
    };
    match name {
        "status" | "stdin" | "stdout" | "stderr" => {
            tree.tokens.iter().any(|it| &*it.text == "Command")
        }
        "start" | "end" => {
            tree.all(RANGE_EXPR).any(is_kept_range)
                || tree
                    .tokens
                    .iter()
                    .any(|it| it.text.contains("Range") || it.text.ends_with("_range"))
        }
        _ => false,
    }
}

/// Methods, associated constants and associated types of the file's own, each with every token
/// that may name it. Only the compiler can tell which of these name something of `std`'s.
pub fn members(tree: &Tree, program: &Program) -> Vec<Vec<usize>> {
    let names = Names::of(tree);
    let kept = kept_names(tree, program);
    let is_foreign_impl = |owner: Node| {
        owner.implemented_trait().is_some_and(|path| {
            names
                .definition(path)
                .is_none_or(|definition| definition.kind() != TRAIT)
        })
    };
    let mut groups: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let declared = || tree.all(ASSOC_ITEM_LIST).flat_map(Node::children);
    for member in declared().filter(|member| !is_foreign_impl(member.parent().parent())) {
        if let Some(name) = member.name().filter(|name| !name.tokens()[0].marked) {
            groups.entry(name.word()).or_default().push(name.start());
        }
    }
    for member in declared().filter(|&member| program.is_seen_outside(member)) {
        groups.remove(member.name().map_or("", Node::word));
    }
    groups.retain(|name, _| !kept.contains(name) && *name != "write_fmt");
    let has_traits = tree.all(TRAIT).next().is_some();
    for (at, token) in tree
        .tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| !token.marked)
    {
        if token.kind == crate::lang::rust::syntax::token::VERBATIM {
            groups.retain(|name, _| !token.text.contains(name));
        }
        let Some(group) = groups.get_mut(token.name()) else {
            continue;
        };
        let holder = tree.leaf(at).parent();
        let is_use = match (holder.kind(), holder.parent().kind()) {
            (NAME_REF, METHOD_CALL_EXPR | ASSOC_TYPE_ARG) => true,
            (NAME_REF, PATH_SEGMENT) => {
                let path = holder.parent().parent();
                path.has(PATH) && names.at(at).is_none() && (has_traits || !names.is_foreign(path))
            }
            (TOKEN_TREE, _) if matches!(tree.tokens[at - 1].kind, DOT | COLON | FN_KW) => {
                matches!(tree.tokens[at + 1].kind, L_PAREN | L_ANGLE)
                    || tree.tokens[at - 1].kind == COLON
            }
            _ => false,
        };
        group.extend(is_use.then_some(at));
    }
    let mut groups: Vec<Vec<usize>> = groups.into_values().collect();
    groups.sort();
    groups
}
