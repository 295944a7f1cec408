//! Where an expression can stand without parentheses.

use super::Kind::{self, *};
use super::Node;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// Closures, `return` and `break`, which take all that follows.
    Open,
    Assign,
    Range,
    Or,
    And,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
    Prefix,
    Postfix,
}

impl Precedence {
    pub fn of_operator(operator: Kind) -> Self {
        match operator {
            PIPE2 => Self::Or,
            AMP2 => Self::And,
            EQ2 | NEQ | L_ANGLE | R_ANGLE | LTEQ | GTEQ => Self::Compare,
            PIPE => Self::BitOr,
            CARET => Self::BitXor,
            AMP => Self::BitAnd,
            SHL | SHR => Self::Shift,
            PLUS | MINUS => Self::Sum,
            STAR | SLASH | PERCENT => Self::Product,
            _ => Self::Assign,
        }
    }

    pub fn of(expr: Node) -> Self {
        match expr.kind() {
            CLOSURE_EXPR | RETURN_EXPR | BREAK_EXPR | CONTINUE_EXPR => Self::Open,
            BIN_EXPR => Self::of_operator(expr.operator()),
            RANGE_EXPR => Self::Range,
            LET_EXPR => Self::And,
            CAST_EXPR => Self::Cast,
            PREFIX_EXPR | REF_EXPR => Self::Prefix,
            _ => Self::Postfix,
        }
    }

    /// Whether an expression that binds this tightly can take the place of `slot`.
    pub fn suits(self, slot: Node) -> bool {
        let parent = slot.parent();
        let is_first = parent.start() == slot.start();
        match parent.kind() {
            BIN_EXPR | PREFIX_EXPR | REF_EXPR if self == Self::Open => !is_first,
            BIN_EXPR => match Self::of(parent) {
                Self::Assign => !is_first || self > Self::Range,
                Self::Compare => self > Self::Compare,
                around @ (Self::Or | Self::And) => self >= around,
                around => self > around || self == around && is_first,
            },
            RANGE_EXPR => self > Self::Range,
            LET_EXPR => self > Self::And,
            LET_STMT if parent.has(LET_ELSE) => self > Self::And,
            CAST_EXPR => self >= Self::Cast,
            PREFIX_EXPR | REF_EXPR => self >= Self::Prefix,
            CALL_EXPR | METHOD_CALL_EXPR | FIELD_EXPR | INDEX_EXPR | TRY_EXPR | AWAIT_EXPR => {
                !is_first || self == Self::Postfix
            }
            // In a format `a=b` would name an argument.
            ARG_LIST if parent.parent().kind() == MACRO_CALL => self != Self::Assign,
            CONST_ARG if parent.parent().kind() != ARRAY_TYPE => false,
            _ => self > Self::Open || !slot.is_before(&[L_CURLY]),
        }
    }
}

/// It ends a statement with no semicolon.
pub fn is_block_like(expr: Node) -> bool {
    match expr.kind() {
        BLOCK_EXPR => !expr.has(ASYNC_KW),
        IF_EXPR | MATCH_EXPR | LOOP_EXPR | WHILE_EXPR | FOR_EXPR => true,
        _ => false,
    }
}

pub fn ends_statement(expr: Node) -> bool {
    is_block_like(expr) || expr.kind() == MACRO_EXPR && ends_in_brace(expr)
}

fn ends_in_brace(expr: Node) -> bool {
    expr.tokens()
        .last()
        .is_some_and(|last| last.kind == R_CURLY)
}

/// It, and the expressions inside it that start where it starts.
fn left_edge(expr: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(expr), |outer| {
        outer.expr().filter(|it| it.start() == outer.start())
    })
}

fn right_edge(expr: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(expr), |outer| {
        outer.exprs().last().filter(|it| it.end() == outer.end())
    })
}

/// A `<` after it would open a list of generic arguments.
pub fn ends_in_type(expr: Node) -> bool {
    right_edge(expr).any(|inner| inner.kind() == CAST_EXPR)
}

/// At the start of a statement, it would end that statement early.
pub fn starts_with_block(expr: Node) -> bool {
    left_edge(expr).skip(1).any(ends_statement)
}

/// A struct literal outside any brackets, whose brace could be taken for the body of an `if`.
pub fn exposes_struct(expr: Node) -> bool {
    match expr.kind() {
        RECORD_EXPR => true,
        PAREN_EXPR | TUPLE_EXPR | ARRAY_EXPR | BLOCK_EXPR => false,
        _ => expr.exprs().any(exposes_struct),
    }
}

fn is_in_condition(slot: Node) -> bool {
    let mut inner = slot;
    for outer in slot.ancestors() {
        match outer.kind() {
            IF_EXPR | WHILE_EXPR | MATCH_EXPR | FOR_EXPR => return outer.expr() == Some(inner),
            PAREN_EXPR | TUPLE_EXPR | ARRAY_EXPR => return false,
            _ if outer.is_expr() => inner = outer,
            _ => return false,
        }
    }
    false
}

/// The statement or arm whose expression starts with `slot`, as that expression.
fn statement_started_by(slot: Node<'_>) -> Option<Node<'_>> {
    let outer = slot
        .ancestors()
        .take_while(|it| it.is_expr() && it.start() == slot.start());
    let whole = outer.last().unwrap_or(slot);
    matches!(whole.parent().kind(), EXPR_STMT | STMT_LIST | MATCH_ARM).then_some(whole)
}

/// Whether the edges of `expr` keep their meaning as the start or the end of `slot`.
pub fn edges_fit(expr: Node, slot: Node) -> bool {
    let cut_short = statement_started_by(slot)
        .is_some_and(|whole| starts_with_block(expr) || whole != slot && ends_statement(expr));
    let is_open = |edge: Node| {
        Precedence::of(edge) == Precedence::Open
            || edge.kind() == RANGE_EXPR && edge.exprs().all(|end| end.end() < edge.end())
    };
    let is_last = slot.is_before(&[COMMA, SEMICOLON, R_PAREN, R_BRACK, R_CURLY])
        || slot.is_before(&[L_CURLY]) && expr.kind() == RANGE_EXPR;
    let is_labelled = expr.tokens()[0].kind == LIFETIME_IDENT;
    !(cut_short
        || !is_last && right_edge(expr).any(is_open)
        || slot.is_before(&[L_ANGLE, SHL]) && ends_in_type(expr)
        || slot.is_before(&[ELSE_KW]) && ends_in_brace(expr)
        || slot.is_after(&[DOT2, DOT2EQ, BREAK_KW]) && expr.tokens()[0].kind == L_CURLY
        || slot.is_after(&[BREAK_KW]) && is_labelled
        || exposes_struct(expr) && is_in_condition(slot))
}

/// Whether `expr` can take the place of `slot` as it is.
pub fn fits(expr: Node, slot: Node) -> bool {
    // `(a.b)()` calls a field, and `a.b()` a method.
    let calls_field = expr.kind() == FIELD_EXPR && slot.parent().kind() == CALL_EXPR;
    let is_special = matches!(expr.kind(), LET_EXPR) || left_edge(expr).any(|it| it.has(ATTR));
    Precedence::of(expr).suits(slot) && edges_fit(expr, slot) && !calls_field && !is_special
}
