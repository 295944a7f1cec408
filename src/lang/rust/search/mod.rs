//! What the golfer needs of Rust.

mod form;

use std::sync::LazyLock;

use super::syntax::Kind::*;
use super::syntax::print::print_with_offsets;
use super::syntax::{self, Node};
use super::{Edition, Rust, parse_text};
use crate::core::golfer::tree::{Role, Tree};
use crate::core::golfer::{
    C_LIKE, Catalogue, Dialect, Form, Fragment, Grammar, Recitals, Vocabulary,
};
use crate::core::rule::{Move, Rule};

const VOCABULARY: Vocabulary = Vocabulary {
    functions: &[
        &["max", "min", "sum", "count", "len", "last", "next"],
        &["chars", "bytes", "lines", "iter", "into_iter"],
        &["to_string", "to_owned", "clone", "into"],
        &["println", "print"],
        &["any", "all"],
        &["usize", "u64", "i64", "u32", "i32", "u8", "_"],
        &["..", "..="],
        &["break", "continue", "return"],
        &["while", "if"],
    ],
    binding: Some("let X=E;"),
    recitals: Recitals {
        text: &[r#"fn main(){print!("{}\n","$S")}"#],
        numbers: &[
            r#"fn main(){for c in b"$S"{println!("{}",c$E)}}"#,
            r#"fn main(){for&c in b"$S"{println!("{}",c as i32$E)}}"#,
            r#"fn main(){for c in"$S".chars(){println!("{}",c as i32$E)}}"#,
        ],
        sums: &[
            r#"fn main(){let mut n=$N;for c in b"$S"{n+=c$E;println!("{n}")}}"#,
            r#"fn main(){let mut n=$N;for&c in b"$S"{n+=c as i32$E;println!("{n}")}}"#,
            r#"fn main(){let mut n=$N;for c in"$S".chars(){n+=c as i32$E;println!("{n}")}}"#,
        ],
    },
    ..C_LIKE
};

static PATTERNS: LazyLock<Catalogue> = LazyLock::new(|| {
    let grammar = Grammar {
        parse: fragment,
        nothing: VOCABULARY.nothing,
    };
    Catalogue::parse(include_str!("patterns.txt"), grammar)
});

/// The moves that only a search makes.
pub fn rules() -> Vec<Rule> {
    PATTERNS.rules.clone()
}

impl Dialect for Rust<'_> {
    fn settle(&self, text: &str) -> Option<Form> {
        form::form(parse_text(text, self.edition).ok()?)
    }

    fn tree(&self, text: &str) -> Option<Tree> {
        let parsed = parse_text(text, self.edition).ok()?;
        let starts: Vec<usize> = parsed.tokens.iter().map(|it| it.origin as usize).collect();
        Some(converted(&parsed, text, &starts))
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn ideas(&self, tree: &Tree) -> Vec<Move> {
        PATTERNS.moves(tree)
    }
}

fn fragment(text: &str) -> Option<Fragment> {
    let wrapped = format!("fn f(){{{text}}}");
    let is_expression = !text.ends_with([';', '}']);
    let parsed = form::opened(parse_text(&wrapped, Edition::default()).ok()?)?;
    let (text, starts) = print_with_offsets(&parsed.tokens, parsed.edition);
    let tree = converted(&parsed, &text, &starts);
    let body = tree
        .ids()
        .find(|&id| id > 0 && tree[id].role == Role::Block)?;
    let roots = match tree[body].children[..] {
        // `A+=1` has been given a semicolon, and is to match with one or without.
        [only] if is_expression && tree[only].role == Role::Statement => &tree[only].children,
        _ => &tree[body].children,
    };
    Some(Fragment {
        roots: roots.clone(),
        tree,
        within: None,
    })
}

/// `starts` has each token's place in `text`.
fn converted(parsed: &syntax::Tree, text: &str, starts: &[usize]) -> Tree {
    let mut tree = Tree::over(text);
    add(&mut tree, parsed.root(), starts);
    tree
}

fn add(tree: &mut Tree, outer: Node, starts: &[usize]) {
    let Some(last) = outer.tokens().last() else {
        return;
    };
    let range = starts[outer.start()]..starts[outer.end() - 1] + last.text.len();
    let mut node = outer.without_parentheses();
    // A loop or a branch is the same with a semicolon or without, and so is a block and its list.
    while let Some(inner) = node
        .children()
        .next()
        .filter(|it| it.range() == node.range())
        && [EXPR_STMT, BLOCK_EXPR].contains(&node.kind())
    {
        node = inner;
    }
    let is_word = node.tokens().len() == 1;
    let (kind, role) = match node.kind() {
        SOURCE_FILE | STMT_LIST => ("block", Role::Block),
        PATH_EXPR | NAME if is_word => ("name", Role::Name),
        IDENT_PAT if is_word => ("name", Role::Name),
        LITERAL if node.word().ends_with(['"', '\'']) => ("string", Role::Text),
        LITERAL => ("number", Role::Number),
        FOR_EXPR | WHILE_EXPR | LOOP_EXPR | EXPR_STMT | LET_STMT => ("statement", Role::Statement),
        IF_EXPR if !gives_value(node) => ("statement", Role::Statement),
        _ if node.is_item() => ("item", Role::Statement),
        ARRAY_EXPR | TUPLE_EXPR => ("display", Role::Expression),
        CALL_EXPR => ("call", Role::Expression),
        _ if node.is_expr() => ("expression", Role::Expression),
        _ => ("part", Role::Other),
    };
    let ours = tree.enter(kind, role, range);
    ours.is_list |= [
        ARG_LIST,
        ARRAY_EXPR,
        TUPLE_EXPR,
        TUPLE_PAT,
        PARAM_LIST,
        MATCH_ARM_LIST,
    ]
    .contains(&node.kind());
    ours.is_target = [NAME, IDENT_PAT].contains(&node.kind());
    ours.is_scope = [FN, FOR_EXPR, CLOSURE_EXPR, STMT_LIST, MATCH_ARM].contains(&node.kind());
    ours.takes_brackets = role == Role::Expression;
    if !is_word {
        for child in node.children().filter(|it| !it.is_leaf()) {
            add(tree, child, starts);
        }
    }
    tree.leave();
}

/// Whether the first branch of an `if` ends in a value.
fn gives_value(branching: Node) -> bool {
    let list = branching.exprs().nth(1).and_then(Node::plain_block);
    let is_value = |tail: Node| match tail.kind() {
        IF_EXPR => gives_value(tail),
        kind => ![FOR_EXPR, WHILE_EXPR].contains(&kind),
    };
    branching.has(ELSE_KW) && list.and_then(Node::expr).is_some_and(is_value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_offers_its_example() {
        let rust = Rust {
            edition: Edition::default(),
            compiler: None,
        };
        for rule in &PATTERNS.rules {
            let [(before, after)] = rule.examples else {
                panic!("{} needs an example", rule.id.name)
            };
            let before = &rust.settle(before).unwrap().text;
            let moves = rust.ideas(&rust.tree(before).unwrap());
            let own = moves
                .iter()
                .filter(|it| it.rule == rule.id && it.is_orderly());
            let offered: Vec<String> = own
                .filter_map(|it| Some(rust.settle(&it.apply(before))?.code))
                .collect();
            assert!(
                offered.iter().any(|it| it == after),
                "{after}\n{offered:#?}"
            );
        }
    }
}
