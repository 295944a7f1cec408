//! Drops the items that the program never reaches, with the imports and modules that lead to them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::link::{Linked, has_colons};
use super::scopes::{Found, Scopes, bound_name, is_glob, scope_of, words_of};
use super::uses::{path_at, standard_methods};
use crate::core::shrink::Options;
use crate::lang::rust::edit::apply;
use crate::lang::rust::names::mark::has_foreign_attribute;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::{listed, words};
use crate::lang::rust::syntax::{Node, NodeId, Token, Tree, macros};

/// How much may go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Also the parts of a macro, or of its call, that make `impl`s.
    Rows,
    Items,
    /// Only the imports of macros, which the bundle has no need of.
    Nothing,
}

pub fn shake(tree: &Tree, linked: &Linked, options: &Options, depth: Depth) -> Vec<Token> {
    let scopes = Scopes::of(tree);
    let expansions = scopes.expansions.values().filter(|_| depth == Depth::Rows);
    let rows = expansions.flat_map(|it| it.rows()).collect();
    let is_variable = |it: &[Token]| it[0].kind == DOLLAR && it[1].kind == IDENT;
    let windows = || tree.tokens.windows(4).filter(|it| is_variable(&it[1..]));
    let takes_modules = tree.tokens.windows(4).any(|it| {
        it[0].kind == DOLLAR
            && it[1].kind == IDENT
            && it[1].name().contains("mod")
            && has_colons(it, 2)
    });
    let mut shaker = Shaker {
        scopes: &scopes,
        rows: &rows,
        live: FxHashSet::default(),
        scanned: FxHashSet::default(),
        // `write!` calls it without naming it.
        mentioned: FxHashSet::from_iter([(None, "write_fmt")]),
        queue: Vec::new(),
        waiting: Vec::new(),
        keeps_members: options.library || depth == Depth::Nothing,
        takes_macros: windows().any(|it| it[3].kind == BANG),
        takes_members: windows()
            .any(|it| it[0].kind == DOT || it[0].kind == COLON && it[3].kind == L_PAREN),
        takes_modules,
    };
    match depth {
        Depth::Rows | Depth::Items => shaker.start(options, linked),
        Depth::Nothing => shaker
            .live
            .extend(tree.root().descendants().map(|it| it.id)),
    }
    shaker.run();
    let mut dead = Vec::new();
    shaker.sweep(tree.root(), linked, &mut dead);
    apply(
        &tree.tokens,
        dead.into_iter().map(|it| (it, Vec::new())).collect(),
    )
}

