//! Finds the ways in which a program may look at itself.

use rustc_hash::FxHashSet;

use super::errors::Errors;
use super::observed::{Observed, is_dunder, is_mangled, words};
use super::resources::cleans_up_when_dropped;
use super::trace::{ScopeKind, looks_at_scope};
use super::{Facts, exposure};
use crate::core::shrink::Options;
use crate::lang::python::syntax::ast::{
    Block, CompKind, Expr, Ident, Name, Part, Slot, Stmt, StmtKind, Use, VarId, intern, walk_stmts,
};

impl Observed {
    pub(super) fn of<'a>(module: &'a Block, facts: &'a Facts, options: &Options) -> Self {
        let mut decorated = FxHashSet::default();
        walk_stmts(module, &mut |stmt| match &stmt.kind {
            StmtKind::Def(def) if !def.decorators.is_empty() => _ = decorated.insert(def.name.id),
            StmtKind::Class(class) if !class.decorators.is_empty() => {
                _ = decorated.insert(class.name.id)
            }
            _ => {}
        });
        let mut finder = Finder {
            observed: Self::default(),
            facts,
            library: options.library,
            caught: FxHashSet::default(),
            decorated,
            consumed: FxHashSet::default(),
            errors: Errors::default(),
        };
        walk_stmts(module, &mut |stmt| finder.stmt(stmt));
        finder.trace_errors(module);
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
    pub library: bool,
    /// The variables that `except` binds.
    pub caught: FxHashSet<VarId>,
    decorated: FxHashSet<VarId>,
    /// The nodes that make an iterator only for it to be used up on the spot.
    pub consumed: FxHashSet<*const Expr>,
    pub errors: Errors<'a>,
}

