//! What the modules that a program imports may see of it.
//!
//! A module that can look at frames or files is taken to, but for the items known not to.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::doubts::{Doubt, Reach};
use super::observed::words;
use super::reflection::Finder;
use super::stdlib::root;
use crate::lang::python::syntax::ast::{
    Alias, Expr, Ident, Keyword, Stmt, StmtKind, Use, VarId, intern, walk_stmts,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Look {
    Nothing,
    Errors,
    Stderr,
    At(Reach),
}

static LOOKS: LazyLock<FxHashMap<(Ident, Option<Ident>), Look>> = LazyLock::new(|| {
    let (mut looks, mut look) = (FxHashMap::default(), Look::Nothing);
    let lines = include_str!("observers.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    for word in lines.flat_map(str::split_ascii_whitespace) {
        match word {
            "[nothing]" => look = Look::Nothing,
            "[errors]" => look = Look::Errors,
            "[stderr]" => look = Look::Stderr,
            "[members]" => look = Look::At(Reach::Members),
            "[globals]" => look = Look::At(Reach::Globals),
            "[names]" => look = Look::At(Reach::Names),
            "[failures]" => look = Look::At(Reach::Failures),
            "[lines]" => look = Look::At(Reach::Lines),
            "[tracebacks]" => look = Look::At(Reach::Tracebacks),
            "[code]" => look = Look::At(Reach::Code),
            "[source]" => look = Look::At(Reach::Source),
            _ => {
                let key = word
                    .split_once('.')
                    .map_or((word, None), |(module, item)| (module, Some(item)));
                looks.insert(key, look);
            }
        }
    }
    looks
});

/// A module, and the item taken from it.
type Source = (Ident, Option<Ident>);

/// What each variable may have been imported as, whatever else binds it.
#[derive(Default)]
pub(super) struct Imports(FxHashMap<VarId, Vec<Source>>);

impl Imports {
    pub fn of(module: &[Stmt]) -> Self {
        let mut imports = Self::default();
        walk_stmts(module, &mut |stmt| {
            let (from, aliases) = match &stmt.kind {
                StmtKind::Import(aliases) => (None, aliases),
                StmtKind::ImportFrom(from, aliases) => (Some(*from), aliases),
                _ => return,
            };
            for &Alias {
                path,
                name,
                binds_root,
            } in aliases
            {
                let whole = (if binds_root { name.text } else { path }, None);
                let source = from.map_or(whole, |from| (from, Some(path)));
                imports.0.entry(name.id).or_default().push(source);
            }
        });
        imports
    }
}

/// What matters only if the program keeps what goes to standard error or to its log.
#[derive(Default)]
pub(super) struct Diagnostics {
    pub are_kept: bool,
    /// The expression being looked at is written there.
    pub take_this: bool,
    pub doubts: Vec<Doubt>,
}

/// Modules that use the program's objects through special methods and the common protocols alone.
const GENERIC: &str = "abc bisect cmath collections colorsys copy dataclasses enum functools \
    heapq itertools math numbers operator queue random re secrets string struct sys textwrap time \
    timeit typing unicodedata";

impl Finder<'_> {
    /// All that a name, or an attribute of one, may have been imported as.
    pub(super) fn sources(&self, expr: &Expr) -> Vec<Source> {
        match expr {
            Expr::Name(name) if name.id == VarId::BUILTIN => Vec::new(),
            Expr::Name(name) => {
                let stars = self.facts.stars.iter().filter(|star| {
                    self.facts.var(*name).writes == 0
                        && self.facts.stdlib.may_export(star, name.text)
                });
                let listed = self.imports.0.get(&name.id).into_iter().flatten().copied();
                listed
                    .chain(stars.map(|&star| (star, Some(name.text))))
                    .collect()
            }
            Expr::Attribute(object, item) if object.as_name().is_some() => {
                let modules = self
                    .sources(object)
                    .into_iter()
                    .filter(|source| source.1.is_none());
                modules.map(|(module, _)| (module, Some(*item))).collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn is_item(&self, expr: &Expr, module: &str, item: &str) -> bool {
        self.sources(expr).contains(&(module, Some(item)))
    }

    pub(super) fn import(&mut self, path: Ident) {
        let (module, stdlib) = (root(path), &self.facts.stdlib);
        let is_local = stdlib.is_local(path);
        if let Some(submodule) = path.split('.').nth(1) {
            self.item(module, Some(submodule));
        }
        if stdlib.module(path).is_some() {
            self.observed.modules.extend([path, module]);
            self.observed.duck_typing |= !GENERIC.split(' ').any(|generic| generic == module);
            return;
        }
        if module == "__future__" {
            return;
        }
        self.logs |= module == "logging";
        let observed = &mut self.observed;
        (observed.foreign, observed.lazy_types) = (true, true);
        observed.third_party |= !stdlib.imports_quietly(path);
        match module {
            // A library's tests of itself are no part of what importers see.
            "doctest" if self.library => return,
            "doctest" => {
                (observed.signatures, observed.docstrings) = (true, true);
                (observed.function_names, observed.class_names) = (true, true);
            }
            "cmd" | "unittest" | "pytest" | "mock" | "fire" => observed.docstrings = true,
            "__main__" | "pickle" | "shelve" | "dill" | "importlib" => observed.class_names = true,
            "multiprocessing" | "concurrent" | "joblib" => observed.reimported = true,
            "threading" | "signal" | "asyncio" | "_thread" => observed.suspends = true,
            "weakref" | "gc" => observed.finalizers = true,
            "csv" => observed.member_words.extend(words(
                "delimiter doublequote escapechar lineterminator quotechar quoting skipinitialspace strict",
            )),
            "builtins" => observed.patches_builtins |= !self.library,
            _ => {}
        }
        match (LOOKS.get(&(module, None)), LOOKS.get(&(module, Some("*")))) {
            _ if self
                .facts
                .stdlib
                .prying
                .iter()
                .any(|prying| prying == module) =>
            {
                self.sees(Look::At(Reach::Code), module)
            }
            (Some(Look::Nothing), _) if !is_local => {}
            _ if matches!(
                module,
                "gc" | "inspect" | "logging" | "traceback" | "warnings"
            ) && !is_local => {}
            // These act on being imported, or on what the program's classes inherit.
            (_, Some(&Look::At(reach))) if reach <= Reach::Names => {
                self.sees(Look::At(reach), module)
            }
            _ if matches!(module, "doctest" | "unittest") => {
                self.sees(Look::At(Reach::Globals), module)
            }
            // A library's errors are its importer's to read.
            _ if self.library => {}
            _ => self.sees(Look::Errors, module),
        }
    }

    /// Notes a use of a name or an attribute that may come from a module.
    pub(super) fn imported(&mut self, expr: &Expr, usage: Use) {
        for (module, item) in self.sources(expr) {
            match (module, item) {
                ("sys", Some("stderr")) if usage.is_target() => self.keeps_stderr("sys.stderr"),
                ("sys", Some("stdout")) if usage.is_target() => self.observed.own_stream = true,
                _ if usage == Use::Discarded || self.is_understood(expr) => {}
                (_, None)
                    if usage.is_target()
                        || self.looked_into.contains(&std::ptr::from_ref(expr)) => {}
                // Each of these is judged by its call.
                ("dataclasses", Some("dataclass")) => {
                    self.observed.annotations = true;
                    self.doubt(Reach::Members, "dataclass");
                }
                ("timeit", Some("timeit" | "repeat" | "Timer")) => {
                    self.doubt(Reach::Names, "timeit")
                }
                ("sys", Some("meta_path" | "path_hooks")) => self.observed.foreign = true,
                ("string", Some("Formatter")) => self.computed_member("Formatter"),
                _ => {
                    self.diagnostics.are_kept |=
                        look(module, item) == Some(Look::Stderr) && module != "unittest";
                    self.item(module, item);
                }
            }
        }
    }

    /// `None` is any item, as the module itself is handed on.
    pub(super) fn item(&mut self, path: Ident, item: Option<Ident>) {
        if self.facts.stdlib.is_local(path) {
            return;
        }
        let cause = || item.map_or(path, |item| intern(&format!("{path}.{item}")));
        let is_private = |item: Ident| item.starts_with('_') && !item.ends_with('_');
        match (path, item) {
            ("sys", Some("_getframe")) | ("inspect", Some("currentframe")) => {
                self.observed.frames = true
            }
            ("sys", Some(item)) if is_private(item) => self.sees(Look::At(Reach::Lines), cause()),
            ("contextlib", Some("redirect_stderr")) | ("os", Some("dup2")) => {
                self.keeps_stderr(cause())
            }

            ("contextlib", Some("redirect_stdout")) => self.observed.own_stream = true,
            _ => look(path, item)
                .into_iter()
                .for_each(|look| self.sees(look, cause())),
        }
    }

    fn keeps_stderr(&mut self, cause: Ident) {
        self.diagnostics.are_kept = true;
        // A thread or a task that fails writes a traceback unasked.
        if self.observed.foreign && self.observed.suspends {
            self.doubt_if_kept(Reach::Tracebacks, cause);
        }
    }

    fn sees(&mut self, look: Look, cause: Ident) {
        match look {
            Look::Nothing => return,
            Look::Errors => {}
            Look::At(Reach::Failures) if self.library => return,
            Look::Stderr => {
                self.observed.handled_errors = true;
                return self.doubt_if_kept(Reach::Tracebacks, cause);
            }
            Look::At(Reach::Tracebacks) if self.diagnostics.take_this => {
                self.observed.handled_errors = true;
                return self.doubt_if_kept(Reach::Tracebacks, cause);
            }
            // What a library looks at is its importer's, unless it is shown to look at itself.
            Look::At(reach) if self.library && reach >= Reach::Names => {
                (self.observed.frames, self.observed.annotations) = (true, true);
            }
            Look::At(reach) => {
                self.doubt(reach, cause);
                self.doubt(Reach::Members, cause);
                if reach == Reach::Failures {
                    self.doubt(Reach::Globals, cause);
                }
            }
        }
        self.observed.handled_errors = true;
        self.shows_errors(&["Exception"], cause);
    }

    /// Judges a call of something imported by its arguments. Gives whether they are diagnostics.
    pub(super) fn imported_call(
        &mut self,
        callee: &Expr,
        args: &[Expr],
        keywords: &[Keyword],
    ) -> bool {
        let given = |labels: &'static [&str]| {
            let has_label =
                |keyword: &&Keyword| keyword.name.is_none_or(|name| labels.contains(&name));
            keywords
                .iter()
                .filter(has_label)
                .map(|keyword| &keyword.value)
        };
        let is_elsewhere = |file: &Expr| !self.is_item(file, "sys", "stderr");
        let has_file = given(&["file", "stream", "filename", "handlers"]).any(is_elsewhere);
        let first_is_file = args.first().is_some_and(is_elsewhere);
        let all = || {
            args.iter()
                .chain(keywords.iter().map(|keyword| &keyword.value))
        };
        for (module, item) in self.sources(callee) {
            let Some(item) = item.filter(|_| !self.facts.stdlib.is_local(module)) else {
                continue;
            };
            match (module, item) {
                ("logging", "basicConfig" | "Formatter" | "StreamHandler" | "FileHandler") => {
                    self.diagnostics.are_kept |=
                        has_file || item.ends_with("Handler") && first_is_file;
                    let formats = args.iter().take(usize::from(item == "Formatter"));
                    if !formats
                        .chain(given(&["format", "fmt"]))
                        .all(|text| self.is_written(text))
                    {
                        self.doubt_if_kept(Reach::Lines, "logging");
                    }
                }
                ("timeit", "timeit" | "repeat" | "Timer") => {
                    let is_function = |code: &Expr| {
                        matches!(code, Expr::Lambda(..))
                            || code
                                .as_name()
                                .is_some_and(|name| self.facts.is_definition(name))
                    };
                    let codes = args.iter().take(2).chain(given(&["stmt", "setup"]));
                    if !codes.into_iter().all(is_function) {
                        self.observed.signatures = true;
                        (self.observed.function_names, self.observed.class_names) = (true, true);
                        self.doubt(Reach::Globals, "timeit");
                        self.doubt(Reach::Members, "timeit");
                    }
                }
                ("importlib", "import_module") => {
                    self.import_by_name(args.first());
                    continue;
                }
                _ if look(module, Some(item)) == Some(Look::Stderr) => {
                    let before_file = match item {
                        "TextTestRunner" | "dump_traceback" => 0,
                        "print_exc" | "print_last" => 1,
                        "print_stack" | "print_tb" => 2,
                        _ => 4,
                    };
                    self.diagnostics.are_kept |= has_file || args.len() > before_file;
                    self.item(module, Some(item));
                }
                _ => {
                    // It may make an instance with keywords, and call any method of that.
                    let is_class = |arg: &Expr| {
                        arg.as_name()
                            .is_some_and(|name| self.classes.contains(&name.id))
                    };
                    let is_generic = GENERIC.split(' ').any(|generic| generic == root(module));
                    if !is_generic && (all().any(is_class) || given(&["cls"]).next().is_some()) {
                        (self.observed.foreign, self.observed.third_party) = (true, true);
                    }
                    continue;
                }
            }
            self.understand(callee);
        }
        let is_logged = self.logs
            && matches!(
                self.name_of(callee),
                Some(
                    "debug"
                        | "info"
                        | "warn"
                        | "warning"
                        | "error"
                        | "critical"
                        | "exception"
                        | "log"
                )
            );
        if is_logged
            && (self.name_of(callee) == Some("exception")
                || given(&["exc_info", "stack_info"]).next().is_some())
        {
            self.doubt_if_kept(Reach::Tracebacks, "logging");
        }
        is_logged
            || matches!(callee, Expr::Attribute(stream, "write") if self.is_item(stream, "sys", "stderr"))
            || callee.as_builtin() == Some("print")
                && !has_file
                && given(&["file"]).next().is_some()
    }

    /// `__import__` or `import_module`, which hands over a module whose uses are not followed.
    pub(super) fn import_by_name(&mut self, name: Option<&Expr>) {
        self.observed.loose_modules = true;
        match name.and_then(Expr::as_string).map(|name| intern(&name)) {
            Some(path) => {
                self.import(path);
                self.item(path, None);
            }
            None => self.import("importlib"),
        }
    }
}

fn look(path: Ident, item: Option<Ident>) -> Option<Look> {
    let (module, item) = match path.split_once('.') {
        Some((module, inner)) => (module, Some(root(inner))),
        None => (path, item),
    };
    let listed = item.and_then(|item| LOOKS.get(&(module, Some(item))));
    listed.or_else(|| LOOKS.get(&(module, Some("*")))).copied()
}

#[cfg(test)]
mod tests {
    use super::LOOKS;
    use crate::core::shrink::Options;
    use crate::lang::python::Version;
    use crate::lang::python::analysis::stdlib::Stdlib;
    use crate::lang::python::tests::interpreters;

    #[test]
    fn every_standard_module_has_been_judged() {
        let stdlib = Stdlib::new(Version(14), &Options::default());
        let is_judged = |name: &str| {
            let keys = [(name, None), (name, Some("*"))];
            name.starts_with('_')
                || stdlib.module(name).is_some()
                || LOOKS.keys().any(|key| keys.contains(key))
        };
        for python in interpreters() {
            let names = python.run(b"import sys;print(*getattr(sys,'stdlib_module_names',()))");
            let missing: Vec<_> = names
                .split_whitespace()
                .filter(|name| !is_judged(name))
                .collect();
            assert!(missing.is_empty(), "{missing:?}");
        }
    }
}
