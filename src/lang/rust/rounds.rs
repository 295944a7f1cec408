//! A program on its way to being short, and the rounds of rules that take it there.

use rustc_hash::FxHashSet;

use super::analysis::Program;
use super::analysis::types::Bindings;
use super::edit::{Context, Edit, apply};
use super::rules::{self, Finder, Stage};
use super::syntax::{Node, Tree};
use crate::core::rule::RuleId;
use crate::core::shrink::{Gate, Site};

/// Nested edits take a round each, so this bounds the work on very deep code.
const MAX_ROUNDS: usize = 64;

/// An edit that has been made.
#[derive(Clone)]
pub struct Step {
    pub site: Site,
    pub gain: isize,
    /// The origins of the tokens that it can be blamed for, in order. None if analysis vouches.
    pub origins: Vec<u32>,
    pub hints: Vec<String>,
    pub retypes: Vec<String>,
    /// It leaves the types of numbers said less often.
    pub drops_type: bool,
}

#[derive(Clone)]
pub struct Candidate {
    pub tree: Tree,
    pub steps: Vec<Step>,
    /// How many names have been marked.
    marks: usize,
}

/// What a run of rules goes by.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub gate: &'a Gate<'a>,
    pub program: &'a Program,
    pub bindings: &'a Bindings,
    pub refused: &'a FxHashSet<Site>,
    /// The compiler has seen the current as it is at the start of the run.
    pub is_screened: bool,
}

/// A part of a rule, and whether the compiler must confirm its edits.
pub type Task = (RuleId, &'static Finder, bool);

pub fn tasks(stages: &[Stage], is_doubtful: bool) -> Vec<Task> {
    let finders = rules::finders(stages).into_iter();
    finders
        .map(|(id, finder)| (id, finder, is_doubtful))
        .collect()
}

/// The place of an edit: its node's own first word or operator, in the input.
fn place(node: Node) -> u64 {
    let anchor = node.parts().find(|part| part.is_leaf()).unwrap_or(node);
    anchor
        .tokens()
        .first()
        .map_or(0, |token| token.origin.into())
}

/// Every edit that these parts of rules find, whatever it saves.
pub fn proposals<'a>(
    cx: &'a Context,
    tasks: &'a [Task],
) -> impl Iterator<Item = (Site, Edit, &'a Task)> {
    tasks.iter().flat_map(move |task @ &(rewrite, finder, _)| {
        let nodes = finder.kinds.iter().flat_map(|&kind| cx.tree.all(kind));
        nodes.filter_map(move |node| {
            let edit = (finder.propose)(cx, node).filter(|it| !it.overlaps_itself())?;
            let is_shown = !matches!(finder.stage, Stage::Open | Stage::Close)
                && edit.changes.iter().any(|it| cx.shows_folding(&it.0));
            let place = place(node);
            (!is_shown).then_some((Site { rewrite, place }, edit, task))
        })
    })
}

impl Candidate {
    pub fn new(tree: Tree) -> Self {
        Self {
            tree,
            steps: Vec::new(),
            marks: 0,
        }
    }

    /// Applies the rules until none has anything left to do.
    pub fn run(&mut self, rules: &[Task], setting: Setting) {
        let mut refused = setting.refused.clone();
        let mut is_screened = setting.is_screened;
        for _ in 0..MAX_ROUNDS {
            let edits = self.round(
                rules,
                Setting {
                    refused: &refused,
                    is_screened,
                    ..setting
                },
            );
            if edits.is_empty() {
                break;
            }
            if let Some(tree) = self.edited(edits.iter().map(|(_, edit)| edit)) {
                self.tree = tree;
                self.steps.extend(edits.into_iter().map(|(step, _)| step));
                is_screened = false;
                continue;
            }
            let broken = edits
                .iter()
                .filter(|(_, edit)| self.edited([edit]).is_none());
            let broken: Vec<Site> = broken.map(|(step, _)| step.site).collect();
            debug_assert!(false, "edits broke the syntax: {broken:?}");
            refused.extend(if broken.is_empty() {
                vec![edits[0].0.site]
            } else {
                broken
            });
        }
    }

