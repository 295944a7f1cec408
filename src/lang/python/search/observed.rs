//! Watches a program run, and looks for shorter expressions that take the values that it saw.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use anyhow::Result;
use fastrand::Rng;
use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use serde_json::json;

use crate::core::golfer::Inquiry;
use crate::core::golfer::tree::{NodeId, Role, Tree};
use crate::core::rule::{Move, Phase, Rule, RuleId};
use crate::core::seen::Seen;
use crate::core::shrink::Options;
use crate::lang::python::synthesis::{Likeness, MILLISECOND, Question, Term, Value, shorter};

const VALUE: RuleId = RuleId::bold("observed-value");
const VARIABLE: RuleId = RuleId::bold("observed-variable");

pub const RULES: &[Rule] = &[
    Rule {
        id: VALUE,
        phase: Phase::Simplify,
        summary: "Replaces an expression by a shorter one that took the same values, or had the same truth, in every run.",
        examples: &[],
        action: (),
    },
    Rule {
        id: VARIABLE,
        phase: Phase::Simplify,
        summary: "Replaces a variable by an expression that always had its value, and drops what computed it.",
        examples: &[],
        action: (),
    },
];

/// How many different expressions are watched in one go, and how many copies of each.
const SUBJECTS: usize = 28;
const COPIES: usize = 8;
/// The work for the questions of one go. One that is asked again gets up to three times its last.
const WORK: usize = 250 * MILLISECOND;
const FIRST_WORK: usize = 3 * MILLISECOND;
/// Expressions from elsewhere in the program that an answer may use, and from inside the subject.
const COMMON_TERMS: usize = 14;
const INNER_TERMS: usize = 10;
/// Functions that only iterate over their arguments.
const ITERATING: [&str; 13] = [
    "zip",
    "sum",
    "max",
    "min",
    "enumerate",
    "sorted",
    "any",
    "all",
    "set",
    "list",
    "tuple",
    "map",
    "filter",
];

/// What `observe.py` reports.
#[derive(Deserialize)]
struct Report {
    values: Vec<serde_json::Value>,
    /// For each site, its samples: its own value, then those of its terms where they had one.
    samples: Vec<Vec<Vec<Option<usize>>>>,
    variables: BTreeMap<String, Seen>,
}

/// The copies of one expression, or the reads of one variable.
struct Subject {
    copies: Vec<NodeId>,
    terms: Vec<NodeId>,
    /// For a variable, the statements that only serve to compute it.
    upkeep: Vec<NodeId>,
    work: usize,
}

pub fn moves(tree: &Tree, inquiry: &Inquiry, options: &mut Options) -> Result<Vec<Move>> {
    let subjects = choose(tree, inquiry);
    let watched = |subject: &Subject| subject.copies.len().min(COPIES);
    let sites = subjects
        .iter()
        .flat_map(|it| it.copies[..watched(it)].iter().map(move |&id| (id, it)));
    let (sites, terms): (Vec<NodeId>, Vec<Vec<String>>) = sites
        .map(|(id, subject)| {
            (
                id,
                subject.terms.iter().map(|&it| tree.operand(it)).collect(),
            )
        })
        .unzip();
    let request =
        json!({"source": instrumented(tree, &sites), "terms": terms, "seed": inquiry.seed});
    let Some(Ok(report)) = (inquiry.probe)(&request)?.map(serde_json::from_value::<Report>) else {
        return Ok(Vec::new());
    };
    options.observed = report.variables;
    let values: Vec<Value> = report.values.iter().map(Value::from_json).collect();
    let mut moves = Vec::new();
    let mut samples = report.samples.iter();
    for subject in &subjects {
        let own: Vec<_> = samples.by_ref().take(watched(subject)).collect();
        let longest = own.iter().map(|it| it.len()).max().unwrap_or(0);
        let mixed = (0..longest).flat_map(|row| own.iter().filter_map(move |it| it.get(row)));
        moves.extend(subject.answer(
            tree,
            &subject.copies,
            mixed.collect(),
            &values,
            subject.work,
        ));
        if subject.copies.len() > 1 && tree[subject.copies[0]].role != Role::Name {
            for (&copy, rows) in subject.copies.iter().zip(own) {
                moves.extend(subject.answer(
                    tree,
                    &[copy],
                    rows.iter().collect(),
                    &values,
                    subject.work / 3,
                ));
            }
        }
    }
    Ok(moves)
}

