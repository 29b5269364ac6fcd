"""Known delays, pacing, stalls and the scheduler. Bounds leave room for a noisy machine."""

import json
import os
import signal
import subprocess
import time
from datetime import datetime

import pytest
from support import both_engines, has_ended, need, series, share_over, wait_until, warning_codes

MS = 10**6
OPS = pytest.mark.parametrize("op", ["read", "write", "fsync"])


def workload(op, data):
    options = {"read": [], "write": ["--overwrite"], "fsync": ["--overwrite", "--sync=fsync"]}
    return ["read" if op == "read" else "write", data, *options[op]]


# The sync engine's loop is tested on a scripted clock, in tests/unit/workload.
uring = pytest.mark.parametrize("engine", [["--engine=io_uring", "--depth=4"]], ids=["io_uring"])


@uring
@OPS
def test_one_percent_of_slow_operations_shows_as_one_percent(iolat, slowfs, engine, op):
    data = slowfs.file()
    slowfs.hump(op, every=100, ms=50)
    found = series(iolat.json(*workload(op, data), *engine[:1], "--count=500"), io_type=op)
    assert 0.01 <= share_over(found, 49 * MS) <= 0.012
    assert found["percentiles_ns"]["90"] < 25 * MS


@uring
def test_a_stall_makes_every_operation_due_during_it_late(iolat, slowfs, engine):
    data = slowfs.file()
    slowfs.stall("read", ms=1000, after=20)
    result = iolat.json("read", data, *engine[:1], "--rate=200", "--count=300")
    response, service = result["series"]
    assert [s["labels"]["measure"] for s in result["series"]] == ["response", "service"]
    assert share_over(service, 100 * MS) * 300 == pytest.approx(1)
    assert 175 <= share_over(response, 100 * MS) * 300 <= 230
    assert "rate-not-kept" not in warning_codes(result)


@pytest.mark.parametrize("slots", ["--engine=io_uring --depth=4", "--jobs=4"])
def test_an_operation_that_finds_an_idle_slot_is_not_late(iolat, slowfs, slots):
    data = slowfs.file()
    slowfs.stall("read", ms=500, after=5)
    result = iolat.json("read", data, *slots.split(), "--rate=200", "--count=150")
    assert share_over(series(result, measure="response"), 200 * MS) * 150 == pytest.approx(1)


def stopped_for(seconds, iolat, data_file, *options):
    """The result of a run that is stopped for a while after its first interval."""
    with iolat.start("read", data_file, "--cache=warm", *options) as run:
        run.stderr.readline()
        run.send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        run.send_signal(signal.SIGCONT)
        return json.loads(run.communicate()[0])


@uring
def test_a_late_pacer_does_not_pass_for_disk_latency(iolat, data_file, engine):
    """The process sleeps nearly all the time, so the stop lands between operations."""
    options = ["--rate=20", "--count=20", "--interval=0.1", "--json"]
    result = stopped_for(0.4, iolat, data_file, *engine, *options)
    response, service = (s["percentiles_ns"]["50"] for s in result["series"])
    assert result["pacing"]["lateness_ns"]["max"] > 300 * MS
    assert response <= service * 1.1


@both_engines
def test_a_pause_is_listed_said_and_blank_in_the_timeline(iolat, data_file, engine):
    options = ["--rate=200", "--duration=2", "--interval=0.25", "--json"]
    result = stopped_for(1, iolat, data_file, *engine, *options)
    pause = max(result["pauses"], key=lambda pause: pause["duration_ns"])
    assert pause["duration_ns"] > 900 * MS and "paused" in warning_codes(result)
    start_ns = datetime.fromisoformat(pause["time"]).timestamp() * 1e9 - result["started_unix_ns"]
    blank = max(series(result)["intervals"], key=lambda interval: interval["elapsed_ns"])
    assert blank["count"] == 0 and blank["elapsed_ns"] > 900 * MS
    assert blank["start_ns"] == pytest.approx(start_ns, abs=50 * MS)
    assert (
        sum(i["count"] for i in series(result)["intervals"] if i["start_ns"] > blank["start_ns"])
        > 200
    )


