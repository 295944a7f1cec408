//! What statements do to the state.

use super::calls::{Arguments, Body};
use super::env::Env;
use super::heap::{Exposure, Part, Shape};
use super::kind;
use super::machine::{Machine, place};
use super::value::Value;
use crate::lang::python::syntax::ast::{BinOp, Case, Expr, Stmt, StmtKind, Try, With};

impl<'t> Machine<'t> {
    pub fn block(&mut self, block: &'t [Stmt]) {
        for stmt in block {
            if self.frame.env.unreachable {
                return;
            }
            self.statement(stmt);
        }
    }

    fn statement(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Expr(value) => {
                self.note_discarded(value);
                self.eval(value);
            }
            StmtKind::Assign(targets, value) => {
                let value = self.eval(value);
                targets.iter().for_each(|target| self.store(target, &value));
            }
            StmtKind::AugAssign(target, op, value) => self.augment(target, *op, value),
            StmtKind::AnnAssign(target, annotation, value) => {
                if let Some(value) = value {
                    let value = self.eval(value);
                    self.store(target, &value);
                }
                self.annotation(annotation);
            }
            StmtKind::Delete(targets) => targets.iter().for_each(|target| self.delete(target)),
            StmtKind::Return(value) => {
                let value = value
                    .as_ref()
                    .map_or(Value::of(kind::NONE), |value| self.eval(value));
                self.give_result(&value);
                self.frame.env = Env::UNREACHABLE;
            }
            StmtKind::Raise(error, cause) => {
                error
                    .iter()
                    .chain(cause)
                    .for_each(|part| self.eval_and_lose(part));
                self.frame.env = Env::UNREACHABLE;
            }
            // `python -O` skips an assertion, so it proves nothing.
            StmtKind::Assert(test, message) => {
                let skipped = self.frame.env.clone();
                self.eval(test);
                message
                    .iter()
                    .for_each(|message| self.eval_and_lose(message));
                self.frame.env.merge(skipped);
            }
            StmtKind::Break | StmtKind::Continue => {
                let env = self.swap_env(Env::UNREACHABLE);
                if let Some(exits) = self.frame.loops.last_mut() {
                    exits[usize::from(stmt.kind == StmtKind::Continue)].merge(env);
                }
            }
            StmtKind::Global(_) | StmtKind::Nonlocal(_) | StmtKind::ImportStar(_) => {}
            StmtKind::Import(aliases) => {
                for alias in aliases {
                    let module = if alias.binds_root {
                        Value::unknown()
                    } else {
                        self.native(alias.path)
                    };
                    self.write(alias.name, &module);
                }
            }
            StmtKind::ImportFrom(module, aliases) => {
                let module = self.native(module);
                for alias in aliases {
                    let member = self.attribute(&module, alias.path);
                    self.write(alias.name, &member);
                }
            }
            StmtKind::TypeAlias(name, _, value) => {
                self.annotation(value);
                self.write(*name, &Value::unknown());
            }
            StmtKind::If(test, then, otherwise) => {
                let (_, failed) = self.branch(test);
                self.block(then);
                let after = self.swap_env(failed);
                self.block(otherwise);
                self.frame.env.merge(after);
            }
            StmtKind::While(test, body, orelse) => {
                self.repeat(stmt, body, orelse, |machine| machine.branch(test).1);
            }
            StmtKind::For(each) => {
                let iterable = self.eval(&each.iter);
                let items = self.heap.items(&iterable);
                self.repeat(stmt, &each.body, &each.orelse, |machine| {
                    let done = machine.frame.env.clone();
                    machine.store(&each.target, &items);
                    done
                });
            }
            StmtKind::With(with) => self.with(with),
            StmtKind::Try(attempt) => self.attempt(attempt),
            StmtKind::Match(subject, cases) => self.matching(subject, cases),
            StmtKind::Def(def) => {
                let decorators: Vec<Value> =
                    def.decorators.iter().map(|each| self.eval(each)).collect();
                def.returns
                    .iter()
                    .for_each(|annotation| self.annotation(annotation));
                let function = self.function(place(stmt), &def.params, Body::Block(def));
                let value = self.decorated(stmt, function, &decorators);
                self.write(def.name, &value);
            }
            StmtKind::Class(class) => {
                let value = self.class(stmt, class);
                self.write(class.name, &value);
            }
        }
    }

    pub fn decorated(&mut self, stmt: &Stmt, value: Value, decorators: &[Value]) -> Value {
        decorators.iter().rev().fold(value, |value, decorator| {
            self.call(place(stmt), decorator, &Arguments::of([value]))
        })
    }

    /// Most annotations only name types, and a type that is only named is never called.
    pub fn annotation(&mut self, annotation: &'t Expr) {
        if self.variables.annotations_matter
            || annotation.any(&mut |part| {
                matches!(part, Expr::Call(..) | Expr::Walrus(..) | Expr::Lambda(..))
            })
        {
            let skipped = self.frame.env.clone();
            self.eval_and_lose(annotation);
            self.frame.env.merge(skipped);
        }
    }

    /// `start` begins a turn, and gives the state in which the loop ends instead.
    fn repeat(
        &mut self,
        stmt: &Stmt,
        body: &'t [Stmt],
        orelse: &'t [Stmt],
        start: impl Fn(&mut Self) -> Env,
    ) {
        let [broken, done] = self.turn(place(stmt), |machine| {
            let done = start(machine);
            machine.frame.loops.push([Env::UNREACHABLE; 2]);
            machine.block(body);
            let [broken, continued] = machine.frame.loops.pop().expect("pushed above");
            machine.frame.env.merge(continued);
            [broken, done]
        });
        self.frame.env = done;
        self.block(orelse);
        self.frame.env.merge(broken);
    }

    /// Runs one turn of a loop, from a state that allows for the turns of all earlier rounds.
    fn turn<T>(&mut self, place: usize, body: impl FnOnce(&mut Self) -> T) -> T {
        if let Some(head) = self.loop_heads.remove(&place) {
            self.frame.env.merge(head);
        }
        let mut head = self.frame.env.clone();
        let result = body(self);
        self.heap.changes += u64::from(head.feed_back(&self.frame.env));
        self.loop_heads.insert(place, head);
        result
    }

    fn with(&mut self, with: &'t With) {
        let (before, mark) = (self.frame.env.clone(), self.frame.written.len());
        for (manager, target) in &with.items {
            self.eval_and_lose(manager);
            target
                .iter()
                .for_each(|target| self.store(target, &Value::unknown()));
        }
        self.block(&with.body);
        // The manager may swallow an exception from anywhere in the body.
        let swallowed = self.blurred(before, mark);
        self.frame.env.merge(swallowed);
    }

    fn attempt(&mut self, attempt: &'t Try) {
        let (before, mark) = (self.frame.env.clone(), self.frame.written.len());
        self.block(&attempt.body);
        let raised = self.blurred(before.clone(), mark);
        self.block(&attempt.orelse);
        for handler in &attempt.handlers {
            // Several `except*` handlers may run in turn.
            let start = if attempt.is_star {
                self.blurred(before.clone(), mark)
            } else {
                raised.clone()
            };
            let after = self.swap_env(start);
            handler
                .class
                .iter()
                .for_each(|class| self.eval_and_lose(class));
            handler
                .name
                .iter()
                .for_each(|&name| self.write(name, &Value::unknown()));
            self.block(&handler.body);
            self.frame.env.merge(after);
        }
        if attempt.finally.is_empty() {
            return;
        }
        let anywhere = self.blurred(before, mark);
        let (after, mark) = (self.swap_env(anywhere), self.frame.written.len());
        self.block(&attempt.finally);
        self.frame.env = self.blurred(after, mark);
        if let Some(exits) = self.frame.loops.pop() {
            let exits = exits.map(|exit| self.blurred(exit, mark));
            self.frame.loops.push(exits);
        }
    }

    fn matching(&mut self, subject: &'t Expr, cases: &'t [Case]) {
        self.eval_and_lose(subject);
        let (before, mark) = (self.frame.env.clone(), self.frame.written.len());
        let mut after = Env::UNREACHABLE;
        for case in cases {
            case.pattern.exprs(&mut |expr, _| self.eval_and_lose(expr));
            case.pattern
                .binds(&mut |&name| self.write(name, &Value::unknown()));
            case.guard.iter().for_each(|guard| _ = self.eval(guard));
            self.block(&case.body);
            let unmatched = self.blurred(before.clone(), mark);
            after.merge(self.swap_env(unmatched));
        }
        self.frame.env.merge(after);
    }

    fn note_discarded(&mut self, expr: &Expr) {
        match expr {
            Expr::Call(..) => _ = self.discarded.insert(place(expr)),
            Expr::Logic(_, operands) => operands
                .last()
                .into_iter()
                .for_each(|last| self.note_discarded(last)),
            Expr::If(_, then, otherwise) => [then, otherwise]
                .iter()
                .for_each(|value| self.note_discarded(value)),
            Expr::Tuple(items) => items.iter().for_each(|item| self.note_discarded(item)),
            _ => {}
        }
    }

    fn augment(&mut self, target: &'t Expr, op: BinOp, value: &'t Expr) {
        let updated = |machine: &mut Self, old: Value| {
            let value = machine.eval(value);
            machine.update(place(target), &old, op, &value)
        };
        match target {
            Expr::Attribute(object, name) => {
                let object = self.eval(object);
                let old = self.attribute(&object, name);
                let new = updated(self, old);
                self.set_attribute(&object, name, &new);
            }
            Expr::Subscript(object, index) => {
                let (object, key) = (self.eval(object), self.eval(index));
                let old = self.subscript(place(target), &object, index, &key);
                let new = updated(self, old);
                self.set_item(&object, matches!(**index, Expr::Slice(_)), &key, &new);
            }
            _ => {
                let old = self.eval(target);
                let new = updated(self, old);
                self.store(target, &new);
            }
        }
    }

    pub fn store(&mut self, target: &'t Expr, value: &Value) {
        match target {
            Expr::Name(name) => {
                // A target's fact is what the variable held before.
                self.read(target, *name);
                self.write(*name, value);
            }
            Expr::Tuple(targets) | Expr::List(targets) => {
                let starred = targets.iter().any(Expr::is_starred);
                for (index, inner) in targets.iter().enumerate() {
                    let item = if starred {
                        self.heap.items(value)
                    } else {
                        self.unpacked(value, index, targets.len())
                    };
                    self.store(inner, &item);
                }
            }
            Expr::Starred(inner) => {
                let rest = self.heap.collection(place(target), kind::LIST, value);
                self.store(inner, &rest);
            }
            Expr::Attribute(object, name) => {
                let object = self.eval(object);
                self.set_attribute(&object, name, value);
            }
            Expr::Subscript(object, index) => {
                let (object, key) = (self.eval(object), self.eval(index));
                self.set_item(&object, matches!(**index, Expr::Slice(_)), &key, value);
            }
            _ => self.heap.escape(value),
        }
    }

    /// What `value` gives to one of `count` targets.
    fn unpacked(&mut self, value: &Value, index: usize, count: usize) -> Value {
        let mut item = self.heap.items(&value.clone().with_objects(Vec::new()));
        for &id in value.objects() {
            item.add(&match self.heap[id].shape {
                Shape::Record(length) if length == count => self.heap.get(id, Part::Index(index)),
                Shape::Record(_) => continue,
                _ => self.heap.items(&Value::object(id)),
            });
        }
        item
    }

    fn set_item(&mut self, object: &Value, is_slice: bool, key: &Value, value: &Value) {
        self.heap.expose(key, Exposure::Compared);
        if self.heap.kinds(object) & (kind::UNKNOWN | kind::OBJECT | kind::DEQUE) != 0 {
            [key, value]
                .into_iter()
                .for_each(|part| self.heap.escape(part));
        }
        // An unknown index may be a slice object.
        let may_slice = is_slice
            || self.makes_slices
                && key.may_be(kind::UNKNOWN)
                && self.heap.kinds(value) & !(kind::NUMBER | kind::NONE) != 0;
        for &id in object.objects() {
            self.heap
                .mutate(id, may_slice || self.heap[id].kind() == kind::DICT);
            match self.heap[id].shape {
                Shape::Items(kind::LIST) => {
                    if may_slice {
                        let items = self.heap.items(value);
                        self.heap.put(id, Part::Item, &items);
                    }
                    if !is_slice {
                        self.heap.put(id, Part::Item, value);
                    }
                }
                Shape::Items(kind::DICT) => {
                    self.heap.put(id, Part::Item, key);
                    self.heap.put(id, Part::Entry, value);
                }
                _ => _ = self.heap.lose(id),
            }
        }
    }

    fn delete(&mut self, target: &'t Expr) {
        match target {
            Expr::Tuple(targets) => targets.iter().for_each(|inner| self.delete(inner)),
            Expr::Subscript(object, index) => {
                let (object, key) = (self.eval(object), self.eval(index));
                self.heap.escape(&key);
                object
                    .objects()
                    .iter()
                    .for_each(|&id| self.heap.mutate(id, true));
            }
            Expr::Attribute(object, _) => self.eval_and_lose(object),
            _ => {}
        }
    }
}
