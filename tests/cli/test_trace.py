"""iolat trace: who is traced, and what is counted."""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from support import IOLAT, Command, need, series, terminal, wait_until, warning_codes
from support import run as run_program
from tracing import assert_waits_add_up, calls, need_tracing, obedient, trace_of, tracing

ENGINES = {
    "psync": "",
    "sync": "",
    "vsync": "",
    "pvsync2": "",
    "libaio": "--iodepth=8",
    "posixaio": "--iodepth=4",
    "io_uring": "--iodepth=8",
    "io_uring fixed": "--iodepth=8 --registerfiles",
    "io_uring polled": "--iodepth=8 --registerfiles --sqthread_poll",
    "io_uring workers": "--iodepth=4 --force_async=1",
}


@pytest.fixture(autouse=True, scope="module")
def _can_trace():
    need_tracing()


@pytest.fixture
def disk(disks):
    disks.path = disks.ext4()
    disks.name = disks.device.name
    return disks


def loaded():
    return {int(n) for n in re.findall(r"^(\d+):", Command(need("bpftool"))("prog").stdout, re.M)}


@pytest.mark.parametrize("engine", ENGINES)
def test_counts_and_bytes_are_fios_own(iolat, disk, tmp_path, engine):
    (disk.path / "data").write_bytes(os.urandom(4 << 20))
    fio = [need("fio"), "--name=a", f"--filename={disk.path}/data", "--rw=randrw", "--direct=1"]
    fio += ["--fsync=50", "--output-format=json", f"--output={tmp_path}/fio.json"]
    result = trace_of(iolat, *fio, f"--ioengine={engine.split()[0]}", *ENGINES[engine].split())
    (job,) = json.loads((tmp_path / "fio.json").read_text())["jobs"]
    for io_type in "read", "write":
        found = series(result, layer="call", device=disk.name, io_type=io_type)
        assert found["bytes"] == job[io_type]["io_bytes"]
        # vsync joins neighbours into one call.
        assert found["count"] == job[io_type]["total_ios"] or engine == "vsync"
    assert calls(result, device=disk.name)["fsync"] == job["sync"]["lat_ns"]["N"]
    assert result["trace"]["lost"] == 0
    assert_waits_add_up(result)


@pytest.mark.parametrize("engine", ["psync", "libaio", "io_uring"])
def test_the_median_is_fios_on_a_disk_with_a_known_delay(iolat, slowfs, tmp_path, engine):
    fio = [need("fio"), "--name=a", f"--filename={slowfs.file()}", "--rw=randread", "--direct=1"]
    fio += ["--lat_percentiles=1", "--output-format=json", f"--output={tmp_path}/fio.json"]
    slowfs.delay("read", 10)
    result = trace_of(iolat, *fio, "--number_ios=60", f"--ioengine={engine}")
    (job,) = json.loads((tmp_path / "fio.json").read_text())["jobs"]
    median = series(result, device="fuse", io_type="read")["percentiles_ns"]["50"]
    assert median == pytest.approx(job["read"]["lat_ns"]["percentile"]["50.000000"], rel=0.03)


def test_each_kind_of_call_counts_and_pipes_and_sockets_do_not(disk):
    with obedient() as run:
        run(f"os.chdir('{disk.path}'); a = os.open('a', os.O_RDWR | os.O_CREAT)")
        run("import socket; s, t = socket.socketpair(); r, w = os.pipe()")
        with tracing("--pid", run.pid) as trace:
            run("b = os.open('b', os.O_RDWR | os.O_CREAT); os.posix_fallocate(b, 0, 8192)")
            run("os.write(a, bytes(8192)); os.pread(a, 10, 0); os.fdatasync(a)")
            run("os.copy_file_range(a, b, 100, 0); os.sendfile(s.fileno(), a, 0, 20)")
            run("m = mmap.mmap(a, 8192); m[0] = 1; m.flush(); m.close(); os.fsync(b)")
            run("os.fsync(os.open('.', 0)); open('/proc/stat').read()")
            run("os.posix_fadvise(b, 0, 0, os.POSIX_FADV_DONTNEED); mmap.mmap(b, 8192)[0]")
            run("os.write(w, b'x'); os.read(r, 1); os.read(t.fileno(), 9)")
            run(r"exec('try: os.write(os.open(\'a\', 0), b\'x\')\nexcept OSError: pass')")
    expected = {"allocate": 1, "write": 1, "read": 1, "fsync": 4, "copy": 2, "fault": 1}
    assert calls(trace.result) == calls(trace.result, device=disk.name) == expected
    assert series(trace.result, layer="call", io_type="write")["errors_by_errno"] == {"EBADF": 1}


