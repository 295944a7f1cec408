//! The idioms of golf: other spellings of an expression or of a few statements, each offered only
//! where the types are known to allow it. docs/python-idioms.md lists them.

mod arithmetic;
mod assignments;
mod bold;
mod branches;
mod branchless;
mod choices;
mod comparisons;
mod comprehensions;
mod counting;
mod endings;
mod fold;
mod functions;
mod gathering;
mod headers;
mod iterables;
mod lists;
mod logic;
mod loops;
mod mappings;
mod patterns;
mod phrases;
mod printing;
mod queues;
mod retype;
mod rows;
mod safety;
mod shapes;
mod tables;
#[cfg(test)]
mod testing;
mod text;

use std::cell::Cell;

use super::{Cx, ExprRule, StmtRule};
use crate::core::rule::RuleId;
use crate::lang::python::syntax::ast::{Expr, Fit, Slot, Use};

pub use phrases::shared_phrases;
pub use retype::cheaper_types;

pub const FOLD: RuleId = RuleId::safe("constant folding");
pub const NUMBERS: RuleId = RuleId::safe("numbers");
pub const ARITHMETIC: RuleId = RuleId::safe("arithmetic");
pub const COMPARISON: RuleId = RuleId::safe("comparisons");
pub const LOGIC: RuleId = RuleId::safe("logic");
pub const CHOICE: RuleId = RuleId::safe("conditional expressions");
pub const TABLE: RuleId = RuleId::safe("tables");
pub const ITERABLE: RuleId = RuleId::safe("iterables");
pub const TEXT: RuleId = RuleId::safe("string formatting");
pub const PRINT: RuleId = RuleId::safe("printing");
pub const ASSIGNMENT: RuleId = RuleId::safe("assignments");
pub const BRANCH: RuleId = RuleId::safe("branches");
pub const LOOP: RuleId = RuleId::safe("loops");
pub const COMPREHENSION: RuleId = RuleId::safe("comprehensions");
pub const IMPORT_FREE: RuleId = RuleId::safe("import-free arithmetic");
pub const IDLE: RuleId = RuleId::safe("idle functions");
pub const SPLIT: RuleId = RuleId::safe("split assignments");
pub const PHRASES: RuleId = RuleId::safe("shared phrases");
pub const RETYPE: RuleId = RuleId::safe("cheaper types");
pub const LIKELY_TYPE: RuleId = RuleId::bold("likely types");
pub const NEAR_EQUAL: RuleId = RuleId::bold("near equals");
pub const BARE_ERROR: RuleId = RuleId::bold("bare errors");
pub const CRASH: RuleId = RuleId::bold("ending by crash");
pub const EXEC_LOOP: RuleId = RuleId::bold("exec loops");

pub const EXPR_RULES: &[(RuleId, ExprRule)] = &[
    (FOLD, fold::constant),
    (FOLD, fold::known_value),
    (NUMBERS, fold::literal),
    (ARITHMETIC, arithmetic::sum),
    (ARITHMETIC, arithmetic::operator),
    (ARITHMETIC, arithmetic::function),
    (IMPORT_FREE, arithmetic::without_import),
    (COMPARISON, comparisons::integers),
    (COMPARISON, comparisons::emptiness),
    (COMPARISON, comparisons::operands),
    (COMPARISON, comparisons::membership),
    (COMPARISON, comparisons::predicate),
    (COMPARISON, comparisons::search),
    (COMPARISON, logic::strict_links),
    (COMPARISON, logic::idle_links),
    (LOGIC, logic::negation),
    (LOGIC, logic::chain),
    (LOGIC, logic::operands),
    (CHOICE, choices::conditional),
    (CHOICE, choices::common_part),
    (CHOICE, mappings::lookup),
    (TABLE, tables::sequence),
    (TABLE, tables::dictionary),
    (TABLE, tables::lookup),
    (TABLE, tables::switch),
    (ITERABLE, iterables::constructor),
    (ITERABLE, lists::concatenation),
    (ITERABLE, iterables::iterated),
    (ITERABLE, iterables::consumer),
    (ITERABLE, iterables::bounds),
    (ITERABLE, comprehensions::fusion),
    (ITERABLE, iterables::descending),
    (ITERABLE, comprehensions::comprehension_forms),
    (ITERABLE, comprehensions::lambda_argument),
    (TEXT, text::formatting),
    (PRINT, printing::arguments),
    (PRINT, printing::either),
    (ASSIGNMENT, endings::exiting),
    (LIKELY_TYPE, bold::guessed_expression),
    (LIKELY_TYPE, bold::comparison),
    (NEAR_EQUAL, bold::near_equal),
];

