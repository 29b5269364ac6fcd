"""A disk that fails or stalls in the middle of a run, by device-mapper."""

import itertools

import pytest
from guest import boot, on_disk
from support import series

pytestmark = pytest.mark.plain_build

ENGINES = ["sync", "io_uring"]
DELAY_NS = 2_000_000
WORKLOADS = {"read": "read", "write": "write", "commit": "wal --threshold 1s"}
TABLES = {"error": "error", "flakey": "flakey $IOLAT_LOOP_DEVICE 0 1 1"}
FAULTS = list(itertools.product(TABLES, WORKLOADS, ENGINES))

SUSPEND = "dmsetup suspend --nolockfs $IOLAT_DM_NAME"
RESUME = "dmsetup resume $IOLAT_DM_NAME"

# Starts a run, does something to the disk 2 s later, and then lists what the run left there.
RUN = """
switch() {{ dmsetup reload $IOLAT_DM_NAME --table "$1" && {suspend} && {resume}; }}
healthy=$(dmsetup table $IOLAT_DM_NAME)
iolat {command} $1 --engine {engine} --size 1M --duration 6 -o $RESULT &
sleep 2
{action}
wait $!
status=$?
switch "$healthy"
echo "left:" $(ls $1)
exit $status
"""


def run(command, engine, action):
    script = RUN.format(
        command=command, engine=engine, action=action, suspend=SUSPEND, resume=RESUME
    )
    return on_disk(script, "--size 64M")


def steps():
    for table, io_type, engine in FAULTS:
        action = f'switch "0 131072 {TABLES[table]}"'
        yield f"{table}-{io_type}-{engine}", run(WORKLOADS[io_type], engine, action)
    for engine in ENGINES:
        stall = f"{SUSPEND}; sleep 2.5; echo resuming; {RESUME}"
        yield f"stall-{engine}", run("read", engine, stall)
        interrupt = f"{SUSPEND}; sleep 1.5; kill -INT $!; sleep 2; ls $RESULT; {RESUME}"
        yield f"stuck-{engine}", run("read", engine, interrupt)


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return boot(tmp_path_factory.mktemp("guest"), dict(steps()))


@pytest.mark.parametrize(("table", "io_type", "engine"), FAULTS)
def test_errors_are_counted_apart_and_the_statistics_survive(guest, table, io_type, engine):
    step = guest[f"{table}-{io_type}-{engine}"]
    result = step.result(status=3)
    assert result["status"] == "failed"
    assert any(s.get("errors_by_errno", {}).get("EIO") for s in result["series"])
    for each in result["series"]:
        assert each["errors"] == sum(each.get("errors_by_errno", {}).values())
    ours = series(result, io_type=io_type)
    assert ours["count"] > 20
    # A failure returns at once. So may the one operation in flight when the table is switched.
    hasty = sum(count for low_ns, _, count in ours["buckets"] if low_ns < DELAY_NS)
    assert table == "flakey" or hasty <= 1
    assert "left: lost+found\n" in step.out


@pytest.mark.parametrize("engine", ENGINES)
def test_a_suspended_disk_is_reported_while_it_is_stuck_and_then_in_the_tail(guest, engine):
    step = guest[f"stall-{engine}"]
    result = step.result()
    assert "stuck" in step.out[: step.out.index("resuming")]
    assert 2.5e9 <= series(result)["max_ns"] < 3e9
    slowest = result["slowest"][0]
    assert slowest["latency_ns"] == series(result)["max_ns"]
    assert slowest.get("cpu_wait_ns", 0) + slowest.get("paused_ns", 0) < 0.5e9


@pytest.mark.parametrize("engine", ENGINES)
def test_ctrl_c_saves_the_report_while_the_disk_is_still_suspended(guest, engine):
    step = guest[f"stuck-{engine}"]
    result = step.result(status=130)
    assert "No such file" not in step.out
    assert result["status"] == "interrupted"
    assert series(result)["count"] > 20
    assert result["unfinished"][0]["latency_ns"] >= 1.5e9
