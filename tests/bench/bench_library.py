"""The library through each of its interfaces.

The peer for timing is the pg_stat_io_histogram proposal: two calls of clock_gettime and 16 clz
buckets. The peer for queries is a plain array of as many counters as the precise layout has.
"""

import ctypes
import os
import time

from harness import Row, interleave, minus
from support import BUILD, Command

PYTHON_EVENTS = 20_000


def measure(data, *cases, linkage="static", clock="auto"):
    """A list of figures for each case."""
    program = Command(BUILD / f"tests/bench/library/library_{linkage}")
    lines = program(data, *cases, env={"IOLAT_CLOCK": clock}).stdout.splitlines()
    return zip(*([float(word) for word in line.split()] for line in lines), strict=True)


def timing_rows(data, name, goals=(None, None), **how):
    bare, peer, ours = measure(data, "pread_untimed", "pread_proposal", "pread_iolat", **how)
    added = minus(ours, bare), minus(peer, bare)
    yield Row(f"added to a cached pread, {name}", "ns", *added, goals[0])
    event = measure(data, "event_iolat", "event_proposal", **how)
    yield Row(f"timed event in a tight loop, {name}", "ns", *event, goals[1])


class Layout(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in ("sub_bits", "floor_ns", "ceiling_ns")]


def load_twins():
    library = ctypes.PyDLL(str(BUILD / "lib/libiolat.so"))
    for name, returns, takes in [
        ("iolat_hist_new", ctypes.c_void_p, [Layout]),
        ("iolat_hist_count", ctypes.c_uint64, [ctypes.c_void_p]),
        ("iolat_hist_record", None, [ctypes.c_void_p, ctypes.c_int64]),
        ("iolat_now", ctypes.c_int64, []),
        ("iolat_elapsed_ns", ctypes.c_int64, [ctypes.c_int64]),
    ]:
        getattr(library, name).restype = returns
        getattr(library, name).argtypes = takes
    return library


def per_event_ns(loop):
    start = time.perf_counter_ns()
    loop()
    return (time.perf_counter_ns() - start) / PYTHON_EVENTS


def python_row(rounds=15):
    library = load_twins()
    hist = library.iolat_hist_new(Layout(7, 1, 1 << 41))
    counts = [0] * 16

    def twins():
        now, elapsed = library.iolat_now, library.iolat_elapsed_ns
        record = library.iolat_hist_record
        for _ in range(PYTHON_EVENTS):
            record(hist, elapsed(now()))

    def plain():
        now = time.monotonic_ns
        for _ in range(PYTHON_EVENTS):
            start = now()
            counts[min(((now() - start) >> 13).bit_length(), 15)] += 1

    ns = interleave(rounds, ours=lambda: per_event_ns(twins), peer=lambda: per_event_ns(plain))
    assert library.iolat_hist_count(hist) == sum(counts)
    return Row("timed event from ctypes (peer: in pure Python)", "ns", ns["ours"], ns["peer"])


def rows(scratch):
    data = scratch / "data"
    data.write_bytes(os.urandom(1 << 20))
    yield from timing_rows(data, "static", (0.4, 0.5))
    yield from timing_rows(data, "shared", (0.4, 0.5), linkage="shared")
    yield from timing_rows(data, "IOLAT_CLOCK=monotonic", linkage="shared", clock="monotonic")
    yield python_row()
    yield Row("record, 1 histogram", "ns", *measure(data, "one_iolat", "one_proposal"), 2)
    yield Row("record, 1,000 histograms", "ns", *measure(data, "many_iolat", "many_proposal"))
    yield Row("merge (peer: adding arrays)", "ns", *measure(data, "merge_iolat", "merge_array"))
    yield Row("p99 (peer: scanning an array)", "ns", *measure(data, "p99_iolat", "p99_array"))
