//! The modules and names through which a program can look at itself.

use super::reflection::Finder;
use super::sight::{is_dunder, is_mangled};
use super::stdlib;
use crate::python::ast::Ident;

impl Finder<'_> {
    pub(super) fn import(&mut self, module: Ident) {
        let sight = &mut self.sight;
        if stdlib::module(module).is_some() {
            sight
                .modules
                .extend([module, module.split('.').next().unwrap_or(module)]);
            return;
        }
        match module.split('.').next().unwrap_or(module) {
            "__future__" => return,
            // A library's tests of itself are no part of what importers see.
            "doctest" if self.library => {}
            "doctest" => {
                (sight.globals, sight.members, sight.signatures) = (true, true, true);
                (sight.docstrings, sight.function_names, sight.class_names) = (true, true, true);
            }
            "pydoc" | "cmd" | "unittest" | "pytest" | "fire" => {
                (sight.globals, sight.docstrings, sight.members) = (true, true, true);
            }
            "__main__" | "pickle" | "shelve" | "dill" | "cProfile" | "profile" | "code"
            | "importlib" => {
                (sight.globals, sight.members, sight.class_names) = (true, true, true);
            }
            "inspect" | "pdb" | "dis" | "trace" => {
                (sight.variables, sight.frames, sight.annotations) = (!self.library, true, true);
            }
            "multiprocessing" | "concurrent" | "joblib" => sight.reimported = true,
            "threading" | "signal" | "asyncio" | "_thread" => sight.suspends = true,
            "builtins" => sight.patches_builtins |= !self.library,
            _ => {}
        }
        sight.foreign = true;
        sight.third_party |= !stdlib::imports_quietly(module);
    }

    /// A builtin, an attribute or an imported name, wherever it came from.
    pub(super) fn word(&mut self, word: Ident) {
        let sight = &mut self.sight;
        match word {
            "getsource" | "getsourcelines" | "f_lineno" | "tb_lineno" | "co_firstlineno"
            | "co_code" | "format_exc" | "format_tb" | "format_stack" | "extract_tb"
            | "extract_stack" | "format_exception" => sight.source |= !self.library,
            "f_locals" | "co_varnames" | "co_names" | "co_freevars" | "co_consts"
            | "__closure__" | "settrace" | "setprofile" => {
                (sight.variables, sight.frames) = (true, true)
            }
            "co_name" | "co_qualname" => {
                (sight.function_names, sight.class_names, sight.frames) = (true, true, true)
            }
            "_getframe" | "currentframe" | "tb_frame" | "tb_next" | "gi_frame"
            | "RecursionError" => sight.frames = true,
            "f_globals" | "__globals__" | "modules" => sight.globals = true,
            "__code__" | "__defaults__" | "__kwdefaults__" | "signature" | "getfullargspec" => {
                sight.signatures = true
            }
            "__dict__"
            | "__getattr__"
            | "__getattribute__"
            | "__setattr__"
            | "__delattr__"
            | "__getstate__"
            | "__set_name__"
            | "__reduce__"
            | "__reduce_ex__"
            | "__prepare__"
            | "__abstractmethods__"
            | "__static_attributes__" => sight.members = true,
            "__mro__" | "mro" | "__bases__" | "__base__" | "__subclasses__"
            | "__init_subclass__" | "__orig_class__" => sight.class_names = true,
            "__annotations__"
            | "get_type_hints"
            | "get_annotations"
            | "singledispatch"
            | "singledispatchmethod"
            | "__type_params__" => sight.annotations = true,
            "getdoc" => sight.docstrings = true,
            "__del__" | "getrefcount" | "fdopen" | "fileno" | "TextIOWrapper" => {
                sight.lifetimes = true
            }
            "__builtins__" => sight.patches_builtins = true,
            "exc_info" | "exception" | "excepthook" => self.shows_errors(&["Exception"]),
            "property" | "cached_property" | "total_ordering" => sight.hooks = true,
            "defaultdict" | "__missing__" => (sight.hooks, sight.inserting_lookups) = (true, true),
            "__iter__" | "__next__" | "stdin" | "finditer" => sight.iterators = true,
            _ if is_mangled(word) => (sight.class_names, sight.members) = (true, true),
            _ if word.starts_with("__") && !is_dunder(word) => sight.mangles = true,
            _ => {}
        }
    }

    pub(super) fn shows_errors(&mut self, classes: &[Ident]) {
        let catches = |class| {
            classes
                .iter()
                .any(|caught| [class, "Exception", "BaseException"].contains(caught))
        };
        if self.library {
            return;
        }
        let sight = &mut self.sight;
        sight.class_names |= catches("TypeError") || catches("AttributeError");
        sight.members |= catches("AttributeError");
        sight.function_names |= classes.contains(&"TypeError");
        sight.signatures |= classes.contains(&"TypeError");
        sight.variables |= classes.contains(&"NameError") || classes.contains(&"UnboundLocalError");
    }
}
