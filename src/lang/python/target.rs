//! Which Pythons run a program, and whether they warn of it.

use std::fmt;
use std::str::FromStr;

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, ParseOptions, parse_unchecked};
use ruff_text_size::Ranged;

use super::Version;
use super::analysis::stdlib::VERSIONS;
use super::bundle::last_name;
use super::search::tree::tree;
use super::syntax::ast::{BinOp, Block, Expr, Stmt, StmtKind, walk_exprs, walk_stmts};
use super::syntax::parse;
use super::syntax::print::{Style, print};
use crate::core::source::SourceError;

impl Version {
    /// MicroPython is Python 3.4 with some later syntax, and with gaps of its own.
    pub const MICRO: Self = Self(4);

    fn all() -> impl Iterator<Item = Self> {
        (VERSIONS.start().0..=VERSIONS.end().0).map(Self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::MICRO => f.write_str("MicroPython"),
            Self(minor) => write!(f, "Python 3.{minor}"),
        }
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.eq_ignore_ascii_case("micropython") {
            return Ok(Self::MICRO);
        }
        let (oldest, newest) = (VERSIONS.start().0, VERSIONS.end().0);
        Self::all()
            .find(|version| name == format!("3.{}", version.0))
            .ok_or_else(|| format!("expected 3.{oldest} to 3.{newest}, or micropython"))
    }
}

/// The oldest CPython that `source` can run on, as far as its text tells. `None` if none does.
pub fn oldest(source: &[u8]) -> Option<Version> {
    let text = parse::decode(source, None).ok()?.text;
    parse::with_stack(text.len(), || {
        Version::all().find(|&version| {
            parse::parse_strictly(&text, version).is_ok_and(|tree| version >= library_of(&tree))
                && !(version == Version(9) && has_bare_walrus_in_index(&text))
        })
    })
}

/// The parser takes `a[b:=1]` for 3.9, which CPython 3.9 refuses.
fn has_bare_walrus_in_index(text: &str) -> bool {
    let Some(tree) = text.contains(":=").then(|| tree(text)).flatten() else {
        return false;
    };
    let is_bare = |id| !tree.text_of(id).starts_with('(');
    let is_index = |id| {
        let mut outer = tree
            .ancestors(id)
            .skip_while(|&it| tree[it].kind == "tuple" && is_bare(it));
        outer.next().is_some_and(|it| tree[it].kind == "subscript")
    };
    tree.ids()
        .any(|id| tree[id].kind == "walrus" && is_bare(id) && is_index(id))
}

/// The version needed by those features of the library that a rewrite may bring in.
pub(super) fn library_of(module: &Block) -> Version {
    let mut aliases = Vec::new();
    walk_stmts(module, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(targets, value) => {
            let names = targets.iter().filter_map(Expr::as_name);
            aliases.extend(names.map(|name| (name.text, last_name(value))))
        }
        StmtKind::ImportFrom(_, all) => {
            aliases.extend(all.iter().map(|it| (it.name.text, Some(it.path))))
        }
        _ => {}
    });
    walk_exprs(module, &mut |expr, _| {
        if let Expr::Walrus(name, value) = expr {
            aliases.push((name.text, last_name(value)));
        }
    });
    let means = |expr: &Expr, meant| {
        last_name(expr).is_some_and(|name| name == meant || aliases.contains(&(name, Some(meant))))
    };
    let mut needed = Version(8);
    walk_exprs(module, &mut |expr, _| {
        let is_union = matches!(expr.as_call(), Some((callee, [_, Expr::Binary(_, BinOp::BitOr, _)])) if means(callee, "isinstance"));
        if is_union || matches!(expr, Expr::Attribute(_, "bit_count")) {
            needed = needed.max(Version(10));
        }
    });
    // Before 3.11 the annotation of a field must be callable.
    let is_untyped = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::AnnAssign(_, kind, _) if matches!(**kind, Expr::Int(_)));
    walk_stmts(module, &mut |stmt| {
        if let StmtKind::Class(class) = &stmt.kind
            && class.body.iter().any(is_untyped)
            && (class.bases.iter()).any(|it| means(it, "NamedTuple") || means(it, "TypedDict"))
        {
            needed = needed.max(Version(11));
        }
    });
    needed
}

