"""What the HTML page says, in headless Chromium."""

import random
import re

import pytest
from pages import (
    HEAT_MAPS,
    PERCENTILES,
    save_days_trace,
    table_rows,
    text_of,
    tooltip_at,
    walk,
)
from results import AWKWARD_LABELS, FIXTURES, SECOND, draw, exact_percentile, make_series, save
from support import run
from tracing import need_tracing

TIME = r"[\d.]+ [nµm]?s"


def squeezed(text):
    return " ".join(text.split())


def test_the_page_has_every_part(show):
    text = show(FIXTURES / "result-v1.json")
    for part in ["Histograms", "Percentiles", "Over time", "Slowest operations", "Environment"]:
        assert part in text
    assert "tmpfs" in text


def test_findings_come_first_and_are_said_once(show, browser, iolat, troubled_run):
    text = show(troubled_run)
    findings = [each["message"] for each in iolat.json("report", troubled_run)["findings"]]
    shown = browser.each("main > header + #findings > p")
    assert shown == [message.replace(" us", " µs") for message in findings]
    assert all(text.count(message) == 1 for message in shown)
    alarms = " ".join(browser.each(".finding.alarm"))
    assert "EIO" in alarms and "stall" in alarms and "paused" in alarms
    assert not re.search("early|interrupted", text)


def test_a_recorded_programs_failure_is_shown(show, browser, record, tmp_path):
    record("sh", "-c", "head /etc/passwd; exit 7", status=7)
    assert "/etc/passwd" in show(tmp_path / "result.json")
    assert "sh ended with status 7." in browser.each(".finding.alarm")


def test_a_partial_recording_says_so_first(show, browser, record, tmp_path):
    record("sh", "-c", "head /etc/passwd; env -i dd if=/dev/zero of=/dev/null count=999")
    show(tmp_path / "result.json")
    assert re.search("saw only.*iolat trace", browser.each(".finding.alarm:first-child")[0])


def test_minor_series_are_folded_behind_the_one_that_was_waited_for(show, browser, tmp_path):
    minor = [make_series(draw(30, 2000), intervals=3, file=f"conf{i}") for i in range(7)]
    stalled = make_series([*draw(30), 2_500_000_000], intervals=3, io_type="fsync")
    assert "conf" not in show(save(tmp_path / "a.json", *minor, stalled, command="record"))
    assert [row["max"] for row in table_rows(browser, ".summary")] == ["2.50 s"]
    browser.click("#fold")
    assert [row["series"] for row in table_rows(browser, ".summary")][:2] == [
        "fsync",
        "read · conf0",
    ]
    assert len(browser.each(HEAT_MAPS)) == len(browser.each(".bar")) == 8
    browser.click("#fold")
    assert "conf" not in text_of(browser)


def test_figures_are_the_terminals_to_the_digit(show, browser, iolat, tmp_path):
    source = random.Random(5)
    every = [
        make_series(
            draw(source.choice([3, 25, 1200, 11000]), 10 ** source.uniform(2, 10), seed=i),
            elapsed_ns=int(10 ** source.uniform(6, 13)),
            case=str(i),
        )
        | {"bytes": int(10 ** source.uniform(3, 12))}
        for i in range(30)
    ]
    path = save(tmp_path / "a.json", *every)
    show(path)
    browser.click("#fold")
    blocks = iolat("report", path, "--all-series").stdout.split("\n\n")
    rows = table_rows(browser, ".summary")
    assert len(rows) == 30
    for row in rows:
        block = squeezed(next(b for b in blocks if b.startswith(row["series"] + " ")))
        assert f" {row['count'].replace(',', '')} ops · {row['rate']} · {row['MB/s']} MB/s" in block
        printed = dict(re.findall(rf"(min|p[\d.]+|max|mean|total) ({TIME})", block))
        row["total"] = row["waited"]
        for name in ["min", "p50", "p99", "p99.9", "max", "mean", "total"]:
            assert row[name] == printed.get(name, "too few")


def test_the_scripts_durations_are_the_terminals(show, browser, iolat, tmp_path):
    source = random.Random(6)
    ties = [n * 10**k + d for n in (1005, 2125, 9995) for k in range(10) for d in (-1, 0)]
    values = [0, 999, 1000, *ties, *(int(10 ** source.uniform(0, 15)) for _ in range(300))]
    path = save(tmp_path / "a.json", *[make_series([ns], ns=str(ns)) for ns in set(values)])
    text = squeezed(iolat("report", path, "--all-series").stdout)
    printed = dict(re.findall(rf"read · ns=(\d+) · .*? min ({TIME})", text))
    show(save(tmp_path / "b.json"))
    assert browser.evaluate(f"{values}.map(duration)") == [printed[str(ns)] for ns in values]


