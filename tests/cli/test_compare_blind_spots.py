"""iolat compare on what percentiles cannot show: stalls, errors, gaps, and rested operations."""

import pytest
from results import SECOND, draw, make_series, save
from support import warning_codes

MS = 10**6
SOUND = draw(15_000)  # about 3 s, one at a time


@pytest.fixture
def compare(iolat, tmp_path):
    """Compares two lists of series, and checks the status. The members are B's."""

    def run(before, after, status, *options, **members):
        a, b = save(tmp_path / "a.json", *before), save(tmp_path / "b.json", *after, **members)
        return iolat.json("compare", a, b, *options, status=status)

    return run


def closed_loop(latencies, intervals=30, depth=1):
    return make_series(latencies, elapsed_ns=sum(latencies) // depth, intervals=intervals)


def stalled(*stalls_ms):
    """As long a run as the sound one, with these stalls spread through it."""
    latencies = SOUND[: round(len(SOUND) * (1 - sum(stalls_ms) * MS / sum(SOUND)))]
    for i, ms in enumerate(stalls_ms):
        latencies[len(latencies) * i // len(stalls_ms)] = ms * MS
    return latencies


def outcome(comparison, metric, series=0):
    return comparison["series"][series]["metrics"][metric]["outcome"]


@pytest.mark.parametrize("intervals", [0, 30])
@pytest.mark.parametrize(
    ("stalls_ms", "status"), [([2500], 1), ([300], 1), ([30] * 12, 1), ([120], 4), ([80], 0)]
)
def test_stalls_are_weighed_by_their_time(compare, stalls_ms, status, intervals):
    after = closed_loop(stalled(*stalls_ms), intervals)
    assert outcome(compare([closed_loop(SOUND, intervals)], [after], status), "p99") == "ok"


def test_a_hiccup_in_a_does_not_excuse_stalls_in_b(compare):
    compare([closed_loop(stalled(60))], [closed_loop(stalled(*[50] * 12))], 1)
    compare([closed_loop(stalled(500))], [closed_loop(stalled(500))], 0)


def test_a_faster_b_that_froze_does_not_pass(compare):
    compare([closed_loop(SOUND)], [closed_loop([20_000] * 140_000 + [300 * MS])], 4)


@pytest.mark.parametrize(("stall_ms", "status"), [(50, 0), (300, 1)])
def test_a_stall_counts_once_however_many_operations_it_held(compare, stall_ms, status):
    sound = draw(15_000, 1_500_000, 0.1)
    runs = [closed_loop(one, 0, depth=16) for one in (sound, sound + [stall_ms * MS] * 16)]
    compare(runs[:1], runs[1:], status)


def test_a_hiccup_in_a_paced_run_is_no_regression(compare):
    def paced(service, response):
        shape = {"elapsed_ns": 3 * SECOND, "intervals": 30}
        return [
            make_series(service, measure="service", **shape),
            make_series(response, measure="response", **shape),
        ]

    calm = draw(3000)
    backlog = [ms * MS for ms in range(60, 0, -1)]
    compare(paced(calm, calm), paced([60 * MS] + calm[1:], backlog + calm[60:]), 4)


@pytest.mark.parametrize(("paused_ms", "status"), [(1980, 4), (500, 1)])
def test_a_stall_that_a_pause_explains_is_undecided(compare, paused_ms, status):
    pauses = [{"time": "2027-01-01T00:00:00Z", "duration_ns": paused_ms * MS}]
    compare([closed_loop(SOUND)], [closed_loop(stalled(2000))], status, pauses=pauses)


def test_a_tail_that_a_threshold_allows_is_no_stall(compare):
    before, after = [MS] * 2000, ([MS] * 19 + [20 * MS]) * 100
    compare([closed_loop(before)], [closed_loop(after)], 0, "--threshold=p99=2500%")


def test_a_disk_that_freezes_fails(iolat, slowfs, tmp_path):
    data = slowfs.file()
    iolat("read", data, "--count=2000", "--output", tmp_path / "a")
    slowfs.stall("read", ms=1500, after=500)
    iolat("read", data, "--count=2000", "--output", tmp_path / "b")
    comparison = iolat.json("compare", tmp_path / "a", tmp_path / "b", status=1)
    assert outcome(comparison, "stalled") == "regression"


def failing(errors):
    count = sum(errors.values())
    return make_series([100] * (2000 - count)) | {"errors": count, "errors_by_errno": errors}


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ({}, {"EIO": 1000}, 1),
        ({}, {"EIO": 2000}, 1),
        ({}, {"EIO": 20}, 1),
        ({}, {"EIO": 1}, 4),
        ({"EINTR": 3}, {"EINTR": 7}, 0),
        ({"EINTR": 3}, {"EINTR": 100}, 1),
        ({"EAGAIN": 100}, {"EAGAIN": 110}, 0),
        ({"EAGAIN": 100}, {"EIO": 100}, 1),
        ({"EIO": 1000}, {"EIO": 1000}, 4),
        ({"EIO": 1000}, {}, 0),
    ],
)
def test_the_share_of_failed_operations_is_gated(compare, before, after, status):
    compare([failing(before)], [failing(after)], status)


