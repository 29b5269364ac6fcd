"""The page's time axis, and what is marked on it."""

import json
from datetime import datetime

import pytest
from pages import HEAT_MAPS, date_of, table_rows, tooltip, tooltip_at
from results import EPOCH_NS, SECOND, make_series, save

TICKS = """Object.fromEntries([...node.querySelectorAll('text[text-anchor=middle]')]
    .filter(text => text.getAttribute('y') > 30).map(text => {
        const box = text.getBoundingClientRect();
        return [text.textContent, box.left + box.width / 2];
    }))"""


def seconds_of_day(text):
    time = datetime.fromisoformat(text if "T" in text else f"2027-01-01T{text}")
    return time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6


def test_a_stall_and_a_pause_lie_at_their_clock_times_in_every_map(show, browser, troubled_run):
    browser.call("Emulation.setTimezoneOverride", timezoneId="Asia/Kathmandu")
    assert "Clock time in UTC" in show(troubled_run)
    result = json.loads(troubled_run.read_text())
    first, second, strip = browser.each(HEAT_MAPS, TICKS) + browser.each(".strip svg", TICKS)
    assert first == second == strip
    (tick, left), (later, right) = list(first.items())[:2]
    per_second = (right - left) / ((seconds_of_day(later) - seconds_of_day(tick)) % 86400)
    stall = result["slowest"][0]
    pause = max(result["pauses"], key=lambda each: each["duration_ns"])
    for kind, event, ns in [("stall", stall, "latency_ns"), ("pause", pause, "duration_ns")]:
        after = (seconds_of_day(event["time"]) - seconds_of_day(tick) + 60) % 86400 - 60
        box = max(browser.boxes(f".mark.{kind}"), key=lambda each: each["width"])
        assert box["left"] == pytest.approx(left + after * per_second, abs=1.5)
        assert box["width"] == pytest.approx(event[ns] / 1e9 * per_second, abs=1.5)
        bands = browser.boxes(f".band.{kind}")
        assert len(bands) == 2
        assert all(b["left"] - 1 <= box["left"] < box["right"] <= b["right"] + 1 for b in bands)
    assert "failed" in tooltip_at(browser, ".failed", 0.001)


def test_a_stall_that_is_in_no_list_is_marked_by_its_interval(show, browser, tmp_path):
    latencies = [10**5] * 1000
    latencies[750] = 2 * SECOND
    show(save(tmp_path / "a.json", make_series(latencies, (7,), 10 * SECOND, 100)))
    assert len(browser.boxes(".band.stall")) == 1
    tip = tooltip_at(browser, ".mark.stall")
    assert "2.00 s read, somewhere in this time" in tip and "5.5 s to 7.6 s" in tip


def test_the_slowest_list_links_to_its_marks(show, browser, troubled_run):
    show(troubled_run)
    slowest = table_rows(browser, ".events")[0]
    assert "stall" in slowest["operation"]
    assert all(browser.each(".events a", "document.querySelector(node.hash) != null"))
    browser.evaluate("document.querySelector('.events a').focus()")
    browser.press("Enter")
    assert tooltip(browser).startswith(f"{slowest['latency']} read\n")
    mark = max(browser.boxes(".mark.stall"), key=lambda each: each["width"])
    assert 0 < mark["top"] < 900
    assert [box["left"] for box in browser.boxes(".chosen")] == [mark["left"]] * 2


def test_the_threshold_is_drawn_between_what_kept_it_and_what_did_not(show, browser, tmp_path):
    commits = make_series([2_000_000] * 95 + [40_000_000] * 5, intervals=1, io_type="commit")
    verdict = {"outcome": "fail", "message": ".", "threshold_ns": 10_000_000}
    text = show(save(tmp_path / "a.json", commits, verdict=verdict), status=None)
    assert "threshold 10.0 ms" in text
    slow, line, quick = (
        browser.boxes(f"{HEAT_MAPS} {part}")[0]
        for part in ["[style*=heat-3]", ".threshold", "[style*=heat-5]"]
    )
    assert slow["bottom"] < line["top"] < quick["top"]


def test_an_unfinished_operation_is_marked_from_its_start(show, browser, tmp_path):
    reads = make_series([10**6] * 100, elapsed_ns=10 * SECOND, intervals=10)
    stuck = {"io_type": "read", "time": date_of(EPOCH_NS + 4 * SECOND), "latency_ns": 6 * SECOND}
    older = {"io_type": "read", "latency_ns": 10 * SECOND, "began_before": True}
    show(save(tmp_path / "a.json", reads, started_unix_ns=EPOCH_NS, unfinished=[older, stuck]))
    assert [row["age"] for row in table_rows(browser, ".events")] == ["over 10.0 s", "6.00 s"]
    assert len(browser.each(".mark")) == len(browser.each(".events a")) == 1
    assert tooltip_at(browser, ".mark") == "6.00 s read, unfinished\n08:00:04.0 to 08:00:10.0 UTC"


def test_an_undated_result_gets_no_clock(show, browser, tmp_path):
    reads = make_series([10**6] * 100, elapsed_ns=10 * SECOND, intervals=10)
    text = show(save(tmp_path / "a.json", reads))
    assert "does not say when" in text and "UTC" not in text
    assert "5 s" in browser.each(HEAT_MAPS, TICKS)[0]


def test_runs_a_day_apart_share_the_heat_map_and_get_no_clock(show, browser, tmp_path):
    for day, ns in enumerate([2_100_000, 40_000_000]):
        made = make_series([ns] * 100, elapsed_ns=10 * SECOND, intervals=10)
        save(tmp_path / f"runs/{day}.json", made, started_unix_ns=EPOCH_NS + day * 86400 * SECOND)
    text = show(tmp_path / "runs")
    assert "gaps between runs" in text and "Clock time" not in text
    assert list(browser.each(HEAT_MAPS, TICKS)[0]) == ["0 s", "24 h"]
    assert tooltip_at(browser, "path[style*=heat-5]", 0.26).startswith("5 s to 6 s")
    assert tooltip_at(browser, "path[style*=heat-5]", 0.79).startswith("24 h 5 s to")
