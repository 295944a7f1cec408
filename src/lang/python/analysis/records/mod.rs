//! Finds the dataclasses, named tuples and enums whose names and fields nothing can show.
//!
//! Such a record tells them through `repr` and its like, so its instances are followed through
//! variables, attributes, calls and builtin containers. Whatever is not understood lets them loose.

mod calls;
mod cells;
mod flow;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

use super::observed::{Observed, is_dunder};
use super::trace::ScopeKind;
use super::{Facts, stdlib};
use crate::core::shrink::Options;
use crate::lang::python::syntax::ast::{
    Block, Class, Def, Expr, Ident, Keyword, Name, ParamKind, Stmt, StmtKind, VarId, walk_exprs,
    walk_stmts,
};
use cells::{Cell, Cells, LOOSE, PARTS};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Dataclass,
    Tuple,
    Enum,
    /// It has no base and no decorator.
    Plain,
    Other,
}

struct Shape<'a> {
    class: &'a Class,
    kind: Kind,
    instances: Cell,
    /// The class itself, which is loose once anything may call it or its methods.
    itself: Cell,
    fields: Vec<Name>,
}

impl<'a> Shape<'a> {
    fn is_record(&self) -> bool {
        matches!(self.kind, Kind::Dataclass | Kind::Tuple | Kind::Enum)
    }

    fn methods(&self) -> impl Iterator<Item = &'a Def> + use<'a> {
        self.class.body.iter().filter_map(|stmt| match &stmt.kind {
            StmtKind::Def(def) => Some(&**def),
            _ => None,
        })
    }

    fn method(&self, name: &str) -> Option<&'a Def> {
        self.methods().find(|def| def.name.text == name)
    }
}

struct Flow<'a> {
    facts: &'a Facts,
    observed: &'a Observed,
    cells: Cells,
    variables: FxHashMap<VarId, Cell>,
    /// Attributes go by their names, whatever they belong to.
    attributes: FxHashMap<Ident, Cell>,
    results: FxHashMap<*const Def, Cell>,
    shapes: Vec<Shape<'a>>,
    /// The shape that a class's name, or the `cls` of its class method, stands for.
    classes: FxHashMap<VarId, usize>,
    /// The functions and methods whose every call is in sight.
    functions: FxHashMap<VarId, &'a Def>,
    methods: FxHashMap<Ident, Vec<&'a Def>>,
    /// What the function at hand returns and yields.
    result: Cell,
    /// Values that are turned into text by `str`, and those whose `name` is read.
    printed: Vec<Cell>,
    asked_for_name: Vec<Cell>,
    /// The second parameters of comparison methods, which may hold any record unseen.
    compared: FxHashSet<VarId>,
    /// A caught error is read, which may hold a missing key or item.
    reads_errors: bool,
    /// Something was met that may reach any class.
    is_lost: bool,
}

/// The records that are never shown, and the parameters of class methods that stand for them.
pub(super) fn unshown(module: &Block, facts: &Facts, options: &Options) -> FxHashSet<VarId> {
    let observed = &facts.observed;
    let is_open = options.library
        || !options.entry_points.is_empty()
        || facts.reflective
        || observed.foreign
        || observed.members
        || observed.variables
        || observed.globals
        || observed.annotations
        || observed.docstrings
        || observed.class_names
        || observed.metaclasses
        // A descriptor is handed the instance.
        || ["__get__", "__set__"].iter().any(|name| observed.class_members.contains(name));
    let has_records = ["dataclasses", "enum", "typing"]
        .iter()
        .any(|name| observed.modules.contains(name));
    if is_open || !has_records {
        return FxHashSet::default();
    }
    let mut flow = Flow::new(module, facts);
    if !flow.shapes.iter().any(Shape::is_record) {
        return FxHashSet::default();
    }
    flow.block(module);
    while flow.settle() {}
    let Flow {
        classes,
        shapes,
        mut cells,
        is_lost,
        ..
    } = flow;
    let mut is_unshown =
        |shape: &Shape| !is_lost && shape.is_record() && !cells.same(shape.instances, LOOSE);
    classes
        .into_iter()
        .filter_map(|(id, index)| is_unshown(&shapes[index]).then_some(id))
        .collect()
}

