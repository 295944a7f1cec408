//! Finds the ways in which a program may look at itself.

use rustc_hash::FxHashSet;

use super::doubts::{Doubt, Reach};
use super::errors::Errors;
use super::observed::{Observed, is_dunder, is_mangled, words};
use super::observers::{Diagnostics, Imports};
use super::own_path::leads_to_file;
use super::resources::cleans_up_when_dropped;
use super::special_names::is_machinery;
use super::strings::{Assigned, as_template};
use super::trace::{ScopeKind, looks_at_scope};
use super::{Facts, exposure};
use crate::core::shrink::Options;
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::{
    Block, CompKind, Expr, Ident, Name, Part, Slot, Stmt, StmtKind, Use, VarId, intern, walk_stmts,
};

impl Observed {
    pub(super) fn of<'a>(module: &'a Block, facts: &'a Facts, options: &Options) -> Self {
        let mut finder = Finder::new(module, facts, options);
        // What a string or a call means may depend on an import further down.
        walk_stmts(module, &mut |stmt| finder.surface(stmt));
        walk_stmts(module, &mut |stmt| finder.stmt(stmt));
        finder.finish(module);
        let mut observed = finder.observed;
        let members = facts
            .vars()
            .filter(|(_, var)| facts.trace.scopes[var.scope].kind == ScopeKind::Class);
        for (_, member) in members {
            observed.class_members.insert(member.text);
            observed.mangles |= member.text.starts_with("__") && !is_dunder(member.text);
            observed.hooks |= super::effects::is_hook(member.text);
        }
        observed.class_names |= observed
            .class_receivers
            .iter()
            .any(|id| observed.escaping.contains(id));
        observed.catches |= options.library;
        observed.hooks |= options.library;
        observed.lifetimes |= observed.foreign || observed.finalizers;
        observed.members |= facts.trace.probes.iter().any(|(scope, call)| {
            facts.trace.scopes[*scope].kind == ScopeKind::Class && exposure::sees_names(call)
        });
        observed.class_names |= observed.mangles && observed.members;
        let is_eager = |module: &Ident| {
            matches!(
                *module,
                "math"
                    | "random"
                    | "string"
                    | "sys"
                    | "time"
                    | "typing"
                    | "collections"
                    | "dataclasses"
                    | "enum"
                    | "copy"
            )
        };
        observed.iterators |= observed.foreign
            || !facts.trace.probes.is_empty()
            || !observed.modules.iter().all(is_eager);
        if observed.variables
            || facts
                .trace
                .probes
                .iter()
                .any(|(_, call)| exposure::runs_unknown_code(call))
        {
            observed.unknown_code =
                facts.trace.probes.iter().any(|(_, call)| {
                    exposure::runs_unknown_code(call) && exposure::sees_names(call)
                });
            observed.members = true;
            observed.signatures = true;
            observed.function_names = true;
            observed.class_names = true;
        }
        observed
    }
}

pub(super) struct Finder<'a> {
    pub observed: Observed,
    pub facts: &'a Facts,
    /// It is only ever imported, so what it looks at is its importer's.
    pub library: bool,
    /// The place of the statement that is being looked at.
    pub at: u32,
    pub imports: Imports,
    pub assigned: Assigned<'a>,
    pub errors: Errors<'a>,
    pub diagnostics: Diagnostics,
    /// The variables that `except` binds.
    pub caught: FxHashSet<VarId>,
    decorated: FxHashSet<VarId>,
    pub classes: FxHashSet<VarId>,
    /// The special names that the program binds itself.
    pub defined: FxHashSet<Ident>,
    /// The nodes that make an iterator only for it to be used up on the spot.
    pub consumed: FxHashSet<*const Expr>,
    /// The nodes of which only an attribute is taken.
    pub looked_into: FxHashSet<*const Expr>,
    /// The nodes whose use has been judged with the code around them.
    understood: FxHashSet<*const Expr>,
    pub logs: bool,
    pub opens: bool,
    lists_names: bool,
    pub names_own_path: bool,
    /// One function's name and docstring may be copied to another.
    pub copies_names: bool,
}

