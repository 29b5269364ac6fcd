"""Real servers under `iolat record`: each is seen whole, or owned up to."""

import json
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from live import count, postgres, report, traced_calls
from support import (
    BUILD,
    IOLAT,
    POSTGRES_BINS,
    ROOT,
    Command,
    has_ended,
    need,
    need_root,
    run,
    wait_until,
)
from tracing import need_tracing, tracing

pytestmark = pytest.mark.plain_build

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def recording(iolat, saved, *command):
    with iolat.start("record", "-o", saved, "--", *command, cwd=saved.parent, **QUIET) as process:
        try:
            yield
        finally:
            process.terminate()


def succeeds(*command):
    return subprocess.call([str(word) for word in command], **QUIET) == 0


def test_redis_is_whole_though_it_uses_sockets_and_streams(iolat, tmp_path):
    saved, client = tmp_path / "saved.json", [need("redis-cli"), "-s", tmp_path / "socket"]
    options = "--port 0 --unixsocket socket --appendonly yes --appendfsync always".split()
    with recording(iolat, saved, need("redis-server"), *options):
        wait_until(lambda: succeeds(*client, "ping"))
        run(*client, "-r", 200, "incr", "x")
        run(*client, "-r", 20000, "get", "x")
        run(*client, "save")
    result = json.loads(saved.read_text())
    assert count(result, io_type="fsync") >= 200
    assert result["coverage"] == {"read": 1, "write": 1}
    assert not result["warnings"]


def test_sqlites_syncs_agree_with_strace_and_its_mapped_reads_are_owned_up_to(record, tmp_path):
    sqlite = [need("sqlite3"), tmp_path / "db"]
    work = "CREATE TABLE t (x);" + "INSERT INTO t VALUES (randomblob(99000));" * 20
    strace = [need("strace"), "-f", "-c", "-o", tmp_path / "strace", "-e", "fdatasync"]
    result, _ = record(*sqlite, work, wrap=strace)
    assert count(result, io_type="fsync") == traced_calls(tmp_path / "strace")["fdatasync"] > 80
    assert not result["warnings"]
    mapped, _ = record(*sqlite, "PRAGMA mmap_size = 9999999; SELECT sum(length(hex(x))) FROM t")
    assert mapped["coverage"]["read"] < 0.05


def test_mariadb_on_io_uring_is_owned_up_to(iolat, tmp_path):
    saved, socket = tmp_path / "saved.json", f"--socket={tmp_path}/socket"
    (tmp_path / "data").mkdir()
    options = "--user=root --skip-grant-tables --skip-networking --innodb-log-file-size=8M".split()
    client = [need("mariadb"), "--no-defaults", socket, "-e"]
    with recording(
        iolat,
        saved,
        need("mariadbd"),
        "--no-defaults",
        f"--datadir={tmp_path}/data",
        socket,
        *options,
    ):
        wait_until(lambda: succeeds(*client, "CREATE DATABASE d"))
        run(*client, "USE d; CREATE TABLE t SELECT seq, repeat('x', 200) FROM seq_1_to_50000")
    result = json.loads(saved.read_text())
    assert result["coverage"]["write"] < 0.9
    assert "io_uring" in result["warnings"][0]["message"]


def test_etcd_behind_a_script_is_owned_up_to(iolat, tmp_path):
    saved, client = tmp_path / "saved.json", "unix://client:0"
    urls = f"--listen-client-urls={client} --advertise-client-urls={client}"
    script = f"{need('etcd')} {urls} --listen-peer-urls=unix://peer:0"
    with recording(iolat, saved, "sh", "-c", f"exec {script}"):
        put = [need("etcdctl"), f"--endpoints={client}", "put", "key", "x" * 100000]
        for _ in range(5):
            wait_until(lambda: subprocess.call(put, cwd=tmp_path, **QUIET) == 0)
    result = json.loads(saved.read_text())
    assert result["coverage"]["write"] < 0.1
    assert "raw system calls" in result["warnings"][-1]["message"]


@pytest.fixture
def open_folder():
    """With a copy of the command that any user can run."""
    with tempfile.TemporaryDirectory(prefix="iolat-", dir="/var/tmp") as name:
        folder = Path(name)
        for part, built in ("bin", IOLAT), ("preload", BUILD / "tools/preload/libiolat-preload.so"):
            (folder / part).mkdir()
            shutil.copy(built, folder / part)
        folder.chmod(0o755)
        yield folder


