"""The probe, the trace and the exporter, side by side for 20 minutes, or IOLAT_ENDURANCE_S.

One of each runs at a high rate, while the watched server restarts and the output disk fills up.
Another of each runs as its unit has it, for the cost of leaving it on. It needs root.
"""

import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from devices import MKFS, Disks, run_or_skip, sparse_file
from harness import Row
from support import IOLAT, Command, wait_until
from tracing import obedient
from units import Metrics, unit_arguments

SECONDS = int(os.environ.get("IOLAT_ENDURANCE_S", 1200))
LIVES = 20
PROBE_RATE = 2000
# Each burst is 500 cached reads, a write and a sync, and there are 50 a second.
BURSTS = SECONDS * 50 // LIVES
SERVER = """
import os, sys, time
file, began = os.open(sys.argv[1], os.O_RDWR), time.monotonic()
for burst in range(int(sys.argv[2])):
    for _ in range(500):
        os.pread(file, 512, 0)
    os.pwrite(file, b"x" * 512, 0)
    os.fdatasync(file)
    time.sleep(max(0, began + (burst + 1) / 50 - time.monotonic()))
"""


def device_reads(device):
    return int(Path(f"/sys/block/{device.name}/stat").read_text().split()[0])


class Source:
    def __init__(self, cleanup, *arguments):
        output = Path(arguments[arguments.index("--output") + 1])
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = cleanup.enter_context(Command(IOLAT).start(*arguments, **quiet))
        cleanup.callback(self.process.terminate)
        self.output = output
        self.metrics = wait_until(lambda: output.exists() and Metrics.of(output))
        self.memory_mb, self.descriptors, self.cpu_s = [], [], []

    def sample(self):
        folder = Path(f"/proc/{self.process.pid}")
        own_kb = re.search(r"RssAnon:\s*(\d+)", (folder / "status").read_text())[1]
        ticks = (folder / "stat").read_text().rsplit(")", 1)[1].split()[11:13]
        self.memory_mb.append(int(own_kb) * 1024 / 1e6)
        self.descriptors.append(len(os.listdir(folder / "fd")))
        self.cpu_s.append((time.monotonic(), sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")))
        earlier, self.metrics = self.metrics, Metrics.of(self.output)
        assert not self.metrics.fallen_since(earlier)

    def finish(self):
        self.process.terminate()
        self.process.wait()
        return Metrics.of(self.output)

    def cpu_percents(self):
        marks = self.cpu_s[:: len(self.cpu_s) // 10]
        return [100 * (b[1] - a[1]) / (b[0] - a[0]) for a, b in zip(marks, marks[1:], strict=False)]


def fill(folder):
    with suppress(OSError), open(folder / "filler", "wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def drift(name, unit, samples, goal):
    """The last quarter of the run against the second."""
    quarter = len(samples) // 4
    return Row(name, unit, samples[-quarter:], samples[quarter : 2 * quarter], goal)


def exact(name, counted, done):
    assert counted == done, f"{name}: {counted} counted of {done}"
    return Row(name, "operations", [counted] * 2, [done] * 2, 1)


def rows(scratch):
    with ExitStack() as cleanup:
        disks = Disks(scratch, cleanup)
        memory = disks.mount("-t", "tmpfs", "memory")
        small = disks.mount("-t", "tmpfs", "-o", "size=1M", "small")
        # Both are in memory, so that 20 minutes of commits wear nothing. The probe's has no file
        # system, whose own reads would spoil the device's count.
        device, probed = (disks.attach(sparse_file(memory / name, 128)) for name in "ab")
        run_or_skip(*MKFS["ext4"].split(), device)
        served = disks.mount(device)
        (served / "data").write_bytes(bytes(4096))
        registry = memory / "registry"
        supervisor = cleanup.enter_context(obedient())

        def start_server(bursts):
            command = [IOLAT, "record", "--registry", registry, sys.executable, "-c", SERVER]
            command = [str(word) for word in (*command, served / "data", bursts)]
            supervisor(f"import subprocess as s; server = s.Popen({command}, stderr=s.DEVNULL)")

        start_server(0)
        supervisor("assert server.wait() == 0")
        reads_before = device_reads(probed)

        def as_unit(name, instance, output, *options):
            arguments = unit_arguments(name, instance, output)
            # Its control group stands for a unit's processes, which are here our descendants.
            if name == "trace":
                arguments[1:3] = ["--pid", supervisor.pid]
            return Source(cleanup, *arguments, *options)

        often = "--interval=1s"
        busy = {
            "probe": as_unit(
                "probe", probed, small / "p.prom", f"--rate={PROBE_RATE}", "--overwrite", often
            ),
            "trace": as_unit("trace", "server", small / "t.prom", often),
            "exporter": as_unit("export", registry, small / "e.prom", often),
        }
        ping = ["read", scratch, "--size=1M", "--rate=1", "--duration=forever"]
        calm = {
            "the probe's unit": as_unit("probe", scratch, memory / "p.prom"),
            "the trace's unit": as_unit("trace", "server", memory / "t.prom"),
            "the exporter's unit": as_unit("export", registry, memory / "e.prom"),
            "`read --rate 1`": Source(cleanup, *ping, "--output", memory / "read.prom"),
            "`trace --pid`": Source(
                cleanup, "trace", "--pid", supervisor.pid, "--output", memory / "pid.prom"
            ),
        }

        for life in range(LIVES):
            start_server(BURSTS)
            if life % 5 == 2:
                fill(small)
            for _ in range(SECONDS // LIVES):
                time.sleep(1)
                for source in [*busy.values(), *calm.values()]:
                    source.sample()
            supervisor("assert server.wait() == 0")
            (small / "filler").unlink(missing_ok=True)
        wait_until(lambda: Metrics.of(small / "e.prom").values("alive") == [0])

        for name, source in busy.items():
            yield drift(f"{name}: memory, late against early", "MB", source.memory_mb, 1.05)
            yield drift(f"{name}: descriptors, late against early", "open", source.descriptors, 1)
        for name, source in calm.items():
            used = source.cpu_percents()
            yield Row(f"{name}, against 0.5%", "% of a core", used, [0.5] * len(used), 1)
        for name, labels in ("trace", {"layer": "call"}), ("exporter", {}):
            counted = busy[name].finish().count(device=device.name, **labels)
            yield exact(
                f"{name}: counted, against the server's calls", counted, LIVES * BURSTS * 502
            )
        counted = busy["probe"].finish().count(io_type="read", measure="service")
        yield exact(
            "probe: reads, against the device's",
            counted,
            device_reads(probed) - reads_before,
        )
