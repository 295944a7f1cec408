//! Marks each name after which its variable's value is never read: last reads and dead stores.

use rustc_hash::FxHashSet;

use super::trace::{MODULE, ScopeId, ScopeKind};
use super::{Facts, Var};
use crate::lang::python::syntax::ast::{Block, Expr, Name, Slot, Stmt, StmtKind, Use, VarId};

/// The variables whose values may still be read.
#[derive(Clone, Default)]
struct Live(Vec<u64>);

impl Live {
    fn contains(&self, bit: usize) -> bool {
        self.0
            .get(bit / 64)
            .is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    fn set(&mut self, bit: usize, live: bool) {
        if self.0.len() <= bit / 64 {
            self.0.resize(bit / 64 + 1, 0);
        }
        self.0[bit / 64] = self.0[bit / 64] & !(1 << (bit % 64)) | u64::from(live) << (bit % 64);
    }

    fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(word, other)| *word |= other);
    }
}

/// What is live where `break`, `continue` and an exception lead.
#[derive(Clone, Default)]
struct Exits {
    broken: Live,
    continued: Live,
    raised: Live,
}

struct Marker<'a> {
    facts: &'a Facts,
    /// The bit of each variable that is followed, numbered within its scope.
    bits: Vec<Option<usize>>,
    exits: Exits,
    /// Only what a loop's body reads first is wanted, so inner loops need one pass.
    sketching: bool,
    /// If set, gathers what is live where a function starts.
    at_entry: Option<Live>,
}

/// The locals that some path reads before it binds them, if no `with` swallows an error.
pub(super) fn read_before_binding(module: &Block, facts: &Facts) -> FxHashSet<VarId> {
    let is_doubtful = |var: &Var| {
        !var.dominated
            && !var.is_param
            && !var.captured
            && facts.trace.scopes[var.scope].kind == ScopeKind::Function
    };
    let doubtful: Vec<VarId> = facts
        .vars()
        .filter_map(|(id, var)| is_doubtful(var).then_some(id))
        .collect();
    if doubtful.is_empty() {
        return FxHashSet::default();
    }
    let mut bits = Vec::new();
    for (bit, id) in doubtful.iter().enumerate() {
        bits.resize(id.index(), None);
        bits.push(Some(bit));
    }
    let mut marker = Marker {
        facts,
        bits,
        exits: Exits::default(),
        sketching: false,
        at_entry: Some(Live::default()),
    };
    marker.block(&mut module.clone(), &mut Live::default());
    let live = marker.at_entry.unwrap_or_default();
    let unbound = doubtful.into_iter().enumerate();
    unbound
        .filter_map(|(bit, id)| live.contains(bit).then_some(id))
        .collect()
}

/// Sets [`Name::last`] on every name in an expression.
pub fn mark(module: &mut Block, facts: &Facts) {
    let mut counts = vec![0; facts.trace.scopes.len()];
    let mut bits = Vec::new();
    for (id, var) in facts.vars() {
        let scope: ScopeId = var.scope;
        let is_own = scope == MODULE || facts.trace.scopes[scope].name.is_some();
        if var.is_private() && is_own && !var.deleted {
            bits.resize(id.index(), None);
            bits.push(Some(counts[scope]));
            counts[scope] += 1;
        }
    }
    Marker {
        facts,
        bits,
        exits: Exits::default(),
        sketching: false,
        at_entry: None,
    }
    .block(module, &mut Live::default());
}

