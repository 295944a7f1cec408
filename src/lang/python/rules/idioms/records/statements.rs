//! The records of the idioms for statements and for `print`.

use super::super::*;
use crate::lang::python::rules::record::{Rule, expr, stmt};

pub const PRINT: &[Rule] = &[
    expr(
        "write-to-print",
        printing::write,
        "Prints a string that is written to `sys.stdout`.",
        &[("import sys;sys.stdout.write(s)", "import sys;print(end=s)")],
    ),
    expr(
        "print-arguments",
        printing::arguments,
        "Lets `print` do the converting and joining, where no stream of the program's own sees the pieces.",
        &[
            ("print(f'a {i}')", "print('a',i)"),
            ("print(' '.join(map(str,a)))", "print(*a)"),
        ],
    ),
    expr(
        "print-either",
        printing::either,
        "Makes one `print` of a choice between two.",
        &[(
            "print('n',n)if p else print('none at all',x)",
            "print([f'none at all {x}',f'n {n}'][p])",
        )],
    ),
    stmt(
        "merge-prints",
        printing::merge,
        "Joins neighbouring prints, where the later text is harmless.",
        &[("print('a');print('b',i)", "print('a\\nb',i)")],
    ),
    stmt(
        "repeat-line",
        rows::repeated,
        "Multiplies a line that a loop prints, where it is harmless and the count is modest.",
        &[("for k in range(n%9):print()", "print(end='\\n'*(n%9))")],
    ),
    stmt(
        "print-row",
        rows::row,
        "Prints a row in one call, where no cell can fail.",
        &[("for k in a:print(k,end=' ')\nprint()", "print(*a,'')")],
    ),
];

pub const ASSIGNMENT: &[Rule] = &[
    expr("plain-exit", endings::exiting, "Drops a status of 0, where nothing runs on after the exit.", &[("if p:exit(0)", "if p:exit()")]),
    stmt("augment", assignments::augmented, "Uses an augmented assignment, where the old value is immutable.", &[("i=i+1", "i+=1")]),
    stmt("shorten-update", assignments::update, "Shortens an update of an immutable value, or joins it to the store before or the `return` after.", &[("k=i;k+=j", "k=i+j"), ("i+=-1", "i-=1")]),
    stmt("chain-assignments", assignments::chained, "Gives equal values in one assignment, where nothing between could tell.", &[("i=0;j=0", "i=j=0")]).last(),
    stmt("assign-tuple", assignments::tuple, "Swaps or unpacks in one assignment, where nothing else reads the spare variable.", &[("k=i;i=j;j=k", "i,j=j,i")]),
    stmt("assign-starred", assignments::starred, "Builds a list with a starred target, or unpacks literals from a string.", &[("k=[*s]", "*k,=s"), ("i=1;k=[]", "i,*k=1,")]).last(),
    stmt("first-item", lists::first_item, "Puts the item that is added to a new list or set in its display, where nothing sees it empty.", &[("k=[];k.append(i)", "k=[i]")]),
    stmt("method-to-operator", lists::method, "Changes a list or a set by an operator, where it is in a place that can be stored to and nothing sees the set's order.", &[("a.append(i)", "a+=i,"), ("a.insert(0,i)", "a[:0]=i,")]).last(),
    stmt("join-extensions", lists::extension, "Extends a list by a tuple, and joins two extensions where the second is harmless.", &[("a+=[i];a+=[j]", "a+=i,j")]),
    stmt("raise-class", endings::raising, "Raises a builtin class in place of an instance with no arguments.", &[("if p:raise ValueError()", "if p:raise ValueError")]),
    stmt("redundant-store", assignments::redundant, "Drops a store of the integer that the variable holds already.", &[("k=0\nif p:u();k=0", "k=0\nif p:u()")]),
    stmt("join-assertions", endings::assertions, "Joins two assertions that have no message.", &[("assert s;assert t", "assert s and t")]),
];

pub const SPLIT: &[Rule] = &[
    stmt("split-assignment", assignments::split, "Splits an assignment of a tuple for other rules to work on, where no later value sees an earlier target.", &[("i,j=u(),v()", "i=u();j=v()")]).promising(1),
];

pub const IDLE: &[Rule] = &[stmt(
    "idle-function",
    functions::idle,
    "Empties a function that no call reaches, and drops a result that no caller uses, where every call is in sight.",
    &[("def f():u();return 1\nf()", "def f():u();return\nf()")],
)];