def test_the_survey_shows_operations_after_a_rest(iolat, slowfs):
    slowfs.doze(after_ms=500, waking_ms=40)
    result = iolat.json(slowfs.path, "--size=1M", "--duration=0.1")
    for io_type in ("read", "commit"):
        assert series(result, io_type=io_type, measure="rested")["min_ns"] >= 40 * MS


def test_completions_are_stamped_promptly_while_pacing(iolat, slowfs):
    slowfs.delay("read", 2)
    result = iolat.json(
        "read", slowfs.file(), "--engine=io_uring", "--depth=4", "--rate=12", "--count=9"
    )
    assert 2 * MS <= series(result, measure="service")["percentiles_ns"]["50"] < 30 * MS


@uring
def test_a_rate_that_the_disk_cannot_keep_is_reported(iolat, slowfs, engine):
    slowfs.delay("read", 20)
    result = iolat.json("read", slowfs.file(), *engine, "--rate=2000", "--duration=0.5")
    assert "rate-not-kept" in warning_codes(result)
    assert result["pacing"]["not_started"] + series(result)["count"] == 1000


@uring
def test_a_stall_that_outlasts_the_run_is_not_omitted(iolat, slowfs, engine):
    data = slowfs.file()
    slowfs.stall("read", ms=1000, after=20)
    result = iolat.json("read", data, *engine[:1], "--rate=200", "--duration=0.6")
    response = series(result, measure="response")
    assert response["count"] == 120
    assert share_over(response, 400 * MS) * 120 >= 99


def test_a_survey_reports_the_pacing_of_its_worst_part(iolat, slowfs):
    slowfs.delay("fsync", 30)
    pacing = iolat.json(slowfs.path, "--size=1M", "--rate=200", "--duration=0.3")["pacing"]
    assert pacing["part"] == "commit" and pacing["not_started"] > 30


def test_a_low_rate_prints_a_line_an_interval_until_interrupted(iolat, data_file):
    with iolat.start("read", data_file, "--rate=1", "--duration=forever") as run:
        lines = [run.stdout.readline() for _ in range(2)]
        run.send_signal(signal.SIGINT)
        assert "measure=service" in run.communicate()[0]
    assert all("read · 1 op ·" in line for line in lines)


def test_intervals_are_bounded_and_add_up_to_the_total(iolat, data_file):
    result = iolat.json("read", data_file, "--jobs=2", "--interval=10ms", "--duration=3")
    reads = series(result)
    intervals = reads["intervals"]
    assert 0 < len(intervals) <= 240
    for key in ("count", "sum_ns"):
        assert sum(interval[key] for interval in intervals) == reads[key]
    for before, after in zip(intervals, intervals[1:], strict=False):
        assert before["start_ns"] + before["elapsed_ns"] == after["start_ns"]


@both_engines
@OPS
def test_a_stall_in_the_first_operation_of_any_kind_tops_the_slowest(iolat, slowfs, engine, op):
    data = slowfs.file()
    slowfs.stall(op, ms=300)
    started = time.time()
    result = iolat.json(
        *workload(op, data), *engine[:1], "--count=50", "--stall=0.2", "--pattern=sequential"
    )
    slowest = result["slowest"][0]
    assert (slowest["io_type"], slowest["offset"], slowest["size"]) == (op, 0, 4096)
    assert started <= datetime.fromisoformat(slowest["time"]).timestamp() <= time.time() - 0.3
    assert (
        slowest["latency_ns"]
        >= 300 * MS
        > 2 * (slowest["cpu_wait_ns"] + slowest.get("paused_ns", 0))
    )
    assert warning_codes(result) & {"stall", "scheduler-tail"} == {"stall"}


def interrupt_stuck_run(run, saved):
    """Returns the alert, and the result that is saved while the operation is still stuck."""
    alert = run.stderr.readline()
    run.send_signal(signal.SIGINT)
    wait_until(lambda: has_ended(saved))
    return alert, json.loads(saved.read_text())


