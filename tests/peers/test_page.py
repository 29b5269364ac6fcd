"""The HTML report, in headless Chromium."""

import re

import pytest
from browser import chromium
from results import (
    AWKWARD_LABELS,
    EPOCH_NS,
    FIXTURES,
    SECOND,
    day_of_latencies,
    draw,
    make_series,
    save,
)
from support import need


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(need("chromium"), tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture
def show(iolat, browser, tmp_path):
    """Opens a report, checks that it drew cleanly from its one file, and gives its text."""

    def run(path, **view):
        page = tmp_path / "page.html"
        iolat("report", path, "--output", page)
        browser.open(page, **view)
        methods = [event["method"] for event in browser.events]
        assert not {"Runtime.exceptionThrown", "Log.entryAdded"} & set(methods), browser.events
        assert methods.count("Network.requestWillBeSent") == 1
        assert not re.search("NaN|Infinity|undefined", browser.evaluate(DRAWN))
        return browser.evaluate("document.body.innerText")

    return run


DRAWN = "[...document.querySelectorAll('body > :not(script)')].map(node => node.outerHTML).join()"


def tooltip(browser, *where):
    browser.point_at(*where)
    return browser.evaluate("document.querySelector('#tooltip:not([hidden])')?.textContent")


def test_the_page_has_every_part(show, browser):
    text = show(FIXTURES / "result-v1.json")
    for part in ["Histogram", "Percentiles", "Over time", "Slowest operations", "Environment"]:
        assert part in text
    assert "served-from-cache" in text and "tmpfs" in text
    assert browser.evaluate("document.querySelectorAll('svg').length") == 3 * text.count(
        "Histogram"
    )


def test_tooltips_give_exact_ranges_and_counts(show, browser, tmp_path):
    latencies = [2_100_000] * 12_345 + [40_000_000] * 55
    show(save(tmp_path / "a.json", make_series(latencies, elapsed_ns=2 * SECOND, intervals=2)))
    assert "[2.048, 2.555904) ms\n12,345 operations" in tooltip(browser, ".bar")
    curve = tooltip(browser, "[aria-label='Latency by percentile']", 0.3)
    assert curve == "[2.097152, 2.113536) ms\n99.56% up to here\n55 operations slower"
    cell = tooltip(browser, "path[style*=heat-5]", 0.75)
    assert cell.startswith("1 s to 2 s\n[2.097152, 2.62144) ms\n6,145 of 6,200 operations")


def test_runs_a_day_apart_share_the_heat_map(show, browser, tmp_path):
    for day, ns in enumerate([2_100_000, 40_000_000]):
        made = make_series([ns] * 100, elapsed_ns=10 * SECOND, intervals=10)
        save(tmp_path / f"runs/{day}.json", made, started_unix_ns=EPOCH_NS + day * 86400 * SECOND)
    assert "gaps between runs" in show(tmp_path / "runs")
    assert tooltip(browser, "path[style*=heat-5]", 0.27).startswith("5 s to 6 s")
    assert tooltip(browser, "path[style*=heat-5]", 0.78).startswith("24:00:05.0 to")


def test_each_part_of_a_workload_has_its_own_sheet(show, tmp_path):
    workload = {"parts": {"pread": {"depth": 1}, "io_uring": {"depth": 32}}}
    text = show(save(tmp_path / "a.json", make_series([5]), workload=workload))
    assert re.search(r"workload: io_uring\s+depth\s+32", text)


def test_a_partial_recording_says_so_first(show, browser, record, tmp_path):
    record("sh", "-c", "head /etc/passwd; env -i dd if=/dev/zero of=/dev/null count=999")
    assert "/etc/passwd" in show(tmp_path / "result.json")
    first = browser.evaluate("document.querySelector('.notice').outerHTML")
    assert re.search("notice fail.*saw only.*iolat trace", first)


def test_awkward_text_stays_text(show, browser, tmp_path):
    every = [make_series(draw(50), disk=text) | {"description": [text]} for text in AWKWARD_LABELS]
    markup = AWKWARD_LABELS[3]
    sections = {
        "environment": {"host": markup, markup: markup},
        "slowest": [{markup: markup}],
        "warnings": [{"code": markup, "message": markup}],
        "verdict": {"outcome": markup, "message": markup},
    }
    text = show(save(tmp_path / "a.json", *every, **sections))
    assert f"disk={markup}" in text and "\\x1b[31mred" in text
    assert browser.evaluate("document.images.length") == 0


def test_odd_series_and_sections_draw(show, tmp_path):
    every = [[], [0], [1], [5] * 9, [2**63 - 1], [0, 2**62]]
    sections = {"slowest": 3, "environment": [None], "verdict": None, "target": {"path": {}}}
    made = [make_series(each, intervals=3, case=str(i)) for i, each in enumerate(every)]
    assert show(save(tmp_path / "a.json", *made, **sections)).count("Over time") == 5
    assert "Storage latency" in show(save(tmp_path / "b.json"))


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip([0.2126, 0.7152, 0.0722], linear, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_and_data_stand_out_in_light_and_dark(show, browser, scheme):
    show(FIXTURES / "result-v1.json", scheme=scheme)

    def shade(selector, part):
        style = f"getComputedStyle(document.querySelector('{selector}')).{part}"
        return luminance(browser.evaluate(style)) + 0.05

    ground = shade(".card", "backgroundColor")
    assert (ground > 0.5) == (scheme == "light")
    for selector, part in [("td", "color"), ("svg text", "fill"), (".bar", "fill"), ("a", "color")]:
        assert max(shade(selector, part) / ground, ground / shade(selector, part)) >= 4.5


def test_the_page_fits_a_phone(show, browser):
    show(FIXTURES / "result-v1.json", width=380)
    assert browser.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_days_run_makes_a_page_under_2_mb(show, tmp_path):
    day = make_series(day_of_latencies(), elapsed_ns=86400 * SECOND, intervals=240)
    every = [day | {"labels": {"io_type": "read", "disk": str(i)}} for i in range(8)]
    assert "24 h" in show(save(tmp_path / "a.json", *every))
    assert (tmp_path / "page.html").stat().st_size < 2_000_000


def test_a_sweep_is_drawn_as_a_curve_with_a_row_a_step(show, browser, tmp_path):
    steps = [
        make_series([ns] * rate, measure="response", rate=str(rate), host=host)
        | {"bytes": rate * 5000}
        for rate, ns in [(1000, 10**5), (2000, 2 * 10**5), (4000, 10**6)]
        for host in AWKWARD_LABELS[3:5]
    ]
    text = show(save(tmp_path / "sweep.json", *steps, sweep={"over": "rate"}))
    assert text.count("Latency against load") == 2 and AWKWARD_LABELS[3] in text
    assert "4,000\t4,000\t20\t1 ms\t1 ms" in text
    assert "\t1 ms\t4 s\t0" in text, "the summary's mean and total"
    assert browser.evaluate("document.querySelectorAll('.sweep circle').length") == 12
    assert "achieved 2,000/s, 10 MB/s\np50 200 µs" in tooltip(browser, ".sweep svg", 0.5)
