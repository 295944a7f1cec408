//! The order of the stages, and how the compiler's time is spent among them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Compiler;
use super::analysis::Program;
use super::analysis::types::Bindings;
use super::blame::{self, Fault, Net, Proof};
use super::edit::Context;
use super::imports::{self, Freedom};
use super::mir::Mir;
use super::names::{choose, mark};
use super::rounds::{Candidate, Setting, tasks};
use super::rules::{Stage, whole_file};
use super::syntax::{Tree, print};
use super::{pretty, repeats};
use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Options, Shrunk, Site};
use crate::core::source::SourceError;

/// Without it the file stays as it is. A search that bisects sites takes them in order of name,
/// and this must come first, or it would be blamed for whatever failed before it.
const ALL: RuleId = RuleId::safe("all-rewrites");
const SPACING: RuleId = whole_file::SPACING.id;
const NAMES: RuleId = whole_file::NAMES.id;
const PATHS: RuleId = whole_file::PATHS.id;
const MACROS: RuleId = whole_file::MACROS.id;
const UNOBSERVED: RuleId = whole_file::UNOBSERVED.id;
const MEMBER_NAMES: RuleId = whole_file::MEMBER_NAMES.id;

/// Compilations at effort 1. Each costs about a third of a build.
const SCREENS: usize = 26;
/// Those that are kept back for the last stages.
const RESERVE: usize = 5;
/// Besides the first.
const MAX_MACROS: u32 = 8;
/// An edit that errors have pointed at so often is not tried again.
const MAX_STRIKES: u8 = 2;

struct Driver<'a> {
    current: Candidate,
    options: &'a Options,
    gate: &'a Gate<'a>,
    program: Program,
    /// Cases vouch that the program does not look at itself.
    is_trusted: bool,
    cautions: Vec<(u32, String)>,
    compiler: Option<&'a dyn Compiler>,
    /// What the compiler made of the current.
    mir: Option<Mir>,
    screens_left: usize,
    doubts_analysis: bool,
    strikes: FxHashMap<Site, u8>,
}

/// With no savings if the program must stay as it is.
pub fn shrink<'a>(
    tree: Tree,
    text: &str,
    size: usize,
    options: &'a Options,
    gate: &'a Gate<'a>,
    compiler: Option<&'a dyn Compiler>,
) -> Shrunk {
    let mut program = Program::of(&tree, options, false);
    let trusted = Program::of(&tree, options, true);
    let is_trusted = program.cautions.len() > trusted.cautions.len() && gate.admits(UNOBSERVED, 0);
    if is_trusted {
        program = trusted;
    }
    let placed = |cautions: &[(u32, String)]| {
        let at =
            |(origin, why): &(u32, String)| SourceError::at(text.as_bytes(), *origin as usize, why);
        cautions.iter().map(at).collect()
    };
    if program.reads_positions || !gate.admits(ALL, 0) {
        let cautions = placed(&program.cautions);
        return Shrunk {
            cautions,
            ..Shrunk::default()
        };
    }
    let edition = tree.edition;
    let bare = print::print(&tree.tokens, edition);
    let mut driver = Driver {
        current: Candidate::new(tree),
        options,
        gate,
        compiler: compiler.filter(|_| !program.uses_other_code),
        program,
        is_trusted,
        cautions: Vec::new(),
        mir: None,
        doubts_analysis: false,
        screens_left: if options.effort == 0 {
            SCREENS / 2
        } else {
            SCREENS.saturating_mul(options.effort as usize)
        },
        strikes: FxHashMap::default(),
    };
    driver.run();
    let current = driver.current;
    let code = print::print(&current.tree.tokens, edition);
    let score = |text: &str| options.score.of(text.as_bytes()) as isize;
    let mut shrunk = Shrunk::unchanged(bare.as_bytes());
    shrunk.credit(SPACING, size as isize - score(&bare));
    if score(&code) < score(&bare) {
        current
            .steps
            .iter()
            .for_each(|step| shrunk.credit(step.site.rewrite, step.gain));
        // Steps count every name as one letter.
        let credited: isize = current.steps.iter().map(|step| step.gain).sum();
        shrunk.credit(NAMES, score(&bare) - score(&code) - credited);
        shrunk.code = code.into_bytes();
    }
    if !gate.admits(SPACING, 0) {
        let laid_out = pretty::layout(&current.tree);
        shrunk.credit(
            SPACING,
            options.score.of(&shrunk.code) as isize - score(&laid_out),
        );
        shrunk.code = laid_out.into_bytes();
    }
    shrunk
        .savings
        .retain(|(rewrite, saved)| *saved != 0 || rewrite.bold);
    shrunk.cautions = placed(&driver.cautions);
    shrunk
}

