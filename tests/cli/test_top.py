"""`iolat top`, and reading registries."""

import os
import re
import shlex
import signal

import pytest
from live import Engine, count, report
from support import IOLAT, terminal, wait_until

READS = ("client backend", "relation", "normal", "read")
WAL = ("client backend", "wal", "normal", "write")
SYNCS = ("checkpointer", "relation", "normal", "fsync")


@pytest.fixture
def engine(tmp_path):
    with Engine(tmp_path / "registry") as engine:
        engine("record", *READS, 5_000, 3000)
        engine("record", *WAL, 40_000, 200)
        engine("child", *SYNCS, 9_000_000, 10)
        yield engine


@pytest.fixture
def piped(iolat, engine):
    """Starts top, and returns a function that waits for a line with some pairs in it."""
    started = []

    def start(*options):
        top = iolat.start("top", engine.path, "--interval=50ms", "--count=600", *options)
        started.append(top)
        top.stdout.readline()

        def line_with(**wanted):
            for line in top.stdout:
                pairs = dict(word.split("=", 1) for word in shlex.split(line)[1:])
                if all(re.fullmatch(value, pairs.get(name, "")) for name, value in wanted.items()):
                    return pairs
            pytest.fail(f"no line with {wanted}")

        return top, line_with

    yield start
    for top in started:
        top.kill()
        top.communicate()


def total_ops(line_with, expected, **labels):
    """Adds up intervals until they reach the expected count, and then one more."""
    total = 0
    while total < expected:
        total += int(line_with(ops=r"\d+", **labels)["ops"])
    return total + int(line_with(ops=r"\d+", **labels)["ops"])


def test_piped_it_prints_a_line_for_each_series_and_interval(iolat, engine):
    lines = iolat("top", engine.path, "--interval=10ms", "--count=2").stdout.splitlines()
    assert len(lines) == 6
    assert 'backend_type="client backend" object=relation context=normal io_type=read' in lines[0]
    assert all(line.endswith(" ops=0 rate=0.0 p50=- p99=- max=-") for line in lines)


def test_an_interval_holds_only_its_own_operations(engine, piped):
    _, line_with = piped()
    engine("record", *READS, 2_000_000, 1)
    line = line_with(io_type="read", ops="1")
    assert (line["p50"], line["max"]) == ("2.00ms", "2.00ms")
    engine("record", *READS, 70_000, 5000)
    assert total_ops(line_with, 5000, io_type="read") == 5000


def test_groups_add_up_and_filters_leave_out(engine, piped):
    _, line_with = piped("--group-by=object", "--filter=io_type=read")
    engine("record", "startup", *READS[1:], 1000, 7)
    engine("record", *READS, 1000, 5)
    assert total_ops(line_with, 12) == 12
    assert list(line_with())[:3] == ["object", "io_type", "ops"]


def test_counts_that_move_when_a_slot_is_reused_are_not_new(engine, piped):
    for _ in range(70):
        engine("child", *WAL, 1000, 1000)
    _, line_with = piped("--group-by=process", "--filter=object=wal")
    for _ in range(5):
        engine("child", *WAL, 1000, 1)
    assert total_ops(line_with, 5) == 5


def test_a_stuck_operation_shows_until_its_process_is_killed(iolat, engine, piped):
    _, line_with = piped()
    engine("begin", *SYNCS)
    line = line_with(stuck=".+")
    assert (line["io_type"], line["process"]) == ("fsync", "engine")
    assert line["pid"] == str(engine.process.pid)
    engine.process.kill()
    engine.process.wait()
    assert "stuck" not in iolat("top", engine.path, "-i10ms", "-n1").stdout


def test_it_ends_when_the_registry_is_removed(engine, piped):
    top, _ = piped("--count=100000")
    engine.path.unlink()
    top.communicate(timeout=30)
    assert top.returncode == 0


def test_it_follows_a_restarted_engine(engine, piped):
    _, line_with = piped()
    engine.process.kill()
    engine.process.wait()
    with Engine(engine.path) as restarted:
        restarted("record", "startup", *READS[1:], 1000, 1)
        assert line_with(backend_type="startup")["ops"] == "1"


@pytest.mark.plain_build
def test_a_registry_cut_short_under_it_is_an_error(engine, piped):
    top, _ = piped()
    engine.process.kill()
    os.truncate(engine.path, 4096)
    assert "truncated" in top.communicate(timeout=30)[1]
    assert top.returncode == 2


