"""iolat-delayed-disk removes all that it made, touches nothing else, and says what it lacks."""

import pytest
from guest import boot, on_disk
from support import ROOT, Command

pytestmark = pytest.mark.plain_build

INVENTORY = "dmsetup table; losetup -a; cat /proc/mounts; find /tmp /var/tmp /dev/mapper"
BYSTANDER = """truncate -s 1M /tmp/other && losetup /dev/loop0 /tmp/other &&
dmsetup create other --table '0 2048 linear /dev/loop0 0'"""


def with_mkfs(body):
    """Runs with a script in place of mkfs.ext4."""
    return f"""mkdir -p /fake; printf '#!/bin/sh\\n{body}\\n' >/fake/mkfs.ext4; chmod +x /fake/*
    PATH=/fake:$PATH setsid {on_disk("echo ran")}"""


def signalled(name):
    """As from a terminal, the signal goes to the whole process group."""
    run = "iolat read $1 --size 1M --duration 60 -o $RESULT"
    return "setsid " + on_disk(f"(sleep 2; kill -{name} 0) & exec {run}")


ENDINGS = {
    "success": (on_disk("touch $1/file"), 0),
    "failure": (on_disk("exit 7"), 7),
    "crash": (on_disk("kill -KILL $$"), 137),
    "ctrl-c": (signalled("INT"), 130),
    "terminated": (signalled("TERM"), 143),
    "hangup": (signalled("HUP"), 129),
    "left-suspended": (on_disk("dmsetup suspend $IOLAT_DM_NAME"), 0),
    "left-busy": (on_disk("cd $1; sleep 4 &") + " && sleep 5", 0),
    "io_uring": (on_disk("iolat read $1 --engine io_uring --size 1M --count 9"), 0),
    "mkfs-fails": (with_mkfs("exit 1"), 3),
    "mount-fails": (with_mkfs("exit 0"), 3),
    "ctrl-c-in-set-up": (with_mkfs('kill -INT 0; exec /usr/bin/mkfs.ext4 "$@"'), 130),
}


def steps():
    yield "before", f"{BYSTANDER} && {INVENTORY}"
    for name, (command, _) in ENDINGS.items():
        yield name, command
        yield f"after-{name}", INVENTORY
    yield "table", on_disk("dmsetup table $IOLAT_DM_NAME", "--delay=3 --flush-delay '010 ms'")
    yield "arguments", "iolat-delayed-disk printf '<%s>' 'a  b' '' '*' 'x={},{}'"
    yield "tmpdir", "TMPDIR=/tmp iolat-delayed-disk echo {}"
    yield "no-root", "echo u:x:1:1::/:/bin/sh >/etc/passwd; su u -c 'iolat-delayed-disk ls {}'"
    yield "no-delay", "rm -r /lib/modules/*/dm-*; rmmod dm_delay; iolat-delayed-disk ls {}"
    yield "no-mapper", "dmsetup remove other; rmmod dm_mod; iolat-delayed-disk ls {}"


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return boot(tmp_path_factory.mktemp("guest"), dict(steps()))


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_machine_is_left_as_it_was_found(guest, ending):
    assert guest[ending].status == ENDINGS[ending][1], guest[ending].out
    assert "other: 0 2048 linear" in guest["before"].out
    assert guest[f"after-{ending}"].out == guest["before"].out


def test_it_waits_for_the_kernel_but_not_for_a_stray_process(guest):
    assert "still uses the disk" not in guest["io_uring"].out
    assert "still uses the disk" in guest["left-busy"].out


def test_a_result_saved_on_ctrl_c_outlives_the_disk(guest):
    assert guest["ctrl-c"].result(status=130)["series"][0]["count"] > 0


@pytest.mark.parametrize("ending", ["mkfs-fails", "mount-fails", "ctrl-c-in-set-up"])
def test_the_command_does_not_run_without_its_disk(guest, ending):
    assert "ran" not in guest[ending].out.split()


def test_each_delay_can_be_set_alone(guest):
    assert guest["table"].out.split()[5::3] == ["3", "3", "10"]


def test_arguments_arrive_whole_with_the_directory_filled_in(guest):
    start, directories = guest["arguments"].out.split("x=")
    first, second = directories.removesuffix(">").split(",")
    assert start == "<a  b><><*><"
    assert first == second and first.startswith("/var/tmp/iolat-delayed-disk.")


def test_tmpdir_says_where_the_disk_is_made(guest):
    assert guest["tmpdir"].out.startswith("/tmp/iolat-delayed-disk.")


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("no-root", "needs root"),
        ("no-delay", "has no delay target"),
        ("no-mapper", "device-mapper is not available"),
    ],
)
def test_it_says_what_the_machine_lacks(guest, step, words):
    assert guest[step].status == 2
    assert words in guest[step].out


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "no command given"),
        (["ls"], "has no {}"),
        (["no-such-command", "{}"], "no such command"),
        (["--delay"], "not a whole number"),
        (["--delay", "1.5", "ls", "{}"], "not a whole number"),
        (["--read-delay", "-1", "ls", "{}"], "not a whole number"),
        (["--flush-delay", "61s", "ls", "{}"], "over the limit"),
        (["--size", "1M", "ls", "{}"], "not between"),
        (["--dealy", "2", "ls", "{}"], "unknown option --dealy"),
    ],
)
def test_wrong_usage_is_refused_before_anything_is_made(args, words):
    assert words in Command(ROOT / "tools/dev/iolat-delayed-disk")(*args, status=2).stderr
