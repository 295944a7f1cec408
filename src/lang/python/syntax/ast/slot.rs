//! The place that an expression stands in: what is done with its value, and what it costs there.

use super::{Expr, Prec, Word};

/// What the surrounding code does with an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Value,
    /// Only its truth matters.
    Test,
    Discarded,
    /// It is iterated once and not kept: by `for`, by `*` or by unpacking.
    Iterated,
    Callee,
    Store,
    /// The target of an augmented assignment.
    Update,
    Delete,
    /// Its spelling matters, as in a pattern or an annotation. So does that of its parts.
    Fixed,
}

impl Use {
    pub fn is_target(self) -> bool {
        matches!(self, Self::Store | Self::Update | Self::Delete)
    }
}

/// What the grammar takes at a place without brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fit {
    pub prec: Prec,
    pub tuple: bool,
    pub walrus: bool,
    pub yields: bool,
    pub generator: bool,
}

impl Fit {
    pub const TEST: Self = Self::at(Prec::Test);
    /// A condition, an argument or an element.
    pub const NAMED: Self = Self {
        walrus: true,
        ..Self::TEST
    };
    pub const TUPLE: Self = Self {
        tuple: true,
        ..Self::TEST
    };
    /// A whole statement, or the value of an assignment.
    pub const STATEMENT: Self = Self {
        yields: true,
        ..Self::TUPLE
    };
    pub const SOLE_ARGUMENT: Self = Self {
        generator: true,
        ..Self::NAMED
    };

    pub const fn at(prec: Prec) -> Self {
        Self {
            prec,
            tuple: false,
            walrus: false,
            yields: false,
            generator: false,
        }
    }

    #[inline]
    pub fn needs_brackets(self, expr: &Expr) -> bool {
        match expr {
            Expr::Tuple(items) => !self.tuple || items.is_empty(),
            Expr::Walrus(..) => !self.walrus,
            Expr::Yield(_) | Expr::YieldFrom(_) => !self.yields,
            Expr::Comp(comp) => comp.kind == super::CompKind::Generator && !self.generator,
            _ => expr.prec() < self.prec,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub usage: Use,
    pub fit: Fit,
    /// A keyword comes just before, so a leading letter or digit costs a space.
    pub after_keyword: bool,
    /// The keyword that comes just after.
    pub before_keyword: Option<Word>,
}

impl Slot {
    /// A plain value, as in an argument list.
    pub const VALUE: Self = Self::new(Use::Value, Fit::TEST);

    pub const fn new(usage: Use, fit: Fit) -> Self {
        Self {
            usage,
            fit,
            after_keyword: false,
            before_keyword: None,
        }
    }

    pub const fn value(prec: Prec) -> Self {
        Self::new(Use::Value, Fit::at(prec))
    }

    pub const fn after(self, after_keyword: bool) -> Self {
        Self {
            after_keyword,
            ..self
        }
    }

    pub const fn before(self, before_keyword: Option<Word>) -> Self {
        Self {
            before_keyword,
            ..self
        }
    }
}
