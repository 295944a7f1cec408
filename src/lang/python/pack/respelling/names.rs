//! The variables of a respelling, and the names that they may take.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;

use crate::lang::python::pack::Program;
use crate::lang::python::pack::anneal::below;
use crate::lang::python::rename::{LETTERS, Renaming, analyse};
use crate::lang::python::syntax::ast::{Block, Ident, StmtKind, intern, walk_stmts};
use crate::lang::python::syntax::{parse, print};

/// A variable is printed as this, its number and `_`.
const MARKER: &str = "v4r1able";
/// Every pair is tested for a conflict.
const MAX_VARIABLES: usize = 2000;
/// The bytes beside a name that make two of its places alike.
const CONTEXT: usize = 3;

#[derive(Default)]
pub struct Variables {
    /// Those that are common in the rest of the text come first, since their letters have short codes.
    pub names: Vec<Ident>,
    /// For each variable, an index into `names`.
    pub given: Vec<usize>,
    conflicts: Vec<Vec<usize>>,
    /// By variable, then by name.
    allowed: Vec<Vec<bool>>,
    /// The variable at each place, in the order of the text.
    uses: Vec<usize>,
    /// Groups of variables that stand beside the same text, which could match if they shared a name.
    lookalikes: Vec<Vec<usize>>,
}

impl Variables {
    /// Also gives the program's text with a marker for each use.
    pub fn of(text: &str, program: &Program) -> Option<(Self, String)> {
        let mut module = parse::parse(text, program.version).ok()?;
        let facts = analyse(&mut module, program.version, program.options);
        let renaming = Renaming::of(&module, &facts, program.version, program.options, &[]);
        let given = renaming.names();
        if text.contains(MARKER) {
            return None;
        } else if given.len() > MAX_VARIABLES {
            return Some((Self::default(), text.to_owned()));
        }
        let imported = imported_names(&module);
        let marker = |(index, name)| {
            if imported.contains(name) {
                *name
            } else {
                intern(&format!("{MARKER}{index}_"))
            }
        };
        renaming.apply(
            &mut module,
            &given.iter().enumerate().map(marker).collect::<Vec<_>>(),
        );
        let marked = print::print(&module, program.version, print::Style::default());
        let marked = super::layout::with_markers(text, &marked).unwrap_or(marked);

        let spans: Vec<_> = spans(&marked).collect();
        let between = gaps_between(&marked, &spans);
        let mut names: Vec<Ident> = (0..LETTERS.len())
            .map(|at| &LETTERS[at..=at])
            .chain(given.iter().copied())
            .collect();
        let fixed_text = between.concat();
        names.sort_by_cached_key(|name| {
            (name.len(), Reverse(fixed_text.matches(name).count()), *name)
        });
        names.dedup();
        let is_allowed = |variable: usize, name: Ident| {
            name == given[variable]
                || !imported.contains(&given[variable]) && renaming.may_take(variable, name)
        };
        let all = || 0..given.len();
        let variables = Self {
            given: given
                .iter()
                .map(|own| names.iter().position(|name| name == own))
                .collect::<Option<_>>()?,
            conflicts: all()
                .map(|a| all().filter(|&b| renaming.conflict(a, b)).collect())
                .collect(),
            allowed: all()
                .map(|variable| {
                    names
                        .iter()
                        .map(|name| is_allowed(variable, name))
                        .collect()
                })
                .collect(),
            uses: spans.iter().map(|(_, variable)| *variable).collect(),
            lookalikes: lookalikes(&spans, &between),
            names,
        };
        Some((variables, marked))
    }

    /// Namings to start from. Each takes the variables in some order, and gives each the first name that fits.
    pub fn starts(&self) -> Vec<Vec<usize>> {
        let mut places = vec![(usize::MAX, 0, 0usize); self.given.len()];
        for (at, &variable) in self.uses.iter().enumerate() {
            let (first, _, count) = places[variable];
            places[variable] = (first.min(at), at, count + 1);
        }
        let by = |key: &dyn Fn(usize, usize, usize) -> (usize, usize)| {
            let mut order: Vec<usize> = (0..places.len()).collect();
            // Those that keep their names choose first.
            order.sort_by_key(|&variable| {
                Some(places[variable])
                    .filter(|place| place.2 > 0)
                    .map(|(first, last, count)| key(first, last, count))
            });
            self.coloured(&order)
        };
        let mut starts = vec![
            by(&|_, _, count| (usize::MAX - count, 0)),
            by(&|first, _, _| (first, 0)),
        ];
        // Short-lived variables named in order of appearance make functions look alike.
        starts.extend(
            [20, 60, 200]
                .map(|reach| by(&|first, last, _| (usize::from(last - first > reach), first))),
        );
        starts.into_iter().flatten().collect()
    }

