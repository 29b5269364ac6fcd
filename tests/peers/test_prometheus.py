"""Prometheus text, through promtool, and through two node exporters into a real server."""

import json
import re

import pytest
from monitoring import RULES
from results import AWKWARD_LABELS, FIXTURES, draw, make_series, registry_writer, save
from support import Command, need, series, wait_until
from units import Metrics


def buckets(iolat, path, *options):
    text = iolat("report", path, "--format=prometheus", *options).stdout
    return {bound: int(count) for bound, count in re.findall(r'le="(.*)"} (\d+)', text)}


def test_promtool_accepts_any_labels(iolat, tmp_path):
    names = ["le", "quantile", "__name__", "camelCase", "a-b", "a_b", "9", "", *AWKWARD_LABELS]
    every = [make_series([5], **{name: text for name in names}) for text in AWKWARD_LABELS]
    path = save(tmp_path / "a.json", *every, make_series([]) | {"labels": {}})
    for inputs in [path, FIXTURES / "result-v1.json"]:
        text = iolat("report", inputs, "--format=prometheus").stdout
        Command(need("promtool"))("check", "metrics", input=text)


@pytest.mark.parametrize("ranges", ["log2", "pg", "fine"])
def test_each_bucket_counts_exactly_what_is_at_or_under_its_bound(iolat, tmp_path, ranges):
    latencies = [(1 << power) + step for power in range(1, 40) for step in (-2, -1, 0, 1)]
    path = save(tmp_path / "a.json", make_series(latencies))
    for bound, count in buckets(iolat, path, "--ranges", ranges).items():
        assert count == sum(ns / 1e9 <= float(bound) for ns in latencies)


def test_bounds_depend_on_neither_the_data_nor_the_layout(iolat, tmp_path):
    every = [
        make_series([]),
        make_series([3, 10**12]),
        make_series(draw(99), (6,)),
        make_series(draw(99), (0, 8192, 1 << 27)),
    ]
    assert len({tuple(buckets(iolat, save(tmp_path / "a.json", each))) for each in every}) == 1


def test_a_stuck_operation_shows_its_age_in_its_own_series(iolat, tmp_path):
    def ages():
        text = iolat("report", tmp_path / "registry", "--format=prometheus").stdout
        found = re.findall(r'in_flight_seconds{.*io_type="(\w+)"} (.*)', text)
        return {io_type: float(age) for io_type, age in found}

    with registry_writer(tmp_path / "registry") as record:
        record("checkpointer|relation|normal|write", 5000)
        record("checkpointer|relation|normal|fsync", -1)
        first = ages()
        wait_until(lambda: ages()["fsync"] > first["fsync"])
        assert first["write"] == 0


def test_the_example_rules_fire_for_a_slow_disk_only(iolat, tmp_path):
    """Each minute adds the same latencies again."""
    cases = {
        "fast": make_series(draw(1000, 10**6), io_type="fsync"),
        "slow": make_series(draw(1000, 10**8), io_type="fsync"),
        "among buffered": make_series([3000] * 100_000 + [10**8] * 10, io_type="write"),
        "checkpoint": make_series([10**8] * 10, io_type="fsync", object="relation"),
    }
    inputs = []
    for instance, each in cases.items():
        text = iolat(
            "report",
            save(tmp_path / "a.json", each),
            "-fprometheus",
            f"--label=instance={instance}",
        ).stdout
        for name, count in Metrics(text).samples.items():
            inputs.append({"series": name, "values": f"0+{count:f}x20"})
    inputs.append(
        {"series": 'iolat_oldest_in_flight_seconds{instance="stuck"}', "values": "0+60x20"}
    )
    expected = [
        {"labels": '{alertname="SlowSyncs",instance="among buffered"}', "value": 1},
        {"labels": '{alertname="SlowSyncs",instance="slow"}', "value": 1},
        {"labels": '{alertname="StuckOperation",instance="stuck"}', "value": 1},
    ]
    firing = 'count by (alertname, instance) (ALERTS{alertstate="firing"})'
    check = {"expr": firing, "eval_time": "20m", "exp_samples": expected}
    test = {"interval": "1m", "input_series": inputs, "promql_expr_test": [check]}
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": [test]}))
    Command(need("promtool"))("test", "rules", tmp_path / "test.yml")


def test_prometheus_sums_two_sources_to_our_percentiles(iolat, monitoring, tmp_path):
    saved = save(tmp_path / "a.json", make_series(draw(5000, 300_000), disk=AWKWARD_LABELS[0]))
    with registry_writer(tmp_path / "registry") as record:
        for ns in draw(200, 8_000_000):
            record("client backend|relation|normal|read", ns, 10)
    sources = [saved, tmp_path / "registry"]
    folders = []
    for number, source in enumerate(sources):
        folder = tmp_path / f"textfiles{number}"
        folder.mkdir()
        iolat("report", source, "--output", folder / "iolat.prom")
        folders.append(folder)
    server = monitoring(folders)

    wait_until(lambda: server.value("sum(iolat_latency_seconds_count)") == 7000, timeout=90)
    ours = series(iolat.json("report", *sources, "--group-by=io_type"))
    assert server.value("sum(iolat_latency_seconds_sum)") == pytest.approx(ours["sum_ns"] / 1e9)
    for percent, ns in ours["percentiles_ns"].items():
        summed = "sum by (le) (iolat_latency_seconds_bucket)"
        theirs = server.value(f"histogram_quantile({float(percent) / 100}, {summed})")
        assert (1 << ns.bit_length() - 1) - 1 <= theirs * 1e9 <= 1 << ns.bit_length()
