//! What is known of macros: which take plain expressions, and which print their own tokens.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Kind::{self, *};
use super::token::{Token, VERBATIM, closing, listed};
use super::{Node, Tree};

/// The standard macros that take expressions, each with the position of its format string.
const EXPRESSION_MACROS: [(&str, Option<usize>); 20] = [
    ("print", Some(0)),
    ("println", Some(0)),
    ("eprint", Some(0)),
    ("eprintln", Some(0)),
    ("format", Some(0)),
    ("format_args", Some(0)),
    ("panic", Some(0)),
    ("todo", Some(0)),
    ("unimplemented", Some(0)),
    ("unreachable", Some(0)),
    ("write", Some(1)),
    ("writeln", Some(1)),
    ("assert", Some(1)),
    ("debug_assert", Some(1)),
    ("assert_eq", Some(2)),
    ("assert_ne", Some(2)),
    ("debug_assert_eq", Some(2)),
    ("debug_assert_ne", Some(2)),
    ("vec", None),
    ("matches", None),
];

const OTHER_STD_MACROS: &str = "cfg column compile_error concat dbg env file include include_bytes \
    include_str line module_path option_env stringify thread_local try addr_of addr_of_mut pin";

pub fn is_std(name: &str) -> bool {
    listed(OTHER_STD_MACROS, name) || EXPRESSION_MACROS.iter().any(|(known, _)| *known == name)
}

pub fn format_position(name: &str) -> Option<usize> {
    EXPRESSION_MACROS
        .iter()
        .find(|(known, _)| *known == name)?
        .1
}

/// Its message is only ever seen as the message of a panic.
pub fn is_panicking(name: &str) -> bool {
    name.contains("assert") || listed("panic todo unimplemented unreachable", name)
}

/// The names by which a program can call the standard macros that take expressions.
pub fn expression_macros(tokens: &[Token]) -> FxHashMap<String, &'static str> {
    let standard = |name: &str| {
        let mut names = EXPRESSION_MACROS.iter().map(|(known, _)| *known);
        names.find(|known| *known == name)
    };
    let mut known: FxHashMap<String, &str> = FxHashMap::default();
    known.extend(EXPRESSION_MACROS.map(|(name, _)| (name.to_owned(), name)));
    let mut import: Option<&[Token]> = None;
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            USE_KW => import = Some(&tokens[at + 1..]),
            SEMICOLON => import = None,
            IDENT if import.is_some() => {
                let from_std = import.is_some_and(|path| listed("std core", &path[0].text));
                let is_standard = from_std || tokens[at - 1].kind != COLON;
                match (&tokens[at + 1..], standard(&token.text)) {
                    ([word, alias, ..], Some(name)) if word.kind == AS_KW && is_standard => {
                        known.insert(alias.text.to_string(), name);
                    }
                    ([next, ..], Some(_))
                        if next.kind != COLON && (!is_standard || tokens[at - 1].kind == AS_KW) =>
                    {
                        known.remove(&*token.text);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    for (name, _) in definitions(tokens) {
        known.remove(name);
    }
    known
}

/// Each `macro_rules!` with the tokens of its rules.
pub fn definitions(tokens: &[Token]) -> impl Iterator<Item = (&str, Range<usize>)> {
    let starts = tokens.windows(4).enumerate().filter(|(_, window)| {
        window[1].kind == BANG && &*window[0].text == "macro_rules" && window[3].opens()
    });
    starts.map(|(at, window)| (window[2].name(), at + 4..closing(tokens, at + 3)))
}

/// The names that the program's own macros may declare with one of these keywords, or import.
pub fn made_names<'t>(tree: &'t Tree, keywords: &[Kind]) -> FxHashSet<&'t str> {
    let is_hidden = |leaf: &Node| leaf.parent().kind() == TOKEN_TREE;
    let all = keywords
        .iter()
        .chain(&[USE_KW])
        .flat_map(|&it| tree.all(it));
    let mut names = FxHashSet::default();
    let mut takes_names = false;
    for keyword in all.filter(is_hidden) {
        let rest = tree.tokens[keyword.end()..keyword.parent().end()].iter();
        let rest = rest.skip_while(|it| it.kind == MUT_KW);
        match (keyword.kind(), rest.clone().next()) {
            (USE_KW, _) => {
                let import = rest.take_while(|it| it.kind != SEMICOLON);
                names.extend(import.map(Token::name));
            }
            (_, next) => names.extend(next.map(Token::name)),
        }
        takes_names |= names.contains("$");
    }
    if takes_names {
        let is_given = |leaf: &Node| is_hidden(leaf) && leaf.enclosing(MACRO_RULES).is_none();
        names.extend(tree.all(IDENT).filter(is_given).map(Node::word));
    }
    names
}

/// Whether the name at `at` is that of a macro being called.
pub fn is_call(tokens: &[Token], at: usize) -> bool {
    matches!(&tokens[at..], [name, bang, open, ..]
        if name.kind == IDENT && bang.kind == BANG && open.opens())
}

/// Makes one verbatim token of the arguments of each macro that may print them as they stand.
pub fn freeze_quotations(tokens: Vec<Token>, text: &str) -> Vec<Token> {
    if !text.contains("stringify") && !text.contains("dbg") {
        return tokens;
    }
    let mut quoting: FxHashSet<&str> = ["stringify", "dbg"].into_iter().collect();
    loop {
        let known = quoting.len();
        for (name, rules) in definitions(&tokens) {
            // A macro that calls one of its arguments may be given one that quotes.
            let calls_argument = |at: usize| tokens[at - 1].kind == DOLLAR && is_call(&tokens, at);
            if rules
                .into_iter()
                .any(|at| quoting.contains(tokens[at].name()) || calls_argument(at))
            {
                quoting.insert(name);
            }
        }
        for window in tokens.windows(3) {
            if window[1].kind == AS_KW && quoting.contains(window[0].name()) {
                quoting.insert(window[2].name());
            }
        }
        if quoting.len() == known {
            break;
        }
    }
    let mut frozen = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        frozen.push(tokens[at].clone());
        let quotes = is_call(&tokens, at)
            && (quoting.contains(tokens[at].name()) || at > 0 && tokens[at - 1].kind == DOLLAR);
        // What a metavariable holds is frozen where the macro is called.
        let is_passed_on = matches!(tokens.get(at + 3..at + 6), Some([dollar, _, close]) if dollar.kind == DOLLAR && close.closes());
        if quotes && !is_passed_on {
            let close = closing(&tokens, at + 2);
            let inside = tokens[at + 2].origin + 1..tokens[close].origin;
            frozen.extend_from_slice(&tokens[at + 1..at + 3]);
            frozen.push(Token {
                origin: inside.start,
                ..Token::new(VERBATIM, &text[inside.start as usize..inside.end as usize])
            });
            at = close;
        } else {
            at += 1;
        }
    }
    frozen
}
