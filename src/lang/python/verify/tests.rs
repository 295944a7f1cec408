use super::compiles;
use crate::core::shrink::Options;
use crate::lang::python::Version;
use crate::lang::python::rename::analyse;
use crate::lang::python::syntax::parse;

fn surely_compiles(code: &str) -> bool {
    parse::with_stack(code.len(), || {
        parse::parse_checked(code, Version(11), false, true).is_ok_and(|(mut module, is_vetted)| {
            let facts = analyse(&mut module, Version(11), &Options::default());
            is_vetted && compiles(&module, &facts.trace)
        })
    })
}

#[test]
fn everyday_code_is_surely_compiles() {
    let sources = [
        "#!/usr/bin/python3\nfrom os import*\na,*b=[*c,f'{d:{e}}é']",
        "'Doc'\nfrom __future__ import annotations\nasync def f():\n async with a:b:C=await c",
        "def f(a):\n def g():nonlocal a;global b;a=b=yield\n return g(*a,k=1,**a)",
        "class A(B,k=1):\n a:int\n def f(s):\n  try:[x for x in s]\n  except E:0\n  except:raise",
    ];
    for source in sources {
        assert!(surely_compiles(source), "{source}");
    }
}

#[test]
fn what_only_the_compiler_refuses_is_left_to_it() {
    let sources = [
        "yield",
        "class A:yield",
        "def f(a=(yield)):0",
        "def f():[(yield)for a in b]",
        "await a",
        "async def f():lambda:await a",
        "a\nfrom __future__ import annotations",
        "def f():[a async for a in b]",
        "def f():\n async with a:0",
        "async def f():yield;return 1",
        "*a",
        "*a=b",
        "a=*b",
        "*a,*b=c",
        "(*a)()",
        "for*a in b:0",
        "f(a=1,a=2)",
        "class A(a=1,a=2):0",
        "f(\u{210c}=1,H=2)",
        "class A:\n def f(__a,_A__a):0",
        "__debug__=1",
        "from __future__ import braces",
        "def f():from a import*",
        "try:a\nexcept:b\nexcept E:c",
        "nonlocal a",
        "def f():nonlocal a",
        "a=1\ndef f():nonlocal a",
        "def f():\n global a;a=1\n def g():nonlocal a",
        "def f(a):\n def g():global a;nonlocal a",
        "def f(a):global a",
        "def f():a=1;global a",
        "def f():global a;a:int",
        "[a:=1for a in b]",
        "f'{a:{b:{c:{d}}}}'",
        "match a:\n case b:0\n case c:0",
    ];
    let passed: Vec<_> = sources
        .into_iter()
        .filter(|code| surely_compiles(code))
        .collect();
    assert!(passed.is_empty(), "{passed:?}");
}

#[test]
fn so_is_code_near_the_compilers_limits() {
    let loops: String = (0..21)
        .map(|depth| " ".repeat(depth) + "while a:\n")
        .collect();
    assert!(!surely_compiles(&(loops + &" ".repeat(21) + "b")));
    assert!(!surely_compiles(&("a,".repeat(256) + "*b=c")));
    assert!(!surely_compiles(&("-".repeat(2000) + "a")));
}
