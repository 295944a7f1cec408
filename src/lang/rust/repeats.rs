//! A macro for an expression that is written many times. It hides the expression from every other
//! rewrite, so it comes last, and the compiler must make the same MIR of the result.

use std::collections::BTreeMap;

use super::edit::{Edit, code};
use super::syntax::Kind::*;
use super::syntax::token::words;
use super::syntax::{Node, Tree, precedence};

/// Below this many tokens a call saves too little, and above it repeats are too rare to look for.
const TOKENS: std::ops::Range<usize> = 5..200;

/// `f(a.b().c());g(a.b().c())` → `macro_rules!m{()=>{a.b().c()}}f(m!());g(m!())`
pub fn best_macro(tree: &Tree) -> Option<Edit> {
    let is_free = |name: &String| tree.tokens.iter().all(|token| *token.text != **name);
    let name = ('A'..='Z').rev().map(String::from).find(is_free)?;
    let mut places: BTreeMap<Vec<&str>, Vec<Node>> = BTreeMap::new();
    for expr in tree
        .root()
        .descendants()
        .filter(|node| can_be_called(*node))
    {
        let spelling = expr.tokens().iter().map(|token| &*token.text).collect();
        places.entry(spelling).or_default().push(expr);
    }
    let edits = places
        .into_values()
        .filter(|uses| uses.len() > 1)
        .filter_map(|uses| {
            let start = definition_place(&uses)?;
            let definition = code!["macro_rules!", name, "{()=>{", uses[0], "}}"];
            let edit = Edit::default().and_insert(start, definition);
            Some(uses.iter().fold(edit, |edit, &expr| {
                // Braces end a statement, as the block that they stand for did.
                let brackets = if precedence::ends_statement(expr) {
                    "!{}"
                } else {
                    "!()"
                };
                edit.and_replace(expr, code![name, brackets])
            }))
        });
    edits
        .max_by_key(|edit| edit.gain(tree))
        .filter(|edit| edit.gain(tree) > 0)
}

fn can_be_called(expr: Node) -> bool {
    // A label, and a name that `if let` binds, would not be seen across the macro's edge.
    expr.is_expr()
        && TOKENS.contains(&expr.range().len())
        && expr.kind() != BLOCK_EXPR
        && !expr.holds(&[LIFETIME, LET_EXPR])
}

/// Before the first statement or item with a use. A macro's variables are those of the place of
/// its definition, so none that it names may be bound again between there and the last use.
fn definition_place(uses: &[Node]) -> Option<usize> {
    let (first, last) = (*uses.first()?, *uses.last()?);
    let list = first
        .ancestors()
        .find(|it| matches!(it.kind(), STMT_LIST | SOURCE_FILE) && it.contains(last))?;
    let start = list.children().find(|it| it.contains(first))?.start();
    // Words, since a format string names variables too.
    let named = || first.tokens().iter().flat_map(|token| words(&token.text));
    let mut bindings = list.find(IDENT_PAT).chain(list.find(SELF_PARAM));
    let is_in_the_way = |binding: Node| {
        (start..last.start()).contains(&binding.start())
            && !uses.iter().any(|expr| expr.contains(binding))
            && binding
                .name()
                .is_some_and(|name| named().any(|word| word == name.word()))
    };
    (!bindings.any(is_in_the_way)).then_some(start)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::rust::edit::apply;
    use crate::lang::rust::syntax::print::print;
    use crate::lang::rust::{Edition, parse};

    const LONG: &str = "a.iter().rev().skip(2).step_by(3).count()";

    fn rewritten(source: &str) -> String {
        let tree = parse(source.replace("LONG", LONG).as_bytes(), Edition::E2021).unwrap();
        let changes = best_macro(&tree)
            .map(|edit| edit.changes)
            .unwrap_or_default();
        print(&apply(&tree.tokens, changes), Edition::E2021).replace(LONG, "LONG")
    }

    #[test]
    fn a_repeated_expression_becomes_a_macro_after_its_variables() {
        assert_eq!(
            rewritten("fn main(){let a=f();g(LONG);h(LONG,LONG)}"),
            "fn main(){let a=f();macro_rules!Z{()=>{LONG}}g(Z!());h(Z!(),Z!())}"
        );
    }

    #[test]
    fn a_statement_that_needs_no_semicolon_gets_none() {
        assert_eq!(
            rewritten("fn f(a:A){dbg!{LONG}g();dbg!{LONG}g()}"),
            "fn f(a:A){macro_rules!Z{()=>{dbg!{LONG}}}Z!{}g();Z!{}g()}"
        );
    }

    #[test]
    fn it_stays_where_a_name_is_bound_again_or_a_macro_does_not_pay() {
        for source in [
            "fn main(){g(LONG);let a=f();h(LONG,LONG)}",
            "fn f(a:A){g(LONG,LONG)}fn h(a:A){g(LONG)}",
            "fn main(){g(a.b().c(),a.b().c())}",
        ] {
            assert_eq!(rewritten(source), source);
        }
    }
}
