//! Names inside macros whose arguments are mere tokens to us.
//!
//! Giving one new name to all that share an old one keeps a macro's meaning whatever it does
//! with them, provided that none of them is defined outside the file or is ever printed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Names, Role};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::format::Format;
use crate::lang::rust::syntax::token::{VERBATIM, listed, words};
use crate::lang::rust::syntax::{Node, Tree, format, literal, macros};

pub const PRELUDE: &str = "std core alloc drop size_of size_of_val align_of align_of_val bool char str \
    u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 Some None Ok Err Option Result Box \
    String Vec ToString ToOwned Clone Copy Send Sync Sized Unpin Drop Fn FnMut FnOnce AsRef AsMut \
    From Into TryFrom TryInto Default Iterator IntoIterator FromIterator Extend DoubleEndedIterator \
    ExactSizeIterator Eq PartialEq Ord PartialOrd Future IntoFuture macro_rules union raw dyn";

pub fn read(tree: &Tree, names: &mut Names) {
    for call in tree.all(MACRO_EXPR) {
        let position = call.std_macro().and_then(macros::format_position);
        let string = position.and_then(|at| call.arguments().get(at).copied());
        if let Some(string) = string.filter(|_| Format::of(call).is_none_or(|it| it.has_names)) {
            pin_captures(string, names);
        }
    }
    let is_macro_input = |node: &Node| matches!(node.parent().kind(), MACRO_CALL | MACRO_RULES);
    let regions: Vec<Node> = tree.all(TOKEN_TREE).filter(is_macro_input).collect();
    if regions.is_empty() {
        return;
    }
    let made = macros::made_names(tree, &[STRUCT_KW, ENUM_KW, TYPE_KW, MOD_KW]);
    names.made_by_macros = made.into_iter().map(Into::into).collect();
    let mut roles: FxHashMap<String, Vec<Role>> = FxHashMap::default();
    for symbol in &names.symbols {
        roles
            .entry(symbol.name.to_string())
            .or_default()
            .push(symbol.role);
    }
    let positions = || regions.iter().flat_map(|region| region.inside());
    let tokens = &tree.tokens;
    // Then a name can be that of an item or a member which the tree does not show.
    let declares = positions().any(|at| {
        matches!(
            tokens[at].kind,
            STRUCT_KW | ENUM_KW | IMPL_KW | TRAIT_KW | MOD_KW | USE_KW | POUND | EXTERN_KW
        ) || tokens[at].kind == DOLLAR && (is_after_dot(tree, at) || is_after_path(tree, at))
    });
    let bound: FxHashSet<&str> = positions()
        .filter(|&at| {
            tokens[at].kind == IDENT && matches!(tokens[at - 1].kind, LET_KW | MUT_KW | FOR_KW)
        })
        .filter(|&at| matches!(tokens[at + 1].kind, EQ | IN_KW) && tokens[at - 2].kind != AMP)
        .map(|at| tokens[at].name())
        .collect();
    for region in regions.iter().copied() {
        pin_captures(region, names);
        let owner = region.parent();
        let is_foreign = owner.child(PATH).is_some_and(|path| {
            names.symbol(path).is_none()
                && !path
                    .segments()
                    .last()
                    .is_some_and(|it| macros::is_std(it.word()))
        });
        let metavariables = metavariables(region, names);
        for at in region.inside().filter(|at| !metavariables.contains(at)) {
            let name = tokens[at].name();
            let has = |role| roles.get(name).is_some_and(|roles| roles.contains(&role));
            match tokens[at].kind {
                VERBATIM => words(name).for_each(|word| {
                    names.pin(word);
                    names.pin(&format!("'{word}"));
                }),
                LIFETIME_IDENT => names.pin(name),
                IDENT if is_foreign => names.pin(name),
                IDENT if macros::is_call(tokens, at) && !roles.contains_key(name) => {}
                IDENT if macros::is_call(tokens, at) && macros::is_std(name) => names.pin(name),
                IDENT
                    if is_after_dot(tree, at)
                        && (tokens[at + 1].kind == L_PAREN || is_after_path(tree, at + 3)) => {}
                IDENT => {
                    let is_ours = if is_after_dot(tree, at) {
                        has(Role::Field)
                    } else if is_after_path(tree, at) {
                        let owner = &tokens[at - 3];
                        (has(Role::Variant) || has(Role::Item))
                            && (roles.contains_key(owner.name()) || owner.kind == CRATE_KW)
                    } else if macros::is_call(tokens, at) {
                        has(Role::Macro)
                    } else {
                        (roles.contains_key(name) || bound.contains(name))
                            && (!names.has_foreign_glob
                                || bound.contains(name)
                                || tokens[at + 1].kind != L_PAREN && tokens[at + 1].kind != COLON)
                    };
                    let is_safe = is_ours
                        && (!declares || macros::is_call(tokens, at))
                        && !listed(PRELUDE, name)
                        && !names.foreign.contains(name);
                    if is_safe || tokens[at].marked {
                        names.loose.entry(name.into()).or_default().push(at);
                    } else {
                        names.pin(name);
                    }
                }
                _ => {}
            }
        }
    }
}

fn is_after_dot(tree: &Tree, at: usize) -> bool {
    tree.tokens[at - 1].kind == DOT && tree.tokens[at - 2].kind != DOT
}

fn is_after_path(tree: &Tree, at: usize) -> bool {
    matches!(tree.tokens.get(at - 2..at), Some([first, second]) if first.kind == COLON && first.joint && second.kind == COLON)
}

fn pin_captures(node: Node, names: &mut Names) {
    for string in node
        .tokens()
        .iter()
        .filter(|token| token.kind == STRING)
        .filter_map(literal::text)
    {
        format::possible_captures(&string).for_each(|name| names.pin(name));
    }
}

/// Gives the `$names` of a definition their symbols. Returns their tokens and their fragments'.
fn metavariables(region: Node, names: &mut Names) -> FxHashSet<usize> {
    let tokens = &region.tree.tokens;
    let mut found = FxHashSet::default();
    let mut known: FxHashMap<&str, usize> = FxHashMap::default();
    let is_quoted = |name: &str| {
        region
            .tokens()
            .iter()
            .any(|token| token.kind == VERBATIM && words(&token.text).any(|word| word == name))
    };
    let defines_macros = region
        .tokens()
        .iter()
        .any(|token| &*token.text == "macro_rules");
    for at in region
        .inside()
        .filter(|&at| tokens[at].kind == IDENT && tokens[at - 1].kind == DOLLAR)
    {
        found.insert(at);
        let is_fragment = |name: &str| {
            listed(
                "block expr expr_2021 ident item lifetime literal meta pat pat_param path stmt tt ty vis",
                name,
            )
        };
        if tokens[at + 1].kind == COLON && is_fragment(tokens[at + 2].name()) {
            found.insert(at + 2);
        }
        if region.parent().kind() != MACRO_RULES || defines_macros || is_quoted(tokens[at].name()) {
            continue;
        }
        let leaf = region.tree.leaf(at);
        let symbol = *known
            .entry(tokens[at].name())
            .or_insert_with(|| names.define(Role::Metavariable, leaf, region));
        names.refer(symbol, at);
        known
            .values()
            .for_each(|&other| names.separate(symbol, other));
    }
    found
}