@pytest.mark.parametrize("command", ["top", "report"])
@pytest.mark.parametrize(
    ("damage", "word"),
    [
        (lambda sound: sound[:100_000], "truncated"),
        (lambda sound: sound[:8] + b"\x63" + sound[9:], "newer"),
        (lambda sound: sound[:320] + b"\xff" * 4 + sound[324:], "corrupt"),
    ],
)
def test_a_damaged_registry_gets_a_clear_error(iolat, engine, tmp_path, command, damage, word):
    (tmp_path / "copy").write_bytes(damage(engine.path.read_bytes()))
    assert word in iolat(command, tmp_path / "copy", status=2).stderr


def test_top_refuses_what_is_no_registry_without_waiting(iolat, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    for path in tmp_path / "fifo", tmp_path, IOLAT:
        assert "not a registry" in " ".join(iolat("top", path, status=2).stderr.split())


def test_report_gives_one_process(iolat, engine):
    result = report(iolat, engine.path, f"--filter=pid={engine.process.pid}")
    assert count(result) == 3200
    assert result["environment"]["host"] == os.uname().nodename
    assert re.fullmatch(r"[\d-]{10}T[\d:.]+Z", result["registry"]["stats_reset"])


@pytest.fixture
def screen(engine, tmp_path):
    top = f"sh -c 'echo $$ >{tmp_path}/pid; exec {IOLAT} top -i100ms {engine.path}'"
    script = f"trap : INT; a=$(stty -g); echo before; {top}; echo status $?; [ $a = $(stty -g) ]"
    with terminal(tmp_path, f"export LC_ALL=C.UTF-8; {script} && echo restored") as tmux:
        tmux.shows = lambda pattern: wait_until(lambda: re.search(pattern, tmux.screen(), re.S))
        tmux.shows("q quit")
        yield tmux


def test_the_screen_has_the_table_the_histogram_and_what_is_stuck(engine, screen):
    screen.shows(r">read · client backend · relation[^\n]* 3000\n.*\[4,8\) +3000")
    screen("send-keys", "Down", "j")
    screen.shows(r">fsync · checkpointer.*\[8192,16384\) +10 ")
    engine("begin", *WAL)
    screen.shows(rf"stuck in flight: 1\n +[\d.]+ m?s +engine\[{engine.process.pid}\] +write")
    screen("send-keys", "i")
    screen.shows("last interval: fsync.*no operations")


def test_keys_sort_and_group(engine, screen):
    screen("send-keys", "sssss")
    screen.shows(r"fsync.*read.*write.*sort: name")
    screen("send-keys", "gg")
    screen.shows(r"read · relation +0 .*group: object")
    screen("send-keys", "gg")
    screen.shows(rf"read · engine {engine.process.pid} .*group: pid")
    screen("send-keys", "gg")
    screen.shows("read · client backend · relation.*group: none")


def test_a_reset_takes_a_yes_and_holds_for_every_reader(iolat, engine, screen):
    before = report(iolat, engine.path)
    screen("send-keys", "rns")
    screen.shows("sort: p50")
    assert count(report(iolat, engine.path)) == 3210
    screen("send-keys", "ry")
    screen.shows("no operations")
    after = report(iolat, engine.path)
    assert count(after) == 0
    assert after["registry"]["stats_reset"] > before["registry"]["stats_reset"]


def test_it_survives_any_size(screen):
    for columns, lines in (40, 10), (1, 1), (5, 3), (200, 60):
        screen("resize-window", "-x", columns, "-y", lines)
        wait_until(lambda lines=lines: screen.screen().splitlines()[lines - 1].startswith("q"))
    screen.shows("read · client backend · relation · normal .*total|total.*relation · normal")


def test_labels_cannot_command_the_terminal(engine, screen):
    engine("record", "\x1b[2Jevil", "-", "-", "read", 1000, 1)
    screen.shows(r"read · \\x1b\[2Jevil")


@pytest.mark.parametrize(("key", "status"), [("q", 0), ("C-c", 130), (None, 143)])
def test_the_terminal_is_restored(screen, tmp_path, key, status):
    if key:
        screen("send-keys", key)
    else:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGTERM)
    screen.shows(f"^before\n(Terminated\n)?status {status}\nrestored")
    assert screen("display", "-p", "#{cursor_flag}#{wrap_flag}#{alternate_on}") == "110\n"
