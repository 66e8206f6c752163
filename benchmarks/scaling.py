#!/usr/bin/env python3
"""What ten times as much of each kind of input costs `report`. The inputs are made up."""

import base64
import json
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import JITSCOPE, build, in_turns

HEAD = """jitscope-log,1
jitscope-engine,V8,13.6
jitscope-call-sites
profiler,begin,1000
code-creation,JS,13,1,0x100,64,wrapSafe node:internal/modules/cjs/loader:1:1,0x10,*
code-creation,JS,13,1,0x200,64,Module._compile node:internal/modules/cjs/loader:2:1,0x20,*
code-creation,JS,13,1,0x300,64,compileSourceTextModule node:internal/modules/esm/utils:1:1,0x30,*
code-creation,JS,13,1,0x400,64,main /app/main.js:1:1,0x40,*
"""
Lines = Callable[[int], Iterator[str]]


def start(index: int) -> int:
    return 0x10000 + 64 * index


def function(index: int, name: str, place: str) -> str:
    return f"code-creation,JS,13,1,{start(index):#x},64,{name} {place},{start(index):#x},*"


def tick(time: int, *addresses: int) -> str:
    top, *callers = (f"{address + 4:#x}" for address in addresses)
    return ",".join([f"tick,{top},{time},0,0x0,0", *callers])


def requests(count: int) -> Iterator[str]:
    """Each has a path of its own, and a turn that is a stall."""
    yield "jitscope-loop,0,0"
    for n in range(count):
        time, name = n * 100_000, "".join(chr(ord("g") + int(digit)) for digit in str(n))
        yield tick(time + 1, 0x400)
        yield f"jitscope-request,{n},{time},0,GET,/{name[-1]}/{name}/posts"
        yield f"jitscope-served,{n},{time},60000,0"
        yield f"jitscope-response,{n},{time + 60_000}"
        yield f"jitscope-turn,{time},{60_000 + n % 999},1"


