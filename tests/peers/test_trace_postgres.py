"""A trace of a PostgreSQL that is already running, beside a recording of the same server."""

import json
from collections import Counter

from live import WORK, postgres, report
from support import IOLAT
from tracing import need_tracing, tracing


def by_labels(result):
    """Without page faults, which the shim cannot see, and the files that the loader reads."""
    counts = Counter()
    for each in result["series"]:
        labels = each["labels"]
        key = tuple(
            labels.get(name) for name in ("backend_type", "object", "context", "io_type", "device")
        )
        shared = key[3] != "fault" and key[1] != "other"
        if shared and key[0] and labels.get("layer") != "device":
            counts[key] += each["count"]
    return counts


def test_the_labels_and_counts_are_those_of_a_recording(iolat):
    need_tracing()
    with postgres() as server:
        quiet = ["autovacuum=off", "bgwriter_lru_maxpages=0", "wal_writer_delay=10s"]
        registry = server.folder / "registry"
        server.start("shared_buffers=4MB", *quiet, wrap=[IOLAT, "record", "--registry", registry])
        pid = (server.data / "postmaster.pid").read_text().split()[0]
        with tracing("--pid", pid) as trace:
            before = by_labels(report(iolat, registry))
            server.run("pgbench", "--initialize", "--scale=2", "--quiet")
            server.run("pgbench", "--client=4", "--transactions=50")
            server.sql(WORK)
            server.stop()
            recorded = by_labels(report(iolat, registry)) - before
    assert by_labels(trace.result) == recorded
    assert max(n for key, n in recorded.items() if key[1:4] == ("relation", None, "read")) > 1000
    assert not trace.result["warnings"]
    rows = iolat.json(
        "report",
        "--rows",
        "--filter=layer=call",
        "-g",
        "backend_type,object,context",
        input=json.dumps(trace.result),
    )
    assert (
        list(rows[0])
        == "backend_type object context io_type bucket_latency_us bucket_count stats_reset".split()
    )
