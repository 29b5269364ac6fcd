"""What a trace costs the traced, other processes, and the machine, beside bpftrace."""

import ctypes
import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from guest import boot
from harness import Row, interleave, minus
from live import postgres
from support import BUILD, Command, find, run
from tracing import tracing

CALLS = BUILD / "tests/bench/trace/trace_calls"
PINNED = ["taskset", "-c", min(os.sched_getaffinity(0))]
# The peers need tracefs and debugfs, which are mounted for them alone.
MOUNTS = "mount -t tracefs none /sys/kernel/tracing; mount -t debugfs none /sys/kernel/debug"
WITH_TRACEFS = ["unshare", "-m", "sh", "-c", f'{MOUNTS}; exec "$@"', "-"]
HISTOGRAM = """
tracepoint:syscalls:sys_enter_pread64 /pid == $1/ { @start[tid] = nsecs; }
tracepoint:syscalls:sys_exit_pread64 /@start[tid]/ {
    @ns = hist(nsecs - @start[tid]); delete(@start[tid]);
}
"""
EMPTY = """
__attribute__((section("tp_btf/sys_enter"), used)) int enter(void *context) { return 0; }
__attribute__((section("tp_btf/sys_exit"), used)) int leave(void *context) { return 0; }
char licence[] __attribute__((section("license"), used)) = "Dual BSD/GPL";
"""

START_SERVER = """
tar -xf /usr/bin/server.tar -C /; mv /data /var/tmp; mkdir -p {bins}/../lib /dev/shm
chmod 755 /; chmod 1777 /dev/shm; chmod 666 /dev/null; dd if=/dev/zero of=/var/tmp/a count=8
(echo root:x:0:0::/:/bin/sh; echo postgres:x:99:99::/:/bin/sh) >/etc/passwd
chown -R 99 /var/tmp/data
su postgres -c '{bins}/postgres -D /var/tmp/data -k /tmp -h "" -B 16MB --autovacuum=off' &
sleep 10; {bins}/pgbench -h /tmp -U postgres -nS -t 6000 postgres
"""
IN_THE_GUEST = """
rm -f /tmp/said /tmp/go; mkfifo /tmp/said /tmp/go; trace_calls /var/tmp/a 21 </tmp/go &
calls=$!; pid=$calls,$(head -n 1 /var/tmp/data/postmaster.pid)
{tool} >/dev/null 2>/tmp/said &
exec 3</tmp/said; read line <&3; echo >/tmp/go; wait $calls
select="{bins}/pgbench -h /tmp -U postgres -nS -t 3000 --random-seed=1 postgres"
$select; sleep 6; $select; kill $!; wait
"""


@contextmanager
def peer(*command, settle=1.5):
    with Command(command[0]).start(*command[1:], wrap=WITH_TRACEFS) as process:
        try:
            time.sleep(settle)
            assert process.poll() is None, process.stderr.read()
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


@contextmanager
def empty_programs(scratch):
    built = scratch / "empty.o"
    run("clang", "-target", "bpf", "-O2", "-g", "-xc", "-c", "-", "-o", built, input=EMPTY)
    libbpf = ctypes.CDLL("libbpf.so.1")

    def call(name, *args):
        function = getattr(libbpf, name)
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*args))

    loaded = call("bpf_object__open_file", bytes(built), None)
    assert libbpf.bpf_object__load(loaded) == 0
    programs = [call("bpf_object__find_program_by_name", loaded, n) for n in (b"enter", b"leave")]
    links = [call("bpf_program__attach", program) for program in programs]
    assert all(links)
    yield
    for link in links:
        libbpf.bpf_link__destroy(link)
    libbpf.bpf_object__close(loaded)


@contextmanager
def caller(file):
    with Command(CALLS).start(file, 101, stdin=subprocess.PIPE, wrap=PINNED) as process:

        def measure():
            print(file=process.stdin, flush=True)
            return [float(ns) for ns in process.stdout.readline().split()]

        measure.pid = process.pid
        yield measure


def call_rows(scratch):
    (scratch / "data").write_bytes(bytes(4096))
    (scratch / "image").write_bytes(bytes(1 << 20))
    device = run("losetup", "--find", "--show", scratch / "image").strip()
    with (
        caller(scratch / "data") as traced,
        caller(scratch / "data") as other,
        ExitStack() as stack,
    ):
        stack.callback(run, "losetup", "--detach", device)
        tools = {
            "plain": nullcontext,
            "ours": lambda: tracing("--pid", traced.pid),
            "device": lambda: tracing("--device", device),
            "empty": lambda: empty_programs(scratch),
        }
        if find("bpftrace"):
            tools["bpftrace"] = lambda: peer("bpftrace", "-e", HISTOGRAM, traced.pid)
        if find("syscount"):
            tools["syscount"] = lambda: peer("syscount", "-L", "-p", traced.pid, settle=0.7)

        def under(tool):
            time.sleep(0.2)  # for the kernel to let go of the last one
            with tool():
                return [*traced(), other()[0]]

        runs = interleave(
            7, **{name: lambda tool=tool: under(tool) for name, tool in tools.items()}
        )

    def column(name, index):
        return [figures[index] for figures in runs[name]]

    def added(name, index):
        return minus(column(name, index), column("plain", index))

    for name, goal in ("bpftrace", 0.5), ("syscount", None):
        if name in runs:
            yield Row(
                f"added to a traced cached pread (peer: {name})",
                "ns",
                added("ours", 0),
                added(name, 0),
                goal,
            )
    yield Row(
        "added to any other system call (peer: two empty programs)",
        "ns",
        added("ours", 1),
        added("empty", 1),
        1.15,
    )
    yield Row(
        "added to another process's pread (peer: the same)",
        "ns",
        added("ours", 2),
        added("empty", 2),
    )
    yield Row(
        "a system call under --device (peer: untraced)",
        "ns",
        column("device", 1),
        column("plain", 1),
        1.02,
    )