impl Marker<'_> {
    fn touch(&self, name: &mut Name, live: &mut Live, reads: bool, kills: bool) {
        let Some(&Some(bit)) = self.bits.get(name.id.index()) else {
            name.last = false;
            return;
        };
        name.last = !live.contains(bit) && !self.exits.raised.contains(bit);
        if reads || kills {
            live.set(bit, reads);
        }
    }

    /// Goes backward over what `visit` lists. A `:=` may not run, so it kills nothing.
    fn exprs(&self, live: &mut Live, mut visit: impl FnMut(&mut dyn FnMut(&mut Expr, Slot))) {
        let mut found = Vec::new();
        visit(&mut |expr, slot| {
            names(expr, slot.usage, false, &mut |name, usage, repeated| {
                found.push((*name, usage, repeated))
            });
        });
        for (name, ..) in found
            .iter_mut()
            .filter(|(_, usage, repeated)| *repeated && *usage != Use::Store)
        {
            if name.id.index() < self.bits.len() && self.facts.var(*name).writes > 1 {
                // A later turn of the comprehension may read what an earlier one binds.
                self.touch(name, live, true, false);
            }
        }
        for (name, usage, repeated) in found.iter_mut().rev() {
            let binds = matches!(usage, Use::Store | Use::Discarded);
            self.touch(name, live, !binds, *usage == Use::Store && !*repeated);
            name.last &= !*repeated;
        }
        let mut marks = found.iter();
        visit(&mut |expr, slot| {
            names(expr, slot.usage, false, &mut |name, _, _| {
                name.last = marks.next().is_some_and(|mark| mark.0.last)
            });
        });
    }

    fn expr(&self, expr: &mut Expr, usage: Use, live: &mut Live) {
        self.exprs(live, |visit| {
            visit(
                expr,
                Slot {
                    usage,
                    ..Slot::VALUE
                },
            )
        });
    }

    fn block(&mut self, block: &mut Block, live: &mut Live) {
        for stmt in block.iter_mut().rev() {
            self.stmt(stmt, live);
            live.add(&self.exits.raised);
        }
    }

    fn stmt(&mut self, stmt: &mut Stmt, live: &mut Live) {
        match &mut stmt.kind {
            StmtKind::Return(_) | StmtKind::Raise(..) => *live = self.exits.raised.clone(),
            StmtKind::Break => *live = self.exits.broken.clone(),
            StmtKind::Continue => *live = self.exits.continued.clone(),
            StmtKind::If(_, body, orelse) => {
                let mut other = live.clone();
                self.block(body, live);
                self.block(orelse, &mut other);
                live.add(&other);
            }
            StmtKind::While(test, body, orelse) => {
                let forever = matches!(test, Expr::Bool(true)) || test.as_i64() == Some(1);
                return self.looping(orelse, forever, live, &mut |this, done, live| {
                    this.block(body, live);
                    live.add(done);
                    this.expr(test, Use::Value, live);
                });
            }
            StmtKind::For(each) => {
                self.looping(&mut each.orelse, false, live, &mut |this, done, live| {
                    this.block(&mut each.body, live);
                    this.expr(&mut each.target, Use::Store, live);
                    live.add(done);
                });
                return self.expr(&mut each.iter, Use::Value, live);
            }
            StmtKind::Try(attempt) => {
                let outer = self.exits.clone();
                if !attempt.finally.is_empty() {
                    live.add(&outer.broken);
                    live.add(&outer.continued);
                    self.block(&mut attempt.finally, live);
                    self.exits.raised.add(live);
                }
                let mut caught = Live::default();
                for handler in attempt.handlers.iter_mut().rev() {
                    let mut inside = live.clone();
                    inside.add(&caught);
                    self.block(&mut handler.body, &mut inside);
                    caught.add(&inside);
                    handler
                        .class
                        .iter_mut()
                        .for_each(|class| self.expr(class, Use::Value, &mut caught));
                }
                self.block(&mut attempt.orelse, live);
                self.exits.raised.add(&caught);
                self.block(&mut attempt.body, live);
                self.exits = outer;
                return;
            }
            StmtKind::With(with) => {
                // The manager may swallow an exception.
                let outer = self.exits.raised.clone();
                if self.at_entry.is_none() {
                    self.exits.raised.add(live);
                }
                self.block(&mut with.body, live);
                self.exprs(live, |visit| stmt.exprs_mut(visit));
                live.add(&self.exits.raised);
                self.exits.raised = outer;
                return;
            }
            StmtKind::Match(_, cases) => {
                let after = live.clone();
                for case in cases {
                    let mut inside = after.clone();
                    self.block(&mut case.body, &mut inside);
                    live.add(&inside);
                }
            }
            StmtKind::Def(def) if !self.sketching => {
                let outer = std::mem::take(&mut self.exits);
                let mut inside = Live::default();
                self.block(&mut def.body, &mut inside);
                self.at_entry.iter_mut().for_each(|all| all.add(&inside));
                self.exits = outer;
            }
            StmtKind::Class(class) => self.block(&mut class.body, live),
            StmtKind::AnnAssign(_, annotation, None) => {
                return self.expr(annotation, Use::Value, live);
            }
            _ => {}
        }
        self.exprs(live, |visit| stmt.exprs_mut(visit));
    }

    /// `turn` goes backward over one turn, given what is live when the loop is done.
    fn looping(
        &mut self,
        orelse: &mut Block,
        forever: bool,
        live: &mut Live,
        turn: &mut dyn FnMut(&mut Self, &Live, &mut Live),
    ) {
        let mut done = if forever {
            Live::default()
        } else {
            live.clone()
        };
        self.block(orelse, &mut done);
        let outer = self.exits.clone();
        self.exits.broken = std::mem::take(live);
        let sketching = self.sketching;
        for is_sketch in if sketching {
            &[true][..]
        } else {
            &[true, false]
        } {
            self.sketching = *is_sketch;
            self.exits.continued = live.clone();
            turn(self, &done, live);
        }
        self.exits = outer;
    }
}

/// Lists names as they are evaluated, and whether a comprehension repeats them. The target of `:=`
/// is listed as `Discarded`.
fn names(expr: &mut Expr, usage: Use, repeated: bool, visit: &mut dyn FnMut(&mut Name, Use, bool)) {
    match expr {
        Expr::Name(name) => visit(
            name,
            if usage.is_target() { usage } else { Use::Value },
            repeated,
        ),
        Expr::Walrus(name, value) => {
            names(value, Use::Value, repeated, visit);
            visit(name, Use::Discarded, repeated);
        }
        _ => {
            let is_comp = matches!(expr, Expr::Comp(_));
            let mut inside = repeated;
            expr.children_mut(
                Slot {
                    usage,
                    ..Slot::VALUE
                },
                &mut |child, slot| {
                    names(child, slot.usage, inside, visit);
                    inside |= is_comp;
                },
            );
        }
    }
}
