"""Shrinks seeded random programs and compares what they print. See docs/benchmarks/rust.md."""

import argparse
import copy
import random
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from rust_programs import Runner, sysroot

TARGET = Path(__file__).parents[2] / "target"
FUNCTIONS = 12

# `$n` is a number, `$v` a vector and `$r` a reference in scope. `$m` is a mutable number, `$E` an
# expression, `$B` a condition, `$S` a statement and `$T` the function's type of number. `$t` is a
# `Tally` and `$i` an iterator. `@n` makes a new binding, and `@@` names it again.
EXPRESSIONS = """$n|$n|$n|3|7|!$n|$E / 2|$E ^ $E|($E) % 5|($E & 7) + 1|*$r|($v.len() as $T)|$v[0]
|bump(&mut $m)|loud($E)|if $E > 2 { $E } else { $E }|{ $S $E }|{ let t = $E; t / 3 }|($E as u8 as $T)
|(|p: $T| p ^ $E)($E)|match ($E) % 2 == 0 { true => $E, false => 1 }|$f($E)|$c()|$K|$p.0
|*$v.iter().max().unwrap()|Some($E).map(|p| p / 2).unwrap_or(1)|$g(&$v)
|$t.step()|$t.show()|$t.0|$i.next().unwrap_or(1)|($B) as $T|if $B { $E } else { $E }|$h($E)
|made($E)|Tally::HOOK($E)|Some($E).map(Tally::HOOK).unwrap_or(0)|Some($E).map(HOOKS.0).unwrap()
|match $v.get(1) { Some(&p) => p ^ $E, _ => 0 }|($v.iter().collect::<Vec<_>>().len() as $T)"""
CONDITIONS = """$E == $E|$E >= 3|$E != 0|!($B)|($B) && ($B)|($B) || ($B)|$v.is_empty()
|$v.get(2).is_some()|if $B { false } else { true }|if $B { $B } else { false }|$s($E)
|{ let mut k = true; for i in 0..3 { if i == ($E) { k = false; break; } } k }"""
STATEMENTS = """let @n = $E;|let @n = $E;|let @n: $T = $E;|let @n = $n;|let mut @m = $E;|let mut @m = $n;
|let @r = &$n;|let @r = &$v[0];|let mut @v = vec![$E, $E];|let @c = || $E;|let @c = move || $n;
|let mut @p = ($E, $E);|$p.0 = $E;|let (@n, @n) = ($E, $E);|let _ = $E;|let _u: $T = $n;
|$m = $E;|$m ^= $E;|$m = $m / 2;|$v.push($E);|$v[0] = $E;|$v.reverse();|{ let w = &mut $m; *w ^= 1; }
|println!("{}", $E);|println!("{}", $n);|println!("{} {}", $n, $E);|println!("{:?}", $v);
|if $E >= 2 { $S $S }|if !($E == 0) { $S } else { $S }|for i in 0..=1 { $S print!("{i}"); $S }
|if $E > 90 { return; }|for _ in 0..2 { if $E < 3 { continue; } $S }|{ $S $S }
|let mut k = 0; while k < ($n & 3) { $S k += 1; }|std::mem::swap(&mut $m, &mut $v[1]);
|let mut @t = Tally($E);|let @t = &mut Tally($n);|let @i = &mut (0 as $T..9);|println!("{}", $t);
|if $B { $S } else { $S }|for _ in 0..2 { if $B { continue; } $S $S }|$v[($m & 1) as usize] = $h($m);
|for (i, p) in $v.clone().iter().enumerate() { print!("{i}{p}"); if $B { return; } }
|let @n = $m / 2;|let @n = $m;|let mut @m = $m; @@ ^= 6;|let mut @m = $m; while @@ > 2 { @@ /= 2; }
|let mut @v = $v; @@.push($n);|let @n; @@ = $E;|($m, $m) = ($n, $E);
|let t = $E; $m = $E; $m = t;|if $B { $v.push($E) } else { $v.push($E) }|if $B { $m ^= $E } else { $m ^= 1 }
|for i in (0 as $T..3).filter(|p| *p != $n) { print!("{i}"); $S }|for i in (0 as $T..2).map(|p| p ^ $E) { print!("{i}"); $S }
|for i in (0 as $T..2).map(|p| p ^ $E).collect::<Vec<_>>() { print!("{i}"); $S }
|let w = || 1 << 7; if false { $v.push(w()); } println!("{} {}", w(), w() >> 1);
|let mut w = &b"abc"[..]; (&mut w).bytes().next(); println!("{}", w.len());
|let w = Option { held: &mut $v }; let mut k = 0; while k < w.held.len() { if k < 1 { w.held.push(1); } print!("{k}"); k += 1; }
|let w = Name("a".to_string()); $w(&w);"""
# One of these changes what the analysis may assume of a whole program, so each has at most one.
OBSERVERS = """let w = [1, 2]; let x = w; println!("{}", &w as *const [i32; 2] == &x as *const _);
let w = (1, 2); let x = w; println!("{}", std::ptr::eq(&w, &x));
struct S; impl Drop for S { fn drop(&mut self) { print!("d") } } let _ = (&S, 1); print!("e");
enum E { A, B(String) } let _e = E::A; println!("{}", std::mem::needs_drop::<E>());
struct Unit; println!("{}", format!("{:?}", std::marker::PhantomData::<Unit>).ends_with("Unit>"));
let w = 1; println!("{}", std::panic::catch_unwind(|| panic!("{}", w)).unwrap_err().is::<String>());
use std::any::Any; let w: fn(&'static str) = |_| {}; println!("{}", (&w as &dyn Any).is::<fn(&str)>());
let mut w = std::collections::VecDeque::with_capacity(9); w.extend(0..4); w.pop_front(); w.push_back(1); println!("{:?}", w.as_slices());"""
# Each panics after it has printed, and so comes last.
ENDINGS = """print!("a"); println!("{:?}", std::time::Duration::new(!0, !0));
for w in [1, 99999] { print!("a"); println!("{:w$}", 1); }
let w = ("1".len() as i64 - 2) as usize; print!("a"); let mut x = String::with_capacity(w); x.push('b'); x.push('c'); print!("{x}");
let w: (fn(u8) -> u8,) = (|p| 1 / p,); for x in [1, 0] { print!("a"); println!("{:?}", Some(x).map(w.0)); }"""
# Whole functions of `x`, in which `$N` is the function itself.
BODIES = [
    "(x as i64 * 2) as $T",
    "loop { x /= 2; if x < 3 { return !x; } }",
    "x &= 7; x.to_string().split(' ').map(|p| p.parse().unwrap()).next().unwrap()",
    "x &= 7; if x < 2 { return loud(x); } let p = $N(x - 1); let q = $N(x - 2); q ^ p",
]


