//! The records of the idioms for expressions.

use super::super::*;
use crate::core::rule::Phase;
use crate::lang::python::rules::calls;
use crate::lang::python::rules::record::{Rule, expr, whole};

pub const FOLD: &[Rule] = &[
    expr(
        "fold-constant",
        fold::constant,
        "Works out a constant expression, keeping its type and sign.",
        &[
            ("2*3+1", "7"),
            ("ord('a')", "97"),
            ("float('inf')", "2e308"),
        ],
    ),
    expr(
        "known-value",
        fold::known_value,
        "Puts its value for a harmless expression that can have only one.",
        &[("isinstance(i,int)", "True"), ("len(s)<0", "False")],
    ),
];

pub const NUMBERS: &[Rule] = &[expr(
    "spell-number",
    fold::literal,
    "Spells a large number as a power, a product or a shift, and a boolean as a comparison.",
    &[("1000000007", "10**9+7"), ("True", "1>0")],
)];

pub const ARITHMETIC: &[Rule] = &[
    expr(
        "regroup-sum",
        arithmetic::sum,
        "Gathers the constants of a sum of integers, and spells a 1 with `~`.",
        &[("(i+1)*j", "-~i*j"), ("i-j-1", "i+~j")],
    ),
    expr(
        "integer-for-float",
        arithmetic::whole_operand,
        "Uses an integer for an equal float, where the result is a float anyway.",
        &[("x*2.0", "x*2")],
    ),
];

pub const IMPORT_FREE: &[Rule] = &[expr(
    "without-math",
    arithmetic::without_import,
    "Rounds without `math`, where that frees the import and nothing catches errors.",
    &[(
        "from math import floor;print(floor(x))",
        "from math import floor;print(int(x//1))",
    )],
)
.promising(6)];

pub const COMPARISON: &[Rule] = &[
    expr(
        "compare-integers",
        comparisons::integers,
        "Uses a comparison that agrees on every value that two integers can have.",
        &[
            ("i>=1", "i>0"),
            ("i%2==0", "i%2<1"),
            ("if i!=j:u()", "if i-j:u()"),
        ],
    ),
    expr(
        "test-emptiness",
        comparisons::emptiness,
        "Tests for `None`, a boolean or an empty value by truth, where no other value is false.",
        &[
            ("if s!='':u()", "if s:u()"),
            ("if p is True:u()", "if p:u()"),
        ],
    ),
    expr(
        "respell-operands",
        comparisons::operands,
        "Swaps the operands of a comparison, or compares with an equal number of another type.",
        &[("if s=='a':u()", "if'a'==s:u()"), ("i<1000000", "i<1e6")],
    ),
    expr(
        "shorten-membership",
        comparisons::membership,
        "Searches a string or tests bounds, where the item is a character or an integer.",
        &[("i in(1,2,3)", "0<i<4"), ("s[0]in['a','b']", "s[0]in'ab'")],
    ),
    expr(
        "compare-slice",
        comparisons::affix,
        "Compares a slice for `startswith` or `endswith` of a string.",
        &[("s.startswith('1')", "s[:1]=='1'")],
    ),
    expr(
        "shorten-isinstance",
        comparisons::instance,
        "Tests for builtin types with `|` or `type`, where no subclass can come.",
        &[("isinstance(u,(int,str))", "isinstance(u,int|str)")],
    )
    .last(),
    expr(
        "search-to-membership",
        comparisons::search,
        "Uses `in` where `find` or `count` only shows whether there is a match.",
        &[("s.find(t)>=0", "t in s")],
    ),
    expr(
        "strict-links",
        logic::strict_links,
        "Moves a bound in a chain of comparisons of integers by one, to drop a `=`.",
        &[("1<=i<=n", "0<i<=n")],
    ),
    expr(
        "idle-links",
        logic::idle_links,
        "Drops the end of a chain of comparisons that always holds.",
        &[("0<=n<i", "n<i")],
    ),
];

