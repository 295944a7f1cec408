//! One step of the search: many moves are tried on one program, and those that pass are kept.

use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;

use super::dialect::{Form, Inquiry};
use super::ledger::Proposal;
use super::pool::{State, Step};
use super::{Depth, Golfer, Stage, node_edits, token_edits};
use crate::core::rule::{Move, RuleId};
use crate::core::shrink::{Gate, Options, Site};

const SIMPLIFY: RuleId = RuleId::bold("simplify");
pub const OBSERVED_FACTS: RuleId = RuleId::bold("observed-facts");

pub const RULES: &[(RuleId, &str)] = &[
    (
        SIMPLIFY,
        "Applies the safe and bold rules to what a move has left.",
    ),
    (
        OBSERVED_FACTS,
        "Applies the rules as if the types, ranges and lengths seen in runs were proved.",
    ),
];

/// How many bytes a move may lose, in the hope that the rules or the next move win them back.
const BLIND_LOSS: usize = 1;
const INFORMED_LOSS: usize = 24;
/// How many of the moves that passed are followed by the rules, at most.
const SIMPLIFIED: usize = 14;

impl Golfer<'_> {
    /// Tries the most promising moves on `parent`. Returns the smallest program that came of them.
    pub(super) fn step(
        &self,
        stage: Stage,
        parent: &Arc<State>,
        observes: bool,
        random: &mut Rng,
    ) -> Result<Option<Arc<State>>> {
        let mut options = self.shrinker.options.clone();
        let proposals = self.proposals(parent, observes.then_some(&mut options), random)?;
        let candidates = self.choose(parent, proposals, random);
        let codes: Vec<&[u8]> = candidates
            .iter()
            .map(|(_, it)| it.code.as_bytes())
            .collect();
        let verdicts = self.sift(&codes, Depth::Quick)?;
        let mut passed: Vec<(Proposal, State)> = (candidates.into_iter().zip(verdicts))
            .filter(|(_, passed)| *passed)
            .map(|((proposal, form), _)| {
                let child = self.child(parent, form, &[&proposal]);
                (proposal, child)
            })
            .collect();
        passed.sort_by_key(|(_, child)| child.size);

        // What follows from the moves that passed, each with the move that it is credited to.
        let mut sequels: Vec<(Option<usize>, State)> = Vec::new();
        let combined = self.combinations(parent, &passed);
        let codes: Vec<&[u8]> = combined.iter().map(|it| it.form.code.as_bytes()).collect();
        let verdicts = self.sift(&codes, Depth::Quick)?;
        let combined = combined
            .into_iter()
            .zip(verdicts)
            .filter(|(_, passed)| *passed);
        let combined = combined.map(|(state, _)| state).min_by_key(|it| it.size);
        for bold in [true, false] {
            let simpler = combined
                .iter()
                .filter_map(|it| self.simplified(stage, it, bold, &options));
            sequels.extend(simpler.map(|state| (None, state)));
        }
        let is_worth_it = |(proposal, child): &(Proposal, State)| {
            proposal.is_informed || child.size < parent.size
        };
        let mut worthy: Vec<usize> = (0..passed.len())
            .filter(|&it| is_worth_it(&passed[it]))
            .collect();
        let keep = worthy.len().min(2);
        random.shuffle(&mut worthy[keep..]);
        for index in worthy.into_iter().take(SIMPLIFIED) {
            let simpler = self.simplified(stage, &passed[index].1, random.bool(), &options);
            sequels.extend(simpler.map(|state| (Some(index), state)));
        }
        if !options.observed.is_empty() {
            let simpler = [true, false].map(|bold| self.simplified(stage, parent, bold, &options));
            sequels.extend(simpler.into_iter().flatten().map(|mut state| {
                state
                    .steps
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.rule = OBSERVED_FACTS);
                (None, state)
            }));
        }
        let codes: Vec<&[u8]> = sequels
            .iter()
            .map(|(_, it)| it.form.code.as_bytes())
            .collect();
        let mut verdicts = self.sift(&codes, Depth::Quick)?.into_iter();
        sequels.retain(|_| verdicts.next() == Some(true));

        let mut shared = self.shared();
        for (index, (proposal, child)) in passed.iter().enumerate() {
            let own = sequels.iter().filter(|(of, _)| *of == Some(index));
            let size = own.map(|(_, it)| it.size).fold(child.size, usize::min);
            shared
                .ledger
                .note_pass(proposal, parent.size as isize - size as isize);
        }
        let children = passed.into_iter().map(|(_, child)| child).chain(combined);
        let children: Vec<Arc<State>> = (children.chain(sequels.into_iter().map(|(_, it)| it)))
            .map(Arc::new)
            .collect();
        for child in &children {
            shared.pool(stage).insert(child.clone());
        }
        Ok(children.into_iter().min_by_key(|child| child.size))
    }

    /// With `observed`, the program is also watched, and what is seen is noted there.
    pub(super) fn proposals(
        &self,
        parent: &State,
        observed: Option<&mut Options>,
        random: &mut Rng,
    ) -> Result<Vec<Proposal>> {
        let (dialect, text) = (self.dialect, &parent.form.text);
        let (tree, words) = (dialect.tree(text), dialect.vocabulary());
        let mut blind = token_edits::moves(text, words, tree.is_some(), random);
        let mut informed = Vec::new();
        if let Some(tree) = &tree {
            blind.extend(node_edits::moves(tree, words, random));
            informed = dialect.ideas(tree);
            if let Some(options) = observed {
                let inquiry = Inquiry {
                    probe: &|request| self.sieve.probe(request),
                    times_asked: &|question, more| {
                        let mut shared = self.shared();
                        let times = shared.ledger.times_asked(question);
                        std::mem::replace(times, *times + more)
                    },
                    seed: random.u64(..),
                };
                informed.extend(dialect.observed_ideas(tree, &inquiry, options)?);
                let offered = dialect.moves(text, options, true);
                informed.extend(
                    offered
                        .into_iter()
                        .filter(|it| !self.finishing.contains(&it.rule)),
                );
            }
        }
        let moves = (blind.into_iter().map(|it| (it, false)))
            .chain(informed.into_iter().map(|it| (it, true)));
        let moves = moves.filter(|(step, _)| self.is_on(step.rule) && step.is_orderly());
        Ok(moves
            .map(|(step, is_informed)| Proposal::new(step, text, is_informed))
            .collect())
    }

    /// A batch of programs that have not been met.
    fn choose(
        &self,
        parent: &State,
        proposals: Vec<Proposal>,
        random: &mut Rng,
    ) -> Vec<(Proposal, Form)> {
        let ranked = self.shared().ledger.rank(proposals, random);
        let (wanted, plain_size) = (
            self.sieve.batch(),
            self.shrinker.size(parent.form.code.as_bytes()),
        );
        let mut chosen = Vec::new();
        for proposal in ranked.into_iter().take(wanted * 8) {
            let loss = if proposal.is_informed {
                INFORMED_LOSS
            } else {
                BLIND_LOSS
            };
            let form = self.dialect.settle(&proposal.step.apply(&parent.form.text));
            let form =
                form.filter(|it| self.shrinker.size(it.code.as_bytes()) <= plain_size + loss);
            let ledger = &mut self.shared().ledger;
            ledger.note_try(&proposal);
            if let Some(form) = form.filter(|form| ledger.meets(&form.code)) {
                chosen.push((proposal, form));
                if chosen.len() == wanted {
                    break;
                }
            }
        }
        self.spend(chosen.len().max(wanted / 4));
        chosen
    }

    /// The best few of the moves that saved bytes at once, the best few more, and so on.
    fn combinations(&self, parent: &State, passed: &[(Proposal, State)]) -> Vec<State> {
        let mut together: Vec<&Proposal> = Vec::new();
        for (proposal, _) in passed.iter().filter(|(_, child)| child.size < parent.size) {
            if together
                .iter()
                .all(|other| other.step.is_apart_from(&proposal.step))
            {
                together.push(proposal);
            }
        }
        let counts = std::iter::successors(Some(together.len()), |count| Some(count * 3 / 4));
        let combine = |count: usize| {
            let mut edits: Vec<_> = together[..count]
                .iter()
                .flat_map(|it| it.step.edits.clone())
                .collect();
            edits.sort_by_key(|(range, _)| (range.start, range.end));
            let text = Move {
                rule: SIMPLIFY,
                edits,
            }
            .apply(&parent.form.text);
            Some(self.child(parent, self.dialect.settle(&text)?, &together[..count]))
        };
        counts
            .take_while(|count| *count > 1)
            .filter_map(combine)
            .collect()
    }

    /// `None` unless the rules make it smaller.
    fn simplified(
        &self,
        stage: Stage,
        state: &State,
        bold: bool,
        options: &Options,
    ) -> Option<State> {
        let options = Options {
            effort: 0,
            unexplained: true,
            keeps_letters: true,
            ..options.clone()
        };
        let is_on = |site: Site| {
            self.shrinker.is_on(site)
                && (stage == Stage::Finished || !self.finishing.contains(&site.rewrite))
        };
        let source = state.form.code.as_bytes();
        let shrunk =
            (self.shrinker.language).sketch(source, &options, &Gate::filtered(bold, &is_on));
        let form = self
            .dialect
            .settle(&String::from_utf8(shrunk.ok()?.code).ok()?)?;
        let simpler = self.state_after(state, form, SIMPLIFY);
        (simpler.size < state.size).then_some(simpler)
    }

    pub(super) fn state_after(&self, parent: &State, form: Form, rule: RuleId) -> State {
        let size = self.price(&form);
        let saved = parent.size as isize - size as isize;
        let steps = [
            &parent.steps[..],
            &[Step {
                rule,
                key: 0,
                saved,
            }],
        ]
        .concat();
        State { form, size, steps }
    }

    fn child(&self, parent: &State, form: Form, moves: &[&Proposal]) -> State {
        let size = self.price(&form);
        let mut steps = parent.steps.clone();
        let mut left = parent.size as isize - size as isize;
        for (index, proposal) in moves.iter().enumerate().rev() {
            let saved = if index == 0 {
                left
            } else {
                proposal.gain.min(left)
            };
            left -= saved;
            let (rule, key) = (proposal.step.rule, proposal.key);
            steps.push(Step { rule, key, saved });
        }
        State { form, size, steps }
    }
}
