"""`iolat record` sees every way through libc, and says which file was slow, and when."""

import errno
import json
import os
import re
import time
from datetime import datetime

import pytest
from live import count, program, report, traced_calls
from support import need, run, series


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "data"
    path.write_bytes(bytes(4 << 20))
    return path


def counts(result):
    return {s["labels"]["io_type"]: (s["count"], s["errors"]) for s in result["series"]}


@pytest.mark.parametrize(
    ("way", "expected"),
    [
        ("syncs", {"fsync": (5, 0)}),
        ("copies", {"copy": (4, 0), "allocate": (2, 1)}),
        ("posix-aio", {"read": (8, 0), "write": (1, 0), "fsync": (1, 0)}),
        ("kernel-aio", {"read": (8, 0), "write": (0, 0)}),
        ("sockets", {"write": (1, 0)}),
    ],
)
def test_each_way_is_counted_and_the_recording_is_whole(record, data, way, expected):
    result, _ = record(program("ways"), way, data)
    assert counts(result) == expected
    assert result["coverage"] == {"read": 1, "write": 1}
    assert not result["warnings"] and not result["unfinished"]


@pytest.mark.plain_build
def test_streams_agree_with_strace(record, data, tmp_path):
    strace = [need("strace"), "-f", "-c", "-P", data, "-o", tmp_path / "strace"]
    result, _ = record(program("ways"), "streams", data, wrap=strace)
    calls = traced_calls(tmp_path / "strace")
    assert counts(result) == {"read": (calls["read"], 0), "write": (calls["write"], 0)}
    assert calls["write"] == 21
    assert not result["warnings"]


def test_sync_is_on_no_device(record):
    result, _ = record("sync")
    assert [(s["labels"], s["count"]) for s in result["series"]] == [({"io_type": "fsync"}, 1)]


@pytest.mark.parametrize("engine", ["libaio", "posixaio"])
def test_asynchronous_reads_last_from_submission_to_completion(record, slowfs, engine):
    data = slowfs.file()
    slowfs.delay("read", ms=5)
    job = [f"--filename={data}", f"--ioengine={engine}", "--iodepth=4", "--direct=1", "--bs=4k"]
    job += ["--name=r", "--rw=randread", "--number_ios=60", "--output-format=json"]
    result, printed = record(need("fio"), *job)
    theirs = json.loads(printed)["jobs"][0]["read"]
    ours = series(result, io_type="read", device="fuse")
    assert (ours["count"], ours["bytes"]) == (theirs["total_ios"], theirs["io_bytes"])
    assert ours["min_ns"] >= 5e6
    assert ours["sum_ns"] <= theirs["lat_ns"]["mean"] * ours["count"] * 1.01
    assert not result["warnings"]


def test_the_slowest_has_its_file_time_offset_and_size(iolat, record, slowfs):
    data = slowfs.file()
    slowfs.stall("read", ms=400, after=5)
    began = time.time()
    result, _ = record("dd", f"if={data}", "of=/dev/null", "iflag=direct", "bs=4k", "count=30")
    slowest = result["slowest"][0]
    assert (slowest["path"], slowest["offset"], slowest["size"]) == (str(data), 5 * 4096, 4096)
    assert (slowest["process"], slowest["latency_ns"]) == ("dd", series(result)["max_ns"])
    assert began <= datetime.fromisoformat(slowest["time"]).timestamp() <= time.time() - 0.4
    text = " ".join(iolat("report", input=json.dumps(result)).stdout.split())
    assert re.match(rf"dd · .* ! A stall.* in read of {data} by dd on fuse", text)


def test_a_slow_msync_has_its_file_and_offset(record, slowfs):
    data = slowfs.file()
    slowfs.stall("fsync", ms=400)
    slowest = record(program("ways"), "syncs", data, status=None)[0]["slowest"][0]
    assert (slowest["path"], slowest["offset"], slowest["device"]) == (str(data), 8192, "fuse")


def test_errors_keep_their_errno(record, slowfs):
    data = slowfs.file()
    slowfs.fail("read", errno.EIO, after=3)
    dd = ["dd", f"if={data}", "of=/dev/null", "iflag=direct", "bs=4k"]
    for options in [], ["-gprocess"]:
        assert series(record(*dd, options=options, status=1)[0])["errors_by_errno"] == {"EIO": 1}


def test_the_device_is_the_one_that_the_file_is_on(record, file):
    number = os.stat(file).st_dev
    block = f"/sys/dev/block/{os.major(number)}:{os.minor(number)}"
    kind = run("findmnt", "-no", "FSTYPE", "-T", file).split()[-1]
    if kind == "btrfs":
        pytest.skip("btrfs has numbers of its own")
    name = os.path.basename(os.path.realpath(block)) if os.major(number) else kind
    assert series(record("head", file)[0])["labels"]["device"] == name


def test_files_are_apart_on_request_and_their_number_is_bounded(iolat, record, tmp_path):
    names = [tmp_path / f'{i} "µ\n' for i in range(60)]
    for name in names:
        name.write_text("x")
    options = ["-gfile", "--registry-size=1m", "--registry", tmp_path / "registry"]
    result, _ = record("head", "-c1", *names, names[0], options=options)
    assert count(result, file=str(names[0])) == 2
    assert count(result, file="(others)") == 60 - 32
    assert count(report(iolat, tmp_path / "registry", "-gfile")) == 61


def test_rows_and_compare_add_up_over_devices_unless_asked(iolat, record, slowfs, data, tmp_path):
    sides = []
    for i, path in enumerate([data, slowfs.file(size=4 << 20)]):
        result, _ = record("dd", f"if={path}", "of=/dev/null", "bs=1k")
        sides.append(tmp_path / f"{i}.json")
        sides[-1].write_text(json.dumps(result))
    assert "read" in iolat("compare", *sides, status=None).stdout
    assert "no series with the same" in iolat("compare", "-gdevice", *sides, status=2).stderr
    assert "device" not in iolat("report", "-fcsv", *sides).stdout
    assert ",fuse\n" in iolat("report", "-fcsv", "-gdevice", *sides).stdout
