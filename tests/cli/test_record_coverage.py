"""A recording knows what it missed, and every output says so."""

import json
import os
import re
import subprocess
import sys

import pytest
from live import Engine, count, program, registry_of, report
from support import IOLAT, has_ended, need, run, terminal, wait_until, warning_codes

THOUSAND = "dd if=/etc/passwd of=/dev/null bs=1 count=1000 status=none"
TEN = THOUSAND.replace("1000", "10")


def advice(result):
    return next(w["message"] for w in result["warnings"] if w["code"] == "partial-coverage")


@pytest.mark.parametrize(
    "unseen",
    [
        f"env -i {THOUSAND}",
        f"ulimit -v 30000; {THOUSAND}",
        f'rm "$IOLAT_REGISTRY"; {THOUSAND}',
        f"{IOLAT} record -- {THOUSAND} 2>/dev/null",
    ],
    ids=["cleared", "no-room", "removed", "nested"],
)
def test_a_child_that_is_not_recorded_is_owned_up_to(record, unseen):
    result, _ = record("sh", "-c", f"{TEN}; {unseen}")
    assert result["coverage"]["read"] < 0.2
    assert advice(result).endswith("sudo iolat trace -- sh ...")


@pytest.mark.parametrize(
    ("way", "direction", "cause"),
    [
        ("raw-calls", "write", "raw system calls"),
        ("mapped-reads", "read", "mapped files"),
        ("mapped-writes", "write", "mapped files"),
    ],
)
def test_ways_round_libc_are_named(record, tmp_path, way, direction, cause):
    (tmp_path / "data").write_bytes(bytes(4 << 20))
    result, _ = record(program("ways"), way, tmp_path / "data")
    assert result["coverage"][direction] < 0.01
    assert cause in advice(result)


@pytest.mark.parametrize("job", [["--rw=write", "--direct=1"], ["--rw=read", "--invalidate=0"]])
def test_io_uring_by_hand_is_named_even_where_no_counter_moves(record, tmp_path, job):
    (tmp_path / "data").write_bytes(bytes(8 << 20))
    fio = [need("fio"), "--name=j", f"--filename={tmp_path}/data", "--ioengine=io_uring"]
    assert "io_uring" in advice(record(*fio, *job)[0])


@pytest.mark.plain_build
def test_so_is_liburing_in_a_short_program(record, data_file):
    options = ["--engine=io_uring", "--cache=warm", "--count=100000"]
    result, _ = record(IOLAT, "read", data_file, *options)
    assert result["coverage"]["read"] < 0.1
    assert "io_uring" in advice(result)


def test_hundreds_of_short_programs_and_pipes_raise_no_alarm(record, file):
    script = f"for i in $(seq 185); do head -c9 {file} | sed s/a/b/ >/dev/null; done"
    result, _ = record("sh", "-c", script, options=["-gprocess"])
    assert count(result, process="head") == 185
    assert not count(result, process="(others)")
    assert not result["warnings"]


@pytest.mark.parametrize(
    "script",
    [
        "for i in $(seq 30); do cat /dev/zero | head -c99999 >/dev/null; yes | head -1; done",
        "for i in $(seq 300); do x=$(echo a & wait); y=$(sleep 0 & echo b); done",
        "for i in $(seq 60); do timeout 0.01 sh -c 'sleep 1 | cat'; done; :",
    ],
    ids=["sigpipe", "restarts", "killed"],
)
def test_nor_do_calls_on_pipes_that_signals_cut_short(record, script):
    result, _ = record("bash", "-c", f"head -c1 /etc/passwd; {script}")
    assert result["coverage"]["write"] == 1
    assert not result["warnings"]


def test_nor_does_what_libc_writes_for_semaphores(record):
    script = "import multiprocessing as m; [m.Lock() for _ in range(50)]"
    assert not record(sys.executable, "-B", "-c", script)[0]["warnings"]


def test_a_few_unseen_commits_are_not_taken_for_noise(record, tmp_path):
    unseen = f"env -i dd if=/dev/zero of={tmp_path}/log count=20 oflag=dsync status=none"
    assert record("sh", "-c", f"{TEN}; {unseen}")[0]["coverage"]["write"] == 0


