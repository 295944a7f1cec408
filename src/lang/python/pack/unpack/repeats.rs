//! Reads `exec("..." * n)` as the loop that it is.

use super::{MAX_LAYERS, NEWEST, Unpacker};
use crate::lang::python::evaluator::{Kind, Value};
use crate::lang::python::syntax::ast::{BinOp, Block, Expr, For, Name, Stmt, StmtKind, intern};
use crate::lang::python::syntax::parse;

/// A piece of the code, and how often it comes if not once.
type Piece<'a> = (String, Option<&'a Expr>);

impl Unpacker {
    /// The statements that `exec(argument)` runs, if some are repeated and each copy stands alone.
    pub(super) fn as_loops(&mut self, stmt: &Stmt, argument: &Expr, layer: usize) -> Option<Block> {
        let (mut terms, mut first) = (Vec::new(), argument);
        while let Expr::Binary(left, BinOp::Add, right) = first {
            terms.push(&**right);
            first = left;
        }
        terms.push(first);
        terms.reverse();
        let is_repeat = |term: &&Expr| matches!(term, Expr::Binary(_, BinOp::Mul, _));
        let hides_range = self.evaluator.variables.contains_key("range");
        if layer >= MAX_LAYERS || hides_range || !terms.iter().any(is_repeat) {
            return None;
        }
        let pieces: Vec<Piece> = terms
            .into_iter()
            .map(|term| self.piece(term))
            .collect::<Option<_>>()?;
        // A later count would be worked out after the code before it had run.
        let is_fixed = |count: &Expr| matches!(count, Expr::Int(_));
        if !pieces[1..]
            .iter()
            .all(|(_, count)| count.is_none_or(is_fixed))
        {
            return None;
        }
        let blocks = self.blocks_of(&pieces)?;
        let mut statements = Block::new();
        for ((_, count), body) in pieces.iter().zip(blocks) {
            match count {
                Some(count) => statements.push(self.looped(stmt, count, body, layer)),
                None => statements.extend(body),
            }
        }
        Some(statements)
    }

    fn piece<'a>(&mut self, term: &'a Expr) -> Option<Piece<'a>> {
        let Expr::Binary(left, BinOp::Mul, right) = term else {
            return Some((self.text(term)?, None));
        };
        let (text, count) = match self.text(left) {
            Some(text) => (text, right),
            None => (self.text(right)?, left),
        };
        count
            .as_i64()
            .is_none_or(|count| count > 1)
            .then_some((text, Some(count)))
    }

    /// Only of an expression that changes nothing, since it may have to be worked out again.
    fn text(&mut self, expr: &Expr) -> Option<String> {
        if expr.any(&mut |part| matches!(part, Expr::Call(..) | Expr::Walrus(..))) {
            return None;
        }
        match self.evaluator.value(expr).ok()? {
            text @ Value::Text(Kind::Str, _) => text.string().ok(),
            _ => None,
        }
    }

    /// Each piece's statements, if no piece runs on into its next copy or into the next piece.
    fn blocks_of(&mut self, pieces: &[Piece]) -> Option<Vec<Block>> {
        let size: usize = pieces.iter().map(|(text, _)| text.len()).sum();
        self.evaluator.budget.spend(size * 20).ok()?;
        let parsed =
            |text: &str| parse::parse(&text.replace("\r\n", "\n").replace('\r', "\n"), NEWEST).ok();
        let blocks: Vec<Block> = pieces
            .iter()
            .map(|(text, _)| parsed(text))
            .collect::<Option<_>>()?;
        for copies in 0..=2 {
            let (mut text, mut statements) = (String::new(), Block::new());
            for ((piece, count), block) in pieces.iter().zip(&blocks) {
                for _ in 0..count.map_or(1, |_| copies) {
                    text += piece;
                    statements.extend(block.iter().cloned());
                }
            }
            if parsed(&text)? != statements {
                return None;
            }
        }
        if pieces
            .iter()
            .zip(&blocks)
            .any(|((_, count), block)| count.is_some() && block.is_empty())
        {
            return None;
        }
        self.seen
            .extend(pieces.iter().flat_map(|(text, _)| ["\n", text]));
        Some(blocks)
    }

    fn looped(&mut self, stmt: &Stmt, count: &Expr, body: Block, layer: usize) -> Stmt {
        let target = Expr::Name(self.unused_name());
        let mut inner = Block::new();
        for stmt in body {
            // A variable may differ from one turn to the next, so only literals are followed here.
            let is_literal =
                |argument: &&Expr| !argument.any(&mut |part| matches!(part, Expr::Name(_)));
            let argument = self.exec_argument(&stmt).filter(is_literal);
            match argument.and_then(|argument| self.as_loops(&stmt, argument, layer + 1)) {
                Some(loops) => inner.extend(loops),
                None => inner.push(stmt),
            }
        }
        stmt.with(StmtKind::For(Box::new(For {
            target,
            iter: Expr::call(Expr::Name(Name::plain("range")), vec![count.clone()]),
            body: inner,
            orelse: Block::new(),
            is_async: false,
        })))
    }

    fn unused_name(&mut self) -> Name {
        let is_used = |name: &str| {
            let mut words = self
                .seen
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            words.any(|word| word == name)
        };
        let mut names = ["_".to_owned()]
            .into_iter()
            .chain((1..).map(|number| format!("_{number}")));
        let name = names
            .find(|name| !is_used(name))
            .expect("numbers never end");
        self.seen.extend(["\n", &name]);
        Name::plain(intern(&name))
    }
}
