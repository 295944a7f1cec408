//! The program's classes, and which names of attributes belong to the program alone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Cx;
use crate::lang::python::analysis::trace::ScopeKind;
use crate::lang::python::analysis::types::kind;
use crate::lang::python::analysis::{Facts, is_dunder, stdlib};
use crate::lang::python::syntax::ast::{
    Class, Def, Expr, Ident, Name, Pattern, Stmt, StmtKind, Use, VarId, walk_exprs, walk_stmts,
};

/// What the `io` module looks up besides, on a stream that it wraps.
const STREAMS: &[&str] = &[
    "mode", "name", "read1", "readable", "readall", "seek", "seekable", "tell", "truncate",
    "writable",
];

/// Among builtin objects, only exceptions, files and memory views have these.
const RARE_MEMBERS: &[&str] = &[
    "code", "end", "filename", "lineno", "message", "mode", "msg", "name", "obj", "object",
    "offset", "path", "reason", "text", "value",
];

/// How much of a class is in the hands of code outside the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Openness {
    Closed,
    /// It inherits members, which the table of the standard library lists.
    Inherits,
    /// Its data members are fields, whose names are printed and passed as keywords.
    Fields,
    Open,
}

#[derive(Default)]
pub struct Member {
    pub uses: usize,
    pub loads: usize,
    is_defined: bool,
    is_method: bool,
    /// It counts as a field of a record, read or not.
    pub is_field: bool,
    is_pinned: bool,
    /// It is used on something that may not be an instance of a closed class.
    on_strangers: bool,
}

pub struct Classes<'a> {
    pub by_name: FxHashMap<VarId, (&'a Class, Openness)>,
    /// The first parameters of the methods of closed classes.
    pub receivers: FxHashSet<VarId>,
    pub members: FxHashMap<Ident, Member>,
    /// The attributes that are surely those of a module or of a builtin object.
    pub skipped: FxHashSet<*const Expr>,
    /// Outside objects may have any attribute.
    foreign: bool,
    /// An attribute may be one of a module, though [`is_of_module`] cannot tell.
    loose_modules: bool,
    /// No builtin object that has one of [`RARE_MEMBERS`] is at hand.
    rare_are_free: bool,
    facts: &'a Facts,
    /// Set if the types are fresh and every class is closed.
    typed: Option<&'a Cx<'a>>,
}

/// The first parameter of a method, which holds its object or its class.
pub fn receiver(def: &Def, facts: &Facts) -> Option<Name> {
    let is_static = def
        .decorators
        .iter()
        .any(|decorator| decorator.as_builtin() == Some("staticmethod"));
    let first = def
        .params
        .first()
        .filter(|first| first.kind <= crate::lang::python::syntax::ast::ParamKind::Plain);
    first
        .map(|first| first.name)
        .filter(|&name| !is_static && facts.var(name).writes == 1)
}

/// Whether the attribute is one of a module, which is never the program's.
pub fn is_of_module(object: &Expr, facts: &Facts) -> bool {
    object
        .as_name()
        .is_some_and(|name| matches!(facts.var(name).origin, Some((_, None))))
}

fn is_builtin_object(object: &Expr, cx: &Cx) -> bool {
    let kinds = cx.types.of(object).kinds;
    kinds != 0 && kinds & !(kind::SIZED | kind::NUMBER) == 0
}

