//! Runs the rewrites until none fires, names the variables, and checks the result.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::analysis::Doubt;
use super::rename::Renaming;
use super::rules::{CLEANING, Cx, FINISHING, GREEDY, LATE, OPENING, PASSES, Pass, local};
use super::syntax::ast::Block;
use super::syntax::print::{Style, print};
use super::{Version, verify};
use crate::core::rule::{Phase, RuleId};
use crate::core::shrink::{Gate, Options, Shrunk};

pub const LAYOUT: RuleId = RuleId::safe("layout");
pub const RENAME: RuleId = RuleId::safe("rename");

/// Above this size, effort 0 makes one round only.
const SMALL: usize = 4096;
/// Up to this size of result, effort 1 tries leaving out the greedy rewrites.
const SEARCHED: usize = 1024;

/// Shrinks a freshly parsed module, or gives up if no result passes the check.
///
/// `original` is the size of its source. `doubt` is given what made the shrinker stand back most.
pub fn shrink(
    module: &Block,
    original: usize,
    version: Version,
    options: &Options,
    gate: &Gate,
    doubt: &OnceCell<Option<Doubt>>,
) -> Option<Shrunk> {
    let attempt =
        |omitted: &[RuleId]| attempt(module, original, version, options, gate, omitted, doubt);
    let size = |shrunk: &Shrunk| options.score.of(&shrunk.code);
    let mut best = attempt(&[])?;
    let is_worth_omitting = |rewrite: &RuleId| match options.effort {
        0 => false,
        1 => size(&best) <= SEARCHED && GREEDY.contains(rewrite),
        _ => ![LAYOUT, RENAME].contains(rewrite),
    };
    let used: Vec<RuleId> = best
        .savings
        .iter()
        .map(|(rewrite, _)| *rewrite)
        .filter(is_worth_omitting)
        .collect();
    let mut omitted = Vec::new();
    for rewrite in used {
        omitted.push(rewrite);
        match attempt(&omitted).filter(|other| size(other) < size(&best)) {
            Some(shorter) => best = shorter,
            None => _ = omitted.pop(),
        }
    }
    Some(best)
}

fn attempt(
    module: &Block,
    original: usize,
    version: Version,
    options: &Options,
    gate: &Gate,
    omitted: &[RuleId],
    doubt: &OnceCell<Option<Doubt>>,
) -> Option<Shrunk> {
    [false, true].into_iter().find_map(|careful| {
        let mut module = module.clone();
        let written = if measures_savings(options) {
            options
                .score
                .of(print(&module, version, Style::default()).as_bytes())
        } else {
            original
        };
        let mut cx = Cx::new(&mut module, version, options, gate);
        cx.omitted = omitted;
        cx.ledger.surely_compiles = options.is_quick()
            && cx.facts.stdlib.is_known
            && verify::compiles(&module, &cx.facts.trace);
        cx.ledger
            .credit(LAYOUT, original.cast_signed() - written.cast_signed());
        cx.ledger.credit(RENAME, 0);
        let went_on = rewrite(&mut module, &mut cx, careful);
        doubt.get_or_init(|| cx.facts.observed.gravest_doubt(options.library, went_on));
        if !went_on {
            return None;
        }
        let code = finish(module, &mut cx)?;
        let mut shrunk = cx.ledger;
        let saved = original.cast_signed() - options.score.of(code.as_bytes()).cast_signed();
        shrunk.credit(RENAME, saved - credited(&shrunk));
        shrunk
            .savings
            .retain(|(rewrite, saved)| *saved != 0 || rewrite.bold);
        shrunk.code = code.into_bytes();
        Some(shrunk)
    })
}

/// A search leaves out in turn the rewrites that saved something.
fn measures_savings(options: &Options) -> bool {
    options.effort > 0 || !options.unexplained
}

fn credited(ledger: &Shrunk) -> isize {
    ledger.savings.iter().map(|(_, saved)| saved).sum()
}

