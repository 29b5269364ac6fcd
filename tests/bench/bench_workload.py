"""The headline costs of the I/O commands, beside fio and dd."""

import json
import resource
import time

from cells import GIB, MIB, ROUNDS, Cell, make_file, output
from harness import Row, interleave, minus, peak_mb
from support import IOLAT, find


def milliseconds(*command):
    start = time.perf_counter()
    output(*command)
    return (time.perf_counter() - start) * 1000


def watching_rows(scratch):
    """What pacing, intervals, the slowest list and the watchdog cost."""
    for depth in (0, 32):
        cell = Cell(cache="warm", depth=depth, size=MIB)
        path = cell.ready(scratch)
        got = interleave(
            3 * ROUNDS,
            ours=lambda c=cell, p=path: c.iolat(p)[0],
            peer=lambda c=cell, p=path: c.bare(p, "timed_loop"),
        )
        yield Row(f"{cell}: vs a loop that only times and records", "ns/op", **got, goal=1.05)

    paced = [
        json.loads(output(IOLAT, "read", path, "--rate=2000", "--count=500", "--json"))
        for _ in range(ROUNDS)
    ]
    medians = ([result["series"][i]["percentiles_ns"]["50"] for result in paced] for i in (0, 1))
    yield Row("paced at 2,000/s: median response, vs median service", "ns", *medians, goal=1.1)

    def cpu_percent():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        wall_ms = milliseconds(IOLAT, "read", path, "--rate=1", "--duration=2")
        return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / wall_ms * 1e5

    yield Row(
        "paced at 1/s: CPU, vs 1% of a core", "%", [cpu_percent() for _ in range(3)], [1] * 3, 1
    )


def rows(scratch):
    yield from watching_rows(scratch)
    if not find("fio"):
        return
    for depth in (0, 32):
        for size in (MIB, 256 * MIB):
            yield from Cell(cache="warm", depth=depth, size=size).added_cost(scratch)

    cell = Cell(cache="warm", depth=32)
    path = cell.ready(scratch)
    got = interleave(
        ROUNDS, ours=lambda: cell.iolat(path)[0], peer=lambda: cell.fio(path, tuned=False)[0]
    )
    yield Row(f"{cell}: vs default fio", "ns/op", **got, goal=0.5)

    for depth in (0, 1, 32):
        yield from Cell(depth=depth).cost(scratch, with_limit=depth == 1)
    for cell in (Cell(), Cell(depth=1)):
        got = interleave(
            ROUNDS, ours=lambda c=cell: c.iolat(path)[1], peer=lambda c=cell: c.fio(path)[1]
        )
        gaps = [abs(gap) for gap in minus(got["ours"], got["peer"])]
        yield Row(
            f"{cell}: gap between the medians, vs fio's median", "ns", gaps, got["peer"], 0.05
        )

    ours = [IOLAT, "read", make_file(scratch, 256 * MIB)]
    fio = [find("fio"), "--name=peer", f"--filename={path}", "--rw=randread", "--direct=1"]
    got = interleave(
        ROUNDS,
        ours=lambda: milliseconds(*ours, "--count=1"),
        peer=lambda: milliseconds(*fio, "--number_ios=1"),
    )
    yield Row("one read, start to exit, vs fio", "ms", **got, goal=0.1)
    if find("time"):
        got = interleave(
            3,
            ours=lambda: peak_mb(*ours, "--duration=1"),
            peer=lambda: peak_mb(*fio, "--runtime=1", "--time_based"),
        )
        yield Row("peak memory, vs fio", "MB", **got)

    copy = scratch / "copy"
    dd = f"dd if=/dev/zero of={copy} bs=4M count=256 oflag=direct conv=fsync status=none; rm {copy}"
    got = interleave(
        ROUNDS,
        ours=lambda: milliseconds(IOLAT, "read", scratch, f"--size={GIB}", "--count=1"),
        peer=lambda: milliseconds("sh", "-c", dd),
    )
    yield Row("preparing and removing 1 GiB, vs dd with direct I/O", "ms", **got, goal=1)
