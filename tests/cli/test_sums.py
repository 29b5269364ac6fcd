"""Sums that are true: what is added, what stays apart, and what counts once."""

import json
import re
import shutil
import signal

import pytest
from live import Engine
from results import EPOCH_NS, FIXTURES, SECOND, make_series, save
from support import series, wait_until, warning_codes

READS = ("client backend", "relation", "normal", "read")


def counts(result):
    return {" ".join(each["labels"].values()): each["count"] for each in result["series"]}


def metrics(text, name):
    """A metric's values by their labels."""
    return {labels: float(n) for labels, n in re.findall(rf"^{name}{{(.*)}} (\S+)$", text, re.M)}


@pytest.fixture
def runs(iolat, data_file, tmp_path):
    def run(name, *options):
        iolat("read", data_file, *options, "--output", tmp_path / name)
        return tmp_path / name

    return run


def test_unlike_workloads_stay_apart_and_say_what_differs(iolat, runs):
    small = [runs(f"{count}.json", f"--count={count}") for count in (10, 20)]
    large = runs("large.json", "--count=5", "--block-size=64k")
    result = iolat.json("report", *small, large)
    assert [each["labels"] for each in result["series"]] == [
        {"io_type": "read", "block_size": size} for size in ("4096", "65536")
    ]
    assert counts(result) == {"read 4096": 30, "read 65536": 5}
    assert "mixed-workloads" not in warning_codes(result)
    assert counts(iolat.json("report", *small)) == {"read": 30}

    together = iolat.json("report", *small, large, "--group-by=io_type")
    assert counts(together) == {"read": 35}
    assert "mixed-workloads" in warning_codes(together)


def test_unlike_rates_stay_apart(iolat, runs):
    paced = [runs(f"{rate}.json", f"--rate={rate}", "--count=4") for rate in (200, 400)]
    result = iolat.json("report", *paced, "--filter=measure=response")
    assert [each["labels"]["rate"] for each in result["series"]] == ["200", "400"]


def test_a_later_run_joins_its_like_in_a_saved_sum(iolat, runs, tmp_path):
    first = [runs(size, "--count=5", f"--block-size={size}") for size in ("4k", "8k")]
    iolat("report", *first, "--output", tmp_path / "sum")
    later = runs("later", "--count=7", "--block-size=8k")
    assert counts(iolat.json("report", tmp_path / "sum", later)) == {
        "read 4096": 5,
        "read 8192": 12,
    }


def test_a_size_counts_only_where_it_was_asked_for(iolat, tmp_path):
    def sized(name, size, **more):
        members = {"workload": {"size": size, **more}, "target": {"kind": "directory"}}
        return save(tmp_path / name, make_series([1]), **members)

    assert counts(iolat.json("report", sized("a", 1), sized("b", 2))) == {"read": 2}
    asked = [sized(str(size), size, size_asked=True) for size in (1, 2)]
    assert counts(iolat.json("report", *asked)) == {"read 1": 1, "read 2": 1}


def test_any_field_of_the_workload_or_target_can_group_and_filter(iolat, runs, data_file):
    inputs = runs("a", "--count=3"), runs("b", "--count=4", "--pattern=sequential")
    by_path = iolat.json("report", *inputs, "--group-by=path,pattern")
    assert counts(by_path) == {f"read {data_file} random": 3, f"read {data_file} sequential": 4}
    assert counts(iolat.json("report", *inputs, "--filter=pattern!=random")) == {"read": 4}


def test_a_run_counts_once_however_often_it_comes(iolat, runs, tmp_path):
    one, other = runs("one", "--count=10"), runs("other", "--count=5")
    iolat("report", one, other, "--output", tmp_path / "both")
    copy = shutil.copy(one, tmp_path / "copy")
    assert counts(iolat.json("report", one, copy, one)) == {"read": 10}
    for inputs in [
        (one, tmp_path / "both"),
        (tmp_path / "both", one, other),
        ("-", tmp_path / "both"),
    ]:
        assert counts(iolat.json("report", *inputs, input=one.read_text())) == {"read": 15}


def test_sums_that_share_some_runs_are_refused(iolat, runs, tmp_path):
    a, b, c = (runs(name, "--count=3") for name in "abc")
    iolat("report", a, b, "--output", tmp_path / "ab")
    iolat("report", b, c, "--output", tmp_path / "bc")
    assert "count twice" in iolat("report", tmp_path / "ab", tmp_path / "bc", status=2).stderr


