//! Which tokens use an item, an `impl` or an import.

use std::ops::Range;

use super::link::{has_colons, is_segment, path_start};
use super::scopes::{Scopes, is_glob, words_of};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, Token};

impl<'t> Scopes<'t> {
    /// The types and traits in the head of an `impl`. Without any of them it applies to nothing.
    pub fn needs(&self, scope: Node<'t>, range: Range<usize>) -> Vec<Vec<Node<'t>>> {
        let tokens = &scope.tree.tokens;
        let head = range.take_while(|&at| !matches!(tokens[at].kind, L_CURLY | WHERE_KW));
        // `<A as B>::C` may be any type, whatever it mentions.
        let projection = head.clone().filter(|&at| tokens[at].kind == AS_KW).last();
        let subject = head.clone().find(|&at| tokens[at].kind == FOR_KW);
        let mut head = head.peekable();
        let (mut depth, mut parameters) = (0, Vec::new());
        while let Some(at) =
            head.next_if(|&at| depth > 0 || parameters.is_empty() && tokens[at].kind == L_ANGLE)
        {
            depth += i32::from(tokens[at].kind == L_ANGLE);
            depth -= i32::from(tokens[at].kind == R_ANGLE && tokens[at - 1].kind != MINUS);
            if parameters.is_empty() || matches!(tokens[at - 1].kind, L_ANGLE | COMMA | CONST_KW) {
                parameters.push(tokens[at].name());
            }
        }
        let is_plain =
            |at| projection.is_none_or(|last| subject.is_some_and(|it| last < it && it < at));
        let named = head.filter(|&at| is_plain(at) && !parameters.contains(&tokens[at].name()));
        let needs = named.map(|at| self.types_at(scope, tokens, at));
        needs.filter(|any| !any.is_empty()).collect()
    }

    /// The types and traits of the file's own, one of which a path that starts here surely names.
    pub fn types_at(&self, scope: Node<'t>, tokens: &'t [Token], at: usize) -> Vec<Node<'t>> {
        let Some((path, _)) = path_at(tokens, at) else {
            return Vec::new();
        };
        let found = self.resolve(scope, &path);
        let name = path[path.len() - 1];
        let is_type = |item: &Node| match item.kind() {
            STRUCT | ENUM | UNION | TRAIT => true,
            // A macro is given other names than those that it defines.
            MACRO_CALL => {
                name.starts_with(char::is_uppercase)
                    && !found.is_foreign
                    && !listed(
                        "Box Clone Copy Default Drop Eq From Into Iterator Option Ord Result Self String Vec",
                        name,
                    )
            }
            _ => false,
        };
        if found.items.iter().all(is_type) {
            found.items.clone()
        } else {
            Vec::new()
        }
    }
}

/// The methods that an import from `std` lets a module call, where they are known.
pub fn standard_methods(import: Node<'_>) -> Option<Vec<&str>> {
    const METHODS: &str = "add sub mul div rem neg not bitand bitor bitxor shl shr index deref \
        add_assign sub_assign mul_assign div_assign rem_assign bitand_assign bitor_assign \
        bitxor_assign shl_assign shr_assign index_mut deref_mut sum product from_str";
    match words_of(import)[..] {
        _ if is_glob(import) => None,
        [
            "std" | "core",
            "collections" | "cell" | "marker" | "rc" | "sync" | "thread",
            ..,
        ] => Some(Vec::new()),
        ["std" | "core", "ops" | "iter" | "str", name] => {
            let is_its = |method: &&str| method.replace('_', "").eq_ignore_ascii_case(name);
            METHODS.split(' ').find(is_its).map(|method| vec![method])
        }
        _ => None,
    }
}

/// The segments of the path that starts at `at`, and where it ends.
pub fn path_at(tokens: &[Token], at: usize) -> Option<(Vec<&str>, usize)> {
    let before = |count: usize| at.checked_sub(count).map(|at| tokens[at].kind);
    let is_field = before(1) == Some(DOT) && before(2) != Some(DOT);
    let is_variable = before(1) == Some(DOLLAR) && tokens[at].kind != CRATE_KW;
    if !is_segment(&tokens[at]) || is_field || is_variable || path_start(tokens, at) + 2 < at {
        return None;
    }
    let (mut path, mut end) = (vec![tokens[at].name()], at + 1);
    while has_colons(tokens, end) && tokens.get(end + 2).is_some_and(is_segment) {
        path.push(tokens[end + 2].name());
        end += 3;
    }
    Some((path, end))
}
