"""The library through each of its interfaces.

The peer for timing is the pg_stat_io_histogram proposal: two calls of clock_gettime and 16 clz
buckets. The peer for queries is a plain array of as many counters as the precise layout has.
"""

import ctypes
import os
import time

from harness import THIRD, Row, interleave, minus
from support import BUILD, Command

PYTHON_EVENTS = 20_000


def measure(data, *cases, linkage="static", clock="auto"):
    """A list of figures for each case."""
    program = Command(BUILD / f"tests/bench/library/library_{linkage}")
    lines = program(data, *cases, env={"IOLAT_CLOCK": clock}).stdout.splitlines()
    return zip(*([float(word) for word in line.split()] for line in lines), strict=True)


def timing_rows(data, name, goal=None, **how):
    """With a goal, each row is followed by the limit from the same run."""
    cases = "pread_untimed", "pread_proposal", "pread_iolat", "pread_counter"
    bare, *timed = measure(data, *cases, **how)
    events = measure(data, "event_proposal", "event_iolat", "event_counter", **how)
    for case, (peer, ours, limit) in {
        "added to a cached pread": [minus(figures, bare) for figures in timed],
        "timed event in a tight loop": events,
    }.items():
        yield Row(f"{case}, {name}", "ns", ours, peer, goal)
        if goal:
            yield Row("limit: two reads of the counter, and no histogram", "ns", limit, peer)


def async_rows(data):
    cases = "pread_untimed", "pread_proposal", "pread_async", "pread_asyncs"
    bare, peer, *ours = measure(data, *cases, linkage="shared")
    for figures, count in zip(ours, ("1", "1,024"), strict=True):
        case = f"asynchronous begin and end, {count} in flight, added to a cached pread"
        yield Row(case, "ns", minus(figures, bare), minus(peer, bare))


def query_rows(data):
    for case, ours, peer in [
        ("merge (peer: adding arrays)", "merge_iolat", "merge_array"),
        ("p99 (peer: scanning an array)", "p99_iolat", "p99_array"),
        ("five percentiles (peer: the same)", "five_iolat", "five_array"),
        ("a stall of 10 intervals (peer: recording each)", "short_stall_iolat", "short_stall_each"),
        ("a stall of 100,000 (peer: the same)", "long_stall_iolat", "long_stall_each"),
        ("encode 500 buckets in use (peer: adding arrays)", "encode_iolat", "merge_array"),
        ("decode them (peer: the same)", "decode_iolat", "merge_array"),
    ]:
        yield Row(case, "ns", *measure(data, ours, peer, linkage="shared"))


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
    yield from timing_rows(data, "static", THIRD)
    yield from timing_rows(data, "shared", THIRD, linkage="shared")
    yield from timing_rows(data, "IOLAT_CLOCK=monotonic", linkage="shared", clock="monotonic")
    yield from async_rows(data)
    yield python_row()
    yield Row("record, 1 histogram", "ns", *measure(data, "one_iolat", "one_proposal"), 2)
    ours, limit, peer = measure(data, "same_iolat", "same_plain", "same_proposal")
    yield Row("record, always the same latency", "ns", ours, peer, 2)
    yield Row("limit: the least code that keeps as much", "ns", limit, peer)
    yield Row("record, 1,000 histograms", "ns", *measure(data, "many_iolat", "many_proposal"))
    yield from query_rows(data)
