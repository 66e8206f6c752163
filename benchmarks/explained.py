#!/usr/bin/env python3
"""How much of popular packages' time the findings explain, and what edits that follow them gain.

usage: explained.py [NODE_MAJOR]
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import (
    JITSCOPE,
    NODE_MAJORS,
    PACKAGES,
    Command,
    build,
    in_turns,
    install_packages,
    node,
    once,
)

ROUNDS = 7


def record(workload: Path, major: int, folder: Path) -> Any:
    once([JITSCOPE, "run", "-o", workload.stem, "--", node(major), workload], folder)
    return json.loads(
        subprocess.check_output([JITSCOPE, "report", "--json", workload.stem], cwd=folder)
    )


def coverage(report: Any) -> tuple[float, float]:
    """The part with a fix of the time outside the program's code, and the run's with no cause."""
    by_cause = {cause["diagnosis"]: cause["ticks"] for cause in report["causes"]}
    run = report["ticks"]["total"] - by_cause.get("logging", 0) - by_cause.get("idle", 0)
    # The ticks of these two kinds lie in the program's own code.
    fixable = sum(
        finding["ticks"]
        for finding in report["findings"]
        if finding["fix"] and finding["kind"] not in ("deopt", "unoptimizable")
    )
    return fixable / (run - by_cause.get("own-code", 0)), by_cause.get(None, 0) / run


def edit_row(workload: Path, diagnosis: str, report: Any, major: int, folder: Path) -> str:
    findings = enumerate(report["findings"], start=1)
    found = next(((rank, it) for rank, it in findings if it["diagnosis"] == diagnosis), None)
    finding = f"{found[0]} | {found[1]['share']:.0%}" if found else "not found | "
    commands: list[Command] = [
        ["env", f"EDIT={edit}", node(major), "--require", PACKAGES / "apply-edit.js", workload]
        for edit in ("", workload.stem)
    ]
    before, after = (subprocess.check_output(command, cwd=folder) for command in commands)
    plain, edited = in_turns(commands, folder, ROUNDS)
    return (
        f"| {workload.stem} | `{diagnosis}` | {finding} | {edited.cpu / plain.cpu:.2f} |"
        f" {'same' if before == after else 'DIFFERS'} |"
    )


def main() -> None:
    major = int(sys.argv[1]) if len(sys.argv) > 1 else NODE_MAJORS[-1]
    build()
    install_packages()
    listing = "JSON.stringify(require('./edits.js'))"
    edits = json.loads(subprocess.check_output([node(major), "-p", listing], cwd=PACKAGES))
    workloads = sorted(PACKAGES.glob("workloads/*.js"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        reports = {workload: record(workload, major, folder) for workload in workloads}
        shares = {workload.stem: coverage(report) for workload, report in reports.items()}
        for package, (fixable, unknown) in shares.items():
            print(f"{package}: {fixable:.0%} with a fix, {unknown:.1%} with no cause")
        with_fix, with_no_cause = zip(*shares.values(), strict=True)
        print(
            f"With a fix: median {statistics.median(with_fix):.0%}, least {min(with_fix):.0%}."
            f" No cause: median {statistics.median(with_no_cause):.1%},"
            f" most {max(with_no_cause):.1%}.\n"
        )
        print("| Package | Finding | Its rank | Its share | CPU after | Output |")
        print("|---|---|--:|--:|--:|---|")
        for workload in (it for it in workloads if it.stem in edits):
            diagnosis = edits[workload.stem]["diagnosis"]
            print(edit_row(workload, diagnosis, reports[workload], major, folder), flush=True)


if __name__ == "__main__":
    main()