def memory_mb(pid):
    """Its peak, and its size now, each with what the kernel charges for its maps and programs."""
    own_kb = re.findall(r"Vm(?:HWM|RSS):\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    notes = "".join(file.read_text() for file in Path(f"/proc/{pid}/fdinfo").iterdir())
    charged = sum(map(int, re.findall(r"^memlock:\s+(\d+)", notes, re.M)))
    return [(int(kb) * 1024 + charged) / 1e6 for kb in own_kb]


def server_rows():
    with postgres() as server:
        server.start("shared_buffers=16MB", "autovacuum=off", "max_connections=110", wrap=PINNED)
        server.run("pgbench", "--initialize", "--scale=5", "--quiet")
        pid = (server.data / "postmaster.pid").read_text().split()[0]
        attach_ms = []

        def select_us(tool):
            time.sleep(0.2)
            start = time.perf_counter()
            with tool as trace:
                attach_ms.extend([(time.perf_counter() - start) * 1000] if trace else [])
                output = server.run("pgbench", "-nS", "--time=1", wrap=PINNED).stdout
            return 1e6 / float(re.search(r"tps = ([\d.]+)", output)[1])

        times = interleave(
            9, ours=lambda: select_us(tracing("--pid", pid)), plain=lambda: select_us(nullcontext())
        )
        yield Row(
            "pgbench -S on one core, tracepoints (peer: untraced)",
            "us",
            times["ours"],
            times["plain"],
        )
        yield Row("attaching (peer: the limit)", "ms", attach_ms, [300] * len(attach_ms), 1)
        for split in "", "file", "pid":
            options = [f"--group-by={split}"] if split else []
            with tracing("--pid", pid, "--output=/dev/null", *options) as trace:
                server.run("pgbench", "--client=100", "--time=8")
                sizes = memory_mb(trace.process.pid)
            for when, used in zip(("peak memory", "memory once attached"), sizes, strict=True):
                case = f"{when}, 100 processes{split and ', by ' + split} (peer: the budget)"
                yield Row(case, "MB", [used] * 2, [30] * 2, 1)


def pack_server(archive):
    """A cluster, and the files that its server looks for beside itself. Returns the programs."""
    with postgres() as server:
        server.start()
        server.run("pgbench", "--initialize", "--scale=3", "--quiet")
        server.stop()
        share = str(server.bins.parent).replace("/lib/", "/share/")
        programs = [server.bins / "postgres", server.bins / "pgbench"]
        files = [*programs, f"{share}/timezonesets", "/usr/share/zoneinfo/Etc"]
        run("tar", "-cf", archive, *files, "-C", server.folder, "data")
    archive.chmod(0o755)
    return [str(path) for path in (*programs, archive)]


def guest_rows(scratch):
    programs = pack_server(scratch / "server.tar")
    bins = Path(programs[0]).parent
    tools = {
        "plain": "",
        "fentry": "iolat trace --pid $pid",
        "tracepoints": "env IOLAT_TRACE_TRACEPOINTS=1 iolat trace --pid $pid",
    }
    steps = {"server": START_SERVER.format(bins=bins)}
    for name, tool in tools.items():
        steps[name] = IN_THE_GUEST.format(tool=tool or "sh -c 'echo >&2; exec sleep 1h'", bins=bins)
    outputs = boot(scratch / "guest", steps, [str(CALLS), *programs])

    def instructions(name):
        """Virtual time is 4 ns for each."""
        out = outputs[name].out
        calls = re.search(r"^([\d.]+) ([\d.]+)$", out, re.M).groups()
        selects = [1e9 / float(tps) for tps in re.findall(r"tps = ([\d.]+)", out)]
        return [float(ns) / 4 for ns in (*calls, *selects)]

    # For its first 6 s a trace reads its counts ten times a second, and later once.
    cases = [
        "a traced cached pread",
        "getppid",
        "pgbench -S, in the first 6 s",
        "pgbench -S, later",
    ]
    for name, goals in ("fentry", [None, 1.01, 1.03, 1.03]), ("tracepoints", [None] * 4):
        for case, ours, plain, goal in zip(
            cases, instructions(name), instructions("plain"), goals, strict=True
        ):
            case = f"guest, {name}: {case} (peer: untraced)"
            yield Row(case, "instructions", [ours] * 2, [plain] * 2, goal)


def rows(scratch):
    if os.geteuid() == 0:
        yield from call_rows(scratch)
        yield from server_rows()
    yield from guest_rows(scratch)
