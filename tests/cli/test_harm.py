"""Nothing is destroyed, left behind or lost, whatever goes wrong."""

import errno
import json
import os
import re
import signal
import subprocess

import pytest
from devices import without_io_uring
from support import IOLAT, both_engines, has_ended, need, series, traced, wait_until, warning_codes


def test_a_device_is_written_only_with_overwrite(iolat, disks):
    device = disks.loop(megabytes=1)
    before = device.read_bytes()
    iolat("write", device, status=2)
    iolat(device, "--count=10")
    assert device.read_bytes() == before
    iolat("write", device, "--overwrite", "--count=10")
    assert device.read_bytes() != before


def test_a_mounted_or_claimed_device_is_refused_even_with_overwrite(iolat, disks):
    disks.ext4()
    assert "in use" in iolat("write", disks.device, "--overwrite", status=2).stderr
    assert "in use" in iolat("write", disks.image, "--overwrite", status=2).stderr
    iolat("read", disks.device, "--count=10")
    claimed = disks.loop(megabytes=1)
    with open(os.open(claimed, os.O_RDONLY | os.O_EXCL)):
        assert "in use" in iolat("mix", claimed, "--overwrite", status=2).stderr


def test_a_temporary_file_has_no_name_even_after_a_kill(iolat, tmp_path):
    with iolat.start("write", tmp_path, "--size=1M", "--interval=20ms", "--duration=1h") as run:
        assert "write" in run.stdout.readline()
        assert os.listdir(tmp_path) == []
        run.kill()
    assert os.listdir(tmp_path) == []


def janitor_of(run):
    with open(f"/proc/{run.pid}/task/{run.pid}/children") as children:
        return int(children.read())


def start_syncing(iolat, folder):
    options = ["--size=1M", "--interval=20ms", "--duration=1h", "--sync=fsync"]
    return iolat.start("write", folder, *options, start_new_session=True)


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_syncs_are_timed_on_a_named_file_that_a_kill_still_removes(iolat, tmp_path, kill):
    with start_syncing(iolat, tmp_path) as run:
        assert "commit" in run.stdout.readline()
        [name] = os.listdir(tmp_path)
        assert (tmp_path / name).stat().st_size == 1 << 20
        kill(run.pid, signal.SIGKILL)
        run.communicate()
    assert os.listdir(tmp_path) == []


def test_the_next_run_removes_a_file_whose_janitor_was_killed_but_no_live_one(iolat, tmp_path):
    with start_syncing(iolat, tmp_path) as run:
        run.stdout.readline()
        names = os.listdir(tmp_path)
        iolat(tmp_path, "--size=1M", "--count=5")
        assert os.listdir(tmp_path) == names
        os.kill(janitor_of(run), signal.SIGKILL)
        run.kill()
        run.communicate()
    assert os.listdir(tmp_path) == names
    iolat(tmp_path, "--size=1M", "--count=5")
    assert os.listdir(tmp_path) == []


@pytest.mark.plain_build
def test_a_saved_file_and_then_its_name_are_synced(data_file, tmp_path):
    calls = traced(tmp_path, "read", data_file, "--count=1", "-o", tmp_path / "saved")
    before, after = calls.split("rename(")
    directory = re.search(r"O_DIRECTORY.*= (\d+)", after)[1]
    assert "fsync(" in before and f"fsync({directory})" in after


@pytest.mark.parametrize("words", ["read {} --duration=1h", "record -- sleep 3600"])
def test_ctrl_c_ends_a_shell_loop(slowfs, tmp_path, words):
    loop = f"for i in 1 2; do echo $i; {IOLAT} {words.format(slowfs.file())}; done"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    # The tests themselves may have been started with SIGINT ignored.
    bash = ["env", "--default-signal=INT", need("bash")]
    with subprocess.Popen([*bash, "-c", loop], start_new_session=True, **pipes) as shell:
        try:
            sleeping = ["pgrep", "-s", str(shell.pid), "-x", "sleep"]
            wait_until(lambda: slowfs.count("read") or subprocess.call(sleeping) == 0)
            os.killpg(shell.pid, signal.SIGINT)
            assert shell.wait(30) == -signal.SIGINT
        finally:
            if shell.returncode is None:
                os.killpg(shell.pid, signal.SIGKILL)


def test_free_space_is_checked_first(iolat, slowfs):
    slowfs.set_free_space(1 << 20)
    assert "free space" in iolat("write", slowfs.path, "--size=2M", status=2).stderr
    assert slowfs.count("write") == 0
    assert os.listdir(slowfs.path) == []


