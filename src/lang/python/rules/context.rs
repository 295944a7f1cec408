//! What every rewrite is given: the options, the facts about the program, and the gate.

use std::cell::Cell;
use std::rc::Rc;

use super::Rule;
use super::record::Finder;
use crate::core::rule::{Phase, RuleId};
use crate::core::shrink::{Gate, Options, Shrunk};
use crate::lang::python::Version;
use crate::lang::python::analysis::types::{Sightings, Types};
use crate::lang::python::analysis::{Facts, Var};
use crate::lang::python::set_order::SetOrder;
use crate::lang::python::syntax::ast::{Block, Ident, Name, VarId};
use crate::lang::python::syntax::print::Sizer;

pub struct Cx<'a> {
    pub version: Version,
    pub options: &'a Options,
    pub size: Sizer,
    pub facts: Facts,
    /// As of the start of the walk of the local rules.
    pub types: Types,
    /// The variables of the source that runs have shown something of.
    seen: Sightings,
    phase: Phase,
    /// The local rules that may fire in this phase.
    pub expr_rules: Vec<&'static Rule>,
    pub stmt_rules: Vec<&'static Rule>,
    /// The search is trying how the program fares without these.
    pub omitted: &'a [RuleId],
    /// Effort 0 on a large program: one round, with no types and no idioms.
    pub hurried: bool,
    pub gate: &'a Gate<'a>,
    /// How many times a rewrite has been let through.
    pub fired: usize,
    /// The value of `fired` when the facts were gathered.
    refreshed: usize,
    next_id: Cell<u32>,
    pub ledger: Shrunk,
    /// The input has an f-string that only Python 3.12 can spell.
    pub needs_pep_701: bool,
    pub set_order: SetOrder,
}

impl<'a> Cx<'a> {
    /// Resolves the names of a freshly parsed module.
    pub fn new(
        module: &mut Block,
        version: Version,
        options: &'a Options,
        gate: &'a Gate<'a>,
    ) -> Self {
        let (facts, ids) = Facts::resolving(module, version, options);
        let mut cx = Self {
            version,
            options,
            size: Sizer {
                version,
                score: options.score,
            },
            facts,
            types: Types::default(),
            seen: Sightings::default(),
            phase: Phase::Clean,
            expr_rules: Vec::new(),
            stmt_rules: Vec::new(),
            omitted: &[],
            hurried: false,
            gate,
            fired: 0,
            refreshed: 0,
            next_id: Cell::new(ids),
            ledger: Shrunk::default(),
            needs_pep_701: false,
            set_order: SetOrder::of(module),
        };
        cx.reflect(module);
        let seen = |(id, variable): (_, &Var)| {
            Some((id, Rc::new(options.observed.get(variable.text)?.clone())))
        };
        cx.seen = cx.facts.vars().filter_map(seen).collect();
        cx
    }

    /// Ask only when the rewrite is otherwise ready to fire.
    pub fn admits(&mut self, rewrite: RuleId, place: impl Into<u64>) -> bool {
        let admitted = !self.omitted.contains(&rewrite)
            && !self.is_skipped(rewrite)
            && self.gate.admits(rewrite, place.into());
        self.fired += usize::from(admitted);
        admitted
    }

    pub fn is_skipped(&self, rule: RuleId) -> bool {
        self.options.skipped.iter().any(|name| name == rule.name)
    }

    /// Chooses the local rules: those of this phase and the earlier ones.
    pub fn enter(&mut self, phase: Phase) {
        let count = if self.hurried {
            super::records::RULES.len()
        } else {
            usize::MAX
        };
        let usable = super::all().take(count).filter(|rule| {
            rule.phase <= phase
                && (self.gate.is_bold() || !rule.id.bold)
                && rule.is_local()
                && !self.is_skipped(rule.id)
        });
        (self.expr_rules, self.stmt_rules) =
            usable.partition(|rule| !matches!(rule.action.finder, Finder::Stmt(_)));
        self.phase = phase;
    }

    /// The other rules are done, so an idiom may now hide structure from them.
    pub fn is_finishing(&self) -> bool {
        self.phase == Phase::Finish
    }

    pub fn infer_types(&mut self, module: &mut Block) {
        if !self.hurried {
            self.types = Types::infer(module, &self.facts, self.options, &self.seen);
        }
    }

    /// A new variable. Its text is seen only in tests.
    pub fn fresh(&self, text: Ident) -> Name {
        let id = VarId(self.next_id.replace(self.next_id.get() + 1));
        Name {
            id,
            short: true,
            ..Name::plain(text)
        }
    }

    /// Brings the facts up to date, if a rewrite has fired since they were gathered.
    pub fn refresh(&mut self, module: &mut Block) {
        if self.refreshed != self.fired {
            self.refreshed = self.fired;
            self.facts.refresh(module);
        }
    }

    /// Also finds again what the program can see of itself, after code that looked has gone.
    pub fn reflect(&mut self, module: &mut Block) {
        self.refreshed = self.fired;
        self.facts.reflect(module, self.options);
    }
}
