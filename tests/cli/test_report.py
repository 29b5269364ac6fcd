"""iolat report: reading, merging, selecting and saving."""

import json
import os
import signal
from contextlib import ExitStack

import pytest
from results import EPOCH_NS, SECOND, draw, histogram, make_result, make_series, save
from results import registry_writer as writer
from support import series, wait_until, warning_codes

PG_LAYOUT = (0, 8192, 1 << 27)
WAL = "client backend|wal|normal|fsync"
HEAP = "client backend|relation|normal|read"


@pytest.fixture
def fleet(tmp_path):
    for number, host in enumerate(["db1", "db2", "db3"], 1):
        save(
            tmp_path / f"fleet/{host}.json",
            make_series([1000] * number, disk="a"),
            make_series([2000] * 10 * number, disk="b"),
            make_series([3000] * 100 * number, disk="a", io_type="write"),
            environment={"host": host, "kernel": "6.1"},
            slowest=[{"io_type": "read", "latency_ns": number}],
        )
    return tmp_path / "fleet"


def counts(result):
    return {" ".join(each["labels"].values()): each["count"] for each in result["series"]}


def test_a_minimal_result_reads(iolat):
    text = """{"format": "iolat-result", "version": 1, "status": "complete",
     "series": [{"labels": {"io_type": "read"}, "count": 3, "errors": 0, "elapsed_ns": 1000000,
                 "sum_ns": 73000, "min_ns": 24000, "max_ns": 25000,
                 "percentiles_ns": {"50": 24063, "90": 25000, "99": 25000, "99.9": 25000},
                 "buckets": [[23936, 24064, 2], [24960, 25088, 1]]}],
     "warnings": [{"code": "served-from-cache", "message": "…"}]}"""
    result = iolat.json("report", "-", input=text)
    assert json.loads(text)["series"][0].items() <= result["series"][0].items()
    assert "served-from-cache" in iolat("report", input=text).stdout


@pytest.mark.parametrize("layout", [(7,), (6,), (10,), PG_LAYOUT, (3, 1024, 1 << 20)])
def test_a_layout_is_inferred_from_buckets_with_null_at_either_end(iolat, tmp_path, layout):
    made = make_series([0, 5000, 70_000, 1 << 50], layout)
    expected = json.loads(json.dumps(made["buckets"]))
    made["buckets"][0][0] = None
    assert series(iolat.json("report", save(tmp_path / "a.json", made)))["buckets"] == expected


def test_merging_equals_recording_everything_at_once(iolat, tmp_path):
    parts = [draw(500, median_ns=10**power, seed=power) for power in range(3, 9)]
    files = [save(tmp_path / f"{i}.json", make_series(part)) for i, part in enumerate(parts)]
    merged = series(iolat.json("report", *files))
    assert histogram(sum(parts, []), 7).items() <= merged.items()


def test_labels_match_in_any_order(iolat, tmp_path):
    one, other = make_series([1], a="1", b="2"), make_series([2], b="2", a="1")
    assert counts(iolat.json("report", save(tmp_path / "a.json", one, other))) == {"read 1 2": 2}


def test_different_layouts_fold_to_the_coarser_and_say_so(iolat, tmp_path):
    latencies = draw(300)
    fine = save(tmp_path / "fine.json", make_series(latencies))
    coarse = save(tmp_path / "coarse.json", make_series(latencies, PG_LAYOUT))
    for files in [(fine, coarse), (coarse, fine)]:
        result = iolat.json("report", *files)
        assert series(result)["buckets"] == histogram(latencies * 2, *PG_LAYOUT)["buckets"]
        assert warning_codes(result) == {"layouts-folded"}
    assert "layouts-folded" in iolat("report", fine, coarse, "--format", "csv").stderr


@pytest.mark.parametrize(
    ("starts_s", "elapsed_s"),
    [((0, 0), 10), ((0, 4), 14), ((0, 10), 20), ((86400, 0), 20), ((None, None), 20)],
)
def test_elapsed_time_is_the_time_when_any_run_ran(iolat, tmp_path, starts_s, elapsed_s):
    for i, start_s in enumerate(starts_s):
        started = {} if start_s is None else {"started_unix_ns": EPOCH_NS + start_s * SECOND}
        save(tmp_path / f"{i}.json", make_series([5], elapsed_ns=10 * SECOND), **started)
    assert series(iolat.json("report", tmp_path))["elapsed_ns"] == elapsed_s * SECOND


def test_series_of_a_run_with_no_start_time_ran_side_by_side(iolat, tmp_path):
    for name in ["a.json", "b.json"]:
        save(tmp_path / name, make_series([5], disk="1"), make_series([5], disk="2"))
    assert series(iolat.json("report", tmp_path, "--group-by=io_type"))["elapsed_ns"] == 2 * SECOND


