//! Gives the shortest names to the variables that are used most.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Version;
use super::analysis::Facts;
use super::analysis::trace::{MODULE, ScopeId, ScopeKind};
use super::syntax::ast::{Block, Ident, StmtKind, VarId, intern, walk_names_mut, walk_stmts};
use crate::core::shrink::Options;
use crate::core::source::Score;

/// The names of one character, in the order that they are given.
pub const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";

/// The name at a place in the order of length. Some are keywords.
pub fn nth_name(index: usize, score: Score) -> Ident {
    const LATER: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let Some(mut rest) = index.checked_sub(LETTERS.len()) else {
        return &LETTERS[index..=index];
    };
    // These ideographs are all identifiers, and normalisation leaves them alone.
    if let Some(ideograph) = ('\u{4e00}'..='\u{9fa5}')
        .nth(rest)
        .filter(|_| score == Score::Chars)
    {
        return intern(&ideograph.to_string());
    }
    let mut name = String::from(char::from(LATER[rest % 52]));
    rest = rest / 52 + 1;
    while rest > 0 {
        name.push(LATER[(rest - 1) % LATER.len()].into());
        rest = (rest - 1) / LATER.len();
    }
    intern(&name)
}

pub fn is_keyword(name: &str) -> bool {
    matches!(
        name,
        "as" | "if" | "in" | "is" | "or" | "and" | "def" | "del" | "for" | "not" | "try"
    )
}

struct Variable {
    id: VarId,
    name: Ident,
    weight: usize,
    /// Its own scope, and those that a use looks out through.
    scopes: Vec<ScopeId>,
    /// The stretch of its own scope in which it holds a value that matters, if that is known.
    life: Option<(usize, usize)>,
    /// A pattern binds it, where `_` binds nothing.
    is_capture: bool,
    /// An importer could see it, so its name starts with `_`.
    is_hidden: bool,
}

/// The variables that can be renamed, and which of them must differ.
pub struct Renaming<'a> {
    facts: &'a Facts,
    variables: Vec<Variable>,
    /// The names that stay, in each scope that they are seen from.
    fixed: FxHashSet<(ScopeId, Ident)>,
}

/// Resolves a freshly parsed module, and gathers what [`Renaming::of`] needs.
pub fn analyse(module: &mut Block, version: Version, options: &Options) -> Facts {
    let (mut facts, _) = Facts::resolving(module, version, options);
    facts.reflect(module, options);
    facts
}

impl<'a> Renaming<'a> {
    /// Variables with one of the `kept` names stay as they are.
    pub fn of(
        module: &Block,
        facts: &'a Facts,
        version: Version,
        options: &Options,
        kept: &[Ident],
    ) -> Self {
        let trace = &facts.trace;
        let (mut captures, mut caught) = (FxHashSet::default(), FxHashSet::default());
        // A `__private` member is stored under the name of its class, so no two may share one.
        let mut unique = FxHashSet::default();
        walk_stmts(module, &mut |stmt| match stmt.kind {
            StmtKind::Class(_) if facts.observed.mangles => {
                stmt.binds(&mut |name| _ = unique.insert(name.id))
            }
            StmtKind::Match(..) => stmt.binds(&mut |name| _ = captures.insert(name.id)),
            StmtKind::Try(_) => stmt.binds(&mut |name| _ = caught.insert(name.id)),
            _ => {}
        });
        let frees_early = facts.observed.lifetimes
            || trace
                .occurrences
                .iter()
                .any(|found| found.name.text == "open");
        let mut indexes = FxHashMap::default();
        let mut variables = Vec::new();
        for (id, var) in facts
            .vars()
            .filter(|(_, var)| !var.pinned && !kept.contains(&var.text))
        {
            indexes.insert(id, variables.len());
            variables.push(Variable {
                id,
                name: var.text,
                weight: 0,
                scopes: [var.scope]
                    .into_iter()
                    .chain(unique.contains(&id).then_some(MODULE))
                    .collect(),
                life: facts
                    .life(var)
                    .filter(|_| !frees_early && !caught.contains(&id) && !unique.contains(&id)),
                is_capture: captures.contains(&id),
                is_hidden: options.exports_everything() && var.scope == MODULE,
            });
        }
        let mut fixed = FxHashSet::default();
        let mut seen = FxHashSet::default();
        for found in &trace.occurrences {
            let (name, home) = (found.name, facts.var(found.name).scope);
            let mut variable = indexes.get(&name.id).map(|&index| &mut variables[index]);
            variable
                .iter_mut()
                .for_each(|variable| variable.weight += 1);
            if !seen.insert((found.scope, name.id, name.text)) {
                continue;
            }
            let depth = trace
                .outward(found.scope)
                .position(|scope| scope == home)
                .unwrap_or(usize::MAX - 1);
            let path = trace.outward(found.scope).take(depth + 1);
            let visible = path.filter(|&scope| {
                scope == found.scope || trace.scopes[scope].kind != ScopeKind::Class
            });
            // From 3.12, a comprehension's variable can hide a name from the rest of its function.
            let may_hide = version >= Version(12) || options.runs_on_later_versions;
            let host = Some(trace.scopes[home].host)
                .filter(|&host| host != home && host != MODULE && may_hide);
            for scope in visible.chain(host) {
                match &mut variable {
                    Some(variable) => variable.scopes.push(scope),
                    None => _ = fixed.insert((scope, name.text)),
                }
            }
        }
        for variable in &mut variables {
            let home = variable.scopes[0];
            variable
                .scopes
                .sort_unstable_by_key(|&scope| (scope != home, scope));
            variable.scopes.dedup();
        }
        variables.sort_by_key(|variable| std::cmp::Reverse(variable.weight));
        Self {
            facts,
            variables,
            fixed,
        }
    }

