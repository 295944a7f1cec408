//! Makes a module of each crate that the program uses, and points every path at it.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inline::{Files, made};
use super::{Crate, Dependency, parse};
use crate::lang::rust::Edition;
use crate::lang::rust::edit::apply;
use crate::lang::rust::names::import_path;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::{listed, snippet};
use crate::lang::rust::syntax::{Node, Token, Tree, macros};

pub struct Linked {
    pub tokens: Vec<Token>,
    /// The modules that were crates.
    pub crates: FxHashSet<String>,
    /// What the macros that crates export are imported as. They now stand first in the file, where
    /// all code sees them with no import.
    pub exported_macros: FxHashSet<String>,
}

struct Loaded<'a> {
    owner: &'a Crate,
    tree: Tree,
    words: FxHashSet<String>,
    /// Empty for the program.
    module: String,
    /// Each exported macro, and its name in the bundle.
    exports: FxHashMap<String, String>,
}

pub fn link(crates: &[Crate], files: &mut Files) -> Result<Linked> {
    let mut loaded = load(crates, files)?;
    name(&mut loaded);
    let mut linked = Linked {
        tokens: Vec::new(),
        crates: loaded.values().map(|it| it.module.clone()).collect(),
        exported_macros: FxHashSet::default(),
    };
    // The program's inner attributes must come first.
    let (mut first, mut hoisted, mut modules) = (Vec::new(), Vec::new(), Vec::new());
    for &index in loaded.keys().rev() {
        let own = &loaded[&index];
        let linker = Linker::new(own, &loaded);
        linked.exported_macros.extend(linker.macros.keys().cloned());
        let tree = parse(linker.rewrite(), own.owner.edition, &files.sources)?;
        let inner = tree.root().attributes().filter(|it| it.has(BANG));
        let mut moved: Vec<Range<usize>> = Vec::new();
        for attribute in inner {
            match attribute.attribute_name() {
                _ if index == 0 => first.extend_from_slice(attribute.tokens()),
                "allow" => continue,
                _ => {}
            }
            moved.push(attribute.range());
        }
        for definition in tree
            .all(MACRO_RULES)
            .filter(|it| index > 0 && is_exported(*it))
        {
            let kept = definition
                .attributes()
                .filter(|it| it.attribute_name() == "cfg");
            hoisted.extend(kept.flat_map(Node::tokens).cloned());
            let start = definition
                .attributes()
                .last()
                .map_or(definition.start(), Node::end);
            hoisted.extend_from_slice(&tree.tokens[start..definition.end()]);
            moved.push(definition.range());
        }
        let tokens = apply(
            &tree.tokens,
            moved.into_iter().map(|it| (it, Vec::new())).collect(),
        );
        let place = tree.tokens.first().map_or(0, |token| token.origin);
        if index == 0 {
            modules.extend(tokens);
        } else {
            modules.extend(
                [
                    made(&format!("mod {}{{", own.module), place),
                    tokens,
                    made("}", place),
                ]
                .concat(),
            );
        }
    }
    // Only in the root does such a declaration let every module name the crate.
    let declares_alloc = |it: &Loaded| {
        it.tree
            .root()
            .children()
            .any(|it| it.kind() == EXTERN_CRATE && it.is_named("alloc"))
    };
    if !declares_alloc(&loaded[&0]) && loaded.values().any(declares_alloc) {
        first.extend(made("extern crate alloc;", 0));
    }
    linked.tokens = [first, hoisted, modules].concat();
    Ok(linked)
}

