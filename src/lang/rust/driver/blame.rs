//! Finds the edits behind what the compiler refused or made different.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::rust::Diagnostic;
use crate::lang::rust::mir::Mir;
use crate::lang::rust::rounds::Step;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::words;
use crate::lang::rust::syntax::{Node, Tree, literal};

/// Something wrong with a candidate.
pub struct Fault {
    pub text: String,
    /// The tokens that it points at, the main place first.
    pub places: Vec<Range<usize>>,
    /// The functions or other items that it is in.
    pub items: Vec<Range<usize>>,
    pub net: Net,
}

fn item_around(node: Node) -> Range<usize> {
    let outermost_function = node.ancestors().filter(|it| it.kind() == FN).last();
    outermost_function
        .or(node.ancestors().find(|it| it.is_item()))
        .unwrap_or(node)
        .range()
}

pub fn errors(tree: &Tree, offsets: &[usize], diagnostics: Vec<Diagnostic>) -> Vec<Fault> {
    let tokens = |span: &Range<usize>| {
        let start = offsets
            .partition_point(|&offset| offset <= span.start)
            .checked_sub(1)?;
        let end = offsets.partition_point(|&offset| offset < span.end);
        Some(start..end.max(start + 1))
    };
    let fault = |diagnostic: Diagnostic| {
        let places: Vec<Range<usize>> = diagnostic.spans.iter().filter_map(tokens).collect();
        let items = places
            .iter()
            .take(1)
            .map(|place| item_around(tree.leaf(place.start)))
            .collect();
        Fault {
            text: diagnostic.text,
            places,
            items,
            net: Net::Edit,
        }
    };
    diagnostics.into_iter().map(fault).collect()
}

pub use crate::lang::rust::rules::Proof;

/// What keeps a candidate that compiles from having the proof.
pub fn differences(
    tree: &Tree,
    before: &Mir,
    after: &Mir,
    steps: &[Step],
    proof: Proof,
) -> Vec<Fault> {
    if proof == Proof::Compiles {
        return Vec::new();
    }
    let mut faults = retyped_bindings(tree, before, after, steps);
    if proof == Proof::SameMir {
        let is_explained = |body: &Fault| faults.iter().any(|it| body.items.contains(&it.items[0]));
        let mut changed = changed_bodies(tree, before, after);
        changed.retain(|body| !body.places.is_empty() || !is_explained(body));
        faults.extend(changed);
    }
    faults
}

/// The bindings whose types have changed, other than for the sake of another such binding.
fn retyped_bindings(tree: &Tree, before: &Mir, after: &Mir, steps: &[Step]) -> Vec<Fault> {
    let is_meant = |name: &str| {
        steps
            .iter()
            .any(|step| step.retypes.iter().any(|it| it == name))
    };
    let is_changed = |name: &str| {
        let (Some(old), Some(new)) = (before.bindings.get(name), after.bindings.get(name)) else {
            return after.has_new_type(name, before);
        };
        match is_meant(name) {
            true => !old.keeps_numbers_in(new),
            false => !old.stands_for(new),
        }
    };
    let changed: Vec<Node> = tree
        .all(IDENT_PAT)
        .filter(|it| it.name().is_some_and(|name| is_changed(name.word())))
        .collect();
    let is_root = |binding: &&Node| {
        let value = binding
            .ancestors()
            .find(|it| !it.is_pattern())
            .and_then(Node::expr);
        value.is_none_or(|value| !value.tokens().iter().any(|token| is_changed(&token.text)))
    };
    let mut roots: Vec<&Node> = changed.iter().filter(is_root).collect();
    if roots.is_empty() {
        roots.extend(changed.first());
    }
    let mut mentions: FxHashMap<&str, Vec<Node>> = FxHashMap::default();
    for leaf in tree.all(IDENT).filter(|_| !roots.is_empty()) {
        mentions.entry(leaf.word()).or_default().push(leaf);
    }
    let fault = |&binding: &Node| {
        let name = binding.name().map_or("", Node::word);
        let mentions = mentions.get(name).into_iter().flatten();
        let statements = mentions.filter_map(|it| {
            it.ancestors()
                .find(|outer| outer.parent().kind() == STMT_LIST || outer.kind() == PARAM)
        });
        let places = std::iter::once(binding.range())
            .chain(statements.map(Node::range))
            .collect();
        Fault {
            text: String::new(),
            places,
            items: vec![item_around(binding)],
            net: Net::Edit,
        }
    };
    roots.into_iter().map(fault).collect()
}