/// Those that have been asked about least.
fn choose(tree: &Tree, inquiry: &Inquiry) -> Vec<Subject> {
    let mut random = Rng::with_seed(inquiry.seed);
    let is_own = |id: NodeId| tree.copies(id).any(|it| tree[it].is_target);
    let is_subject = |&id: &NodeId| {
        let (node, parent) = (&tree[id], &tree[tree[id].parent]);
        node.is_value()
            && !["slice", "starred", "lambda", "walrus"].contains(&node.kind)
            && !(parent.kind == "call" && parent.children[0] == id)
            && if node.role == Role::Name {
                is_own(id)
            } else {
                node.range.len() > 1
            }
    };
    let mut groups: BTreeMap<u64, Vec<NodeId>> = BTreeMap::new();
    for id in tree.ids().filter(is_subject) {
        groups.entry(tree[id].shape).or_default().push(id);
    }
    let mut common: Vec<NodeId> = groups.values().map(|copies| copies[0]).collect();
    common.retain(|&id| is_term(tree, id));
    random.shuffle(&mut common);
    let question = |copies: &[NodeId]| {
        let parents = copies.iter().map(|&id| tree[tree[id].parent].label);
        FxBuildHasher.hash_one((tree[copies[0]].shape, parents.collect::<Vec<_>>()))
    };
    let mut groups: Vec<Vec<NodeId>> = groups.into_values().collect();
    random.shuffle(&mut groups);
    groups.sort_by_cached_key(|copies| (inquiry.times_asked)(question(copies), 0));

    let (mut subjects, mut work_left) = (Vec::new(), WORK);
    for mut copies in groups.into_iter().take(SUBJECTS) {
        let first = copies[0];
        // Some of the repeats are spent on new samples, and not on more work.
        let times = (inquiry.times_asked)(question(&copies), 1).min(3);
        let work = FIRST_WORK * 3usize.pow(random.u32(times / 2..=times));
        let is_variable = tree[first].role == Role::Name;
        let upkeep = if is_variable {
            upkeep_of(tree, first)
        } else {
            Vec::new()
        };
        copies.retain(|id| upkeep.iter().all(|&it| !tree.subtree(it).contains(id)));
        let is_usable = |&term: &NodeId| match is_variable {
            true => tree
                .subtree(term)
                .all(|it| tree[it].shape != tree[first].shape),
            false => width(tree, term) < width(tree, first),
        };
        let names = tree.names().into_iter().filter(|&id| is_own(id));
        let inner = tree
            .subtree(first)
            .filter(|&id| is_term(tree, id))
            .filter(is_usable);
        let outer = common
            .iter()
            .copied()
            .filter(is_usable)
            .filter(|&id| width(tree, id) < 12);
        let mut terms: Vec<NodeId> = names.filter(is_usable).collect();
        terms.extend(inner.take(INNER_TERMS).chain(outer.take(COMMON_TERMS)));
        terms.sort_by_key(|&id| (width(tree, id), tree[id].shape));
        terms.dedup_by_key(|id| tree[*id].shape);
        if !copies.is_empty() {
            subjects.push(Subject {
                copies,
                terms,
                upkeep,
                work,
            });
        }
        work_left = work_left.saturating_sub(work);
        if work_left == 0 {
            break;
        }
    }
    subjects
}

/// An expression that is worth having at hand, and that is cheap to evaluate again.
fn is_term(tree: &Tree, id: NodeId) -> bool {
    let is_plain = |id: NodeId| !["walrus", "lambda", "comprehension"].contains(&tree[id].kind);
    let node = &tree[id];
    node.is_value()
        && node.role != Role::Name
        && !["slice", "starred", "attribute"].contains(&node.kind)
        && (2..30).contains(&width(tree, id))
        && tree.subtree(id).all(is_plain)
}

/// About its length once it is printed tightly.
fn width(tree: &Tree, id: NodeId) -> usize {
    tight(tree.text_of(id)).len()
}

/// Without the spaces that are only there for reading.
fn tight(text: &str) -> String {
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let (mut tight, mut quote) = (String::new(), None);
    for (at, letter) in text.char_indices() {
        let parts_words = || tight.ends_with(is_word) && text[at + 1..].starts_with(is_word);
        match letter {
            ' ' if quote.is_none() && !parts_words() => continue,
            '\'' | '"' if quote.is_none() => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            _ => {}
        }
        tight.push(letter);
    }
    tight
}

