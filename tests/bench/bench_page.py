"""The HTML page: its size, and the time that headless Chromium takes to draw it."""

from browser import chromium
from harness import Row
from results import SECOND, day_of_latencies, make_series, save
from support import IOLAT, Command, find


def pages(scratch):
    """Yields a name, and the arguments that make its page."""
    day = make_series(day_of_latencies(), elapsed_ns=86400 * SECOND, intervals=240)
    path = save(scratch / "day.json", *[day | {"labels": {"disk": str(i)}} for i in range(4)])
    yield "a day's run, 4 series", ["report", path]


def time_to_draw(browser, page):
    """From the start of navigation to the second frame after loading."""
    browser.open(page)
    frame = "new Promise(requestAnimationFrame)"
    return browser.evaluate(f"{frame}.then(() => {frame}).then(() => performance.now())")


def rows(scratch):
    page = scratch / "page.html"
    for name, arguments in pages(scratch):
        Command(IOLAT)(*arguments, "--output", page)
        size = page.stat().st_size / 1e6
        yield Row(f"page of {name}: size, against the limit", "MB", [size] * 2, [2] * 2, 1)
        if find("chromium"):
            with chromium(find("chromium"), scratch / "profile") as browser:
                times = [time_to_draw(browser, page) for _ in range(5)]
            yield Row("the same: time to draw, against the limit", "ms", times, [1000] * 5, 1)
