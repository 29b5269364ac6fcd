"""The HTML page: its size, and the time that headless Chromium takes to draw it."""

from browser import chromium
from harness import Row
from pages import save_days_trace
from results import SECOND, day_of_latencies, make_series, save
from support import IOLAT, Command, find


def cases(scratch):
    """Yields a name, and the arguments that make its page."""
    day = make_series(day_of_latencies(), elapsed_ns=86400 * SECOND, intervals=240)
    path = save(scratch / "day.json", *[day | {"labels": {"disk": str(i)}} for i in range(4)])
    yield "a day's run, 4 series", ["report", path]
    path = save_days_trace(scratch / "trace.json")
    yield "a day's trace, 200 series", ["report", path]
    yield "two such traces, compared", ["compare", path, path]


def painted(browser):
    """Milliseconds from the start of navigation to the second frame from now."""
    frame = "new Promise(requestAnimationFrame)"
    return browser.evaluate(f"{frame}.then(() => {frame}).then(() => performance.now())")


def times_to_draw(browser, page):
    """Until every chart is drawn: of the page as it opens, and then with nothing folded."""
    browser.open(page)
    opened = painted(browser)
    browser.evaluate("document.querySelector('#fold')?.click()")
    browser.wait_until_drawn()
    return opened, painted(browser) - opened


def rows(scratch):
    page = scratch / "page.html"
    for name, arguments in cases(scratch):
        run = Command(IOLAT)(*arguments, "--output", page, status=None)
        assert run.returncode in (0, 4), run.stderr
        size = page.stat().st_size / 1e6
        yield Row(f"page of {name}: size, against the limit", "MB", [size] * 2, [2] * 2, 1)
        if find("chromium"):
            with chromium(find("chromium"), scratch / "profile") as browser:
                opened, unfolded = zip(
                    *[times_to_draw(browser, page) for _ in range(5)], strict=True
                )
                folds = browser.each("#fold")
            yield Row("the same: time to draw, against the limit", "ms", opened, [1000] * 5, 1)
            if folds:
                yield Row("the same: time to unfold, against 1 s", "ms", unfolded, [1000] * 5)
