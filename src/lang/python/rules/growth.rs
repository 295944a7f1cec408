//! Holds every safe local rule to the order of growth of the code that it replaces.
//!
//! Work is a resource and a variable whose size sets how much of it is used. New code may do work
//! only where the old code did, and on every path only where the old code did on every path.
//! Arithmetic counts as one step, however long its integers.

use rustc_hash::FxHashSet;

use super::Cx;
use super::idioms::shapes::{always_jumps, has_jump};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::types::kind;
use crate::lang::python::syntax::ast::{
    BinOp, CmpOp, Comp, CompKind, Expr, Ident, Name, Slot, Stmt, StmtKind, Use, VarId, walk_exprs,
    walk_stmts,
};

/// Any safe local rule, where it breaks this.
pub const SLOWER: RuleId = RuleId::bold("slower-form");

/// Going through this many items counts as one step.
const FEW: f64 = 100.0;
/// So does making a sequence of this many by `*`, which is far quicker.
const FEW_COPIES: f64 = 1e4;
/// Holding this many items counts as no memory.
const MODEST: f64 = 1e6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Time,
    Memory,
    /// A generator over an iterator takes a frame for each link of a chain.
    Stack,
}

/// Stands for a size that no variable sets.
const NO_VARIABLE: Ident = "";

#[derive(Default)]
struct Work {
    certain: FxHashSet<(Resource, Ident)>,
    possible: FxHashSet<(Resource, Ident)>,
}

impl Work {
    fn add(&mut self, resource: Resource, name: Ident) {
        self.certain.insert((resource, name));
        self.possible.insert((resource, name));
    }

    /// For an amount that any of the variables in a number may set.
    fn add_count(&mut self, resource: Resource, count: &Expr) {
        let mut names = Vec::new();
        count.walk(Slot::VALUE, &mut |part, _| {
            names.extend(
                part.as_name()
                    .filter(|name| name.id != VarId::BUILTIN)
                    .map(|name| name.text),
            )
        });
        names.extend(names.is_empty().then_some(NO_VARIABLE));
        names.into_iter().for_each(|name| self.add(resource, name));
    }

    fn then(&mut self, next: Self) {
        self.certain.extend(next.certain);
        self.possible.extend(next.possible);
    }

    fn or(mut self, other: Self) -> Self {
        self.certain.retain(|work| other.certain.contains(work));
        self.possible.extend(other.possible);
        self
    }

    fn perhaps(self) -> Self {
        self.or(Self::default())
    }

    /// A variable that the old code lacks stands for a part of what that worked on.
    fn is_within(&self, old: impl FnOnce() -> Self, was_there: impl Fn(Ident) -> bool) -> bool {
        if self.possible.is_empty() {
            return true;
        }
        let old = old();
        let mut added = self
            .certain
            .difference(&old.certain)
            .chain(self.possible.difference(&old.possible));
        added.all(|&(_, name)| name != NO_VARIABLE && !was_there(name))
    }
}

fn is_named(expr: &Expr, text: Ident) -> bool {
    matches!(expr, Expr::Name(Name { text: own, .. }) | Expr::Attribute(_, own) if *own == text)
}

