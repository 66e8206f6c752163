#!/usr/bin/env python3
"""What `jitscope run --types` costs two parsers that have probes throughout, on each Node."""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import CHECKOUT, JITSCOPE, NODE_MAJORS, Command, build, node, once

ROUNDS = 3
ENDLESS_VARIETY = """
function pass(value) {}
for (let i = 0; i < process.argv[2]; i++) {
  pass({ ['key' + i]: i });
  pass(new (class {})());
}
"""


def with_probes(command: Command, *options: str) -> Command:
    run: Command = [JITSCOPE, "run", "--types", *options, "--include", "**", "-o", "recording"]
    return [*run, "--", *command]


def seconds(command: Command, folder: Path) -> tuple[float, float]:
    """The CPU of the parsing, and that of the whole command."""
    whole = once([*command, "seconds.txt"], folder).cpu
    return float((folder / "seconds.txt").read_text()), whole


def parser(folder: Path, major: int, name: str) -> str:
    command: Command = [node(major), CHECKOUT / "benchmarks/parse.js", name]
    commands = [command, with_probes(command), with_probes(command, "--approximate")]
    rounds = [[seconds(it, folder) for it in commands] for _ in range(ROUNDS)]

    def ratios(column: int) -> str:
        parsing, whole = (
            statistics.median(row[column][i] / row[0][i] for row in rounds) for i in (0, 1)
        )
        return f"{parsing:.2f} ({whole:.2f} for the whole command)"

    return f"{name} {ratios(1)} times the CPU, and with --approximate {ratios(2)}"


def memory(folder: Path) -> str:
    (folder / "endless.js").write_text(ENDLESS_VARIETY)
    short, long = (
        once(with_probes([node(24), "endless.js", count]), folder).peak
        for count in ("300000", "3000000")
    )
    return f"New shapes without end: {short:.0f} MiB, and {long:.0f} MiB after ten times as many"


def main() -> None:
    build()
    with TemporaryDirectory() as scratch:
        for major in map(int, sys.argv[1:]) if sys.argv[1:] else NODE_MAJORS:
            results = (parser(Path(scratch), major, name) for name in ("acorn", "typescript"))
            print(f"Node {major}: {'; '.join(results)}", flush=True)
        print(memory(Path(scratch)))


main()
