//! The records of the rules that the driver applies itself, to a file as a whole.

use super::record::{Rule, bold, safe};

pub const SPACING: Rule = safe(
    "spacing",
    "Drops comments, and space that parts no tokens; `in\"a\"` is written only before edition 2021.",
    &[("fn main() { /* Nothing. */ }", "fn main(){}")],
    &[],
);

pub const NAMES: Rule = safe(
    "names",
    "Gives the shortest free name to everything whose name the program cannot print.",
    &[(
        "fn main(){let total=num();show(total*total)}",
        "fn main(){let a=num();show(a*a)}",
    )],
    &[],
);

pub const MEMBER_NAMES: Rule = safe(
    "member-names",
    "Renames the program's own methods, and not those of `std` with the same names, if the MIR is \
     the same.",
    &[(
        r#"struct A;impl A{fn len(&self)->u8{1}}fn main(){print!("{}{}",A.len(),"".len())}"#,
        r#"struct A;impl A{fn a(&self)->u8{1}}fn main(){print!("{}{}",A.a(),"".len())}"#,
    )],
    &[],
);

pub const PATHS: Rule = safe(
    "paths",
    "Chooses the cheapest imports, globs and aliases, if the MIR is the same.",
    &[(
        "use std::collections::BTreeSet;fn main(){BTreeSet::from([1]);}",
        "fn main(){std::collections::BTreeSet::from([1]);}",
    )],
    &[],
);

pub const MACROS: Rule = safe(
    "macros",
    "Makes a macro of an expression that is repeated enough to pay for it, if the MIR is the same.",
    &[(
        "fn main(){[(1..9).rev().step_by(2).count(),(1..9).rev().step_by(2).count(),\
         (1..9).rev().step_by(2).count()];}",
        "fn main(){macro_rules!Z{()=>{(1..9).rev().step_by(2).count()}}[Z!(),Z!(),Z!()];}",
    )],
    &[],
);

pub const UNOBSERVED: Rule = bold(
    "unobserved",
    "Shrinks a program that could see its own drops, addresses, names or lines as if it could not; \
     wrong if it looks.",
    &[(
        "fn main(){let a=std::cell::Cell::new(1);let b=a.get();print!(\"{b}\")}",
        "fn main(){print!(\"{}\",std::cell::Cell::new(1).get())}",
    )],
    &[],
);

pub const RULES: &[Rule] = &[SPACING, NAMES, MEMBER_NAMES, PATHS, MACROS, UNOBSERVED];