@both_engines
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_prints_and_saves_the_partial_result(iolat, slowfs, tmp_path, engine, number):
    saved = tmp_path / "result"
    with iolat.start("read", slowfs.file(), *engine, "--duration=1h", "--json", "-o", saved) as run:
        wait_until(lambda: slowfs.count("read") > 100)
        run.send_signal(number)
        result = json.loads(run.communicate()[0])
    assert run.returncode == -number
    assert result == json.loads(saved.read_text())
    assert result["status"] == "interrupted"
    assert series(result)["count"] == slowfs.count("read")


@both_engines
@pytest.mark.parametrize(
    ("command", "op", "error"),
    [("read", "read", errno.EIO), ("write", "write", errno.ENOSPC), ("write", "fsync", errno.EIO)],
)
def test_errors_are_counted_by_errno_and_kept_out(iolat, slowfs, engine, command, op, error):
    data = slowfs.file()
    slowfs.fail(op, error, after=50, every=5)
    options = ["--overwrite", "--sync=fdatasync"] if command == "write" else []
    result = iolat.json(command, data, *engine, *options, "--count=150", status=3)
    failing = series(result, io_type=op)
    assert result["status"] == "failed"
    assert (failing["count"], failing["errors"]) == (130, 20)
    assert failing["errors_by_errno"] == {errno.errorcode[error]: 20}
    assert result["series"][-1]["errors"] == 20


@both_engines
def test_a_file_truncated_mid_run_ends_it_with_the_statistics_so_far(iolat, tmp_path, engine):
    path = tmp_path / "data"
    path.write_bytes(os.urandom(1 << 20))
    with iolat.start("read", path, *engine, "--duration=1h", "--interval=20ms", "--json") as run:
        wait_until(lambda: "p50" in run.stderr.readline())
        os.truncate(path, 0)
        reads = series(json.loads(run.communicate()[0]))
    assert run.returncode == 3
    assert reads["count"] > 0 and list(reads["errors_by_errno"]) == ["ENODATA"]


def test_a_disk_that_fills_while_preparing_gives_a_failed_result(iolat, slowfs):
    slowfs.fail("write", errno.ENOSPC, after=1)
    result = iolat.json("read", slowfs.path, "--size=4M", status=3)
    assert result["status"] == "failed" and series(result)["count"] == 0
    assert "No space left" in result["warnings"][0]["message"]
    assert os.listdir(slowfs.path) == []


def test_a_full_file_system_gets_its_space_back_and_the_result(iolat, disks):
    """With its blocks moved past the working set, each write to the file needs a new page."""
    folder = disks.mount("-t", "tmpfs", "-o", "size=2M", "none")
    saved = folder / "result"
    options = ["--size=1M", "--duration=1h", "--interval=20ms", "--output", saved]
    with iolat.start("write", folder, *options) as run:
        wait_until(lambda: "p50" in run.stdout.readline())
        run.send_signal(signal.SIGSTOP)
        fds = f"/proc/{run.pid}/fd"
        link = next(
            f"{fds}/{n}" for n in os.listdir(fds) if str(folder) in os.readlink(f"{fds}/{n}")
        )
        with open(link, "r+b") as file:
            file.truncate(0)
            os.posix_fallocate(file.fileno(), 8 << 20, (2 << 20) - 8192)
        run.send_signal(signal.SIGCONT)
        run.communicate()
    writes = series(json.loads(saved.read_text()))
    assert run.returncode == 3
    assert writes["count"] > 0 and list(writes["errors_by_errno"]) == ["ENOSPC"]
    assert os.listdir(folder) == ["result"]


@both_engines
@pytest.mark.parametrize("op", ["read", "write"])
def test_short_transfers_are_finished_or_counted_as_errors(iolat, slowfs, engine, op):
    data = slowfs.file()
    slowfs.shorten(op, every=2)
    before = slowfs.count(op)
    done = series(iolat.json(op, data, *engine, "--overwrite", "--count=100", status=None))
    assert done["count"] + done["errors"] == 100 and done["bytes"] == done["count"] * 4096
    # FUSE itself turns a short asynchronous write into EIO.
    assert done["errors"] == 50 or slowfs.count(op) - before > 150
    assert done["errors"] == 0 or (op, engine[0]) == ("write", "--engine=io_uring")


