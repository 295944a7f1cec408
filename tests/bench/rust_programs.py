"""Chooses whole Rust programs by a fixed rule, and records what they do."""

import hashlib
import html
import json
import re
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# The network, other processes, files, the clock, the environment and addresses.
IMPURE = re.compile(
    r"\b(net|Command|fs|File|Path|time|thread|env|extern|asm)\b|:p\}|\bmod \w+;"
)
PLAYGROUND = re.compile(
    r'<pre class="playground"><code class="language-rust[^"]*">(.*?)</code>', re.DOTALL
)
TRANSLATIONS = {"es", "ja", "ko", "zh"}
SMALLEST = 400
RUNS = 5
SECONDS = 2


class Program(NamedTuple):
    name: str
    code: str


class Outcome(NamedTuple):
    output: str
    status: int


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def sysroot() -> Path:
    return Path(
        subprocess.check_output(["rustc", "--print=sysroot"], text=True).strip()
    )


def rust_by_example(root: Path) -> Iterator[Program]:
    book = root / "share/doc/rust/html/rust-by-example"
    for page in book.rglob("*.html"):
        path = page.relative_to(book)
        if path.parts[0] in TRANSLATIONS or path.stem in ("print", "index"):
            continue
        for number, block in enumerate(PLAYGROUND.findall(page.read_text())):
            code = html.unescape(re.sub("<[^>]*>", "", block))
            yield Program(f"by-example/{path.with_suffix('')}-{number}", code)


def folder(corpus: Path) -> Iterator[Program]:
    for path in corpus.rglob("main.rs"):
        name = path.relative_to(corpus).as_posix().removesuffix("/src/main.rs")
        yield Program(f"{corpus.name}/{name.removeprefix('tasks/')}", path.read_text())


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Runner:
    """Builds and runs programs, each once: outcomes are kept in a folder."""

    def __init__(self, rustc: Path, cache: Path) -> None:
        self.rustc = rustc
        self.cache = cache
        cache.mkdir(parents=True, exist_ok=True)

    def build(self, code: str, scratch: str) -> bool:
        Path(scratch, "main.rs").write_text(code)
        command = [str(self.rustc), "--edition=2021", "main.rs"]
        result = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        return result.returncode == 0

    def outcome(self, code: str) -> Outcome | None:
        """None unless the program builds, is quick, and does the same every time."""
        record = self.cache / digest(code)
        if not record.exists():
            record.write_text(json.dumps(self._measure(code)))
        known = json.loads(record.read_text())
        return known and Outcome(*known)

    def _measure(self, code: str) -> Outcome | None:
        with tempfile.TemporaryDirectory() as scratch:
            if not self.build(code, scratch):
                return None
            outcomes = set()
            for _ in range(RUNS):
                limits = f"ulimit -t {SECONDS} -f 2048 -v 2000000; exec ./main >out"
                status = subprocess.run(
                    ["bash", "-c", limits],
                    cwd=scratch,
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    check=False,
                ).returncode
                if status < 0:
                    return None
                output = Path(scratch, "out").read_bytes().decode("latin-1")
                outcomes.add(Outcome(output, status))
            return outcomes.pop() if len(outcomes) == 1 else None

    def choose(self, programs: Iterator[Program]) -> Iterator[tuple[Program, Outcome]]:
        """Those that print something, in an order that has nothing to do with their content."""
        for program in sorted(programs, key=lambda program: digest(program.name)):
            code = program.code
            if len(code) >= SMALLEST and "fn main" in code and not IMPURE.search(code):
                outcome = self.outcome(code)
                if outcome and outcome.output and outcome.status == 0:
                    yield program, outcome
