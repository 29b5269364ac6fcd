"""iolat compare: what it flags, and what it must not."""

import json

import pytest
from results import FIXTURES, draw, make_series, save
from support import warning_codes

TRIALS = 20


@pytest.fixture
def compare(iolat, tmp_path):
    """Compares two lists of runs, each a list of latencies. Gives the status and the metrics."""

    def run(before, after, *options, **series_options):
        for name, runs in [("a", before), ("b", after)]:
            for i, latencies in enumerate(runs):
                save(tmp_path / name / f"{i}.json", make_series(latencies, **series_options))
        done = iolat("compare", tmp_path / "a", tmp_path / "b", "--json", *options, status=None)
        return done.returncode, json.loads(done.stdout)["series"][0]["metrics"]

    return run


def scaled(latencies, factor, every=1):
    return [int(ns * factor) if i % every == 0 else ns for i, ns in enumerate(latencies)]


def test_the_change_in_each_figure_is_reported(compare):
    status, metrics = compare([[100] * 20_000], [[125] * 10_000])
    changes = {name: metric["change_percent"] for name, metric in metrics.items()}
    assert changes == {"rate": -50, "p50": 25, "p99": 25, "p99.9": 25, "max": 25}
    outcomes = [metric["outcome"] for metric in metrics.values()]
    assert (status, outcomes) == (1, ["not-gated", "regression", "ok", "not-gated", "not-gated"])


def test_the_verdict_and_what_moved_come_first(iolat, tmp_path):
    def side(name, *latencies):
        every = [make_series([ns] * 2000, disk=str(i)) for i, ns in enumerate(latencies)]
        return save(tmp_path / name, *every)

    def findings(a, b, status):
        document = json.loads(iolat("compare", a, b, "--json", status=status).stdout)
        return [(finding["code"], finding["message"]) for finding in document["findings"]]

    a, b = side("a.json", 10**6, 10**6, 10**6), side("b.json", 3 * 10**6, 2 * 10**6, 8 * 10**5)
    assert findings(a, b, 1)[1:] == [
        ("rose", "p50 of read disk=0 rose from 1.00 ms to 3.00 ms."),
        ("rose", "p99 of read disk=0 rose from 1.00 ms to 3.00 ms."),
        ("rose", "p50 of read disk=1 rose from 1.00 ms to 2.00 ms."),
        ("rose", "In all, 4 percentiles rose."),
        ("fell", "p50 of read disk=2 fell from 1.00 ms to 800 us."),
    ]
    assert findings(a, a, 0) == [("pass", "Verdict: pass. No regression.")]
    assert [code for code, _ in findings(a, side("part.json", 10**5), 4)] == ["undecided"]
    lines = iolat("compare", a, b, status=1).stdout.splitlines()
    assert lines[3].startswith("! Verdict: fail. Regression") and lines[-1] == "verdict: fail"


def test_a_short_runs_tail_from_the_cpu_is_not_blamed_on_a_rough_input(iolat, tmp_path):
    a = save(tmp_path / "a.json", make_series([10**5] * 5000))
    excuse = [{"code": "scheduler-tail", "message": "It had no CPU."}]
    b = save(tmp_path / "b.json", make_series([10**5] * 280 + [10**6] * 20), warnings=excuse)
    text = iolat("compare", a, b, status=4).stdout
    assert "within the noise" in text and "roughly" not in text and "closely" not in text


@pytest.mark.parametrize(
    ("factor", "every", "flagged"), [(1, 1, 0), (1.04, 1, 0), (1.2, 1, TRIALS), (10, 25, TRIALS)]
)
def test_slowdowns_are_flagged_and_chance_is_not(compare, factor, every, flagged):
    statuses = [
        compare([draw(1500, seed=seed)], [scaled(draw(1500, seed=-1 - seed * 99), factor, every)])[
            0
        ]
        for seed in range(100, 100 + TRIALS)
    ]
    assert sorted(statuses) == [0] * (TRIALS - flagged) + [1] * flagged


def test_a_median_that_hops_between_two_humps_is_noise(compare):
    fast, slow = [5_000], [150_000]
    status, metrics = compare([fast * 1010 + slow * 990], [fast * 990 + slow * 1010])
    assert (status, metrics["p50"]["outcome"]) == (4, "noise")


def test_a_step_into_the_next_coarse_bucket_is_noise(compare):
    layout = (0, 8192, 1 << 27)
    before, after = [16_383] * 2000 + [40_000], [16_384] * 2000 + [40_000]
    assert compare([before], [after], layout=layout)[0] == 4


def test_a_rise_inside_one_coarse_bucket_does_not_pass(compare):
    layout = (0, 8192, 1 << 27)
    before, after = ([ns] * 2000 + [8000, 40_000] for ns in (17_000, 30_000))
    assert compare([before], [after], layout=layout)[0] == 4
    assert compare([before], [before], layout=layout)[0] == 0


def test_one_short_burst_is_noise_but_the_same_spread_out_is_not(compare):
    calm = draw(2000, sigma=0.05)
    assert compare([calm], [[10**7] * 40 + calm[40:]], intervals=20)[0] == 4
    assert compare([calm], [scaled(calm, 50, every=50)], intervals=20)[0] == 1


