"""read, write, mix and the survey do what their options say, and show it."""

import json
import os
import re
import time

import pytest
from support import IOLAT, Command, both_engines, need, run, series, terminal, traced, wait_until

SMALL = ["--size=1M", "--count=200"]


def io_types(result):
    return [s["labels"]["io_type"] for s in result["series"]]


def offsets(calls):
    return [int(offset) for offset in re.findall(r"pread64\(.*, 4096, (\d+)\) += 4096", calls)]


@both_engines
@pytest.mark.parametrize(
    ("sync", "expected"),
    [
        ("none", ["write"]),
        ("fsync", ["write", "fsync", "commit"]),
        ("fdatasync", ["write", "fsync", "commit"]),
        ("dsync", ["commit"]),
        ("osync", ["commit"]),
    ],
)
def test_each_sync_method_has_its_series(iolat, tmp_path, engine, sync, expected):
    result = iolat.json("write", tmp_path, *SMALL, *engine, "--sync", sync)
    assert io_types(result) == expected
    assert {s["count"] for s in result["series"]} == {200}
    if len(expected) == 3:
        write, fsync, commit = (s["sum_ns"] for s in result["series"])
        assert 0 <= commit - write - fsync <= 200


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("sync", "call", "count"),
    [
        ("fdatasync", r"fdatasync\(", 200),
        ("dsync", r"openat.*O_DSYNC", 1),
        ("osync", r"openat.*O_SYNC", 1),
    ],
)
def test_sync_methods_reach_the_kernel(tmp_path, sync, call, count):
    calls = traced(tmp_path, "write", tmp_path, *SMALL, "--sync", sync)
    assert len(re.findall(call, calls)) == count


@both_engines
@pytest.mark.parametrize("cache", ["direct", "warm", "cold"])
def test_count_is_exact_over_jobs_and_the_result_adds_up(iolat, data_file, engine, cache):
    result = iolat.json(
        "read", data_file, *engine, "--jobs=3", "--count=3001", "--warmup=20ms", "--cache", cache
    )
    (reads,) = result["series"]
    assert result["status"] == "complete"
    assert reads["count"] == sum(bucket[2] for bucket in reads["buckets"]) == 3001
    assert reads["bytes"] == 3001 * 4096
    ordered = [reads["min_ns"], *reads["percentiles_ns"].values(), reads["max_ns"]]
    assert ordered == sorted(ordered)


@pytest.mark.parametrize("percent", [0, 30, 100])
def test_mix_keeps_its_read_share(iolat, tmp_path, percent):
    result = iolat.json(
        "mix",
        tmp_path,
        "--size=1M",
        "--cache=warm",
        "--count=10k",
        "--seed=1",
        "--read-percent",
        f"{percent}%",
    )
    reads, writes = (s["count"] for s in result["series"])
    assert reads + writes == 10000
    assert reads == pytest.approx(percent * 100, rel=0.05)


@pytest.mark.plain_build
def test_a_seed_repeats_the_offsets(tmp_path, data_file):
    def visit(*options):
        return offsets(traced(tmp_path, "read", data_file, "--count=50", *options))

    assert visit("--seed=7") == visit("--seed=7") != visit("--seed=8")
    assert visit("--pattern=sequential", "--size=80k") == [i % 20 * 4096 for i in range(50)]


@pytest.mark.plain_build
def test_a_cold_run_reads_each_block_once_between_evictions(tmp_path, data_file):
    calls = traced(tmp_path, "read", data_file, "--cache=cold", "--size=400k", "--count=300")
    assert "POSIX_FADV_RANDOM" in calls
    passes = [offsets(part) for part in calls.split("POSIX_FADV_DONTNEED") if offsets(part)]
    assert [sorted(blocks) for blocks in passes] == [list(range(0, 409600, 4096))] * 3
    assert passes[0] != passes[1]


@pytest.mark.plain_build
def test_access_times_are_left_alone(tmp_path, data_file):
    assert "O_NOATIME" in traced(tmp_path, "read", data_file, "--count=1")


def test_result_records_what_is_needed_to_repeat_it(iolat, data_file, tmp_path):
    saved = tmp_path / "result.json"
    printed = iolat("read", data_file, "--count=9", "--seed=5", "--json", "--output", saved)
    result = json.loads(saved.read_text())
    assert result == json.loads(printed.stdout)
    assert printed.stderr == ""
    wanted = {"seed": 5, "engine": "sync", "cache": "direct", "block_size": 4096, "size": 8 << 20}
    assert wanted.items() <= result["workload"].items()
    assert {"kernel", "clock", "cpu_governor"} <= result["environment"].keys()
    assert {"file_system", "mount_options"} <= result["target"].keys()
    assert list(tmp_path.iterdir()) == [saved]


def test_survey_of_a_directory_has_three_parts_and_compares_them(iolat, tmp_path):
    text = iolat("--size=1M", "--count=100", "-o", "saved", cwd=tmp_path).stdout
    result = json.loads((tmp_path / "saved").read_text())
    assert io_types(result) == ["read", "write", "fsync", "commit", "read"]
    rows = text.split("\ncomparison")[1].splitlines()[1:4]
    assert [row.split()[0] for row in rows] == ["pread", "commit", "io_uring"]
    assert "queueing included" in text
    assert max(map(len, text.splitlines())) <= 80


