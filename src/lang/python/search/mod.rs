//! What the golfer needs of Python.

mod observed;
mod similar;
#[cfg(test)]
mod tests;
pub(super) mod tree;

use std::sync::LazyLock;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rename::{analyse, is_keyword, nth_name};
use super::syntax::ast::{Block, walk_names_mut};
use super::syntax::parse;
use super::syntax::print::{Style, print};
use super::{Python, pack, verify};
use crate::core::golfer::tree::Tree;
use crate::core::golfer::{Catalogue, Dialect, Form, Grammar, Inquiry, Recitals, Vocabulary};
use crate::core::rule::{Move, Rule};
use crate::core::shrink::Options;

const VOCABULARY: Vocabulary = Vocabulary {
    nothing: "pass",
    operators: &[
        &[
            "+", "-", "*", "//", "%", "&", "|", "^", ">>", "<<", "**", "/",
        ],
        &["<", ">", "==", "!=", "<=", ">=", "-", "^", "&", "in"],
        &["and", "or", "*", "&", "|", "+", "<", ">", "==", "!="],
        &["=", "+=", "-=", "*=", "|=", "^=", "&=", "//=", "%="],
        &["if", "while"],
    ],
    prefixes: &["-", "~", "-~", "~-", "*"],
    constants: &["[]", "()", "''"],
    functions: &[
        &["max", "min", "sum", "any", "all", "len"],
        &["sorted", "list", "set", "tuple", "str", "bytes", "zip"],
        &["int", "abs", "bool", "float", "eval", "id"],
        &["index", "find", "count"],
    ],
    binding: Some("X = E"),
    inline_binding: Some("(X := E)"),
    recitals: Recitals {
        text: &["print('$S')"],
        numbers: &["for c in b'$S':print(c$E)", "for c in'$S':print(ord(c)$E)"],
        sums: &[
            "n=$N\nfor c in b'$S':print(n:=n+c$E)",
            "n=$N\nfor c in'$S':print(n:=n+ord(c)$E)",
        ],
    },
};

static PATTERNS: LazyLock<Catalogue> = LazyLock::new(|| {
    let grammar = Grammar {
        parse: tree::fragment,
        nothing: VOCABULARY.nothing,
    };
    Catalogue::parse(include_str!("patterns.txt"), grammar)
});

/// The moves that only a search makes.
pub fn rules() -> Vec<Rule> {
    [&PATTERNS.rules[..], observed::RULES, &[similar::RULE]].concat()
}

impl Python<'_> {
    fn form(&self, mut module: Block) -> Form {
        verify::tidy(&mut module);
        let nested = Style {
            readable: true,
            nested_else: true,
            ..Style::default()
        };
        Form {
            text: print(&module, self.version, nested),
            code: print(&module, self.version, Style::default()),
        }
    }

    /// Gives each variable a name of its own, so that a move can carry it anywhere.
    fn name_apart(&self, module: &mut Block, options: &Options) {
        let facts = analyse(module, self.version, options);
        let is_free = |name| !facts.var(name).pinned;
        let mut taken = FxHashSet::default();
        walk_names_mut(module, &mut |name| {
            taken.extend((!is_free(*name)).then_some(name.text))
        });
        let all = (0..).map(|index| nth_name(index, options.score));
        let mut spare = all.filter(|name| !taken.contains(name) && !is_keyword(name));
        let mut chosen = FxHashMap::default();
        walk_names_mut(module, &mut |name| {
            if is_free(*name) {
                name.text = chosen
                    .entry(name.id)
                    .or_insert_with(|| spare.next().expect("endless"));
            }
        });
    }

    /// Spells each `«statements»` as tightly as may be, for a string that is run.
    fn tighten(&self, text: &mut String) {
        while let Some((before, rest)) = text.split_once('«')
            && let Some((inside, after)) = rest.split_once('»')
        {
            let lines: Vec<&str> = inside.lines().map(str::trim).collect();
            let tight = self
                .settle(&lines.join(";"))
                .map(|it| it.code.replace('\n', ";").replace('\\', r"\\"));
            *text = format!("{before}{}{after}", tight.unwrap_or_default());
        }
    }
}

impl Dialect for Python<'_> {
    fn open(&self, source: &[u8], options: &Options) -> Option<Form> {
        let unpacked = pack::unpack(source, false).ok();
        let source = unpacked.as_ref().map_or(source, String::as_bytes);
        self.with_tree(source, |mut module| {
            self.name_apart(&mut module, options);
            self.form(module)
        })
    }

    fn unpacked(&self, source: &[u8]) -> Option<Form> {
        self.read(pack::unpack(source, false).ok()?.as_bytes())
    }

    fn read(&self, code: &[u8]) -> Option<Form> {
        self.with_tree(code, |module| self.form(module))
    }

    fn settle(&self, text: &str) -> Option<Form> {
        Some(self.form(parse::parse(text, self.version).ok()?))
    }

    fn tree(&self, text: &str) -> Option<Tree> {
        tree::tree(text)
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn rules(&self) -> Vec<Rule> {
        super::rules()
    }

    fn ideas(&self, tree: &Tree) -> Vec<Move> {
        let mut moves = PATTERNS.moves(tree);
        for (_, text) in moves.iter_mut().flat_map(|it| &mut it.edits) {
            self.tighten(text);
        }
        moves.extend(similar::moves(tree));
        moves
    }

    fn observed_ideas(
        &self,
        tree: &Tree,
        inquiry: &Inquiry,
        options: &mut Options,
    ) -> Result<Vec<Move>> {
        observed::moves(tree, inquiry, options)
    }
}
