"""One workload, run by iolat, by fio and by a bare loop. Costs are wall time an operation."""

import json
import os
import subprocess
from dataclasses import dataclass, replace
from statistics import median

from harness import Row, interleave, minus
from support import BUILD, IOLAT, find

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
SECONDS = 0.3
ROUNDS = 7


def output(*command):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout


def make_file(scratch, size):
    path = scratch / f"data-{size}"
    if not path.exists():
        chunk = os.urandom(MIB)
        with open(path, "wb") as file:
            for _ in range(size // MIB):
                file.write(chunk)
            os.fsync(file.fileno())
    return path


@dataclass
class Cell:
    """A depth of 0 means pread and pwrite."""

    reads: int = 100
    block: int = 4 * KIB
    depth: int = 0
    jobs: int = 1
    cache: str = "direct"
    sync: str = "none"
    pattern: str = "random"
    size: int = 256 * MIB
    seconds: float = SECONDS

    def __str__(self):
        def words(size):
            unit = next(u for u in (GIB, MIB, KIB, 1) if size >= u)
            return f"{size // unit} {({GIB: 'GiB', MIB: 'MiB', KIB: 'KiB', 1: 'B'})[unit]}"

        parts = [
            f"{words(self.block)} {self.cache} {self.command}",
            self.pattern != "random" and self.pattern,
            self.sync != "none" and self.sync,
            self.depth and f"io_uring depth {self.depth}",
            self.jobs > 1 and f"{self.jobs} jobs",
            self.size != Cell.size and f"{words(self.size)} file",
        ]
        return ", ".join(filter(None, parts))

    @property
    def command(self):
        return {100: "read", 0: "write"}.get(self.reads, "mix")

    def settle(self, path):
        """Dirtying a clean page costs more than writing to a dirty one, so all start clean."""
        output("sync", path)

    def iolat(self, path):
        """The cost of an operation, and the median latency."""
        self.settle(path)
        options = {
            "engine": "io_uring" if self.depth else "sync",
            "depth": self.depth or 1,
            "block-size": self.block,
            "duration": self.seconds,
            **{name: getattr(self, name) for name in ("jobs", "cache", "sync", "pattern")},
            **({"read-percent": self.reads} if self.command == "mix" else {}),
        }
        words = [f"--{name}={value}" for name, value in options.items()]
        result = json.loads(output(IOLAT, self.command, path, *words, "--overwrite", "--json"))
        whole = {"read", "write" if self.sync == "none" else "commit"}
        series = [s for s in result["series"] if s["labels"]["io_type"] in whole]
        count = sum(s["count"] for s in series)
        return series[0]["elapsed_ns"] / count, series[0]["percentiles_ns"]["50"]

    def fio(self, path, tuned=True, batch=True):
        """The same. Tuned, fio has no map of blocks, and has registered files and buffers."""
        self.settle(path)
        kind = {"read": "read", "write": "write", "mix": "rw"}[self.command]
        options = {
            "rw": ("rand" if self.pattern == "random" else "") + kind,
            "rwmixread": self.reads,
            "bs": self.block,
            "numjobs": self.jobs,
            "direct": int(self.cache == "direct"),
            "invalidate": int(self.cache == "cold"),
            "ioengine": "io_uring" if self.depth else "psync",
            "iodepth": self.depth or 1,
            "runtime": f"{self.seconds * 1000:.0f}ms",
            "lat_percentiles": 1,
            "randrepeat": 0,
            **({self.sync: 1} if self.sync in ("fsync", "fdatasync") else {}),
            **{"dsync": {"sync": "dsync"}, "osync": {"sync": "sync"}}.get(self.sync, {}),
        }
        # Cold, fio makes one pass with its map of blocks, which is how it avoids the cache.
        if self.cache != "cold":
            options |= {"time_based": 1, "norandommap": int(tuned)}
        if tuned and self.depth:
            options |= {
                "fixedbufs": 1,
                "registerfiles": 1,
                "iodepth_batch_complete_max": self.depth,
            }
            options |= {"iodepth_batch_submit": self.depth if batch else 1}
        words = [f"--{name}={value}" for name, value in options.items()]
        common = ["--name=peer", "--group_reporting", "--output-format=json"]
        text = output(find("fio"), *common, f"--filename={path}", *words)
        job = json.loads(text[text.index(b"{") :])["jobs"][0]
        first = job["read" if self.reads else "write"]
        rate = job["read"]["iops"] + job["write"]["iops"]
        return 1e9 / rate, first["lat_ns"]["percentile"]["50.000000"]

    def bare(self, path, loop="bare_loop"):
        self.settle(path)
        program = BUILD / "tests/bench/workload" / loop
        words = self.block, self.depth, self.reads, self.seconds, self.cache
        return float(output(program, path, *words))

    def ready(self, scratch):
        path = make_file(scratch, self.size)
        output(IOLAT, "read", path, "--cache=cold", "--count=1")
        if self.cache == "warm":
            output(IOLAT, "read", path, "--cache=warm", "--count=1")
        return path

    def added_cost(self, scratch, where=""):
        """What each harness adds to the bare loop. For writes, also the least that iolat could."""
        path = self.ready(scratch)
        # The machine drifts by more than iolat adds, so each round is many short turns.
        brief = replace(self, seconds=0.05)
        turns = {"ours": lambda: brief.iolat(path)[0], "bare": lambda: brief.bare(path)}
        if not self.reads:
            turns["distinct"] = lambda: brief.bare(path, "distinct_loop")
        added = {name: [] for name in (*turns, "fio")}
        for _ in range(2 * ROUNDS + 1):
            got = interleave(ROUNDS, **turns)
            got["fio"] = [self.fio(path)[0]] * ROUNDS
            for name, figures in got.items():
                added[name].append(median(minus(figures, got["bare"])))
        case = f"{self}{where}: added to a bare loop, vs tuned fio"
        yield Row(case, "ns", added["ours"], added["fio"], goal=0.1)
        if not self.reads:
            case = "limit: a loop that writes distinct blocks, and reaps at once"
            yield Row(case, "ns", added["distinct"], added["fio"])

    def cost(self, scratch, with_limit=False):
        """Beside the faster of fio with and without batches."""
        path = self.ready(scratch)
        peers = {"batched": lambda: self.fio(path)[0]}
        if self.depth > 1:
            peers["single"] = lambda: self.fio(path, batch=False)[0]
        limit = {"bare": lambda: self.bare(path, "distinct_loop")} if with_limit else {}
        got = interleave(ROUNDS, ours=lambda: self.iolat(path)[0], **peers, **limit)
        best = min((got[name] for name in peers), key=sum)
        yield Row(f"{self}: vs fio's best", "ns/op", got["ours"], best, goal=1)
        if limit:
            yield Row(
                "limit: an untimed loop that does the same, vs fio's best",
                "ns/op",
                got["bare"],
                best,
            )
