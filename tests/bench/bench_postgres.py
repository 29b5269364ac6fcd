"""The two experiments of the pg_stat_io_histogram proposal, under `iolat record`.

Two servers run side by side on the same cached table, one of them recorded, and take turns on one
CPU. Even with neither recorded, the one that starts second can be 1% faster. So each round restarts
them with the roles swapped, and takes the mean of its two halves. Where their memory happens to lie
moves the result by as much again, so each round makes new servers.
"""

import itertools
import os
import re
import shutil
import statistics
import subprocess
from collections import defaultdict
from contextlib import ExitStack, contextmanager

from harness import Row, interleave, minus
from live import count, postgres, registry_of, report
from support import BUILD, IOLAT, Command, find

ROUNDS = int(os.environ.get("IOLAT_ROUNDS", 14))
SCAN_BLOCKS = 1024
PINNED = ["taskset", "-c", min(os.sched_getaffinity(0))]
RECORD = [IOLAT, "record", "--"]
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
def prewarming(server, warm_up_scans):
    """Yields a function that reads the next eighth of the table, and returns the ns a block."""
    firsts = itertools.cycle(range(0, 8 * SCAN_BLOCKS, SCAN_BLOCKS))
    with server.session() as psql:

        def scan(track_io_timing):
            first = next(firsts)
            blocks = f"first_block => {first}, last_block => {first + SCAN_BLOCKS - 1}"
            script = f"SET track_io_timing = {track_io_timing};\n\\timing on\n"
            script += f"SELECT pg_prewarm('pgbench_accounts', {blocks});\n\\timing off"
            print(script, file=psql.stdin, flush=True)
            assert int(psql.stdout.readline()) == SCAN_BLOCKS
            return float(psql.stdout.readline().split()[1]) * 1e6 / SCAN_BLOCKS

        for _ in range(warm_up_scans):
            scan("off")
        yield scan


def prewarm_turns(servers):
    # Half a table apart, so that neither reads what the other has just pulled into the CPU's cache.
    with prewarming(servers[0], 8) as scan_first, prewarming(servers[1], 12) as scan_second:
        # Each server takes two turns, so that both are equally warm in the CPU's caches.
        return interleave(
            30,
            off0=lambda: scan_first("off"),
            on0=lambda: scan_first("on"),
            off1=lambda: scan_second("off"),
            on1=lambda: scan_second("on"),
        )


def select_us(server):
    output = server.run("pgbench", "-nS", "--transactions=1500", wrap=PINNED).stdout
    return 1e6 / float(re.search(r"tps = ([\d.]+)", output)[1])


def take_turns(servers, recorded, recorder):
    """Each contender's turns, in order, with the server at one index recorded."""
    turns = defaultdict(list)
    with ExitStack() as stack:
        for index, server in enumerate(servers):
            started = server.start(*SETTINGS, wrap=[*PINNED, *(recorder * (index == recorded))])
            stack.callback(server.stop)
            if index == recorded and recorder == RECORD:
                registry = registry_of(started)
        for _ in range(4):
            for name, figures in prewarm_turns(servers).items():
                turns[name] += figures
        if recorder != RECORD:
            return turns
        reads = count(report(Command(IOLAT), registry), object="relation", io_type="read")
        assert reads >= 2 * len(turns["off0"]) * SCAN_BLOCKS
        return turns | interleave(
            3, select0=lambda: select_us(servers[0]), select1=lambda: select_us(servers[1])
        )


def percent_added(figures, baseline):
    """Turn by turn, because the machine's speed drifts by more than is being measured."""
    return 100 * statistics.median(minus(figures, baseline)) / statistics.median(baseline)


def run_round(servers):
    """The percent that each way of timing adds, as the mean of both assignments of the roles."""
    halves = defaultdict(list)
    bare_shim = shutil.copy(BUILD / "tests/bench/registry/libbare_shim.so", servers[0].folder)
    servers[0].folder.chmod(0o755)
    for recorded, plain in (0, 1), (1, 0):
        turns = take_turns(servers, recorded, ["env", f"LD_PRELOAD={bare_shim}"])
        halves["limit"].append(percent_added(turns[f"off{recorded}"], turns[f"off{plain}"]))
        turns = take_turns(servers, recorded, RECORD)
        halves["recorded"].append(percent_added(turns[f"off{recorded}"], turns[f"off{plain}"]))
        halves["tracked"].append(percent_added(turns[f"on{plain}"], turns[f"off{plain}"]))
        for name, index in ("select_recorded", recorded), ("select_plain", plain):
            halves[name].append(statistics.median(turns[f"select{index}"]))
    return {name: statistics.mean(figures) for name, figures in halves.items()}


def rows(_scratch):
    if not find("initdb"):
        return
    rounds = []
    for _ in range(ROUNDS):
        with postgres() as first, postgres() as second:
            prepare(first, second)
            rounds.append(run_round([first, second]))

    def column(name):
        return [figures[name] for figures in rounds]

    ours = column("recorded")
    yield Row("pg_prewarm, time added (peer: track_io_timing)", "%", ours, column("tracked"), 1)
    yield Row("the same (peer: the aim)", "%", ours, [1.1] * ROUNDS, 1)
    yield Row("the same (peer: a shim that only reads the counter)", "%", ours, column("limit"))
    selects = column("select_recorded"), column("select_plain")
    yield Row("pgbench -S, a transaction (peer: unrecorded)", "us", *selects)
