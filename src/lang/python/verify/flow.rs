//! Follows a mark on each variable along every path, and lists the reads that may meet one.
//!
//! It shares nothing with the analyses that the rewrites and the renaming rely on, so that it does
//! not share their faults.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::python::syntax::ast::{
    Clause, Comp, CompKind, Expr, LogicOp, Name, Param, Pattern, Slot, Stmt, StmtKind, Try,
    UnaryOp, VarId,
};

/// What a mark means.
pub enum Question<'a> {
    /// The variable has no value. These are the ids that rewrites have made, and none is larger.
    Unbound(Range<u32>),
    /// One of its rivals, which have the same name in the same scope, has stored over its value.
    Overwritten(&'a FxHashMap<VarId, &'a [VarId]>),
}

/// The module, a function, a lambda or a generator, by its address.
pub type Frame = usize;
pub const MODULE_FRAME: Frame = 0;

#[derive(Default)]
pub struct Findings {
    pub marked_reads: FxHashSet<(VarId, Frame)>,
    pub reads: FxHashSet<(VarId, Frame)>,
    pub stores: FxHashSet<(VarId, Frame)>,
}

pub fn follow(module: &[Stmt], question: Question) -> Findings {
    let marks = match question {
        Question::Unbound(ref new) => vec![u64::MAX; new.end as usize / 64 + 1],
        Question::Overwritten(rivals) => {
            vec![
                0;
                rivals
                    .keys()
                    .map(|id| id.index() / 64 + 1)
                    .max()
                    .unwrap_or(0)
            ]
        }
    };
    let mut walker = Walker {
        question,
        now: Marks(Some(marks)),
        jumps: Jumps::default(),
        frame: MODULE_FRAME,
        back_edges: FxHashMap::default(),
        truths: FxHashSet::default(),
        exits: FxHashSet::default(),
        findings: Findings::default(),
    };
    walker.block(module);
    walker.findings
}

/// A bit for each variable, or `None` where no path leads.
#[derive(Clone, Default, PartialEq)]
struct Marks(Option<Vec<u64>>);

impl Marks {
    fn join(&mut self, other: &Self) {
        match (&mut self.0, &other.0) {
            (Some(own), Some(other)) => own.iter_mut().zip(other).for_each(|(a, b)| *a |= b),
            (None, _) => self.clone_from(other),
            (_, None) => {}
        }
    }

    fn has(&self, id: VarId) -> bool {
        let word = self.0.as_ref().and_then(|words| words.get(id.index() / 64));
        word.is_some_and(|word| word >> (id.0 % 64) & 1 == 1)
    }

    fn set(&mut self, id: VarId, mark: bool) {
        if let Some(word) = self
            .0
            .as_mut()
            .and_then(|words| words.get_mut(id.index() / 64))
        {
            *word = *word & !(1 << (id.0 % 64)) | u64::from(mark) << (id.0 % 64);
        }
    }
}

/// The marks with which control may leave the code that has been walked.
#[derive(Default)]
struct Jumps {
    broken: Marks,
    continued: Marks,
    /// Gathered only inside `try` and `with`.
    raised: Option<Marks>,
}

struct Walker<'a> {
    question: Question<'a>,
    now: Marks,
    jumps: Jumps,
    frame: Frame,
    /// What is known to come round each loop, which keeps nested loops from multiplying the work.
    back_edges: FxHashMap<usize, Marks>,
    /// Aliases of a true constant, and of `exit`.
    truths: FxHashSet<VarId>,
    exits: FxHashSet<VarId>,
    findings: Findings,
}

fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

fn is_true(test: &Expr) -> bool {
    matches!(test, Expr::Bool(true)) || test.as_i64().is_some_and(|value| value != 0)
}

