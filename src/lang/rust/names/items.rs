//! What paths mean among modules, blocks, enums and imports.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{MACROS, Names, Role, SymbolId, TYPES, VALUES};
use crate::lang::rust::Edition;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::{Node, NodeId};

/// What a name in a path leads to. With neither part, it is outside the file.
#[derive(Clone, Copy, Default)]
pub struct Meaning<'t> {
    /// The symbol that the name spells, which for an import with `as` is the alias.
    pub symbol: Option<SymbolId>,
    pub definition: Option<Node<'t>>,
    /// As a pattern it matches a value and binds nothing.
    pub is_constant: bool,
}

enum Declaration<'t> {
    Item(SymbolId, Node<'t>),
    Import(Option<SymbolId>, Node<'t>),
}

#[derive(Default)]
struct Scope<'t> {
    declared: FxHashMap<&'t str, Vec<Declaration<'t>>>,
    globs: Vec<Node<'t>>,
}

/// A scope, a name and the namespaces to look in.
type Lookup<'t> = (NodeId, &'t str, u8);

#[derive(Default)]
pub struct Items<'t> {
    scopes: FxHashMap<NodeId, Scope<'t>>,
    known: RefCell<FxHashMap<Lookup<'t>, Option<Meaning<'t>>>>,
    /// The lookups under way, since imports can be circular.
    active: RefCell<Vec<(NodeId, &'t str)>>,
}

const MAX_IMPORT_CHAIN: usize = 8;

pub fn is_module(scope: Node) -> bool {
    matches!(scope.kind(), SOURCE_FILE | ITEM_LIST)
}

