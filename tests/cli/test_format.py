"""The saved format is a promise: its schema, its fixtures, and what the commands write."""

import gzip
import json

import jsonschema
import pytest
from results import FIXTURES, make_series, registry_writer, save
from support import ROOT, series

SCHEMA = json.loads((ROOT / "docs/result.schema.json").read_text())
VERSION = SCHEMA["properties"]["version"]["const"]
SMALL = ["--size", "1M", "--count", "200"]
COMMANDS = {
    "survey": ["{dir}", "--count", "200", "--size", "1M"],
    "paced survey": ["{dir}", "--count", "20", "--size", "1M", "--rate", "1000"],
    "read": ["read", "{dir}", *SMALL, "--engine", "io_uring", "--depth", "4"],
    "paced mix": ["mix", "{dir}", *SMALL, "--rate", "2000", "--sync", "fdatasync"],
    "wal": ["wal", "{dir}", "--count", "50"],
    "wal methods": ["wal", "{dir}", "--count", "20", "--compare"],
    "sweep": ["sweep", "{dir}", "--size=1M", "--duration=20ms", "--over=rate=500", "--slo=p50=1s"],
    "syncs": ["write", "{dir}", *SMALL, "--sync-every", "50"],
    "clock": ["clock", "--duration", "50ms"],
    "bench": ["bench", "buckets", "--duration", "50ms"],
    "record": ["record", "--output", "{dir}/saved.json", "--", "dd", "if=/bin/sh", "of=/dev/null"],
}


def closed(schema):
    """The schema, but refusing members that it does not describe, so that none goes unlisted."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {name: closed(value) for name, value in schema.items()}
    return {"additionalProperties": False, **copy} if "properties" in schema else copy


def assert_described_and_read_back(iolat, text):
    jsonschema.validate(json.loads(text), closed(SCHEMA))
    assert iolat("report", "--json", input=text).stdout == text


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_saved_file_of_each_version_still_reads(iolat, version):
    path = FIXTURES / f"result-v{version}.json"
    result = iolat.json("report", path)
    jsonschema.validate(result, SCHEMA)
    del result["findings"]
    assert result == json.loads(path.read_text()) | {"version": VERSION}


def test_a_kept_registry_of_version_1_still_reads(iolat, tmp_path):
    path = tmp_path / "registry"
    path.write_bytes(gzip.decompress((FIXTURES / "registry-v1.gz").read_bytes()))
    found = {
        s["labels"]["backend_type"]: (s["count"], s["sum_ns"])
        for s in iolat.json("report", path)["series"]
    }
    assert found == {"startup": (3, 15_000), "walwriter": (1, 9_000_000)}


def test_a_kept_recording_of_version_2_still_reads(iolat, tmp_path):
    path = tmp_path / "registry"
    path.write_bytes(gzip.decompress((FIXTURES / "registry-v2.gz").read_bytes()))
    result = iolat.json("report", path, "-gprocess,file")
    found = {
        (s["labels"]["process"], s["labels"]["file"]): (s["count"], s.get("errors_by_errno"))
        for s in result["series"]
    }
    assert found == {
        ("head", "/etc/passwd"): (70, None),
        ("dd", "/etc/passwd"): (0, {"EBADF": 1}),
    }
    assert result["slowest"][0]["path"] == "/etc/passwd"
    assert result["coverage"]["read"] < 0.1
    assert result["warnings"][-1]["code"] == "partial-coverage"
    assert_described_and_read_back(iolat, iolat("report", path, "--json").stdout)


@pytest.mark.parametrize("name", COMMANDS)
def test_what_a_command_saves_fits_the_schema_and_reads_back_unchanged(iolat, tmp_path, name):
    arguments = [word.format(dir=tmp_path) for word in COMMANDS[name]]
    output = [] if name == "record" else ["--output", tmp_path / "saved.json"]
    run = iolat(*arguments, *output, status=None)
    assert (tmp_path / "saved.json").exists(), run.stderr
    assert_described_and_read_back(iolat, (tmp_path / "saved.json").read_text())
    if name != "record":
        assert iolat("report", tmp_path / "saved.json").stdout in run.stdout


@pytest.mark.parametrize(
    "name", ["fio-plain.json", "log-latency.log", "log-histogram.log", "log-hdr.log"]
)
def test_other_tools_files_fit_the_schema_and_read_back_unchanged(iolat, tmp_path, name):
    path = tmp_path / "job_lat.1.log"
    path.write_bytes((ROOT / "tests/fuzz/seeds" / name).read_bytes())
    assert_described_and_read_back(iolat, iolat("report", path, "--json").stdout)


def test_imports_and_sums_fit_the_schema_and_read_back_unchanged(iolat, tmp_path):
    with registry_writer(tmp_path / "registry") as record:
        record("checkpointer|relation|normal|fsync", 5000, 3)
        record("checkpointer|relation|normal|fsync", -1)
        every = [tmp_path / "registry", FIXTURES / "fio-3.33.json", FIXTURES / "result-v1.json"]
        for inputs in [every[:1], every[1:2], every]:
            assert_described_and_read_back(iolat, iolat("report", *inputs, "--json").stdout)


def test_unknown_fields_are_ignored_and_unknown_sections_kept(iolat, tmp_path):
    path = save(tmp_path / "a.json", make_series([5]) | {"colour": [1]}, future={"ratio": 0.1})
    jsonschema.validate(json.loads(path.read_text()), SCHEMA)
    result = iolat.json("report", path)
    assert (series(result)["count"], result["future"]) == (1, {"ratio": 0.1})


def test_a_newer_version_is_refused_by_name(iolat, tmp_path):
    path = save(tmp_path / "new.json", version=VERSION + 1, status={"of": "another shape"})
    assert f"version {VERSION + 1}" in iolat("report", path, status=2).stderr
