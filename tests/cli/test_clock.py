"""`iolat clock`, end to end. Bad clocks are scripted in tests/unit/clock."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import need, need_root, run, wait_until, warning_codes, with_clock_sources

QUICK = ("clock", "-d", "50ms")
CLOCKSOURCE = Path("/sys/devices/system/clocksource")


def examine(iolat, *args, **options):
    """An emulator or a sanitizer can make any clock slow, so either verdict is accepted."""
    done = iolat(*QUICK, *args, "--json", status=None, **options)
    result = json.loads(done.stdout)
    assert done.returncode == {"pass": 0, "fail": 1}[result["verdict"]["outcome"]]
    assert set(result["verdict"]["faults"]) <= {"slow"}
    return result


@pytest.fixture(scope="module")
def result(iolat):
    return examine(iolat, "--cutoff", "100")


def test_the_first_series_is_the_loop_over_iolat_now(result):
    series, loop = result["series"][0], result["clock"]["loop"]
    assert series["labels"] == {"clock": "iolat_now"}
    assert series["count"] == loop["count"] == sum(bucket[2] for bucket in series["buckets"])
    assert loop["per_loop_ns"] == pytest.approx(series["elapsed_ns"] / series["count"])
    assert loop["largest"][0] == series["max_ns"]


def test_exact_durations_agree_with_the_histogram(result):
    exact = [[ns, ns + 1, count] for ns, count in result["clock"]["loop"]["durations"] if ns < 256]
    assert exact == [bucket for bucket in result["series"][0]["buckets"] if bucket[0] < 256]


@pytest.mark.parametrize("cutoff", [0, 50, 99])
def test_exact_durations_stop_at_the_first_to_reach_the_cutoff(iolat, cutoff):
    loop = examine(iolat, "-c", cutoff)["clock"]["loop"]
    counts = [count for _, count in loop["durations"]]
    assert sum(counts) * 100 >= cutoff * loop["count"]
    assert len(counts) == 1 or sum(counts[:-1]) * 100 < cutoff * loop["count"]


def test_the_table_shows_what_each_clock_really_resolves(result):
    rows = {row["name"]: row for row in result["clock"]["resolution"]}
    assert len(rows) == 10
    for name, row in rows.items():
        assert 0 < row["smallest_step_ns"] <= row["mean_step_ns"]
        assert row["three_sigma_ns"] == pytest.approx(3 * row["sigma_ns"])
        assert ("system_call_ns" in row) == (not name.startswith("iolat"))
    coarse = rows["CLOCK_MONOTONIC_COARSE"]
    assert coarse["smallest_step_ns"] >= 0.9 * coarse["claimed_ns"] >= 900_000
    assert rows["gettimeofday"]["smallest_step_ns"] % 1000 == 0


def test_the_text_has_every_part_and_fits_80_columns(iolat):
    text = iolat(*QUICK, status=None, env={"LC_ALL": "C"}).stdout
    for words in ["[", "cum %", "ns per loop", "up to 99.99%", "CLOCK_BOOTTIME", "because"]:
        assert words in text
    verdict = " ".join(text.split("\n\n")[0].split())
    for words in ["Timing one event costs", "of a cached 8 kB read", "EXPLAIN ANALYZE would add"]:
        assert words in verdict
    assert text.isascii()
    assert max(map(len, text.splitlines())) <= 80


def test_a_saved_result_shows_the_same_report(iolat, tmp_path):
    text = iolat(*QUICK, "-o", tmp_path / "saved", status=None).stdout
    assert iolat("report", tmp_path / "saved", "--ranges", "ns", status=None).stdout == text


@pytest.mark.parametrize("name", ["raw", "CLOCK_MONOTONIC_RAW", "Monotonic-Raw"])
def test_any_clock_can_be_chosen_for_the_histogram(iolat, name):
    result = examine(iolat, "--clock", name)
    assert [s["labels"]["clock"] for s in result["series"]] == ["iolat_now", "CLOCK_MONOTONIC_RAW"]
    assert result["clock"]["loop"]["name"] == "CLOCK_MONOTONIC_RAW"


def test_it_says_why_it_chose_its_source(iolat):
    source = examine(iolat, env={"IOLAT_CLOCK": "monotonic"})["clock"]["source"]
    assert (source["chosen"], source["reason"]) == ("monotonic", "IOLAT_CLOCK asks for it")


def test_the_counter_keeps_the_kernels_time(result):
    source = result["clock"]["source"]
    if source["chosen"] == "monotonic":
        pytest.skip("this machine's counter is not used")
    assert abs(source["drift_ppm"]) < 100


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (["-d", "0"], "--duration"),
        (["--duration=-1"], "--duration"),
        (["-d", "soon"], "--duration"),
        (["-d", "1e30"], "--duration"),
        (["-c", "101"], "--cutoff"),
        (["--cutoff", "nan"], "--cutoff"),
        (["--cpu", "-1"], "--cpu"),
        (["--cpu", "8000"], "CPU 8000"),
        (["--priority", "100"], "--priority"),
        (["--clock", "sundial"], "sundial"),
        (["extra"], "extra"),
    ],
)
def test_bad_usage_is_refused_with_its_cause(iolat, args, named):
    done = iolat("clock", *args, status=2)
    assert named in done.stderr
    assert done.stdout == ""


def test_pg_test_timings_help_and_version_flags_work(iolat):
    assert "--cutoff" in iolat("clock", "-?").stdout
    assert iolat("clock", "-V").stdout.startswith("iolat ")


def test_ctrl_c_reports_the_loop_so_far_without_a_verdict(iolat):
    cpu = max(os.sched_getaffinity(0))
    with iolat.start("clock", "-d", "10m", "--cpu", cpu, "--json") as process:
        stat = Path(f"/proc/{process.pid}/stat")
        wait_until(lambda: int(stat.read_text().split()[13]) > 20)
        pinned = os.sched_getaffinity(process.pid)
        process.send_signal(signal.SIGINT)
        result = json.load(process.stdout)
    assert pinned == {cpu}
    assert (process.returncode, result["status"]) == (-signal.SIGINT, "interrupted")
    assert result["series"][0]["count"] > 0
    assert "verdict" not in result


def test_it_runs_where_sysfs_is_hidden(iolat):
    need_root()
    script = f'mount -t tmpfs none {CLOCKSOURCE} && exec "$@"'
    hide = ["unshare", "--mount", "sh", "-c", script, "-"]
    if subprocess.run([*hide, "true"], check=False).returncode:
        pytest.skip("mount namespaces are not allowed here")
    assert "kernel" not in examine(iolat, wrap=hide)["clock"]["source"]
    assert "sysfs is hidden" in iolat(*QUICK, wrap=hide, status=None).stdout


def refusing(call):
    strace = [need("strace"), "-f", "--seccomp-bpf", "-o/dev/null", f"--trace={call}"]
    return [*strace, f"--inject={call}:error=EPERM"]


@pytest.mark.plain_build
def test_it_warns_and_goes_on_where_pinning_is_refused(iolat):
    result = examine(iolat, wrap=refusing("sched_setaffinity"))
    assert warning_codes(result) == {"not-pinned"}
    assert "cpu" not in result["clock"]
    assert result["clock"]["cores"]["compared"] == 0


@pytest.mark.plain_build
@pytest.mark.parametrize(
    ("call", "args"),
    [("sched_setaffinity", ["--cpu", "0"]), ("sched_setscheduler", ["--priority", "1"])],
)
def test_a_cpu_or_priority_that_was_asked_for_is_never_silently_dropped(iolat, call, args):
    assert "not permitted" in iolat(*QUICK, *args, wrap=refusing(call), status=2).stderr


SLOW_VDSO = """
#include <sys/syscall.h>
int clock_gettime(int id, void *time) { return syscall(SYS_clock_gettime, id, time); }
"""


@pytest.mark.plain_build
@pytest.mark.parametrize("kernel", ["kvm-clock", "hyperv_clocksource_tsc_page"])
@pytest.mark.parametrize(
    ("offered", "by_system_call", "chosen", "reason"),
    [
        ("acpi_pm tsc", False, "tsc", "the kernel and the hypervisor vouch for it"),
        ("acpi_pm tsc-early", False, "monotonic", "marked the TSC unstable"),
        ("tsc", True, "monotonic", "does not vouch that the cores' TSCs agree"),
    ],
)
def test_a_guest_uses_the_tsc_only_on_evidence(
    iolat, tmp_path, kernel, offered, by_system_call, chosen, reason
):
    def choice(**options):
        return iolat.json("clock", "-d10ms", status=None, **options)["clock"]["source"]

    if choice()["chosen"] != "tsc":
        pytest.skip("this machine's own TSC is not trusted")
    library = tmp_path / "slow.so"
    run("cc", "-w", "-shared", "-fPIC", "-xc", "-", "-o", library, input=SLOW_VDSO)
    wrap = with_clock_sources(tmp_path, kernel, f"{kernel} {offered}")
    source = choice(wrap=wrap, env={"LD_PRELOAD": str(library)} if by_system_call else {})
    assert source["chosen"] == chosen
    assert reason in source["reason"]
