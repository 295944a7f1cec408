//! What a macro call among items may define, as far as its tokens and its macro's rules tell.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::scope_of;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::macros::is_call;
use crate::lang::rust::syntax::token::closing;
use crate::lang::rust::syntax::{Node, NodeId, Token};

#[derive(Default)]
pub struct Expansion<'t> {
    pub names: FxHashSet<&'t str>,
    /// The tokens of each `impl`, from after the keyword to its end.
    pub impls: Vec<Range<usize>>,
    /// The call, and each macro that it may lead to.
    pub parts: Vec<Node<'t>>,
    /// The functions of the traits that it defines.
    pub methods: Vec<&'t str>,
    /// It may do something that none of the above accounts for.
    pub is_opaque: bool,
}

impl<'t> Expansion<'t> {
    pub fn of(call: Node<'t>, macros: &FxHashMap<&'t str, Vec<Node<'t>>>) -> Self {
        let mut expansion = Self {
            parts: vec![call],
            ..Self::default()
        };
        let mut next = 0;
        while let Some(&part) = expansion.parts.get(next) {
            let tokens = &call.tree.tokens;
            for token in part
                .range()
                .filter(|&at| is_call(tokens, at))
                .map(|at| &tokens[at])
            {
                for definition in macros.get(token.name()).into_iter().flatten() {
                    if !expansion.parts.contains(definition) {
                        expansion.parts.push(*definition);
                    }
                }
            }
            // The name of a definition is not something that it defines.
            let body = part.child(TOKEN_TREE).or(part.child(ARG_LIST));
            expansion.scan(&call.tree.tokens, body.map_or(0..0, Node::range));
            next += 1;
        }
        if expansion.names.remove("$") {
            let given = call.tokens().iter().filter(|token| token.kind == IDENT);
            expansion.names.extend(given.skip(1).map(Token::name));
        }
        let name = call.segments().pop().map_or("", Node::word);
        expansion.is_opaque |= expansion.parts.len() == 1 && name != "thread_local"
            || expansion.names.is_empty() && expansion.impls.is_empty();
        expansion
    }

    /// The stretches of the call and of its macro that only make `impl`s, and so can go one by one:
    /// the entries of a list, and each `impl` in the rules.
    pub fn rows(&self) -> Vec<(NodeId, Vec<Range<usize>>)> {
        let [call, definition] = self.parts[..] else {
            return Vec::new();
        };
        let (tree, name) = (call.tree, call.word());
        let is_near = |it: Node| it.word() != name || scope_of(it) == scope_of(definition);
        if !self.names.is_empty() || self.is_opaque || !tree.all(IDENT).all(is_near) {
            return Vec::new();
        }
        let is_alone = |at: usize| matches!(tree.tokens[at].kind, L_PAREN | L_CURLY | R_CURLY);
        let impls = self
            .impls
            .iter()
            .filter(|it| definition.range().contains(&it.start) && is_alone(it.start - 2));
        vec![
            (call.id, entries(call, definition).unwrap_or_default()),
            (
                definition.id,
                impls.map(|it| it.start - 1..it.end).collect(),
            ),
        ]
    }

    fn scan(&mut self, tokens: &'t [Token], range: Range<usize>) {
        let mut at = range.start;
        while at + 1 < range.end {
            let rest = &tokens[at + 1..range.end];
            let is_name = |it: &&Token| it.kind == DOLLAR || it.kind == IDENT && it.name() != "ref";
            let name = rest.iter().take(3).find(is_name).map(Token::name);
            let end = || end_of_item(tokens, at..range.end);
            match tokens[at].kind {
                IMPL_KW => {
                    self.impls.push(at + 1..end());
                    at = end() - 1;
                }
                FN_KW if rest[0].kind == L_PAREN => {}
                FN_KW | TRAIT_KW => {
                    self.names.extend(name);
                    let functions = tokens[at + 1..end()]
                        .windows(2)
                        .filter(|it| it[0].kind == FN_KW);
                    self.methods.extend(functions.map(|it| it[1].name()));
                    at = end() - 1;
                }
                STRUCT_KW | ENUM_KW | TYPE_KW | CONST_KW | STATIC_KW | MOD_KW => {
                    self.names.extend(name)
                }
                USE_KW | EXTERN_KW => self.is_opaque = true,
                IDENT if matches!(tokens[at].name(), "macro_rules" | "no_mangle") => {
                    self.is_opaque = true
                }
                _ => {}
            }
            at += 1;
        }
        self.is_opaque |= self.methods.contains(&"$");
    }
}

/// For a macro with the rules `()=>{}` and `(row $($rest:tt)*)=>{…}`, what each row is given.
fn entries(call: Node, definition: Node) -> Option<Vec<Range<usize>>> {
    let trees: Vec<Node> = definition.child(TOKEN_TREE)?.children().collect();
    let [empty, nothing, matcher, _] = trees[..] else {
        return None;
    };
    let parts: Vec<Node> = matcher.parts().collect();
    let [ref row @ .., last, _, rest, _, _] = parts[..] else {
        return None;
    };
    let is_like_last = |it: &Node| matches!(it.word(), ";" | "{") && it.word() == last.word();
    let is_list = empty.range().len() + nothing.range().len() == 4
        && rest.text().ends_with(":tt)")
        && is_like_last(&last)
        && !row.iter().skip(1).any(is_like_last);
    let given = call.child(TOKEN_TREE).filter(|_| is_list)?;
    let mut start = given.start() + 1;
    let ends = given.parts().skip(1).filter(is_like_last).map(Node::end);
    Some(
        ends.map(|end| std::mem::replace(&mut start, end)..end)
            .collect(),
    )
}

/// After the braces or the semicolon that end the item, or else at the bracket that ends the search.
fn end_of_item(tokens: &[Token], range: Range<usize>) -> usize {
    let mut at = range.start + 1;
    while at < range.end && !tokens[at].closes() {
        let kind = tokens[at].kind;
        at = if tokens[at].opens() {
            closing(tokens, at)
        } else {
            at
        } + 1;
        if matches!(kind, L_CURLY | SEMICOLON) {
            break;
        }
    }
    at
}
