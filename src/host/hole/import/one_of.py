"""Accepts an output that has, for each argument, one of its answers in answers.json."""

import json
import sys
from pathlib import Path


def read_arguments(path: str) -> "list[str]":
    """A file of arguments is a JSON list of strings, or else has one on each line."""
    text = Path(path).read_text("utf-8")
    try:
        listed = json.loads(text)
    except ValueError:
        listed = None
    return listed if isinstance(listed, list) else text.splitlines()


def main() -> None:
    rules = json.loads(Path("answers.json").read_text("utf-8"))
    fold = str.lower if rules["ignore_case"] else str
    arguments = read_arguments(sys.argv[1])
    lines = Path(sys.argv[3]).read_bytes().rstrip().split(b"\n")
    output = b"\n".join(line.rstrip() for line in lines).decode(errors="replace")
    parts = output.split(rules["separator"])
    for number, (argument, part) in enumerate(zip(arguments, parts), 1):
        answers = rules["answers"][argument]
        if fold(part) not in map(fold, answers):
            print(f"{part}\nis no answer to argument {number}: {argument}")
            sys.exit(1)
    if len(parts) != len(arguments):
        sys.exit(f"there are {len(parts)} answers to {len(arguments)} arguments")


main()