def test_labels_and_missing_percentiles_are_explained_under_the_table(show, browser, tmp_path):
    every = [make_series(draw(50), io_type="commit", measure=m) for m in ["response", "service"]]
    show(save(tmp_path / "a.json", *every))
    terms = dict(browser.each(".terms dt", "[node.innerText, node.nextSibling.innerText]"))
    assert "sync" in terms["commit"] and "due" in terms["response"] and "sent" in terms["service"]
    assert "p99 needs 1,000" in terms[table_rows(browser, ".summary")[0]["p99"]]
    assert "flush" not in terms


def test_series_share_one_percentile_chart_and_their_axes(show, browser, tmp_path):
    quick, slow = draw(2000, 1_000_000), draw(2000, 8_000_000)
    every = [
        make_series(each, (10,), intervals=4, disk=n) for n, each in [("q", quick), ("s", slow)]
    ]
    show(save(tmp_path / "a.json", *every))
    assert len(browser.each(PERCENTILES)) == 1
    browser.each(PERCENTILES, "node.focus()")
    lines = next(each for each in walk(browser, "ArrowRight") if each.startswith("p99\n"))
    lines = lines.split("\n")
    for line, name, latencies in zip(lines[1:], "sq", [slow, quick], strict=True):
        assert line.endswith(f"ms  read · disk={name}")
        assert float(line.split()[0]) * 1e6 == pytest.approx(exact_percentile(latencies, 99), 0.006)
    ticks = "[...node.querySelectorAll('text')].map(text => text.outerHTML)"
    for charts in [HEAT_MAPS, "svg[aria-label^=Histogram]"]:
        first, second = browser.each(charts, ticks)
        assert first == second != []
    browser.click(".summary input")
    assert len(browser.each(f"{PERCENTILES} circle")) == 1


def test_tooltips_give_exact_ranges_and_counts(show, browser, tmp_path):
    latencies = [2_100_000] * 12_345 + [40_000_000] * 55
    show(save(tmp_path / "a.json", make_series(latencies, elapsed_ns=2 * SECOND, intervals=2)))
    assert "[2.048, 2.555904) ms\n12,345 operations" in tooltip_at(browser, ".bar", 0.01)
    cell = tooltip_at(browser, "path[style*=heat-5]", 0.75)
    assert cell == "1 s to 2 s\n[2.097152, 2.62144) ms\n6,145 of 6,200 operations\nslowest: 40.0 ms"


def test_figures_without_a_histogram_get_no_curve(show, browser, iolat, tmp_path):
    job = ["--name=j", "--size=1m", "--rw=randread", "--loops=8", f"--filename={tmp_path}/data"]
    (tmp_path / "fio.json").write_text(run("fio", *job, "--output-format=json"))
    assert "no histogram" in show(tmp_path / "fio.json")
    assert browser.each("svg") == []
    p99 = table_rows(browser, ".summary")[0]["p99"]
    assert f"p99 {p99}" in squeezed(iolat("report", tmp_path / "fio.json").stdout)


def test_a_trace_has_time_by_cause_and_the_call_beside_the_device(show, browser, iolat, tmp_path):
    calls = make_series([4_000_000] * 100, io_type="fsync", layer="call", device="vdb")
    calls["waits_ns"] = {"journal": 300_000_000, "device": 100_000_000}
    flushes = make_series([1_000_000] * 100, io_type="flush", layer="device", device="vdb")
    text = show(save(tmp_path / "a.json", flushes, calls, command="trace"))
    assert re.search(r"journal 300 ms \(75%\)\s+device 100 ms \(25%\)", text)
    journal, device = browser.boxes(".stack i")
    assert journal["width"] == pytest.approx(3 * device["width"], abs=1)
    assert re.search(r"Calls:.*fsync · vdb.*Devices:.*device flush · vdb", text, re.S)
    assert "4.00 ms  fsync · vdb\n1.00 ms  device flush · vdb" in tooltip_at(
        browser, PERCENTILES, 0.2
    )
    assert "500 ms" not in text, "the layers have no sum"


def test_a_real_trace_names_the_cause_of_a_stall(show, browser, iolat, slowfs, tmp_path):
    need_tracing()
    data = slowfs.file()
    slowfs.stall("read", ms=300, after=20)
    dd = ["dd", f"if={data}", "of=/dev/null", "bs=4k", "count=40", "iflag=direct"]
    iolat("trace", "--output", tmp_path / "page.html", "--", *dd)
    browser.open(tmp_path / "page.html")
    assert re.search(rf"Time by cause\s+read · fuse · {TIME}\s+server {TIME}", text_of(browser))
    slowest = table_rows(browser, ".events")[0]["operation"]
    assert re.search(rf"stall.*{data}.*server {TIME}", slowest)


