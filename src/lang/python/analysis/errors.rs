//! What a program learns of itself from the errors that it catches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::doubts::Reach;
use super::reflection::Finder;
use super::{liveness, mismatches, stdlib};
use crate::lang::python::syntax::ast::{
    Block, Def, Expr, Handler, Ident, Name, Param, ParamKind, Stmt, StmtKind, Use, VarId, With,
    walk_exprs, walk_stmts,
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
    /// The variables that receive an error, with the place and the classes of each.
    holders: FxHashMap<VarId, (u32, Vec<Ident>)>,
    /// The uses that show no more of a value than its class.
    passed_over: FxHashSet<*const Expr>,
    /// The holders that have any other use.
    read: Vec<VarId>,
}

impl Errors<'_> {
    pub fn pass_over(&mut self, expr: &Expr) {
        if expr
            .as_name()
            .is_some_and(|name| self.holders.contains_key(&name.id))
        {
            self.passed_over.insert(std::ptr::from_ref(expr));
        }
    }

    pub fn note_use(&mut self, expr: &Expr, usage: Use) {
        let is_read = |name: &Name| {
            self.holders.contains_key(&name.id)
                && !matches!(usage, Use::Test | Use::Store | Use::Delete)
                && !self.passed_over.contains(&std::ptr::from_ref(expr))
        };
        self.read
            .extend(expr.as_name().filter(is_read).map(|name| name.id));
    }
}

/// No rewrite changes what these say.
const STEADY: &str = "AssertionError BrokenPipeError EOFError FileExistsError FileNotFoundError \
    GeneratorExit IOError ImportError KeyboardInterrupt ModuleNotFoundError NotImplementedError \
    OSError PermissionError StopIteration SystemExit";

impl<'a> Finder<'a> {
    /// The builtin classes that stand for what an `except` may catch of Python's own errors.
    fn classes(&self, class: &Expr) -> Vec<Ident> {
        if let Expr::Tuple(items) = class {
            return items.iter().flat_map(|item| self.classes(item)).collect();
        }
        let is_own = |name: Name| self.facts.is_definition(name) && self.classes.contains(&name.id);
        // Behind a star import, a builtin's name is a variable's.
        let builtin = class.as_name().filter(|&name| {
            self.facts.var(name).writes == 0 && stdlib::builtins().always.contains(name.text)
        });
        match (builtin.map(|name| name.text), self.facts.imported(class)) {
            (Some(builtin), _) => vec![builtin],
            (_, Some((_, "FrozenInstanceError"))) => vec!["AttributeError"],
            // Such an error may quote a value, as a `ValueError` does.
            (_, Some((module, _))) if self.facts.stdlib.imports_quietly(module) => {
                vec!["ValueError"]
            }
            _ if class.as_name().is_some_and(is_own) => Vec::new(),
            _ => vec!["Exception"],
        }
    }

    pub(super) fn handler(&mut self, handler: &Handler, body: &'a [Stmt]) {
        let classes = handler
            .class
            .as_ref()
            .map_or(vec!["Exception"], |class| self.classes(class));
        let shown = handler
            .name
            .is_some_and(|name| self.facts.var(name).reads > 0);
        self.catches(&classes, shown, body);
        if let Some(name) = handler.name {
            self.caught.insert(name.id);
            let at = handler.body.first().map_or(self.at, |first| first.at);
            self.errors
                .holders
                .entry(name.id)
                .or_insert((at, Vec::new()))
                .1
                .extend(classes);
            // A loop may have read it already, and so may code that is not in sight.
            let var = self.facts.var(name);
            if var.captured && var.written_remotely || !self.facts.trace.probes.is_empty() {
                self.errors.read.push(name.id);
            }
        }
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
        let takes_all = |param: &Param| param.kind == ParamKind::Star;
        for (index, param) in def
            .params
            .iter()
            .enumerate()
            .filter(|(index, param)| *index > 0 || takes_all(param))
        {
            self.observed.holds_errors |= self.facts.var(param.name).reads > 0;
            if index == 2 || takes_all(param) {
                self.errors
                    .holders
                    .insert(param.name.id, (self.at, vec!["Exception"]));
            } else {
                self.observed.class_receivers.push(param.name.id);
            }
        }
    }

    fn catches(&mut self, classes: &[Ident], shown: bool, body: &'a [Stmt]) {
        self.observed.missing_attributes |= classes.contains(&"AttributeError");
        self.observed.overflows |= (classes.iter()).any(|class| {
            matches!(
                *class,
                "OverflowError" | "ArithmeticError" | "Exception" | "BaseException"
            )
        });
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

    /// The one place that says that the text of these errors may be read.
    pub(super) fn shows_errors(&mut self, classes: &[Ident], cause: Ident) {
        let any = classes.contains(&"Exception") || classes.contains(&"BaseException");
        let catches = |class| any || classes.contains(&class);
        let observed = &mut self.observed;
        observed.messages.any |= classes
            .iter()
            .any(|class| !STEADY.split(' ').any(|steady| steady == *class));
        observed.messages.types |= catches("TypeError");
        observed.messages.attributes |= catches("AttributeError");
        observed.lazy_types |= catches("TypeError") || catches("AttributeError");
        if self.library {
            return;
        }
        self.errors.shows_any |= any;
        observed.class_names |= catches("TypeError") || catches("AttributeError");
        observed.function_names |= classes.contains(&"TypeError");
        observed.signatures |= classes.contains(&"TypeError");
        if catches("AttributeError") {
            self.doubt(Reach::Members, cause);
        }
        if classes.contains(&"NameError") || classes.contains(&"UnboundLocalError") {
            self.doubt(Reach::Names, cause);
        }
    }

    /// Follows the errors to where they may come from, once all handlers are known.
    pub(super) fn trace_errors(&mut self, module: &Block) {
        for id in std::mem::take(&mut self.errors.read) {
            if let Some((at, classes)) = self.errors.holders.remove(&id) {
                self.at = at;
                self.shows_errors(&classes, self.facts.var_by_id(id).text);
            }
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
