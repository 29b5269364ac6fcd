"""What recording into a registry costs, and what reading one does."""

import json
import os
import resource
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from harness import Row, interleave, peak_mb
from support import BUILD, IOLAT, Command, with_clock_sources

iolat = Command(IOLAT)
COST = BUILD / "tests/bench/registry/registry_cost"
CROWD = BUILD / "tests/bench/registry/registry_crowd"
SHIM = BUILD / "tools/preload/libiolat-preload.so"
FIRST_CPU, *OTHER_CPUS = sorted(os.sched_getaffinity(0))


@contextmanager
def beside(command, *args, **options):
    """Keeps a program running, on other CPUs."""
    with Command(command).start(*args, stdout=subprocess.DEVNULL, **options) as process:
        os.sched_setaffinity(process.pid, OTHER_CPUS or [FIRST_CPU])
        try:
            time.sleep(0.02)
            yield
        finally:
            process.kill()


def cost_rows(registry):
    env = {"LD_PRELOAD": str(SHIM), "IOLAT_REGISTRY": str(registry)}
    holder = ["record", "--registry", registry, "--registry-size=256m", "sh", "-c", "echo; cat"]

    def measure(company, *args):
        with company:
            return json.loads(
                Command(COST)(*args, wrap=["taskset", "-c", FIRST_CPU], env=env).stdout
            )

    def in_guest():
        wrap = with_clock_sources(registry.parent, "kvm-clock", "kvm-clock tsc")
        command = ["record", "--", "taskset", "-c", FIRST_CPU, COST]
        return json.loads(iolat(*command, wrap=wrap).stdout)

    with iolat.start(*holder, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as recording:
        recording.stdout.readline()
        runs = interleave(
            21,
            alone=lambda: measure(nullcontext()),
            threaded=lambda: measure(nullcontext(), "threaded"),
            busy=lambda: measure(beside(COST, "untimed", env=env)),
            pair=lambda: measure(beside(COST, "pair", env=env)),
            shim=lambda: measure(beside(COST, "shim", env=env)),
            top=lambda: measure(beside(IOLAT, "top", "--interval=50ms", registry)),
            **({"guest": in_guest} if os.geteuid() == 0 else {}),
        )

    def added(method, company="alone"):
        return [run[method] for run in runs[company]]

    proposal = "added to a cached pread (peer: the proposal)"
    yield Row(f"begin and end, {proposal}", "ns", added("pair"), added("proposal"), 0.5)
    yield Row("two bare reads of the counter: the limit", "ns", added("limit"), added("proposal"))
    yield Row(
        "the same, 1,000 series in turn", "ns", added("pair_many"), added("proposal_many"), 0.33
    )
    yield Row("the same, timing off", "ns", added("off"), added("proposal"))
    yield Row(f"the shim, {proposal}", "ns", added("shim"), added("proposal"), 0.33)
    threaded = added("shim", "threaded"), added("proposal", "threaded")
    yield Row("the same, in a process with threads", "ns", *threaded, 0.33)
    if "guest" in runs:
        guest = added("shim", "guest"), added("proposal", "guest")
        yield Row("the same, where sysfs names kvm-clock", "ns", *guest, 0.33)
    for method, name in ("pair", "begin and end"), ("shim", "the shim"):
        case = f"{name}, with a second writer (peer: with its reads untimed)"
        yield Row(case, "ns", added(method, method), added(method, "busy"), 1.1)
        case = f"{name}, with top at 20 updates a second (peer: alone)"
        yield Row(case, "ns", added(method, "top"), added(method), 1.1)


@contextmanager
def crowd(path, writers, series, each=8):
    """Yields a function that times both kinds of snapshot."""
    options = {"stdin": subprocess.PIPE, "start_new_session": True}
    with Command(CROWD).start(path, writers, series, each, **options) as process:

        def snapshots():
            print(file=process.stdin, flush=True)
            return [float(ms) for ms in process.stdout.readline().split()]

        snapshots()
        try:
            yield snapshots
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def top_cpu_ms(registry, *options):
    """For each update of four, the start included."""

    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    iolat("top", registry, "--interval=170ms", "--count=3", *options, stdout=subprocess.DEVNULL)
    return (used() - before) * 1000 / 4


def reader_rows(folder):
    usual, large = folder / "usual", folder / "large"
    with crowd(usual, 100, 50), crowd(large, 1000, 500) as snapshots:
        by_kind = zip(*(snapshots() for _ in range(9)), strict=True)
        for kind, ms in zip(("of totals", "by process"), by_kind, strict=True):
            case = f"snapshot {kind}, 1,000 writers of 8 series (peer: the limit)"
            yield Row(case, "ms", ms, [100] * len(ms), 1)
        for name, options in ("top", []), ("top by process", ["--group-by=pid"]):
            ms = interleave(
                3,
                usual=lambda options=options: top_cpu_ms(usual, *options),
                large=lambda options=options: top_cpu_ms(large, *options),
            )
            case = f"{name}, an update, 1,000 writers and 500 series (peer: a tenth of each)"
            yield Row(case, "CPU ms", ms["large"], ms["usual"], 12)


def memory_rows(folder):
    with crowd(folder / "wide", 1000, 40, 40):
        peak = peak_mb(IOLAT, "top", folder / "wide", "-g", "pid", "--count=5")
    case = "top by process, 1,000 writers of 40 series: memory (peer: the limit)"
    yield Row(case, "MB", [peak] * 2, [100] * 2, 1)


def rows(_scratch):
    with tempfile.TemporaryDirectory(prefix="iolat-bench-", dir="/dev/shm") as folder:
        yield from cost_rows(Path(folder) / "registry")
        yield from reader_rows(Path(folder))
        yield from memory_rows(Path(folder))
