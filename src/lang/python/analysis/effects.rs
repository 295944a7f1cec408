//! What evaluating an expression may do, and whether two may change places.

use std::ops::{BitOr, BitOrAssign};

use super::Facts;
use super::observed::{Quiet, is_dunder};
use super::trace::ScopeKind;
use crate::core::shrink::Options;
use crate::lang::python::syntax::ast::{
    BinOp, Block, CmpOp, Comp, CompKind, Expr, Ident, Name, Slot, Stmt, StmtKind, UnaryOp, Use,
    VarId, walk_exprs, walk_stmts,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub raises: bool,
    /// It depends on state that other code can change.
    pub reads: bool,
    /// It changes state, does input or output, or runs unknown code.
    pub writes: bool,
    /// It binds a variable.
    pub binds: bool,
}

impl Effects {
    pub const NONE: Self = Self {
        raises: false,
        reads: false,
        writes: false,
        binds: false,
    };
    const READS: Self = Self {
        reads: true,
        ..Self::NONE
    };
    pub const PURE: Self = Self {
        raises: true,
        ..Self::READS
    };
    pub const UNKNOWN: Self = Self {
        writes: true,
        ..Self::PURE
    };

    /// Evaluating it twice in a row gives equal values and changes nothing.
    pub fn is_pure(self) -> bool {
        !self.writes && !self.binds
    }

    /// If its value is not needed, it need not be evaluated.
    pub fn is_droppable(self) -> bool {
        self.is_pure() && !self.raises
    }
}

impl BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            raises: self.raises || other.raises,
            reads: self.reads || other.reads,
            writes: self.writes || other.writes,
            binds: self.binds || other.binds,
        }
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// Given a node, its use, and what the syntax shows of the effects of each: their joint effects.
type Milder<'a> = dyn Fn(&Expr, Use, Effects, Effects) -> Effects + 'a;

/// Whether a class member runs when an operator or a builtin is applied.
pub fn is_hook(name: &str) -> bool {
    is_dunder(name)
        && !matches!(
            name,
            "__init__"
                | "__post_init__"
                | "__new__"
                | "__call__"
                | "__slots__"
                | "__enter__"
                | "__exit__"
                | "__doc__"
                | "__match_args__"
        )
}

fn makes_property(callee: &Expr) -> bool {
    matches!(callee, Expr::Name(Name { text, .. }) | Expr::Attribute(_, text)
        if matches!(*text, "property" | "cached_property"))
}

impl Facts {
    pub fn effects(&self, expr: &Expr) -> Effects {
        self.effects_as(expr, Use::Value)
    }

    /// The effects of evaluating `expr` and then testing, iterating or storing to it.
    pub fn effects_as(&self, expr: &Expr, usage: Use) -> Effects {
        self.effects_knowing(expr, usage, &|_, _, own, used| own | used)
    }

    /// The same, where `milder` may know better what a node and the use of its value do.
    pub fn effects_knowing(&self, expr: &Expr, usage: Use, milder: &Milder) -> Effects {
        if expr.is_literal() {
            return Effects::NONE;
        }
        if usage == Use::Value && self.is_type(expr) {
            return Effects::NONE;
        }
        let (own, mut total) = (self.own_effects(expr, usage), Effects::NONE);
        if own == Effects::PURE
            && matches!(expr, Expr::Binary(..) | Expr::Unary(..))
            && expr.is_constant()
        {
            return Effects::NONE;
        }
        match expr {
            Expr::Lambda(params, _) => {
                params
                    .iter()
                    .flat_map(|param| &param.default)
                    .for_each(|default| total |= self.effects(default));
            }
            Expr::Comp(comp) if comp.kind == CompKind::Generator => {
                total |= self.effects(&comp.clauses[0].iter)
            }
            _ => {
                let is_comp = matches!(expr, Expr::Comp(_));
                let inner = if usage.is_target() { usage } else { Use::Value };
                expr.children(
                    Slot {
                        usage: inner,
                        ..Slot::VALUE
                    },
                    &mut |child, slot| {
                        let is_own_variable = is_comp
                            && slot.usage == Use::Store
                            && !child
                                .any(&mut |part| !matches!(part, Expr::Name(_) | Expr::Tuple(_)));
                        total |= if is_own_variable {
                            Effects::PURE
                        } else {
                            self.effects_knowing(child, slot.usage, milder)
                        };
                    },
                );
            }
        }
        let used = self.use_effects(expr, usage);
        // Once a part writes, nothing is gained by asking.
        total
            | if total.writes {
                own | used
            } else {
                milder(expr, usage, own, used)
            }
    }