def test_a_series_that_cannot_be_compared_leaves_it_undecided(compare):
    reads, writes = make_series(SOUND), make_series(SOUND, io_type="write")
    no_writes = make_series([], io_type="write")
    compare([reads, writes], [reads], 4)
    compare([reads, writes], [reads, no_writes], 4)
    compare([reads], [reads, writes], 4)
    compare([reads, writes], [reads], 0, "--filter=io_type=read")
    compare([reads, no_writes], [reads, no_writes], 0)
    compare([no_writes], [no_writes], 4)


def test_a_series_that_one_run_of_b_lacks_leaves_it_undecided(iolat, tmp_path):
    reads, writes = make_series(SOUND), make_series(SOUND, io_type="write")
    before = save(tmp_path / "a.json", reads, writes)
    save(tmp_path / "b/1.json", reads, writes)
    save(tmp_path / "b/2.json", reads)
    iolat("compare", before, tmp_path / "b", status=4)


@pytest.mark.parametrize(("age_ms", "status"), [(2, 0), (30_000, 4)])
def test_an_operation_long_in_flight_leaves_it_undecided(compare, age_ms, status):
    unfinished = [{"io_type": "read", "latency_ns": age_ms * MS}]
    compare([make_series(SOUND)], [make_series(SOUND)], status, unfinished=unfinished)


def test_a_b_that_never_reached_the_disk_does_not_pass(compare):
    warnings = [{"code": "served-from-cache", "message": "From memory."}]
    compare([make_series(SOUND)], [make_series([900] * 2000)], 4, warnings=warnings)


@pytest.mark.parametrize(
    ("before_ms", "after_ms", "status"),
    [
        (None, [40, 40], 0),
        ([1, 1], None, 0),
        ([1, 2], [40], 0),
        ([1, 2], [40, 40, 5], 0),
        ([0.1, 0.1], [5, 5], 0),
        ([1, 2], [40, 40], 1),
    ],
)
def test_rested_operations_are_shown_and_fail_only_if_overwhelming(
    compare, before_ms, after_ms, status
):
    sides = [
        [make_series(SOUND)]
        + ([make_series([int(ms * MS) for ms in side], measure="rested")] if side else [])
        for side in (before_ms, after_ms)
    ]
    comparison = compare(*sides, status)
    assert comparison["series"][1]["labels"]["measure"] == "rested"
    assert not warning_codes(comparison)


@pytest.mark.parametrize(
    ("rested_ns", "members"),
    [
        ([3 * 10**9, 500, 500], {}),
        ([500] * 3, {"target": {"beneath": "over a file on tmpfs"}}),
    ],
)
def test_a_stall_after_a_rest_or_memory_under_b_is_no_pass(iolat, tmp_path, rested_ns, members):
    reads = make_series([100] * 2000)
    before = save(tmp_path / "a.json", reads, make_series([500] * 3, measure="rested"))
    after = save(tmp_path / "b.json", reads, make_series(rested_ns, measure="rested"), **members)
    iolat("compare", before, before)
    iolat("compare", before, after, status=4)


def test_a_tail_that_b_puts_down_to_the_scheduler_is_undecided(iolat, tmp_path):
    before = save(tmp_path / "a.json", make_series([100] * 2000))
    tail = make_series([100] * 1900 + [900] * 100)
    warnings = [{"code": "scheduler-tail", "message": "Busy."}]
    iolat("compare", before, save(tmp_path / "b.json", tail), status=1)
    iolat("compare", before, save(tmp_path / "c.json", tail, warnings=warnings), status=4)
