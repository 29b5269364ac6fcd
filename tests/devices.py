"""Fixtures for loop devices and mounts of the tests' own, and ways to run with fewer rights."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import BUILD, IOLAT, Command, need, need_root, wait_until


def run_or_skip(name, *args):
    done = subprocess.run([need(name), *map(str, args)], capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"{name} does not work here: {done.stderr.strip()}")
    return done.stdout.strip()


class Disks:
    def __init__(self, folder, cleanup):
        self.folder = folder
        self.cleanup = cleanup

    def loop(self, megabytes=32, sector=512):
        """A loop device full of random data. Its backing file is `self.image`."""
        self.image = Path(tempfile.mkdtemp(dir=self.folder)) / "image"
        self.image.write_bytes(os.urandom(megabytes << 20))
        device = run_or_skip("losetup", "--find", "--show", f"--sector-size={sector}", self.image)
        self.cleanup.callback(subprocess.run, [need("losetup"), "--detach", device], check=True)
        return Path(device)

    def mount(self, *args):
        point = Path(tempfile.mkdtemp(dir=self.folder))
        run_or_skip("mount", *args, point)
        # The kernel closes a dead process's io_uring, and its files, in the background.
        self.cleanup.callback(wait_until, lambda: subprocess.call(["umount", "-q", point]) == 0)
        return point

    def ext4(self, megabytes=64, options="rw"):
        """A mounted ext4. Its device is `self.device`."""
        self.device = self.loop(megabytes)
        run_or_skip("mkfs.ext4", "-qF", "-b4096", "-m0", self.device)
        return self.mount("-o", options, self.device)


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