impl<'a> Classes<'a> {
    /// With `typed`, the inferred types say what an attribute belongs to.
    pub fn of(module: &'a [Stmt], facts: &'a Facts, typed: Option<&'a Cx<'a>>) -> Self {
        let observed = &facts.observed;
        let module_escapes = facts.vars().any(|(id, var)| {
            matches!(var.origin, Some((_, None))) && observed.escaping.contains(&id)
        });
        let is_plain = |module: &Ident| {
            matches!(
                *module,
                "abc"
                    | "bisect"
                    | "collections"
                    | "copy"
                    | "dataclasses"
                    | "functools"
                    | "heapq"
                    | "itertools"
                    | "math"
                    | "random"
                    | "string"
                    | "time"
                    | "typing"
            )
        };
        let mut classes = Self {
            by_name: FxHashMap::default(),
            receivers: FxHashSet::default(),
            members: FxHashMap::default(),
            skipped: FxHashSet::default(),
            foreign: observed.foreign || module_escapes,
            rare_are_free: observed.modules.iter().all(is_plain)
                && !observed.annotations
                && !observed.holds_errors,
            loose_modules: observed.loose_modules,
            facts,
            typed,
        };
        let mut all = Vec::new();
        walk_stmts(module, &mut |stmt| match &stmt.kind {
            StmtKind::Class(class) => {
                let openness = classes.openness(class);
                all.push((&**class, openness));
                classes.by_name.extend(
                    facts
                        .is_definition(class.name)
                        .then_some((class.name.id, (&**class, openness))),
                );
            }
            StmtKind::Import(_) => stmt.binds(&mut |name| {
                classes.loose_modules |=
                    facts.var(*name).origin.is_none() || facts.scope_kind(*name) == ScopeKind::Class
            }),
            StmtKind::Try(_) => {
                stmt.binds(&mut |name| classes.rare_are_free &= facts.var(*name).reads == 0)
            }
            StmtKind::Match(_, cases) => {
                cases.iter().for_each(|case| classes.pattern(&case.pattern))
            }
            _ => {}
        });
        // A base is as open as any class that inherits from it.
        let mut inherited: FxHashMap<VarId, Openness> = FxHashMap::default();
        for (class, own) in all.into_iter().rev() {
            let openness = inherited
                .get(&class.name.id)
                .map_or(own, |&other| other.max(own));
            for base in class.bases.iter().filter_map(|base| head(base).as_name()) {
                inherited
                    .entry(base.id)
                    .and_modify(|known| *known = openness.max(*known))
                    .or_insert(openness);
            }
            classes.rare_are_free &= !class.bases.iter().any(|base| base.as_builtin().is_some());
            classes.typed = classes.typed.filter(|_| openness == Openness::Closed);
            classes.body(class, openness);
        }
        walk_exprs(module, &mut |expr, slot| classes.expr(expr, slot.usage));
        for found in &facts.trace.occurrences {
            let var = facts.var(found.name);
            if found.name.id != VarId::BUILTIN && facts.scope_kind(found.name) == ScopeKind::Class {
                let member = classes.members.entry(found.name.text).or_default();
                member.uses += 1;
                member.loads += usize::from(found.access.reads());
                member.is_defined = true;
                member.is_pinned |= var.named || !var.dominated || var.origin.is_some();
            }
        }
        classes
    }

    fn openness(&self, class: &Class) -> Openness {
        let of = |part: &Expr| match (head(part).as_builtin(), self.facts.imported(head(part))) {
            (Some("object"), _)
            | (
                _,
                Some(
                    ("typing", "Generic" | "Protocol")
                    | ("abc", "ABC" | "ABCMeta")
                    | ("functools", "total_ordering"),
                ),
            ) => Openness::Closed,
            (Some("type"), _) => Openness::Open,
            (Some(_), _) | (_, Some(("collections" | "collections.abc", _))) => Openness::Inherits,
            (_, Some(("dataclasses", "dataclass") | ("typing", "NamedTuple") | ("enum", _))) => {
                Openness::Fields
            }
            _ => head(part)
                .as_name()
                .and_then(|name| self.by_name.get(&name.id))
                .map_or(Openness::Open, |known| known.1),
        };
        let parts = class
            .bases
            .iter()
            .chain(&class.decorators)
            .chain(class.keywords.iter().map(|keyword| &keyword.value));
        parts.map(of).max().unwrap_or(Openness::Closed)
    }

    fn body(&mut self, class: &Class, openness: Openness) {
        let mut pinned = Vec::new();
        super::functions::own_stmts(&class.body, &mut |stmt| {
            if let StmtKind::Def(def) = &stmt.kind {
                self.members.entry(def.name.text).or_default().is_method = true;
                self.receivers.extend(
                    receiver(def, self.facts)
                        .filter(|_| openness == Openness::Closed)
                        .map(|name| name.id),
                );
            } else if self.facts.observed.unshown.contains(&class.name.id) {
                stmt.exprs(&mut |target, slot| {
                    if let Some(name) = target.as_name().filter(|_| slot.usage == Use::Store) {
                        self.members.entry(name.text).or_default().is_field = true;
                    }
                });
            } else if openness >= Openness::Fields {
                stmt.binds(&mut |name| pinned.push(name.text));
                stmt.exprs(&mut |expr, slot| {
                    expr.walk(slot, &mut |part, _| {
                        pinned.extend(part.as_name().map(|name| name.text))
                    })
                });
            }
            stmt.binds(&mut |name| {
                let member = self.members.entry(name.text).or_default();
                member.on_strangers |= openness > Openness::Closed;
                member.is_pinned |= openness == Openness::Open;
            });
        });
        if openness > Openness::Closed {
            walk_exprs(&class.body, &mut |expr, slot| match expr {
                Expr::Attribute(_, name) if openness == Openness::Open => pinned.push(name),
                Expr::Name(name)
                    if slot.usage == Use::Store
                        && self.facts.scope_kind(*name) == ScopeKind::Class =>
                {
                    self.members.entry(name.text).or_default().on_strangers = true;
                }
                _ => {}
            });
        }
        pinned
            .into_iter()
            .for_each(|name| self.members.entry(name).or_default().is_pinned = true);
    }

