//! Visits the parts of a node, in the order that Python evaluates them.

use super::{
    Block, Class, Comp, Def, Expr, Fit, For, Name, Param, Part, Pattern, Prec, Slot, Stmt,
    StmtKind, TypeParam, UnaryOp, Use, Word,
};

const FIXED: Slot = Slot::new(Use::Fixed, Fit::TEST);
const ELEMENT: Slot = Slot::new(Use::Value, Fit::NAMED);
const ASSIGNED: Slot = Slot::new(Use::Value, Fit::STATEMENT);
const CONDITION: Slot = Slot::new(Use::Test, Fit::NAMED).after(true);
const LOOP_TARGET: Slot = Slot::new(Use::Store, Fit::TUPLE)
    .after(true)
    .before(Some(Word::In));

/// Defines the walkers once for shared and once for mutable references.
macro_rules! walkers {
    ($children:ident, $exprs:ident, $blocks:ident, $parts:ident, $params:ident, $generics:ident,
     $walk:ident, $walk_stmts:ident, $walk_exprs:ident, $iter:ident, [$($life:lifetime)?] $(, $m:tt)?) => {
        impl Expr {
            /// Calls `visit` with each direct part and its slot, given this expression's own.
            pub fn $children<$($life)?>(
                &$($life)? $($m)? self,
                slot: Slot,
                visit: &mut dyn FnMut(&$($life)? $($m)? Expr, Slot),
            ) {
                let matters = slot.after_keyword || slot.before_keyword.is_some() || matches!(self, Self::Tuple(_));
                let bare = matters && !slot.fit.needs_brackets(self);
                let first = bare && slot.after_keyword;
                let last = slot.before_keyword.filter(|_| bare);
                let mut visit = |child: &$($life)? $($m)? Expr, mut inner: Slot| {
                    if slot.usage == Use::Fixed {
                        inner.usage = Use::Fixed;
                    }
                    visit(child, inner);
                };
                let passed_on = match slot.usage {
                    Use::Test | Use::Discarded | Use::Iterated => slot.usage,
                    _ => Use::Value,
                };
                let primary = Slot::value(Prec::Atom).after(first);
                match self {
                    Self::Name(_) | Self::None | Self::Ellipsis | Self::Bool(_) | Self::Int(_)
                    | Self::Float(_) | Self::Imaginary(_) | Self::Str(_) | Self::Bytes(_)
                    | Self::Yield(None) => {}
                    Self::FString(parts) => $parts(parts, &mut visit),
                    Self::Template(_, values) => values.$iter().for_each(|value| visit(value, FIXED)),
                    Self::Code { body, .. } => body.$iter().for_each(|stmt| stmt.$exprs(&mut visit)),
                    Self::Tuple(items) => {
                        let usage = if slot.usage.is_target() { slot.usage } else { Use::Value };
                        let inner = Slot::new(usage, if bare { Fit::TEST } else { Fit::NAMED });
                        let count = items.len();
                        for (index, item) in items.$iter().enumerate() {
                            let ends = index > 0 && index + 1 == count;
                            visit(item, inner.after(first && index == 0).before(last.filter(|_| ends)));
                        }
                    }
                    Self::Set(items) if Self::are_frozen(items) => {
                        items.$iter().for_each(|item| visit(item, FIXED));
                    }
                    Self::List(items) | Self::Set(items) => {
                        items.$iter().for_each(|item| visit(item, ELEMENT));
                    }
                    Self::Dict(entries) => {
                        for (key, value) in entries {
                            let prec = if key.is_some() { Prec::Test } else { Prec::BitOr };
                            key.$iter().for_each(|key| visit(key, Slot::VALUE));
                            visit(value, Slot::value(prec));
                        }
                    }
                    Self::Comp(comp) => {
                        let Comp { element, value, clauses, .. } = &$($m)? **comp;
                        let count = clauses.len();
                        for (index, clause) in clauses.$iter().enumerate() {
                            let tests = clause.ifs.len();
                            let slot = |usage, done| {
                                let next = (index + 1 < count).then_some(Word::For);
                                Slot::new(usage, Fit::at(Prec::Or))
                                    .after(true)
                                    .before(if done < tests { Some(Word::If) } else { next })
                            };
                            visit(&$($m)? clause.iter, slot(Use::Iterated, 0));
                            visit(&$($m)? clause.target, LOOP_TARGET);
                            for (done, test) in clause.ifs.$iter().enumerate() {
                                visit(test, slot(Use::Test, done + 1));
                            }
                        }
                        match value {
                            Some(value) => {
                                visit(element, Slot::VALUE);
                                visit(value, Slot::VALUE.before(Some(Word::For)));
                            }
                            None => visit(element, ELEMENT.before(Some(Word::For))),
                        }
                    }
                    Self::Starred(value) => {
                        let usage = if slot.usage.is_target() { slot.usage } else { Use::Iterated };
                        let prec = if slot.fit.generator { Prec::Test } else { Prec::BitOr };
                        visit(value, Slot::new(usage, Fit::at(prec)).before(last));
                    }
                    Self::Attribute(object, _) => visit(object, primary),
                    Self::Subscript(object, index) => {
                        visit(object, primary);
                        visit(index, Slot::new(Use::Value, Fit::TUPLE));
                    }
                    Self::Slice(bounds) => {
                        bounds.$iter().flatten().for_each(|bound| visit(bound, Slot::VALUE));
                    }
                    Self::Call(callee, args, keywords) => {
                        visit(callee, Slot { usage: Use::Callee, ..primary });
                        let sole = args.len() == 1 && keywords.is_empty();
                        for arg in args {
                            let loose = sole || arg.is_starred();
                            let fit = if loose { Fit::SOLE_ARGUMENT } else { Fit::NAMED };
                            visit(arg, Slot::new(Use::Value, fit));
                        }
                        keywords.$iter().for_each(|keyword| visit(&$($m)? keyword.value, Slot::VALUE));
                    }
                    Self::Unary(op, operand) => {
                        let negates = *op == UnaryOp::Not;
                        let usage = if negates { Use::Test } else { Use::Value };
                        visit(operand, Slot::new(usage, Fit::at(op.prec())).after(negates).before(last));
                    }
                    Self::Binary(left, op, right) => {
                        let precs = op.operand_precs();
                        visit(left, Slot::value(precs.0).after(first));
                        visit(right, Slot::value(precs.1).before(last));
                    }
                    Self::Compare(left, links) => {
                        let operand = Slot::value(Prec::BitOr);
                        visit(left, operand.after(first).before(links[0].0.keyword()));
                        let mut links = links.$iter().peekable();
                        while let Some((op, right)) = links.next() {
                            let next = links.peek().map_or(last, |link| link.0.keyword());
                            visit(right, operand.after(op.keyword().is_some()).before(next));
                        }
                    }
                    Self::Logic(op, operands) => {
                        let count = operands.len();
                        let early = match slot.usage {
                            Use::Test | Use::Discarded => Use::Test,
                            _ => Use::Value,
                        };
                        for (index, operand) in operands.$iter().enumerate() {
                            let (usage, next) =
                                if index + 1 == count { (passed_on, last) } else { (early, Some(op.keyword())) };
                            let inner = Slot::new(usage, Fit::at(op.prec()));
                            visit(operand, inner.after(first || index > 0).before(next));
                        }
                    }
                    Self::If(test, then, otherwise) => {
                        let fit = Fit::at(Prec::Or);
                        visit(test, Slot::new(Use::Test, fit).after(true).before(Some(Word::Else)));
                        visit(then, Slot::new(passed_on, fit).after(first).before(Some(Word::If)));
                        visit(otherwise, Slot::new(passed_on, Fit::TEST).after(true).before(last));
                    }
                    Self::Lambda(params, body) => {
                        $params(params, &mut visit);
                        visit(body, Slot::VALUE.before(last));
                    }
                    Self::Walrus(_, value) => visit(value, Slot::VALUE.before(last)),
                    Self::Await(value) => visit(value, primary.after(true).before(last)),
                    Self::Yield(Some(value)) => visit(value, Slot::new(Use::Value, Fit::TUPLE).after(true)),
                    Self::YieldFrom(value) => visit(value, Slot::VALUE.after(true)),
                }
            }

            /// Calls `visit` with this expression and then with everything inside it.
            pub fn $walk<$($life)?>(
                &$($life)? $($m)? self,
                slot: Slot,
                visit: &mut dyn FnMut(&$($life)? $($m)? Expr, Slot),
            ) {
                visit(self, slot);
                self.$children(slot, &mut |child, slot| child.$walk(slot, visit));
            }
        }

        fn $parts<$($life)?>(
            parts: &$($life)? $($m)? [Part],
            visit: &mut dyn FnMut(&$($life)? $($m)? Expr, Slot),
        ) {
            for part in parts {
                if let Part::Field(field) = part {
                    visit(&$($m)? field.value, Slot::new(Use::Value, Fit::TUPLE));
                    $parts(&$($m)? field.spec, visit);
                }
            }
        }

        fn $params<$($life)?>(
            params: &$($life)? $($m)? [Param],
            visit: &mut dyn FnMut(&$($life)? $($m)? Expr, Slot),
        ) {
            for param in params {
                param.default.$iter().for_each(|default| visit(default, Slot::VALUE));
                param.annotation.$iter().for_each(|annotation| visit(annotation, FIXED));
            }
        }

        fn $generics<$($life)?>(
            params: &$($life)? $($m)? [TypeParam],
            visit: &mut dyn FnMut(&$($life)? $($m)? Expr, Slot),
        ) {
            for param in params {
                param.bound.$iter().chain(&$($m)? param.default).for_each(|part| visit(part, FIXED));
            }
        }

        impl Pattern {
            pub fn $exprs<$($life)?>(
                &$($life)? $($m)? self,
                visit: &mut dyn FnMut(&$($life)? $($m)? Expr, Slot),
            ) {
                match self {
                    Self::Value(value) => visit(value, FIXED),
                    Self::Sequence(items) | Self::Or(items) => {
                        items.$iter().for_each(|item| item.$exprs(visit));
                    }
                    Self::Mapping(entries, _) => {
                        for (key, pattern) in entries {
                            visit(key, FIXED);
                            pattern.$exprs(visit);
                        }
                    }
                    Self::Class(class, positional, named) => {
                        visit(class, FIXED);
                        positional.$iter().for_each(|item| item.$exprs(visit));
                        named.$iter().for_each(|(_, item)| item.$exprs(visit));
                    }
                    Self::As(Some(pattern), _) => pattern.$exprs(visit),
                    Self::As(None, _) | Self::Star(_) => {}
                }
            }
        }

        impl Stmt {
            /// Calls `visit` with the statement's own expressions, and not those of its blocks.
            pub fn $exprs<$($life)?>(
                &$($life)? $($m)? self,
                visit: &mut dyn FnMut(&$($life)? $($m)? Expr, Slot),
            ) {
                let operand = Slot::VALUE.after(true);
                let listed = Slot::new(Use::Value, Fit::TUPLE).after(true);
                match &$($m)? self.kind {
                    StmtKind::Expr(value) => visit(value, Slot { usage: Use::Discarded, ..ASSIGNED }),
                    StmtKind::Assign(targets, value) => {
                        let unpacked = matches!(targets[..], [Expr::Tuple(_)]);
                        let usage = if unpacked { Use::Iterated } else { Use::Value };
                        visit(value, Slot { usage, ..ASSIGNED });
                        targets.$iter().for_each(|target| visit(target, Slot::new(Use::Store, Fit::TUPLE)));
                    }
                    StmtKind::AugAssign(target, _, value) => {
                        visit(target, Slot::new(Use::Update, Fit::TEST));
                        visit(value, ASSIGNED);
                    }
                    StmtKind::AnnAssign(target, annotation, value) => {
                        value.$iter().for_each(|value| visit(value, ASSIGNED));
                        visit(target, Slot::new(Use::Store, Fit::TEST));
                        visit(annotation, FIXED);
                    }
                    StmtKind::Delete(targets) => {
                        targets.$iter().for_each(|target| visit(target, Slot::new(Use::Delete, Fit::TEST)));
                    }
                    StmtKind::Return(value) => value.$iter().for_each(|value| visit(value, listed)),
                    StmtKind::Raise(error, cause) => {
                        error.$iter().chain(cause).for_each(|part| visit(part, operand));
                    }
                    StmtKind::Assert(test, message) => {
                        visit(test, Slot { usage: Use::Test, ..operand });
                        message.$iter().for_each(|message| visit(message, Slot::VALUE));
                    }
                    StmtKind::Break | StmtKind::Continue | StmtKind::Global(_) | StmtKind::Nonlocal(_)
                    | StmtKind::Import(_) | StmtKind::ImportFrom(..) | StmtKind::ImportStar(_) => {}
                    StmtKind::TypeAlias(_, generics, value) => {
                        $generics(generics, visit);
                        visit(value, FIXED);
                    }
                    StmtKind::If(test, ..) | StmtKind::While(test, ..) => visit(test, CONDITION),
                    StmtKind::For(each) => {
                        let For { target, iter, .. } = &$($m)? **each;
                        visit(iter, Slot { usage: Use::Iterated, ..listed });
                        visit(target, LOOP_TARGET);
                    }
                    StmtKind::With(with) => {
                        for (index, (manager, target)) in with.items.$iter().enumerate() {
                            visit(manager, Slot::VALUE.after(index == 0).before(target.as_ref().map(|_| Word::As)));
                            target.$iter().for_each(|target| visit(target, Slot { usage: Use::Store, ..operand }));
                        }
                    }
                    StmtKind::Try(attempt) => {
                        for handler in &$($m)? attempt.handlers {
                            let slot = operand.before(handler.name.map(|_| Word::As));
                            handler.class.$iter().for_each(|class| visit(class, slot));
                        }
                    }
                    StmtKind::Match(subject, cases) => {
                        visit(subject, listed);
                        for case in cases {
                            case.pattern.$exprs(visit);
                            case.guard.$iter().for_each(|guard| visit(guard, CONDITION));
                        }
                    }
                    StmtKind::Def(def) => {
                        let Def { decorators, type_params, params, returns, .. } = &$($m)? **def;
                        decorators.$iter().for_each(|decorator| visit(decorator, Slot::VALUE));
                        $generics(type_params, visit);
                        $params(params, visit);
                        returns.$iter().for_each(|annotation| visit(annotation, FIXED));
                    }
                    StmtKind::Class(class) => {
                        let Class { decorators, type_params, bases, keywords, .. } = &$($m)? **class;
                        decorators.$iter().for_each(|decorator| visit(decorator, Slot::VALUE));
                        $generics(type_params, visit);
                        bases.$iter().for_each(|base| visit(base, ELEMENT));
                        keywords.$iter().for_each(|keyword| visit(&$($m)? keyword.value, Slot::VALUE));
                    }
                }
            }

            /// Calls `visit` with each block in source order, empty `else` blocks included.
            pub fn $blocks<$($life)?>(&$($life)? $($m)? self, visit: &mut dyn FnMut(&$($life)? $($m)? Block)) {
                match &$($m)? self.kind {
                    StmtKind::If(_, body, orelse) | StmtKind::While(_, body, orelse) => {
                        visit(body);
                        visit(orelse);
                    }
                    StmtKind::For(each) => {
                        visit(&$($m)? each.body);
                        visit(&$($m)? each.orelse);
                    }
                    StmtKind::With(with) => visit(&$($m)? with.body),
                    StmtKind::Try(attempt) => {
                        visit(&$($m)? attempt.body);
                        attempt.handlers.$iter().for_each(|handler| visit(&$($m)? handler.body));
                        visit(&$($m)? attempt.orelse);
                        visit(&$($m)? attempt.finally);
                    }
                    StmtKind::Match(_, cases) => cases.$iter().for_each(|case| visit(&$($m)? case.body)),
                    StmtKind::Def(def) => visit(&$($m)? def.body),
                    StmtKind::Class(class) => visit(&$($m)? class.body),
                    _ => {}
                }
            }
        }

        /// Calls `visit` with every statement at any depth, each before those inside it.
        pub fn $walk_stmts<$($life)?>(
            block: &$($life)? $($m)? [Stmt],
            visit: &mut dyn FnMut(&$($life)? $($m)? Stmt),
        ) {
            for stmt in block {
                visit(stmt);
                stmt.$blocks(&mut |inner| $walk_stmts(inner, visit));
            }
        }

        /// Calls `visit` with every expression at any depth, each before those inside it.
        pub fn $walk_exprs<$($life)?>(
            block: &$($life)? $($m)? [Stmt],
            visit: &mut dyn FnMut(&$($life)? $($m)? Expr, Slot),
        ) {
            $walk_stmts(block, &mut |stmt| stmt.$exprs(&mut |expr, slot| expr.$walk(slot, visit)));
        }
    };
}

