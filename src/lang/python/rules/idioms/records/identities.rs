//! The idioms that are identities. [`crate::lang::python::rules::identity`] explains the letters.

use crate::lang::python::rules::record::{Rule, identities};

pub const NUMBER_IDENTITIES: &[Rule] = &[
    identities(
        "shift-or-mask",
        &[
            "i//2**c → i>>c",
            "i*2**c → i<<c",
            "i%2**c → i&2**c-1",
            "i&2**c-1 → i%2**c",
            "i>>c → i//2**c if 0<c<8",
            "i<<c → i*2**c if 0<c<8",
            "2**i → 1<<i if i>=0",
        ],
        "Exchanges arithmetic on an integer and a power of two for a shift or a mask, or back.",
        &[("(i+j)//2", "i+j>>1")],
    ),
    identities(
        "power-operator",
        &["i**2 → i*i", "pow(u,v) → u**v"],
        "Spells `pow` as `**`, and the square of an integer variable as a product.",
        &[("pow(i,2)", "i*i")],
    ),
    identities(
        "idle-factor",
        &[
            "m*1 → m",
            "m//1 → m",
            "m**1 → m",
            "x*1 → x",
            "x/1 → x",
            "r*-1 → -r",
            "-1*r → -r",
        ],
        "Drops a factor of 1 or -1 from a number.",
        &[("-1*x", "-x")],
    ),
    identities(
        "regroup-operands",
        &[
            "i*(j*k) → i*j*k",
            "i&(j&k) → i&j&k",
            "i|(j|k) → i|j|k",
            "i^(j^k) → i^j^k",
            "i*j*c → c*i*j",
            "r+l → l+r",
            "l+r → r+l",
            "r*l → l*r",
            "l*r → r*l",
        ],
        "Regroups integers, or moves a literal to the side where it saves a bracket or a space.",
        &[("i*(j*n)", "i*j*n")],
    ),
    identities(
        "fold-sign",
        &[
            "c+r → r-(-c) if c<0",
            "r+-x → r-x",
            "r- -x → r+x",
            "r+-i → r-i if i",
            "r- -i → r+i if i",
            "-i==c → i==-c",
            "-i!=c → i!=-c",
        ],
        "Works a minus sign into its neighbour, where no zero can change its sign.",
        &[("x+-y", "x-y"), ("-i==-1", "i==1")],
    ),
    identities(
        "halve",
        &["x*.5 → x/2", "i*.5 → i/2 if -10**15<=i<=10**15"],
        "Divides by 2 a float, or an integer that a float holds exactly.",
        &[("x*.5", "x/2")],
    ),
    identities(
        "idle-conversion",
        &[
            "int(m) → m",
            "round(m) → m",
            "math.floor(m) → m",
            "math.ceil(m) → m",
            "math.trunc(m) → m",
            "int(i) → +i",
            "round(i) → +i",
            "float(x) → x",
            "abs(m) → m if m>=0",
        ],
        "Drops a conversion that gives the number back.",
        &[("int(i)", "i"), ("int(p)", "+p")],
    ),
    identities(
        "floor-divide",
        &[
            "int(i/j) → i//j if 0<=i<=10**15 and 1<=j<=10**15",
            "math.floor(i/j) → i//j if -10**15<=i<=10**15 and 1<=j<=10**15",
        ],
        "Divides integers with `//`, where they are small enough for a float's quotient to round alike.",
        &[("int(n%9/2)", "n%9//2")],
    ),
    identities(
        "builtin-for-math",
        &["math.fabs(x) → abs(x)", "math.trunc(r) → int(r)"],
        "Uses the builtin that does what a function of `math` does.",
        &[("import math;u(math.fabs(x))", "import math;u(abs(x))")],
    ),
    identities(
        "float-by-product",
        &["float(r) → r*1."],
        "Makes a float of a number by multiplying.",
        &[("float(i)", "i*1.")],
    )
    .last(),
    identities(
        "bit-count",
        &["bin(m).count('1') → m.bit_count() if version>=10"],
        "Counts an integer's bits with its method, from Python 3.10.",
        &[("bin(i).count('1')", "i.bit_count()")],
    )
    .last(),
];

