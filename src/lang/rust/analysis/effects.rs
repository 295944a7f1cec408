//! What evaluating code can do, so that it moves or goes only where nobody could tell.
//!
//! This holds for quiet programs, where the borrow checker shows every change: one can only be
//! made by naming a binding that is mutable or that holds a `&mut`.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::streams::is_silent;
use super::types::Type;

use crate::lang::rust::edit::Context;
use crate::lang::rust::names::Role;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::listed;
use crate::lang::rust::syntax::{Node, NodeId, literal};

/// Standard methods that leave their receiver as it is.
const READING_METHODS: &str = "len is_empty iter get first clone to_string to_owned to_vec chars bytes \
    as_str as_bytes as_slice as_ref contains contains_key keys values abs pow sqrt trim split \
    split_whitespace parse starts_with ends_with is_some is_none is_ok is_err join concat windows chunks";

/// A file may be a pipe, so even reading one is seen.
const OUTSIDE_WORLD: &str =
    "stdin stdout stderr exit abort now elapsed sleep open read read_to_string";

const MAX_CALL_DEPTH: usize = 24;

/// Stands for `self` among the symbols of bindings.
pub const RECEIVER: usize = usize::MAX;

#[derive(Clone, Default)]
pub struct Effects {
    /// It reads or writes outside the program.
    pub talks: bool,
    /// It writes to a `Formatter`, whose text a later panic leaves in the output.
    pub shows: bool,
    /// It may panic or never end.
    pub fails: bool,
    /// It may leave by `return`, `?`, `break` or `continue`.
    pub jumps: bool,
    /// A macro that we cannot read may change any binding.
    pub is_opaque: bool,
    pub reads: Vec<usize>,
    pub writes: Vec<usize>,
}

impl Effects {
    /// Nothing shows whether it ran, but for a panic.
    pub fn is_pure(&self) -> bool {
        !self.talks && !self.jumps && !self.is_opaque && self.writes.is_empty()
    }

    /// Nothing shows whether it ran.
    pub fn is_idle(&self) -> bool {
        self.is_pure() && !self.fails
    }

    /// Whether the two can run in either order. All panics end a program alike.
    pub fn commutes_with(&self, other: &Self) -> bool {
        let disturbs = |one: &Self, other: &Self| {
            one.talks && (other.talks || other.fails)
                || one.shows && other.fails
                || one.jumps && !other.is_idle()
                || one.is_opaque && !other.reads.is_empty()
                || one
                    .writes
                    .iter()
                    .any(|binding| other.reads.contains(binding))
        };
        !disturbs(self, other) && !disturbs(other, self)
    }
}

/// What has been worked out about the functions of one tree.
#[derive(Default)]
pub struct Summaries {
    /// Whether each function talks, and whether it can fail.
    functions: RefCell<FxHashMap<NodeId, (bool, bool)>>,
    /// The functions whose summaries are being made, the latest last.
    open: RefCell<Vec<NodeId>>,
    implicit_calls_fail: Cell<Option<bool>>,
    values_talk: Cell<Option<bool>>,
    is_quiet: OnceCell<bool>,
}

impl<'t> Context<'t> {
    /// Effects can be trusted: no drop can be seen, and no operator or iterator of ours talks.
    pub fn is_quiet(&self) -> bool {
        let is_quiet = || self.program.is_quiet && self.unseen_calls().is_none();
        *self.summaries.is_quiet.get_or_init(is_quiet)
    }

    /// Code with effects that operators or `std` may call without naming it, and what it is.
    pub fn unseen_calls(&self) -> Option<(Node<'t>, &'static str)> {
        self.prepare();
        let hidden = self
            .hidden_impl()
            .map(|it| (it, "an `impl` in a macro is out of sight"));
        hidden.or_else(|| {
            let mut methods = self.foreign_impls().flat_map(|it| it.find(FN));
            let method = methods.find(|&it| self.summary(it).0)?;
            Some((
                method,
                "this method may read or print, and can run without being named",
            ))
        })
    }

    /// Its temporaries and bindings may live a little longer or shorter.
    pub fn drops_unseen(&self, node: Node<'t>) -> bool {
        self.is_quiet() && !(self.program.may_lock_twice && self.may_hold_lock(node))
    }

    /// Whether a place can change while it is borrowed, as a `static mut` can.
    pub fn may_change_unseen(&self, place: Node<'t>) -> bool {
        let is_static = |path: Node| {
            self.names()
                .definition(path)
                .is_some_and(|it| it.kind() == STATIC)
        };
        self.program.sees_addresses && place.find(PATH_EXPR).any(is_static)
    }

