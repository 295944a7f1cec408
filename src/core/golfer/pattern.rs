//! Moves that are written as one line: `A if C else B => [B,A][C] ;; C and A or B`.
//!
//! - A capital letter matches anything, and the same thing each time. `I J X Y Z F` match only
//!   names, `K M N` only numbers, and `S` only a string.
//! - A capital and `_` matches any run of statements, clauses or items.
//! - `_a`, `_b` and so on are new variables. `¶` breaks a line.
//! - `;;` parts alternatives, and `<=>` goes both ways.
//! - An alternative may end in substitutions. `@in P := Q` replaces each `P` in what was matched,
//!   or in the loop whose head was. `@all` does so everywhere, and `@one` at any one place.
//! - `@find P` binds more capitals, in each way that `P` matches where `@in` would look.

use std::ops::Range;

use super::tree::{NodeId, Role, Tree, indent_of_last_line, indented};
use crate::core::rule::{Move, RuleId};

/// Runs of items can be split in very many ways.
const MATCHES_AT_A_PLACE: usize = 12;
const PLACES_FOR_ONE: usize = 4;

/// A piece of a program: some siblings in a tree.
pub struct Fragment {
    pub tree: Tree,
    pub roots: Vec<NodeId>,
    /// The label that their parent must have.
    pub within: Option<u64>,
}

/// What a language tells of its patterns.
#[derive(Clone, Copy)]
pub struct Grammar {
    pub parse: fn(&str) -> Option<Fragment>,
    /// An empty run of statements.
    pub nothing: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Inside,
    Everywhere,
    OnePlace,
}

struct Alternative {
    template: String,
    finds: Vec<Fragment>,
    substitutions: Vec<(Reach, Fragment, String)>,
}

pub struct Pattern {
    pub rule: RuleId,
    from: Fragment,
    alternatives: Vec<Alternative>,
    nothing: &'static str,
}

/// What a capital stands for.
#[derive(Clone, Copy)]
struct Binding<'a> {
    capital: &'a str,
    nodes: &'a [NodeId],
    is_statements: bool,
}

type Edit = (Range<usize>, String);

impl Pattern {
    /// `Err` is the part that does not parse.
    pub fn parse(rule: RuleId, line: &str, grammar: Grammar) -> Result<Vec<Self>, String> {
        let line = line.replace('¶', "\n");
        let fragment = |text: &str| (grammar.parse)(text.trim()).ok_or_else(|| text.to_owned());
        let substitution = |text: &str| {
            let (reach, rest) = text.split_once(' ').ok_or(text)?;
            let (from, to) = rest.split_once(" := ").ok_or(text)?;
            let reach = match reach {
                "in" => Reach::Inside,
                "all" => Reach::Everywhere,
                "one" => Reach::OnePlace,
                _ => return Err(text.to_owned()),
            };
            Ok((reach, fragment(from)?, to.trim().to_owned()))
        };
        let alternative = |text: &str| {
            let mut parts = text.split(" @");
            Ok(Alternative {
                template: parts.next().unwrap_or_default().trim().to_owned(),
                finds: (parts.clone().filter_map(|it| it.strip_prefix("find ")))
                    .map(fragment)
                    .collect::<Result<_, _>>()?,
                substitutions: (parts.filter(|it| !it.starts_with("find ")))
                    .map(substitution)
                    .collect::<Result<_, String>>()?,
            })
        };
        let one_way = |from: &str, to: &str| {
            Ok(Self {
                rule,
                from: fragment(from)?,
                alternatives: to
                    .split(";;")
                    .map(alternative)
                    .collect::<Result<_, String>>()?,
                nothing: grammar.nothing,
            })
        };
        match (line.split_once(" <=> "), line.split_once(" => ")) {
            (Some((left, right)), _) => [one_way(left, right), one_way(right, left)],
            (_, Some((from, to))) => return Ok(vec![one_way(from, to)?]),
            _ => return Err(line),
        }
        .into_iter()
        .collect()
    }

    pub fn moves(&self, tree: &Tree, spare_names: &[String], moves: &mut Vec<Move>) {
        each_match(&self.from, tree, tree.ids(), &[], &mut |nodes, bindings| {
            let site = Site {
                tree,
                nodes,
                bindings,
                spare_names,
                nothing: self.nothing,
            };
            let edits = self
                .alternatives
                .iter()
                .flat_map(|it| site.find(it, &it.finds));
            let rule = self.rule;
            moves.extend(edits.map(|edits| Move { rule, edits }));
        });
    }
}

