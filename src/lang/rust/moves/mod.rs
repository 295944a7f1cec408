//! Each single place where a rule could fire, as an edit of the source as it is written.
//!
//! Rules see the source with its shorthand spelled out and its names marked. Each of their edits is
//! made alone, the shorthand and the names are put back, and what then differs is the move.

mod layout;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::layout::Layout;
use super::Compiler;
use super::analysis::Program;
use super::analysis::types::Bindings;
use super::driver::blame;
use super::edit::{Context, Edit, code};
use super::imports::{self, Freedom};
use super::mir::Mir;
use super::names::{Names, Role, choose, mark};
use super::rounds::{Candidate, Setting, Task, proposals, tasks};
use super::rules::{Proof, Stage, whole_file};
use super::syntax::token::{unmarked, words};
use super::syntax::{Kind, Token, Tree, print};
use crate::core::rule::{Move, RuleId};
use crate::core::shrink::{Gate, Options, Site};

/// A move that loses more bytes than this is not offered.
const MAX_LOSS: isize = 4;

struct Offer {
    rule: RuleId,
    edited: Candidate,
    proof: Option<Proof>,
}

struct Source<'a> {
    layout: Layout<'a>,
    tree: &'a Tree,
    program: Program,
    /// Where shorthand was spelled out.
    opened: FxHashSet<Site>,
}

pub fn moves(
    text: &str,
    tree: &Tree,
    options: &Options,
    bold: bool,
    compiler: Option<&dyn Compiler>,
) -> Vec<Move> {
    let (program, gate) = (Program::of(tree, options, false), Gate::open(false));
    if program.reads_positions {
        return Vec::new();
    }
    let mut base = Candidate::new(tree.clone());
    run(&mut base, Stage::Open, &program, &gate);
    let opened = base.steps.drain(..).map(|step| step.site).collect();
    let groups = mark::renamable(&base.tree, &program);
    base.mark(whole_file::NAMES.id, &groups, &gate);
    base.steps.clear();
    let source = Source {
        layout: Layout::new(text, &tree.tokens, tree.edition),
        tree,
        program: Program::of(&base.tree, options, false),
        opened,
    };
    let program = &source.program;
    let compiler = compiler.filter(|_| !program.uses_other_code && program.hides_code().is_none());
    let mir = compiler.and_then(|it| screen(it, &printed(&base.tree), program));

    let mut offers = source.offers(&base, &groups, bold, mir.as_ref());
    // With cases, whoever makes the move finds out for less than a compilation costs.
    if let Some((compiler, mir)) = compiler.zip(mir.as_ref()).filter(|_| !options.verified) {
        offers = proved(offers, compiler, mir, program);
    }
    let unedited = source.closed(&base.tree).map(|it| source.layout.edits(&it));
    let unedited = unedited.unwrap_or_default();
    let mut moves = source.layout.needless_space(whole_file::SPACING.id);
    moves.extend(offers.iter().filter_map(|it| source.as_move(it, &unedited)));
    moves.extend(source.shorthand());
    let mut seen = FxHashSet::default();
    moves.retain(|it| !it.edits.is_empty() && seen.insert(it.edits.clone()));
    moves.sort_by_key(|it| it.edits[0].0.start);
    moves
}

