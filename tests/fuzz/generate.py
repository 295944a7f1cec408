"""Writes random, readable Python programs from grammar.txt."""

from __future__ import annotations

import random
import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
PRELUDE = (HERE / "prelude.txt").read_text(encoding="utf-8")
HOLE = re.compile(r"<(\$|new )?([a-z]+)(:\d)?>")
DEEPEST_EXPRESSION = 3
DEEPEST_BLOCK = 3


def read_grammar() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    choices: list[str] = []
    for line in (HERE / "grammar.txt").read_text(encoding="utf-8").splitlines():
        if re.fullmatch(r"\[[a-z ]+\]", line):
            choices = sections[line[1:-1]] = []
        elif line and not line.startswith("#"):
            choices.append(line)
    return sections


GRAMMAR = read_grammar()
KINDS = [name.split()[0] for name in GRAMMAR if name.endswith(" leaf")]


class Generator:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.names = 0
        self.variables: list[tuple[str, str]] = []
        self.functions: list[tuple[str, str, list[str]]] = []
        self.result: str | None = None
        self.in_loop = False
        self.depth = 0
        # Variables that must be set before the body that is being written.
        self.needed: list[tuple[str, str]] = []

    def fresh(self, kind: str) -> str:
        self.names += 1
        return f"{kind}_{self.names}"

    def variable(self, kind: str) -> str:
        known = [name for name, has in self.variables + self.needed if has == kind]
        if known and self.chance.random() < 0.9:
            return self.chance.choice(known[-4:])
        self.needed.append((self.fresh(kind), kind))
        return self.needed[-1][0]

    def expression(self, kind: str, depth: int) -> str:
        if kind in KINDS and self.chance.random() < (depth + 0.5) / DEEPEST_EXPRESSION:
            if self.chance.random() < 0.6:
                return self.variable(kind)
            return f"({self.chance.choice(GRAMMAR[kind + ' leaf'])})"
        callable_here = [function for function in self.functions if function[1] == kind]
        if callable_here and self.chance.random() < 0.2:
            name, _, parameters = self.chance.choice(callable_here)
            return self.call(name, parameters, depth)
        outer = self.variables[:]
        text = self.fill(self.chance.choice(GRAMMAR[kind]), {}, depth + (kind in KINDS))
        self.variables = outer
        return text if kind == "order" else f"({text})"

    def call(self, name: str, parameters: list[str], depth: int) -> str:
        return f"{name}({', '.join(self.expression(kind, depth + 1) for kind in parameters)})"

    def fill(self, template: str, linked: dict[str, str], depth: int) -> str:
        bound = []

        def choose(hole: re.Match[str]) -> str:
            mode, kind, link = hole.groups()
            if link and kind + link in linked:
                return linked[kind + link]
            if mode == "$":
                text = self.variable(kind)
            elif mode or kind == "fuel":
                text = self.fresh(kind)
                bound.append((text, kind))
            else:
                text = self.expression(
                    self.result or "any" if kind == "result" else kind, depth
                )
            if link:
                linked[kind + link] = text
            return text

        if depth and "<new " in template:
            # A comprehension's element comes before the variable that it reads.
            template = HOLE.sub(
                lambda hole: choose(hole) if hole[1] else hole[0], template
            )
            template, _, clauses = template.partition(" in <ints>")
            clauses = self.fill(" in <ints>", {}, depth) + clauses if _ else ""
            self.variables += bound
            return HOLE.sub(choose, template + clauses)
        text = HOLE.sub(choose, template)
        self.variables += bound
        return text

    def statement(self, section: str) -> list[str]:
        lines = []
        linked: dict[str, str] = {}
        outer = self.variables[:]
        for piece in self.chance.choice(GRAMMAR[section]).split(" | "):
            template = piece.lstrip(">")
            indent = "    " * (len(piece) - len(template))
            before = self.variables[:]
            if template in ("<block>", "<loop>"):
                inner = self.block(self.chance.randint(1, 3), template == "<loop>")
            elif template == "<simple>":
                inner = self.statement("simple")
            else:
                inner = [self.fill(template, linked, 0)]
            if indent and not template.endswith(":"):
                self.variables = before
            elif not template.endswith(":"):
                outer = self.variables[:]
            if template in ("<block>", "<loop>", "<simple>"):
                self.variables = outer[:]
            lines += [indent + line for line in inner]
        # Now and then a loop's variable is read after the loop.
        if self.chance.random() < 0.9:
            self.variables = outer
        return lines

    def block(self, length: int, is_loop: bool = False) -> list[str]:
        was_in_loop = self.in_loop
        self.in_loop |= is_loop
        self.depth += 1
        sections = (
            ["simple"] * 4
            + ["in loop"] * self.in_loop
            + ["in function"] * bool(self.result)
        )
        sections += ["compound"] * (DEEPEST_BLOCK - self.depth)
        lines = [
            line
            for _ in range(length)
            for line in self.statement(self.chance.choice(sections))
        ]
        self.depth -= 1
        self.in_loop = was_in_loop
        return lines

    def declarations(self) -> list[str]:
        needed, self.needed = self.needed, []
        # Input keeps a value from being folded away.
        unknown = {
            "int": ["read()"] * 12,
            "bool": ["read() > 0"] * 4,
            "list": ["[read(), 2]"] * 4,
        }
        return [
            f"{name} = {self.chance.choice(GRAMMAR[kind + ' leaf'] + unknown.get(kind, []))}"
            for name, kind in needed
        ]

    def function(self) -> list[str]:
        pick = self.chance.choice
        name, result = self.fresh("function"), pick(GRAMMAR["kind"])
        kinds = [pick(GRAMMAR["kind"]) for _ in range(self.chance.randint(0, 3))]
        parameters = [(self.fresh(kind), kind) for kind in kinds]
        outer = self.variables
        shared = self.chance.sample(outer, self.chance.randint(0, 2))
        self.variables, self.result = shared + parameters, result
        body = self.block(self.chance.randint(0, 4))
        body += self.statement(
            pick([s for s in ("ending", f"ending {result}") if s in GRAMMAR])
        )
        header = [f"global {variable}" for variable, _ in shared] + self.declarations()
        self.variables, self.result = outer, None
        self.functions.append((name, result, kinds))
        signature = ", ".join(parameter for parameter, _ in parameters)
        return [f"def {name}({signature}):"] + ["    " + line for line in header + body]

    def program(self) -> str:
        self.variables = [
            (self.fresh(kind), kind) for kind in ("int", "int", "list", "str")
        ]
        self.needed = self.variables[:]
        lines = self.declarations()
        for _ in range(self.chance.randint(0, 3)):
            lines += self.function()
        body = self.block(self.chance.randint(2, 6))
        for name, _, parameters in self.functions * self.chance.randint(1, 2):
            body.append(f"print({self.call(name, parameters, 1)})")
        printable = [
            name for name, kind in self.variables + self.needed if kind in KINDS
        ]
        shown = [name for name in printable if self.chance.random() < 0.6]
        body.append(f"print({', '.join(shown)})")
        return PRELUDE + "\n".join(lines + self.declarations() + body) + "\n"


def generate(seed: int) -> str:
    return Generator(seed).program()