@pytest.mark.parametrize(
    "command", ["clock -d 0.05", "bench buckets -d 1ms", "bench overhead -d 20ms"]
)
def test_clock_and_bench_have_the_terminals_tables(show, browser, iolat, tmp_path, command):
    printed = iolat(*command.split(), "--output", tmp_path / "a.json", status=None).stdout
    assert "{" not in show(tmp_path / "a.json")
    rows = browser.each("table.shared tbody tr")
    assert len(rows) >= 8
    lines = {squeezed(line) for line in printed.splitlines()}
    assert {squeezed(row).replace("–", "-") for row in rows} <= lines


def test_a_sweep_is_drawn_as_a_curve_with_a_row_a_step(show, browser, tmp_path):
    steps = [
        make_series([ns] * rate, measure="response", rate=str(rate), host=host)
        | {"bytes": rate * 5000}
        for rate, ns in [(1000, 10**5), (2000, 2 * 10**5), (4000, 10**6)]
        for host in AWKWARD_LABELS[3:5]
    ]
    text = show(save(tmp_path / "sweep.json", *steps, sweep={"over": "rate"}))
    assert text.count("Latency against load") == 2 and AWKWARD_LABELS[3] in text
    assert "4000\t1.00 ms\t1.00 ms\ttoo few\t4000/s\t20" in text
    assert len(browser.each(".sweep circle")) == 12
    assert "offered 2000\np50 200 µs" in tooltip_at(browser, ".sweep svg")
    browser.click("#fold")
    assert len(table_rows(browser, ".summary")) == len(browser.each(f"{PERCENTILES} circle")) == 6


def test_each_part_of_a_workload_has_its_own_sheet(show, tmp_path):
    workload = {"seed": 2**62 + 1, "parts": {"pread": {"depth": 1}, "io_uring": {"depth": 32}}}
    text = show(save(tmp_path / "a.json", make_series([5]), workload=workload))
    assert re.search(r"workload: io_uring\s+depth\s+32", text) and str(2**62 + 1) in text


def test_hosts_verdicts_are_listed_with_the_worst_first(show, browser, tmp_path):
    for host, outcome in [("a", "pass"), ("b", "fail"), ("c", "undecided")]:
        sections = {"environment": {"host": host}, "verdict": {"outcome": outcome, "message": "."}}
        save(tmp_path / f"runs/{host}.json", make_series([5]), **sections)
    show(tmp_path / "runs", status=None)
    assert [row["host"] for row in table_rows(browser, ".shared")] == ["b", "c", "a"]


def test_awkward_text_stays_text(show, browser, tmp_path):
    every = [
        make_series(draw(50), intervals=2, disk=text) | {"description": [text]}
        for text in AWKWARD_LABELS
    ]
    markup = AWKWARD_LABELS[3]
    sections = {
        "environment": {"host": markup, markup: markup},
        "slowest": [{markup: markup, "path": markup, "time": markup, "process": markup, "pid": 1}],
        "pauses": [{"time": markup}],
        "warnings": [{"code": markup, "message": markup}],
        "verdict": {"outcome": markup, "message": markup},
    }
    text = show(save(tmp_path / "a.json", *every, **sections), status=None)
    assert f"disk={markup}" in text and "\\x1b[31mred" in text
    assert "\\x1b[31mred" in tooltip_at(browser, PERCENTILES)
    assert browser.evaluate("document.images.length") == 0


def test_odd_series_and_sections_draw(show, browser, tmp_path):
    every = [[], [0], [1], [5] * 9, [2**63 - 1], [0, 2**62]]
    sections = {"slowest": 3, "environment": [None], "verdict": None, "target": {"path": {}}}
    made = [make_series(each, intervals=3, case=str(i)) for i, each in enumerate(every)]
    show(save(tmp_path / "a.json", *made, **sections))
    browser.click("#fold")
    browser.click("#log")
    assert "Over time" in text_of(browser) and len(browser.each(HEAT_MAPS)) == 6
    for alone in made:
        assert "Over time" in show(save(tmp_path / "a.json", alone))
    assert "Storage latency" in show(save(tmp_path / "b.json"))


def test_a_days_trace_of_200_series_is_under_2_mb_and_loses_no_count(show, browser, tmp_path):
    path = save_days_trace(tmp_path / "a.json", intervals=60)
    assert "Show all 200 series" in show(path)
    assert (tmp_path / "page.html").stat().st_size < 2_000_000
    assert "2027-01-16" in browser.each(HEAT_MAPS)[0], "midnight is given as its date"
    in_map = "columnsOf(each).reduce((sum, column) => sum + column.total, 0)"
    sums = browser.evaluate(f"report.series.map(each => {in_map})")
    assert sums == browser.evaluate("report.series.map(each => each.count)") == [4_800_000] * 200
