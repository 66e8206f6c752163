"""What the benchmarks of the command line share: the tools, and a way to time them."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
JITSCOPE = CHECKOUT / "target/release/jitscope"
PACKAGES = CHECKOUT / "benchmarks/packages"
TOOLS = Path(os.environ.get("JITSCOPE_TEST_TOOLS", Path.home() / ".cache/jitscope-test"))
NODE_MAJORS = (18, 20, 22, 24, 26)

Command = Sequence[str | Path]


@dataclass
class Cost:
    """Seconds and MiB, with those of every child process."""

    wall: float
    cpu: float
    peak: float


def node(major: int) -> Path:
    return TOOLS / f"node{major}/bin/node"


def build() -> None:
    subprocess.run([CHECKOUT / "scripts/install/node"], check=True)
    subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=CHECKOUT, check=True)


def install_packages() -> None:
    """Installs the popular packages that the workloads use, unless they are up to date."""
    installed = PACKAGES / "node_modules/.package-lock.json"
    wanted = PACKAGES / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < wanted.stat().st_mtime:
        subprocess.run(["npm", "ci", "--ignore-scripts", "--silent"], cwd=PACKAGES, check=True)


def prepare() -> Path:
    """Builds jitscope and returns the folder of logs, which is made on first use."""
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER (for the logs and the programs that make them)")
    folder = Path(sys.argv[1]).resolve()
    build()
    if not (folder / "maps.log").exists():
        subprocess.run([CHECKOUT / "benchmarks/make-logs", folder], check=True)
    return folder


def once(command: Command, folder: Path, status: int = 0) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        _, ending, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ending) not in (0, status):
        sys.exit(f"{command} ended with status {os.waitstatus_to_exitcode(ending)}")
    return Cost(
        time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )


def in_turns(commands: Sequence[Command], folder: Path, rounds: int, status: int = 0) -> list[Cost]:
    """Each command's median times and highest peak. Taking turns spreads the machine's noise."""
    costs = [[once(command, folder, status) for command in commands] for _ in range(rounds)]
    return [
        Cost(
            statistics.median(cost.wall for cost in column),
            statistics.median(cost.cpu for cost in column),
            max(cost.peak for cost in column),
        )
        for column in zip(*costs, strict=True)
    ]
