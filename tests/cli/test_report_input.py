"""iolat report: files that are untidy, damaged, too large, or hold awkward text."""

import csv
import io
import json
import re

import pytest
from results import AWKWARD_LABELS, FIXTURES, draw, make_result, make_series, registry_writer, save
from support import ROOT, series

FORMATS = ["text", "json", "csv", "prometheus", "hdr", "html"]
UNDER_A_MEMORY_CAP = ["prlimit", f"--as={300 << 20}"]
UNTIDY = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "byte-order mark": lambda text: b"\xef\xbb\xbf" + text,
    "text before": lambda text: b"note: both {iodepth} >= 1 and \xff\r\n\n  " + text,
    "blank lines after": lambda text: text + b"\n \r\n",
}


@pytest.mark.parametrize("change", UNTIDY)
@pytest.mark.parametrize("name", ["result-v1.json", "fio-3.33.json"])
def test_an_untidy_file_reads_as_the_clean_one(iolat, tmp_path, name, change):
    (tmp_path / name).write_bytes(UNTIDY[change]((FIXTURES / name).read_bytes()))
    assert iolat.json("report", tmp_path / name) == iolat.json("report", FIXTURES / name)


@pytest.mark.parametrize("name", ["result-v1.json", "fio-3.33.json"])
def test_a_truncated_file_is_refused_with_its_name_and_line(iolat, tmp_path, name):
    text = (FIXTURES / name).read_bytes().rstrip()
    for length in [1, *range(7, len(text), len(text) // 23), len(text) - 1]:
        (tmp_path / name).write_bytes(text[:length])
        line = text[:length].count(b"\n") + 1
        run = iolat("report", tmp_path / name, status=2)
        assert re.search(f"{name}: line {line}, column .*truncated", run.stderr), length
        assert run.stdout == ""


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"count": 4}, "series[1]: count is 4, but the buckets hold 3"),
        ({"count": -3}, "series[1].count: it is not a whole number"),
        ({"count": "3"}, "series[1].count: it is not a whole number"),
        ({"max_ns": 9000}, "series[1]: min_ns and max_ns"),
        ({"sum_ns": 5}, "series[1]: sum_ns contradicts"),
        ({"labels": {"io_type": 1}}, "series[1].labels.io_type: it is not a string"),
        ({"buckets": None}, "series[1].buckets: it is not an array"),
        ({"buckets": [[10, 11]]}, "series[1].buckets[0]: it is not [low_ns"),
        ({"buckets": [[10, 11, 2], [1000, 1003, 1]]}, "series[1].buckets[1]: its edges"),
        ({"buckets": [[20, 21, 1], [10, 11, 2]]}, "series[1].buckets[1]: it is repeated, or out"),
        ({"buckets": [[10, 11, 2**62], [20, 21, 2**62]]}, "series[1].buckets[1]: the total"),
        ({"layout": {"sub_bits": 60, "floor_ns": 1, "ceiling_ns": 2}}, "series[1].layout: "),
        ({"errors_by_errno": {"EIO": 1}}, "series[1].errors_by_errno: "),
        (
            {"intervals": make_series([10] * 4, intervals=2)["intervals"]},
            "series[1].intervals[1]: ",
        ),
    ],
)
def test_an_inconsistent_file_is_refused_with_its_name_and_the_place(iolat, tmp_path, change, says):
    path = save(tmp_path / "bad.json", make_series([5]), make_series([10, 10, 20]) | change)
    assert f"bad.json: {says}" in iolat("report", path, status=2).stderr


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "it is empty"),
        (b"read: IOPS=13.8k, BW=53.8MiB/s\n", "--output-format=json+"),
        (b'{"name": "package"}', "neither an iolat result nor fio's"),
        ("{}".encode("utf-16"), "UTF-16"),
        (json.dumps(make_result()).encode() + b"\n]}", "line 2, column 1: there is text after"),
    ],
)
def test_a_file_of_another_kind_is_refused_with_the_cause(iolat, tmp_path, content, says):
    (tmp_path / "other").write_bytes(content)
    assert says in iolat("report", tmp_path / "other", status=2).stderr


