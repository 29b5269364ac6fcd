"""The slow disk does what the tests that stand on it assume."""

import errno
import mmap
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

BLOCK = 4096
OPERATIONS = {
    "read": lambda fd: os.preadv(fd, [mmap.mmap(-1, BLOCK)], 0),
    "write": lambda fd: os.pwrite(fd, mmap.mmap(-1, BLOCK), 0),
    "fsync": os.fdatasync,
}


@pytest.fixture
def fd(slowfs):
    descriptor = os.open(slowfs.file(), os.O_RDWR | os.O_DIRECT)
    yield descriptor
    os.close(descriptor)


def time_ms(op, fd):
    start = time.monotonic()
    OPERATIONS[op](fd)
    return (time.monotonic() - start) * 1000


@pytest.mark.parametrize("op", OPERATIONS)
def test_a_delay_applies_to_its_own_operation_only(slowfs, fd, op):
    slowfs.delay(op, ms=20)
    for other in OPERATIONS:
        fastest = min(time_ms(other, fd) for _ in range(5))
        assert (fastest >= 20) == (other == op)


def test_every_nth_operation_is_in_the_slow_hump(slowfs, fd):
    slowfs.hump("read", every=3, ms=20)
    times = [time_ms("read", fd) for _ in range(12)]
    assert min(times[2::3]) >= 20 > min(times[0::3])


def test_a_stall_holds_one_operation_until_released(slowfs, fd):
    slowfs.stall("read")
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(OPERATIONS["read"], fd)
        slowfs.wait_until_stalled()
        other, was_done = OPERATIONS["read"](fd), stuck.done()
        slowfs.release()
        assert (other, was_done, stuck.result()) == (BLOCK, False, BLOCK)


@pytest.mark.parametrize(("op", "error"), [("read", errno.EIO), ("write", errno.ENOSPC)])
def test_errors_reach_the_caller(slowfs, fd, op, error):
    slowfs.fail(op, error, after=1)
    assert OPERATIONS[op](fd) == BLOCK
    with pytest.raises(OSError, match=os.strerror(error)):
        OPERATIONS[op](fd)


@pytest.mark.parametrize("op", ["read", "write"])
def test_short_transfers_reach_the_caller(slowfs, op):
    path = slowfs.file()
    slowfs.shorten(op)
    with open(path, "r+b") as file:
        assert OPERATIONS[op](file.fileno()) == BLOCK // 2


def test_direct_io_can_be_refused(slowfs):
    slowfs.refuse_direct()
    with pytest.raises(OSError, match="Invalid argument"):
        os.open(slowfs.file(), os.O_DIRECT)


def test_an_unlinked_file_works_while_it_is_open(slowfs, fd):
    assert os.listdir(slowfs.path) == ["data"]
    (slowfs.path / "data").unlink()
    assert os.listdir(slowfs.path) == []
    assert OPERATIONS["read"](fd) == BLOCK
    assert os.fstat(fd).st_size == 1 << 20
