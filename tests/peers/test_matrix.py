"""On each file system, iolat reports the device's delay as fio does, or refuses with the cause.

The host's device is a loop device over the FUSE disk. The guest's is dm-delay, under Debian's
kernel. The cells are in matrix.py.
"""

import math
import os
from pathlib import Path

import matrix
import pytest
from devices import MKFS, run_or_skip, sparse_file
from guest import DEVICES, Step, boot
from matrix import FILE_SYSTEMS, FLUSH_MS, READ_MS, WRITE_MS
from support import IOLAT, Command, need, series, warning_codes

pytestmark = pytest.mark.plain_build

MEGABYTES = 320
PLACES = [("guest", name) for name in FILE_SYSTEMS]
PLACES += [("host", name) for name in FILE_SYSTEMS if name != "f2fs"]

# Which percentile must agree with fio's, and how closely. It is not the median, since about half of
# etcd's commits allocate a block, and take longer. Load on the host only ever adds time, so there
# it is a low one.
AGREEMENT = {"guest": (75, {"rel": 0.05}), "host": (10, {"rel": 0.15, "abs": 2e6})}


def cells_that(have):
    return [
        pytest.param(place, file_system, name, id=f"{place}-{file_system}-{name}")
        for place, file_system in PLACES
        for name, cell in matrix.cells(file_system).items()
        if getattr(cell, have)
    ]


def guest_steps():
    for file_system, (kind, options) in FILE_SYSTEMS.items():
        mount = f"mount -t {kind} -o {options} $device $DIR"
        steps = {
            "set-up": f"""{DEVICES}
                device=$(delayed {MEGABYTES} {READ_MS} {WRITE_MS} {FLUSH_MS}) &&
                {MKFS[kind]} $device && mkdir -p $DIR && {mount} &&
                {matrix.make_files(file_system)} && umount $DIR && {mount}""",
            **matrix.steps(file_system),
        }
        for name, command in steps.items():
            yield f"{file_system}-{name}", f"DIR=/mnt/{file_system}; {command}"


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    programs = ["fio", "mkfs.xfs", "mkfs.btrfs", "mkfs.f2fs"]
    return boot(tmp_path_factory.mktemp("guest"), dict(guest_steps()), programs)


def run_on_host(file_system, folder, slowfs, disks):
    need("fio")
    kind, options = FILE_SYSTEMS[file_system]
    device = disks.attach(sparse_file(slowfs.path / "image", MEGABYTES), "--direct-io=on")
    assert Path(f"/sys/block/{device.name}/loop/dio").read_text() == "1\n"
    run_or_skip(*MKFS[kind].split(), device)
    point = disks.mount("-t", kind, "-o", options, device)

    def run(name, command):
        env = {"DIR": str(point), "RESULT": f"{folder}/{name}.json"}
        env["PATH"] = f"{IOLAT.parent}:{os.environ['PATH']}"
        done = Command("sh")("-c", command, env=env, status=None)
        return Step(folder / name, done.stdout + done.stderr, done.returncode)

    steps = {"set-up": run("set-up", matrix.make_files(file_system))}
    run_or_skip("umount", point)
    run_or_skip("mount", "-t", kind, "-o", options, device, point)
    for op, ms in {"read": READ_MS, "write": WRITE_MS, "fsync": FLUSH_MS}.items():
        slowfs.delay(op, ms)
    # With exec, a timeout kills the program itself, which would otherwise keep the mount busy.
    for name, command in matrix.steps(file_system).items():
        steps[name] = run(name, f"exec {command}")
    return {f"{file_system}-{name}": step for name, step in steps.items()}


@pytest.fixture(scope="module")
def host():
    """The steps that have run on the host."""
    return {}


@pytest.fixture
def step(place, file_system, request, tmp_path_factory):
    """Finds a step by name. On the host, a file system's first test runs all of its steps."""
    steps = request.getfixturevalue(place)
    if f"{file_system}-set-up" not in steps:
        # In this order, so that the FUSE disk outlives the device and the mount above it.
        slowfs, disks = map(request.getfixturevalue, ["slowfs", "disks"])
        steps |= run_on_host(file_system, tmp_path_factory.mktemp("host"), slowfs, disks)
    set_up = steps[f"{file_system}-set-up"]
    assert set_up.status == 0, set_up.out
    return lambda name: steps[f"{file_system}-{name}"]


def our_ns(found, percent):
    rank = math.ceil(found["count"] * percent / 100)
    return [low_ns for low_ns, _, count in found["buckets"] for _ in range(count)][rank - 1]


def fios_ns(result, name, percent):
    """Of a whole operation: fio times a write and its sync apart."""
    job = next(job for job in result["jobs"] if job["jobname"] == name)
    parts = [job[op]["lat_ns"] for op in ("read", "write", "sync")]
    return sum(part["percentile"][f"{percent:f}"] for part in parts if part["N"])


@pytest.mark.parametrize(("place", "file_system", "name"), cells_that("delays"))
def test_it_reports_the_delay_that_fio_finds(step, place, file_system, name):
    cell = matrix.cells(file_system)[name]
    percent, tolerance = AGREEMENT[place]
    result = step(name).result(cell.status)
    assert result["status"] == "complete"
    assert not warning_codes(result) & {"served-from-cache", "not-durable"}
    for delay in cell.delays:
        ours = series(result, **delay.labels)
        assert ours["min_ns"] >= delay.least_ms * 1e6, delay
        if delay.peer:
            theirs_ns = fios_ns(step("fio").result(), delay.peer, percent)
            assert our_ns(ours, percent) == pytest.approx(theirs_ns, **tolerance), delay


@pytest.mark.parametrize(("place", "file_system", "name"), cells_that("words"))
def test_it_refuses_with_the_cause(step, file_system, name):
    cell = matrix.cells(file_system)[name]
    assert step(name).status == cell.status, step(name).out
    for words in cell.words:
        assert words in step(name).out
