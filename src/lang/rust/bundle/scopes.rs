//! What a path may name, from module to module. In doubt, it is everything that it could.

use rustc_hash::{FxHashMap, FxHashSet};

use super::expansion::Expansion;
use crate::lang::rust::names::import_path;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::{Node, NodeId, Tree};

pub struct Scopes<'t> {
    pub tree: &'t Tree,
    /// The items of each module and of the root, and their imports, those in functions too.
    pub items: FxHashMap<NodeId, Vec<Node<'t>>>,
    pub imports: FxHashMap<NodeId, Vec<Node<'t>>>,
    named: FxHashMap<(NodeId, &'t str), Vec<Node<'t>>>,
    pub macros: FxHashMap<&'t str, Vec<Node<'t>>>,
    /// Of the macro calls that stand among items.
    pub expansions: FxHashMap<NodeId, Expansion<'t>>,
}

/// What a path names, and the imports and modules on the way there.
#[derive(Default)]
pub struct Found<'t> {
    pub items: Vec<Node<'t>>,
    pub way: Vec<Node<'t>>,
    /// It may name something that is not in the file.
    pub is_foreign: bool,
}

impl<'t> Found<'t> {
    fn add(&mut self, other: Self, through: Option<Node<'t>>) {
        if !other.items.is_empty() || other.is_foreign {
            self.way.extend(other.way.into_iter().chain(through));
            self.items.extend(other.items);
            self.is_foreign |= other.is_foreign;
        }
    }
}

type Trail<'t> = FxHashSet<(NodeId, &'t str)>;

/// The module or the root that a node is in.
pub fn scope_of(node: Node) -> Node {
    node.enclosing(MODULE).unwrap_or(node.tree.root())
}

pub fn is_glob(import: Node) -> bool {
    import.has(STAR)
}

pub fn words_of<'t>(import: Node<'t>) -> Vec<&'t str> {
    let word = |segment: Node<'t>| segment.tokens().last().map_or("", |it| it.name());
    import_path(import).into_iter().map(word).collect()
}

pub fn bound_name(import: Node<'_>) -> &str {
    let alias = import.child(RENAME).and_then(|it| it.tokens().last());
    alias.map_or_else(|| words_of(import).pop().unwrap_or(""), |it| it.name())
}

impl<'t> Scopes<'t> {
    pub fn of(tree: &'t Tree) -> Self {
        let mut scopes = Self {
            tree,
            items: FxHashMap::default(),
            imports: FxHashMap::default(),
            named: FxHashMap::default(),
            macros: FxHashMap::default(),
            expansions: FxHashMap::default(),
        };
        for definition in tree.all(MACRO_RULES) {
            let name = definition.child(NAME).map_or("", Node::word);
            scopes.macros.entry(name).or_default().push(definition);
        }
        scopes.collect(tree.root(), tree.root());
        for import in tree.all(USE_TREE).filter(|it| !it.has(USE_TREE_LIST)) {
            let scope = scope_of(import).id;
            scopes.imports.entry(scope).or_default().push(import);
            let name = if is_glob(import) {
                "*"
            } else {
                bound_name(import)
            };
            scopes.named.entry((scope, name)).or_default().push(import);
        }
        scopes
    }

    fn collect(&mut self, scope: Node<'t>, list: Node<'t>) {
        for item in list
            .children()
            .filter(|it| !matches!(it.kind(), ATTR | USE))
        {
            self.items.entry(scope.id).or_default().push(item);
            let mut names: Vec<&str> = item.child(NAME).map(Node::word).into_iter().collect();
            match item.kind() {
                MODULE => (item.child(ITEM_LIST).into_iter()).for_each(|it| self.collect(item, it)),
                EXTERN_BLOCK => names.extend(item.find(NAME).map(Node::word)),
                EXTERN_CRATE => names.extend(item.tokens().iter().rev().nth(1).map(|it| it.name())),
                MACRO_CALL => {
                    let expansion = Expansion::of(item, &self.macros);
                    names.extend(&expansion.names);
                    self.expansions.insert(item.id, expansion);
                }
                MACRO_RULES if item.text().contains("#[macro_export") => {
                    self.named.entry((0, names[0])).or_default().push(item)
                }
                _ => {}
            }
            for name in names {
                self.named.entry((scope.id, name)).or_default().push(item);
            }
        }
    }