pub const COLLECTION_IDENTITIES: &[Rule] = &[
    identities(
        "empty-display",
        &["list() → []", "tuple() → ()", "dict() → {}"],
        "Writes an empty collection as a display.",
        &[("dict()", "{}")],
    ),
    identities(
        "copy-by-operator",
        &[
            "a.copy() → a*1",
            "a.copy() → [*a]",
            "d.copy() → {**d}",
            "dict(d) → {**d}",
        ],
        "Copies a list or a dict with an operator or a display.",
        &[("a.copy()", "a*1")],
    ),
    identities(
        "set-operator",
        &[
            "e.union(f) → e|f",
            "e.intersection(f) → e&f",
            "e.difference(f) → e-f",
        ],
        "Combines two sets with an operator.",
        &[("{i}.union({j})", "{i}|{j}")],
    ),
    identities(
        "default-argument",
        &[
            "range(u,v,1) → range(u,v)",
            "range(0,u) → range(u)",
            "enumerate(u,0) → enumerate(u)",
            "input('') → input()",
            "d.get(u,None) → d.get(u)",
            "random.randrange(0,i) → random.randrange(i) if i>0 or not catches",
        ],
        "Drops an argument that is the default.",
        &[("range(0,i,1)", "range(i)")],
    ),
    identities(
        "idle-strip",
        &[
            "s.strip().split() → s.split()",
            "s.lstrip().split() → s.split()",
            "s.rstrip().split() → s.split()",
        ],
        "Drops a `strip` before a string is split at white space.",
        &[("s.strip().split()", "s.split()")],
    ),
];

pub const PRINT_IDENTITIES: &[Rule] = &[
    identities(
        "print-converts",
        &["print(s or str(u)) → print(s or u)"],
        "Leaves it to `print` to convert a default.",
        &[("print(s or str(i))", "print(s or i)")],
    ),
    identities(
        "trailing-space",
        &[
            "print(s.rstrip(' ')) → print(s) if trims",
            "print(s+' ') → print(s) if trims",
            "print(*u,'') → print(*u) if trims",
            "print(u,'') → print(u) if trims",
        ],
        "Leaves the spaces at a line's end as they come, under a judge that trims them.",
        &[("print(*a,'')", "print(*a)")],
    ),
];

pub const NEAR_IDENTITIES: &[Rule] = &[
    identities("root-as-power", &["math.sqrt(u) → u**.5", "math.pow(x,u) → x**u"], "Uses `**` for `sqrt` and `pow`; wrong if the last bit or a negative base matters.", &[("import math;u(math.sqrt(n))", "import math;u(n**.5)")]).bold(),
    identities("likely-quotient", &["int(i/j) → i//j", "math.floor(i/j) → i//j", "math.ceil(i/j) → -(-i//j)"], "Rounds a quotient of integers with `//`; wrong for `int` of a negative one, or where a float would round.", &[("int(i/2)", "i//2")]).bold(),
    identities("parse-unstripped", &["int(u.strip()) → int(u)", "int(u.rstrip()) → int(u)", "int(u.lstrip()) → int(u)", "float(u.strip()) → float(u)", "float(u.rstrip()) → float(u)", "float(u.lstrip()) → float(u)"],
        "Leaves white space for `int` or `float` to skip; wrong for some control characters.", &[("int(s.strip())", "int(s)")]).bold(),
    identities("print-unstripped", &["print(u.rstrip()) → print(u) if trims", "print(u.strip()) → print(u) if trims"],
        "Drops a `strip` under a judge that trims lines; wrong if it took off a line break or leading space.", &[("print(s.rstrip())", "print(s)")]).bold(),
    identities("plain-input", &["sys.stdin.readline → input", "open(0).readline → input"], "Reads lines with `input`; wrong if a line's end or the end of the input matters.", &[("import sys;u(int(sys.stdin.readline()))", "import sys;u(int(input()))")]).bold(),
];
