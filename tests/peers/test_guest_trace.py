"""iolat trace on Debian's kernel: fentry, dm-delay, control groups and the whole machine."""

import json

import pytest
from guest import DEVICES, boot, on_disk
from support import BUILD, series
from tracing import assert_waits_add_up, calls, need_tracing, share

pytestmark = pytest.mark.plain_build

TRACE = "iolat trace -o $RESULT"
ENGINES = ["psync", "libaio", "io_uring"]
FIO = (
    "fio --name=a --filename=$1/data --size=4M --rw=randread --direct=1 --number_ios=100"
    " --lat_percentiles=1 --clocksource=clock_gettime --output-format=json --output=$RESULT.fio"
)
DATA = "dd if=/dev/zero of=$1/data bs=1M count=4 conv=fsync;"
GROUPS = "/sys/fs/cgroup"
ONE_WRITE = "dd if=/dev/zero of=$1/data bs=4k count=1 conv=notrunc"
POLLED = f"""
modprobe -a sd_mod; modprobe scsi_debug submit_queues=2 poll_queues=1 ndelay=100000; sleep 2
{TRACE} {FIO.replace("$1/data", "/dev/sda")} --ioengine=io_uring --hipri
"""
# An array with no superblock, made through sysfs.
MIRROR = f"""
modprobe raid1; echo md9 >/sys/module/md_mod/parameters/new_array; cd /sys/block/md9/md
echo none >metadata_version; echo raid1 >level; echo 2 >raid_disks; echo none >resync_start
for slot in 0 1; do
    member=$(basename $(loop 8)); cat /sys/block/$member/dev >new_dev
    echo $slot >dev-$member/slot
done
echo 4096 >component_size; echo active >array_state
{TRACE} dd if=/dev/zero of=/dev/md9 bs=4k count=30 oflag=direct
"""


def in_group(name, command, **limits):
    """Only the command is in the group."""
    made = f"mkdir {GROUPS}/{name};"
    for key, value in limits.items():
        made += f' echo "{value}" >{GROUPS}/{name}/{key.replace("_", ".")};'
    return f'{made} {TRACE} sh -c "echo 0 >{GROUPS}/{name}/cgroup.procs; exec {command}"'


# The cause, the script that plants it on a disk, and that disk's delays.
PLANTED = {
    "device": ("device", f"{DATA} {TRACE} {ONE_WRITE} oflag=direct", "--write-delay 200"),
    "journal": ("journal", f"{TRACE} {ONE_WRITE},fsync", "--flush-delay 200"),
    "lock": (
        "lock",
        f'{DATA} {TRACE} sh -c "{ONE_WRITE} oflag=direct & sleep 0.05; {ONE_WRITE} seek=9; wait"',
        "--write-delay 400",
    ),
    "dirty": (
        "throttle",
        "echo 1048576 >/proc/sys/vm/dirty_bytes;"
        f" {TRACE} dd if=/dev/zero of=$1/data bs=64k count=100; echo 20 >/proc/sys/vm/dirty_ratio",
        "--write-delay 100",
    ),
    "io-max": (
        "throttle",
        DATA
        + in_group(
            "slow",
            "dd if=$1/data of=/dev/null bs=64k count=4 iflag=direct",
            io_max="$(mountpoint -d $1) rbps=131072",
        ),
        "",
    ),
    "frozen": (
        "frozen",
        f'{DATA} {TRACE} sh -c "(sleep 0.1; fsfreeze --freeze $1; sleep 0.5;'
        ' fsfreeze --unfreeze $1) & (sleep 0.3; echo x) >>$1/data; wait"',
        "",
    ),
    "memory": (
        "memory",
        in_group("small", "dd if=/dev/zero of=/tmp/full bs=1M count=4", memory_high="4M"),
        "",
    ),
    "server": (
        "server",
        "modprobe fuse; (echo write.delay_us 200000; sleep 60) | slowfs $1 & sleep 1;"
        f" {TRACE} {ONE_WRITE} oflag=direct; umount $1",
        "",
    ),
    "run_queue": (
        "run_queue",
        f"{DATA} sh -c 'while :; do :; done' &"
        f" {TRACE} nice -n 19 dd if=$1/data of=/dev/null bs=4M; kill $!",
        "",
    ),
}


