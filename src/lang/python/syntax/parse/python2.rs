//! Tells Python 2 from a plain syntax error.

use std::sync::LazyLock;

use regex::Regex;

static SIGNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    [
        (
            r#"(^|[:;])\s*print(\s+[\w\[{-]|\s*["'`]|\s*>>)"#,
            "a print statement",
        ),
        (r#"(^|[:;])\s*exec(\s+\w|\s*["'])"#, "an exec statement"),
        (r"^\s*except\b[^:]*,\s*\w+\s*:", "a comma in `except`"),
        (r"(^|[:;])\s*raise\s+[\w.]+\s*,", "a comma in `raise`"),
        (r#"^[^"'#]*<>"#, "the `<>` operator"),
        (r#"^[^"'#]*`.+`"#, "backticks"),
        (
            r#"^[^"'#]*\b(0[xX][0-9a-fA-F]+|\d+)[lL]\b"#,
            "a long literal",
        ),
        (
            r#"^[^"'#]*[^\w."'#]0+[1-7][0-7]*\b"#,
            "an octal literal without `0o`",
        ),
        (r#"\b[uU][rR]["']"#, "a `ur` string"),
        (
            r"\bdef\s+\w+\s*\(([^()=]*,)?\s*\(|\blambda\s*\(",
            "a tuple parameter",
        ),
    ]
    .into_iter()
    .map(|(pattern, sign)| (Regex::new(pattern).expect("the patterns are valid"), sign))
    .collect()
});

/// What marks the line that holds `offset` as Python 2.
pub fn sign(text: &str, offset: usize) -> Option<&'static str> {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let line = text[start..].lines().next()?;
    SIGNS
        .iter()
        .find(|(pattern, _)| pattern.is_match(line))
        .map(|&(_, sign)| sign)
}