pub const STMT_RULES: &[(RuleId, StmtRule)] = &[
    (PRINT, printing::merge),
    (PRINT, printing::prompt),
    (PRINT, rows::repeated),
    (PRINT, rows::row),
    (ASSIGNMENT, assignments::augmented),
    (ASSIGNMENT, assignments::update),
    (ASSIGNMENT, assignments::chained),
    (ASSIGNMENT, assignments::tuple),
    (ASSIGNMENT, assignments::starred),
    (ASSIGNMENT, lists::first_item),
    (ASSIGNMENT, lists::method),
    (ASSIGNMENT, lists::extension),
    (ASSIGNMENT, endings::raising),
    (ASSIGNMENT, assignments::redundant),
    (ASSIGNMENT, endings::assertions),
    (SPLIT, assignments::split),
    (IDLE, functions::idle),
    (BRANCH, mappings::first_entry),
    (BRANCH, branches::preset),
    (BRANCH, branches::decided),
    (BRANCH, branches::merged),
    (BRANCH, branches::reordered),
    (BRANCH, branches::hoisted),
    (BRANCH, branchless::as_expression_statement),
    (BRANCH, branchless::conditional_update),
    (LOOP, loops::condition),
    (LOOP, loops::leaving),
    (LOOP, loops::iteration),
    (LOOP, counting::counted),
    (COMPREHENSION, gathering::accumulation),
    (COMPREHENSION, gathering::search),
    (LOOP, gathering::as_list),
    (LIKELY_TYPE, bold::guessed_statement),
    (LIKELY_TYPE, bold::list_method),
    (NEAR_EQUAL, bold::merged_prints),
    (NEAR_EQUAL, rows::quiet_row),
    (NEAR_EQUAL, queues::as_lists),
    (BARE_ERROR, bold::errors),
    (CRASH, bold::crashing),
    (EXEC_LOOP, bold::exec_loop),
];

/// What a rewrite may cost, since it lets others save more. No rule undoes one that has any.
pub fn promise(rewrite: RuleId, cx: &Cx) -> isize {
    match rewrite {
        COMPREHENSION if !cx.finishing => 3,
        SPLIT if !cx.finishing => 1,
        IMPORT_FREE if !cx.finishing => 6,
        _ => 0,
    }
}

const TEST: Slot = Slot::new(Use::Test, Fit::NAMED).after(true);

/// The first of the shortest.
fn shortest(forms: impl IntoIterator<Item = Expr>, slot: Slot, cx: &Cx) -> Option<Expr> {
    forms
        .into_iter()
        .min_by_key(|form| cx.size.expr(form, slot))
}

/// A new node as the safe rules would leave it, so that an offer that holds it is priced fairly.
fn polished(mut expr: Expr, slot: Slot, cx: &Cx) -> Expr {
    /// Rules polish what they build in turn; past this depth they wait for the next round.
    const DEEPEST: u32 = 3;
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth >= DEEPEST {
        return expr;
    }
    DEPTH.set(depth + 1);
    loop {
        let offers = EXPR_RULES
            .iter()
            .filter(|(rewrite, _)| !rewrite.bold)
            .flat_map(|(_, rule)| rule(&expr, slot, cx));
        match shortest(offers, slot, cx)
            .filter(|offer| cx.size.expr(offer, slot) < cx.size.expr(&expr, slot))
        {
            Some(shorter) => expr = shorter,
            None => break,
        }
    }
    DEPTH.set(depth);
    expr
}
