//! Each program ends by printing the expression whose type is checked.

use super::kind::*;
use super::{Kinds, Range, Type};
use crate::core::shrink::{Gate, Options};
use crate::lang::python::Version;
use crate::lang::python::rules::Cx;
use crate::lang::python::syntax::ast::{Expr, walk_exprs};
use crate::lang::python::syntax::parse;

fn printed(source: &str) -> Type {
    let (options, gate) = (Options::default(), Gate::open(false));
    let mut module = parse::parse(source, Version(11)).unwrap();
    let mut cx = Cx::new(&mut module, Version(11), &options, &gate);
    cx.infer_types(&mut module);
    let mut found = None;
    walk_exprs(&module, &mut |expr: &Expr, _| {
        if let Some((callee, [shown])) = expr.as_call()
            && callee.as_builtin() == Some("print")
        {
            found = Some(cx.types.of(shown));
        }
    });
    found.unwrap()
}

#[track_caller]
fn has(source: &str, kinds: Kinds) {
    assert_eq!(printed(source).kinds, kinds);
}

#[track_caller]
fn is_unknown(source: &str) {
    assert_ne!(printed(source).kinds & UNKNOWN, 0);
}

#[track_caller]
fn spans(source: &str, low: f64, high: f64) {
    assert_eq!(printed(source).range, Range::new(low, high));
}

const MANY: f64 = f64::INFINITY;

#[test]
fn variables_follow_the_flow() {
    has("x=input();x=int(x);print(x)", INT);
    has("x=None\nif input():x=1.5\nprint(x)", NONE | FLOAT);
    has("x=None\nif input():x=1.5\nif x is not None:print(x)", FLOAT);
    has("x=1\nfor c in'ab':print(x);x=c", INT | STR);
    has("x=1\ntry:x='';input();x=1\nexcept:print(x)", INT | STR);
    has("x=1\nwith open(0):x='';input();x=1\nprint(x)", INT | STR);
    has(
        "x=1\nwhile 1:\n try:break\n finally:x=''\nprint(x)",
        INT | STR,
    );
}

#[test]
fn later_code_sees_every_assignment() {
    has("x=1\ndef f():global x;x=''\nf();print(x)", INT | STR);
    has("x=1;g=(x for _ in'a');x='';print(next(g))", INT | STR);
    has("x=1;[x:=c for c in'a'];print(x)", INT | STR);
    is_unknown("x=1;exec(input());print(x)");
}

#[test]
fn integers_have_bounds() {
    spans("for i in range(2,9):print(i)", 2.0, 8.0);
    spans("n=0\nwhile input():n+=1\nprint(n)", 0.0, MANY);
    spans("n=9\nwhile n>0:n-=1\nprint(n)", 0.0, 0.0);
    spans("n=int(input())\nif n<0:raise E\nprint(n)", 0.0, MANY);
    spans("n=int(input());assert n>0;print(n)", -MANY, MANY);
    has("print(2**int(input()))", INT | FLOAT);
}

#[test]
fn a_length_holds_until_something_resizes() {
    spans("a=[0]*3+[1];a[0]=2;print(len(a))", 4.0, 4.0);
    spans("a=[0]*3;b=a;b.pop();print(len(a))", 0.0, MANY);
    spans("print(len([0]*-3))", 0.0, 0.0);
    spans("print(len({1,1}))", 1.0, 2.0);
}

#[test]
fn values_pass_through_functions() {
    has("def f(a,b=''):print(b)\nf(1);f(2,b=1.5)", STR | FLOAT);
    has("def f(n):return n and f(n-1)+1\nprint(f(9))", INT);
    has("def f():yield 1.5\nfor x in f():print(x)", FLOAT);
    has("x=max(map(lambda s:s*2,'ab'));print(x)", STR);
    is_unknown("import m\ndef f(n:int):print(n)\nf(1);m.g(f)");
}

