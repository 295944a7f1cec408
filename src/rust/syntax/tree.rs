//! A syntax tree over tokens. It never changes: an edit makes new tokens, which are parsed again.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Kind::{self, *};
use super::macros;
use super::parse::{Event, Fault, Parser};
use super::token::Token;
use crate::rust::Edition;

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
    macros: FxHashMap<String, &'static str>,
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
        Ok(Self {
            tokens,
            edition,
            entries,
            leaf_of_token,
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

    /// Its children, if there are just so many.
    pub fn split<const N: usize>(self) -> Option<[Self; N]> {
        self.children()
            .take(N + 1)
            .collect::<Vec<_>>()
            .try_into()
            .ok()
    }

    /// This node and all inside it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.id..self.entry().after).map(|id| self.tree.node(id))
    }

    pub fn find(self, kind: Kind) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.kind() == kind)
    }

    pub fn holds(self, kinds: &[Kind]) -> bool {
        self.descendants().any(|node| kinds.contains(&node.kind()))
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

    /// The name that it declares, or the field or method that it names.
    pub fn name(self) -> Option<Self> {
        self.parts()
            .find(|node| matches!(node.kind(), NAME | NAME_REF))
    }

    pub fn is_named(self, name: &str) -> bool {
        self.name().is_some_and(|own| own.word() == name)
    }

    pub fn is_expr(self) -> bool {
        matches!(
            self.kind(),
            ARRAY_EXPR
                | AWAIT_EXPR
                | BIN_EXPR
                | BLOCK_EXPR
                | BREAK_EXPR
                | CALL_EXPR
                | CAST_EXPR
                | CLOSURE_EXPR
                | CONTINUE_EXPR
                | FIELD_EXPR
                | FOR_EXPR
                | IF_EXPR
                | INDEX_EXPR
                | LET_EXPR
                | LITERAL
                | LOOP_EXPR
                | MACRO_EXPR
                | MATCH_EXPR
                | METHOD_CALL_EXPR
                | PAREN_EXPR
                | PATH_EXPR
                | PREFIX_EXPR
                | RANGE_EXPR
                | RECORD_EXPR
                | REF_EXPR
                | RETURN_EXPR
                | TRY_EXPR
                | TUPLE_EXPR
                | UNDERSCORE_EXPR
                | WHILE_EXPR
        )
    }

    pub fn is_pattern(self) -> bool {
        matches!(
            self.kind(),
            IDENT_PAT
                | LITERAL_PAT
                | MACRO_PAT
                | OR_PAT
                | PAREN_PAT
                | PATH_PAT
                | RANGE_PAT
                | RECORD_PAT
                | REF_PAT
                | REST_PAT
                | SLICE_PAT
                | TUPLE_PAT
                | TUPLE_STRUCT_PAT
                | WILDCARD_PAT
        )
    }

    pub fn is_type(self) -> bool {
        matches!(
            self.kind(),
            ARRAY_TYPE
                | DYN_TRAIT_TYPE
                | FN_PTR_TYPE
                | FOR_TYPE
                | IMPL_TRAIT_TYPE
                | INFER_TYPE
                | MACRO_TYPE
                | NEVER_TYPE
                | PAREN_TYPE
                | PATH_TYPE
                | PTR_TYPE
                | REF_TYPE
                | SLICE_TYPE
                | TUPLE_TYPE
        )
    }

    pub fn is_item(self) -> bool {
        matches!(
            self.kind(),
            CONST
                | ENUM
                | EXTERN_BLOCK
                | EXTERN_CRATE
                | FN
                | IMPL
                | MACRO_RULES
                | MODULE
                | STATIC
                | STRUCT
                | TRAIT
                | TYPE_ALIAS
                | UNION
                | USE
        )
    }

    pub fn exprs(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|node| node.is_expr())
    }

    /// Its first expression: an operand, a receiver, a condition or an initial value.
    pub fn expr(self) -> Option<Self> {
        self.exprs().next()
    }

    pub fn pattern(self) -> Option<Self> {
        self.children().find(|node| node.is_pattern())
    }

    pub fn ty(self) -> Option<Self> {
        self.children().find(|node| node.is_type())
    }

    pub fn return_type(self) -> Option<Self> {
        self.child(RET_TYPE)?.ty()
    }

    /// The parameters of a function or closure, other than `self`.
    pub fn parameters(self) -> Vec<Self> {
        let all = self.child(PARAM_LIST).into_iter().flat_map(Node::children);
        all.filter(|node| node.kind() == PARAM).collect()
    }

    pub fn without_parentheses(self) -> Self {
        match self.of(PAREN_EXPR).and_then(Node::expr) {
            Some(inner) => inner.without_parentheses(),
            None => self,
        }
    }

    /// The list of arguments of a call, a method call or a standard macro.
    pub fn argument_list(self) -> Option<Self> {
        self.child(MACRO_CALL).unwrap_or(self).child(ARG_LIST)
    }

    pub fn arguments(self) -> Vec<Self> {
        self.argument_list()
            .into_iter()
            .flat_map(Node::exprs)
            .collect()
    }

    /// The standard macro that this expression calls, by its own name.
    pub fn std_macro(self) -> Option<&'static str> {
        let call = self.of(MACRO_EXPR)?.child(MACRO_CALL)?;
        call.child(ARG_LIST)?;
        self.tree.macros.get(call.child(PATH)?.word()).copied()
    }

    /// The receiver, if this calls the method of that name without arguments.
    pub fn receiver_of(self, method: &str) -> Option<Self> {
        self.of(METHOD_CALL_EXPR)
            .filter(|call| call.is_named(method) && call.arguments().is_empty())?
            .expr()
    }

    /// The statements of a block that has no label, keyword or attribute.
    pub fn plain_block(self) -> Option<Self> {
        let list = self.of(BLOCK_EXPR)?.child(STMT_LIST)?;
        (list.start() == self.start() && !list.has(ATTR)).then_some(list)
    }

    /// The expression of a plain block that holds nothing else.
    pub fn only_expr(self) -> Option<Self> {
        let list = self.plain_block()?;
        list.split()
            .map(|[only]| only)
            .filter(|only| only.is_expr() && !only.has(ATTR))
    }

    /// The tokens between its first and its last.
    pub fn inside(self) -> Range<usize> {
        self.start() + 1..self.end() - 1
    }

    /// The operands of a binary operation.
    pub fn operands(self) -> Option<[Self; 2]> {
        self.of(BIN_EXPR)?.split()
    }

    pub fn is_assignment(self) -> bool {
        self.kind() == BIN_EXPR
            && matches!(
                self.operator(),
                EQ | PLUSEQ
                    | MINUSEQ
                    | STAREQ
                    | SLASHEQ
                    | PERCENTEQ
                    | AMPEQ
                    | PIPEEQ
                    | CARETEQ
                    | SHLEQ
                    | SHREQ
            )
    }

    /// The trait of an `impl` that has one.
    pub fn implemented_trait(self) -> Option<Self> {
        self.of(IMPL).filter(|node| node.has(FOR_KW))?.ty()
    }

    pub fn self_type(self) -> Option<Self> {
        self.children().filter(|node| node.is_type()).last()
    }

    /// The segments of a path, or of the path that this node holds.
    pub fn segments(self) -> Vec<Self> {
        let path = self.of(PATH).or_else(|| self.child(PATH));
        let paths = std::iter::successors(path, |path| path.child(PATH));
        let mut segments: Vec<_> = paths.filter_map(|path| path.child(PATH_SEGMENT)).collect();
        segments.reverse();
        segments
    }

    /// The name of an attribute.
    pub fn attribute_name(self) -> &'t str {
        let mut tokens = self
            .tokens()
            .iter()
            .skip_while(|token| token.kind != L_BRACK);
        tokens.nth(1).map_or("", Token::name)
    }

    pub fn attributes(self) -> impl Iterator<Item = Self> {
        self.children().filter(|node| node.kind() == ATTR)
    }
}
