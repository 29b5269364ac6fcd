"""iolat wal: the presets, the verdict and the comparison."""

import errno
import json
import re
import signal
import time

import pytest
from support import both_engines, series, traced, wait_until


@pytest.mark.plain_build
def test_postgres_overwrites_8_kb_pages_of_a_written_segment(tmp_path):
    calls = traced(tmp_path, "wal", tmp_path, "--count=3", "--size=1M")
    writes = [(int(n), int(at)) for n, at in re.findall(r"pwrite64\(.*, (\d+), (\d+)\)", calls)]
    assert sum(size for size, _ in writes[:-3]) == 1 << 20
    assert writes[-3:] == [(8192, 0), (8192, 8192), (8192, 16384)]
    assert calls.count("fdatasync(") == 3


@pytest.mark.plain_build
def test_etcd_appends_to_fallocated_segments(tmp_path):
    calls = traced(tmp_path, "wal", tmp_path, "--preset=etcd", "--count=4", "--size=6900")
    steps = re.findall(r"fallocate(?=\()|, 2300, \d+|fdatasync(?=\()", calls)
    commit = [[f", 2300, {offset}", "fdatasync"] for offset in (0, 2300, 4600)]
    assert steps == ["fallocate", *commit[0], *commit[1], *commit[2], "fallocate", *commit[0]]


@both_engines
@pytest.mark.parametrize("preset", ["postgres", "etcd"])
def test_a_fast_disk_passes(iolat, slowfs, engine, preset):
    options = [*engine[:1], "--preset", preset, "--count=2000", "--threshold=100ms"]
    # In so short a run, 20 ms without a CPU rightly leaves the verdict undecided.
    for _ in range(5):
        result = iolat.json("wal", slowfs.path, *options, status=None)
        if "paused" not in result["verdict"]["message"]:
            break
    labels = [" ".join(s["labels"].values()) for s in result["series"]]
    assert labels == ["write", "fsync", "commit", "commit rested"]
    assert result["verdict"]["outcome"] == "pass"
    assert result["workload"]["size"] == (64_000_000 if preset == "etcd" else 16 << 20)


def commit_while(iolat, slowfs, action, *options):
    """Does something once the commits are under way. Returns the result."""
    with iolat.start("wal", slowfs.path, "--size=1M", "--json", *options) as run:
        wait_until(lambda: slowfs.count("fsync") > 100)
        action(run)
        result = json.loads(run.communicate()[0])
    assert run.returncode == {"pass": 0, "fail": 1, "undecided": 4}[result["verdict"]["outcome"]]
    return result


@pytest.mark.parametrize("options", [[], ["--rate=1000"], ["--preset=etcd", "--size=23000"]])
def test_a_disk_frozen_for_a_tenth_of_the_run_fails(iolat, slowfs, options):
    result = commit_while(iolat, slowfs, lambda _: slowfs.freeze(0.3), "--duration=3", *options)
    assert result["verdict"]["outcome"] == "fail"


@pytest.mark.plain_build
def test_after_one_hiccup_the_default_run_goes_on_and_passes(iolat, slowfs):
    """The threshold keeps the machine's own hiccups out of it. This one is 25 ms over."""
    result = commit_while(iolat, slowfs, lambda _: slowfs.freeze(0.125), "--threshold=100ms")
    assert result["verdict"]["outcome"] == "pass"
    assert series(result, io_type="commit")["elapsed_ns"] > 9.9e9


@pytest.mark.parametrize("options", [[], ["--rate=400"]])
def test_a_run_in_which_iolat_was_stopped_neither_passes_nor_blames_the_disk(
    iolat, slowfs, options
):
    def pause(run):
        run.send_signal(signal.SIGSTOP)
        time.sleep(0.7)
        run.send_signal(signal.SIGCONT)

    result = commit_while(iolat, slowfs, pause, "--duration=2", "--threshold=100ms", *options)
    assert result["verdict"]["outcome"] == "undecided"
    assert "paused" in result["verdict"]["message"]


def test_a_disk_that_is_quick_only_while_busy_fails(iolat, slowfs):
    slowfs.doze(after_ms=500, waking_ms=200)
    result = iolat.json("wal", slowfs.path, "--count=1000", "--threshold=100ms", status=1)
    assert series(result, measure="rested")["min_ns"] >= 200e6
    assert "rest" in result["verdict"]["message"]


def test_an_interrupted_run_does_not_pass_untried(iolat, slowfs):
    with iolat.start("wal", slowfs.path, "--threshold=10s", "--json") as run:
        wait_until(lambda: slowfs.count("fsync") > 1000)
        run.terminate()
        assert json.loads(run.communicate()[0])["verdict"]["outcome"] == "undecided"


def test_a_clearly_slow_disk_fails_without_waiting_for_the_end(iolat, slowfs):
    slowfs.delay("fsync", 30)
    result = iolat.json("wal", slowfs.path, "--duration=1h", status=1)
    assert result["verdict"]["outcome"] == "fail"
    assert series(result, io_type="commit")["count"] < 100


def test_a_slow_tail_fails_although_the_mean_is_fine(iolat, slowfs):
    slowfs.hump("fsync", every=25, ms=12)
    commits = series(iolat.json("wal", slowfs.path, "--count=500", status=1), io_type="commit")
    assert commits["sum_ns"] / commits["count"] < 10**7


def test_too_few_samples_give_no_verdict(iolat, tmp_path):
    assert "undecided" in iolat("wal", tmp_path, "--count=50", "--threshold=10s", status=4).stdout


def test_errors_give_no_verdict(iolat, slowfs):
    slowfs.fail("fsync", errno.EIO, after=500, every=100)
    assert "verdict" not in iolat.json("wal", slowfs.path, "--count=1000", status=3)


def test_compare_shows_every_sync_method(iolat, tmp_path):
    text = iolat("wal", tmp_path, "--compare", "--count=400", "--threshold=10s").stdout
    rows = text.split("\ncomparison")[1].splitlines()[1:5]
    assert {row.split()[0] for row in rows} == {"fsync", "fdatasync", "open_datasync", "open_sync"}
    assert "O_DSYNC, O_DIRECT" in text and "O_SYNC, O_DIRECT" in text
    assert "fdatasync, buffered" in text and "write cache mode is" in " ".join(text.split())


def test_a_disk_too_slow_to_give_samples_fails(iolat, slowfs):
    slowfs.delay("fsync", 300)
    iolat("wal", slowfs.path, "--size=64k", "--duration=0.2", status=1)
