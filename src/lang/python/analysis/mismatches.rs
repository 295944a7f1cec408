//! Finds the functions that may be called with the wrong arguments.
//!
//! The error of such a call names the function and its parameters.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Facts;
use super::trace::{ScopeId, ScopeKind};
use crate::lang::python::syntax::ast::{
    Block, Class, Def, Expr, Ident, Keyword, Name, Param, ParamKind, StmtKind, Use, VarId,
    walk_exprs, walk_stmts,
};

#[derive(Clone, Copy)]
struct Function<'a> {
    /// A lambda has none.
    name: Option<Name>,
    params: &'a [Param],
    /// Python passes the first argument.
    is_bound: bool,
}

impl Function<'_> {
    fn surely_takes(&self, args: &[Expr], keywords: &[Keyword]) -> bool {
        let has = |kind| self.params.iter().any(|param| param.kind == kind);
        let given = args.len() + usize::from(self.is_bound);
        let by_position = self
            .params
            .iter()
            .filter(|param| param.kind <= ParamKind::Plain);
        let positions = by_position.count();
        let rest = &self.params[given.min(positions)..];
        let is_for = |keyword: &Keyword, param: &Param| keyword.name == Some(param.name.text);
        let is_filled = |param: &Param| {
            param.default.is_some()
                || matches!(param.kind, ParamKind::Star | ParamKind::DoubleStar)
                || keywords.iter().any(|keyword| is_for(keyword, param))
        };
        let is_wanted = |keyword: &Keyword| {
            has(ParamKind::DoubleStar) || rest.iter().any(|param| is_for(keyword, param))
        };
        let is_spread = args.iter().any(Expr::is_starred);
        let takes_any = has(ParamKind::Star) && positions <= usize::from(self.is_bound);
        (!is_spread || takes_any)
            && (given <= positions || has(ParamKind::Star))
            && rest.iter().all(is_filled)
            && keywords.iter().all(is_wanted)
    }
}

#[derive(Default)]
struct Functions<'a> {
    by_variable: FxHashMap<VarId, Vec<Function<'a>>>,
    methods: FxHashMap<Ident, Vec<Function<'a>>>,
    /// Those that are used as values, so that a call of anything may reach them.
    loose: Vec<Function<'a>>,
}

impl<'a> Functions<'a> {
    fn of(module: &'a Block, facts: &Facts, computed_names: bool) -> Self {
        let mut functions = Self::default();
        let mut values = FxHashSet::default();
        walk_exprs(module, &mut |expr, slot| match expr {
            Expr::Attribute(_, name) if slot.usage != Use::Callee => _ = values.insert(*name),
            Expr::Lambda(params, _) => functions.loose.push(lambda(params)),
            _ => {}
        });
        walk_stmts(module, &mut |stmt| match &stmt.kind {
            StmtKind::Def(def) => {
                let (function, var) = (function(def, facts), facts.var(def.name));
                let is_loose = if facts.scope_kind(def.name) == ScopeKind::Class {
                    functions
                        .methods
                        .entry(var.text)
                        .or_default()
                        .push(function);
                    values.contains(var.text) || computed_names
                } else {
                    functions.bind(def.name, [function]);
                    var.reads > var.calls
                };
                let is_wrapped = def.decorators.iter().any(|by| by.as_builtin().is_none());
                functions
                    .loose
                    .extend((is_loose || is_wrapped).then_some(function));
            }
            StmtKind::Class(class) => {
                let constructors = functions.constructors(class, facts);
                functions.bind(class.name, constructors);
            }
            _ => {
                if let Some((name, Expr::Lambda(params, _))) = stmt.as_definition() {
                    functions.bind(name, [lambda(params)]);
                }
            }
        });
        functions
    }

    fn bind(&mut self, name: Name, functions: impl IntoIterator<Item = Function<'a>>) {
        self.by_variable
            .entry(name.id)
            .or_default()
            .extend(functions);
    }