impl<'a> Flow<'a> {
    fn new(module: &'a Block, facts: &'a Facts) -> Self {
        let mut flow = Self {
            facts,
            observed: &facts.observed,
            cells: Cells::new(),
            variables: FxHashMap::default(),
            attributes: FxHashMap::default(),
            results: FxHashMap::default(),
            shapes: Vec::new(),
            classes: FxHashMap::default(),
            functions: FxHashMap::default(),
            methods: FxHashMap::default(),
            result: LOOSE,
            printed: Vec::new(),
            asked_for_name: Vec::new(),
            compared: FxHashSet::default(),
            reads_errors: facts.observed.holds_errors || facts.observed.handled_errors,
            is_lost: false,
        };
        walk_stmts(module, &mut |stmt| match &stmt.kind {
            StmtKind::Class(class) => flow.declare(class),
            StmtKind::Def(def) => {
                let var = facts.var(def.name);
                let is_plain = !def.is_async && var.writes == 1;
                if facts.scope_kind(def.name) != ScopeKind::Class {
                    let is_known = is_plain && def.decorators.is_empty() && var.reads == var.calls;
                    flow.functions
                        .extend(is_known.then_some((def.name.id, &**def)));
                } else if is_plain
                    && var.reads == 0
                    && matches!(role(def), Role::Method | Role::OfClass | Role::Static)
                {
                    flow.methods.entry(var.text).or_default().push(def);
                }
            }
            StmtKind::Try(_) => {
                stmt.binds(&mut |name| flow.reads_errors |= facts.var(*name).reads > 0)
            }
            _ => {}
        });
        // A name must mean one of these methods wherever it stands.
        let mut bindings: FxHashMap<Ident, usize> = FxHashMap::default();
        for (_, var) in facts.vars() {
            if facts.trace.scopes[var.scope].kind == ScopeKind::Class {
                *bindings.entry(var.text).or_default() += 1;
            }
        }
        let mut methods = std::mem::take(&mut flow.methods);
        methods.retain(|name, defs| {
            bindings[name] == defs.len()
                && flow.is_own(name)
                && !flow.observed.changing_members.contains(name)
        });
        flow.methods = methods;
        flow
    }

    fn declare(&mut self, class: &'a Class) {
        let facts = self.facts;
        let is_sole =
            facts.is_definition(class.name) && facts.scope_kind(class.name) != ScopeKind::Class;
        let kind = if is_sole {
            kind(class, facts)
        } else {
            Kind::Other
        };
        let field = |stmt: &Stmt| match &stmt.kind {
            StmtKind::AnnAssign(target, ..) => target.as_name(),
            _ => stmt
                .as_definition()
                .map(|(name, _)| name)
                .filter(|_| kind == Kind::Enum),
        };
        let mut shape = Shape {
            class,
            kind,
            instances: LOOSE,
            itself: if kind == Kind::Other {
                LOOSE
            } else {
                self.cells.fresh()
            },
            fields: class.body.iter().filter_map(field).collect(),
        };
        if shape.is_record() {
            shape.instances = self.cells.fresh();
        }
        let index = self.shapes.len();
        self.classes.insert(class.name.id, index);
        for def in shape.methods() {
            let first = def.params.first().map(|param| param.name);
            match (role(def), first) {
                (Role::OfClass, Some(name)) if facts.var(name).writes == 1 => {
                    _ = self.classes.insert(name.id, index)
                }
                (Role::OfClass, _) => _ = self.cells.loosen(shape.itself),
                (Role::Method | Role::Property, Some(name)) => {
                    let receiver = self.variable(name);
                    self.cells.merge(receiver, shape.instances);
                }
                _ => {}
            }
            let other = def
                .params
                .get(1)
                .filter(|_| COMPARISONS.contains(&def.name.text));
            self.compared.extend(other.map(|other| other.name.id));
        }
        for &field in &shape.fields {
            let cell = self.variable(field);
            match kind {
                Kind::Tuple => {
                    let tuple = self.cells.sequence(cell);
                    self.cells.merge(shape.instances, tuple);
                }
                Kind::Enum => _ = self.cells.merge(shape.instances, cell),
                _ => {}
            }
        }
        self.shapes.push(shape);
    }

