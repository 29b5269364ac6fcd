"""The sentences that open every report, and the order and folding of its series."""

import errno
import itertools
import json
import random
import re
import sys

import pytest
from results import EPOCH_NS, FIXTURES, SECOND, draw, make_result, make_series, save

MS = 10**6
CALM = {"time", "nothing-stands-out"}
NOON = "2027-01-15T12:00:0"


def said(result, code):
    return [each["message"] for each in result["findings"] if each["code"] == code]


def codes(result):
    return [each["code"] for each in result["findings"]]


def milliseconds(message):
    return [float(each) for each in re.findall(r"([\d.]+) ms", message)]


def headings(text):
    lines = text.splitlines()
    return [line for line, below in zip(lines, lines[1:], strict=False) if "latency (" in below]


@pytest.fixture
def report(iolat):
    """What `report --json` makes of a result with these series and sections."""
    return lambda *series, **members: iolat.json(
        "report", input=json.dumps(make_result(*series, **members))
    )


def slow(ms, second=0.0, **members):
    return {"io_type": "read", "time": f"{NOON}{second:.6f}Z", "latency_ns": ms * MS, **members}


def test_a_sound_histogram_of_any_width_and_size_has_nothing_that_stands_out(report):
    source = random.Random(1)
    for seed in range(60):
        count = source.choice([1, 5, 30, 200, 3000])
        latencies = draw(count, source.choice([500, 30_000, 10**6]), source.uniform(0.01, 1), seed)
        layout = (source.choice([0, 3, 7]),)
        intervals = 20 if layout[0] else 0
        found = report(make_series(latencies, layout, 10 * SECOND, intervals))
        assert set(codes(found)) == CALM, (seed, found["findings"])


