//! Finds the modules that a program imports, and names what cannot be bundled.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, Finder, Found, bound_names, normalise};
use crate::core::bundle::{Place, Sources};
use crate::lang::python::Version;
use crate::lang::python::analysis::stdlib::root;
use crate::lang::python::syntax::ast::{
    BinOp, Block, Expr, Ident, Part, Stmt, StmtKind, intern, walk_exprs, walk_stmts, walk_stmts_mut,
};
use crate::lang::python::syntax::parse;

pub type ModuleId = usize;

pub const MAIN: ModuleId = 0;

pub struct Module {
    pub name: Ident,
    /// What its relative imports start from.
    pub package: Ident,
    pub is_package: bool,
    /// `None` for a namespace package.
    pub start: Option<Place>,
    /// With absolute imports, and without the branches that never run.
    pub tree: Block,
    /// The modules of the project that it names in an import, or may compute the name of.
    pub imports: BTreeSet<ModuleId>,
    /// Where it hands the name of a module to a function, if that may be one of the project's.
    pub computed_import: Option<Place>,
}

impl Module {
    pub fn top(&self) -> &str {
        root(self.name)
    }

    pub fn is_inside(&self, package: &str) -> bool {
        let rest = self.name.strip_prefix(package);
        rest.is_some_and(|rest| rest.starts_with('.'))
    }
}

pub struct Project {
    pub modules: Vec<Module>,
    pub sources: Sources,
    pub gaps: Vec<(Place, String)>,
    /// Something is imported that is neither standard nor the project's.
    pub has_third_party: bool,
    ids: FxHashMap<Ident, ModuleId>,
}

impl Project {
    pub fn load(entry: Entry, finder: &dyn Finder, version: Version) -> Result<Self> {
        let mut loading = Loading {
            project: Self {
                modules: Vec::new(),
                sources: Sources::default(),
                gaps: Vec::new(),
                has_third_party: false,
                ids: FxHashMap::default(),
            },
            finder,
            version,
            absent: FxHashSet::default(),
        };
        let package = intern(entry.package.as_deref().unwrap_or(""));
        let name = if entry.is_package {
            package
        } else {
            "__main__"
        };
        loading.add(name, package, Some((entry.path, entry.text)))?;
        if !package.is_empty() {
            loading.import(MAIN, package, Site::certain(0))?;
        }
        let mut next = MAIN;
        while next < loading.project.modules.len() {
            let tree = loading.project.modules[next].tree.clone();
            loading.follow(next, &tree, false)?;
            next += 1;
        }
        Ok(loading.project)
    }

    pub fn id(&self, name: &str) -> Option<ModuleId> {
        self.ids.get(name).copied().filter(|_| name != "__main__")
    }

    pub fn child(&self, package: ModuleId, name: &str) -> Option<ModuleId> {
        self.id(&format!("{}.{name}", self.modules[package].name))
    }

    /// The modules that importing `path` runs, from the outermost package in.
    pub fn chain(&self, path: &str) -> Vec<ModuleId> {
        prefixes(path).filter_map(|name| self.id(name)).collect()
    }

    /// `from`, and all that it imports at any remove.
    pub fn reached(&self, from: impl IntoIterator<Item = ModuleId>) -> BTreeSet<ModuleId> {
        let mut reached = BTreeSet::new();
        let mut queue: Vec<_> = from.into_iter().collect();
        while let Some(id) = queue.pop() {
            if reached.insert(id) {
                queue.extend(&self.modules[id].imports);
            }
        }
        reached
    }

    /// Whether `importer` may run while `module` is only part of the way through.
    pub fn may_interrupt(&self, importer: ModuleId, module: ModuleId) -> bool {
        let imports = self.modules[module].imports.iter().copied();
        self.reached(imports).contains(&importer)
    }

    /// What must be a real module if this one is: its whole package, and all that that imports.
    pub fn kept_with(&self, module: ModuleId) -> BTreeSet<ModuleId> {
        let mut kept = BTreeSet::from([module]);
        loop {
            let tops: BTreeSet<_> = kept.iter().map(|&id| self.modules[id].top()).collect();
            let all = 0..self.modules.len();
            let more = self.reached(all.filter(|&id| tops.contains(self.modules[id].top())));
            if more == kept {
                return kept;
            }
            kept = more;
        }
    }

