//! Walks the tree with the names in scope, and gives each name its symbol.

use rustc_hash::FxHashMap;

use super::items::{Items, Meaning, import_path, is_module, segment_name};
use super::{FIELDS, LABELS, LIFETIMES, MACROS, Names, Role, SymbolId, TYPES, VALUES};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::{Node, Tree, macros};

#[derive(Clone, Copy)]
enum Entry<'t> {
    Bound {
        name: &'t str,
        namespaces: u8,
        symbol: SymbolId,
    },
    /// The items of a module or a block.
    Items(Node<'t>),
}

struct Resolver<'t> {
    names: Names,
    items: Items<'t>,
    /// Fields and macros, which are known by name alone.
    by_name: FxHashMap<(&'t str, u8), SymbolId>,
    stack: Vec<Entry<'t>>,
    /// Where the bindings of the present pattern or parameter list start in `stack`.
    group: usize,
}

pub fn resolve(tree: &Tree, mut names: Names) -> Names {
    let items = Items::collect(tree.root(), &mut names);
    let mut resolver = Resolver {
        names,
        items,
        by_name: FxHashMap::default(),
        stack: Vec::new(),
        group: 0,
    };
    for node in tree.root().descendants() {
        match node.kind() {
            RECORD_FIELD => resolver.define_by_name(node, Role::Field, FIELDS),
            MACRO_RULES => resolver.define_by_name(node, Role::Macro, MACROS),
            USE => {
                resolver.names.has_foreign_glob |= resolver.items.has_foreign_glob(node.parent())
            }
            _ => {}
        }
    }
    resolver.walk(tree.root());
    resolver.names
}

impl<'t> Resolver<'t> {
    fn define_by_name(&mut self, node: Node<'t>, role: Role, namespace: u8) {
        let Some(name) = node.name() else { return };
        let entry = self.by_name.entry((name.word(), namespace));
        let symbol = *entry.or_insert_with(|| self.names.define(role, name, node));
        self.names.symbols[symbol].namespaces = namespace;
        self.names.refer(symbol, name.start());
    }

    fn refer_by_name(&mut self, name: Node<'t>, namespace: u8) -> bool {
        let symbol = self.by_name.get(&(name.word(), namespace));
        symbol
            .inspect(|&&symbol| self.names.refer(symbol, name.start()))
            .is_some()
    }

    fn walk_all(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) {
        for node in nodes {
            self.walk(node);
        }
    }

    fn walk(&mut self, node: Node<'t>) {
        let depth = self.stack.len();
        if node.is_pattern() && !node.ancestors().take(3).any(Node::is_pattern) {
            self.group = match node.parent().kind() {
                PARAM => self.group,
                _ => depth,
            };
        }
        match node.kind() {
            TOKEN_TREE | NAME | NAME_REF => {}
            ATTR | EXTERN_CRATE => {
                let words = node.tokens().iter().filter(|token| token.kind == IDENT);
                self.names
                    .foreign
                    .extend(words.map(|token| token.name().into()));
            }
            SOURCE_FILE | ITEM_LIST | STMT_LIST => {
                self.stack.push(Entry::Items(node));
                self.walk_all(node.children());
            }
            USE => self.import(node),
            PATH => self.path(node),
            IDENT_PAT => self.binding(node),
            GENERIC_PARAM_LIST => self.generics(node),
            PARAM_LIST => {
                for parameter in node.children() {
                    self.group = depth;
                    self.walk(parameter);
                }
            }
            LABEL => node
                .children()
                .for_each(|name| self.bind_apart(name, node, Role::Lifetime, LABELS)),
            LIFETIME => self.lifetime(node),
            // What is matched is outside the scope of the pattern.
            LET_STMT | LET_EXPR => {
                self.walk_all(node.children().filter(|child| !child.is_pattern()));
                self.walk_all(node.pattern());
            }
            FOR_EXPR => {
                self.walk_all(node.expr());
                self.walk_all(node.children().filter(|&child| Some(child) != node.expr()));
            }
            IF_EXPR => {
                self.walk_all(node.exprs().take(2));
                self.stack.truncate(depth);
                self.walk_all(node.exprs().skip(2));
            }
            FIELD_EXPR | RECORD_EXPR_FIELD | RECORD_PAT_FIELD => {
                match node.name() {
                    Some(name) => drop(self.refer_by_name(name, FIELDS)),
                    // In `Point { x }` one token is both a field and a binding.
                    None => self.pin_words(node),
                }
                self.walk_all(node.children());
            }
            USE_BOUND_GENERIC_ARGS | ASM_EXPR => self.pin_words(node),
            _ => self.walk_all(node.children()),
        }
        let leaves_names_in_scope = node.is_pattern()
            || matches!(
                node.kind(),
                LET_STMT
                    | LET_EXPR
                    | BIN_EXPR
                    | MATCH_GUARD
                    | PARAM
                    | PARAM_LIST
                    | LABEL
                    | GENERIC_PARAM_LIST
                    | FOR_BINDER
                    | RECORD_PAT_FIELD
                    | RECORD_PAT_FIELD_LIST
            );
        if !leaves_names_in_scope {
            self.stack.truncate(depth);
        }
        // Which of two bindings a later name means may depend on the configuration.
        if node.kind() == LET_STMT
            && node
                .attributes()
                .any(|it| it.attribute_name().starts_with("cfg"))
        {
            self.pin_words(node);
        }
    }

