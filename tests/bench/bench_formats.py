"""iolat report and iolat compare beside `jq empty`, which only parses the same files."""

import json
import os
import subprocess
import sys
import time

from harness import Row, interleave, peak_mb
from results import EPOCH_NS, FIXTURES, SECOND, draw, make_result, make_series, save
from support import IOLAT, find


def run(*command):
    """Milliseconds of wall time."""
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    assert done.returncode in (0, 1, 4), command
    return (time.perf_counter() - start) * 1000


def many_results(folder, count, hosts=20):
    """Runs like a default `iolat read`: each at a time of its own, and from one of some hosts."""
    folder.mkdir()
    fixture = json.loads((FIXTURES / "result-v1.json").read_text())
    sections = {name: fixture[name] for name in ["command", "workload", "target", "slowest"]}
    reads = [
        make_series(draw(5000, seed=i), elapsed_ns=3 * SECOND, intervals=30) for i in range(20)
    ]
    texts = [json.dumps(make_result(one, **sections), separators=",:") for one in reads]
    for i in range(count):
        own = {
            "started_unix_ns": EPOCH_NS + i * 5_000_000_001,
            "environment": {"host": f"db{i % hosts}"},
        }
        (folder / f"{i}.json").write_text(json.dumps(own)[:-1] + "," + texts[i % 20][1:])
    return sorted(folder.iterdir())


def linked(folder, files):
    folder.mkdir()
    for i, file in enumerate(files):
        os.link(file, folder / f"{i}.json")
    return sorted(folder.iterdir())


def beside_jq(name, files, *arguments, rounds=5, goal=None):
    times = interleave(
        rounds, ours=lambda: run(IOLAT, *arguments), jq=lambda: run("jq", "empty", *files)
    )
    return Row(f"{name}, against jq empty", "ms", times["ours"], times["jq"], goal)


def merging(scratch):
    all_files = many_results(scratch / "10000", 10_000)
    files = linked(scratch / "1000", all_files[:1000])
    yield beside_jq("report: merge 1,000 results", files, "report", *files, "--json", goal=2)
    commands = {size: [IOLAT, "report", scratch / size, "--json"] for size in ["1000", "10000"]}
    times = interleave(
        2, many=lambda: run(*commands["10000"]) / 10, few=lambda: run(*commands["1000"])
    )
    yield Row(
        "report: 10,000 results, against 1,000", "µs a file", times["many"], times["few"], 1.1
    )
    if find("time"):
        peaks = [[peak_mb(*commands[size])] * 2 for size in ["10000", "1000"]]
        yield Row("report: memory for 10,000 results, against 1,000", "MB", *peaks)
    sides = [linked(scratch / side, files[i::10]) for i, side in enumerate("ab")]
    yield beside_jq(
        "compare: 100 runs a side", sum(sides, []), "compare", scratch / "a", scratch / "b"
    )
    fio = linked(scratch / "fio", [save_fio(scratch)] * 1000)
    yield beside_jq("report: merge 1,000 fio outputs", fio, "report", scratch / "fio", goal=2)


def many_hosts(scratch):
    files = many_results(scratch / "20000", 20_000, hosts=20_000)
    linked(scratch / "2000", files[:2000])
    many, few = (
        [IOLAT, "compare", scratch / n, scratch / n, "-g", "host"] for n in ["20000", "2000"]
    )
    times = interleave(2, many=lambda: run(*many) / 20, few=lambda: run(*few) / 2)
    yield Row(
        "compare by host: 20,000 hosts, against 2,000",
        "µs a host",
        times["many"],
        times["few"],
        1.1,
    )
    yield Row(
        "the same: memory, against the limit",
        "MB",
        [peak_mb(*many, statuses=(0, 1, 4))] * 2,
        [300] * 2,
        1,
    )


def save_fio(scratch):
    (scratch / "fio.json").write_bytes((FIXTURES / "fio-3.33.json").read_bytes())
    return scratch / "fio.json"


def many_series(scratch):
    """Ten times the hundred series of a busy PostgreSQL."""
    reads = make_series(draw(5000))
    path = save(scratch / "wide.json", *[reads | {"labels": {"pid": str(i)}} for i in range(1000)])
    for name in ["text", "json", "csv", "prometheus", "hdr", "html"]:
        options = ["-f", name, "--all-series"]
        yield beside_jq(
            f"report: 1,000 series as {name}", [path], "report", path, *options, rounds=3
        )
    yield beside_jq("compare: 1,000 series a side", [path, path], "compare", path, path, rounds=3)


def long_log(scratch):
    latencies = draw(100_000)
    path = scratch / "job_clat.1.log"
    with path.open("w") as log:
        for i in range(10_000_000):
            log.write(f"{i // 50}, {latencies[i % 100_000]}, {int(i % 7 > 4)}, 4096, 0\n")
    script = "import sys\nfor line in open(sys.argv[1]): line.split(',')"
    times = interleave(
        5,
        ours=lambda: run(IOLAT, "report", path),
        python=lambda: run(sys.executable, "-c", script, path),
    )
    name = "report: a fio log of 10 million lines, against Python splitting them"
    yield Row(name, "ms", times["ours"], times["python"], 0.2)
    if find("time"):
        peak = peak_mb(IOLAT, "report", path)
        yield Row(
            "the same: memory, against the log", "MB", [peak] * 2, [path.stat().st_size / 1e6] * 2
        )
    path.unlink()


def rows(scratch):
    yield from long_log(scratch)
    if find("jq"):
        yield from merging(scratch)
        yield from many_series(scratch)
    if find("time"):
        yield from many_hosts(scratch)