/// The program, and the crates that it names at any remove.
fn load<'a>(crates: &'a [Crate], files: &mut Files) -> Result<BTreeMap<usize, Loaded<'a>>> {
    let mut loaded = BTreeMap::new();
    let mut queue = vec![0];
    while let Some(index) = queue.pop() {
        if loaded.contains_key(&index) {
            continue;
        }
        let owner = &crates[index];
        let tokens = files.of_crate(owner)?;
        if let Some(first) = tokens.first().filter(|_| owner.has_build_script) {
            let gap = format!("the build script of `{}` is not run", owner.name);
            files.gaps.push((first.origin, gap));
        }
        let words: FxHashSet<String> = tokens.iter().map(|it| it.name().to_owned()).collect();
        for (name, dependency) in &owner.dependencies {
            if let Dependency::Bundled(other) = dependency {
                queue.extend(words.contains(name).then_some(*other));
            }
        }
        let tree = parse(tokens, owner.edition, &files.sources)?;
        let (module, exports) = Default::default();
        loaded.insert(
            index,
            Loaded {
                owner,
                tree,
                words,
                module,
                exports,
            },
        );
    }
    Ok(loaded)
}

fn is_exported(definition: Node) -> bool {
    let mut attributes = definition.attributes();
    attributes.any(|attribute| attribute.attribute_name() == "macro_export")
}

fn name(loaded: &mut BTreeMap<usize, Loaded>) {
    let mut taken: FxHashSet<String> = loaded.values().flat_map(|it| it.words.clone()).collect();
    let mut fresh = |stem: &str| {
        let mut names = (1..).map(|count| format!("{stem}{}", "_".repeat(count)));
        names
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default()
    };
    for own in loaded.values_mut().skip(1) {
        own.module = fresh(&own.owner.name);
        let exported = own.tree.all(MACRO_RULES).filter(|it| is_exported(*it));
        for name in exported.filter_map(|it| it.child(NAME)).map(Node::word) {
            own.exports
                .entry(name.to_owned())
                .or_insert_with(|| fresh(name));
        }
    }
}

/// Whether the name at `at` is the first of a path, as that of a crate would be.
pub fn starts_path(tokens: &[Token], at: usize) -> bool {
    let is_imported = at > 0 && tokens[at - 1].kind == USE_KW;
    tokens[at].kind == IDENT
        && (has_colons(tokens, at + 1) || is_imported)
        && path_start(tokens, at) + 2 >= at
        && !(at > 0 && tokens[at - 1].kind == DOLLAR)
        && !(at > 1 && tokens[at - 1].kind == DOT && tokens[at - 2].kind != DOT)
}

pub fn has_colons(tokens: &[Token], at: usize) -> bool {
    matches!(tokens.get(at..at + 2), Some([first, second]) if first.kind == COLON && first.joint && second.kind == COLON)
}

pub fn is_segment(token: &Token) -> bool {
    matches!(
        token.kind,
        IDENT | CRATE_KW | SELF_KW | SUPER_KW | SELF_TYPE_KW
    ) && !listed("dyn await async", &token.text)
}

/// Where the path starts that the name at `at` is a segment of.
pub fn path_start(tokens: &[Token], mut at: usize) -> usize {
    while at >= 2 && has_colons(tokens, at - 2) {
        at -= 2;
        let is_arrow = at >= 2 && matches!(tokens[at - 2].kind, MINUS | EQ) && tokens[at - 2].joint;
        match at.checked_sub(1).map(|before| &tokens[before]) {
            Some(before) if is_segment(before) || before.kind == R_ANGLE && !is_arrow => at -= 1,
            _ => return at,
        }
    }
    at - usize::from(at > 0 && tokens[at].kind == CRATE_KW && tokens[at - 1].kind == DOLLAR)
}

struct Linker<'a> {
    own: &'a Loaded<'a>,
    all: &'a BTreeMap<usize, Loaded<'a>>,
    /// The bundled crates, by what this one calls them.
    crates: FxHashMap<&'a str, &'a Loaded<'a>>,
    /// The exported macros, by what this crate may call them.
    macros: FxHashMap<String, &'a str>,
}