pub const BRANCH: &[Rule] = &[
    stmt(
        "first-entry",
        mappings::first_entry,
        "Uses `get` or `setdefault` for a test of whether a dict has a key.",
        &[("if n in d:d[n]+=1\nelse:d[n]=1", "d[n]=d.get(n,0)+1")],
    ),
    stmt(
        "preset-default",
        branches::preset,
        "Sets a constant before the branch or loop whose `else` set it, where nothing can see it early.",
        &[("if p:u();k=v()\nelse:k=0", "k=0\nif p:u();k=v()")],
    ),
    stmt(
        "decided-branch",
        branches::decided,
        "Drops a branch that no input can take.",
        &[("if n<0:raise ValueError\nv()", "v()")],
    ),
    stmt(
        "merge-tests",
        branches::merged,
        "Joins nested tests, and tests that lead to the same code.",
        &[("if s:\n if t:del a[0]", "if s and t:del a[0]")],
    ),
    stmt(
        "reorder-branches",
        branches::reordered,
        "Swaps the branches of an `if`, and adds or drops `else` after a jump.",
        &[(
            "if p:raise ValueError\nelse:del a[0]",
            "if p:raise ValueError\ndel a[0]",
        )],
    ),
    stmt(
        "hoist-shared",
        branches::hoisted,
        "Takes out of an `if` what both branches start or end with, where the test can't tell.",
        &[(
            "if p:del a[0];v()\nelse:del a[1];v()",
            "if p:del a[0]\nelse:del a[1]\nv()",
        )],
    ),
    stmt(
        "if-to-expression",
        branchless::as_expression_statement,
        "Turns an `if` into an expression, where its branches only call, store or return.",
        &[
            ("if p:k=x\nelse:k=y", "k=[y,x][p]"),
            ("for k in a:\n if k:u()", "for k in a:k and u()"),
        ],
    ),
    stmt(
        "conditional-update",
        branchless::conditional_update,
        "Turns a conditional update of an integer, a boolean or a string into arithmetic.",
        &[
            ("if i>j:n+=1", "n+=i>j"),
            ("for k in a:\n if k>j:j=k", "for k in a:j=max(j,k)"),
        ],
    ),
];

pub const LOOP: &[Rule] = &[
    stmt("loop-condition", loops::condition, "Makes a loop's first exit part of its condition.", &[("while 1:\n if i>j:break\n i+=1", "while i<=j:i+=1")]),
stmt("store-in-condition", loops::store_in_condition, "Moves the store that comes before each test of a loop into the test, where no `continue` skips it.", &[("k=input()\nwhile k!='q':u(k);k=input()", "while(k:=input())!='q':u(k)")]),
    stmt(
        "leave-by-break",
        loops::leaving,
        "Leaves a loop by `break`, where what follows it does the same as its `return` or `exit()`.",
        &[(
            "def f():\n for k in a:\n  if k:return\nf()",
            "def f():\n for k in a:\n  if k:break\nf()",
        )],
    ),
    stmt("loop-header", loops::iteration, "Loops over only what the body uses, where nothing reads the variable afterwards.", &[("for k in range(n%9):u()", "for _ in' '*(n%9):u()"), ("for k,m in d.items():u(k)", "for k in d:u(k)")]),
stmt("index-to-item", loops::over_sequence, "Loops over the items of a sequence and not its indices, where the loop does not change it.", &[("for k in range(len(a)):j+=a[k]", "for item in a:j+=item")]),
stmt("count-from-zero", loops::from_zero, "Starts a loop's range at 0 and moves its variable's uses, where nothing reads it afterwards.", &[("for k in range(1,n+1):u(k-1)", "for k in range(n):u(k)")]).last(),
stmt("yield-from", loops::delegation, "Yields from a collection, where nothing sends to, throws in or closes a generator.", &[("def f():\n for k in a:yield k\nprint(*f())", "def f():yield from a\nprint(*f())")]),
    stmt(
        "while-to-for",
        counting::counted,
        "Turns a `while` that counts to a steady limit into a `for`, where nothing reads the counter afterwards.",
        &[("k=0\nwhile k<9:u(k);k+=1", "for k in range(9):u(k)")],
    ),
    stmt(
        "loop-to-list",
        gathering::as_list,
        "Runs a short loop as a list comprehension, which can share a line.",
        &[("if p:\n for k in a:u(k,1)", "if p:[u(k,1)for k in a]")],
    )
    .last(),
];

pub const COMPREHENSION: &[Rule] = &[
    stmt("gather", gathering::accumulation, "Turns a loop that appends or adds into a comprehension, `sum` or `join`, where nothing sees the half-built value and recursion gets no deeper.", &[("b=[]\nfor k in a:\n if k:b.append(-k)", "b=[-k for k in a if k]")]).promising(3),
    stmt("any-or-all", gathering::search, "Turns a loop that searches into `any` or `all`, where recursion gets no deeper.", &[("def f():\n for k in a:\n  if k<i:return False\n return True\nu(f())", "def f():return all(k>=i for k in a)\nu(f())")]).promising(3),
];
