//! Tests of idioms, which run after a line that gives variables of each type.

pub use super::records::*;
pub use crate::lang::python::rules::testing::{Check, Rules};

use super::records;
use crate::lang::python::rules::Rule;

pub const ARITHMETIC: [&[Rule]; 2] = [records::ARITHMETIC, NUMBER_IDENTITIES];
pub const ITERABLE: [&[Rule]; 2] = [records::ITERABLE, COLLECTION_IDENTITIES];
pub const NEAR_EQUAL: [&[Rule]; 2] = [records::NEAR_EQUAL, NEAR_IDENTITIES];

/// Integers `i` and `j`, a natural `n`, floats `x` and `y`, booleans `p` and `q`, strings `s` and
/// `t`, a list `a`, a dict `d`, and `u` and `v`, which may be anything.
pub const VARIABLES: &str = "from collections import u,v
s=input();t=input();i=int(s);j=int(t);n=len(s);x=float(s);y=float(t);p=s<t;q=s>t
a=[i,j]*n;d={i:j}\n";

#[track_caller]
pub fn block_shortens(rewrite: impl Rules, source: &str, expected: &str) {
    Check::of(&[rewrite]).becomes(
        &format!("{VARIABLES}{source}"),
        &format!("{VARIABLES}{expected}"),
    );
}

#[track_caller]
pub fn block_keeps(rewrite: impl Rules, source: &str) {
    block_shortens(rewrite, source, source);
}

/// For expressions, given with commas between them.
#[track_caller]
pub fn shortens(rewrite: impl Rules, source: &str, expected: &str) {
    block_shortens(
        rewrite,
        &format!("print({source})"),
        &format!("print({expected})"),
    );
}

#[track_caller]
pub fn keeps(rewrite: impl Rules, source: &str) {
    shortens(rewrite, source, source);
}

/// For an expression of which only the truth matters.
#[track_caller]
pub fn tests_as(rewrite: impl Rules, source: &str, expected: &str) {
    block_shortens(
        rewrite,
        &format!("if {source}:u()"),
        &format!("if {expected}:u()"),
    );
}