    pub fn text(&self, module: ModuleId) -> &str {
        let start = self.modules[module].start;
        start.map_or("", |start| &self.sources.holding(start).text)
    }

    /// Whether any of these words is in any file, if only in a comment or as part of another.
    pub fn mentions(&self, words: &[&str]) -> bool {
        let mut texts = self.sources.0.iter().map(|source| &source.text);
        texts.any(|text| words.iter().any(|word| text.contains(word)))
    }
}

/// `a`, `a.b` and `a.b.c`
fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.match_indices('.').map(|(at, _)| at);
    ends.chain([path.len()]).map(|end| &path[..end])
}

#[derive(Clone, Copy)]
struct Site {
    place: Place,
    /// The program goes on if the import fails.
    is_optional: bool,
    /// The name may be that of something else than a module.
    is_guess: bool,
}

impl Site {
    fn certain(place: Place) -> Self {
        Self {
            place,
            is_optional: false,
            is_guess: false,
        }
    }

    fn guess(self) -> Self {
        Self {
            is_guess: true,
            ..self
        }
    }
}

struct Loading<'a> {
    project: Project,
    finder: &'a dyn Finder,
    version: Version,
    /// Those that have been told of.
    absent: FxHashSet<Ident>,
}

impl Loading<'_> {
    fn add(
        &mut self,
        name: Ident,
        package: Ident,
        file: Option<(PathBuf, String)>,
    ) -> Result<ModuleId> {
        let mut module = Module {
            name,
            package,
            is_package: name == package,
            start: None,
            tree: Block::new(),
            imports: BTreeSet::new(),
            computed_import: None,
        };
        if let Some((path, text)) = file {
            let source = self.project.sources.add(path, text);
            module.tree =
                parse::parse(&source.text, self.version).map_err(|it| it.in_file(&source.path))?;
            walk_stmts_mut(&mut module.tree, &mut |stmt| stmt.at += source.start);
            module.start = Some(source.start);
            normalise::drop_dead_branches(&mut module.tree, name == "__main__");
            normalise::make_absolute(&mut module.tree, package);
        }
        let id = self.project.modules.len();
        self.project.modules.push(module);
        self.project.ids.insert(name, id);
        Ok(id)
    }

    fn gap(&mut self, place: Place, message: String) {
        if !self.project.gaps.contains(&(place, message.clone())) {
            self.project.gaps.push((place, message));
        }
    }

    /// The module, if it is one of the project's.
    fn import(&mut self, importer: ModuleId, path: &str, site: Site) -> Result<Option<ModuleId>> {
        if path.is_empty() || path.starts_with('.') || root(path) == "__main__" {
            return Ok(None);
        }
        let mut found: Option<ModuleId> = None;
        for name in prefixes(path).map(intern) {
            // Such a module puts what looks like its child into `sys.modules` itself.
            if found.is_some_and(|parent| !self.project.modules[parent].is_package) {
                return Ok(None);
            }
            found = match self.project.id(name) {
                Some(id) => Some(id),
                None => self.find(name, site)?,
            };
            let Some(id) = found else {
                return Ok(None);
            };
            let importer = &mut self.project.modules[importer];
            if name == path || !importer.is_inside(name) && importer.name != name {
                importer.imports.insert(id);
            }
        }
        Ok(found)
    }

    fn find(&mut self, name: Ident, site: Site) -> Result<Option<ModuleId>> {
        let parent = name.rsplit_once('.').map_or("", |(parent, _)| parent);
        let message = match self.finder.find(name)? {
            Found::Source {
                path,
                text,
                is_package,
            } => {
                let package = if is_package { name } else { parent };
                return self.add(name, package, Some((path, text))).map(Some);
            }
            Found::Namespace => return self.add(name, name, None).map(Some),
            Found::Standard => return Ok(None),
            Found::Compiled(path) if site.is_optional => format!(
                "`{name}` is compiled ({}), so the bundle goes without it",
                path.display()
            ),
            Found::Compiled(path) => bail!(
                "{}: `{name}` is a compiled extension ({}), which cannot be bundled",
                self.project.sources.name(site.place),
                path.display()
            ),
            Found::Missing => {
                self.project.has_third_party |= parent.is_empty() && !site.is_guess;
                if site.is_guess || site.is_optional {
                    return Ok(None);
                }
                format!("`{name}` is not in the project, so it stays an import")
            }
        };
        if self.absent.insert(name) {
            self.gap(site.place, message);
        }
        Ok(None)
    }

    fn follow(&mut self, id: ModuleId, block: &[Stmt], is_optional: bool) -> Result<()> {
        for stmt in block {
            let site = Site {
                is_optional,
                ..Site::certain(stmt.at)
            };
            match &stmt.kind {
                StmtKind::Import(aliases) => {
                    for alias in aliases {
                        self.import(id, alias.path, site)?;
                    }
                }
                StmtKind::ImportFrom(path, aliases) => {
                    let names: Vec<_> = aliases.iter().map(|alias| alias.path).collect();
                    self.import_from(id, path, Some(names), site)?;
                }
                StmtKind::ImportStar(path) => self.import_from(id, path, None, site)?,
                _ => {}
            }
            let mut exprs = Vec::new();
            stmt.exprs(&mut |expr, slot| expr.walk(slot, &mut |part, _| exprs.push(part)));
            for expr in exprs {
                self.inspect(id, expr, site)?;
            }
            let mut blocks = Vec::new();
            stmt.blocks(&mut |inner| blocks.push(inner));
            for (index, inner) in blocks.into_iter().enumerate() {
                let is_optional = match &stmt.kind {
                    StmtKind::Def(_) => false,
                    StmtKind::Try(attempt) if index == 0 => {
                        is_optional || !attempt.handlers.is_empty()
                    }
                    StmtKind::Try(attempt) if index <= attempt.handlers.len() => true,
                    StmtKind::With(with) => {
                        let suppresses = |it: &Expr| last_name(it) == Some("suppress");
                        is_optional || with.items[0].0.any(&mut |it| suppresses(it))
                    }
                    _ => is_optional,
                };
                self.follow(id, inner, is_optional)?;
            }
        }
        Ok(())
    }

    /// `None` is a star.
    fn import_from(
        &mut self,
        importer: ModuleId,
        path: Ident,
        names: Option<Vec<Ident>>,
        site: Site,
    ) -> Result<()> {
        if path.starts_with('.') && !site.is_optional {
            let place = self.project.sources.name(site.place);
            return Err(anyhow!("{place}: `{path}` leads out of every package"));
        }
        let found = self.import(importer, path, site)?;
        let Some(package) = found.filter(|&id| self.project.modules[id].is_package) else {
            return Ok(());
        };
        let tree = &self.project.modules[package].tree;
        let names = names.or_else(|| normalise::listed_exports(tree).ok().flatten());
        let mut bound = bound_names(tree);
        walk_stmts(tree, &mut |stmt| {
            if let StmtKind::ImportFrom(from, aliases) = &stmt.kind
                && *from == path
            {
                bound.retain(|name| aliases.iter().all(|alias| alias.path != *name));
            }
        });
        for name in names.iter().flatten().filter(|it| !bound.contains(it)) {
            self.import(importer, &format!("{path}.{name}"), site.guess())?;
        }
        Ok(())
    }

    /// Looks for the ways to reach a file other than by an `import` statement.
    fn inspect(&mut self, id: ModuleId, expr: &Expr, site: Site) -> Result<()> {
        let gap = match expr {
            Expr::Name(name) if name.text == "__file__" && id != MAIN => {
                "a file that `__file__` leads to is not bundled"
            }
            Expr::Call(callee, args, _) => match (last_name(callee), &**callee, args.first()) {
                (Some("import_module" | "__import__"), _, Some(name)) => {
                    return self.computed_import(id, name, site);
                }
                (Some("get_data" | "files" | "resource_string" | "resource_filename"), ..)
                    if self.project.mentions(&["pkgutil", "resources"]) =>
                {
                    "a package's data files are not bundled"
                }
                (Some("iter_modules" | "walk_packages" | "spec_from_file_location"), ..) => {
                    "modules that are looked for at run time are not bundled"
                }
                (Some("insert" | "append" | "extend"), Expr::Attribute(list, _), _) if matches!(&**list, Expr::Attribute(sys, "path") if last_name(sys) == Some("sys")) => {
                    "changes to `sys.path` are not followed; name such folders in PYTHONPATH"
                }
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        self.gap(site.place, gap.to_owned());
        Ok(())
    }

    fn computed_import(&mut self, id: ModuleId, name: &Expr, site: Site) -> Result<()> {
        let Module {
            package, name: own, ..
        } = self.project.modules[id];
        let (start, is_whole) = known_start(name, own, package);
        let path = normalise::absolute(&start, package);
        let mut may_be_own = true;
        if is_whole {
            may_be_own = self.import(id, path, site)?.is_some();
        } else {
            let folder = match start.as_str() {
                "." => package,
                _ => path.rsplit_once('.').map_or("", |(folder, _)| folder),
            };
            let mut message = "a computed import cannot be followed".to_owned();
            if self.import(id, folder, site.guess())?.is_some() {
                for child in self.finder.children(folder) {
                    let site = Site {
                        is_optional: true,
                        ..site
                    };
                    self.import(id, &child, site)?;
                }
                message += &format!(", so every module of `{folder}` is bundled");
            } else {
                for name in dotted_names(&self.project.modules[id].tree) {
                    self.import(
                        id,
                        &name,
                        Site {
                            is_optional: true,
                            ..site.guess()
                        },
                    )?;
                }
                message += ", so only modules that this file names in a string are bundled for it";
            }
            self.gap(site.place, message);
        }
        if may_be_own {
            let first = &mut self.project.modules[id].computed_import;
            first.get_or_insert(site.place);
        }
        Ok(())
    }
}

/// The strings that could name a module, or something in one.
fn dotted_names(tree: &Block) -> Vec<String> {
    let mut names = Vec::new();
    walk_exprs(tree, &mut |expr, _| {
        let text = expr.as_string().unwrap_or_default();
        let name = text.split(':').next().unwrap_or_default();
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        names.extend(name.split('.').all(is_word).then(|| name.to_owned()));
    });
    names
}

/// `b` of `b` or of `a.b`.
pub fn last_name(expr: &Expr) -> Option<Ident> {
    match expr {
        Expr::Name(name) => Some(name.text),
        Expr::Attribute(_, name) => Some(name),
        _ => None,
    }
}

/// What a string is known to start with, and whether that is all of it.
fn known_start(text: &Expr, module: &str, package: &str) -> (String, bool) {
    let start = |part: &Expr| known_start(part, module, package);
    let joined = |parts: Vec<(String, bool)>| {
        let known = parts.iter().take_while(|(_, is_whole)| *is_whole).count();
        let texts = parts.iter().take(known + 1).map(|(text, _)| text.as_str());
        (texts.collect(), known == parts.len())
    };
    let up_to = |template: &Expr, mark| {
        let text = start(template).0;
        (text.split(mark).next().unwrap_or("").to_owned(), false)
    };
    match text {
        Expr::Name(name) if name.text == "__name__" => (module.to_owned(), true),
        Expr::Name(name) if name.text == "__package__" => (package.to_owned(), true),
        Expr::Binary(left, BinOp::Add, right) => joined(vec![start(left), start(right)]),
        Expr::Binary(template, BinOp::Mod, _) => up_to(template, '%'),
        Expr::Call(callee, ..) => match &**callee {
            Expr::Attribute(template, "format") => up_to(template, '{'),
            _ => (String::new(), false),
        },
        Expr::FString(parts) => joined(Vec::from_iter(parts.iter().map(|part| match part {
            Part::Text(text) => start(&Expr::Str(text.clone())),
            Part::Field(field) => start(&field.value),
        }))),
        _ => (text.as_string()).map_or((String::new(), false), |text| (text, true)),
    }
}