def test_the_device_layer_agrees_with_the_devices_counters(iolat, disks):
    device = disks.loop()

    def counters():
        columns = Path(f"/sys/block/{device.name}/stat").read_text().split()
        return [int(columns[i]) for i in (0, 2, 15)]

    with tracing("--device", device) as trace:
        before = counters()
        iolat("read", device, "--count=500", "--engine=io_uring", "--depth=8")
        iolat("write", device, "--overwrite", "--count=20", "--sync=fsync")
        reads, sectors, flushes = (now - then for now, then in zip(counters(), before, strict=True))
    assert {each["labels"]["layer"] for each in trace.result["series"]} == {"device"}
    assert {each["labels"]["device"] for each in trace.result["series"]} == {device.name}
    found = series(trace.result, io_type="read")
    assert (found["count"], found["bytes"]) == (reads, sectors * 512)
    assert series(trace.result, io_type="read", measure="queued")["count"] == reads
    assert series(trace.result, io_type="flush")["count"] == flushes >= 20


@pytest.mark.parametrize("kind", ["xfs", "btrfs"])
def test_the_device_under_a_file_is_found(iolat, disks, kind):
    folder = disks.filesystem(kind)
    result = trace_of(iolat, "dd", "if=/dev/zero", f"of={folder}/a", "count=9", "conv=fsync")
    assert calls(result, device=disks.device.name) == {"write": 9, "fsync": 1}
    assert series(result, layer="device", device=disks.device.name, io_type="flush")["count"]


def test_threads_and_descendants_are_traced_and_others_are_not(disk):
    write = f"os.write(os.open('{disk.path}/a', os.O_WRONLY | os.O_CREAT), b'x')"
    with obedient() as run, obedient() as stranger:
        run("import threading; r, w = os.pipe()")
        run(f"child = os.fork() or (os.read(r, 1), {write}, os._exit(0))")
        with tracing("--pid", run.pid, "--group-by=pid,device") as trace:
            run("os.write(w, b'x'); os.waitpid(child, 0)")
            run(f"t = threading.Thread(target=lambda: {write}); t.start(); t.join()")
            run(f"os.waitpid(os.fork() or ({write}, os._exit(0)), 0)")
            stranger(write)
    writers = [each for each in trace.result["series"] if each["labels"]["layer"] == "call"]
    assert sorted(each["count"] for each in writers) == [1, 1, 1]
    assert calls(trace.result, pid=str(run.pid)) == {"write": 1}


def test_it_finds_a_process_by_name_and_ends_with_it(iolat, disk, tmp_path):
    program = shutil.copy(need("dd"), tmp_path / f"a-rather-long-name-{os.getpid()}")
    with Command(program).start(f"of={disk.path}/a", stdin=-1) as copier:
        wait_until((disk.path / "a").exists)
        with iolat.start("trace", "--name", program.name, "--group-by=file", "--json") as trace:
            assert "tracing" in trace.stderr.readline()
            copier.communicate("x")
            result = json.loads(trace.communicate(timeout=30)[0])
    assert calls(result, file=f"{disk.path}/a") == {"write": 1}
    assert result["status"] == "complete"


def test_it_works_in_a_pid_namespace_and_on_a_process_in_one(iolat, disk):
    inside = [need("unshare"), "--pid", "--fork", "--mount-proc"]
    write = f"dd if=/dev/zero of={disk.path}/a count=3 status=none"
    script = (
        f"(read go <{disk.path}/go; exec {write}) & {IOLAT} trace --json --pid $! 2>{disk.path}/go"
    )
    os.mkfifo(disk.path / "go")
    result = json.loads(Command("sh")("-c", script, wrap=inside).stdout)
    assert calls(result, device=disk.name) == {"write": 3}
    assert {each["pid"] for each in result["slowest"]} == {2}
    result = trace_of(iolat, *inside, *write.split())
    assert calls(result, device=disk.name) == {"write": 3}
    assert min(each["pid"] for each in result["slowest"]) > 2


def test_a_command_keeps_its_status_and_outlives_a_duration(iolat, tmp_path):
    iolat("trace", "sh", "-c", "exit 7", status=7)
    assert "cannot run" in iolat("trace", tmp_path / "absent", status=127).stderr
    with iolat.start(
        "trace", "--duration=50ms", "sh", "-c", "read a; echo got $a", stdin=-1
    ) as run:
        assert run.wait(30) == 0
        assert "got it" in run.communicate("it\n")[0]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_stays_loaded(iolat, ending):
    before = loaded()
    with obedient() as run, iolat.start("trace", "--pid", run.pid) as trace:
        trace.stderr.readline()
        ours = loaded() - before
        trace.send_signal(ending)
        assert ours and trace.wait(30) == -ending
        wait_until(lambda: not ours & loaded())


