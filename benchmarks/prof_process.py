#!/usr/bin/env python3
"""`jitscope prof-process` beside `node --prof-process`, and beside `jitscope report`."""

from measure import JITSCOPE, in_turns, node, prepare


def main() -> None:
    folder = prepare()
    ours, peer = in_turns(
        [[JITSCOPE, "prof-process", "small.log"], [node(24), "--prof-process", "small.log"]],
        folder,
        rounds=3,
    )
    print(
        f"small.log: {ours.wall:.3f} s, {ours.peak:.0f} MiB; node {peer.wall:.1f} s,"
        f" {peer.peak:.0f} MiB; {peer.wall / ours.wall:.0f} times as fast"
    )
    commands = (["report"], ["prof-process"], ["prof-process", "--preprocess"])
    costs = in_turns([[JITSCOPE, *words, "ticks.log"] for words in commands], folder, rounds=5)
    for words, cost in zip(commands, costs, strict=True):
        print(
            f"ticks.log, {' '.join(words)}: {cost.wall:.3f} s, {cost.peak:.0f} MiB;"
            f" {cost.wall / costs[0].wall:.1f} times the time of report"
        )


main()
