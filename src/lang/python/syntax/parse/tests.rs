use super::{decode, parse};
use crate::lang::python::Version;

fn error(source: &[u8]) -> String {
    decode(source, None)
        .and_then(|decoded| parse(&decoded.text, Version(9)))
        .unwrap_err()
        .to_string()
}

#[test]
fn syntax_errors_name_the_place() {
    assert!(error(b"x = 1\r\ny = (2 +* 3)").starts_with("2:9: syntax error"));
    assert_eq!(
        error(b"if x:\n\treturn"),
        "2:2: syntax error: `return` outside a function"
    );
    assert_eq!(
        error(b"for x in y:\n def f():break"),
        "2:10: syntax error: `break` outside a loop"
    );
    assert!(error(b"match x:\n case 1:pass").contains("Python 3.10"));
    assert_eq!(error(b"xy\0"), "1:3: Python source cannot hold a null byte");
}

#[test]
fn python_2_is_named() {
    let sources = [
        "print 'x'",
        "if a: print x",
        "exec code",
        "x = 10L",
        "x = 0777",
        "x = `y`",
        "a <> b",
        "raise E, 'x'",
        "def f((a, b)): pass",
        "x = ur'a'",
        "try: a\nexcept E, e: pass",
    ];
    for source in sources {
        assert!(
            error(source.as_bytes()).contains("this is Python 2"),
            "{source}"
        );
    }
    assert!(!error(b"print('x'").contains("Python 2"));
}

#[test]
fn coding_declarations_are_followed() {
    assert_eq!(
        decode(b"#coding:L1\n'\xe9'", None).unwrap().text,
        "#coding:L1\n'é'"
    );
    assert!(
        decode(
            b"#!py\r\n# -*- coding: cp1251 -*-\r\n'\xe6'",
            Some("#\r\n'ж'")
        )
        .unwrap()
        .text
        .ends_with("\n'ж'")
    );
    assert!(error(b"x\n#coding:L1\n'\xe9'").contains("not UTF-8"));
    assert!(error(b"#coding:nope\n").contains("`nope` is not supported"));
}

#[test]
fn deep_nesting_is_refused() {
    let deep = [
        "(".repeat(100_000),
        "-".repeat(100_000) + "1",
        "1".to_owned() + &"*1".repeat(100_000),
        "a".to_owned() + &".b()".repeat(50_000),
        "if a:0\n".to_owned() + &"elif a:0\n".repeat(5_000),
    ];
    for source in deep {
        assert!(error(source.as_bytes()).contains("nested too deeply"));
    }
}
