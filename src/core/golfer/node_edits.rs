//! Edits of a tree that know nothing of what it means.

use std::ops::Range;

use fastrand::Rng;

use super::dialect::Vocabulary;
use super::tree::{NodeId, Role, Tree};
use crate::core::rule::{Move, RuleId};

const DELETE: RuleId = RuleId::bold("delete-node");
const HOIST: RuleId = RuleId::bold("hoist-node");
const REPLACE: RuleId = RuleId::bold("replace-node");
const REPLACE_ALL: RuleId = RuleId::bold("replace-everywhere");
const REUSE: RuleId = RuleId::bold("reuse-expression");
const SWAP: RuleId = RuleId::bold("swap-nodes");
const RELOCATE: RuleId = RuleId::bold("move-statement");
const INVENT: RuleId = RuleId::bold("invent-expression");
const SHARE: RuleId = RuleId::bold("name-repeat");

pub const RULES: &[(RuleId, &str)] = &[
    (DELETE, "Deletes statements, clauses or items."),
    (
        HOIST,
        "Puts a part of a statement or an expression in place of the whole.",
    ),
    (
        REPLACE,
        "Puts a name or a small constant in place of an expression.",
    ),
    (
        REPLACE_ALL,
        "Makes one change to every copy of an expression or a name.",
    ),
    (
        REUSE,
        "Puts an expression from elsewhere in place of another.",
    ),
    (SWAP, "Swaps two neighbours."),
    (RELOCATE, "Moves a statement into or out of a block."),
    (
        INVENT,
        "Puts a random operation on small values in place of an expression.",
    ),
    (SHARE, "Gives a name to an expression that is repeated."),
];

/// How many edits of a kind that has very many are drawn for each node.
const DRAWS: usize = 6;
const LONGEST_DELETION: usize = 4;

pub fn moves(tree: &Tree, words: &Vocabulary, random: &mut Rng) -> Vec<Move> {
    let mut editor = Editor {
        tree,
        words,
        names: Vec::new(),
        values: (tree.ids().filter(|&id| tree[id].is_value())).collect(),
        random,
        moves: Vec::new(),
    };
    for id in tree.ids() {
        if tree[id].is_list {
            editor.delete_from(id);
        }
        editor.swap_in(id);
        if tree[id].role == Role::Statement {
            editor.restructure(id);
        } else if tree[id].is_expression() {
            editor.replace(id);
        }
    }
    editor.moves
}

struct Editor<'a> {
    tree: &'a Tree,
    words: &'a Vocabulary,
    /// The variables at the node in hand.
    names: Vec<&'a str>,
    values: Vec<NodeId>,
    random: &'a mut Rng,
    moves: Vec<Move>,
}

