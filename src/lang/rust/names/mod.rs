//! Which tokens name the same thing, and which things may not share a name.

pub mod choose;
mod items;
pub mod mark;
mod opaque;
mod resolve;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use items::{import_path, module_of, segment_name};
pub use opaque::PRELUDE;

use super::syntax::Kind::*;
use super::syntax::{Node, NodeId, Tree};

pub type SymbolId = usize;

const TYPES: u8 = 1;
const VALUES: u8 = 2;
const MACROS: u8 = 4;
const FIELDS: u8 = 8;
/// Variants, methods and whatever else follows the name of a type.
const MEMBERS: u8 = 16;
const LIFETIMES: u8 = 32;
const LABELS: u8 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Local,
    Generic,
    Lifetime,
    Metavariable,
    Item,
    Variant,
    Macro,
    /// All fields of one name, since telling them apart takes types.
    Field,
}

pub struct Symbol {
    pub name: Rc<str>,
    pub role: Role,
    /// The pattern, parameter or item that makes it.
    pub definition: NodeId,
    /// Every token that spells it, outside the macros that we cannot read.
    pub tokens: Vec<usize>,
    namespaces: u8,
    /// No binding may have its name: a pattern would match it, or a block would hide the binding.
    bars_bindings: bool,
}

#[derive(Default)]
pub struct Names {
    pub symbols: Vec<Symbol>,
    of_token: FxHashMap<usize, SymbolId>,
    /// Pairs where one would hide the other if they had the same name.
    conflicts: FxHashSet<(SymbolId, SymbolId)>,
    /// Names that must keep their spelling wherever they are.
    pinned: FxHashSet<Rc<str>>,
    /// Names that somewhere start a path to something outside the file.
    foreign: FxHashSet<Rc<str>>,
    /// Names inside macros that we cannot read. All that share such a name are renamed as one.
    loose: FxHashMap<Rc<str>, Vec<usize>>,
    /// Types and modules that the tree does not show.
    made_by_macros: FxHashSet<Rc<str>>,
    has_foreign_glob: bool,
    wants_conflicts: bool,
}

impl Names {
    pub fn of(tree: &Tree) -> Self {
        Self::read(tree, Self::default())
    }

    /// Finding the conflicts takes quadratic time in a long function, and only `choose` needs them.
    fn with_conflicts(tree: &Tree) -> Self {
        let wants_conflicts = true;
        Self::read(
            tree,
            Self {
                wants_conflicts,
                ..Self::default()
            },
        )
    }

    fn read(tree: &Tree, empty: Self) -> Self {
        let mut names = resolve::resolve(tree, empty);
        opaque::read(tree, &mut names);
        names
    }

    pub fn id_at(&self, token: usize) -> Option<SymbolId> {
        self.of_token.get(&token).copied()
    }

    pub fn at(&self, token: usize) -> Option<&Symbol> {
        Some(&self.symbols[self.id_at(token)?])
    }

    /// What a declaration declares, or what a path or the node that holds one leads to.
    pub fn symbol(&self, node: Node) -> Option<&Symbol> {
        let name = match node.kind() {
            NAME | NAME_REF | LIFETIME => node,
            _ => node.name().or_else(|| node.segments().pop()?.name())?,
        };
        self.at(name.start())
    }

    pub fn definition<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        Some(node.tree.node(self.symbol(node)?.definition))
    }

    /// The binding that an expression consists of.
    pub fn local(&self, expr: Node) -> Option<&Symbol> {
        self.symbol(expr.of(PATH_EXPR)?)
            .filter(|symbol| symbol.role == Role::Local)
    }

    /// It has a name of its own, and every use of it is in `tokens`.
    pub fn is_plain(&self, symbol: &Symbol, tree: &Tree) -> bool {
        tree.tokens[symbol.tokens[0]].marked && !self.is_hidden_from_us(&symbol.name)
    }

    /// It may be used where we cannot see.
    pub fn is_hidden_from_us(&self, name: &str) -> bool {
        self.loose.contains_key(name) || self.pinned.contains(name)
    }

    /// The paths that lead to a plain symbol, each as the node that holds the path.
    pub fn uses<'t>(&self, declaration: Node<'t>) -> Option<Vec<Node<'t>>> {
        let tree = declaration.tree;
        let symbol = self
            .symbol(declaration)
            .filter(|symbol| self.is_plain(symbol, tree))?;
        let own = declaration.name()?.start();
        let others = symbol.tokens.iter().filter(|&&token| token != own);
        others
            .map(|&token| {
                let segment = tree.leaf(token).parent().parent();
                match segment.kind() {
                    PATH_SEGMENT => Some(segment.parent().parent()),
                    _ => segment.of(IDENT_PAT),
                }
            })
            .collect()
    }

    /// Whether a path starts with something from outside the file.
    pub fn is_foreign(&self, path: Node) -> bool {
        path.segments()
            .first()
            .and_then(|first| first.name())
            .filter(|name| !self.made_by_macros.contains(name.word()))
            .is_some_and(|name| name.operator() == IDENT && self.at(name.start()).is_none())
    }

    /// Whether this name, somewhere, means something from outside the file.
    pub fn is_foreign_name(&self, name: &str) -> bool {
        self.foreign.contains(name)
    }

    fn define(&mut self, role: Role, name: Node, definition: Node) -> SymbolId {
        self.symbols.push(Symbol {
            name: name.word().into(),
            role,
            definition: definition.id,
            tokens: Vec::new(),
            namespaces: 0,
            bars_bindings: false,
        });
        self.symbols.len() - 1
    }

    fn refer(&mut self, symbol: SymbolId, token: usize) {
        if self.of_token.insert(token, symbol).is_none() {
            self.symbols[symbol].tokens.push(token);
        }
    }

    fn separate(&mut self, one: SymbolId, other: SymbolId) {
        self.conflicts.insert((one.min(other), one.max(other)));
    }

    fn pin(&mut self, name: &str) {
        self.pinned.insert(name.into());
    }
}
