#!/usr/bin/env python3
"""`jitscope report perf.data`, beside `perf inject` with `perf report`."""

import subprocess
import tempfile
from pathlib import Path

from measure import (
    CHECKOUT,
    JITSCOPE,
    PACKAGES,
    TOOLS,
    Command,
    build,
    in_turns,
    install_packages,
    node,
)

ROUNDS = 5
FIBONACCI = CHECKOUT / "crates/jitscope-cli/tests/programs/native/fibonacci.py"
PROGRAMS: dict[str, Command] = {
    "Wasmtime": [TOOLS / "wasmtime/bin/python", FIBONACCI, "41"],
    "Node": [node(26), "--perf-prof", PACKAGES / "workloads/typescript.js"],
}
# perf keeps what it injects in a cache, which must not be the user's.
PERF = "DEBUGINFOD_URLS= perf --buildid-dir ids"
PEER = (
    f"rm -rf ids jitted-*; {PERF} inject --jit -i perf.data -o jit.data"
    f" && {PERF} report -i jit.data --stdio --no-inline --no-children -g none --sort sym"
)


def compare(name: str, program: Command, folder: Path) -> None:
    record = ["perf", "record", "-q", "-k", "mono", "-e", "cpu-clock:u", "-g", "--no-buildid"]
    subprocess.run([*record, "--", *program], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    report: Command = [JITSCOPE, "report", "perf.data", "--view", "functions"]
    ours, perfs = in_turns([report, ["sh", "-c", PEER]], folder, ROUNDS)
    print(
        f"{name}: {ours.cpu:.2f} s and {ours.peak:.0f} MiB, against {perfs.cpu:.2f} s and"
        f" {perfs.peak:.0f} MiB: {perfs.cpu / ours.cpu:.1f} times as fast"
    )


build()
install_packages()
subprocess.run([CHECKOUT / "scripts/install/vms"], check=True)
for vm, command in PROGRAMS.items():
    with tempfile.TemporaryDirectory() as scratch:
        compare(vm, command, Path(scratch))