    fn pin_words(&mut self, node: Node) {
        node.tokens()
            .iter()
            .for_each(|token| self.names.pin(token.name()));
    }

    fn bind(&mut self, name: Node<'t>, definition: Node, role: Role, namespaces: u8) -> SymbolId {
        let symbol = self.names.define(role, name, definition);
        self.names.symbols[symbol].namespaces = namespaces;
        self.names.refer(symbol, name.start());
        self.stack.push(Entry::Bound {
            name: name.word(),
            namespaces,
            symbol,
        });
        symbol
    }

    /// Binds a name that may not repeat any of its kind in scope.
    fn bind_apart(&mut self, name: Node<'t>, definition: Node, role: Role, namespaces: u8) {
        let symbol = self.bind(name, definition, role, namespaces);
        self.names.symbols[symbol].bars_bindings = definition.kind() == CONST_PARAM;
        self.separate_from(0, symbol, namespaces);
    }

    /// Keeps `symbol` apart from all that has been bound since `depth`.
    fn separate_from(&mut self, depth: usize, symbol: SymbolId, wanted: u8) {
        if !self.names.wants_conflicts {
            return;
        }
        for entry in &self.stack[depth.min(self.stack.len())..] {
            if let &Entry::Bound {
                namespaces,
                symbol: other,
                ..
            } = entry
                && namespaces & wanted != 0
            {
                self.names.separate(symbol, other);
            }
        }
    }

    fn generics(&mut self, list: Node<'t>) {
        for parameter in list.children() {
            match (
                parameter.kind(),
                parameter.name().or(parameter.child(LIFETIME)),
            ) {
                (LIFETIME_PARAM, Some(name)) => {
                    self.bind_apart(name, parameter, Role::Lifetime, LIFETIMES)
                }
                (TYPE_PARAM, Some(name)) => self.bind_apart(name, parameter, Role::Generic, TYPES),
                (CONST_PARAM, Some(name)) => {
                    self.bind_apart(name, parameter, Role::Generic, TYPES | VALUES)
                }
                _ => {}
            }
        }
        self.walk_all(list.children());
    }

    fn lifetime(&mut self, node: Node<'t>) {
        let is_label = matches!(node.parent().kind(), BREAK_EXPR | CONTINUE_EXPR);
        let wanted = if is_label { LABELS } else { LIFETIMES };
        if let Some((
            _,
            Meaning {
                symbol: Some(symbol),
                ..
            },
        )) = self.find(node.word(), wanted)
        {
            self.names.refer(symbol, node.start());
        }
    }

