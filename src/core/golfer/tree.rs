//! A program's text as a tree of ranges, the same for every language, so that moves are edits.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

pub type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A variable, where it is read or bound.
    Name,
    Number,
    Text,
    /// Any other expression.
    Expression,
    Statement,
    /// Its children are statements.
    Block,
    /// The `for x in y` of a loop.
    Head,
    Other,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: &'static str,
    pub role: Role,
    /// With the brackets that only group it.
    pub range: Range<usize>,
    /// The root is its own parent.
    pub parent: NodeId,
    pub children: Vec<NodeId>,
    /// The first node that is not this one or inside it.
    after: NodeId,
    /// Stands for its kind and the tokens that are in none of its children.
    pub label: u64,
    /// Equal for two nodes that differ only in layout and grouping.
    pub shape: u64,
    /// It is assigned to, or is otherwise no value.
    pub is_target: bool,
    /// Any of its children may go, with the separator beside it.
    pub is_list: bool,
    /// The variables that it binds are seen only inside it.
    pub is_scope: bool,
    /// Brackets around it are harmless, and may be needed when it moves.
    pub takes_brackets: bool,
}

impl Node {
    pub fn is_expression(&self) -> bool {
        matches!(
            self.role,
            Role::Name | Role::Number | Role::Text | Role::Expression
        )
    }

    pub fn is_value(&self) -> bool {
        self.is_expression() && !self.is_target
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub text: String,
    /// In source order, each before its children.
    pub nodes: Vec<Node>,
    open: Vec<NodeId>,
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Tree {
    pub fn over(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }

    /// Begins a node inside the last one that was not left.
    pub fn enter(&mut self, kind: &'static str, role: Role, range: Range<usize>) -> &mut Node {
        let id = self.nodes.len();
        let parent = self.open.last().copied().unwrap_or(id);
        if parent != id {
            self.nodes[parent].children.push(id);
        }
        self.open.push(id);
        self.nodes.push(Node {
            kind,
            role,
            range,
            parent,
            children: Vec::new(),
            after: id + 1,
            label: 0,
            shape: 0,
            is_target: false,
            is_list: role == Role::Block,
            is_scope: false,
            takes_brackets: false,
        });
        &mut self.nodes[id]
    }

    pub fn current(&self) -> Option<&Node> {
        self.open.last().map(|&id| &self.nodes[id])
    }

    pub fn leave(&mut self) {
        let id = self.open.pop().expect("a node was entered");
        let node = &self.nodes[id];
        let mut own: Vec<String> = (self.gaps(id).map(|gap| &self.text[gap]))
            .map(|gap| match node.role {
                Role::Text => gap.trim_matches(['(', ')']).to_owned(),
                _ => gap.replace(|it: char| it.is_whitespace() || "(),".contains(it), ""),
            })
            .filter(|own| !own.is_empty())
            .collect();
        if node.is_list {
            own.dedup();
        }
        let label = FxBuildHasher.hash_one((node.kind, own));
        let shapes: Vec<u64> = node.children.iter().map(|&it| self[it].shape).collect();
        let after = self.nodes.len();
        let node = &mut self.nodes[id];
        (node.label, node.after) = (label, after);
        node.shape = FxBuildHasher.hash_one((label, shapes));
    }

    /// The stretches of a node before, between and after its children.
    pub fn gaps(&self, id: NodeId) -> impl Iterator<Item = Range<usize>> {
        let Node {
            range, children, ..
        } = &self[id];
        let starts = children.iter().map(|&child| self[child].range.end);
        let ends = children.iter().map(|&child| self[child].range.start);
        (std::iter::once(range.start).chain(starts))
            .zip(ends.chain([range.end]))
            .map(|(start, end)| start..end.max(start))
    }

    pub fn ids(&self) -> Range<NodeId> {
        0..self.nodes.len()
    }

    /// A node and all that is inside it.
    pub fn subtree(&self, id: NodeId) -> Range<NodeId> {
        id..self[id].after
    }

    /// From its parent outward.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let up = |&id: &NodeId| (id != 0).then(|| self[id].parent);
        std::iter::successors(Some(id), up).skip(1)
    }

    pub fn text_of(&self, id: NodeId) -> &str {
        &self.text[self[id].range.clone()]
    }

    /// Its text in a form that can stand anywhere.
    pub fn operand(&self, id: NodeId) -> String {
        self.bracketed(id, self.text_of(id))
    }

    /// `text`, which stands for the node, in brackets if the node takes them.
    pub fn bracketed(&self, id: NodeId, text: &str) -> String {
        if self[id].takes_brackets {
            format!("({text})")
        } else {
            text.to_owned()
        }
    }

    /// The outermost nodes that are the same as this one, itself among them.
    pub fn copies(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.ids()
            .filter(move |&it| self[it].shape == self[id].shape)
    }

    /// The variables, each once, by where it first stands.
    pub fn names(&self) -> Vec<NodeId> {
        let mut seen = rustc_hash::FxHashSet::default();
        let is_new = |&id: &NodeId| self[id].role == Role::Name && seen.insert(self[id].shape);
        self.ids().filter(is_new).collect()
    }

    /// The variables that may have a value where `id` runs.
    pub fn names_at(&self, id: NodeId) -> Vec<&str> {
        let is_seen = |&name: &NodeId| {
            // A function's name, and what `:=` binds, reach out of the nearest scope.
            let parent = &self[self[name].parent];
            let reaches_out = usize::from(parent.is_scope || parent.kind == "walrus");
            let scope = self
                .ancestors(name)
                .filter(|&it| self[it].is_scope)
                .nth(reaches_out);
            scope.is_none_or(|scope| self.subtree(scope).contains(&id))
        };
        let bound = self
            .ids()
            .filter(|&it| self[it].role == Role::Name && self[it].is_target);
        let mut names: Vec<&str> = bound.filter(is_seen).map(|it| self.text_of(it)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Letters that stand nowhere in the text as a word.
    pub fn spare_names(&self) -> Vec<String> {
        let words = self
            .text
            .split(|it: char| !it.is_alphanumeric() && it != '_');
        let taken: Vec<&str> = words.filter(|word| word.len() == 1).collect();
        let letters = ('a'..='z').chain('A'..='Z').map(String::from);
        letters.filter(|it| !taken.contains(&it.as_str())).collect()
    }

    /// How deep the line is indented in which `offset` lies.
    pub fn indent_at(&self, offset: usize) -> usize {
        indent_of_last_line(&self.text[..offset])
    }

    /// Statements from the text, as they would be written at the left edge.
    pub fn dedented(&self, range: Range<usize>) -> String {
        let margin = format!("\n{}", " ".repeat(self.indent_at(range.start)));
        self.text[range].replace(&margin, "\n")
    }

    /// The edit that puts `text`, written at the left edge, in place of `range`.
    pub fn edit(&self, range: Range<usize>, text: &str) -> (Range<usize>, String) {
        let indent = self.indent_at(range.start);
        (range, indented(text, indent))
    }
}

pub fn indent_of_last_line(text: &str) -> usize {
    let line = &text[text.rfind('\n').map_or(0, |at| at + 1)..];
    line.len() - line.trim_start_matches(' ').len()
}

/// Indents every line but the first.
pub fn indented(text: &str, indent: usize) -> String {
    if !text.contains('\n') {
        return text.to_owned();
    }
    text.replace('\n', &format!("\n{}", " ".repeat(indent)))
}