impl Walker<'_> {
    fn read(&mut self, name: Name) {
        if name.id != VarId::BUILTIN {
            self.findings.reads.insert((name.id, self.frame));
            if self.now.has(name.id) {
                self.findings.marked_reads.insert((name.id, self.frame));
            }
        }
    }

    fn store(&mut self, name: Name, deletes: bool) {
        self.findings.stores.insert((name.id, self.frame));
        match self.question {
            Question::Unbound(_) => self.now.set(name.id, deletes),
            Question::Overwritten(rivals) => {
                for &rival in rivals.get(&name.id).copied().unwrap_or_default() {
                    self.now.set(rival, rival != name.id);
                }
            }
        }
        if let Some(raised) = &mut self.jumps.raised {
            raised.join(&self.now);
        }
    }

    fn take(&mut self) -> Marks {
        std::mem::take(&mut self.now)
    }

    /// Walks one way, and gives its marks. Goes on from `other`.
    fn switch(&mut self, other: Marks) -> Marks {
        std::mem::replace(&mut self.now, other)
    }

    /// Code that runs later, with no fewer variables bound than there are now.
    fn later(&mut self, frame: Frame, params: &[Param], walk: impl FnOnce(&mut Self)) {
        let now = self.now.clone();
        let outer = (std::mem::take(&mut self.jumps), self.frame);
        self.frame = frame;
        params
            .iter()
            .for_each(|param| self.store(param.name, false));
        walk(self);
        ((self.jumps, self.frame), self.now) = (outer, now);
    }

    /// `turn` walks one turn, and gives the marks with which the loop may end instead.
    fn looping(&mut self, node: usize, turn: &mut dyn FnMut(&mut Self) -> Marks) {
        let mut head = self.take();
        loop {
            head.join(self.back_edges.entry(node).or_default());
            self.now = head.clone();
            let done = turn(self);
            let mut again = self.switch(done);
            again.join(&head);
            if again == head {
                return;
            }
            self.back_edges.insert(node, again);
        }
    }

    fn loop_stmt(
        &mut self,
        stmt: &Stmt,
        [body, orelse]: [&[Stmt]; 2],
        enter: &dyn Fn(&mut Self) -> Marks,
    ) {
        let jumps = &mut self.jumps;
        let outer = [&mut jumps.broken, &mut jumps.continued].map(std::mem::take);
        self.looping(address(stmt), &mut |this| {
            let done = enter(this);
            this.block(body);
            this.now.join(&this.jumps.continued);
            done
        });
        let broken = std::mem::take(&mut self.jumps.broken);
        [self.jumps.broken, self.jumps.continued] = outer;
        self.block(orelse);
        self.now.join(&broken);
    }

    /// Gives the marks with which the code may raise or return.
    fn guarded(&mut self, walk: impl FnOnce(&mut Self)) -> Marks {
        let outer = self.jumps.raised.replace(self.now.clone());
        walk(self);
        let raised = std::mem::replace(&mut self.jumps.raised, outer).unwrap_or_default();
        self.jumps
            .raised
            .iter_mut()
            .for_each(|outer| outer.join(&raised));
        raised
    }

    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Assign(targets, value) => {
                for name in targets.iter().filter_map(Expr::as_name) {
                    self.note_alias(name, value);
                }
                self.expr(value);
                targets.iter().for_each(|target| self.target(target, false));
            }
            StmtKind::AugAssign(target, _, value) => {
                self.expr(target);
                self.expr(value);
                target
                    .as_name()
                    .into_iter()
                    .for_each(|name| self.store(name, false));
            }
            StmtKind::AnnAssign(target, annotation, value) => {
                value.iter().for_each(|value| self.expr(value));
                match target.as_name().filter(|_| value.is_none()) {
                    Some(name) => _ = self.findings.stores.insert((name.id, self.frame)),
                    None => self.target(target, false),
                }
                self.expr(annotation);
            }
            StmtKind::Delete(targets) => {
                targets.iter().for_each(|target| self.target(target, true))
            }
            StmtKind::Break => self.jumps.broken.join(&std::mem::take(&mut self.now)),
            StmtKind::Continue => self.jumps.continued.join(&std::mem::take(&mut self.now)),
            StmtKind::Assert(test, message) => {
                let failed = self.test(test);
                let passed = self.switch(failed);
                message.iter().for_each(|message| self.expr(message));
                self.now = passed;
            }
            StmtKind::If(test, body, orelse) => {
                let failed = self.test(test);
                self.block(body);
                let taken = self.switch(failed);
                self.block(orelse);
                self.now.join(&taken);
            }
            StmtKind::While(test, body, orelse) => {
                self.loop_stmt(stmt, [body, orelse], &|this| this.test(test))
            }
            StmtKind::For(each) => {
                self.expr(&each.iter);
                self.loop_stmt(stmt, [&each.body, &each.orelse], &|this| {
                    let done = this.now.clone();
                    this.target(&each.target, false);
                    done
                });
            }
            StmtKind::With(with) => {
                let raised = self.guarded(|this| {
                    for (manager, target) in &with.items {
                        this.expr(manager);
                        target.iter().for_each(|target| this.target(target, false));
                    }
                    this.block(&with.body);
                });
                // Few managers swallow an error, so a store inside one counts as a binding.
                if matches!(self.question, Question::Overwritten(_)) {
                    self.now.join(&raised);
                }
            }
            StmtKind::Try(attempt) => self.attempt(attempt),
            StmtKind::Match(subject, cases) => {
                self.expr(subject);
                let mut after = Marks::default();
                for case in cases {
                    let always = matches!(case.pattern, Pattern::As(None, _));
                    let mut missed = if always {
                        Marks::default()
                    } else {
                        self.now.clone()
                    };
                    case.pattern.exprs(&mut |expr, _| self.expr(expr));
                    case.pattern.binds(&mut |name| self.store(*name, false));
                    case.guard
                        .iter()
                        .for_each(|guard| missed.join(&self.test(guard)));
                    self.block(&case.body);
                    after.join(&self.switch(missed));
                }
                self.now.join(&after);
            }
            kind => {
                stmt.exprs(&mut |expr, _| self.expr(expr));
                if let StmtKind::Class(class) = kind {
                    self.block(&class.body);
                }
                stmt.binds(&mut |name| self.store(*name, false));
                match kind {
                    StmtKind::Def(def) => {
                        self.later(address(stmt), &def.params, |this| this.block(&def.body))
                    }
                    StmtKind::Return(_) | StmtKind::Raise(..) => self.now = Marks::default(),
                    _ => {}
                }
            }
        }
    }

    fn attempt(&mut self, attempt: &Try) {
        let left = self.guarded(|this| {
            let mut raised = this.guarded(|this| this.block(&attempt.body));
            this.block(&attempt.orelse);
            let mut after = this.take();
            for handler in &attempt.handlers {
                this.now = raised;
                handler.class.iter().for_each(|class| this.expr(class));
                raised = this.now.clone();
                let inside = this.guarded(|this| {
                    handler
                        .name
                        .iter()
                        .for_each(|name| this.store(*name, false));
                    this.block(&handler.body);
                    handler.name.iter().for_each(|name| this.store(*name, true));
                });
                after.join(&this.now);
                if attempt.is_star {
                    raised.join(&inside);
                }
            }
            this.now = after;
        });
        if attempt.finally.is_empty() {
            return;
        }
        let after = self.switch(left);
        self.block(&attempt.finally);
        // A jump out of the `try` runs the same code on its way.
        for jump in [&mut self.jumps.broken, &mut self.jumps.continued] {
            if jump.0.is_some() && matches!(self.question, Question::Overwritten(_)) {
                jump.join(&self.now);
            }
        }
        self.now = after;
        self.block(&attempt.finally);
    }

    fn target(&mut self, target: &Expr, deletes: bool) {
        match target {
            Expr::Name(name) => {
                if deletes {
                    self.read(*name);
                }
                self.store(*name, deletes);
            }
            Expr::Tuple(_) | Expr::List(_) | Expr::Starred(_) => {
                target.children(Slot::VALUE, &mut |item, _| self.target(item, deletes))
            }
            _ => self.expr(target),
        }
    }

    /// Goes on where the test holds, and gives the marks where it does not.
    fn test(&mut self, test: &Expr) -> Marks {
        match test {
            _ if is_true(test) => Marks::default(),
            Expr::Walrus(_, value) if is_true(value) => {
                self.expr(test);
                Marks::default()
            }
            Expr::Name(name) if self.truths.contains(&name.id) => {
                self.read(*name);
                Marks::default()
            }
            Expr::Unary(UnaryOp::Not, operand) => {
                let failed = self.test(operand);
                self.switch(failed)
            }
            Expr::Logic(op, operands) => {
                let mut cut_short = Marks::default();
                for operand in operands {
                    let failed = self.test(operand);
                    cut_short.join(&if *op == LogicOp::And {
                        failed
                    } else {
                        self.switch(failed)
                    });
                }
                if *op == LogicOp::And {
                    cut_short
                } else {
                    self.switch(cut_short)
                }
            }
            Expr::Compare(first, links) => {
                self.expr(first);
                let mut failed = Marks::default();
                for (_, operand) in links {
                    self.expr(operand);
                    failed.join(&self.now);
                }
                failed
            }
            _ => {
                self.expr(test);
                self.now.clone()
            }
        }
    }

    fn note_alias(&mut self, name: Name, value: &Expr) {
        if matches!(&self.question, Question::Unbound(new) if new.contains(&name.id.0)) {
            self.truths.extend(is_true(value).then_some(name.id));
            self.exits.extend(self.is_exit(value).then_some(name.id));
        }
    }

    fn is_exit(&self, callee: &Expr) -> bool {
        matches!(self.question, Question::Unbound(_))
            && match callee {
                Expr::Name(name) => {
                    matches!(name.text, "exit" | "quit") || self.exits.contains(&name.id)
                }
                _ => matches!(callee, Expr::Attribute(_, "exit")),
            }
    }

    fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Name(name) => self.read(*name),
            Expr::Walrus(name, value) => {
                self.note_alias(*name, value);
                self.expr(value);
                self.store(*name, false);
            }
            Expr::Compare(_, links) if links.len() == 1 => self.parts(expr),
            Expr::Logic(..) | Expr::Compare(..) => {
                let failed = self.test(expr);
                self.now.join(&failed);
            }
            Expr::If(test, then, otherwise) => {
                let failed = self.test(test);
                self.expr(then);
                let taken = self.switch(failed);
                self.expr(otherwise);
                self.now.join(&taken);
            }
            Expr::Lambda(params, body) => {
                let defaults = params.iter().flat_map(|param| &param.default);
                defaults.for_each(|default| self.expr(default));
                self.later(address(expr), params, |this| this.expr(body));
            }
            Expr::Comp(comp) => {
                self.expr(&comp.clauses[0].iter);
                if comp.kind == CompKind::Generator {
                    self.later(address(expr), &[], |this| this.clauses(&comp.clauses, comp));
                } else {
                    self.clauses(&comp.clauses, comp);
                }
            }
            Expr::Code {
                body,
                repeated: false,
            } => self.block(body),
            Expr::Code { body, .. } => self.looping(address(expr), &mut |this| {
                let done = this.now.clone();
                this.block(body);
                done
            }),
            Expr::Call(callee, ..) if self.is_exit(callee) => {
                self.parts(expr);
                self.now = Marks::default();
            }
            _ => self.parts(expr),
        }
    }

    fn parts(&mut self, expr: &Expr) {
        expr.children(Slot::VALUE, &mut |part, _| self.expr(part));
    }

    /// The iterable of the first clause has been evaluated.
    fn clauses(&mut self, clauses: &[Clause], comp: &Comp) {
        let [clause, rest @ ..] = clauses else {
            self.expr(&comp.element);
            return comp.value.iter().for_each(|value| self.expr(value));
        };
        self.looping(address(&clause.is_async), &mut |this| {
            let done = this.now.clone();
            this.target(&clause.target, false);
            let mut skipped = Marks::default();
            clause
                .ifs
                .iter()
                .for_each(|test| skipped.join(&this.test(test)));
            rest.first()
                .into_iter()
                .for_each(|next| this.expr(&next.iter));
            this.clauses(rest, comp);
            this.now.join(&skipped);
            done
        });
    }
}
