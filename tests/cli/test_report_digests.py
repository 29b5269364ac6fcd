"""Inputs with figures and no histogram: fio's plain JSON, and waits that clat leaves out."""

import json

import pytest
from results import FIXTURES, draw
from support import series, warning_codes

PERCENTS = [1, 10, 40, 50, 60, 90, 95, 99, 99.5, 99.9]


def rank(latencies, percent):
    return sorted(latencies)[-int(-len(latencies) * percent // 100) - 1]


def figures(latencies, percents=()):
    stated = {f"{percent:f}": rank(latencies, percent) for percent in percents}
    mean = sum(latencies) / len(latencies)
    summary = {"min": min(latencies), "max": max(latencies), "mean": mean, "N": len(latencies)}
    return summary | ({"percentile": stated} if stated else {})


def output(completions, submissions=None):
    read = {"runtime": 2000, "total_ios": len(completions), "io_bytes": 4096 * len(completions)}
    read["clat_ns"] = figures(completions, PERCENTS)
    if submissions:
        read["slat_ns"] = figures(submissions)
        read["lat_ns"] = figures([a + b for a, b in zip(submissions, completions, strict=True)])
    return json.dumps({"fio version": "fio-3.33", "jobs": [{"jobname": "r", "read": read}]})


@pytest.fixture
def compare(iolat, tmp_path):
    def run(before, after, status):
        (tmp_path / "a").write_text(before)
        (tmp_path / "b").write_text(after)
        return iolat("compare", tmp_path / "a", tmp_path / "b", status=status).stdout

    return run


def test_the_figures_are_fios_and_no_histogram_is_made_up(iolat):
    latencies = draw(2000)
    result = iolat.json("report", input=output(latencies))
    reads = series(result)
    assert (reads["count"], reads["sum_ns"]) == (2000, sum(latencies))
    assert reads["percentiles_ns"]["99"] == rank(latencies, 99)
    assert "buckets" not in reads
    assert iolat.json("report", input=json.dumps(result)) == result
    assert "no histogram" in iolat("report", input=output(latencies)).stdout


@pytest.mark.parametrize(
    "option", ["--format=csv", "--format=prometheus", "--format=hdr", "--rows"]
)
def test_a_format_of_buckets_is_refused(iolat, option):
    run = iolat("report", option, input=output(draw(10)), status=2)
    assert "json+" in run.stderr and not run.stdout


def test_a_sum_has_bounds_that_hold_the_true_percentiles(iolat):
    fast, slow = draw(2000), [3 * ns for ns in draw(500)]
    text = output(slow) + "\n" + output(fast)
    reads = series(iolat.json("report", input=text))
    assert (reads["count"], reads["percentiles_ns"]) == (2500, {})
    assert [percent for percent, _, _ in reads["percentile_bounds"]] == PERCENTS
    for percent, low, high in reads["percentile_bounds"]:
        assert low <= rank(fast + slow, percent) <= high
    assert " to " in iolat("report", input=text).stdout


def test_a_histogram_can_be_added_to_figures(iolat):
    binned = (FIXTURES / "fio-3.33.json").read_text()
    count = series(iolat.json("report", input=binned), io_type="read")["count"]
    result = iolat.json("report", "--group-by=io_type", input=binned + output(draw(100)))
    assert series(result, io_type="read")["count"] == count + 100


def test_fio_2_gives_microseconds_and_pads_its_percentiles(iolat):
    clat = {"min": 90, "max": 900, "mean": 120.5, "percentile": {"50.000000": 100, "0.00": 0}}
    job = {"jobname": "old", "read": {"io_bytes": 400, "total_ios": 100, "clat": clat}}
    text = json.dumps({"fio version": "fio-2.1.11", "jobs": [job]})
    reads = series(iolat.json("report", input=text))
    assert (reads["count"], reads["bytes"], reads["sum_ns"]) == (100, 409_600, 12_050_000)
    assert reads["percentiles_ns"] == {"50": 100_000}


def test_a_wait_in_submission_is_counted(iolat, compare):
    completions, submissions = [700] * 2000, [1_000_000 + ns // 10 for ns in draw(2000)]
    before = output(completions, submissions)
    result = iolat.json("report", input=before)
    assert series(result)["sum_ns"] == sum(completions + submissions)
    for percent, low, high in series(result)["percentile_bounds"]:
        assert low <= rank(submissions, percent) + 700 <= high
    assert warning_codes(result) == {"fio-total-latency"}
    compare(before, output(completions, [10 * ns for ns in submissions]), status=1)


def test_a_wait_that_moved_into_submission_does_not_pass(compare):
    completions = [100_000] * 2000
    compare(output(completions, [3000] * 2000), output(completions, [70_000] * 2000), status=4)


def test_compare_judges_percentiles_and_the_mean(compare):
    latencies = [1_000_000 + ns for ns in draw(5000)]
    compare(output(latencies), output(latencies), status=0)
    compare(output(latencies), output([2 * ns for ns in latencies]), status=1)
    assert "mean" in compare(output(latencies), output([*latencies, 10**10]), status=4)
    compare(output(latencies), output(latencies + [10**9] * 10), status=1)


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"mean": 1}, "min, mean and max contradict"),
        ({"N": 0}, "how many operations"),
        ({"percentile": {"50.0": 10**9, "90.0": 1}}, "contradict each other"),
    ],
)
def test_figures_that_disagree_are_refused(iolat, change, says):
    document = json.loads(output(draw(100)))
    document["jobs"][0]["read"]["clat_ns"] |= change
    assert says in iolat("report", input=json.dumps(document), status=2).stderr
