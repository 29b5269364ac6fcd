"""Metrics that are kept up to date: they only grow, are bounded, and tell when they are dead."""

import errno
import json
import os
import time
from contextlib import contextmanager

import pytest
from live import Engine
from results import SECOND, make_series, save
from support import series, wait_until
from units import Metrics

WAL = ("-", "wal", "normal", "fsync")


@contextmanager
def exporting(iolat, source, *options):
    """Yields until(condition), which waits for such metrics, and checks that none has fallen."""
    output = source.with_suffix(".prom")
    last = Metrics("")

    def look(condition):
        nonlocal last
        earlier, last = last, Metrics.of(output)
        assert not last.fallen_since(earlier)
        return condition(last) and last

    with iolat.start(
        "report", source, "--interval=20ms", "-o", output, *options, stderr=None
    ) as process:
        try:
            yield lambda condition: wait_until(lambda: look(condition))
        finally:
            process.terminate()
    assert Metrics.of(output).values("alive") == [0]


def test_totals_go_on_through_restarts_and_miss_nothing_just_before_one(iolat, tmp_path):
    path = tmp_path / "registry"
    with Engine(path) as first, exporting(iolat, path) as until:
        first("lose")
        first("record", *WAL, 2 * SECOND, 7)
        until(lambda now: now.count() == 7)
        path.unlink()
        until(lambda now: now.values("alive") == [0])
        first("record", *WAL, 1000, 5)
        with Engine(path) as second:
            second("lose")
            second("record", *WAL, 1000, 3)
            now = until(lambda now: now.count() == 15 and now.values("alive") == [1])
        assert (now.values("lost_total"), now.values("stalls_total")) == ([2], [7])


def test_the_time_of_the_last_count_moves_only_with_a_count(iolat, tmp_path):
    def stamp(metrics, name):
        return sum(metrics.values(f"{name}_timestamp_seconds"))

    with Engine(tmp_path / "registry") as engine:
        engine("record", *WAL, 1000, 1)
        began = time.time()
        with exporting(iolat, engine.path) as until:
            first = until(lambda now: now.count())
            idle = until(lambda now: stamp(now, "updated") > stamp(first, "updated"))
            assert 0 < stamp(idle, "last_counted") == stamp(first, "last_counted") < began
            engine("record", *WAL, 1000, 1)
            assert stamp(until(lambda now: now.count() == 2), "last_counted") > began


def test_series_are_bounded_however_many_processes_come_and_go(iolat, tmp_path):
    with Engine(tmp_path / "registry") as engine, exporting(iolat, engine.path, "-gpid") as until:
        for total in range(10, 161, 10):
            for _ in range(10):
                engine("child", *WAL, 1000, 1)
            now = until(lambda now, total=total: now.count() == total)
        assert len(now.values("latency_seconds_count")) == 101
        assert now.count(pid="(others)") >= 60


def test_the_saved_result_of_a_run_that_was_killed_is_not_alive(iolat, tmp_path):
    path = save(tmp_path / "a.json", make_series([1]), status="running")
    with exporting(iolat, path) as until:
        until(lambda now: now.values("alive") == [1])
        os.utime(path, (0, time.time() - 100))
        until(lambda now: now.values("alive") == [0])


def test_only_errors_that_sound_storage_never_gives_are_the_storages(iolat, tmp_path):
    named = {"errors": 7, "errors_by_errno": {"EAGAIN": 4, "EXDEV": 1, "EIO": 2}}
    every = make_series([1], a="named") | named, make_series([1], a="unnamed") | {"errors": 3}
    text = iolat("report", save(tmp_path / "a.json", *every), "-fprometheus").stdout
    assert Metrics(text).values("storage_errors_total") == [2, 3]


def test_a_probe_that_fails_gives_the_cause_on_standard_error(iolat, slowfs, tmp_path):
    data = slowfs.file()
    slowfs.fail("read", errno.EIO, after=5)
    run = iolat("read", data, "--rate=2000", "--output", tmp_path / "a.prom", status=3)
    assert "times with EIO" in run.stderr


def test_a_stuck_operation_shows_before_it_has_a_series(iolat, tmp_path):
    stuck = [{"io_type": "write", "latency_ns": seconds * SECOND} for seconds in (3, 20)]
    path = save(tmp_path / "a.json", make_series([1]), unfinished=stuck)
    metrics = Metrics(iolat("report", path, "-fprometheus", "--label=source=db").stdout)
    assert metrics.values("oldest_in_flight_seconds", io_type="write", source="db") == [20]


def test_a_run_labels_its_file_and_is_dead_once_it_has_ended(iolat, data_file, tmp_path):
    read = ["read", data_file, "--count=9", '--label=source=a "b"']
    for name in "a.prom", "a.json":
        iolat(*read, "--output", tmp_path / name)
    metrics = Metrics.of(tmp_path / "a.prom")
    assert all(r'source="a \"b\""' in each for each in metrics.samples)
    assert (metrics.count(), metrics.values("alive")) == (9, [0])
    assert series(json.loads((tmp_path / "a.json").read_text()), source='a "b"')["count"] == 9


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (["--label=a=b"], "needs --output"),
        (["--label=a", "-oa.prom"], "not LABEL=VALUE"),
        (["--label=io_type=b", "-oa.prom"], "has that label"),
        (["--label=a=b", "--label=a=c", "-oa.prom"], "has that label"),
    ],
)
def test_a_label_that_cannot_be_given_is_refused(iolat, data_file, tmp_path, options, why):
    assert why in iolat("read", data_file, *options, status=2, cwd=tmp_path).stderr
