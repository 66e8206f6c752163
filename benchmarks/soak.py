#!/usr/bin/env python3
"""The memory of a loaded server and of jitscope, through a long light and attached recording."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import CHECKOUT, JITSCOPE, Command, build, node

# It is its own client on loopback, and runs until its input closes.
SERVER: Command = [
    node(24),
    "--inspect-port=0",
    CHECKOUT / "crates/jitscope-cli/tests/programs/service.js",
]
LOOKS = 10


def start(command: Command, folder: str) -> subprocess.Popen[bytes]:
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=nowhere)
    assert process.stdout and process.stdout.readline()
    return process


def child_of(pid: int) -> int:
    return int(subprocess.check_output(["pgrep", "--parent", str(pid), "--full", "service"]))


def resident_mib(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) // 1024


def main() -> None:
    seconds = int(sys.argv[1]) if sys.argv[1:] else 600
    build()
    with tempfile.TemporaryDirectory() as folder:
        light = start([JITSCOPE, "run", "--light", "-o", "light", "--", *SERVER], folder)
        plain, served = start(SERVER, folder), start(SERVER, folder)
        command: Command = [JITSCOPE, "attach", str(served.pid), "-o", "attached"]
        attach = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
        watched = {
            "unrecorded server": plain.pid,
            "light, server": child_of(light.pid),
            "light, jitscope": light.pid,
            "attached, server": served.pid,
            "attached, jitscope": attach.pid,
        }
        looks = []
        for _ in range(LOOKS):
            time.sleep(seconds / LOOKS)
            looks.append([resident_mib(pid) for pid in watched.values()])
        for name, sizes in zip(watched, zip(*looks, strict=True), strict=True):
            print(f"{name}, MiB: {sizes}")
        attach.terminate()
        for process in (attach, light, plain, served):
            process.communicate()
        for name in ("light", "attached"):
            printed = subprocess.check_output([JITSCOPE, "report", "--json", name], cwd=folder)
            report = json.loads(printed)
            size = sum(file.stat().st_size for file in (Path(folder) / name).iterdir()) / 1e6
            requests = sum(route["count"] for route in report["routes"])
            print(f"{name}: {size:.0f} MB, {requests} requests, complete: {report['complete']}")


main()
