//! What a program learns of itself from the errors that it catches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::reflection::Finder;
use super::{liveness, mismatches};
use crate::lang::python::syntax::ast::{
    Block, Def, Expr, Handler, Ident, Slot, Stmt, StmtKind, Use, VarId, With, walk_exprs,
    walk_stmts,
};

/// What the handlers that were seen need of the rest of the program.
#[derive(Default)]
pub(super) struct Errors<'a> {
    /// The message of any error may be shown.
    shows_any: bool,
    /// `getattr` is given a computed name.
    pub looks_up_names: bool,
    /// Code whose `NameError` is caught by name, caught and shown, or only caught.
    awaited: Vec<&'a Stmt>,
    shown: Vec<&'a Stmt>,
    caught: Vec<&'a Stmt>,
    /// The parameters of `__exit__` that receive the error.
    exit_params: Vec<VarId>,
}

impl<'a> Finder<'a> {
    pub(super) fn handler(&mut self, handler: &Handler, body: &'a [Stmt]) {
        let mut classes = Vec::new();
        match &handler.class {
            Some(class) => class.walk(Slot::VALUE, &mut |part, _| match part.as_name() {
                _ if self.name_of(part) == Some("FrozenInstanceError") => {
                    classes.push("AttributeError")
                }
                Some(name) if name.id == VarId::BUILTIN => classes.push(name.text),
                Some(name) => {
                    // A variable may hold any class.
                    let var = self.facts.var(name);
                    if var.writes > 0 && var.origin.is_none() && !self.facts.is_definition(name) {
                        classes.push("Exception");
                    }
                }
                None => {}
            }),
            None => classes.push("Exception"),
        }
        self.caught.extend(handler.name.map(|name| name.id));
        let shown = handler
            .name
            .is_some_and(|name| self.facts.var(name).reads > 0);
        self.catches(&classes, shown, body);
    }

    /// `with suppress(NameError)` is a handler too.
    pub(super) fn managers(&mut self, with: &'a With) {
        let args = with.items.iter().filter_map(|item| item.0.as_call());
        let classes: Vec<Ident> = args
            .flat_map(|(_, args)| args)
            .filter_map(Expr::as_builtin)
            .collect();
        self.catches(&classes, false, &with.body);
    }

    pub(super) fn exit_method(&mut self, def: &Def) {
        let params = def.params.iter().skip(1).map(|param| param.name);
        let read = params.filter(|&name| self.facts.var(name).reads > 0);
        self.errors.exit_params.extend(read.map(|name| name.id));
    }

    fn catches(&mut self, classes: &[Ident], shown: bool, body: &'a [Stmt]) {
        if shown {
            self.shows_errors(classes);
        }
        self.observed.missing_attributes |= classes.contains(&"AttributeError");
        let by_name = classes.contains(&"NameError") || classes.contains(&"UnboundLocalError");
        if !by_name && !classes.iter().any(|class| class.ends_with("Exception")) {
            return;
        }
        match (by_name, shown) {
            (true, _) => self.errors.awaited.extend(body),
            (_, true) => self.errors.shown.extend(body),
            _ => self.errors.caught.extend(body),
        }
        walk_exprs(body, &mut |expr, slot| {
            if let Expr::Name(name) = expr
                && slot.usage != Use::Store
            {
                let var = self.facts.var(*name);
                if !var.dominated || by_name && !var.is_param {
                    self.observed.tried.insert(name.id);
                }
            }
        });
    }

    pub(super) fn shows_errors(&mut self, classes: &[Ident]) {
        if self.library {
            return;
        }
        let any = classes.contains(&"Exception") || classes.contains(&"BaseException");
        let catches = |class| any || classes.contains(&class);
        let observed = &mut self.observed;
        self.errors.shows_any |= any;
        observed.class_names |= catches("TypeError") || catches("AttributeError");
        observed.members |= catches("AttributeError");
        observed.function_names |= classes.contains(&"TypeError");
        observed.signatures |= classes.contains(&"TypeError");
        observed.variables |=
            classes.contains(&"NameError") || classes.contains(&"UnboundLocalError");
    }

    /// Follows the errors to where they may come from, once all handlers are known.
    pub(super) fn trace_errors(&mut self, module: &Block) {
        let exit_params = &self.errors.exit_params;
        self.observed.holds_errors |= !exit_params.is_empty();
        if exit_params
            .iter()
            .any(|id| self.observed.escaping.contains(id))
        {
            self.shows_errors(&["Exception"]);
        }
        let Self {
            observed,
            errors,
            facts,
            ..
        } = self;
        if errors.shows_any {
            observed.in_messages = mismatches::find(module, facts, errors.looks_up_names);
        }
        if errors.awaited.is_empty() && errors.shown.is_empty() && errors.caught.is_empty() {
            return;
        }
        let definitions = Definitions::of(module);
        let unbound = liveness::read_before_binding(module, facts);
        for id in definitions.reached_from(&errors.awaited) {
            let var = facts.var_by_id(id);
            let is_early = var.dominated && var.binding == Some(var.first);
            observed.tried.extend((!is_early).then_some(id));
        }
        let shown = definitions.reached_from(&errors.shown);
        observed.tried.extend(shown.intersection(&unbound));
        let caught = definitions.reached_from(&errors.caught);
        observed.unbound.extend(caught.intersection(&unbound));
    }
}

/// The program's functions and classes, by their names.
struct Definitions<'a>(FxHashMap<Ident, Vec<&'a Stmt>>);

impl<'a> Definitions<'a> {
    fn of(module: &'a [Stmt]) -> Self {
        let mut by_name: FxHashMap<Ident, Vec<&Stmt>> = FxHashMap::default();
        walk_stmts(module, &mut |stmt| {
            if matches!(stmt.kind, StmtKind::Def(_) | StmtKind::Class(_)) {
                stmt.binds(&mut |name| by_name.entry(name.text).or_default().push(stmt));
            }
        });
        Self(by_name)
    }

    /// The variables of the code, and of the definitions that it names, and so on.
    fn reached_from(&self, code: &[&'a Stmt]) -> FxHashSet<VarId> {
        let (mut pending, mut named) = (code.to_vec(), FxHashSet::default());
        let mut variables = FxHashSet::default();
        while let Some(stmt) = pending.pop() {
            walk_exprs(std::slice::from_ref(stmt), &mut |expr, _| {
                let text = match expr {
                    Expr::Name(name) if name.id != VarId::BUILTIN => {
                        variables.insert(name.id);
                        name.text
                    }
                    Expr::Attribute(_, name) => name,
                    _ => return,
                };
                if named.insert(text) {
                    pending.extend(self.0.get(text).into_iter().flatten());
                }
            });
        }
        variables
    }
}