@both_engines
@OPS
def test_a_stuck_operation_is_reported_live_and_ctrl_c_still_saves(
    iolat, slowfs, tmp_path, engine, op
):
    data = slowfs.file()
    slowfs.stall(op, after=10)
    saved = tmp_path / "result"
    with iolat.start(*workload(op, data), *engine[:1], "--stall=0.2", "-o", saved) as run:
        try:
            alert, result = interrupt_stuck_run(run, saved)
        finally:
            slowfs.release()
        assert "unfinished operations" in run.communicate()[0]
    assert alert.startswith(f"iolat: {op}") and "stuck for" in alert
    assert run.returncode == -signal.SIGINT
    assert series(result, io_type=op)["count"] == 10
    assert [entry["io_type"] for entry in result["unfinished"]] == [op]


def test_ctrl_c_saves_a_result_while_preparing_is_stuck(iolat, slowfs, tmp_path):
    saved = tmp_path / "result"
    slowfs.stall("write")
    with iolat.start("read", slowfs.path, "--stall=0.2", "-o", saved) as run:
        try:
            result = interrupt_stuck_run(run, saved)[1]
        finally:
            slowfs.release()
    assert result["unfinished"][0]["io_type"] == "write" and series(result)["count"] == 0


@both_engines
def test_a_frozen_file_system_is_reported_and_leaves_nothing(iolat, disks, tmp_path, engine):
    saved = tmp_path / "result"
    options = ["--size=1M", "--duration=1h", "--interval=50ms", "--stall=0.2", "-o", saved]
    folder = disks.ext4()
    with iolat.start("write", folder, *engine, *options) as run:
        wait_until(lambda: "p50" in run.stdout.readline())
        subprocess.run([need("fsfreeze"), "--freeze", folder], check=True)
        try:
            alert, result = interrupt_stuck_run(run, saved)
        finally:
            subprocess.run([need("fsfreeze"), "--unfreeze", folder], check=True)
    assert "stuck for" in alert and result["unfinished"][0]["io_type"] == "write"
    assert series(result)["count"] > 0
    assert os.listdir(folder) == ["lost+found"]


@both_engines
def test_a_stopped_process_is_not_a_slow_disk(iolat, slowfs, engine):
    slowfs.delay("read", 2)
    with iolat.start(
        "read", slowfs.file(), *engine, "--count=1000", "--stall=0.5", "--json"
    ) as run:
        wait_until(lambda: slowfs.count("read") > 10)
        run.send_signal(signal.SIGSTOP)
        time.sleep(0.8)
        run.send_signal(signal.SIGCONT)
        out, alerts = run.communicate()
    result = json.loads(out)
    assert result["slowest"][0]["paused_ns"] > 700 * MS
    assert warning_codes(result) & {"stall", "scheduler-tail"} == {"scheduler-tail"}
    assert alerts == ""


@pytest.fixture
def beside_a_hog():
    """A wrapper that runs a command on one CPU with a busy loop."""
    pin = [need("taskset"), "-c", str(min(os.sched_getaffinity(0)))]
    with subprocess.Popen([*pin, "sh", "-c", "while :; do :; done"]) as hog:
        yield [*pin, "nice"]
        hog.kill()


def test_a_cpu_hog_is_not_a_slow_disk(iolat, data_file, beside_a_hog):
    result = iolat.json("read", data_file, "--cache=warm", "--duration=0.5", wrap=beside_a_hog)
    slowest = result["slowest"][0]
    assert slowest["cpu_wait_ns"] > slowest["latency_ns"] / 2
    assert "scheduler-tail" in warning_codes(result)


def test_a_backlog_beside_a_hog_is_not_blamed_on_the_scheduler(iolat, slowfs, beside_a_hog):
    slowfs.delay("read", 1)
    result = iolat.json("read", slowfs.file(), "--rate=5000", "--duration=1", wrap=beside_a_hog)
    assert series(result, measure="response")["max_ns"] > 100 * MS
    assert warning_codes(result) & {"rate-not-kept", "scheduler-tail"} == {"rate-not-kept"}


@uring
def test_a_real_stall_beside_a_hog_is_still_the_disks(iolat, slowfs, beside_a_hog, engine):
    data = slowfs.file()
    slowfs.stall("read", ms=2500, after=50)
    result = iolat.json("read", data, *engine, "--duration=2.6", wrap=beside_a_hog)
    assert warning_codes(result) & {"stall", "scheduler-tail"} == {"stall"}