def test_a_coarse_clock_makes_no_humps(report):
    whole_ms = [ns // MS * MS for ns in draw(5000, 2 * MS, 0.7)]
    assert set(codes(report(make_series(whole_ms)))) == CALM


def test_a_disk_that_is_always_slow_has_no_stall(report):
    latencies = draw(100, 200 * MS, 0.1)
    found = report(make_series(latencies), slowest=[slow(max(latencies) // MS)])
    assert set(codes(found)) == CALM


@pytest.mark.parametrize(("quick", "slow_ones"), [(900, 100), (100, 900), (9950, 50)])
def test_two_humps_are_given_with_their_share(report, quick, slow_ones):
    latencies = draw(quick, MS, 0.1) + draw(slow_ones, 90 * MS, 0.01)
    random.Random(1).shuffle(latencies)
    [message] = said(report(make_series(latencies)), "two-humps")
    assert milliseconds(message.replace("999 us", "1 ms")) == pytest.approx([1, 90], rel=0.03)
    share = float(re.search(r"([\d.]+)% of the operations", message)[1])
    assert share == pytest.approx(100 * slow_ones / (quick + slow_ones))


@pytest.mark.parametrize(
    ("levels", "words"),
    [
        ([2, 2, 9, 9], "at about 2027-01-15T08:00:10Z, the median of read rose"),
        ([9, 2, 2, 2], "at about 2027-01-15T08:00:05Z, the median of read fell"),
        ([2, 30, 6, 6], "and 5.00 s later it fell to "),
        ([2, 9, 2, 2], "and 5.00 s later it fell to "),
    ],
)
def test_a_change_is_given_with_its_time_and_is_not_also_two_humps(report, levels, words):
    latencies = [ns for i, ms in enumerate(levels) for ns in draw(500, ms * MS, 0.1, seed=i)]
    found = report(make_series(latencies, (7,), 20 * SECOND, 20), started_unix_ns=EPOCH_NS)
    assert codes(found) == ["time", "change"]
    [message] = said(found, "change")
    assert words in message
    steps = [ms for ms, _ in itertools.groupby(levels)]
    assert milliseconds(message) == pytest.approx(steps, rel=0.03)


def test_a_dip_before_a_lasting_rise_is_not_said_to_have_ended(report):
    levels = [3] * 2 + [2] * 8 + [20] * 10
    latencies = [ns for i, ms in enumerate(levels) for ns in draw(100, ms * MS, 0.1, seed=i)]
    [message] = said(report(make_series(latencies, (7,), 20 * SECOND, 20)), "change")
    assert "rose" in message and milliseconds(message) == pytest.approx([2.1, 20], rel=0.05)


def test_the_time_of_stalls_is_not_put_down_to_a_hump(report):
    latencies = draw(300, 1000, 0.1) + draw(700, 20_000, 0.1) + [90 * MS] * 5
    [message] = said(report(make_series(latencies)), "two-humps")
    assert message.endswith("70% of the operations.")


def test_the_share_of_syncs_leaves_out_a_backlog(report):
    times = {"commit": (10, 900), "fsync": (8, 8), "write": (2, 892)}
    series = [
        make_series([ms * MS] * 50, io_type=io_type, measure=measure)
        for io_type, both in times.items()
        for measure, ms in zip(("service", "response"), both, strict=True)
    ]
    assert (
        "Syncs took 80% of the commits' service"
        in said(report(*series, command="write"), "time")[0]
    )


@pytest.mark.parametrize(("written", "stalls"), [(4096, 1), (500 << 20, 0)])
def test_a_sync_has_time_for_what_was_written(report, written, stalls):
    writes = make_series([MS], io_type="write") | {"bytes": written}
    sync = make_series([300 * MS], io_type="fsync")
    found = report(writes, sync, command="trace", slowest=[slow(300, io_type="fsync")])
    assert len(said(found, "stall")) == stalls


def test_a_stall_that_fills_the_list_does_not_hide_the_next(report):
    latencies = draw(1000)
    latencies[320:336], latencies[750:766] = [1500 * MS] * 16, [1100 * MS] * 16
    held = [slow(1500, time="2027-01-15T08:00:01.750000Z")] * 10
    series = make_series(latencies, (7,), 10 * SECOND, 100)
    first, second = said(report(series, slowest=held, started_unix_ns=EPOCH_NS), "stall")
    assert "08:00:01Z: 1.50 s" in first
    assert re.search(r"100 ms after 2027-01-15T08:00:07.[56]00Z: 1.10 s in read.*least 32", second)


def test_a_comparison_tells_of_a_hang_beside_a_small_rise(iolat, tmp_path):
    a = save(tmp_path / "a.json", make_series([MS] * 2000))
    b = save(tmp_path / "b.json", make_series([2 * MS] * 2000), unfinished=[slow(1600)])
    found = iolat.json("compare", a, b, status=1)
    assert codes(found)[:3] == ["fail", "stuck", "rose"]
    assert said(found, "stuck")[0].startswith("In B: Still stuck")


def test_operations_that_one_stall_held_up_are_one_finding(report):
    held = [slow(2500 - i, i / 1000, path="/data/a") for i in range(4)]
    later = slow(300, 7, path="/data/b", waits_ns={"journal": 270 * MS, "running": 30 * MS})
    latencies = draw(1000) + [each["latency_ns"] for each in [*held, later]]
    first, second = said(report(make_series(latencies), slowest=[*held, later]), "stall")
    assert "12:00:00Z: 2.50 s in read of /data/a." in first
    assert (
        "12:00:07Z: 300 ms in read of /data/b, 90% of it waiting for the file system's j" in second
    )
    assert "at least 5 operations" in second


@pytest.mark.parametrize("excuse", ["cpu_wait_ns", "paused_ns"])
def test_time_without_a_cpu_is_no_stall(report, excuse):
    found = report(
        make_series([*draw(100), 2 * SECOND]), slowest=[slow(2000, **{excuse: 1990 * MS})]
    )
    assert not said(found, "stall")


def test_a_stall_in_a_file_with_no_list_of_operations_is_placed_by_its_interval(report):
    latencies = draw(100)
    latencies[75] = 3 * SECOND
    [message] = said(report(make_series(latencies, (7,), 10 * SECOND, 10)), "stall")
    assert "in the 1.00 s after 7.000 s from the start: 3.00 s in read" in message


def failing(errnos, **labels):
    return make_series(draw(50), **labels) | {
        "errors": sum(errnos.values()),
        "errors_by_errno": errnos,
    }


def test_an_error_counts_once_however_many_series_time_it(report):
    series = [
        failing({"EIO": 3}, io_type=io_type, measure=measure)
        for io_type in ("write", "commit")
        for measure in ("response", "service")
    ]
    [message] = said(report(*series), "errors")
    assert message.startswith("3 operations failed with EIO in write.")


def test_a_programs_probing_calls_do_not_alarm_but_its_failure_does(iolat, report):
    program = {"command": "record", "program": {"arguments": ["cp"], "status": 0}}
    probing = failing({"EXDEV": 2}, io_type="copy")
    assert codes(report(probing, **program)) == ["time", "nothing-stands-out", "declined"]
    failed = iolat("record", "--json", "--", "sh", "-c", "exit 7", status=7)
    assert said(json.loads(failed.stderr), "program-failed") == ["sh ended with status 7."]


def test_findings_are_those_of_what_is_selected_and_survive_saving(iolat, tmp_path):
    reads, writes = make_series(draw(100)), failing({"ENOSPC": 1}, io_type="write")
    later = {"code": "of-a-later-release", "message": "Kept."}
    stale = {"code": "stall", "message": "Rests on nothing."}
    saved = save(tmp_path / "a.json", reads, writes, findings=[later, stale])
    once = iolat("report", saved, "--json").stdout
    assert codes(json.loads(once)) == ["errors", "time", "of-a-later-release"]
    assert list(json.loads(once))[:4] == ["format", "version", "status", "findings"]
    assert iolat("report", "--json", input=once).stdout == once
    assert not said(iolat.json("report", saved, "--filter=io_type=read"), "errors")


def test_a_result_of_the_first_release_gains_findings(iolat):
    assert said(iolat.json("report", FIXTURES / "result-v1.json"), "time")


def test_series_are_ordered_by_time_waited_and_minor_ones_are_folded(iolat, tmp_path):
    counts = {"a": 1, "b": 300, "c": 2, "d": 1000, "e": 3}
    series = [make_series(draw(count), object=name) for name, count in counts.items()]
    saved = save(tmp_path / "a.json", *series, failing({"EIO": 1}, object="f"))
    text = iolat("report", saved).stdout
    assert [line[14] for line in headings(text)] == ["d", "b", "f"]
    assert re.findall(r"^read · (\w) ", text, re.M) == ["e", "c", "a"]
    assert "3 more series, pass --all-series" in text
    everything = iolat("report", saved, "--all-series").stdout
    assert [line[14] for line in headings(everything)] == ["d", "b", "f", "e", "c", "a"]


def test_a_deep_queue_does_not_fold_the_other_parts_of_a_run(iolat, tmp_path):
    parts = {"one": 10, "two": 10, "three": 10, "deep": 5000}
    saved = save(tmp_path / "a.json", *[make_series(draw(n), part=p) for p, n in parts.items()])
    shown = headings(iolat("report", saved).stdout)
    assert [line.split("part=")[1].split()[0] for line in shown] == list(parts)


def test_a_real_stall_opens_the_report_with_its_time_and_file(iolat, slowfs, tmp_path):
    data = slowfs.file()
    slowfs.delay("read", ms=1)
    slowfs.stall("read", ms=600, after=20)
    text = iolat("read", data, "--count=60", "--warmup=0", "-o", tmp_path / "a.json").stdout
    result = json.loads((tmp_path / "a.json").read_text())
    assert text.startswith(f"! A stall, at {result['slowest'][0]['time'][:19]}Z")
    assert codes(result)[0] == "stall" and f"in read of {data}" in said(result, "stall")[0]


def test_a_recordings_stall_comes_before_its_many_small_reads(record, slowfs):
    slowfs.stall("fsync", ms=400)
    script = f"import os; os.fsync(os.open('{slowfs.file()}', os.O_WRONLY))"
    result, _ = record(sys.executable, "-c", script)
    assert codes(result)[0] == "stall"
    assert f"in fsync of {slowfs.path}/data by python" in said(result, "stall")[0]


def test_real_errors_are_counted_as_the_disk_gave_them(iolat, slowfs):
    data = slowfs.file()
    slowfs.fail("read", errno.EIO, after=10, every=5)
    result = iolat.json("read", data, "--count=60", "--warmup=0", "--rate=500", status=3)
    assert codes(result)[0] == "errors"
    assert said(result, "errors")[0].startswith(f"{result['series'][0]['errors']} operation")


def test_a_disk_that_dozes_stands_out(iolat, slowfs):
    slowfs.doze(after_ms=500, waking_ms=40)
    result = iolat.json(slowfs.path, "--size=1M", "--duration=0.1")
    assert milliseconds(said(result, "slow-after-rest")[0])[0] >= 40
    assert "nothing-stands-out" not in codes(result)


def test_a_verdict_comes_first_and_last(iolat):
    text = iolat("wal", "/dev/shm", "--duration=0.1", "--size=1M", status=1).stdout
    assert text.startswith("! Verdict: fail. It cannot hold a log")
    assert text.endswith("\nverdict: fail\n")
