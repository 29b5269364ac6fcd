"""What the tests and benchmarks of registries share: an obedient engine, and a PostgreSQL."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support import BUILD, Command, need, wait_until

PROGRAMS = BUILD / "tests/subjects"
# After pgbench -i, it makes PostgreSQL use every kind of file.
WORK = """
SET temp_buffers = '800kB';
SET work_mem = '64kB';
CREATE TEMP TABLE scratch AS SELECT * FROM pgbench_accounts;
SELECT count(*) FROM (SELECT * FROM scratch ORDER BY filler, -aid OFFSET 0) sorted;
CHECKPOINT;
"""


def program(name):
    return need(str(PROGRAMS / name))


def count(result, **labels):
    """The operations, failed ones too, in the series with these labels."""
    chosen = (s for s in result["series"] if labels.items() <= s["labels"].items())
    return sum(s["count"] + s["errors"] for s in chosen)


def report(iolat, registry, *options):
    return iolat.json("report", registry, *options)


def registry_of(recording):
    """The path that `iolat record` gave for watching a daemon."""
    return recording.stderr.split("iolat top ")[1].split()[0]


def traced_calls(log):
    """The calls in the summary that `strace -c` wrote, by name."""
    rows = re.findall(r"^ *[\d.]+ +[\d.]+ +\d+ +(\d+) +(?:\d+ +)?(\w+)$", log.read_text(), re.M)
    return {name: int(calls) for calls, name in rows if name != "total"}


class Engine:
    """Drives tests/subjects/engine.c."""

    def __init__(self, path):
        self.path = path
        self.process = Command(program("engine")).start(path, stdin=subprocess.PIPE)
        assert self.process.stdout.readline(), self.process.stderr.read()

    def __call__(self, *words):
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        assert self.process.stdout.readline()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()


class Postgres:
    """A cluster on a Unix socket. Root runs it as the user postgres."""

    def __init__(self, folder, bins):
        self.folder = folder
        self.data = folder / "data"
        self.bins = bins
        self.as_owner = [need("runuser"), "-u", "postgres", "--"] if os.geteuid() == 0 else []

    def _options(self, wrap=()):
        env = {"PGHOST": str(self.folder), "PGDATA": str(self.data), "PGDATABASE": "postgres"}
        return {"wrap": [*wrap, *self.as_owner], "env": env, "cwd": self.folder}

    def run(self, name, *args, wrap=(), **options):
        return Command(self.bins / name)(*args, **self._options(wrap), **options)

    def session(self):
        return Command(self.bins / "psql").start("-XqAt", stdin=subprocess.PIPE, **self._options())

    def start(self, *settings, wrap=()):
        settings = ["listen_addresses=", f"unix_socket_directories={self.folder}", *settings]
        options = " ".join(f"-c {setting}" for setting in settings)
        return self.run("pg_ctl", "start", "-w", "-l", "log", "-o", options, wrap=wrap)

    def stop(self, mode="fast"):
        self.run("pg_ctl", "stop", "-m", mode, status=None)
        wait_until(lambda: not (self.data / "postmaster.pid").exists())

    def sql(self, script):
        return self.run("psql", "-XqAt", "-vON_ERROR_STOP=1", input=script).stdout.strip()


@contextmanager
def postgres():
    """IOLAT_POSTGRES names the bin directory of a version other than the system's."""
    bins = Path(os.environ.get("IOLAT_POSTGRES") or Path(need("initdb")).resolve().parent)
    with tempfile.TemporaryDirectory(prefix="iolat-pg-", dir="/var/tmp") as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
        cluster = Postgres(Path(folder), bins)
        cluster.run("initdb", "--no-sync", "--auth=trust", "--locale=C")
        try:
            yield cluster
        finally:
            cluster.stop("immediate")
