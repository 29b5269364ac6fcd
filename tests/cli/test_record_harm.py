"""`iolat record` changes nothing about its command, and leaves nothing behind."""

import json
import os
import platform
import shutil
import signal
import subprocess
import sys

import pytest
from live import count
from recording import PLAIN_LOCALE
from support import BUILD, IOLAT, Command, need, need_root, terminal, wait_until

SHIM = BUILD / "tools/preload/libiolat-preload.so"


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["sh", "-c", "exit 42"], 42),
        (["sh", "-c", "kill -TERM $$"], -signal.SIGTERM),
        (["sh", "-c", "exit 143"], 143),
        (["no-such-program"], 127),
        (["/dev/null"], 126),
    ],
)
def test_the_exit_status_is_the_commands(iolat, command, status):
    iolat("record", *command, status=status)


def test_standard_streams_are_the_commands(iolat):
    done = iolat("record", "--json", "cat", input="hello")
    assert done.stdout == "hello"
    assert json.loads(done.stderr)["program"] == {"arguments": ["cat"], "status": 0}


def test_arguments_are_saved_only_on_request(iolat, tmp_path):
    saved = tmp_path / "saved.json"
    done = iolat("record", "-o", saved, "true", "--password=hunter2")
    assert "hunter2" not in saved.read_text() + done.stderr
    iolat("record", "--save-arguments", "-o", saved, "true", "--fast")
    assert json.loads(saved.read_text())["program"]["arguments"] == ["true", "--fast"]


@pytest.mark.parametrize(
    "command", [["ls", "/proc/self/fd"], ["grep", "^Sig[BIC]\\|^Umask", "/proc/self/status"]]
)
def test_descriptors_and_signal_state_are_as_without_it(iolat, command):
    def unusual_signals():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    plain = Command(command[0])(*command[1:], preexec_fn=unusual_signals)
    assert iolat("record", *command, preexec_fn=unusual_signals).stdout == plain.stdout


def test_closed_standard_streams_stay_closed(iolat):
    wrap = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh"]
    iolat(
        "record",
        "sh",
        "-c",
        "[ ! -e /proc/$$/fd/0 -a ! -e /proc/$$/fd/2 ] && exit 7",
        wrap=wrap,
        status=7,
    )


@pytest.mark.parametrize("streams", [">&- 2>&-", "<&- 2>&-", "2>&-", "2>/dev/full"])
@pytest.mark.parametrize(("command", "status"), [("true", 0), ("no-such-program", 127)])
def test_an_unwritable_standard_error_keeps_the_status(iolat, tmp_path, streams, command, status):
    saved = tmp_path / "saved.json"
    iolat("record", "-o", saved, command, wrap=["sh", "-c", f'"$@" {streams}', "sh"], status=status)
    assert status or json.loads(saved.read_text())["program"]["status"] == 0


def test_a_result_that_could_not_be_saved_is_an_error(iolat, tmp_path):
    (tmp_path / "folder").mkdir()
    iolat("record", "-o", tmp_path / "folder/saved.json", "rmdir", tmp_path / "folder", status=3)


