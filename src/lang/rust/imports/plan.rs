//! Chooses what to import, glob and alias so that the `use` and all the paths are shortest.

use std::collections::{BTreeMap, BTreeSet};

use crate::lang::rust::syntax::token::{MARK, listed, words};

pub type Path = Vec<String>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    Named,
    Aliased,
    Glob,
}

pub type Plan = BTreeSet<(Path, Way)>;

#[derive(Default)]
pub struct Problem {
    /// How often each path is written.
    pub uses: BTreeMap<Path, usize>,
    /// Traits that must be in scope.
    pub traits: BTreeSet<Path>,
    pub fixed: Plan,
    /// Paths whose members a glob can bring.
    pub globbable: BTreeSet<Path>,
    /// Names that already mean something.
    pub taken: BTreeSet<String>,
}

/// The modules that have a `Result`, an `Error` or a `Write` of their own.
const CLASHING_MODULES: &str = "io fmt thread error";

/// The bytes of some code, with a marked name as one.
fn width(text: &str) -> usize {
    let marked = words(text).filter(|word| word.contains(MARK));
    text.len() - marked.map(|word| word.len() - 1).sum::<usize>()
}

fn is_clashing(module: &[String]) -> bool {
    module
        .last()
        .is_some_and(|name| listed(CLASHING_MODULES, name))
}

impl Problem {
    /// The length of the prefix of `path` whose last segment starts the shortest way to write it,
    /// and whether that is an alias.
    pub fn start(&self, plan: &Plan, path: &[String]) -> (usize, bool) {
        let has = |length: usize, way| {
            plan.iter()
                .any(|(known, own)| *own == way && known[..] == path[..length])
        };
        let usable = (1..=path.len()).rev().find_map(|length| {
            let name = &path[length - 1];
            let is_shadowed = || {
                let mut others = plan.iter().filter(|(other, _)| {
                    other[..] != path[..length] && other[..] != path[..length - 1]
                });
                self.taken.contains(name)
                    || others.any(|(other, way)| match way {
                        Way::Named => other.last() == Some(name),
                        Way::Glob => is_clashing(other) && listed("Result Error Write", name),
                        Way::Aliased => false,
                    })
            };
            let is_bare = has(length, Way::Named) || has(length - 1, Way::Glob) && !is_shadowed();
            (has(length, Way::Aliased) || is_bare).then_some((length, has(length, Way::Aliased)))
        });
        usable.unwrap_or((1, false))
    }

    fn is_valid(&self, plan: &Plan) -> bool {
        let mut names = BTreeSet::new();
        let hides_result = self.uses.keys().any(|path| path[0] == "Result");
        plan.iter().all(|entry @ (path, way)| match way {
            Way::Named => {
                names.insert(path.last())
                    && (self.fixed.contains(entry) || !self.taken.contains(&path[path.len() - 1]))
            }
            Way::Glob => self.fixed.contains(entry) || !(hides_result && is_clashing(path)),
            Way::Aliased => true,
        })
    }

    /// The plan with every trait in scope that must be.
    fn completed(&self, plan: &Plan) -> Plan {
        let mut plan = plan.clone();
        for path in &self.traits {
            if self.start(&plan, path).0 < path.len() {
                let is_taken = plan
                    .iter()
                    .any(|(other, way)| *way == Way::Named && other.last() == path.last());
                plan.insert((
                    path.clone(),
                    if is_taken { Way::Aliased } else { Way::Named },
                ));
            }
        }
        plan
    }

    fn cost(&self, plan: &Plan) -> usize {
        let plan = self.completed(plan);
        if !self.is_valid(&plan) {
            return usize::MAX;
        }
        let paths = self.uses.iter().map(|(path, count)| {
            let (length, is_alias) = self.start(&plan, path);
            let rest: usize = path[length..].iter().map(|name| width(name) + 2).sum();
            // A `println!` that keeps its name will end as a `print!` with a raw newline.
            let first = width(&path[length - 1]) - usize::from(path[0].ends_with("ln"));
            count * (if is_alias { 1 } else { first } + rest)
        });
        paths.sum::<usize>() + width(&statement(&plan, &|_| "a".to_owned()))
    }

