"""Saved results and registries with known contents, made without the command."""

import json
import math
import random
import subprocess
from collections import Counter
from contextlib import contextmanager

from support import BUILD, ROOT

FIXTURES = ROOT / "tests/fixtures"
SECOND = 10**9
EPOCH_NS = 1_800_000_000 * SECOND
AWKWARD_LABELS = [
    'say "hi", \\ then',
    "two\nlines\r\n\\.\nmore",
    "\x1b[31mred\x1b]0;title\x07\x9b",
    "</script><img src=x onerror=\"document.title='run'\"><!--",
    "=1+1",
    "größe 大 ${x} %s",
]


def bucket_of(ns, sub_bits, floor=1, ceiling=1 << 41):
    if ns < floor:
        return 0, floor
    if ns >= ceiling:
        return ceiling, None
    shift = max(ns.bit_length() - 1 - sub_bits, 0)
    return ns >> shift << shift, (ns >> shift) + 1 << shift


def histogram(latencies, *layout):
    counts = Counter(bucket_of(ns, *layout) for ns in latencies)
    extremes = {"min_ns": min(latencies), "max_ns": max(latencies)} if latencies else {}
    buckets = [[*edges, count] for edges, count in sorted(counts.items())]
    return {"count": len(latencies), "sum_ns": sum(latencies), **extremes, "buckets": buckets}


def make_series(latencies, layout=(7,), elapsed_ns=SECOND, intervals=0, **labels):
    """A series of reads, unless the labels say otherwise, cut into so many equal intervals."""
    made = {"labels": {"io_type": "read", **labels}, "errors": 0, "elapsed_ns": elapsed_ns}
    made |= histogram(latencies, *layout)
    for i in range(intervals):
        part = latencies[len(latencies) * i // intervals : len(latencies) * (i + 1) // intervals]
        times = {"start_ns": elapsed_ns // intervals * i, "elapsed_ns": elapsed_ns // intervals}
        made.setdefault("intervals", []).append(times | histogram(part, 2, 128, 1 << 37))
    return made


def make_result(*series, **members):
    head = {"format": "iolat-result", "version": 1, "status": "complete"}
    return {**head, "series": list(series), "warnings": [], **members}


def save(path, *series, **members):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(make_result(*series, **members)))
    return path


def draw(count, median_ns=200_000, sigma=0.4, seed=1):
    source = random.Random(seed)
    return [int(source.lognormvariate(math.log(median_ns), sigma)) for _ in range(count)]


def exact_percentile(latencies, percent):
    return sorted(latencies)[math.ceil(round(percent * len(latencies) / 100, 6)) - 1]


def day_of_latencies(seed=1):
    """A day's run at its widest: every interval reaches from the page cache to a stall."""
    source = random.Random(seed)
    return [int(2 ** source.uniform(8, 34)) for _ in range(240 * 400)]


@contextmanager
def registry_writer(path, size=1 << 20):
    """A live process that records into a registry. Yields record(labels, latency_ns, count)."""
    command = [BUILD / "tests/subjects/feed_registry", path, str(size)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, errors="surrogateescape", **pipes) as process:

        def record(labels, latency_ns, count=1):
            print(labels, latency_ns, count, sep="|", file=process.stdin, flush=True)
            assert process.stdout.readline() == "done\n"

        record.pid = process.pid
        yield record
