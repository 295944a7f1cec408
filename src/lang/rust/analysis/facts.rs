//! Facts about a whole tree, each worked out once.

use super::streams::{has_only_silent_bounds, is_silent};
use super::types::Type;
use super::typing::{PLAIN_TYPES, is_made_of};
use crate::lang::rust::edit::Context;
use crate::lang::rust::names::Role;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::format::Format;
use crate::lang::rust::syntax::token::{MARK, words};
use crate::lang::rust::syntax::{Node, NodeId, macros};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::ops::Range;

/// Judges a type, given which of the names in it that are ours pass.
type FieldTest = fn(&Type, &dyn Fn(&str) -> bool) -> bool;

#[derive(Default)]
pub struct Facts {
    methods: OnceCell<FxHashMap<String, Vec<NodeId>>>,
    counts: OnceCell<FxHashMap<String, usize>>,
    foreign_impls: OnceCell<Vec<NodeId>>,
    unmarked_bindings: OnceCell<FxHashSet<String>>,
    pub(super) lock_givers: OnceCell<FxHashSet<String>>,
    pub(super) lock_holders: OnceCell<FxHashSet<String>>,
    pub(super) hands_formatter_on: OnceCell<bool>,
    hidden_impl: OnceCell<Option<NodeId>>,
    silent_structs: OnceCell<FxHashSet<String>>,
    pub(super) field_types: RefCell<FxHashMap<NodeId, Option<Type>>>,
    structs: OnceCell<FxHashMap<String, NodeId>>,
    made_values: OnceCell<FxHashSet<String>>,
    plain_structs: OnceCell<FxHashSet<String>>,
}

