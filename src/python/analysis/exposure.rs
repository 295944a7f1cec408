//! Decides which variables must keep their names, and which are used by code out of sight.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sight::{is_dunder, is_mangled, words};
use super::trace::{MODULE, ScopeId, ScopeKind};
use super::{Facts, Var, stdlib};
use crate::python::ast::{
    BinOp, Block, Class, Def, Expr, Ident, Keyword, Name, Param, ParamKind, Slot, Stmt, StmtKind,
    Use, VarId, walk_exprs, walk_stmts,
};
use crate::shrink::Options;

#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub pinned: bool,
    pub named: bool,
    pub exposed: bool,
    /// Code out of sight may bind it while the program runs.
    pub rebound: bool,
}

#[derive(Default)]
pub struct Exposure {
    marks: FxHashMap<VarId, Mark>,
    /// A new global could be seen or overwritten.
    pub open_globals: bool,
    /// Names that no variable may be given.
    pub reserved: FxHashSet<Ident>,
}

/// The text that `eval` or `exec` is given, or a text with the same names.
pub fn known_code(code: &Expr) -> Option<String> {
    match code {
        Expr::Binary(text, BinOp::Mul, _) | Expr::Binary(_, BinOp::Mul, text)
            if matches!(**text, Expr::Str(_)) =>
        {
            text.as_string().map(|text| text.repeat(2))
        }
        _ => code.as_string(),
    }
}

fn code_of(call: &Expr) -> Option<&Expr> {
    match call {
        Expr::Call(callee, args, _) if matches!(callee.as_builtin(), Some("eval" | "exec")) => {
            args.first()
        }
        _ => None,
    }
}

fn is_embedded(code: &Expr) -> bool {
    let is_code = |expr: &Expr| matches!(expr, Expr::Code { .. });
    is_code(code)
        || matches!(code, Expr::Binary(left, BinOp::Mul, right) if is_code(left) || is_code(right))
}

/// Whether it is an `eval` of text that has no visible word of the program's own.
pub fn evaluates_data(call: &Expr) -> bool {
    let has_words = |part: &Expr| {
        matches!(part, Expr::FString(_))
            || part
                .as_string()
                .is_some_and(|text| text.contains(char::is_alphabetic))
    };
    matches!(call.as_call(), Some((callee, [code])) if callee.as_builtin() == Some("eval")
        && (matches!(code.as_call(), Some((reader, _)) if reader.as_builtin() == Some("input")) || !code.any(&mut |part| has_words(part))))
}

pub fn runs_unknown_code(call: &Expr) -> bool {
    code_of(call).is_some_and(|code| !is_embedded(code) && known_code(code).is_none())
}

/// Whether a call of a builtin that looks at scopes may see every name around it.
pub fn sees_names(call: &Expr) -> bool {
    let Expr::Call(callee, args, _) = call else {
        return false;
    };
    match callee.as_builtin() {
        Some("eval" | "exec") => {
            runs_unknown_code(call) && matches!(args[..], [_] | [_, Expr::None, ..])
        }
        Some("vars" | "dir") => args.is_empty(),
        Some("globals") => false,
        _ => true,
    }
}

impl Exposure {
    pub fn mark(&self, id: VarId) -> Mark {
        self.marks.get(&id).copied().unwrap_or_default()
    }

    fn edit(&mut self, id: VarId) -> &mut Mark {
        self.marks.entry(id).or_default()
    }

    fn surrender(&mut self, id: VarId) {
        let mark = self.edit(id);
        (mark.exposed, mark.rebound) = (true, true);
    }

    pub(super) fn of(module: &Block, facts: &Facts, options: &Options) -> Self {
        let mut exposure = Self::default();
        exposure.variables(module, facts, options);
        exposure.class_fallbacks(facts);
        let calls = Calls::of(module, facts);
        let mut definitions = Definitions {
            exposure: &mut exposure,
            facts,
            options,
            calls: &calls,
            plain_classes: FxHashMap::default(),
        };
        walk_stmts(module, &mut |stmt| definitions.stmt(stmt));
        exposure
    }

