"""HDR interval logs, read and written by the hdrhistogram package."""

from urllib.parse import unquote

import pytest
from hdrh.histogram import HdrHistogram
from hdrh.log import HistogramLogReader
from results import AWKWARD_LABELS, EPOCH_NS, SECOND, draw, make_series, save


@pytest.fixture
def exported(iolat, tmp_path):
    def export(*every):
        path = save(tmp_path / "a.json", *every, started_unix_ns=EPOCH_NS)
        iolat("report", path, "--output", tmp_path / "a.hlog")
        reader = HistogramLogReader(str(tmp_path / "a.hlog"), HdrHistogram(1, 3600 * SECOND, 2))
        histograms = list(iter(reader.get_next_interval_histogram, None))
        reader.close()
        return iolat.json("report", path)["series"], histograms

    return export


@pytest.mark.parametrize("layout", [(7,), (6,), (10,), (0, 8192, 1 << 27)])
def test_counts_and_percentiles_are_the_same(exported, layout):
    [ours], [theirs] = exported(make_series(draw(20_000, sigma=2), layout, 3 * SECOND))
    assert theirs.get_total_count() == ours["count"]
    for percent, ns in ours["percentiles_ns"].items():
        assert theirs.get_value_at_percentile(
            float(percent)
        ) == theirs.get_highest_equivalent_value(ns)
    assert theirs.get_start_time_stamp() == EPOCH_NS / 1e6
    assert theirs.get_end_time_stamp() == EPOCH_NS / 1e6 + 3000


def test_the_log_is_what_hdrhistogram_would_have_recorded(exported):
    latencies = [0, 1, 3, 255, 256, 1800 * SECOND, *draw(3000, sigma=3)]
    _, [theirs] = exported(make_series(latencies))
    recorded = HdrHistogram(1, 3600 * SECOND, 2)
    for ns in latencies:
        recorded.record_value(ns)
    assert theirs.equals(recorded)


def test_a_later_part_starts_when_it_ran(exported):
    late = make_series([5], intervals=1)
    late["intervals"][0]["start_ns"] = 3 * SECOND
    _, [theirs] = exported(late)
    assert theirs.get_start_time_stamp() == EPOCH_NS / 1e6 + 3000


def test_empty_series_and_extreme_values_decode(exported):
    many = make_series([0]) | {"count": 2**60, "buckets": [[0, 1, 2**60]]}
    _, histograms = exported(make_series([], a="1"), make_series([2**63 - 1], a="2"), many)
    assert [histogram.get_total_count() for histogram in histograms] == [0, 1, 2**60]


def test_tags_give_back_the_labels(exported):
    ours, theirs = exported(*[make_series([5], disk=text) for text in AWKWARD_LABELS])
    for series, histogram in zip(ours, theirs, strict=True):
        pairs = [map(unquote, pair.split("=")) for pair in histogram.get_tag().split(";")]
        assert dict(pairs) == series["labels"]


@pytest.mark.parametrize(("lowest", "digits"), [(1, 1), (1, 2), (1, 3), (1000, 3), (1, 5)])
def test_their_log_is_read_with_its_timeline(iolat, lowest, digits):
    whole = HdrHistogram(lowest, 3600 * SECOND, digits)
    text = "#[StartTime: 1700000000.000 (seconds since epoch)]\n"
    for second in range(3):
        one = HdrHistogram(lowest, 3600 * SECOND, digits)
        for ns in draw(1000, sigma=second + 0.5):
            one.record_value(ns)
        whole.add(one)
        text += f"Tag=reads,{second}.000,1.000,0,{one.encode().decode()}\n"
    result = iolat.json("report", input=text)
    [ours] = result["series"]
    assert (result["started_unix_ns"], ours["labels"]) == (1700000000 * SECOND, {"tag": "reads"})
    assert [(part["start_ns"], part["count"]) for part in ours["intervals"]] == [
        (second * SECOND, 1000) for second in range(3)
    ]
    assert (ours["elapsed_ns"], ours["max_ns"]) == (3 * SECOND, whole.get_max_value())
    for percent, ns in ours["percentiles_ns"].items():
        assert ns == pytest.approx(whole.get_value_at_percentile(float(percent)), rel=1 / 100)
