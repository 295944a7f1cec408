//! Goes through all expressions, one length after another.
//!
//! An expression that is longer than those in the bank is a context around one operator whose
//! operands are both in the bank. So each length is a join of the two, and is never stored.

use super::bank::{Bank, Pairing};
use super::context::{ContextId, Contexts, Hole};
use super::join::{Joiner, Share};
use super::{Answers, Limits, Problem};

/// A join of more pairs than this is cut into shares.
const PAIRS_IN_A_SHARE: usize = 1 << 24;
/// In a smaller hole, ruling operators out costs more than trying them.
const ROOM_FOR_WINDOWS: usize = 7;

pub struct Enumerator<'a> {
    pub bank: Bank<'a>,
    contexts: Contexts,
    memory: usize,
    /// There is no other answer up to this length.
    pub exhausted: usize,
    pub work: usize,
    /// The memory allows no further length.
    pub is_stuck: bool,
    bank_is_full: bool,
    round: Option<Round>,
    work_of_last_round: usize,
    /// Pairs that are tried for each unit of work, as last seen.
    pace: usize,
}

/// The search of one length.
struct Round {
    /// For each length of context: how many shares each has, and the pairs in a share.
    plan: Vec<(usize, usize)>,
    next: (ContextId, usize),
    work: usize,
}

impl<'a> Enumerator<'a> {
    pub fn new(problem: &'a Problem, largest_literal: i32, memory: usize) -> Self {
        let bank = Bank::new(problem, problem.atoms(), largest_literal);
        Self {
            contexts: Contexts::new(&bank),
            work: 50 * bank.atoms.len(),
            bank,
            memory,
            exhausted: 0,
            is_stuck: false,
            bank_is_full: false,
            round: None,
            work_of_last_round: 0,
            pace: 1,
        }
    }

    /// Does about `slice` work, or whatever it takes to start a length.
    pub fn step(&mut self, slice: usize, limits: &Limits, answers: &mut Answers) {
        if self.bank.problem.demands.is_empty() {
            // No number is the goal, so the bank is wanted only for its indices.
            self.is_stuck = !self.grow_bank(limits);
            self.exhausted = self.bank.length();
        } else if let Some(round) = self.round.take() {
            self.go_on(round, slice, limits, answers);
        } else {
            self.round = self.start_round(limits);
            self.is_stuck = self.round.is_none();
        }
    }

    fn grow_bank(&mut self, limits: &Limits) -> bool {
        let cost = self.bank.cost_of_growing();
        // The contexts need a part of the memory too.
        let memory = (self.memory - self.memory / 8).saturating_sub(self.contexts.bytes());
        self.bank_is_full =
            self.bank_is_full || cost > limits.work || !self.bank.grow(memory, limits);
        self.work += if self.bank_is_full { 0 } else { cost };
        !self.bank_is_full
    }

    fn start_round(&mut self, limits: &Limits) -> Option<Round> {
        let length = self.exhausted + 1;
        while self.bank.length() + 1 < length {
            let is_needed = 2 * self.bank.length() + 2 < length;
            let pays = || {
                self.bank.cost_of_growing() <= 2_500 * length * length + 2 * self.work_of_last_round
            };
            if !(is_needed || pays()) {
                break;
            }
            if !self.grow_bank(limits) {
                if is_needed {
                    return None;
                }
                break;
            }
        }
        let longest_context = length - self.bank.length() - 1;
        while self.contexts.length() < longest_context {
            let memory = self.memory.saturating_sub(self.bank.bytes());
            self.work += self.contexts.grow(&self.bank, memory, limits)?;
        }
        let plan = (0..=longest_context).map(|outside| {
            let operators = self.bank.problem.arithmetic.operators.iter();
            let pairings = operators.flat_map(|(op, spelling)| {
                self.bank
                    .pairings(*op, (length - outside).saturating_sub(spelling.len()))
            });
            let pairs: usize = pairings.map(|pairing| self.bank.pairs(&pairing)).sum();
            let shares = 1 + pairs / PAIRS_IN_A_SHARE;
            (shares, 1000 + pairs / shares)
        });
        Some(Round {
            plan: plan.collect(),
            next: ((0, 0), 0),
            work: 0,
        })
    }

    fn go_on(&mut self, mut round: Round, slice: usize, limits: &Limits, answers: &mut Answers) {
        let (mut tasks, mut pairs) = (Vec::new(), 0);
        let ((outside, place), number) = &mut round.next;
        while let Some(&(of, each)) = round.plan.get(*outside) {
            if *place >= self.contexts.count(*outside) {
                (*outside, *place) = (*outside + 1, 0);
                continue;
            }
            if pairs > slice * self.pace {
                break;
            }
            tasks.push((
                (*outside, *place),
                Share {
                    number: *number,
                    of,
                },
            ));
            pairs += each;
            *number = (*number + 1) % of;
            *place += usize::from(*number == 0);
        }
        let is_last = *outside == round.plan.len();
        let results = limits.run(
            &tasks,
            slice,
            || Joiner::new(&self.bank),
            |joiner, (id, share)| self.fill(joiner, *id, *share),
        );
        let is_whole = results.len() == tasks.len();
        let work = answers.take(results);
        self.pace = (pairs / work.max(1)).clamp(1, 2 * self.pace);
        self.work += work;
        round.work += work;
        if is_last && is_whole {
            self.exhausted += 1;
            self.work_of_last_round = round.work;
        } else {
            self.round = Some(round);
        }
    }

    fn pairings(&self, hole: &Hole, room: usize) -> impl Iterator<Item = Pairing> {
        let operators = self.bank.problem.arithmetic.operators.iter();
        operators.flat_map(move |&(op, spelling)| {
            let length = room.saturating_sub(op.prec().brackets_in(hole.slot()));
            // What is shorter is in the bank, and has been tried in the context outside this one.
            let is_new = length > self.bank.length() && hole.takes(op);
            let room = length.saturating_sub(spelling.len());
            self.bank.pairings(op, if is_new { room } else { 0 })
        })
    }

    /// The answers in one context, and the work. Spaces may make one longer than this round's.
    fn fill(&self, joiner: &mut Joiner, id: ContextId, share: Share) -> (Vec<String>, usize) {
        let (bank, room) = (&self.bank, self.exhausted + 1 - id.0);
        let mut hole = self.contexts.hole(bank, id);
        joiner.work = 1000;
        if room >= ROOM_FOR_WINDOWS {
            hole.fill_windows(&mut joiner.lanes);
            joiner.work += 2000;
        }
        let goal = hole.only_values();
        for pairing in self.pairings(&hole, room) {
            joiner.join(&hole, goal.as_deref(), &pairing, share);
        }
        let joined = joiner.found.drain(..).map(|(op, left, right)| {
            (bank.problem.arithmetic).print(op, &bank.print(left), &bank.print(right))
        });
        let may_be_atom = share.number == 0 && hole.takes_number() && room <= bank.longest_atom + 2;
        let atoms = bank
            .atoms
            .iter()
            .take_while(|_| may_be_atom)
            .filter(|atom| {
                atom.piece.text.len() + atom.piece.prec.brackets_in(hole.slot()) == room
                    && hole.is_solved_by(|row| Some(atom.value(row).into()))
            });
        let fillings = joined.chain(atoms.map(|atom| atom.piece.clone()));
        (
            fillings.map(|filling| hole.print(filling)).collect(),
            joiner.work,
        )
    }
}
