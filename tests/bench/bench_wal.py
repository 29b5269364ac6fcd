"""How often a default iolat wal is wrong about the FUSE disk."""

import random
import subprocess
import time

from harness import Row
from slowfs import can_mount, mounted
from support import IOLAT, wait_until

TRIALS = 40
RUN_SECONDS = 5
PASS, FAIL = 0, 1


def status(disk, trial, frozen):
    """The presets take turns. A frozen tenth of the run comes in one, two or five pieces."""
    preset = ["postgres", "etcd"][trial % 2]
    pieces = [1, 1, 2, 2, 5, 5][trial % 6] if frozen else 0
    syncs = disk.count("fsync")
    command = [IOLAT, "wal", disk.path, "--preset", preset]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        wait_until(lambda: disk.count("fsync") > syncs + 20)
        for _ in range(pieces):
            time.sleep(random.uniform(0.02, RUN_SECONDS * 0.85 / pieces))
            disk.freeze(RUN_SECONDS / 10 / pieces)
    return run.returncode


def rows(scratch):
    if not can_mount():
        return
    (scratch / "disk").mkdir()
    with mounted(scratch / "disk") as disk:
        disk.delay("fsync", 0.5)
        trials = [(status(disk, i, False), status(disk, i, True)) for i in range(TRIALS)]
    sound, frozen = zip(*trials, strict=True)
    for name, count, goal in [
        ("a sound disk failed, against 1 allowed", sound.count(FAIL), 1),
        ("a sound disk not passed", TRIALS - sound.count(PASS), None),
        (
            "a disk frozen for a tenth of the run passed, against none allowed",
            frozen.count(PASS),
            0,
        ),
        ("a disk frozen for a tenth of the run not failed", TRIALS - frozen.count(FAIL), None),
    ]:
        yield Row(f"wal: {name}", f"trials of {TRIALS}", [count] * 2, [1] * 2, goal)
