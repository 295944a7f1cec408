"""Records the values that expressions take, and those of the terms in scope."""

from __future__ import annotations

import itertools
import marshal
import random
import sys
from typing import Any, NamedTuple

SAMPLES = 48
# Of one site in one case, about this many different values are sampled.
VALUES_IN_A_CASE = 6
# No new case is begun after this much work; a sample counts as 30 notes.
ENOUGH_NOTES = 120_000
LARGEST = 20_000
LAZY: tuple[type, ...] = (
    zip,
    map,
    filter,
    enumerate,
    reversed,
    type(_ for _ in ""),
    type(reversed([])),
)
VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
SIZED = (list, tuple, str, set, dict, range, bytes)


class Sample(NamedTuple):
    value: object
    scope: dict[str, object]


def frozen(value: Any) -> object:
    """A copy that later changes do not reach. `...` for what cannot be copied."""
    if type(value) in (int, bool, range, type):
        return value
    try:
        copy = marshal.dumps(value, 2)
    except ValueError:
        return ...
    return copy if len(copy) < LARGEST else ...


def thawed(copy: Any) -> Any:
    return marshal.loads(copy) if type(copy) is bytes else copy


def wire(value: Any) -> object:
    """The form that `synthesis::Value::from_json` reads."""
    kind = type(value)
    if kind is int:
        return value if abs(value) < 1 << 62 else {"opaque": 0}
    if kind is list:
        return [wire(item) for item in value]
    if kind in (bool, str, type(None)):
        return value
    if kind in (tuple, set, bytes):
        return {kind.__name__: [wire(item) for item in value]}
    if kind is dict:
        return {"dict": [[wire(key), wire(item)] for key, item in value.items()]}
    if kind is range and max(abs(value.start), abs(value.stop)) < 1 << 30:
        return {"range": [value.start, value.stop, value.step]}
    return {"float": value} if kind is float and abs(value) < 1e300 else {"opaque": 0}


def summary(values: list[Any], depth: int = 0) -> dict[str, object]:
    """The form of `core::seen::Seen`."""
    seen: dict[str, object] = {"types": sorted({type(it).__name__ for it in values})}
    numbers = [it for it in values if type(it) in (int, bool)]
    sized = [it for it in values if type(it) in SIZED]
    if numbers and max(map(abs, numbers)) < 1 << 62:
        seen["range"] = [int(min(numbers)), int(max(numbers))]
    if sized:
        seen["length"] = [min(map(len, sized)), max(map(len, sized))]
        items = [item for it in sized for item in itertools.islice(it, 30)]
        if items and depth < 3:
            seen["items"] = summary(items[:: len(items) // 300 + 1], depth + 1)
        held = [item for it in sized if type(it) is dict for item in it.values()]
        if held and depth < 3:
            seen["values"] = summary(held[:300], depth + 1)
    return seen


class Observer:
    def __init__(self, terms: list[list[str]], seed: int) -> None:
        self.terms = terms
        self.random = random.Random(seed)
        # For each site, its samples by value, so that rare values are not crowded out.
        self.samples: list[dict[object, list[Sample]]] = [{} for _ in terms]
        self.counts: list[dict[object, int]] = []
        self.notes = 0
        self.values: list[object] = []
        self.numbers: dict[object, int] = {}

    def next_case(self) -> None:
        self.counts = [{} for _ in self.terms]

    def has_seen_enough(self) -> bool:
        return self.notes > ENOUGH_NOTES

    def note(self, site: int, value: Any) -> Any:
        key = shown = value
        kind = type(value)
        if kind is not int and kind is not bool:
            if kind in LAZY:
                shown = [*itertools.islice(value, 999)]
                value = itertools.chain(shown, value)
            elif kind in VIEWS:
                shown = [*value]
            key = frozen(shown)
        counts = self.counts[site]
        count = counts[key] = counts.get(key, 0) + 1
        self.notes += 1
        if self.random.random() * count * max(VALUES_IN_A_CASE, len(counts)) < 4:
            self.notes += 30
            self.samples[site].setdefault(key, []).append(Sample(key, caller_scope()))
        return value

    def number_of(self, copy: object) -> int:
        key = type(copy), copy
        if key not in self.numbers:
            self.numbers[key] = len(self.values)
            self.values.append(wire(thawed(copy)))
        return self.numbers[key]

    def row(self, sample: Sample, terms: list[Any]) -> list[int | None]:
        names = {name: thawed(it) for name, it in sample.scope.items() if it is not ...}
        row: list[int | None] = [self.number_of(sample.value)]
        for term in terms:
            if type(term) is str:
                copy = sample.scope.get(term, ...)
            else:
                try:
                    value = eval(term, names)
                    copy = frozen([*value] if type(value) in (zip, *VIEWS) else value)
                except BaseException:  # noqa: BLE001
                    copy = ...
            row.append(None if copy is ... else self.number_of(copy))
        return row

    def report(self) -> object:
        rows = []
        variables: dict[str, set[object]] = {}
        for by_value, texts in zip(self.samples, self.terms):
            groups = [self.random.sample(it, len(it)) for it in by_value.values()]
            self.random.shuffle(groups)
            mixed = itertools.chain(*itertools.zip_longest(*groups))
            chosen = [*itertools.islice(filter(None, mixed), SAMPLES)]
            terms = [
                it if it.isidentifier() else compile(it, "", "eval") for it in texts
            ]
            rows.append([self.row(sample, terms) for sample in chosen])
            for sample in chosen:
                for name, copy in sample.scope.items():
                    variables.setdefault(name, set()).add(copy)
        seen = {name: summary([*map(thawed, it)]) for name, it in variables.items()}
        return {"values": self.values, "samples": rows, "variables": seen}


def caller_scope() -> dict[str, object]:
    """A comprehension's frame holds only the outer variables that it uses."""
    frame = sys._getframe(2)
    names = dict(frame.f_locals)
    while frame.f_code.co_name.startswith("<") and frame.f_back:
        if frame.f_back.f_globals is not frame.f_globals:
            break
        frame = frame.f_back
        names = {**frame.f_locals, **names}
    names = {**frame.f_globals, **names}
    return {
        name: frozen(it) for name, it in names.items() if name[:2] not in ("__", ".0")
    }