def test_survey_of_a_file_only_reads(iolat, data_file):
    before = data_file.read_bytes()
    assert io_types(iolat.json(data_file, "--count=100")) == ["read", "read"]
    assert data_file.read_bytes() == before


def test_survey_of_a_very_slow_disk_prepares_less_and_queues_less(iolat, slowfs):
    for op in ("read", "write", "fsync"):
        slowfs.delay(op, 250)
    result = iolat.json(slowfs.path, "--duration=0.1")
    assert result["target"]["size"] <= 2 << 20
    assert result["workload"]["parts"]["io_uring"]["depth"] <= 4


def test_text_has_ranges_and_hides_unsupported_percentiles(iolat, data_file):
    text = iolat("read", data_file, "--count=500", "--ranges=pg").stdout
    labels = re.findall(r"^  (\[\S+\))", text, re.M)
    assert (len(labels), labels[0], labels[-1]) == (16, "[0,8)", "[131072,)")
    assert "O_DIRECT" in text and "p50" in text and "p99" not in text
    assert iolat("read", data_file, "--count=5", env={"LC_ALL": "C"}).stdout.isascii()


def test_progress_shows_on_a_terminal_and_gives_way_to_the_report(slowfs, tmp_path):
    slowfs.stall("write")
    command = f"trap : INT; {IOLAT} read {slowfs.path} --size=1M --duration=forever --count=1e9"
    with terminal(tmp_path, command) as tmux:
        wait_until(lambda: "preparing the file [" in tmux.screen())
        slowfs.release()
        wait_until(lambda: "measuring [" in tmux.screen())
        tmux("send-keys", "C-c")
        wait_until(lambda: "status: interrupted" in tmux.screen())
        assert "measuring" not in tmux("capture-pane", "-p", "-S-50")


@pytest.mark.parametrize(("setting", "coloured"), [("", True), ("1", False)])
def test_colour_obeys_no_color(iolat, data_file, setting, coloured):
    script = Command(need("script"))
    env = {"NO_COLOR": setting, "TERM": "xterm"}
    shown = script("-qec", f"{iolat.path} read {data_file} --count=9", "/dev/null", env=env)
    assert ("\033[36m" in shown.stdout) == coloured


@pytest.mark.plain_build
def test_memory_stays_under_8_mb_with_every_series_and_interval(iolat, tmp_path):
    options = ["--size=1M", "--sync=fdatasync", "--rate=5000", "--interval=10ms", "--json"]
    done = iolat("mix", tmp_path, *options, wrap=[need("time"), "-f%M"])
    assert len(json.loads(done.stdout)["series"]) == 8
    assert int(done.stderr.split()[-1]) < 8 * 1024


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("options", "buffers_mb"),
    [
        ("--jobs=256 --block-size=64k", 16),
        ("--engine=io_uring --depth=4096 --jobs=32 --block-size=512", 64),
    ],
)
def test_memory_is_near_the_size_of_the_buffers(iolat, data_file, options, buffers_mb):
    words = ["read", data_file, "--cache=warm", "--count=1000", *options.split()]
    peak_kb = int(iolat(*words, wrap=[need("time"), "-f%M"]).stderr.split()[-1])
    assert peak_kb < 2 * buffers_mb * 1024


def test_many_jobs_start_and_stop_together(iolat, slowfs):
    data = slowfs.file()
    slowfs.delay("read", 200)
    reads = series(iolat.json("read", data, "--jobs=256", "--duration=0.5"))
    assert slowfs.most_at_once("read") == 256
    assert reads["sum_ns"] / reads["elapsed_ns"] > 200


def test_io_uring_has_as_many_syncs_in_flight_as_its_depth(iolat, slowfs):
    """FUSE takes one sync of a file at a time, so they are counted where they wait.

    A sync also keeps out the writes that are not done yet, so a try can fall short, but never over.
    """
    data = slowfs.file()
    options = ["--overwrite", "--engine=io_uring", "--depth=32", "--sync=fdatasync", "--count=32"]

    def has_more_workers_than_the_kernels_default():
        slowfs.stall("fsync")
        with iolat.start("write", data, *options) as process:
            try:
                slowfs.wait_until_stalled()
                time.sleep(0.3)
                threads = len(os.listdir(f"/proc/{process.pid}/task"))
            finally:
                slowfs.release()
            assert "depth 32, queueing included" in process.communicate()[0]
        return threads >= 2 + 16

    wait_until(has_more_workers_than_the_kernels_default, timeout=60)


def test_the_heading_gives_the_true_depth_where_the_kernel_does_less(iolat, as_nobody, tmp_path):
    options = ["--size=1M", "--engine=io_uring", "--depth=32", "--count=500"]
    buffered = iolat("write", tmp_path, *options, "--sync=dsync", "--cache=warm").stdout
    assert "depth 1 (32 asked for)" in buffered
    nobody, folder = as_nobody
    ours = int(run("sh", "-c", "ps -L -U 65534 --no-headers | wc -l"))
    limit = [need("prlimit"), f"--nproc={ours + 8}"]
    limited = nobody("write", folder, *options, "--sync=fdatasync", wrap=limit).stdout
    assert re.search(r"depth [1-8] \(32 asked for\)", limited)