impl Cx<'_> {
    pub fn may_be_slower(&self) -> bool {
        self.gate.is_bold() && !self.is_skipped(SLOWER)
    }

    pub fn keeps_growth(&self, old: &Expr, new: &Expr, slot: Slot) -> bool {
        let was_there = |text| old.any(&mut |part| is_named(part, text));
        self.work(new, slot)
            .is_within(|| self.work(old, slot), was_there)
    }

    pub fn keeps_growth_of_stmts(&self, old: &[Stmt], new: &[Stmt]) -> bool {
        let was_there = |text| {
            let mut found = false;
            walk_exprs(old, &mut |part, _| found |= is_named(part, text));
            found
        };
        let old_work = || {
            let mut work = self.work_of_block(old);
            // A loop that counts takes as long as a `for` to its limit.
            for stmt in old {
                if let StmtKind::While(test, body, _) = &stmt.kind
                    && !self.may_stop_early(body)
                {
                    work.add_count(Resource::Time, test);
                }
            }
            work
        };
        self.work_of_block(new).is_within(old_work, was_there)
    }

    fn work_of_block(&self, block: &[Stmt]) -> Work {
        let mut work = Work::default();
        for (index, stmt) in block.iter().enumerate() {
            stmt.exprs(&mut |expr, slot| work.then(self.work(expr, slot)));
            match &stmt.kind {
                StmtKind::If(_, then, otherwise) if always_jumps(then) => {
                    let mut rest = self.work_of_block(otherwise);
                    rest.then(self.work_of_block(&block[index + 1..]));
                    work.then(self.work_of_block(then).or(rest));
                    break;
                }
                StmtKind::If(_, then, otherwise) => {
                    work.then(self.work_of_block(then).or(self.work_of_block(otherwise)))
                }
                StmtKind::For(each) if !self.may_stop_early(&each.body) => {
                    self.walk(&each.iter, &mut work);
                    let mut kept = Work::default();
                    self.hold(&each.iter, &mut kept);
                    match &each.body[..] {
                        body if body.iter().any(|stmt| self.keeps_something(stmt)) => {
                            work.then(kept)
                        }
                        body => walk_stmts(body, &mut |stmt| {
                            if self.keeps_something(stmt) {
                                work.possible.extend(&kept.possible);
                            }
                        }),
                    }
                    stmt.blocks(&mut |inner| work.then(self.work_of_block(inner)));
                }
                StmtKind::While(_, body, orelse) if orelse.is_empty() => {
                    // A leading exit is as much a part of the condition as the test is.
                    let exit = body.iter().position(|it| it.as_definition().is_none());
                    let is_exit = |&at: &usize| {
                        matches!(&body[at].kind, StmtKind::If(_, then, otherwise)
                            if otherwise.is_empty() && then.iter().all(|it| it.kind == StmtKind::Break))
                    };
                    let (head, rest) = body.split_at(exit.filter(is_exit).map_or(0, |at| at + 1));
                    work.then(self.work_of_block(head));
                    work.then(self.work_of_block(rest));
                }
                _ => stmt.blocks(&mut |inner| work.then(self.work_of_block(inner))),
            }
        }
        work
    }

    fn may_stop_early(&self, body: &[Stmt]) -> bool {
        let mut stops = has_jump(body, &StmtKind::Break);
        walk_stmts(body, &mut |stmt| {
            stops |= matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Raise(..))
        });
        walk_exprs(body, &mut |expr, _| {
            stops |= matches!(
                expr,
                Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Attribute(_, "exit")
            ) || matches!(expr.as_builtin(), Some("exit" | "quit"));
        });
        stops
    }

    /// It makes a collection or a string longer, or may.
    fn keeps_something(&self, stmt: &Stmt) -> bool {
        match &stmt.kind {
            StmtKind::Expr(call) => matches!(call.as_method_call(), Some((_, "append" | "add", _))),
            StmtKind::AugAssign(target, BinOp::Add, _) => self.is(target, kind::LIST | kind::STR),
            StmtKind::Assign(targets, _) => {
                matches!(&targets[..], [Expr::Subscript(object, _)] if self.is(object, kind::DICT))
            }
            StmtKind::For(each) => each.body.iter().any(|inner| self.keeps_something(inner)),
            _ => false,
        }
    }

    /// Each item of `operand` is gone through.
    fn walk(&self, operand: &Expr, work: &mut Work) {
        self.add_items(Resource::Time, operand, work);
    }

    /// Something is kept for each item of `operand`.
    fn hold(&self, operand: &Expr, work: &mut Work) {
        self.add_items(Resource::Memory, operand, work);
    }

    fn is_long(&self, operand: &Expr) -> bool {
        let mut work = Work::default();
        self.walk(operand, &mut work);
        !work.possible.is_empty()
    }

    /// Adds whatever sets the number of items, unless that is bounded. A value of unknown type
    /// counts for nothing, since no safe rule copies one, or evaluates it early.
    fn add_items(&self, resource: Resource, expr: &Expr, work: &mut Work) {
        let most = if resource == Resource::Time {
            FEW
        } else {
            MODEST
        };
        let is_unbounded = || {
            let known = self.types.of(expr);
            // A copy takes no more memory than its source does already.
            let kinds = if resource == Resource::Time {
                kind::SIZED
            } else {
                kind::RANGE
            } | kind::ITERATOR;
            known.kinds & kinds != 0 && known.length.high > most
        };
        match (expr, expr.as_builtin_call()) {
            (Expr::Comp(comp), _) if comp.kind == CompKind::Generator => comp
                .clauses
                .iter()
                .for_each(|clause| self.add_items(resource, &clause.iter, work)),
            (_, Some(("range", bounds))) => {
                let items = self.types.of_items(expr).range;
                let is_held = resource == Resource::Memory
                    && bounds.iter().all(|it| it.is_literal() || is_length(it));
                if items.high - items.low > most && !is_held {
                    work.add_count(resource, expr);
                }
            }
            (Expr::Binary(left, BinOp::Mul, right), _)
                if let Some((unit, count)) = self.as_repetition(left, right) =>
            {
                self.add_items(resource, unit, work);
                self.add_copies(resource, count, most, work);
            }
            (Expr::Name(name) | Expr::Walrus(name, _), _) if is_unbounded() => {
                work.add(resource, name.text)
            }
            (Expr::Attribute(_, name), _) if is_unbounded() => work.add(resource, name),
            (Expr::Subscript(whole, index), _) => match (&**index, whole.as_items()) {
                (Expr::Slice(bounds), _) if is_short_slice(bounds) => {}
                (Expr::Slice(_), _) => self.add_items(resource, whole, work),
                (_, Some(items)) => items
                    .iter()
                    .for_each(|item| self.add_items(resource, item, work)),
                _ if is_unbounded() && !whole.is_literal() => work.add_count(resource, whole),
                _ => {}
            },
            (Expr::If(_, then, otherwise), _) => [then, otherwise]
                .iter()
                .for_each(|it| self.add_items(resource, it, work)),
            (Expr::List(items) | Expr::Tuple(items) | Expr::Set(items), _) => items
                .iter()
                .filter(|item| item.is_starred())
                .for_each(|item| self.add_items(resource, item, work)),
            (Expr::Starred(_) | Expr::FString(_) | Expr::Logic(..), _) => expr
                .children(Slot::VALUE, &mut |part, _| {
                    self.add_items(resource, part, work)
                }),
            (Expr::Binary(left, _, right), _) => [left, right]
                .iter()
                .for_each(|it| self.add_items(resource, it, work)),
            (Expr::Call(callee, args, _), _) if is_unbounded() => {
                match &**callee {
                    Expr::Attribute(receiver, _) => self.add_items(resource, receiver, work),
                    Expr::Name(name) if name.id != VarId::BUILTIN => work.add(resource, name.text),
                    _ => {}
                }
                args.iter()
                    .for_each(|arg| self.add_items(resource, arg, work));
            }
            _ => {}
        }
    }

    /// The sequence and the count.
    fn as_repetition<'e>(&self, left: &'e Expr, right: &'e Expr) -> Option<(&'e Expr, &'e Expr)> {
        [(left, right), (right, left)]
            .into_iter()
            .find(|(unit, _)| self.is(unit, kind::SEQUENCE))
    }

    fn add_copies(&self, resource: Resource, count: &Expr, most: f64, work: &mut Work) {
        let is_bounded = self
            .types
            .of(count)
            .is_integer_within(f64::NEG_INFINITY, most);
        if !(is_bounded || resource == Resource::Memory && is_length(count)) {
            work.add_count(resource, count);
        }
    }

    fn work(&self, expr: &Expr, slot: Slot) -> Work {
        let mut work = Work::default();
        self.add_work(
            expr,
            slot,
            slot.usage == Use::Iterated && !slot.after_keyword,
            &mut work,
        );
        work
    }

    /// `is_used_up` if all its items are taken at once.
    fn add_work(&self, expr: &Expr, slot: Slot, is_used_up: bool, work: &mut Work) {
        if is_used_up && !slot.usage.is_target() {
            self.walk(expr, work);
        }
        let (mut parts_are_used_up, mut certain_parts) = (false, usize::MAX);
        match expr {
            Expr::If(test, then, otherwise) => {
                work.then(self.work(test, Slot::VALUE));
                return work.then(
                    self.work(then, Slot::VALUE)
                        .or(self.work(otherwise, Slot::VALUE)),
                );
            }
            Expr::Comp(comp) => return self.add_comprehension(comp, is_used_up, slot, work),
            Expr::Logic(..) => certain_parts = 1,
            Expr::Compare(first, links) => {
                certain_parts = 2;
                let mut left = &**first;
                for (index, (op, right)) in links.iter().enumerate() {
                    let mut link = Work::default();
                    self.add_comparison(left, *op, right, &mut link);
                    work.then(if index == 0 { link } else { link.perhaps() });
                    left = right;
                }
            }
            Expr::Binary(left, BinOp::Mul, right)
                if let Some((unit, count)) = self.as_repetition(left, right) =>
            {
                self.walk(unit, work);
                self.add_copies(Resource::Time, count, FEW_COPIES, work);
                self.add_copies(Resource::Memory, count, MODEST, work);
            }
            Expr::Binary(left, BinOp::Mod, right) if self.is(left, kind::STR) => {
                let values = right.as_items().unwrap_or(std::slice::from_ref(right));
                values.iter().for_each(|value| self.walk(value, work))
            }
            Expr::Binary(_, BinOp::Add, _) => self.walk(expr, work),
            Expr::FString(_) => parts_are_used_up = true,
            Expr::Subscript(whole, index)
                if matches!(**index, Expr::Slice(_))
                    && !slot.usage.is_target()
                    && !self.is(whole, kind::RANGE) =>
            {
                self.walk(expr, work)
            }
            Expr::Starred(items) if !slot.usage.is_target() => self.hold(items, work),
            Expr::Call(callee, args, _) => {
                let name = match &**callee {
                    Expr::Attribute(_, method) => Some(*method),
                    _ => callee.as_builtin(),
                };
                parts_are_used_up = name.is_some_and(|name| !is_quick(name));
                if let (Expr::Attribute(receiver, _), true) = (&**callee, parts_are_used_up) {
                    self.walk(receiver, work);
                }
                if let Some(
                    "dict" | "extend" | "join" | "list" | "set" | "sorted" | "tuple" | "update",
                ) = name
                {
                    args.iter().for_each(|items| self.hold(items, work));
                }
            }
            _ => {}
        }
        let mut index = 0;
        expr.children(slot, &mut |part, slot| {
            let is_used_up = parts_are_used_up && slot.usage != Use::Callee || expr.is_starred();
            if index < certain_parts {
                self.add_work(part, slot, is_used_up, work);
            } else {
                work.then(self.work(part, slot).perhaps());
            }
            index += 1;
        });
    }

    fn add_comparison(&self, left: &Expr, op: CmpOp, right: &Expr, work: &mut Work) {
        match op {
            CmpOp::Is | CmpOp::IsNot => {}
            CmpOp::In | CmpOp::NotIn if self.is(right, kind::SET | kind::DICT | kind::RANGE) => {}
            CmpOp::In | CmpOp::NotIn => self.walk(right, work),
            // It ends with the shorter operand.
            _ if self.is_long(left) && self.is_long(right) => {
                [left, right].iter().for_each(|it| self.walk(it, work))
            }
            _ => {}
        }
    }

    fn add_comprehension(&self, comp: &Comp, is_used_up: bool, slot: Slot, work: &mut Work) {
        let is_lazy = comp.kind == CompKind::Generator;
        let mut inside = Work::default();
        for part in [&comp.element].into_iter().chain(&comp.value) {
            inside.then(self.work(part, Slot::VALUE));
        }
        for clause in comp.clauses.iter().rev() {
            if !is_lazy {
                self.hold(&clause.iter, &mut inside);
            }
            for test in clause.ifs.iter().rev() {
                inside = inside.perhaps();
                inside.then(self.work(test, Slot::VALUE));
            }
            self.add_work(
                &clause.iter,
                Slot::VALUE,
                !is_lazy || is_used_up,
                &mut inside,
            );
        }
        let source = &comp.clauses[0].iter;
        if is_lazy && !is_used_up && slot.usage != Use::Iterated && !self.is(source, kind::SIZED) {
            inside.add_count(Resource::Stack, source);
        }
        work.then(inside);
    }
}

