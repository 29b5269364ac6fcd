"""The command beside tuned fio, one factor at a time from 4 KiB random direct reads."""

import os
from contextlib import ExitStack

from cells import GIB, KIB, MIB, Cell
from devices import Disks
from support import find

DEVICE_BOUND = [
    *(Cell(block=block) for block in (512, 16 * KIB, 128 * KIB, MIB, 4 * MIB)),
    *(Cell(depth=depth) for depth in (2, 64)),
    *(Cell(size=size) for size in (MIB, 8 * GIB)),
    Cell(jobs=2),
    Cell(jobs=2, depth=32),
    Cell(pattern="sequential"),
    Cell(block=MIB, depth=16),
    Cell(cache="cold"),
    Cell(cache="cold", depth=32),
    Cell(cache="cold", pattern="sequential", block=128 * KIB),
    *(Cell(reads=0, block=block) for block in (512, 4 * KIB, 128 * KIB, 4 * MIB)),
    Cell(reads=0, block=MIB, depth=16),
    Cell(reads=0, jobs=2),
    *(Cell(reads=0, sync=sync) for sync in ("fsync", "fdatasync", "dsync", "osync")),
    Cell(reads=70),
    Cell(reads=70, depth=32),
    Cell(cache="warm", jobs=2),
    Cell(cache="warm", block=MIB),
]
# Here the two are about level, so the bare loop runs too, to show how much is left to gain.
LEVEL = [
    *(Cell(depth=depth) for depth in (8, 256)),
    Cell(reads=0, depth=32),
    Cell(cache="warm", reads=0, block=128 * KIB),
    Cell(cache="warm", reads=0, depth=32),
]
CPU_BOUND = [
    *(Cell(cache="warm", size=MIB, block=block) for block in (512, 16 * KIB)),
    *(Cell(cache="warm", size=MIB, depth=depth) for depth in (1, 8, 256)),
    *(Cell(cache="warm", size=MIB, reads=0, block=block) for block in (512, 4 * KIB, 16 * KIB)),
    Cell(cache="warm", size=MIB, reads=70),
]


def queued_write_rows(scratch):
    """On XFS, io_uring writes to the cache at once. On ext4 it waits for a kernel thread."""
    if os.geteuid() == 0 and find("mkfs.xfs"):
        with ExitStack() as cleanup:
            folder = Disks(scratch, cleanup).filesystem("xfs")
            for depth in (1, 32):
                cell = Cell(cache="warm", size=MIB, reads=0, depth=depth)
                yield from cell.added_cost(folder, where=" on XFS")


def rows(scratch):
    if not find("fio"):
        return
    for cell in DEVICE_BOUND:
        yield from cell.cost(scratch)
    for cell in LEVEL:
        yield from cell.cost(scratch, with_limit=True)
    for cell in CPU_BOUND:
        yield from cell.added_cost(scratch)
    yield from queued_write_rows(scratch)
