//! One spelling for moves to match and edit, and the shortest one to run.

use rustc_hash::FxHashSet;

use crate::core::golfer::Form;
use crate::core::shrink::{Gate, Options};
use crate::lang::rust::analysis::Program;
use crate::lang::rust::analysis::types::Bindings;
use crate::lang::rust::edit::{Context, Edit, apply, code};
use crate::lang::rust::names::{Names, Role};
use crate::lang::rust::rounds::{Candidate, Setting, Task, tasks};
use crate::lang::rust::rules::Stage;
use crate::lang::rust::rules::formats::{print_arguments, printed};
use crate::lang::rust::syntax::Kind::*;
use crate::lang::rust::syntax::precedence::is_block_like;
use crate::lang::rust::syntax::print::print;
use crate::lang::rust::syntax::{Kind, Node, Tree};

/// Moves bracket all that they carry, and leave separators behind.
const CLEANING: [&str; 2] = ["parentheses", "separators"];
/// An alias of `print` does not pay for fewer calls.
const FEWEST_ALIASED: usize = 4;

/// `None` if a variable is used where it is not bound, which spares the compiler.
pub fn form(tree: Tree) -> Option<Form> {
    let tree = without_alias(tree)?;
    let program = Program::of(&tree, &Options::default(), true);
    let open = with_distinct_names(opened_in(tree, &program)?)?;
    let text = print(&open.tokens, open.edition);
    let bare = edited(&open, &program, SEMICOLON, drop_last_semicolon)?;
    let close = |tree: Tree| run(tree, &program, &tasks(&[Stage::Close], false));
    let spelt = |tree: Tree| print(&tree.tokens, tree.edition);
    let aliased = (bare.all(MACRO_EXPR).count() >= FEWEST_ALIASED)
        .then(|| edited(&bare, &program, MACRO_EXPR, print_no_line))
        .and_then(|tree| with_alias(close(tree?)));
    let codes = [spelt(close(bare))].into_iter().chain(aliased.map(spelt));
    let code = codes.min_by_key(String::len)?;
    Some(Form { text, code })
}

/// `use print as a;a!()` → `print!()`
fn without_alias(tree: Tree) -> Option<Tree> {
    let alias = tree.root().children().find_map(|item| match item.tokens() {
        [keyword, name, _, alias, _]
            if keyword.kind == USE_KW && name.text.starts_with("print") =>
        {
            Some((item.range(), name, alias))
        }
        _ => None,
    });
    let Some((item, name, alias)) = alias else {
        return Some(tree);
    };
    let calls = tree.all(MACRO_CALL).filter(|it| it.word() == &*alias.text);
    let renames = calls.map(|it| (it.start()..it.start() + 1, code![name]));
    let changes = renames.chain([(item, code![])]).collect();
    Tree::parse(apply(&tree.tokens, changes), tree.edition).ok()
}

fn with_alias(tree: Tree) -> Option<Tree> {
    let alias = spare_names(&tree).next()?;
    let calls = tree.all(MACRO_CALL).filter(|it| it.word() == "print");
    let renames = calls.map(|it| (it.start()..it.start() + 1, code![alias]));
    let changes = renames.chain([(0..0, code!["use print as", alias, ";"])]);
    Tree::parse(apply(&tree.tokens, changes.collect()), tree.edition).ok()
}

/// Gives each variable a letter of its own, so that an expression means the same where it is moved.
fn with_distinct_names(mut tree: Tree) -> Option<Tree> {
    let names = Names::of(&tree);
    let is_letter = |word: &str| matches!(word.as_bytes(), [b'a'..=b'z']);
    let is_unbound = |path: Node| {
        let is_unknown = names.at(path.start()).is_none() && !names.is_hidden_from_us(path.word());
        path.tokens().len() == 1 && is_letter(path.word()) && is_unknown
    };
    let has_imports = tree.all(USE).any(|it| it.holds(&[RENAME]));
    if !has_imports && tree.all(PATH_EXPR).any(is_unbound) {
        return None;
    }
    let (mut tokens, mut spare) = (tree.tokens.clone(), spare_names(&tree));
    let mut seen = FxHashSet::default();
    for symbol in names.symbols.iter().filter(|it| it.role == Role::Local) {
        let is_free = is_letter(&symbol.name) && !names.is_hidden_from_us(&symbol.name);
        if is_free
            && !seen.insert(&symbol.name)
            && let Some(name) = spare.next()
        {
            (symbol.tokens.iter()).for_each(|&at| tokens[at].text = name.as_str().into());
        }
    }
    tree.respell(tokens);
    Some(tree)
}

fn spare_names(tree: &Tree) -> impl Iterator<Item = String> + use<> {
    let taken: FxHashSet<_> = tree.tokens.iter().map(|it| it.text.clone()).collect();
    let letters = ('a'..='z').chain('A'..='Z').map(String::from);
    letters.filter(move |it| !taken.contains(it.as_str()))
}

/// With no shorthand, `println!` where it can be, and a semicolon after every statement.
pub fn opened(tree: Tree) -> Option<Tree> {
    let program = Program::of(&tree, &Options::default(), true);
    opened_in(tree, &program)
}

