//! Recognises and builds the shapes of code that several idioms share.

use crate::lang::python::rules::{Cx, Edit};
use crate::lang::python::syntax::ast::{
    BinOp, Clause, Comp, CompKind, Expr, Ident, Name, Slot, Stmt, StmtKind, UnaryOp, walk_exprs,
    walk_stmts,
};

impl Expr {
    /// The name and arguments of a plain call of a builtin.
    pub fn as_builtin_call(&self) -> Option<(Ident, &[Self])> {
        let (callee, args) = self.as_call()?;
        Some((callee.as_builtin()?, args))
    }

    /// The receiver, name and arguments of a plain method call.
    pub fn as_method_call(&self) -> Option<(&Self, Ident, &[Self])> {
        match self.as_call()? {
            (Self::Attribute(receiver, name), args) => Some((receiver, name, args)),
            _ => None,
        }
    }

    /// The operand of `len`.
    pub fn as_length(&self) -> Option<&Self> {
        match self.as_builtin_call()? {
            ("len", [sized]) => Some(sized),
            _ => None,
        }
    }

    /// A comparison that is not a chain.
    pub fn as_comparison(&self) -> Option<(&Self, crate::lang::python::syntax::ast::CmpOp, &Self)> {
        match self {
            Self::Compare(left, links) if links.len() == 1 => Some((left, links[0].0, &links[0].1)),
            _ => None,
        }
    }

    /// The items of a list or tuple display with no star.
    pub fn as_items(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) | Self::Tuple(items) if !items.iter().any(Self::is_starred) => {
                Some(items)
            }
            _ => None,
        }
    }

    pub fn not(self) -> Self {
        Self::unary(UnaryOp::Not, self)
    }

    pub fn slice(self, start: Option<Self>, stop: Option<Self>, step: Option<Self>) -> Self {
        Self::subscript(self, Self::Slice(Box::new([start, stop, step])))
    }

    pub fn method_call(self, name: Ident, args: Vec<Self>) -> Self {
        Self::call(Self::attribute(self, name), args)
    }

    /// It holds a `:=`, `yield` or `await`, which are tied to their scope.
    pub fn is_tied_to_scope(&self) -> bool {
        self.any(&mut |part| {
            matches!(part, Self::Walrus(..) | Self::Yield(_) | Self::YieldFrom(_) | Self::Await(_))
                || matches!(part.as_builtin(), Some("super" | "__class__"))
                || matches!(part, Self::Comp(comp) if comp.clauses.iter().any(|clause| clause.is_async))
        })
    }
}

/// `left op right`, from borrowed operands.
pub fn binary(left: &Expr, op: BinOp, right: &Expr) -> Expr {
    Expr::binary(left.clone(), op, right.clone())
}

/// A call of a builtin, unless the program has taken its name.
pub fn builtin_call(name: Ident, args: Vec<Expr>, cx: &Cx) -> Option<Expr> {
    cx.facts
        .can_use_builtin(name)
        .then(|| Expr::call(Expr::builtin(name), args))
}

pub fn comprehension(kind: CompKind, element: Expr, clauses: Vec<Clause>) -> Expr {
    Expr::Comp(Box::new(Comp {
        kind,
        element,
        value: None,
        clauses,
    }))
}

pub fn edit(replaces: usize, with: impl IntoIterator<Item = Stmt>) -> Edit {
    Edit {
        replaces,
        with: with.into_iter().collect(),
    }
}

/// Puts one statement for the first `replaces` of `stmts`.
pub fn replace(stmts: &[Stmt], replaces: usize, kind: StmtKind) -> Edit {
    edit(replaces, [stmts[0].with(kind)])
}

pub fn assignment(target: &Expr, value: Expr) -> StmtKind {
    StmtKind::Assign(vec![target.clone()], value)
}

/// The target and value of an assignment to one target.
pub fn as_assignment(stmt: &Stmt) -> Option<(&Expr, &Expr)> {
    match &stmt.kind {
        StmtKind::Assign(targets, value) if targets.len() == 1 => Some((&targets[0], value)),
        _ => None,
    }
}

pub fn as_expression(stmt: &Stmt) -> Option<&Expr> {
    match &stmt.kind {
        StmtKind::Expr(expr) => Some(expr),
        _ => None,
    }
}

/// Whether any of `block` reads or binds the variable.
pub fn mentions(block: &[Stmt], name: Name) -> bool {
    let mut found = false;
    walk_stmts(block, &mut |stmt| {
        stmt.binds(&mut |bound| found |= *bound == name)
    });
    walk_exprs(
        block,
        &mut |expr, _| {
            found |= matches!(expr, Expr::Name(used) | Expr::Walrus(used, _) if *used == name)
        },
    );
    found
}

/// Whether any of `block` binds or deletes the variable.
pub fn rebinds(block: &[Stmt], name: Name) -> bool {
    let mut found = false;
    walk_stmts(block, &mut |stmt| {
        stmt.binds(&mut |bound| found |= *bound == name)
    });
    walk_exprs(block, &mut |expr, slot| {
        found |= match expr {
            Expr::Name(used) => *used == name && slot.usage.is_target(),
            Expr::Walrus(bound, _) => *bound == name,
            _ => false,
        }
    });
    found
}

/// The variables of a target made only of names.
pub fn target_names(target: &Expr) -> Option<Vec<Name>> {
    let mut names = Some(Vec::new());
    target.walk(Slot::VALUE, &mut |part, _| match part {
        Expr::Name(name) => names.iter_mut().for_each(|names| names.push(*name)),
        Expr::Tuple(_) | Expr::Starred(_) => {}
        _ => names = None,
    });
    names
}

/// Control never runs off the end of `block`.
pub fn always_jumps(block: &[Stmt]) -> bool {
    block.last().is_some_and(|last| match &last.kind {
        StmtKind::Return(_) | StmtKind::Raise(..) | StmtKind::Break | StmtKind::Continue => true,
        StmtKind::If(_, then, otherwise) => always_jumps(then) && always_jumps(otherwise),
        StmtKind::Expr(expr) => matches!(expr.as_builtin_call(), Some(("exit" | "quit", _))),
        _ => false,
    })
}

/// Whether `block` holds this `break` or `continue` for the loop around it.
pub fn has_jump(block: &[Stmt], jump: &StmtKind) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::While(_, _, orelse) => has_jump(orelse, jump),
        StmtKind::For(each) => has_jump(&each.orelse, jump),
        kind => {
            let mut found = kind == jump;
            stmt.blocks(&mut |inner| found = found || has_jump(inner, jump));
            found
        }
    })
}

/// A copy that may stand for equal code elsewhere.
pub fn without_facts(block: &[Stmt]) -> Vec<Stmt> {
    let mut copy = block.to_vec();
    crate::lang::python::syntax::ast::walk_stmts_mut(&mut copy, &mut |stmt| {
        stmt.exprs_mut(&mut |expr, _| expr.forget_facts())
    });
    copy
}
