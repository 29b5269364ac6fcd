"""Headings, verdicts and statuses follow from what the layers below saw."""

import errno
import mmap
import os
import subprocess
import sys
from contextlib import contextmanager, nullcontext

import pytest
from devices import MKFS, sparse_file
from support import both_engines, run, series, warning_codes

MIB = 1 << 20
FALSE = {"served-from-cache", "not-durable"}
QUICK_WAL = ["--size=1M", "--count=400", "--threshold=10s"]


def heading(result):
    return " | ".join(result["series"][0]["description"])


def overlay(disks, lower, upper):
    for folder in (lower / "lower", upper / "upper", upper / "work"):
        folder.mkdir()
    layers = f"lowerdir={lower}/lower,upperdir={upper}/upper,workdir={upper}/work"
    return disks.mount("-t", "overlay", "-o", layers, "none")


def tmpfs(disks):
    return disks.mount("-t", "tmpfs", "none")


def ext4_over(disks, image, unlink=False):
    device = disks.attach(sparse_file(image, 32))
    if unlink:
        image.unlink()
    run(*MKFS["ext4"].split(), device)
    return disks.mount(device)


def write_through(disks):
    folder = disks.ext4()
    setting = f"/sys/block/{disks.device.name}/queue/write_cache"
    disks.cleanup.callback(run, "sh", "-c", f"echo write back >{setting}")
    run("sh", "-c", f"echo write through >{setting}")
    return folder


def logged_in_memory(disks, kind):
    log = disks.attach(sparse_file(tmpfs(disks) / "log", 64))
    device = disks.attach(sparse_file(disks.folder / "data", 320))
    if kind == "xfs":
        run(*MKFS[kind].split(), "-l", f"logdev={log}", device)
        return disks.mount("-o", f"logdev={log}", device)
    run("mke2fs", "-qF", "-b4096", "-O", "journal_dev", log)
    run(*MKFS[kind].split(), "-J", f"device={log}", device)
    return disks.mount(device)


IN_MEMORY = {
    "tmpfs": tmpfs,
    "ramfs": lambda disks: disks.mount("-t", "ramfs", "none"),
    "overlay": lambda disks: overlay(disks, *[tmpfs(disks)] * 2),
}
NOT_DURABLE = {
    **{name: (make, "in memory") for name, make in IN_MEMORY.items()},
    "ext4-nobarrier": (lambda disks: disks.ext4(options="barrier=0"), "nobarrier"),
    "btrfs-nobarrier": (lambda disks: disks.filesystem("btrfs", options="nobarrier"), "nobarrier"),
    "overlay-nobarrier": (
        lambda disks: overlay(disks, *[disks.ext4(options="nobarrier")] * 2),
        "nobarrier",
    ),
    "loop-tmpfs": (lambda disks: ext4_over(disks, tmpfs(disks) / "image"), "loop device"),
    "loop-deleted": (lambda disks: ext4_over(disks, tmpfs(disks) / "a b", True), "loop device"),
    "loop-nobarrier": (
        lambda disks: ext4_over(disks, disks.ext4(options="nobarrier") / "image"),
        "nobarrier",
    ),
    "ext4-journal-in-memory": (lambda disks: logged_in_memory(disks, "ext4"), "journal"),
    "xfs-log-in-memory": (lambda disks: logged_in_memory(disks, "xfs"), "journal"),
    "loop-write-through": (write_through, "write through"),
}


@pytest.mark.parametrize("command", ["read", "write"])
@pytest.mark.parametrize("kind", IN_MEMORY)
def test_a_memory_file_system_runs_under_its_true_name(iolat, disks, kind, command):
    result = iolat.json(command, IN_MEMORY[kind](disks), "--size=1M", "--count=100")
    assert (result["status"], series(result)["count"]) == ("complete", 100)
    assert "in memory" in heading(result) and "O_DIRECT" not in heading(result)


@pytest.mark.parametrize("kind", NOT_DURABLE)
def test_what_cannot_hold_a_log_fails_wal(iolat, disks, kind):
    make, cause = NOT_DURABLE[kind]
    result = iolat.json("wal", make(disks), *QUICK_WAL, status=1)
    assert cause in result["verdict"]["message"]
    assert "not durable" in heading(result) or "in memory" in heading(result)


@pytest.mark.plain_build
def test_commits_that_send_nothing_to_the_device_fail_wal(iolat, disks, tmp_path):
    library = tmp_path / "nosync.so"
    run("cc", "-shared", "-xc", "-", "-o", library, input="int fdatasync(int fd) { return 0; }")
    env = {"LD_PRELOAD": str(library)}
    result = iolat.json("wal", disks.ext4(), *QUICK_WAL, env=env, status=1)
    assert "not-durable" in warning_codes(result)


def test_a_fuse_server_without_fsync_fails_wal(iolat, slowfs):
    slowfs.fail("fsync", errno.ENOSYS)
    assert "at once" in iolat.json("wal", slowfs.path, *QUICK_WAL, status=1)["verdict"]["message"]


@pytest.mark.parametrize("command", ["read", "write"])
def test_a_file_system_that_only_pretends_to_do_direct_io_is_refused(iolat, disks, command):
    folder = disks.ext4(options="data=journal")
    for target in (folder, overlay(disks, folder, folder)):
        message = iolat(command, target, "--size=1M", status=2).stderr
        assert "no direct I/O" in message and "--cache cold" in message