fn opened_in(tree: Tree, program: &Program) -> Option<Tree> {
    let mut cleaning = tasks(&[Stage::Tidy], false);
    cleaning.retain(|(rule, ..)| CLEANING.contains(&rule.name));
    let tree = run(tree, program, &tasks(&[Stage::Open], false));
    let tree = run(tree, program, &cleaning);
    let tree = edited(&tree, program, STMT_LIST, end_last_statement)?;
    edited(&tree, program, MACRO_EXPR, print_a_line)
}

fn run(tree: Tree, program: &Program, tasks: &[Task]) -> Tree {
    let setting = Setting {
        gate: &Gate::open(false),
        program,
        bindings: &Bindings::default(),
        refused: &FxHashSet::default(),
        is_screened: false,
    };
    let mut candidate = Candidate::new(tree);
    candidate.run(tasks, setting);
    candidate.tree
}

fn edited(
    tree: &Tree,
    program: &Program,
    kind: Kind,
    edit: for<'t> fn(&Context<'t>, Node<'t>) -> Option<Edit>,
) -> Option<Tree> {
    let bindings = Bindings::default();
    let cx = Context::new(tree, program, &bindings, false);
    let edits = tree.all(kind).filter_map(|node| edit(&cx, node));
    let changes: Vec<_> = edits.flat_map(|it| it.changes).collect();
    match changes.is_empty() {
        true => Some(tree.clone()),
        false => Tree::parse(apply(&tree.tokens, changes), tree.edition).ok(),
    }
}

/// In a pattern, a capital and `_` stands for statements.
fn is_statement<'t>(cx: &Context<'t>, expr: Node<'t>) -> bool {
    let is_run = matches!(expr.text().as_bytes(), [b'A'..=b'Z', b'_']);
    is_run || !is_block_like(expr) && cx.is_unit(expr)
}

/// `{a=1}` → `{a=1;}`
fn end_last_statement<'t>(cx: &Context<'t>, block: Node<'t>) -> Option<Edit> {
    let tail = block.expr().filter(|&it| is_statement(cx, it))?;
    Some(Edit::splice(tail.end()..tail.end(), code![";"]))
}

/// `{a=1;}` → `{a=1}`
fn drop_last_semicolon<'t>(cx: &Context<'t>, semicolon: Node<'t>) -> Option<Edit> {
    let expr = semicolon.parent().of(EXPR_STMT)?.expr()?;
    (semicolon.is_before(&[R_CURLY]) && is_statement(cx, expr)).then(|| Edit::remove(semicolon))
}

/// `print!("a⏎")` → `println!("a")`
fn print_a_line<'t>(_: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    reprinted(call, true)
}

/// `println!()` → `print!("⏎")`
fn print_no_line<'t>(_: &Context<'t>, call: Node<'t>) -> Option<Edit> {
    reprinted(call, false)
}

fn reprinted(call: Node, adds_newline: bool) -> Option<Edit> {
    let name = if adds_newline { "println" } else { "print" };
    let is_innermost = || (call.find(MACRO_EXPR)).all(|it| it == call || printed(it).is_none());
    let format = printed(call).filter(|_| call.word() != name && is_innermost())?;
    let arguments = print_arguments(format, adds_newline)?;
    Some(Edit::replace(call, code![name, "!(", arguments, ")"]))
}

#[cfg(test)]
mod tests {
    use crate::lang::rust::{Edition, parse_text};

    #[test]
    fn shorthand_is_open_in_the_text_and_closed_in_the_code() {
        let code = "fn main(){for i in 0..3{print!{\"{i}\n\"}if i>1{break}}}";
        let text = r#"fn main(){for i in 0..3{println!("{}",i);if i>1{break;}}}"#;
        for source in [code, text] {
            let form = super::form(parse_text(source, Edition::default()).unwrap()).unwrap();
            assert_eq!((&*form.text, &*form.code), (text, code));
        }
    }

    #[test]
    fn each_variable_has_its_own_name_and_an_alias_is_only_in_the_code() {
        let source = r#"use print as b;fn main(){for a in 0..3{for a in 0..a{b!("{a}")}b!("1");b!("2");b!("3")}}"#;
        let form = super::form(parse_text(source, Edition::default()).unwrap()).unwrap();
        assert_eq!(
            form.text,
            r#"fn main(){for a in 0..3{for b in 0..a{print!("{}",b);}print!("1");print!("2");print!("3");}}"#
        );
        assert_eq!(
            form.code,
            r#"use print as c;fn main(){for a in 0..3{for b in 0..a{c!("{b}")}c!{"1"}c!{"2"}c!("3")}}"#
        );
    }

    #[test]
    fn an_unbound_variable_is_refused() {
        let source = "fn main(){for a in 0..3{}drop(a)}";
        assert!(super::form(parse_text(source, Edition::default()).unwrap()).is_none());
    }

    #[test]
    fn a_value_at_the_end_of_a_block_stays_a_value() {
        let code = "fn main(){let mut v=vec![1];for _ in 0..1{v.pop();}let _={v.len()};}";
        let form = super::form(parse_text(code, Edition::default()).unwrap()).unwrap();
        assert_eq!((&*form.text, &*form.code), (code, code));
    }
}