    /// Settles what all summaries rest on, before any is kept.
    fn prepare(&self) {
        self.values_talk();
        self.implicit_calls_fail();
    }

    fn summary(&self, function: Node<'t>) -> (bool, bool) {
        let summaries = &self.summaries;
        // A function that calls itself talks only if some other part of it does.
        if summaries.open.borrow().last() == Some(&function.id) {
            return (false, true);
        }
        if let Some(known) = summaries.functions.borrow().get(&function.id) {
            return *known;
        }
        let Some(body) = function.child(BLOCK_EXPR) else {
            return (false, false);
        };
        if summaries.open.borrow().len() > MAX_CALL_DEPTH {
            return (true, true);
        }
        summaries
            .functions
            .borrow_mut()
            .insert(function.id, (true, true));
        summaries.open.borrow_mut().push(function.id);
        let effects = self.effects(body);
        summaries.open.borrow_mut().pop();
        summaries
            .functions
            .borrow_mut()
            .insert(function.id, (effects.talks, effects.fails));
        (effects.talks, effects.fails)
    }

    /// Whether using a mere value can talk: a closure that prints, or a handle on a stream.
    fn values_talk(&self) -> bool {
        if let Some(known) = self.summaries.values_talk.get() {
            return known;
        }
        self.summaries.values_talk.set(Some(false));
        let is_function_value = |node: &Node| match node.kind() {
            CLOSURE_EXPR => true,
            PATH_EXPR => node.parent().kind() != CALL_EXPR && self.names().local(*node).is_none(),
            _ => false,
        };
        let hides_code = |list: Node| list.enclosing(ATTR).is_none();
        let talk = self.program.mentions("stdin stdout stderr File")
            || self.tree.all(TOKEN_TREE).any(hides_code)
            || self
                .tree
                .root()
                .descendants()
                .filter(is_function_value)
                .any(|value| self.effects(value).talks);
        self.summaries.values_talk.set(Some(talk));
        self.summaries.functions.borrow_mut().clear();
        talk
    }

    fn may_talk(&self, ty: Option<Type>) -> bool {
        self.values_talk()
            && !ty.is_some_and(|ty| is_silent(&ty, &|name| self.is_silent_struct(name)))
    }

    /// Whether code of ours that `std` calls, such as a `Display` or an `Iterator`, can fail.
    fn implicit_calls_fail(&self) -> bool {
        if let Some(known) = self.summaries.implicit_calls_fail.get() {
            return known;
        }
        self.summaries.implicit_calls_fail.set(Some(false));
        let mut methods = self.foreign_impls().flat_map(|it| it.find(FN));
        // An iterator can go on for ever, and `to_string` panics on an error.
        let fail = methods.any(|it| {
            it.is_named("next")
                || it.tokens().iter().any(|it| &*it.text == "Err")
                || self.effects(it).fails
        });
        self.summaries.implicit_calls_fail.set(Some(fail));
        self.summaries.functions.borrow_mut().clear();
        fail
    }

    /// The effects of evaluating an expression or statement, counting those of its closures.
    pub fn effects(&self, node: Node<'t>) -> Effects {
        let mut effects = Effects::default();
        self.prepare();
        let runs_our_code = self.implicit_calls_fail();
        // A closure that a `let` only binds does not run yet.
        let idle_closure = node.of(LET_STMT).and_then(|it| it.expr()?.of(CLOSURE_EXPR));
        if let Some(closure) = idle_closure {
            return Effects {
                reads: self.effects(closure).reads,
                ..effects
            };
        }
        for inner in node.descendants() {
            match inner.kind() {
                PATH_EXPR => self.note_path(inner, node, &mut effects),
                METHOD_CALL_EXPR => {
                    let name = inner.name().map_or("", Node::word);
                    self.note_call(name, inner, &mut effects);
                }
                MACRO_EXPR | MACRO_CALL if inner.argument_list().is_none() => {
                    effects.talks = true;
                    effects.fails = true;
                    effects.jumps = true;
                    effects.is_opaque = true;
                }
                MACRO_EXPR => {
                    let name = inner.std_macro().unwrap_or_default();
                    effects.talks |= name.contains("print");
                    let may_be_huge = inner
                        .argument_list()
                        .is_some_and(|list| list.has(SEMICOLON))
                        && inner
                            .arguments()
                            .last()
                            .and_then(|&it| literal::integer(it))
                            .is_none();
                    let has_counts = inner
                        .tokens()
                        .iter()
                        .any(|it| it.kind == STRING && it.text.contains(['$', '*']));
                    let is_list = name == "vec"
                        && inner
                            .argument_list()
                            .is_some_and(|list| !list.has(SEMICOLON));
                    let is_in_fmt = name.starts_with("write")
                        && inner.enclosing(FN).is_some_and(|it| it.is_named("fmt"));
                    effects.fails |= !is_list
                        && (!listed("vec matches format", name) && !is_in_fmt
                            || may_be_huge
                            || runs_our_code
                            || has_counts);
                }
                CALL_EXPR => effects.fails |= inner.expr().is_some_and(|it| it.kind() != PATH_EXPR),
                BIN_EXPR | PREFIX_EXPR => {
                    effects.fails |= self.program.overloads_operators || self.may_overflow(inner)
                }
                INDEX_EXPR | LOOP_EXPR | WHILE_EXPR | FOR_EXPR => effects.fails = true,
                FIELD_EXPR => effects.fails |= self.program.mentions("Deref"),
                RETURN_EXPR | TRY_EXPR | BREAK_EXPR | CONTINUE_EXPR => {
                    effects.jumps |= jump_target(inner).is_none_or(|target| !node.contains(target));
                    effects.fails |= inner.kind() == TRY_EXPR && runs_our_code;
                }
                _ => {}
            }
        }
        effects
    }