impl<'a> Finder<'a> {
    fn new(module: &'a Block, facts: &'a Facts, options: &Options) -> Self {
        let bound = facts
            .vars()
            .filter(|(_, var)| var.writes > 0 && is_dunder(var.text));
        Self {
            observed: Observed {
                // Its builtins may have any attribute, and call any method.
                foreign: !facts.stdlib.is_known,
                ..Observed::default()
            },
            facts,
            library: options.library && !options.also_runs,
            at: 0,
            imports: Imports::of(module),
            assigned: Assigned::of(module),
            errors: Errors::default(),
            diagnostics: Diagnostics::default(),
            caught: FxHashSet::default(),
            decorated: FxHashSet::default(),
            classes: FxHashSet::default(),
            defined: bound.map(|(_, var)| var.text).collect(),
            consumed: FxHashSet::default(),
            looked_into: FxHashSet::default(),
            understood: FxHashSet::default(),
            logs: false,
            opens: false,
            lists_names: false,
            names_own_path: false,
            copies_names: false,
        }
    }

    fn finish(&mut self, module: &'a Block) {
        for doubt in std::mem::take(&mut self.diagnostics.doubts) {
            if self.diagnostics.are_kept {
                self.at = doubt.at;
                self.introspects(doubt.reach, doubt.cause);
                self.shows_errors(&["Exception"], doubt.cause);
            }
        }
        self.trace_errors(module);
        self.follow_own_path(module);
        let observed = &mut self.observed;
        observed.file_name &=
            self.diagnostics.are_kept || !self.logs || observed.frames || observed.third_party;
        if self.lists_names && self.errors.looks_up_names && !self.library {
            (observed.docstrings, observed.annotations) = (true, true);
        }
        if self.copies_names || observed.foreign {
            let is_handed_on = |ids: &FxHashSet<VarId>| !ids.is_disjoint(&observed.escaping);
            let (names, docstrings) = (
                is_handed_on(&observed.named),
                is_handed_on(&observed.documented),
            );
            observed.function_names |= names && self.copies_names;
            observed.class_names |= names && self.copies_names;
            observed.docstrings |= docstrings;
        }
    }

    /// The program may see this much of itself, unless it is trusted not to.
    pub(super) fn doubt(&mut self, reach: Reach, cause: Ident) {
        if !self.facts.trusted.contains(&reach) {
            self.observed.admit(Doubt {
                reach,
                at: self.at,
                cause,
                is_certain: false,
            });
        } else if reach > Reach::Names && !reach.is_diagnostic() {
            self.doubt(Reach::Names, cause);
        }
    }

    pub(super) fn doubt_if_kept(&mut self, reach: Reach, cause: Ident) {
        self.diagnostics.doubts.push(Doubt {
            reach,
            at: self.at,
            cause,
            is_certain: false,
        });
    }

    pub(super) fn understand(&mut self, expr: &Expr) {
        self.understood.insert(std::ptr::from_ref(expr));
    }

    pub(super) fn is_understood(&self, expr: &Expr) -> bool {
        self.understood.contains(&std::ptr::from_ref(expr))
    }

