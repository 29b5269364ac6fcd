"""Help, suggestions, values as people type them, and refusals that change nothing."""

import os

import pytest

COMMANDS = ["read", "write", "mix", "wal", "sweep", "clock", "record", "top", "report", "compare"]


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS), ["bench"]])
def test_help_has_examples_and_fits_the_screen(iolat, command):
    text = iolat(*command, "--help").stdout
    assert text.startswith("Usage: iolat") and "Examples:" in text
    assert max(map(len, text.splitlines())) <= 80


def test_help_is_also_a_word(iolat):
    assert iolat("help").stdout == iolat("--help").stdout


def test_version(iolat):
    assert iolat("--version").stdout == "iolat 0.2.0\n"


@pytest.mark.parametrize(
    ("words", "suggestion"),
    [(["raed", "."], "'iolat read'"), (["read", ".", "--duraton=1"], "--duration")],
)
def test_a_typo_gets_a_suggestion(iolat, words, suggestion):
    assert f"did you mean {suggestion}?" in iolat(*words, status=2).stderr


@pytest.mark.parametrize(
    ("option", "text", "key", "value"),
    [
        *(("--block-size", text, "block_size", 8192) for text in ("8k", "8KiB", " 8 kB\r", "8192")),
        ("--size", "1.5M", "size", 3 << 19),
        ("--duration", "500ms", "duration_ns", 5 * 10**8),
        ("--duration", "2 M", "duration_ns", 120 * 10**9),
        ("--duration", "0.3", "duration_ns", 3 * 10**8),
        ("--engine", "IO-uring ", "engine", "io_uring"),
        ("--seed", "9223372036854775807", "seed", 2**63 - 1),
    ],
)
def test_values_read_as_people_type_them(iolat, data_file, option, text, key, value):
    assert iolat.json("read", data_file, "--count=1", option, text)["workload"][key] == value


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("read missing", "No such file"),
        ("write missing --overwrite", "No such file"),
        ("read fifo", "FIFO"),
        ("read /dev/null", "not a directory, regular file or block device"),
        ("read empty", "empty"),
        ("read data --block-size=1M", "larger than data"),
        ("read data --size=1M", "larger than data"),
        ("read . --size=1k", "larger than --size"),
        ("read . --size=1000T", "free space"),
        ("read data --count=0", "at least 1"),
        ("read data --count=1.5", "whole number"),
        ("read data --count=99999999999999999999999", "too large"),
        ("read data --size=99999999999T", "too large"),
        ("read data --duration=-1", "at least"),
        ("read data --duration=0", "at least"),
        ("read data --duration=nan", "not a time"),
        ("read data --duration=1,5", "comma is ambiguous"),
        ("read data --block-size=4x", "not a size"),
        ("read data --block-size=", "not a size"),
        ("read data --jobs=-2", "at least 1"),
        ("read data --rate=0", "at least"),
        ("read data --cache=hot", "direct|warm|cold"),
        ("read data --depth=8", "conflicts"),
        ("read data --sync=fsync", "conflicts"),
        ("read . --engine=io_uring --depth=4096 --block-size=1G", "buffers"),
        ("read data --count", "needs a value"),
        ("read", "needs TARGET"),
        ("read data data", "unexpected argument"),
        ("mix . --read-percent=101", "too large"),
        ("wal data", "not a directory"),
        ("wal . --sync=none", "conflicts"),
        ("wal . --beside=scan --compare", "conflicts"),
        ("wal . --preset=etcd --jobs=2", "conflicts"),
        ("read . --beside=scan --duration=forever", "conflicts"),
        ("read . --beside=vacuum", "checkpoint|scan"),
        ("read data --sync-every=5", "only reads"),
        ("write . --sync-every=5 --sync=dsync", "conflicts"),
        ("write . --sync-every=5 --sync=none", "conflicts"),
        ("sweep data --workload=write", "--overwrite"),
        ("sweep data --workload=wal", "not a directory"),
        ("sweep . --workload=wal --cache=direct", "conflicts"),
        ("sweep . --read-percent=50", "conflicts"),
        ("sweep . --rate=100", "conflicts"),
        ("sweep . --over=depth --depth=4", "conflicts"),
        ("sweep . --over=depth --engine=sync", "conflicts"),
        ("sweep . --over=speed", "rate|depth|jobs|block-size"),
        ("sweep . --over=depth=1,,2", "not a number"),
        ("sweep . --over=depth=0", "at least 1"),
        ("sweep . --over=block-size=100,4k", "alignment"),
        ("sweep data --over=block-size=4k,1M", "larger than data"),
        ("sweep . --slo=2ms", "not a percentile"),
        ("sweep . --slo=p100=2ms", "not a percentile"),
        ("sweep . --slo=p99=2", "needs a unit"),
        ("sweep . --duration=forever", "too large"),
        ("write data", "--overwrite"),
        ("mix data", "--overwrite"),
        ("read data --output=data", "the target itself"),
        ("read data --output=link", "the target itself"),
        ("read data --output=.", "directory"),
        ("write data --overwrite --output=missing/result", "No such file"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_changes_nothing(iolat, tmp_path, words, cause):
    data = os.urandom(65536)
    (tmp_path / "data").write_bytes(data)
    (tmp_path / "empty").touch()
    (tmp_path / "link").symlink_to("data")
    os.mkfifo(tmp_path / "fifo")
    done = iolat(*words.split(), cwd=tmp_path, status=2)
    assert cause in done.stderr
    assert done.stdout == ""
    assert sorted(os.listdir(tmp_path)) == ["data", "empty", "fifo", "link"]
    assert (tmp_path / "data").read_bytes() == data


def test_a_hostile_path_stays_text(iolat, tmp_path):
    folder = tmp_path / os.fsdecode(b'a\033[2J"\n\xff')
    assert "\033" not in iolat("read", folder, status=2).stderr
    folder.mkdir()
    path = iolat.json("read", folder, "--size=64k", "--count=1")["target"]["path"]
    assert path.endswith('a\033[2J"\n\\xff')
