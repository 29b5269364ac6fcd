"""The headline costs of the I/O commands, beside fio and dd."""

import subprocess
import time

from cells import GIB, MIB, ROUNDS, Cell, make_file, output
from harness import Row, interleave
from support import IOLAT, find


def milliseconds(*command):
    start = time.perf_counter()
    output(*command)
    return (time.perf_counter() - start) * 1000


def peak_megabytes(*command):
    time_program = [find("time"), "-f%M"]
    done = subprocess.run([*time_program, *map(str, command)], check=True, capture_output=True)
    return int(done.stderr.split()[-1]) / 1024


def rows(scratch):
    if not find("fio"):
        return
    for depth in (0, 32):
        for size in (MIB, 256 * MIB):
            yield Cell(cache="warm", depth=depth, size=size).added_cost(scratch)

    cell = Cell(cache="warm", depth=32)
    path = cell.ready(scratch)
    got = interleave(
        ROUNDS, ours=lambda: cell.iolat(path)[0], peer=lambda: cell.fio(path, tuned=False)[0]
    )
    yield Row(f"{cell}: vs default fio", "ns/op", **got, goal=0.5)

    for depth in (0, 1, 32):
        yield Cell(depth=depth).cost(scratch)
    for cell in (Cell(), Cell(depth=1)):
        got = interleave(
            ROUNDS, ours=lambda c=cell: c.iolat(path)[1], peer=lambda c=cell: c.fio(path)[1]
        )
        yield Row(f"{cell}: median latency, vs fio (0.95 to 1.05 agrees)", "ns", **got, goal=1.05)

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
            ours=lambda: peak_megabytes(*ours, "--duration=1"),
            peer=lambda: peak_megabytes(*fio, "--runtime=1", "--time_based"),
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
