//! Follows values through statements and expressions.

use super::cells::{Cell, LOOSE, Part};
use super::{COMPARISONS, Flow, Kind, Role, field_options, role};
use crate::lang::python::analysis::trace::ScopeKind;
use crate::lang::python::syntax::ast::{
    self, BinOp, Class, CmpOp, Comp, Def, Expr, Ident, Param, ParamKind, Pattern, Slot, Stmt,
    StmtKind, UnaryOp,
};

/// The methods of containers and generators, through which their contents can be reached.
const OPENERS: &str = "add append appendleft clear close copy count difference difference_update \
    discard extend extendleft fromkeys get index insert intersection intersection_update \
    isdisjoint issubset issuperset items keys mapping pop popitem popleft remove reverse rotate send \
    setdefault sort symmetric_difference symmetric_difference_update throw union update values";

impl Flow<'_> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Def(def) => return self.def(def),
            StmtKind::Class(class) => return self.class(class),
            StmtKind::Expr(test) | StmtKind::If(test, ..) | StmtKind::While(test, ..) => {
                self.test(test)
            }
            StmtKind::Assert(test, message) => {
                self.test(test);
                message.iter().for_each(|message| self.leak(message));
            }
            StmtKind::Assign(targets, value) => match (&targets[..], value) {
                ([Expr::Tuple(targets)], Expr::Tuple(values))
                    if targets.len() == values.len()
                        && !targets.iter().chain(values).any(Expr::is_starred) =>
                {
                    for (target, value) in targets.iter().zip(values) {
                        let cell = self.value(value);
                        self.store(target, cell);
                    }
                }
                _ => {
                    let cell = self.value(value);
                    targets.iter().for_each(|target| self.store(target, cell));
                }
            },
            StmtKind::AugAssign(target, op, value) => {
                let cell = self.binary(target, *op, value);
                self.store(target, cell);
            }
            StmtKind::Delete(targets) => targets.iter().for_each(|target| _ = self.value(target)),
            StmtKind::Return(Some(value)) => {
                let cell = self.value(value);
                self.cells.merge(self.result, cell);
            }
            StmtKind::For(each) if !each.is_async => self.iterate(&each.target, &each.iter),
            StmtKind::Match(subject, cases)
                if cases.iter().all(|case| only_compares(&case.pattern)) =>
            {
                self.value(subject);
                for case in cases {
                    case.pattern.exprs(&mut |value, _| _ = self.value(value));
                    case.guard.iter().for_each(|guard| self.test(guard));
                }
            }
            kind => {
                // A pattern reads attributes that no expression names.
                self.is_lost |= matches!(kind, StmtKind::Match(..));
                stmt.exprs(&mut |expr, _| self.leak(expr));
                stmt.binds(&mut |name| {
                    let cell = self.variable(*name);
                    self.cells.loosen(cell);
                });
            }
        }
        stmt.blocks(&mut |block| self.block(block));
    }

    fn params(&mut self, params: &[Param]) {
        for param in params {
            let cell = self.variable(param.name);
            let default = param.default.as_ref().map(|default| self.value(default));
            let collects = matches!(param.kind, ParamKind::Star | ParamKind::DoubleStar);
            self.cells
                .merge(cell, default.unwrap_or(if collects { LOOSE } else { cell }));
            param
                .annotation
                .iter()
                .for_each(|annotation| self.leak(annotation));
        }
    }

    fn def(&mut self, def: &Def) {
        def.decorators
            .iter()
            .chain(&def.returns)
            .for_each(|expr| self.leak(expr));
        self.params(&def.params);
        let (result, own) = (self.result_of(def), self.variable(def.name));
        let is_method = self.facts.scope_kind(def.name) == ScopeKind::Class;
        let name = def.name.text;
        if is_method
            && role(def) == Role::Property
            && self.facts.var(def.name).writes == 1
            && self.facts.var(def.name).reads == 0
        {
            self.cells.merge(own, result);
        } else {
            let is_known = if is_method {
                self.methods.contains_key(name) || name == "__init__" && self.is_constructor(def)
            } else {
                self.functions.contains_key(&def.name.id)
            };
            self.cells.loosen(own);
            if !is_known {
                self.loosen_function(def);
            }
        }
        let outer = std::mem::replace(&mut self.result, result);
        self.block(&def.body);
        self.result = outer;
    }

    fn is_constructor(&self, def: &Def) -> bool {
        let var = self.facts.var(def.name);
        role(def) == Role::Method && var.writes == 1 && var.reads == 0
    }

    fn class(&mut self, class: &Class) {
        let shape = self
            .shapes
            .iter()
            .find(|shape| std::ptr::eq(shape.class, class));
        let kind = shape.map_or(Kind::Other, |shape| shape.kind);
        let keywords = class.keywords.iter().map(|keyword| &keyword.value);
        class
            .decorators
            .iter()
            .chain(&class.bases)
            .chain(keywords)
            .for_each(|expr| self.leak(expr));
        let own = self.variable(class.name);
        self.cells.loosen(own);
        for stmt in &class.body {
            match &stmt.kind {
                // What a member is set to is its `value`.
                StmtKind::Assign(..) if kind == Kind::Enum => {}
                StmtKind::AnnAssign(target, _, default) if kind != Kind::Other => {
                    let cell = default.as_ref().map(|default| self.default(default, kind));
                    cell.into_iter().for_each(|cell| self.store(target, cell));
                }
                StmtKind::Def(def) => self.def(def),
                _ => {
                    // A method in a branch, or made of a lambda, is not among those of its shape.
                    let is_comparison = |name: ast::Name| COMPARISONS.contains(&name.text);
                    self.is_lost |= stmt.is_compound() && !matches!(stmt.kind, StmtKind::Class(_))
                        || stmt.as_definition().is_some_and(|(name, value)| {
                            is_comparison(name) && *value != Expr::None
                        });
                    self.stmt(stmt);
                }
            }
        }
    }

    fn default(&mut self, default: &Expr, kind: Kind) -> Cell {
        let Some(options) = field_options(default, self.facts).filter(|_| kind == Kind::Dataclass)
        else {
            return self.value(default);
        };
        let cell = self.cells.fresh();
        for option in options {
            let value = match option.name {
                Some("default_factory") => self.call(&option.value, &[], &[]),
                _ => self.value(&option.value),
            };
            self.cells.merge(cell, value);
        }
        cell
    }

    pub(super) fn leak(&mut self, expr: &Expr) {
        let cell = self.value(expr);
        self.cells.loosen(cell);
    }

    /// Only its truth is wanted, if that.
    fn test(&mut self, expr: &Expr) {
        match expr {
            Expr::Logic(..) | Expr::If(..) => {
                expr.children(Slot::VALUE, &mut |part, _| self.test(part))
            }
            _ => _ = self.value(expr),
        }
    }

    fn store(&mut self, target: &Expr, cell: Cell) {
        match target {
            Expr::Tuple(targets) => {
                let item = self.cells.part(cell, Part::Item);
                targets.iter().for_each(|target| self.store(target, item));
            }
            Expr::Starred(target) => {
                let rest = self.cells.sequence(cell);
                self.store(target, rest);
            }
            _ => {
                // It may be a method or a property.
                if let Expr::Attribute(object, _) = target
                    && let Some(index) = self.class_of(object)
                {
                    self.cells.loosen(self.shapes[index].instances);
                }
                let place = self.value(target);
                self.cells.merge(place, cell);
            }
        }
    }

    /// Keeps apart the parts of the tuples that `enumerate`, `zip` and `items` make.
    fn iterate(&mut self, target: &Expr, iterable: &Expr) {
        let targets = match target {
            Expr::Tuple(targets) if !targets.iter().any(Expr::is_starred) => &targets[..],
            _ => &[],
        };
        let (callee, args) = iterable.as_call().unwrap_or((&Expr::None, &[]));
        match (callee.as_builtin(), callee, args, targets) {
            (Some("enumerate"), _, [items, start @ ..], [count, item]) => {
                start.iter().for_each(|start| self.leak(start));
                self.store(count, LOOSE);
                self.iterate(item, items);
            }
            (Some("zip"), _, [_, ..], _) if args.len() == targets.len() => {
                targets
                    .iter()
                    .zip(args)
                    .for_each(|(target, items)| self.iterate(target, items));
            }
            (_, Expr::Attribute(mapping, "items"), [], [key, value])
                if !self.is_defined("items") =>
            {
                let mapping = self.value(mapping);
                for (target, part) in [(key, Part::Item), (value, Part::Entry)] {
                    let cell = self.cells.part(mapping, part);
                    self.store(target, cell);
                }
            }
            _ => {
                let item = self.item(iterable);
                self.store(target, item);
            }
        }
    }

    /// What iterating the value gives.
    pub(super) fn item(&mut self, iterable: &Expr) -> Cell {
        if let Some(shape) = self.class_of(iterable).map(|index| &self.shapes[index])
            && shape.kind == Kind::Enum
        {
            return shape.instances;
        }
        let cell = self.value(iterable);
        self.cells.part(cell, Part::Item)
    }

    pub(super) fn class_of(&self, expr: &Expr) -> Option<usize> {
        self.classes.get(&expr.as_name()?.id).copied()
    }

    /// Something that is looked for, and that the error holds if it is missing.
    pub(super) fn sought(&mut self, expr: &Expr) -> Cell {
        let cell = self.value(expr);
        self.cells
            .merge(cell, if self.reads_errors { LOOSE } else { cell })
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Cell {
        match expr {
            _ if expr.is_literal() => self.cells.fresh(),
            Expr::Name(name) => {
                self.is_lost |= expr.as_builtin() == Some("type") || self.is_compared(expr);
                self.is_lost |= self.facts.imported(expr) == Some(("dataclasses", "field"));
                if let Some(index) = self.class_of(expr) {
                    self.cells.loosen(self.shapes[index].itself);
                    return LOOSE;
                }
                self.variable(*name)
            }
            Expr::Walrus(name, value) => {
                let (variable, value) = (self.variable(*name), self.value(value));
                self.cells.merge(variable, value)
            }
            Expr::Attribute(object, name) => {
                self.is_lost |= self.facts.imported(expr) == Some(("dataclasses", "field"));
                self.member(object, name, false)
            }
            Expr::Subscript(whole, index) => {
                let whole = self.value(whole);
                if let Expr::Slice(_) = **index {
                    self.leak(index);
                    let entry = self.cells.part(whole, Part::Entry);
                    return self.cells.sequence(entry);
                }
                let index = self.sought(index);
                self.cells.put(whole, Part::Index, index);
                self.cells.part(whole, Part::Entry)
            }
            Expr::Tuple(items) | Expr::List(items) | Expr::Set(items) => {
                let item = self.any_of(items);
                self.cells.sequence(item)
            }
            Expr::Starred(items) => self.item(items),
            Expr::Dict(entries) if entries.iter().all(|(key, _)| key.is_some()) => {
                let key = self.any_of(entries.iter().flat_map(|(key, _)| key));
                let value = self.any_of(entries.iter().map(|(_, value)| value));
                self.cells.mapping(key, value)
            }
            Expr::Comp(comp) if !comp.clauses.iter().any(|clause| clause.is_async) => {
                self.comp(comp)
            }
            Expr::Logic(_, operands) => self.any_of(operands),
            Expr::If(test, then, otherwise) => {
                self.test(test);
                self.any_of([&**then, otherwise])
            }
            Expr::Unary(UnaryOp::Not, operand) => {
                self.test(operand);
                self.cells.fresh()
            }
            Expr::Compare(first, links) => {
                let mut left = self.looked_at(first);
                for (op, right) in links {
                    let right = self.looked_at(right);
                    if matches!(op, CmpOp::In | CmpOp::NotIn) {
                        self.cells.put(right, Part::Item, left);
                    }
                    left = right;
                }
                LOOSE
            }
            Expr::Binary(left, op, right) => self.binary(left, *op, right),
            Expr::FString(parts) => {
                for part in parts {
                    if let ast::Part::Field(field) = part {
                        let cell = self.value(&field.value);
                        self.printed.push(cell);
                        if field.conversion.is_some_and(|letter| letter != 's') {
                            self.cells.loosen(cell);
                        }
                        self.leak(&Expr::FString(field.spec.clone()));
                    }
                }
                LOOSE
            }
            Expr::Call(callee, args, keywords) => self.call(callee, args, keywords),
            Expr::Lambda(params, body) => {
                self.params(params);
                params
                    .iter()
                    .for_each(|param| self.leak(&Expr::Name(param.name)));
                let outer = std::mem::replace(&mut self.result, LOOSE);
                self.leak(body);
                self.result = outer;
                LOOSE
            }
            Expr::Yield(Some(value)) => {
                let item = self.value(value);
                let generator = self.cells.sequence(item);
                self.cells.merge(self.result, generator);
                // `StopIteration` holds what it returns.
                if self.reads_errors {
                    self.cells.loosen(generator);
                }
                LOOSE
            }
            _ => {
                if let Expr::Yield(None) | Expr::YieldFrom(_) = expr {
                    self.cells.loosen(self.result);
                }
                expr.children(Slot::VALUE, &mut |part, _| self.leak(part));
                LOOSE
            }
        }
    }

    fn is_compared(&self, expr: &Expr) -> bool {
        expr.as_name()
            .is_some_and(|name| self.compared.contains(&name.id))
    }

    /// A value that is not shown or kept here.
    pub(super) fn looked_at(&mut self, expr: &Expr) -> Cell {
        if self.is_compared(expr) {
            LOOSE
        } else {
            self.value(expr)
        }
    }

    pub(super) fn any_of<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Cell {
        let all = self.cells.fresh();
        for expr in exprs {
            let cell = self.value(expr);
            self.cells.merge(all, cell);
        }
        all
    }

    fn binary(&mut self, left: &Expr, op: BinOp, right: &Expr) -> Cell {
        let cell = match (left, op) {
            (Expr::List(_), BinOp::Mul) if self.facts.plain_objects => {
                self.leak(right);
                self.value(left)
            }
            _ => self.any_of([left, right]),
        };
        self.cells
            .merge(cell, if op == BinOp::Mod { LOOSE } else { cell })
    }

    fn comp(&mut self, comp: &Comp) -> Cell {
        for clause in &comp.clauses {
            self.iterate(&clause.target, &clause.iter);
            clause.ifs.iter().for_each(|test| self.test(test));
        }
        let element = self.value(&comp.element);
        match comp.value.as_ref().map(|value| self.value(value)) {
            Some(value) => self.cells.mapping(element, value),
            None => self.cells.sequence(element),
        }
    }

    /// The attribute, which is not one of the known methods if it `is_called`.
    pub(super) fn member(&mut self, object: &Expr, name: Ident, is_called: bool) -> Cell {
        let is_of_base = object
            .as_call()
            .is_some_and(|(callee, _)| callee.as_builtin() == Some("super"));
        self.is_lost |= name == "__class__";
        // A base is loose already.
        let methods = self
            .shapes
            .iter()
            .filter_map(|shape| shape.method(name))
            .filter(|_| !is_of_base || !is_called);
        let methods: Vec<&Def> = methods.filter(|def| role(def) != Role::Property).collect();
        methods.iter().for_each(|def| _ = self.loosen_function(def));
        let opens = OPENERS.split(' ').any(|opener| opener == name);
        let is_data = (self.is_defined(name) || name == "value")
            && methods.is_empty()
            && !opens
            && !is_called;
        if !is_data || self.class_of(object).is_none() {
            let cell = if is_data {
                self.looked_at(object)
            } else {
                self.value(object)
            };
            if name == "name" && self.is_compared(object) {
                self.asked_for_name
                    .extend(self.shapes.iter().map(|shape| shape.instances));
            } else if name == "name" {
                self.asked_for_name.push(cell);
            }
            if !is_data {
                self.cells.loosen(cell);
            }
        }
        self.attribute(name)
    }
}

fn only_compares(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Or(options) => options.iter().all(only_compares),
        _ => matches!(pattern, Pattern::Value(_) | Pattern::As(None, None)),
    }
}