/// The statements that assign to a variable or to a part of it, or that call a method of it.
fn upkeep_of(tree: &Tree, variable: NodeId) -> Vec<NodeId> {
    let serves = |&statement: &NodeId| {
        let firsts =
            std::iter::successors(Some(statement), |&id| tree[id].children.first().copied());
        let mut firsts = firsts.take_while(|&id| tree[id].kind != "tuple");
        ["assignment", "effect"].contains(&tree[statement].kind)
            && firsts.any(|id| tree[id].shape == tree[variable].shape)
    };
    tree.ids().filter(serves).collect()
}

/// The text, with each site passed through `_observe`.
fn instrumented(tree: &Tree, sites: &[NodeId]) -> String {
    let mut marks = Vec::new();
    for (number, &id) in sites.iter().enumerate() {
        marks.push((
            tree[id].range.start,
            id + 1,
            format!("(_observe({number},("),
        ));
        marks.push((tree[id].range.end, 0, ")))".to_owned()));
    }
    marks.sort();
    let mut text = tree.text.clone();
    for (offset, _, mark) in marks.into_iter().rev() {
        text.insert_str(offset, &mark);
    }
    text
}

fn likeness(tree: &Tree, id: NodeId) -> Likeness {
    let parent_id = tree[id].parent;
    let parent = &tree[parent_id];
    let is_last = parent.children.last() == Some(&id);
    let has = |word: &str| {
        tree.gaps(parent_id)
            .any(|gap| tree.text[gap].contains(word))
    };
    match parent.kind {
        "test" | "filter" | "effect" => Likeness::Truth,
        "choice" if parent.children[1] == id => Likeness::Truth,
        "unary" if has("not") => Likeness::Truth,
        "logic" if likeness(tree, parent_id) == Likeness::Truth => Likeness::Truth,
        "logic" if !is_last && (has("and") || tree[id].kind == "comparison") => Likeness::Truth,
        "head" | "starred" => Likeness::Items,
        "comparison" if is_last && has("in") => Likeness::Items,
        "arguments" if ITERATING.contains(&tree.text_of(tree[parent.parent].children[0])) => {
            Likeness::Items
        }
        _ => Likeness::Equal,
    }
}

impl Subject {
    fn answer(
        &self,
        tree: &Tree,
        places: &[NodeId],
        rows: Vec<&Vec<Option<usize>>>,
        values: &[Value],
        work: usize,
    ) -> Vec<Move> {
        let column = |index: usize| -> Option<Vec<Value>> {
            rows.iter()
                .map(|row| values.get((*row.get(index)?)?).cloned())
                .collect()
        };
        let Some(goal) = column(0).filter(|goal| !goal.is_empty()) else {
            return Vec::new();
        };
        let term = |(index, &id): (usize, &NodeId)| {
            let (text, values) = (tight(tree.text_of(id)), column(index + 1)?);
            Some(Term { text, values })
        };
        let first = likeness(tree, places[0]);
        let is_variable = tree[places[0]].role == Role::Name;
        // A variable that goes takes its upkeep, or its place in a loop's head, with it.
        let freed = self
            .upkeep
            .iter()
            .map(|&id| width(tree, id) + 1)
            .sum::<usize>()
            .max(12);
        let question = Question {
            terms: self.terms.iter().enumerate().filter_map(term).collect(),
            goal,
            likeness: match places.iter().all(|&id| likeness(tree, id) == first) {
                true => first,
                false => Likeness::Equal,
            },
            shorter_than: if is_variable {
                2 + freed / places.len()
            } else {
                width(tree, places[0]) + 1
            },
            work,
        };
        let mut moves = Vec::new();
        for answer in shorter(&question) {
            let replace = |&id: &NodeId| (tree[id].range.clone(), format!("({answer})"));
            let mut edits: Vec<_> = places.iter().map(replace).collect();
            edits.extend(
                self.upkeep
                    .iter()
                    .map(|&id| (tree[id].range.clone(), "pass".to_owned())),
            );
            edits.sort_by_key(|(range, _)| range.start);
            let rule = if is_variable { VARIABLE } else { VALUE };
            moves.push(Move { rule, edits });
        }
        moves
    }
}
