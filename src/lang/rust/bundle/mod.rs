//! Makes one file of a crate and the crates that it uses, without what it never reaches.

mod cfg;
mod expansion;
mod inline;
pub mod interface;
mod link;
mod scopes;
mod shake;
mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::Edition;
use super::syntax::Kind::*;
use super::syntax::{self, Token, Tree};
use crate::core::bundle::{Bundle, Sources};
use crate::core::shrink::Options;
use shake::Depth;

#[derive(Clone, Default)]
pub struct Crate {
    pub name: String,
    pub root: PathBuf,
    pub edition: Edition,
    /// `None` outside a Cargo package, where they are not known.
    pub features: Option<BTreeSet<String>>,
    /// What Cargo would give `env!`.
    pub variables: BTreeMap<String, String>,
    pub has_build_script: bool,
    /// By the names that this crate's code calls them.
    pub dependencies: BTreeMap<String, Dependency>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dependency {
    /// An index among the crates.
    Bundled(usize),
    ProceduralMacro,
    /// It comes from a registry or from git.
    Outside,
}

pub type Reader<'a> = &'a dyn Fn(&Path) -> Result<Vec<u8>>;

pub struct Bundles {
    pub pruned: Bundle,
    /// The code and its origins with more left in, and then with everything.
    pub fuller: [(String, Vec<(usize, u32)>); 2],
}

/// The first crate is the program. The code is empty if it needs no other file.
pub fn bundle(
    crates: &[Crate],
    read: Reader,
    options: &Options,
    edition: Edition,
) -> Result<Bundles> {
    let mut files = inline::Files {
        read,
        sources: Sources::default(),
        gaps: Vec::new(),
        open: Vec::new(),
    };
    let linked = link::link(crates, &mut files)?;
    let inline::Files { sources, gaps, .. } = files;
    let mut pruned = Bundle {
        gaps,
        ..Bundle::default()
    };
    let tree = parse(linked.tokens.clone(), edition, &sources)?;
    let shake = |depth| shake::shake(&tree, &linked, options, depth);
    let tokens = shake(Depth::Rows);
    let fuller = [Depth::Items, Depth::Nothing].map(|depth| print(&shake(depth), &sources));
    name_what_is_missing(&tokens, crates, &sources, &mut pruned)?;
    (pruned.code, pruned.origins) = print(&tokens, &sources);
    pruned.sources = sources;
    Ok(Bundles { pruned, fuller })
}

fn parse(tokens: Vec<Token>, edition: Edition, sources: &Sources) -> Result<Tree> {
    Tree::parse(tokens, edition).map_err(|(place, message)| {
        let last = sources
            .0
            .last()
            .map_or(0, |it| it.start as usize + it.text.len());
        let place = sources.name(place.min(last) as u32);
        anyhow!("{place}: {}", syntax::explain(&message))
    })
}

fn name_what_is_missing(
    tokens: &[Token],
    crates: &[Crate],
    sources: &Sources,
    bundle: &mut Bundle,
) -> Result<()> {
    let mut told = BTreeSet::new();
    for (at, token) in tokens.iter().enumerate() {
        let name = token.name();
        let is_crate = link::starts_path(tokens, at) || at > 0 && tokens[at - 1].kind == CRATE_KW;
        let dependency = crates.iter().find_map(|it| it.dependencies.get(name));
        let is_module = || {
            tokens
                .windows(2)
                .any(|it| it[0].kind == MOD_KW && it[1].name() == name)
        };
        let gap = match dependency.filter(|_| is_crate && !is_module()) {
            Some(Dependency::ProceduralMacro) => bail!(
                "{}: `{name}` is a procedural macro, which cannot be bundled",
                sources.name(token.origin)
            ),
            Some(Dependency::Outside) => {
                format!("`{name}` is not a path dependency, so the result needs that crate")
            }
            _ if matches!(name, "module_path" | "file") && syntax::macros::is_call(tokens, at) => {
                format!("`{name}!` will tell of the bundle, and not of this file")
            }
            _ if name == "type_name" && sources.0.len() > 1 => {
                "`type_name` will give the paths that types have in the bundle".to_owned()
            }
            _ if name == "env" && syntax::macros::is_call(tokens, at) => {
                "`env!` reads a variable that the bundle's build must have too".to_owned()
            }
            _ => continue,
        };
        if told.insert(name) {
            bundle.gaps.push((token.origin, gap));
        }
    }
    Ok(())
}

/// Tokens touch where they did in their file, since `stringify!` shows that.
fn print(tokens: &[Token], sources: &Sources) -> (String, Vec<(usize, u32)>) {
    let mut code = String::new();
    let mut origins = Vec::new();
    let mut previous: Option<&Token> = None;
    for token in tokens {
        if let Some(previous) = previous {
            let source = sources.holding(previous.origin);
            let from = (previous.origin - source.start) as usize;
            let to = token.origin.checked_sub(source.start).map(|to| to as usize);
            let written = to.and_then(|to| source.text.get(from..to));
            let is_joint = previous.joint && token.is_operator();
            if written.is_none_or(|it| it.contains('\n')) && !is_joint {
                code.push('\n');
            } else if !(is_joint || written == Some(&previous.text) && may_touch(previous, token)) {
                code.push(' ');
            }
        }
        if code.is_empty() || code.ends_with('\n') {
            origins.push((code.len(), token.origin));
        }
        code += &token.text;
        previous = Some(token);
    }
    (code + "\n", origins)
}

/// One of the two may stand in for what was written there.
fn may_touch(previous: &Token, token: &Token) -> bool {
    !previous.text.ends_with(syntax::token::is_word_part)
        || !token.text.starts_with(syntax::token::is_word_part) && !token.kind.is_literal()
}

/// The names of the items in `source`, at any depth. `None` if it does not parse.
pub fn item_names(source: &[u8], edition: Edition) -> Option<Vec<String>> {
    let tree = super::parse(source, edition).ok()?;
    let items = tree.root().descendants().filter(|it| it.is_item());
    let names = items
        .filter_map(|item| item.child(NAME))
        .map(|name| name.word());
    let imported = tree.all(USE_TREE).filter_map(|it| it.tokens().last());
    let made = syntax::macros::made_names(&tree, &[FN_KW, STRUCT_KW, ENUM_KW, STATIC_KW]);
    let all = names.chain(imported.map(Token::name)).chain(made);
    Some(all.map(String::from).collect())
}
