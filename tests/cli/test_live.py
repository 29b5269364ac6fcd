"""What every source gets from the one live path: --output, timelines, lines, alerts and top."""

import json
import os
import re
import signal
import subprocess
import time
from itertools import accumulate

import pytest
from live import Engine, count
from results import make_series, save
from support import IOLAT, series, terminal, wait_until


def saved(path):
    return path.exists() and json.loads(path.read_text())


def assert_adds_up(found):
    assert sum(interval["count"] for interval in found["intervals"]) == found["count"] > 0
    ends = [each["start_ns"] + each["elapsed_ns"] for each in found["intervals"]]
    assert ends[:-1] == [each["start_ns"] for each in found["intervals"][1:]]


def test_a_killed_run_leaves_what_it_had_measured(iolat, data_file, tmp_path):
    file = tmp_path / "result.json"
    endless = ("--duration=forever", "--interval=1h", "--rate=100")
    with iolat.start("read", data_file, *endless, "--output", file) as run:
        first = wait_until(lambda: saved(file))
        wait_until(lambda: series(saved(file))["count"] > series(first)["count"])
        run.kill()
    result = iolat.json("report", file)
    assert result["status"] == "running"
    assert_adds_up(series(result))
    assert "status: running" in iolat("report", file).stdout


def test_a_killed_recording_leaves_what_it_had_seen(iolat, tmp_path):
    file = tmp_path / "result.json"
    write = f"dd if=/dev/zero of={tmp_path}/data count=50 status=none; cat"
    with iolat.start("record", "--output", file, "sh", "-c", write, stdin=subprocess.PIPE) as run:
        wait_until(lambda: saved(file) and count(saved(file), io_type="write") == 50)
        run.kill()
    assert saved(file)["status"] == "running"


def test_a_recording_has_a_timeline_and_lines(iolat, tmp_path):
    burst = f"dd if=/dev/zero of={tmp_path}/data count=50 status=none"
    file = tmp_path / "result.json"
    run = iolat("record", "--interval=100ms", "-o", file, "sh", "-c", f"{burst}; sleep 1; {burst}")
    writes = series(saved(file), io_type="write")
    assert_adds_up(writes)
    counts = [interval["count"] for interval in writes["intervals"]]
    assert list(accumulate(counts)).count(50) >= 2
    assert sum(counts) == 100
    assert sum(map(int, re.findall(r"^\S+Z write · \S+ · (\d+) ops?", run.stderr, re.M))) == 100


def test_a_recorded_call_that_is_stuck_is_reported(iolat, slowfs):
    data = slowfs.file()
    slowfs.stall("read")
    with iolat.start("record", "--stall=200ms", "dd", f"if={data}", "of=/dev/null") as run:
        try:
            said = run.stderr.readline()
            while "stuck" not in said:
                said += run.stderr.readline()
            assert re.match(rf"iolat: read .*of {data} in dd\[\d+\] stuck", " ".join(said.split()))
        finally:
            slowfs.release()
        run.communicate()


def test_a_hung_disk_under_the_output_delays_no_operation(iolat, data_file, slowfs):
    slowfs.stall("write")
    options = ("--duration=forever", "--rate=50", "--interval=200ms")
    with iolat.start("read", data_file, *options, "--output", slowfs.path / "out.json") as run:
        try:
            slowfs.wait_until_stalled()
            after = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() + 2))
            line = next(line for line in run.stdout if line > after)
            assert int(re.search(r"(\d+) op", line)[1]) > 0
            run.send_signal(signal.SIGINT)
            assert any("latency" in line for line in run.stdout)
        finally:
            slowfs.release()
        run.communicate()


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.HTML", "<!"),
        ("a.prom", "# HELP"),
        ("a.csv", "backend_type,"),
        ("a.txt", "- Latency of read"),
        ("a.out", "{"),
    ],
)
def test_the_name_of_the_output_picks_its_format(iolat, data_file, tmp_path, name, start):
    dd = ("dd", f"if={data_file}", "of=/dev/null", "count=1", "status=none")
    for command, *rest in ("read", data_file, "--count=3"), ("record", *dd):
        iolat(command, "--output", tmp_path / name, *rest)
        text = (tmp_path / name).read_text()
        assert text.startswith("dd · " if (command, name) == ("record", "a.txt") else start)
        (tmp_path / name).unlink()


def test_no_output_replaces_a_registry(iolat, data_file, tmp_path):
    with Engine(tmp_path / "registry") as engine:
        for command in ("read", data_file), ("clock",), ("record", "true"):
            run = iolat(command[0], "--output", engine.path, *command[1:], status=2)
            assert "it is a registry" in run.stderr


def test_top_shows_a_workload_and_q_ends_it_with_its_result(data_file, tmp_path):
    command = f"LC_ALL=C.UTF-8 {IOLAT} read {data_file} --top --duration=1h; echo status $?"
    with terminal(tmp_path, command) as tmux:
        wait_until(lambda: re.search(r">read +[1-9].*q quit", tmux.screen(), re.S))
        tmux("send-keys", "q")
        wait_until(lambda: re.search(r"status: interrupted\s+status 0", tmux.screen()))


def test_the_lines_of_top_add_up_to_the_workload(iolat, data_file):
    run = iolat("read", data_file, "--top", "--interval=50ms", "--count=40", "--rate=200")
    assert sum(map(int, re.findall(r"measure=service ops=(\d+)", run.stdout))) == 40


def test_top_watches_the_output_of_a_run(iolat, data_file, tmp_path):
    file = tmp_path / "result.json"
    options = ("--duration=forever", "--rate=100", "--output", file)
    with iolat.start("read", data_file, *options, stdout=subprocess.DEVNULL) as run:
        wait_until(file.exists)
        before = series(saved(file))["count"]
        with iolat.start("top", file, "--interval=50ms", "--filter=measure=response") as top:
            lines = top.stdout.readline()
            run.send_signal(signal.SIGINT)
            lines += top.communicate()[0]
    seen = sum(map(int, re.findall(r"ops=(\d+)", lines)))
    assert seen == series(saved(file))["count"] - before
    assert "iolat report" in iolat("top", file, status=2).stderr


def test_top_does_not_wait_for_a_run_that_was_killed(iolat, tmp_path):
    file = save(tmp_path / "result.json", make_series([1]), status="running")
    os.utime(file, (0, 0))
    assert "its run has ended" in iolat("top", file, status=2).stderr
