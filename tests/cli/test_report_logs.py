"""fio's latency and histogram logs, and HdrHistogram's. See also peers/."""

import base64
import struct
import zlib

import pytest
from results import AWKWARD_LABELS, EPOCH_NS, SECOND, draw, make_series, save
from support import series, warning_codes

LOG = "1, 1000000, 0, 4096, 0\n2, 1100000, 0, 4096, 0\n7, 5000000, 0, 4096, 0\n"


@pytest.fixture
def written(tmp_path):
    def write(text, name="r_clat.1.log"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def hdr_log(iolat, tmp_path):
    every = [make_series(draw(3000), disk=text) for text in AWKWARD_LABELS]
    saved = save(tmp_path / "a.json", *every, started_unix_ns=EPOCH_NS)
    return iolat("report", saved, "--format=hdr").stdout


def test_a_latency_log_is_read_exactly(iolat, written):
    latencies = draw(30_000)
    lines = [f"{i + 1}, {ns}, {i % 3 // 2}, 512, 0x2004\n" for i, ns in enumerate(latencies)]
    result = iolat.json("report", written("".join(lines)))
    writes, theirs = series(result, io_type="write"), latencies[2::3]
    assert (writes["count"], writes["sum_ns"], writes["bytes"]) == (10_000, sum(theirs), 5_120_000)
    assert (writes["max_ns"], writes["elapsed_ns"]) == (max(theirs), 30 * SECOND)
    assert 100 < len(writes["intervals"]) <= 240
    assert sum(interval["count"] for interval in writes["intervals"]) == 10_000


def test_a_stall_stays_where_it_was_and_counts_as_time(iolat, written):
    reads = series(iolat.json("report", written(LOG + "9007, 9000000000, 0, 4096, 0\n")))
    assert (reads["elapsed_ns"], reads["intervals"][-1]["start_ns"]) == (9_007_000_000,) * 2


@pytest.mark.parametrize(
    "text",
    [LOG.replace("\n", "\r\n"), "\ufeff" + LOG, "on db1:\n\n" + LOG.strip(), LOG.replace(" ", "")],
)
def test_how_a_log_was_saved_makes_no_difference(iolat, written, text):
    assert iolat.json("report", written(text)) == iolat.json("report", written(LOG))


def test_only_dated_logs_add_up_to_a_rate(iolat, written):
    result = iolat.json("report", written(LOG), written(LOG, "r_clat.2.log"))
    assert (series(result)["count"], series(result)["elapsed_ns"]) == (6, 0)
    assert "undated-logs" in warning_codes(result)
    assert series(iolat.json("report", written(LOG * 2)))["elapsed_ns"] == 0
    one, two = (
        f"1700000000001, {ns}, 0, 1, 0\n1700000001000, 9, 0, 1, 0" for ns in [10**6, 10**6 + 1]
    )
    result = iolat.json("report", written(one), written(two, "r_clat.2.log"))
    assert (series(result)["count"], series(result)["elapsed_ns"]) == (4, SECOND)


def test_the_three_latencies_of_one_run_stay_apart(iolat, written):
    logs = [written(LOG, f"r_{kind}.1.log") for kind in ["slat", "clat", "lat"]]
    assert series(iolat.json("report", *logs), latency="lat")["count"] == 3
    assert series(iolat.json("report", written("", "s_slat.1.log"), logs[2]))["count"] == 3


def test_a_log_cannot_pass_on_other_work_or_on_waits_that_it_leaves_out(iolat, written):
    def log(name, step_ms, size):
        return written("".join(f"{i * step_ms}, 900, 0, {size}, 0\n" for i in range(2000)), name)

    before = log("a_clat.1.log", 1, 4096)
    iolat("compare", before, before)
    assert "block_size" in iolat("compare", before, log("b_clat.1.log", 1, 512), status=4).stdout
    assert "fifth" in iolat("compare", before, log("b_clat.1.log", 2, 4096), status=4).stdout


@pytest.mark.parametrize(
    ("text", "name", "says"),
    [
        (LOG, "lat_bw.1.log", "name does not say latency"),
        (LOG, "flat.log", "name does not say latency"),
        ("500, 91000, 0, 0, 0\n", "r_lat.1.log", "log_avg_msec"),
        ("500, 91000, 99000, 0, 0, 0\n", "r_lat.1.log", "log_avg_msec"),
        (LOG + "8, 50", "r_lat.1.log", "line 4: it is not a whole line"),
        ("8, 8000, 0, 4096\n16, 8000, 0, 4096\n", "r_lat.1.log", "fio 2's microseconds"),
        ("1, 0, 4096" + ", 1" * 30, "r_clat_hist.1.log", "fits neither"),
        ("1, 0, 4096" + ", 1" * 29, "r_clat_hist.1.log", "no upper edge"),
        pytest.param(LOG + "1" * (5 << 20), "r_lat.1.log", "limit of 4 MiB", id="long"),
    ],
)
def test_what_is_no_log_of_latencies_is_refused(iolat, written, text, name, says):
    assert says in iolat("report", written(text, name), status=2).stderr


def test_a_histogram_log_of_fio_2_is_in_microseconds(iolat, written):
    line = "1000, 1, 4096" + ", 0" * 100 + ", 20" + ", 0" * 1115
    writes = series(iolat.json("report", written(line)), io_type="write")
    assert (writes["count"], writes["min_ns"], writes["max_ns"]) == (20, 100_000, 100_000)


def test_our_own_hdr_log_reads_back(iolat, tmp_path, hdr_log):
    result = iolat.json("report", input=hdr_log.replace("\n", "\r\n"))
    assert (result["started_unix_ns"], result["warnings"]) == (EPOCH_NS, [])
    saved = iolat.json("report", tmp_path / "a.json")["series"]
    for ours, read in zip(saved, result["series"], strict=True):
        for name in ["labels", "count", "buckets", "elapsed_ns"]:
            assert read[name] == ours[name]
        assert read["min_ns"] <= ours["min_ns"] and read["max_ns"] >= ours["max_ns"]


def test_an_hdr_log_may_state_its_unit(iolat, hdr_log):
    def longest(text):
        result = iolat.json("report", input=text)
        return result["series"][0]["max_ns"], warning_codes(result)

    ns, _ = longest(hdr_log)
    assert longest(hdr_log.replace("nano", "micro")) == (1000 * ns, set())
    assert longest(hdr_log.replace("Values are", "")) == (ns, {"hdr-unit"})


def test_a_truncated_hdr_log_is_refused(iolat, hdr_log):
    assert "cut short" in iolat("report", input=hdr_log[:-20], status=2).stderr


@pytest.mark.parametrize(
    ("cookie", "header"),
    [
        (0x1C849388, struct.pack(">iqqq", 2, 1, 1000, 7)),
        (0x1C849381, struct.pack(">iiiqqd", 32, 0, 2, 1, 1000, 1)),
    ],
    ids=["V0", "V1"],
)
def test_older_hdr_encodings_have_counts_of_one_size(iolat, cookie, header):
    packed = zlib.compress(struct.pack(">i", cookie) + header + struct.pack(">4q", 0, 5, 0, 2))
    text = base64.b64encode(struct.pack(">ii", cookie + 1, len(packed)) + packed).decode()
    [read] = iolat.json("report", input=f"0.0,1.0,0.0,{text}")["series"]
    assert read["buckets"] == [[1, 2, 5], [3, 4, 2]]
