//! Asks ruff for the errors that CPython finds only after parsing.

use std::cell::Cell;

use ruff_python_ast::visitor::{
    Visitor, walk_comprehension, walk_expr, walk_interpolated_string_element, walk_parameter,
    walk_stmt,
};
use ruff_python_ast::{
    Comprehension, Expr, InterpolatedStringElement, Parameter, PythonVersion, Stmt,
};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::TextRange;

/// Far within CPython's limits on its parser's and its compiler's recursion.
const MAX_DEPTH: usize = 60;
const MAX_TARGETS: usize = 255;

/// Whether ruff finds none, in code too shallow to come near a limit.
///
/// The rules of `global` and `nonlocal` need resolved names, and are left to the caller.
pub fn has_no_errors(module: &[Stmt], text: &str, version: PythonVersion) -> bool {
    let mut checker = Checker {
        rules: SemanticSyntaxChecker::new(),
        scope: Scope::Module,
        depth: 0,
        globals: Vec::new(),
        text,
        version,
        is_doubtful: Cell::new(false),
    };
    checker.visit_body(module);
    !checker.is_doubtful.get()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Module,
    Function {
        is_async: bool,
    },
    /// A class or a comprehension, where `await` and `yield` are best left to CPython.
    Other,
}

struct Checker<'a> {
    rules: SemanticSyntaxChecker,
    scope: Scope,
    depth: usize,
    /// The names in any `global` so far.
    globals: Vec<&'a str>,
    text: &'a str,
    version: PythonVersion,
    is_doubtful: Cell<bool>,
}

impl Checker<'_> {
    fn inside(&mut self, scope: Scope, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, scope);
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.is_doubtful.set(true);
        } else {
            walk(self);
        }
        self.depth -= 1;
        self.scope = outer;
    }

    fn check(&mut self, check: impl FnOnce(&mut SemanticSyntaxChecker, &Self)) {
        let mut rules = std::mem::take(&mut self.rules);
        check(&mut rules, self);
        self.rules = rules;
    }
}

impl<'a> Visitor<'a> for Checker<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        self.check(|rules, this| rules.visit_stmt(stmt, this));
        match stmt {
            Stmt::Global(global) => self
                .globals
                .extend(global.names.iter().map(|name| &name[..])),
            Stmt::Expr(value) if value.value.is_starred_expr() => self.is_doubtful.set(true),
            Stmt::FunctionDef(def) => {
                def.decorator_list
                    .iter()
                    .for_each(|decorator| self.visit_decorator(decorator));
                self.visit_parameters(&def.parameters);
                def.returns
                    .iter()
                    .for_each(|returns| self.visit_annotation(returns));
                let is_async = def.is_async;
                self.inside(Scope::Function { is_async }, |this| {
                    this.visit_body(&def.body)
                });
            }
            Stmt::ClassDef(_) => self.inside(Scope::Other, |this| walk_stmt(this, stmt)),
            _ => self.inside(self.scope, |this| walk_stmt(this, stmt)),
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.check(|rules, this| rules.visit_expr(expr, this));
        let scope = match expr {
            Expr::Tuple(tuple) if tuple.ctx.is_store() && tuple.len() > MAX_TARGETS => {
                return self.is_doubtful.set(true);
            }
            Expr::Lambda(_) | Expr::Generator(_) => Scope::Other,
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => Scope::Other,
            _ => self.scope,
        };
        self.inside(scope, |this| walk_expr(this, expr));
    }

    /// In a class, `__a` may be the same parameter as one that is spelt otherwise.
    fn visit_parameter(&mut self, parameter: &'a Parameter) {
        let name = &parameter.name;
        *self.is_doubtful.get_mut() |= name.starts_with("__") && !name.ends_with("__");
        walk_parameter(self, parameter);
    }

    /// CPython limits how deep the fields of a format go.
    fn visit_interpolated_string_element(&mut self, element: &'a InterpolatedStringElement) {
        let spec = element
            .as_interpolation()
            .and_then(|field| field.format_spec.as_ref());
        let mut fields = spec.iter().flat_map(|spec| spec.elements.interpolations());
        *self.is_doubtful.get_mut() |= fields.any(|field| field.format_spec.is_some());
        walk_interpolated_string_element(self, element);
    }

    fn visit_comprehension(&mut self, clause: &'a Comprehension) {
        *self.is_doubtful.get_mut() |= clause.is_async;
        walk_comprehension(self, clause);
    }
}

#[rustfmt::skip]
impl SemanticSyntaxContext for Checker<'_> {
    fn report_semantic_error(&self, _: SemanticSyntaxError) { self.is_doubtful.set(true) }
    fn python_version(&self) -> PythonVersion { self.version }
    fn source(&self) -> &str { self.text }
    fn in_module_scope(&self) -> bool { self.scope == Scope::Module }
    fn in_function_scope(&self) -> bool { matches!(self.scope, Scope::Function { .. }) }
    fn in_async_context(&self) -> bool { self.scope == Scope::Function { is_async: true } }
    fn in_await_allowed_context(&self) -> bool { self.in_async_context() }
    fn in_yield_allowed_context(&self) -> bool { self.in_function_scope() }
    fn future_annotations_or_stub(&self) -> bool { true }
    fn in_sync_comprehension(&self) -> bool { false }
    fn in_generator_context(&self) -> bool { false }
    fn global(&self, name: &str) -> Option<TextRange> { self.globals.contains(&name).then(TextRange::default) }
    fn in_notebook(&self) -> bool { false }
    // Lowering and the check of bindings see to these.
    fn lazy_import_context(&self) -> Option<LazyImportContext> { None }
    fn in_loop_context(&self) -> bool { true }
    fn has_nonlocal_binding(&self, _: &str) -> bool { true }
    fn is_bound_parameter(&self, _: &str) -> bool { false }
    fn in_class_body_comprehension(&self) -> bool { false }
}
