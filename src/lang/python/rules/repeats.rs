//! Keeps the value of an expression that is computed again before anything could change it.

use rustc_hash::FxHashMap;

use super::Cx;
use crate::core::rule::RuleId;
use crate::lang::python::analysis::trace::MODULE;
use crate::lang::python::analysis::types::kind;
use crate::lang::python::syntax::ast::{
    Block, CompKind, Expr, Name, Slot, Stmt, StmtKind, Use, walk_stmts_mut,
};

pub const REPEAT: RuleId = RuleId::safe("repeated-expression");

/// Bounds the time that each node takes.
const MOST_AVAILABLE: usize = 48;
const LARGEST: usize = 40;

/// An expression, and the later places that are sure to compute the same object or scalar.
struct Run<'a> {
    places: Vec<(&'a Expr, Slot)>,
    at: u32,
    /// It reads what a call or a store may change.
    fragile: bool,
}

struct Finder<'a> {
    cx: &'a Cx<'a>,
    runs: Vec<Run<'a>>,
    /// The runs whose value is at hand.
    available: Vec<usize>,
    at: u32,
    /// `:=` is legal here, and binds in the right scope.
    binds: bool,
    /// A loop is being searched only for what it changes.
    rehearsing: bool,
}

/// `f(a[i][j],a[i][j])` → `f(b:=a[i][j],b)`
pub fn keep(module: &mut Block, cx: &mut Cx) {
    let has_room = !cx.options.library && cx.facts.can_add_variable(MODULE) && !cx.facts.reflective;
    if cx.hurried || !has_room || cx.facts.observed.lifetimes || cx.facts.observed.files {
        return;
    }
    cx.infer_types(module);
    let mut finder = Finder {
        cx,
        runs: Vec::new(),
        available: Vec::new(),
        at: 0,
        binds: true,
        rehearsing: false,
    };
    finder.block(module);
    let mut runs: Vec<(isize, Run)> = finder
        .runs
        .into_iter()
        .filter(|run| run.places.len() > 1)
        .map(|run| (gain(&run, cx), run))
        .collect();
    runs.sort_by_key(|(gain, _)| -gain);
    let mut claimed = rustc_hash::FxHashSet::default();
    let mut chosen = Vec::new();
    // Where letters are scarce, a new variable may cost more than it saves.
    let least = if cx
        .facts
        .vars()
        .filter(|(_, var)| var.scope == MODULE)
        .count()
        > 40
    {
        4
    } else {
        1
    };
    for (_, run) in runs.iter().filter(|(gain, _)| *gain >= least) {
        let mut nodes = Vec::new();
        run.places.iter().for_each(|(expr, _)| {
            expr.walk(Slot::VALUE, &mut |part, _| {
                nodes.push(std::ptr::from_ref(part))
            })
        });
        if nodes.iter().all(|node| !claimed.contains(node)) {
            claimed.extend(nodes);
            chosen.push((
                run.at,
                run.places
                    .iter()
                    .map(|(expr, _)| std::ptr::from_ref(*expr))
                    .collect::<Vec<_>>(),
            ));
        }
    }
    let mut edits: FxHashMap<*const Expr, (Name, bool)> = FxHashMap::default();
    for (at, places) in chosen {
        if cx.admits(REPEAT, at) {
            let name = cx.fresh("kept");
            edits.extend(
                places
                    .into_iter()
                    .enumerate()
                    .map(|(index, place)| (place, (name, index == 0))),
            );
        }
    }
    walk_stmts_mut(module, &mut |stmt| {
        stmt.exprs_mut(&mut |expr, _| edit(expr, &edits))
    });
}

fn edit(expr: &mut Expr, edits: &FxHashMap<*const Expr, (Name, bool)>) {
    match edits.get(&std::ptr::from_ref(expr)) {
        Some(&(name, true)) => *expr = Expr::Walrus(name, Box::new(expr.take())),
        Some(&(name, false)) => *expr = Expr::Name(name),
        None => expr.children_mut(Slot::VALUE, &mut |child, _| edit(child, edits)),
    }
}

fn gain(run: &Run, cx: &Cx) -> isize {
    let name = Name {
        short: true,
        ..Name::plain("a")
    };
    let gains = run.places.iter().enumerate().map(|(index, &(expr, slot))| {
        let new = if index == 0 {
            Expr::Walrus(name, Box::new(expr.clone()))
        } else {
            Expr::Name(name)
        };
        cx.size.expr(expr, slot).cast_signed() - cx.size.expr(&new, slot).cast_signed()
    });
    gains.sum()
}