impl<'a> Linker<'a> {
    fn new(own: &'a Loaded<'a>, all: &'a BTreeMap<usize, Loaded<'a>>) -> Self {
        let mut crates = FxHashMap::default();
        for (name, dependency) in &own.owner.dependencies {
            if let Dependency::Bundled(index) = dependency {
                crates.extend(all.get(index).map(|other| (name.as_str(), other)));
            }
        }
        for declaration in own.tree.all(EXTERN_CRATE) {
            let name = declaration.name().map_or("", Node::word);
            let other = crates
                .get(name)
                .copied()
                .or((name == "self").then_some(own));
            let alias = declaration.child(RENAME).and_then(Node::name);
            crates.extend(alias.map(Node::word).zip(other));
        }
        // A crate may pass on the macros of those that it uses. The nearest wins.
        let is_near = |other: &&Loaded| crates.values().any(|it| std::ptr::eq(*it, *other));
        let (near, far): (Vec<_>, Vec<_>) = all.values().partition(is_near);
        let exports = far
            .into_iter()
            .chain(near)
            .chain([own])
            .flat_map(|it| &it.exports);
        let mut macros: FxHashMap<_, _> = exports
            .map(|(old, new)| (old.clone(), new.as_str()))
            .collect();
        for rename in all.values().flat_map(|it| it.tree.all(RENAME)) {
            let (original, alias) = (rename.previous_leaf(), rename.name());
            let target = original.and_then(|it| macros.get(it.word()).copied());
            macros.extend(alias.map(|it| it.word().to_owned()).zip(target));
        }
        Self {
            own,
            all,
            crates,
            macros,
        }
    }

    fn rewrite(&self) -> Vec<Token> {
        let (tree, tokens) = (&self.own.tree, &self.own.tree.tokens);
        let mut changes: Vec<(Range<usize>, Vec<Token>)> = Vec::new();
        let mut settled = vec![false; tokens.len()];
        let mut change = |range: Range<usize>, code: String| {
            if !settled[range.clone()].contains(&true) {
                settled[range.clone()].fill(true);
                changes.push((range, snippet(&code)));
            }
        };
        for declaration in tree.all(EXTERN_CRATE) {
            let name = declaration.name().map_or("", Node::word);
            let alias = declaration
                .child(RENAME)
                .and_then(Node::name)
                .map_or(name, Node::word);
            if let Some(other) = self.crates.get(alias).or(self.crates.get(name)) {
                let visibility = if declaration.has(VISIBILITY) {
                    "pub"
                } else {
                    ""
                };
                change(
                    declaration.range(),
                    format!("{visibility} use {} as {alias};", path_to(other)),
                );
            }
        }
        for at in 0..tokens.len() {
            if let Some(name) = self.macro_at(at) {
                change(path_start(tokens, at)..at + 1, name.to_owned());
            }
        }
        for at in 0..tokens.len() {
            if let Some((range, code)) = self.own_root(at).or_else(|| self.other_root(at)) {
                change(range, code);
            }
        }
        apply(tokens, changes)
    }

