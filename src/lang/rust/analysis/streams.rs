//! Who holds a stream: a reader, the lock on standard input, or a `Formatter`.

use rustc_hash::FxHashSet;

use super::effects::giver;
use super::types::Type;
use crate::lang::rust::edit::Context;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::token::listed;

/// A program can only keep the lock on standard input by one of these.
const LOCKING: &str = "lock lines Lines";

/// Every stream among the standard types that a quiet program can have.
const STREAMS: &str = "Stdin Stdout Stderr StdinLock StdoutLock StderrLock File";

/// Whether it holds no stream, and no code but what `impl`s give it.
pub(super) fn is_silent(ty: &Type, is_own_silent: &dyn Fn(&str) -> bool) -> bool {
    !ty.holds(&|part| match part {
        Type::Own(name, _) => !is_own_silent(name),
        Type::Opaque(words) => !words
            .iter()
            .all(|it| listed("dyn Error Display Debug Send Sync", it)),
        Type::Function(_) => true,
        _ => part.is(STREAMS),
    })
}

/// Whether generic code can do nothing with this parameter but copy, compare, show and add it.
pub(super) fn has_only_silent_bounds(parameter: Node) -> bool {
    const SILENT: &str = "Copy Clone Default Debug Display Eq PartialEq Ord PartialOrd Hash Sized Send \
        Sync Add Sub Mul Div Rem Neg AddAssign SubAssign MulAssign DivAssign";
    let item = parameter.parent().parent();
    let is_about_it = |it: &Node| {
        it.ty()
            .is_some_and(|ty| ty.find(NAME_REF).any(|it| it.word() == parameter.word()))
    };
    let owners = item.find(WHERE_PRED).filter(is_about_it).chain([parameter]);
    let mut bounds = owners
        .flat_map(|it| it.find(TYPE_BOUND))
        .filter_map(Node::ty);
    bounds.all(|ty| {
        ty.segments()
            .pop()
            .is_some_and(|it| listed(SILENT, it.word()))
    })
}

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
        let is_data = |ty: &Type| ty.is_text() || self.is_plain_data(ty);
        call.is_some_and(|it| it.is_named("bytes") || it.is_named("split"))
            && !self.type_is(place, is_data)
    }

    /// Whether it may take the lock on standard input, or be handed it by a function or a binding.
    pub(super) fn may_hold_lock(&self, node: Node<'t>) -> bool {
        let holders = self.facts.lock_holders.get_or_init(|| self.lock_holders());
        self.takes_lock(node) || moves_any(node, holders)
    }

    fn lock_holders(&self) -> FxHashSet<String> {
        let mut holders = FxHashSet::default();
        if !self.program.mentions(LOCKING) {
            return holders;
        }
        let is_data = |ty: &Type| {
            !ty.holds(&|part| match part {
                Type::Std(name, _) => !part.is("Error") && !self.is_plain_data(&Type::std(name)),
                Type::Own(name, _) => !self.is_plain_struct(name),
                Type::Opaque(words) => words != &["dyn", "Error"],
                _ => matches!(part, Type::Unique(_) | Type::Function(_)),
            })
        };
        let may_give_it_up = |receiver: &Node| {
            let ty = receiver.enclosing(IMPL).and_then(Node::self_type);
            let ty = ty.and_then(|it| self.declared(it));
            (!receiver.has(AMP) || receiver.has(MUT_KW)) && !ty.is_some_and(|ty| is_data(&ty))
        };
        if self.tree.all(SELF_PARAM).any(|it| may_give_it_up(&it)) {
            holders.insert("self".to_owned());
        }
        for binding in self.tree.all(IDENT_PAT) {
            let ty = self.binding_type(binding);
            let has_type = |test: &dyn Fn(&Type) -> bool| ty.as_ref().is_some_and(test);
            let Some(owner) = giver(binding).filter(|_| !has_type(&is_data)) else {
                continue;
            };
            let is_given = |it| self.takes_lock(it) || moves_any(it, &holders);
            let may_be_handed_it = owner.kind() == PARAM
                || owner.expr().is_none()
                || has_type(&|ty| {
                    ty.holds(&|it| it.is("StdinLock") || matches!(it, Type::Opaque(_)))
                });
            // A lock can be taken out through a `&mut`, as by `Option::take`.
            let is_shared = has_type(&|ty| ty.lent().is_some());
            if owner.expr().is_some_and(is_given) || may_be_handed_it && !is_shared {
                holders.extend(binding.name().map(|name| name.word().to_owned()));
            }
        }
        holders
    }

    /// Whether using a value of this type can write to a `Formatter`.
    pub(super) fn may_show(&self, ty: Option<&Type>) -> bool {
        let is_handed_on = || {
            let methods = self.tree.all(FN).filter(|it| it.is_named("fmt"));
            let parameters = methods.filter_map(|it| it.child(PARAM_LIST));
            parameters.flat_map(|it| it.find(IDENT_PAT)).any(|it| {
                let uses = self.names().uses(it);
                uses.is_none_or(|uses| !uses.into_iter().all(is_used_in_place))
            })
        };
        ty.is_some_and(|ty| ty.peeled().is("Formatter"))
            || !ty.is_some_and(|ty| self.is_plain_data(ty))
                && *self.facts.hands_formatter_on.get_or_init(is_handed_on)
    }

    fn takes_lock(&self, node: Node) -> bool {
        let locks = |node: Node| {
            let mut tokens = node.tokens().iter();
            tokens.any(|it| listed(LOCKING, &it.text))
        };
        let givers = self.facts.lock_givers.get_or_init(|| {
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
    // A function can take a value out of a `&mut`, as `mem::take` does.
    let is_argument = |borrow: Node| borrow.parent().kind() == ARG_LIST;
    let is_borrowed = |path: Node| match path.parent().kind() {
        METHOD_CALL_EXPR => listed(
            "next nth peek by_ref read read_line read_exact read_until read_to_end read_to_string",
            path.parent().name().map_or("", Node::word),
        ),
        kind => kind == REF_EXPR && !(path.parent().has(MUT_KW) && is_argument(path.parent())),
    };
    let mut paths = node.find(PATH_EXPR);
    paths.any(|path| names.contains(path.word()) && !is_borrowed(path))
}

/// `write!(f,…)`, `f.pad(…)` and `a.fmt(f)` leave a `Formatter` in no other value.
fn is_used_in_place(path: Node) -> bool {
    let list = path.parent().of(ARG_LIST);
    let is_finished = |call: Node| {
        let name = call.name().map_or("", Node::word);
        listed(
            "write_str write_char write_fmt pad width precision alternate",
            name,
        )
    };
    let is_formatting = |call: Node| match call.kind() {
        MACRO_CALL => listed("write writeln", call.word()),
        METHOD_CALL_EXPR => call.is_named("fmt"),
        _ => call.expr().is_some_and(|it| it.text().ends_with("::fmt")),
    };
    path.enclosing(CLOSURE_EXPR).is_none()
        && (path.parent().of(METHOD_CALL_EXPR).is_some_and(is_finished)
            || list.is_some_and(|it| is_formatting(it.parent())))
}