def required_modules(count: int) -> Iterator[str]:
    """Each requires four others."""
    for n in range(count):
        script, parent = f"/app/node_modules/p{n % 300}/m{n}.js", start(max(n - 1, 0) // 4)
        yield f"jitscope-module,{n * 2000},{script},0x104,0x204,{parent + 4:#x},0x204"
        yield function(n, "", f"{script}:1:1")
        yield tick(n * 2000 + 1000, start(n), 0x200, parent, 0x200)


def imported_modules(count: int) -> Iterator[str]:
    """Each imports four others, one of them as a package's subpath."""
    folder = "file:///app/node_modules/p"
    for n in range(count):
        places = zip(["p", ".", ".", "."], range(4 * n + 1, 4 * n + 5), strict=True)
        text = "".join(f"import '{to}/m{child}.js';" for to, child in places if child < count)
        yield tick(n * 1000, 0x300)
        yield f"script-source,{n + 1},{folder}/m{n}.js,{text}"
        yield f"jitscope-module,{n * 1000},{folder}/m{n}.js,0x304"


def threads(count: int) -> Iterator[str]:
    for n in range(count):
        yield f"jitscope-thread,{n}"
        yield f"jitscope-thread-name,{n},thread {n}"
        yield from (tick(n * 10_000 + at * 1000, 0x400) for at in range(10))


def pool_jobs(count: int) -> Iterator[str]:
    for n in range(count):
        yield function(n, f"f{n}", f"/app/main.js:{n + 1}:1")
        yield f"jitscope-job,{n * 1000},ScryptJob,{start(n) + 4:#x}"
        yield f"jitscope-cpu,helper,{n * 1000 + 500},1000,{n % 4},libuv-worker,0x404"
        yield f"jitscope-heap,{n * 1000},65536,0,/app/main.js,{n + 1},1"
        yield tick(n * 1000, start(n))


def source_map(count: int) -> Iterator[str]:
    """A bundle on one line, in which every function took time."""
    names = [f"f{n:07}" for n in range(count)]
    width = len("function f0000000(){}")
    vlq_of_width = "qB"
    source_map = {
        "version": 3,
        "sources": ["main.ts"],
        "sourcesContent": ["".join(f"function {name}() {{}}\n" for name in names)],
        "names": [],
        "mappings": "AAAA" + f",{vlq_of_width}ACA" * (count - 1),
    }
    url = base64.b64encode(json.dumps(source_map).encode()).decode()
    text = "".join(f"function {name}(){{}}" for name in names)
    comment = f"\\n//# sourceMappingURL=data:application/json;base64\\x2C{url}"
    yield f"script-source,1,/app/bundle.js,{text}{comment}"
    for n, name in enumerate(names):
        yield function(n, name, f"/app/bundle.js:1:{n * width + 18}")
        yield tick(n * 1000, start(n))


def log(lines: Lines) -> Callable[[int, Path], None]:
    def write(count: int, path: Path) -> None:
        with path.open("w") as file:
            file.write(HEAD)
            file.writelines(f"{line}\n" for line in lines(count))

    return write


def trace_profile(count: int, path: Path) -> None:
    """Each piece adds a function, and a hundred samples of it."""
    event = {"ph": "P", "pid": 1, "tid": 1, "ts": 0, "id": "0x1", "cat": "v8.cpu_profiler"}

    def piece(n: int) -> dict[str, object]:
        frame = {"functionName": f"f{n}", "url": "/app/main.js", "scriptId": 1, "lineNumber": n}
        node = {"id": n + 1, "callFrame": frame} | ({"parent": (n + 1) // 2} if n else {})
        data = {"cpuProfile": {"nodes": [node], "samples": [n + 1] * 100}, "timeDeltas": [9] * 100}
        return event | {"name": "ProfileChunk", "args": {"data": data}}

    with path.open("w") as file:
        json.dump({"traceEvents": [event | {"name": "Profile", "args": {"data": {}}}]}, file)
        file.seek(file.tell() - len("]}"))
        file.writelines(f",{json.dumps(piece(n))}" for n in range(count))
        file.write("]}")


def perf_data(count: int, path: Path) -> None:
    """Ten samples in each function of a perf map, as `perf record -o -` would write them."""
    pid, ip_thread_and_time, in_user_mode = 4_000_000 + count, 0b111, 2
    attribute = struct.pack("<IIQQQ", 1, 128, 0, 1_000_000, ip_thread_and_time).ljust(128, b"\0")
    with path.open("wb") as file, path.with_name(f"perf-{pid}.map").open("w") as names:
        file.write(b"PERFILE2" + struct.pack("<QIHH", 16, 64, 0, 8 + 128) + attribute)
        for n, address in enumerate(map(start, range(count))):
            names.write(f"{address:x} 40 f{n}\n")
            sample = struct.pack("<IHHQIIQ", 9, in_user_mode, 32, address, pid, pid, n * 10**7)
            file.write(sample * 10)


INPUTS: dict[str, tuple[int, Callable[[int, Path], None]]] = {
    "requests and stalls": (50_000, log(requests)),
    "required modules": (5000, log(required_modules)),
    "imported modules": (2000, log(imported_modules)),
    "threads": (1000, log(threads)),
    "pool jobs and heap samples": (10_000, log(pool_jobs)),
    "functions with a source map": (10_000, log(source_map)),
    "pieces of a trace's profile": (2000, trace_profile),
    "functions in perf.data": (20_000, perf_data),
}


def main() -> None:
    build()
    for name, (count, write) in INPUTS.items():
        if sys.argv[1:] and sys.argv[1] not in name:
            continue
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write(count, folder / "one")
            write(10 * count, folder / "ten")
            one, ten = in_turns([[JITSCOPE, "report", it] for it in ("one", "ten")], folder, 3)
        print(
            f"{count} {name}: {one.cpu:.2f} s, {one.peak:.0f} MiB. Ten times as many:"
            f" {ten.cpu / one.cpu:.1f} times the CPU time,"
            f" {ten.peak / one.peak:.1f} times the memory",
            flush=True,
        )


main()