/// When something comes to life.
enum Condition<'t> {
    /// One of each list is alive.
    Items(Vec<Vec<Node<'t>>>),
    /// Live code spells one of these, anywhere or in that module.
    Words(Option<NodeId>, Vec<&'t str>),
}

struct Shaker<'t> {
    scopes: &'t Scopes<'t>,
    rows: &'t FxHashMap<NodeId, Vec<Range<usize>>>,
    live: FxHashSet<NodeId>,
    /// Items and macros, each with the module whose names it has been read by.
    scanned: FxHashSet<(NodeId, NodeId)>,
    mentioned: FxHashSet<(Option<NodeId>, &'t str)>,
    queue: Vec<(Node<'t>, Node<'t>)>,
    waiting: Vec<(Condition<'t>, Vec<Node<'t>>)>,
    /// Code that is not in sight may call any method.
    keeps_members: bool,
    /// A macro may be given the name of a module, and look into it.
    takes_modules: bool,
    /// The same for the names of macros and of methods, which it may call.
    takes_macros: bool,
    takes_members: bool,
}

impl<'t> Shaker<'t> {
    fn start(&mut self, options: &Options, linked: &Linked) {
        let (scopes, root) = (self.scopes, self.scopes.tree.root());
        let is_bundled = |item: Node| {
            let mut around = item
                .ancestors()
                .chain([item])
                .filter_map(|it| it.of(MODULE)?.name());
            around.any(|name| linked.crates.contains(name.word()))
        };
        let is_entry =
            |name: &str| name == "main" || options.entry_points.iter().any(|it| it == name);
        let has_main = !scopes.resolve(root, &["main"]).items.is_empty();
        let exports_all =
            options.exports_everything() || !has_main && options.entry_points.is_empty();
        self.keeps_members |= exports_all;
        self.mark(scopes.resolve(root, &["main"]));
        for &import in scopes
            .imports
            .values()
            .flatten()
            .filter(|it| !is_bundled(**it))
        {
            let is_public = import.enclosing(USE).is_some_and(|it| it.has(VISIBILITY));
            if exports_all && is_public || is_entry(bound_name(import)) {
                self.keep(import);
                scopes
                    .target(import)
                    .items
                    .into_iter()
                    .for_each(|it| self.keep_all(it));
            }
        }
        for &item in scopes.items.values().flatten() {
            let is_hoisted = item.kind() == MACRO_RULES && item.parent().id == 0 && !item.has(ATTR);
            let mut names = item
                .child(NAME)
                .into_iter()
                .chain(members(item).filter_map(|it| it.child(NAME)));
            let is_wanted = names.any(|it| it.word() != "main" && is_entry(it.word()));
            let has_effect = item.tokens().windows(3).any(|it| {
                it[0].kind == L_BRACK && listed("no_mangle export_name used global_allocator panic_handler link_section unsafe", it[1].name())
            });
            if !is_bundled(item) && (is_wanted || exports_all && !is_hoisted) {
                self.keep_all(item);
            } else if has_effect && !matches!(item.kind(), MODULE | MACRO_RULES)
                || item.kind() == EXTERN_CRATE && item.parent().id == 0
            {
                self.keep(item);
            } else if item.kind() == IMPL {
                let keyword = item.child(IMPL_KW).map_or(item.start(), Node::end);
                let needs = self.scopes.needs(scope_of(item), keyword..item.end());
                self.waiting.push((Condition::Items(needs), vec![item]));
            } else if let Some(expansion) = scopes.expansions.get(&item.id) {
                self.await_expansion(item, &expansion.impls, &expansion.parts);
            }
        }
    }

    fn await_expansion(&mut self, call: Node<'t>, impls: &[Range<usize>], parts: &[Node<'t>]) {
        let (scope, tokens) = (scope_of(call), &call.tree.tokens);
        for range in impls {
            let mut needs = self.scopes.needs(scope, range.clone());
            // Whatever the metavariables stand for, the trait or the type is one of the crate's.
            if needs.is_empty() {
                let all = parts.iter().flat_map(|part| part.range());
                needs.push(
                    all.flat_map(|at| self.scopes.types_at(scope, tokens, at))
                        .collect(),
                );
                needs.retain(|any| !any.is_empty());
            }
            self.waiting.push((Condition::Items(needs), vec![call]));
        }
    }

    fn run(&mut self) {
        loop {
            while let Some((node, scope)) = self.queue.pop() {
                self.scan(node, scope);
            }
            let (ready, rest): (Vec<_>, _) = std::mem::take(&mut self.waiting)
                .into_iter()
                .partition(|(condition, _)| match condition {
                    Condition::Items(needs) => needs
                        .iter()
                        .all(|any| any.iter().any(|it| self.live.contains(&it.id))),
                    Condition::Words(scope, words) => words
                        .iter()
                        .any(|word| self.mentioned.contains(&(*scope, word))),
                });
            self.waiting = rest;
            if ready.is_empty() {
                return;
            }
            ready
                .into_iter()
                .flat_map(|(_, nodes)| nodes)
                .for_each(|node| self.keep(node));
        }
    }

    fn mark(&mut self, found: Found<'t>) {
        for node in found.way.into_iter().chain(found.items) {
            self.keep(node);
        }
    }

    fn keep(&mut self, node: Node<'t>) {
        if !self.live.insert(node.id) {
            return;
        }
        self.keep(scope_of(node));
        match node.kind() {
            MODULE | SOURCE_FILE | MACRO_RULES => {}
            USE_TREE => {
                self.mark(self.scopes.target(node));
                words_of(node)
                    .into_iter()
                    .for_each(|word| self.keep_macro(word, scope_of(node)));
            }
            _ => self.queue.push((node, scope_of(node))),
        }
    }

    /// With all that is in it, if it is a module.
    fn keep_all(&mut self, node: Node<'t>) {
        self.keep(node);
        if !self.scanned.insert((node.id, usize::MAX)) {
            return;
        }
        let scopes = self.scopes;
        for &item in scopes.items.get(&node.id).into_iter().flatten() {
            self.keep_all(item);
        }
        for &import in scopes.imports.get(&node.id).into_iter().flatten() {
            self.keep(import);
            scopes
                .target(import)
                .items
                .into_iter()
                .for_each(|it| self.keep_all(it));
        }
        if node.kind() == MACRO_RULES {
            self.queue.push((node, scope_of(node)));
        }
    }

    /// The names in a macro's rules mean what they do where it is called.
    fn keep_macro(&mut self, name: &str, scope: Node<'t>) {
        for &definition in self.scopes.macros.get(name).into_iter().flatten() {
            self.keep(definition);
            self.queue.push((definition, scope));
        }
    }

    /// A trait is used by calling its methods, in a module that can see it.
    fn enter(&mut self, scope: Node<'t>) {
        if !self.scanned.insert((scope.id, scope.id)) {
            return;
        }
        for (node, mut way) in self.scopes.visible(scope) {
            way.push(node);
            let mut items = vec![node];
            if node.kind() == USE_TREE {
                let found = self.scopes.target(node);
                let may_be_trait =
                    is_glob(node) || !bound_name(node).starts_with(char::is_lowercase);
                if let Some(methods) = standard_methods(node).filter(|_| found.is_foreign) {
                    self.waiting
                        .push((Condition::Words(Some(scope.id), methods), way.clone()));
                } else if found.is_foreign && may_be_trait {
                    way.iter().for_each(|&step| self.keep(step));
                }
                items = found.items;
            }
            for item in items {
                let words = match self.scopes.expansions.get(&item.id) {
                    Some(expansion) if !expansion.is_opaque => expansion.methods.clone(),
                    None if item.kind() == TRAIT && members(item).all(|it| it.has(NAME)) => {
                        members(item)
                            .filter_map(Node::name)
                            .map(Node::word)
                            .collect()
                    }
                    None if !matches!(item.kind(), TRAIT | EXTERN_CRATE) => continue,
                    _ => {
                        way.iter().for_each(|&step| self.keep(step));
                        continue;
                    }
                };
                self.waiting
                    .push((Condition::Words(Some(scope.id), words), way.clone()));
            }
        }
    }

    /// The functions of a type or of a trait of the file's own, which only their names can call.
    fn optional_members(&self, item: Node<'t>) -> Vec<Node<'t>> {
        let is_ours = item.implemented_trait().is_none_or(|path| {
            let path: Vec<_> = path.segments().into_iter().map(Node::word).collect();
            let found = self.scopes.resolve(scope_of(item), &path);
            found.items.iter().any(|it| it.kind() == TRAIT)
        });
        let is_optional = |it: &Node| it.kind() == FN && !has_foreign_attribute(*it);
        let are_optional = is_ours && !self.keeps_members && !has_foreign_attribute(item);
        members(item)
            .filter(|it| are_optional && is_optional(it))
            .collect()
    }

    fn rows(&self, owner: Node) -> &'t [Range<usize>] {
        self.rows.get(&owner.id).map_or(&[], Vec::as_slice)
    }

    fn scan(&mut self, node: Node<'t>, scope: Node<'t>) {
        if !self.scanned.insert((node.id, scope.id)) {
            return;
        }
        let (tree, tokens) = (node.tree, &node.tree.tokens);
        let optional = self.optional_members(node);
        for &member in &optional {
            let name = member.child(NAME).map_or("", Node::word);
            self.waiting
                .push((Condition::Words(None, vec![name]), vec![member]));
        }
        let mut skipped: Vec<_> = optional
            .into_iter()
            .chain(node.find(USE))
            .map(Node::range)
            .collect();
        for row in self.rows(node) {
            let needs = row
                .clone()
                .map(|at| self.scopes.types_at(scope, tokens, at));
            let needs = match node.kind() {
                MACRO_RULES => self.scopes.needs(scope, row.start + 1..row.end),
                _ => needs.filter(|any| !any.is_empty()).collect(),
            };
            self.waiting
                .push((Condition::Items(needs), vec![tree.leaf(row.start)]));
            skipped.push(row.clone());
        }
        skipped.sort_by_key(|it| std::cmp::Reverse(it.start));
        // The first token of a row stands for it.
        let owner = node.enclosing(MACRO_CALL).or(node.enclosing(MACRO_RULES));
        let rows = owner.map_or(&[][..], |owner| self.rows(owner));
        let row = rows.iter().find(|row| row.start == node.start());
        let Range { start: mut at, end } = row.cloned().unwrap_or(node.range());
        while at < end {
            if let Some(range) = skipped.pop_if(|it| it.start <= at) {
                at = at.max(range.end);
                continue;
            }
            let (leaf, holder) = (tree.leaf(at), tree.leaf(at).parent());
            let scope = if node.kind() == MACRO_RULES {
                scope
            } else {
                scope_of(leaf)
            };
            self.enter(scope);
            if tokens[at].kind == STRING {
                // A format captures names.
                for word in tokens[at]
                    .text
                    .split('{')
                    .skip(1)
                    .flat_map(|it| words(it.split('}').next().unwrap_or(it)))
                {
                    self.mark(self.scopes.resolve(scope, &[word]));
                }
            } else if holder.kind() != NAME || holder.parent().kind() == IDENT_PAT {
                self.mention(tokens, at, scope, holder.kind() == TOKEN_TREE);
            }
            at += 1;
        }
    }

    fn mention(&mut self, tokens: &'t [Token], at: usize, scope: Node<'t>, is_in_macro: bool) {
        let name = tokens[at].name();
        if tokens[at].kind == IDENT {
            let before = tokens[at.saturating_sub(1)].kind;
            let is_called = matches!(tokens.get(at + 1).map(|it| it.kind), Some(L_PAREN | COLON));
            if before == DOT && is_called
                || at >= 2 && has_colons(tokens, at - 2)
                || is_in_macro && (before == FN_KW || before == DOT || self.takes_members)
            {
                self.mentioned
                    .extend([(None, name), (Some(scope.id), name)]);
            }
            if is_in_macro && self.takes_macros || macros::is_call(tokens, at) {
                self.keep_macro(name, scope);
            }
        }
        let Some((path, end)) = path_at(tokens, at) else {
            return;
        };
        let mut found = self.scopes.resolve(scope, &path);
        let is_module = |it: &Node| matches!(it.kind(), MODULE | SOURCE_FILE);
        if is_in_macro && (has_colons(tokens, end) || self.takes_modules && name != "self") {
            let modules: Vec<_> = found.items.iter().copied().filter(is_module).collect();
            modules.into_iter().for_each(|module| self.keep_all(module));
        } else if !is_in_macro && !found.is_foreign && found.items.iter().all(is_module) {
            // A variable has the name of a module.
            found = Found::default();
        }
        self.mark(found);
    }

    fn sweep(&self, list: Node<'t>, linked: &Linked, dead: &mut Vec<Range<usize>>) {
        for item in list.children().filter(|it| it.kind() != ATTR) {
            if item.kind() != USE && !self.live.contains(&item.id) {
                dead.push(item.range());
            } else if let Some(inner) = item.of(MODULE).and_then(|it| it.child(ITEM_LIST)) {
                self.sweep(inner, linked, dead);
            } else {
                let mut gone = self.optional_members(item);
                gone.retain(|member| !self.live.contains(&member.id));
                for import in item
                    .find(USE)
                    .filter(|it| !gone.iter().any(|gone| gone.contains(*it)))
                {
                    let mut branches = Vec::new();
                    match import
                        .child(USE_TREE)
                        .is_some_and(|it| self.prune(it, linked, &mut branches))
                    {
                        true => dead.extend(branches),
                        false => dead.push(import.range()),
                    }
                }
                dead.extend(gone.into_iter().map(Node::range));
                let is_live =
                    |row: &&Range<usize>| self.live.contains(&item.tree.leaf(row.start).id);
                dead.extend(self.rows(item).iter().filter(|it| !is_live(it)).cloned());
            }
        }
    }

    /// Whether anything is left of an import.
    fn prune(&self, branch: Node<'t>, linked: &Linked, dead: &mut Vec<Range<usize>>) -> bool {
        let Some(list) = branch.child(USE_TREE_LIST) else {
            let names_macro = words_of(branch)
                .pop()
                .is_some_and(|it| linked.exported_macros.contains(it));
            let found = self.scopes.target(branch);
            let names_more =
                !found.items.is_empty() || found.is_foreign && words_of(branch).len() > 1;
            let is_twin = branch.text() == "self"
                && branch
                    .parent()
                    .children()
                    .any(|it| it.text().starts_with("selfas"));
            return self.live.contains(&branch.id) && (names_more || !names_macro) && !is_twin;
        };
        let mut is_left = false;
        for inner in list.children() {
            let mut gone = Vec::new();
            if self.prune(inner, linked, &mut gone) {
                is_left = true;
                dead.extend(gone);
            } else {
                dead.push(inner.start()..inner.end() + usize::from(inner.is_before(&[COMMA])));
            }
        }
        is_left
    }
}

fn members(item: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = item
        .child(ASSOC_ITEM_LIST)
        .into_iter()
        .flat_map(Node::children);
    all.filter(|member| member.kind() != ATTR)
}
