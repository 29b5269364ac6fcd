"""iolat wal: the presets, the verdict and the comparison."""

import errno
import re

import pytest
from support import both_engines, series, traced, warning_codes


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
    result = iolat.json(
        "wal", slowfs.path, *engine[:1], "--preset", preset, "--count=2000", "--threshold=100ms"
    )
    assert [s["labels"]["io_type"] for s in result["series"]] == ["write", "fsync", "commit"]
    assert result["verdict"]["outcome"] == "pass"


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


def test_it_says_when_a_sync_cannot_be_durable(iolat, disks):
    for folder in (disks.mount("-t", "tmpfs", "none"), disks.ext4(options="nobarrier")):
        result = iolat.json("wal", folder, "--count=400", "--threshold=10s")
        assert "not-durable" in warning_codes(result)
    assert "write cache mode is write back" in result["verdict"]["message"]


def test_compare_shows_every_sync_method(iolat, tmp_path):
    text = iolat("wal", tmp_path, "--compare", "--count=400", "--threshold=10s").stdout
    rows = text.split("\ncomparison")[1].splitlines()[1:5]
    assert {row.split()[0] for row in rows} == {"fsync", "fdatasync", "open_datasync", "open_sync"}


def test_a_disk_too_slow_to_give_samples_fails(iolat, slowfs):
    slowfs.delay("fsync", 300)
    iolat("wal", slowfs.path, "--size=64k", "--duration=0.2", status=1)
