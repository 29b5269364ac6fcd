"""The `slowfs` fixture: a mounted FUSE disk whose delays and faults are known exactly.

    def test_reads_take_two_milliseconds(slowfs):
        data = slowfs.file("data", 1 << 20)
        slowfs.delay("read", ms=2)
        ...  # run something on `data`, or on the directory `slowfs.path`

An operation is "read", "write" or "fsync" (which covers fdatasync, and follows each O_DSYNC
write). Only what misses the page cache reaches the disk. Settings may change at any time, and
also apply while a program prepares its file, so make files first. It is one flat directory,
without O_TMPFILE or rename.
"""

import os
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest
from support import BUILD

SERVER = BUILD / "tests/fuse/slowfs"


class SlowDisk:
    def __init__(self, path, server):
        self.path = path
        self._server = server

    def _command(self, *words):
        print(*words, file=self._server.stdin, flush=True)
        return int(self._server.stdout.readline())

    def _set(self, op, **settings):
        for name, value in settings.items():
            self._command(f"{op}.{name}", round(value))

    def file(self, name="data", size=1 << 20):
        """Creates a file of random bytes, none of them in the page cache."""
        path = self.path / name
        with open(path, "wb", buffering=0) as file:
            file.write(os.urandom(size))
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        return path

    def delay(self, op, ms):
        """Makes every operation take this long."""
        self._set(op, delay_us=ms * 1000)

    def hump(self, op, every, ms):
        """Makes every Nth operation take this long instead."""
        self._set(op, slow_us=ms * 1000, slow_every=every)

    def stall(self, op, ms=None, after=0):
        """Lets `after` operations pass, then stalls one for `ms`, or until release()."""
        self._set(op, stall_after=after, stall_us=-1 if ms is None else ms * 1000)

    def wait_until_stalled(self, timeout=30):
        """Returns once an operation is waiting for release()."""
        deadline = time.monotonic() + timeout
        while not self._command("held"):
            assert time.monotonic() < deadline, "no operation reached the stall"
            time.sleep(0.005)

    def release(self):
        """Ends the stall. A process stuck in it cannot be reaped before this, even if killed."""
        self._command("held", 0)

    def freeze(self, seconds):
        """Holds every operation for this long, from now."""
        self._command("frozen", 1)
        time.sleep(seconds)
        self._command("frozen", 0)

    def doze(self, after_ms, waking_ms):
        """Adds to an operation that finds the disk idle for longer than `after_ms`."""
        self._command("asleep_after_us", after_ms * 1000)
        self._command("waking_us", waking_ms * 1000)

    def limit(self, slots=0, bytes_per_s=0):
        """Serves this many operations at once, and this many bytes a second. 0 is no limit."""
        self._command("slots", slots)
        self._command("bytes_per_s", bytes_per_s)

    def burst(self, operations, then_ms):
        """Lets this many operations pass, and then makes each take this long."""
        self._command("credit", operations)
        self._command("spent_delay_us", round(then_ms * 1000))

    def fail(self, op, error, after=0, every=1):
        """Lets `after` operations pass, then fails every Nth with this errno. 0 heals it."""
        self._set(op, error_after=after, error_every=every, error=error)

    def shorten(self, op, every=1):
        """Halves every Nth transfer, in files opened from now on. They bypass the page cache."""
        self._set(op, short_every=every)

    def refuse_direct(self):
        """Answers O_DIRECT with EINVAL."""
        self._command("refuse_direct", 1)

    def set_free_space(self, size):
        """Sets the bytes that statfs reports as free. Use fail() to make writes run out."""
        self._command("free_bytes", size)

    def count(self, op):
        """How many such operations have reached the disk."""
        return self._command(f"{op}.count")

    def most_at_once(self, op):
        return self._command(f"{op}.most_in_flight")


@contextmanager
def mounted(path):
    """Yields a SlowDisk on an empty directory, or None if FUSE cannot be mounted here."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # Its own session keeps a Ctrl-C from killing it before it has unmounted.
    with subprocess.Popen([SERVER, path], text=True, start_new_session=True, **pipes) as server:
        with suppress(BrokenPipeError):
            os.write(server.stdin.fileno(), b"held\n")
        yield SlowDisk(path, server) if server.stdout.readline() else None


@pytest.fixture
def slowfs(tmp_path_factory):
    if not SERVER.exists():
        pytest.skip("slowfs was not built: it needs libfuse 3.12 or later")
    with mounted(tmp_path_factory.mktemp("slowfs")) as disk:
        yield disk or pytest.skip("FUSE file systems cannot be mounted here")


def can_mount():
    return SERVER.exists() and os.access("/dev/fuse", os.W_OK)