    /// Whether only the program's own code gives a meaning to this name of an attribute.
    fn is_own(&self, name: Ident) -> bool {
        let observed = self.observed;
        let mut modules = observed
            .modules
            .iter()
            .filter_map(|module| self.facts.stdlib.module(module));
        self.is_defined(name)
            && !observed.member_words.contains(name)
            && !stdlib::builtins().members.contains(name)
            && !modules.any(|module| module.members.contains(name) || module.may_export(name))
    }

    fn is_defined(&self, name: Ident) -> bool {
        let is_special =
            name.starts_with('_') && (name.ends_with('_') || stdlib::is_protocol(name));
        !is_special
            && (self.observed.class_members.contains(name)
                || self.observed.changing_members.contains(name))
    }

    fn attribute(&mut self, name: Ident) -> Cell {
        if !self.is_own(name) {
            return LOOSE;
        }
        *self
            .attributes
            .entry(name)
            .or_insert_with(|| self.cells.fresh())
    }

    fn variable(&mut self, name: Name) -> Cell {
        if self.facts.var(name).writes == 0 {
            return LOOSE;
        }
        if self.facts.scope_kind(name) == ScopeKind::Class {
            // Until it is bound, it stands for a global.
            self.is_lost |= self.facts.var(name).reads > 0 && !self.facts.var(name).dominated;
            return self.attribute(name.text);
        }
        *self
            .variables
            .entry(name.id)
            .or_insert_with(|| self.cells.fresh())
    }

    fn result_of(&mut self, def: &Def) -> Cell {
        *self
            .results
            .entry(def)
            .or_insert_with(|| self.cells.fresh())
    }

    /// Anything may call it. A receiver still holds an instance of its class.
    fn loosen_function(&mut self, def: &Def) -> bool {
        let is_method = self.facts.scope_kind(def.name) == ScopeKind::Class;
        let has_receiver = is_method && matches!(role(def), Role::Method | Role::Property);
        let result = self.result_of(def);
        let mut changed = self.cells.loosen(result);
        for param in def.params.iter().skip(usize::from(has_receiver)) {
            let cell = self.variable(param.name);
            changed |= self.cells.loosen(cell);
        }
        changed
    }

    /// Draws the consequences of what is loose so far. Returns whether there were any.
    fn settle(&mut self) -> bool {
        let mut changed = false;
        for &cell in &self.printed {
            for part in PARTS {
                let part = self.cells.part(cell, part);
                changed |= self.cells.loosen(part);
            }
        }
        for index in 0..self.shapes.len() {
            let shape = &self.shapes[index];
            let (instances, methods) = (shape.instances, shape.methods());
            let is_wild = self.cells.same(shape.itself, LOOSE);
            let mut is_among =
                |cells: &[Cell]| cells.iter().any(|&cell| self.cells.same(cell, instances));
            let has_text = shape.method("__str__").is_some()
                || shape.kind != Kind::Enum && shape.method("__repr__").is_some();
            let is_shown = !has_text && is_among(&self.printed)
                || shape.kind == Kind::Enum && is_among(&self.asked_for_name);
            changed |= (is_wild || is_shown) && self.cells.loosen(instances);
            if self.cells.same(instances, LOOSE) && (is_wild || shape.is_record()) {
                for field in shape.fields.clone() {
                    let cell = self.variable(field);
                    changed |= self.cells.loosen(cell);
                }
            }
            for def in methods.filter(|_| is_wild) {
                changed |= self.loosen_function(def);
            }
        }
        changed
    }
}

