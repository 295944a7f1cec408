//! Moves the body of a function that is called from one place to that place.

use std::ops::ControlFlow::Break;

use rustc_hash::{FxHashMap, FxHashSet};

use super::local::each_block;
use super::order::{Mover, is_portable};
use super::returns::{Sink, has_return, without_returns};
use super::{Cx, Spot, Tail, declarations};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::trace::{MODULE, ScopeId};
use crate::lang::python::syntax::ast::{
    Block, Expr, Name, Param, ParamKind, Slot, Stmt, StmtKind, Use, VarId, walk_stmts,
};
use crate::lang::python::verify::yields;

pub const INLINE_FUNCTION: RuleId = RuleId::safe("inline-function");

/// A function or a named lambda that is only ever called, and whose code could stand elsewhere.
pub struct Function {
    pub name: Name,
    pub at: u32,
    pub params: Vec<Param>,
    pub body: Block,
    /// Each call needs variables of its own: a closure keeps one, or one must start unbound.
    needs_fresh_variables: bool,
    /// It matters that its variables let go of their values when the call ends.
    releases: bool,
}

impl Function {
    pub fn of(stmt: &Stmt, cx: &Cx) -> Option<Self> {
        let facts = &cx.facts;
        let lambda;
        let (name, params, body) = match (&stmt.kind, stmt.as_definition()) {
            (StmtKind::Def(def), _)
                if def.decorators.is_empty()
                    && !def.is_async
                    && def.returns.is_none()
                    && def.type_params.is_empty() =>
            {
                (def.name, &def.params, &def.body[..])
            }
            (_, Some((name, Expr::Lambda(params, value)))) if facts.var(name).is_single() => {
                lambda = [stmt.with(StmtKind::Return(Some((**value).clone())))];
                (name, params, &lambda[..])
            }
            _ => return None,
        };
        let var = facts.var(name);
        let is_plain = |param: &Param| {
            let is_inert = |default: &Expr| facts.effects(default).is_droppable();
            param.kind <= ParamKind::Plain
                && param.annotation.is_none()
                && param.default.iter().all(is_inert)
        };
        if !var.is_single()
            || var.named
            || var.calls == 0
            || var.reads > var.calls
            || facts.observed.frames
            || !params.iter().all(is_plain)
        {
            return None;
        }
        let mut own: Vec<Name> = params.iter().map(|param| param.name).collect();
        let mut movable = true;
        walk_stmts(body, &mut |inner| {
            inner.binds(&mut |bound| own.push(*bound));
            inner.exprs(&mut |expr, slot| {
                movable &= is_portable(expr, facts);
                expr.walk(slot, &mut |part, slot| match part {
                    Expr::Name(bound) if slot.usage.is_target() => own.push(*bound),
                    Expr::Walrus(bound, _) => own.push(*bound),
                    Expr::Lambda(params, _) => {
                        movable &= params.iter().all(|param| param.name.short)
                    }
                    _ => {}
                });
            });
            // The end of the call may be what closes it.
            movable &= !kept_value(inner).is_some_and(|value| facts.may_hold_resource(value));
            // What follows a `try` may move into its handler.
            movable &= !(facts.observed.handled_errors
                && matches!(inner.kind, StmtKind::Try(_))
                && has_return(inner));
        });
        let scope_of = |local: &Name| facts.trace.scopes[facts.var(*local).scope];
        let is_own = |local: &Name| {
            facts.var(*local).scope != var.scope
                && scope_of(local).parent == var.scope
                && facts.var(*local).scope != MODULE
        };
        own.retain(is_own);
        movable &= own
            .iter()
            .all(|local| local.short && !facts.var(*local).exposed)
            && !is_generator(body);
        let needs_fresh_variables = own
            .iter()
            .any(|local| facts.var(*local).captured || facts.observed.unbound.contains(&local.id));
        movable.then(|| Self {
            name,
            at: stmt.at,
            params: params.clone(),
            body: body.to_vec(),
            needs_fresh_variables,
            releases: facts.observed.finalizers && !own.is_empty(),
        })
    }

