use crate::core::shrink::Options;
use crate::lang::python::Version;
use crate::lang::python::rename::analyse;
use crate::lang::python::syntax::parse;

const RECORDS: &str = "import copy,dataclasses,enum,random,typing
@dataclasses.dataclass
class P:
 x:0
 def moved(s):return P(s.x+1)
class T(typing.NamedTuple):inner:0
class E(enum.Enum):A=1;B=enum.auto()
";

/// Checks which of the three records, and of any others, may be shown.
#[track_caller]
fn shows(source: &str, expected: &str) {
    let mut module = parse::parse(&format!("{RECORDS}{source}"), Version(12)).unwrap();
    let facts = analyse(&mut module, Version(12), &Options::default());
    let is_record = |text: &str| text.len() == 1 && "EPQT".contains(text);
    let shown = facts
        .vars()
        .filter(|(id, var)| is_record(var.text) && !facts.observed.unshown.contains(id));
    let mut shown: Vec<_> = shown.map(|(_, var)| var.text).collect();
    shown.sort_unstable();
    assert_eq!(shown.join(" "), expected, "{source}");
}

#[test]
fn records_that_are_only_taken_apart_are_not_shown() {
    let sources = [
        "p=P(x=1).moved();print(p.x,p==p,T(p).inner.x,E.A.value)",
        "def f(a,b=None):return b or a\nprint(f(P(1)).x)",
        "l=[];l.append(P(1));l+=[P(2)]*3\nfor i,p in enumerate(sorted(l,key=lambda p:p.x)):print(i,p.x,len(l))",
        "d={e:P(e.value)for e in E}\nfor e,p in d.items():print(e is E.A,p.x,d.get(e).x)",
        "class G:\n def __init__(s,p):s.held=[p]\n def take(s):return s.held.pop()\nprint(G(P(1)).take().x)",
        "def g():yield P(1)\nprint(copy.copy(random.choice([*g()])).x)",
        "match E(1):\n case E.A|E.B:0\n case _:0",
        "@dataclasses.dataclass\nclass Q:\n def __str__(s):return''\nprint(Q(),f'{Q()}')",
    ];
    sources.iter().for_each(|source| shows(source, ""));
}

#[test]
fn a_record_is_followed_to_where_it_is_shown() {
    let sources = [
        "print(P(1).moved())",
        "print(f'{[P(1)]}')",
        "'%s'%P(1)",
        "l=[];k=l;k.append(P(1));print(l)",
        "l=[];add=l.append;add(P(1));print(l)",
        "l=[0];l[:]=P(1),;print(*l)",
        "d={};d[P(1)]=1;print(*d)",
        "d={};d.setdefault(1,[]).append(P(1));print(d)",
        "def f(l):l.append(P(1))\nfor g in[f]:g(k:=[]);print(k)",
        "def f(a,b):print(b)\nf(b=P(1),a=1)",
        "def f(*a):print(a)\nf(P(1))",
        "def f(a):print(a)\nf(*[P(1)])",
        "def g():yield P(1)\nprint(next(g()))",
        "def g():yield 1;return P(1)\ndef h():print((yield from g()))",
        "print(T(P(1)).inner)",
        "a,=T(P(1));print(a)",
        "print(dataclasses.asdict(P(1)))",
        "print(*map(P,[1]))",
        "class K(P):0",
        "class K:\n def put(s,a,b=0):print(a)\nK.put(K(),P(1))",
        "class K:\n def put(s,a,b=0):print(a)\nfor k in[K]:k.put(K(),P(1))",
        "class K:\n def __setitem__(s,k,v):print(v)\nK()[0]=P(1)",
        "class K:\n def __radd__(s,o):print(o)\nP(1)+K()",
        "class K:\n def append(s,v):print(v)\nK().append(P(1))",
        "class K:\n @property\n def p(s):return P(1)\nprint(K().p)",
        "class K:\n def __init__(s):s.p=P(1)\nprint('{0.p}'.format(K()))",
        "sorted([P(1)],key=print)",
        "try:[].index(P(1))\nexcept ValueError as e:print(e)",
        "try:{}[P(1)]\nexcept KeyError as e:print(e)",
        "def g():yield;return P(1)\ntry:next(g())\nexcept StopIteration as e:print(e.value)",
        "def g():yield 1;return P(1)\ntry:next(g())\nexcept StopIteration as e:print(e.value)",
        "P.shown=property(print);P(1).shown",
        "raise ValueError(P(1))",
    ];
    sources.iter().for_each(|source| shows(source, "P"));
    shows("print(T(P(1)))", "P T");
    shows("T(1)._asdict()", "T");
    shows("print(E.A.name)", "E");
    shows("class K:name=1\nfor e in E:print(e.name)", "E");
    shows("E['A']", "E");
    shows(
        "class K:\n def __eq__(s,o):return isinstance(o,K)and o.x==s.x",
        "",
    );
    shows(
        "class K:\n name=1\n def __eq__(s,o):return o.name==s.name",
        "E",
    );
    shows(
        "class Q(enum.Enum):\n C=1\n def __repr__(s):return''\nprint(Q.C)",
        "Q",
    );
    shows(
        "@dataclasses.dataclass\nclass Q:\n def __str__(s):return super().__str__()\nprint(Q())",
        "Q",
    );
    shows("try:E(9)\nexcept ValueError as e:print(e)", "E");
    shows(
        "@dataclasses.dataclass\nclass Q:\n def __str__(s):return''\nprint([Q()])",
        "Q",
    );
}

#[test]
fn code_that_may_reach_any_record_shows_all() {
    let sources = [
        "import other",
        "type(P(1))(2)",
        "match 1:\n case P(x=1):0",
        "class K:\n def __eq__(s,o):print(o)",
        "class K:\n def __eq__(s,o):print(o.name)",
        "class K:\n def __eq__(s,o):print(o[0].x)",
        "f=dataclasses.field(init=False)",
    ];
    sources.iter().for_each(|source| shows(source, "E P T"));
}