/// Matches `from` against each run of siblings whose parent is among `parents`.
fn each_match<'a>(
    from: &'a Fragment,
    tree: &'a Tree,
    parents: Range<NodeId>,
    known: &[Binding<'a>],
    found: &mut dyn FnMut(&'a [NodeId], &[Binding<'a>]),
) {
    let first = &from.tree[from.roots[0]];
    let is_open = capital(&from.tree, from.roots[0]).is_some();
    for parent in parents.filter(|&it| from.within.is_none_or(|label| tree[it].label == label)) {
        let siblings = &tree[parent].children[..];
        for start in 0..siblings.len() {
            let node = &tree[siblings[start]];
            if !is_open && node.label != first.label
                || node.is_expression() != first.is_expression()
            {
                continue;
            }
            let is_fixed = from.roots.iter().all(|&it| run(&from.tree, it).is_none());
            let most = if is_fixed {
                from.roots.len()
            } else {
                usize::MAX
            };
            let mut left = MATCHES_AT_A_PLACE;
            for count in (1..=most.min(siblings.len() - start)).rev() {
                let nodes = &siblings[start..start + count];
                let matcher = Matcher {
                    from: &from.tree,
                    tree,
                };
                matcher.all(&from.roots, nodes, &mut known.to_vec(), &mut |bindings| {
                    if left > 0 {
                        left -= 1;
                        found(nodes, bindings)
                    }
                });
            }
        }
    }
}

/// The capital that a node of a pattern is, alone or as a statement or a clause.
fn capital(pattern: &Tree, id: NodeId) -> Option<&str> {
    let text = pattern.text_of(id).trim_matches(['(', ')']);
    let is_capital = matches!(text.as_bytes(), [b'A'..=b'Z']) && pattern[id].children.is_empty();
    is_capital.then_some(text).or_else(|| run(pattern, id))
}

fn run(pattern: &Tree, id: NodeId) -> Option<&str> {
    let text = pattern.text_of(id).trim_end_matches(';');
    let text = text.strip_prefix("if ").unwrap_or(text);
    let text = text.strip_prefix("for _ in ").unwrap_or(text);
    let is_run = matches!(text.as_bytes(), [b'A'..=b'Z', b'_']);
    // A block or a list of arguments may be spelt as its only item is.
    (is_run && !pattern[id].is_list).then_some(text)
}

#[derive(Clone, Copy)]
struct Matcher<'a> {
    from: &'a Tree,
    tree: &'a Tree,
}

type Then<'a, 'then> = &'then mut dyn FnMut(&mut Vec<Binding<'a>>);

impl<'a> Matcher<'a> {
    /// Calls `then` for each way in which `wanted` matches all of `nodes`.
    fn all(
        self,
        wanted: &[NodeId],
        nodes: &'a [NodeId],
        known: &mut Vec<Binding<'a>>,
        then: Then<'a, '_>,
    ) {
        let Some((&first, rest)) = wanted.split_first() else {
            if nodes.is_empty() {
                then(known);
            }
            return;
        };
        let Some(capital) = capital(self.from, first) else {
            if let Some((&node, others)) = nodes.split_first()
                && self.tree[node].label == self.from[first].label
            {
                let (inner, children) = (&self.from[first].children, &self.tree[node].children);
                self.all(inner, children, known, &mut |known| {
                    self.all(rest, others, known, then)
                });
            }
            return;
        };
        let counts = match capital.len() {
            1 => 1..nodes.len().min(1) + 1,
            _ => 0..nodes.len() + 1,
        };
        for count in counts {
            let (taken, others) = nodes.split_at(count);
            let shapes = |nodes: &'a [NodeId]| nodes.iter().map(|&it| self.tree[it].shape);
            let fits = match known.iter().find(|it| it.capital == capital) {
                Some(bound) => shapes(bound.nodes).eq(shapes(taken)),
                None => match capital {
                    "I" | "J" | "X" | "Y" | "Z" | "F" => self.tree[taken[0]].role == Role::Name,
                    "K" | "M" | "N" => self.tree[taken[0]].role == Role::Number,
                    "S" => self.tree[taken[0]].role == Role::Text,
                    _ => true,
                },
            };
            if fits {
                known.push(Binding {
                    capital,
                    nodes: taken,
                    is_statements: self.from[first].role == Role::Statement,
                });
                self.all(rest, others, known, then);
                known.pop();
            }
        }
    }
}

/// One match.
#[derive(Clone, Copy)]
struct Site<'a> {
    tree: &'a Tree,
    nodes: &'a [NodeId],
    bindings: &'a [Binding<'a>],
    spare_names: &'a [String],
    nothing: &'static str,
}