    fn note_call(&self, name: &str, call: Node<'t>, effects: &mut Effects) {
        let ours = self.methods_named(name);
        for &method in &ours {
            let (talks, fails) = self.summary(method);
            effects.talks |= talks;
            effects.fails |= fails;
        }
        if ours.is_empty() || !name.contains(crate::lang::rust::syntax::token::MARK) {
            effects.talks |= listed(OUTSIDE_WORLD, name);
            effects.fails |= !self.always_returns(name, call) || self.implicit_calls_fail();
        }
    }

    /// Whether a constant or static may hold code.
    fn may_hold_code(&self, item: Node<'t>) -> bool {
        let ty = item.ty().and_then(|ty| self.declared(ty));
        !ty.is_some_and(|ty| self.is_plain_data(&ty))
    }

    /// A binding, and those that it may borrow from. The borrow checker would refuse a read
    /// that moved past a change of these, but not once the borrow itself has been inlined.
    pub fn lenders(&self, binding: Node<'t>) -> Vec<usize> {
        let mut found = vec![binding.id];
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            next += 1;
            let Some(borrower) = (id != RECEIVER).then(|| self.tree.node(id)) else {
                continue;
            };
            if self
                .binding_type(borrower)
                .is_some_and(|ty| !ty.holds(&Type::is_reference) && self.is_plain_data(&ty))
            {
                continue;
            }
            for path in giver(borrower)
                .and_then(Node::expr)
                .into_iter()
                .flat_map(|value| value.find(PATH_EXPR))
            {
                let lender = self
                    .names()
                    .local(path)
                    .map(|it| it.definition)
                    .or((path.word() == "self").then_some(RECEIVER));
                found.extend(lender.filter(|id| !found.contains(id)));
            }
        }
        found
    }

    fn note_path(&self, path: Node<'t>, within: Node<'t>, effects: &mut Effects) {
        let names = self.names();
        let symbol = names.symbol(path);
        let definition = names.definition(path);
        let is_called = path.parent().kind() == CALL_EXPR;
        if path.word() == "self" && path.range().len() == 1 {
            effects.reads.push(RECEIVER);
            let receiver = path
                .enclosing(FN)
                .and_then(|it| it.child(PARAM_LIST)?.child(SELF_PARAM));
            let is_shared = receiver.is_some_and(|it| it.has(AMP) && !it.has(MUT_KW));
            let is_written = !is_shared && (may_write(path, false) || self.drains(path));
            effects.writes.extend(is_written.then_some(RECEIVER));
            let ty = path
                .enclosing(IMPL)
                .and_then(Node::self_type)
                .filter(|it| !it.holds(&[MACRO_TYPE]))
                .map(|it| self.written(it));
            effects.shows |= path != within && !is_shared && self.may_show(ty.as_ref());
            effects.talks |= self.may_talk(ty);
        } else if let Some(binding) =
            definition.filter(|_| symbol.is_some_and(|it| it.role == Role::Local))
        {
            let ty = self.binding_type(binding);
            let is_plain = ty.as_ref().is_some_and(|ty| self.is_plain_data(ty));
            let is_late = binding
                .enclosing(LET_STMT)
                .is_some_and(|it| it.expr().is_none());
            effects.shows |= path != within && self.may_show(ty.as_ref());
            effects.talks |= !is_plain && self.may_talk(ty);
            effects.fails |= is_called || !is_plain && path.parent().kind() == ARG_LIST;
            let can_change = binding.has(MUT_KW) || is_late || !is_plain;
            let is_written =
                can_change && may_write(path, is_plain) || !is_plain && self.drains(path);
            let reached = self.lenders(binding).into_iter();
            for id in reached.filter(|&id| id == RECEIVER || !within.contains(self.tree.node(id))) {
                effects.reads.push(id);
                effects.writes.extend(is_written.then_some(id));
            }
        } else {
            let name = path.segments().pop().map_or("", Node::word);
            let is_member = |it: &Node| it.parent().kind() == ASSOC_ITEM_LIST && it.is_named(name);
            let mut constants = self.tree.all(CONST).filter(is_member);
            match definition.map(|it| (it.kind(), it)) {
                _ if self.may_be_made_by_macro(name) => {
                    (effects.talks, effects.fails) = (true, true)
                }
                None if constants.any(|it| self.may_hold_code(it)) => {
                    effects.talks |= self.values_talk();
                    effects.fails = true;
                }
                Some((FN, function)) => {
                    let (talks, fails) = self.summary(function);
                    effects.talks |= talks;
                    effects.fails |= fails;
                }
                Some((USE_TREE, _)) => (effects.talks, effects.fails) = (true, true),
                Some((CONST | STATIC, item)) if self.may_hold_code(item) => {
                    effects.talks |= self.values_talk();
                    effects.fails = true;
                }
                Some(_) => {}
                None if !is_called && name.starts_with(char::is_uppercase) => {}
                None => self.note_call(name, path, effects),
            }
        }
    }
}

