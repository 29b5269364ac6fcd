"""iolat trusts a stack of devices that keeps its data, and no stack that does not."""

import itertools

import pytest
from devices import MKFS
from guest import DEVICES, boot
from support import series, warning_codes

pytestmark = pytest.mark.plain_build

SECTORS = 128 * 2048  # of `loop 128`

# The loop devices' files go on a disk that counts its writes and flushes, as a drive does and the
# guest's persistent memory does not.
DRIVE = f"""set -e; modprobe sd_mod; modprobe scsi_debug dev_size_mb=640 delay=0
    until [ -b /dev/sda ]; do sleep 0.01; done
    {MKFS["ext4"]} -O ^has_journal /dev/sda; mount -t ext4 /dev/sda /var/tmp"""


def mounted(kind, device, options="rw", point="$DIR"):
    return f"{MKFS[kind]} {device}; mount -t {kind} -o {options} {device} {point}"


def ext4_on(table):
    return f'a=$(loop 128); b=$(loop 128); top=$(mapped "{table}"); {mounted("ext4", "$top")}'


def overlay_on(kind):
    return f"""a=$(loop 128); below=$(mktemp -d); {mounted(kind, "$a", point="$below")}
    cd $below; mkdir lower upper work
    mount -t overlay -o lowerdir=$PWD/lower,upperdir=$PWD/upper,workdir=$PWD/work none $DIR"""


# Each is a script that mounts a file system on $DIR.
SOUND = {
    "partition": rf"""a=$(loop 128); printf 'n\np\n1\n2048\n\nw\n' | fdisk -u $a
        {mounted("ext4", "${a}p1")}""",
    "linear": ext4_on(rf"0 {SECTORS} linear $a 0\n{SECTORS} {SECTORS} linear $b 0"),
    "striped": ext4_on(f"0 {2 * SECTORS} striped 2 128 $a 0 $b 0"),
    "btrfs-on-two": f"""a=$(loop 256); b=$(loop 256); {MKFS["btrfs"]} -d raid0 $a $b
        mount -t btrfs -o device=$b $a $DIR""",
    "overlay-on-ext4": overlay_on("ext4"),
    "overlay-on-btrfs": overlay_on("btrfs"),
}
UNSAFE = {
    "write-through-over-write-back": f"""{ext4_on(f"0 {SECTORS} linear $a 0")}
        grep -x 'write back' /sys/block/${{a##*/}}/queue/write_cache
        mode=/sys/block/$(dmsetup info -c --noheadings -o blkdevname $top)/queue/write_cache
        echo 'write through' >$mode; grep -x 'write through' $mode""",
    "dropped-writes": f"""a=$(loop 128); {MKFS["ext4"]} $a
        mount -t ext4 $(mapped "0 {SECTORS} flakey $a 0 0 3600 1 drop_writes") $DIR""",
    "ext4-nobarrier": f"a=$(loop 128); {mounted('ext4', '$a', 'nobarrier')}",
    "btrfs-nobarrier": f"a=$(loop 128); {mounted('btrfs', '$a', 'nobarrier')}",
    "zram": f"modprobe zram; echo 64M >/sys/block/zram0/disksize; {mounted('ext4', '/dev/zram0')}",
    "brd": f"modprobe brd rd_nr=1 rd_size=65536; {mounted('ext4', '/dev/ram0')}",
    "loop-on-tmpfs": f"a=$(loop 128 /tmp); {mounted('ext4', '$a')}",
}
# Each is a script that links $DIR/device to a device whose reads reach no storage.
HOLLOW = {
    "zero": f'ln -s $(mapped "0 {SECTORS} zero") $DIR/device',
    "linear-over-zero": f"""a=$(mapped "0 {SECTORS} zero")
        ln -s $(mapped "0 {SECTORS} linear $a 0") $DIR/device""",
    "unprovisioned-thin": f"""a=$(loop 8); b=$(loop 128)
        pool=$(mapped "0 {SECTORS} thin-pool $a $b 128 0"); dmsetup message $pool 0 create_thin 0
        ln -s $(mapped "0 {SECTORS} thin $pool 0") $DIR/device""",
}

# No commit comes near the threshold, so speed never decides a verdict.
RUNS = {
    "survey": "iolat $DIR --size 1M --count 100 -o $RESULT",
    "cold": "iolat read $DIR --cache cold --size 1M --count 100 -o $RESULT",
    "wal": "iolat wal $DIR --threshold 1s --size 1M --count 300 -o $RESULT",
}
START_LOAD = """iolat mix $DIR --sync fsync --size 1M --rate 100 --duration forever -o $RESULT &
    echo $! >/tmp/load; sleep 1"""
STOP_LOAD = "pid=$(cat /tmp/load); kill $pid && while [ -e /proc/$pid/exe ]; do sleep 0.1; done"


def steps_of(stack):
    if stack in SOUND:
        yield from ((f"{run}-alone", command) for run, command in RUNS.items())
        yield "load", START_LOAD
        yield from ((f"{run}-beside-load", command) for run, command in RUNS.items())
        yield "stop-load", STOP_LOAD
    elif stack in UNSAFE:
        yield "wal", RUNS["wal"]
    else:
        yield "read", "iolat read $DIR/device --count 100 -o $RESULT"


def steps():
    yield "drive", DRIVE
    for stack, script in (SOUND | UNSAFE | HOLLOW).items():
        set_up = f"set -e; {DEVICES} mkdir -p $DIR; {script}"
        for name, command in [("set-up", set_up), *steps_of(stack)]:
            yield f"{stack}-{name}", f"DIR=/mnt/{stack}; {command}"


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return boot(tmp_path_factory.mktemp("guest"), dict(steps()), ["mkfs.btrfs"])


@pytest.fixture
def step(guest, stack):
    """Finds one of the stack's steps by name."""
    for set_up in (guest["drive"], guest[f"{stack}-set-up"]):
        assert set_up.status == 0, set_up.out
    return lambda name: guest[f"{stack}-{name}"]


@pytest.mark.parametrize(("stack", "run"), list(itertools.product(SOUND, RUNS)))
@pytest.mark.parametrize("company", ["alone", "beside-load"])
def test_a_sound_stack_raises_no_doubt(step, run, company):
    found = step(f"{run}-{company}")
    # On the guest's one CPU, a short wal can be left undecided by a pause of its own.
    result = found.result(4 if run == "wal" and found.status == 4 else 0)
    assert result["status"] == "complete"
    assert not warning_codes(result) & {"served-from-cache", "not-durable"}


@pytest.mark.parametrize("stack", SOUND)
def test_the_load_ran_until_it_was_stopped(step):
    load = step("load").result()
    assert step("stop-load").status == 0 and load["status"] == "interrupted"
    assert series(load, io_type="commit")["count"] > 0


@pytest.mark.parametrize("stack", UNSAFE)
def test_a_stack_that_would_lose_commits_fails_wal(step):
    assert "not-durable" in warning_codes(step("wal").result(status=1))


@pytest.mark.parametrize("stack", HOLLOW)
def test_reads_that_reach_no_storage_do_not_pass_for_a_disks(step):
    assert "served-from-cache" in warning_codes(step("read").result(status=3))
