"""iolat trace: why an operation was slow. test_guest_trace.py plants the other causes."""

import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import need, run, series, wait_until
from tracing import assert_waits_add_up, calls, need_tracing, obedient, share, tracing


@pytest.fixture(autouse=True, scope="module")
def _can_trace():
    need_tracing()


@contextmanager
def frozen(folder):
    run("fsfreeze", "--freeze", folder)
    try:
        yield
    finally:
        run("fsfreeze", "--unfreeze", folder)


def wait_until_asleep(pid):
    wait_until(lambda: Path(f"/proc/{pid}/stat").read_text().split()[2] == "D")


def slowest(trace, cause):
    assert_waits_add_up(trace.result)
    operation = trace.result["slowest"][0]
    assert share(operation, cause) > 0.8, operation
    return operation


@pytest.fixture
def stacked(disks):
    """A file system whose device stalls while the one that holds its image is frozen."""
    disks.lower = disks.ext4(200)
    (disks.lower / "image").touch()
    os.truncate(disks.lower / "image", 100 << 20)
    device = disks.attach(disks.lower / "image")
    run("mkfs.ext4", "-qF", "-E", "lazy_itable_init=0,lazy_journal_init=0", device)
    disks.upper = disks.mount(device)
    (disks.upper / "a").write_bytes(bytes(1 << 16))
    run("sync", "--file-system", disks.upper)
    return disks


def test_a_freeze_shows_while_it_lasts_and_afterwards(disks):
    folder = disks.ext4()
    with obedient() as program, tracing("--pid", program.pid, "--stall=200ms") as trace:
        program(f"a = os.open('{folder}/a', os.O_WRONLY | os.O_CREAT)")
        with frozen(folder):
            program.begin("os.pwrite(a, bytes(100), 4096)")
            alert = trace.process.stderr.readline()
        program.wait()
    assert f"{folder}/a" in alert and "frozen" in alert
    found = slowest(trace, "frozen")
    assert (found["path"], found["offset"], found["size"]) == (f"{folder}/a", 4096, 100)
    assert (found["pid"], found["process"]) == (program.pid, "python3")
    assert series(trace.result, layer="call")["waits_ns"]["frozen"] == found["waits_ns"]["frozen"]
    assert "frozen" in trace.result["findings"][0]["message"]


def test_what_began_before_the_trace_has_no_start_and_is_not_counted(disks):
    folder = disks.ext4()
    with obedient() as program:
        program(f"a = os.open('{folder}/a', os.O_WRONLY | os.O_CREAT)")
        with frozen(folder):
            program.begin("os.write(a, b'x')")
            wait_until_asleep(program.pid)
            with tracing("--pid", program.pid, "--stall=100ms") as stuck:
                assert "stuck for over" in stuck.process.stderr.readline()
        program.wait()
    (found,) = stuck.result["unfinished"]
    assert found["began_before"] and "time" not in found and share(found, "frozen") == 1
    assert not calls(stuck.result)


@pytest.mark.parametrize(
    ("cause", "flags", "call"),
    [
        ("device", "os.O_DIRECT", "os.pwrite(a, mmap.mmap(-1, 4096), 0)"),
        ("journal", "0", "os.fchmod(a, 0o600); os.fsync(a)"),
    ],
)
def test_a_stalled_device_or_the_journal_on_it(stacked, cause, flags, call):
    with obedient() as program, tracing("--pid", program.pid, "--stall=300ms") as trace:
        program(f"a = os.open('{stacked.upper}/a', os.O_WRONLY | {flags})")
        with frozen(stacked.lower):
            program.begin(call)
            trace.process.stderr.readline()
        program.wait()
    assert slowest(trace, cause)["kernel_function"]


def test_another_writer_of_the_same_file(stacked):
    with obedient() as program, obedient() as other:
        program(f"a = os.open('{stacked.upper}/a', os.O_WRONLY)")
        other(f"a = os.open('{stacked.upper}/a', os.O_WRONLY | os.O_DIRECT)")
        with tracing("--pid", program.pid, "--stall=300ms") as trace:
            with frozen(stacked.lower):
                other.begin("os.pwrite(a, mmap.mmap(-1, 4096), 0)")
                wait_until_asleep(other.pid)
                program.begin("os.pwrite(a, b'x', 8192)")
                trace.process.stderr.readline()
                time.sleep(0.3)
            program.wait()
    slowest(trace, "lock")