pub const LOGIC: &[Rule] = &[
    expr(
        "move-negation",
        logic::negation,
        "Moves `not` in or out, where no NaN or set is compared.",
        &[
            ("not i<j", "i>=j"),
            ("if not u and not v:u()", "if not(u or v):u()"),
        ],
    ),
    expr("chain-comparisons", logic::chain, "Joins two comparisons into a chain, where what they share is steady.", &[("i>0 and j<5", "i>0<5>j")]),
expr("alternatives", logic::alternatives, "Joins tests of equality into one of membership, where the later values are harmless.", &[("i==1 or j==1", "1in(i,j)")]),
expr("opposite-guard", logic::opposite_guard, "Exchanges `and` for `or` behind the opposite test, where the result is unused or the chosen value is true.", &[("u();i%2==0and v()", "u();i%2or v()"), ("i%2==0and'ab'or'cde'", "i%2and'cde'or'ab'")]).last(),
expr("call-lambda", calls::on_the_spot, "Puts its body for a lambda that is called where it stands, where arguments are still evaluated once and in order.", &[("(lambda k:k+j)(u())", "u()+j")]),
    expr(
        "join-operands",
        logic::operands,
        "Drops an operand of `and` or `or` that decides nothing, or uses an operator where the second is harmless and cheap.",
        &[("p and q", "p&q"), ("1 and u", "u")],
    ),
];

pub const CHOICE: &[Rule] = &[
    expr(
        "shorten-conditional",
        choices::conditional,
        "Spells a conditional as an index, a product, `and`, `or` or `max`, where what is now evaluated early is harmless and cheap.",
        &[
            ("x if p else y", "[y,x][p]"),
            ("'s'if p else''", "'s'*p"),
            ("x if x>y else y", "max(y,x)"),
        ],
    ),
    expr(
        "common-part",
        choices::common_part,
        "Writes once what both values of a conditional share, where the test can't change it.",
        &[("print(x,1)if p else print(y,1)", "print([y,x][p],1)")],
    ),
    expr(
        "get-default",
        mappings::lookup,
        "Uses a dict's `get`, where the default is harmless and cheap.",
        &[("d[n]if n in d else x", "d.get(n,x)")],
    ),
];

pub const TABLE: &[Rule] = &[
    expr(
        "spell-sequence",
        tables::sequence,
        "Spells a display of constants as a string, a range or a product.",
        &[("['a','b','c']", "[*'abc']"), ("[0,0,0,0]", "[0]*4")],
    ),
    expr(
        "spell-dict",
        tables::dictionary,
        "Builds a dict with literal keys by keywords, `zip` or `enumerate`.",
        &[("{'aa':x,'bb':x,'cc':y}", "dict(aa=x,bb=x,cc=y)")],
    )
    .last(),
    expr(
        "index-string",
        tables::lookup,
        "Looks an item up in a string, where the index is an integer and no error's text is read.",
        &[
            ("['n','y'][p]", "'ny'[p]"),
            ("['NO','YES'][i==j]", "'YNEOS'[i!=j::2]"),
        ],
    ),
    expr(
        "switch-to-table",
        tables::switch,
        "Turns tests of an integer that has few values into an index, where the results are harmless and cheap.",
        &[(
            "k=i%3;u(x if k==0 else y if k==1 else s)",
            "k=i%3;u([x,y,s][k])",
        )],
    ),
];

