"""The RocksDB wrapper of docs/examples, against the system's RocksDB and strace."""

import re
from pathlib import Path

import pytest
from live import count, report
from support import ROOT, Command, build_with_library, need, series

pytestmark = pytest.mark.plain_build


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    if not Path("/usr/include/rocksdb/db.h").exists():
        pytest.skip("RocksDB's headers are not installed")
    output = tmp_path_factory.mktemp("rocksdb") / "example"
    return Command(build_with_library(ROOT / "docs/examples/rocksdb.cpp", output, "-lrocksdb"))


def test_counts_by_kind_of_file_agree_with_strace(iolat, example, tmp_path):
    log = tmp_path / "strace"
    example(tmp_path / "registry", tmp_path / "db", wrap=[need("strace"), "-fy", "-s0", "-o", log])
    result = report(iolat, tmp_path / "registry")
    names = {"wal": r"\d+\.log", "sst": r"\d+\.sst", "manifest": r"MANIFEST-\d+"}

    def traced(calls, path):
        return len(re.findall(rf"\b(?:{calls})\(\d+<{path}>", log.read_text()))

    for kind, name in names.items():
        path = f"{tmp_path}/db/{name}"
        assert count(result, object=kind, io_type="write") == traced("write", path) > 0
        assert count(result, object=kind, io_type="fsync") == traced("fsync|fdatasync", path) > 0
    reads = traced("pread64", f"{tmp_path}/db/{names['sst']}")
    assert count(result, object="sst", io_type="read") == reads >= 200
    assert count(result, object="directory") == traced("fsync", f"{tmp_path}/db") > 0


def test_a_stall_has_its_file_and_a_failure_its_errno(iolat, example, tmp_path):
    faults = ["fdatasync:delay_enter=300ms:when=50", "write:error=EIO:when=150"]
    strace = [need("strace"), "-o/dev/null", *(f"-einject={fault}" for fault in faults)]
    example(tmp_path / "registry", tmp_path / "db", wrap=strace, status=1)
    result = report(iolat, tmp_path / "registry")
    assert any(
        re.search(r"/\d+\.log$", op["path"]) and op["latency_ns"] >= 300e6
        for op in result["slowest"]
    )
    assert series(result, object="wal", io_type="write")["errors_by_errno"] == {"EIO": 1}