def test_a_sum_keeps_what_is_true_of_all_and_the_worst_of_the_rest(iolat, fleet):
    warning = {"code": "odd", "message": "Odd."}
    environment = {"host": "db4", "kernel": "6.1"}
    save(fleet / "db4.json", status="failed", warnings=[warning], environment=environment)
    result = iolat.json("report", fleet)
    assert counts(result) == {"read a": 6, "read b": 60, "write a": 600}
    assert result["environment"] == {"kernel": "6.1"}
    assert [operation["host"] for operation in result["slowest"]] == ["db3", "db2", "db1"]
    assert (result["status"], warning_codes(result)) == ("failed", {"odd"})
    assert result["merged"] == {"runs": 4}


@pytest.mark.parametrize("culprit", [0, 1, 2])
def test_a_sum_names_the_host_of_a_warning(iolat, tmp_path, culprit):
    for i in range(3):
        found = [{"code": "stall", "message": "Slow."}] if i == culprit else []
        save(
            tmp_path / f"{i}.json", make_series([1]), environment={"host": f"db{i}"}, warnings=found
        )
    once = iolat.json("report", tmp_path)
    again = iolat.json(
        "report", tmp_path / f"{(culprit + 1) % 3}.json", "-", input=json.dumps(once)
    )
    message = f"First seen in a run on db{culprit}: Slow."
    assert once["warnings"] == again["warnings"] == [{"code": "stall", "message": message}]


def test_adding_up_the_parts_of_a_survey_warns(iolat, tmp_path):
    parts = [make_series([1], part=part) for part in ["pread", "io_uring"]]
    path = save(tmp_path / "a.json", *parts, environment={"host": "db1"})
    assert warning_codes(iolat.json("report", path, "--group-by=host")) == {"mixed-parts"}
    assert iolat.json("report", path, "--group-by=host,part")["warnings"] == []


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--group-by io_type", {"read": 66, "write": 600}),
        ("--group-by host --filter io_type=read", {"read db1": 11, "read db2": 22, "read db3": 33}),
        ("--filter host=db1 --filter host=db3 --filter disk=b", {"read b": 40}),
        ("--filter host!=db1 --filter disk!=b", {"read a": 5, "write a": 500}),
        ("--group-by disk,host --filter host=db2 --filter disk=b", {"read b db2": 20}),
    ],
)
def test_series_are_grouped_and_filtered_by_label_and_host(iolat, fleet, options, expected):
    assert counts(iolat.json("report", fleet, *options.split())) == expected


def test_a_label_can_be_added_but_not_replaced(iolat, fleet):
    result = iolat.json("report", fleet, "--group-by=io_type", "--label", "site=a=b")
    assert counts(result) == {"read a=b": 66, "write a=b": 600}
    assert "has that label" in iolat("report", fleet, "--label=disk=c", status=2).stderr


def test_nothing_is_added_across_measure(iolat, tmp_path):
    both = [make_series([1], measure=measure, disk="a") for measure in ["response", "service"]]
    result = iolat.json("report", save(tmp_path / "a.json", *both), "--group-by", "")
    assert counts(result) == {"read response": 1, "read service": 1}


@pytest.mark.parametrize(
    ("option", "says"),
    [("--group-by=hots", "'host'"), ("--filter=host=DB1", "'db1'"), ("--filter=host", "LABEL=")],
)
def test_a_selection_that_finds_nothing_says_what_there_is(iolat, fleet, option, says):
    assert says in iolat("report", fleet, option, status=2).stderr


def test_results_can_follow_one_another_in_a_stream(iolat):
    text = json.dumps(make_result(make_series([7])))
    assert counts(iolat.json("report", input=f"{text}{text}\n{text}")) == {"read": 3}


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("out", "{"),
        ("out.txt", "3 runs merged"),
        ("out.CSV", "backend_type"),
        ("out.prom", "# HELP"),
        ("out.hlog", "#[Histogram"),
        ("out.html", "<!DOCTYPE"),
    ],
)
def test_the_name_of_the_output_chooses_the_format(iolat, fleet, tmp_path, name, start):
    assert iolat("report", fleet, "--output", tmp_path / name).stdout == ""
    assert (tmp_path / name).read_text().startswith(start)


def test_an_input_is_never_replaced(iolat, fleet):
    first, second = fleet / "db1.json", fleet / "db2.json"
    before = first.read_bytes()
    os.link(first, fleet / "alias")
    for arguments in [
        (first, second, "-o", first),
        (first, "-o", fleet / "alias"),
        (fleet, "-o", first),
        ("--format", "html", "-o", first, second),
    ]:
        assert "cannot save" in iolat("report", *arguments, status=2).stderr
    assert first.read_bytes() == before