/// `source` spelt anew, if `version` has all that it says but not the way it is written.
pub fn respelt_for(version: Version, source: &[u8]) -> Result<Option<Vec<u8>>, SourceError> {
    let text = parse::decode(source, None)?.text;
    parse::with_stack(text.len(), || {
        let Err(too_new) = parse::parse_strictly(&text, version) else {
            return Ok(None);
        };
        let readable = Style {
            readable: true,
            ..Style::default()
        };
        let code = print(&parse::parse(&text, version)?, version, readable);
        parse::parse_strictly(&code, version).map_err(|_| too_new)?;
        let shebang = text.split_inclusive('\n').next();
        let shebang = shebang.filter(|line| line.starts_with("#!"));
        Ok(Some([shebang.unwrap_or(""), &code].concat().into()))
    })
}

/// `1if` → `1 if` and `'\q'` → `'\\q'`, which are the spellings that CPython warns of.
pub fn without_warnings(source: &[u8]) -> Vec<u8> {
    // The bytes of any encoding are safe as Latin-1, but then some names do not lex.
    let utf8 = std::str::from_utf8(source).ok();
    let latin1 = || source.iter().copied().map(char::from).collect();
    let text: String = utf8.map_or_else(latin1, str::to_owned);
    let parsed = parse::with_stack(text.len(), || {
        let parsed = parse_unchecked(&text, ParseOptions::from(Mode::Module));
        parsed.tokens().to_vec()
    });
    let mut calm = String::with_capacity(text.len());
    let mut copied = 0;
    for token in parsed {
        let range = std::ops::Range::<usize>::from(token.range());
        let mut insert = |at: usize, letter: char| {
            calm += &text[std::mem::replace(&mut copied, at)..at];
            calm.push(letter);
        };
        match token.kind() {
            TokenKind::Int | TokenKind::Float | TokenKind::Complex
                if text[range.end..].starts_with(char::is_alphabetic) =>
            {
                insert(range.end, ' ')
            }
            TokenKind::String | TokenKind::FStringMiddle => {
                let Some(flags) = token.string_flags() else {
                    continue;
                };
                let is_bytes = flags.is_byte_string();
                let mut letters = text[range.clone()].char_indices();
                while let Some((at, _)) = letters.find(|it| it.1 == '\\' && !flags.is_raw_string())
                {
                    let is_escape = letters.next().is_some_and(|(_, next)| {
                        "\n\r\\'\"01234567abfnrtvx".contains(next)
                            || !is_bytes && "NuU".contains(next)
                    });
                    if !is_escape {
                        insert(range.start + at, '\\');
                    }
                }
            }
            _ => {}
        }
    }
    calm += &text[copied..];
    match utf8 {
        Some(_) => calm.into(),
        None => calm.chars().map(|letter| letter as u8).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_version_is_that_of_the_newest_syntax() {
        let programs = [
            ("print(1if 1else 2)", 8),
            ("for x in*a,1:0", 9),
            ("a[b:=1]", 10),
            ("k=isinstance;k(a,int|str)", 10),
            ("k=max;k(a,b|c)", 8),
            ("class A(NamedTuple):x:0", 11),
            ("f'{a['b']}'", 12),
        ];
        for (code, minor) in programs {
            assert_eq!(oldest(code.as_bytes()), Some(Version(minor)), "{code}");
        }
        assert_eq!(oldest(b"print 1"), None);
    }

    #[test]
    fn only_a_spelling_can_be_made_older() {
        let older = |code: &str| respelt_for(Version(8), code.as_bytes());
        assert_eq!(older("print( 1 )"), Ok(None));
        assert_eq!(older("f'{a['b']}'").unwrap().unwrap(), b"f'{a[\"b\"]}'\n");
        assert_eq!(older("\nmatch a:\n case 1:0").unwrap_err().line, 2);
    }

    #[test]
    fn only_what_draws_a_warning_is_respelt() {
        let calm = |code: &str| String::from_utf8(without_warnings(code.as_bytes())).unwrap();
        assert_eq!(
            calm(r"é=1if 2.else f'{3or 4}\{5}\d',b'\u\\q\n',r'\q' # 1if\q"),
            r"é=1 if 2. else f'{3 or 4}\\{5}\\d',b'\\u\\q\n',r'\q' # 1if\q"
        );
        assert_eq!(without_warnings(b"'\\\xe9'"), b"'\\\\\xe9'");
    }
}
