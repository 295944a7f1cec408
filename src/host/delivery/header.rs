//! The comment that a file starts with, which is often its licence.

use std::sync::LazyLock;

use regex::Regex;

use crate::core::source::{Lang, UTF8_BOM};

static CODING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*#.*coding[:=][ \t]*[-\w.]+").expect("it is valid"));

/// The comments before the first code, as whole lines. Where a blank line parts the last of them
/// from the others and none parts it from the code, it is about that code and is left out.
pub fn of(text: &str, lang: Lang) -> String {
    let mut rest = text;
    let mut paragraphs = vec![String::new()];
    while !rest.is_empty() {
        let line = rest.split_inclusive('\n').next().unwrap_or(rest);
        let is_early = text[..text.len() - rest.len()].lines().nth(1).is_none();
        let is_directive = line.starts_with("#!") && !line.starts_with("#![") && rest == text
            || lang == Lang::Py && is_early && CODING.is_match(line);
        let code = rest.trim_start_matches([' ', '\t', '\x0c']);
        let length = match lang {
            _ if is_directive => line.len(),
            _ if line.trim().is_empty() => {
                paragraphs.push(String::new());
                rest = &rest[line.len()..];
                continue;
            }
            Lang::Rs if code.starts_with("/*") => rest.len() - after_block(code).len(),
            Lang::Rs if code.starts_with("//") => line.len(),
            Lang::Py if code.starts_with('#') => line.len(),
            _ => break,
        };
        if let Some(paragraph) = paragraphs.last_mut().filter(|_| !is_directive) {
            *paragraph += &format!("{}\n", rest[..length].trim());
        }
        rest = &rest[length..];
    }
    let about_code = paragraphs.pop().unwrap_or_default();
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    match paragraphs.is_empty() {
        true => about_code,
        false => paragraphs.join("\n"),
    }
}

/// What follows a block comment, which may nest, and its line end.
fn after_block(text: &str) -> &str {
    let (mut depth, mut at) = (0, 0);
    while at < text.len() {
        let step = match &text.as_bytes()[at..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        (depth, at) = (depth + step, at + if step == 0 { 1 } else { 2 });
        if depth == 0 {
            let rest = text[at..].trim_start_matches([' ', '\t']);
            return rest.strip_prefix('\n').unwrap_or(rest);
        }
    }
    ""
}

/// `code` under `header`, which goes after the lines that must come first.
pub fn above(header: &str, code: &[u8], lang: Lang) -> Vec<u8> {
    let header_bytes = header.as_bytes();
    if header.is_empty() || code.windows(header.len()).any(|it| it == header_bytes) {
        return code.to_vec();
    }
    let mut start = if code.starts_with(UTF8_BOM) { 3 } else { 0 };
    let mut lines_before = 0;
    for line in code[start..].split_inclusive(|&byte| byte == b'\n').take(2) {
        let text = String::from_utf8_lossy(line);
        if !(text.starts_with("#!") && !text.starts_with("#![") || CODING.is_match(&text)) {
            break;
        }
        (start, lines_before) = (start + line.len(), lines_before + 1);
    }
    let mut header = header.to_owned();
    if lang == Lang::Py {
        // Words about an encoding would declare one on the first two lines.
        let room = 2 - lines_before;
        if header.lines().take(room).any(|line| CODING.is_match(line)) {
            header.insert_str(0, &"#\n".repeat(room));
        }
    } else if code[start..].starts_with(b"#![") || code[start..].is_empty() {
        // A comment that documents an item cannot stand where no item follows.
        let outer = Regex::new(r"(?m)^/(/|\*)[/*]").expect("it is valid");
        header = outer.replace_all(&header, "/$1 ").into_owned();
    }
    [&code[..start], header.as_bytes(), &code[start..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_the_leading_comment_without_directives() {
        let python = "#!/bin/python\n# coding: latin-1\n# (c) A\n\n# MIT\n\n# The limit\nN = 1";
        assert_eq!(of(python, Lang::Py), "# (c) A\n\n# MIT\n");
        assert_eq!(of("# MIT\nimport a\n# no", Lang::Py), "# MIT\n");
        assert_eq!(of("'doc'\n# no", Lang::Py), "");
        let rust = "/* a /* é */\n b */\n//! c\n#![allow(x)]";
        assert_eq!(of(rust, Lang::Rs), "/* a /* é */\n b */\n//! c\n");
    }

    #[test]
    fn a_header_changes_nothing_about_the_code_under_it() {
        let put = |header, code: &str, lang| {
            String::from_utf8(above(header, code.as_bytes(), lang)).unwrap()
        };
        assert_eq!(
            put("# A\n", "#!/p\n#coding:L1\nx", Lang::Py),
            "#!/p\n#coding:L1\n# A\nx"
        );
        assert_eq!(put("# A\n", "# A\nx", Lang::Py), "# A\nx");
        assert_eq!(
            put("# Encoding: none\n", "x", Lang::Py),
            "#\n#\n# Encoding: none\nx"
        );
        assert_eq!(put("/// A\n", "#![a]", Lang::Rs), "//  A\n#![a]");
    }
}
