//! Makes one file of a program and the modules that it imports.
//!
//! Modules are flattened into the program's own namespace. A package that could tell stays a real
//! module, with all that it imports, and an import hook serves it from a string.

mod flatten;
mod hazards;
mod link;
mod loader;
mod naming;
mod normalise;
mod project;
mod schedule;
mod shown;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Version;
use super::analysis::Facts;
use super::analysis::stdlib::VERSIONS;
use super::analysis::trace::MODULE;
use super::syntax::ast::{Block, Ident, Stmt, StmtKind, walk_stmts};
use super::syntax::parse;
use super::syntax::print::{Style, print};
use crate::core::bundle::{Bundle, Place};
use crate::core::shrink::Options;
use crate::core::source::SourceError;
pub(super) use project::last_name;
use project::{MAIN, ModuleId, Project};

pub enum Found {
    Source {
        path: PathBuf,
        text: String,
        is_package: bool,
    },
    /// A folder with no `__init__.py`.
    Namespace,
    Compiled(PathBuf),
    Standard,
    Missing,
}

/// The folders that the program's own modules lie in.
pub trait Finder {
    fn find(&self, module: &str) -> Result<Found>;
    /// The full names of a package's modules.
    fn children(&self, package: &str) -> Vec<String>;
}

pub struct Entry {
    pub path: PathBuf,
    pub text: String,
    /// The package that it is run in, as by `python -m`, or that it is the `__init__.py` of.
    pub package: Option<String>,
    pub is_package: bool,
}

pub struct Request<'a> {
    pub version: Version,
    /// What the result will be shrunk with.
    pub options: &'a Options,
}

/// Why a module cannot be flattened. For [`MAIN`], why none can.
struct Refusal {
    module: ModuleId,
    place: Place,
    reason: String,
}

impl Refusal {
    fn of(module: ModuleId, place: Place, reason: impl Into<String>) -> Self {
        Self {
            module,
            place,
            reason: reason.into(),
        }
    }
}

/// The code is empty if the program has no modules of its own. Also gives the names that an
/// importer may use, if the bundle has others that are of no concern to one.
pub fn bundle(
    entry: Entry,
    finder: &dyn Finder,
    request: &Request,
) -> Result<(Bundle, Option<Vec<String>>)> {
    parse::with_stack(usize::MAX, || {
        let mut project = Project::load(entry, finder, request.version)?;
        let mut bundle = Bundle {
            gaps: std::mem::take(&mut project.gaps),
            ..Bundle::default()
        };
        let mut exports = None;
        if project.modules.len() > 1 {
            let tree;
            (tree, exports) = assemble(&project, request, &mut bundle)?;
            write(&tree, &project, request.version, &mut bundle);
        }
        bundle.sources = project.sources;
        Ok((bundle, exports))
    })
}

fn assemble(
    project: &Project,
    request: &Request,
    bundle: &mut Bundle,
) -> Result<(Block, Option<Vec<String>>)> {
    let mut real = BTreeSet::new();
    while real.len() + 1 < project.modules.len() && !real.contains(&MAIN) {
        let refusal = match flatten::flatten(project, &real, request) {
            Ok((mut tree, exports)) => {
                loader::install(&mut tree, project, &real, request)?;
                return Ok((tree, exports));
            }
            Err(refusal) => refusal,
        };
        let Refusal { place, reason, .. } = &refusal;
        if request.version == Version::MICRO {
            bail!(
                "{}: {reason}, so the modules cannot be merged; MicroPython has no import hook \
                 to serve them from one file",
                project.sources.name(*place)
            );
        }
        let remark = match refusal.module {
            MAIN => format!("every module stays one, since {reason}"),
            module => {
                let package = project.modules[module].top();
                format!("`{package}` stays a module, since {reason}")
            }
        };
        bundle.remarks.push((*place, remark));
        real.extend(project.kept_with(refusal.module));
    }
    Ok((loader::all_real(project, request)?, None))
}

fn write(tree: &Block, project: &Project, version: Version, bundle: &mut Bundle) {
    let style = Style {
        spaced_numbers: true,
        ..Style::default()
    };
    let shebang = project.sources.0[0].text.lines().next();
    let shebang = shebang.filter(|line| line.starts_with("#!") && !line.contains("coding"));
    bundle.code = shebang.map_or(String::new(), |line| format!("{line}\n"));
    bundle.code += &print(tree, version, style);
    bundle.code.push('\n');
    let places = |tree: &Block| {
        let mut places = Vec::new();
        walk_stmts(tree, &mut |stmt| places.push(stmt.at));
        places
    };
    if let Ok(printed) = parse::parse(&bundle.code, version) {
        let offsets = places(&printed).into_iter().map(|at| at as usize);
        bundle.origins = offsets.zip(places(tree)).collect();
    }
}

pub fn text_of(source: &[u8]) -> Result<String, SourceError> {
    Ok(parse::decode(source, None)?.text)
}

/// The global names that `source` binds. `None` if it does not parse, or if it may bind any.
pub fn globals(source: &[u8]) -> Option<Vec<String>> {
    let text = text_of(source).ok()?;
    parse::with_stack(text.len(), || {
        let tree = parse::parse(&text, *VERSIONS.end()).ok()?;
        let mut has_star = false;
        walk_stmts(&tree, &mut |stmt| {
            has_star |= matches!(stmt.kind, StmtKind::ImportStar(_))
        });
        (!has_star).then(|| bound_names(&tree).into_iter().map(String::from).collect())
    })
}

/// Whether `source` has a relative import, which only works in a module of a package.
pub fn imports_relatively(source: &str) -> bool {
    parse::with_stack(source.len(), || {
        let mut found = false;
        let tree = parse::parse(source, *VERSIONS.end()).unwrap_or_default();
        walk_stmts(
            &tree,
            &mut |stmt| found |= matches!(stmt.kind, StmtKind::ImportFrom(path, _) | StmtKind::ImportStar(path) if path.starts_with('.')),
        );
        found
    })
}

fn facts_of(tree: &mut Block) -> Facts {
    let (mut facts, _) = Facts::resolving(tree, *VERSIONS.end(), &Options::default());
    facts.refresh(tree);
    facts
}

fn bound_names(tree: &[Stmt]) -> Vec<Ident> {
    let facts = facts_of(&mut tree.to_vec());
    let bound = facts
        .vars()
        .filter(|(_, it)| it.scope == MODULE && it.writes > 0);
    bound.map(|(_, var)| var.text).collect()
}

/// Code of our own making, as if it were written at `place`.
fn snippet(code: &str, place: Place) -> Block {
    let mut tree = parse::parse(code, *VERSIONS.start()).expect("our own code parses");
    super::syntax::ast::walk_stmts_mut(&mut tree, &mut |stmt| stmt.at = place);
    tree
}

/// How many statements must stay first: the docstring and the imports from `__future__`.
fn preamble(block: &[Stmt]) -> usize {
    let docstring = usize::from(normalise::docstring(block).is_some());
    let is_future = |stmt: &&Stmt| matches!(stmt.kind, StmtKind::ImportFrom("__future__", _));
    docstring + block[docstring..].iter().take_while(is_future).count()
}
