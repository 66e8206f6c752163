#!/usr/bin/env python3
"""False alarms and catches of budgets that are relative to a baseline."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from measure import CHECKOUT, JITSCOPE, build, node, once

ROUNDS = 40
BUDGETS = ("cpu-time", "longest-stall", "start-up")
# The slow version loads a compiler that it does not need, and parses three times as much.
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


def judge(folder: Path, before: list[str], after: list[str]) -> Counter[str]:
    failed = Counter(
        {
            "diff": fails(
                folder, "diff", "--fail-on-regression", "--before", *before, "--after", *after
            )
        }
    )
    once([JITSCOPE, "check", "--save-baseline", "baseline.json", *before], folder)
    for budget in BUDGETS:
        # No new problem can cost more than the run, so only this budget can break.
        (folder / "jitscope.toml").write_text(f'[budget]\nnew = "100%"\n{budget} = "+20%"\n')
        failed[budget] += fails(folder, "check", "--baseline", "baseline.json", *after)
    (folder / "jitscope.toml").unlink()
    return failed


def main() -> None:
    build()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "node_modules").symlink_to(CHECKOUT / "node_modules")
        (folder / "main.js").write_text(PROGRAM)
        for turn in range(ROUNDS):
            for version in ("first", "unchanged", "planted"):
                record(folder, f"{version}-{turn}", version)
        for runs in (1, 3):
            for version in ("unchanged", "planted"):
                failed: Counter[str] = Counter()
                for turn in range(ROUNDS):
                    turns = [(turn + it) % ROUNDS for it in range(runs)]
                    sides = ([f"{side}-{it}" for it in turns] for side in ("first", version))
                    failed.update(judge(folder, *sides))
                print(f"{version}, {runs} a side, failures of {ROUNDS}: {dict(failed)}", flush=True)


main()