    /// The effects of what is done with a value, once it is computed.
    pub fn use_effects(&self, expr: &Expr, usage: Use) -> Effects {
        match usage {
            Use::Test
                if matches!(expr, Expr::Compare(..) | Expr::Unary(UnaryOp::Not, _))
                    || expr.is_literal() =>
            {
                Effects::NONE
            }
            Use::Test
                if self.observed.quiet.operators
                    && !self.observed.foreign
                    && !self.observed.hooks =>
            {
                Effects::READS
            }
            Use::Test => self.operator(),
            Use::Iterated => self.iterating(expr),
            _ => Effects::NONE,
        }
    }

    /// Whether it only names a type, as `list[int] | None` does.
    pub fn is_type(&self, expr: &Expr) -> bool {
        let is_part = |part: &Expr| {
            self.is_type(part)
                || part.is_literal()
                || part
                    .as_name()
                    .is_some_and(|name| self.var(name).is_single())
        };
        match expr {
            Expr::Subscript(generic, parts) if self.is_type(generic) => match &**parts {
                Expr::Tuple(parts) => parts.iter().all(|part| {
                    is_part(part) || matches!(part, Expr::List(items) if items.iter().all(is_part))
                }),
                part => is_part(part),
            },
            Expr::Binary(left, BinOp::BitOr, right) => {
                (self.is_type(right) || **right == Expr::None) && self.is_type(left)
            }
            _ => {
                matches!(
                    expr.as_builtin(),
                    Some(
                        "bool"
                            | "bytes"
                            | "complex"
                            | "dict"
                            | "float"
                            | "frozenset"
                            | "int"
                            | "list"
                            | "set"
                            | "str"
                            | "tuple"
                    )
                ) || matches!(self.imported(expr), Some(("typing" | "collections.abc", _)))
            }
        }
    }

    fn operator(&self) -> Effects {
        if self.observed.quiet.operators {
            Effects::PURE
        } else {
            Effects::UNKNOWN
        }
    }

    fn iterating(&self, iterable: &Expr) -> Effects {
        match iterable {
            Expr::Comp(comp) if comp.kind == CompKind::Generator => {
                self.effects(&Expr::Comp(Box::new(Comp {
                    kind: CompKind::List,
                    ..(**comp).clone()
                })))
            }
            _ if iterable.is_container() || !self.observed.iterators => self.operator(),
            _ => Effects::UNKNOWN,
        }
    }

    fn reading(&self, name: Name) -> Effects {
        let var = self.var(name);
        if name.id == VarId::BUILTIN {
            return Effects {
                reads: self.observed.patches_builtins,
                ..Effects::NONE
            };
        }
        let unbound = var.writes == 0 && !is_dunder(name.text)
            || var.deleted
            || self.observed.tried.contains(&name.id);
        Effects {
            reads: var.volatile,
            raises: unbound,
            ..Effects::NONE
        }
    }