fn is_short_slice(bounds: &[Option<Expr>; 3]) -> bool {
    let bounds = bounds
        .each_ref()
        .map(|bound| bound.as_ref().map(Expr::as_i64));
    matches!(
        bounds,
        [None | Some(Some(0..)), Some(Some(0..100)), None] | [Some(Some(-100..0)), _, None]
    )
}

/// It is about the length of a collection.
fn is_length(count: &Expr) -> bool {
    match count {
        Expr::Binary(left, BinOp::Add | BinOp::Sub | BinOp::FloorDiv, right) => {
            is_length(left) && right.is_literal()
        }
        Expr::Unary(_, inner) => is_length(inner),
        _ => count.as_length().is_some(),
    }
}

/// A builtin or a method that may leave items of its operands alone.
fn is_quick(name: &str) -> bool {
    matches!(
        name,
        "add"
            | "all"
            | "any"
            | "append"
            | "bool"
            | "discard"
            | "endswith"
            | "enumerate"
            | "filter"
            | "get"
            | "isinstance"
            | "items"
            | "iter"
            | "keys"
            | "len"
            | "map"
            | "next"
            | "pop"
            | "range"
            | "reversed"
            | "setdefault"
            | "startswith"
            | "type"
            | "values"
            | "zip"
    )
}

