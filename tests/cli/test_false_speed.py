"""Ways in which a disk can look faster than it is."""

import lzma
import os
import re

import pytest
from support import both_engines, series, traced, warning_codes

MIB = 1 << 20


def hollow_file(path, fallocate):
    with open(path, "wb") as file:
        file.truncate(4 * MIB)
        if fallocate:
            os.posix_fallocate(file.fileno(), 0, 4 * MIB)
    return path


@pytest.mark.parametrize("fallocate", [False, True])
def test_a_file_without_data_is_refused_even_with_its_zeros_cached(iolat, tmp_path, fallocate):
    path = hollow_file(tmp_path / "hollow", fallocate)
    path.read_bytes()
    assert "no data" in iolat("read", path, status=2).stderr


@pytest.mark.plain_build
@pytest.mark.parametrize("fallocate", [False, True])
def test_holes_and_unwritten_extents_are_never_read(iolat, tmp_path, fallocate):
    path = hollow_file(tmp_path / "hollow", fallocate)
    written = {MIB, MIB + 4096, 3 * MIB}
    with open(path, "r+b", buffering=0) as file:
        for offset in written:
            os.pwrite(file.fileno(), os.urandom(4096), offset)
    calls = traced(tmp_path, "read", path, "--count=200")
    assert set(map(int, re.findall(r", 4096, (\d+)\) += 4096", calls))) == written
    assert "holes-skipped" in warning_codes(iolat.json("read", path, "--count=1"))


def test_a_hollow_file_is_filled_before_writes_are_timed(iolat, tmp_path):
    path = hollow_file(tmp_path / "hollow", fallocate=True)
    result = iolat.json("write", path, "--overwrite", "--count=1")
    assert result["workload"]["writes"] == "overwrite"
    assert path.stat().st_size == 4 * MIB
    assert bytes(512) not in path.read_bytes()


@both_engines
@pytest.mark.parametrize(
    "options", [["--cache=direct"], ["--cache=cold"], ["--cache=cold", "--block-size=512"]]
)
def test_every_read_of_our_own_file_reaches_the_device(iolat, disks, engine, options):
    folder = disks.ext4()

    def sectors_read():
        with open(f"/sys/block/{disks.device.name}/stat") as stat:
            return int(stat.read().split()[2])

    before = sectors_read()
    result = iolat.json("read", folder, "--size=1M", "--count=2000", *engine, *options)
    assert (sectors_read() - before) / 8 == pytest.approx(2000, abs=60)
    assert "served-from-cache" not in warning_codes(result)
    assert (result["target"]["file_system"], result["target"]["device"]) == (
        "ext4",
        disks.device.name,
    )


def test_a_warm_run_reads_the_disk_only_to_warm_the_cache(iolat, slowfs):
    data = slowfs.file()
    iolat("read", data, "--cache=warm", "--count=5000")
    assert 0 < slowfs.count("read") <= 256


@both_engines
@pytest.mark.parametrize("cache", ["direct", "cold"])
def test_a_fuse_disk_that_is_really_read_gets_no_warning(iolat, slowfs, engine, cache):
    result = iolat.json("read", slowfs.file(), "--count=1000", "--cache", cache, *engine)
    assert slowfs.count("read") >= 1000
    assert "served-from-cache" not in warning_codes(result)


def test_any_other_file_system_that_rejects_direct_io_is_refused(iolat, slowfs):
    data = slowfs.file()
    slowfs.refuse_direct()
    assert "--cache cold" in iolat("read", data, status=2).stderr
    assert series(iolat.json("read", data, "--cache=cold", "--count=9"))["count"] == 9


@both_engines
def test_every_block_written_is_distinct_and_incompressible(iolat, tmp_path, engine):
    path = tmp_path / "data"
    sectors = set()
    for _ in range(2):
        path.write_bytes(bytes(2 * MIB))
        options = ["--overwrite", "--pattern=sequential", "--count=512", "--seed=1"]
        iolat("write", path, *options, *engine)
        data = path.read_bytes()
        sectors |= {data[i : i + 512] for i in range(0, len(data), 512)}
    assert len(sectors) == 2 * len(data) // 512
    assert len(lzma.compress(data)) >= len(data)


def test_the_default_size_is_large_stated_and_bounded_by_free_space(iolat, disks, tmp_path):
    assert iolat.json("read", tmp_path, "--count=1")["target"]["size"] > MIB
    text = iolat("read", disks.ext4(megabytes=64), "--count=1").stdout
    assert "8 MiB of ext4" in text and "small-working-set" in text


def test_misaligned_direct_io_is_refused_with_the_alignment(iolat, disks):
    device = disks.loop(sector=4096)
    assert "alignment of 4096" in iolat("read", device, "--block-size=512", status=2).stderr
    assert series(iolat.json("read", device, "--count=50"))["count"] == 50


@both_engines
def test_paced_io_on_a_fuse_disk_gets_no_warning(iolat, slowfs, engine):
    options = ["--overwrite", "--sync=fsync", "--rate=1000", "--count=300"]
    result = iolat.json("mix", slowfs.file(), *engine, *options)
    assert not warning_codes(result) & {"served-from-cache", "not-durable"}