impl<'t> Context<'t> {
    /// The functions of that name in our `impl`s and traits.
    pub fn methods_named(&self, name: &str) -> Vec<Node<'t>> {
        let methods = self.facts.methods.get_or_init(|| {
            let mut methods: FxHashMap<String, Vec<NodeId>> = FxHashMap::default();
            for method in self
                .tree
                .all(FN)
                .filter(|it| it.parent().kind() == ASSOC_ITEM_LIST)
            {
                methods
                    .entry(method.name().map_or("", Node::word).to_owned())
                    .or_default()
                    .push(method.id);
            }
            methods
        });
        methods
            .get(name)
            .into_iter()
            .flatten()
            .map(|&id| self.tree.node(id))
            .collect()
    }

    pub(super) fn struct_named(&self, name: &str) -> Option<Node<'t>> {
        let entry = |it: Node| Some((it.name()?.word().to_owned(), it.id));
        let all = self
            .facts
            .structs
            .get_or_init(|| self.tree.all(STRUCT).filter_map(entry).collect());
        all.get(name).map(|&id| self.tree.node(id))
    }

    /// How often a word is in the program, strings that could capture it included.
    pub fn count(&self, word: &str) -> usize {
        let counts = self.facts.counts.get_or_init(|| {
            let mut counts: FxHashMap<String, usize> = FxHashMap::default();
            for token in &self.tree.tokens {
                if matches!(token.kind, IDENT | COMMENT)
                    || token.kind == STRING && token.text.contains('{')
                {
                    words(token.name())
                        .for_each(|word| *counts.entry(word.to_owned()).or_default() += 1);
                }
            }
            counts
        });
        counts.get(word).copied().unwrap_or(0)
    }

    /// Our `impl`s of traits from elsewhere, which operators and `std` call without naming them.
    pub fn foreign_impls(&self) -> impl Iterator<Item = Node<'t>> {
        let impls = self.facts.foreign_impls.get_or_init(|| {
            let is_foreign = |path: Node| {
                self.names()
                    .definition(path)
                    .is_none_or(|it| it.kind() != TRAIT)
            };
            let all = self
                .tree
                .all(IMPL)
                .filter(|it| it.implemented_trait().is_some_and(is_foreign));
            all.map(|it| it.id).collect()
        });
        impls.iter().map(|&id| self.tree.node(id))
    }

    /// Whether a binding that we may not rename has this name, and so could capture it.
    pub fn is_unmarked_binding(&self, name: &str) -> bool {
        let all = self.facts.unmarked_bindings.get_or_init(|| {
            let bindings = self
                .names()
                .symbols
                .iter()
                .filter(|it| it.role == Role::Local && !self.names().is_plain(it, self.tree));
            bindings.map(|it| it.name.to_string()).collect()
        });
        all.contains(name)
    }

    /// Whether an edit here could change whether rustc folds a format into one `&str`, in a
    /// program that can tell: by the type of a panic's payload, or by `Arguments::as_str`.
    pub fn shows_folding(&self, tokens: &Range<usize>) -> bool {
        let is_shown = |name: &str| match name {
            "format_args" => self.program.mentions("as_str"),
            _ => self.program.reads_panics && macros::is_panicking(name),
        };
        let has_values = |call: Node| {
            Format::of(call).is_some_and(|it| {
                !it.values.is_empty() && it.range.end > tokens.start && it.range.start < tokens.end
            })
        };
        let start = (tokens.start < self.tree.tokens.len()).then(|| self.tree.leaf(tokens.start));
        let mut calls = start.into_iter().flat_map(Node::ancestors);
        calls.any(|call| {
            call.std_macro().is_some_and(is_shown)
                && call.range().len() > tokens.len()
                && has_values(call)
        })
    }

    /// An `impl` may be hidden in a macro.
    pub fn has_hidden_impls(&self) -> bool {
        self.hidden_impl().is_some()
    }

    pub(super) fn hidden_impl(&self) -> Option<Node<'t>> {
        let is_hidden = |keyword: &Node| keyword.parent().kind() == TOKEN_TREE;
        let first = || self.tree.all(IMPL_KW).find(is_hidden).map(|it| it.id);
        self.facts
            .hidden_impl
            .get_or_init(first)
            .map(|id| self.tree.node(id))
    }

    /// Whether a macro may define a function or a value of this name, which would be out of sight.
    pub(super) fn may_be_made_by_macro(&self, name: &str) -> bool {
        let made = self.facts.made_values.get_or_init(|| {
            let names = macros::made_names(self.tree, &[FN_KW, CONST_KW, STATIC_KW]);
            names.into_iter().map(str::to_owned).collect()
        });
        made.contains(name)
    }

    /// Whether a macro may define a method of this name.
    pub(super) fn may_hide_method(&self, name: &str) -> bool {
        let defines = |keyword: Node| {
            keyword.parent().kind() == TOKEN_TREE
                && keyword
                    .next_leaf()
                    .is_some_and(|it| it.word() == name || it.kind() == DOLLAR)
        };
        self.has_hidden_impls() && self.tree.all(FN_KW).any(defines)
    }

    pub(super) fn is_plain_struct(&self, name: &str) -> bool {
        let find = || self.types_made_of(false, |ty, is_own| is_made_of(ty, PLAIN_TYPES, is_own));
        self.facts.plain_structs.get_or_init(find).contains(name)
    }

    /// Whatever its parameters stand for must be silent too.
    pub(super) fn is_silent_struct(&self, name: &str) -> bool {
        let find = || {
            let mut names = self.types_made_of(true, is_silent);
            let parameters = self
                .tree
                .all(TYPE_PARAM)
                .filter(|it| has_only_silent_bounds(*it));
            names.extend(
                parameters
                    .map(|it| it.word().to_owned())
                    .filter(|it| it.contains(MARK)),
            );
            names
        };
        self.facts.silent_structs.get_or_init(find).contains(name)
    }

    /// The names of our types whose fields, and theirs in turn, all pass a test.
    fn types_made_of(&self, may_be_generic: bool, test: FieldTest) -> FxHashSet<String> {
        let name = |item: &Node<'t>| item.name().map_or("", Node::word);
        let kinds = [STRUCT, ENUM, TYPE_ALIAS].into_iter();
        let types = kinds.flat_map(|kind| self.tree.all(kind));
        let types: Vec<Node> = types
            .filter(|it| it.parent().kind() != ASSOC_ITEM_LIST)
            .collect();
        let names: FxHashSet<&str> = types.iter().map(name).collect();
        let passes = |item: &Node<'t>| {
            let is_parameter = |it: &str| item.find(TYPE_PARAM).any(|own| own.is_named(it));
            // Types of ours pass at first, and are struck out below.
            let is_own = |it: &str| names.contains(it) || it == "Self" || is_parameter(it);
            let is_field = |it: &Node| {
                it.is_type()
                    && matches!(it.parent().kind(), RECORD_FIELD | TUPLE_FIELD | TYPE_ALIAS)
            };
            let is_projection = |it: Node| it.segments().len() > 1 && !self.names().is_foreign(it);
            let is_generic = item.holds(&[TYPE_PARAM]);
            (!is_generic || may_be_generic && !item.find(PATH_TYPE).any(is_projection))
                && item
                    .descendants()
                    .filter(is_field)
                    .all(|ty| test(&self.written(ty), &is_own))
        };
        let (mut kept, mut others): (Vec<Node>, Vec<Node>) =
            types.iter().partition(|it| passes(it));
        // What holds such a type fails too, and so does its namesake.
        while let Some(other) = others.pop() {
            let holds_other =
                |item: &mut Node| item.tokens().iter().any(|it| it.name() == name(&other));
            others.extend(kept.extract_if(.., holds_other));
        }
        kept.iter().map(|it| name(it).to_owned()).collect()
    }
}
