//! Readers that a use can move on, and who holds the lock on standard input.

use rustc_hash::FxHashSet;

use super::types::dereferenced;
use crate::rust::edit::Context;
use crate::rust::syntax::Kind::*;
use crate::rust::syntax::Node;
use crate::rust::syntax::token::listed;

impl<'t> Context<'t> {
    /// `bytes` and `split` only look at a string, but they consume a reader.
    pub(super) fn drains(&self, path: Node<'t>) -> bool {
        let is_part = |outer: &Node| {
            matches!(
                outer.kind(),
                PAREN_EXPR | FIELD_EXPR | INDEX_EXPR | PREFIX_EXPR
            ) && outer.expr().is_some_and(|it| it.contains(path))
        };
        let place = path.ancestors().take_while(is_part).last().unwrap_or(path);
        let call = place.parent().of(METHOD_CALL_EXPR);
        let is_data = |ty: &str| listed("str String", dereferenced(ty)) || self.is_plain_data(ty);
        call.is_some_and(|it| it.is_named("bytes") || it.is_named("split"))
            && !self.type_is(place, is_data)
    }

    /// Whether it may take the lock on standard input, or be handed it by a function or a binding.
    pub(super) fn may_hold_lock(&self, node: Node<'t>) -> bool {
        let holders = self.survey.lock_holders.get_or_init(|| {
            let mut holders = FxHashSet::default();
            for statement in self.tree.all(LET_STMT) {
                let is_given = |it| self.takes_lock(it) || moves_any(it, &holders);
                if !statement.expr().is_some_and(is_given) {
                    continue;
                }
                let bindings = statement.pattern().into_iter();
                let bindings = bindings.flat_map(|it| it.find(IDENT_PAT));
                let is_plain = |it| {
                    self.binding_type(it)
                        .is_some_and(|ty| self.is_plain_data(&ty))
                };
                let names = bindings.filter(|&it| !is_plain(it)).filter_map(Node::name);
                holders.extend(names.map(|name| name.word().to_owned()));
            }
            holders
        });
        self.takes_lock(node) || moves_any(node, holders)
    }

    fn takes_lock(&self, node: Node) -> bool {
        let locks = |node: Node| {
            let mut tokens = node.tokens().iter();
            tokens.any(|it| listed("lock lines Lines", &it.text))
        };
        let givers = self.survey.lock_givers.get_or_init(|| {
            let hides_result = |function: &Node| {
                let result = function.child(RET_TYPE);
                result.is_some_and(|it| it.holds(&[IMPL_TRAIT_TYPE, DYN_TRAIT_TYPE]))
                    && result.is_some_and(|it| !it.text().contains("Error"))
            };
            let functions = self.tree.all(FN).filter(hides_result);
            let names = functions.filter(|&it| locks(it)).filter_map(Node::name);
            names.map(|name| name.word().to_owned()).collect()
        });
        locks(node) || node.tokens().iter().any(|it| givers.contains(it.name()))
    }
}

/// Whether it may take the value of one of these bindings, and not only borrow it.
fn moves_any(node: Node, names: &FxHashSet<String>) -> bool {
    let is_borrowed = |path: Node| match path.parent().kind() {
        METHOD_CALL_EXPR => listed(
            "next nth peek by_ref read read_line read_exact read_until read_to_end read_to_string",
            path.parent().name().map_or("", Node::word),
        ),
        kind => kind == REF_EXPR,
    };
    let mut paths = node.find(PATH_EXPR);
    paths.any(|path| names.contains(path.word()) && !is_borrowed(path))
}
