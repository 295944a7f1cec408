//! What a piece of a tree will cost once its names are short.

use super::{Printer, Style};
use crate::core::source::Score;
use crate::lang::python::Version;
use crate::lang::python::syntax::ast::{Expr, Slot, Stmt, walk_exprs};

/// The price of a string that the target version cannot spell, so that no rewrite makes one.
const IMPOSSIBLE: usize = 10_000;

#[derive(Clone, Copy, Debug)]
pub struct Sizer {
    pub version: Version,
    pub score: Score,
}

impl Sizer {
    fn measure(self, print: impl FnOnce(&mut Printer)) -> usize {
        let mut printer = Printer::new(self.version, Style::default());
        printer.measuring = true;
        printer.out.reserve(128);
        print(&mut printer);
        self.score.of(printer.out.as_bytes()) + printer.impossible * IMPOSSIBLE
    }

    /// With the brackets and spaces that it needs in `slot`.
    pub fn expr(self, expr: &Expr, slot: Slot) -> usize {
        self.measure(|printer| printer.in_slot(expr, slot))
    }

    /// Whether the target version can spell every f-string.
    pub fn can_spell(self, stmts: &[Stmt]) -> bool {
        let mut printer = Printer::new(self.version, Style::default());
        walk_exprs(stmts, &mut |expr, slot| {
            if matches!(expr, Expr::FString(_)) {
                printer.expr(expr, slot.fit);
            }
        });
        printer.impossible == 0
    }

    /// Statements in a row, `depth` levels in, with the separators between them.
    pub fn stmts(self, stmts: &[Stmt], depth: usize) -> usize {
        self.measure(|printer| {
            printer.depth = depth;
            printer.lines(stmts);
        })
    }
}