/// The functions that no longer do just what they did.
fn changed_bodies(tree: &Tree, before: &Mir, after: &Mir) -> Vec<Fault> {
    let mut faults: Vec<Fault> = Vec::new();
    for body in after.changed_since(before) {
        let owners: Vec<Node> = tree
            .all(NAME)
            .filter(|name| name.word() == body.owner && name.parent().kind() != IDENT_PAT)
            .collect();
        // What is derived follows from the types, which other bodies show.
        let is_derived =
            body.text.starts_with("fn <impl at >") || body.text.contains("::<impl at >::");
        let is_written = tree
            .tokens
            .windows(2)
            .any(|pair| pair[0].kind == FN_KW && pair[1].name() == body.owner);
        if owners.is_empty() && is_derived && !is_written {
            continue;
        }
        let numbers = before.retyped_numbers(body);
        let is_retyped = |it: &Node| {
            let digits = literal::number(*it)
                .map(|token| literal::split_suffix(token).0.trim_end_matches('.'));
            digits.is_some_and(|digits| numbers.iter().any(|number| number == digits))
        };
        let literals = owners
            .iter()
            .flat_map(|name| name.parent().find(LITERAL))
            .filter(is_retyped);
        let items: Vec<Range<usize>> = owners.iter().map(|&name| item_around(name)).collect();
        let mut places: Vec<Vec<Range<usize>>> = literals.map(|it| vec![it.range()]).collect();
        places.resize(places.len().max(1), Vec::new());
        faults.extend(places.into_iter().map(|places| Fault {
            text: String::new(),
            places,
            items: items.clone(),
            net: Net::Edit,
        }));
    }
    faults
}

/// How widely to cast blame. Each failure costs a compilation, so the net widens as they mount.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Net {
    Edit,
    /// All edits of the same rewrite in the same item.
    Rewrite,
    Item,
}

impl Net {
    pub fn after(failures: usize, patience: usize, screens_left: usize) -> Self {
        match screens_left {
            0..=1 => Self::Item,
            _ if failures >= patience + 2 => Self::Item,
            2 => Self::Rewrite,
            _ if failures >= patience => Self::Rewrite,
            _ => Self::Edit,
        }
    }
}

