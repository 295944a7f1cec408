//! What a program may see of itself.

use rustc_hash::FxHashSet;

use super::Doubt;
use crate::lang::python::syntax::ast::{Ident, VarId, intern};

/// Which kinds of hidden code have no effect but to compute a value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quiet {
    pub attributes: bool,
    pub operators: bool,
}

/// The errors whose text may be read, of those that Python itself raises.
#[derive(Clone, Copy, Debug, Default)]
pub struct Messages {
    pub any: bool,
    /// A `TypeError` names the operation and its operands' types in order.
    pub types: bool,
    pub attributes: bool,
}

/// Each flag says that something of that kind may be observed.
#[derive(Debug, Default)]
pub struct Observed {
    /// The first of each reach.
    pub doubts: Vec<Doubt>,
    pub messages: Messages,
    /// Which class an iterator is of.
    pub lazy_types: bool,
    /// It holds iterators over sequences, whose classes differ as the sequences' do.
    pub sequence_iterators: bool,
    /// Standard output may refuse some text, or be the program's own.
    pub own_stream: bool,
    /// The name of the file that the code was compiled from.
    pub file_name: bool,
    /// A known module may call any method that it knows, on what it is given.
    pub duck_typing: bool,
    /// The depth or the owners of stack frames.
    pub frames: bool,
    /// It asks for a frame, from which it can walk to its callers.
    pub callers: bool,
    /// The names of all variables.
    pub variables: bool,
    pub globals: bool,
    /// The names of all attributes.
    pub members: bool,
    pub function_names: bool,
    pub class_names: bool,
    pub exception_names: bool,
    pub signatures: bool,
    pub docstrings: bool,
    pub annotations: bool,
    /// The names that annotations are listed under.
    pub(super) annotated_names: bool,
    /// When an object is freed.
    pub lifetimes: bool,
    /// That is so of any object, and not only of what a call hands over.
    pub finalizers: bool,
    /// A module that is not in the table is imported, which may do anything with what it is given.
    pub foreign: bool,
    /// One of those may also use any public attribute, and call any method by keyword.
    pub third_party: bool,
    /// A file is opened for writing and left for its last reference to close.
    pub files: bool,
    /// Whether two equal values are the same object.
    pub identities: bool,
    /// `eval` or `exec` runs text that is not in sight.
    pub unknown_code: bool,
    pub metaclasses: bool,
    /// Some `__name` is stored under the name of its class.
    pub mangles: bool,
    /// Other code may run in the middle of a function, at `yield`, at `await` or in a thread.
    pub suspends: bool,
    pub patches_builtins: bool,
    /// The module is run again under another name, so its main guard matters.
    pub reimported: bool,
    pub catches: bool,
    /// Which error is being handled, or was when another was raised.
    pub handled_errors: bool,
    /// An error of a builtin class is at hand other than through `except`.
    pub holds_errors: bool,
    /// `__import__` hands over a module.
    pub loose_modules: bool,
    /// An `OverflowError` may be caught.
    pub overflows: bool,
    /// An `AttributeError` is caught by name.
    pub missing_attributes: bool,
    /// Operators or attributes may run code.
    pub hooks: bool,
    pub quiet: Quiet,
    /// A subscript may add to its container.
    pub inserting_lookups: bool,
    /// Some value may be an iterator, which iterating uses up.
    pub iterators: bool,
    /// The known modules that are imported.
    pub modules: FxHashSet<Ident>,
    /// Words of strings that are used as names of attributes.
    pub member_words: FxHashSet<Ident>,
    /// The attributes that are assigned or deleted anywhere, or that a property computes.
    pub changing_members: FxHashSet<Ident>,
    pub enum_members: FxHashSet<(VarId, Ident)>,
    /// The dataclasses, named tuples and enums whose names and fields nothing can show.
    pub unshown: FxHashSet<VarId>,
    /// The names that class bodies bind.
    pub class_members: FxHashSet<Ident>,
    /// Functions and classes whose own name or docstring is read.
    pub named: FxHashSet<VarId>,
    pub documented: FxHashSet<VarId>,
    pub module_docstring: bool,
    /// Variables whose value may be printed, kept or handed on.
    pub escaping: FxHashSet<VarId>,
    /// Names that are called for a value that is not raised at once.
    pub instantiated: FxHashSet<VarId>,
    /// The parameters that Python passes a class, as it does to a class method.
    pub class_receivers: Vec<VarId>,
    /// Variables that a `try` reads while it waits for a `NameError`, or to show a message.
    pub tried: FxHashSet<VarId>,
    /// Locals that may be read while unbound, by code whose errors are caught.
    pub unbound: FxHashSet<VarId>,
    /// Functions and parameters that the message of a failed call may name.
    pub(super) in_messages: FxHashSet<VarId>,
}

pub fn is_dunder(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}

/// Whether it has the form that Python gives to `__name` inside a class.
pub fn is_mangled(name: &str) -> bool {
    name.strip_prefix('_')
        .is_some_and(|rest| !rest.starts_with('_') && rest.contains("__"))
}

/// The runs of a text that could be identifiers.
pub fn words(text: &str) -> impl Iterator<Item = Ident> {
    let runs = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    runs.filter(|run| !run.is_empty()).map(intern)
}
