"""fio's output in the shapes that other versions and options give it. See also peers/."""

import copy
import json

import pytest
from results import FIXTURES, SECOND, bucket_of
from support import series, warning_codes


@pytest.fixture
def output():
    return json.loads((FIXTURES / "fio-3.33.json").read_text())


def distributions(output):
    for job in output["jobs"]:
        yield from (job["read"]["clat_ns"], job["write"]["clat_ns"], job["sync"]["lat_ns"])


def read(iolat, output, *options):
    return iolat.json("report", *options, input=json.dumps(output))


def refusal(iolat, output):
    return iolat("report", input=json.dumps(output), status=2).stderr


def test_fio_before_3_18_has_no_sample_count(iolat, output):
    expected = read(iolat, output)
    for distribution in distributions(output):
        del distribution["N"]
    assert read(iolat, output) == expected


@pytest.mark.parametrize("keys", ["values", "indexes"])
def test_fio_2_counts_microseconds(iolat, keys):
    by_index = {"0": 0, "100": 7, "317": 3, "FIO_IO_U_PLAT_BITS": 6, "FIO_IO_U_PLAT_NR": 1216}
    bins = {"100": 7, "1004": 3} if keys == "values" else by_index
    clat = {"min": 100, "max": 1007, "mean": 371.2, "bins": bins}
    job = {"jobname": "old", "read": {"io_bytes": 40, "runtime": 2000, "clat": clat}}
    result = read(iolat, {"fio version": "fio-2.16", "jobs": [job]})
    reads = series(result)
    assert (reads["count"], reads["bytes"], reads["elapsed_ns"]) == (10, 40960, 2 * SECOND)
    assert (reads["min_ns"], reads["max_ns"], reads["sum_ns"]) == (100_000, 1_007_000, 3_712_000)
    assert reads["percentiles_ns"]["50"] == pytest.approx(100_000, rel=1 / 64)
    assert warning_codes(result) == {"fio-microseconds"}


def test_latencies_past_the_last_bin_are_not_stuck_at_17_seconds(iolat, output):
    bins = {"1004": 1, "17112760320": 2}
    clat = {"min": 1000, "max": 60 * SECOND, "mean": 30.0 * SECOND, "N": 3, "bins": bins}
    output["jobs"][0]["read"]["clat_ns"] = clat
    reads = series(read(iolat, output), io_type="read")
    assert reads["buckets"] == [[*bucket_of(1000, 6), 1], [1 << 34, None, 2]]
    assert reads["max_ns"] == 60 * SECOND


def test_an_overrun_leaves_the_bins_below_it_alone(iolat, output):
    bins = {"9999220736": 80, "17112760320": 20}
    clat = {"min": 10 * SECOND, "max": 90 * SECOND, "mean": 15.0 * SECOND, "bins": bins}
    output["jobs"][0]["read"]["clat_ns"] = clat
    percentiles = series(read(iolat, output), io_type="read")["percentiles_ns"]
    assert percentiles["50"] == pytest.approx(10 * SECOND, rel=1 / 64)


def test_jobs_that_wait_for_each_other_add_their_times(iolat, output):
    one = series(read(iolat, output))
    output["jobs"].append(copy.deepcopy(output["jobs"][0]))
    together = series(read(iolat, output))
    output["jobs"][1]["groupid"] = 1
    in_turn = series(read(iolat, output))
    assert together["count"] == in_turn["count"] == 2 * one["count"]
    assert together["elapsed_ns"] * 2 == in_turn["elapsed_ns"] == 2 * one["elapsed_ns"]
    for job in output["jobs"]:
        job["elapsed"], job["read"]["runtime"] = 3, 2000
    assert series(read(iolat, output), io_type="read")["elapsed_ns"] == 2 * SECOND


def test_jobs_are_told_apart_if_they_differ_or_on_request(iolat, output):
    output["jobs"].append(copy.deepcopy(output["jobs"][0]) | {"jobname": "other"})
    output["jobs"][1]["job options"]["name"] = "other"
    assert len(read(iolat, output)["series"]) == 3
    assert len(read(iolat, output, "--group-by=job")["series"]) == 6
    output["jobs"][1]["job options"]["rw"] = "rw"
    assert "4 KiB sequential" in series(read(iolat, output), job="other")["description"]


def test_a_group_of_unlike_jobs_is_not_described_as_its_last(iolat, output):
    output["jobs"][0]["job options"]["bs"] = "1M"
    output["jobs"].append({"jobname": "", "read": {"total_ios": 0}})
    reads = series(read(iolat, output), io_type="read")
    assert reads["labels"] == {"io_type": "read"} and "description" not in reads


def compared(iolat, tmp_path, before, after):
    for name, document in ("a", before), ("b", after):
        (tmp_path / name).write_text(json.dumps(document))
    gates = "--threshold=p50=10", "--filter=io_type=read"
    return iolat.json("compare", tmp_path / "a", tmp_path / "b", *gates, status=None)


def with_options(output, options, **global_options):
    changed = copy.deepcopy(output) | {"global options": global_options}
    own = changed["jobs"][0]["job options"]
    own.pop("direct", None)
    own |= options
    return changed


