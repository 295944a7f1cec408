//! Chains of tests that choose between words and their joins.

use super::choices::as_bit;
use super::shapes::{always_jumps, binary};
use crate::core::rule::RuleId;
use crate::lang::python::analysis::types::kind;
use crate::lang::python::rules::{Cx, local};
use crate::lang::python::syntax::ast::{
    BinOp, Block, CmpOp, Expr, LogicOp, Slot, Stmt, StmtKind, UnaryOp,
};

pub const JOIN_WORDS: RuleId = RuleId::safe("join-words");

/// Three words make this many arms.
const MOST_ARMS: usize = 7;

struct Chain {
    /// Each test and its word.
    arms: Vec<(Expr, String)>,
    /// What is done when no test holds.
    default: Stmt,
    /// How many statements of the block it takes.
    length: usize,
}

/// `'ab'` if both tests hold, `'a'` if the first, `'b'` if the second, or `n` → `'a'*c+'b'*d or n`
pub fn join_words(module: &mut Block, cx: &mut Cx) {
    let mut has_chain = false;
    local::each_block(module, &mut |block, _| {
        has_chain |= (0..block.len())
            .any(|start| Chain::at(&block[start..]).is_some_and(|it| it.words().is_some()))
    });
    if !has_chain {
        return;
    }
    cx.infer_types(module);
    local::each_block(module, &mut |block, _| {
        for start in (0..block.len()).rev() {
            if let Some(chain) = Chain::at(&block[start..])
                && let Some(joined) = chain.joined(cx)
                && cx.admits(JOIN_WORDS, block[start].at)
            {
                let joined = block[start].with(joined.kind);
                block.splice(start..start + chain.length, [joined]);
            }
        }
    });
}

/// The one value that a statement prints, adds, stores or returns.
fn payload(stmt: &mut Stmt) -> Option<&mut Expr> {
    match &mut stmt.kind {
        StmtKind::Expr(Expr::Call(callee, args, _)) if args.len() == 1 && !args[0].is_starred() => {
            let is_plain = callee.as_builtin().is_some()
                || matches!(&**callee, Expr::Attribute(list, "append") if list.as_name().is_some());
            is_plain.then(|| &mut args[0])
        }
        StmtKind::Return(Some(value)) | StmtKind::Assign(_, value) => Some(value),
        _ => None,
    }
}

impl Chain {
    fn at(stmts: &[Stmt]) -> Option<Self> {
        let (mut arms, mut shells, mut length, mut rest) = (Vec::new(), Vec::new(), 1, stmts);
        let mut is_outermost = true;
        while let StmtKind::If(test, then, otherwise) = &rest[0].kind {
            let [only] = &then[..] else { return None };
            if only.is_compound() || arms.len() == MOST_ARMS {
                return None;
            }
            let mut shell = only.clone();
            arms.push((test.clone(), payload(&mut shell)?.take().as_string()?));
            shells.push(shell);
            rest = match &otherwise[..] {
                [_] => {
                    is_outermost = false;
                    otherwise
                }
                [] if is_outermost && always_jumps(then) && rest.len() > 1 => {
                    length += 1;
                    &rest[1..]
                }
                _ => return None,
            };
        }
        if arms.len() > 2 && rest[0].is_compound() {
            return None;
        }
        let mut default = (!arms.is_empty()).then(|| rest[0].clone())?;
        let value = payload(&mut default)?.take();
        let is_alike = shells.iter().all(|shell| *shell == default);
        *payload(&mut default)? = value;
        is_alike.then_some(Self {
            arms,
            default,
            length,
        })
    }

    /// The arms that hold one word, in the order in which the first arm joins them all.
    fn words(&self) -> Option<Vec<&(Expr, String)>> {
        let count = [(3, 2), (MOST_ARMS, 3)]
            .into_iter()
            .find(|it| it.0 == self.arms.len())?
            .1;
        let mut words: Vec<_> = self.arms[self.arms.len() - count..].iter().collect();
        words.sort_by_key(|arm| self.arms[0].1.find(&arm.1));
        let joined: String = words.iter().map(|arm| &arm.1[..]).collect();
        (joined == self.arms[0].1 && words.iter().all(|arm| !arm.1.is_empty())).then_some(words)
    }