    /// The meaning of a bare name, and the depth in the stack of what could hide it.
    fn find(&self, wanted_name: &'t str, wanted: u8) -> Option<(usize, Meaning<'t>)> {
        for (at, entry) in self.stack.iter().enumerate().rev() {
            match *entry {
                Entry::Bound {
                    name,
                    namespaces,
                    symbol,
                } => {
                    if name == wanted_name && namespaces & wanted != 0 {
                        let tree = self.root().tree;
                        return Some((
                            at + 1,
                            Meaning {
                                symbol: Some(symbol),
                                definition: Some(tree.node(self.names.symbols[symbol].definition)),
                                is_constant: namespaces & TYPES != 0,
                            },
                        ));
                    }
                }
                Entry::Items(scope) => {
                    let found = self.items.lexical(scope, wanted_name, wanted);
                    if found.is_some() || is_module(scope) {
                        // A function sees the bindings around it just enough to refuse them.
                        return found.map(|meaning| (at + 1, meaning));
                    }
                }
            }
        }
        None
    }

    fn root(&self) -> Node<'t> {
        match self.stack[0] {
            Entry::Items(root) => root,
            Entry::Bound { .. } => unreachable!("the walk starts at the file"),
        }
    }

    fn binding(&mut self, pattern: Node<'t>) {
        let Some(name) = pattern.name() else { return };
        let word = name.word();
        let is_bare = pattern.range() == name.range();
        let found = self.find(word, VALUES).filter(|_| is_bare);
        let may_be_foreign = is_bare
            && found.is_none()
            && !name.tokens()[0].marked
            && (word == "None" || self.names.has_foreign_glob && may_be_constant(word, pattern));
        match found {
            Some((_, meaning)) if meaning.is_constant => self.note(name, Some(meaning), true),
            _ if may_be_foreign => {
                self.names.pin(word);
                self.bind(name, pattern, Role::Local, VALUES);
            }
            _ => {
                let group = self.group;
                let earlier = self.find(word, VALUES).filter(|(depth, meaning)| {
                    *depth > group && meaning.definition.is_some_and(|it| it.kind() == IDENT_PAT)
                });
                // The alternatives of a pattern bind the same names.
                if let Some(symbol) = earlier.and_then(|(_, meaning)| meaning.symbol) {
                    self.names.refer(symbol, name.start());
                } else {
                    let symbol = self.bind(name, pattern, Role::Local, VALUES);
                    self.separate_from(group, symbol, VALUES);
                }
            }
        }
        self.walk_all(pattern.pattern());
    }

    fn path(&mut self, path: Node<'t>) {
        let segments = path.segments();
        let holder = path.parent();
        let wanted = match holder.kind() {
            PATH_EXPR | PATH_PAT | TUPLE_STRUCT_PAT => VALUES,
            MACRO_CALL => MACROS,
            _ => TYPES,
        };
        let Some(&first) = segments.first() else {
            return;
        };
        if let Some(name) = segments.last().and_then(|last| last.name())
            && wanted == MACROS
            && self.refer_by_name(name, MACROS)
        {
            return;
        }
        let mut start = None;
        if first.name().is_some_and(|name| name.operator() == IDENT) && !first.has(COLON2) {
            let name = segment_name(first);
            let mut namespace = if segments.len() == 1 { wanted } else { TYPES };
            // A generic argument can be a constant.
            if holder.parent().kind() == TYPE_ARG && self.find(name, namespace).is_none() {
                namespace = VALUES;
            }
            let found = self.find(name, namespace);
            if let Some((
                depth,
                Meaning {
                    symbol: Some(symbol),
                    ..
                },
            )) = found
            {
                self.separate_from(depth, symbol, namespace);
                // There a type of the same name would come first.
                if holder.parent().kind() == TYPE_ARG {
                    self.names.symbols[symbol].namespaces |= TYPES;
                }
                if self.is_past_foreign_glob(depth)
                    && self.names.symbols[symbol].role != Role::Generic
                {
                    self.names.foreign.insert(name.into());
                }
            }
            start = Some(found.map(|(_, meaning)| meaning).unwrap_or_default());
        }
        let meanings = self.items.follow(&segments, start, wanted);
        for (&segment, meaning) in segments.iter().zip(meanings) {
            if let Some(name) = segment.name() {
                self.note(
                    name,
                    meaning,
                    segment == first && (wanted != MACROS || segments.len() > 1),
                );
            }
            self.walk_all(segment.children());
        }
    }

    fn is_past_foreign_glob(&self, depth: usize) -> bool {
        self.names.has_foreign_glob
            && self.stack[depth..].iter().any(
                |entry| matches!(*entry, Entry::Items(scope) if self.items.has_foreign_glob(scope)),
            )
    }

    fn note(&mut self, name: Node<'t>, meaning: Option<Meaning>, is_first: bool) {
        match meaning.map(|meaning| meaning.symbol) {
            _ if name.operator() != IDENT => {}
            Some(Some(symbol)) => {
                self.names.refer(symbol, name.start());
                let symbol = &mut self.names.symbols[symbol];
                symbol.bars_bindings |= is_first && symbol.role == Role::Variant;
            }
            Some(None) if !is_first => {}
            // Also a member reached through an alias, which may be a variant of ours.
            _ => drop(self.names.foreign.insert(name.word().into())),
        }
    }

    fn import(&mut self, import: Node<'t>) {
        // What a block imports hides the bindings around that block.
        let is_in_block = import.parent().kind() == STMT_LIST;
        for branch in import.find(USE_TREE) {
            let path = import_path(branch);
            let meanings = self.items.follow(&path, None, TYPES | VALUES);
            let is_leaf = !branch.has(USE_TREE_LIST);
            // It may bring a macro as well as an item of ours.
            if let Some(name) = path
                .last()
                .map(|&last| segment_name(last))
                .filter(|name| macros::is_std(name) || self.by_name.contains_key(&(name, MACROS)))
            {
                self.names.foreign.insert(name.into());
            }
            for (at, (segment, meaning)) in path.iter().zip(&meanings).enumerate() {
                if let Some(name) = segment.name().filter(|_| is_leaf) {
                    self.note(name, *meaning, at == 0 || at + 1 == path.len());
                }
            }
            // An import brings its name from both namespaces, and may not bring one twice.
            let last = meanings.last().copied().flatten();
            if let Some(symbol) = last.and_then(|it| it.symbol).filter(|_| is_leaf) {
                self.names.symbols[symbol].namespaces |= TYPES | VALUES;
                self.names.symbols[symbol].bars_bindings |= is_in_block;
            }
            let source = last.and_then(|it| it.definition);
            if is_in_block && branch.has(STAR) && source.is_some_and(|it| it.kind() != ENUM) {
                // A module may pass on any item.
                let items = self
                    .names
                    .symbols
                    .iter_mut()
                    .filter(|it| it.role == Role::Item);
                items.for_each(|item| item.bars_bindings = true);
            }
            let variants = source
                .and_then(|it| it.child(VARIANT_LIST))
                .filter(|_| branch.has(STAR));
            for name in variants
                .into_iter()
                .flat_map(Node::children)
                .filter_map(Node::name)
            {
                if let Some(symbol) = self.names.id_at(name.start()) {
                    self.names.symbols[symbol].bars_bindings = true;
                }
            }
        }
    }
}

/// Whether a glob from outside the file could make this pattern a constant.
fn may_be_constant(word: &str, pattern: Node) -> bool {
    word.starts_with(char::is_uppercase)
        && !matches!(pattern.parent().kind(), LET_STMT | PARAM)
        && (word.len() > 1
            || word == "E"
            || pattern
                .enclosing(MATCH_ARM)
                .is_some_and(|arm| arm.pattern().is_some_and(|own| own.contains(pattern))))
}