#[test]
fn values_pass_through_collections() {
    has("a=[1];b=a;b.append('');print(a[0])", INT | STR);
    has("d={}\nd['a']=1.5\nfor k,v in d.items():print(v)", FLOAT);
    has("a,b=divmod(7,2)[0],'';print(a)", INT);
    is_unknown("import m;a=[[1]];m.f(a);print(a[0][0])");
    is_unknown("a=[1];f=a.append;f('');print(a[0])");
}

#[test]
fn plain_classes_are_followed() {
    has(
        "class A:\n def __init__(s,x):s.x=x\n def f(s):return s.x\nprint(A(1).f())",
        INT,
    );
    has(
        "from dataclasses import dataclass\n@dataclass\nclass A:x:int;y:int=None\nprint(A(1,'').y)",
        STR | NONE,
    );
    is_unknown("class A:x=1\na=A();setattr(a,'x','');print(a.x)");
    is_unknown("class A:\n def __len__(s):return 0\nprint(A())");
    is_unknown("class A:\n def f(s,x):print(x)\nclass B(A):0\nA().f(1);B().f('')");
}

#[test]
fn a_sum_of_lists_has_any_length() {
    spans("print(len(sum([[1,2],[3,4]],[])))", 0.0, MANY);
    spans("print(len(sum([(1,),(2,)],())))", 0.0, MANY);
}

#[test]
fn roundabout_changes_are_seen() {
    spans("a=[1,2];a[slice(2)]=[];print(len(a))", 0.0, MANY);
    spans("print(len(str.split(input(),sep=',')[0]))", 0.0, MANY);
    assert!(printed("print(a:=[1]);a.pop()").resized);
    assert!(printed("from collections import deque\nd=deque('ab');d.reverse();print(d)").resized);
}

#[test]
fn powers_have_bounds() {
    spans("print(10**9)", 1e9, 1e9);
    spans("for i in range(4):print(3<<i)", 3.0, 24.0);
    spans("for i in range(4):print(i**i)", 0.0, 27.0);
}

#[test]
fn a_comparison_hands_over_its_other_operand() {
    let classes =
        "class A:\n def __eq__(s,o):return o.f('')\nclass B:\n def f(s,x):print(x)\nB().f(1)";
    for test in ["A()==B()", "B()in[A()]", "sorted([A(),B()])"] {
        is_unknown(&format!("{classes};{test}"));
    }
    has(&format!("{classes};A()==A()"), INT);
    let (searching, derived) = (
        classes.replace("__eq__", "__contains__"),
        classes.replace("A:", "A(E):"),
    );
    is_unknown(&format!("{searching};B()in A()"));
    is_unknown(&format!("{derived};[A()].count(B())"));
}

#[test]
fn a_replaced_builtin_may_give_anything() {
    is_unknown("import builtins;builtins.input=int;print(input())");
    is_unknown("from unittest import mock\nwith mock.patch('builtins.input'):print(input())");
}

#[test]
fn what_runs_showed_is_taken_as_proved() {
    let observed = r#"{
        "g": {"types": ["list"], "length": [3, 3], "items": {"types": ["list"], "length": [1, 9],
              "items": {"types": ["int"], "range": [0, 9]}}},
        "n": {"types": ["int"], "range": [0, 5]},
        "f": {"types": ["function"]}
    }"#;
    let options = Options {
        effort: 1,
        entry_points: vec!["p".into()],
        observed: serde_json::from_str(observed).unwrap(),
        ..Options::default()
    };
    let shrunk = |source: &str| {
        let shrunk = crate::lang::python::shrink(
            source.as_bytes(),
            Version(11),
            &options,
            &Gate::open(false),
        );
        String::from_utf8(shrunk.unwrap().code).unwrap()
    };
    assert_eq!(
        shrunk("def p(g):return g,len(g),g[0][0]==0,g[1][0]<10"),
        "p=lambda a:(a,3,a[0][0]<1,1>0)"
    );
    assert_eq!(
        shrunk("n=0\nwhile input():n+=1\nprint(n==5)"),
        "a=0\nwhile input():a+=1\nprint(a>4)"
    );
    assert_eq!(shrunk("def p(f):return f==0"), "p=lambda a:a==0");
}
