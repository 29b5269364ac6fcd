"""What tools/dev/package builds: the static tarballs, and the Debian packages."""

import json
import os
import platform
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from live import count
from support import BUILD, ROOT, Command, need, need_root, run, series
from tracing import calls, need_tracing

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="builds from x86-64")
SHIM = "libiolat-preload.so"
EMULATORS = {"x86_64": [], "aarch64": ["qemu-aarch64"]}
both = pytest.mark.parametrize("arch", EMULATORS)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """IOLAT_PACKAGES names a folder in which they are built already."""
    if folder := os.environ.get("IOLAT_PACKAGES"):
        return Path(folder)
    need("micromamba")
    folder = tmp_path_factory.mktemp("packages")
    run(ROOT / "tools/dev/package", folder)
    return folder


def unpack(packages, arch, folder):
    (tarball,) = packages.glob(f"iolat-*-linux-{arch}.tar.gz")
    run("tar", "-xf", tarball, "-C", folder, "--strip-components=1")
    return Command(folder / "iolat", [*map(need, EMULATORS[arch])])


def in_root(root):
    """A wrapper that gives a root only the kernel's own file systems."""
    need_root()
    script = """cd "$0" && mkdir -p proc sys && mount -t proc proc proc && mount --rbind /sys sys &&
        exec chroot . "$@" """
    return [need("unshare"), "--mount", "sh", "-c", script, root]


def check_every_command(iolat, folder):
    """All but record and trace, which need more than the command."""
    small = ["--size=1M", "--count=50", "--cache=warm"]
    for command in "read", "write", "mix":
        assert (
            count(iolat.json(command, folder, *small, "--output", f"{folder}/{command}.json")) == 50
        )
    saved = f"{folder}/read.json"
    assert count(iolat.json("report", saved, f"{folder}/write.json")) == 100
    assert "<html" in iolat("report", saved, "--format=html").stdout
    assert "#[Histogram" in iolat("report", saved, "--format=hdr").stdout
    assert "read" in iolat("compare", saved, saved, status=None).stdout
    assert "ended" in iolat("top", saved, status=None).stderr
    assert series(iolat.json(folder, "--size=1M", "--count=20"))["count"] == 20
    assert iolat.json("wal", folder, "--size=1M", "--count=20", status=None)["verdict"]
    assert iolat.json("sweep", folder, "--over=jobs=1,2", "--size=1M", "--duration=50ms")["series"]
    assert iolat.json("clock", "--duration=50ms", status=None)["clock"]
    assert iolat.json("bench", "overhead", "--duration=100ms")["bench"]


@both
def test_the_command_is_one_static_file_under_3_mb(packages, tmp_path, arch):
    iolat = unpack(packages, arch, tmp_path)
    assert iolat.path.stat().st_size < 3_000_000
    assert not re.search("INTERP|NEEDED", run("readelf", "-ld", iolat.path))
    assert len(list(tmp_path.glob("systemd/system/iolat-*@.service"))) == 3


@pytest.fixture
def alone(packages, tmp_path):
    """The command in a root that has no other file."""
    (tmp_path / "root").mkdir()
    shutil.copy(unpack(packages, "x86_64", tmp_path).path, tmp_path / "root")
    return Command("/iolat", in_root(tmp_path / "root"))


def test_every_command_runs_on_an_empty_root(alone):
    check_every_command(alone, "/")


def test_it_traces_on_an_empty_root(alone):
    need_tracing()
    write = ["/iolat", "write", "/", "--size=1M", "--count=30", "--sync=fdatasync"]
    alone("trace", "--output=/trace.json", "--", *write)
    assert 30 <= calls(alone.json("report", "/trace.json"))["fsync"] <= 33


def test_every_command_runs_on_aarch64(packages, tmp_path):
    iolat = unpack(packages, "aarch64", tmp_path)
    # qemu-user 7.2 drops the alignment from statx's answer, and so ext4 seems to lack direct I/O.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        check_every_command(iolat, folder)
    assert "x86-64" in iolat("trace", "true", status=2).stderr