/// The steps to take back, each with whether something points at it. `net` is for faults with no place.
pub fn suspects(tree: &Tree, steps: &[Step], faults: &[Fault], net: Net) -> Vec<(usize, bool)> {
    let doubtful = || (0..steps.len()).filter(|&at| !steps[at].origins.is_empty());
    let mut by_origin: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    for at in doubtful() {
        steps[at]
            .origins
            .iter()
            .for_each(|&it| by_origin.entry(it).or_default().push(at));
    }
    let origins = |ranges: &[Range<usize>]| -> FxHashSet<u32> {
        let tokens = ranges.iter().flat_map(|range| &tree.tokens[range.clone()]);
        tokens.map(|token| token.origin).collect()
    };
    let touching = |origins: &FxHashSet<u32>| -> BTreeSet<usize> {
        origins
            .iter()
            .filter_map(|it| by_origin.get(it))
            .flatten()
            .copied()
            .collect()
    };
    let hinted: Vec<usize> = doubtful()
        .filter(|&at| !steps[at].hints.is_empty())
        .collect();
    let mut in_items: FxHashMap<&[Range<usize>], BTreeSet<usize>> = FxHashMap::default();
    let mut blamed: BTreeMap<usize, bool> = BTreeMap::new();
    let (mut unexplained, mut widened) = (Vec::new(), FxHashSet::default());
    for fault in faults {
        let nearby = in_items
            .entry(&fault.items)
            .or_insert_with(|| touching(&origins(&fault.items)));
        let said: FxHashSet<&str> = words(&fault.text).collect();
        let is_said = |hint: &String| hint.is_empty() || words(hint).any(|it| said.contains(it));
        let mut found = hinted.clone();
        found.retain(|&at| steps[at].hints.iter().all(is_said));
        if found.is_empty() && fault.text.is_empty() && fault.places.len() > 1 {
            // A number changes its type when the last word that said it goes.
            let mut near = touching(&origins(&fault.places)).into_iter();
            found.extend(near.rfind(|&at| steps[at].drops_type));
        }
        if found.is_empty()
            && ["i32", "integer", "float"]
                .iter()
                .any(|it| said.contains(it))
        {
            let untyping: BTreeSet<usize> = nearby
                .iter()
                .copied()
                .filter(|&at| steps[at].drops_type)
                .collect();
            let place = origins(&fault.places[..fault.places.len().min(1)]);
            let nearest = || {
                nearest_first(
                    steps,
                    untyping.iter().copied().collect(),
                    place.iter().copied().min(),
                )
                .first()
                .copied()
            };
            found.extend(closest(steps, untyping.clone(), &place).or_else(nearest));
        }
        if found.is_empty() {
            let mut places = fault.places.chunks(1).map(origins);
            found.extend(places.find_map(|place| closest(steps, touching(&place), &place)));
        }
        let alike = found.iter().map(|&at| steps[at].site.rewrite);
        let alike: BTreeSet<_> = alike.filter(|_| fault.net < Net::Item).collect();
        if fault.net > Net::Edit && widened.insert((&fault.items, alike.clone())) {
            for &at in nearby.iter() {
                if alike.is_empty() || alike.contains(&steps[at].site.rewrite) {
                    blamed.entry(at).or_default();
                }
            }
        }
        unexplained.extend(found.is_empty().then_some(fault));
        blamed.extend(found.into_iter().map(|at| (at, true)));
    }
    // A fault may well follow from another that has been explained.
    for fault in unexplained {
        let nearby = &in_items[&fault.items[..]];
        if !nearby.iter().any(|at| blamed.contains_key(at)) {
            let origin = fault.places.first().map(|it| tree.tokens[it.start].origin);
            let nearby = nearest_first(steps, nearby.iter().copied().collect(), origin);
            let half = &nearby[..nearby.len().div_ceil(2)];
            blamed.extend(half.iter().map(|&at| (at, nearby.len() == 1)));
        }
    }
    if blamed.is_empty() {
        let pool = if hinted.is_empty() {
            doubtful().collect()
        } else {
            hinted
        };
        let share = if net == Net::Edit {
            pool.len().div_ceil(2)
        } else {
            pool.len()
        };
        blamed.extend(pool[..share].iter().map(|&at| (at, pool.len() == 1)));
    }
    blamed.into_iter().collect()
}

/// The step whose tokens are most nearly those of `place`.
fn closest(steps: &[Step], among: BTreeSet<usize>, place: &FxHashSet<u32>) -> Option<usize> {
    let likeness = |step: &Step| {
        let shared = step
            .origins
            .iter()
            .filter(|origin| place.contains(origin))
            .count();
        (shared > 0).then(|| shared * 10_000 / (step.origins.len() + place.len() - shared))
    };
    among
        .into_iter()
        .filter_map(|at| Some((likeness(&steps[at])?, at)))
        .max()
        .map(|(_, at)| at)
}

fn nearest_first(steps: &[Step], mut nearby: Vec<usize>, origin: Option<u32>) -> Vec<usize> {
    // Types flow forward, so what comes after an error is less likely to be its cause.
    let distance = |own: u32, origin: u32| {
        if own > origin {
            (own - origin) * 4
        } else {
            origin - own
        }
    };
    match origin {
        Some(origin) => nearby.sort_by_key(|&at| {
            steps[at]
                .origins
                .iter()
                .map(|&own| distance(own, origin))
                .min()
        }),
        None => nearby.sort_by_key(|&at| (steps[at].site.rewrite, steps[at].gain)),
    }
    nearby
}