def attached(selector, then):
    return (
        f"mkfifo /tmp/said; {TRACE} {selector} 2>/tmp/said & exec 3</tmp/said; read line <&3;"
        f" rm /tmp/said; {then}; kill $!; wait; true"
    )


def steps():
    yield (
        "mount",
        f"mount -t cgroup2 none {GROUPS} && echo +io +memory >{GROUPS}/cgroup.subtree_control",
    )
    for engine in ENGINES:
        yield engine, on_disk(f"{DATA} {TRACE} {FIO} --ioengine={engine}", "--read-delay 20")
    yield "mmap", on_disk(f"{DATA} {TRACE} {FIO} --ioengine=mmap --direct=0")
    for name, (_, script, delays) in PLANTED.items():
        yield f"cause-{name}", on_disk(script, delays)
    writers = (
        f'{ONE_WRITE}; sh -c "echo 0 >{GROUPS}/unit/inner/cgroup.procs; {ONE_WRITE} count=3"; sync'
    )
    yield "cgroup", on_disk(f"mkdir -p {GROUPS}/unit/inner; {attached('--cgroup unit', writers)}")
    yield "all", on_disk(attached("--all", writers))
    direct = "dd if=$1/data of=/dev/null bs=4k count=50 iflag=direct"
    yield (
        "device",
        on_disk(DATA + attached("--device $(findmnt -no SOURCE $1)", direct), "--read-delay 20"),
    )
    yield "polled", POLLED
    yield "mirror", DEVICES + MIRROR


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    need_tracing()
    return boot(
        tmp_path_factory.mktemp("guest"),
        dict(steps()),
        ["fio", "mountpoint", "findmnt", "nice", str(BUILD / "tests/fuse/slowfs")],
    )


def mapped(result):
    """The name of the delayed disk."""
    (name,) = {
        s["labels"]["device"] for s in result["series"] if "dm-" in s["labels"].get("device", "")
    }
    return name


@pytest.mark.parametrize("engine", ENGINES)
def test_both_layers_have_fios_count_and_median(guest, engine):
    result = guest[engine].result()
    (job,) = json.loads(guest[engine].stem.with_suffix(".json.fio").read_text())["jobs"]
    assert result["trace"]["hooks"] == "fentry" and not result["warnings"]
    for layer in "call", "device":
        found = series(result, layer=layer, device=mapped(result), io_type="read")
        assert (found["count"], found["bytes"]) == (100, job["read"]["io_bytes"])
        median = job["read"]["lat_ns"]["percentile"]["50.000000"]
        assert found["percentiles_ns"]["50"] == pytest.approx(median, rel=0.03)


def test_major_faults_are_counted(guest):
    result = guest["mmap"].result()
    assert calls(result, device=mapped(result))["fault"] == 100


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_cause_is_named(guest, name):
    result = guest[f"cause-{name}"].result()
    assert_waits_add_up(result)
    # The lock's holder is slower still than the writer that waits for it.
    operation = result["slowest"][name == "lock"]
    assert share(operation, PLANTED[name][0]) > 0.8, operation


@pytest.mark.parametrize(("name", "writes"), [("cgroup", 3), ("all", 4)])
def test_a_control_group_and_the_whole_machine(guest, name, writes):
    result = guest[name].result()
    assert calls(result, device=mapped(result))["write"] == writes


def test_each_level_of_a_stack_is_apart(guest):
    result = guest["device"].result()
    reads = [
        s
        for s in result["series"]
        if s["labels"]["io_type"] == "read" and "measure" not in s["labels"]
    ]
    upper, lower = reads
    assert (upper["labels"]["device"], lower["labels"]["device"][:4]) == (mapped(result), "loop")
    assert upper["count"] == lower["count"] == 50
    assert upper["min_ns"] > 20e6 > lower["max_ns"] * 2


def test_polled_io_is_counted(guest):
    result = guest["polled"].result()
    assert calls(result, device="sda") == {"read": 100}
    assert series(result, layer="device", device="sda", io_type="read")["count"] >= 100


def test_a_mirror_and_each_of_its_halves(guest):
    result = guest["mirror"].result()
    devices = {s["labels"]["device"] for s in result["series"] if s["labels"]["layer"] == "device"}
    assert "md9" in devices and len(devices) == 3
    for device in devices:
        assert series(result, layer="device", device=device, io_type="write")["count"] == 30
    assert not result.get("unfinished")
