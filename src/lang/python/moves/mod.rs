//! Each single place where a rule could fire, as an edit of the source as it is written.
//!
//! A rule edits a copy of the tree. The difference becomes edits of the text, which count only if
//! they parse back to that copy.

mod edits;
mod places;
#[cfg(test)]
mod tests;

use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};

use self::edits::{Editor, Edits};
use super::analysis::trace::Trace;
use super::driver::LAYOUT;
use super::rename::LETTERS;
use super::rules::{CLEANING, Cx, FINISHING, LATE, PASSES, Spot, local};
use super::syntax::ast::{
    Block, Ident, Use, VarId, intern, walk_exprs, walk_exprs_mut, walk_names_mut,
};
use super::syntax::parse;
use super::{Version, verify};
use crate::core::rule::{Move, Phase, RuleId};
use crate::core::shrink::{Gate, Options, Site};

/// A move that loses more bytes than this is not offered.
const MOST_LOST: isize = 4;

/// Sorted by place, with ties and small losses unless `options.only_gains`. A source that does
/// not parse has none.
pub fn moves(source: &str, version: Version, options: &Options, bold: bool) -> Vec<Move> {
    parse::with_stack(source.len(), || find(source, version, options, bold)).unwrap_or_default()
}

/// The one site that a pass may fire at, and those that it asked for.
#[derive(Default)]
struct Sites {
    open: Option<Site>,
    asked: Vec<Site>,
}

fn find(source: &str, version: Version, options: &Options, bold: bool) -> Option<Vec<Move>> {
    let sites = Mutex::new(Sites::default());
    let lock = || sites.lock().expect("no holder panics");
    let filter = |site| {
        let mut sites = lock();
        if !sites.asked.contains(&site) {
            sites.asked.push(site);
        }
        sites.open == Some(site)
    };
    let gate = Gate::filtered(bold, &filter);
    let mut module = parse::parse(source, version).ok()?;
    let mut cx = Cx::new(&mut module, version, options, &gate);
    if cx.facts.observed.sees_lines() {
        return None;
    }
    cx.enter(Phase::Finish);
    cx.infer_types(&mut module);
    let mut finder = Finder::new(source, &module, &cx)?;
    finder.layouts(&cx);
    finder.expressions(&cx);
    finder.statements(&cx);

    let size = cx.size.stmts(&module, 0).cast_signed();
    for &(_, pass) in [CLEANING, PASSES, LATE, FINISHING]
        .concat()
        .iter()
        .filter(|it| !it.0.bold)
    {
        let mut run = |open, cx: &mut Cx| {
            *lock() = Sites {
                open,
                asked: vec![],
            };
            let (mut changed, fired) = (module.clone(), cx.fired);
            pass(&mut changed, cx);
            if cx.fired != fired {
                cx.reflect(&mut module.clone());
                let gain = size - cx.size.stmts(&changed, 0).cast_signed();
                if let Some(site) = open.filter(|_| is_wanted(gain, cx)) {
                    finder.offer(site.rewrite, changed, cx);
                }
            }
            std::mem::take(&mut lock().asked)
        };
        for site in run(None, &mut cx) {
            run(Some(site), &mut cx);
        }
    }
    let mut moves = finder.moves;
    moves.sort_by_key(|it| it.edits[0].0.start);
    Some(moves)
}

fn is_wanted(gain: isize, cx: &Cx) -> bool {
    gain >= if cx.options.only_gains { 1 } else { -MOST_LOST }
}

struct Finder<'a> {
    source: &'a str,
    module: &'a Block,
    editor: Editor<'a>,
    /// The source's variables, and their names.
    variables: FxHashSet<VarId>,
    names: FxHashSet<Ident>,
    tried: FxHashSet<Edits>,
    moves: Vec<Move>,
}

impl<'a> Finder<'a> {
    fn new(source: &'a str, module: &'a Block, cx: &Cx) -> Option<Self> {
        let (variables, names) = cx.facts.vars().map(|(id, it)| (id, it.text)).unzip();
        Some(Self {
            source,
            module,
            editor: Editor::new(source, module, cx.version, cx.options.library)?,
            variables,
            names,
            tried: FxHashSet::default(),
            moves: Vec::new(),
        })
    }

    fn layouts(&mut self, cx: &Cx) {
        let mut found = Vec::new();
        self.editor.layouts(self.module, &mut found);
        for edits in found {
            if !cx.is_skipped(LAYOUT) && self.spell(&edits, self.module, cx) {
                self.keep(LAYOUT, edits);
            }
        }
    }