    fn joined(&self, cx: &Cx) -> Option<Stmt> {
        let words = self.words()?;
        let tests: Vec<Expr> = words.iter().map(|arm| arm.0.unguarded()).collect();
        let needs: Vec<usize> = self
            .arms
            .iter()
            .map(|arm| needed(&arm.0, &tests, cx))
            .collect::<Option<_>>()?;
        let agrees = |holding: usize| {
            let chosen = needs.iter().position(|needed| needed & !holding == 0);
            let joined = (0..words.len())
                .filter(|at| holding >> at & 1 == 1)
                .map(|at| &words[at].1[..]);
            chosen.is_some_and(|arm| self.arms[arm].1 == joined.collect::<String>())
        };
        if !(1..1 << words.len()).all(agrees) || !tests.iter().all(|test| cx.is_harmless(test)) {
            return None;
        }
        let terms = words
            .iter()
            .zip(&tests)
            .map(|(arm, test)| Some(binary(&Expr::str(&arm.1), BinOp::Mul, &as_bit(test, cx)?)));
        let sum = terms.reduce(|left, right| Some(Expr::binary(left?, BinOp::Add, right?)))??;
        let keeps_growth = tests.iter().all(|test| {
            cx.keeps_growth(
                &Expr::logic(LogicOp::And, [Expr::None, test.clone()]),
                test,
                Slot::VALUE,
            )
        });
        let mut joined = self.default.clone();
        let value = payload(&mut joined)?;
        *value = Expr::logic(LogicOp::Or, [sum, value.take()]);
        keeps_growth.then_some(joined)
    }
}

/// The set of `tests` that all hold exactly when `test` does.
fn needed(test: &Expr, tests: &[Expr], cx: &Cx) -> Option<usize> {
    if let Some(at) = tests.iter().position(|single| single == test) {
        return Some(1 << at);
    }
    if let Expr::Logic(LogicOp::And, operands) = test {
        return operands
            .iter()
            .try_fold(0, |all, operand| Some(all | needed(operand, tests, cx)?));
    }
    let (number, whole) =
        divisibility(test).filter(|it| cx.is(&it.0.unguarded(), kind::INTEGER))?;
    let factors = tests.iter().enumerate().filter_map(|(at, single)| {
        divisibility(single)
            .filter(|it| it.0 == number && whole % it.1 == 0)
            .map(|it| (at, it.1))
    });
    let (set, factors): (Vec<usize>, Vec<i64>) = factors.unzip();
    let least_multiple =
        (1..=whole).find(|multiple| factors.iter().all(|factor| multiple % factor == 0));
    (least_multiple == Some(whole)).then(|| set.iter().map(|at| 1 << at).sum())
}

/// `n` and 3, for `n%3==0`.
fn divisibility(test: &Expr) -> Option<(&Expr, i64)> {
    let remainder = match (test, test.as_comparison()) {
        (Expr::Unary(UnaryOp::Not, remainder), _) => remainder,
        (_, Some((remainder, op, bound)))
            if matches!(
                (op, bound.as_i64()),
                (CmpOp::Eq, Some(0)) | (CmpOp::Lt, Some(1))
            ) =>
        {
            remainder
        }
        _ => return None,
    };
    let Expr::Binary(number, BinOp::Mod, divisor) = remainder else {
        return None;
    };
    Some((
        number.as_name().map(|_| &**number)?,
        divisor.as_i64().filter(|it| (2..10_000).contains(it))?,
    ))
}

#[cfg(test)]
mod tests {
    use super::super::testing::*;

    #[test]
    fn words_that_join_are_added() {
        block_shortens(
            WORDS,
            "if i%12==0:print('ab')\nelif i%4==0:print('b')\nelif not i%6:print('a')\nelse:print(i)",
            "print('a'*(not i%6)+'b'*(i%4==0)or i)",
        );
        block_shortens(
            WORDS,
            "def f():\n if p and i>j:return'ab'\n if p:return'a'\n if i>j:return'b'\n return s\nu(f())",
            "def f():return'a'*p+'b'*(i>j)or s\nu(f())",
        );
    }

    #[test]
    fn a_chain_that_is_no_sum_stays() {
        for [both, first, second, last] in [
            ["i%24==0", "i%4==0", "i%6==0", "print(i)"],
            ["j%12==0", "i%4==0", "i%6==0", "print(i)"],
            ["x%12==0", "x%4==0", "x%6==0", "print(i)"],
            ["p or q", "p", "q", "print(i)"],
            ["p and u()", "p", "u()", "print(i)"],
            ["p and q", "p", "q", "print(i,end='')"],
        ] {
            block_keeps(
                WORDS,
                &format!(
                    "if {both}:print('ab')\nelif {first}:print('a')\nelif {second}:print('b')\nelse:{last}"
                ),
            );
        }
    }
}