def test_a_failed_save_leaves_the_old_file_whole(iolat, data_file, tmp_path):
    saved = tmp_path / "result"
    saved.write_text("old")
    limit = [need("prlimit"), "--fsize=100"]
    done = iolat("read", data_file, "--count=9", "--output", saved, wrap=limit, status=3)
    assert "9 ops" in done.stdout and "cannot save" in done.stderr
    assert saved.read_text() == "old" and os.listdir(tmp_path) == ["result"]


def test_a_closed_pipe_does_not_lose_the_saved_result(iolat, data_file, tmp_path):
    with iolat.start("read", data_file, "--duration=0.1", "-o", tmp_path / "result") as run:
        run.stdout.close()
    assert json.loads((tmp_path / "result").read_text())["status"] == "complete"


@pytest.mark.parametrize(
    ("error", "cause"),
    [(errno.EPERM, "seccomp"), (errno.ENOSYS, "kernel lacks"), (errno.ENOMEM, "RLIMIT_MEMLOCK")],
)
def test_blocked_io_uring_is_an_error_by_name_and_a_skip_in_the_survey(
    iolat, data_file, error, cause
):
    wrap = without_io_uring(error)
    assert cause in iolat("read", data_file, "--engine=io_uring", wrap=wrap, status=3).stderr
    result = iolat.json(data_file, "--count=10", wrap=wrap)
    assert [s["labels"]["part"] for s in result["series"]] == ["pread"]
    assert "io_uring-skipped" in warning_codes(result)


def test_an_ordinary_user_with_little_locked_memory_can_survey(as_nobody):
    iolat, folder = as_nobody
    result = iolat.json(
        folder, "--size=1M", "--count=100", wrap=[need("prlimit"), "--memlock=65536"]
    )
    assert [s["count"] for s in result["series"]] == [100] * 5


def test_an_ordinary_user_is_refused_what_is_not_theirs(as_nobody):
    iolat, folder = as_nobody
    data = folder / "data"
    data.write_bytes(os.urandom(65536))
    data.chmod(0o644)
    result = iolat.json("read", data, "--cache=cold", "--count=100")
    assert not warning_codes(result) & {"eviction-failed", "served-from-cache"}
    data.chmod(0o600)
    folder.chmod(0o755)
    for target in (data, folder):
        assert "Permission denied" in iolat("read", target, status=2).stderr


@pytest.mark.plain_build
@pytest.mark.parametrize("hidden", ["/sys", "/proc"])
def test_the_survey_runs_without_sysfs_or_proc(iolat, disks, tmp_path, hidden):
    hide = [
        need("unshare"),
        "--mount",
        "sh",
        "-c",
        f'mount -t tmpfs none {hidden} && exec "$@"',
        "-",
    ]
    result = iolat.json(tmp_path, "--size=1M", "--count=100", wrap=hide)
    assert [s["count"] for s in result["series"]] == [100] * 5
    assert "served-from-cache" not in warning_codes(result)


def test_a_closed_standard_output_is_not_replaced_by_the_target(iolat, tmp_path):
    path = tmp_path / "data"
    path.write_bytes(os.urandom(65536))
    closed = ["sh", "-c", 'exec "$@" >&-', "-"]
    iolat("write", path, "--overwrite", "--cache=warm", "--count=1", wrap=closed, status=3)
    assert path.stat().st_size == 65536


def test_an_endless_run_ends_and_saves_when_its_reader_has_gone(iolat, data_file, tmp_path):
    saved = tmp_path / "result"
    with iolat.start(
        "read", data_file, "--duration=forever", "--interval=20ms", "-o", saved
    ) as run:
        run.stdout.readline()
        run.stdout.close()
    assert run.returncode == -signal.SIGPIPE
    assert json.loads(saved.read_text())["status"] == "interrupted"


def test_a_full_pipe_does_not_stop_an_interrupt_from_saving(iolat, slowfs, tmp_path):
    saved = tmp_path / "result"
    reader, writer = os.pipe()
    os.write(writer, bytes(65536))
    options = ["--rate=200", "--duration=forever", "--interval=10ms", "-o", saved]
    with iolat.start("read", slowfs.file(), *options, stdout=writer) as run:
        wait_until(lambda: slowfs.count("read") > 20)
        run.terminate()
        try:
            wait_until(lambda: has_ended(saved))
        finally:
            os.close(reader)
            os.close(writer)
    assert series(json.loads(saved.read_text()))["count"] > 20
