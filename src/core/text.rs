//! Shows users' bytes as text that no terminal, shell or page will act on.

use std::fmt::Write;

/// One line: control characters, invisible ones and bytes that are not UTF-8 become escapes.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' | '\r' | '\t' => text.extend(character.escape_default()),
                _ if character.is_ascii_control() => {
                    write!(text, "\\x{:02x}", character as u8).expect("strings grow")
                }
                _ if is_invisible(character) => text.extend(character.escape_unicode()),
                _ => text.push(character),
            }
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    text
}

/// As [`visible`], but line breaks stay.
pub fn visible_lines(bytes: impl AsRef<[u8]>) -> String {
    bytes
        .as_ref()
        .split(|&byte| byte == b'\n')
        .map(visible)
        .collect::<Vec<_>>()
        .join("\n")
}

fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{a0}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(character, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// One word for a POSIX shell, on one line.
pub fn shell_word(word: impl AsRef<[u8]>) -> String {
    let word = word.as_ref();
    let text = visible(word);
    if text.as_bytes() != word {
        return format!("\"$(printf {})\"", printf_format(word));
    }
    if !word.is_empty()
        && word
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+-./:@_".contains(byte))
    {
        return text;
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A quoted format with which a shell's `printf` prints exactly `bytes`.
pub fn printf_format(bytes: &[u8]) -> String {
    let spell = |(index, &byte): (usize, &u8)| match byte {
        b'\n' => r"\n".to_owned(),
        b'%' => "%%".to_owned(),
        b' '..=b'~' if !b"\\'".contains(&byte) && (index, byte) != (0, b'-') => {
            char::from(byte).to_string()
        }
        _ => format!("\\{byte:03o}"),
    };
    format!(
        "'{}'",
        bytes.iter().enumerate().map(spell).collect::<String>()
    )
}

/// `; did you mean ...?` for the known word that is nearest to a misspelt one, if any is near.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let word = word.to_lowercase();
    let likeness = |known: &str| {
        strsim::jaro_winkler(&word, known)
            .max(strsim::normalized_damerau_levenshtein(&word, known) + 0.1)
    };
    let scored = known
        .into_iter()
        .map(|known| (likeness(&known.to_lowercase()), known));
    let nearest = scored
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    nearest
        .map(|(_, known)| format!("; did you mean `{known}`?"))
        .unwrap_or_default()
}

/// `1 case`, `2 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_invisible_is_left() {
        assert_eq!(
            visible(b"a\x1b[2J\r\n\xff\xef\xbb\xbf\xc3\xa9"),
            r"a\x1b[2J\r\n\xff\u{feff}é"
        );
        assert_eq!(visible_lines("a\tb\nc"), "a\\tb\nc");
    }

    #[test]
    fn a_shell_reads_words_back_unchanged() {
        let words: [&[u8]; 7] = [
            b"plain",
            b"",
            b"a b",
            b"it's $(x) `y` \"z\"",
            b"-%s\\n",
            b"a\nb\x1b",
            b"\xff",
        ];
        for word in words {
            let line = format!(
                "printf %s {}; printf {}",
                shell_word(word),
                printf_format(word)
            );
            let printed = std::process::Command::new("sh")
                .args(["-c", &line])
                .output()
                .unwrap()
                .stdout;
            assert_eq!(printed, word.repeat(2), "{line}");
        }
    }

    #[test]
    fn only_near_words_are_suggested() {
        assert_eq!(
            suggestion("Budgte", ["judge", "budget"]),
            "; did you mean `budget`?"
        );
        assert_eq!(suggestion("zzz", ["judge", "budget"]), "");
    }
}
