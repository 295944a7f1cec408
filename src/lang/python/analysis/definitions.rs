//! Decides which functions, parameters and classes must keep their names.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Facts;
use super::exposure::Exposure;
use super::observed::is_dunder;
use super::trace::{ScopeId, ScopeKind};
use crate::core::shrink::Options;
use crate::lang::python::syntax::ast::{
    Block, Class, Def, Expr, Ident, Keyword, Name, Param, ParamKind, Slot, Stmt, StmtKind, VarId,
    intern, walk_exprs, walk_stmts,
};

pub(super) fn mark(exposure: &mut Exposure, module: &Block, facts: &Facts, options: &Options) {
    let mut definitions = Definitions {
        exposure,
        facts,
        options,
        calls: &Calls::of(module, facts),
        plain_classes: FxHashMap::default(),
    };
    walk_stmts(module, &mut |stmt| definitions.stmt(stmt));
}

/// The keywords that calls pass, by callee. `None` is any callee that is not a plain function.
#[derive(Default)]
struct Calls {
    labels: FxHashSet<(Option<VarId>, Ident)>,
    /// Callees that are passed `**` of a mapping with any keys.
    spread: FxHashSet<Option<VarId>>,
    /// Callees that are passed on the `**` parameter of their caller.
    forwarded: FxHashSet<Option<VarId>>,
    every_label: FxHashSet<Ident>,
}

impl Calls {
    fn of(module: &Block, facts: &Facts) -> Self {
        let mut functions = FxHashSet::default();
        let mut collectors = FxHashSet::default();
        let mut passed: Vec<(Option<&Expr>, &Keyword)> = Vec::new();
        let mut arguments = Vec::new();
        let mut collect = |params: &[Param]| {
            collectors.extend(
                params
                    .iter()
                    .filter(|param| param.kind == ParamKind::DoubleStar)
                    .map(|param| param.name.id),
            );
        };
        walk_stmts(module, &mut |stmt| {
            match &stmt.kind {
                StmtKind::Def(def) => {
                    collect(&def.params);
                    functions.extend(is_plain_function(def, facts).then_some(def.name.id));
                }
                StmtKind::Class(class) => {
                    passed.extend(class.keywords.iter().map(|keyword| (None, keyword)))
                }
                _ => {}
            }
            stmt.exprs(&mut |expr, slot| {
                expr.walk(slot, &mut |inner, _| match inner {
                    Expr::Call(callee, args, keywords) => {
                        arguments.extend(args);
                        passed.extend(keywords.iter().map(|keyword| (Some(&**callee), keyword)))
                    }
                    Expr::Lambda(params, _) => collect(params),
                    _ => {}
                });
            });
        });
        let mut calls = Self::default();
        if facts.observed.foreign {
            calls.pass_mappings(&arguments, &passed);
        }
        for (callee, keyword) in passed {
            // `dict` keeps its keywords, and what passes them on later uses `**`.
            if callee.is_some_and(|callee| {
                callee.as_builtin().is_some()
                    || matches!(callee, Expr::Attribute(text, _) if text.is_literal())
            }) {
                continue;
            }
            let callee = callee
                .and_then(Expr::as_name)
                .map(|name| name.id)
                .filter(|id| functions.contains(id));
            let is_untouched = |name: Name| {
                collectors.contains(&name.id)
                    && facts.var(name).reads == 1
                    && facts.var(name).writes == 1
            };
            match keyword.name {
                Some(label) => {
                    calls.labels.insert((callee, label));
                    calls.every_label.insert(label);
                }
                None if keyword.value.as_name().is_some_and(is_untouched) => {
                    _ = calls.forwarded.insert(callee)
                }
                None => _ = calls.spread.insert(callee),
            }
        }
        calls
    }

    /// Foreign code may call what it is given with a mapping that it is given, as `Thread` does.
    fn pass_mappings(&mut self, arguments: &[&Expr], passed: &[(Option<&Expr>, &Keyword)]) {
        let is_mapping = |keyword: &Keyword| matches!(keyword.name, Some("kwargs" | "kwds"));
        if passed.iter().any(|(_, keyword)| is_mapping(keyword)) {
            self.spread.insert(None);
        }
        for argument in arguments {
            if let Expr::Dict(entries) = argument {
                let keys = entries
                    .iter()
                    .filter_map(|(key, _)| key.as_ref()?.as_string());
                self.labels.extend(keys.map(|key| (None, intern(&key))));
            }
        }
    }