    /// The best that adding or removing one import at a time reaches, from no glob or from any one.
    pub fn solve(&self) -> Plan {
        let mut moves: BTreeSet<(Path, Way)> = self
            .globbable
            .iter()
            .map(|path| (path.clone(), Way::Glob))
            .collect();
        let starts: Vec<Option<(Path, Way)>> =
            moves.iter().cloned().map(Some).chain([None]).collect();
        for path in self.uses.keys() {
            for length in 1..=path.len() {
                let prefix = &path[..length];
                let count: usize = self
                    .uses
                    .iter()
                    .filter(|(other, _)| other.starts_with(prefix))
                    .map(|(_, count)| count)
                    .sum();
                let size = width(&path[length - 1]);
                moves.extend(
                    (count * (size - 1) > size + 5 || length > 1 && count > 1)
                        .then(|| (prefix.to_vec(), Way::Aliased)),
                );
                moves.extend((length > 1 && count > 1).then(|| (prefix.to_vec(), Way::Named)));
            }
        }
        moves.retain(|entry| !self.fixed.contains(entry));
        // The `use` itself must be paid for before any one alias can pay.
        let all_aliases = moves
            .iter()
            .filter(|(path, way)| *way == Way::Aliased && path.len() == 1)
            .cloned();
        let plans = starts
            .into_iter()
            .rev()
            .take(8)
            .map(Vec::from_iter)
            .chain([all_aliases.collect()]);
        let descended = plans
            .map(|start| self.descend(self.fixed.iter().cloned().chain(start).collect(), &moves));
        self.completed(
            &descended
                .min_by_key(|plan| self.cost(plan))
                .unwrap_or_default(),
        )
    }

    fn descend(&self, mut plan: Plan, moves: &BTreeSet<(Path, Way)>) -> Plan {
        let mut cost = self.cost(&plan);
        loop {
            let before = cost;
            for entry in moves {
                let toggled: Plan = plan
                    .symmetric_difference(&Plan::from([entry.clone()]))
                    .cloned()
                    .collect();
                let toggled_cost = self.cost(&toggled);
                if toggled_cost < cost {
                    (plan, cost) = (toggled, toggled_cost);
                }
            }
            if cost == before {
                return plan;
            }
        }
    }
}

/// The shortest `use` for a plan.
pub fn statement(plan: &Plan, alias: &dyn Fn(&Path) -> String) -> String {
    let branches = branches(&plan.iter().collect::<Vec<_>>(), 0, alias);
    match &branches[..] {
        [] => String::new(),
        [only] => format!("use {only};"),
        _ => format!("use{{{}}};", branches.join(",")),
    }
}

/// What goes inside the braces after the first `depth` segments, which all `entries` share.
fn branches(
    entries: &[&(Path, Way)],
    depth: usize,
    alias: &dyn Fn(&Path) -> String,
) -> Vec<String> {
    let mut texts = Vec::new();
    for group in entries.chunk_by(|one, other| one.0.get(depth) == other.0.get(depth)) {
        let Some(name) = group[0].0.get(depth) else {
            texts.extend(group.iter().map(|(path, way)| match way {
                Way::Named => "self".to_owned(),
                Way::Aliased => format!("self as {}", alias(path)),
                Way::Glob => "*".to_owned(),
            }));
            continue;
        };
        let inner = branches(group, depth + 1, alias);
        let is_own = |text: &String| text == "self" || text.starts_with("self ");
        let alone = |text: &String| {
            if is_own(text) {
                format!("{name}{}", &text[4..])
            } else {
                format!("{name}::{text}")
            }
        };
        let braced = |texts: &[String]| format!("{name}::{{{}}}", texts.join(","));
        let (own, others): (Vec<String>, Vec<String>) = inner.iter().cloned().partition(is_own);
        let forms = [
            inner.iter().map(alone).collect(),
            own.iter().map(alone).chain([braced(&others)]).collect(),
            vec![braced(&inner)],
        ];
        texts.extend(
            forms
                .into_iter()
                .min_by_key(|form: &Vec<String>| width(&form.join(",")))
                .unwrap_or_default(),
        );
    }
    texts
}