    /// The present name of each variable, from the most used to the least.
    pub fn names(&self) -> Vec<Ident> {
        self.variables
            .iter()
            .map(|variable| variable.name)
            .collect()
    }

    /// Whether two variables must have different names.
    pub fn conflict(&self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.variables[a], &self.variables[b]);
        let apart = |scope: &ScopeId| {
            [a.scopes[0], b.scopes[0]] == [*scope; 2] && are_apart(a.life, b.life)
        };
        a.id != b.id
            && a.scopes
                .iter()
                .any(|scope| b.scopes.contains(scope) && !apart(scope))
    }

    /// Whether a variable may have this name, other renameable variables aside.
    pub fn may_take(&self, variable: usize, name: Ident) -> bool {
        let variable = &self.variables[variable];
        let is_misread = is_keyword(name)
            || name == "_" && variable.is_capture
            || variable.is_hidden && !name.starts_with('_');
        !is_misread
            && !self.facts.is_reserved(name)
            && !variable
                .scopes
                .iter()
                .any(|&scope| self.fixed.contains(&(scope, name)))
    }

    /// A short name for each variable.
    pub fn shortest(&self, score: Score) -> Vec<Ident> {
        type Lives = Vec<Option<(usize, usize)>>;
        let mut holders: FxHashMap<(ScopeId, Ident), Lives> = FxHashMap::default();
        // Below this, the longer names of a scope are known to be taken.
        let mut floors = vec![LETTERS.len(); self.facts.trace.scopes.len()];
        let mut names = Vec::with_capacity(self.variables.len());
        for (index, variable) in self.variables.iter().enumerate() {
            let home = variable.scopes[0];
            let spell = |nth| match nth_name(nth, score) {
                name if variable.is_hidden => intern(&format!("_{}", name.replace('_', "0"))),
                name => name,
            };
            let fits = |name: Ident, sharing: bool| {
                let is_free = |scope: &ScopeId| {
                    holders.get(&(*scope, name)).is_none_or(|lives| {
                        sharing
                            && *scope == home
                            && lives.len() < 64
                            && lives.iter().all(|life| are_apart(*life, variable.life))
                    })
                };
                variable.scopes.iter().all(is_free) && self.may_take(index, name)
            };
            let letter = |sharing| {
                (0..LETTERS.len())
                    .map(spell)
                    .find(|&name| fits(name, sharing))
            };
            let name = letter(false).or_else(|| letter(true)).unwrap_or_else(|| {
                let floor = variable
                    .scopes
                    .iter()
                    .map(|&scope| floors[scope])
                    .max()
                    .unwrap_or(0);
                let nth = (floor..usize::MAX)
                    .find(|&nth| fits(spell(nth), false))
                    .expect("names never run out");
                floors[home] = nth + 1;
                spell(nth)
            });
            for &scope in &variable.scopes {
                holders
                    .entry((scope, name))
                    .or_default()
                    .push(variable.life.filter(|_| scope == home));
            }
            names.push(name);
        }
        names
    }

    /// Gives each variable the name at its index.
    pub fn apply(&self, module: &mut Block, names: &[Ident]) {
        let by_id: FxHashMap<VarId, Ident> = self
            .variables
            .iter()
            .map(|variable| variable.id)
            .zip(names.iter().copied())
            .collect();
        walk_names_mut(module, &mut |name| {
            name.text = by_id.get(&name.id).unwrap_or(&name.text)
        });
    }
}

fn are_apart(a: Option<(usize, usize)>, b: Option<(usize, usize)>) -> bool {
    a.zip(b).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::python::syntax::parse::parse;

    #[test]
    fn a_variable_lives_through_the_clauses_that_repeat_its_use() {
        let conflict = |code: &str| {
            let (version, options) = (Version(11), Options::default());
            let mut module = parse(code, version).unwrap();
            let facts = analyse(&mut module, version, &options);
            let renaming = Renaming::of(&module, &facts, version, &options, &[]);
            let place = |name| {
                renaming
                    .names()
                    .iter()
                    .position(|own| *own == name)
                    .unwrap()
            };
            renaming.conflict(place("row"), place("cell"))
        };
        assert!(conflict(
            "[cell for row in a for turn in b for cell in row]"
        ));
        assert!(!conflict("[cell for row in a for cell in row]"));
    }
}