    /// The edits of one round: all that claim different tokens, outer and earlier ones first.
    fn round(&self, rules: &[Task], setting: Setting) -> Vec<(Step, Edit)> {
        let tree = &self.tree;
        let context = Context::new(tree, setting.program, setting.bindings, setting.is_screened);
        // Even places are the gaps before tokens, where an insertion goes.
        let mut claimed = vec![false; tree.tokens.len() * 2 + 1];
        let places = |claim: &std::ops::Range<usize>| match claim.len() {
            0 => claim.start * 2..claim.start * 2 + 1,
            _ => claim.start * 2 + 1..claim.end * 2,
        };
        let mut edits = Vec::new();
        for (site, edit, &(.., is_doubtful)) in proposals(&context, rules) {
            let is_claimed = |claim| claimed[places(claim)].contains(&true);
            if setting.refused.contains(&site) || edit.claims.iter().any(is_claimed) {
                continue;
            }
            let gain = edit.gain(tree);
            if (gain > edit.overestimate as isize || edit.is_forced)
                && setting.gate.admits(site.rewrite, site.place)
            {
                edit.claims
                    .iter()
                    .for_each(|claim| claimed[places(claim)].fill(true));
                edits.push((self.step(site, gain, &edit, is_doubtful), edit));
            }
        }
        edits
    }

    fn step(&self, site: Site, gain: isize, edit: &Edit, is_doubtful: bool) -> Step {
        let tokens = &self.tree.tokens;
        let ranges = edit
            .changes
            .iter()
            .map(|(range, _)| range)
            .chain(&edit.zones)
            .filter(|_| is_doubtful);
        // What stood beside a deletion is all that is left to point at.
        let around = ranges.flat_map(|range| {
            &tokens[range.start.saturating_sub(1)..tokens.len().min(range.end + 1)]
        });
        let mut origins: Vec<u32> = around.map(|token| token.origin).collect();
        origins.sort_unstable();
        origins.dedup();
        Step {
            site,
            gain,
            origins,
            hints: edit.hints.clone(),
            retypes: edit.retypes.clone(),
            drops_type: edit.drops_number_type(&self.tree),
        }
    }

    fn edited<'e>(&self, edits: impl IntoIterator<Item = &'e Edit>) -> Option<Tree> {
        let changes = edits
            .into_iter()
            .flat_map(|edit| edit.changes.clone())
            .collect();
        Tree::parse(apply(&self.tree.tokens, changes), self.tree.edition).ok()
    }

    /// Makes one edit that no rule proposed.
    pub fn make(&mut self, rewrite: RuleId, place: u64, edit: &Edit, gate: &Gate) -> bool {
        let Some(tree) = self.edited([edit]).filter(|_| gate.admits(rewrite, place)) else {
            return false;
        };
        self.steps
            .push(self.step(Site { rewrite, place }, edit.gain(&self.tree), edit, true));
        self.tree = tree;
        true
    }

    /// Gives each group of tokens a unique name that is ours to choose.
    pub fn mark(&mut self, rewrite: RuleId, groups: &[Vec<usize>], gate: &Gate) {
        let mut tokens = std::mem::take(&mut self.tree.tokens);
        for group in groups {
            let place = tokens[group[0]].origin.into();
            if gate.admits(rewrite, place) {
                self.marks += 1;
                let mut gain = 0;
                for &at in group {
                    gain += tokens[at].width() as isize;
                    tokens[at].mark(self.marks);
                    gain -= tokens[at].width() as isize;
                }
                self.credit(rewrite, place, gain);
            }
        }
        self.tree.respell(tokens);
    }

    pub fn credit(&mut self, rewrite: RuleId, place: u64, gain: isize) {
        let site = Site { rewrite, place };
        self.steps.push(Step {
            site,
            gain,
            origins: Vec::new(),
            hints: Vec::new(),
            retypes: Vec::new(),
            drops_type: false,
        });
    }
}
