"""Sweeps and neighbours on disks whose limits are known, in the guest's virtual time."""

import pytest
from guest import boot, on_disk
from queueing import figures, figures_of, response_times
from slowfs import SERVER
from support import series, warning_codes

pytestmark = pytest.mark.plain_build

SLOTS = 3
SERVICE_NS = 16_000_000
CAPACITY = SLOTS * 1e9 / SERVICE_NS
QUEUE = f"slots {SLOTS}; read.delay_us {SERVICE_NS // 1000}"

FUSE = """
modprobe fuse; disk=$(mktemp -d); mkfifo $disk.in $disk.out
slowfs $disk <$disk.in >$disk.out & exec 3>$disk.in 4<$disk.out
tell() {{ echo $1 >&3; read answer <&4; }}
tell held; dd if=/dev/urandom of=$disk/data bs=1M count=1
echo '{settings}' | tr ';' '\\n' | while read setting; do tell "$setting"; done
iolat sweep $disk/data --seed 1 {options} -o $RESULT
"""

# The file is filled before the group's limits begin.
THROTTLED = """
mkdir -p /tmp/groups; mountpoint -q /tmp/groups || mount -t cgroup2 none /tmp/groups
echo +io >/tmp/groups/cgroup.subtree_control; group=$(mktemp -d -p /tmp/groups)
dd if=/dev/urandom of=/var/tmp/data bs=1M count=2 conv=fsync
echo "$(mountpoint -d /var/tmp) {limit}" >$group/io.max; echo 0 >$group/cgroup.procs
iolat sweep /var/tmp/data --seed 1 --over rate=1000 -o $RESULT
"""


def on_fuse(settings, options=""):
    return FUSE.format(settings=settings, options=options)


STEPS = {
    "slots": on_fuse(QUEUE),
    "queue": on_fuse(QUEUE, f"--over rate={CAPACITY / 2},{CAPACITY * 0.8} --duration 40"),
    "slo": on_fuse(QUEUE, "--slo p90=30ms"),
    "slo-none": on_fuse(QUEUE, "--slo p99=10ms"),
    "bytes": on_fuse("read.delay_us 2000; bytes_per_s 1000000", "--over rate=100 --duration 2"),
    "credit": on_fuse("slots 2; read.delay_us 8000; credit 1500; spent_delay_us 24000"),
    "slow": on_fuse("slots 1; read.delay_us 2000000"),
    "iops": THROTTLED.format(limit="riops=400"),
    "bps": THROTTLED.format(limit="rbps=1500000"),
    "checkpoint": on_disk(
        "iolat wal $1 --size 1M --beside checkpoint --duration 2 --threshold 18ms -o $RESULT",
        "--size 64M",
    ),
}


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    if not SERVER.exists():
        pytest.skip("slowfs was not built: it needs libfuse 3.12 or later")
    return boot(tmp_path_factory.mktemp("guest"), STEPS, [str(SERVER), "mountpoint"])


def loads(result):
    found = [each for each in result["series"] if each["labels"].get("measure") == "response"]
    return {float(each["labels"]["rate"]): each for each in found}


def seconds(result):
    return (
        max(i["start_ns"] + i["elapsed_ns"] for s in result["series"] for i in s["intervals"]) / 1e9
    )


@pytest.mark.parametrize(
    ("name", "capacity", "cap"),
    [
        ("slots", CAPACITY, "operations"),
        ("bytes", 1e6 / 4096, "bytes"),
        ("iops", 400, "operations"),
        ("bps", 1.5e6 / 4096, "bytes"),
        ("slow", 0.5, "operations"),
    ],
)
def test_the_capacity_is_within_a_twentieth_and_its_cap_is_named(guest, name, capacity, cap):
    result = guest[name].result()
    assert result["sweep"]["capacity_per_s"] == pytest.approx(capacity, rel=0.05)
    assert result["sweep"]["cap"] == cap
    assert f"The cap is on {cap} a second" in " ".join(guest[name].out.split())
    assert "disk-changed" not in warning_codes(result)


def test_the_loads_run_from_nearly_idle_to_past_the_capacity(guest):
    result = guest["slots"].result()
    steps = loads(result)
    assert min(steps) < CAPACITY / 10 and max(steps) > CAPACITY
    assert CAPACITY / 2 < result["sweep"]["knee_per_s"] < CAPACITY
    assert "fell behind" in guest["slots"].out
    for rate, step in steps.items():
        assert step["count"] * 1e9 / step["elapsed_ns"] == pytest.approx(
            min(rate, CAPACITY), rel=0.1
        )


def test_a_backlog_does_not_spill_into_the_next_step(guest):
    assert series(guest["slots"].result(), part="again")["min_ns"] < SERVICE_NS * 1.1


@pytest.mark.parametrize("share", [0.5, 0.8])
def test_response_times_are_those_of_a_simulated_queue(guest, share):
    rate = CAPACITY * share
    expected = figures(response_times(rate, SLOTS, SERVICE_NS))
    assert figures_of(loads(guest["queue"].result())[rate]) == pytest.approx(expected, rel=0.15)


def test_the_load_found_for_an_objective_keeps_it_and_a_third_more_does_not(guest):
    rate = guest["slo"].result()["sweep"]["within_slo_per_s"]
    for load, kept in [(rate, True), (rate * 4 / 3, False)]:
        times = response_times(load, SLOTS, SERVICE_NS)
        assert (times[len(times) * 9 // 10] < 30e6) == kept


def test_an_objective_under_the_service_time_fails(guest):
    result = guest["slo-none"].result(status=1)
    assert "within_slo_per_s" not in result["sweep"]
    assert result["verdict"]["outcome"] == "fail"


def test_a_spent_credit_is_noticed_and_the_capacity_is_what_is_left(guest):
    result = guest["credit"].result()
    assert "disk-changed" in warning_codes(result)
    assert result["sweep"]["capacity_per_s"] == pytest.approx(2 / 0.024, rel=0.05)


def test_a_very_slow_disk_takes_under_a_minute(guest):
    assert seconds(guest["slow"].result()) < 60


def test_a_checkpoint_reaches_the_device_and_the_verdict_is_on_the_commits_beside_it(guest):
    result = guest["checkpoint"].result(status=1)
    assert result["status"] == "complete"
    assert series(result, io_type="commit", phase="alone")["percentiles_ns"]["90"] < 18e6
    assert series(result, io_type="commit", phase="beside")["percentiles_ns"]["90"] > 18e6
    assert series(result, io_type="fsync", stream="checkpoint")["count"] > 1
    assert result["verdict"]["message"].startswith("Beside a checkpoint")