/// The statement, expression or parameter that gives a binding its value.
pub(super) fn giver(binding: Node<'_>) -> Option<Node<'_>> {
    binding.ancestors().find(|it| {
        matches!(
            it.kind(),
            LET_STMT | LET_EXPR | FOR_EXPR | MATCH_EXPR | PARAM
        )
    })
}

/// The loop, block, closure or function that a jump leaves.
pub fn jump_target(jump: Node<'_>) -> Option<Node<'_>> {
    let label = jump.child(LIFETIME).map(Node::word);
    jump.ancestors().find(|outer| match (jump.kind(), label) {
        (RETURN_EXPR | TRY_EXPR, _) => {
            matches!(outer.kind(), FN | CLOSURE_EXPR)
                || outer.kind() == BLOCK_EXPR && outer.has(ASYNC_KW)
        }
        (_, Some(label)) => outer.child(LABEL).is_some_and(|own| own.word() == label),
        _ => {
            matches!(outer.kind(), LOOP_EXPR | WHILE_EXPR | FOR_EXPR)
                && outer.exprs().last().is_some_and(|body| body.contains(jump))
        }
    })
}

/// Whether this use of a binding can change it, or what it refers to.
pub fn may_write(path: Node, is_plain: bool) -> bool {
    let mut place = path;
    loop {
        let parent = place.parent();
        let is_first = parent.expr() == Some(place);
        return match parent.kind() {
            PAREN_EXPR | FIELD_EXPR | TUPLE_EXPR | ARRAY_EXPR => {
                place = parent;
                continue;
            }
            INDEX_EXPR | PREFIX_EXPR if is_first && matches!(parent.operator(), L_BRACK | STAR) => {
                place = parent;
                continue;
            }
            BIN_EXPR => parent.is_assignment() && (is_first || !is_plain),
            INDEX_EXPR | PREFIX_EXPR | RANGE_EXPR | IF_EXPR | WHILE_EXPR => false,
            REF_EXPR => parent.has(MUT_KW),
            METHOD_CALL_EXPR => {
                !listed(READING_METHODS, parent.name().map_or("", Node::word)) || has_method(parent)
            }
            ARG_LIST if parent.parent().kind() == MACRO_CALL => {
                let name = parent.parent().parent().std_macro().unwrap_or_default();
                name.starts_with("write") && is_first || !is_plain && listed("vec matches", name)
            }
            CALL_EXPR => true,
            LET_STMT | LET_EXPR | MATCH_EXPR => !is_plain || parent.holds(&[REF_KW]),
            // The left of an assignment can be a pattern of any shape.
            _ => {
                !is_plain
                    || parent.ancestors().any(|it| {
                        it.is_assignment() && it.expr().is_some_and(|left| left.contains(path))
                    })
            }
        };
    }
}

/// Whether a method of ours has the name that this call uses.
fn has_method(call: Node) -> bool {
    let name = call.name().map_or("", Node::word);
    call.tree
        .all(ASSOC_ITEM_LIST)
        .flat_map(Node::children)
        .any(|member| member.is_named(name))
}
