#!/usr/bin/env python3
"""False alarms and catches of budgets that are relative to a baseline, with one run a side."""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import CHECKOUT, JITSCOPE, build, node, once

BUDGETS = ("cpu-time", "longest-stall", "start-up")
# The slow version loads a compiler that it does not need, and parses three times in one turn.
PROGRAM = """
const isSlow = process.argv[2] === 'planted';
if (isSlow) require('typescript');
require('express');
const { parse } = require('acorn');
const text = require('fs').readFileSync(require.resolve('acorn'), 'utf8');
setTimeout(() => {
  for (let i = 0; i < (isSlow ? 30 : 10); i++) parse(text, { ecmaVersion: 'latest' });
});
"""


def record(folder: Path, name: str, version: str) -> None:
    once([JITSCOPE, "run", "--light", "-o", name, "--", node(24), "main.js", version], folder)


def fails(folder: Path, *arguments: str) -> bool:
    result = subprocess.run([JITSCOPE, *arguments], check=False, cwd=folder, capture_output=True)
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 1


def main() -> None:
    rounds = int(sys.argv[1]) if sys.argv[1:] else 40
    build()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "node_modules").symlink_to(CHECKOUT / "node_modules")
        (folder / "main.js").write_text(PROGRAM)
        failures: dict[str, Counter[str]] = {"unchanged": Counter(), "planted": Counter()}
        for _ in range(rounds):
            record(folder, "first", "unchanged")
            once([JITSCOPE, "check", "--save-baseline", "baseline.json", "first"], folder)
            for version, counts in failures.items():
                record(folder, "later", version)
                for budget in BUDGETS:
                    # No new problem can cost more than the run, so only this budget can break.
                    budgets = (
                        f'baseline = "baseline.json"\n[budget]\nnew = "100%"\n{budget} = "+20%"\n'
                    )
                    (folder / "jitscope.toml").write_text(budgets)
                    counts[budget] += fails(folder, "check", "later")
                (folder / "jitscope.toml").unlink()
                counts["diff"] += fails(folder, "diff", "--fail-on-regression", "first", "later")
        for version, counts in failures.items():
            print(f"{version}, failures in {rounds} runs: {dict(counts)}")


main()