    fn pattern(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Class(_, positional, named) => {
                positional.iter().for_each(|inner| self.pattern(inner));
                for (name, inner) in named {
                    self.members.entry(name).or_default().is_pinned = true;
                    self.pattern(inner);
                }
            }
            Pattern::Sequence(items) | Pattern::Or(items) => {
                items.iter().for_each(|inner| self.pattern(inner))
            }
            Pattern::Mapping(entries, _) => {
                entries.iter().for_each(|(_, inner)| self.pattern(inner))
            }
            Pattern::As(Some(inner), _) => self.pattern(inner),
            _ => {}
        }
    }

    fn expr(&mut self, expr: &Expr, usage: Use) {
        self.rare_are_free &= !matches!(expr.as_builtin(), Some("open" | "memoryview"));
        let Expr::Attribute(object, name) = expr else {
            return;
        };
        if is_of_module(object, self.facts)
            || self.typed.is_some_and(|cx| is_builtin_object(object, cx))
        {
            self.skipped.insert(std::ptr::from_ref(expr));
            self.members.entry(name).or_default();
            return;
        }
        let is_own = self.is_own(object)
            || self
                .typed
                .is_some_and(|cx| cx.is(object, kind::OBJECT | kind::NONE));
        let member = self.members.entry(name).or_default();
        member.uses += 1;
        member.loads += usize::from(usage != Use::Store);
        member.is_defined |= usage == Use::Store;
        member.on_strangers |= !is_own;
    }

    /// Whether it is surely a closed class or one of its instances.
    pub fn is_own(&self, object: &Expr) -> bool {
        object.as_name().is_some_and(|name| {
            self.receivers.contains(&name.id)
                || matches!(self.by_name.get(&name.id), Some((_, Openness::Closed)))
        })
    }

    /// Whether an object from outside the program may have such an attribute.
    pub fn is_outside(&self, name: &str) -> bool {
        let modules = self
            .facts
            .observed
            .modules
            .iter()
            .filter_map(|module| self.facts.stdlib.module(module));
        let is_builtin = stdlib::builtins().members.contains(name)
            && !(self.rare_are_free && RARE_MEMBERS.contains(&name));
        is_builtin
            || modules.into_iter().any(|module| {
                module.members.contains(name) || self.loose_modules && module.may_export(name)
            })
    }

    /// Whether every use of the name, anywhere, is in sight and means a member of the program's.
    pub fn is_private(&self, name: Ident) -> bool {
        let observed = &self.facts.observed;
        let is_special = is_dunder(name)
            || name.starts_with('_')
                && (name.ends_with('_') || name[1..].contains("__") && !name.starts_with("__"));
        let is_looked_up = is_special
            || observed.members
            || observed.member_words.contains(name)
            || stdlib::is_protocol(name)
            || STREAMS.contains(&name) && observed.modules.contains("io")
            || name == "insert" && observed.modules.contains("bisect");
        let is_own = |member: &Member| {
            let may_be_foreign = member.on_strangers && (self.foreign || self.is_outside(name));
            let may_be_used = (observed.third_party || self.foreign && member.is_method)
                && !name.starts_with('_');
            let may_be_called = observed.duck_typing && member.is_method && self.is_outside(name);
            member.is_defined
                && !(member.is_pinned || may_be_called || may_be_foreign || may_be_used)
        };
        !is_looked_up && self.members.get(name).is_some_and(is_own)
    }
}

/// `f` of `f(...)` or of `f[...]`.
fn head(expr: &Expr) -> &Expr {
    match expr {
        Expr::Call(head, ..) | Expr::Subscript(head, _) => head,
        _ => expr,
    }
}
