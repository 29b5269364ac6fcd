"""A neighbour, and the options with which people build their own."""

import os

import pytest
from support import series, warning_codes

QUICK = ["--duration", "250ms"]


@pytest.fixture
def small_disk(disks):
    """On a small file system, the neighbour's file is quick to fill."""
    return disks.ext4()


@pytest.mark.parametrize(("neighbour", "io_type"), [("checkpoint", "write"), ("scan", "read")])
def test_a_neighbour_works_on_a_file_of_its_own(iolat, small_disk, neighbour, io_type):
    data = os.urandom(1 << 20)
    (small_disk / "data").write_bytes(data)
    result = iolat.json("read", small_disk / "data", *QUICK, "--beside", neighbour)
    own = [each["labels"]["phase"] for each in result["series"] if "stream" not in each["labels"]]
    assert own == ["alone", "beside"]
    assert series(result, stream=neighbour, io_type=io_type, phase="beside")["bytes"] > 0
    assert f"Beside a {neighbour}" in result["findings"][0]["message"]
    assert (small_disk / "data").read_bytes() == data
    assert sorted(os.listdir(small_disk)) == ["data", "lost+found"]


def test_a_device_has_no_place_for_a_neighbour(iolat, disks):
    device = disks.loop(1)
    before = disks.image.read_bytes()
    done = iolat("write", device, "--overwrite", "--beside", "checkpoint", status=2)
    assert "temporary file" in done.stderr
    assert disks.image.read_bytes() == before


def test_a_scans_reads_are_not_taken_for_misses_of_a_warm_cache(iolat, small_disk):
    options = ["--cache=warm", "--size=1M", "--rate=1000", "--beside=scan"]
    assert "not-cached" not in warning_codes(iolat.json("read", small_disk, *QUICK, *options))


def test_a_neighbours_writes_are_never_added_to_those_beside_it(iolat, small_disk, tmp_path):
    saved = tmp_path / "beside.json"
    text = iolat(
        "write", small_disk, *QUICK, "--size=1M", "--beside=checkpoint", "-o", saved
    ).stdout
    for row in ["write alone", "write beside", "checkpoint write", "checkpoint fsync"]:
        assert row in text
    assert len(iolat.json("report", saved, "--group-by", "io_type")["series"]) == 4
    assert len(iolat.json("report", saved, "--filter", "block_size=4k")["series"]) == 2


def test_a_sweep_has_both_curves(iolat, small_disk):
    text = iolat(
        "sweep", small_disk, *QUICK, "--size=1M", "--over=depth=1,2", "--beside=scan"
    ).stdout
    for words in ["Alone, the most", "Beside a scan, the most", "phase=beside", "other MB/s"]:
        assert words in text


def test_sync_every_reaches_the_disk_that_often(iolat, slowfs):
    data = slowfs.file()
    result = iolat.json("write", data, "--overwrite", "--count=105", "--sync-every=10")
    assert slowfs.count("fsync") == series(result, io_type="fsync")["count"] == 10
    assert (result["workload"]["sync"], result["workload"]["sync_every"]) == ("fdatasync", 10)


def test_cold_writes_that_never_came_to_a_sync_did_not_measure_the_disk(iolat, tmp_path):
    options = ["--size=8M", "--cache=cold", "--sync-every=100000", "--count=1000"]
    assert iolat.json("write", tmp_path, *options, status=3)["status"] == "failed"


def test_a_checkpoint_too_small_to_be_one_is_refused(iolat, slowfs):
    slowfs.set_free_space(8 << 20)
    said = iolat("write", slowfs.path, "--size=1M", "--beside=checkpoint", status=2).stderr
    assert "too little free space" in " ".join(said.split())


def test_wal_takes_a_block_size_and_jobs(iolat, tmp_path):
    options = ["--size=1M", "--count=40", "--block-size=16k", "--jobs=2"]
    result = iolat.json("wal", tmp_path, *options, status=None)
    assert series(result, io_type="commit")["bytes"] == 40 * 16384
    assert "2 jobs" in series(result)["description"]
