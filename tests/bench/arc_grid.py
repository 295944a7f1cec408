"""Prints one fresh input grid of a championship task: arc_grid.py ARC_GEN TASK SEED.

ARC_GEN is a checkout of google/ARC-GEN, and TASK a number from 1 to 400.
"""

import functools
import importlib
import json
import random
import re
import sys
from pathlib import Path
from typing import Any


def example(arc_gen: Path, task: int, seed: int) -> Any:
    """A dictionary with an `input` and an `output`."""
    if str(arc_gen) not in sys.path:
        sys.path.append(str(arc_gen))
    generator = importlib.import_module(f"tasks.{modules(arc_gen)[task - 1]}")
    random.seed(seed)
    return generator.generate()


@functools.cache
def modules(arc_gen: Path) -> list[str]:
    return re.findall(r"import (task_\w+)", (arc_gen / "task_list.py").read_text())


if __name__ == "__main__":
    folder, number, seed = sys.argv[1:]
    print(json.dumps(example(Path(folder), int(number), int(seed))["input"]))
