//! Shortens a program that may see its own lines, and leaves each token on the line that it is on.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::Ranged;

use super::analysis::Reach;

/// `None` if nothing may change.
pub fn shrink(text: &str, reach: Reach) -> Option<String> {
    let parsed = ruff_python_parser::parse_module(text).ok()?;
    let code = match reach {
        Reach::Source => return None,
        Reach::Tracebacks | Reach::Code => without_comment_lines(text, parsed.tokens()),
        _ => without_spaces(text, parsed.tokens()),
    };
    let shebang = text.lines().next().filter(|line| line.starts_with("#!"));
    Some([shebang.unwrap_or_default(), code.trim_end_matches('\n')].concat())
}

/// A traceback shows a statement with the comments beside and inside it.
fn without_comment_lines(text: &str, tokens: &[Token]) -> String {
    let (mut code, mut done, mut is_between) = (String::new(), 0, true);
    for token in tokens {
        match token.kind() {
            TokenKind::NonLogicalNewline | TokenKind::Comment if is_between => {
                let start = token.start().to_usize();
                code += text[done..start].trim_end_matches([' ', '\t']);
                done = if token.kind() == TokenKind::Comment {
                    token.end().to_usize()
                } else {
                    start
                };
            }
            TokenKind::Indent | TokenKind::Dedent => {}
            kind => is_between = kind == TokenKind::Newline,
        }
    }
    code + &text[done..]
}

fn without_spaces(text: &str, tokens: &[Token]) -> String {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_' || !letter.is_ascii();
    let (mut code, mut done, mut last) = (String::new(), 0, TokenKind::Newline);
    let (mut indents, mut brackets, mut strings) = (0, 0, 0);
    for token in tokens {
        let (kind, end) = (token.kind(), token.end().to_usize());
        let (gap, spelling) = (
            &text[done.min(token.start().to_usize())..token.start().to_usize()],
            &text[token.range()],
        );
        match kind {
            // `{x = }` shows its spaces.
            _ if strings > 0 => code += &text[done..end],
            TokenKind::Indent => indents += 1,
            TokenKind::Dedent => indents -= 1,
            TokenKind::Comment => {}
            _ => {
                let breaks = gap.matches('\n').count();
                code += &if brackets > 0 { "\n" } else { "\\\n" }.repeat(breaks);
                let collides = code.ends_with(is_word) && spelling.starts_with(is_word)
                    || code.ends_with(['\'', '"']) && spelling.starts_with(['\'', '"'])
                    || matches!(last, TokenKind::Int | TokenKind::Float)
                        && (kind == TokenKind::Dot || spelling.starts_with(is_word));
                if !kind.is_any_newline() {
                    code += &" ".repeat(if last == TokenKind::Newline {
                        indents
                    } else {
                        collides.into()
                    });
                }
                code += spelling;
                last = if kind == TokenKind::NonLogicalNewline {
                    last
                } else {
                    kind
                };
            }
        }
        match kind {
            TokenKind::FStringStart | TokenKind::TStringStart => strings += 1,
            TokenKind::FStringEnd | TokenKind::TStringEnd => strings -= 1,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => brackets += 1,
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => brackets -= 1,
            _ => {}
        }
        done = end;
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "#!python\n# why\nif  1 .real :  # so\n    a = f'{ b = }' '' 'c' , \\\n  [ 1,\n   # two\n  2 ]\n    \n    # done\n    b = 1 if a else 2\n";

    #[test]
    fn tokens_keep_their_lines() {
        assert_eq!(
            shrink(SOURCE, Reach::Lines).unwrap(),
            "#!python\n\nif 1 .real:\n a=f'{ b = }' '' 'c',\\\n[1,\n\n2]\n\n\n b=1 if a else 2"
        );
    }

    #[test]
    fn statements_keep_their_text() {
        let kept = SOURCE
            .replace("# why", "")
            .replace("    \n    # done", "\n");
        assert_eq!(shrink(SOURCE, Reach::Code).unwrap(), kept.trim_end());
    }
}