def test_a_long_stall_is_a_regression(compare):
    calm = draw(2000, sigma=0.05)
    assert compare([calm], [[10**9] * 400 + calm[400:]], intervals=20)[0] == 1


@pytest.mark.parametrize(
    ("factors", "after", "status"),
    [
        ([0.7, 1.0, 1.3, 0.8, 1.2], [1.25], 4),
        ([0.7, 1.0, 1.3, 0.8, 1.2], [1.0, 1.4, 1.2], 4),
        ([0.7, 1.0, 1.3, 0.8, 1.2], [3.0], 1),
        ([0.99, 1.0, 1.01], [1.25], 1),
        ([1.0], [1.2, 1.25, 1.22], 1),
        ([0.9, 1.0, 1.1, 0.95, 1.05], [1.1, 1.0, 0.9, 1.02, 0.97], 0),
        ([0.9, 1.0, 1.1, 0.95, 1.05], [2, 2, 2, 2, 2], 1),
        ([0.9, 1.0, 1.1, 0.95, 1.05], [2, 2, 2, 2, 40], 1),
        ([0.9, 1.0, 1.1, 0.95, 1.05], [1.08, 1.3, 1.3, 1.3, 1.3], 1),
    ],
)
def test_the_spread_of_repeated_runs_counts_as_noise(compare, factors, after, status):
    base = draw(2000, sigma=0.05)
    runs = [[scaled(base, factor) for factor in side] for side in (factors, after)]
    assert compare(*runs)[0] == status


def test_one_bad_run_of_a_does_not_excuse_the_tail_of_b(compare):
    base = draw(2000, sigma=0.05)
    status, metrics = compare([base] * 4 + [scaled(base, 5)], [scaled(base, 3, every=25)] * 5)
    assert (status, metrics["p99"]["outcome"]) == (4, "noise")


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ([200, 200, 200, 200], [260, 260, 260, 260], 1),
        ([200, 200, 200, 300], [260, 260, 260, 260], 4),
        ([200, 200, 200, 200], [180, 290, 290, 290], 4),
        ([200, 200, 200, 200], [180, 900, 900, 900], 1),
        ([30, 30, 30, 36], [43, 43, 43, 43], 4),
        ([30, 30, 30, 30], [43, 43, 43, 43], 1),
    ],
)
def test_how_a_single_run_varied_counts_as_noise(compare, before, after, status):
    runs = [
        [[ns for i, us in enumerate(side) for ns in draw(2000, us * 1000, 0.1, seed=i)]]
        for side in (before, after)
    ]
    assert compare(*runs, intervals=20)[0] == status


@pytest.mark.parametrize(("depth", "status"), [(1, 1), (32, 4)])
def test_a_deep_queue_drifts_further_between_runs(compare, depth, status):
    before = draw(6000, 88_000, 0.1) + draw(2000, 100_000, 0.1)
    runs = [before], [draw(8000, 120_000, 0.1)]
    assert compare(*runs, intervals=20, elapsed_ns=sum(before) // depth)[0] == status


@pytest.mark.parametrize("intervals", [0, 30])
def test_few_samples_can_prove_a_regression(compare, intervals):
    status, metrics = compare([draw(5000)], [scaled(draw(300), 1000, 20)], intervals=intervals)
    assert (status, metrics["p99"]["outcome"]) == (1, "regression")


def test_a_gate_with_few_samples_passes_only_if_they_prove_it(compare):
    assert compare([[100] * 5000], [[100] * 300])[0] == 4
    assert compare([[100] * 5000], [[100] * 300], "--threshold=p50=10")[0] == 0
    assert compare([[100] * 5000], [[100] * 500])[0] == 0
    assert compare([[100] * 5000], [[100] * 498 + [900] * 2])[0] == 4
    assert compare([[100] * 3], [[900] * 3])[0] == 4
    status, metrics = compare([[100] * 20], [[900] * 20])
    assert (status, metrics["p99"]["outcome"], metrics["p99"]["a"]) == (1, "too-few-samples", None)


def test_thresholds_replace_the_defaults(compare):
    before, after = [[100] * 2000], [[120] * 2000]
    assert compare(before, after, "--threshold", "p50=30%")[0] == 0
    status, metrics = compare(before, after, "--threshold", "P50 = 30, 75=+15%")
    assert (status, metrics["p75"]["outcome"]) == (1, "regression")
    assert compare(after, before)[1]["p50"]["outcome"] == "improved"


@pytest.mark.parametrize("text", ["p99", "p100=5", "p50=-1", "p50=fast", "p99,9=5", ""])
def test_a_threshold_that_makes_no_sense_is_refused(iolat, text):
    path = FIXTURES / "result-v1.json"
    assert "p99=50%" in iolat("compare", path, path, "--threshold", text, status=2).stderr


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"cache": "warm"}, 4),
        ({"block_size": 8192}, 4),
        ({"rate": 50}, 4),
        ({"engine": "io_uring"}, 0),
    ],
)
def test_a_different_method_is_warned_of_and_other_work_cannot_pass(
    iolat, tmp_path, change, status
):
    workload = {"cache": "direct", "engine": "sync", "block_size": 4096, "seed": 1}
    reads = make_series([100] * 2000)
    first = save(tmp_path / "a.json", reads, workload=workload)
    alike = save(tmp_path / "b.json", reads, workload=workload | {"seed": 2})
    unlike = save(tmp_path / "c.json", reads, workload=workload | change)
    assert iolat.json("compare", first, alike)["warnings"] == []
    [warning] = iolat.json("compare", first, unlike, status=status)["warnings"]
    assert next(iter(change)) in warning["message"]
    slower = save(tmp_path / "d.json", make_series([200] * 2000), workload=workload | change)
    iolat("compare", first, slower, status=1)


