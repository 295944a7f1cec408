use crate::core::shrink::Options;
use crate::lang::python::Version;
use crate::lang::python::rename::analyse;
use crate::lang::python::syntax::ast::StmtKind;
use crate::lang::python::syntax::parse;

/// Checks which variables keep their names, apart from the members of classes.
#[track_caller]
fn pins_with(options: &Options, source: &str, expected: &str) {
    let mut module = parse::parse(source, Version(12)).unwrap();
    let facts = analyse(&mut module, Version(12), options);
    let is_member = |scope: usize| facts.trace.scopes[scope].kind == super::ScopeKind::Class;
    let pinned = facts
        .vars()
        .filter(|(_, var)| var.pinned && !is_member(var.scope));
    let mut pinned: Vec<_> = pinned.map(|(_, var)| var.text).collect();
    pinned.sort_unstable();
    assert_eq!(pinned.join(" "), expected);
}

#[track_caller]
fn pins(source: &str, expected: &str) {
    pins_with(&Options::default(), source, expected);
}

#[test]
fn reflection_pins_only_what_it_can_see() {
    pins(
        "g=1\ndef f(a):\n b=1;return locals()\ndef h(c):return c",
        "a b",
    );
    pins("g=1;k=2\ndef f(a,b):return eval('a+g')", "a g");
    pins("g=1\ndef f(a):return eval(input())", "a f g");
    pins("g=1\ndef f(a):return globals()['g']", "a f g");
    pins("g=1\nprint(eval('x',{'x':g}))", "");
    pins("total=1\nexec('total+=1;'*3)", "");
    pins("run=eval\ndef f(a):return run('a')", "a f run");
}

#[test]
fn names_that_can_be_printed_are_pinned() {
    pins("class A:__x=4\nprint(A._A__x)", "A");
    pins(
        "def d(g):\n def w():0\n return w\n@d\ndef f():0\nprint(f.__name__)",
        "d f w",
    );
    pins("def f():\n class A:0\n print(A)", "A f");
    pins("def f():0\ndef g():0\nprint(f.__name__)", "f");
    pins(
        "def f():0\ndef g():0\ng()\nfor h in[f]:print(h.__name__)",
        "f",
    );
    pins("class A:0\nclass B:0\nprint(A,isinstance(B(),B))", "A");
    pins("class A:0\nprint(type(A()))", "A");
    pins("class A:0\nprint(type(A())==A)", "");
    pins(
        "class E(Exception):0\ntry:raise E\nexcept E as e:print(e)",
        "",
    );
    pins(
        "class E(Exception):0\ntry:raise E\nexcept E as e:print([e])",
        "E",
    );
    pins("class E(Exception):0\nprint([E()])", "E");
    pins(
        "from enum import Enum\nclass C(Enum):R=1\nprint(C.R)",
        "C Enum",
    );
    pins("from enum import Enum\nclass C(Enum):R=1", "Enum");
    pins("def f(a):0\ntry:f()\nexcept TypeError as e:print(e)", "a f");
    pins("class A:\n @classmethod\n def f(kind):print(kind)", "A");
}

#[test]
fn a_caught_error_pins_only_functions_that_may_be_miscalled() {
    let shown = |call| {
        format!("def f(a,b=1):0\ndef g(c):0\nt=[g]\ntry:{call}\nexcept Exception as e:print(e)")
    };
    pins(&shown("f(1),f(1,2),t[0](1)"), "");
    pins(&shown("f(1,2,3)"), "a f");
    pins(&shown("f(1),t[0](*t)"), "c g");
    pins(&shown("f(1),t[0]()"), "c g");
}

#[test]
fn foreign_code_may_read_the_names_of_its_caller() {
    pins("from ply import lex\ndef t_ID(t):0", "lex t t_ID");
    pins("import db\nlow=1\ndb.query('x>@low')", "db low");
    pins("import db\nlow=1\ndb.query('x>1')", "db");
}

#[test]
fn a_global_that_may_be_read_as_a_builtin_is_pinned() {
    pins("sum=0;print(sum)", "");
    pins("max=max(1,2)", "max");
    pins("def f():return len\nf();len=1", "len");
    pins("if input():id=1\nprint(id)", "id");
    pins("x=1\nclass A:x=x", "x");
}

#[test]
fn star_imports_pin_what_they_may_bind() {
    pins("from math import*\ne=e*2;pi=3;x=sqrt(pi)", "e sqrt");
    pins("from unknown import*\nx=1;y=y+len(x)", "len y");
    pins("x=1\nfrom unknown import*", "x");
}

#[test]
fn keywords_pin_parameters() {
    pins("def f(a,b):0\ndef g(b):0\nf(1,b=2);g(1)", "b");
    pins("def f(a,/,b):0\nf(1,**{})", "b");
    pins("def f(a,b):0\ndef g(**k):f(1,**k)\ng(b=1)", "b");
}

#[test]
fn a_library_keeps_what_importers_see() {
    let library = Options {
        library: true,
        ..Options::default()
    };
    pins_with(
        &library,
        "g=1\ndef f(a,/,b,*c):\n d=1\n def h(e):0\n h(d)",
        "b f g",
    );
    pins_with(
        &library,
        "class A:\n def m(self,x):0\n def __eq__(self,other):0",
        "A x",
    );
    let entry = Options {
        entry_points: vec!["p".into()],
        ..Options::default()
    };
    pins_with(&entry, "q=1\ndef p(grid):0", "p");
}

#[test]
fn evaluation_order_matters_only_with_effects() {
    let swaps = |prelude: &str, a: &str, b: &str| {
        let mut module =
            parse::parse(&format!("x=y=[]\n{prelude}\n{a}\n{b}"), Version(11)).unwrap();
        let facts = analyse(&mut module, Version(11), &Options::default());
        let [.., StmtKind::Expr(a), StmtKind::Expr(b)] =
            &module.into_iter().map(|stmt| stmt.kind).collect::<Vec<_>>()[..]
        else {
            panic!("two expressions were given")
        };
        facts.can_swap(a, b)
    };
    assert!(swaps("", "x[0]", "len(y)"));
    assert!(swaps("", "x", "input()"));
    assert!(!swaps("", "x[0]", "y.pop()"));
    assert!(!swaps("", "(x:=1)", "x"));
    assert!(!swaps("def f():global x;x=1", "x", "f()"));
    assert!(!swaps("try:0\nexcept KeyError:0", "x[0]", "y[0]"));
    assert!(!swaps(
        "class A:\n def __len__(s):print()",
        "x[0]",
        "len(y)"
    ));
    assert!(!swaps("x=iter(y)", "sum(x)", "max(y)"));
    assert!(!swaps(
        "from collections import defaultdict",
        "x[0]",
        "len(y)"
    ));
}