def choices(table: str) -> list[str]:
    """The alternatives, which a `|` divides unless it belongs to a closure."""
    guarded = re.sub(r"\|\||\|p(: \$T)?\|", lambda m: m[0].replace("|", "\0"), table)
    return [part.strip().replace("\0", "|") for part in guarded.split("|")]


class Function:
    """One function on one line, with the helpers that only it calls."""

    def __init__(self, chance: random.Random, number: int, kind: str) -> None:
        self.chance = chance
        self.name = f"case{number}"
        self.type = kind
        self.count = 0
        self.helpers: list[str] = []

    def helper(self, kind: str) -> str:
        name = f"{self.name}_{len(self.helpers)}"
        body = self.chance.choice(["5", "x / 2", "{ let y = x; !y }", "loud(x)"])
        whole = self.chance.choice(BODIES).replace("$N", name)
        self.helpers.append(
            {
                "f": f"fn {name}(x: $T) -> $T {{ {body} }}",
                "g": f"fn {name}(x: &[$T]) -> $T {{ x[0] }}",
                "h": f"fn {name}(mut x: $T) -> $T {{ {whole} }}",
                "s": f"fn {name}(x: $T) -> bool {{ for i in 0..3 {{ if loud(i) == x {{ return false; }} }} true }}",
                "w": f'fn {name}(x: &str) {{ println!("{{}}", x); }}',
                "K": f"const {name}: $T = 6;",
            }[kind]
        )
        return name

    def expand(self, table: str, scope: dict[str, list[str]], depth: int) -> str:
        def is_possible(form: str) -> bool:
            needs = re.findall(r"\$([nmvrcpti])", form)
            is_deep = depth > 2 and re.search(r"\$[EBS]", form)
            return all(scope.get(kind) for kind in needs) and not is_deep

        form = self.chance.choice([it for it in choices(table) if is_possible(it)])
        before = copy.deepcopy(scope)

        def fill(match: re.Match[str]) -> str:
            sign, kind = match[0][0], match[0][1]
            if kind == "@":
                return f"x{self.count}"
            if sign == "@":
                self.count += 1
                for role in {kind, kind.replace("m", "n")}:
                    scope.setdefault(role, []).append(f"x{self.count}")
                return f"x{self.count}"
            if kind in "EBS":
                table = {"E": EXPRESSIONS, "B": CONDITIONS, "S": STATEMENTS}[kind]
                text = self.expand(table, copy.deepcopy(before), depth + 1)
                return f"({text})" if kind != "S" else f"{{ {text} }}"
            if kind in "fghswK":
                return self.helper(kind)
            return self.chance.choice(before[kind][-3:])

        return re.sub(r"[$@][^T]", fill, form)

    def text(self) -> str:
        scope = {"n": ["a"], "m": ["a"], "v": ["v"]}
        body = " ".join(self.expand(STATEMENTS, scope, 1) for _ in range(9))
        # A binding that is used just once is the one that moves.
        unused = [it for it in scope["n"] if len(re.findall(rf"\b{it}\b", body)) == 1]
        shown = [*unused, self.chance.choice(scope["n"])]
        end = "".join(f'println!("{{}}", {name});' for name in shown)
        # The attribute keeps the function out of `main`.
        return (
            f"#[track_caller] fn {self.name}() {{ let mut a: $T = 9; let mut v = vec![a, 4];"
            f" {body} {end} }} {' '.join(self.helpers)}"
        ).replace("$T", self.type)


