"""The library in plugins, in signal handlers, and in a container with a boot id of its own."""

import subprocess

import pytest
from live import Engine, program, report
from support import BUILD, ROOT, Command, need, need_root, run

pytestmark = pytest.mark.plain_build

SOURCE = ROOT / "tests/subjects/plugins.c"
LINKING = {
    "static": [BUILD / "lib/libiolat.a"],
    "static-hidden": [BUILD / "lib/libiolat.a", "-Wl,--exclude-libs,ALL"],
    "shared": [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-liolat"],
}


@pytest.mark.parametrize("keys", [0, 40], ids=["few-keys", "many-keys"])
@pytest.mark.parametrize("linking", LINKING)
def test_plugins_share_a_handle_and_unload_under_running_threads(tmp_path, linking, keys):
    build = [need("cc"), "-D_GNU_SOURCE", f"-I{ROOT}/include", SOURCE]
    for name in "first", "second":
        run(*build, "-DPLUGIN", "-shared", "-fPIC", *LINKING[linking], "-o", tmp_path / name)
    run(*build, "-o", tmp_path / "host")
    arguments = [tmp_path / "first", tmp_path / "second", tmp_path / "registry", keys]
    assert Command(tmp_path / "host")(*arguments).stdout == "402 operations, 0 allocations\n"


def test_an_idle_engines_registry_is_not_replaced(tmp_path):
    with Engine(tmp_path / "registry") as engine:
        assert "open for writing" in Command(program("engine"))(engine.path, status=1).stderr
        engine("child", "a", "b", "c", "read", 1000, 1)
        Command(program("engine"))(engine.path, status=1)
    Command(program("engine"))(engine.path)


def test_an_engine_with_a_boot_id_of_its_own_is_live_from_outside(iolat, tmp_path):
    need_root()
    (tmp_path / "id").write_text("00000000-0000-4000-8000-000000000000\n")
    script = f'mount --bind {tmp_path}/id /proc/sys/kernel/random/boot_id && exec "$@"'
    inside = Command(program("engine"), [need("unshare"), "--mount", "sh", "-c", script, "sh"])
    with inside.start(tmp_path / "registry", stdin=subprocess.PIPE) as engine:
        print("begin\t-\t-\t-\tfsync", file=engine.stdin, flush=True)
        assert engine.stdout.readline() and engine.stdout.readline()
        Command(program("engine"))(tmp_path / "registry", status=1)
        assert len(report(iolat, tmp_path / "registry")["unfinished"]) == 1
        engine.kill()
    assert not report(iolat, tmp_path / "registry")["unfinished"]
