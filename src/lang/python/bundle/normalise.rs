//! Says outright, in one module's tree, what depends on its being a module of its own.

use rustc_hash::FxHashSet;

use super::project::last_name;
use crate::core::bundle::Place;
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::{
    BinOp, Block, CmpOp, Expr, Ident, Stmt, StmtKind, UnaryOp, intern, walk_exprs, walk_stmts,
    walk_stmts_mut,
};
use crate::lang::python::syntax::print::{Style, print};

pub fn docstring(block: &[Stmt]) -> Option<&Expr> {
    match &block.first()?.kind {
        StmtKind::Expr(text @ Expr::Str(_)) => Some(text),
        _ => None,
    }
}

/// Replaces each statement, at any depth and from the inside out, by what `edit` makes of it.
pub fn splice(block: &mut Block, edit: &mut dyn FnMut(Stmt) -> Block) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut(&mut |inner| splice(inner, edit));
        block.extend(edit(stmt));
    }
}

/// `if TYPE_CHECKING:…` and an imported module's `if __name__=="__main__":…` → their `else`
pub fn drop_dead_branches(tree: &mut Block, is_main: bool) {
    let mut may_check_types = false;
    walk_stmts(tree, &mut |stmt| {
        if let Some((name, value)) = stmt.as_definition() {
            may_check_types |= name.text == "TYPE_CHECKING" && *value != Expr::Bool(false);
        }
    });
    let is_false = |test: &Expr| match test {
        Expr::Compare(left, links) => match &links[..] {
            [(CmpOp::Eq, right)] => [(&**left, right), (right, left)]
                .iter()
                .any(|(name, text)| {
                    !is_main
                        && name.as_name().is_some_and(|name| name.text == "__name__")
                        && **text == Expr::str("__main__")
                }),
            _ => false,
        },
        Expr::Bool(false) => true,
        _ => last_name(test) == Some("TYPE_CHECKING") && !may_check_types,
    };
    splice(tree, &mut |stmt| match stmt.kind {
        StmtKind::If(test, _, orelse) if is_false(&test) => orelse,
        StmtKind::If(Expr::Unary(UnaryOp::Not, test), body, _) if is_false(&test) => body,
        _ => vec![stmt],
    });
}

/// `path` as it is if it leads out of every package.
pub fn absolute(path: &str, package: &str) -> Ident {
    let rest = path.trim_start_matches('.');
    let parts: Vec<&str> = package.split('.').filter(|it| !it.is_empty()).collect();
    let dots = path.len() - rest.len();
    if dots == 0 || dots > parts.len() {
        return intern(path);
    }
    let mut parts = parts[..=parts.len() - dots].to_vec();
    parts.extend((!rest.is_empty()).then_some(rest));
    intern(&parts.join("."))
}

pub fn make_absolute(tree: &mut Block, package: &str) {
    walk_stmts_mut(tree, &mut |stmt| {
        if let StmtKind::ImportFrom(path, _) | StmtKind::ImportStar(path) = &mut stmt.kind {
            *path = absolute(path, package);
        }
    });
}

/// The names in `__all__`, if there is one. An error has the place where it is computed.
pub fn listed_exports(tree: &[Stmt]) -> Result<Option<Vec<Ident>>, Place> {
    let is_all = |expr: &Expr| expr.as_name().is_some_and(|name| name.text == "__all__");
    let strings = |list: &Expr| match list {
        Expr::List(items) | Expr::Tuple(items) => (items.iter())
            .map(|item| item.as_string().map(|name| intern(&name)))
            .collect::<Option<Vec<_>>>(),
        _ => None,
    };
    let mut listed: Option<Vec<Ident>> = None;
    for stmt in tree {
        match &stmt.kind {
            StmtKind::Assign(targets, value) if targets.iter().any(is_all) => {
                listed = Some(strings(value).ok_or(stmt.at)?)
            }
            StmtKind::AnnAssign(target, _, Some(value)) if is_all(target) => {
                listed = Some(strings(value).ok_or(stmt.at)?)
            }
            StmtKind::AugAssign(target, BinOp::Add, value) if is_all(target) => {
                let more = strings(value).ok_or(stmt.at)?;
                listed.as_mut().ok_or(stmt.at)?.extend(more)
            }
            _ => {
                let mut is_used = false;
                let alone = std::slice::from_ref(stmt);
                walk_exprs(alone, &mut |expr, _| is_used |= is_all(expr));
                stmt.binds(&mut |name| is_used |= name.text == "__all__");
                if is_used {
                    return Err(stmt.at);
                }
            }
        }
    }
    Ok(listed)
}