const COMPARISONS: [&str; 6] = ["__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Method,
    OfClass,
    Static,
    Property,
    Other,
}

fn role(def: &Def) -> Role {
    let has_receiver = def
        .params
        .first()
        .is_some_and(|first| first.kind <= ParamKind::Plain);
    match &def.decorators[..] {
        [] if has_receiver => Role::Method,
        [only] => match only.as_builtin() {
            Some("staticmethod") => Role::Static,
            Some("classmethod") if has_receiver => Role::OfClass,
            Some("property") if has_receiver => Role::Property,
            _ => Role::Other,
        },
        _ => Role::Other,
    }
}

/// The keywords of a call of `dataclasses.field`, if they leave the field in its position.
fn field_options<'a>(value: &'a Expr, facts: &Facts) -> Option<&'a [Keyword]> {
    let Expr::Call(callee, args, keywords) = value else {
        return None;
    };
    let is_plain = |keyword: &Keyword| {
        matches!(
            keyword.name,
            Some("default" | "default_factory" | "compare" | "hash" | "repr")
        )
    };
    (facts.imported(callee) == Some(("dataclasses", "field"))
        && args.is_empty()
        && keywords.iter().all(is_plain))
    .then_some(keywords)
}

fn kind(class: &Class, facts: &Facts) -> Kind {
    let is_dataclass = |decorator: &Expr| {
        let is_plain = |keyword: &Keyword| {
            matches!(
                keyword.name,
                Some("eq" | "frozen" | "order" | "slots" | "unsafe_hash")
            )
        };
        let head = match decorator {
            Expr::Call(head, args, keywords)
                if args.is_empty() && keywords.iter().all(is_plain) =>
            {
                head
            }
            _ => decorator,
        };
        facts.imported(head) == Some(("dataclasses", "dataclass"))
    };
    let kind = match (&class.decorators[..], &class.bases[..]) {
        _ if !class.keywords.is_empty() => return Kind::Other,
        ([], []) => Kind::Plain,
        ([decorator], []) if is_dataclass(decorator) => Kind::Dataclass,
        ([], [base]) => match facts.imported(base) {
            Some(("typing", "NamedTuple")) => Kind::Tuple,
            Some(("enum", "Enum" | "IntEnum")) => Kind::Enum,
            _ => return Kind::Other,
        },
        _ => return Kind::Other,
    };
    let is_once = |name: Name| facts.var(name).writes == 1;
    let is_understood = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Def(_) if kind == Kind::Plain => true,
        // Operators and subscripts are followed only as those of builtin containers.
        StmtKind::Def(def) => {
            let name = def.name.text;
            let is_special = is_dunder(name) || name.starts_with('_') && name.ends_with('_');
            let mut inherits = false;
            walk_exprs(&def.body, &mut |expr, _| {
                inherits |= expr.as_builtin() == Some("super")
            });
            role(def) != Role::Other
                && !inherits
                && (!is_special
                    || COMPARISONS.contains(&name)
                    || matches!(
                        name,
                        "__bool__"
                            | "__hash__"
                            | "__len__"
                            | "__post_init__"
                            | "__repr__"
                            | "__str__"
                    ))
        }
        // Only a plain field has lost its annotation.
        StmtKind::AnnAssign(Expr::Name(name), annotation, _) => {
            let is_filler =
                matches!(**annotation, Expr::Int(_)) || annotation.as_builtin() == Some("id");
            is_once(*name) && is_filler && kind != Kind::Enum
        }
        StmtKind::Expr(value) => value.is_literal(),
        _ => stmt.as_definition().is_some_and(|(name, value)| {
            let is_data = value.is_constant()
                || kind == Kind::Enum
                    && facts.imported(value.as_call().map_or(value, |call| call.0))
                        == Some(("enum", "auto"));
            is_once(name) && !name.text.starts_with('_') && (is_data || kind == Kind::Plain)
        }),
    };
    if class.body.iter().all(is_understood) {
        kind
    } else {
        Kind::Other
    }
}