impl<'a> Finder<'a> {
    fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Import(aliases) => aliases.iter().for_each(|alias| self.import(alias.path)),
            StmtKind::ImportStar(module) => self.import(module),
            StmtKind::ImportFrom(module, aliases) => {
                self.import(module);
                aliases.iter().for_each(|alias| self.word(alias.path));
            }
            StmtKind::Try(attempt) => {
                self.observed.catches = true;
                attempt
                    .handlers
                    .iter()
                    .for_each(|handler| self.handler(handler, &attempt.body));
            }
            StmtKind::Class(class) => {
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
                    self.member_strings(value);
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
        let discreet = discreet || !matches!(usage, Use::Value | Use::Iterated);
        let mut parts_discreet = false;
        // Under another name, or handed to `map`, these take strings that are not in sight.
        if usage != Use::Callee
            && matches!(
                self.name_of(expr),
                Some("attrgetter" | "methodcaller" | "namedtuple" | "make_dataclass")
            )
        {
            self.observed.members = true;
        }
        match expr {
            Expr::Name(name) => {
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
                    self.observed.globals |= name.text == "__annotations__";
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
            Expr::Str(text) if usage != Use::Discarded => self.string(text),
            Expr::FString(parts) => {
                self.format_fields(&as_template(parts));
                for part in parts {
                    self.observed.exception_names |= matches!(part, Part::Field(field) if field.conversion.is_some_and(|letter| letter != 's'));
                }
                return expr.children(Slot::VALUE, &mut |child, _| self.shown(child));
            }
            Expr::Template(written, _) => {
                self.member_strings(&Expr::str(written));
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
            Expr::Compare(..) => parts_discreet = true,
            Expr::Tuple(_) | Expr::Binary(..) => parts_discreet = discreet,
            Expr::Subscript(object, index) if discreet && matches!(**object, Expr::Name(_)) => {
                self.expr(object, Use::Value, true);
                return self.expr(index, Use::Value, usage == Use::Fixed);
            }
            Expr::Call(callee, args, keywords) => {
                self.call(callee, args, discreet);
                let is_labelled =
                    |label| keywords.iter().any(|keyword| keyword.name == Some(label));
                // A parser of arguments stores its results in any object that it is given.
                if let Expr::Attribute(_, "parse_args" | "parse_known_args") = **callee {
                    self.observed.members |= args.len() > 1 || is_labelled("namespace");
                }
                // A traceback goes to standard error unless it is given a file.
                if matches!(
                    **callee,
                    Expr::Attribute(
                        _,
                        "print_exc" | "print_exception" | "print_stack" | "print_tb"
                    )
                ) && is_labelled("file")
                {
                    self.word("format_exc");
                }
                self.opens_or_consumes(expr, usage);
                match callee.as_builtin() {
                    Some("isinstance" | "issubclass" | "super" | "hasattr") => {
                        parts_discreet = true
                    }
                    Some("print" | "str") => {
                        let values = args
                            .iter()
                            .chain(keywords.iter().map(|keyword| &keyword.value));
                        return values.for_each(|value| self.shown(value));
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
            "help" => {
                (
                    observed.docstrings,
                    observed.annotations,
                    observed.variables,
                ) = (true, true, true);
            }
            // Under another name it hides which values are files.
            "open" => observed.finalizers |= aliased,
            "repr" | "ascii" => observed.exception_names = true,
            "id" if usage != Use::Fixed => (observed.lifetimes, observed.identities) = (true, true),
            "type" => observed.class_names |= !discreet,
            "getattr" | "setattr" | "hasattr" | "delattr" => observed.members |= aliased,
            _ => observed.variables |= aliased && looks_at_scope(name),
        }
    }

    fn attribute(&mut self, object: &Expr, attribute: Ident, usage: Use, discreet: bool) {
        if usage.is_target() {
            self.observed.changing_members.insert(attribute);
            if usage == Use::Store && matches!(attribute, "__doc__" | "__name__") {
                return;
            }
        }
        self.word(attribute);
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
            "__class__" => self.observed.class_names |= !discreet,
            "__cause__" | "__context__" | "exceptions" => {
                self.observed.exception_names |= !discreet
            }
            "__dict__" => self.lists_members(object),
            _ => {}
        }
    }

    /// The namespace of a function or a class holds its name, its docstring and its annotations.
    fn lists_members(&mut self, object: &Expr) {
        let definition = object
            .as_name()
            .filter(|&name| self.facts.is_definition(name));
        self.observed.members = true;
        self.observed.named.extend(definition.map(|name| name.id));
        self.observed
            .documented
            .extend(definition.map(|name| name.id));
    }

    /// What a name or an attribute is called where it is defined.
    pub(super) fn name_of(&self, expr: &Expr) -> Option<Ident> {
        match expr {
            Expr::Name(name) => Some(
                self.facts
                    .imported(expr)
                    .map_or(name.text, |(_, item)| item),
            ),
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
            ("type", [_]) if is_builtin => self.observed.class_names |= !discreet,
            ("type", _) if is_builtin => self.observed.members = true,
            ("vars" | "dir", [object]) if is_builtin => self.lists_members(object),
            ("dataclass", [_]) => self.observed.members = true,
            _ if is_builtin && name.starts_with(char::is_uppercase) => {
                self.observed.holds_errors |= !discreet
            }
            ("getattr" | "setattr" | "hasattr" | "delattr", _) => {
                let attribute = args.get(1).unwrap_or(&Expr::None);
                self.errors.looks_up_names |= name == "getattr" && !attribute.is_literal();
                self.member_strings(attribute);
            }
            ("attrgetter", _) => args.iter().for_each(|arg| self.member_strings(arg)),
            ("methodcaller", [method, ..]) => self.member_strings(method),
            (
                "namedtuple" | "NamedTuple" | "Enum" | "IntEnum" | "StrEnum" | "Flag" | "IntFlag"
                | "make_dataclass",
                _,
            ) => {
                self.member_strings(args.get(1).unwrap_or(&Expr::None));
            }
            // A data frame reads the variable of `@name` from its caller.
            ("query" | "eval", [text, ..])
                if matches!(callee, Expr::Attribute(..)) && self.observed.third_party =>
            {
                let mentions = text.any(&mut |part| match part {
                    Expr::FString(parts) => as_template(parts).contains('@'),
                    _ => part.as_string().is_some_and(|text| text.contains('@')),
                });
                self.observed.variables |= mentions;
                self.observed.frames |= mentions;
            }
            ("eval" | "exec", [code, ..]) => {
                if let Some(text) = exposure::known_code(code) {
                    self.member_strings(&Expr::str(&text));
                    self.observed.variables |=
                        words(&text).any(|word| looks_at_scope(word) || word == "import");
                }
            }
            ("__import__", [module, ..]) => {
                self.observed.loose_modules = true;
                self.import(module.as_string().map_or("importlib", |name| intern(&name)))
            }
            ("timeit" | "repeat" | "Timer", _) if self.observed.modules.contains("timeit") => {
                self.observed.members |= !matches!(args, [Expr::Lambda(..), ..]);
            }
            ("fields", _) => {
                self.observed.annotations |= self.observed.modules.contains("dataclasses")
            }
            ("open" | "Path", [path, ..]) => {
                let is_own = matches!(path, Expr::Name(name) if name.text == "__file__")
                    || matches!(path, Expr::Subscript(list, index) if index.as_i64() == Some(0) && self.facts.imported(list) == Some(("sys", "argv")));
                self.observed.source |= is_own && name == "open";
                self.observed.lifetimes |= matches!(path, Expr::Int(_)) && args.len() > 1;
            }
            ("read_text" | "read_bytes", _) => {
                self.observed.source |= matches!(callee, Expr::Attribute(path, _)
                    if matches!(path.as_call(), Some((_, [Expr::Name(name)])) if name.text == "__file__"));
            }
            _ => {}
        }
    }
}

/// The text of an f-string, with `%s` for each field.
fn as_template(parts: &[Part]) -> String {
    let pieces = parts.iter().map(|part| match part {
        Part::Text(text) => text
            .iter()
            .filter_map(|&point| char::from_u32(point))
            .collect(),
        Part::Field(_) => "%s".to_owned(),
    });
    pieces.collect()
}