def test_of_snapshots_of_one_registry_the_latest_counts(iolat, tmp_path):
    early, late = tmp_path / "early.json", tmp_path / "late.json"
    with Engine(tmp_path / "registry") as engine:
        for path in early, late:
            engine("record", *READS, 1000, 10)
            iolat("report", engine.path, "--output", path)
        engine("record", *READS, 1000, 10)
        for inputs, total in [
            ((early, late), 20),
            ((late, early), 20),
            ((early, engine.path, late), 30),
            ((engine.path, engine.path), 30),
        ]:
            assert series(iolat.json("report", *inputs))["count"] == total


def test_a_copy_is_no_second_run_for_compare(iolat, runs, tmp_path):
    (tmp_path / "side").mkdir()
    one = runs("side/one.json", "--count=50")
    shutil.copy(one, tmp_path / "side/two.json")
    assert iolat.json("compare", tmp_path / "side", one, status=None)["a"]["runs"] == 1


@pytest.mark.parametrize("option", ["--group-by=table", "--filter=table=x", "--filter=table!=x"])
def test_a_label_that_nothing_has_is_refused_by_every_command(iolat, tmp_path, option):
    with Engine(tmp_path / "registry") as engine:
        engine("record", *READS, 1000, 1)
        for command in [
            ("report", engine.path),
            ("report", engine.path, "--interval=1", "--output", tmp_path / "out.prom"),
            ("compare", engine.path, engine.path),
            ("top", engine.path),
            ("record", "touch", tmp_path / "ran"),
        ]:
            said = iolat(command[0], option, *command[1:], status=2).stderr
            assert "'table'" in said and "'backend_type', 'object'" in said
    assert not (tmp_path / "ran").exists()


def test_a_registry_that_was_not_recorded_by_file_cannot_be_grouped_by_it(iolat, tmp_path):
    iolat("record", "--registry", tmp_path / "registry", "cat", "/etc/passwd")
    assert "'file'" in iolat("report", "-gfile", tmp_path / "registry", status=2).stderr


def test_a_sum_has_a_verdict_for_each_host_and_a_count(iolat, tmp_path):
    outcomes = [("db1", "pass"), ("db2", "fail"), ("db3", "pass"), ("db3", "fail"), ("db4", "pass")]
    for number, (host, outcome) in enumerate(outcomes):
        save(
            tmp_path / f"runs/{number}.json",
            make_series([1]),
            started_unix_ns=EPOCH_NS + number * SECOND + 1,
            environment={"host": host},
            verdict={"outcome": outcome, "message": f"Run {number}."},
        )
    once = iolat.json("report", tmp_path / "runs")
    again = iolat.json("report", tmp_path / "runs/1.json", "-", input=json.dumps(once))
    for result in once, again:
        by_host = [(each["host"], each["outcome"], each["message"]) for each in result["verdicts"]]
        assert by_host == [
            ("db1", "pass", "Run 0."),
            ("db2", "fail", "Run 1."),
            ("db3", "fail", "Run 3."),
            ("db4", "pass", "Run 4."),
        ]
        assert result["verdict"] == {
            "outcome": "fail",
            "message": "Of 4 hosts, 2 passed, 0 undecided and 2 failed: db2, db3.",
            "passed": 3,
            "undecided": 0,
            "failed": 2,
        }
    assert "db3: fail. Run 3." in iolat("report", tmp_path / "runs").stdout


@pytest.mark.plain_build
def test_a_fleet_that_was_written_can_be_read(iolat, tmp_path):
    """Its sum has more JSON values than any one document that is read whole may have."""
    spread = [int(1.19**step) + 200 for step in range(100)] * 30
    parts = [make_series(spread, intervals=30, part=str(part)) for part in range(2)]
    for host in range(440):
        save(tmp_path / f"runs/{host}.json", *parts, environment={"host": f"db{host}"})
    iolat("report", tmp_path / "runs", "--group-by=host,part", "--output", tmp_path / "fleet.json")
    assert (tmp_path / "fleet.json").read_text().count(",") > 5_000_000
    assert series(iolat.json("report", tmp_path / "fleet.json", "-g", ""))["count"] == 880 * 3000


def test_a_whole_number_with_a_point_is_that_number(iolat, tmp_path):
    def shown(number):
        slowest = [{"io_type": "read", "latency_ns": number, "offset": number, "size": 4096.0}]
        return iolat("report", save(tmp_path / "a.json", make_series([1]), slowest=slowest)).stdout

    assert "171 µs" in shown(171367.0) == shown(171367)