@pytest.mark.parametrize(
    ("changes", "status"),
    [([{}, {"size": 512}], 0), ([{}, {"cache": "warm"}], 4), ([{"cache": "warm"}] * 2, 4)],
)
def test_other_work_is_noticed_among_repeated_surveys(iolat, tmp_path, changes, status):
    reads = make_series([100] * 2000, part="pread")
    for side, runs in [("a", [{}, {}]), ("b", changes)]:
        for seed, change in enumerate(runs):
            parts = {"pread": {"cache": "direct", "size": 1024, "seed": seed} | change}
            save(tmp_path / side / f"{seed}.json", reads, workload={"parts": parts})
    iolat("compare", tmp_path / "a", tmp_path / "b", status=status)


def test_what_could_not_be_compared_is_not_passed_over(iolat, tmp_path):
    reads, writes = make_series([100] * 50), make_series([100] * 50, io_type="write")
    both = save(tmp_path / "a.json", reads, writes)
    failed = save(tmp_path / "b.json", reads | {"errors": 3}, status="failed")
    codes = warning_codes(iolat.json("compare", both, failed, status=1))
    assert codes == {"unmatched-series", "incomplete-run", "failed-operations"}
    only_writes = save(tmp_path / "c.json", writes)
    assert "same labels" in iolat("compare", failed, only_writes, status=2).stderr


def test_text_shows_both_histograms_within_80_columns(iolat, tmp_path):
    before = save(tmp_path / "a.json", make_series([3000] * 2000 + [10**12]))
    after = save(tmp_path / "b.json", make_series([3000] * 500 + [9000] * 1500))
    for locale in ["C", "C.UTF-8"]:
        text = iolat("compare", before, after, status=1, env={"LC_ALL": locale}).stdout
        rows = {line.split()[0]: line.split() for line in text.splitlines() if line}
        assert {"2000", "500"} <= set(rows["[2,4)"]) and rows["[8,16)"][1:4] == [
            "0",
            "0.00",
            "1500",
        ]
        assert rows["p50"][-1] == "REGRESSION"
        assert max(map(len, text.splitlines())) <= 80


def test_a_slower_disk_and_a_slower_tail_are_flagged(iolat, slowfs, tmp_path):
    data = slowfs.file()

    def measure(name):
        iolat("read", data, "--count", "1200", "--jobs", "4", "--output", tmp_path / name)
        return tmp_path / name

    slowfs.delay("read", ms=4)
    before = measure("before")
    slowfs.hump("read", every=10, ms=60)
    tail = iolat.json("compare", before, measure("tail"), "--threshold=p95=50%", status=1)
    assert tail["series"][0]["metrics"]["p95"]["outcome"] == "regression"
    slowfs.hump("read", every=0, ms=0)
    slowfs.delay("read", ms=10)
    slower = iolat.json("compare", before, measure("slower"), status=1)
    assert slower["series"][0]["metrics"]["p50"]["outcome"] == "regression"


@pytest.mark.parametrize(
    "trouble",
    [
        {"status": "failed"},
        {"warnings": [{"code": "fio-errors-skipped", "message": "Went on."}]},
        {"status": "interrupted", "warnings": [{"code": "unfinished", "message": "Stuck."}]},
    ],
)
def test_a_disk_that_began_to_fail_or_hang_does_not_pass(iolat, tmp_path, trouble):
    reads = make_series([100] * 2000)
    sound = save(tmp_path / "sound.json", reads)
    broken = save(tmp_path / "broken.json", reads, **trouble)
    assert "a run of B" in iolat.json("compare", sound, broken, status=1)["verdict"]["message"]
    iolat("compare", sound, save(tmp_path / "empty.json", make_series([]), **trouble), status=1)
    iolat("compare", broken, sound)
    iolat("compare", broken, broken, status=4)
    iolat("compare", sound, save(tmp_path / "stopped.json", reads, status="interrupted"), status=4)


def test_a_clock_is_shown_in_nanoseconds(iolat, tmp_path):
    path = save(tmp_path / "a.json", make_series([20] * 2000), command="clock")
    assert "[16,32)" in iolat("compare", path, path).stdout
    assert "[16,32)" in iolat("report", path).stdout
    assert "[16,32)" not in iolat("report", path, "--ranges=log2").stdout