    /// The value of each parameter in `call`.
    pub fn arguments(&self, call: &Expr) -> Option<Vec<Expr>> {
        let (_, args) = call.as_call()?;
        let defaults = self
            .params
            .get(args.len()..)?
            .iter()
            .map(|param| param.default.clone().filter(Expr::is_constant));
        args.iter().cloned().map(Some).chain(defaults).collect()
    }
}

/// What a statement puts in a variable, or in a container that a variable may hold.
fn kept_value(stmt: &Stmt) -> Option<&Expr> {
    match &stmt.kind {
        StmtKind::Assign(_, value) | StmtKind::AugAssign(_, _, value) => Some(value),
        StmtKind::For(each) if !matches!(each.iter, Expr::Call(..)) => Some(&each.iter),
        StmtKind::Expr(call) => match call.as_call()? {
            (Expr::Attribute(_, "add" | "append" | "extend" | "insert"), args) => args.last(),
            _ => None,
        },
        _ => None,
    }
}

/// Calls `visit` with the statements of one scope, at any depth.
pub fn own_stmts<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        if !matches!(stmt.kind, StmtKind::Def(_) | StmtKind::Class(_)) {
            stmt.blocks(&mut |inner| own_stmts(inner, visit));
        }
    }
}

pub fn is_generator(body: &[Stmt]) -> bool {
    let mut found = false;
    own_stmts(body, &mut |stmt| {
        stmt.exprs(&mut |expr, _| found |= yields(expr))
    });
    found
}

pub fn remove_definitions(module: &mut Block, unused: &FxHashSet<VarId>) {
    each_block(module, &mut |block, _| {
        block.retain(|stmt| defined(stmt).is_none_or(|name| !unused.contains(&name.id)));
    });
}

fn defined(stmt: &Stmt) -> Option<Name> {
    match &stmt.kind {
        StmtKind::Def(def) => Some(def.name),
        _ => stmt.as_definition().map(|(name, _)| name),
    }
}

/// `def f(x):print(x,x)` and `f(input())` → `x=input();print(x,x)`
pub fn inline(module: &mut Block, cx: &mut Cx) {
    for _ in 0..12 {
        cx.refresh(module);
        let mut functions = FxHashMap::default();
        gather(module, 0, &mut functions, cx);
        if functions.is_empty() {
            return;
        }
        let mut callers = FxHashMap::default();
        for found in cx
            .facts
            .trace
            .occurrences
            .iter()
            .filter(|found| functions.contains_key(&found.name.id) && found.access.reads())
        {
            callers.insert(found.name.id, found.scope);
        }
        let mut inliner = Inliner {
            cx,
            functions,
            callers,
            enclosing: Vec::new(),
            inlined: FxHashSet::default(),
        };
        inliner.block(module, Spot::MODULE);
        let inlined = inliner.inlined;
        if inlined.is_empty() {
            return;
        }
        remove_definitions(module, &inlined);
        cx.refresh(module);
        declarations::settle(module, cx, &mut |_, _| true);
        cx.fired += 1;
    }
}

/// Finds the functions that are called once, each with the size of its definition.
fn gather(
    block: &[Stmt],
    depth: usize,
    functions: &mut FxHashMap<VarId, (Function, isize)>,
    cx: &Cx,
) {
    for stmt in block {
        if defined(stmt).is_some_and(|name| cx.facts.var(name).calls == 1)
            && let Some(function) = Function::of(stmt, cx)
        {
            let size = cx.size.stmts(std::slice::from_ref(stmt), depth) + 1 + depth;
            functions.insert(function.name.id, (function, size.cast_signed()));
        }
        stmt.blocks(&mut |inner| gather(inner, depth + 1, functions, cx));
    }
}

struct Inliner<'a, 'b> {
    cx: &'a mut Cx<'b>,
    /// A function leaves this once it is inlined or edited, and waits for the next turn.
    functions: FxHashMap<VarId, (Function, isize)>,
    callers: FxHashMap<VarId, ScopeId>,
    enclosing: Vec<VarId>,
    inlined: FxHashSet<VarId>,
}

