"""What the tests and the benchmark of the HTML page share."""

import errno
import json
import re
import signal
import time
from datetime import UTC, datetime

import pytest
from browser import chromium
from results import EPOCH_NS, SECOND, day_of_latencies, make_result, make_series
from slowfs import can_mount, mounted
from support import IOLAT, Command, need, wait_until

DRAWN = "[...document.querySelectorAll('body > :not(script)')].map(node => node.outerHTML).join()"
HEAT_MAPS = "svg[aria-label^='Heat map']"
PERCENTILES = "svg[aria-label='Latency by percentile']"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(need("chromium"), tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture
def show(iolat, browser, tmp_path):
    """Opens a report or a comparison, checks that it drew cleanly, and gives its text."""

    def run(*inputs, command="report", status=0, **view):
        page = tmp_path / "page.html"
        iolat(command, *inputs, "--output", page, status=status)
        browser.open(page, **view)
        return text_of(browser)

    return run


def text_of(browser):
    """What a page says, once it is known to have drawn from its one file, and without a fault."""
    assert not re.search("NaN|Infinity|undefined", browser.evaluate(DRAWN))
    methods = [event["method"] for event in browser.events]
    assert not {"Runtime.exceptionThrown", "Log.entryAdded"} & set(methods), browser.events
    assert methods.count("Network.requestWillBeSent") == 1
    return browser.evaluate("document.body.innerText")


def tooltip(browser):
    return browser.evaluate("document.querySelector('#tooltip:not([hidden])')?.textContent")


def tooltip_at(browser, *where):
    browser.point_at(*where)
    return tooltip(browser)


def walk(browser, key):
    """The tooltips that a key leads through, from the one that is shown now."""
    seen = [tooltip(browser)]
    while browser.press(key) or tooltip(browser) != seen[-1]:
        seen.append(tooltip(browser))
    return seen


def table_rows(browser, selector):
    """Each row of the tables that match, as its cells by heading."""
    cells = "[...node.cells].map(cell => [cell.dataset.heading, cell.innerText.trim()])"
    return [dict(row) for row in browser.each(f"{selector} tbody tr", cells)]


def date_of(unix_ns):
    return f"{datetime.fromtimestamp(unix_ns / 1e9, UTC):%Y-%m-%dT%H:%M:%S.%f}Z"


@pytest.fixture(scope="session")
def troubled_run(tmp_path_factory):
    """The saved result of paced reads of a slow disk: with a stall, a pause, and then errors."""

    if not can_mount():
        pytest.skip("FUSE file systems cannot be mounted here")
    saved = tmp_path_factory.mktemp("troubled") / "run.json"
    with mounted(tmp_path_factory.mktemp("slowfs")) as disk:
        data = (disk or pytest.skip("FUSE file systems cannot be mounted here")).file()
        disk.delay("read", ms=1)
        disk.stall("read", ms=600, after=200)
        disk.fail("read", errno.EIO, after=1200, every=50)
        options = ["--rate=500", "--count=1500", "--output", saved]
        with Command(IOLAT).start("read", data, *options) as process:
            wait_until(lambda: disk.count("read") > 700)
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.3)
            process.send_signal(signal.SIGCONT)
            process.communicate(timeout=60)
    return saved


def times(count, histogram):
    """The same latencies, so many times over."""
    scaled = {name: histogram[name] * count for name in ["count", "sum_ns"]}
    return histogram | scaled | {"buckets": [[*b[:2], b[2] * count] for b in histogram["buckets"]]}


def save_days_trace(path, intervals=240):
    """200 series of millions of operations, in which every interval is as wide as can be."""
    day = make_series(day_of_latencies(), elapsed_ns=86400 * SECOND, intervals=intervals)
    day = times(50, day) | {"intervals": [times(50, each) for each in day["intervals"]]}
    day["waits_ns"] = {"device": day["sum_ns"] - 10**12, "journal": 10**12}
    del day["labels"]
    body = json.dumps(day, separators=",:")[1:]
    series = []
    for i in range(200):
        labels = {"io_type": "read", "layer": "device" if i < 20 else "call", "device": f"dm-{i}"}
        labels |= {} if i < 20 else {"file": f"/var/lib/postgresql/17/main/base/16384/{i}"}
        series.append(f'{{"labels":{json.dumps(labels)},{body}')
    slowest = [
        {
            "io_type": "read",
            "time": date_of(EPOCH_NS + i * 7200 * SECOND),
            "latency_ns": 17 * SECOND,
        }
        for i in range(10)
    ]
    head = make_result(command="trace", started_unix_ns=EPOCH_NS, slowest=slowest)
    path.write_text(json.dumps(head).replace('"series": []', f'"series": [{",".join(series)}]'))
    return path
