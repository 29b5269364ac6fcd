"""iolat report on what the installed fio really prints."""

import json
import subprocess
import time

import pytest
from support import Command, need, series, warning_codes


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


@pytest.mark.parametrize("output", ["json", "json+"])
def test_running_totals_are_counted_once(iolat, fio, output):
    text = fio(
        "--name=a", "--rate_iops=400", "--number_ios=900", "--status-interval=1", output=output
    )
    assert text.count('"fio version"') > 1
    assert series(iolat.json("report", input=text))["count"] == 900


@pytest.mark.parametrize("output", ["json", "json+"])
def test_two_runs_in_one_stream_are_both_counted(iolat, fio, output):
    text = fio("--name=a", output=output) + fio("--name=a", output=output)
    assert series(iolat.json("report", input=text))["count"] == 2048


def test_plain_json_gives_fios_own_figures(iolat, fio):
    text = fio("--name=a", "--rw=write", "--fsync=8", output="json")
    [job] = json.loads(text)["jobs"]
    result = iolat.json("report", input=text)
    for io_type, theirs in [("write", job["write"]["clat_ns"]), ("fsync", job["sync"]["lat_ns"])]:
        ours = series(result, io_type=io_type)
        assert (ours["count"], ours["max_ns"]) == (theirs["N"], theirs["max"])
        assert ours["percentiles_ns"]["50"] == theirs["percentile"]["50.000000"]


def test_a_job_that_was_not_timed_is_left_out(iolat, fio):
    fill = ["--name=fill", "--rw=write", "--gtod_reduce=1"]
    result = iolat.json("report", input=fio(*fill, "--name=r", "--stonewall"))
    assert [(one["labels"]["job"], one["count"]) for one in result["series"]] == [("r", 1024)]
    assert warning_codes(result) == {"fio-untimed"}
    assert "gtod_reduce" in iolat("report", input=fio(*fill), status=2).stderr


@pytest.mark.parametrize("output", ["json", "json+"])
def test_a_servers_running_totals_are_counted_once(iolat, tmp_path, output):
    job = f"[a]\nfilename={tmp_path}/data\nsize=4M\nnumjobs=2\nrate_iops=400\nnumber_ios=600\n"
    (tmp_path / "job.fio").write_text(job)
    with subprocess.Popen([need("fio"), "--server=sock:s"], cwd=tmp_path) as server:
        try:
            while not (tmp_path / "s").exists() and server.poll() is None:
                time.sleep(0.1)
            options = ["job.fio", "--status-interval=1", f"--output-format={output}"]
            text = Command(need("fio"))("--client=sock:s", *options, cwd=tmp_path).stdout
        finally:
            server.kill()
    assert text.count('"jobname" : "a"') > 2
    assert series(iolat.json("report", input=text))["count"] == 1200


@pytest.mark.parametrize("option", ["--log_offset=1", "--log_prio=1", "--log_unix_epoch=1"])
def test_a_latency_log_gives_what_the_json_does(iolat, fio, tmp_path, option):
    [job] = json.loads(fio("--name=a", "--rw=randrw", f"--write_lat_log={tmp_path}/a", option))[
        "jobs"
    ]
    result = iolat.json("report", tmp_path / "a_clat.1.log")
    for io_type in ["read", "write"]:
        ours, theirs = series(result, io_type=io_type), job[io_type]["clat_ns"]
        assert (ours["count"], ours["max_ns"]) == (theirs["N"], theirs["max"])
        assert ours["sum_ns"] / ours["count"] == pytest.approx(theirs["mean"])


@pytest.mark.parametrize("coarseness", [0, 3, 6])
def test_a_histogram_log_bounds_the_latencies_that_it_counted(iolat, fio, tmp_path, coarseness):
    logs = [f"--write_hist_log={tmp_path}/a", f"--write_lat_log={tmp_path}/a", "--log_hist_msec=50"]
    fio("--name=a", "--rate_iops=2000", f"--log_hist_coarseness={coarseness}", *logs)
    reads = series(iolat.json("report", tmp_path / "a_clat_hist.1.log"))
    lines = (tmp_path / "a_clat.1.log").read_text().splitlines()[: reads["count"]]
    theirs = sorted(int(line.split(",")[1]) for line in lines)
    assert reads["count"] > 100 and reads["min_ns"] <= theirs[0] <= theirs[-1] <= reads["max_ns"]
    for low, high, count in reads["buckets"]:
        assert count == sum(low <= ns < high for ns in theirs)


def test_reads_and_writes_in_one_histogram_are_refused(iolat, fio):
    text = fio("--name=a", "--rw=rw", "--unified_rw_reporting=1")
    assert "unified_rw_reporting" in iolat("report", input=text, status=2).stderr
