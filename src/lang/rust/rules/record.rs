//! A rule's record, and the stages in which its parts run.

use crate::core::rule::{Phase, RuleId};
use crate::lang::rust::edit::{Context, Edit};
use crate::lang::rust::syntax::{Kind, Node};

/// An example is a program, or the body of a function of `n:i32,u:u8,b:bool,s:&str,v:Vec<u8>`.
pub type Rule = crate::core::rule::Rule<&'static [Finder]>;

type Examples = &'static [(&'static str, &'static str)];
type Propose = for<'t> fn(&Context<'t>, Node<'t>) -> Option<Edit>;

/// When edits are made, and what must vouch for them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Spells out shorthand, so that each use of a name is a token of its own.
    Open,
    /// Syntax and scopes show these to be safe, and the result is sure to compile.
    Tidy,
    /// Safe where the compiler makes the same MIR of the result.
    SameMir,
    /// Safe where the result compiles and every binding keeps its type.
    SameTypes,
    /// Bold: the result must only compile.
    Compiles,
    /// The same, but only offered as moves.
    Guess,
    /// As `Tidy`, but these would hide chances from the stages above.
    Join,
    /// As `SameTypes`, and as late as `Join`.
    JoinSameTypes,
    /// Shorthand, once the names are chosen.
    Close,
}

/// What the compiler must find for a candidate to be accepted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    SameMir,
    SameTypes,
    Compiles,
}

/// One way in which a rule shortens the nodes of some kinds.
pub struct Finder {
    pub stage: Stage,
    pub kinds: &'static [Kind],
    pub propose: Propose,
}

impl Stage {
    /// Those that work on marked names.
    pub const OF_MOVES: [Self; 7] = [
        Self::Tidy,
        Self::SameMir,
        Self::SameTypes,
        Self::Compiles,
        Self::Guess,
        Self::Join,
        Self::JoinSameTypes,
    ];

    pub fn proof(self) -> Option<Proof> {
        match self {
            Self::SameMir => Some(Proof::SameMir),
            Self::SameTypes | Self::JoinSameTypes => Some(Proof::SameTypes),
            Self::Compiles | Self::Guess => Some(Proof::Compiles),
            Self::Open | Self::Tidy | Self::Join | Self::Close => None,
        }
    }

    pub const fn on(self, kinds: &'static [Kind], propose: Propose) -> Finder {
        Finder {
            stage: self,
            kinds,
            propose,
        }
    }
}

pub const fn safe(
    name: &'static str,
    summary: &'static str,
    examples: Examples,
    finders: &'static [Finder],
) -> Rule {
    let phase = match finders.first() {
        Some(Finder {
            stage: Stage::Tidy | Stage::SameMir | Stage::SameTypes | Stage::Compiles | Stage::Guess,
            ..
        }) => Phase::Simplify,
        _ => Phase::Finish,
    };
    Rule {
        id: RuleId::safe(name),
        phase,
        summary,
        examples,
        action: finders,
    }
}

pub const fn bold(
    name: &'static str,
    summary: &'static str,
    examples: Examples,
    finders: &'static [Finder],
) -> Rule {
    Rule {
        id: RuleId::bold(name),
        ..safe(name, summary, examples, finders)
    }
}