    fn variables(&mut self, module: &Block, facts: &Facts, options: &Options) {
        let (sight, trace) = (&facts.sight, &facts.trace);
        let mut open_scopes: FxHashSet<ScopeId> = FxHashSet::default();
        let mut spelt: FxHashSet<Ident> = FxHashSet::default();
        self.open_globals = sight.globals || sight.variables;
        for (scope, call) in &trace.probes {
            let callee = if let Expr::Call(callee, ..) = call {
                callee.as_builtin()
            } else {
                None
            };
            if sees_names(call) {
                let functions = trace.outward(*scope).filter(|&outer| outer != MODULE);
                open_scopes.extend(functions);
                self.open_globals |= trace.scopes[*scope].host == MODULE || code_of(call).is_some();
            }
            self.open_globals |= callee == Some("globals");
            spelt.extend(
                code_of(call)
                    .and_then(known_code)
                    .iter()
                    .flat_map(|code| words(code).collect::<Vec<_>>()),
            );
        }
        let imports = module.iter().take_while(|stmt| is_preamble(stmt));
        let leading_stars = imports
            .filter(|stmt| matches!(stmt.kind, StmtKind::ImportStar(_)))
            .count();
        let stars_lead = leading_stars == facts.stars.len();
        self.open_globals |= !stars_lead
            && facts
                .stars
                .iter()
                .any(|star| stdlib::module(star).is_none());
        let mut postponed = false;
        walk_stmts(module, &mut |stmt| match &stmt.kind {
            StmtKind::Def(def) => spelt.extend(def.type_params.iter().map(|param| param.name)),
            StmtKind::Class(class) => {
                spelt.extend(class.type_params.iter().map(|param| param.name))
            }
            StmtKind::TypeAlias(name, params, _) => {
                spelt.extend(params.iter().map(|param| param.name).chain([name.text]))
            }
            StmtKind::ImportFrom("__future__", aliases) => {
                postponed |= aliases.iter().any(|alias| alias.path == "annotations")
            }
            _ => {}
        });
        walk_exprs(module, &mut |expr, slot| match expr {
            // Such annotations are kept as text, and looked up by name.
            Expr::Name(name) if slot.usage == Use::Fixed && postponed => {
                self.edit(name.id).pinned = true
            }
            Expr::Str(_) if slot.usage == Use::Fixed && sight.annotations => {
                spelt.extend(words(&expr.as_string().unwrap_or_default()));
            }
            _ => {}
        });
        for (id, var) in facts.vars() {
            let global = var.scope == MODULE;
            let falls_back =
                stdlib::builtins().may_export(var.text) || facts.may_be_starred(var.text);
            let overwritten =
                facts.may_be_starred(var.text) && (!stars_lead || var.origin.is_some());
            if sight.variables
                || open_scopes.contains(&var.scope)
                || spelt.contains(var.text)
                || global && (self.open_globals || overwritten)
            {
                self.surrender(id);
            }
            self.edit(id).exposed |= sight.tried.contains(&id)
                || var.text.starts_with("__") && (global || var.captured)
                || global
                    && (options.library
                        || options.entry_points.iter().any(|entry| entry == var.text))
                || global && (falls_back && !is_bound_in_time(var, facts) || is_mangled(var.text));
        }
        let stars = facts.stars.iter().filter_map(|star| stdlib::module(star));
        self.reserved = stars
            .flat_map(|star| star.always.iter().copied())
            .chain(spelt)
            .collect();
    }

    /// A class body reads a global for any name of its own that it has not bound yet.
    fn class_fallbacks(&mut self, facts: &Facts) {
        let in_class = |var: &Var| facts.trace.scopes[var.scope].kind == ScopeKind::Class;
        let early = facts
            .vars()
            .filter(|(_, var)| in_class(var) && var.reads > 0 && !var.dominated);
        let early: FxHashSet<Ident> = early.map(|(_, var)| var.text).collect();
        for (id, _) in facts.vars().filter(|(_, var)| early.contains(var.text)) {
            self.edit(id).exposed = true;
        }
    }
}

