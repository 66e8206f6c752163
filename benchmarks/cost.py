#!/usr/bin/env python3
"""What each way of recording costs in CPU time, beside `node --cpu-prof`. The analysis counts."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import CHECKOUT, JITSCOPE, PACKAGES, Command, build, in_turns, install_packages, node

BENCHMARKS = CHECKOUT / "benchmarks"
WORKLOADS = PACKAGES / "workloads"
PROGRAMS = [
    *(WORKLOADS / f"{name}.js" for name in ("eslint", "babel", "jsdom")),
    BENCHMARKS / "storm.js",
]
WAYS = ("--cpu-prof", "run --light", "run")
FOLLOWING = ("--light", "--follow-requests")


def ways(major: int, script: Path) -> list[Command]:
    """The plain command, and then each of `WAYS`."""
    plain: Command = [node(major), script]
    run: Command = [JITSCOPE, "run", "-o", "recording"]
    return [
        plain,
        [node(major), "--cpu-prof", "--cpu-prof-name=profile", script],
        [*run, "--light", "--", *plain],
        [*run, "--", *plain],
    ]


def show(name: str, seconds: list[float], names: tuple[str, ...] = WAYS) -> None:
    plain, *others = seconds
    ratios = (f"{way} {cpu / plain:.2f}" for way, cpu in zip(names, others, strict=True))
    print(f"{name}: {plain:.1f} s, and times that: {', '.join(ratios)}", flush=True)


def own_report(command: Command, folder: Path) -> float:
    return float(subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL))


def main() -> None:
    major, rounds = (int(word) for word in sys.argv[1:] or ["24", "7"])
    build()
    install_packages()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for script in PROGRAMS:
            show(script.stem, [cost.cpu for cost in in_turns(ways(major, script), folder, rounds)])
        commands = ways(major, BENCHMARKS / "warm-server.js")
        commands.append([JITSCOPE, "run", "-o", "recording", *FOLLOWING, "--", *commands[0]])
        turns = [[own_report(command, folder) for command in commands] for _ in range(rounds)]
        seconds = [statistics.median(column) for column in zip(*turns, strict=True)]
        show("warm server", seconds, (*WAYS, " ".join(FOLLOWING)))


main()
