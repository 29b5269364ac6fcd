"""The RocksDB wrapper of docs/examples beside RocksDB's own statistics."""

import os
import shutil
from pathlib import Path

from harness import Row
from support import ROOT, Command, build_with_library


def rows(scratch):
    if not Path("/usr/include/rocksdb/db.h").exists():
        return
    source = ROOT / "tests/bench/rocksdb/gets.cpp"
    gets = Command(build_with_library(source, scratch / "gets", "-O2", "-lrocksdb"))
    runs = []
    for _ in range(21):
        printed = gets(scratch / "db", wrap=["taskset", "-c", min(os.sched_getaffinity(0))]).stdout
        runs.append([float(ns) for ns in printed.split()])
        shutil.rmtree(scratch / "db")
    _, wrapped, statistics = zip(*runs, strict=True)
    yield Row("added to a Get of a cached block (peer: statistics)", "ns", wrapped, statistics, 0.5)