@both_engines
@pytest.mark.parametrize("where", ["ext4", "fuse"])
def test_cold_reads_of_pages_that_stay_cached_fail_the_run(iolat, disks, slowfs, engine, where):
    path = slowfs.file() if where == "fuse" else disks.ext4() / "data"
    if where == "ext4":
        path.write_bytes(os.urandom(MIB))
    with open(path, "rb") as file, mmap.mmap(file.fileno(), MIB // 8, prot=mmap.PROT_READ) as held:
        held.read()
        result = iolat.json("read", path, "--cache=cold", "--count=512", *engine, status=3)
    assert result["status"] == "failed" and "served-from-cache" in warning_codes(result)
    assert "in memory" in heading(result) and "cold cache" not in heading(result)


def test_cold_writes_that_are_never_synced_fail_the_run(iolat, disks):
    result = iolat.json("write", disks.ext4(), "--cache=cold", "--count=500", status=3)
    assert "--sync" in result["warnings"][-1]["message"]


def test_only_the_plain_extents_of_a_partly_compressed_file_are_read(iolat, disks):
    path = disks.filesystem("btrfs", options="compress-force=zlib") / "data"
    path.write_bytes(b"compressible" * MIB + os.urandom(4 * MIB))
    for cache in ("direct", "cold"):
        result = iolat.json("read", path, "--cache", cache, "--count=900")
        assert warning_codes(result) & (FALSE | {"holes-skipped"}) == {"holes-skipped"}
        assert all(op["offset"] >= 12 * MIB - 128 * 1024 for op in result["slowest"])


def test_the_heading_names_what_is_under_a_loop_device(iolat, disks):
    result = iolat.json("read", ext4_over(disks, tmpfs(disks) / "image"), "--count=100")
    assert "over a file on tmpfs" in heading(result)
    assert "over a cached file" in heading(iolat.json("read", disks.loop(), "--count=100"))


def test_a_run_says_so_where_it_can_see_no_device(iolat, slowfs):
    result = iolat.json("wal", slowfs.path, "--size=1M", "--count=5", status=4)
    assert "no device seen" in heading(result) and "No device" in result["verdict"]["message"]


def test_cold_jobs_do_not_evict_each_others_pages(iolat, disks):
    folder = disks.ext4()

    def reads():
        with open(f"/sys/block/{disks.device.name}/stat") as stat:
            return int(stat.read().split()[2]) / 8

    before = reads()
    iolat("read", folder, "--size=1M", "--jobs=32", "--cache=cold", "--count=10000")
    assert reads() - before == pytest.approx(10000, rel=0.02)


LOAD = """
import os, sys
fd = os.open(sys.argv[1], os.O_RDWR | os.O_CREAT)
while True:
    os.pwrite(fd, os.urandom(65536), 0), os.fsync(fd)
    os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_DONTNEED), os.pread(fd, 65536, 0)
"""


@contextmanager
def other_load(folder):
    with subprocess.Popen([sys.executable, "-c", LOAD, folder / "load"]) as load:
        try:
            yield
        finally:
            load.kill()


HONEST_RUNS = [
    "read --count=1",
    "read --engine=io_uring --depth=32 --pattern=sequential --count=3000",
    "read --cache=cold --jobs=3 --warmup=20ms --count=1000",
    "read --cache=cold --pattern=sequential --jobs=2 --warmup=20ms --count=50",
    "read --cache=cold --block-size=100 --rate=2000 --count=100",
    "write --engine=io_uring --depth=32 --pattern=sequential --count=3000",
    "write --engine=io_uring --depth=8 --sync=fdatasync --count=200",
    "mix --jobs=4 --sync=dsync --count=300",
    "mix --cache=cold --sync=osync --count=200",
    "write --cache=warm --block-size=10 --sync=fsync --count=100",
]


@pytest.mark.parametrize("loaded", [False, True], ids=["alone", "beside-load"])
@pytest.mark.parametrize("kind", ["ext4", "xfs", "btrfs", "overlay", "fuse"])
def test_honest_runs_stay_clean(iolat, disks, slowfs, kind, loaded):
    if kind == "overlay":
        folder = overlay(disks, tmpfs(disks), disks.ext4())
    else:
        folder = slowfs.path if kind == "fuse" else disks.filesystem(kind)
    with other_load(folder) if loaded else nullcontext():
        for words in HONEST_RUNS:
            result = iolat.json(*words.split(), folder, "--size=4M")
            assert not warning_codes(result) & FALSE, words


def test_a_file_in_the_lower_layer_of_an_overlay_is_held_against_its_own_disk(iolat, disks):
    lower = disks.ext4()
    folder = overlay(disks, lower, disks.ext4())
    (lower / "lower/data").write_bytes(os.urandom(MIB))
    assert not warning_codes(iolat.json("read", folder / "data", "--count=500")) & FALSE


def test_a_device_that_does_not_count_accuses_nobody(iolat, disks):
    folder = disks.ext4()
    setting = f"/sys/block/{disks.device.name}/queue/iostats"
    disks.cleanup.callback(run, "sh", "-c", f"echo 1 >{setting}")
    run("sh", "-c", f"echo 0 >{setting}")
    assert not warning_codes(iolat.json(folder, "--size=1M", "--count=300")) & FALSE