    /// The effects of one node, once its parts are evaluated.
    pub fn own_effects(&self, expr: &Expr, usage: Use) -> Effects {
        let observed = &self.observed;
        match expr {
            Expr::Name(name) | Expr::Walrus(name, _)
                if usage.is_target() || matches!(expr, Expr::Walrus(..)) =>
            {
                Effects {
                    binds: true,
                    writes: self.is_watched(*name),
                    ..Effects::NONE
                }
            }
            Expr::Name(name) => self.reading(*name),
            Expr::Attribute(..) | Expr::Subscript(..) if usage.is_target() => Effects::UNKNOWN,
            Expr::Tuple(_) if usage.is_target() => Effects::PURE,
            Expr::Attribute(_, name) => {
                let is_fixed = !observed.changing_members.contains(name)
                    && !observed.members
                    && !observed.missing_attributes;
                let is_function = self.imported(expr).is_some_and(|(module, item)| {
                    let is_there = self
                        .stdlib
                        .module(module)
                        .is_some_and(|known| known.always.contains(item));
                    is_there && (usage == Use::Callee || module == "math" || module == "string")
                });
                // A missing method would end the program either way.
                let is_method = usage == Use::Callee && !self.catches;
                if is_fixed && (is_method || is_function) {
                    Effects::NONE
                } else if observed.quiet.attributes {
                    Effects::PURE
                } else {
                    Effects::UNKNOWN
                }
            }
            Expr::Subscript(..) if observed.inserting_lookups => Effects::UNKNOWN,
            Expr::Unary(UnaryOp::Not, _) => Effects::NONE,
            Expr::Subscript(..) | Expr::Unary(..) | Expr::Binary(..) | Expr::FString(_) => {
                self.operator()
            }
            Expr::Compare(_, links) => links.iter().fold(Effects::NONE, |total, (op, right)| {
                total
                    | match op {
                        CmpOp::Is | CmpOp::IsNot => Effects::NONE,
                        CmpOp::In | CmpOp::NotIn => self.iterating(right),
                        _ => self.operator(),
                    }
            }),
            Expr::Set(items) if items.iter().all(Expr::is_constant) => Effects::NONE,
            Expr::Dict(entries)
                if entries
                    .iter()
                    .all(|(key, _)| key.as_ref().is_some_and(Expr::is_constant)) =>
            {
                Effects::NONE
            }
            Expr::Logic(..) => self.use_effects(&Expr::Tuple(Vec::new()), Use::Test),
            Expr::Comp(comp) if comp.clauses.iter().any(|clause| clause.is_async) => {
                Effects::UNKNOWN
            }
            Expr::Set(_) | Expr::Dict(_) | Expr::Comp(_) => self.operator(),
            Expr::Call(callee, args, keywords) if keywords.is_empty() => self.calling(callee, args),
            Expr::Call(callee, ..) if self.imported(callee) == Some(("typing", "TypeVar")) => {
                Effects::NONE
            }
            Expr::Call(..)
            | Expr::Template(..)
            | Expr::Await(_)
            | Expr::Yield(_)
            | Expr::YieldFrom(_) => Effects::UNKNOWN,
            Expr::Code { .. } => Effects {
                binds: true,
                ..Effects::UNKNOWN
            },
            _ => Effects::NONE,
        }
    }

    fn calling(&self, callee: &Expr, args: &[Expr]) -> Effects {
        let consuming = || {
            args.iter()
                .fold(self.operator(), |total, arg| total | self.iterating(arg))
        };
        if let Some((module, function)) = self.imported(callee) {
            return match (module, function) {
                ("math", "prod" | "fsum" | "dist" | "sumprod") => consuming(),
                ("math" | "cmath", _) => self.operator(),
                ("typing", "TypeVar" | "NewType" | "ParamSpec") => Effects::NONE,
                _ => Effects::UNKNOWN,
            };
        }
        match (callee, callee.as_builtin()) {
            (_, Some("list" | "set" | "dict" | "tuple")) if args.is_empty() => Effects::NONE,
            (
                _,
                Some(
                    "abs" | "bin" | "bool" | "chr" | "complex" | "divmod" | "float" | "format"
                    | "hex" | "int" | "isinstance" | "len" | "oct" | "ord" | "pow" | "range"
                    | "repr" | "round" | "str",
                ),
            ) => self.operator(),
            (_, Some("min" | "max")) if args.len() > 1 => self.operator(),
            (
                _,
                Some(
                    "all" | "any" | "frozenset" | "list" | "max" | "min" | "set" | "sorted" | "sum"
                    | "tuple",
                ),
            ) => consuming(),
            (Expr::Attribute(_, method), _) if self.is_builtin_method(method) => match *method {
                "capitalize" | "center" | "count" | "endswith" | "find" | "format" | "index"
                | "isalpha" | "isdigit" | "islower" | "isupper" | "items" | "keys" | "ljust"
                | "lower" | "lstrip" | "rfind" | "rjust" | "rstrip" | "split" | "startswith"
                | "strip" | "title" | "upper" | "values" | "zfill" => self.operator(),
                "join" if matches!(callee, Expr::Attribute(text, _) if text.is_literal()) => {
                    consuming()
                }
                _ => Effects::UNKNOWN,
            },
            _ => Effects::UNKNOWN,
        }
    }

