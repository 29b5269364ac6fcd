"""iolat report on what the installed fio really prints."""

import json

import pytest
from support import Command, need, series


@pytest.fixture
def fio(tmp_path):
    def run(*options, output="json+"):
        common = [f"--filename={tmp_path}/data", "--size=4M", f"--output-format={output}"]
        return Command(need("fio"))(*common, *options).stdout

    return run


@pytest.mark.parametrize("kind", ["clat", "lat"])
def test_percentiles_match_fios_own_within_a_bin(iolat, fio, kind):
    options = ["--rw=randrw", "--fsync=8", "--numjobs=2", "--group_reporting"]
    text = fio("--name=a", *options, f"--lat_percentiles={int(kind == 'lat')}")
    [job] = json.loads(text)["jobs"]
    result = iolat.json("report", input=text)
    for io_type, theirs in [
        ("read", job["read"][f"{kind}_ns"]),
        ("write", job["write"][f"{kind}_ns"]),
        ("fsync", job["sync"]["lat_ns"]),
    ]:
        ours = series(result, io_type=io_type)
        assert [ours[name] for name in ["count", "min_ns", "max_ns"]] == [
            theirs[name] for name in ["N", "min", "max"]
        ]
        assert ours["sum_ns"] / ours["count"] == pytest.approx(theirs["mean"])
        for percent, ns in ours["percentiles_ns"].items():
            # fio finds the rank in floating point, so one that is exactly whole can go either way.
            if round(float(percent) * 10) * ours["count"] % 1000:
                assert ns == pytest.approx(theirs["percentile"][f"{float(percent):f}"], rel=1 / 64)


def test_warnings_text_reports_and_several_jobs_make_no_difference(iolat, fio):
    text = fio("--iodepth=4", "--rw=randread", "--name=a", "--name=b", output="normal,json+")
    assert not text.startswith("{")
    [reads] = iolat.json("report", input=text)["series"]
    assert (reads["count"], reads["bytes"]) == (2048, 8 << 20)


def test_running_totals_are_counted_once(iolat, fio):
    text = fio("--name=a", "--rate_iops=400", "--number_ios=900", "--status-interval=1")
    assert text.count('"fio version"') > 1
    assert series(iolat.json("report", input=text))["count"] == 900


def test_two_runs_in_one_stream_are_both_counted(iolat, fio):
    text = fio("--name=a") + fio("--name=a")
    assert series(iolat.json("report", input=text))["count"] == 2048


def test_plain_json_gets_the_name_of_the_option(iolat, fio):
    run = iolat("report", input=fio("--name=a", output="json"), status=2)
    assert "--output-format=json+" in run.stderr


def test_reads_and_writes_in_one_histogram_are_refused(iolat, fio):
    text = fio("--name=a", "--rw=rw", "--unified_rw_reporting=1")
    assert "unified_rw_reporting" in iolat("report", input=text, status=2).stderr
