"""The less common ways through record, trace, the I/O commands and report."""

import json
import os
import sys
import time
from functools import partial

from cells import MIB, ROUNDS, Cell, output
from harness import Row, interleave, minus
from support import BUILD, IOLAT, Command, find, run

PINNED = ["taskset", "-c", min(os.sched_getaffinity(0))]
WAYS = {
    "pread": "pread",
    "fread": "fseek and fread",
    "libaio-1": "libaio, 1 at a time",
    "libaio-256": "libaio, 256 at a time",
    "aio-1": "POSIX aio, 1 at a time",
    "aio-256": "POSIX aio, 256 at a time",
    "io_uring-1": "io_uring, 1 at a time",
    "io_uring-256": "io_uring, 256 at a time",
    "fsync": "fsync with nothing to write",
    "fault": "a minor page fault",
    "open-1": "open, pread and close of 1 file",
    "open-2000": "open, pread and close of 2,000 files",
    "exec": "starting /bin/true",
}
WATCHERS = {
    "record": "fread libaio-1 libaio-256 aio-1 aio-256 open-1 exec",
    "record --group-by file": "open-1 open-2000",
    "trace": "pread libaio-256 io_uring-1 io_uring-256 fsync fault",
    "trace --group-by file": "pread open-2000",
}


def watcher_rows(scratch):
    """What watching adds to each way of doing cached I/O, beside what that takes unwatched."""
    for name in range(2000):
        (scratch / str(name)).write_bytes(bytes(4096))
    os.sync()

    def measure(ways, *watcher):
        time.sleep(0.1)  # for the kernel to let go of the last trace
        program = Command(BUILD / "tests/bench/features/features_ways")
        line = program(scratch, *ways, wrap=[*watcher, *PINNED]).stdout.splitlines()[0]
        return dict(zip(ways, map(float, line.split()), strict=True))

    bare_shim = ["env", f"LD_PRELOAD={BUILD}/tests/bench/registry/libbare_shim.so"]
    for watcher, names in WATCHERS.items():
        if watcher.startswith("trace") and os.geteuid() != 0:
            continue
        ways, command = names.split(), [IOLAT, *watcher.split(), "--"]
        sides = {"ours": partial(measure, ways, *command), "plain": partial(measure, ways)}
        if "exec" in ways:
            sides["limit"] = partial(measure, ["exec"], *bare_shim)
        got = interleave(ROUNDS, **sides)
        for way in ways:
            ours, plain = ([figures[way] for figures in got[side]] for side in ("ours", "plain"))
            yield Row(f"`{watcher}` adds to {WAYS[way]}", "ns", minus(ours, plain), plain)
            if way == "exec":
                least = minus([figures[way] for figures in got["limit"]], plain)
                yield Row("limit: what any preloaded library adds", "ns", least, plain)


def option_rows(scratch):
    """What an option adds to the fastest workload."""
    path = Cell(cache="warm", size=MIB).ready(scratch)
    saved = scratch / "saved.json"

    def read_ns(*options):
        output(IOLAT, "read", path, "--cache=warm", "--duration=0.5", "--output", saved, *options)
        reads = json.loads(saved.read_text())["series"][0]
        return reads["elapsed_ns"] / reads["count"]

    def plain_ns():
        text = output(IOLAT, "read", path, "--cache=warm", "--duration=0.5", "--json")
        reads = json.loads(text)["series"][0]
        return reads["elapsed_ns"] / reads["count"]

    options = {
        "--output": [],
        "--top --interval 10ms": ["--top", "--interval=10ms"],
        "--beside scan, in its part alone": ["--beside=scan"],
    }
    ours = {name: lambda words=words: read_ns(*words) for name, words in options.items()}
    got = interleave(ROUNDS, plain=plain_ns, **ours)
    for name in options:
        yield Row(f"a cached read with {name} (peer: without)", "ns", got[name], got["plain"], 1.05)


def milliseconds(*command):
    start = time.perf_counter()
    run(*map(str, command))
    return (time.perf_counter() - start) * 1000


def repeat_lines(source, target, count, retime):
    """Writes a longer log, out of the lines of a real one."""
    lines = source.read_text().splitlines()
    head = [line for line in lines if line[0] in '#"']
    body = [line for line in lines if line[0] not in '#"']
    longer = (retime(body[i % len(body)].split(","), i) for i in range(count))
    target.write_text("".join(f"{line}\n" for line in (*head, *map(",".join, longer))))
    return target


def log_rows(scratch):
    path = Cell(cache="warm", size=MIB).ready(scratch)
    job = [find("fio"), "--name=peer", f"--filename={path}", "--rw=randread", "--direct=1"]
    job += ["--time_based", "--runtime=1", "--log_hist_msec=100"]
    plain = scratch / "fio.json"
    output(*job, f"--write_hist_log={scratch}/fio", "--output-format=json", f"--output={plain}")
    output(IOLAT, "read", path, "--duration=1", "--output", scratch / "short.hlog")
    split = [sys.executable, "-c", "import sys\nfor line in open(sys.argv[1]): line.split(',')"]
    inflate = "import sys, zlib, base64\nfor line in open(sys.argv[1]):\n  if 'HIST' in line: "
    inflate += "sum(zlib.decompress(base64.b64decode(line.split(',')[-1])[8:]))"

    def row(case, files, peer):
        got = interleave(
            3,
            ours=lambda: milliseconds(IOLAT, "report", *files),
            peer=lambda: milliseconds(*peer, *files),
        )
        return Row(f"report: {case}", "ms", **got)

    for count in 10, 20_000:
        log = repeat_lines(
            scratch / "fio_clat_hist.1.log",
            scratch / "long_clat_hist.1.log",
            count,
            lambda fields, i: [str(1000 * (i + 1)), *fields[1:]],
        )
        yield row(
            f"a fio histogram log of {count:,} lines (peer: Python splits them)", [log], split
        )
        log = repeat_lines(
            scratch / "short.hlog",
            scratch / "long.hlog",
            count,
            lambda fields, i: [*fields[:-4], f"{i}.000", "1.000", *fields[-2:]],
        )
        case = f"an HDR log of {count:,} lines (peer: Python inflates them)"
        yield row(case, [log], [sys.executable, "-c", inflate])
    if find("jq"):
        document = json.loads(plain.read_text())
        for count in 2, 2000:
            plain.write_text(json.dumps({**document, "jobs": document["jobs"] * count}, indent=2))
            yield row(
                f"fio's plain JSON of {count:,} jobs (peer: jq empty)", [plain], ["jq", "empty"]
            )


def rows(scratch):
    yield from watcher_rows(scratch)
    yield from option_rows(scratch)
    if find("fio"):
        yield from log_rows(scratch)
