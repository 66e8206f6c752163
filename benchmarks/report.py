#!/usr/bin/env python3
"""`jitscope report` beside `node --prof-process --preprocess`, on a longer log, and as a page."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import CHECKOUT, JITSCOPE, Command, in_turns, node, prepare


def beside_node(folder: Path, log: str) -> None:
    peer_command: Command = [node(24), "--prof-process", "--preprocess", log]
    ours, peer = in_turns([[JITSCOPE, "report", log], peer_command], folder, rounds=3)
    megabytes = (folder / log).stat().st_size / 1e6
    print(
        f"{log}, {megabytes:.0f} MB: report {ours.wall:.3f} s ({1000 * ours.wall / megabytes:.2f}"
        f" ms/MB), {ours.peak:.0f} MiB; node {peer.wall:.1f} s, {peer.peak:.0f} MiB;"
        f" 1/{peer.wall / ours.wall:.1f} of its time"
    )


def ten_times(folder: Path, log: str) -> None:
    with TemporaryDirectory(dir=folder) as scratch:
        longer = Path(scratch) / log
        with longer.open("wb") as file:
            for _ in range(10):
                file.write((folder / log).read_bytes())
        one, ten = in_turns(
            [[JITSCOPE, "report", path] for path in (folder / log, longer)], folder, 5
        )
    print(
        f"{log} ten times over: {ten.wall / one.wall:.1f} times the time,"
        f" {ten.peak / one.peak:.2f} times the memory"
    )


def page(folder: Path, log: str) -> None:
    commands: list[Command] = [
        [JITSCOPE, "report", log, *more] for more in ([], ["--html", "page.html"])
    ]
    terminal, html = in_turns(commands, folder, rounds=7)
    megabytes = (folder / "page.html").stat().st_size / 1e6
    print(
        f"{log} as a page: {html.wall / terminal.wall:.2f} times the time, {megabytes:.1f} MB",
        flush=True,
    )
    subprocess.run([node(24), CHECKOUT / "benchmarks/page.mjs", folder / "page.html"], check=True)


def main() -> None:
    folder = prepare()
    for log in ("ticks.log", "maps.log"):
        beside_node(folder, log)
    for log in ("ticks.log", "small.log"):
        ten_times(folder, log)
    for log in ("ticks.log", "maps.log"):
        page(folder, log)


main()
