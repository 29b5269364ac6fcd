"""Fixtures for loop devices and mounts of the tests' own, and ways to run with fewer rights."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import BUILD, IOLAT, Command, need, need_root, wait_until

# Lazy initialisation would write in the background of a measurement.
MKFS = {
    "ext4": "mkfs.ext4 -qF -b4096 -m0 -E lazy_itable_init=0,lazy_journal_init=0",
    "xfs": "mkfs.xfs -qf",
    "btrfs": "mkfs.btrfs -qf",
    "f2fs": "mkfs.f2fs -qf",
}


def run_or_skip(name, *args):
    done = subprocess.run([need(name), *map(str, args)], capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"{name} does not work here: {done.stderr.strip()}")
    return done.stdout.strip()


def sparse_file(path, megabytes):
    path.touch()
    os.truncate(path, megabytes << 20)
    return path


class Disks:
    def __init__(self, folder, cleanup):
        self.folder = folder
        self.cleanup = cleanup

    def attach(self, image, *options):
        """A loop device over this file, which becomes `self.image`."""
        self.image = image
        device = run_or_skip("losetup", "--find", "--show", *options, image)
        self.cleanup.callback(subprocess.run, [need("losetup"), "--detach", device], check=True)
        return Path(device)

    def loop(self, megabytes=32, sector=512):
        """A loop device full of random data. Its backing file is `self.image`."""
        image = Path(tempfile.mkdtemp(dir=self.folder)) / "image"
        image.write_bytes(os.urandom(megabytes << 20))
        return self.attach(image, f"--sector-size={sector}")

    def mount(self, *args):
        point = Path(tempfile.mkdtemp(dir=self.folder))
        run_or_skip("mount", *args, point)
        # The kernel closes a dead process's io_uring, and its files, in the background.
        self.cleanup.callback(wait_until, lambda: subprocess.call(["umount", "-q", point]) == 0)
        return point

    def filesystem(self, kind, megabytes=320, options="rw"):
        """A mounted file system on a loop device, `self.device`. XFS needs 300 MB, btrfs 114."""
        image = Path(tempfile.mkdtemp(dir=self.folder)) / "image"
        self.device = self.attach(sparse_file(image, megabytes))
        run_or_skip(*MKFS[kind].split(), self.device)
        return self.mount("-t", kind, "-o", options, self.device)

    def ext4(self, megabytes=64, options="rw"):
        return self.filesystem("ext4", megabytes, options)


@pytest.fixture
def disks(tmp_path):
    need_root()
    with ExitStack() as cleanup:
        yield Disks(tmp_path, cleanup)


@pytest.fixture
def as_nobody():
    """The command run by an ordinary user, and a directory that this user may write to."""
    need_root()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chmod(folder, 0o777)
        drop = [need("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups"]
        yield Command(shutil.copy(IOLAT, folder), drop), Path(folder)


def without_io_uring(error):
    """A wrapper under which io_uring_setup fails with this errno."""
    return [BUILD / "tests/subjects/deny_io_uring", error]
