//! Whether an expression would keep its type in another place.

use crate::lang::rust::edit::Context;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::literal::{self};
use crate::lang::rust::syntax::precedence::Precedence;
use crate::lang::rust::syntax::token::listed;

impl<'t> Context<'t> {
    /// Whether a literal in it takes its type from where it stands.
    pub fn is_adrift(&self, expr: Node<'t>) -> bool {
        let adrift = |inner: Node<'t>| self.is_adrift(inner);
        if self.type_of(expr).is_some() {
            return false;
        }
        match expr.kind() {
            LITERAL => literal::number(expr).is_some(),
            // `None`, `Vec::new()` and `a.parse()` leave their numbers to whatever is done with them.
            _ if self.is_open(expr) || expr.text() == "vec![]" => true,
            PATH_EXPR => {
                let is_generic = |variant: Node| {
                    variant
                        .enclosing(ENUM)
                        .is_some_and(|it| it.has(GENERIC_PARAM_LIST))
                };
                expr.word() == "None"
                    || self
                        .names()
                        .definition(expr)
                        .and_then(|it| it.of(VARIANT))
                        .is_some_and(is_generic)
            }
            CALL_EXPR if expr.arguments().is_empty() => !expr.holds(&[GENERIC_ARG_LIST]),
            BIN_EXPR if Precedence::of(expr) == Precedence::Shift => {
                expr.expr().is_some_and(adrift)
            }
            BIN_EXPR | RANGE_EXPR => expr.exprs().all(adrift),
            ARRAY_EXPR | INDEX_EXPR | FIELD_EXPR => expr.expr().is_some_and(adrift),
            MACRO_EXPR => {
                expr.std_macro().is_none() || expr.arguments().into_iter().take(1).any(adrift)
            }
            METHOD_CALL_EXPR
                if listed(
                    "get nth take skip step_by repeat chunks windows filter",
                    expr.name().map_or("", Node::word),
                ) =>
            {
                expr.expr().is_some_and(adrift)
            }
            CALL_EXPR | METHOD_CALL_EXPR => expr.exprs().chain(expr.arguments()).any(adrift),
            IF_EXPR => expr.exprs().skip(1).all(adrift),
            BLOCK_EXPR => expr
                .plain_block()
                .is_none_or(|list| list.expr().is_some_and(adrift)),
            PAREN_EXPR | PREFIX_EXPR | REF_EXPR | TUPLE_EXPR | TRY_EXPR => expr.exprs().any(adrift),
            RECORD_EXPR => self
                .names()
                .definition(expr)
                .and_then(|it| it.of(STRUCT))
                .is_none_or(|it| it.has(GENERIC_PARAM_LIST)),
            _ => expr.find(LITERAL).any(adrift) || expr.descendants().any(|it| self.is_open(it)),
        }
    }

    /// Whether its result has whatever type is asked of it.
    fn is_open(&self, expr: Node<'t>) -> bool {
        let is_said = |owner: Node| owner.has(GENERIC_ARG_LIST);
        let has_open_method = |name: Node| {
            let methods = self.methods_named(name.word());
            methods.into_iter().any(has_open_result)
        };
        match expr.kind() {
            CAST_EXPR => expr.ty().is_some_and(|ty| ty.holds(&[INFER_TYPE])),
            METHOD_CALL_EXPR if !is_said(expr) && expr.name().is_some_and(has_open_method) => true,
            PATH_EXPR => match (self.names().definition(expr), &expr.segments()[..]) {
                (_, &[.., last]) if is_said(last) => false,
                (Some(definition), _) => definition.of(FN).is_some_and(has_open_result),
                (None, &[.., owner, last]) => {
                    listed(OPEN_OWNERS, owner.word())
                        || last.word() == "parse" && owner.word() == "str"
                        || has_open_method(last)
                }
                _ => false,
            },
            _ => has_open_type(expr),
        }
    }

