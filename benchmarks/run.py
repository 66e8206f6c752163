#!/usr/bin/env python3
"""What `jitscope run` costs, and how well it places the time of inline caches, on each Node."""

import json
import subprocess
from pathlib import Path
from typing import Any

from measure import CHECKOUT, JITSCOPE, NODE_MAJORS, Command, in_turns, node, once, prepare

TSC = ["node_modules/typescript/lib/_tsc.js", "-p", "rxjs.json"]
TYPE_ERRORS = 2


def recorded(command: Command) -> Command:
    return [JITSCOPE, "run", "-o", "recording", "--", *command]


def report(folder: Path) -> Any:
    return json.loads(
        subprocess.check_output([JITSCOPE, "report", "--json", "recording"], cwd=folder)
    )


def typescript(folder: Path, major: int) -> str:
    command: Command = [node(major), *TSC]
    plain, ours = in_turns([command, recorded(command)], folder, rounds=5, status=TYPE_ERRORS)
    found = report(folder)
    ticks = found["ticks"]
    size, samples = (
        sum(file.stat().st_size for file in folder.glob(f"recording/{names}"))
        for names in ("*", "*.samples")
    )
    site, function = (
        sum(ic["ticks"] for ic in found["ics"] if ic["precision"] == precision)
        / ticks["byActivity"]["inlineCaches"]
        for precision in ("site", "function")
    )
    return (
        f"tsc: {ours.cpu / plain.cpu:.2f} times the CPU of {plain.cpu:.1f} s, IC ticks {site:.0%}"
        f" at a site and {function:.0%} in a function, {ticks['unresolved'] / ticks['total']:.2%}"
        f" unresolved, {size / 1e6:.0f} MB of which samples {samples / 1e6:.1f} MB"
    )


def two_sites(folder: Path, major: int) -> str:
    once(recorded([node(major), CHECKOUT / "benchmarks/two-sites.js"]), folder)
    sites = report(folder)["ics"]
    hot, cold = (
        sum(ic["ticks"] for ic in sites if (ic["key"], ic["line"], ic["column"]) == place)
        for place in (("x", 7, 54), ("y", 13, 54))
    )
    return f"two sites: {hot / cold:.1f} to 1"


def main() -> None:
    folder = prepare()
    for major in NODE_MAJORS:
        print(f"Node {major}: {typescript(folder, major)}; {two_sites(folder, major)}", flush=True)


main()
