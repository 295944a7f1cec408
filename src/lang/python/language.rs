//! Python's record for the searches.

use anyhow::Result;

use super::pack::{self, Packer};
use super::syntax::ast::{Block, Expr, Stmt, StmtKind, walk_exprs, walk_stmts};
use super::syntax::parse;
use super::syntax::print::{Style, print};
use super::{Version, packing};
use crate::core::language::{Allowance, Language, Packing};
use crate::core::rule::Move;
use crate::core::search::Polished;
use crate::core::shrink::{Gate, Options, Shrunk};
use crate::core::source::SourceError;

/// What packing asks of an interpreter.
pub trait Interpreter: Sync {
    /// Whether a packed program hands exactly `payload` to `exec`. The payload does not run.
    fn hands_to_exec(&self, packed: &[u8], payload: &[u8]) -> Result<bool>;
}

pub struct Python<'a> {
    pub version: Version,
    pub packers: Vec<Packer>,
    /// Needed where no case will run a packed program.
    pub interpreter: Option<&'a dyn Interpreter>,
}

impl Python<'_> {
    /// One that packs nothing.
    pub fn of(version: Version) -> Self {
        Self {
            version,
            packers: Vec::new(),
            interpreter: None,
        }
    }

    /// `None` if `source` does not parse.
    pub(super) fn with_tree<T: Send>(
        &self,
        source: &[u8],
        work: impl FnOnce(Block) -> T + Send,
    ) -> Option<T> {
        let text = parse::decode(source, None).ok()?.text;
        parse::with_stack(text.len(), || parse::parse(&text, self.version).map(work)).ok()
    }

    /// Whether `source` imports a module of this name, or spells the name in a string.
    pub fn mentions_module(&self, source: &[u8], module: &str) -> bool {
        let is_named = |path: &str| path.split(['.', ':', '/']).any(|part| part == module);
        let mentions = |tree: Block| {
            let mut found = false;
            walk_stmts(&tree, &mut |stmt| {
                found |= match &stmt.kind {
                    StmtKind::Import(aliases) => aliases.iter().any(|it| is_named(it.path)),
                    StmtKind::ImportFrom(path, aliases) => {
                        is_named(path) || aliases.iter().any(|it| is_named(it.path))
                    }
                    StmtKind::ImportStar(path) => is_named(path),
                    _ => false,
                }
            });
            walk_exprs(&tree, &mut |expr, _| {
                if let Expr::Str(text) = expr {
                    let text: String = text.iter().copied().filter_map(char::from_u32).collect();
                    // Every script spells `__main__`, and means itself.
                    found |= text != "__main__" && is_named(&text);
                }
            });
            found
        };
        self.with_tree(source, mentions).unwrap_or(true)
    }
}

impl Language for Python<'_> {
    fn shrink(&self, source: &[u8], options: &Options, gate: &Gate) -> Result<Shrunk, SourceError> {
        super::shrink(source, self.version, options, gate)
    }

    fn estimate(&self, source: &[u8], code: &[u8], options: &Options) -> usize {
        let repetitive = (self.packers.contains(&Packer::Deflate) && source != code)
            .then(|| pack::only_renamed(source, self.version, options))
            .flatten();
        let estimates = self.packers.iter().map(|&it| pack::estimate(code, it));
        estimates
            .chain(repetitive.map(|code| pack::estimate(&code, Packer::Deflate)))
            .fold(options.score.of(code), usize::min)
    }

    fn packs(&self) -> bool {
        !self.packers.is_empty()
    }

    fn pack(&self, job: &Packing, polished: &mut Polished) -> Result<()> {
        packing::improve(self, job, polished)
    }

    fn allowance(&self) -> Allowance {
        let is_costly = self.packers.iter().any(|packer| packer.deflates());
        Allowance {
            variants: 4096,
            finalists: if is_costly { 2 } else { 12 },
        }
    }

    fn moves(&self, source: &str, options: &Options, bold: bool) -> Vec<Move> {
        super::moves(source, self.version, options, bold)
    }

    fn definitions(&self, source: &[u8]) -> Vec<String> {
        let defined = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Def(def) => Some(def.name.text),
            StmtKind::Class(class) => Some(class.name.text),
            StmtKind::Assign(targets, Expr::Lambda(..)) => match targets[..] {
                [Expr::Name(name), ..] => Some(name.text),
                _ => None,
            },
            _ => None,
        };
        let names = |tree: Block| tree.iter().filter_map(defined).map(str::to_owned).collect();
        self.with_tree(source, names).unwrap_or_default()
    }

    fn sabotaged(&self, source: &[u8]) -> Option<Vec<u8>> {
        // The source follows, for a test that also reads the text.
        let readable = Style {
            readable: true,
            ..Style::default()
        };
        let text = self.with_tree(source, |tree| print(&tree, self.version, readable))?;
        Some(format!("raise RuntimeError('this program cannot run')\n{text}").into())
    }
}