impl Site<'_> {
    fn span(&self, nodes: &[NodeId]) -> Range<usize> {
        self.tree[nodes[0]].range.start..self.tree[nodes[nodes.len() - 1]].range.end
    }

    /// The edits of each move that the alternative makes here.
    fn find(&self, alternative: &Alternative, wanted: &[Fragment]) -> Vec<Vec<Edit>> {
        let Some((first, rest)) = wanted.split_first() else {
            return self.rewrite(alternative);
        };
        let (mut moves, mut shapes) = (Vec::new(), Vec::new());
        each_match(
            first,
            self.tree,
            self.inside(),
            self.bindings,
            &mut |nodes, bindings| {
                let shape = self.tree[nodes[0]].shape;
                if !shapes.contains(&shape) && shapes.len() < PLACES_FOR_ONE {
                    shapes.push(shape);
                    moves.extend(Site { bindings, ..*self }.find(alternative, rest));
                }
            },
        );
        moves
    }

    fn inside(&self) -> Range<NodeId> {
        let (tree, first) = (self.tree, self.nodes[0]);
        match tree[first].role {
            Role::Head => tree.subtree(tree[first].parent),
            _ => first..tree.subtree(self.nodes[self.nodes.len() - 1]).end,
        }
    }

    fn rewrite(&self, alternative: &Alternative) -> Vec<Vec<Edit>> {
        let mut variants = vec![Vec::new()];
        for (reach, from, template) in &alternative.substitutions {
            let mut edits = self.substitute(*reach, from, template);
            if *reach == Reach::OnePlace {
                edits.truncate(PLACES_FOR_ONE);
                let with = |edit: Edit| [&variants[0][..], &[edit]].concat();
                variants = edits.into_iter().map(with).collect();
            } else {
                variants.iter_mut().for_each(|it| it.extend(edits.clone()));
            }
            if variants.is_empty() {
                return variants;
            }
        }
        let whole = self.span(self.nodes);
        let finish = |mut edits: Vec<Edit>| {
            // Of two that overlap, the outer stays, or else the one that is listed first.
            edits.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));
            edits.dedup_by(|next, last| next.0.start < last.0.end);
            let main = self.edit(&alternative.template, &edits);
            edits.retain(|(range, _)| range.end <= whole.start || whole.end <= range.start);
            edits.push(main);
            edits.sort_by_key(|(range, _)| range.start);
            edits
        };
        variants.into_iter().map(finish).collect()
    }

    fn substitute(&self, reach: Reach, from: &Fragment, template: &str) -> Vec<Edit> {
        let (tree, first) = (self.tree, self.nodes[0]);
        let is_head = tree[first].role == Role::Head;
        let scope = match reach {
            Reach::Inside => self.inside(),
            _ => tree.ids(),
        };
        let whole = self.span(self.nodes);
        let mut edits = Vec::new();
        each_match(from, tree, scope, self.bindings, &mut |nodes, bindings| {
            let is_matched = whole.contains(&tree[nodes[0]].range.start);
            let is_read = !tree[nodes[0]].is_target;
            if is_read && !(is_matched && (is_head || reach == Reach::OnePlace)) {
                edits.push(
                    Site {
                        nodes,
                        bindings,
                        ..*self
                    }
                    .edit(template, &[]),
                );
            }
        });
        edits
    }

    /// Fills in a template. `inner` are edits to make in the pieces that it takes from the text.
    fn edit(&self, template: &str, inner: &[Edit]) -> Edit {
        let mut text = String::new();
        let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
        let mut rest = template;
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|it| !is_word(it)).unwrap_or(rest.len());
            let (word, after) = rest.split_at(length.max(first.len_utf8()));
            rest = after;
            let piece = match (
                word.as_bytes(),
                self.bindings.iter().find(|it| it.capital == word),
            ) {
                (_, Some(binding)) => self.piece(binding, inner),
                ([b'_', letter @ b'a'..=b'z'], _) => {
                    let spare = self.spare_names.get(usize::from(letter - b'a'));
                    spare.map_or(word, String::as_str).to_owned()
                }
                _ => {
                    text.push_str(word);
                    continue;
                }
            };
            text += &indented(&piece, indent_of_last_line(&text));
        }
        let node = &self.tree[self.nodes[0]];
        if node.is_expression() && node.kind != "slice" && !text.starts_with('*') {
            text = format!("({text})");
        }
        self.tree.edit(self.span(self.nodes), &text)
    }

    fn piece(&self, binding: &Binding, inner: &[Edit]) -> String {
        if binding.nodes.is_empty() {
            return if binding.is_statements {
                self.nothing
            } else {
                ""
            }
            .to_owned();
        }
        let range = self.span(binding.nodes);
        let mut text = self.tree.text[range.clone()].to_owned();
        let is_inside = |(it, _): &&Edit| range.start <= it.start && it.end <= range.end;
        for (place, new) in inner.iter().filter(is_inside).rev() {
            text.replace_range(place.start - range.start..place.end - range.start, new);
        }
        match binding.nodes {
            _ if binding.is_statements => {
                let margin = " ".repeat(self.tree.indent_at(range.start));
                text.replace(&format!("\n{margin}"), "\n")
            }
            [only] => self.tree.bracketed(*only, &text),
            _ => text,
        }
    }
}
