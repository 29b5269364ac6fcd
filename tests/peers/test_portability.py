"""Other C libraries and processors: musl, and aarch64 under qemu-user."""

import json
import platform
import re
from pathlib import Path

import pytest
from support import ROOT, Command, need, run, series

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="builds from x86-64")
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")


def describe_packages(folder, **flags_by_name):
    for name, flags in flags_by_name.items():
        text = f"Name: {name}\nDescription: -\nVersion: 9\nLibs: {flags}\n"
        (folder / f"{name}.pc").write_text(text)


def build(work, machine, *options):
    (work / "machine.ini").write_text(machine)
    env = {"PKG_CONFIG_LIBDIR": str(work), "CMAKE": "false"}
    run("meson", "setup", work / "build", ROOT, *options, "-Dwerror=true", env=env)
    return work / "build"


def passed_library_tests(build_dir):
    summary = run("meson", "test", "-C", build_dir, "--suite=library", "--timeout-multiplier=10")
    return sum(map(int, re.findall(r"OK .* (\d+) subtests passed", summary)))


def link_headers(work, *names):
    """Only these, so that none of glibc's own headers can slip in."""
    (work / "include").mkdir()
    for name in names:
        if not (Path("/usr/include") / name).exists():
            pytest.skip(f"{name} is not where Debian has it")
        (work / "include" / Path(name).name).symlink_to(Path("/usr/include") / name)
    return work / "include"


def clang_for_musl():
    """Debian has no musl-clang, so it is told where musl and gcc's start files are."""
    folders = ["/usr/lib/x86_64-linux-musl", Path(run("gcc", "-print-libgcc-file-name")).parent]
    search = [f"-{kind}{folder}" for kind in "BL" for folder in folders]
    headers = ["-nostdlibinc", "-isystem/usr/include/x86_64-linux-musl"]
    return [need("clang"), "--target=x86_64-linux-musl", "-Qunused-arguments", *headers, *search]


@pytest.fixture(scope="module", params=["gcc", "clang"])
def musl_build(tmp_path_factory, request):
    compiler = clang_for_musl() if request.param == "clang" else ["musl-gcc"]
    work = tmp_path_factory.mktemp("musl")
    kernel = ["linux", "asm-generic", "x86_64-linux-gnu/asm"]
    packages = ["jansson.h", "jansson_config.h", "liburing", "liburing.h", "zlib.h", "zconf.h"]
    include = link_headers(work, *kernel, *packages, "cmocka.h")
    # cmocka asks for glibc's loader by name, so the stand-ins go under that name.
    names = work / "ld-linux-x86-64.so.2"
    run("musl-gcc", "-shared", "-fPIC", ROOT / "tests/peers/glibc_names.c", "-o", names)
    describe_packages(
        work,
        jansson=f"{LIBRARIES}/libjansson.a {names}",
        liburing=f"{LIBRARIES}/liburing.a",
        zlib=f"{LIBRARIES}/libz.a {names}",
        cmocka=f"{LIBRARIES}/libcmocka.so",
    )
    (work / "libcmocka.so.0").symlink_to(LIBRARIES / "libcmocka.so.0")
    machine = f"""
[binaries]
c = {compiler}
[built-in options]
c_args = ['-idirafter', '{include}']
c_link_args = ['-Wl,-rpath,{work}', '-Wl,--allow-shlib-undefined']
"""
    return build(work, machine, f"--native-file={work}/machine.ini")


def test_the_library_passes_its_tests_on_musl(musl_build):
    assert passed_library_tests(musl_build) >= 25


def test_the_command_and_its_shim_work_on_musl(musl_build, data_file, tmp_path):
    run("ninja", "-C", musl_build, "tools/iolat/iolat", "tools/preload/libiolat-preload.so")
    iolat = Command(musl_build / "tools/iolat/iolat")
    assert "ld-musl" in run("readelf", "-l", iolat.path)
    assert [s["count"] for s in iolat.json(tmp_path, "--size=1M", "--count=50")["series"]] == [
        50
    ] * 5
    saved = tmp_path / "recorded"
    iolat("record", "-o", saved, "--", iolat.path, "read", data_file, "--count=5000")
    assert 5000 <= series(json.loads(saved.read_text()), io_type="read")["count"] < 5100


def test_the_library_passes_its_tests_on_aarch64_with_cntvct(tmp_path):
    compiler = need("aarch64-linux-gnu-gcc")
    wrapper = [need("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu"]
    libraries = Path(run(ROOT / "tools/dev/foreign", "arm64").strip())
    built = tmp_path / "build"
    options = [f"--cross-file={libraries}/cross.ini", "-Dcommand=disabled", "-Dwerror=true"]
    run("meson", "setup", built, ROOT, *options)
    assert passed_library_tests(built) >= 25

    probe = "#include <iolat/iolat.h>\n#include <stdio.h>\n"
    probe += """int main(void) {
        iolat_clock clock = iolat_clock_init();
        return printf("%s %.0f", iolat_clock_name(clock), iolat_clock_hz(clock)) < 0;
    }"""
    library = built / "lib/libiolat.a"
    run(compiler, f"-I{ROOT}/include", "-xc", "-", "-xnone", library, input=probe, cwd=tmp_path)
    # qemu's counter moves a microsecond at a time, which must not mislead the calibration.
    choices = {run(*wrapper, tmp_path / "a.out") for _ in range(30)}
    assert len(choices) == 1 and choices.pop().startswith("cntvct ")