pub const ITERABLE: &[Rule] = &[
    expr(
        "constructor-to-display",
        iterables::constructor,
        "Builds a list, a tuple or a set from an iterable with a display.",
        &[("list(s)", "[*s]")],
    ),
    expr(
        "join-lists",
        lists::concatenation,
        "Writes a sum of lists as one display.",
        &[("[i]+a+[j]", "[i,*a,j]")],
    )
    .last(),
    expr(
        "same-items",
        iterables::iterated,
        "Iterates over something shorter that gives the same items; a copy stays if its source may change.",
        &[
            ("for k in d.keys():u(k)", "for k in d:u(k)"),
            ("for k in range(3):u(k)", "for k in 0,1,2:u(k)"),
        ],
    ),
    expr(
        "feed-consumer",
        iterables::consumer,
        "Hands `sum`, `join` and their like the items without a list, where no `StopIteration` can pass.",
        &[
            ("sum([-k for k in a])", "sum(-k for k in a)"),
            ("max([i,j])", "max(i,j)"),
        ],
    ),
    expr(
        "idle-bounds",
        iterables::bounds,
        "Drops the bounds of a sequence's slice that are the defaults, and counts from the end.",
        &[("s[0:len(s)-1]", "s[:-1]"), ("a[len(a)-1]", "a[-1]")],
    ),
    expr(
        "fuse-comprehensions",
        comprehensions::fusion,
        "Joins a comprehension over another into one, where neither changes anything.",
        &[("[-k for k in[m*2for m in a]]", "[-(m*2)for m in a]")],
    ),
    expr(
        "sort-backwards",
        iterables::descending,
        "Reverses a sorted list by a slice, where equal items can't be told apart.",
        &[("sorted(a,reverse=True)", "sorted(a)[::-1]")],
    ),
    expr(
        "clause-header",
        comprehensions::clause_headers,
        "Shortens the header of a comprehension's clause as that of a loop.",
        &[("[-a[k]for k in range(len(a))]", "[-item for item in a]")],
    ),
    expr(
        "shorten-comprehension",
        comprehensions::comprehension_forms,
        "Spells a comprehension with `*`, `map` or a product, where no iterator is resumed after an error.",
        &[
            ("[abs(k)for k in a]", "[*map(abs,a)]"),
            ("[0 for k in range(i)]", "[0]*i"),
        ],
    ),
    expr(
        "lambda-to-generator",
        comprehensions::lambda_argument,
        "Turns `map` or `filter` of a lambda into a generator, where no closure keeps its variable.",
        &[("sum(map(lambda k:-k,a))", "sum(-k for k in a)")],
    ),
];

pub const TEXT: &[Rule] = &[expr(
    "format-string",
    text::formatting,
    "Takes the shortest of an f-string, `%`, `+` and `*`, where no class has its own `__format__` and no value changes before it is shown.",
    &[
        ("'a'+str(i)+'b'", "f'a{i}b'"),
        ("'----------'", "'-'*10"),
        ("bin(n)[2:]", "f'{n:b}'"),
    ],
)];

pub const RETYPE: &[Rule] = &[whole(
    retype::RETYPE,
    Phase::Finish,
    "Gives a value a cheaper type, where it never reaches anything that could tell.",
    &[
        (
            "k=['a','b'];print(k[len(input())%2])",
            "k='ab';print(k[len(input())%2])",
        ),
        (
            "k=True\nif input()and k:print()",
            "k=1\nif input()and k:print()",
        ),
    ],
)];

pub const PHRASES: &[Rule] = &[whole(
    phrases::PHRASES,
    Phase::Finish,
    "Names a phrase that many strings share, where a new global would go unnoticed.",
    &[(
        "print('the final answer is one','the final answer is two','the final answer is six')",
        "a='the final answer is ';print(f'{a}one',f'{a}two',f'{a}six')",
    )],
)];

pub const WORDS: &[Rule] = &[whole(
    words::JOIN_WORDS,
    Phase::Simplify,
    "Adds up the words that a chain of harmless tests chooses between, where its other arms are their joins.",
    &[(
        "n=int(input())\nif n%15==0:print('FizzBuzz')\nelif n%3==0:print('Fizz')\nelif n%5==0:print('Buzz')\nelse:print(n)",
        "n=int(input());print('Fizz'*(n%3==0)+'Buzz'*(n%5==0)or n)",
    )],
)];