/// The code, if it passes the check.
fn finish(mut module: Block, cx: &mut Cx) -> Option<String> {
    cx.set_order.restore(&mut module, &|| cx.fresh("item"));
    verify::tidy(&mut module);
    cx.facts.refresh(&mut module);
    if cx.admits(RENAME, 0u32) {
        // Each name is a site too, so that one which a test needs does not keep all the others.
        let mut kept: Vec<_> = cx
            .facts
            .vars()
            .filter(|(_, var)| !var.pinned)
            .map(|(_, var)| var.text)
            .collect();
        kept.retain(|name| {
            cx.options.keeps_letters && name.len() == 1 && *name != "_"
                || !cx.admits(RENAME, FxBuildHasher.hash_one(name) | 1)
        });
        let renaming = Renaming::of(&module, &cx.facts, cx.version, cx.options, &kept);
        renaming.apply(&mut module, &renaming.shortest(cx.options.score));
    }
    // A warning would reach the standard error of every program that imports a library.
    let style = Style {
        spaced_numbers: cx.options.library || cx.options.no_warnings,
        ..Style::default()
    };
    let code = print(&module, cx.version, style);
    // Only input that needs Python 3.12 has an f-string that the target cannot spell.
    let needed = if cx.needs_pep_701 {
        cx.version.max(Version(12))
    } else {
        cx.version
    };
    let vets = cx.ledger.surely_compiles && needed == cx.version;
    let vetted = verify::reparse(&code, module, needed, &cx.facts, vets)?;
    (cx.ledger.surely_compiles, cx.ledger.surely_portable) = (vetted.compiles, vetted.is_portable);
    Some(code)
}

/// The program in the middle of the work. Nothing is checked.
fn snapshot(mut module: Block, cx: &Cx) -> Vec<u8> {
    cx.set_order.restore(&mut module, &|| cx.fresh("item"));
    verify::tidy(&mut module);
    let mut facts = cx.facts.blank();
    facts.reflect(&mut module, cx.options);
    let renaming = Renaming::of(&module, &facts, cx.version, cx.options, &[]);
    renaming.apply(&mut module, &renaming.shortest(cx.options.score));
    print(&module, cx.version, Style::default()).into_bytes()
}

/// If `careful`, each step is checked, and undone if it fails.
///
/// Gives `false` if the program may see its own lines, so that no tree is of any use.
pub fn rewrite(module: &mut Block, cx: &mut Cx, careful: bool) -> bool {
    let size = measures_savings(cx.options).then(|| cx.size.stmts(module, 0));
    cx.needs_pep_701 = !cx.size.can_spell(module);
    let mut run = Run {
        module,
        cx,
        careful,
        size,
    };
    run.passes(OPENING);
    if run.cx.facts.observed.sees_lines() {
        return false;
    }
    run.passes(CLEANING);
    run.cx.hurried = run.cx.options.effort == 0
        && run.size.unwrap_or_else(|| run.cx.size.stmts(run.module, 0)) > SMALL;
    run.cx.enter(Phase::Simplify);
    if run.cx.hurried {
        // Little can be inlined in a library.
        run.passes(if run.cx.options.library { &[] } else { PASSES });
        run.rounds(1, &[]);
        run.passes(FINISHING);
        return true;
    }
    let rounds = if run.cx.options.effort == 0 { 6 } else { 16 };
    run.rounds(rounds, PASSES);
    run.cx.enter(Phase::Finish);
    run.passes(LATE);
    run.rounds(rounds, &[]);
    if run.passes(FINISHING) {
        run.rounds(2, &[]);
    }
    true
}

struct Run<'a, 'b> {
    module: &'a mut Block,
    cx: &'a mut Cx<'b>,
    careful: bool,
    /// Kept only if savings are measured.
    size: Option<usize>,
}

impl Run<'_, '_> {
    fn rounds(&mut self, rounds: usize, passes: &[(RuleId, Pass)]) {
        for _ in 0..rounds {
            if !(self.passes(passes) | self.step(LAYOUT, local::run)) {
                break;
            }
        }
    }

    fn passes(&mut self, passes: &[(RuleId, Pass)]) -> bool {
        passes.iter().fold(false, |fired, &(rewrite, pass)| {
            self.step(rewrite, pass) | fired
        })
    }

    /// Runs a pass and credits what it has not credited itself. Returns whether it fired.
    fn step(&mut self, rewrite: RuleId, pass: Pass) -> bool {
        let Self { module, cx, .. } = self;
        cx.refresh(module);
        let backup = self.careful.then(|| (module.clone(), cx.ledger.clone()));
        let (fired, before) = (cx.fired, credited(&cx.ledger));
        pass(module, cx);
        if cx.fired == fired {
            return false;
        }
        if let Some(backup) = backup
            && finish(module.clone(), cx).is_none()
        {
            (**module, cx.ledger) = backup;
            cx.reflect(module);
            return false;
        }
        cx.gate.checkpoint(|| snapshot(module.clone(), cx));
        let mut uncredited = 0;
        if let Some(size) = &mut self.size {
            let old = std::mem::replace(size, cx.size.stmts(module, 0));
            uncredited = old.cast_signed() - size.cast_signed() - (credited(&cx.ledger) - before);
        }
        cx.ledger.credit(rewrite, uncredited);
        true
    }
}