PRELUDE = """fn loud<T: std::fmt::Debug>(x: T) -> T { print!("[{x:?}]"); x }
fn bump<T: Copy + std::ops::Not<Output = T>>(x: &mut T) -> T { *x = !*x; *x }
use std::io::Read;
macro_rules! make { ($name:ident) => { fn $name(x: $T) -> $T { loud(x) } }; }
make!(made);
const HOOKS: (fn($T) -> $T,) = (loud,);
struct Option<'a> { held: &'a mut Vec<$T> }
struct Name(String);
impl std::ops::Deref for Name { type Target = str; fn deref(&self) -> &str { &self.0 } }
impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "<{}>", self.0) }
}
struct Tally($T);
impl Tally {
    const HOOK: fn($T) -> $T = loud;
    fn step(&mut self) -> $T { self.0 ^= 5; self.0 }
    fn show(&self) -> $T { print!("<{self}>"); self.0 }
}
impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "{}", self.0) }
}
"""


def program(seed: int, rustc: Path) -> str:
    """Those of a seed's functions that compile."""
    chance = random.Random(seed)
    kind = chance.choice(["i32", "u8", "i64", "u32"])
    lines = {at: Function(chance, at, kind).text() for at in range(FUNCTIONS)}
    prelude = PRELUDE.replace("$T", kind)
    # A program that names a stream is analysed with more care.
    stream = chance.choice(["", "std::io::stdin();"])
    observer, ending = (
        chance.choice(["", chance.choice(table.splitlines())])
        for table in (OBSERVERS, ENDINGS)
    )
    while True:
        calls = "".join(f"case{number}();" for number in lines)
        entry = f"fn main() {{ {stream}{calls} {{ {observer} }} {ending} }}"
        code = "\n".join([*lines.values(), prelude, entry])
        flags = "--edition=2021 --crate-type=lib --emit=mir=- --error-format=short -Awarnings -"
        errors = subprocess.run(
            [rustc, *flags.split()],
            input=code,
            text=True,
            capture_output=True,
            check=False,
        ).stderr
        bad = {
            int(line) for line in re.findall(r"^<anon>:(\d+):", errors, re.MULTILINE)
        }
        if not bad:
            return code
        kept = [entry for at, entry in enumerate(lines.items(), 1) if at not in bad]
        assert len(kept) < len(lines), errors
        lines = dict(kept)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "seeds", type=int, nargs=2, help="the first, and one past the last"
    )
    parser.add_argument("--command", default=f"{TARGET / 'release/golf'} min")
    options = parser.parse_args()
    rustc = sysroot() / "bin/rustc"
    wrong = functions = 0
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(rustc, Path(scratch, "outcomes"))
        for seed in range(*options.seeds):
            code = program(seed, rustc)
            path = Path(scratch, "main.rs")
            path.write_text(code)
            command = [*shlex.split(options.command), str(path)]
            shrunk = subprocess.run(
                command, capture_output=True, text=True, check=False
            )
            functions += code.count("#[track_caller]")
            if runner.outcome(shrunk.stdout) != runner.outcome(code):
                wrong += 1
                print(
                    f"seed {seed}:\n{code}\n{shrunk.stdout}{shrunk.stderr}", flush=True
                )
    print(f"{functions} functions, {wrong} programs wrong")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