impl Inliner<'_, '_> {
    fn block(&mut self, block: &mut Block, spot: Spot<'static>) {
        let mut rest = std::mem::take(block).into_iter();
        while let Some(mut stmt) = rest.next() {
            let after = rest.as_slice();
            if let Some(expanded) = self.expand(
                &stmt,
                &Spot {
                    before: block,
                    ..spot
                },
                after,
            ) {
                block.extend(expanded);
                continue;
            }
            let function = defined(&stmt).map(|name| name.id);
            if !function.is_some_and(|id| self.inlined.contains(&id)) {
                self.enclosing.extend(function);
                spot.visit_blocks(&mut stmt, after.is_empty(), &mut |inner, spot| {
                    self.block(inner, spot)
                });
                self.enclosing
                    .truncate(self.enclosing.len() - usize::from(function.is_some()));
            }
            block.push(stmt);
        }
    }

    fn callee(&self, expr: &Expr) -> Option<VarId> {
        let id = expr.as_call()?.0.as_name()?.id;
        (self.functions.contains_key(&id) && !self.enclosing.contains(&id)).then_some(id)
    }

    fn expand(&mut self, stmt: &Stmt, spot: &Spot, after: &[Stmt]) -> Option<Block> {
        let mut call = None;
        stmt.exprs(&mut |expr, slot| {
            expr.walk(slot, &mut |part, slot| {
                call = call.or_else(|| Some((self.callee(part)?, part, slot)))
            });
        });
        let (id, call, slot) = call.filter(|_| !spot.in_class)?;
        let (function, size) = &self.functions[&id];
        let caller = self.callers[&id];
        if function.needs_fresh_variables && spot.in_loop
            || function.releases
            || !self.cx.facts.can_add_variable(caller)
        {
            return None;
        }
        let args = function.arguments(call)?;
        // The parameter would keep it after the call, and after the caller has let go.
        let facts = &self.cx.facts;
        let is_kept = |arg: &Expr| {
            facts.may_hold_resource(arg)
                || facts.observed.files
                    && arg.as_name().is_some_and(|name| facts.var(name).writes > 1)
        };
        if args.iter().any(is_kept) {
            return None;
        }
        let mut rest = stmt.clone();
        let is_call = |expr: &Expr| self.callee(expr) == Some(id);
        let Break(Some(place)) = Mover::new(self.cx, call, &is_call).stmt(&rest) else {
            return None;
        };
        let result = self.cx.fresh("result");
        place.swap(&mut rest, &mut Expr::Name(result));

        let bindings = (function.at..).zip(&function.params).zip(args);
        let bindings = bindings.map(|((at, param), arg)| Stmt {
            at,
            kind: StmtKind::Assign(vec![Expr::Name(param.name)], arg),
        });
        let mut body: Block = bindings.chain(function.body.iter().cloned()).collect();
        self.drop_declarations(&mut body, caller);
        // A handler could catch an exit.
        let tail = if after.is_empty() && !(spot.guarded && spot.tail == Tail::Exit) {
            spot.tail
        } else {
            Tail::Other
        };
        let options = self.endings(&body, rest, result, slot, tail);
        let saving = |new: &Block| spot.saving(std::slice::from_ref(stmt), new, after, self.cx);
        let (saved, best) = options
            .into_iter()
            .map(|new| (saving(&new), new))
            .max_by_key(|(saved, _)| *saved)?;
        // The assignments to parameters are likely to be inlined in turn.
        let hope = 2 * function.params.len().cast_signed();
        let at = function.at;
        if saved + size + hope <= 0 || !self.cx.admits(INLINE_FUNCTION, at) {
            return None;
        }
        self.inlined.insert(id);
        for edited in self.enclosing.iter().chain([&id]) {
            self.functions.remove(edited);
        }
        Some(best)
    }

    /// The ways to run `body` and then `rest`, which reads its value from `result`.
    fn endings(
        &self,
        body: &Block,
        rest: Stmt,
        result: Name,
        slot: Slot,
        tail: Tail,
    ) -> Vec<Block> {
        let is_result = |expr: &Expr| expr.as_name() == Some(result);
        let mut sinks = vec![];
        match &rest.kind {
            StmtKind::Return(Some(value)) if is_result(value) => sinks.push(Sink::Return),
            StmtKind::Expr(value) if is_result(value) && slot.usage == Use::Discarded => {
                sinks.push(Sink::Discard);
                sinks.extend(match tail {
                    Tail::Return => Some(Sink::Jump(StmtKind::Return(None))),
                    Tail::Continue => Some(Sink::Jump(StmtKind::Continue)),
                    Tail::Exit if self.can_exit() => Some(Sink::Jump(StmtKind::Expr(Expr::call(
                        Expr::builtin("exit"),
                        Vec::new(),
                    )))),
                    _ => None,
                });
            }
            StmtKind::Assign(targets, value) if is_result(value) => {
                sinks.push(Sink::Assign(targets.clone()))
            }
            _ => {}
        }
        let mut endings: Vec<Block> = sinks
            .iter()
            .filter_map(|sink| without_returns(body, sink, rest.at))
            .collect();
        if let Some(mut through_result) = without_returns(body, &Sink::Result(result), rest.at) {
            through_result.push(rest);
            endings.push(through_result);
        }
        endings
    }

