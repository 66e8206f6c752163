#!/usr/bin/env python3
"""The times that a light recording gives top-level imports, beside those of an unrecorded run."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from measure import JITSCOPE, NODE_MAJORS, PACKAGES, build, install_packages, node, once

ROUNDS = 5
IMPORTS = {
    "cjs": ["express", "eslint", "typescript", "jsdom"],
    "mjs": ["zod", "cheerio", "date-fns"],
}


def write_programs(folder: Path, kind: str) -> None:
    """One is as people write it, and one times each of its imports."""
    names = IMPORTS[kind]
    line, call = (
        ("require('{}');", "require") if kind == "cjs" else ("import '{}';", "await import")
    )
    (folder / f"main.{kind}").write_text("\n".join(line.format(name) for name in names))
    (folder / f"timed.{kind}").write_text(
        f"for (const name of {names}) {{ const start = performance.now(); {call}(name);"
        "console.log(performance.now() - start); }"
    )


def unrecorded(folder: Path, major: int, kind: str) -> list[float]:
    printed = subprocess.check_output([node(major), f"timed.{kind}"], cwd=folder)
    return [float(word) for word in printed.split()]


def recorded(folder: Path, major: int, kind: str) -> list[float]:
    once([JITSCOPE, "run", "--light", "-o", "recording", "--", node(major), f"main.{kind}"], folder)
    report = json.loads(
        subprocess.check_output([JITSCOPE, "startup", "--json", "recording"], cwd=folder)
    )
    by_line = {
        it["importedAt"]["line"]: it["totalMs"] for it in report["modules"] if it["depth"] == 1
    }
    return [by_line[line] for line in sorted(by_line)]


def main() -> None:
    build()
    install_packages()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "node_modules").symlink_to(PACKAGES / "node_modules")
        # The packages no longer run on the oldest Nodes.
        for major in NODE_MAJORS[2:]:
            for kind, names in IMPORTS.items():
                write_programs(folder, kind)
                turns = [
                    unrecorded(folder, major, kind) + recorded(folder, major, kind)
                    for _ in range(ROUNDS)
                ]
                times = [statistics.median(column) for column in zip(*turns, strict=True)]
                pairs = zip(names, times, times[len(names) :], strict=False)
                cells = (
                    f"{name} {plain:.0f} ms, {ours / plain:.2f}" for name, plain, ours in pairs
                )
                print(f"Node {major}, {kind}: {'; '.join(cells)}", flush=True)


main()