COUNT_SIGNALS = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
print(flush=True)
assert signal.sigtimedwait([signal.SIGTERM], 20)
print("twice" if signal.sigtimedwait([signal.SIGTERM], 0.3) else "once")
"""


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("first", ["", "import os; os.setpgid(0, 0)"], ids=["ours", "own-group"])
def test_a_signal_to_it_or_its_group_reaches_the_command_once(iolat, send, first):
    command = [sys.executable, "-c", first + COUNT_SIGNALS]
    with iolat.start("record", *command, start_new_session=True) as run:
        run.stdout.readline()
        send(run.pid, signal.SIGTERM)
        assert run.communicate(timeout=30)[0] == "once\n"
    assert run.returncode == 0


def test_the_command_has_the_terminal_and_ctrl_c_still_gives_a_report(tmp_path):
    script = 'read word; head -c1 /etc/passwd >/dev/null; echo "got $word"; sleep 600'
    (tmp_path / "script").write_text(script)
    command = f"trap : INT; {IOLAT} record sh {tmp_path}/script; echo status $?"
    with terminal(tmp_path, command) as tmux:
        wait_until(lambda: "iolat top /dev/shm/" in tmux.screen())
        tmux("send-keys", "hello", "Enter")
        wait_until(lambda: "got hello" in tmux.screen())
        tmux("send-keys", "C-c")
        wait_until(lambda: "status 130" in tmux.screen())
        assert "latency" in tmux.screen()


@pytest.mark.plain_build
def test_an_existing_preload_is_kept(iolat):
    script = 'echo "$LD_PRELOAD"; grep -c libm.so /proc/$$/maps'
    done = iolat("record", "sh", "-c", script, env={"LD_PRELOAD": "libm.so.6"})
    preloads, mappings = done.stdout.split()
    assert preloads.startswith("libm.so.6:")
    assert int(mappings) > 0


def build(output, source, *flags, cc="cc"):
    command = [need(cc), "-w", "-xc", "-", "-xnone", *flags, "-o", output]
    subprocess.run(command, input=source.encode(), check=True)
    return output


READ_A_BYTE = """
#include <fcntl.h>
#include <unistd.h>
int main(void) { char c; return pread(open("/etc/passwd", O_RDONLY), &c, 1, 0); }
"""


def test_a_library_that_the_program_links_can_still_wrap_its_calls(iolat, tmp_path):
    library = build(tmp_path / "libwrap.so", "long pread(void) { return 42; }", "-shared")
    iolat("record", build(tmp_path / "main", READ_A_BYTE, library), status=42)


@pytest.mark.parametrize(
    ("cc", "flag", "seen"), [("cc", "-fsanitize=address", 1), ("musl-gcc", "-O", 0)]
)
def test_a_program_that_is_fussy_about_preloads_still_runs(iolat, tmp_path, cc, flag, seen):
    main = build(tmp_path / "main", READ_A_BYTE, flag, cc=cc)
    result = json.loads(iolat("record", "--json", main, status=1).stderr)
    assert count(result) == seen
    assert seen or "another libc" in result["warnings"][0]["message"]


def test_the_shim_exports_only_names_of_libc_to_callers_that_ask_for_no_version():
    def exported(library):
        listing = subprocess.check_output([need("nm"), "-D", "--defined-only", library], text=True)
        return {line.split()[-1] for line in listing.splitlines() if " A " not in line}

    libc = subprocess.check_output([need("cc"), "-print-file-name=libc.so.6"], text=True).strip()
    ours = {name for name in exported(SHIM) if "@" not in name}
    assert {"pread64", "fdatasync"} <= ours <= {name.split("@")[0] for name in exported(libc)}
    assert not [name for name in exported(SHIM) if "@@" in name]


def test_it_works_from_a_prefix_with_a_space_and_removes_its_files(tmp_path):
    installed = json.loads((BUILD / "meson-info/intro-installed.json").read_text())
    root = tmp_path / "my programs"
    for built in IOLAT, next(name for name in installed if SHIM.name in name):
        path = root / installed[str(built)].lstrip("/")
        path.parent.mkdir(parents=True)
        shutil.copy(built, path)
    moved = Command(root / installed[str(IOLAT)].lstrip("/"))
    script = "head -c1 /etc/passwd >/dev/null; echo $LD_PRELOAD $IOLAT_REGISTRY"
    done = moved("record", "--json", "sh", "-c", script, env=PLAIN_LOCALE)
    assert count(json.loads(done.stderr)) == 1
    assert [os.path.exists(path) for path in done.stdout.split()] == [False, False]
    assert os.geteuid() != 0 or not os.stat(os.path.dirname(done.stdout.split()[0])).st_mode & 0o002


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_sigkill_leaves_no_registry_behind(iolat, send):
    command = ["sh", "-c", "echo $IOLAT_REGISTRY; read line"]
    with iolat.start("record", *command, stdin=subprocess.PIPE, start_new_session=True) as run:
        registry = run.stdout.readline().strip()
        assert os.stat(registry).st_mode & 0o777 == 0o600
        send(run.pid, signal.SIGKILL)
    wait_until(lambda: not os.path.exists(registry))


def test_a_file_that_is_no_registry_is_not_replaced(iolat, tmp_path):
    precious = tmp_path / "precious"
    precious.write_text("data")
    done = iolat("record", "--registry", precious, "echo", "ran", status=2)
    assert (precious.read_text(), done.stdout) == ("data", "")


def in_container(*mounts):
    """A command to run another under, with these small file systems in memory."""
    need_root()
    script = "".join(f"mount -t tmpfs -o {mount} && " for mount in mounts) + '"$@" && ls /dev/shm'
    return [need("unshare"), "--mount", "sh", "-c", script, "sh"]


FILL_SHM = "dd if=/dev/zero of=/dev/shm/all bs=1M count=64 status=none && rm /dev/shm/all"


def test_the_command_has_all_of_a_containers_shm(iolat):
    wrap = in_container("size=64m none /dev/shm", "size=1g none /run")
    done = iolat(
        "record", "--json", "runuser", "-u", "nobody", "--", "sh", "-c", FILL_SHM, wrap=wrap
    )
    assert count(json.loads(done.stderr), io_type="write", device="tmpfs") == 64
    assert not done.stdout


def test_so_has_that_of_a_user_who_can_write_to_no_other_memory(as_nobody):
    nobody, folder = as_nobody
    (folder / "bin").mkdir()
    (folder / "preload").mkdir()
    shutil.copy(SHIM, folder / "preload")
    copy = Command(shutil.copy(nobody.path, folder / "bin"), nobody.wrap)
    done = copy(
        "record", "--json", "sh", "-c", FILL_SHM, wrap=in_container("size=64m none /dev/shm")
    )
    result = json.loads(done.stderr)
    assert count(result, io_type="write") == 64
    assert result["coverage"] == {"read": 1, "write": 1}
    assert not done.stdout


def test_no_room_for_a_named_registry_is_an_error_at_the_start(iolat):
    wrap = in_container("size=16m none /dev/shm")
    done = iolat("record", "--registry=/dev/shm/full", "echo", "ran", wrap=wrap, status=2)
    assert not done.stdout
    assert "No space left" in " ".join(done.stderr.split())


LOCK_ALL = """
#include <stdlib.h>
#include <sys/mman.h>
static char data[BYTES];
int main(void) {
    if (mlockall(MCL_CURRENT | MCL_FUTURE)) return 1;
    unsigned char resident = 0;
    mincore((void *)((long)(data + BYTES / 2) & -4096), 1, &resident);
    return resident & 1 && !malloc(16 << 20) ? 0 : 2;
}
"""


@pytest.mark.parametrize(("size", "status"), [("3<<20", 0), ("9<<20", 1)])
def test_mlockall_under_the_usual_limit_does_as_it_does_alone(iolat, tmp_path, size, status):
    main = build(tmp_path / "main", LOCK_ALL, f"-DBYTES=({size})")
    limited = [need("prlimit"), f"--memlock={8 << 20}"]
    if os.geteuid() == 0:
        limited = ["env", need("setpriv"), "--bounding-set=-ipc_lock", *limited]
    Command(limited[0])(*limited[1:], main, status=status)
    iolat("record", *limited, main, status=status)


# As jemalloc on glibc 2.17: it reads /proc as it starts, with its lock held, and dlsym allocates.
ALLOCATOR = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
void *__libc_malloc(size_t size);
static int starting, started;
void *malloc(size_t size) {
    char text[8];
    if (starting) _exit(99);
    if (!started++) {
        starting = 1;
        int fd = syscall(SYS_openat, AT_FDCWD, "/proc/sys/vm/overcommit_memory", O_RDONLY);
        syscall(SYS_read, fd, text, 1);
        syscall(SYS_close, fd);
        fd = open("/etc/passwd", O_RDONLY);
        fcntl(fd, F_SETFD, FD_CLOEXEC);
        read(fd, text, 1);
        close(fd);
        mmap(0, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        starting = 0;
    }
    return __libc_malloc(size);
}
void *dlsym(void *library, const char *name) {
    malloc(1);
    return dlvsym(dlopen("libc.so.6", RTLD_LAZY), name, VERSION);
}
__attribute__((constructor)) static void start(void) { malloc(1); }
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names glibc's version on x86-64")
def test_an_allocator_that_reads_files_as_it_starts_is_not_entered_again(record, tmp_path):
    allocator = build(
        tmp_path / "liballocator.so", ALLOCATOR, '-DVERSION="GLIBC_2.2.5"', "-shared", "-fPIC"
    )
    main = build(tmp_path / "main", READ_A_BYTE, "-Wl,--no-as-needed", allocator)
    assert count(record(main, status=1)[0]) == 2