/// A docstring or an import.
pub fn is_preamble(stmt: &Stmt) -> bool {
    use StmtKind::{Import, ImportFrom, ImportStar};
    matches!(
        stmt.kind,
        StmtKind::Expr(Expr::Str(_)) | Import(_) | ImportFrom(..) | ImportStar(_)
    )
}

/// Whether no read of a global can come before its binding, and find a builtin.
fn is_bound_in_time(var: &Var, facts: &Facts) -> bool {
    let trace = &facts.trace;
    var.dominated
        && var.binding.is_some_and(|binding| {
            let mut earlier = trace.occurrences[var.first..binding].iter();
            earlier.all(|found| {
                trace.scopes[found.scope].frame != MODULE
                    || !found.access.reads()
                    || found.name.id == VarId::BUILTIN
            }) && trace.occurrences[var.first..binding].iter().all(|found| {
                trace.scopes[found.scope].kind != ScopeKind::Generator
                    && trace.scopes[found.scope].kind != ScopeKind::Lambda
            })
        })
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
                    Expr::Call(callee, _, keywords) => {
                        passed.extend(keywords.iter().map(|keyword| (Some(&**callee), keyword)))
                    }
                    Expr::Lambda(params, _) => collect(params),
                    _ => {}
                });
            });
        });
        let mut calls = Self::default();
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
            _ => {}
        }
        stmt.exprs(&mut |expr, _| self.lambdas(expr, false));
    }

    fn lambdas(&mut self, expr: &Expr, is_argument: bool) {
        if let Expr::Lambda(params, _) = expr {
            let handed_out = self.options.library && !is_argument;
            self.params(params, &[None], handed_out, self.facts.sight.signatures);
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
            let spelt = self.facts.sight.member_words.contains(text);
            self.exposure.edit(param.name.id).pinned |=
                inspected || has_label && (handed_out || passed || spelt);
        }
    }

    fn def(&mut self, def: &Def) {
        let (facts, library) = (self.facts, self.options.library);
        let (sight, var) = (&facts.sight, facts.var(def.name));
        let is_method = facts.scope_kind(def.name) == ScopeKind::Class;
        let is_builtin = |decorator: &Expr| {
            decorator.as_builtin().is_some()
                || matches!(decorator, Expr::Attribute(_, "setter" | "deleter"))
        };
        let decorated = !def.decorators.iter().all(is_builtin);
        let mark = self.exposure.mark(def.name.id);
        let escapes = is_method || decorated || var.reads > var.calls || mark.rebound;
        let exported = library && (escapes || mark.exposed);
        let handed_out = exported || mark.rebound || sight.foreign && escapes && !is_method;
        // A frame shows the name of any function that runs, handed out or not.
        let named =
            sight.function_names && (escapes || sight.frames) || sight.named.contains(&def.name.id);
        let own = if is_plain_function(def, facts) {
            Some(def.name.id)
        } else {
            None
        };
        let callees = [own, own.filter(|_| !escapes)];
        // Only its own name can be in the message of a failed call.
        let inspected = sight.signatures
            || sight.named.contains(&def.name.id) && sight.catches
            || sight.foreign && decorated;
        self.exposure.edit(def.name.id).named |=
            named || handed_out || sight.signatures && sight.function_names;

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
        let overrides =
            is_method && (sight.third_party || sight.foreign && self.has_telling_class(var.scope));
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
        let (sight, id) = (&self.facts.sight, class.name.id);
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
        let mark = self.exposure.edit(id);
        mark.named |= self.options.library
            || mark.rebound
            || sight.class_names
            || sight.foreign
            || sight.named.contains(&id)
            || sight.escaping.contains(&id)
            || ancestry == Ancestry::Telling
            || ancestry == Ancestry::Exception
                && (sight.exception_names || sight.instantiated.contains(&id));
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
