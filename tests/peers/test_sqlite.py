"""The examples of the registry: the SQLite VFS, against the system's SQLite, and the small one."""

import subprocess

import pytest
from live import count, report, traced_calls
from support import ROOT, Command, build_with_library, need

pytestmark = pytest.mark.plain_build


def build(example, output, *flags):
    return build_with_library(ROOT / "docs/examples" / example, output, *flags)


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    header = subprocess.run(
        [need("cc"), "-E", "-includesqlite3ext.h", "-xc", "/dev/null"], capture_output=True
    )
    if header.returncode:
        pytest.skip("SQLite's headers are not installed")
    return build(
        "sqlite_vfs.c", tmp_path_factory.mktemp("vfs") / "sqlite_vfs.so", "-shared", "-fPIC"
    )


def run_sqlite(extension, folder, script, wrap=()):
    commands = ["-bail", "-cmd", f".load {extension}", "-cmd", f".open {folder}/test.db"]
    env = {"SQLITE_REGISTRY": str(folder / "registry")}
    return Command(need("sqlite3"))(*commands, input=script, env=env, wrap=wrap).stdout


WORK = "CREATE TABLE t (x);" + "INSERT INTO t VALUES (randomblob(9000));" * 20


@pytest.mark.parametrize(
    ("mode", "object", "suffix"),
    [("delete", "database", ""), ("delete", "journal", "-journal"), ("wal", "wal", "-wal")],
)
def test_writes_and_syncs_agree_with_strace(iolat, extension, tmp_path, mode, object, suffix):
    log = tmp_path / "strace"
    strace = [need("strace"), "-c", "-o", log, "-P", f"{tmp_path}/test.db{suffix}"]
    script = f"PRAGMA journal_mode = {mode}; {WORK} PRAGMA integrity_check;"
    assert run_sqlite(extension, tmp_path, script, strace).split() == [mode, "ok"]
    result = report(iolat, tmp_path / "registry")
    calls = traced_calls(log)
    assert count(result, object=object, io_type="write") == calls["pwrite64"] > 20
    assert count(result, object=object, io_type="fsync") == calls["fdatasync"] > 20


def test_processes_share_a_registry(iolat, extension, tmp_path):
    run_sqlite(extension, tmp_path, WORK)
    assert run_sqlite(extension, tmp_path, "SELECT sum(length(hex(x))) FROM t;") == "360000\n"
    result = report(iolat, tmp_path / "registry", "--group-by=pid", "--filter=io_type=read")
    assert len(result["series"]) == 2


def test_the_small_example_counts_its_io(iolat, tmp_path):
    done = Command(build("registry.c", tmp_path / "example"))(tmp_path / "registry", tmp_path / "f")
    assert "read: 100 operations, 819200 bytes" in done.stdout
    assert count(report(iolat, tmp_path / "registry"), object="relation") == 200