@both
@pytest.mark.parametrize("glibc", ["2.28", "the machine's"])
def test_the_shim_beside_it_records_on_old_and_new_glibc(packages, tmp_path, arch, glibc):
    iolat = unpack(packages, arch, tmp_path)
    flags, emulator = [], [*iolat.wrap, "-L", "/usr/aarch64-linux-gnu"] if iolat.wrap else []
    if glibc == "2.28":
        old = Path(run(ROOT / "tools/dev/foreign", "glibc", arch).strip())
        loader = (
            f"-Wl,--dynamic-linker={old}/lib64/ld-2.28.so,--disable-new-dtags,-rpath={old}/lib64"
        )
        flags = [f"--sysroot={old}", f"-B{old}/usr/lib64", f"-L{old}/usr/lib64", loader]
    source = ROOT / "tests/peers/on_old_glibc.c"
    run(f"{arch}-linux-gnu-gcc", "-D_GNU_SOURCE", source, *flags, "-pthread", "-ldl", cwd=tmp_path)
    file, saved = tmp_path / "file", tmp_path / "saved.json"
    done = iolat("record", "-o", saved, "-g", "file", "--", *emulator, tmp_path / "a.out", file)
    assert (done.stdout == "2.28\n") == (glibc == "2.28")
    result = json.loads(saved.read_text())
    found = [count(result, file=str(file), io_type=each) for each in ("read", "write", "fsync")]
    assert found == [100, 21, 20]


def test_the_shim_wraps_all_that_the_ordinary_one_does(packages, tmp_path):
    unpack(packages, "x86_64", tmp_path)
    listing = ["nm", "-D", "--defined-only", "--format=just-symbols"]
    assert run(*listing, tmp_path / SHIM) == run(*listing, BUILD / "tools/preload" / SHIM)


def test_a_program_on_musl_runs_with_the_shim(packages, tmp_path):
    run("musl-gcc", "-xc", "-", input="int main(void) { return 7; }", cwd=tmp_path)
    unpack(packages, "x86_64", tmp_path)("record", tmp_path / "a.out", status=7)


def test_lintian_misses_only_the_licence(packages):
    said = Command(need("lintian"))(*packages.glob("*.deb"), status=None).stdout
    names = ["iolat", "libiolat-dev", "libiolat1"]
    assert sorted(said.splitlines()) == [f"E: {name}: no-copyright-file" for name in names]


def files_in(root):
    return {path for path in run("find", root, "-printf", "%P\n").splitlines() if "iolat" in path}


def test_the_debs_install_run_and_purge_in_a_minimal_root(packages, tmp_path):
    root = tmp_path / "root"
    inside = Command("env", in_root(root))
    sources = [Path("/etc/apt/sources.list.d/debian.sources"), Path("/etc/apt/sources.list")]
    needs = run("dpkg-deb", "--field", next(packages.glob("iolat_*.deb")), "Depends")
    include = "--include=" + re.sub(r"\(.*?\)|\s", "", needs)
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    source = next(path for path in sources if path.exists())
    run("mmdebstrap", "--mode=root", "--variant=essential", include, release, root, source)
    debs = [f"/tmp/{Path(shutil.copy(deb, root / 'tmp')).name}" for deb in packages.glob("*.deb")]
    inside("dpkg", "--install", *debs)
    inside("rm", *debs)

    read = ["dd", "if=/usr/bin/iolat", "of=/dev/null", "count=9"]
    said = inside("LC_ALL=C", "iolat", "record", "--json", "--", *read, "status=none").stderr
    assert count(json.loads(said), io_type="read") == 9
    library = [f"-I{root}/usr/include", f"-L{root}/usr/lib/x86_64-linux-gnu", "-liolat"]
    run("cc", ROOT / "docs/examples/pread.c", *library, "-o", root / "tmp/example")
    run("truncate", "--size=8M", root / "tmp/data")
    assert "1024 reads" in inside("/tmp/example", "/tmp/data").stdout
    assert "lib/systemd/system/iolat-probe@.service" in {
        path.removeprefix("usr/") for path in files_in(root)
    }

    inside("dpkg", "--purge", "iolat", "libiolat1", "libiolat-dev")
    assert not files_in(root)
