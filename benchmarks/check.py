#!/usr/bin/env python3
"""False alarms and catches of `check` and `diff`, on acorn parsing TypeScript's compiler."""

import json
import shutil
import subprocess
from pathlib import Path

from measure import CHECKOUT, JITSCOPE, node, once, prepare

RERUNS = 20
PROGRAM = """
const text = require('fs').readFileSync('../node_modules/typescript/lib/_tsc.js', 'utf8');
require('./acorn.js').parse(text, { ecmaVersion: 'latest' });
"""
# A property that differs from token type to token type, as a plugin might add.
ORIGINAL = "  this.label = label;\n"
PLANTED = ORIGINAL + "  this['is ' + label] = true;\n"


def record(folder: Path, name: str, source: str) -> None:
    (folder / "acorn.js").write_text(source)
    once([JITSCOPE, "run", "-o", name, "--", node(24), "parse.js"], folder)


def fails_check(folder: Path) -> bool:
    command: list[str | Path] = [JITSCOPE, "check", "--baseline", "baseline.json", "later"]
    status = subprocess.run(command, check=False, cwd=folder, capture_output=True).returncode
    assert status in (0, 1)
    return status == 1


def diff_reports(folder: Path) -> bool:
    output = subprocess.check_output([JITSCOPE, "diff", "--json", "first", "later"], cwd=folder)
    diff = json.loads(output)
    return any([diff["total"]["changed"], diff["functions"], diff["appeared"], diff["disappeared"]])


def main() -> None:
    folder = prepare() / "check"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "parse.js").write_text(PROGRAM)
    source = (CHECKOUT / "node_modules/acorn/dist/acorn.js").read_text()
    assert source.count(ORIGINAL) == 1
    record(folder, "first", source)
    once([JITSCOPE, "check", "--save-baseline", "baseline.json", "first"], folder)
    print(f"baseline: {(folder / 'baseline.json').stat().st_size / 1000:.0f} kB")
    for name, text in (("unchanged", source), ("planted", source.replace(ORIGINAL, PLANTED))):
        checks = diffs = 0
        for _ in range(RERUNS):
            record(folder, "later", text)
            checks += fails_check(folder)
            diffs += diff_reports(folder)
        print(f"{name}, {RERUNS} runs: check failed {checks}, diff reported a change in {diffs}")


main()
