//! The records of the idioms that only cases can vouch for.

use super::super::{bold, printing, queues, rows};
use crate::core::rule::Phase;
use crate::lang::python::rules::growth;
use crate::lang::python::rules::record::{Rule, expr, stmt, whole};

pub const LIKELY_TYPE: &[Rule] = &[
    expr("likely-type", bold::guessed_expression, "Applies the safe idioms to a value that is only partly known; wrong if it is of another type.", &[("k=i or u;v(k>=1)", "k=i or u;v(k>0)")]).bold().last(),
    expr("likely-truth", bold::comparison, "Tests an unknown value by its truth; wrong if it has other false values.", &[("len(u)==0", "not u"), ("u is None", "not u")]).bold(),
    stmt("likely-statement", bold::guessed_statement, "Applies the safe idioms for assignments and loops to what is only partly known; wrong if it is of another type.", &[("k=a or u;k.append(1)", "k=a or u;k+=1,")]).bold().last(),
    stmt("likely-list", bold::list_method, "Takes what has `append` or `extend` for a list; wrong if it is not one, or its place can't be stored to.", &[("u.b.append(i)", "u.b+=i,")]).bold().last(),
];

pub const NEAR_EQUAL: &[Rule] = &[
    expr("from-the-end", bold::from_the_end, "Indexes from the end; wrong if the index would be negative already.", &[("a[len(a)-2]", "a[-2]")]).bold(),
expr("open-stdin", bold::standard_input, "Opens standard input again; wrong if it is also read in another way.", &[("import sys;u(sys.stdin.isatty)", "import sys;u(open(0).isatty)")]).bold(),
expr("unused-number", bold::unused_number, "Does not parse a number that nothing uses; wrong if the text is no number.", &[("u();int(input())", "u();input()")]).bold(),
expr("builtin-exit", bold::builtin_exit, "Uses `exit` for `sys.exit`; wrong under `python -S`, or if standard input is read afterwards.", &[("import sys;sys.exit()", "import sys;exit()")]).bold(),
stmt("print-into-prompt", printing::prompt, "Joins a print to the prompt of the `input` after it; on a terminal that goes to standard error.", &[("print('a');k=input('b')", "k=input('a\\nb')")]).bold(),
    stmt("merge-failing-prints", bold::merged_prints, "Joins prints whose later text may fail; wrong if output just before a crash matters.", &[("print('a');print('b',a[0])", "print('a\\nb',a[0])")]).bold(),
    stmt("print-failing-row", rows::quiet_row, "Prints in one call a row whose cells may fail; wrong if output just before a crash matters.", &[("for k in a:print(i//k,end=' ')\nprint()", "print(*[i//k for k in a],'')")]).bold(),
    stmt("deque-to-list", queues::as_lists, "Uses lists for deques, which frees the import; slow on a long queue.", &[("from collections import deque\nk=deque(a);u(k.popleft())", "from collections import deque\nk=[*a];u(k.pop(0))")]).bold(),
];

pub const BARE_ERROR: &[Rule] = &[
    stmt(
        "bare-raise",
        bold::bare_raise,
        "Drops an error's message, and its class if nothing catches it; wrong if those matter.",
        &[("if n>2:raise ValueError('why')", "if n>2:1/0")],
    )
    .bold(),
    stmt(
        "bare-assert",
        bold::bare_assert,
        "Fails by a division where an assertion would; wrong if the error's class matters.",
        &[("assert n", "1%n")],
    )
    .bold(),
    stmt(
        "bare-except",
        bold::bare_except,
        "Drops the class of a last `except`; wrong if another error comes.",
        &[(
            "try:u(a[9])\nexcept IndexError:v()",
            "try:u(a[9])\nexcept:v()",
        )],
    )
    .bold(),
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

pub const SLOWER: &[Rule] = &[whole(
    growth::SLOWER,
    Phase::Simplify,
    "Applies a safe idiom where it may take more time, memory or stack, with no bound; wrong on large inputs.",
    &[(
        "for a in range(int(input())):print(input())",
        "for a in' '*int(input()):print(input())",
    )],
)];
