//! The order of the stages, and how the compiler's time is spent among them.

pub mod blame;
mod focus;
mod members;
mod settle;

use self::blame::Proof;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::rust::Compiler;
use crate::lang::rust::analysis::Program;
use crate::lang::rust::analysis::types::Bindings;

use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Options, Shrunk, Site};
use crate::core::source::SourceError;
use crate::lang::rust::edit::Context;
use crate::lang::rust::imports::{self, Freedom};
use crate::lang::rust::mir::Mir;
use crate::lang::rust::names::{choose, mark};
use crate::lang::rust::rounds::{Candidate, Setting, tasks};
use crate::lang::rust::rules::{Stage, whole_file};
use crate::lang::rust::syntax::{Tree, print};
use crate::lang::rust::{pretty, repeats};

/// Without it the file stays as it is. A search that bisects sites takes them in order of name,
/// and this must come first, or it would be blamed for whatever failed before it.
const ALL: RuleId = RuleId::safe("all-rewrites");
const SPACING: RuleId = whole_file::SPACING.id;
const NAMES: RuleId = whole_file::NAMES.id;
const PATHS: RuleId = whole_file::PATHS.id;
const MACROS: RuleId = whole_file::MACROS.id;
const UNOBSERVED: RuleId = whole_file::UNOBSERVED.id;
const MEMBER_NAMES: RuleId = whole_file::MEMBER_NAMES.id;

/// One compilation of the whole program, which costs about a third of a build.
const SCREEN: usize = 100;
/// The compiler's time at effort 1.
const BUDGET: usize = 26 * SCREEN;
/// What is kept back for the last stages.
const RESERVE: usize = 5 * SCREEN;
/// Besides the first.
const MAX_MACROS: u32 = 8;

struct Driver<'a> {
    current: Candidate,
    options: &'a Options,
    gate: &'a Gate<'a>,
    program: Program,
    /// Cases vouch that the program does not look at itself.
    is_trusted: bool,
    cautions: Vec<(u32, String)>,
    compiler: Option<&'a dyn Compiler>,
    /// What the compiler made of `current`.
    mir: Option<Mir>,
    budget: usize,
    doubts_analysis: bool,
    /// The stages whose edits the compiler has accepted.
    settled: Vec<Stage>,
    strikes: FxHashMap<Site, usize>,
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
    let is_spaced = !gate.admits(SPACING, 0);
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
        budget: match options.effort {
            0 => BUDGET / 2,
            effort => BUDGET.saturating_mul(effort as usize),
        },
        settled: Vec::new(),
        strikes: FxHashMap::default(),
    };
    driver.checkpoint();
    driver.run();
    driver.checkpoint();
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
    if is_spaced {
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

        self.compiler = self
            .compiler
            .filter(|_| self.program.hides_code().is_none());
        self.mir = self.screen(&self.current.tree.clone()).ok();
        if let (None, Some(untidy)) = (&self.mir, untidy) {
            // Analysis was wrong somewhere, so the compiler must vouch for everything.
            self.mir = self.screen(&untidy.tree).ok();
            if self.mir.is_some() {
                (self.current, self.doubts_analysis) = (untidy, true);
            }
        }
        if self.mir.is_none() {
            self.note_cautions();
        }
        let tidy = self.mir.is_some().then(|| self.current.clone());
        let mut best = tidy.map(|tidy| {
            self.run_with_compiler();
            self.note_cautions();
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
        if self.gate.is_bold() {
            self.budget = self.budget.saturating_add(self.budget / 2);
        }
        while self.budget > RESERVE {
            let strikes = |driver: &Self| driver.strikes.values().sum::<usize>();
            let struck = strikes(self);
            let mut has_changed = self.settle(&[Stage::SameMir], patience, RESERVE);
            has_changed |= self.settle(&[Stage::SameTypes], patience, RESERVE);
            if self.gate.is_bold() && self.settle(&[Stage::Compiles], patience, RESERVE) {
                // What the old types stood in the way of may now work.
                self.strikes.retain(|site, _| site.rewrite.bold);
            } else if !has_changed && struck == strikes(self) {
                break;
            }
            patience = patience.div_ceil(2).max(2);
        }
        self.settle(&[Stage::JoinSameTypes, Stage::Join], 0, 2 * SCREEN);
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
        self.checkpoint();
    }

    fn checkpoint(&self) {
        let Tree {
            tokens, edition, ..
        } = &self.current.tree;
        self.gate
            .checkpoint(|| print::print(tokens, *edition).into());
    }

    fn note_cautions(&mut self) {
        let (tree, program, unknown) = (&self.current.tree, &self.program, Bindings::default());
        self.cautions.extend(program.cautions.clone());
        let cx = Context::new(
            tree,
            program,
            self.mir.as_ref().map_or(&unknown, |it| &it.bindings),
            false,
        );
        if let Some((place, why)) = cx.unseen_calls().filter(|_| program.is_quiet) {
            let why = format!("{why}, so nothing moves");
            self.cautions.push((place.tokens()[0].origin, why));
        }
        self.cautions
            .extend(program.hides_code().map(|(origin, word)| {
                let why = "hides code from rustc, so only rules that need no compiler apply";
                (origin, format!("`{word}` {why}"))
            }));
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
}
