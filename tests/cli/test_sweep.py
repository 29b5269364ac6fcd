"""iolat sweep, end to end. No figure is asserted here: peers/test_guest_sweep.py has those."""

import json
import signal
import tempfile

import pytest
from devices import without_io_uring
from results import SECOND, draw, make_series, save
from support import series, wait_until, warning_codes

QUICK = ["--duration", "50ms", "--size", "1M"]


def values(result, label):
    return sorted(
        {int(each["labels"][label]) for each in result["series"] if label in each["labels"]}
    )


def test_it_prints_a_row_a_step_and_report_prints_the_same(iolat, data_file, tmp_path):
    saved = tmp_path / "sweep.json"
    text = iolat("sweep", data_file, *QUICK, "--over", "Rate = 2k, 1000,4K,1k", "-o", saved).stdout
    result = json.loads(saved.read_text())
    assert result["sweep"]["over"] == "rate" and result["sweep"]["capacity_per_s"] > 0
    assert values(result, "rate") == [1000, 2000, 4000]
    rows = [line.split()[0] for line in text.splitlines() if line.strip()]
    assert rows[rows.index("offered") + 1 :][:5] == ["1000", "2000", "4000", "flat", "flat"]
    assert "The capacity is" in text
    assert max(map(len, text.splitlines())) <= 80
    assert iolat("report", saved).stdout == text
    assert "cum %" in iolat("report", saved, "--filter", "rate=2k").stdout


@pytest.mark.parametrize(
    ("options", "label", "steps", "types"),
    [
        ("--over depth=1,4 --workload write", "depth", [1, 4], {"write"}),
        ("--over jobs=2,3 --workload mix", "jobs", [2, 3], {"read", "write"}),
        ("--over block-size=4k,64k", "block_size", [4096, 65536], {"read"}),
        ("--over depth=1,2 --workload wal", "depth", [1, 2], {"write", "fsync", "commit"}),
    ],
)
def test_each_step_has_its_setting(iolat, tmp_path, options, label, steps, types):
    result = iolat.json("sweep", tmp_path, *QUICK, *options.split())
    assert result["sweep"]["over"] == label and label not in result["workload"]
    assert values(result, label) == steps
    assert {each["labels"]["io_type"] for each in result["series"]} == types
    assert series(result, part="again")["labels"][label] == str(steps[0])
    for each in result["series"]:
        size = int(each["labels"].get("block_size", result["workload"].get("block_size", 0)))
        assert each["bytes"] == each["count"] * size * (each["labels"]["io_type"] != "fsync")
    assert not list(tmp_path.iterdir())


@pytest.mark.plain_build
def test_without_io_uring_threads_give_the_depth(iolat, slowfs):
    data = slowfs.file()
    slowfs.delay("read", ms=20)
    result = iolat.json("sweep", data, *QUICK, "--over=rate=100", wrap=without_io_uring(1))
    assert result["workload"]["engine"] == "sync"
    assert slowfs.most_at_once("read") >= 4


def test_ctrl_c_keeps_the_finished_steps(iolat, data_file, tmp_path):
    saved = tmp_path / "sweep.json"
    options = ["--over=jobs=1,2,3,4,5,6,7,8,9", "--duration=1", "--interval=50ms", "--slo=p50=1m"]
    with iolat.start("sweep", data_file, *options, "-o", saved) as run:
        wait_until(lambda: "jobs=2" in run.stdout.readline())
        run.send_signal(signal.SIGINT)
        text = run.communicate()[0]
    result = json.loads(saved.read_text())
    assert run.returncode == -signal.SIGINT and "status: interrupted" in text
    assert series(result, jobs="1")["elapsed_ns"] >= SECOND
    assert result["verdict"]["outcome"] == "undecided"


def test_errors_end_it_with_no_capacity_and_no_verdict(iolat, slowfs):
    data = slowfs.file()
    slowfs.fail("read", 5, after=20, every=3)
    result = iolat.json("sweep", data, "--slo", "p99=1s", status=3)
    assert result["sweep"] == {"over": "rate"} and "verdict" not in result
    assert series(result)["errors_by_errno"]["EIO"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--slo=p99=1us --slo=p50=1s", "takes one --slo"),
        ("--over=depth --over=jobs", "takes one --over"),
        ("--workload=write --sync-every=2 --slo=p50=1s", "leave out the syncs"),
        ("--over=depth --engine=sync", "--over depth conflicts"),
    ],
)
def test_what_it_could_only_judge_in_part_is_refused(iolat, tmp_path, options, cause):
    assert cause in " ".join(iolat("sweep", tmp_path, *options.split(), status=2).stderr.split())


def test_memory_keeps_no_objective(iolat):
    options = ["--size=1M", "--slo=p50=1s", "--over=jobs=1", "--duration=50ms"]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        assert "in memory" in iolat.json("sweep", folder, *options, status=1)["verdict"]["message"]


def test_commits_that_are_not_durable_keep_no_objective(iolat, disks):
    options = ["--workload=wal", "--slo=p50=1s", "--over=depth=1"]
    result = iolat.json("sweep", disks.mount("-t", "tmpfs", "none"), *QUICK, *options, status=1)
    assert "not-durable" in warning_codes(result)


def saved_sweep(path, capacity, latencies):
    """latencies is the median at each rate."""
    flat_out = make_series(draw(capacity, 10**11 // capacity), part="capacity")
    steps = [
        make_series(draw(rate, median_ns, sigma=0.1), measure="response", rate=str(rate))
        for rate, median_ns in latencies.items()
    ]
    return save(path, flat_out, *steps, command="sweep", sweep={"over": "rate"})


@pytest.mark.parametrize(
    ("capacity", "latencies", "status", "words"),
    [
        (10400, {2000: 1e5, 5000: 2e5, 10000: 9e6, 11000: 9e7}, 0, "No regression"),
        (10000, {2000: 1e5, 5000: 4e5, 10000: 1e6}, 1, "rate=5000"),
        (6000, {2000: 1e5}, 1, "carried at least a fifth less"),
        (20000, {3000: 1e5}, 4, "no load in common"),
    ],
)
def test_compare_goes_by_the_capacity_and_the_shared_steps_under_it(
    iolat, tmp_path, capacity, latencies, status, words
):
    before = saved_sweep(tmp_path / "a.json", 10000, {2000: 1e5, 5000: 2e5, 10000: 1e6})
    after = saved_sweep(tmp_path / "b.json", capacity, latencies)
    assert words in iolat.json("compare", before, after, status=status)["verdict"]["message"]
