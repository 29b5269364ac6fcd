"""The tarball's static command beside the ordinary one, and the wear of the probe's unit.

IOLAT_PACKAGES names a folder in which tools/dev/package has built it already.
"""

import os
import subprocess
import time
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

from devices import Disks
from harness import Row, interleave
from results import draw, make_series, save
from support import IOLAT, ROOT, Command, run, series
from units import unit_arguments

WEAR_S = 20


def milliseconds(iolat, *arguments):
    start = time.perf_counter()
    subprocess.run([iolat, *arguments], stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1000


def speed_rows(scratch, static):
    data = scratch / "data"
    data.write_bytes(os.urandom(1 << 20))
    read = ["read", data, "--cache=warm"]
    fleet = save(scratch / "fleet.json", *(make_series(draw(300), disk=str(n)) for n in range(300)))

    def ns_a_read(iolat):
        reads = series(Command(iolat).json(*read, "--duration=200ms"))
        return reads["elapsed_ns"] / reads["count"]

    for name, unit, cost in [
        ("a cached read", "ns", ns_a_read),
        ("one read, start to exit", "ms", lambda iolat: milliseconds(iolat, *read, "--count=1")),
        ("a report of 300 series", "ms", lambda iolat: milliseconds(iolat, "report", fleet)),
    ]:
        got = interleave(21, ours=lambda c=cost: c(static), peer=lambda c=cost: c(IOLAT))
        yield Row(f"static against ordinary: {name}", unit, **got, goal=1.02)


def wear_row(scratch):
    """What the device is sent, journal included."""
    with ExitStack() as cleanup:
        disks = Disks(scratch, cleanup)
        output = scratch / "probe.prom"
        probe = Command(IOLAT).start(
            *unit_arguments("probe", disks.ext4(320), output), stdout=subprocess.DEVNULL
        )
        cleanup.enter_context(probe)
        cleanup.callback(probe.terminate)

        def mark():
            time.sleep(WEAR_S)
            return 512 * int(Path(f"/sys/block/{disks.device.name}/stat").read_text().split()[6])

        marks = [mark() for _ in range(7)]
    daily = [(b - a) / WEAR_S * 86400 / 1e6 for a, b in pairwise(marks)]
    return Row(
        "the probe's wear on ext4, against its data",
        "MB a day",
        daily,
        [4096 * 86400 / 1e6] * len(daily),
    )


def rows(scratch):
    packages = Path(os.environ.get("IOLAT_PACKAGES", scratch))
    if packages == scratch:
        run(ROOT / "tools/dev/package", packages)
    run("tar", "-xf", next(packages.glob("*x86_64.tar.gz")), "--strip-components=1", cwd=scratch)
    static = scratch / "iolat"
    yield Row(
        "the static command's size, against the limit",
        "MB",
        [static.stat().st_size / 1e6] * 2,
        [3] * 2,
        1,
    )
    yield from speed_rows(scratch, static)
    yield wear_row(scratch)