impl Driver<'_> {
    fn run(&mut self) {
        self.apply(Stage::Open);
        self.mark_names();
        let untidy = self.compiler.map(|_| self.current.clone());
        self.apply(Stage::Tidy);
        // What has gone may have been all that held some names fixed.
        if self.mark_names() {
            self.apply(Stage::Tidy);
        }

        self.cautions = self.program.cautions.clone();
        if let Some((origin, word)) = self.program.hides_code() {
            self.compiler = None;
            let why = format!(
                "`{word}` hides code from rustc, so only rules that need no compiler apply"
            );
            self.cautions.push((origin, why));
        }
        self.mir = self.screen(&self.current.tree.clone()).ok();
        if let (None, Some(untidy)) = (&self.mir, untidy) {
            // Analysis was wrong somewhere, so the compiler must vouch for everything.
            self.mir = self.screen(&untidy.tree).ok();
            if self.mir.is_some() {
                (self.current, self.doubts_analysis) = (untidy, true);
            }
        }
        let tidy = self.mir.is_some().then(|| self.current.clone());
        let mut best = tidy.map(|tidy| {
            self.run_with_compiler();
            self.finish();
            std::mem::replace(&mut self.current, tidy)
        });
        // Some edits only open the way for others, so the compiler's help can end in a loss.
        self.read_program();
        self.apply(Stage::Join);
        self.finish();
        let size = |current: &Candidate| print::size(&current.tree.tokens, current.tree.edition);
        if let Some(best) = best.take_if(|best| size(best) <= size(&self.current)) {
            self.current = best;
        }
        self.name_repeats();
    }

    /// Its compilations are beyond the budget, since it is seldom that any macro pays.
    fn name_repeats(&mut self) {
        for round in 0..=self.options.effort.min(MAX_MACROS) {
            let edit = self
                .mir
                .as_ref()
                .and_then(|_| repeats::best_macro(&self.current.tree));
            let mut trial = self.current.clone();
            if !edit.is_some_and(|edit| trial.make(MACROS, round.into(), &edit, self.gate)) {
                break;
            }
            if round == 0 {
                self.mir = self.screen(&self.current.tree.clone()).ok();
            }
            if self.accept(&trial, Proof::SameMir).is_err() {
                break;
            }
        }
    }

    fn finish(&mut self) {
        let unknown = Bindings::default();
        let types = self.mir.as_ref().map_or(&unknown, |mir| &mir.bindings);
        let tokens = choose::choose(&self.current.tree, types);
        self.current.tree.respell(tokens);
        self.apply(Stage::Close);
    }

    fn run_with_compiler(&mut self) {
        self.mark_members();
        let mut patience = 4 * self.options.effort.max(1) as usize;
        while self.screens_left > RESERVE {
            let struck: u8 = self
                .strikes
                .values()
                .fold(0, |sum, strikes| sum.wrapping_add(*strikes));
            let mut has_changed = self.settle(&[Stage::SameMir], Proof::SameMir, patience, RESERVE);
            has_changed |= self.settle(&[Stage::SameTypes], Proof::SameTypes, patience, RESERVE);
            if !has_changed
                && struck
                    == self
                        .strikes
                        .values()
                        .fold(0, |sum: u8, strikes| sum.wrapping_add(*strikes))
            {
                break;
            }
            patience = patience.div_ceil(2).max(2);
        }
        self.settle(&[Stage::Join, Stage::JoinSameTypes], Proof::SameTypes, 0, 2);
        self.rewrite_imports();
    }

    fn rewrite_imports(&mut self) {
        let mut refused = Vec::new();
        for freedom in [Freedom::Globs, Freedom::NoNewGlobs, Freedom::KeepImports] {
            let (tree, bindings) = (&self.current.tree, Bindings::default());
            let edit =
                imports::rewrite(&Context::new(tree, &self.program, &bindings, true), freedom);
            let Some(edit) = edit.filter(|edit| edit.gain(tree) > 0) else {
                break;
            };
            let mut trial = self.current.clone();
            if !trial.make(PATHS, 0, &edit, self.gate) {
                break;
            }
            let text = print::print(&trial.tree.tokens, trial.tree.edition);
            if !refused.contains(&text) && self.accept(&trial, Proof::SameMir).is_ok() {
                break;
            }
            refused.push(text);
        }
    }

    /// Runs rules that need no compiler.
    fn apply(&mut self, stage: Stage) {
        let setting = Setting {
            gate: self.gate,
            program: &self.program,
            bindings: &Bindings::default(),
            refused: &FxHashSet::default(),
            is_screened: false,
        };
        self.current.run(&tasks(&[stage], false), setting);
    }

    fn read_program(&mut self) {
        self.program = Program::of(&self.current.tree, self.options, self.is_trusted);
    }

    fn mark_names(&mut self) -> bool {
        self.read_program();
        let groups = mark::renamable(&self.current.tree, &self.program);
        self.current.mark(NAMES, &groups, self.gate);
        !groups.is_empty()
    }

    fn screen(&mut self, tree: &Tree) -> Result<Mir, Vec<Fault>> {
        let compiler = self.compiler.ok_or_else(Vec::new)?;
        self.screens_left = self.screens_left.saturating_sub(1);
        let (text, offsets) = print::print_with_offsets(&tree.tokens, tree.edition);
        match compiler.screen(&text) {
            Ok(mir) => Mir::read(&mir, &self.program.own_types).ok_or_else(Vec::new),
            Err(diagnostics) => Err(blame::errors(tree, &offsets, diagnostics)),
        }
    }

    /// Takes `trial` as the current, if the compiler gives the proof.
    fn accept(&mut self, trial: &Candidate, proof: Proof) -> Result<(), Vec<Fault>> {
        let after = self.screen(&trial.tree)?;
        let before = self.mir.as_ref().ok_or_else(Vec::new)?;
        let steps = &trial.steps[self.current.steps.len()..];
        let faults = blame::differences(&trial.tree, before, &after, steps, proof);
        if !faults.is_empty() {
            return Err(faults);
        }
        self.current = trial.clone();
        self.mir = Some(after);
        Ok(())
    }

    /// Makes all the edits of a stage at once, and takes back those that the compiler's answer
    /// points at until it accepts the rest. After `patience` failures, more and more go with them.
    fn settle(&mut self, stages: &[Stage], proof: Proof, patience: usize, reserve: usize) -> bool {
        let tidy = if proof == Proof::SameTypes {
            &[Stage::Tidy][..]
        } else {
            &[]
        };
        let struck_out = self
            .strikes
            .iter()
            .filter(|(_, strikes)| **strikes >= MAX_STRIKES);
        let mut refused: FxHashSet<Site> = struck_out.map(|(site, _)| *site).collect();
        self.read_program();
        for failures in 0.. {
            let Some(mir) = self.mir.as_ref().filter(|_| self.screens_left > reserve) else {
                break;
            };
            let mut trial = self.current.clone();
            if proof == Proof::SameTypes {
                trial.mark(
                    NAMES,
                    &mark::renamable(&trial.tree, &self.program),
                    self.gate,
                );
            }
            let doubts_analysis = self.doubts_analysis || failures > patience;
            let rules = [tasks(tidy, doubts_analysis), tasks(stages, true)].concat();
            trial.run(
                &rules,
                Setting {
                    gate: self.gate,
                    program: &self.program,
                    bindings: &mir.bindings,
                    refused: &refused,
                    is_screened: true,
                },
            );
            let steps = &trial.steps[self.current.steps.len()..];
            if steps.is_empty() {
                break;
            }
            let Err(faults) = self.accept(&trial, proof) else {
                return true;
            };
            let net = match self.screens_left.saturating_sub(reserve) {
                0..=1 => Net::Item,
                _ if failures >= patience + 2 => Net::Item,
                2 => Net::Rewrite,
                _ if failures >= patience => Net::Rewrite,
                _ => Net::Edit,
            };
            let mut suspects = blame::suspects(&trial.tree, steps, &faults, net);
            self.doubts_analysis |= suspects.is_empty();
            suspects.sort_unstable();
            suspects.dedup();
            for (at, is_pointed_at) in suspects {
                refused.insert(steps[at].site);
                // An error that names the very thing leaves no doubt.
                let weight = if steps[at].hints.len() > 1 {
                    MAX_STRIKES
                } else {
                    1
                };
                *self.strikes.entry(steps[at].site).or_default() +=
                    weight * u8::from(is_pointed_at);
            }
        }
        false
    }

    /// Renames our methods wherever their names are used, and gives the old name back to each
    /// use that the compiler then refuses: those are calls of `std`'s methods.
    fn mark_members(&mut self) {
        let mut groups = mark::members(&self.current.tree, &self.program);
        for _ in 0..self.screens_left / 4 {
            if groups.is_empty() {
                break;
            }
            let mut trial = self.current.clone();
            trial.mark(MEMBER_NAMES, &groups, self.gate);
            let Err(faults) = self.accept(&trial, Proof::SameMir) else {
                break;
            };
            let count = |groups: &[Vec<usize>]| groups.iter().map(Vec::len).sum::<usize>();
            let before = count(&groups);
            let is_pointed_at = |at: usize| {
                faults.iter().any(|fault| {
                    !fault.text.is_empty()
                        && fault
                            .places
                            .first()
                            .is_some_and(|place| place.end == at + 1 && place.len() < 8)
                })
            };
            for group in &mut groups {
                let definition = group[0];
                group.retain(|&at| at == definition || !is_pointed_at(at));
            }
            if count(&groups) == before {
                let is_near = |at: &usize| {
                    faults
                        .iter()
                        .flat_map(|fault| &fault.items)
                        .any(|item| item.contains(at))
                };
                let is_named = |at: usize| {
                    faults.iter().any(|fault| {
                        fault
                            .text
                            .contains(&format!("{}`", self.current.tree.tokens[at].name()))
                    })
                };
                let any_named = groups.iter().any(|group| is_named(group[0]));
                groups.retain(|group| {
                    if any_named {
                        !is_named(group[0])
                    } else {
                        !group.iter().any(is_near)
                    }
                });
            }
            if count(&groups) == before {
                break;
            }
        }
    }
}