    fn expressions(&mut self, cx: &Cx) {
        let (module, mut index) = (self.module, 0);
        walk_exprs(module, &mut |expr, slot| {
            index += 1;
            if slot.usage == Use::Fixed || local::is_tall(expr) {
                return;
            }
            for rule in &cx.expr_rules {
                for mut offer in rule
                    .on_expr(expr, slot, cx)
                    .into_iter()
                    .filter(|it| it != expr)
                {
                    let [old, new] = [expr, &offer].map(|it| cx.size.expr(it, slot).cast_signed());
                    let Some(id) = is_wanted(old - new, cx)
                        .then(|| cx.vet(rule, expr, &offer, slot, false))
                        .flatten()
                    else {
                        continue;
                    };
                    let (mut changed, mut count) = (module.clone(), 0);
                    walk_exprs_mut(&mut changed, &mut |expr, _| {
                        count += 1;
                        if count == index {
                            *expr = offer.take();
                        }
                    });
                    self.offer(id, changed, cx);
                }
            }
        });
    }

    fn statements(&mut self, cx: &Cx) {
        let (module, mut index) = (self.module, 0);
        local::each_block(&mut module.clone(), &mut |block, spot| {
            index += 1;
            for start in 0..block.len() {
                let (before, rest) = block.split_at(start);
                let spot = Spot { before, ..spot };
                for rule in &cx.stmt_rules {
                    for mut edit in rule.on_stmts(rest, &spot, cx) {
                        let (old, after) = rest.split_at(edit.replaces);
                        let gain = spot.saving(old, &edit.with, after, cx);
                        let Some(id) = is_wanted(gain, cx)
                            .then(|| cx.vet_stmts(rule, old, &edit.with))
                            .flatten()
                        else {
                            continue;
                        };
                        let (mut changed, mut count) = (module.clone(), 0);
                        local::each_block(&mut changed, &mut |block, _| {
                            count += 1;
                            if count == index {
                                block.splice(start..start + edit.replaces, edit.with.drain(..));
                            }
                        });
                        self.offer(id, changed, cx);
                    }
                }
            }
        });
    }

    fn offer(&mut self, rule: RuleId, mut changed: Block, cx: &Cx) {
        cx.set_order.restore(&mut changed, &|| cx.fresh("item"));
        verify::tidy(&mut changed);
        // A new variable that takes over from an old one reads best with the old name.
        for reuses_names in [true, false] {
            let reused = self.name_new_variables(&mut changed, reuses_names, cx);
            let spell = |edits: &Edits| {
                edits.is_empty() || self.tried.contains(edits) || self.spell(edits, &changed, cx)
            };
            match self.editor.edits(self.module, &changed, spell) {
                Some(edits) => return self.keep(rule, edits),
                None if reused => {}
                None => return,
            }
        }
    }

    /// Says whether any kept a name that the source has.
    fn name_new_variables(&self, module: &mut Block, reuses_names: bool, cx: &Cx) -> bool {
        let letters = LETTERS.chars().map(String::from);
        let candidates = letters.chain((0..).map(|count| format!("v{count}")));
        let mut unused = candidates
            .filter(|text| !self.names.contains(&text[..]) && !cx.facts.is_reserved(text));
        // A variable that nothing binds comes from a star import, and must keep its name.
        let trace = Trace::of(module, &mut |_, _| {});
        let bound: FxHashSet<VarId> = (trace.occurrences.iter())
            .filter(|it| it.access.writes() && it.name.short)
            .map(|it| it.name.id)
            .collect();
        let (mut chosen, mut reused) = (FxHashMap::default(), false);
        walk_names_mut(module, &mut |name| {
            if !bound.contains(&name.id) || self.variables.contains(&name.id) {
                return;
            }
            if reuses_names && (name.text == "_" || self.names.contains(name.text)) {
                reused = true;
                return;
            }
            let next = || intern(&unused.next().expect("they never run out"));
            name.text = *chosen.entry(name.id).or_insert_with(next);
        });
        reused
    }

    /// Whether the edits make `wanted` of the source.
    fn spell(&self, edits: &Edits, wanted: &Block, cx: &Cx) -> bool {
        let code = Move {
            rule: LAYOUT,
            edits: edits.clone(),
        }
        .apply(self.source);
        verify::reparse(&code, wanted.clone(), cx.version, &cx.facts, false).is_some()
    }

    fn keep(&mut self, rule: RuleId, edits: Edits) {
        if !edits.is_empty() && self.tried.insert(edits.clone()) {
            self.moves.push(Move { rule, edits });
        }
    }
}