    /// Whether its surroundings fix the type of what stands in `slot`, or pass it to a binding,
    /// whose type the compiler reports.
    pub fn is_moored(&self, slot: Node<'t>) -> bool {
        let parent = slot.parent();
        let other_is_fixed = || {
            parent.exprs().any(|other| {
                other != slot
                    && !self.is_adrift(other)
                    && self.type_is(other, |ty| ty.peeled().is_primitive())
            })
        };
        let is_first = parent.expr() == Some(slot);
        let is_reported = || {
            parent
                .child(IDENT_PAT)
                .and_then(Node::name)
                .is_some_and(|it| self.bindings.contains_key(it.word()))
        };
        match parent.kind() {
            CONST_ARG | CONST | STATIC | VARIANT => true,
            LET_STMT => parent.ty().is_some_and(|ty| self.declared(ty).is_some()) || is_reported(),
            FOR_EXPR => is_first && is_reported(),
            INDEX_EXPR => {
                !is_first
                    && parent
                        .expr()
                        .is_some_and(|base| self.type_is(base, |ty| ty.element().is_some()))
            }
            ARRAY_EXPR | ARG_LIST if slot.is_after(&[SEMICOLON]) => true,
            PAREN_EXPR | PREFIX_EXPR | ARRAY_EXPR => self.is_moored(parent),
            RANGE_EXPR => other_is_fixed() || self.is_moored(parent),
            BIN_EXPR if self.program.overloads_operators => false,
            BIN_EXPR => match (parent.operator(), Precedence::of(parent)) {
                (SHL | SHR, _) => is_first && self.is_moored(parent),
                (SHLEQ | SHREQ, _) => false,
                (_, Precedence::Assign | Precedence::Compare) => other_is_fixed(),
                _ => other_is_fixed() || self.is_moored(parent),
            },
            ARG_LIST => {
                let call = parent.parent();
                let position = parent.exprs().position(|argument| argument == slot);
                let parameter = self
                    .callee(call)
                    .zip(position)
                    .and_then(|(callee, at)| callee.parameters().get(at)?.ty());
                let name = call.name().map_or("", Node::word);
                parameter.is_some_and(|ty| self.declared(ty).is_some())
                    || listed(
                        "take skip nth step_by repeat chunks windows pow powi truncate",
                        name,
                    ) && self.methods_named(name).is_empty()
            }
            RECORD_EXPR_FIELD => !self.is_adrift(parent.parent().parent()),
            _ => false,
        }
    }
}

/// Methods and functions whose result has whatever type is asked of it.
pub const OPEN_RESULTS: &str =
    "collect parse sum product into try_into default unzip partition from_str";

/// Traits whose functions make any type that has them.
const OPEN_OWNERS: &str = "Default From Into TryFrom TryInto FromStr FromIterator Sum Product";

/// `fn read<T>(a:&str)->T`: no argument tells a generic of the result.
fn has_open_result(function: Node) -> bool {
    let names = |part, generic: Node| {
        let mut tokens = function.child(part).into_iter().flat_map(Node::tokens);
        tokens.any(|token| token.name() == generic.word())
    };
    let list = function.child(GENERIC_PARAM_LIST);
    let mut generics = list.into_iter().flat_map(Node::children);
    generics.any(|it| it.kind() == TYPE_PARAM && names(RET_TYPE, it) && !names(PARAM_LIST, it))
}

/// Whether the type of `value` can only come from an annotation or from a later use.
pub fn has_open_type(value: Node) -> bool {
    let name = value
        .name()
        .or_else(|| value.of(CALL_EXPR)?.expr()?.segments().pop())
        .map_or("", Node::word);
    match value.kind() {
        TRY_EXPR | PAREN_EXPR => value.expr().is_some_and(has_open_type),
        METHOD_CALL_EXPR if listed("unwrap expect ok unwrap_or_default", name) => {
            value.expr().is_some_and(has_open_type)
        }
        METHOD_CALL_EXPR => listed(OPEN_RESULTS, name) && !value.has(GENERIC_ARG_LIST),
        CALL_EXPR => value.word() == "Default",
        _ => false,
    }
}
