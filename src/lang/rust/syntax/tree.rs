//! A syntax tree over tokens. It never changes: an edit makes new tokens, which are parsed again.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Kind::{self, *};
use super::macros;
use super::parse::{Event, Fault, Parser};
use super::token::Token;
use crate::lang::rust::Edition;

pub type NodeId = usize;

#[derive(Clone)]
struct Entry {
    kind: Kind,
    is_leaf: bool,
    tokens: Range<usize>,
    parent: NodeId,
    /// The first node that is not this one or inside it. Nodes are in source order.
    after: NodeId,
}

#[derive(Clone)]
pub struct Tree {
    pub tokens: Vec<Token>,
    pub edition: Edition,
    entries: Vec<Entry>,
    leaf_of_token: Vec<NodeId>,
    /// The nodes of each kind, in order.
    by_kind: Vec<Vec<NodeId>>,
    pub(super) macros: FxHashMap<String, &'static str>,
}

impl Tree {
    /// A fault comes with its offset in the input.
    pub fn parse(mut tokens: Vec<Token>, edition: Edition) -> Result<Self, Fault> {
        let macros = macros::expression_macros(&tokens);
        let parser = Parser {
            tokens: &tokens,
            edition,
            macros: &macros,
        };
        let events = parser.file().map_err(|(at, message)| {
            (
                tokens
                    .get(at)
                    .map_or(usize::MAX, |token| token.origin as usize),
                message,
            )
        })?;
        let mut entries: Vec<Entry> = Vec::with_capacity(events.len());
        let mut leaf_of_token = Vec::with_capacity(tokens.len());
        let mut parent = 0;
        for event in events {
            let (id, at) = (entries.len(), leaf_of_token.len());
            let entry = |kind, count: usize| Entry {
                kind,
                is_leaf: count > 0,
                tokens: at..at + count,
                parent,
                after: id + 1,
            };
            match event {
                Event::Enter(kind) => {
                    entries.push(entry(kind, 0));
                    parent = id;
                }
                Event::Leaf(kind, count) => {
                    let last = &mut tokens[at + count - 1];
                    let around = entries[parent].kind;
                    last.joint &= around == TOKEN_TREE;
                    last.splits = splits(kind, around);
                    entries.push(entry(kind, count));
                    leaf_of_token.extend(std::iter::repeat_n(id, count));
                }
                Event::Exit => {
                    entries[parent].tokens.end = at;
                    entries[parent].after = id;
                    parent = entries[parent].parent;
                }
            }
        }
        let mut by_kind = vec![
            Vec::new();
            entries
                .iter()
                .map(|entry| entry.kind as usize + 1)
                .max()
                .unwrap_or(0)
        ];
        entries
            .iter()
            .enumerate()
            .for_each(|(id, entry)| by_kind[entry.kind as usize].push(id));
        Ok(Self {
            tokens,
            edition,
            entries,
            leaf_of_token,
            by_kind,
            macros,
        })
    }

    /// Takes the same tokens under other names.
    pub fn respell(&mut self, tokens: Vec<Token>) {
        self.macros = macros::expression_macros(&tokens);
        self.tokens = tokens;
    }

    /// Whether this name still means the standard macro of that name.
    pub fn is_std_macro(&self, name: &str) -> bool {
        self.macros.get(name) == Some(&name)
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    pub fn leaf(&self, token: usize) -> Node<'_> {
        self.node(self.leaf_of_token[token])
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = Node<'_>> {
        self.root().find(kind)
    }
}

