"""CSV, loaded by PostgreSQL's COPY into a table shaped like the proposal's view."""

import json
import os
import tempfile
from pathlib import Path

import pytest
from results import AWKWARD_LABELS, make_series, registry_writer, save
from support import Command, need

TABLE = """CREATE TABLE io (backend_type text, object text, context text, io_type text,
    bucket_latency_us {} NOT NULL, bucket_count bigint NOT NULL, stats_reset timestamptz)"""


@pytest.fixture(scope="module")
def cluster():
    """Runs statements in single-user mode, which needs no socket, but refuses root."""
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        Command(need("initdb"))("--no-sync", "--encoding=UTF8", folder / "data", cwd=folder, **user)

        def load(csv, range_type, query):
            (folder / "in.csv").write_text(csv)
            (folder / "in.csv").chmod(0o644)
            script = f"""DROP TABLE IF EXISTS io; {TABLE.format(range_type)};
                COPY io FROM '{folder}/in.csv' WITH (FORMAT csv, HEADER);
                COPY (SELECT encode(convert_to(json_agg(q)::text, 'UTF8'), 'hex') FROM ({query}) q)
                TO '{folder}/out';\n\n"""
            options = [
                "--single",
                "-j",
                "-c",
                "exit_on_error=on",
                "-D",
                folder / "data",
                "postgres",
            ]
            Command(need("postgres"))(*options, input=script, cwd=folder, **user)
            return json.loads(bytes.fromhex((folder / "out").read_text()))

        yield load


@pytest.mark.parametrize("range_type", ["int4range", "int8range", "numrange"])
def test_a_registrys_rows_load_with_a_real_range_column(iolat, cluster, tmp_path, range_type):
    with registry_writer(tmp_path / "registry") as record:
        record("checkpointer|relation|normal|fsync", 100_000, 7)
        record("checkpointer|relation|normal|fsync", 10**10, 2)
    csv = iolat("report", tmp_path / "registry", "--format=csv").stdout
    query = f"""SELECT backend_type, bucket_count, stats_reset <= now() AS dated,
        upper_inf(bucket_latency_us) AS open FROM io
        WHERE bucket_latency_us && {range_type}(100, 101) OR upper_inf(bucket_latency_us)"""
    rows = [list(row.values()) for row in cluster(csv, range_type, query)]
    assert rows == [["checkpointer", 7, True, False], ["checkpointer", 2, True, True]]


@pytest.mark.parametrize(
    ("labels", "context"),
    [
        ({}, None),
        ({"measure": "service"}, "measure=service"),
        ({"measure": "response", "part": "pread"}, "part=pread measure=response"),
        ({"job": "a"}, "job=a"),
        ({"clock": "iolat_now"}, "clock=iolat_now"),
    ],
)
def test_every_kind_of_run_loads_into_the_same_table(iolat, cluster, tmp_path, labels, context):
    path = save(tmp_path / "a.json", make_series([5], **labels))
    csv = iolat("report", path, "--format=csv").stdout
    rows = cluster(csv, "int4range", "SELECT io_type, context FROM io WHERE bucket_count > 0")
    assert rows == [{"io_type": "read", "context": context}]


def test_ranges_with_fractions_never_overlap(iolat, cluster, tmp_path):
    path = save(tmp_path / "a.json", make_series([8191, 8192], (0, 8192, 1 << 27)))
    query = """SELECT count(*) AS pairs, sum(a.bucket_count) AS total, max(a.object) AS object
        FROM io a, io b WHERE a.bucket_latency_us && b.bucket_latency_us"""
    csv = iolat("report", path, "--format=csv").stdout
    assert cluster(csv, "numrange", query) == [{"pairs": 16, "total": 2, "object": None}]


def test_awkward_labels_load_as_text(iolat, cluster, tmp_path):
    texts = [*AWKWARD_LABELS, "", "line\nbreak", "\\."]
    path = save(tmp_path / "a.json", *[make_series([5], object=text) for text in texts])
    csv = iolat("report", path, "--format=csv").stdout
    rows = cluster(csv, "int4range", "SELECT object FROM io WHERE bucket_count > 0")
    loaded = [row["object"] for row in rows]
    assert len(loaded) == len(texts)
    assert [loaded[0], loaded[3], *loaded[5:]] == [texts[0], texts[3], *texts[5:]]
