"""`iolat compare --output`, and the page that it writes."""

import json

import pytest
from pages import HEAT_MAPS, PERCENTILES, table_rows, text_of, tooltip_at
from results import AWKWARD_LABELS, draw, make_series, save


@pytest.fixture
def sides(tmp_path):
    """Of six series, the one with the least time got twice as slow."""

    def side(name, slowed):
        every = [make_series(draw(2000, 10**6), intervals=4, disk=str(i)) for i in range(5)]
        last = make_series(draw(2000, 100_000 * slowed), intervals=4, disk=AWKWARD_LABELS[3])
        return save(tmp_path / f"{name}.json", *every, last)

    return side("a", 1), side("b", 2)


@pytest.mark.parametrize(("name", "printed"), [("txt", "text"), ("json", "json"), ("html", "html")])
def test_the_name_picks_the_format_and_the_status_stays(iolat, sides, tmp_path, name, printed):
    saved = tmp_path / f"out.{name}"
    text = iolat("compare", *sides, status=1).stdout
    assert iolat("compare", *sides, "--output", saved, status=1).stdout == text
    assert saved.read_text() == iolat("compare", *sides, "--format", printed, status=1).stdout
    iolat("compare", sides[0], sides[0], "--output", saved)


def test_an_input_or_a_format_of_buckets_is_refused_as_the_output(iolat, sides, tmp_path):
    before = sides[1].read_text()
    for path in [sides[1], tmp_path / "out.csv", tmp_path / "out.prom", tmp_path / "no/out.html"]:
        assert "cannot save" in iolat("compare", *sides, "-o", path, status=2).stderr
    assert sides[1].read_text() == before and not list(tmp_path.glob("out*"))


def test_a_comparison_that_cannot_be_saved_is_still_printed(iolat, sides):
    run = iolat("compare", *sides, "--json", "--output", "/dev/full", status=3)
    assert json.loads(run.stdout)["verdict"]["outcome"] == "fail" and "cannot save" in run.stderr


def test_the_verdict_and_the_regression_come_first(show, browser, iolat, sides):
    show(*sides, command="compare", status=1)
    assert browser.each("header + #findings .alarm")[0].startswith("Verdict: fail. Regression")
    assert browser.each("h2")[0] == f"read · disk={AWKWARD_LABELS[3]}"
    assert len(browser.each(PERCENTILES)) == 3
    browser.click("#fold")
    assert len(browser.each(PERCENTILES)) == 6 and "Clock time" not in text_of(browser)
    lines = iolat("compare", *sides, status=1).stdout.splitlines()
    rows = [row.replace("–", "-").split() for row in browser.each(".shared tbody tr")]
    assert len(rows) == 30 and all(row in [line.split() for line in lines] for row in rows)


def test_a_and_b_of_a_slow_disk_are_overlaid_on_shared_axes(show, browser, iolat, slowfs, tmp_path):
    data = slowfs.file()
    for name, ms in [("a", 1), ("b", 8)]:
        slowfs.delay("read", ms=ms)
        iolat("read", data, "--count=100", "--output", tmp_path / f"{name}.json")
    text = show(tmp_path / "a.json", tmp_path / "b.json", command="compare", status=None, width=390)
    assert "p99 needs 1,000" in text
    p50 = table_rows(browser, ".shared")[1]
    browser.each(PERCENTILES, "node.focus()")
    for _ in range(4):
        browser.press("ArrowRight")
    assert browser.each("#tooltip") == [f"p50\n{p50['B']}  B\n{p50['A']}  A"]
    ticks = "[...node.querySelectorAll('text')].map(text => text.outerHTML)"
    for charts in [HEAT_MAPS, "svg[aria-label^=Histogram]"]:
        of_a, of_b = browser.each(charts, ticks)
        assert of_a == of_b != []
    assert browser.evaluate("document.documentElement.scrollWidth") == 390
    assert all(box["right"] <= 390 for box in browser.boxes(".shared td"))
    assert " s to " in tooltip_at(browser, HEAT_MAPS)
