//! The records of the idioms that only cases can vouch for.

use super::super::{bold, queues, rows};
use crate::lang::python::rules::record::{Rule, expr, stmt};

pub const LIKELY_TYPE: &[Rule] = &[
    expr("likely-type", bold::guessed_expression, "Applies the safe idioms to a value that is only partly known; wrong if it is of another type.", &[("k=i or u;v(k>=1)", "k=i or u;v(k>0)")]).bold().last(),
    expr("likely-truth", bold::comparison, "Tests an unknown value by its truth; wrong if it has other false values.", &[("len(u)==0", "not u"), ("u is None", "not u")]).bold(),
    stmt("likely-statement", bold::guessed_statement, "Applies the safe idioms for assignments and loops to what is only partly known; wrong for another type or a huge count.", &[("for k in range(i):\n if u():break", "for _ in' '*i:\n if u():break")]).bold().last(),
    stmt("likely-list", bold::list_method, "Takes what has `append` or `extend` for a list; wrong if it is not one, or its place can't be stored to.", &[("u.b.append(i)", "u.b+=i,")]).bold().last(),
];

pub const NEAR_EQUAL: &[Rule] = &[
    expr("near-equal", bold::near_equal, "Uses a form that nearly always gives the same; wrong if the last bit, a negative, a control character or a line's end matters.", &[("int(n/2)", "n//2"), ("int(s.strip())", "int(s)")]).bold(),
    stmt("merge-failing-prints", bold::merged_prints, "Joins prints whose later text may fail; wrong if output just before a crash matters.", &[("print('a');print('b',a[0])", "print('a\\nb',a[0])")]).bold(),
    stmt("print-failing-row", rows::quiet_row, "Prints in one call a row whose cells may fail; wrong if output just before a crash matters.", &[("for k in a:print(i//k,end=' ')\nprint()", "print(*[i//k for k in a],'')")]).bold(),
    stmt("deque-to-list", queues::as_lists, "Uses lists for deques, which frees the import; slow on a long queue.", &[("from collections import deque\nk=deque(a);u(k.popleft())", "from collections import deque\nk=[*a];u(k.pop(0))")]).bold(),
];

pub const BARE_ERROR: &[Rule] = &[
    stmt("bare-error", bold::errors, "Drops the detail of `raise`, `assert` and `except`; wrong if the message matters, or another error comes.", &[("if n>9:raise ValueError('why')", "if n>9:1/0"), ("try:u(a[9])\nexcept IndexError:v()", "try:u(a[9])\nexcept:v()")]).bold(),
];

pub const CRASH: &[Rule] = &[stmt(
    "end-by-crash",
    bold::crashing,
    "Ends the program by an error, where the judge ignores the exit status.",
    &[(
        "while 1:\n try:print(input())\n except EOFError:break",
        "while 1:print(input())",
    )],
)
.bold()];

pub const EXEC_LOOP: &[Rule] = &[stmt(
    "exec-loop",
    bold::exec_loop,
    "Repeats a loop's body as text; wrong if the count is too large to compile.",
    &[("for k in range(9):print(i)", "exec('print(i);'*9)")],
)
.bold()
.last()];
