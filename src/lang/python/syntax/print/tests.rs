use super::{Style, print};
use crate::lang::python::Version;
use crate::lang::python::syntax::parse::{parse, parse_strictly};

#[track_caller]
fn prints_for(minor: u8, source: &str, expected: &str) {
    let version = Version(minor);
    let tree = parse(source, version).unwrap();
    assert_eq!(print(&tree, version, Style::default()), expected);
    let others = Style {
        nested_else: false,
        brackets: false,
        readable: false,
        double_quotes: true,
        tabs: true,
        semicolons: true,
        spaced_numbers: false,
    };
    assert_eq!(print(&tree, version, others).len(), expected.len());
    for style in [
        Style::default(),
        others,
        Style {
            readable: true,
            ..Style::default()
        },
    ] {
        assert_eq!(
            parse_strictly(&print(&tree, version, style), version).as_ref(),
            Ok(&tree)
        );
    }
}

#[track_caller]
fn prints(source: &str, expected: &str) {
    prints_for(11, source, expected);
}

#[test]
fn brackets_stay_only_where_needed() {
    prints(
        "(a + b) * (c * d) + (e ** -f) ** (g ** h)",
        "(a+b)*(c*d)+(e**-f)**g**h",
    );
    prints(
        "(-a) ** 2, -(a ** 2), (not a) == b, not (a == b)",
        "(-a)**2,-a**2,(not a)==b,not a==b",
    );
    prints(
        "(a if b else c) if (d or e) else (lambda: (f, g))",
        "(a if b else c)if d or e else lambda:(f,g)",
    );
    prints(
        "f((x for x in y)); f((x for x in y), 1)",
        "f(x for x in y)\nf((x for x in y),1)",
    );
    prints(
        "f(*(a or b)); [*(a or b)]; (a < b) < c",
        "f(*a or b)\n[*(a or b)]\n(a<b)<c",
    );
    prints("[a, [b], *c] = x = (1,)", "a,[b],*c=x=1,");
    prints(
        "def f():\n x = (yield (a, b)); g((yield))",
        "def f():x=yield a,b;g((yield))",
    );
}

#[test]
fn walrus_and_star_follow_the_version() {
    let source = "a[(b := 1)]; {(c := 2)}; a[(*b,)]; a += (*b,); f((d := 1)); (e := 1)\nfor x in (*a, 1): pass";
    prints_for(
        8,
        source,
        "a[(b:=1)]\n{(c:=2)}\na[(*b,)]\na+=(*b,)\nf(d:=1)\n(e:=1)\nfor x in(*a,1):0",
    );
    prints_for(
        11,
        source,
        "a[b:=1]\n{c:=2}\na[*b]\na+=*b,\nf(d:=1)\n(e:=1)\nfor x in*a,1:0",
    );
}

#[test]
fn numbers_touch_the_keywords_that_python_allows() {
    prints(
        "x = 1 if 2 else 0 or 10 or .5 in y",
        "x=1if 2else 0 or 10or.5in y",
    );
    prints(
        "[0xffffffffffff for x in y if 0xffffffffffff or 1]",
        "[0xffffffffffff for x in y if 0xffffffffffffor 1]",
    );
    prints(
        "(1).real, (1.0).real\nwith 1 as x: raise 1.0 from y",
        "1 .real,1..real\nwith 1 as x:raise 1. from y",
    );
    prints(
        "x = a1 if b'' else 'c' if f'{d}' else e",
        "x=a1 if b''else'c'if f'{d}'else e",
    );
}

#[test]
fn lines_are_joined_and_indented_once() {
    prints(
        "def f(a, /, b=1, *, c):\n    x = 1\n    y = 2\n    if a:\n        pass\n    else:\n        if b:\n            g()\n            h()\n    return",
        "def f(a,/,b=1,*,c):\n x=1;y=2\n if a:0\n elif b:g();h()\n return",
    );
    prints(
        "try: a\nfinally: pass\nclass A(): pass",
        "try:a\nfinally:0\nclass A:0",
    );
    prints(
        "from . import (a as b)\nfrom .c import *\nimport d.e, f.g as f",
        "from.import a as b\nfrom.c import*\nimport d.e,f.g as f",
    );
}

#[test]
fn soft_keywords_are_names_too() {
    let code = "if a:match=1;match=2;match.b();match[c]=3;type=4;case=5;type(d);lazy=6";
    prints(code, code);
    prints("if a:raise;b", "if a:raise;b");
}

#[test]
fn patterns_keep_their_meaning() {
    prints(
        "match (a, b):\n case [1, *_] | P(x=[-1], y=None) if c: pass\n case [{'k': (1 | 2) as n, **r}]: pass",
        "match a,b:\n case[1,*_]|P(x=[-1],y=None)if c:0\n case{'k':1|2 as n,**r},:0",
    );
}

#[test]
fn fstrings_follow_the_version() {
    prints_for(
        8,
        r#"f"{a["k"]} {(lambda: 1)} { {1} } {x = } {y=:>{w}}""#,
        r#"f'{a["k"]} {(lambda:1)} { {1}} x = {x!r} {y=:>{w}}'"#,
    );
    prints_for(12, r#"f"{a["k"]}{"\n"}""#, r"f'{a['k']}{'\n'}'");
    prints(r#"f"it's {a}" "{b}" f"""#, r#"f"it's {a}{{b}}""#);
    prints("f'plain'", "'plain'");
}

#[test]
fn lone_surrogates_survive() {
    prints(
        r"'\ud800\ufffd\\ud801' '\U0000dfff', f'{a}\udc00'",
        "'\\ud800\u{fffd}\\\\ud801\\udfff',f'{a}\\udc00'",
    );
}

#[test]
fn readable_code_is_indented_and_spaced() {
    let tree = parse(
        "for x in y:\n if x<1or f(x,k=2):a+=[-x];break\n else:0",
        Version(11),
    )
    .unwrap();
    assert_eq!(
        print(
            &tree,
            Version(11),
            Style {
                readable: true,
                ..Style::default()
            }
        ),
        "for x in y:\n    if x < 1 or f(x, k=2):\n        a += [-x]\n        break\n"
    );
}

#[test]
fn numbers_can_be_kept_apart_from_keywords() {
    let tree = parse("f'{1 or x}' if 2 else 3", Version(11)).unwrap();
    let style = Style {
        spaced_numbers: true,
        ..Style::default()
    };
    assert_eq!(print(&tree, Version(11), style), "f'{1 or x}'if 2 else 3");
}
