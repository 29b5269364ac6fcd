"""An unmodified PostgreSQL under `iolat record`, checked against its own statistics."""

import os

import pytest
from live import WORK, count, postgres, registry_of, report
from support import IOLAT, wait_until


@pytest.fixture(scope="module")
def recorded(iolat):
    """A server that has done its work and is idle, with its registry."""
    with postgres() as server:
        # The directory of the WAL, like that of a tablespace, can be anywhere.
        (server.data / "pg_wal").rename(server.folder / "elsewhere")
        (server.data / "pg_wal").symlink_to(server.folder / "elsewhere")
        settings = ["shared_buffers=4MB", "autovacuum=off", "max_connections=110"]
        version = server.run("postgres", "--version").stdout.split()[2]
        server.version = int(version.split(".")[0])
        if server.version >= 18:
            settings.append("io_method=sync")
        started = server.start(*settings, wrap=[IOLAT, "record", "--"])
        server.registry = registry_of(started)
        server.sql(f"SELECT pg_stat_reset_shared('{'io' if server.version >= 18 else 'wal'}')")
        server.run("pgbench", "--initialize", "--scale=2", "--quiet")
        server.run("pgbench", "--client=100", "--transactions=5", "--skip-some-updates")
        server.sql(WORK)
        yield server
    wait_until(lambda: not os.path.exists(server.registry))


@pytest.mark.parametrize(
    ("backend_type", "object", "io_type"),
    [
        ("client backend", "relation", "read"),
        ("client backend", "relation", "write"),
        ("client backend", "relation", "extend"),
        ("client backend", "temp relation", "extend"),
        ("client backend", "temp relation", "read"),
        ("client backend", "temp relation", "write"),
        ("client backend", "temp file", "write"),
        ("client backend", "wal", "write"),
        ("client backend", "wal", "fsync"),
        ("checkpointer", "relation", "write"),
        ("checkpointer", "relation", "fsync"),
        ("checkpointer", "relation", "writeback"),
        ("checkpointer", "other", "fsync"),
        ("startup", "wal", "read"),
        ("postmaster", "other", "read"),
    ],
)
def test_io_is_labelled_as_pg_stat_io_would(iolat, recorded, backend_type, object, io_type):
    result = report(iolat, recorded.registry)
    assert count(result, backend_type=backend_type, object=object, io_type=io_type) > 0


def test_a_hundred_connections_fit_the_default_size(iolat, recorded):
    result = report(iolat, recorded.registry, "--group-by=pid", "--filter=object=relation")
    assert len({series["labels"]["pid"] for series in result["series"]}) > 100
    assert not result["warnings"]


def test_wal_writes_and_syncs_agree_with_the_servers_counts(iolat, recorded):
    if recorded.version >= 18:
        query = "SELECT sum(writes), sum(fsyncs) FROM pg_stat_io WHERE object = 'wal'"
        query += " AND context = 'normal'"
    else:
        query = "SELECT wal_write, wal_sync FROM pg_stat_wal"

    def agree():
        # The startup process was done before the server's counts were reset.
        filters = ("object=wal", "context=normal", "backend_type!=startup")
        result = report(iolat, recorded.registry, *(f"--filter={f}" for f in filters))
        ours = [count(result, io_type=io_type) for io_type in ("write", "fsync")]
        writes, syncs = map(int, recorded.sql(query).split("|"))
        # The server leaves out its syncs of a segment as it renames that.
        return ours[0] == writes > 0 and 0 <= ours[1] - syncs <= 2 * segments

    segments = len(list((recorded.folder / "elsewhere").glob("0*")))
    wait_until(agree)


def test_a_backends_reads_are_the_blocks_that_it_says_it_read(iolat, recorded):
    def bytes_read(pid):
        filters = [f"--filter={f}" for f in (f"pid={pid}", "object=relation", "io_type=read")]
        return sum(s["bytes"] for s in report(iolat, recorded.registry, *filters)["series"])

    script = """
        SET max_parallel_workers_per_gather = 0;
        BEGIN;
        SELECT pg_backend_pid(), sum(abalance) FROM pgbench_accounts;
        SELECT pg_stat_get_xact_blocks_fetched(t) - pg_stat_get_xact_blocks_hit(t)
        FROM CAST('pgbench_accounts' AS regclass) t;
    """
    first, blocks = recorded.sql(script).splitlines()
    # The rest are the catalogs that a new session needs.
    assert 3000 < int(blocks) <= bytes_read(first.split("|")[0]) / 8192 < int(blocks) + 200


def test_extends_are_the_pages_that_a_table_grew_by(iolat, recorded):
    recorded.sql("CREATE TABLE grown (x int)")
    script = """
        INSERT INTO grown SELECT generate_series(1, 10000);
        SELECT pg_backend_pid(), sum(pg_relation_size('grown', fork))
        FROM unnest(ARRAY['main', 'fsm', 'vm']) fork;
    """
    pid, size = recorded.sql(script).split("|")
    extends = report(iolat, recorded.registry, f"--filter=pid={pid}", "--filter=io_type=extend")
    assert sum(s["bytes"] for s in extends["series"]) == int(size) > 0