impl Source<'_> {
    fn offers(
        &self,
        base: &Candidate,
        groups: &[Vec<usize>],
        bold: bool,
        mir: Option<&Mir>,
    ) -> Vec<Offer> {
        let unknown = Bindings::default();
        let bindings = mir.map_or(&unknown, |mir| &mir.bindings);
        let cx = Context::new(&base.tree, &self.program, bindings, mir.is_some());
        let mut edits: Vec<(RuleId, Edit, Option<Proof>)> = Vec::new();
        for stage in Stage::OF_MOVES {
            let (mut tasks, proof) = (tasks(&[stage], false), stage.proof());
            tasks.retain(|(rule, ..)| (bold || !rule.bold) && (proof.is_none() || mir.is_some()));
            edits.extend(proposals(&cx, &tasks).map(|(site, edit, _)| (site.rewrite, edit, proof)));
        }
        if mir.is_some() {
            let paths = imports::rewrite(&cx, Freedom::Globs);
            edits.extend(paths.map(|edit| (whole_file::PATHS.id, edit, Some(Proof::SameMir))));
        }
        let renames = groups.iter().filter_map(|it| self.rename(&base.tree, it));
        edits.extend(renames.map(|edit| (whole_file::NAMES.id, edit, None)));

        let offer = |(rule, edit, proof): (RuleId, Edit, Option<Proof>)| {
            let is_near = edit.is_forced || edit.gain(&base.tree) >= -MAX_LOSS;
            let mut edited =
                (is_near && edit.changes_anything(&base.tree)).then(|| base.clone())?;
            let is_made = edited.make(rule, 0, &edit, &Gate::open(bold));
            is_made.then_some(Offer {
                rule,
                edited,
                proof,
            })
        };
        edits.into_iter().filter_map(offer).collect()
    }

    /// Short names that the source does not have.
    fn free_names(&self) -> impl Iterator<Item = String> {
        let names = self
            .tree
            .tokens
            .iter()
            .filter(|it| it.kind != Kind::STRING || it.text.contains('{'));
        let taken: FxHashSet<&str> = names.flat_map(|token| words(&token.text)).collect();
        choose::short_names().filter(move |name| !taken.contains(&**name))
    }

    fn rename(&self, tree: &Tree, group: &[usize]) -> Option<Edit> {
        let old = &tree.tokens[group[0]];
        let quote = if old.kind == Kind::LIFETIME_IDENT {
            "'"
        } else {
            ""
        };
        let name = format!("{quote}{}", self.free_names().next()?);
        let renamed = |edit: Edit, &at: &usize| edit.and_splice(at..at + 1, code![name]);
        let edit = group.iter().fold(Edit::default(), renamed).forced();
        (name.len() < unmarked(&old.text).len()).then_some(edit)
    }

    /// The tokens with the user's names and shorthand. `None` if a name would then mean another thing.
    fn closed(&self, marked: &Tree) -> Option<Vec<Token>> {
        let spellings = self.tree.tokens.iter().map(|it| (it.name(), &it.text));
        let spellings: FxHashMap<_, _> = spellings.collect();
        let (mut free, mut fresh) = (self.free_names(), FxHashMap::default());
        let mut tokens = marked.tokens.clone();
        for token in tokens.iter_mut().filter(|token| token.marked) {
            token.marked = false;
            token.text = match token.is_fresh() {
                true => fresh
                    .entry(token.text.clone())
                    .or_insert_with(|| free.next())
                    .clone()?
                    .into(),
                false => (*spellings.get(unmarked(&token.text))?).clone(),
            };
        }
        let mut plain = Candidate::new(marked.clone());
        plain.tree.respell(tokens);
        if meanings(marked) != meanings(&plain.tree) {
            return None;
        }
        let opened = &self.opened;
        let was_opened =
            |site: Site| opened.contains(&site) || site.rewrite.name == "field-shorthand";
        run(
            &mut plain,
            Stage::Close,
            &self.program,
            &Gate::filtered(false, &was_opened),
        );
        Some(plain.tree.tokens)
    }

    /// `unedited` is how the source would differ by only being opened and closed again.
    fn as_move(&self, offer: &Offer, unedited: &[layout::Change]) -> Option<Move> {
        let all = self.layout.edits(&self.closed(&offer.edited.tree)?);
        let call_at = |(place, _): &layout::Change| {
            let leaf = self.tree.leaf(self.layout.token_at(place.start));
            leaf.ancestors()
                .filter(|it| it.kind() == Kind::MACRO_EXPR)
                .last()
                .map(|it| it.id)
        };
        let own = all.iter().filter(|it| !unedited.contains(it));
        // A format and its arguments must change together.
        let touched: Vec<_> = own.filter_map(call_at).collect();
        let is_needed = |it: &layout::Change| {
            !unedited.contains(it) || call_at(it).is_some_and(|call| touched.contains(&call))
        };
        Some(Move {
            rule: offer.rule,
            edits: all.into_iter().filter(is_needed).collect(),
        })
    }

    fn shorthand(&self) -> Vec<Move> {
        let unknown = Bindings::default();
        let cx = Context::new(self.tree, &self.program, &unknown, false);
        let as_move = |(site, edit, _): (Site, Edit, &Task)| {
            let mut edited = Candidate::new(self.tree.clone());
            let is_made = edit.gain(self.tree) >= 0
                && edited.make(site.rewrite, 0, &edit, &Gate::open(false));
            is_made.then(|| Move {
                rule: site.rewrite,
                edits: self.layout.edits(&edited.tree.tokens),
            })
        };
        let tasks = tasks(&[Stage::Close], false);
        let changing = proposals(&cx, &tasks).filter(|it| it.1.changes_anything(self.tree));
        changing.filter_map(as_move).collect()
    }
}

fn run(candidate: &mut Candidate, stage: Stage, program: &Program, gate: &Gate) {
    let setting = Setting {
        gate,
        program,
        bindings: &Bindings::default(),
        refused: &FxHashSet::default(),
        is_screened: false,
    };
    candidate.run(&tasks(&[stage], false), setting);
}

/// For each token that names a binding or an item, the node that declares it.
fn meanings(tree: &Tree) -> Vec<Option<usize>> {
    let names = Names::of(tree);
    let symbol = |at| names.at(at).filter(|it| it.role != Role::Field);
    (0..tree.tokens.len())
        .map(|at| Some(symbol(at)?.definition))
        .collect()
}

fn printed(tree: &Tree) -> String {
    print::print(&tree.tokens, tree.edition)
}

fn screen(compiler: &dyn Compiler, code: &str, program: &Program) -> Option<Mir> {
    Mir::read(&compiler.screen(code).ok()?, &program.own_types)
}

/// The offers for which the compiler gives the proof that they need.
fn proved(
    offers: Vec<Offer>,
    compiler: &dyn Compiler,
    before: &Mir,
    program: &Program,
) -> Vec<Offer> {
    let code = |offer: &Offer| offer.proof.map(|_| printed(&offer.edited.tree));
    let codes: Vec<Option<String>> = offers.iter().map(code).collect();
    let screened = |code: Option<String>| screen(compiler, &code?, program);
    let answers: Vec<Option<Mir>> = codes.into_par_iter().map(screened).collect();
    let is_proved = |(offer, after): &(Offer, Option<Mir>)| {
        let Candidate { tree, steps, .. } = &offer.edited;
        offer.proof.is_none_or(|proof| {
            let faults = after
                .as_ref()
                .map(|it| blame::differences(tree, before, it, steps, proof));
            faults.is_some_and(|it| it.is_empty())
        })
    };
    let pairs = offers.into_iter().zip(answers);
    pairs.filter(is_proved).map(|(offer, _)| offer).collect()
}