def test_the_recipe_records_a_debian_cluster(iolat, open_folder):
    need_root()
    need("pg_createcluster")
    version = POSTGRES_BINS[0].parent.name
    home = open_folder / "cluster"
    home.mkdir()
    shutil.chown(home, "postgres")
    env = {"PG_CLUSTER_CONF_ROOT": f"{home}/etc", "PATH": f"{open_folder}/bin:/usr/sbin:/usr/bin"}
    owner = Command(need("runuser"))
    options = [f"--datadir={home}/data", f"--socketdir={home}", f"--logfile={home}/log"]
    options += [
        "-o",
        "listen_addresses=",
        "-o",
        "external_pid_file=",
        "--port=5999",
        "--",
        "--no-sync",
    ]
    run(
        "runuser",
        "-upostgres",
        "--",
        need("pg_createcluster"),
        version,
        "main",
        *options,
        env=env,
        cwd=home,
    )
    recipe = re.search(r"```sh\n(shim=.*?)```", (ROOT / "docs/record.md").read_text(), re.S)[1]
    recipe = recipe.replace("/etc/postgresql", f"{home}/etc").replace("/dev/shm/pg", f"{home}/pg")
    try:
        run("sh", "-ec", recipe.replace("15", version), env=env, cwd=home)
        run("runuser", "-upostgres", "--", "psql", "-h", home, "-p5999", "-cCHECKPOINT", cwd=home)
    finally:
        owner("-upostgres", "--", "pg_ctlcluster", version, "main", "stop", env=env, cwd=home)
    wait_until(lambda: not report(iolat, home / "pg")["registry"]["live"])
    result = report(iolat, home / "pg")
    assert count(result, backend_type="checkpointer", object="wal", io_type="fsync") >= 2
    assert not result["warnings"]


def install_view(server, folder, source, **options):
    settings = [f"-vsource={source}", f"-violat={folder}/bin/iolat"]
    script = (BUILD / "docs/pg_stat_io_histogram.sql").read_text()
    return server.run("psql", "-Xq", *settings, input=script, **options)


COMMITS = """
SELECT coalesce(sum(bucket_count), 0) FROM pg_stat_io_histogram
WHERE (backend_type, object, context, io_type) = ('client backend', 'wal', 'normal', 'fsync')
"""


def test_the_view_shows_a_live_recording(open_folder):
    with postgres() as server:
        registry, saved = server.folder / "it's a registry", open_folder / "saved.json"
        recorder = [IOLAT, "record", "--registry", registry, "-o", saved, "--"]
        server.start("wal_writer_delay=10s", wrap=recorder)
        install_view(server, open_folder, server.folder / "missing", status=3)
        for _ in range(2):
            install_view(server, open_folder, registry)
        server.sql("CREATE TABLE t (x int); CREATE ROLE watcher IN ROLE pg_monitor")
        before = int(server.sql(COMMITS))
        server.sql("INSERT INTO t VALUES (1);" * 25)
        assert 20 <= int(server.sql(f"SET ROLE watcher; {COMMITS}")) - before <= 25
        columns = "SELECT string_agg(attname, ' ' ORDER BY attnum) FROM pg_attribute"
        columns += " WHERE attrelid = 'pg_stat_io_histogram'::regclass"
        assert (
            server.sql(columns)
            == "backend_type object context io_type bucket_latency_us bucket_count stats_reset"
        )
        ranges = "SELECT count(DISTINCT bucket_latency_us), bool_and(stats_reset < now()),"
        ranges += " bool_or(bucket_latency_us @> 9) FROM pg_stat_io_histogram"
        assert server.sql(ranges) == "16|t|t"
        server.stop()
        wait_until(lambda: has_ended(saved))
        assert not json.loads(saved.read_text())["warnings"]


@pytest.mark.parametrize("name", ["trace.json", "trace.csv"])
def test_the_view_shows_a_trace(iolat, open_folder, name):
    need_tracing()
    with postgres() as server:
        server.start("wal_writer_delay=10s")
        server.sql("CREATE TABLE t (x int)")
        with tracing("--pid", (server.data / "postmaster.pid").read_text().split()[0]) as trace:
            server.sql("INSERT INTO t VALUES (1);" * 25)
        iolat("report", "-o", open_folder / name, input=json.dumps(trace.result))
        install_view(server, open_folder, open_folder / name)
        traced = count(trace.result, backend_type="client backend", object="wal", io_type="fsync")
        assert int(server.sql(COMMITS)) == traced >= 20