def test_a_total_that_would_overflow_is_refused(iolat, tmp_path):
    huge = make_series([0]) | {"count": 2**62, "buckets": [[0, 1, 2**62]]}
    path = save(tmp_path / "huge.json", huge)
    assert "2^63" in iolat("report", path, path, status=2).stderr


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("content", "says"),
    [
        (lambda: '{"a":' + "[" * 100_000, "limit of 2048 levels"),
        (lambda: '{"a":[' + "{}," * 3_000_000 + "{}]}", "limit of 5000000 JSON values"),
        (lambda: '{"a":[' + "{}," * 2_000_000 + "{}]}", "not enough memory"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(iolat, tmp_path, content, says):
    (tmp_path / "big.json").write_text(content())
    assert says in iolat("report", tmp_path / "big.json", wrap=UNDER_A_MEMORY_CAP, status=2).stderr


@pytest.mark.plain_build
def test_a_huge_or_endless_input_is_refused_under_a_memory_cap(iolat, tmp_path):
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(1 << 36)
    for path in [tmp_path / "huge.json", "/dev/zero"]:
        assert "limit of 128 MiB" in iolat("report", path, wrap=UNDER_A_MEMORY_CAP, status=2).stderr


@pytest.fixture
def awkward(tmp_path):
    every = [make_series(draw(30), **{"disk": text, text: "x"}) for text in AWKWARD_LABELS]
    path = save(tmp_path / "awkward.json", *every, make_series([1], disk="STRAY"))
    path.write_bytes(path.read_bytes().replace(b"STRAY", b"caf\xe9 \xff"))
    return path


@pytest.mark.parametrize("options", [*[f"--format={name}" for name in FORMATS], "--rows"])
def test_no_output_holds_a_control_code_or_a_stray_byte(iolat, awkward, options):
    run = iolat("report", awkward, options)
    assert not re.search("[\0-\t\x0b-\x1f\x7f-\x9f\udc80-\udcff]", run.stdout + run.stderr)
    assert run.stdout.count("</script>") == 2 or "html" not in options


def test_json_keeps_awkward_labels_as_they_are(iolat, awkward):
    labels = [each["labels"]["disk"] for each in iolat.json("report", awkward)["series"]]
    assert labels == [*AWKWARD_LABELS, "caf\\xe9 \\xff"]


def test_csv_keeps_its_shape_and_holds_no_formula(iolat, awkward):
    rows = list(csv.reader(io.StringIO(iolat("report", awkward, "--format=csv").stdout)))
    assert len(rows) == 1 + 16 * (len(AWKWARD_LABELS) + 1)
    assert {len(row) for row in rows} == {len(set(rows[0]))}
    cells = {cell for row in rows for cell in row}
    assert {AWKWARD_LABELS[0], "'=1+1"} <= cells
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_a_registry_label_that_is_not_utf8_stays_text(iolat, tmp_path):
    with registry_writer(tmp_path / "registry") as record:
        record("caf\udce9|wal|normal|read", 5)
    labels = series(iolat.json("report", tmp_path / "registry"))["labels"]
    assert labels["backend_type"] == "caf\\xe9"


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/fuzz/findings").glob("*")), ids=lambda p: p.name
)
def test_what_the_fuzzer_found_is_read_or_refused(iolat, path):
    for arguments in [*[("report", path, "-f", name) for name in FORMATS], ("compare", path, path)]:
        run = iolat(*arguments, status=None)
        assert run.returncode in (0, 2, 4) and "runtime error" not in run.stderr, run.stderr
    saved = iolat("report", path, "--json", status=None).stdout
    assert not saved or iolat("report", "--json", input=saved).stdout == saved
