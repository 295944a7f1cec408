//! Whether a file uses other files or crates.

use rustc_hash::FxHashSet;

use super::standard;
use crate::lang::rust::names::{import_path, segment_name};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, Tree, literal, macros};

pub fn other_file(tree: &Tree) -> Option<(Node<'_>, String)> {
    let module = tree
        .all(MODULE)
        .find(|module| module.has(SEMICOLON))
        .and_then(Node::name);
    let included = || tree.all(MACRO_CALL).find(|call| call.word() == "include");
    module
        .map(|name| (name, format!("module `{}` is in another file", name.word())))
        .or_else(|| included().map(|call| (call, "`include!` reads another file".to_owned())))
}

/// Where and why the file cannot be built alone, if it uses code from elsewhere.
pub fn other_code(tree: &Tree) -> Option<(Node<'_>, String)> {
    const BUILT_IN: &str = "std core alloc self super crate Self proc_macro test bool char str \
        rustfmt clippy diagnostic";
    let imported = tree
        .all(USE_TREE)
        .filter(|branch| !branch.has(USE_TREE_LIST))
        .map(import_path);
    let imported = imported
        .filter(|path| path.len() > 1)
        .filter_map(|mut path| path.pop());
    let named = tree
        .all(NAME)
        .filter(|name| name.parent().kind() != IDENT_PAT);
    let known: FxHashSet<&str> = named
        .map(Node::word)
        .chain(imported.map(segment_name))
        .collect();
    let is_crate = |name: &str| {
        name.starts_with(char::is_lowercase)
            && !listed(BUILT_IN, name)
            && !literal::is_number_type(name)
            && !macros::is_std(name)
            && !known.contains(name)
    };
    let has_glob = tree.all(USE_TREE).any(|branch| branch.has(STAR));
    let is_std_module = |name: &str| has_glob && standard::is_module(name);
    let crates = tree
        .root()
        .descendants()
        .filter_map(|node| match node.kind() {
            EXTERN_CRATE => node.name().filter(|name| !listed(BUILT_IN, name.word())),
            USE_TREE => import_path(node)
                .first()
                .and_then(|first| first.name())
                .filter(|name| is_crate(name.word())),
            PATH if node.parent().kind() == PATH
                && !node.has(PATH)
                && node.enclosing(USE).is_none() =>
            {
                Some(node).filter(|name| is_crate(name.word()))
            }
            _ => None,
        });
    let is_in_macro = |name: &str| {
        tree.tokens
            .windows(2)
            .any(|pair| pair[0].kind == MOD_KW && pair[1].name() == name)
    };
    let outside = crates
        .filter(|name| !is_std_module(name.word()))
        .find(|name| !is_in_macro(name.word()));
    let parent = || {
        let is_super =
            |leaf: &Node| leaf.enclosing(MODULE).is_none() && leaf.parent().kind() == NAME_REF;
        tree.all(SUPER_KW)
            .find(is_super)
            .map(|leaf| (leaf, "`super` is in another file".to_owned()))
    };
    other_file(tree)
        .or_else(|| outside.map(|name| (name, format!("it uses the crate `{}`", name.word()))))
        .or_else(parent)
}
