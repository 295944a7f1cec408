//! What the names that Python itself gives to attributes may show, on whatever object.
//!
//! A special attribute that is not known to show nothing is taken to show every name.

use super::doubts::Reach;
use super::observed::{is_dunder, is_mangled};
use super::reflection::Finder;
use super::stdlib;
use crate::lang::python::syntax::ast::Ident;

/// Without their underscores. Each may also have `r`, `i` or `a` before it.
const DISCREET: &str = "abs add all and args author await bool buffer bytes call cause ceil class \
    class_getitem complex contains context copy debug deepcopy del delete delitem dir divmod doc \
    enter eq exit file float floor floordiv format fspath func future ge get getitem getnewargs \
    getnewargs_ex gt hash import index init instancecheck int invert isabstractmethod iter le len \
    length_hint lshift lt main match_args matmul members missing mod module mul name ne neg new \
    next notes or origin package path pos post_init pow qualname release_buffer replace repr \
    reversed round rshift self set setitem sizeof slots stderr stdin stdout str sub \
    subclasscheck subclasshook suppress_context traceback truediv trunc version weakref wrapped xor";

fn is_discreet(name: &str) -> bool {
    let bare = name.trim_matches('_');
    let stem = bare.strip_prefix(['r', 'i', 'a']).unwrap_or(bare);
    DISCREET
        .split(' ')
        .any(|known| known == bare || known == stem)
}

/// Whether it gives a frame or a code object, whose `repr` holds a line number.
pub(super) fn is_machinery(name: &str) -> bool {
    matches!(
        name,
        "__code__" | "f_back" | "f_code" | "_getframe" | "currentframe"
    ) || (name.strip_suffix("_frame").or(name.strip_suffix("_code")))
        .is_some_and(|owner| matches!(owner, "tb" | "gi" | "cr" | "ag"))
}

impl Finder<'_> {
    /// An attribute that is read, or a name that the program does not bind.
    pub(super) fn read_word(&mut self, word: Ident) {
        if !self.word(word)
            && is_dunder(word)
            && word.len() > 4
            && !is_discreet(word)
            && !self.defined.contains(word)
        {
            self.introspects(Reach::Names, word);
        }
    }

    /// A library's introspection is of what it is handed.
    pub(super) fn introspects(&mut self, reach: Reach, cause: Ident) {
        if !self.library {
            self.doubt(reach, cause);
        }
    }

    /// A builtin, an attribute or an imported name, wherever it came from. Gives whether it is known.
    pub(super) fn word(&mut self, word: Ident) -> bool {
        let observed = &mut self.observed;
        observed.sequence_iterators |=
            matches!(word, "iter" | "reversed" | "__iter__" | "__reversed__");
        match word {
            "co_positions" | "get_source" | "getsource" | "getsourcelines" => {
                self.introspects(Reach::Source, word)
            }
            "__firstlineno__" | "settrace" | "setprofile" => self.introspects(Reach::Lines, word),
            "addFilter" | "assertLogs" | "findCaller" | "makeRecord" => {
                self.introspects(Reach::Lines, word)
            }
            "f_locals" | "co_varnames" | "co_freevars" | "__closure__" => {
                self.doubt(Reach::Names, word)
            }
            "co_name" | "co_qualname" => {
                (
                    observed.function_names,
                    observed.class_names,
                    observed.frames,
                ) = (true, true, true)
            }
            "co_filename" => observed.file_name = true,
            "tb_next" | "RecursionError" => observed.frames = true,
            "f_globals" | "__globals__" | "modules" => self.doubt(Reach::Globals, word),
            "__code__" | "__defaults__" | "__kwdefaults__" | "signature" | "co_argcount" => {
                observed.signatures = true
            }
            _ if is_machinery(word) => observed.frames = true,
            "gi_running" | "gi_suspended" | "cr_running" => observed.lazy_types = true,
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
            | "__static_attributes__" => self.doubt(Reach::Members, word),
            "__mro__" | "mro" | "__bases__" | "__base__" | "__subclasses__"
            | "__init_subclass__" | "__orig_class__" => observed.class_names = true,
            "__annotations__" | "get_type_hints" | "get_annotations" => {
                (observed.annotations, observed.annotated_names) = (true, true)
            }
            "__dataclass_fields__"
            | "singledispatch"
            | "singledispatchmethod"
            | "__type_params__" => (observed.annotations, observed.lazy_types) = (true, true),
            "wraps" | "update_wrapper" => self.copies_names = true,
            "getdoc" => observed.docstrings = true,
            "__del__" | "getrefcount" => observed.finalizers = true,
            // While one of these lives, its buffer cannot be resized.
            "memoryview" | "getbuffer" | "iter_unpack" => observed.finalizers = true,
            "fdopen" | "fileno" | "pipe" | "TextIOWrapper" => observed.lifetimes = true,
            "reconfigure" | "UnicodeEncodeError" | "UnicodeError" => observed.own_stream = true,
            "getsizeof" | "__sizeof__" | "length_hint" | "Generator" | "GeneratorType" => {
                observed.lazy_types = true
            }
            "__builtins__" => observed.patches_builtins = true,
            "exc_info" | "exception" | "excepthook" | "__context__" | "__cause__" => {
                observed.handled_errors = true;
                self.shows_errors(&["Exception"], word);
            }
            "print_exc" => observed.handled_errors = true,
            "property" | "cached_property" | "total_ordering" => observed.hooks = true,
            "defaultdict" | "__missing__" => {
                (observed.hooks, observed.inserting_lookups) = (true, true)
            }
            "__iter__" | "__next__" | "__reversed__" | "elements" | "stdin" | "finditer" => {
                observed.iterators = true
            }
            _ if word.split_once('_').is_some_and(|(owner, _)| {
                matches!(owner, "f" | "co" | "tb" | "gi" | "cr" | "ag")
            }) && word != "f_contiguous"
                && stdlib::builtins().members.contains(word) =>
            {
                observed.frames = true;
                self.introspects(Reach::Lines, word);
            }
            _ if is_mangled(word) => {
                observed.class_names = true;
                self.doubt(Reach::Members, word);
            }
            _ if word.starts_with("__") && !is_dunder(word) => observed.mangles = true,
            _ => return false,
        }
        true
    }
}
