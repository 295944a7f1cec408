//! Turns the body of a function into statements that need no `return`.

use super::functions::own_stmts;
use crate::lang::python::syntax::ast::{Block, Expr, Name, Stmt, StmtKind};

/// What becomes of a returned value.
pub enum Sink {
    /// The caller returns it in turn.
    Return,
    Discard,
    /// It is discarded, and this statement leads to where the call would have.
    Jump(StmtKind),
    Assign(Vec<Expr>),
    /// A new variable takes it.
    Result(Name),
}

impl Sink {
    fn take(&self, value: Option<Expr>, at: u32) -> Option<Stmt> {
        let targets = match self {
            Self::Return => {
                return Some(Stmt {
                    at,
                    kind: StmtKind::Return(value),
                });
            }
            Self::Discard | Self::Jump(_) => {
                return value.map(|value| Stmt {
                    at,
                    kind: StmtKind::Expr(value),
                });
            }
            Self::Assign(targets) => targets.clone(),
            Self::Result(name) => vec![Expr::Name(*name)],
        };
        Some(Stmt {
            at,
            kind: StmtKind::Assign(targets, value.unwrap_or(Expr::None)),
        })
    }
}

pub fn without_returns(body: &[Stmt], sink: &Sink, at: u32) -> Option<Block> {
    let mut body = body.to_vec();
    match sink {
        Sink::Return => body.extend(falls_through(&body).then(|| sink.take(None, at)).flatten()),
        Sink::Jump(jump) => jump_instead(&mut body, sink, jump)?,
        _ => body = structure(body, sink, at)?,
    }
    Some(body)
}

pub fn has_return(stmt: &Stmt) -> bool {
    let mut found = false;
    own_stmts(std::slice::from_ref(stmt), &mut |inner| {
        found |= matches!(inner.kind, StmtKind::Return(_))
    });
    found
}

/// Whether a `break` in the block leaves the loop around it.
pub fn breaks(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::Break => true,
        StmtKind::While(_, _, orelse) => breaks(orelse),
        StmtKind::For(each) => breaks(&each.orelse),
        _ => {
            let mut found = false;
            stmt.blocks(&mut |inner| found = found || breaks(inner));
            found
        }
    })
}

fn is_forever(test: &Expr) -> bool {
    *test == Expr::Bool(true) || test.as_i64().is_some_and(|value| value != 0)
}

/// Whether control may run off the end of the block.
pub fn falls_through(block: &[Stmt]) -> bool {
    block.last().is_none_or(|stmt| match &stmt.kind {
        StmtKind::Return(_) | StmtKind::Raise(..) | StmtKind::Break | StmtKind::Continue => false,
        StmtKind::If(_, body, orelse) => falls_through(body) || falls_through(orelse),
        StmtKind::While(test, body, _) => !is_forever(test) || breaks(body),
        StmtKind::Try(attempt) => {
            falls_through(&attempt.body) && falls_through(&attempt.orelse)
                || attempt
                    .handlers
                    .iter()
                    .any(|handler| falls_through(&handler.body))
        }
        _ => true,
    })
}

/// Puts `jump` for each `return`, unless something around it would take the jump differently.
fn jump_instead(block: &mut Block, sink: &Sink, jump: &StmtKind) -> Option<()> {
    for mut stmt in std::mem::take(block) {
        let is_guard = matches!(stmt.kind, StmtKind::Try(_) | StmtKind::With(_));
        let is_loop = matches!(stmt.kind, StmtKind::While(..) | StmtKind::For(_));
        if let StmtKind::Return(value) = stmt.kind {
            block.extend(sink.take(value, stmt.at));
            block.push(Stmt {
                at: stmt.at,
                kind: jump.clone(),
            });
            break;
        }
        if has_return(&stmt) {
            let intercepts = match jump {
                StmtKind::Return(_) => false,
                StmtKind::Expr(_) => is_guard,
                _ => {
                    is_loop
                        || is_guard
                            && !matches!(sink, Sink::Discard | Sink::Result(_) | Sink::Jump(_))
                        || has_finally(&stmt)
                }
            };
            let mut done = (!intercepts).then_some(());
            stmt.blocks_mut(&mut |inner| {
                done = done.and_then(|()| jump_instead(inner, sink, jump))
            });
            done?;
        }
        block.push(stmt);
    }
    Some(())
}

fn has_finally(stmt: &Stmt) -> bool {
    matches!(&stmt.kind, StmtKind::Try(attempt) if !attempt.finally.is_empty())
}

/// Nests what follows a `return` so that each is the last thing to run.
fn structure(mut block: Block, sink: &Sink, at: u32) -> Option<Block> {
    let Some(index) = block.iter().position(has_return) else {
        if falls_through(&block) {
            block.extend(sink.take(None, at));
        }
        return Some(block);
    };
    let rest = block.split_off(index + 1);
    let mut stmt = block.pop()?;
    let then = |first: &mut Block, rest: &[Stmt]| {
        if falls_through(first) {
            first.extend_from_slice(rest);
        }
        *first = structure(std::mem::take(first), sink, at)?;
        Some(())
    };
    let in_loop = |body: &mut Block, orelse: &mut Block, forever: bool| {
        // A `break` of the loop's own would skip what is moved to its `else`.
        if breaks(body) && !(rest.is_empty() && matches!(sink, Sink::Discard)) {
            return None;
        }
        jump_instead(body, sink, &StmtKind::Break)?;
        if forever {
            orelse.is_empty().then_some(())
        } else {
            then(orelse, &rest)
        }
    };
    match &mut stmt.kind {
        StmtKind::Return(value) => {
            block.extend(sink.take(value.take(), stmt.at));
            return Some(block);
        }
        StmtKind::If(_, body, orelse)
            if rest.is_empty() || !falls_through(body) || !falls_through(orelse) =>
        {
            then(body, &rest)?;
            then(orelse, &rest)?;
        }
        StmtKind::While(test, body, orelse) => in_loop(body, orelse, is_forever(test))?,
        StmtKind::For(each) => in_loop(&mut each.body, &mut each.orelse, false)?,
        StmtKind::With(with) if rest.is_empty() && matches!(sink, Sink::Discard) => {
            then(&mut with.body, &[])?
        }
        StmtKind::Try(attempt)
            if attempt.finally.is_empty()
                && !attempt.is_star
                && !matches!(sink, Sink::Assign(_)) =>
        {
            let succeeds = falls_through(&attempt.body) && falls_through(&attempt.orelse);
            let ways_on = usize::from(succeeds)
                + attempt
                    .handlers
                    .iter()
                    .filter(|handler| falls_through(&handler.body))
                    .count();
            let returns_inside = attempt.body.iter().any(has_return);
            // In a handler, a bare `raise` would raise another error.
            let mut reraises = false;
            own_stmts(&rest, &mut |inner| {
                reraises |= matches!(inner.kind, StmtKind::Raise(None, _))
            });
            if ways_on > 1 && !rest.is_empty()
                || reraises
                || returns_inside && (!attempt.orelse.is_empty() || succeeds && !rest.is_empty())
            {
                return None;
            }
            then(
                if returns_inside {
                    &mut attempt.body
                } else {
                    &mut attempt.orelse
                },
                &rest,
            )?;
            attempt
                .handlers
                .iter_mut()
                .try_for_each(|handler| then(&mut handler.body, &rest))?;
        }
        _ => return None,
    }
    block.push(stmt);
    Some(block)
}