    fn surface(&mut self, stmt: &Stmt) {
        self.at = stmt.at;
        match &stmt.kind {
            StmtKind::Import(aliases) => aliases.iter().for_each(|alias| self.import(alias.path)),
            StmtKind::ImportStar(module) => self.import(module),
            StmtKind::ImportFrom(module, aliases) => {
                self.import(module);
                aliases.iter().for_each(|alias| _ = self.word(alias.path));
            }
            StmtKind::Def(def) => self
                .decorated
                .extend((!def.decorators.is_empty()).then_some(def.name.id)),
            StmtKind::Class(class) => {
                self.classes.insert(class.name.id);
                self.decorated
                    .extend((!class.decorators.is_empty()).then_some(class.name.id));
            }
            _ => {}
        }
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        self.at = stmt.at;
        match &stmt.kind {
            // An error that is raised again is read only by the handler that it reaches.
            StmtKind::Raise(error, cause) => {
                let names = error
                    .iter()
                    .chain(cause)
                    .filter(|part| part.as_name().is_some());
                names.for_each(|name| self.errors.pass_over(name))
            }
            StmtKind::Try(attempt) => {
                self.observed.catches = true;
                attempt
                    .handlers
                    .iter()
                    .for_each(|handler| self.handler(handler, &attempt.body));
            }
            StmtKind::Class(class) => {
                for decorator in &class.decorators {
                    let head = if let Expr::Call(head, _, _) = decorator {
                        head
                    } else {
                        decorator
                    };
                    if self.is_item(head, "dataclasses", "dataclass") {
                        self.understand(head);
                    }
                }
                self.observed.metaclasses |= class
                    .keywords
                    .iter()
                    .any(|keyword| self.facts.imported(&keyword.value) != Some(("abc", "ABCMeta")));
                if class
                    .bases
                    .iter()
                    .any(|base| matches!(self.facts.imported(base), Some(("enum", _))))
                {
                    let members = class
                        .body
                        .iter()
                        .filter_map(Stmt::as_definition)
                        .filter(|(name, _)| !name.text.starts_with('_'));
                    self.observed
                        .enum_members
                        .extend(members.map(|(name, _)| (class.name.id, name.text)));
                }
            }
            StmtKind::With(with) => {
                self.managers(with);
                self.consumed.extend(
                    with.items
                        .iter()
                        .map(|(manager, _)| std::ptr::from_ref(manager)),
                );
                let is_file = |manager: &Expr| {
                    manager
                        .as_call()
                        .is_some_and(|(callee, _)| callee.as_builtin() == Some("open"))
                };
                self.observed.catches |= !with.items.iter().all(|(manager, _)| is_file(manager));
            }
            StmtKind::Def(def) => {
                if is_dunder(def.name.text) {
                    self.word(def.name.text);
                }
                let is_property = |decorator: &Expr| {
                    !matches!(decorator.as_builtin(), Some("staticmethod" | "classmethod"))
                };
                if def.decorators.iter().any(is_property) {
                    self.observed.changing_members.insert(def.name.text);
                }
                if def
                    .decorators
                    .iter()
                    .any(|decorator| decorator.as_builtin() == Some("classmethod"))
                {
                    self.observed
                        .class_receivers
                        .extend(def.params.first().map(|param| param.name.id));
                }
                match def.name.text {
                    "__new__" | "__class_getitem__" => self.observed.class_names = true,
                    "__exit__" | "__aexit__" => self.exit_method(def),
                    "__get__" | "__set_name__" => {
                        let owner = def.params.get(1 + usize::from(def.name.text == "__get__"));
                        let owner = owner.map(|param| param.name.id);
                        self.observed.class_receivers.extend(owner);
                    }
                    _ => {}
                }
                self.observed.lifetimes |= cleans_up_when_dropped(&def.body);
            }
            StmtKind::Assign(targets, value) => {
                let names = || targets.iter().filter_map(Expr::as_name);
                if names()
                    .any(|name| matches!(name.text, "__slots__" | "__match_args__" | "_ignore_"))
                {
                    self.member_strings(value, "__slots__");
                }
                if names().any(|name| matches!(name.text, "__exit__" | "__aexit__")) {
                    self.shows_errors(&["Exception"], "__exit__");
                }
                if matches!(value, Expr::Call(..)) {
                    let members =
                        names().filter(|&name| self.facts.scope_kind(name) == ScopeKind::Class);
                    self.observed
                        .changing_members
                        .extend(members.map(|name| name.text));
                }
                // Copying a docstring or a name shows it to nobody.
                if let ([Expr::Attribute(_, to)], Expr::Attribute(object, "__doc__")) =
                    (&targets[..], value)
                    && *to == "__doc__"
                {
                    self.expr(object, Use::Value, true);
                    return self.expr(&targets[0], Use::Store, true);
                }
            }
            _ => {}
        }
        let discreet = matches!(
            stmt.kind,
            StmtKind::Class(_) | StmtKind::Try(_) | StmtKind::Raise(..) | StmtKind::Def(_)
        );
        stmt.exprs(&mut |expr, slot| {
            let is_default = matches!(&stmt.kind, StmtKind::Def(def) if !def.decorators.iter().any(|known| std::ptr::eq(known, expr)));
            self.expr(expr, slot.usage, discreet && !is_default);
        });
    }

