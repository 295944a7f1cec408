//! Decides which variables must keep their names, and which are used by code out of sight.

use rustc_hash::{FxHashMap, FxHashSet};

use super::observed::{is_mangled, words};
use super::trace::{MODULE, ScopeId, ScopeKind};
use super::{Facts, Var, definitions, stdlib};
use crate::core::shrink::Options;
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::{
    BinOp, Block, Expr, Ident, Stmt, StmtKind, Use, VarId, walk_exprs, walk_stmts,
};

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
    pub spelt: FxHashSet<Ident>,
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

pub fn is_embedded(code: &Expr) -> bool {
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

    pub(super) fn edit(&mut self, id: VarId) -> &mut Mark {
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
        definitions::mark(&mut exposure, module, facts, options);
        exposure
    }

    fn variables(&mut self, module: &Block, facts: &Facts, options: &Options) {
        let (observed, trace) = (&facts.observed, &facts.trace);
        let mut open_scopes: FxHashSet<ScopeId> = FxHashSet::default();
        let mut spelt: FxHashSet<Ident> = FxHashSet::default();
        self.open_globals = observed.globals || observed.variables;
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
                .any(|star| facts.stdlib.module(star).is_none());
        spelt.extend(crate::lang::python::micro::reserved_names(module));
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
        let is_deferred = facts.stdlib.version >= Version(14)
            && (observed.annotations || observed.signatures || observed.foreign);
        walk_stmts(module, &mut |stmt| {
            let is_lazy = match &stmt.kind {
                StmtKind::TypeAlias(..) | StmtKind::Class(_) => true,
                StmtKind::Def(def) => is_deferred || !def.type_params.is_empty(),
                StmtKind::AnnAssign(..) => is_deferred,
                _ => false,
            };
            // Bounds, the values of aliases and, from 3.14, annotations are evaluated when they are read.
            stmt.exprs(&mut |expr, slot| {
                if is_lazy && slot.usage == Use::Fixed {
                    expr.walk(slot, &mut |part, _| {
                        let name = part.as_name().filter(|name| name.id != VarId::BUILTIN);
                        name.into_iter()
                            .for_each(|name| self.edit(name.id).exposed = true);
                    });
                }
            });
        });
        walk_exprs(module, &mut |expr, slot| match expr {
            // Such annotations are kept as text, and looked up by name.
            Expr::Name(name) if slot.usage == Use::Fixed && postponed => {
                self.edit(name.id).pinned = true
            }
            // Its text is kept, with every name and attribute in it.
            Expr::Template(written, _) => spelt.extend(words(written)),
            Expr::Str(_) if slot.usage == Use::Fixed => {
                let text = expr.as_string().unwrap_or_default();
                // A dataclass looks these up among the globals.
                let is_marker = |word| matches!(word, "ClassVar" | "InitVar" | "KW_ONLY");
                if observed.annotations || words(&text).any(is_marker) {
                    spelt.extend(words(&text));
                }
            }
            _ => {}
        });
        for (id, var) in facts.vars() {
            let global = var.scope == MODULE;
            let falls_back =
                stdlib::builtins().may_export(var.text) || facts.may_be_starred(var.text);
            let overwritten =
                facts.may_be_starred(var.text) && (!stars_lead || var.origin.is_some());
            if observed.variables
                || open_scopes.contains(&var.scope)
                || spelt.contains(var.text)
                || global && (self.open_globals || overwritten)
            {
                self.surrender(id);
            }
            self.edit(id).named |= observed.in_messages.contains(&id);
            self.edit(id).exposed |= observed.tried.contains(&id)
                || var.text.starts_with("__") && (global || var.captured)
                || global
                    && (options.exports_everything()
                        || options.entry_points.iter().any(|entry| entry == var.text))
                || global && (falls_back && !is_bound_in_time(var, facts) || is_mangled(var.text));
        }
        let stars = facts
            .stars
            .iter()
            .filter_map(|star| facts.stdlib.module(star));
        self.reserved = stars
            .flat_map(|star| star.always.iter().copied())
            .chain(spelt.iter().copied())
            .collect();
        self.spelt = spelt;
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