fn splits(kind: Kind, around: Kind) -> bool {
    match kind {
        L_ANGLE | R_ANGLE => matches!(around, GENERIC_ARG_LIST | GENERIC_PARAM_LIST | TYPE_ANCHOR),
        AMP => matches!(around, REF_EXPR | REF_PAT | REF_TYPE),
        PIPE => around == PARAM_LIST,
        _ => false,
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub tree: &'t Tree,
    pub id: NodeId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.id]
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// This node, if it is of that kind.
    pub fn of(self, kind: Kind) -> Option<Self> {
        (self.kind() == kind).then_some(self)
    }

    pub fn range(self) -> Range<usize> {
        self.entry().tokens.clone()
    }

    pub fn start(self) -> usize {
        self.entry().tokens.start
    }

    pub fn end(self) -> usize {
        self.entry().tokens.end
    }

    pub fn tokens(self) -> &'t [Token] {
        &self.tree.tokens[self.range()]
    }

    /// The text of its first token.
    pub fn word(self) -> &'t str {
        self.tokens().first().map_or("", Token::name)
    }

    /// Its tokens with nothing between them, for comparing.
    pub fn text(self) -> String {
        self.tokens().iter().map(|token| &*token.text).collect()
    }

    /// The root is its own parent.
    pub fn parent(self) -> Self {
        self.tree.node(self.entry().parent)
    }

    /// From the parent outward.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| (node.id != 0).then(|| node.parent())).skip(1)
    }

    pub fn enclosing(self, kind: Kind) -> Option<Self> {
        self.ancestors().find(|node| node.kind() == kind)
    }

    pub fn contains(self, other: Self) -> bool {
        (self.id..self.entry().after).contains(&other.id)
    }

    /// Children and leaves.
    pub fn parts(self) -> impl Iterator<Item = Self> + Clone {
        let inside = move |id: NodeId| (id < self.entry().after).then(|| self.tree.node(id));
        std::iter::successors(inside(self.id + 1), move |node| inside(node.entry().after))
    }

    pub fn is_leaf(self) -> bool {
        self.entry().is_leaf
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.parts().filter(|node| !node.is_leaf())
    }

    /// The first child or leaf of a kind.
    pub fn child(self, kind: Kind) -> Option<Self> {
        self.parts().find(|node| node.kind() == kind)
    }

    pub fn has(self, kind: Kind) -> bool {
        self.child(kind).is_some()
    }

    /// Its children, if there are just so many and none is an attribute.
    pub fn split<const N: usize>(self) -> Option<[Self; N]> {
        let children: Vec<Self> = self.children().take(N + 1).collect();
        children
            .iter()
            .all(|child| child.kind() != ATTR)
            .then(|| children.try_into().ok())?
    }

    /// This node and all inside it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.id..self.entry().after).map(|id| self.tree.node(id))
    }

    pub fn find(self, kind: Kind) -> impl Iterator<Item = Self> {
        let all = self
            .tree
            .by_kind
            .get(kind as usize)
            .map_or(&[][..], Vec::as_slice);
        let inside = all[all.partition_point(|&id| id < self.id)..]
            .iter()
            .take_while(move |&&id| id < self.entry().after);
        inside.map(|&id| self.tree.node(id))
    }

    pub fn holds(self, kinds: &[Kind]) -> bool {
        kinds.iter().any(|&kind| self.find(kind).next().is_some())
    }

    /// The children of its parent that follow it.
    pub fn following(self) -> impl Iterator<Item = Self> {
        let end = self.parent().entry().after;
        let inside = move |id: NodeId| (id < end).then(|| self.tree.node(id));
        std::iter::successors(inside(self.entry().after), move |node| {
            inside(node.entry().after)
        })
        .filter(|node| !node.is_leaf())
    }

    pub fn next_leaf(self) -> Option<Self> {
        (self.end() < self.tree.tokens.len()).then(|| self.tree.leaf(self.end()))
    }

    pub fn previous_leaf(self) -> Option<Self> {
        Some(self.tree.leaf(self.start().checked_sub(1)?))
    }

    pub fn is_before(self, kinds: &[Kind]) -> bool {
        self.next_leaf()
            .is_some_and(|leaf| kinds.contains(&leaf.kind()))
    }

    pub fn is_after(self, kinds: &[Kind]) -> bool {
        self.previous_leaf()
            .is_some_and(|leaf| kinds.contains(&leaf.kind()))
    }

    /// The kind of its first leaf, which for an operation is the operator.
    pub fn operator(self) -> Kind {
        self.parts()
            .find(|node| node.is_leaf())
            .map_or(EOF, Node::kind)
    }

    /// The tokens between its first and its last.
    pub fn inside(self) -> Range<usize> {
        self.start() + 1..self.end() - 1
    }
}