@pytest.mark.parametrize("call", ["os.read(a, 1)", "mmap.mmap(a, 0, prot=mmap.PROT_READ)[0]"])
def test_a_fuse_server(slowfs, call):
    with obedient() as program:
        program(f"a = os.open('{slowfs.file()}', os.O_RDONLY)")
        slowfs.stall("read")
        with tracing("--pid", program.pid, "--stall=200ms") as trace:
            try:
                program.begin(call)
                assert "server" in trace.process.stderr.readline()
            finally:
                slowfs.release()
            program.wait()
    slowest(trace, "server")


def test_a_stuck_io_uring_read_is_shown_and_given_no_cause(iolat, slowfs):
    data = slowfs.file()
    slowfs.stall("read", after=5)
    read = [
        iolat.path,
        "read",
        data,
        "--engine=io_uring",
        "--count=10",
        "--stall=1h",
        "-o/dev/null",
    ]
    with iolat.start("trace", "--stall=200ms", "--", *read) as trace:
        try:
            trace.stderr.readline()
            alert = trace.stderr.readline()
        finally:
            slowfs.release()
        trace.communicate()
    assert f"of {data}" in alert and "not known" in alert


def test_a_busy_cpu(tmp_path):
    pin = [need("taskset"), "-c", min(os.sched_getaffinity(0))]
    (tmp_path / "a").write_bytes(bytes(32 << 20))
    with obedient([*pin, "nice", "-n19"]) as program, tracing("--pid", program.pid) as trace:
        program(f"a = os.open('{tmp_path}/a', os.O_RDONLY)")
        with subprocess.Popen([*map(str, pin), "sh", "-c", "while :; do :; done"]) as hog:
            try:
                program("os.pread(a, 32 << 20, 0)")
            finally:
                hog.kill()
    slowest(trace, "run_queue")


def test_a_store_to_a_mapped_file_that_stalls(disks):
    folder = disks.ext4()
    (folder / "a").write_bytes(bytes(4096))
    with obedient() as program, tracing("--pid", program.pid, "--stall=200ms") as trace:
        program(f"m = mmap.mmap(os.open('{folder}/a', os.O_RDWR), 0); m[0]")
        with frozen(folder):
            program.begin("m[0] = 1")
            trace.process.stderr.readline()
        program.wait()
    assert slowest(trace, "frozen")["io_type"] == "fault"


def test_a_wait_for_a_pipe_is_not_storages(tmp_path):
    with obedient() as program, tracing("--pid", program.pid) as trace:
        program(f"a = os.open('{tmp_path}/a', os.O_WRONLY | os.O_CREAT); r, w = os.pipe()")
        program("import threading; threading.Timer(1, os.write, (w, b'x')).start()")
        program("os.splice(r, a, 1)")
    assert series(trace.result, io_type="copy")["sum_ns"] < 5e8
    assert_waits_add_up(trace.result)


def test_a_limit_on_dirty_pages(stacked):
    device = os.stat(stacked.upper).st_dev
    settings = Path(f"/sys/class/bdi/{os.major(device)}:{os.minor(device)}")
    if not (settings / "max_bytes").exists():
        pytest.skip("a device has its own limit in bytes from Linux 6.2")
    with obedient() as program, tracing("--pid", program.pid, "--stall=300ms") as trace:
        program(f"a = os.open('{stacked.upper}/a', os.O_WRONLY); block = bytes(32 << 20)")
        try:
            (settings / "strict_limit").write_text("1")
            (settings / "max_bytes").write_text(str(2 << 20))
            with frozen(stacked.lower):
                program.begin("os.pwrite(a, block, 0)")
                trace.process.stderr.readline()
                trace.process.stderr.readline()
        finally:
            (settings / "max_ratio").write_text("100")
            (settings / "strict_limit").write_text("0")
        program.wait()
    slowest(trace, "throttle")