def test_counters_by_process_only_grow_and_losses_are_a_metric(iolat, tmp_path):
    file = tmp_path / "out.prom"
    with Engine(tmp_path / "registry") as engine:
        engine("child", *READS, 1000, 7)
        options = ("--group-by=process", "--interval=10ms", "--output", file)
        with iolat.start("report", engine.path, *options) as exporter:
            last = {}
            for total in range(7, 100, 7):

                def counted(total=total):
                    text = file.read_text() if file.exists() else ""
                    now = metrics(text, "iolat_latency_seconds_count")
                    return sum(now.values()) == total and now

                now = wait_until(counted)
                assert all(now.get(labels, -1) >= count for labels, count in last.items())
                last = now
                engine("child", *READS, 1000, 7)
            engine("lose")
            wait_until(lambda: list(metrics(file.read_text(), "iolat_lost_total").values()) == [1])
            exporter.send_signal(signal.SIGINT)


@pytest.mark.parametrize("name", ["process", "pid", "count", "time", "labels", "host"])
def test_a_label_may_have_the_name_of_a_field(iolat, tmp_path, name):
    with Engine(tmp_path / "registry") as engine:
        engine("own", name, "mine")
        iolat("report", engine.path, "--output", tmp_path / "saved.json")
        for source in engine.path, tmp_path / "saved.json":
            text = iolat("report", source, "--format=prometheus").stdout
            ((labels, age),) = metrics(text, "iolat_oldest_in_flight_seconds").items()
            assert f'{name}="mine"' in labels and age > 0
        (stuck,) = iolat.json("report", tmp_path / "saved.json")["unfinished"]
        assert (stuck["pid"], stuck["process"], stuck["count"]) == (engine.process.pid, "engine", 1)


def test_a_sum_keeps_all_that_is_stuck(iolat, tmp_path):
    for number in range(1, 31):
        stuck = [{"io_type": "read", "disk": str(number), "latency_ns": number * SECOND}]
        save(tmp_path / f"{number}.json", make_series([1], disk=str(number)), unfinished=stuck)
    text = iolat("report", tmp_path, "--format=prometheus").stdout
    assert sorted(metrics(text, "iolat_oldest_in_flight_seconds").values()) == list(range(1, 31))


def test_an_operation_is_stuck_in_its_own_series_alone(iolat, tmp_path):
    every = make_series([1]), make_series([1], object="wal")
    stuck = [{"io_type": "read", "object": "wal", "latency_ns": SECOND}]
    path = save(tmp_path / "a.json", *every, unfinished=stuck)
    for options, ages in ((), [0, 1]), (("--group-by=io_type",), [1]):
        text = iolat("report", path, "--format=prometheus", *options).stdout
        assert list(metrics(text, "iolat_oldest_in_flight_seconds").values()) == ages


def test_a_filter_on_hosts_picks_verdicts_and_one_on_series_does_not(iolat, tmp_path):
    def judged(host, outcome, *every):
        members = {"environment": {"host": host}, "verdict": {"outcome": outcome, "message": ""}}
        return save(tmp_path / host, *every, **members)

    good = judged("good", "pass", make_series([1]), make_series([1], measure="rested"))
    bad = judged("bad", "fail", make_series([1]))
    assert (
        iolat.json("report", good, bad, "--filter=measure=rested")["verdict"]["outcome"] == "fail"
    )
    iolat("report", good, bad, "--group-by=host", "--output", tmp_path / "by-host")
    for inputs in (good, bad), (tmp_path / "by-host",):
        assert iolat.json("report", *inputs, "--filter=host=good")["verdict"]["outcome"] == "pass"
    iolat("report", good, bad, "--output", tmp_path / "mixed")
    said = iolat("report", good, tmp_path / "mixed", "--filter=host!=bad", status=2).stderr
    assert "not grouped by" in said


def test_a_labelled_copy_is_the_same_run(iolat, runs, tmp_path):
    one = runs("one", "--count=10")
    iolat("report", one, "--label=site=a", "--output", tmp_path / "labelled")
    assert counts(iolat.json("report", one, tmp_path / "labelled", "-g", "")) == {"read": 10}


def test_a_filter_that_drops_nameless_processes_says_so(iolat, tmp_path):
    with Engine(tmp_path / "registry") as engine:
        for _ in range(200):
            engine("child", *READS, 1000, 1)
        result = iolat.json("report", engine.path, "--filter=process=engine")
    assert series(result)["count"] == 200 or "processes-unnamed" in warning_codes(result)


def test_fios_bytes_may_have_a_point_too(iolat):
    text = (FIXTURES / "fio-3.33.json").read_text()
    pointed = re.sub(r'("io_bytes": \d+)', r"\1.0", text)
    assert pointed != text
    assert iolat.json("report", input=pointed) == iolat.json("report", input=text)