walkers!(children, exprs, blocks, fields, defaults, generics, walk, walk_stmts, walk_exprs, iter, ['a]);
walkers!(
    children_mut,
    exprs_mut,
    blocks_mut,
    fields_mut,
    defaults_mut,
    generics_mut,
    walk_mut,
    walk_stmts_mut,
    walk_exprs_mut,
    iter_mut,
    [],
    mut
);

impl Expr {
    /// Whether `test` holds for this expression or for any inside it.
    pub fn any(&self, test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        let mut found = test(self);
        if !found {
            self.children(Slot::VALUE, &mut |child, _| {
                found = found || child.any(test)
            });
        }
        found
    }

    /// Whether the variable is read or bound anywhere inside.
    pub fn mentions(&self, name: Name) -> bool {
        self.any(&mut |expr| matches!(expr, Self::Name(found) | Self::Walrus(found, _) if *found == name))
    }

    /// The names that this node itself holds.
    pub fn own_names_mut(&mut self, visit: &mut dyn FnMut(&mut Name)) {
        match self {
            Self::Name(name) | Self::Walrus(name, _) => visit(name),
            Self::Lambda(params, _) => params.iter_mut().for_each(|param| visit(&mut param.name)),
            _ => {}
        }
    }
}

/// Defines the walkers over the names that statements and patterns bind outside expressions.
macro_rules! binders {
    ($binds:ident, $iter:ident $(, $m:tt)?) => {
        impl Pattern {
            pub fn $binds(&$($m)? self, visit: &mut dyn FnMut(&$($m)? Name)) {
                match self {
                    Self::Value(_) => {}
                    Self::Sequence(items) | Self::Or(items) => items.$iter().for_each(|item| item.$binds(visit)),
                    Self::Mapping(entries, rest) => {
                        entries.$iter().for_each(|(_, item)| item.$binds(visit));
                        rest.$iter().for_each(visit);
                    }
                    Self::Class(_, positional, named) => {
                        positional.$iter().for_each(|item| item.$binds(visit));
                        named.$iter().for_each(|(_, item)| item.$binds(visit));
                    }
                    Self::Star(name) => name.$iter().for_each(visit),
                    Self::As(pattern, name) => {
                        pattern.$iter().for_each(|inner| inner.$binds(visit));
                        name.$iter().for_each(visit);
                    }
                }
            }
        }

        impl Stmt {
            /// The names that the statement binds in its own scope other than by a target.
            pub fn $binds(&$($m)? self, visit: &mut dyn FnMut(&$($m)? Name)) {
                match &$($m)? self.kind {
                    StmtKind::Import(aliases) | StmtKind::ImportFrom(_, aliases) => {
                        aliases.$iter().for_each(|alias| visit(&$($m)? alias.name));
                    }
                    StmtKind::TypeAlias(name, ..) => visit(name),
                    StmtKind::Try(attempt) => {
                        attempt.handlers.$iter().flat_map(|handler| &$($m)? handler.name).for_each(visit);
                    }
                    StmtKind::Match(_, cases) => cases.$iter().for_each(|case| case.pattern.$binds(visit)),
                    StmtKind::Def(def) => visit(&$($m)? def.name),
                    StmtKind::Class(class) => visit(&$($m)? class.name),
                    _ => {}
                }
            }
        }
    };
}

binders!(binds, iter);
binders!(binds_mut, iter_mut, mut);

/// Calls `visit` with every name at any depth: uses, bindings, parameters and declarations.
pub fn walk_names_mut(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Name)) {
    walk_stmts_mut(block, &mut |stmt| {
        stmt.binds_mut(visit);
        match &mut stmt.kind {
            StmtKind::Global(names) | StmtKind::Nonlocal(names) => {
                names.iter_mut().for_each(&mut *visit)
            }
            StmtKind::Def(def) => def
                .params
                .iter_mut()
                .for_each(|param| visit(&mut param.name)),
            _ => {}
        }
        stmt.exprs_mut(&mut |expr, slot| {
            expr.walk_mut(slot, &mut |inner, _| inner.own_names_mut(visit))
        });
    });
}
