"""What `iolat record` counts."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from live import count, program, registry_of, report, traced_calls
from recording import PLAIN_LOCALE
from support import IOLAT, need, need_root, series, wait_until, warning_codes

SCENES = [
    "reuse",
    "closed-unseen",
    "reused-unseen",
    "not-storage",
    "vforked",
    "unshared",
    "interrupted",
]
SCENES += ["every-form", "threads-and-forks", "cancelled", "main-cancelled", "lone-cancelled"]
SCENES += ["cancelled-on-a-pipe"]


@pytest.mark.parametrize("scene", SCENES)
def test_each_call_on_a_file_is_counted_and_no_other(record, file, scene):
    result, calls = record(program("subject"), scene, file)
    assert count(result) == int(calls) > 0
    assert not result["unfinished"]
    assert not result["warnings"]


@pytest.mark.plain_build
@pytest.mark.parametrize("scene", ["every-form", "threads-and-forks", "killed"])
def test_counts_agree_with_strace(record, file, tmp_path, scene):
    log = tmp_path / "strace"
    strace = [need("strace"), "-f", "-c", "-P", file, "-o", log]
    result, _ = record(program("subject"), scene, file, wrap=strace, status=None)
    calls = traced_calls(log)
    words = {"read": "read", "write": "write", "fsync": "sync$", "writeback": "sync_file_range"}
    for io_type, word in words.items():
        traced = sum(number for name, number in calls.items() if word in name + "$")
        assert count(result, io_type=io_type) == traced
    assert count(result) > 0


def test_bytes_and_errors_are_counted_beside_latency(record, file):
    result, _ = record(program("subject"), "every-form", file)
    reads = series(result, io_type="read")
    assert reads["bytes"] == 8 * reads["count"]
    assert reads["errors"] == 1


def test_a_killed_process_keeps_its_counts(record, file):
    result, _ = record(program("subject"), "killed", file, status=-9)
    assert count(result, io_type="read") == 77


def test_processes_keep_their_names_after_they_end_and_add_up(iolat, record, file, tmp_path):
    script = f"dd if={file} bs=1 status=none; for i in $(seq 100); do head -c1 {file}; done"
    options = ["--registry", tmp_path / "registry", "--group-by", "process"]
    result, _ = record("sh", "-c", script, options=options)
    assert (count(result, process="dd"), count(result, process="head")) == (4097, 100)
    assert count(report(iolat, tmp_path / "registry", "-gprocess"), process="head") == 100
    assert count(result) == count(report(iolat, tmp_path / "registry")) == 4097 + 100


def test_latencies_match_a_disk_with_a_known_delay(record, slowfs):
    data = slowfs.file()
    slowfs.delay("read", ms=3)
    result, _ = record("dd", f"if={data}", "of=/dev/null", "iflag=direct", "bs=4k", "count=30")
    reads = series(result, io_type="read")
    assert reads["count"] == 30
    assert 3e6 <= reads["min_ns"] < 30e6


def test_a_stuck_call_shows_with_its_process_until_it_ends(iolat, slowfs, tmp_path):
    registry = tmp_path / "registry"
    dd = ["dd", "if=/dev/zero", f"of={slowfs.file()}", "count=1", "conv=fsync,notrunc"]
    slowfs.stall("fsync")
    with iolat.start("record", "--registry", registry, *dd) as recording:
        try:
            slowfs.wait_until_stalled()
            unfinished = report(iolat, registry)["unfinished"]
        finally:
            slowfs.release()
        recording.communicate()
    assert [(op["io_type"], op["process"]) for op in unfinished] == [("fsync", "dd")]
    after = report(iolat, registry)
    assert not after["unfinished"]
    assert series(after, io_type="fsync")["max_ns"] >= unfinished[0]["latency_ns"]


def test_a_block_device_is_counted(record, file):
    need_root()
    losetup = need("losetup")
    device = subprocess.check_output([losetup, "--find", "--show", file], text=True).strip()
    try:
        result, _ = record("dd", f"if={device}", "of=/dev/null", "bs=512", "count=8")
    finally:
        subprocess.run([losetup, "--detach", device], check=True)
    assert count(result, io_type="read") == 8


@pytest.mark.plain_build
def test_a_program_that_links_the_library_keeps_its_own_counts(record, data_file):
    result, output = record(IOLAT, "read", data_file, "--count=500", "--cache=cold", "--json")
    assert series(json.loads(output), io_type="read")["count"] == 500
    assert count(result, io_type="read") >= 500


def test_a_recording_inside_a_recording_counts_each_call_once(record, file):
    inner = [IOLAT, "record", "--output", "/dev/stdout", program("subject"), "killed", file]
    outer, output = record(*inner, status=-9)
    assert count(json.loads(output)) == 77
    assert count(outer) < 77
    assert "partial-coverage" in warning_codes(outer)


def test_a_kept_registry_stops_its_clock(iolat, record, file, tmp_path):
    registry = tmp_path / "registry"
    record("head", file, options=["--registry", registry])
    first, second = (report(iolat, registry)["series"][0]["elapsed_ns"] for _ in range(2))
    assert first == second > 0
    assert registry.stat().st_mode & 0o777 == 0o600


def test_a_full_registry_says_so(record, file):
    script = f"for i in $(seq 20); do sh -c 'read a <{file}; sleep 0.5' & done; wait"
    file.write_text("\n")
    result, _ = record("sh", "-c", script, options=["--registry-size", "64k"])
    assert count(result) == 20
    assert warning_codes(result) == {"registry-full"}


def test_a_run_that_saw_nothing_says_why(record, tmp_path):
    assert warning_codes(record("true")[0]) == {"nothing-recorded"}
    static = tmp_path / "static"
    source = "int main(void) { return 0; }"
    subprocess.run([need("cc"), "-static", "-xc", "-", "-o", static], input=source.encode())
    assert "statically linked" in record(static)[0]["warnings"][0]["message"]


def test_a_setuid_program_is_named_as_such(record, tmp_path):
    need_root()
    setuid = shutil.copy(need("true"), tmp_path)
    shutil.chown(setuid, "nobody")
    os.chmod(setuid, 0o4755)
    assert "it is setuid" in record(setuid)[0]["warnings"][0]["message"]


NINE_READS = "dd if=/etc/passwd of=/dev/null bs=1 count=9 status=none"


@pytest.mark.parametrize(
    "command",
    [
        ["runuser", "-u", "nobody", "--", "sh"],
        ["nice", "su", "-s", "/bin/sh", "nobody"],
        ["setpriv", "--reuid=nobody", "sh"],
        ["runuser", "-u", "root", "--", "sh"],
    ],
    ids=" ".join,
)
def test_a_command_that_root_starts_as_another_user_is_recorded(record, command):
    need_root()
    result, _ = record(*command, "-c", NINE_READS, options=["-gprocess"])
    assert count(result, process="dd") == 9
    assert not result["warnings"]


@pytest.mark.parametrize(
    "switch",
    [
        ["runuser", "-u", "nobody", "true"],
        [sys.executable, "-c", "import os; os.setuid(65534)"],
    ],
    ids=["runuser", "setuid"],
)
def test_a_registry_that_root_records_into_stays_roots(record, switch):
    need_root()
    script = f'"$@"; {NINE_READS}; stat -c %u:%a "$IOLAT_REGISTRY"'
    result, owner = record("sh", "-c", script, "sh", *switch, options=["-gprocess"])
    assert owner == "0:600\n"
    assert count(result, process="dd") == 9


def test_a_login_that_clears_the_environment_is_named_as_the_cause(record):
    need_root()
    result, _ = record("su", "--login", "-s", "/bin/sh", "nobody", "-c", NINE_READS)
    assert "su --login" in result["warnings"][0]["message"]


def test_a_user_who_could_not_record_is_named(record):
    need_root()
    result, _ = record("sh", "-c", f"runuser -u nobody -- {NINE_READS}; :")
    assert not result["series"]
    assert warning_codes(result) == {"user-not-recorded"}
    assert "user 65534" in result["warnings"][0]["message"]


def test_root_never_maps_a_registry_that_another_user_could_truncate(record):
    need_root()
    script = 'chown nobody "$IOLAT_REGISTRY"; grep -c "$IOLAT_REGISTRY" /proc/self/maps'
    assert record("sh", "-c", script, status=1)[1] == "0\n"


def test_a_registry_is_not_replaced_under_a_program_that_is_idle_so_far(iolat, tmp_path):
    named = ["record", "--registry", tmp_path / "registry"]
    with iolat.start(*named, "sh", "-c", "echo; read line", stdin=subprocess.PIPE) as idle:
        idle.stdout.readline()
        iolat(*named, "true", status=2)
        idle.communicate()
    iolat(*named, "true")


def test_a_daemon_keeps_recording_and_its_registry_goes_when_it_does(iolat, file, tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    daemon = f"read a <{fifo}; head -c1 {file}; read a <{fifo}"
    done = iolat(
        "record", "sh", "-c", f"setsid sh -c '{daemon}' >/dev/null 2>&1 &", env=PLAIN_LOCALE
    )
    registry = registry_of(done)
    try:
        fifo.write_text("\n")
        wait_until(lambda: count(report(iolat, registry), io_type="read") == 1)
    finally:
        fifo.write_text("\n")
    wait_until(lambda: not os.path.exists(registry))


@pytest.mark.plain_build
def test_a_descendant_without_the_registry_makes_no_extra_calls(iolat, data_file, tmp_path):
    log = tmp_path / "calls"
    dd = ["dd", f"if={data_file}", "of=/dev/null", "count=1000"]
    iolat("record", "--", "env", "-u", "IOLAT_REGISTRY", need("strace"), "-c", "-o", log, *dd)
    assert 2000 < sum(traced_calls(log).values()) < 2500