    fn is_builtin_method(&self, name: Ident) -> bool {
        let observed = &self.observed;
        !observed.foreign
            && !observed.members
            && !observed.class_members.contains(name)
            && !observed.changing_members.contains(name)
    }

    /// Whether code with these effects may run in either order, variables aside.
    pub fn commute(&self, a: Effects, b: Effects) -> bool {
        let disturbs = |one: Effects, other: Effects| {
            one.writes && (other.writes || other.reads || other.raises)
                || self.catches && one.raises && (other.raises || other.binds)
        };
        !disturbs(a, b) && !disturbs(b, a)
    }

    /// Whether two expressions may be evaluated in either order.
    pub fn can_swap(&self, a: &Expr, b: &Expr) -> bool {
        let (first, second) = (self.effects(a), self.effects(b));
        let rebinds = |one: &Expr, effects: Effects, other: &Expr| {
            effects.binds
                && one.any(&mut |part| {
                    matches!(part, Expr::Walrus(name, _) if other.mentions(*name) || !self.var(*name).is_private() && !self.effects(other).is_pure())
                })
        };
        self.commute(first, second) && !rebinds(a, first, b) && !rebinds(b, second, a)
    }

    /// Whether the program's special methods and properties only compute values.
    pub(super) fn quiet_hooks(&mut self, module: &Block, options: &Options) -> Quiet {
        let hopeful = !options.library;
        self.observed.quiet = Quiet {
            attributes: hopeful,
            operators: hopeful,
        };
        let mut quiet = self.observed.quiet;
        walk_stmts(module, &mut |stmt| match &stmt.kind {
            StmtKind::Def(def) if self.scope_kind(def.name) == ScopeKind::Class => {
                let name = def.name.text;
                let is_lookup = matches!(name, "__getattr__" | "__getattribute__" | "__get__");
                let is_getter = is_lookup
                    || self.observed.changing_members.contains(name)
                        && def.params.len() == 1
                        && !def.decorators.is_empty();
                let is_store = matches!(
                    name,
                    "__setitem__"
                        | "__delitem__"
                        | "__setattr__"
                        | "__set__"
                        | "__iter__"
                        | "__next__"
                );
                if is_getter
                    && !(def
                        .decorators
                        .iter()
                        .all(|known| known.as_builtin().is_some())
                        && self.only_computes(&def.body))
                {
                    quiet = Quiet::default();
                } else if is_hook(name) && !is_store && !self.only_computes(&def.body) {
                    quiet.operators = false;
                }
            }
            StmtKind::Def(def) if def.decorators.iter().any(makes_property) => {
                quiet = Quiet::default()
            }
            StmtKind::Assign(targets, value) => {
                for target in targets {
                    let member = match target {
                        Expr::Name(name) if self.scope_kind(*name) == ScopeKind::Class => name.text,
                        Expr::Attribute(_, name) if is_dunder(name) => name,
                        _ => continue,
                    };
                    if is_hook(member) && !value.is_constant() {
                        quiet = Quiet::default();
                    }
                }
            }
            _ => {}
        });
        walk_exprs(module, &mut |expr, slot| {
            if slot.usage == Use::Callee && makes_property(expr) {
                quiet = Quiet::default();
            }
        });
        // A quiet property was judged on the hope that operators are quiet.
        quiet.attributes &= quiet.operators
            || self
                .observed
                .changing_members
                .is_disjoint(&self.observed.class_members);
        quiet
    }

    fn only_computes(&self, body: &[Stmt]) -> bool {
        let mut computes = true;
        walk_stmts(body, &mut |stmt| {
            computes &= !matches!(
                stmt.kind,
                StmtKind::Global(_)
                    | StmtKind::Nonlocal(_)
                    | StmtKind::With(_)
                    | StmtKind::AugAssign(..)
            );
            if !matches!(stmt.kind, StmtKind::Raise(..)) {
                stmt.exprs(&mut |expr, slot| computes &= !self.effects_as(expr, slot.usage).writes);
            }
        });
        computes
    }
}
