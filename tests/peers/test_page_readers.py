"""The page as people read it: by keyboard, on a phone, in the dark, on paper and in Firefox."""

import json
import re

import pytest
from pages import HEAT_MAPS, PERCENTILES, table_rows, tooltip, walk
from results import EPOCH_NS, FIXTURES, SECOND, draw, make_series, save
from support import Command, need, run, wait_until

LONG_NAME = "/var/lib/postgresql/17/main/pg_wal/000000010000000000000003"


@pytest.fixture
def crowded(tmp_path):
    """Long names and wide figures, with a series that is folded away."""
    every = [
        make_series(draw(1200, ns), elapsed_ns=60 * SECOND, intervals=60, file=name)
        | {"bytes": 10**11}
        for name, ns in [(LONG_NAME, 123_000_000), ("minor.conf", 1000)]
    ]
    return save(tmp_path / "crowded.json", *every, command="record", started_unix_ns=EPOCH_NS)


def test_tab_reaches_every_chart_table_and_control(show, browser, troubled_run):
    show(troubled_run)
    for _ in browser.each("svg, a, input, button, .scroll"):
        browser.press("Tab")
        browser.evaluate("document.activeElement.reached = true")
        assert bool(tooltip(browser)) == (
            browser.evaluate("document.activeElement.tagName") == "svg"
        )
    assert all(browser.each("svg, a, input, button, .scroll", "node.reached"))


def test_the_arrow_keys_reach_every_count(show, browser, tmp_path):
    show(save(tmp_path / "a.json", make_series(draw(300), elapsed_ns=3 * SECOND, intervals=3)))
    browser.each("svg[aria-label^=Histogram]", "node.focus()")
    bars = walk(browser, "ArrowRight")
    assert sum(int(re.search(r"\n(\d+) operation", bar)[1]) for bar in bars) == 300
    browser.each(HEAT_MAPS, "node.focus()")
    cells = []
    for _ in range(3):
        walk(browser, "ArrowDown")
        cells += walk(browser, "ArrowUp")
        browser.press("ArrowRight")
    assert sum(int(re.search(r"\n(\d+) of 100", cell)[1]) for cell in cells) == 300
    browser.press("Escape")
    assert not tooltip(browser)


def test_a_tap_shows_a_value_until_the_next_tap(show, browser, troubled_run):
    show(troubled_run, width=390)
    charts = {PERCENTILES: "read · service", HEAT_MAPS: "UTC", ".bar": "up to here"}
    for chart, words in charts.items():
        browser.tap(chart, 0.9)
        assert words in tooltip(browser)
        box = browser.boxes("#tooltip")[0]
        assert box["left"] >= 0 and box["right"] <= 390 and box["top"] >= 0
    browser.tap("h1")
    assert not tooltip(browser)


def test_a_phone_keeps_the_figures_in_view_and_zooms(show, browser, crowded):
    show(crowded, width=390)
    assert browser.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [390, 390]
    assert browser.each(".scroll", "node.scrollWidth - node.clientWidth") == [0]
    name, p50, p99 = browser.boxes(".summary td")[:3]
    assert 0 <= name["left"] < name["right"] <= p50["left"] < p99["right"] <= 390
    assert name["top"] == p50["top"] == p99["top"]
    assert LONG_NAME in table_rows(browser, ".summary")[0]["series"]
    browser.pinch(HEAT_MAPS)
    wait_until(lambda: browser.evaluate("visualViewport.scale") > 1.5)


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip([0.2126, 0.7152, 0.0722], linear, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_and_data_stand_out_in_light_and_dark(show, browser, scheme):
    show(FIXTURES / "result-v1.json", scheme=scheme)

    def shade(selector, part):
        return luminance(browser.each(selector, f"getComputedStyle(node).{part}")[0]) + 0.05

    ground = shade(".card", "backgroundColor")
    assert (ground > 0.5) == (scheme == "light")
    for selector, part in [("td", "color"), ("svg text", "fill"), (".bar", "fill"), ("a", "color")]:
        assert max(shade(selector, part) / ground, ground / shade(selector, part)) >= 4.5


@pytest.mark.parametrize("width", [390, 1600])
def test_a4_has_all_of_every_chart_and_table_with_what_was_folded(
    show, browser, crowded, tmp_path, width
):
    show(crowded, width=width)
    paper = browser.print_on_a4(tmp_path / "page.pdf")
    assert "minor.conf" not in browser.evaluate("document.body.innerText"), "it is folded again"
    browser.evaluate("document.querySelector('#fold').click()")
    text = run("pdftotext", "-layout", paper, "-")
    rows = table_rows(browser, ".summary")
    assert len(rows) == 2
    for row in rows:
        figures = [re.escape(cell) for heading, cell in row.items() if heading != "series"]
        assert re.search(r"\s+".join(figures), text)
    # The last tick is at the right end of a heat map.
    assert text.count("08:00:00") == 2 + 2 and text.count("08:01:00") == 2
    edges = re.findall(r'xMax="([\d.]+)"', run("pdftotext", "-bbox", paper, "-"))
    assert 500 < max(map(float, edges)) < 595 - 28


# Firefox leaves as soon as the page has loaded, so this draws what a busy machine put off.
PROBE = """<script>
redraw(document);
const charts = [...document.querySelectorAll(".chart")].map((holder) => {
  const paths = [...holder.querySelectorAll("path")];
  return Math.max(0, ...paths.map((path) => path.getBoundingClientRect().width));
});
dump(`probe ${JSON.stringify({ charts, text: document.body.innerText })}\\n`);
</script>"""


def test_firefox_draws_it(show, browser, troubled_run, tmp_path):
    firefox = Command(need("firefox-esr"))
    show(troubled_run)
    page = tmp_path / "page.html"
    page.write_text(page.read_text() + PROBE)
    profile = tmp_path / "profile"
    profile.mkdir()
    settings = ["browser.dom.window.dump.enabled", "network.dns.disabled"]
    (profile / "user.js").write_text("".join(f'user_pref("{name}", true);\n' for name in settings))
    options = ["--headless", "--offline", "--no-remote", "--profile", profile]
    picture = ["--screenshot", tmp_path / "page.png", page.as_uri()]
    said = firefox(*options, *picture, env={"HOME": str(tmp_path)}).stdout
    seen = json.loads(re.search("^probe (.*)", said, re.M)[1])
    assert len(seen["charts"]) == len(browser.each(".chart")) and min(seen["charts"]) > 20
    assert all(finding in seen["text"] for finding in browser.each(".finding"))
    assert "NaN" not in seen["text"]