    fn can_exit(&self) -> bool {
        let options = self.cx.options;
        !options.library
            && options.entry_points.is_empty()
            && self.cx.facts.can_use_builtin("exit")
            && !self.cx.facts.observed.foreign
    }

    /// Removes the declarations of the variables that the caller owns.
    fn drop_declarations(&self, body: &mut Block, caller: ScopeId) {
        fn edit(block: &mut Block, keep: &dyn Fn(&Name) -> bool) {
            for stmt in block.iter_mut() {
                match &mut stmt.kind {
                    StmtKind::Global(names) | StmtKind::Nonlocal(names) => names.retain(keep),
                    StmtKind::Def(_) | StmtKind::Class(_) => {}
                    _ => stmt.blocks_mut(&mut |inner| edit(inner, keep)),
                }
            }
            block.retain(|stmt| !matches!(&stmt.kind, StmtKind::Global(names) | StmtKind::Nonlocal(names) if names.is_empty()));
        }
        edit(body, &|name| self.cx.facts.var(*name).scope != caller);
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Check, becomes, stays};
    use super::INLINE_FUNCTION as RULE;

    #[test]
    fn a_body_moves_to_its_only_call() {
        becomes(
            RULE,
            "def f(x,y=1):print(x,y)\ndef g():f(input())\ng()",
            "x=input();y=1;print(x,y)",
        );
        becomes(
            RULE,
            "def f():\n if input():return 1\n print();return 2\nx=f()",
            "if input():x=1\nelse:print();x=2",
        );
        becomes(
            RULE,
            "def f():\n for c in input():\n  if c:return c\nx=f()",
            "for c in input():\n if c:x=c;break\nelse:x=None",
        );
        becomes(
            RULE,
            "def f():x=input();return x+x\nprint(f())",
            "x=input();result=x+x;print(result)",
        );
        becomes(
            RULE,
            "def f():\n while 1:\n  for c in input():return\nf()",
            "while 1:\n for c in input():exit()",
        );
    }

    #[test]
    fn declarations_follow_the_code() {
        becomes(RULE, "n=0\ndef f():global n;n+=1\nf()", "n=0;n+=1");
        becomes(
            RULE,
            "n=0\ndef f():global n;n+=1\ndef g():print(n);f()\ng();g()",
            "n=0\ndef g():global n;print(n);n+=1\ng();g()",
        );
        becomes(
            RULE,
            "def f():\n n=0\n def g():nonlocal n;n+=1\n g();g()\nf()",
            "n=0\ndef g():global n;n+=1\ng();g()",
        );
    }

    #[test]
    fn a_call_that_needs_its_own_frame_stays() {
        stays(RULE, "def f():yield 1\nprint(f())");
        stays(RULE, "def f(x):return lambda:x\nfor i in 1,2:print(f(i))");
        stays(RULE, "def f():x=1;print(locals())\nf()");
        stays(RULE, "def f():h=open('a','w');h.write('x')\nf();input()");
        stays(RULE, "def f():print(1)\nprint(input(),f())");
        stays(RULE, "def f():print(1)\nwhile f():0");
        stays(RULE, "def f():print(1)\nclass A:f()");
        stays(
            RULE,
            "def f():\n try:return 1\n finally:print(x)\nx=0;x=f()+x\nf()",
        );
        Check::of(&[RULE]).library().stays("def f():print(1)\nf()");
        let mut generic = Check::of(&[RULE]);
        generic.version = crate::lang::python::Version(12);
        generic.stays("def f[T]():print(T)\nf()");
    }
}