pub fn module_of(node: Node<'_>) -> Node<'_> {
    node.ancestors()
        .find(|&outer| is_module(outer))
        .unwrap_or(node)
}

/// The whole path of a branch of a `use`.
pub fn import_path(branch: Node<'_>) -> Vec<Node<'_>> {
    let outer = branch.ancestors().take_while(|node| node.kind() != USE);
    let mut branches: Vec<Node> = outer.filter(|node| node.kind() == USE_TREE).collect();
    branches.reverse();
    let mut path: Vec<Node> = branches
        .into_iter()
        .chain([branch])
        .flat_map(Node::segments)
        .collect();
    if path.len() > 1 && path[path.len() - 1].word() == "self" {
        path.pop();
    }
    path
}

pub fn segment_name(segment: Node<'_>) -> &str {
    segment.name().map_or("", Node::word)
}

fn namespaces(item: Node) -> u8 {
    match item.kind() {
        FN | CONST | STATIC => VALUES,
        STRUCT if !item.has(RECORD_FIELD_LIST) => TYPES | VALUES,
        VARIANT => TYPES | VALUES,
        _ => TYPES,
    }
}

impl<'t> Items<'t> {
    pub fn collect(root: Node<'t>, names: &mut Names) -> Self {
        let mut items = Self::default();
        for node in root.descendants() {
            match node.kind() {
                FN | CONST | STATIC | STRUCT | ENUM | UNION | TRAIT | TYPE_ALIAS | MODULE
                | VARIANT => items.declare(node, names),
                USE_TREE if !node.has(USE_TREE_LIST) => items.import(node, names),
                _ => {}
            }
        }
        items
    }

    fn declare(&mut self, item: Node<'t>, names: &mut Names) {
        let Some(name) = item.name() else { return };
        match item.parent().kind() {
            ASSOC_ITEM_LIST => return,
            EXTERN_ITEM_LIST => return names.pin(name.word()),
            _ => {}
        }
        let scope = self.scopes.entry(item.parent().id).or_default();
        let declared = scope.declared.entry(name.word()).or_default();
        // One import brings a name in every namespace, so they all must stay alike.
        let namesake = declared.iter().find_map(|declaration| match declaration {
            Declaration::Item(symbol, _) => Some(*symbol),
            Declaration::Import(..) => None,
        });
        let role = if item.kind() == VARIANT {
            Role::Variant
        } else {
            Role::Item
        };
        let id = namesake.unwrap_or_else(|| names.define(role, name, item));
        names.refer(id, name.start());
        let symbol = &mut names.symbols[id];
        symbol.namespaces |= namespaces(item);
        symbol.bars_bindings |= item.parent().kind() == STMT_LIST
            || role == Role::Item && item.kind() != FN && namespaces(item) & VALUES != 0;
        declared.push(Declaration::Item(id, item));
    }

    fn import(&mut self, branch: Node<'t>, names: &mut Names) {
        let Some(import) = branch.enclosing(USE) else {
            return;
        };
        let scope = self.scopes.entry(import.parent().id).or_default();
        if branch.has(STAR) {
            return scope.globs.push(branch);
        }
        let (name, alias) = match branch.child(RENAME).map(Node::name) {
            Some(None) => return,
            Some(Some(name)) => {
                let alias = names.define(Role::Item, name, branch);
                names.refer(alias, name.start());
                names.symbols[alias].namespaces = TYPES | VALUES | MACROS;
                names.symbols[alias].bars_bindings = true;
                (name.word(), Some(alias))
            }
            None => (
                import_path(branch)
                    .last()
                    .map_or("", |&last| segment_name(last)),
                None,
            ),
        };
        scope
            .declared
            .entry(name)
            .or_default()
            .push(Declaration::Import(alias, branch));
    }

    /// Whether a glob in this scope brings names from outside the file.
    pub fn has_foreign_glob(&self, scope: Node<'t>) -> bool {
        let mut globs = self
            .scopes
            .get(&scope.id)
            .into_iter()
            .flat_map(|scope| &scope.globs);
        globs.any(|&glob| self.imported(glob, TYPES).and_then(members).is_none())
    }

    pub fn in_scope(&self, node: Node<'t>, name: &'t str, wanted: u8) -> Option<Meaning<'t>> {
        let scope = self.scopes.get(&node.id)?;
        let depth = self.active.borrow().len();
        if depth > MAX_IMPORT_CHAIN || self.active.borrow().contains(&(node.id, name)) {
            return None;
        }
        if let Some(known) = self.known.borrow().get(&(node.id, name, wanted)) {
            return *known;
        }
        self.active.borrow_mut().push((node.id, name));
        let mut declared = scope.declared.get(name).into_iter().flatten();
        let meaning = declared
            .find_map(|declaration| self.meaning_of(declaration, wanted))
            .or_else(|| {
                scope
                    .globs
                    .iter()
                    .find_map(|&glob| self.in_glob(glob, name, wanted))
            });
        self.active.borrow_mut().pop();
        if depth == 0 || meaning.is_some_and(|found| found.definition.is_some()) {
            self.known
                .borrow_mut()
                .insert((node.id, name, wanted), meaning);
        }
        meaning
    }

    fn meaning_of(&self, declaration: &Declaration<'t>, wanted: u8) -> Option<Meaning<'t>> {
        match *declaration {
            Declaration::Item(symbol, item) => (namespaces(item) & wanted != 0).then(|| Meaning {
                symbol: Some(symbol),
                definition: Some(item),
                is_constant: item.kind() != FN,
            }),
            Declaration::Import(alias, branch) => {
                let meaning = self.imported(branch, wanted)?;
                let last = import_path(branch).pop().map_or("", segment_name);
                let is_foreign_constant =
                    meaning.definition.is_none() && last.starts_with(char::is_uppercase);
                Some(Meaning {
                    symbol: alias.or(meaning.symbol),
                    is_constant: meaning.is_constant || is_foreign_constant,
                    ..meaning
                })
            }
        }
    }

    fn in_glob(&self, glob: Node<'t>, name: &'t str, wanted: u8) -> Option<Meaning<'t>> {
        let source = members(self.imported(glob, TYPES)?)?;
        let is_public = |declaration: &Declaration| match declaration {
            Declaration::Item(_, item) => item.has(VISIBILITY) || item.kind() == VARIANT,
            Declaration::Import(_, branch) => {
                branch.enclosing(USE).is_some_and(|it| it.has(VISIBILITY))
            }
        };
        let declared = self.scopes.get(&source.id)?.declared.get(name);
        let is_visible =
            source.contains(glob) || declared.is_none_or(|all| all.iter().any(is_public));
        self.in_scope(source, name, wanted).filter(|_| is_visible)
    }

    /// What a branch of a `use` brings, in the wanted namespaces.
    pub fn imported(&self, branch: Node<'t>, wanted: u8) -> Option<Meaning<'t>> {
        let path = import_path(branch);
        if path.is_empty() {
            return Some(Meaning::default());
        }
        self.follow(&path, None, wanted).pop()?
    }

    /// The meaning of each segment. `None` is for one that a type or nothing in the file has.
    pub fn follow(
        &self,
        path: &[Node<'t>],
        mut first: Option<Meaning<'t>>,
        wanted: u8,
    ) -> Vec<Option<Meaning<'t>>> {
        let mut meanings: Vec<Option<Meaning>> = Vec::new();
        for (at, &segment) in path.iter().enumerate() {
            let wanted = if at + 1 == path.len() { wanted } else { TYPES };
            let name = segment_name(segment);
            meanings.push(match meanings.last() {
                None => first.take().or_else(|| self.start(segment, wanted)),
                Some(None) => None,
                Some(Some(Meaning {
                    definition: None, ..
                })) => Some(Meaning::default()),
                Some(&Some(outer)) => members(outer).and_then(|scope| match name {
                    "super" => Some(Meaning::of(module_of(scope))),
                    _ => self.in_scope(scope, name, wanted),
                }),
            });
        }
        meanings
    }

    fn start(&self, segment: Node<'t>, wanted: u8) -> Option<Meaning<'t>> {
        let root = segment.tree.root();
        let name = segment.name()?.word();
        let is_absolute = segment.has(COLON2);
        let from_root = root.tree.edition == Edition::E2015
            && (is_absolute || segment.enclosing(USE).is_some());
        let found = match name {
            "crate" => Some(Meaning::of(root)),
            "self" => Some(Meaning::of(module_of(segment))),
            "super" => Some(Meaning::of(module_of(module_of(segment)))),
            "Self" => {
                let owner = segment
                    .ancestors()
                    .find(|it| matches!(it.kind(), IMPL | TRAIT | ENUM))?;
                let path = owner.of(IMPL)?.self_type()?.segments();
                let is_plain = path
                    .first()
                    .is_some_and(|&first| segment_name(first) != "Self");
                let meaning = is_plain.then(|| self.follow(&path, None, TYPES).pop())???;
                Some(Meaning {
                    symbol: None,
                    ..meaning
                })
            }
            _ if from_root => self.in_scope(root, name, wanted),
            _ if is_absolute => None,
            _ => {
                let module = module_of(segment);
                let mut scopes = segment
                    .ancestors()
                    .take_while(|outer| module.contains(*outer));
                scopes.find_map(|scope| self.lexical(scope, name, wanted))
            }
        };
        Some(found.unwrap_or_default())
    }

    /// A name that code inside `scope` can use without a path.
    pub fn lexical(&self, scope: Node<'t>, name: &'t str, wanted: u8) -> Option<Meaning<'t>> {
        (scope.kind() != VARIANT_LIST).then(|| self.in_scope(scope, name, wanted))?
    }
}

impl<'t> Meaning<'t> {
    fn of(scope: Node<'t>) -> Self {
        Self {
            definition: Some(scope),
            ..Self::default()
        }
    }
}

/// The scope that holds what can follow this in a path.
pub fn members(meaning: Meaning<'_>) -> Option<Node<'_>> {
    let definition = meaning.definition?;
    let own = is_module(definition).then_some(definition);
    own.or_else(|| definition.child(ITEM_LIST))
        .or_else(|| definition.child(VARIANT_LIST))
}