@pytest.mark.parametrize(
    ("shared", "own", "cache"),
    [
        ({"direct": "1"}, {}, "direct"),
        ({"direct": "1"}, {"buffered": "1"}, "buffered"),
        ({"direct": "0", "buffered": "1"}, {"direct": "1"}, "direct"),
        ({}, {"buffered": "0", "direct": "0"}, "buffered"),
    ],
)
def test_the_later_of_direct_and_buffered_holds(iolat, output, shared, own, cache):
    assert read(iolat, with_options(output, own, **shared))["workload"]["cache"] == cache


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"fdatasync": "1"}, {"fdatasync": "32"}),
        ({}, {"rwmixread": "90"}),
        ({"rwmixread": "10"}, {"rwmixwrite": "10"}),
        ({}, {"random_distribution": "zipf:2"}),
        ({}, {"ioengine": "null"}),
    ],
)
def test_lighter_work_does_not_pass(iolat, output, tmp_path, before, after):
    before, after = with_options(output, before), with_options(output, after)
    assert compared(iolat, tmp_path, before, before)["verdict"]["outcome"] == "pass"
    found = compared(iolat, tmp_path, before, after)
    assert found["verdict"]["outcome"] == "undecided"
    assert "different-workloads" in warning_codes(found)


def test_a_group_is_known_by_its_time_and_passes_only_beside_a_like_one(iolat, output, tmp_path):
    group = copy.deepcopy(output)
    job = group["jobs"][0]
    job["read"]["runtime"] = job["write"]["runtime"] = 1000
    job["job_runtime"] = 2000
    assert warning_codes(read(iolat, group)) == {"fio-group"}
    assert compared(iolat, tmp_path, output, group)["verdict"]["outcome"] == "undecided"
    assert compared(iolat, tmp_path, group, group)["verdict"]["outcome"] == "pass"
    larger = copy.deepcopy(group)
    larger["jobs"][0]["read"]["io_bytes"] *= 16
    assert "differ in size" in compared(iolat, tmp_path, larger, group)["verdict"]["message"]


def test_a_synchronous_engine_has_a_depth_of_one(iolat, output):
    for engine, depth in ("psync", 1), ("libaio", 32):
        changed = with_options(output, {"ioengine": engine, "iodepth": "32"})
        assert read(iolat, changed)["workload"]["depth"] == depth


def test_a_coarse_log_gives_ranges_and_no_pass(iolat, tmp_path):
    log = tmp_path / "a_clat_hist.1.log"
    log.write_text("1000, 0, 4096, " + ", ".join(["0"] * 11 + ["5000"] + ["0"] * 17) + "\n")
    assert "p50 65.5 us to 131 us" in iolat("report", log).stdout.replace("µ", "u")
    assert series(iolat.json("report", log))["percentiles_ns"] == {}
    (tmp_path / "b_clat_hist.1.log").write_text(log.read_text())
    text = iolat("compare", log, tmp_path / "b_clat_hist.1.log", status=4).stdout
    assert "too roughly" in text and "not known closely" in text


def test_a_group_is_not_described_by_options_that_cannot_have_written(iolat, output):
    output["jobs"][0]["job options"]["rw"] = "read"
    result = read(iolat, output)
    assert "description" not in series(result, io_type="read")
    assert "pattern" not in result["workload"]


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"bs": "4KiB"}, 4000),
        ({"bs": "4kb"}, 4096),
        ({"bs": "0x1000"}, 4096),
        ({"bs": "4KiB", "kb_base": "1000"}, 4096),
        ({"bs": "4K", "kb_base": "1000"}, 4000),
    ],
)
def test_units_mean_what_they_do_to_fio(iolat, output, options, size):
    output["jobs"][0]["job options"] |= options
    assert read(iolat, output)["workload"]["block_size"] == size


def test_a_job_that_failed_at_once_is_a_failed_run(iolat, output):
    output["jobs"] = [{"jobname": "r", "error": 5, "read": {"io_bytes": 0, "total_ios": 1}}]
    result = read(iolat, output)
    assert (result["status"], series(result)["errors_by_errno"]) == ("failed", {"EIO": 1})
    del output["jobs"][0]["read"]
    assert read(iolat, output)["status"] == "failed"


def test_a_clients_total_is_not_counted_again(iolat, output):
    [job] = output.pop("jobs")
    hosts = [job | {"hostname": name} for name in ["db1", "db2"]]
    output["client_stats"] = [*hosts, hosts[1] | {"jobname": "All clients"}]
    count = job["read"]["clat_ns"]["N"]
    assert series(read(iolat, output))["count"] == 2 * count
    assert series(read(iolat, output, "--group-by=host"), host="db2")["count"] == count


def test_a_failed_job_is_a_failed_result(iolat, output):
    output["jobs"][0]["error"] = 5
    result = read(iolat, output)
    assert (result["status"], warning_codes(result)) == ("failed", {"fio-error"})


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"N": 1}, "clat_ns: N is 1, but the bins hold"),
        ({"max": 1}, "clat_ns: min and max contradict"),
        ({"bins": {"soon": 1}}, "clat_ns.bins.soon: fio has no such bin"),
        ({"bins": {"5": -1}}, "clat_ns.bins.5: it is not a whole number"),
    ],
)
def test_an_inconsistent_distribution_is_refused_with_its_place(iolat, output, change, says):
    output["jobs"][0]["write"]["clat_ns"] |= change
    assert f"standard input: jobs[0].write.{says}" in refusal(iolat, output)
