//! Finds the places in a program that can be spelt another way with the same meaning.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::iter::Peekable;
use std::ops::Range;

use ruff_python_ast::token::{Token, TokenKind, Tokens};
use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{Expr, Number, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::names::{self, Variables};
use super::{Picks, Piece, Respelling, run_together};
use crate::lang::python::pack::Program;
use crate::lang::python::syntax::parse;

/// Modules whose types treat `x*2` and `2*x` alike.
const PLAIN_MODULES: [&str; 16] = [
    "bisect",
    "cmath",
    "collections",
    "copy",
    "datetime",
    "decimal",
    "fractions",
    "functools",
    "heapq",
    "itertools",
    "math",
    "random",
    "re",
    "string",
    "sys",
    "time",
];
/// Each operator, with the one that means the same when its operands are swapped.
const MIRRORS: [[&str; 2]; 11] = [
    ["+", "+"],
    ["*", "*"],
    ["&", "&"],
    ["|", "|"],
    ["^", "^"],
    ["==", "=="],
    ["!=", "!="],
    ["<", ">"],
    [">", "<"],
    ["<=", ">="],
    [">=", "<="],
];

enum Mark {
    Piece(Piece),
    /// The choice, where the operator stands, and its spellings.
    Swap(usize, Range<usize>, [&'static str; 2]),
}

/// An operation, its operator, that operator's spellings, and whether the literal comes first.
type Swap = (Range<usize>, Range<usize>, [&'static str; 2], bool);

struct Finder<'a> {
    text: &'a str,
    tokens: &'a Tokens,
    marks: Vec<(Range<usize>, Mark)>,
    choices: Vec<bool>,
    families: BTreeMap<String, Vec<usize>>,
    /// They wait until the whole program has been seen to allow them.
    swaps: Vec<Swap>,
    may_swap: bool,
}

pub fn respelling(text: &str, program: &Program) -> Option<Respelling> {
    parse::with_stack(text.len(), || {
        let (variables, marked) = Variables::of(text, program)?;
        let text = &marked;
        let parsed = ruff_python_parser::parse_module(text).ok()?;
        let mut finder = Finder {
            text,
            tokens: parsed.tokens(),
            marks: Vec::new(),
            choices: Vec::new(),
            families: BTreeMap::new(),
            swaps: Vec::new(),
            may_swap: program.has_plain_operators(),
        };
        finder.visit_body(parsed.suite());
        finder.mark_swaps();
        finder.mark_tokens();
        let mut marks = finder.marks;
        marks.extend(
            names::spans(text).map(|(span, variable)| (span, Mark::Piece(Piece::Name(variable)))),
        );
        // At one place: an empty gap, and then the marks that hold others.
        marks.sort_by_key(|(span, _)| (span.start, !span.is_empty(), Reverse(span.end)));
        let pieces = cut(
            text.as_bytes(),
            0..text.len(),
            &mut marks.into_iter().peekable(),
        );
        let names = variables.given.clone();
        Some(Respelling {
            pieces,
            variables,
            families: finder.families,
            given: Picks {
                names,
                choices: finder.choices,
                tabs: None,
            },
        })
    })
}

fn cut(
    text: &[u8],
    mut span: Range<usize>,
    marks: &mut Peekable<impl Iterator<Item = (Range<usize>, Mark)>>,
) -> Vec<Piece> {
    let plain = |span: Range<usize>| (!span.is_empty()).then(|| Piece::Text(text[span].to_vec()));
    let mut pieces = Vec::new();
    while let Some((marked, mark)) = marks.next_if(|(marked, _)| marked.start < span.end) {
        pieces.extend(plain(span.start..marked.start));
        pieces.push(match mark {
            Mark::Piece(piece) => piece,
            Mark::Swap(choice, operator, spellings) => {
                let operands = [marked.start..operator.start, operator.end..marked.end];
                Piece::Swap(
                    choice,
                    operands.map(|operand| cut(text, operand, marks)),
                    spellings,
                )
            }
        });
        span.start = marked.end;
    }
    pieces.extend(plain(span));
    pieces
}

fn span(node: impl Ranged) -> Range<usize> {
    node.range().into()
}

impl Finder<'_> {
    fn choice(&mut self, family: String, given: bool) -> usize {
        self.families
            .entry(family)
            .or_default()
            .push(self.choices.len());
        self.choices.push(given);
        self.choices.len() - 1
    }

    fn either(&mut self, span: Range<usize>, choice: usize, texts: [String; 2]) {
        self.marks.push((
            span,
            Mark::Piece(Piece::Either(choice, texts.map(String::into_bytes))),
        ));
    }

    /// Quotes and gaps, outside the fields of f-strings.
    fn mark_tokens(&mut self) {
        let mut open_strings = Vec::new();
        for (index, token) in self.tokens.iter().enumerate() {
            match token.kind() {
                TokenKind::FStringStart | TokenKind::TStringStart => {
                    open_strings.push(span(token).start)
                }
                TokenKind::String => open_strings.push(span(token).start),
                _ => {}
            }
            if token.kind() == TokenKind::String || token.kind().is_interpolated_string_end() {
                let start = open_strings.pop().filter(|_| open_strings.is_empty());
                start
                    .into_iter()
                    .for_each(|start| self.mark_quotes(start..span(token).end));
            }
            if let (Some(next), []) = (self.tokens.get(index + 1), &open_strings[..]) {
                self.mark_gap(token, next);
            }
        }
    }

    /// `'a'` ↔ `"a"`
    fn mark_quotes(&mut self, string: Range<usize>) {
        const QUOTES: [char; 2] = ['\'', '"'];
        let quoted = self.text[string.clone()].trim_start_matches(char::is_alphabetic);
        let width = if quoted.starts_with("'''") || quoted.starts_with("\"\"\"") {
            3
        } else {
            1
        };
        let touches_another = self.text[..string.start].ends_with(QUOTES)
            || self.text[string.end..].starts_with(QUOTES);
        if !touches_another && !quoted[width..quoted.len() - width].contains(QUOTES) {
            let choice = self.choice("quotes".into(), quoted.starts_with('"'));
            for start in [string.end - quoted.len(), string.end - width] {
                self.either(
                    start..start + width,
                    choice,
                    QUOTES.map(|quote| quote.to_string().repeat(width)),
                );
            }
        }
    }

    /// `)for` ↔ `) for`, which can match more of another ` for`.
    fn mark_gap(&mut self, left: &Token, right: &Token) {
        use TokenKind::{
            And, Colon, Dedent, Elif, Else, For, If, In, Indent, Not, Or, Return, While,
        };
        let gap = span(left).end..span(right).start;
        let family = match (left.kind(), right.kind()) {
            (Indent | Dedent, _) | (_, Colon) => return,
            (left, right) if left.is_any_newline() || right.is_any_newline() => return,
            (_, keyword @ (And | Else | For | If | In | Or)) => format!("before {keyword:?}"),
            (keyword @ (And | Elif | Else | For | If | In | Not | Or | Return | While), _) => {
                format!("after {keyword:?}")
            }
            _ => return,
        };
        let (before, after) = (
            &self.text.as_bytes()[..gap.start],
            &self.text.as_bytes()[gap.end..],
        );
        let is_needed = run_together(before, after);
        let is_usual = self.text.get(gap.clone()) == Some(if is_needed { " " } else { "" });
        if is_usual && !after.is_empty() {
            let choice = self.choice(family, false);
            self.marks.push((gap, Mark::Piece(Piece::Gap(choice))));
        }
    }

    /// `a;b` ↔ `a` and `b` on lines of their own.
    fn mark_separators(&mut self, body: &[Stmt]) {
        let Some(first) = body.first() else { return };
        let line = self.text[..span(first).start]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let is_inline = !line.trim().is_empty()
            || self.text[..span(first).start - line.len()].ends_with("\\\n");
        let texts = [";".to_owned(), format!("\n{line}")];
        for pair in body
            .windows(2)
            .filter(|pair| !is_inline && pair.iter().all(is_simple))
        {
            let gap = span(&pair[0]).end..span(&pair[1]).start;
            if let Some(given) = texts
                .iter()
                .position(|text| *text == self.text[gap.clone()])
            {
                let choice = self.choice(format!("separators at {}", line.len()), given == 1);
                self.either(gap, choice, texts.clone());
            }
        }
    }

    /// `x*2` ↔ `2*x`. One operand is a literal, so neither can affect the other.
    fn find_swap(&mut self, whole: &Expr, left: &Expr, right: &Expr) {
        let is_literal = |operand: &Expr| match operand {
            Expr::NumberLiteral(number) => matches!(number.value, Number::Int(_)),
            Expr::StringLiteral(_) => whole.is_compare_expr(),
            _ => false,
        };
        let between = self
            .tokens
            .in_range(TextRange::new(left.end(), right.start()));
        let Some(operator) = between
            .iter()
            .find(|token| token.kind() != TokenKind::Rpar)
            .map(span)
        else {
            return;
        };
        let mirrors = MIRRORS
            .into_iter()
            .find(|mirrors| *mirrors[0] == self.text[operator.clone()]);
        // In `a*b*2` the left operand is `a*b`, which would need brackets on the right.
        let regroups = left.start() == whole.start() && left.precedence() <= whole.precedence();
        if let Some(mirrors) =
            mirrors.filter(|_| is_literal(left) != is_literal(right) && !regroups)
        {
            self.swaps
                .push((span(whole), operator, mirrors, is_literal(left)));
        }
    }

    fn mark_swaps(&mut self) {
        let may_swap = self.may_swap;
        for (whole, operator, mirrors, literal_first) in std::mem::take(&mut self.swaps)
            .into_iter()
            .filter(|_| may_swap)
        {
            let choice = self.choice(format!("{} {literal_first}", mirrors[0]), false);
            self.marks
                .push((whole, Mark::Swap(choice, operator, mirrors)));
        }
    }
}

fn is_simple(stmt: &Stmt) -> bool {
    !ruff_python_ast::helpers::is_compound_statement(stmt)
}

impl<'a> Visitor<'a> for Finder<'_> {
    fn visit_body(&mut self, body: &'a [Stmt]) {
        self.mark_separators(body);
        body.iter().for_each(|stmt| self.visit_stmt(stmt));
    }

    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        self.may_swap &= match stmt {
            Stmt::Import(import) => import
                .names
                .iter()
                .all(|alias| PLAIN_MODULES.contains(&alias.name.as_str())),
            Stmt::ImportFrom(import) => {
                import.level == 0
                    && PLAIN_MODULES.contains(&import.module.as_deref().unwrap_or_default())
            }
            _ => true,
        };
        walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::FString(_) | Expr::TString(_) => return,
            Expr::BinOp(binary) => self.find_swap(expr, &binary.left, &binary.right),
            Expr::Compare(compare) if compare.ops.len() == 1 => {
                self.find_swap(expr, &compare.left, &compare.comparators[0])
            }
            _ => {}
        }
        walk_expr(self, expr);
    }

    fn visit_annotation(&mut self, _: &'a Expr) {}

    fn visit_pattern(&mut self, _: &'a Pattern) {}
}
