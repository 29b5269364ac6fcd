"""Servers that are already running under load, whose disk stalls once."""

import os
import subprocess
import time
from contextlib import contextmanager
from datetime import datetime

import pytest
from live import postgres
from support import Command, need, run, wait_until
from tracing import calls, need_tracing, share, tracing

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def running(name, *args, **options):
    with Command(need(name)).start(*args, start_new_session=True, **QUIET, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, 9)


@contextmanager
def postgresql(folder):
    with postgres() as server:
        run("mv", server.data / "pg_wal", folder)
        (server.data / "pg_wal").symlink_to(folder / "pg_wal")
        server.start()
        server.sql("CREATE TABLE t (x int)")
        with server.session() as psql:
            print("INSERT INTO t VALUES (1) \\watch 0.01", file=psql.stdin, flush=True)
            try:
                yield (server.data / "postmaster.pid").read_text().split()[0]
            finally:
                server.stop("immediate")


@contextmanager
def mariadb(folder):
    socket = f"--socket={folder}/socket"
    options = [
        "--user=root",
        "--skip-grant-tables",
        "--skip-networking",
        "--innodb-log-file-size=8M",
    ]
    (folder / "data").mkdir()
    client = [need("mariadb"), "--no-defaults", socket, "-e"]
    with running(
        "mariadbd", "--no-defaults", f"--datadir={folder}/data", socket, *options
    ) as server:
        wait_until(
            lambda: subprocess.call(
                [*client, "CREATE DATABASE d; CREATE TABLE d.t (x int)"], **QUIET
            )
            == 0
        )
        with running(
            "sh", "-c", 'while :; do "$@"; done', "-", *client, "INSERT INTO d.t VALUES (1)"
        ):
            yield server.pid


@contextmanager
def etcd(folder):
    client, peer = "unix://client:0", "unix://peer:0"
    urls = [
        f"--listen-client-urls={client}",
        f"--advertise-client-urls={client}",
        f"--listen-peer-urls={peer}",
    ]
    urls += [f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}"]
    with running("etcd", "--data-dir=data", *urls, cwd=folder) as server:
        put = [need("etcdctl"), f"--endpoints={client}", "put", "a", "b"]
        wait_until(lambda: subprocess.call(put, cwd=folder, **QUIET) == 0)
        with running("sh", "-c", 'while :; do "$@"; done', "-", *put, cwd=folder):
            yield server.pid


@pytest.mark.parametrize(
    ("server", "log"), [(postgresql, "pg_wal/0"), (mariadb, "ib_logfile"), (etcd, ".wal")]
)
def test_one_stall_is_found_with_its_file_time_and_cause(as_nobody, disks, server, log):
    need_tracing()
    disks.folder = as_nobody[1]  # which PostgreSQL's user can reach
    folder = disks.ext4(400)
    with server(folder) as pid, tracing("--pid", pid, "--stall=1s") as trace:
        time.sleep(0.5)
        began = time.time()
        run("fsfreeze", "--freeze", folder)
        frozen = time.time()
        try:
            trace.process.stderr.readline()
        finally:
            run("fsfreeze", "--unfreeze", folder)
        time.sleep(0.5)
    stall = next(each for each in trace.result["slowest"] if log in each["path"])
    assert stall["latency_ns"] > 5e8 and share(stall, "frozen") > 0.8
    assert began < datetime.fromisoformat(stall["time"]).timestamp() < frozen + 1
    assert calls(trace.result, device=disks.device.name)["fsync"] > 1
    assert "frozen" in next(
        each["message"] for each in trace.result["findings"] if each["code"] == "stall"
    )
