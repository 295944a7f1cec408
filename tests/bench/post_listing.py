"""Compares the `2048-post` engine with the blog post's own program.

Usage: post_listing.py GOLF LISTING
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SUITE = Path(__file__).resolve().parents[2] / "src/host/game/suite/2048-post.txt"
RANDOM_SCRIPTS = 60
BRANCHES = 12


def scripts() -> Iterator[tuple[str, str]]:
    """The default suite, random games, and random endings to the suite's longest."""
    lines = (line.partition(":") for line in SUITE.read_text().splitlines())
    suite = {name: moves.strip() for name, _, moves in lines}
    yield from suite.items()
    rng = random.Random(2048)
    for number in range(RANDOM_SCRIPTS):
        weights = [rng.randint(1, 9) for _ in "wasd"]
        moves = rng.choices("wasd", weights, k=rng.randrange(400))
        yield f"generated-{number}", "".join(moves)
    longest = max(suite.values(), key=len)
    for number in range(BRANCHES):
        # By move 400 it has a tile of four digits.
        opening = longest[: rng.randrange(400, 1500)]
        yield f"branch-{number}", opening + "".join(rng.choices("wasd", k=150))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("golf", type=Path, help="the golf binary")
    parser.add_argument("listing", type=Path, help="the post's program")
    args = parser.parse_args()
    compared = four_digits = 0
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "script")
        for name, moves in scripts():
            script.write_text("".join(f"{move}\n" for move in moves))
            play = [args.golf, "play", "2048-post", "--script", script]
            engine = subprocess.run(play, stdout=subprocess.PIPE, check=True).stdout
            # The listing ends with an EOFError, so its exit status says nothing.
            listing = subprocess.run(
                [sys.executable, args.listing],
                input=script.read_bytes(),
                capture_output=True,
                check=False,
            )
            if engine != listing.stdout:
                print(f"{name}: the outputs differ on {moves!r}", file=sys.stderr)
                sys.stderr.buffer.write(listing.stderr)
                return 1
            compared += 1
            four_digits += b"1024" in engine
    print(f"{compared} scripts agree; {four_digits} reach four-digit tiles")
    return 0 if four_digits else 1


if __name__ == "__main__":
    sys.exit(main())
