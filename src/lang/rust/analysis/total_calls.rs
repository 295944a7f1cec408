//! The calls of `std`'s that cannot panic or go on for ever. Any other may.

use super::typing::PLAIN_TYPES;
use crate::lang::rust::edit::Context;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::Node;
use crate::lang::rust::syntax::token::listed;

/// Standard functions and methods that always return, if the closures given to them do.
const TOTAL_CALLS: &str = "Some Ok Err from default len is_empty iter into_iter get first clone \
    to_string to_owned to_vec into chars bytes as_str as_bytes as_slice as_ref contains contains_key keys \
    values sqrt powi powf sin cos tan ln exp floor ceil round trim split split_whitespace parse \
    starts_with ends_with is_some is_none is_ok is_err ok unwrap_or join concat map filter rev enumerate \
    zip take skip cloned copied to_uppercase to_lowercase replace size_of drop count_ones to_ascii_uppercase \
    to_ascii_lowercase wrapping_add wrapping_sub wrapping_mul checked_add checked_sub checked_mul or and or_else and_then map_or map_err ok_or as_deref \
    saturating_add saturating_sub is_alphabetic is_ascii_digit is_whitespace leading_zeros trailing_zeros";

/// The types, besides plain ones, whose `new` always returns.
const TOTAL_OWNERS: &str = "LinkedList Arc BufReader Cursor";

/// Those of the calls above, and of the short walks, that run or drive what they are given.
const CALLING: &str = "map filter or_else and_then map_or map_err zip any all find position";

impl<'t> Context<'t> {
    pub(super) fn always_returns(&self, name: &str, call: Node<'t>) -> bool {
        let is_in_sight = |argument: Node<'t>| {
            let is_known = |path: Node<'t>| {
                let is_value = self.names().local(path).is_some() || path.text() == "self";
                !is_value || self.type_is(path, |ty| self.is_plain_data(ty))
            };
            argument.kind() == CLOSURE_EXPR || argument.find(PATH_EXPR).all(is_known)
        };
        if let [.., owner, _] = call.segments()[..]
            && name == "new"
        {
            let is_listed = listed(PLAIN_TYPES, owner.word()) || listed(TOTAL_OWNERS, owner.word());
            let is_ours = |it: Node| matches!(it.kind(), STRUCT | ENUM);
            return self.names().definition(owner).map_or(is_listed, is_ours);
        }
        let list = call
            .argument_list()
            .or(call.parent().of(CALL_EXPR).and_then(Node::argument_list));
        (listed(TOTAL_CALLS, name) || self.is_short_walk(call))
            && (!listed(CALLING, name) || list.is_some_and(|it| it.exprs().all(is_in_sight)))
    }

    /// `list.iter().rev().collect()`: it ends, and it calls no code that is not in sight.
    fn is_short_walk(&self, call: Node<'t>) -> bool {
        let name = |link: Node<'t>| link.name().map_or("", Node::word);
        let is_data = |value: Node<'t>| {
            matches!(value.kind(), ARRAY_EXPR | MACRO_EXPR)
                || value
                    .without_parentheses()
                    .of(RANGE_EXPR)
                    .is_some_and(|it| it.exprs().count() == 2)
                || self.type_is(value, |ty| self.is_plain_data(ty))
        };
        let mut chain = std::iter::successors(call.of(METHOD_CALL_EXPR), |it| {
            it.expr()?.of(METHOD_CALL_EXPR)
        });
        let is_source = |link: Node<'t>| {
            listed(
                "iter chars bytes split split_whitespace keys values",
                name(link),
            ) || link.expr().is_some_and(is_data)
        };
        listed(
            "collect count any all find position next last nth min max pop push push_str",
            name(call),
        ) && chain.any(is_source)
    }
}
