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


class Step:
    def __init__(self, stem):
        self.stem = stem
        self.out = stem.with_suffix(".out").read_text()
        self.status = int(stem.with_suffix(".status").read_text())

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
    return {name: Step(folder / name) for name in steps}