    /// The name in the bundle of an exported macro that is defined or called here.
    fn macro_at(&self, at: usize) -> Option<&'a str> {
        let (tree, tokens) = (&self.own.tree, &self.own.tree.tokens);
        let name = tokens[at].name();
        let holder = tree.leaf(at).parent();
        let new = *self.macros.get(name)?;
        if holder.kind() == NAME && holder.parent().kind() == MACRO_RULES {
            return is_exported(holder.parent()).then_some(new);
        }
        if !macros::is_call(tokens, at) || at > 0 && tokens[at - 1].kind == DOLLAR {
            return None;
        }
        let start = path_start(tokens, at);
        let first = tokens[start..].iter().find(|it| is_segment(it))?.name();
        let is_bundled = |first: &str| {
            !listed("std core alloc", first)
                && self
                    .own
                    .owner
                    .dependencies
                    .get(first)
                    .is_none_or(|it| matches!(it, Dependency::Bundled(_)))
        };
        let mut namesakes = tree.all(MACRO_RULES).filter(|it| it.is_named(name));
        let is_shadowed = namesakes.any(|it| !is_exported(it) || self.own.module.is_empty());
        let named = |first: &str| {
            self.crates
                .get(first)?
                .exports
                .get(name)
                .map(String::as_str)
        };
        if start < at {
            let is_other = self.crates.contains_key(first)
                || !is_shadowed
                || self.own.exports.contains_key(name);
            return named(first).or((is_bundled(first) && is_other).then_some(new));
        }
        let imports = tree
            .all(USE_TREE)
            .filter(|it| it.tokens().last().is_some_and(|it| it.name() == name));
        let source = imports
            .filter_map(|it| import_path(it).first().map(|it| it.word()))
            .next();
        let is_brought_in =
            || tree.all(EXTERN_CRATE).any(|it| it.has(ATTR)) || self.own.exports.contains_key(name);
        match source {
            _ if is_shadowed => None,
            Some(first) => named(first).or(is_bundled(first).then_some(new)),
            None => (!macros::is_std(name) || is_brought_in()).then_some(new),
        }
    }

    /// `crate::a` → `crate::lib::a`, `pub(crate)` → `pub(in crate::lib)`
    fn own_root(&self, at: usize) -> Option<(Range<usize>, String)> {
        let (tree, tokens) = (&self.own.tree, &self.own.tree.tokens);
        let (leaf, root) = (tree.leaf(at), path_to(self.own));
        if self.own.owner.edition == Edition::E2015 && tokens[at].kind == USE_KW {
            let first = &tokens[at + 1];
            let is_ours = first.kind == IDENT && !listed("std core", first.name());
            return (is_ours
                && !self.own.module.is_empty()
                && !self.crates.contains_key(first.name()))
            .then(|| (at..at + 1, format!("use {root}::")));
        }
        if tokens[at].kind != CRATE_KW || self.own.module.is_empty() || leaf.is_after(&[EXTERN_KW])
        {
            return None;
        }
        if !(leaf.is_after(&[L_PAREN])
            && leaf.is_before(&[R_PAREN])
            && tokens[at - 2].kind == PUB_KW)
        {
            return Some((at..at + 1, root));
        }
        // The shortest will do, unless another crate could mean something else by the name.
        let owner = leaf.enclosing(VISIBILITY)?.parent();
        let name = owner.child(NAME).map(Node::word);
        let mut others = self.all.values().filter(|it| !std::ptr::eq(*it, self.own));
        Some(
            match owner.kind() == USE
                || name.is_some_and(|name| others.any(|it| it.words.contains(name)))
            {
                true if owner.kind() != RECORD_FIELD => (at..at + 1, format!("in {root}")),
                _ => (at - 1..at + 2, String::new()),
            },
        )
    }

    /// `lib::a` → `crate::lib_::a`
    fn other_root(&self, at: usize) -> Option<(Range<usize>, String)> {
        let (tree, tokens) = (&self.own.tree, &self.own.tree.tokens);
        let (name, leaf) = (tokens[at].name(), tree.leaf(at));
        let root = path_to(self.crates.get(name)?);
        let start = path_start(tokens, at);
        if let Some(branch) = leaf.enclosing(USE_TREE) {
            if import_path(branch)
                .first()
                .is_none_or(|first| !first.contains(leaf))
            {
                return None;
            }
        } else if !starts_path(tokens, at) {
            return None;
        }
        let scope = leaf.enclosing(ITEM_LIST).unwrap_or(tree.root());
        if start == at
            && scope
                .children()
                .any(|it| it.kind() == MODULE && it.is_named(name))
        {
            return None;
        }
        // An import of the crate itself must go on binding its name.
        let rest = &tokens[at + 1..];
        let is_bare = matches!(rest[0].kind, SEMICOLON | COMMA | R_CURLY);
        let list = leaf
            .enclosing(USE_TREE)
            .and_then(|it| it.child(USE_TREE_LIST));
        let list = list.filter(|it| it.start() == at + 3);
        let lists_self = list.is_some_and(|it| it.children().any(|it| it.text() == "self"));
        Some(match list {
            _ if is_bare => (start..at + 1, format!("{root} as {name}")),
            Some(list) if lists_self => (
                start..list.start() + 1,
                format!("{root}::{{self as {name},"),
            ),
            _ => (start..at + 1, root),
        })
    }
}

fn path_to(loaded: &Loaded) -> String {
    match loaded.module.as_str() {
        "" => "crate".to_owned(),
        module => format!("crate::{module}"),
    }
}
