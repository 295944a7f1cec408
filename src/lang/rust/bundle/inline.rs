//! Reads a crate into one list of tokens, with its modules and all that it includes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Crate, Reader, cfg};
use crate::core::bundle::{Place, Sources};
use crate::core::source::{SourceError, decode_text};
use crate::lang::rust::positions;
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::token::{closing, lex, snippet};
use crate::lang::rust::syntax::{self, Token, Tree, literal, macros};

/// A circle of modules may spell each path in a new way.
const MAX_DEPTH: usize = 64;

pub struct Files<'a> {
    pub read: Reader<'a>,
    pub sources: Sources,
    pub gaps: Vec<(Place, String)>,
    pub open: Vec<PathBuf>,
}

/// Code of our own making, as if it were written at `place`.
pub fn made(code: &str, place: Place) -> Vec<Token> {
    let mut tokens = snippet(code);
    tokens.iter_mut().for_each(|token| token.origin = place);
    tokens
}

impl Files<'_> {
    pub fn of_crate(&mut self, owner: &Crate) -> Result<Vec<Token>> {
        let source = (self.read)(&owner.root)?;
        self.file(owner, &owner.root, &source, folder_of(&owner.root), true)
    }

    /// `folder` is where its modules' files lie.
    fn file(
        &mut self,
        owner: &Crate,
        path: &Path,
        source: &[u8],
        folder: &Path,
        holds_items: bool,
    ) -> Result<Vec<Token>> {
        ensure!(
            self.open.len() < MAX_DEPTH && !self.open.iter().any(|it| it == path),
            "{}: it is a module of itself",
            path.display()
        );
        let text = decode_text(source).map_err(|error| error.in_file(path))?;
        let tokens = lex(&text, owner.edition).map_err(|error| error.in_file(path))?;
        let features = owner.features.as_ref();
        let mut tokens = match Tree::parse(tokens.clone(), owner.edition) {
            Ok(tree) => cfg::settle(&positions::settle(tree, &text), features),
            Err(_) if !holds_items => cfg::settle_atoms(&tokens, features),
            Err((offset, message)) => {
                let message = syntax::explain(&message);
                return Err(SourceError::at(text.as_bytes(), offset, message).in_file(path));
            }
        };
        let start = self.sources.add(path.to_owned(), text).start;
        tokens.iter_mut().for_each(|token| token.origin += start);
        self.open.push(path.to_owned());
        let expanded = self.expand(owner, &tokens, path, (folder, folder_of(path)));
        self.open.pop();
        expanded
    }

    /// The folders are those of modules without and with a `#[path]`.
    fn expand(
        &mut self,
        owner: &Crate,
        tokens: &[Token],
        path: &Path,
        folders: (&Path, &Path),
    ) -> Result<Vec<Token>> {
        let mut out: Vec<Token> = Vec::with_capacity(tokens.len());
        let mut at = 0;
        while at < tokens.len() {
            let place = tokens[at].origin;
            match &tokens[at..] {
                [keyword, name, next, ..]
                    if keyword.kind == MOD_KW
                        && name.kind == IDENT
                        && matches!(next.kind, SEMICOLON | L_CURLY) =>
                {
                    let (chosen, is_conditional) = take_path_attribute(&mut out);
                    out.extend_from_slice(&tokens[at..at + 2]);
                    out.extend(made("{", place));
                    at += 2;
                    if next.kind == L_CURLY {
                        let close = closing(tokens, at);
                        let inner =
                            chosen.map_or(folders.0.join(name.name()), |it| folders.1.join(it));
                        out.extend(self.expand(
                            owner,
                            &tokens[at + 1..close],
                            path,
                            (&inner, &inner),
                        )?);
                        at = close;
                    } else {
                        let chosen = chosen.map(|it| folders.1.join(it));
                        match self.module(owner, name, chosen, folders.0)? {
                            Ok(module) => out.extend(module),
                            Err(_) if is_conditional => {}
                            Err(error) => return Err(error),
                        }
                    }
                    out.extend(made("}", tokens[at].origin));
                }
                _ if macros::is_call(tokens, at) => {
                    let close = closing(tokens, at + 2);
                    match self.call(owner, &tokens[at..=close], path, folders.0)? {
                        Some((value, is_items)) => {
                            // `std::include_str!`
                            while let [.., name, first, _] = &out[..]
                                && first.kind == COLON
                                && first.joint
                            {
                                let is_crate = matches!(name.name(), "std" | "core");
                                out.truncate(out.len() - 2 - usize::from(is_crate));
                            }
                            out.extend(value);
                            let has_semicolon =
                                tokens.get(close + 1).is_some_and(|it| it.kind == SEMICOLON);
                            at = close + usize::from(is_items && has_semicolon);
                        }
                        None => out.push(tokens[at].clone()),
                    }
                }
                _ => out.push(tokens[at].clone()),
            }
            at += 1;
        }
        Ok(out)
    }

    /// The inner error is that there is no file.
    fn module(
        &mut self,
        owner: &Crate,
        name: &Token,
        chosen: Option<PathBuf>,
        folder: &Path,
    ) -> Result<Result<Vec<Token>>> {
        let own = folder.join(name.name());
        let candidates = match chosen {
            Some(path) => vec![(folder_of(&path).to_owned(), path)],
            None => vec![
                (own.clone(), own.with_extension("rs")),
                (own.clone(), own.join("mod.rs")),
            ],
        };
        for (folder, path) in &candidates {
            if let Ok(source) = (self.read)(path) {
                return self.file(owner, path, &source, folder, true).map(Ok);
            }
        }
        let paths: Vec<_> = candidates
            .iter()
            .map(|it| it.1.display().to_string())
            .collect();
        Ok(Err(anyhow::anyhow!(
            "{}: module `{}` cannot be read from {}",
            self.sources.name(name.origin),
            name.name(),
            paths.join(" or ")
        )))
    }

    /// What a macro that reads a file or Cargo's variables stands for, and whether that is items.
    fn call(
        &mut self,
        owner: &Crate,
        call: &[Token],
        path: &Path,
        folder: &Path,
    ) -> Result<Option<(Vec<Token>, bool)>> {
        let (name, place) = (call[0].name(), call[0].origin);
        let value = |code: String| Ok(Some((made(&code, place), false)));
        if let ("env" | "option_env", Some(text)) = (name, string(owner, call)) {
            let text = literal::spell_string(&text, false);
            return value(if name == "env" {
                text
            } else {
                format!("Some({text})")
            });
        }
        if !matches!(name, "include" | "include_str" | "include_bytes") {
            return Ok(None);
        }
        let here = self.sources.name(place);
        let Some(included) = string(owner, &call[3..call.len() - 1]) else {
            bail!("{here}: `{name}!` of a computed path cannot be bundled");
        };
        let included = folder_of(path).join(included);
        let bytes = (self.read)(&included).with_context(|| format!("{here}: `{name}!`"))?;
        match name {
            "include_bytes" => value(format!("b\"{}\"", bytes.escape_ascii())),
            "include_str" => {
                let text =
                    String::from_utf8(bytes).with_context(|| format!("{here}: `{name}!`"))?;
                value(format!("{text:?}"))
            }
            _ => {
                let tokens = self.file(owner, &included, &bytes, folder, false)?;
                let tree = Tree::parse(tokens.clone(), owner.edition);
                Ok(Some(match tree.is_ok() {
                    true => (tokens, true),
                    false => ([made("(", place), tokens, made(")", place)].concat(), false),
                }))
            }
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The value of a literal, or of `concat!` and `env!` of such.
fn string(owner: &Crate, tokens: &[Token]) -> Option<String> {
    let mut text = String::new();
    let mut at = 0;
    while at < tokens.len() {
        match tokens[at].name() {
            "env" | "option_env" if macros::is_call(tokens, at) => {
                text += owner.variables.get(&literal::text(tokens.get(at + 3)?)?)?;
                at = closing(tokens, at + 2);
            }
            "concat" | "!" | "(" | ")" | "," => {}
            _ => text += &literal::text(&tokens[at]).filter(|_| tokens[at].kind == STRING)?,
        }
        at += 1;
    }
    Some(text)
}

/// Removes the `#[path]` of the module that `tokens` lead up to. Also tells if it has a `#[cfg]`.
fn take_path_attribute(tokens: &mut Vec<Token>) -> (Option<String>, bool) {
    let (mut path, mut is_conditional) = (None, false);
    let mut depth = 0;
    for at in (0..tokens.len()).rev() {
        depth += i32::from(tokens[at].closes()) - i32::from(tokens[at].opens());
        if depth < 0 || tokens[at].kind == R_CURLY || depth == 0 && tokens[at].kind == SEMICOLON {
            break;
        }
        if let [pound, _, name, _, value, ..] = &tokens[at..]
            && pound.kind == POUND
        {
            is_conditional |= name.name() == "cfg";
            if name.name() == "path" {
                path = literal::text(value);
                tokens.drain(at..at + 6);
            }
        }
    }
    (path, is_conditional)
}
