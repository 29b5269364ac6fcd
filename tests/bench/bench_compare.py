"""How often iolat compare is wrong about the FUSE disk, with its default thresholds."""

import os
import subprocess

from harness import Row
from slowfs import SlowDisk
from support import BUILD, IOLAT

TRIALS = 20
DELAY_MS = 0.5
READS = 1500

# For each: the delay, every how many reads one takes ten times as long, and the right exit status.
CASES = {
    "an unchanged disk flagged": (DELAY_MS, 0, 0),
    "a 20% slowdown missed": (DELAY_MS * 1.2, 0, 1),
    "a tail-only slowdown (4% of reads, tenfold) missed": (DELAY_MS, 25, 1),
}


def wrong_verdicts(disk, scratch):
    data = disk.file()

    def measure(name, delay_ms, every):
        disk.delay("read", delay_ms)
        disk.hump("read", every, delay_ms * 10)
        command = [IOLAT, "read", data, f"--count={READS}", "--output", scratch / name]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return scratch / name

    wrong = dict.fromkeys(CASES, 0)
    for _ in range(TRIALS):
        before = measure("before", DELAY_MS, 0)
        for case, (delay_ms, every, right) in CASES.items():
            command = [IOLAT, "compare", before, measure("after", delay_ms, every)]
            wrong[case] += subprocess.run(command, stdout=subprocess.DEVNULL).returncode != right
    return wrong


def rows(scratch):
    program = BUILD / "tests/fuse/slowfs"
    if not program.exists() or not os.access("/dev/fuse", os.W_OK):
        return
    (scratch / "disk").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program, scratch / "disk"], text=True, **pipes) as server:
        disk = SlowDisk(scratch / "disk", server)
        disk.count("read")  # answers once it is mounted
        for case, count in wrong_verdicts(disk, scratch).items():
            yield Row(
                f"compare: {case}, against 1 allowed", "trials of 20", [count] * 2, [1] * 2, 1
            )
