"""What iolat sweep's pacing and its search cost, beside fio; and its memory."""

import json
import subprocess
import time

from cells import MIB, Cell, make_file, output
from harness import Row, interleave, peak_mb
from support import IOLAT, find

ROUNDS = 5
STEP_SECONDS = 2  # of fio's script: as long as the step on which iolat's answer rests
CLOSE = 1.05


def fio_reads(path, seconds, **options):
    options |= {"rw": "randread", "norandommap": 1, "randrepeat": 0, "time_based": 1}
    options |= {"runtime": f"{seconds * 1000:.0f}ms", "lat_percentiles": 1}
    words = [f"--{name}={value}" for name, value in options.items()]
    text = output(find("fio"), "--name=peer", "--output-format=json", f"--filename={path}", *words)
    return json.loads(text[text.index(b"{") :])["jobs"][0]["read"]


def highest(is_kept, top):
    """Bisects the rates up to top, until the two ends are within 5%."""
    low, high = 0, top
    while high > CLOSE * low and high > top / 100:
        middle = (low + high) / 2
        low, high = (middle, high) if is_kept(int(middle)) else (low, middle)
    return low


def pacing_rows(scratch):
    """The highest rate of random arrivals of which 97% are done, as the time of one operation."""
    cell = Cell(cache="warm", size=MIB)
    path = cell.ready(scratch)

    def iolat_keeps(rate):
        options = ["--over=jobs=1", f"--rate={rate}", "--cache=warm", "--duration=0.3", "--json"]
        step = json.loads(output(IOLAT, "sweep", path, *options))["series"][0]
        return step["count"] * 1e9 / step["elapsed_ns"] >= 0.97 * rate

    def fio_keeps(rate):
        options = {"ioengine": "psync", "invalidate": 0, "rate_process": "poisson"}
        return fio_reads(path, 0.3, rate_iops=rate, **options)["iops"] >= 0.97 * rate

    top = 1e9 / cell.bare(path)
    got = interleave(
        ROUNDS,
        paced=lambda: 1e9 / highest(iolat_keeps, top),
        fio=lambda: 1e9 / highest(fio_keeps, top),
        unpaced=lambda: cell.iolat(path)[0],
        bare=lambda: cell.bare(path),
        timed=lambda: cell.bare(path, "timed_loop"),
    )
    name = "cached reads at the highest rate kept"
    yield Row(f"{name}, vs unpaced", "ns/op", got["paced"], got["unpaced"], goal=1.25)
    yield Row(f"{name}, vs fio's Poisson pacing", "ns/op", got["paced"], got["fio"])
    aim = [max(fio / 2, bare) for fio, bare in zip(got["fio"], got["bare"], strict=True)]
    yield Row(f"{name}, vs twice fio's rate or the bare loop", "ns/op", got["paced"], aim, goal=1)
    yield Row("limit: a loop that times and records, and does not pace", "ns/op", got["timed"], aim)


def search_rows(scratch):
    """The limit is four times the p99 of a light load, which puts the answer near the knee."""
    path = make_file(scratch, 256 * MIB)
    queued = {"ioengine": "io_uring", "direct": 1, "iodepth": 256, "fixedbufs": 1}
    queued |= {"registerfiles": 1}
    paced = {**queued, "rate_process": "poisson"}
    limit_ns = 4 * fio_reads(path, 1, rate_iops=10000, **paced)["lat_ns"]["percentile"]["99.000000"]
    answers = {"ours": [], "peer": []}

    def fio_keeps(rate):
        got = fio_reads(path, STEP_SECONDS, rate_iops=rate, **paced)
        return got["iops"] >= 0.97 * rate and got["lat_ns"]["percentile"]["99.000000"] < limit_ns

    def timed(side, search):
        start = time.perf_counter()
        answers[side].append(search())
        return time.perf_counter() - start

    def ours():
        command = [IOLAT, "sweep", path, f"--slo=p99={limit_ns}ns", "--json"]
        result = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
        return result["sweep"].get("within_slo_per_s", 0)

    def peer():
        return highest(fio_keeps, fio_reads(path, STEP_SECONDS, **queued)["iops"])

    got = interleave(ROUNDS, ours=lambda: timed("ours", ours), peer=lambda: timed("peer", peer))
    yield Row("an answer to --slo, vs a script that bisects with fio", "s", **got, goal=0.5)
    yield Row("the same: the rate found, which is no cost", "ops/s", **answers)


def rows(scratch):
    seconds, megabytes = [], []
    for _ in range(2 if find("time") else 0):
        start = time.perf_counter()
        megabytes.append(peak_mb(IOLAT, "sweep", scratch, "--output", scratch / "sweep.json"))
        seconds.append(time.perf_counter() - start)
    if seconds:
        yield Row("a default sweep, start to exit (peer: the limit)", "s", seconds, [30] * 2, 1)
        yield Row("its memory, buffers included (peer: the limit)", "MB", megabytes, [16] * 2, 1)
    if find("fio"):
        yield from pacing_rows(scratch)
        yield from search_rows(scratch)
