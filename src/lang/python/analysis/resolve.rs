//! Gives each variable of a freshly parsed module an id of its own, by Python's scope rules.

use rustc_hash::FxHashMap;

use super::stdlib::{self, Stdlib};
use super::trace::{Access, MODULE, ScopeId, ScopeKind, Trace};
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::{
    BinOp, Block, Expr, Ident, Slot, Stmt, StmtKind, VarId, walk_stmts,
};
use crate::lang::python::syntax::parse;

/// Returns the number of ids used.
pub fn resolve(module: &mut Block, version: Version, library: &Stdlib) -> u32 {
    let mut trace = Trace::of(module, &mut |_, _| {});
    let stars = star_imports(module);
    let is_shadowed = |text| stars.iter().any(|star| library.may_export(star, text));
    let mut execs = trace
        .occurrences
        .iter()
        .filter(|found| found.name.text == "exec")
        .peekable();
    if execs.peek().is_some() && execs.all(|found| !found.access.writes()) && !is_shadowed("exec") {
        embed_code(module, version);
        trace = Trace::of(module, &mut |_, _| {});
    }

    let mut declared = FxHashMap::default();
    for found in trace
        .occurrences
        .iter()
        .filter(|found| found.access.is_declaration())
    {
        declared.insert((found.scope, found.name.text), found.access);
    }
    let mut bound: FxHashMap<(ScopeId, Ident), VarId> = FxHashMap::default();
    let bind = |bound: &mut FxHashMap<_, _>, key| {
        let next = VarId(bound.len() as u32 + 1);
        *bound.entry(key).or_insert(next)
    };
    for found in trace
        .occurrences
        .iter()
        .filter(|found| found.access.writes())
    {
        let (scope, text) = (trace.binder(found), found.name.text);
        match declared.get(&(scope, text)) {
            Some(Access::Nonlocal) => {}
            Some(_) => _ = bind(&mut bound, (MODULE, text)),
            None => _ = bind(&mut bound, (scope, text)),
        }
    }

    let mut ids = Vec::with_capacity(trace.occurrences.len());
    for found in &trace.occurrences {
        let (start, text) = (trace.binder(found), found.name.text);
        let mut visible = trace
            .outward(start)
            .filter(|&scope| scope == start || trace.scopes[scope].kind != ScopeKind::Class);
        let id = visible.find_map(|scope| match declared.get(&(scope, text)) {
            Some(Access::Global) => Some(bound.get(&(MODULE, text)).copied()),
            _ => bound.get(&(scope, text)).copied().map(Some),
        });
        ids.push(match id.flatten() {
            Some(id) => id,
            None if stdlib::builtins().always.contains(text) && !is_shadowed(text) => {
                VarId::BUILTIN
            }
            None => bind(&mut bound, (MODULE, text)),
        });
    }
    Trace::of(module, &mut |index, name| name.id = ids[index]);
    bound.len() as u32 + 1
}

pub fn star_imports(module: &[Stmt]) -> Vec<Ident> {
    let mut stars = Vec::new();
    walk_stmts(module, &mut |stmt| {
        if let StmtKind::ImportStar(source) = stmt.kind {
            stars.push(source);
        }
    });
    stars
}

/// Parses the strings of `exec("...")` and `exec("..." * n)` that run in the module's own scope.
fn embed_code(block: &mut Block, version: Version) {
    for stmt in block {
        if !matches!(stmt.kind, StmtKind::Def(_) | StmtKind::Class(_)) {
            let at = stmt.at;
            stmt.exprs_mut(&mut |expr, _| embed_in(expr, at, version));
            stmt.blocks_mut(&mut |inner| embed_code(inner, version));
        }
    }
}

fn embed_in(expr: &mut Expr, at: u32, version: Version) {
    if matches!(expr, Expr::Lambda(..) | Expr::Comp(_)) {
        return;
    }
    expr.children_mut(Slot::VALUE, &mut |child, _| embed_in(child, at, version));
    let Expr::Call(callee, args, keywords) = expr else {
        return;
    };
    let (literal, repeated) = match &mut args[..] {
        _ if callee.as_builtin() != Some("exec") || !keywords.is_empty() => return,
        [Expr::Binary(left, BinOp::Mul, right)] => (
            if matches!(**left, Expr::Str(_)) {
                &mut **left
            } else {
                &mut **right
            },
            true,
        ),
        [literal] => (literal, false),
        _ => return,
    };
    if let Some(mut body) = literal
        .as_string()
        .and_then(|text| simple_statements(&text, repeated, version))
    {
        body.iter_mut().for_each(|stmt| stmt.at += at);
        *literal = Expr::Code { body, repeated };
    }
}

fn simple_statements(text: &str, repeated: bool, version: Version) -> Option<Block> {
    // Text that does not compile must still fail when it is run.
    let (body, is_vetted) = parse::parse_checked(text, version, true, true).ok()?;
    let is_simple = |stmt: &Stmt| {
        matches!(
            stmt.kind,
            StmtKind::Expr(_) | StmtKind::Assign(..) | StmtKind::AugAssign(..)
        )
    };
    let repeats = || {
        text.ends_with([';', '\n'])
            && parse::parse_strictly(&text.repeat(2), version)
                .is_ok_and(|twice| twice == [&body[..], &body].concat())
    };
    (is_vetted && !body.is_empty() && body.iter().all(is_simple) && (!repeated || repeats()))
        .then_some(body)
}