    fn may_pass(&self, callee: Option<VarId>, label: Ident) -> bool {
        self.spread.contains(&callee)
            || self.labels.contains(&(callee, label))
            || self.forwarded.contains(&callee)
                && (self.every_label.contains(label) || !self.spread.is_empty())
    }
}

fn is_plain_function(def: &Def, facts: &Facts) -> bool {
    def.decorators.is_empty()
        && facts.var(def.name).writes == 1
        && facts.scope_kind(def.name) != ScopeKind::Class
}

/// A generator or a coroutine has the `__name__` of its function.
fn names_its_result(def: &Def) -> bool {
    let mut found = def.is_async;
    walk_exprs(&def.body, &mut |expr, _| {
        found |= matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_))
    });
    found
}

/// What a class inherits from outside the program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ancestry {
    Plain,
    Exception,
    /// Something that may print the name of the class.
    Telling,
}

struct Definitions<'a> {
    exposure: &'a mut Exposure,
    facts: &'a Facts,
    options: &'a Options,
    calls: &'a Calls,
    plain_classes: FxHashMap<VarId, Ancestry>,
}

impl Definitions<'_> {
    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Def(def) => self.def(def),
            StmtKind::Class(class) => self.class(class),
            StmtKind::AnnAssign(Expr::Name(name), ..)
                if self.facts.scope_kind(*name) != ScopeKind::Function =>
            {
                self.exposure.edit(name.id).named |= self.facts.observed.annotated_names
            }
            _ => {}
        }
        stmt.exprs(&mut |expr, _| self.lambdas(expr, false));
    }

    fn lambdas(&mut self, expr: &Expr, is_argument: bool) {
        if let Expr::Lambda(params, _) = expr {
            let handed_out = self.options.library && !is_argument;
            self.params(params, &[None], handed_out, self.facts.observed.signatures);
        }
        let is_call = matches!(expr, Expr::Call(..));
        expr.children(Slot::VALUE, &mut |child, _| self.lambdas(child, is_call));
    }

    /// Pins the parameters that a call through one of `callees` may name.
    fn params(
        &mut self,
        params: &[Param],
        callees: &[Option<VarId>],
        handed_out: bool,
        inspected: bool,
    ) {
        let collects = params
            .iter()
            .any(|param| param.kind == ParamKind::DoubleStar);
        if collects {
            self.exposure.reserved.extend(&self.calls.every_label);
        }
        for param in params {
            let text = param.name.text;
            let has_label = matches!(param.kind, ParamKind::Plain | ParamKind::KeywordOnly);
            let passed = callees
                .iter()
                .any(|&callee| self.calls.may_pass(callee, text));
            let spelt = self.facts.observed.member_words.contains(text);
            let listed = self.facts.observed.annotated_names && param.annotation.is_some();
            self.exposure.edit(param.name.id).pinned |=
                inspected || listed || has_label && (handed_out || passed || spelt);
        }
    }

    fn def(&mut self, def: &Def) {
        let (facts, library) = (self.facts, self.options.library);
        let (observed, var) = (&facts.observed, facts.var(def.name));
        let is_method = facts.scope_kind(def.name) == ScopeKind::Class;
        let is_builtin = |decorator: &Expr| {
            decorator.as_builtin().is_some()
                || matches!(decorator, Expr::Attribute(_, "setter" | "deleter"))
        };
        let decorated = !def.decorators.iter().all(is_builtin);
        let mark = self.exposure.mark(def.name.id);
        let escapes = is_method || decorated || var.reads > var.calls || mark.rebound;
        let exported = library && (escapes || mark.exposed);
        let handed_out = exported || mark.rebound || observed.foreign && escapes && !is_method;
        // A frame shows the name of any function that runs, handed out or not.
        let named = observed.function_names
            && (escapes || observed.frames || names_its_result(def))
            || observed.named.contains(&def.name.id);
        let own = if is_plain_function(def, facts) {
            Some(def.name.id)
        } else {
            None
        };
        let callees = [own, own.filter(|_| !escapes)];
        // Only its own name can be in the message of a failed call.
        let inspected = observed.signatures
            || observed.named.contains(&def.name.id) && observed.catches
            || observed.foreign && decorated;
        self.exposure.edit(def.name.id).named |=
            named || handed_out || observed.signatures && observed.function_names;

        let is_static = def
            .decorators
            .iter()
            .any(|decorator| decorator.as_builtin() == Some("staticmethod"));
        let collects = def
            .params
            .iter()
            .any(|param| param.kind == ParamKind::DoubleStar);
        let has_receiver = is_method
            && !is_static
            && !collects
            && def
                .params
                .first()
                .is_some_and(|first| first.kind == ParamKind::Plain);
        let (receiver, rest) = def.params.split_at(usize::from(has_receiver));
        let is_operator = is_method
            && is_dunder(def.name.text)
            && !matches!(
                def.name.text,
                "__init__" | "__new__" | "__call__" | "__init_subclass__"
            );
        let overrides = is_method
            && (observed.third_party || observed.foreign && self.has_telling_class(var.scope));
        // `dataclasses.replace` passes every field by keyword.
        if def.name.text == "__init__"
            && observed.modules.contains("dataclasses")
            && self.has_telling_class(var.scope)
        {
            for param in rest {
                self.exposure.edit(param.name.id).pinned |=
                    observed.class_members.contains(param.name.text);
            }
        }
        for param in receiver {
            self.exposure.edit(param.name.id).pinned |=
                inspected && !library || self.calls.every_label.contains(param.name.text);
        }
        self.params(
            rest,
            &callees,
            (handed_out || overrides) && !is_operator,
            inspected && (!library || exported),
        );
    }

    fn has_telling_class(&self, scope: ScopeId) -> bool {
        let class = self.facts.trace.scopes[scope].name;
        class.is_none_or(|name| {
            self.plain_classes
                .get(&name.id)
                .is_none_or(|ancestry| *ancestry == Ancestry::Telling)
        })
    }

    fn ancestry(&self, base: &Expr) -> Ancestry {
        let base = if let Expr::Subscript(generic, _) = base {
            generic
        } else {
            base
        };
        match (base.as_builtin(), self.facts.imported(base)) {
            (Some("object" | "list" | "dict" | "str" | "int" | "tuple" | "float"), _)
            | (_, Some(("typing", "Generic" | "Protocol") | ("abc", "ABC"))) => Ancestry::Plain,
            (Some(name), _) if name.ends_with("Error") || name.ends_with("Exception") => {
                Ancestry::Exception
            }
            _ => base
                .as_name()
                .and_then(|name| self.plain_classes.get(&name.id))
                .copied()
                .unwrap_or(Ancestry::Telling),
        }
    }

    fn class(&mut self, class: &Class) {
        let (observed, id) = (&self.facts.observed, class.name.id);
        let mut ancestry = class
            .bases
            .iter()
            .map(|base| self.ancestry(base))
            .max()
            .unwrap_or(Ancestry::Plain);
        if !class.decorators.is_empty() || !class.keywords.is_empty() {
            ancestry = Ancestry::Telling;
        }
        self.plain_classes.insert(id, ancestry);
        let may_show = ancestry == Ancestry::Telling || observed.escaping.contains(&id);
        let mark = self.exposure.edit(id);
        mark.named |= self.options.library
            || mark.rebound
            || observed.class_names
            || observed.foreign
            || observed.named.contains(&id)
            || may_show && !observed.unshown.contains(&id)
            || ancestry == Ancestry::Exception
                && (observed.exception_names || observed.instantiated.contains(&id));
        // Its qualified name holds those of the scopes around it.
        if mark.named {
            let trace = &self.facts.trace;
            for outer in trace
                .outward(self.facts.var(class.name).scope)
                .filter_map(|scope| trace.scopes[scope].name)
            {
                self.exposure.edit(outer.id).named = true;
            }
        }
    }
}
