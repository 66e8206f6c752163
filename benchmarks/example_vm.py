#!/usr/bin/env python3
"""The example VM with its instruments compiled out, off and on."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import CHECKOUT, Command, in_turns

ROUNDS = 15


def build(to: Path, *flags: str) -> Path:
    command = ["cargo", "build", "--quiet", "--release", "--package", "example-vm", *flags]
    subprocess.run(command, cwd=CHECKOUT, check=True)
    return Path(shutil.copy(CHECKOUT / "target/release/example-vm", to))


def instructions(command: Command, folder: Path) -> int:
    """Unlike time, this is the same in each run, and does not depend on where code was placed."""
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--smc-check=all-non-file"]
    run = subprocess.run(
        [*valgrind, *command], cwd=folder, check=True, capture_output=True, text=True
    )
    return int(re.findall(r"I +refs: +([\d,]+)", run.stderr)[0].replace(",", ""))


def main(folder: Path) -> None:
    without, whole = build(folder / "without", "--no-default-features"), build(folder / "whole")
    commands: dict[str, Command] = {
        "compiled out": [without],
        "off": [whole],
        "recording": [whole, "--record", "recording", "--no-types"],
        "with types": [whole, "--record", "recording"],
    }
    costs = in_turns(list(commands.values()), folder, ROUNDS)
    for name, cost in zip(commands, costs, strict=True):
        print(f"{name}: {cost.cpu:.3f} s, {cost.cpu / costs[0].cpu - 1:+.1%}")
    out, off = (instructions(commands[name], folder) for name in ("compiled out", "off"))
    print(f"off: {off:,} instructions, {off / out - 1:+.2%}")


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
