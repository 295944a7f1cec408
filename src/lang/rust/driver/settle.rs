//! Making all the edits of a stage at once, and taking back those that the compiler refuses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blame::{self, Fault, Net, Proof};
use super::focus::{self, Focus};
use super::{Driver, NAMES, SCREEN};
use crate::core::shrink::Site;
use crate::lang::rust::mir::Mir;
use crate::lang::rust::names::mark;
use crate::lang::rust::rounds::{Candidate, Setting, tasks};
use crate::lang::rust::rules::Stage;
use crate::lang::rust::syntax::{Tree, print};

/// An edit that errors have pointed at so often is not tried again.
const MAX_STRIKES: usize = 2;

impl Driver<'_> {
    pub(super) fn screen(&mut self, tree: &Tree) -> Result<Mir, Vec<Fault>> {
        self.budget = self.budget.saturating_sub(SCREEN);
        self.compile(tree)
    }

    fn compile(&self, tree: &Tree) -> Result<Mir, Vec<Fault>> {
        let compiler = self.compiler.ok_or_else(Vec::new)?;
        let (text, offsets) = print::print_with_offsets(&tree.tokens, tree.edition);
        match compiler.screen(&text) {
            Ok(mir) => Mir::read(&mir, &self.program.own_types).ok_or_else(Vec::new),
            Err(diagnostics) => Err(blame::errors(tree, &offsets, diagnostics)),
        }
    }

    /// What the compiler makes of `tree`, which is all or part of `trial`, if that gives the proof.
    fn prove(&mut self, trial: &Candidate, tree: &Tree, proof: Proof) -> Result<Mir, Vec<Fault>> {
        let work = |tree: &Tree| tree.tokens.len() + focus::SMALLEST;
        self.budget = self
            .budget
            .saturating_sub(SCREEN * work(tree) / work(&trial.tree));
        let after = self.compile(tree)?;
        let before = self.mir.as_ref().ok_or_else(Vec::new)?;
        let steps = &trial.steps[self.current.steps.len()..];
        let faults = blame::differences(tree, before, &after, steps, proof);
        if faults.is_empty() {
            Ok(after)
        } else {
            Err(faults)
        }
    }

    /// Goes on from `trial`, if the compiler gives the proof.
    pub(super) fn accept(&mut self, trial: &Candidate, proof: Proof) -> Result<(), Vec<Fault>> {
        self.mir = Some(self.prove(trial, &trial.tree, proof)?);
        self.current = trial.clone();
        self.checkpoint();
        Ok(())
    }

    /// The program with every edit of these stages that is not refused. `None` if there is none.
    fn trial(
        &self,
        stages: &[Stage],
        refused: &FxHashSet<Site>,
        doubts_tidy: bool,
    ) -> Option<Candidate> {
        let mut trial = self.current.clone();
        let mut rules = tasks(stages, true);
        if stages[0].proof() != Some(Proof::SameMir) {
            let groups = mark::renamable(&trial.tree, &self.program);
            trial.mark(NAMES, &groups, self.gate);
            rules.splice(..0, tasks(&[Stage::Tidy], doubts_tidy));
        }
        let setting = Setting {
            gate: self.gate,
            program: &self.program,
            bindings: &self.mir.as_ref()?.bindings,
            refused,
            is_screened: true,
        };
        trial.run(&rules, setting);
        (trial.steps.len() > self.current.steps.len()).then_some(trial)
    }

    /// Whether any edits were accepted, under the proof that the first stage needs. After `patience`
    /// failures in one item, more and more of its edits are taken back with the suspects.
    pub(super) fn settle(&mut self, stages: &[Stage], patience: usize, reserve: usize) -> bool {
        let proof = stages[0].proof().expect("a stage that needs the compiler");
        let struck_out = self.strikes.iter().filter(|(_, it)| **it >= MAX_STRIKES);
        let mut refused: FxHashSet<Site> = struck_out.map(|(site, _)| *site).collect();
        let mut failures: FxHashMap<Option<u32>, usize> = FxHashMap::default();
        let mut focus = Focus::default();
        self.read_program();
        while self.budget > reserve {
            let is_stuck = failures.values().any(|&count| count > patience);
            let Some(trial) = self.trial(stages, &refused, self.doubts_analysis || is_stuck) else {
                break;
            };
            let narrowed = focus.narrowed(&trial.tree);
            let in_part = narrowed
                .as_ref()
                .and_then(|it| Some((it, self.prove(&trial, it, proof).err()?)));
            let (tree, mut faults) = match in_part {
                Some(failure) => failure,
                None => match self.accept(&trial, proof) {
                    Ok(()) => {
                        self.settled.push(stages[0]);
                        return true;
                    }
                    Err(faults) => (&trial.tree, faults),
                },
            };
            focus = focus.after(tree, &faults);
            // A small program is not worth the compilations that each item's own count would take.
            let is_large = trial.tree.tokens.len() >= focus::SMALLEST;
            let item = |fault: &Fault| {
                let item = fault.items.first().filter(|_| is_large)?;
                Some(tree.tokens[item.end - 1].origin)
            };
            if self.budget <= reserve && is_large && !self.settled.contains(&stages[0]) {
                let why = "rustc still refused an edit here when the effort ran out, so a whole stage was dropped; raise --effort";
                self.cautions
                    .push((faults.iter().find_map(item).unwrap_or(0), why.to_owned()));
            }
            let screens_left = self.budget.saturating_sub(reserve) / SCREEN;
            let net = |item| {
                Net::after(
                    failures.get(&item).copied().unwrap_or(0),
                    patience,
                    screens_left,
                )
            };
            faults.iter_mut().for_each(|it| it.net = net(item(it)));
            let steps = &trial.steps[self.current.steps.len()..];
            let suspects = blame::suspects(tree, steps, &faults, net(None));
            self.doubts_analysis |= suspects.is_empty();
            for (at, is_pointed_at) in suspects {
                refused.insert(steps[at].site);
                // An error that names the very thing leaves no doubt.
                let weight = if steps[at].hints.len() > 1 {
                    MAX_STRIKES
                } else {
                    1
                };
                *self.strikes.entry(steps[at].site).or_default() +=
                    weight * usize::from(is_pointed_at);
            }
            let mut items: FxHashSet<Option<u32>> = faults.iter().map(item).collect();
            items.extend(faults.is_empty().then_some(None));
            items
                .into_iter()
                .for_each(|it| *failures.entry(it).or_default() += 1);
        }
        false
    }
}
