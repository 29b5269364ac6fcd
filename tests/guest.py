"""Runs shell steps in the QEMU guest of tools/dev/guest. A test module boots it once."""

import json
import shlex

from support import IOLAT, ROOT, Command, need

# A step's output goes to NAME.out and its status to NAME.status. It may save NAME.json, as $RESULT.
STEP = """
export RESULT=$PWD/{name}.json
( {command}
) >{name}.out 2>&1
echo $? >{name}.status
"""

# Shell functions that make a device and print its path:
#   loop MEGABYTES [FOLDER]; mapped TABLE; delayed MEGABYTES READ_MS WRITE_MS FLUSH_MS
DEVICES = """
loop() {
    image=$(mktemp -p ${2:-/var/tmp}) && truncate -s $1M $image &&
    free=$(losetup -f) && losetup -P $free $image && echo $free
}
mapped() {
    name=disk$(ls /sys/block | wc -l)
    printf "$1\\n" | dmsetup create $name && dmsetup mknodes $name && echo /dev/mapper/$name
}
delayed() {
    below=$(loop $1) && mapped "0 $(($1 * 2048)) delay $below 0 $2 $below 0 $3 $below 0 $4"
}
"""


class Step:
    def __init__(self, stem, out, status):
        self.stem = stem
        self.out = out
        self.status = status

    @classmethod
    def load(cls, stem):
        out, status = (stem.with_suffix(suffix).read_text() for suffix in (".out", ".status"))
        return cls(stem, out, int(status))

    def result(self, status=0):
        assert self.status == status, self.out
        return json.loads(self.stem.with_suffix(".json").read_text())


def on_disk(script, options=""):
    """A step that runs a script on a delayed disk, which is mounted on $1."""
    return f"iolat-delayed-disk {options} sh -c {shlex.quote(script)} - {{}}"


def boot(folder, steps, programs=(), kernel_arguments=()):
    """Runs the steps, by name and in order, and returns a Step for each.

    The guest keeps virtual time, so a load on the host changes no figure and no race.
    """
    for tool in ("qemu-system-x86_64", "apt-get", "busybox", "cpio", "dmsetup", "mkfs.ext4"):
        need(tool)
    options = [f"-p{program}" for program in (IOLAT, *map(need, programs))]
    options += [f"-k{argument}" for argument in kernel_arguments]
    script = "".join(STEP.format(name=name, command=command) for name, command in steps.items())
    Command(ROOT / "tools/dev/guest")("-v", "-o", folder, *options, "-", input=script, timeout=900)
    return {name: Step.load(folder / name) for name in steps}
