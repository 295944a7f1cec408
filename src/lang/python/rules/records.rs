//! The records of the rules that need no types. Their examples are whole programs.

use super::record::{Rule, stmt, whole};
use super::*;
use crate::core::rule::Phase::{Clean, Finish, Simplify};
use crate::lang::python::driver::{LAYOUT, RENAME};
use crate::lang::python::{DROP_SHEBANG, LATIN_1};

pub const RULES: &[Rule] = &[
    whole(
        LAYOUT,
        Clean,
        "Drops comments, and the spaces, line breaks and brackets that the grammar does not need.",
        &[(
            "if (input() and 1):  # why\n    print( \"a\" )",
            "if input()and 1:print('a')",
        )],
    ),
    whole(
        entry::DOCTESTS,
        Clean,
        "Drops a `doctest.testmod()` that has no tests, or that every run reaches where cases will show that it prints nothing.",
        &[("from doctest import testmod;testmod();print(1)", "print(1)")],
    ),
    whole(
        entry::UNRUN_DOCTESTS,
        Clean,
        "Drops any `doctest.testmod()`; wrong if a test fails.",
        &[(
            "'>>> x=1'\nimport doctest\nif input():doctest.testmod()",
            "'>>> x=1'\nif input():0",
        )],
    ),
    whole(
        entry::DIAGNOSTICS,
        Clean,
        "Goes on in a program that shows a traceback or a failed doctest, where cases or a test compare its output.",
        &[(
            "import traceback\nif input()=='?':print( traceback.format_exc() )",
            "import traceback\nif input()=='?':print(traceback.format_exc())",
        )],
    ),
    whole(
        entry::UNOBSERVED,
        Clean,
        "Shrinks a program that could see its own names, lines or text as if it could not; wrong if it looks.",
        &[(
            "if input()=='?':print( open(__file__).read() )",
            "if input()=='?':print(open(__file__).read())",
        )],
    ),
    whole(
        entry::EVAL_OF_DATA,
        Clean,
        "Takes `eval` of input to use no name of the program; wrong if it does.",
        &[(
            "total=input();print(total,eval(input()))",
            "a=input();print(a,eval(input()))",
        )],
    ),
    whole(
        entry::MAIN_GUARD,
        Clean,
        "Takes `__name__` to be `'__main__'`, in a program that nothing imports.",
        &[("if __name__=='__main__':print(1)", "print(1)")],
    ),
    whole(
        metadata::DOCSTRINGS,
        Clean,
        "Drops the docstrings that nothing reads.",
        &[("def f():'Doc';print(1)\nf()", "def f():print(1)\nf()")],
    ),
    whole(
        metadata::ANNOTATIONS,
        Clean,
        "Drops the annotations and type parameters that nothing reads.",
        &[(
            "def f(a:int)->int:return a\nprint(f(1))",
            "def f(a):return a\nprint(f(1))",
        )],
    ),
    whole(
        members::UNUSED_MEMBER,
        Clean,
        "Drops the methods and attributes that nothing reads, where no code out of sight could.",
        &[(
            "class K:\n def f(s):print(1)\n def g(s):print(2)\nK().f()",
            "class K:\n def f(s):print(1)\nK().f()",
        )],
    ),
    whole(
        keywords::POSITIONAL,
        Clean,
        "Passes arguments by position, which frees the parameters' names, where every call is in sight.",
        &[(
            "def f(a,b):print(a,b)\nf(b=2,a=1)",
            "def f(a,b):print(a,b)\nf(1,2)",
        )],
    ),
    whole(
        members::RENAME_MEMBER,
        Clean,
        "Shortens the names of methods and attributes that no code out of sight uses.",
        &[(
            "class K:\n def grow(s):print(1)\nK().grow()",
            "class K:\n def Z(s):print(1)\nK().Z()",
        )],
    ),
    whole(
        constants::INLINE_CONSTANT,
        Simplify,
        "Puts its value for a variable that is bound once, to a constant or to a table or lambda with one use.",
        &[("N=5;print(N)", "print(5)")],
    ),
    whole(
        calls::INLINE_CALL,
        Simplify,
        "Puts a function's one expression for its calls, where arguments are still evaluated once and in order.",
        &[(
            "f=lambda s:int(s)\nprint(f(input()),f(input()))",
            "print(int(input()),int(input()))",
        )],
    ),
    whole(
        functions::INLINE_FUNCTION,
        Simplify,
        "Puts a function's body for its only call, with each `return` as a branch, a `break` or `exit()`.",
        &[("def f(x):print(x,x)\nf(input())", "x=input();print(x,x)")],
    ),
    whole(
        dead_code::DEAD_STORE,
        Simplify,
        "Drops a store that nothing reads.",
        &[("x=input();x=input();print(x)", "input();x=input();print(x)")],
    ),
    whole(
        dead_code::DEAD_CODE,
        Simplify,
        "Drops code that can't run or does nothing.",
        &[("if 0:print(1)\nprint(2)", "print(2)")],
    ),
    whole(
        unused::UNUSED,
        Simplify,
        "Drops the imports, functions and classes that nothing reads, where making them has no effect.",
        &[("import math\ndef f():0\nprint(1)", "print(1)")],
    ),
    whole(
        declarations::DECLARATIONS,
        Simplify,
        "Joins `global` and `nonlocal` statements, and drops the names that are only read.",
        &[(
            "b=1\ndef f():global b;print(b)\nf()",
            "b=1\ndef f():print(b)\nf()",
        )],
    ),
    whole(
        variables::MERGE_COPY,
        Simplify,
        "Makes one variable of a copy and its source, where the source ends or neither changes.",
        &[("a=input();b=a;b+='x';print(b)", "a=input();a+='x';print(a)")],
    ),
    whole(
        variables::INLINE_VARIABLE,
        Simplify,
        "Moves a value to its only use, where the order of effects is kept.",
        &[("a=input();print(a)", "print(input())")],
    ),
    stmt(
        lambdas::LAMBDA.name,
        lambdas::from_def,
        "Turns a function that only computes into a lambda, where nothing reads its name.",
        &[(
            "def f(x):y=x*2;return y+y\nprint(f(1))",
            "f=lambda x:(y:=x*2)+y\nprint(f(1))",
        )],
    ),
    stmt(
        imports::IMPORTS.name,
        imports::merge,
        "Joins imports, and takes their shortest form that hides no other name.",
        &[(
            "import math\nprint(math.sin(1),math.cos(1))",
            "from math import*\nprint(sin(1),cos(1))",
        )],
    ),
    stmt(
        members::CLASS_SYNTAX.name,
        members::class_syntax,
        "Drops the base `object`, and the arguments of `super` where they are the defaults.",
        &[("class K(object):a=1\nprint(K.a)", "class K:a=1\nprint(K.a)")],
    ),
    whole(
        repeats::REPEAT,
        Finish,
        "Keeps the value of an expression that is computed again before anything could change it.",
        &[(
            "a=input();print(len(a)*3+1,len(a)*3+1)",
            "a=input();print(b:=len(a)*3+1,b)",
        )],
    ),
    whole(
        aliases::ALIAS,
        Finish,
        "Names a builtin, a module's function or a literal that is used often, where a new variable would go unnoticed.",
        &[("print(1);print(2);print(3)", "a=print;a(1);a(2);a(3)")],
    ),
    whole(
        variables::WALRUS,
        Finish,
        "Moves a store into the first use of its variable, where the order of effects is kept.",
        &[("x=input();print(x,x)", "print(x:=input(),x)")],
    ),
    whole(
        RENAME,
        Finish,
        "Gives the shortest names to the variables whose names nothing reads, and uses a name again once its value is dead.",
        &[("total=input();print(total)", "a=input();print(a)")],
    ),
    whole(
        LATIN_1,
        Finish,
        "Keeps a Latin-1 file in that encoding, where its letters pay for the declaration.",
        &[(
            "# coding: latin-1\nprint('àáâãäåæçèéêëìí')",
            "#coding:L1\nprint('àáâãäåæçèéêëìí')",
        )],
    ),
    whole(
        DROP_SHEBANG,
        Finish,
        "Drops the shebang line, where cases or a test show that the file is handed to an interpreter.",
        &[("#!/usr/bin/env python3\nprint(1)", "print(1)")],
    ),
];