impl<'a> Finder<'a> {
    fn forget(&mut self, is_stale: impl Fn(&Run) -> bool) {
        self.available.retain(|&index| !is_stale(&self.runs[index]));
    }

    fn rebind(&mut self, name: Name) {
        self.forget(|run| run.places[0].0.mentions(name));
    }

    /// Code that may not run, so what it computes is not at hand after it.
    fn branch(&mut self, find: impl FnOnce(&mut Self)) {
        let known = self.runs.len();
        find(self);
        self.available.retain(|&index| index < known);
    }

    fn repeat(&mut self, find: impl Fn(&mut Self)) {
        if !self.rehearsing && !self.available.is_empty() {
            self.rehearsing = true;
            find(self);
            self.rehearsing = false;
        }
        self.branch(find);
    }

    fn block(&mut self, block: &'a [Stmt]) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn heading(&mut self, stmt: &'a Stmt) {
        self.at = stmt.at;
        stmt.exprs(&mut |expr, slot| self.expr(expr, slot));
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        match &stmt.kind {
            StmtKind::Expr(_)
            | StmtKind::Assign(..)
            | StmtKind::Return(_)
            | StmtKind::Raise(..) => self.heading(stmt),
            StmtKind::AugAssign(target, ..) => {
                self.heading(stmt);
                target
                    .as_name()
                    .into_iter()
                    .for_each(|name| self.rebind(name));
                self.forget(|run| run.fragile);
            }
            StmtKind::If(_, body, orelse) => {
                self.heading(stmt);
                let before = self.available.clone();
                self.branch(|this| this.block(body));
                let after = std::mem::replace(&mut self.available, before);
                self.branch(|this| this.block(orelse));
                self.available.retain(|index| after.contains(index));
            }
            StmtKind::While(_, body, orelse) if orelse.is_empty() => self.repeat(|this| {
                this.heading(stmt);
                this.block(body);
            }),
            StmtKind::For(each) if each.orelse.is_empty() && !each.is_async => {
                self.at = stmt.at;
                let iterated = Slot {
                    usage: Use::Iterated,
                    after_keyword: true,
                    ..Slot::VALUE
                };
                self.expr(&each.iter, iterated);
                self.repeat(|this| {
                    this.used(&each.iter, Use::Iterated);
                    this.expr(
                        &each.target,
                        Slot {
                            usage: Use::Store,
                            ..Slot::VALUE
                        },
                    );
                    this.block(&each.body);
                });
            }
            StmtKind::Break | StmtKind::Continue => {}
            _ => {
                let binds = match stmt.kind {
                    StmtKind::Def(_) => true,
                    StmtKind::Class(_) => false,
                    _ => self.binds,
                };
                let outer = std::mem::replace(&mut self.binds, binds);
                self.available.clear();
                if !self.rehearsing {
                    stmt.blocks(&mut |block| self.branch(|this| this.block(block)));
                }
                self.binds = outer;
            }
        }
    }

    fn used(&mut self, expr: &Expr, usage: Use) {
        if self.cx.facts.use_effects(expr, usage).writes {
            self.forget(|run| run.fragile);
        }
    }

    /// Whether computing it twice gives the same object, or scalars that cannot be told apart.
    fn is_repeatable(&self, expr: &Expr) -> bool {
        let cx = self.cx;
        let mut nodes = 0;
        let is_awkward = expr.any(&mut |part| {
            nodes += 1;
            nodes > LARGEST || matches!(part, Expr::Comp(_) | Expr::Lambda(..))
        });
        let is_lookup = match expr {
            Expr::Attribute(..) => cx.is_ordinary(),
            Expr::Subscript(_, index) => {
                cx.is_ordinary() && cx.is(index, kind::INTEGER | kind::STR | kind::TUPLE)
            }
            _ => false,
        };
        nodes > 2
            && !is_awkward
            && !expr.is_constant()
            && (is_lookup || cx.is(expr, kind::SCALAR))
            && cx.effects(expr).is_pure()
    }