impl Editor<'_> {
    fn offer(&mut self, rule: RuleId, edits: impl IntoIterator<Item = (Range<usize>, String)>) {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        self.moves.push(Move { rule, edits });
    }

    fn delete_from(&mut self, list: NodeId) {
        let (tree, items) = (self.tree, &self.tree[list].children);
        let range = |index: usize| &tree[items[index]].range;
        for first in 0..items.len() {
            let short = first..items.len().min(first + LONGEST_DELETION);
            for last in short
                .clone()
                .chain((short.end < items.len()).then(|| items.len() - 1))
            {
                let edit = match () {
                    () if tree[list].role == Role::Block => {
                        (range(first).start..range(last).end, self.words.nothing)
                    }
                    () if last + 1 < items.len() => (range(first).start..range(last + 1).start, ""),
                    () if first > 0 => (range(first - 1).end..range(last).end, ""),
                    () => (range(first).start..range(last).end, ""),
                };
                self.offer(DELETE, [(edit.0, edit.1.to_owned())]);
            }
        }
    }

    fn swap_in(&mut self, parent: NodeId) {
        let (tree, children) = (self.tree, &self.tree[parent].children);
        let at = |place: NodeId, node: NodeId| (tree[place].range.clone(), tree.operand(node));
        for (index, &first) in children.iter().enumerate() {
            for &second in children[index + 1..].iter().take(2) {
                let (one, other) = (&tree[first], &tree[second]);
                let are_alike = one.role == other.role || one.is_value() && other.is_value();
                if are_alike && one.shape != other.shape {
                    self.offer(SWAP, [at(first, second), at(second, first)]);
                }
            }
        }
    }

    fn restructure(&mut self, statement: NodeId) {
        let (tree, nothing) = (self.tree, self.words.nothing);
        let whole = tree[statement].range.clone();
        let blocks = |of: NodeId| tree.subtree(of).filter(|&id| tree[id].role == Role::Block);
        for block in blocks(statement).take(DRAWS) {
            if let [first, .., last] | [first @ last] = tree[block].children[..] {
                let inside = tree.dedented(tree[first].range.start..tree[last].range.end);
                self.offer(HOIST, [tree.edit(whole.clone(), &inside)]);
            }
        }
        let text = tree.dedented(whole.clone());
        let before = |id: NodeId| {
            let start = tree[id].range.start;
            tree.edit(start..start, &format!("{text}\n"))
        };
        let after = |id: NodeId| {
            let (range, new) = tree.edit(tree[id].range.clone(), &format!("\n{text}"));
            (range.end..range.end, new)
        };
        let mut places = Vec::new();
        let outer = tree
            .ancestors(statement)
            .filter(|&id| tree[id].role == Role::Statement);
        places.extend(
            outer
                .take(3)
                .flat_map(|outer| [before(outer), after(outer)]),
        );
        let siblings = &tree[tree[statement].parent].children;
        let index = siblings.iter().position(|&it| it == statement).unwrap_or(0);
        if tree
            .subtree(statement)
            .all(|id| tree[id].role != Role::Block)
        {
            let next = siblings
                .get(index + 1)
                .into_iter()
                .flat_map(|&it| blocks(it));
            places.extend(
                next.filter_map(|it| tree[it].children.first())
                    .map(|&it| before(it)),
            );
            let last = siblings[..index]
                .last()
                .into_iter()
                .flat_map(|&it| blocks(it));
            places.extend(
                last.filter_map(|it| tree[it].children.last())
                    .map(|&it| after(it)),
            );
        }
        for place in places {
            self.offer(RELOCATE, [(whole.clone(), nothing.to_owned()), place]);
        }
    }

    fn replace(&mut self, id: NodeId) {
        let (tree, node) = (self.tree, &self.tree[id]);
        self.names = tree.names_at(id);
        let mut changes: Vec<(RuleId, String)> = Vec::new();
        changes.extend(self.names.iter().map(|name| (REPLACE, name.to_string())));
        if node.is_value() {
            let is_near = |inner: &NodeId| tree.ancestors(*inner).take(4).any(|it| it == id);
            let inner = tree
                .subtree(id)
                .filter(|&it| tree[it].is_value())
                .filter(is_near);
            changes.extend(inner.map(|inner| (HOIST, tree.operand(inner))));
            let constants = ["0", "1", "2", "9", "99", "(-1)"]
                .iter()
                .chain(self.words.constants);
            changes.extend(constants.map(|constant| (REPLACE, constant.to_string())));
            for _ in 0..DRAWS {
                let other = self.values[self.random.usize(..self.values.len())];
                if !tree[other].children.is_empty()
                    && tree[other].range.len() < node.range.len() * 2
                {
                    changes.push((REUSE, tree.operand(other)));
                }
                if !node.children.is_empty() {
                    changes.push((INVENT, self.invention(id)));
                }
            }
        }
        let copies: Vec<NodeId> = tree.copies(id).collect();
        let everywhere = |text: &str, with_targets: bool| -> Vec<_> {
            let chosen = copies
                .iter()
                .filter(|&&it| with_targets || !tree[it].is_target);
            chosen
                .map(|&it| (tree[it].range.clone(), text.to_owned()))
                .collect()
        };
        let is_first_value = copies.iter().find(|&&it| !tree[it].is_target) == Some(&id);
        for (rule, text) in changes
            .into_iter()
            .filter(|(_, text)| text != tree.text_of(id))
        {
            if copies.len() > 1 && is_first_value {
                self.offer(REPLACE_ALL, everywhere(&text, false));
            } else if copies.len() > 1 && copies[0] == id {
                self.offer(REPLACE_ALL, everywhere(&text, true));
            }
            self.offer(rule, [(node.range.clone(), text)]);
        }
        if is_first_value && node.role != Role::Name && node.range.len() > 2 {
            let values: Vec<NodeId> = copies
                .into_iter()
                .filter(|&it| tree[it].is_value())
                .collect();
            (0..values.len().saturating_sub(1).min(3)).for_each(|from| self.share(&values[from..]));
        }
    }

    /// An operation on the parts of an expression, the names and small numbers.
    fn invention(&mut self, id: NodeId) -> String {
        let tree = self.tree;
        let parts: Vec<NodeId> = tree
            .subtree(id)
            .skip(1)
            .filter(|&it| tree[it].is_value())
            .collect();
        let mut operand = || {
            let prefix =
                (self.random.choice(self.words.prefixes)).filter(|_| self.random.u8(..6) == 0);
            let value = match self.random.u8(..8) {
                0 => self.random.choice(&self.names).map(|name| name.to_string()),
                1 | 2 => None,
                _ => self.random.choice(&parts).map(|&part| tree.operand(part)),
            };
            let value = value.unwrap_or_else(|| self.random.u8(..10).to_string());
            format!("{}{value}", prefix.unwrap_or(&""))
        };
        let (left, right) = (operand(), operand());
        let family = self.words.operators[self.random.usize(..2)];
        format!(
            "({left} {} {right})",
            family[self.random.usize(..family.len())]
        )
    }

    fn share(&mut self, copies: &[NodeId]) {
        let (tree, first) = (self.tree, copies[0]);
        let Some(name) = tree.spare_names().into_iter().next() else {
            return;
        };
        let bound = |template: &str| {
            let (before, after) = template.split_once('E').unwrap_or_default();
            format!(
                "{}{}{after}",
                before.replace('X', &name),
                tree.operand(first)
            )
        };
        let uses: Vec<_> = copies
            .iter()
            .map(|&it| (tree[it].range.clone(), name.clone()))
            .collect();
        if let Some(template) = self.words.inline_binding {
            // The first to be written is not always the first to run.
            for index in [0, 1, uses.len() - 1] {
                let mut edits = uses.clone();
                edits[index].1 = bound(template);
                self.offer(SHARE, edits);
            }
        }
        if let Some(template) = self.words.binding {
            for statement in tree
                .ancestors(first)
                .filter(|&id| tree[id].role == Role::Statement)
            {
                let start = tree[statement].range.start;
                let binding = tree.edit(start..start, &(bound(template) + "\n"));
                self.offer(SHARE, uses.iter().cloned().chain([binding]));
            }
        }
    }
}
