"""What the tests and the benchmarks share: paths, running the command, and reasons to skip."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("IOLAT_BUILD", ROOT / "build")).resolve()
IOLAT = BUILD / "tools/iolat/iolat"
POSTGRES_BINS = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)

# The first option alone gives a depth of 1.
both_engines = pytest.mark.parametrize(
    "engine", [["--engine=sync"], ["--engine=io_uring", "--depth=4"]], ids=["sync", "io_uring"]
)


class Command:
    """A program, run in a UTF-8 locale. `wrap` is a command to run it under."""

    def __init__(self, path, wrap=()):
        self.path = path
        self.wrap = wrap

    def start(self, *args, env=None, wrap=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(
            [str(word) for word in (*wrap, *self.wrap, self.path, *args)],
            env={**os.environ, "LC_ALL": "C.UTF-8", **(env or {})},
            encoding="utf-8",
            errors="surrogateescape",
            **options,
        )

    def __call__(self, *args, status=0, input=None, timeout=120, **options):
        """Runs to the end, and checks the exit status unless `status` is None."""
        with self.start(*args, stdin=subprocess.PIPE, **options) as process:
            try:
                out, err = process.communicate(input, timeout)
            finally:
                process.kill()
        assert status in (None, process.returncode), f"status {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)


def find(name):
    """A program on PATH or in Debian's PostgreSQL folders, or None."""
    folders = [os.environ["PATH"], "/usr/sbin", "/sbin", *map(str, POSTGRES_BINS)]
    return shutil.which(name, path=os.pathsep.join(folders))


def need(name):
    """The path of a program; skips the test without it."""
    return find(name) or pytest.skip(f"{name} is not installed")


def run(name, *args, **options):
    """What an installed program prints. It must succeed."""
    return Command(need(name))(*args, timeout=1200, **options).stdout


def build_with_library(source, output, *flags):
    """Compiles a C or C++ program against the shared library in the build."""
    compiler = [need("c++"), "-std=c++17"] if source.suffix == ".cpp" else [need("cc")]
    library = [f"-I{ROOT}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-liolat"]
    subprocess.run(
        [*compiler, "-Wall", "-Werror", source, *flags, *library, "-o", output], check=True
    )
    return output


def need_root():
    if os.geteuid() != 0:
        pytest.skip("needs root")


def with_clock_sources(folder, current, available):
    """A command to run another under, so that sysfs seems to name these. The kernel's stays."""
    need_root()
    folder = folder / "clocksource"
    folder.mkdir(exist_ok=True)
    (folder / "current_clocksource").write_text(f"{current}\n")
    (folder / "available_clocksource").write_text(f"{available} \n")
    script = 'mount --bind "$0" /sys/devices/system/clocksource/clocksource0 && exec "$@"'
    return [need("unshare"), "--mount", "sh", "-c", script, folder]


def series(result, **labels):
    """The first series with these labels."""
    return next(s for s in result["series"] if labels.items() <= s["labels"].items())


def share_over(found, ns):
    """The share of a series' operations in buckets from ns up."""
    return sum(count for low, _, count in found["buckets"] if low >= ns) / found["count"]


def traced(folder, *args):
    """The system calls that the command makes, as strace shows them."""
    log = folder / "strace"
    Command(IOLAT)(*args, wrap=[need("strace"), "-f", "-s0", "-z", "-o", log], status=None)
    return log.read_text()


def has_ended(saved):
    """Whether a run's --output holds its final result."""
    return saved.exists() and json.loads(saved.read_text())["status"] != "running"


def warning_codes(result):
    return {warning["code"] for warning in result["warnings"]}


def wait_until(condition, timeout=30):
    """Polls until the condition returns something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out waiting"
        time.sleep(0.02)
    return value


class Tmux:
    def __init__(self, socket):
        self.command = Command(need("tmux"))
        self.socket = socket

    def __call__(self, *args):
        return self.command("-u", "-S", self.socket, *args).stdout

    def screen(self):
        return self("capture-pane", "-p")


@contextmanager
def terminal(folder, shell_command):
    """Runs a shell command in an 80 by 24 tmux of its own, which stays open after it."""
    tmux = Tmux(folder / "tmux")
    tmux("-f/dev/null", "new-session", "-d", "-x80", "-y24", f"{shell_command}; sleep 600")
    try:
        yield tmux
    finally:
        # A hang-up can catch LeakSanitizer's check at exit, and leave it spinning for good.
        os.killpg(int(tmux("display-message", "-p", "#{pane_pid}")), signal.SIGKILL)
        tmux.command("-S", tmux.socket, "kill-server", status=None)