    fn expr(&mut self, expr: &'a Expr, slot: Slot) {
        let is_value = matches!(slot.usage, Use::Value | Use::Test | Use::Iterated)
            && !matches!(expr, Expr::Starred(_) | Expr::Slice(_) | Expr::Tuple(_));
        let known = self
            .available
            .iter()
            .copied()
            .find(|&index| is_value && self.runs[index].places[0].0 == expr);
        match expr {
            Expr::Lambda(params, _) if params.iter().all(|param| param.default.is_none()) => return,
            Expr::Lambda(..) | Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Await(_) => {
                return self.available.clear();
            }
            Expr::Comp(comp) if comp.kind == CompKind::Generator => {
                // It runs later, when the value may have been replaced.
                if expr.any(&mut |part| matches!(part, Expr::Walrus(..)))
                    || !self.cx.effects(&comp.clauses[0].iter).is_pure()
                {
                    self.available.clear();
                }
            }
            Expr::Comp(_) => {
                let outer = std::mem::replace(&mut self.binds, false);
                self.repeat(|this| {
                    expr.children(slot, &mut |child, inner| this.expr(child, inner))
                });
                self.binds = outer;
            }
            Expr::Logic(..) | Expr::If(..) | Expr::Compare(..) => {
                let mut parts = Vec::new();
                expr.children(slot, &mut |child, inner| parts.push((child, inner)));
                let (certain, rest) = parts.split_at(if matches!(expr, Expr::Compare(..)) {
                    2
                } else {
                    1
                });
                certain
                    .iter()
                    .for_each(|&(child, inner)| self.expr(child, inner));
                let known = self.runs.len();
                for &(child, inner) in rest {
                    self.node(expr, Use::Value);
                    self.expr(child, inner);
                    // Only in a chain does each part run after the one before.
                    self.available
                        .retain(|&index| index < known || !matches!(expr, Expr::If(..)));
                }
                self.available.retain(|&index| index < known);
            }
            _ => expr.children(slot, &mut |child, inner| {
                self.expr(child, inner);
                if matches!(expr, Expr::FString(_)) {
                    self.node(expr, Use::Value);
                }
            }),
        }
        self.node(expr, slot.usage);
        match known {
            _ if self.rehearsing => {}
            Some(index) => self.runs[index].places.push((expr, slot)),
            None if is_value && self.binds && self.is_repeatable(expr) => {
                if self.available.len() == MOST_AVAILABLE {
                    self.available.remove(0);
                }
                self.available.push(self.runs.len());
                self.runs.push(Run {
                    places: vec![(expr, slot)],
                    at: self.at,
                    fragile: self.cx.effects(expr).reads,
                });
            }
            None => {}
        }
        self.used(expr, slot.usage);
    }

    /// Forgets what the node itself may change.
    fn node(&mut self, expr: &Expr, usage: Use) {
        match expr {
            Expr::Walrus(name, _) => self.rebind(*name),
            Expr::Name(name) if usage.is_target() => self.rebind(*name),
            _ if !self.available.is_empty()
                && (usage.is_target() || self.cx.facts.own_effects(expr, usage).writes) =>
            {
                self.forget(|run| run.fragile)
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, stays};
    use super::REPEAT;

    const SETUP: &str = "l=[[int(input())]]*2;i=int(input())\n";

    fn kept(source: &str) -> String {
        let code = Check::of(&[REPEAT]).run(&format!("{SETUP}{source}"));
        code.splitn(3, '\n').last().unwrap().to_owned()
    }

    #[test]
    fn a_repeated_value_is_kept() {
        assert_eq!(kept("print(l[i][i],l[i][i])"), "print(kept:=l[i][i],kept)");
        assert_eq!(
            kept("if i*i+i*3:print(i*i+i*3)"),
            "if kept:=i*i+i*3:print(kept)"
        );
    }

    #[test]
    fn a_value_that_may_differ_is_computed_again() {
        let sources = [
            "print(l[i][i],l.pop(),l[i][i])",
            "print(l[i][i]);l[0][0]=1;print(l[i][i])",
            "print(i*i+i*3);i+=1;print(i*i+i*3)",
            "print(i*i+i*3)\nwhile l:print(i*i+i*3);i+=1",
            "print(i and l[i][i],l[i][i])",
            "print(l[i][i]if i else 1+l[i][i])",
            "print(l[i:]+l[:i]is l[i:]+l[:i])",
            "print(i*i+i*3,lambda:i*i+i*3)",
        ];
        sources
            .iter()
            .for_each(|source| stays(REPEAT, &format!("{SETUP}{source}")));
    }
}