    fn constructors(&self, class: &'a Class, facts: &Facts) -> Vec<Function<'a>> {
        let own = class.body.iter().find_map(|stmt| match &stmt.kind {
            StmtKind::Def(def) if def.name.text == "__init__" => Some(function(def, facts)),
            _ => None,
        });
        let bases = class.bases.iter().filter_map(Expr::as_name);
        let inherited = bases.filter_map(|base| self.by_variable.get(&base.id)?.first().copied());
        own.into_iter().chain(inherited).take(1).collect()
    }
}

fn lambda(params: &[Param]) -> Function<'_> {
    Function {
        name: None,
        params,
        is_bound: false,
    }
}

fn function<'a>(def: &'a Def, facts: &Facts) -> Function<'a> {
    let is_static = |decorator: &Expr| decorator.as_builtin() == Some("staticmethod");
    Function {
        name: Some(def.name),
        params: &def.params,
        is_bound: facts.scope_kind(def.name) == ScopeKind::Class
            && !def.decorators.iter().any(is_static),
    }
}

/// The variables whose names the message of a failed call may hold.
///
/// With `computed_names`, the program may look up any method.
pub(super) fn find(module: &Block, facts: &Facts, computed_names: bool) -> FxHashSet<VarId> {
    let mut functions = Functions::of(module, facts, computed_names);
    let mut at_risk: Vec<Function> = Vec::new();
    let mut calls_blindly = false;
    walk_exprs(module, &mut |expr, _| {
        let Expr::Call(callee, args, keywords) = expr else {
            return;
        };
        if callee.as_builtin().is_some() || facts.imported(callee).is_some() {
            return;
        }
        let candidates = match &**callee {
            Expr::Name(name) => functions.by_variable.get(&name.id),
            Expr::Attribute(_, "format") => return,
            // `Base.method(self)` passes its object by itself.
            Expr::Attribute(object, name)
                if object
                    .as_name()
                    .is_some_and(|name| facts.is_definition(name)) =>
            {
                let takes = |method: &Function| {
                    let unbound = Function {
                        is_bound: false,
                        ..*method
                    };
                    unbound.surely_takes(args, keywords)
                };
                let methods = functions.methods.get(name);
                if methods.is_some_and(|methods| methods.iter().any(takes)) {
                    return;
                }
                methods
            }
            Expr::Attribute(_, name) => functions.methods.get(name),
            _ => None,
        };
        match candidates {
            Some(known) if known.iter().any(|one| one.surely_takes(args, keywords)) => {}
            Some(known) => at_risk.extend(known),
            None => {
                let is_own = match &**callee {
                    Expr::Name(name) => facts.var(*name).writes > 0,
                    other => !matches!(other, Expr::Attribute(..)),
                };
                if is_own {
                    let misfits = |one: &mut Function| !one.surely_takes(args, keywords);
                    at_risk.extend(functions.loose.extract_if(.., misfits));
                }
                calls_blindly |= args.iter().any(Expr::is_starred)
                    || keywords.iter().any(|keyword| keyword.name.is_none())
            }
        }
    });
    at_risk.extend(functions.loose.iter().filter(|_| calls_blindly));
    let mut shown = FxHashSet::default();
    for function in at_risk {
        let params = function.params.iter().map(|param| param.name);
        let required = function.params.iter().skip(usize::from(function.is_bound));
        let required = required.filter(|param| {
            param.default.is_none()
                && !matches!(param.kind, ParamKind::Star | ParamKind::DoubleStar)
        });
        shown.extend(required.map(|param| param.name.id));
        shown.extend(function.name.map(|name| name.id));
        // The message has its qualified name.
        let inside: Option<ScopeId> = params
            .chain(function.name)
            .map(|name| facts.var(name).scope)
            .next();
        let around = inside
            .into_iter()
            .flat_map(|scope| facts.trace.outward(scope));
        shown.extend(
            around
                .filter_map(|scope| facts.trace.scopes[scope].name)
                .map(|name| name.id),
        );
    }
    shown
}
