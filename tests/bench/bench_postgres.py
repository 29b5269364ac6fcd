"""The two experiments of the pg_stat_io_histogram proposal, under `iolat record`.

Two servers run side by side on the same cached table, one of them recorded, and take turns on one
CPU. Each round restarts both and swaps their roles, so that neither keeps a lucky memory layout.
"""

import os
import re
import shutil
import statistics
import subprocess
from contextlib import ExitStack, contextmanager

from harness import Row, interleave
from live import postgres
from support import IOLAT, find

ROUNDS = int(os.environ.get("IOLAT_ROUNDS", 16))
PINNED = ["taskset", "-c", min(os.sched_getaffinity(0))]
SETTINGS = ["shared_buffers=16MB", "autovacuum=off", "fsync=off"]


def prepare(first, second):
    """Gives both a table of 64 MB, which is one file in the page cache."""
    first.start(*SETTINGS)
    first.run("pgbench", "--initialize", "--scale=5", "--quiet")
    first.sql("CREATE EXTENSION pg_prewarm; VACUUM FREEZE;")
    table = first.sql("SELECT pg_relation_filepath('pgbench_accounts')")
    if int(first.sql("SHOW server_version_num")) >= 180000:
        first.sql("ALTER SYSTEM SET io_combine_limit = 1; ALTER SYSTEM SET io_method = sync;")
    first.stop()
    shutil.rmtree(second.data)
    subprocess.run(["cp", "-a", first.data, second.data], check=True)
    (second.data / table).unlink()
    os.link(first.data / table, second.data / table)
    os.sync()


@contextmanager
def prewarming(server):
    """Yields a function that reads the table once, and returns the nanoseconds for each block."""
    with server.session() as psql:

        def scan(track_io_timing):
            script = f"SET track_io_timing = {track_io_timing};\n\\timing on\n"
            script += "SELECT pg_prewarm('pgbench_accounts');\n\\timing off"
            print(script, file=psql.stdin, flush=True)
            blocks = int(psql.stdout.readline())
            return float(psql.stdout.readline().split()[1]) * 1e6 / blocks

        for _ in range(3):
            scan("off")
        yield scan


def select_us(server):
    report = server.run("pgbench", "-nS", "--transactions=1500", wrap=PINNED).stdout
    return 1e6 / float(re.search(r"tps = ([\d.]+)", report)[1])


def run_round(plain, recorded):
    """The median of each contender's turns."""
    with ExitStack() as stack:
        for server, wrap in (plain, PINNED), (recorded, [*PINNED, IOLAT, "record", "--"]):
            server.start(*SETTINGS, wrap=wrap)
            stack.callback(server.stop)
        scan_plain, scan_recorded = (stack.enter_context(prewarming(s)) for s in (plain, recorded))
        # The recorded server takes two turns too, so that both are equally warm in the CPU's cache.
        turns = interleave(
            20,
            plain=lambda: scan_plain("off"),
            tracked=lambda: scan_plain("on"),
            recorded=lambda: scan_recorded("off"),
            again=lambda: scan_recorded("off"),
        )
        turns |= interleave(
            2, select_plain=lambda: select_us(plain), select_recorded=lambda: select_us(recorded)
        )
    return {name: statistics.median(figures) for name, figures in turns.items()}


def rows(_scratch):
    if not find("initdb"):
        return
    with postgres() as first, postgres() as second:
        prepare(first, second)
        rounds = [run_round(*[first, second][:: 1 if i % 2 else -1]) for i in range(ROUNDS)]

    def column(name):
        return [figures[name] for figures in rounds]

    def percent_added(name, baseline):
        return [100 * (figures[name] / figures[baseline] - 1) for figures in rounds]

    ours, tracked = percent_added("recorded", "plain"), percent_added("tracked", "plain")
    yield Row("pg_prewarm, time added (peer: track_io_timing)", "%", ours, tracked, 1)
    yield Row("the same (peer: the aim of 1.1%)", "%", ours, [1.1] * ROUNDS, 1)
    yield Row("pg_prewarm, a block (peer: unrecorded)", "ns", column("recorded"), column("plain"))
    selects = column("select_recorded"), column("select_plain")
    yield Row("pgbench -S, a transaction (peer: unrecorded)", "us", *selects)