def test_a_refused_input_leaves_the_old_output(iolat, fleet, tmp_path):
    (tmp_path / "out.prom").write_text("old")
    iolat("report", fleet, tmp_path / "missing.json", "-o", tmp_path / "out.prom", status=2)
    assert (tmp_path / "out.prom").read_text() == "old"


def test_a_registry_gives_the_rows_of_the_proposal(iolat, tmp_path):
    with writer(tmp_path / "registry") as record:
        record(WAL, 7_999, 2)
        record(WAL, 8_000, 3)
        record(WAL, 20 * SECOND)
    rows = iolat.json("report", tmp_path / "registry", "--rows")
    assert list(rows[0]) == [
        *["backend_type", "object", "context", "io_type"],
        *["bucket_latency_us", "bucket_count", "stats_reset"],
    ]
    found = {row["bucket_latency_us"]: row["bucket_count"] for row in rows if row["bucket_count"]}
    assert (len(rows), found) == (16, {"[0,8)": 2, "[8,16)": 3, "[131072,)": 1})
    lines = iolat("report", tmp_path / "registry", "--rows").stdout.splitlines()
    assert lines[2].split() == ["client", "backend", "wal", "normal", "fsync", "[8,16)", "3"]
    assert lines[-1] == f"stats_reset: {rows[0]['stats_reset']}"


def test_rows_with_long_labels_fit_80_columns(iolat, tmp_path):
    labels = {"backend_type": "autovacuum launcher", "object": "temp relation"}
    made = make_series([9000] * 3, **labels, context="bulkwrite", io_type="writeback")
    text = iolat("report", save(tmp_path / "a.json", made), "--rows").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert all(value in text for value in made["labels"].values())
    assert ["[8,16)", "3"] in map(str.split, text.splitlines())


def test_a_registry_is_grouped_and_filtered_by_process(iolat, tmp_path):
    path = tmp_path / "registry"
    with writer(path) as one, ExitStack() as later:
        one(HEAP, 5000, 3)
        other = later.enter_context(writer(path))

        other(HEAP, 5000, 4)
        other(HEAP, -1)
        assert counts(iolat.json("report", path, "--group-by=object")) == {"relation read": 7}
        by_pid = iolat.json("report", path, "--group-by=pid")
        assert series(by_pid, pid=str(other.pid))["count"] == 4
        assert len(by_pid["unfinished"]) == 1
        alone = iolat.json("report", path, f"--filter=pid={one.pid}")
        assert (series(alone)["count"], alone["unfinished"]) == (3, [])
        by_name = series(iolat.json("report", path, "--group-by=process"))
        named = iolat.json("report", path, f"--filter=process={by_name['labels']['process']}")
        assert by_name["count"] == series(named)["count"] == 7


def test_a_registry_is_never_replaced(iolat, fleet, tmp_path):
    with writer(tmp_path / "registry") as record:
        record(WAL, 1)
    assert "a registry" in iolat("report", fleet, "-o", tmp_path / "registry", status=2).stderr


def test_an_interval_follows_a_live_registry_with_whole_files(iolat, tmp_path):
    path, output = tmp_path / "registry", tmp_path / "live.prom"

    def shows(count):
        text = output.read_text() if output.exists() else None
        assert text is None or text.splitlines()[-1].startswith("iolat_oldest_in_flight_seconds{")
        return text and f'le="+Inf"}} {count}\n' in text

    with writer(path) as record:
        record(WAL, 5000, 2)
        with iolat.start("report", path, "--interval", "20ms", "--output", output) as process:
            try:
                wait_until(lambda: shows(2))
                record(WAL, 5000, 3)
                wait_until(lambda: shows(5))
                path.rename(tmp_path / "away")
                assert "cannot read" in process.stderr.readline()
                (tmp_path / "away").rename(path)
                record(WAL, 5000, 4)
                wait_until(lambda: shows(9))
            finally:
                process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert sorted(os.listdir(tmp_path)) == ["live.prom", "registry"]


def test_a_summary_has_bytes_a_second_the_mean_and_the_total_time(iolat, tmp_path):
    reads = make_series([10**6, 3 * 10**6] * 500, elapsed_ns=4 * 10**9) | {"bytes": 50 * 10**6}
    text = iolat("report", save(tmp_path / "reads.json", reads)).stdout
    for words in ["12.5 MB/s", "mean 2.00 ms", "total 2.00 s"]:
        assert words in text
