"""`iolat bench`, end to end. Its figures are judged in tests/bench."""

import json
import signal
from pathlib import Path

import pytest
from support import wait_until


def test_buckets_times_every_function_on_every_input_and_shows_where_32_bits_wrap(iolat):
    bench = iolat.json("bench", "buckets", "-d", "1ms")["bench"]
    variants = {variant["name"]: variant for variant in bench["variants"]}
    assert len(variants) == 8
    for variant in variants.values():
        for loop in ("throughput", "latency"):
            assert list(variant[loop]) == ["constant", "uniform", "two-humped"]
            for cost in variant[loop].values():
                assert cost["lower_quartile_ns"] <= cost["ns"] <= cost["upper_quartile_ns"]
    wrong = {name: v["wrong_from_ns"] for name, v in variants.items() if "wrong_from_ns" in v}
    assert wrong == {"clz32 on us": 1000 << 32, "clz32 on ns": 1 << 32}


def test_overhead_compares_each_method_at_both_sizes(iolat):
    result = iolat.json("bench", "overhead", "-d", "50ms")
    sizes = result["bench"]["sizes"]
    assert [size["block_size"] for size in sizes] == [8192, 131072]
    for size, series in zip(sizes, result["series"], strict=True):
        assert series["bytes"] == series["count"] * size["block_size"] > 0
        assert [m["name"] for m in size["methods"]] == ["control", "totals", "proposal", "iolat"]
        for method in size["methods"]:
            assert method["low_ns"] <= method["added_ns"] <= method["high_ns"]
            assert method["lost_in_noise"] == (method["low_ns"] <= 0 <= method["high_ns"])
            percent = 100 * method["added_ns"] / size["untimed_ns"]
            assert method["added_percent"] == pytest.approx(percent)


def test_no_timing_on_either_side_is_lost_in_noise_nine_times_in_ten(iolat):
    # The order is random, so a miss has a chance under 1 in 160, whatever the machine's load.
    texts = [iolat("bench", "overhead", "-d", "20ms").stdout for _ in range(20)]
    controls = [line for text in texts for line in text.splitlines() if "(control)" in line]
    assert len(controls) == 40
    assert sum("lost in noise" in line for line in controls) >= 36


@pytest.mark.parametrize(("name", "words"), [("buckets", "wrong at 4.29 s"), ("overhead", "95%")])
def test_the_text_fits_80_columns_and_survives_saving(iolat, tmp_path, name, words):
    text = iolat("bench", name, "-d", "1ms", "-o", tmp_path / "saved").stdout
    assert iolat("report", tmp_path / "saved").stdout == text
    assert words in text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("name", ["buckets", "overhead"])
def test_ctrl_c_leaves_a_whole_result(iolat, name):
    with iolat.start("bench", name, "-d", "10m", "--json") as process:
        stat = Path(f"/proc/{process.pid}/stat")
        wait_until(lambda: sum(map(int, stat.read_text().split()[13:15])) > 30)
        process.send_signal(signal.SIGINT)
        result = json.load(process.stdout)
    assert (process.returncode, result["status"]) == (-signal.SIGINT, "interrupted")


@pytest.mark.parametrize(
    ("args", "words"),
    [([], "buckets|overhead"), (["bucket"], "did you mean"), (["buckets", "-d0"], "--duration")],
)
def test_bad_usage_is_refused_with_its_cause(iolat, args, words):
    assert words in iolat("bench", *args, status=2).stderr
