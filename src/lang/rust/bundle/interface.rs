//! What the callers of some entry points can name.

use rustc_hash::FxHashSet;

use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::{Node, Tree};

/// The entry points, the types in their signatures with all that is public of those, and so on.
pub fn of(tree: &Tree, entry_points: &[String]) -> FxHashSet<String> {
    let mut names: FxHashSet<&str> = entry_points.iter().map(String::as_str).collect();
    loop {
        let known = names.len();
        for item in tree
            .root()
            .descendants()
            .filter(|it| it.is_item() || it.kind() == USE_TREE)
        {
            let is_reached = |part: Node| part.find(IDENT).any(|it| names.contains(it.word()));
            let is_entry = |it: Node| {
                it.child(NAME)
                    .is_some_and(|it| entry_points.iter().any(|entry| entry == it.word()))
            };
            let is_seen = match item.kind() {
                IMPL => {
                    let mut head = item.children().filter(|it| it.is_type());
                    item.self_type().is_some_and(is_reached)
                        || item.find(FN).any(is_entry)
                        || head.any(|it| {
                            it.segments()
                                .pop()
                                .is_some_and(|it| is_trait(tree, it.word()) && is_reached(it))
                        })
                }
                USE_TREE => item.child(RENAME).is_some_and(is_reached),
                MODULE => is_entry(item),
                _ => item.child(NAME).is_some_and(is_reached),
            };
            if is_seen {
                public_words(item, &mut names);
            }
        }
        if names.len() == known {
            break;
        }
    }
    let is_named =
        |it: &Node| it.is_item() && it.child(NAME).is_some_and(|it| names.contains(it.word()));
    let around = tree
        .root()
        .descendants()
        .filter(is_named)
        .flat_map(Node::ancestors);
    let modules: Vec<_> = around
        .filter_map(|it| it.of(MODULE)?.name())
        .map(Node::word)
        .collect();
    names.into_iter().chain(modules).map(String::from).collect()
}

fn is_trait(tree: &Tree, name: &str) -> bool {
    tree.all(TRAIT).any(|it| it.is_named(name))
}

fn public_words<'t>(node: Node<'t>, words: &mut FxHashSet<&'t str>) {
    for part in node.parts() {
        let is_private = !part.has(VISIBILITY)
            && match part.kind() {
                RECORD_FIELD | TUPLE_FIELD => part.enclosing(ENUM).is_none(),
                IMPL | ATTR => false,
                _ if node.kind() == ASSOC_ITEM_LIST => {
                    node.parent().kind() == IMPL && !node.parent().has(FOR_KW)
                }
                _ => node.kind() == ITEM_LIST,
            };
        match part.kind() {
            IDENT => _ = words.insert(part.word()),
            _ if is_private || part.is_expr() || part.is_pattern() || part.kind() == ATTR => {}
            _ => public_words(part, words),
        }
    }
}