@pytest.fixture
def partial(iolat, tmp_path):
    """The registry and the --output of a daemon that has done its work unseen, and waits."""
    os.mkfifo(tmp_path / "fifo")
    daemon = f"{TEN}; env -i {THOUSAND}; read a <{tmp_path}/fifo; {TEN}"
    command = ["sh", "-c", f"setsid sh -c '{daemon}' >/dev/null 2>&1 &"]
    registry = registry_of(iolat("record", "-o", "saved.json", *command, cwd=tmp_path))
    try:
        wait_until(lambda: warning_codes(report(iolat, registry)))
        yield registry
    finally:
        if os.path.exists(registry):
            (tmp_path / "fifo").write_text("\n")
            wait_until(lambda: has_ended(tmp_path / "saved.json"))


def test_every_output_of_a_running_one_says_so(iolat, partial, tmp_path):
    assert re.match(
        r".* PARTIAL\n\n! .* saw only \d% of the reads", iolat("report", partial).stdout
    )
    pid = re.search(r"iolat trace --pid (\d+)", advice(report(iolat, partial)))[1]
    assert "fifo" in run("ps", "-ww", "-o", "args", "-p", pid)
    metrics = iolat("report", "-fprometheus", partial).stdout
    assert re.search(r"^iolat_partial_coverage\{.*\} 1$", metrics, re.M)
    assert re.search(r'^iolat_coverage_ratio\{.*io_type="read"\} 0\.0', metrics, re.M)
    assert "warning=partial-coverage" in iolat("top", partial, "-n1", "-i50ms").stdout
    with terminal(tmp_path, f"{IOLAT} top {partial}") as tmux:
        wait_until(lambda: tmux.screen().startswith("PARTIAL") and "iolat trace" in tmux.screen())


def test_the_output_follows_a_daemon_to_its_end(iolat, partial, tmp_path):
    saved = tmp_path / "saved.json"
    assert not has_ended(saved)
    before = count(report(iolat, partial), io_type="read")
    (tmp_path / "fifo").write_text("\n")
    wait_until(lambda: has_ended(saved) and not os.path.exists(partial))
    result = json.loads(saved.read_text())
    assert count(result, io_type="read") >= before + 10
    assert (result["status"], result["registry"]["live"]) == ("complete", False)


def test_coverage_counts_from_a_reset(iolat, partial, tmp_path):
    with terminal(tmp_path, f"{IOLAT} top {partial}") as tmux:
        wait_until(lambda: "PARTIAL" in tmux.screen())
        tmux("send-keys", "r", "y")
        wait_until(lambda: not warning_codes(report(iolat, partial)))


def test_compare_passes_no_partial_recording_even_against_itself(iolat, record, tmp_path):
    whole = "dd if=/etc/passwd of=/dev/null bs=1 count=900 status=none; " * 5
    for script, status in (whole, 0), (whole + f"env -i {THOUSAND}", 4):
        record("sh", "-c", script)
        iolat("compare", *[tmp_path / "result.json"] * 2, "--threshold=p50=10%", status=status)


def test_the_exporter_of_a_dead_registry_says_so_and_stops_looking_fresh(iolat, tmp_path):
    out = tmp_path / "out.prom"

    def alive():
        return out.exists() and re.search(r"^iolat_alive\{.*\} (\d)", out.read_text(), re.M)[1]

    with Engine(tmp_path / "registry") as engine:
        exporter = iolat.start("report", engine.path, "--interval=20ms", "-o", out)
        wait_until(lambda: alive() == "1")
    try:
        assert "nothing records into" in exporter.stderr.readline()
        wait_until(lambda: alive() == "0")
        saved_at = out.stat().st_mtime_ns
        with pytest.raises(subprocess.TimeoutExpired):
            exporter.wait(0.3)
        assert out.stat().st_mtime_ns == saved_at
        with Engine(tmp_path / "registry"):
            wait_until(lambda: alive() == "1")
    finally:
        exporter.kill()
        exporter.communicate()