/// Drops the imports from `__future__`, and makes strings of the annotations that they postpone.
/// Returns where that is asked for.
pub fn settle_future(tree: &mut Block, version: Version) -> Option<Place> {
    let mut postponed = None;
    tree.retain(|stmt| match &stmt.kind {
        StmtKind::ImportFrom("__future__", aliases) => {
            if aliases.iter().any(|alias| alias.path == "annotations") {
                postponed = Some(stmt.at);
            }
            false
        }
        _ => true,
    });
    postponed?;
    let readable = Style {
        readable: true,
        ..Style::default()
    };
    walk_stmts_mut(tree, &mut |stmt| {
        let at = stmt.at;
        annotations(stmt, &mut |annotation| {
            let kind = StmtKind::Expr(annotation.take());
            *annotation = Expr::str(print(&[Stmt { at, kind }], version, readable).trim_end());
        })
    });
    postponed
}

pub fn annotations(stmt: &mut Stmt, visit: &mut dyn FnMut(&mut Expr)) {
    match &mut stmt.kind {
        StmtKind::AnnAssign(_, annotation, _) => visit(annotation),
        StmtKind::Def(def) => {
            let params = def.params.iter_mut().flat_map(|it| &mut it.annotation);
            params.chain(&mut def.returns).for_each(visit)
        }
        _ => {}
    }
}

/// `x:int=1` → `x=1` among a module's own variables, which a function could not annotate.
pub fn drop_global_annotations(block: &mut Block) {
    block.retain_mut(|stmt| {
        match &mut stmt.kind {
            StmtKind::Def(_) | StmtKind::Class(_) => {}
            StmtKind::AnnAssign(_, _, None) => return false,
            StmtKind::AnnAssign(target, _, Some(value)) => {
                stmt.kind = StmtKind::Assign(vec![target.take()], value.take())
            }
            _ => stmt.blocks_mut(&mut drop_global_annotations),
        }
        true
    });
}

/// The names that are bound once `block` has run to its end, whichever way it went.
pub fn surely_bound(block: &[Stmt]) -> FxHashSet<Ident> {
    let mut bound = FxHashSet::default();
    for stmt in block {
        let mut ways: Vec<Vec<&Block>> = Vec::new();
        match &stmt.kind {
            StmtKind::If(_, body, orelse) => ways = vec![vec![body], vec![orelse]],
            StmtKind::With(with) => ways = vec![vec![&with.body]],
            StmtKind::Try(attempt) => {
                ways.push(vec![&attempt.body, &attempt.orelse]);
                ways.extend(attempt.handlers.iter().map(|handler| vec![&handler.body]));
            }
            StmtKind::Assign(targets, _) => {
                let items = targets.iter().flat_map(|target| match target {
                    Expr::Tuple(items) => &items[..],
                    _ => std::slice::from_ref(target),
                });
                bound.extend(items.filter_map(Expr::as_name).map(|name| name.text))
            }
            StmtKind::AnnAssign(Expr::Name(name), _, Some(_)) => _ = bound.insert(name.text),
            StmtKind::Match(..) => {}
            _ => stmt.binds(&mut |name| _ = bound.insert(name.text)),
        }
        let raises =
            |it: &&Block| matches!(it.last().map(|it| &it.kind), Some(StmtKind::Raise(..)));
        let each = (ways.iter().filter(|way| !way.iter().any(raises)))
            .map(|way| FxHashSet::from_iter(way.iter().flat_map(|block| surely_bound(block))));
        bound.extend(each.reduce(|a, b| &a & &b).unwrap_or_default());
        walk_stmts(std::slice::from_ref(stmt), &mut |inner| {
            if let StmtKind::Delete(targets) = &inner.kind {
                let names = targets.iter().filter_map(Expr::as_name);
                names.for_each(|name| _ = bound.remove(name.text));
            }
        });
    }
    bound
}