    /// A `discreet` value is used in a way that cannot show the name of its class or function.
    fn expr(&mut self, expr: &Expr, usage: Use, discreet: bool) {
        let outer = self.diagnostics.take_this;
        self.node(expr, usage, discreet);
        self.diagnostics.take_this = outer;
    }

    fn node(&mut self, expr: &Expr, usage: Use, discreet: bool) {
        let discreet = discreet || !matches!(usage, Use::Value | Use::Iterated);
        let mut parts_discreet = false;
        // Under another name, or handed to `map`, these take strings that are not in sight.
        let called = self.name_of(expr).filter(|_| usage != Use::Callee);
        if let Some(name @ ("attrgetter" | "methodcaller" | "namedtuple" | "make_dataclass")) =
            called
        {
            self.doubt(Reach::Members, name);
        }
        let machinery = match expr {
            Expr::Call(callee, ..) => self
                .name_of(callee)
                .filter(|name| matches!(*name, "_getframe" | "currentframe")),
            _ => called.filter(|name| is_machinery(name)),
        };
        self.observed.callers |= matches!(machinery, Some("_getframe" | "currentframe" | "f_back"));
        if let Some(name) = machinery
            && !matches!(usage, Use::Discarded | Use::Test)
            && !self.looked_into.contains(&std::ptr::from_ref(expr))
        {
            self.introspects(Reach::Lines, name);
        }
        self.imported(expr, usage);
        self.names_own_path |=
            called.is_some_and(|name| leads_to_file(name) || name.ends_with("argv"));
        match expr {
            Expr::Name(name) => {
                self.errors.note_use(expr, usage);
                if !discreet {
                    self.observed.escaping.insert(name.id);
                    self.observed.exception_names |= self.caught.contains(&name.id);
                }
                if name.id == VarId::BUILTIN {
                    self.builtin(name.text, usage, discreet);
                    self.observed.iterators |=
                        matches!(
                            name.text,
                            "enumerate" | "filter" | "iter" | "map" | "open" | "reversed" | "zip"
                        ) && !self.consumed.contains(&std::ptr::from_ref(expr));
                } else if is_dunder(name.text) {
                    self.word(name.text);
                    if name.text == "__annotations__" {
                        self.doubt(Reach::Globals, name.text);
                    }
                    self.observed.module_docstring |= name.text == "__doc__";
                    self.observed.class_names |= matches!(name.text, "__class__" | "__qualname__");
                    self.observed.foreign |= name.text == "__import__" && usage != Use::Callee;
                } else if self.facts.var(*name).writes == 0 || is_mangled(name.text) {
                    self.word(name.text);
                }
            }
            Expr::Attribute(object, attribute) => {
                self.attribute(object, attribute, usage, discreet);
                parts_discreet = true;
            }
            Expr::Str(text) if usage != Use::Discarded => {
                self.names_own_path |= text.iter().copied().eq("__file__".bytes().map(u32::from));
                self.string(text)
            }
            Expr::FString(parts) => {
                self.format_fields(&as_template(parts));
                for part in parts {
                    self.observed.exception_names |= matches!(part, Part::Field(field) if field.conversion.is_some_and(|letter| letter != 's'));
                }
                return expr.children(Slot::VALUE, &mut |child, _| self.shown(child));
            }
            Expr::Template(written, _) => {
                self.member_strings(&Expr::str(written), "t");
                (self.observed.foreign, self.observed.signatures) = (true, true);
                return expr.children(Slot::VALUE, &mut |value, _| {
                    self.expr(value, Use::Value, false)
                });
            }
            Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Await(_) => {
                (self.observed.iterators, self.observed.suspends) = (true, true)
            }
            Expr::Comp(comp) if comp.kind == CompKind::Generator => {
                self.observed.iterators |= !self.consumed.contains(&std::ptr::from_ref(expr))
            }
            Expr::Compare(left, links) => {
                if matches!(links[..], [(_, Expr::None)]) {
                    self.errors.pass_over(left);
                }
                parts_discreet = true
            }
            Expr::Tuple(_) | Expr::Binary(..) => parts_discreet = discreet,
            Expr::Subscript(object, index) if discreet && matches!(**object, Expr::Name(_)) => {
                self.expr(object, Use::Value, true);
                return self.expr(index, Use::Value, usage == Use::Fixed);
            }
            Expr::Call(callee, args, keywords) => {
                self.call(callee, args, discreet);
                let values: Vec<&Expr> = args
                    .iter()
                    .chain(keywords.iter().map(|keyword| &keyword.value))
                    .collect();
                if let Expr::Attribute(template, "format") = &**callee {
                    self.formats(template, Some(&values));
                }
                self.diagnostics.take_this |= self.imported_call(callee, args, keywords);
                let is_labelled =
                    |label| keywords.iter().any(|keyword| keyword.name == Some(label));
                // A parser of arguments stores its results in any object that it is given.
                if let Expr::Attribute(_, "parse_args" | "parse_known_args") = **callee
                    && (args.len() > 1 || is_labelled("namespace"))
                {
                    self.doubt(Reach::Members, "parse_args");
                }
                self.opens_or_consumes(expr, usage);
                match callee.as_builtin() {
                    Some("isinstance" | "issubclass" | "super" | "hasattr") => {
                        parts_discreet = true
                    }
                    Some("print" | "str") => {
                        return values.into_iter().for_each(|value| self.shown(value));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        expr.children(
            Slot {
                usage,
                ..Slot::VALUE
            },
            &mut |child, slot| self.expr(child, slot.usage, parts_discreet),
        );
    }

    /// A value that is turned into text by `str`, which leaves out the class of an exception.
    fn shown(&mut self, value: &Expr) {
        let is_caught = value
            .as_name()
            .is_some_and(|name| self.caught.contains(&name.id));
        self.expr(value, Use::Value, is_caught);
    }

    fn builtin(&mut self, name: Ident, usage: Use, discreet: bool) {
        self.word(name);
        let aliased = usage != Use::Callee && usage != Use::Fixed;
        let observed = &mut self.observed;
        match name {
            // It shows the comments above a function that has no docstring.
            "help" => {
                (observed.docstrings, observed.annotations) = (true, true);
                self.introspects(Reach::Source, name);
            }
            "breakpoint" => self.introspects(Reach::Code, name),
            "open" => {
                self.opens = true;
                // Under another name it hides which values are files.
                observed.finalizers |= aliased;
            }
            "repr" | "ascii" => observed.exception_names = true,
            "id" if usage != Use::Fixed => (observed.lifetimes, observed.identities) = (true, true),
            "type" => {
                (observed.class_names, observed.lazy_types) =
                    (observed.class_names || !discreet, true)
            }
            "enumerate" | "filter" | "map" | "reversed" | "zip" => observed.lazy_types |= aliased,
            "getattr" | "setattr" | "hasattr" | "delattr" if aliased => self.computed_member(name),
            _ if aliased && looks_at_scope(name) => self.doubt(Reach::Names, name),
            _ => {}
        }
    }

    fn attribute(&mut self, object: &Expr, attribute: Ident, usage: Use, discreet: bool) {
        self.looked_into.insert(std::ptr::from_ref(object));
        if usage.is_target() {
            self.observed.changing_members.insert(attribute);
            match attribute {
                "__doc__" | "__name__" if usage == Use::Store => return,
                // Every method of the object may change.
                "__class__" | "__bases__" => self.doubt(Reach::Members, attribute),
                _ => {}
            }
            self.word(attribute);
        } else {
            self.read_word(attribute);
        }
        if attribute == "format_map" || attribute == "format" && usage != Use::Callee {
            self.formats(object, None);
        }
        let maker = object.as_call().and_then(|(callee, _)| callee.as_builtin());
        self.observed.holds_errors |=
            maker.is_some_and(|class| class.starts_with(char::is_uppercase));
        // A decorator may have put another function in its place.
        let is_plain =
            |name: &Name| self.facts.is_definition(*name) && !self.decorated.contains(&name.id);
        let definition = object.as_name().filter(is_plain).map(|name| name.id);
        let is_class = matches!(object, Expr::Attribute(_, "__class__"))
            || object
                .as_call()
                .is_some_and(|(callee, _)| callee.as_builtin() == Some("type"));
        match attribute {
            "__name__" | "__qualname__" => match definition.filter(|_| attribute == "__name__") {
                Some(id) => _ = self.observed.named.insert(id),
                None => {
                    self.observed.class_names = true;
                    self.observed.function_names |= !is_class;
                    // It holds the names of the functions around, too.
                    self.observed.signatures |= !is_class && attribute == "__qualname__";
                }
            },
            "__doc__" => {
                self.observed
                    .documented
                    .extend(object.as_name().map(|name| name.id));
                self.observed.docstrings |= definition.is_none();
            }
            "__class__" => {
                self.observed.class_names |= !discreet;
                self.observed.lazy_types = true;
            }
            "__cause__" | "__context__" | "exceptions" => {
                self.observed.exception_names |= !discreet
            }
            "__dict__" => self.lists_members(object, attribute),
            _ => {}
        }
    }

    /// The namespace of a function or a class holds its name, its docstring and its annotations.
    fn lists_members(&mut self, object: &Expr, cause: Ident) {
        let definition = object
            .as_name()
            .filter(|&name| self.facts.is_definition(name));
        self.doubt(Reach::Members, cause);
        // That of any class holds its docstring, and `dir` leads `getattr` to it.
        let may_be_class = match object {
            Expr::Name(name) => self.observed.class_receivers.contains(&name.id),
            Expr::Attribute(_, name) => *name == "__class__",
            _ => object
                .as_call()
                .is_some_and(|(callee, _)| callee.as_builtin() == Some("type")),
        };
        self.lists_names |= cause == "dir";
        if may_be_class && cause != "dir" && !self.library {
            (self.observed.docstrings, self.observed.annotations) = (true, true);
        }
        // From 3.13, that of a class holds the number of its first line.
        let is_class = definition.is_some_and(|name| self.classes.contains(&name.id));
        if is_class && cause != "dir" && self.facts.stdlib.version >= Version(13) {
            self.introspects(Reach::Lines, cause);
        }
        self.observed.named.extend(definition.map(|name| name.id));
        self.observed
            .documented
            .extend(definition.map(|name| name.id));
    }

    /// What a name or an attribute is called where it is defined.
    pub(super) fn name_of(&self, expr: &Expr) -> Option<Ident> {
        match expr {
            Expr::Name(name) => {
                let item = self.sources(expr).into_iter().find_map(|(_, item)| item);
                item.or(Some(name.text))
            }
            Expr::Attribute(_, attribute) => Some(attribute),
            _ => None,
        }
    }

    fn call(&mut self, callee: &Expr, args: &[Expr], discreet: bool) {
        let Some(name) = self.name_of(callee) else {
            return;
        };
        let is_builtin = callee.as_builtin().is_some();
        self.observed
            .instantiated
            .extend(callee.as_name().filter(|_| !discreet).map(|name| name.id));
        match (name, args) {
            ("type", [value]) | ("isinstance", [value, _]) if is_builtin => {
                self.errors.pass_over(value);
                self.observed.class_names |= name == "type" && !discreet
            }
            ("type", _) if is_builtin => self.doubt(Reach::Members, name),
            ("vars" | "dir", [object]) if is_builtin => self.lists_members(object, name),
            ("globals", []) if is_builtin => self.names_for_certain(Reach::Globals, name),
            ("super", _) if is_builtin => self.observed.class_names |= !discreet,
            _ if is_builtin && name.starts_with(char::is_uppercase) => {
                self.observed.holds_errors |= !discreet
            }
            ("getattr" | "setattr" | "hasattr" | "delattr", _) => {
                let attribute = args.get(1).unwrap_or(&Expr::None);
                self.errors.looks_up_names |= name == "getattr" && !attribute.is_literal();
                self.member_strings(attribute, name);
                if name == "getattr"
                    && !attribute.any(&mut |part| matches!(part, Expr::Str(_) | Expr::FString(_)))
                {
                    self.computed_member(name);
                }
                if let (Some(object), Some(item)) = (args.first(), attribute.as_string()) {
                    for (module, _) in self
                        .sources(object)
                        .into_iter()
                        .filter(|source| source.1.is_none())
                    {
                        self.understand(object);
                        self.item(module, Some(intern(&item)));
                    }
                }
            }
            ("attrgetter", _) => args.iter().for_each(|arg| self.member_strings(arg, name)),
            ("methodcaller", [method, ..]) => self.member_strings(method, name),
            (
                "namedtuple" | "NamedTuple" | "Enum" | "IntEnum" | "StrEnum" | "Flag" | "IntFlag"
                | "make_dataclass",
                _,
            ) => {
                self.member_strings(args.get(1).unwrap_or(&Expr::None), name);
            }
            // A data frame reads the variable of `@name` from its caller.
            ("query" | "eval", [text, ..])
                if matches!(callee, Expr::Attribute(..)) && self.observed.third_party =>
            {
                let mentions = text.any(&mut |part| match part {
                    Expr::FString(parts) => as_template(parts).contains('@'),
                    _ => part.as_string().is_some_and(|text| text.contains('@')),
                });
                if mentions {
                    self.doubt(Reach::Names, name);
                }
            }
            ("eval" | "exec", [code, rest @ ..]) => match exposure::known_code(code) {
                Some(text) => {
                    self.member_strings(&Expr::str(&text), name);
                    if words(&text).any(|word| looks_at_scope(word) || word == "import") {
                        self.doubt(Reach::Names, name);
                    }
                }
                None if is_builtin && rest.is_empty() && !exposure::is_embedded(code) => {
                    let call = Expr::call(callee.clone(), args.to_vec());
                    if !(self.facts.trusts_eval && exposure::evaluates_data(&call)) {
                        self.names_for_certain(Reach::Names, name);
                    }
                }
                None => {}
            },
            ("__import__", _) => self.import_by_name(args.first()),
            ("fields", _) => {
                self.observed.annotations |= self.observed.modules.contains("dataclasses")
            }
            ("open", [Expr::Int(_), _, ..]) => self.observed.lifetimes = true,
            _ => {}
        }
    }

    /// The variables are pinned where their scopes are known. This only says why.
    fn names_for_certain(&mut self, reach: Reach, cause: Ident) {
        self.observed.admit(Doubt {
            reach,
            at: self.at,
            cause,
            is_certain: true,
        });
    }
}