#[cfg(test)]
mod tests {
    use super::super::idioms::testing::*;

    /// The idiom fires only as a bold one.
    #[track_caller]
    fn is_bold(rules: impl Rules, source: &str, slower: &str) {
        block_keeps(rules.ids(), source);
        let check = Check::of(&[rules.ids(), SLOWER.ids()]);
        check.becomes(
            &format!("{VARIABLES}{source}"),
            &format!("{VARIABLES}{slower}"),
        );
    }

    #[test]
    fn a_search_stays_behind_its_test() {
        is_bold(LOGIC, "if p and i+1 in a:u()", "if p*(i+1 in a):u()");
        is_bold(CHOICE, "u(s+t if p else t[:1])", "u([t[:1],s+t][p])");
        keeps(LOGIC, "p or s.upper()=='A',p and s<t,p and s[1:]=='a'");
        keeps(CHOICE, "d[n]if n in d else s.split(),f'{a}'if p else t");
        block_keeps(BRANCH, "if i>9:k=s[::-1]\nelse:del a[0]");
        tests_as(LOGIC, "p and i+1 in d", "p*(i+1 in d)");
        shortens(CHOICE, "s+'a'if p else s+'b'", "s+'ba'[p]");
    }

    #[test]
    fn a_count_with_no_bound_takes_no_memory() {
        is_bold(LOOP, "for k in range(i):u()", "for _ in' '*i:u()");
        is_bold(PRINT, "for k in range(i):print()", "print(end='\\n'*i)");
        block_keeps(LOOP, "while u():\n for k in range(i):u(k,1)");
        block_keeps(PRINT, "for k in range(i):print(k,end=' ')\nprint()");
        keeps(
            ITERABLE,
            "sum(u()for k in range(i)),[u()for k in range(i)if v()]",
        );
        block_shortens(LOOP, "for k in range(i%999):u()", "for _ in' '*(i%999):u()");
        block_shortens(
            LOOP,
            "for k in range(i):a.append(u())",
            "for _ in' '*i:a.append(u())",
        );
    }

    #[test]
    fn a_loop_that_may_stop_early_makes_no_copy() {
        block_keeps(LOOP, "for k in reversed(s):\n if u(k):break");
        block_keeps(
            ITERABLE,
            "for k in reversed(s):\n if u(k):break\nu(any(k>t for k in reversed(s)))",
        );
        block_keeps(LOOP, "for k in range(len(s)-1):\n if u():raise SystemExit");
        block_shortens(
            LOOP,
            "for k in reversed(s):t=u(k)",
            "for k in s[::-1]:t=u(k)",
        );
    }

    #[test]
    fn a_chain_of_iterators_takes_no_frames() {
        is_bold(
            ITERABLE,
            "m=filter(lambda k:k%i,u)",
            "m=(k for k in u if k%i)",
        );
        keeps(ITERABLE, "v(map(lambda k:-k,u))");
        shortens(ITERABLE, "v(map(lambda k:-k,a))", "v(-k for k in a)");
    }
}