    pub fn resolve(&self, scope: Node<'t>, path: &[&'t str]) -> Found<'t> {
        self.path(scope, path, &mut Trail::default())
    }

    pub fn target(&self, import: Node<'t>) -> Found<'t> {
        self.imported(import, &mut Trail::default())
    }

    fn imported(&self, import: Node<'t>, trail: &mut Trail<'t>) -> Found<'t> {
        if !trail.insert((import.id, "")) {
            return Found::default();
        }
        let (scope, path) = (scope_of(import), words_of(import));
        let mut found = self.path(scope, &path, trail);
        // In edition 2015 the path starts at the root.
        if found.items.is_empty() && self.tree.edition == crate::lang::rust::Edition::E2015 {
            found = self.path(self.tree.root(), &path, trail);
        }
        let first = path.first().map(|first| self.path(scope, &[first], trail));
        found.is_foreign |= found.items.is_empty() && first.is_none_or(|it| it.items.is_empty());
        trail.remove(&(import.id, ""));
        found
    }

    fn path(&self, scope: Node<'t>, path: &[&'t str], trail: &mut Trail<'t>) -> Found<'t> {
        let Some((&first, rest)) = path.split_first() else {
            return Found::default();
        };
        let module = |module| Found {
            items: vec![module],
            ..Found::default()
        };
        let mut found = match first {
            "crate" => module(self.tree.root()),
            "self" => module(scope),
            "super" => module(scope_of(scope)),
            // The standard crates cannot come from a glob, and are looked for very often.
            "std" | "core" if !self.named.contains_key(&(scope.id, first)) => Found::default(),
            _ => self.name(scope, first, trail),
        };
        if !rest.is_empty() {
            for item in std::mem::take(&mut found.items) {
                match item.kind() {
                    MODULE | SOURCE_FILE => {
                        found.way.push(item);
                        found.add(self.path(item, rest, trail), None)
                    }
                    FN | MACRO_RULES => {}
                    _ => found.items.push(item),
                }
            }
        }
        found
    }

    fn name(&self, scope: Node<'t>, name: &'t str, trail: &mut Trail<'t>) -> Found<'t> {
        let mut found = Found::default();
        if !trail.insert((scope.id, name)) {
            return found;
        }
        let all = |name| {
            self.named
                .get(&(scope.id, name))
                .into_iter()
                .flatten()
                .copied()
        };
        let mut hides_globs = false;
        for node in all(name) {
            let other = match node.kind() {
                USE_TREE => self.imported(node, trail),
                _ => Found {
                    items: vec![node],
                    ..Found::default()
                },
            };
            let is_type = |it: &Node| matches!(it.kind(), STRUCT | ENUM | TRAIT | TYPE_ALIAS);
            hides_globs |= other.items.iter().any(is_type)
                && node.enclosing(STMT_LIST).is_none()
                && !node.has(ATTR)
                && name.contains(char::is_lowercase);
            found.add(other, node.of(USE_TREE));
        }
        for glob in all("*").filter(|_| !hides_globs) {
            let source = self.imported(glob, trail);
            let mut other = Found {
                is_foreign: source.is_foreign,
                ..Found::default()
            };
            for item in source.items {
                match item.kind() {
                    MODULE | SOURCE_FILE => other.add(self.name(item, name, trail), Some(item)),
                    ENUM if !item.find(VARIANT).any(|it| it.is_named(name)) => {}
                    _ => other.items.push(item),
                }
            }
            other.way.extend(source.way);
            found.add(other, Some(glob));
        }
        trail.remove(&(scope.id, name));
        found
    }

    /// Every item and import whose name `scope` can use without a path, each with the way there.
    pub fn visible(&self, scope: Node<'t>) -> Vec<(Node<'t>, Vec<Node<'t>>)> {
        let mut visible = Vec::new();
        let mut seen = FxHashSet::default();
        let mut queue = vec![(scope, Vec::new())];
        while let Some((source, way)) = queue.pop() {
            if !seen.insert(source.id) {
                continue;
            }
            let imports = self.imports.get(&source.id).into_iter().flatten();
            for &node in self
                .items
                .get(&source.id)
                .into_iter()
                .flatten()
                .chain(imports)
            {
                let owner = node.enclosing(USE).unwrap_or(node);
                if !source.contains(scope) && !owner.has(VISIBILITY) && node.kind() != MACRO_CALL {
                    continue;
                }
                if node.kind() == USE_TREE && is_glob(node) {
                    let found = self.target(node);
                    let modules = found
                        .items
                        .iter()
                        .filter(|it| matches!(it.kind(), MODULE | SOURCE_FILE));
                    queue.extend(
                        modules.map(|&it| (it, [&way[..], &found.way, &[node, it]].concat())),
                    );
                }
                visible.push((node, way.clone()));
            }
        }
        visible
    }
}