    fn coloured(&self, order: &[usize]) -> Option<Vec<usize>> {
        let mut names = vec![usize::MAX; order.len()];
        for &variable in order {
            let mut free = self.allowed[variable].clone();
            for &other in &self.conflicts[variable] {
                free.get_mut(names[other])
                    .into_iter()
                    .for_each(|is_free| *is_free = false);
            }
            names[variable] = free.iter().position(|&is_free| is_free)?;
        }
        Some(names)
    }

    /// Renames one variable, and with it those that are in its way.
    pub fn mutate(&self, names: &mut [usize], rng: &mut Rng) {
        let any = |items: &[usize], rng: &mut Rng| items[below(rng, items.len())];
        let (variable, name) = match rng.u8(..4) {
            0 if !self.lookalikes.is_empty() => {
                let group = &self.lookalikes[below(rng, self.lookalikes.len())];
                (any(group, rng), names[any(group, rng)])
            }
            1 => (below(rng, names.len()), any(names, rng)),
            _ => {
                let reach = 1 + below(rng, self.names.len());
                (below(rng, names.len()), below(rng, reach))
            }
        };
        let pair = [names[variable], name];
        let mut chain = vec![variable];
        if rng.u8(..4) == 0 {
            chain = (0..names.len())
                .filter(|&other| pair.contains(&names[other]))
                .collect();
        }
        let mut done = 0;
        while let Some(&member) = chain.get(done) {
            for &other in &self.conflicts[member] {
                if pair.contains(&names[other]) && !chain.contains(&other) {
                    chain.push(other);
                }
            }
            done += 1;
        }
        let swapped = |name: usize| pair[usize::from(name == pair[0])];
        if chain
            .iter()
            .all(|&member| self.allowed[member][swapped(names[member])])
        {
            chain
                .into_iter()
                .for_each(|member| names[member] = swapped(names[member]));
        }
    }
}

/// Where each marker stands, and its variable.
pub fn spans(marked: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
    marked.match_indices(MARKER).filter_map(|(start, _)| {
        let (number, _) = marked[start + MARKER.len()..].split_once('_')?;
        Some((
            start..start + MARKER.len() + number.len() + 1,
            number.parse().ok()?,
        ))
    })
}

fn gaps_between<'a>(marked: &'a str, spans: &[(Range<usize>, usize)]) -> Vec<&'a str> {
    let starts = [0]
        .into_iter()
        .chain(spans.iter().map(|(span, _)| span.end));
    let ends = spans
        .iter()
        .map(|(span, _)| span.start)
        .chain([marked.len()]);
    starts
        .zip(ends)
        .map(|(start, end)| &marked[start..end])
        .collect()
}

fn lookalikes(spans: &[(Range<usize>, usize)], between: &[&str]) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<[&[u8]; 2], Vec<usize>> = BTreeMap::new();
    for ((_, variable), sides) in spans.iter().zip(between.windows(2)) {
        let (before, after) = (sides[0].as_bytes(), sides[1].as_bytes());
        for from_before in 0..=CONTEXT {
            let before = &before[before.len().saturating_sub(from_before)..];
            let after = &after[..after.len().min(CONTEXT - from_before)];
            let group = groups.entry([before, after]).or_default();
            group.extend((!group.contains(variable)).then_some(variable));
        }
    }
    groups
        .into_values()
        .filter(|group| group.len() > 1)
        .collect()
}

/// Any other name for one of these would need an `as`.
fn imported_names(module: &Block) -> Vec<Ident> {
    let mut names = Vec::new();
    walk_stmts(module, &mut |stmt| {
        if let StmtKind::Import(aliases) | StmtKind::ImportFrom(_, aliases) = &stmt.kind {
            let unchanged = aliases
                .iter()
                .filter(|alias| alias.binds_root || alias.path == alias.name.text);
            names.extend(unchanged.map(|alias| alias.name.text));
        }
    });
    names
}
