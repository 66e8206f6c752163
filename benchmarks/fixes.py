#!/usr/bin/env python3
"""How many times as fast each fix makes its small program, on each Node, as a Markdown table."""

import json
import os
import statistics
import subprocess
from collections.abc import Callable
from pathlib import Path

from measure import CHECKOUT, NODE_MAJORS, node

CAUSES = CHECKOUT / "crates/jitscope-v8"
DIAGNOSES = CHECKOUT / "crates/jitscope-cli/tests/programs/diagnoses"
MILLIS_EACH = "200"


def gain_of_pair(pair: Path, major: int) -> float:
    command = [node(major), CAUSES / "run-pairs.js", "time", MILLIS_EACH, pair.stem]
    least = json.loads(subprocess.check_output([*map(str, command)]).splitlines()[-1])
    return float(least["slow"] / least["fixed"])


def gain_of_diagnosis(program: Path, major: int) -> float:
    def speed(variant: str) -> float:
        printed = subprocess.check_output(
            [node(major), program, variant], env={**os.environ, "PRINT_STEPS": "1"}
        )
        return float(printed.split()[-1])

    return statistics.median(speed("fixed") / speed("planted") for _ in range(3))


def cost_of_surviving(program: Path, major: int) -> float:
    young, surviving = map(float, subprocess.check_output([node(major), program]).split())
    return surviving / young


def row(program: Path, measure: Callable[[Path, int], float]) -> None:
    ratios = (measure(program, major) for major in NODE_MAJORS)
    cells = (f"{ratio:.1f}" if ratio < 10 else f"{float(f'{ratio:.2g}'):,.0f}" for ratio in ratios)
    print(f"| `{program.stem}` | {' | '.join(cells)} |", flush=True)


def main() -> None:
    subprocess.run([CHECKOUT / "scripts/install/node"], check=True)
    print(f"| Node | {' | '.join(map(str, NODE_MAJORS))} |\n|---|{'--:|' * len(NODE_MAJORS)}")
    for pair in sorted(CAUSES.glob("pairs/*.js")):
        row(pair, gain_of_pair)
    for program in sorted(DIAGNOSES.glob("*.js")):
        if "'fixed'" in program.read_text():
            row(program, gain_of_diagnosis)
    row(CHECKOUT / "benchmarks/survivors.js", cost_of_surviving)


if __name__ == "__main__":
    main()