def test_a_full_map_is_counted_shown_and_exported(iolat, tmp_path):
    with obedient() as run, tracing("--pid", run.pid, "--group-by=file") as trace:
        run(f"os.chdir('{tmp_path}')")
        run("for i in range(17000): f = os.open(str(i), 65); os.write(f, b'x'); os.close(f)")
    lost = trace.result["trace"]["lost"]
    assert 0 < 17000 - calls(trace.result)["write"] <= lost
    assert "trace-lost-counts" in warning_codes(trace.result)
    saved = json.dumps(trace.result)
    assert "INCOMPLETE" in iolat("report", input=saved).stdout.split("\n\n")[0]
    exported = iolat("report", "-g", "", "--format=prometheus", input=saved).stdout
    assert re.search(rf"^iolat_lost_total.* {lost}$", exported, re.M)


def test_the_report_opens_with_the_answer_and_keeps_layers_apart(iolat, disk, tmp_path):
    write = ["dd", "if=/dev/zero", f"of={disk.path}/\x1b[31m", "count=200", "oflag=dsync"]
    text = iolat("trace", "--output", tmp_path / "a.json", *write).stdout
    assert re.match(rf"dd · .*\n\n- .* time, .* went to write on {disk.name} ", text)
    assert "serve others too" in text and "\x1b" not in text
    assert max(map(len, text.splitlines())) <= 80
    assert iolat("report", tmp_path / "a.json").stdout == text
    summed = iolat.json("report", tmp_path / "a.json", "--group-by=io_type")
    assert series(summed, io_type="write", layer="call")["count"] == 200
    assert_waits_add_up(summed)


def test_top_shows_a_trace(disk, tmp_path):
    with (
        obedient() as run,
        terminal(tmp_path, f"{IOLAT} top -i100ms --pid {run.pid}; echo status $?") as tmux,
    ):
        wait_until(lambda: "q quit" in tmux.screen())
        run(f"[os.write(os.open('{disk.path}/a', 65), b'x') for _ in range(7)]")
        wait_until(lambda: re.search(rf"write.*{disk.name}.* 7\n", tmux.screen()))
        tmux("send-keys", "q")
        wait_until(lambda: "status 0" in tmux.screen())


def test_without_privileges_it_says_so_and_two_capabilities_do(as_nobody, disk):
    nobody, _ = as_nobody
    disk.path.chmod(0o777)
    said = nobody("trace", "true", status=2).stderr
    assert "not permitted" in said and "CAP_BPF" in said
    capable = Command(
        nobody.path, [*nobody.wrap, "--inh-caps=+bpf,+perfmon", "--ambient-caps=+bpf,+perfmon"]
    )
    result = trace_of(capable, "dd", "if=/dev/zero", "of=a", "count=5", "conv=fsync", cwd=disk.path)
    assert calls(result)["write"] == 5
    assert series(result, io_type="fsync")["waits_ns"]["journal"] > 0


def test_without_btf_it_says_so(iolat):
    hide = [
        need("unshare"),
        "-m",
        "sh",
        "-c",
        'mount -t tmpfs none /sys/kernel/btf && exec "$@"',
        "-",
    ]
    assert "CONFIG_DEBUG_INFO_BTF" in iolat("trace", "true", wrap=hide, status=2).stderr


def test_on_an_old_kernel_it_says_so(iolat):
    wrap = [need("setarch"), "--uname-2.6"]
    assert "needs Linux 6.1" in iolat("trace", "true", wrap=wrap, status=2).stderr


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("", "give one thing"),
        ("--device a --pid 1", "give one thing"),
        ("--pid 1x", "not a list"),
        ("--pid 4194305", "no such process"),
        ("--name no-such-name", "no process is named"),
        ("--device /dev/null", "not a block device"),
        ("--cgroup /tmp", "not a control group"),
        ("-g table true", "'table'"),
    ],
)
def test_a_wrong_subject_is_refused(iolat, words, says):
    assert says in iolat("trace", *words.split(), status=2).stderr


def test_a_filter_that_matches_nothing_says_so(iolat):
    assert "No series passes" in iolat("trace", "--filter=device=none", "true").stdout


def test_a_path_under_an_overlay_does_not_pass_for_whole(disk):
    layers = {name: disk.path / name for name in ("lowerdir", "upperdir", "workdir")}
    for folder in layers.values():
        folder.mkdir()
    (layers["lowerdir"] / "a").write_bytes(bytes(4096))
    run_program("sync", layers["lowerdir"] / "a")
    top = disk.mount("-t", "overlay", "-o", ",".join(f"{k}={v}" for k, v in layers.items()), "none")
    with obedient() as run, tracing("--pid", run.pid, "--group-by=file") as trace:
        run(f"a = os.open('{top}/a', 0); os.posix_fadvise(a, 0, 0, os.POSIX_FADV_DONTNEED)")
        run("mmap.mmap(a, 0, prot=mmap.PROT_READ)[0]")
    assert series(trace.result, io_type="fault")["labels"]["file"] in (".../a", f"{top}/a")
