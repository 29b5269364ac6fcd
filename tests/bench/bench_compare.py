"""How often iolat compare is wrong about the FUSE disk and the real one, by default."""

import subprocess
from collections import Counter
from itertools import pairwise

from harness import Row
from slowfs import can_mount, mounted
from support import IOLAT

TRIALS = 40
ALLOWED = 2
DELAY_MS = 0.5
READS = 1500

PASS, FAIL = 0, 1

# For each: the delay, and every how many reads one takes ten times as long.
UNCHANGED = "an unchanged FUSE disk"
CASES = {
    UNCHANGED: (DELAY_MS, 0),
    "a 20% slowdown": (DELAY_MS * 1.2, 0),
    "a tail-only slowdown (4% of reads, tenfold)": (DELAY_MS, 25),
}


def measure(output, *arguments):
    command = [IOLAT, "read", *arguments, "--output", output]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return output


def status_of(before, after):
    status = subprocess.run([IOLAT, "compare", before, after], stdout=subprocess.DEVNULL).returncode
    assert status in (PASS, FAIL, 4)
    return status


def row(name, count, allowed):
    name = f"compare: {name}, against {allowed} allowed"
    return Row(name, f"trials of {TRIALS}", [count] * 2, [allowed] * 2, 1)


def unchanged_rows(name, statuses):
    yield row(f"{name} flagged", statuses[FAIL], ALLOWED)
    yield row(f"{name} not passed", TRIALS - statuses[PASS], TRIALS // 2 - 1)


def fuse_statuses(disk, scratch):
    data = disk.file()

    def run(name, delay_ms, every):
        disk.delay("read", delay_ms)
        disk.hump("read", every, delay_ms * 10)
        return measure(scratch / name, data, f"--count={READS}")

    statuses = {case: Counter() for case in CASES}
    for _ in range(TRIALS):
        before = run("before", DELAY_MS, 0)
        for case, settings in CASES.items():
            statuses[case][status_of(before, run("after", *settings))] += 1
    return statuses


def fuse_rows(scratch):
    if not can_mount():
        return
    (scratch / "disk").mkdir()
    with mounted(scratch / "disk") as disk:
        statuses = fuse_statuses(disk, scratch)
    yield from unchanged_rows(UNCHANGED, statuses.pop(UNCHANGED))
    for case, counts in statuses.items():
        yield row(f"{case} missed", TRIALS - counts[FAIL], ALLOWED)


def real_rows(scratch):
    """Default runs, each compared with the one before it."""
    runs = [measure(scratch / f"{i}.json", scratch) for i in range(TRIALS + 1)]
    statuses = Counter(status_of(*pair) for pair in pairwise(runs))
    yield from unchanged_rows("the unchanged real disk", statuses)


def rows(scratch):
    yield from fuse_rows(scratch)
    yield from real_rows(scratch)
