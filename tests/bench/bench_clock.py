"""`iolat clock` beside pg_test_timing, and what `iolat bench` says of the library."""

import re

from harness import Row, interleave
from support import IOLAT, Command, find

iolat = Command(IOLAT)
RUNS = 5


def named(items, name):
    return next(item for item in items if item["name"] == name)


def loop_row(pg_test_timing):
    def ours():
        return iolat.json("clock", "-d1", status=None)["clock"]["loop"]["per_loop_ns"]

    def peer():
        report = Command(pg_test_timing)("-d1").stdout
        return float(re.search(r"including overhead: ([\d.]+) ns", report)[1])

    ns = interleave(RUNS, ours=ours, peer=peer)
    return Row("clock loop (peer: pg_test_timing)", "ns", ns["ours"], ns["peer"], 0.6)


def bucket_rows():
    runs = [iolat.json("bench", "buckets", "-d0.5")["bench"] for _ in range(RUNS)]
    for kind in ("constant", "uniform", "two-humped"):
        ours, peer = (
            [named(run["variants"], name)["throughput"][kind]["ns"] for run in runs]
            for name in ("iolat precise", "clz64 on ns")
        )
        yield Row(f"record, {kind}, less the loop (peer: 16 clz buckets)", "ns", ours, peer, 2)


def overhead_rows():
    runs = [iolat.json("bench", "overhead", "-d0.5")["bench"]["sizes"] for _ in range(RUNS)]
    for sizes in zip(*runs, strict=True):
        ours, peer = (
            [named(size["methods"], name)["added_ns"] for size in sizes]
            for name in ("iolat", "proposal")
        )
        kilobytes = sizes[0]["block_size"] // 1024
        yield Row(f"added to a cached {kilobytes} kB read (peer: the proposal)", "ns", ours, peer)


def rows(_scratch):
    if pg_test_timing := find("pg_test_timing"):
        yield loop_row(pg_test_timing)
    yield from bucket_rows()
    yield from overhead_rows()
