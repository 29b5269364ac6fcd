"""What the tests and benchmarks of iolat trace share."""

import json
import signal
import subprocess
from contextlib import contextmanager

import pytest
from support import IOLAT, Command, need_root

CAUSES = "running run_queue device journal lock throttle memory frozen server other".split()


def need_tracing():
    need_root()
    run = Command(IOLAT)("trace", "true", status=None)
    lacks = ("built without BPF", "needs Linux", "BTF is not", "not permitted")
    if any(words in run.stderr for words in lacks):
        pytest.skip(run.stderr.strip())


def trace_of(iolat, *command, **options):
    return json.loads(iolat("trace", "--json", "--", *command, **options).stdout)


class Trace:
    """A running `iolat trace`. After the block, it has a result."""

    def __init__(self, process):
        self.process = process
        self.result = None


@contextmanager
def tracing(*options, iolat=None):
    with (iolat or Command(IOLAT)).start("trace", "--json", *options) as process:
        try:
            said = process.stderr.readline()
            assert "tracing" in said, said + process.stderr.read()
            trace = Trace(process)
            yield trace
            process.send_signal(signal.SIGINT)
            trace.result = json.loads(process.communicate(timeout=60)[0])
        finally:
            process.kill()


@contextmanager
def obedient(wrap=()):
    """A Python that runs each line that it is given. `begin` does not wait for it to end."""
    loop = "import os,sys,mmap\nfor l in sys.stdin: exec(l); print(flush=True)"
    with Command("python3").start("-c", loop, stdin=subprocess.PIPE, wrap=wrap) as process:

        def run(line):
            run.begin(line)
            run.wait()

        def wait():
            assert process.stdout.readline(), process.stderr.read()

        run.begin = lambda line: print(line, file=process.stdin, flush=True)
        run.wait, run.pid = wait, process.pid
        try:
            run("pass")
            yield run
        finally:
            process.kill()


def calls(result, **labels):
    """The counts of the calls with these labels, by io_type."""
    found = {}
    for each in result["series"]:
        if {"layer": "call", **labels}.items() <= each["labels"].items():
            io_type = each["labels"]["io_type"]
            found[io_type] = found.get(io_type, 0) + each["count"]
    return found


def share(operation, cause):
    return operation["waits_ns"].get(cause, 0) / operation["latency_ns"]


def assert_waits_add_up(result):
    for each in result["series"]:
        if each["labels"]["layer"] == "call":
            assert set(each["waits_ns"]) <= set(CAUSES)
            assert sum(each["waits_ns"].values()) == each["sum_ns"]
    for each in result["slowest"]:
        assert sum(each["waits_ns"].values()) == each["latency_ns"]
