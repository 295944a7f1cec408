//! The modules, names and strings through which a program can look at itself.

use super::observed::{is_dunder, is_mangled, words};
use super::reflection::Finder;
use crate::lang::python::syntax::ast::{Expr, Ident};

impl Finder<'_> {
    pub(super) fn import(&mut self, module: Ident) {
        let observed = &mut self.observed;
        if self.facts.stdlib.module(module).is_some() {
            observed
                .modules
                .extend([module, module.split('.').next().unwrap_or(module)]);
            return;
        }
        match module.split('.').next().unwrap_or(module) {
            "__future__" => return,
            // A library's tests of itself are no part of what importers see.
            "doctest" if self.library => {}
            "doctest" => {
                (observed.globals, observed.members, observed.signatures) = (true, true, true);
                (observed.docstrings, observed.function_names, observed.class_names) = (true, true, true);
            }
            "pydoc" | "cmd" | "unittest" | "pytest" | "mock" | "fire" => {
                (observed.globals, observed.docstrings, observed.members) = (true, true, true);
            }
            "__main__" | "pickle" | "shelve" | "dill" | "cProfile" | "profile" | "code"
            | "importlib" => {
                (observed.globals, observed.members, observed.class_names) = (true, true, true);
            }
            "inspect" | "pdb" | "dis" | "trace" => {
                (observed.variables, observed.frames, observed.annotations) = (!self.library, true, true);
            }
            // These look up the names of their caller.
            "ply" | "sly" | "pgzrun" | "p5" | "py5" | "numexpr" | "duckdb" | "patsy" => {
                (observed.variables, observed.frames, observed.docstrings) = (true, true, true);
            }
            // And these read its source.
            "icecream" | "streamlit" | "varname" => observed.source = true,
            "multiprocessing" | "concurrent" | "joblib" => observed.reimported = true,
            "threading" | "signal" | "asyncio" | "_thread" => observed.suspends = true,
            "weakref" | "gc" => observed.finalizers = true,
            "csv" => observed.member_words.extend(words(
                "delimiter doublequote escapechar lineterminator quotechar quoting skipinitialspace strict",
            )),
            "builtins" => observed.patches_builtins |= !self.library,
            _ => {}
        }
        observed.foreign = true;
        observed.third_party |= !self.facts.stdlib.imports_quietly(module);
    }

    /// A builtin, an attribute or an imported name, wherever it came from.
    pub(super) fn word(&mut self, word: Ident) {
        let observed = &mut self.observed;
        match word {
            "getsource" | "getsourcelines" | "f_lineno" | "tb_lineno" | "co_firstlineno"
            | "co_code" | "format_exc" | "format_tb" | "format_stack" | "extract_tb"
            | "extract_stack" | "format_exception" => observed.source |= !self.library,
            "f_locals" | "co_varnames" | "co_names" | "co_freevars" | "co_consts"
            | "__closure__" | "settrace" | "setprofile" => {
                (observed.variables, observed.frames) = (true, true)
            }
            "co_name" | "co_qualname" => {
                (
                    observed.function_names,
                    observed.class_names,
                    observed.frames,
                ) = (true, true, true)
            }
            "_getframe" | "currentframe" | "tb_frame" | "tb_next" | "gi_frame"
            | "RecursionError" => observed.frames = true,
            "f_globals" | "__globals__" | "modules" => observed.globals = true,
            "__code__" | "__defaults__" | "__kwdefaults__" | "signature" | "getfullargspec" => {
                observed.signatures = true
            }
            "__dict__"
            | "__getattr__"
            | "__getattribute__"
            | "__setattr__"
            | "__delattr__"
            | "__getstate__"
            | "__setstate__"
            | "__set_name__"
            | "__reduce__"
            | "__reduce_ex__"
            | "__prepare__"
            | "__abstractmethods__"
            | "__static_attributes__" => observed.members = true,
            "__mro__" | "mro" | "__bases__" | "__base__" | "__subclasses__"
            | "__init_subclass__" | "__orig_class__" => observed.class_names = true,
            "__annotations__" | "get_type_hints" | "get_annotations" => {
                (observed.annotations, observed.annotated_names) = (true, true)
            }
            "__dataclass_fields__"
            | "singledispatch"
            | "singledispatchmethod"
            | "__type_params__" => observed.annotations = true,
            "getdoc" => observed.docstrings = true,
            "__del__" | "getrefcount" => observed.finalizers = true,
            "fdopen" | "fileno" | "pipe" | "TextIOWrapper" => observed.lifetimes = true,
            "__builtins__" => observed.patches_builtins = true,
            "exc_info" | "exception" | "excepthook" => {
                observed.handled_errors = true;
                self.shows_errors(&["Exception"]);
            }
            "__context__" | "print_exc" => observed.handled_errors = true,
            "property" | "cached_property" | "total_ordering" => observed.hooks = true,
            "defaultdict" | "__missing__" => {
                (observed.hooks, observed.inserting_lookups) = (true, true)
            }
            "__iter__" | "__next__" | "__reversed__" | "elements" | "stdin" | "finditer" => {
                observed.iterators = true
            }
            _ if is_mangled(word) => (observed.class_names, observed.members) = (true, true),
            _ if word.starts_with("__") && !is_dunder(word) => observed.mangles = true,
            _ => {}
        }
    }

    /// Notes the attribute names that a string, or a display of strings, spells.
    pub(super) fn member_strings(&mut self, names: &Expr) {
        match names {
            Expr::Tuple(items) | Expr::List(items) | Expr::Set(items) => {
                items.iter().for_each(|item| self.member_strings(item))
            }
            _ => match names.as_string() {
                Some(text) => words(&text).for_each(|word| {
                    self.word(word);
                    self.observed.docstrings |= word == "__doc__";
                    self.observed.function_names |= matches!(word, "__name__" | "__qualname__");
                    self.observed.class_names |=
                        matches!(word, "__name__" | "__qualname__" | "__class__");
                    self.observed.member_words.insert(word);
                    self.observed.changing_members.insert(word);
                }),
                None => self.observed.members = true,
            },
        }
    }

    pub(super) fn string(&mut self, text: &[u32]) {
        if !text
            .iter()
            .any(|&point| matches!(char::from_u32(point), Some('_' | '{' | '%' | '.')))
        {
            return;
        }
        let text: String = text
            .iter()
            .filter_map(|&point| char::from_u32(point))
            .collect();
        if text.contains("__") {
            words(&text)
                .filter(|word| is_mangled(word))
                .for_each(|word| self.word(word));
        }
        self.observed.globals |= text.contains("__main__") && text != "__main__";
        self.observed.exception_names |= text.contains("%r") || text.contains("!r");
        let logs = |field| {
            ["%(", "{"]
                .iter()
                .any(|opening| text.contains(&format!("{opening}{field}")))
        };
        self.observed.source |= logs("lineno") && !self.library;
        if logs("funcName") {
            self.word("co_name");
        }
        self.observed.patches_builtins |= text.starts_with("builtins.");
        self.observed.docstrings |= text == "__doc__";
        if text == "__annotations__" {
            self.word("__annotations__");
        }
        self.format_fields(&text);
    }

    /// `str.format` reads the attributes of `{0.name}`.
    pub(super) fn format_fields(&mut self, text: &str) {
        for rest in text.split('{').skip(1) {
            let field = rest.split(['}', ':', '!']).next().unwrap_or(rest);
            if let Some((argument, attributes)) = field.split_once('.') {
                let is_unfinished = rest.ends_with('.') && rest == field || attributes == "%s";
                self.observed.members |=
                    is_unfinished && argument.chars().all(char::is_alphanumeric);
                self.member_strings(&Expr::str(attributes));
            }
        }
    }
}
