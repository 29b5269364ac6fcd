"""The release tarball and the git repository install, and work with the sources gone."""

import re
import shutil

import pytest
from support import ROOT, Command, run, series

SOURCES = "CHANGELOG.md README.md docs include lib meson.build meson_options.txt tests tools"


def install(source, prefix, *options):
    """Builds and installs as the README says, and then deletes the sources and the build."""
    run("meson", "setup", source / "build", source, f"--prefix={prefix}", "--libdir=lib", *options)
    run("meson", "install", "-C", source / "build")
    commands = (source / "build/compile_commands.json").read_text()
    shutil.rmtree(source)
    assert " -O2 " in commands


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    path = tmp_path_factory.mktemp("repository")
    run("cp", "-r", *SOURCES.split(), ".gitignore", path, cwd=ROOT)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Import"]):
        run("git", *step, cwd=path)
    return path


@pytest.fixture(scope="module")
def prefix(repository, tmp_path_factory):
    """Installed from the tarball. `meson dist` has itself built it and run its tests."""
    work = tmp_path_factory.mktemp("tarball")
    run("meson", "setup", work / "dist", repository)
    run("meson", "dist", "-C", work / "dist")
    run("tar", "-xf", work / "dist/meson-dist/iolat-0.2.0.tar.xz", cwd=work)
    shutil.rmtree(work / "dist")
    install(work / "iolat-0.2.0", work / "prefix")
    return work / "prefix"


def check_command(prefix, data_file, tmp_path):
    iolat = Command(prefix / "bin/iolat")
    assert series(iolat.json("read", data_file, "--count=7"))["count"] == 7
    saved = tmp_path / "recorded"
    # In any other locale, libc reads its list of locales too.
    dd = ["dd", f"if={data_file}", "of=/dev/null", "count=9"]
    iolat("record", "-o", saved, "--", *dd, env={"LC_ALL": "C"})
    assert series(iolat.json("report", saved), io_type="read")["count"] == 9


def test_the_command_works_from_the_tarball(prefix, data_file, tmp_path):
    check_command(prefix, data_file, tmp_path)
    assert "known delay" in Command(prefix / "bin/iolat-delayed-disk")("--help").stdout


def test_the_command_works_from_a_git_url(repository, data_file, tmp_path):
    run("git", "clone", f"file://{repository}", tmp_path / "clone")
    install(tmp_path / "clone", tmp_path / "a prefix")
    check_command(tmp_path / "a prefix", data_file, tmp_path)


@pytest.mark.parametrize(
    ("compiler", "example", "expected"),
    [
        ("gcc -std=gnu11", "pread.c", "1024 reads"),
        ("gcc -static", "pread.c", "1024 reads"),
        ("clang -std=gnu11", "instr_time.c", "[134217.728,)"),
        ("g++ -std=c++17", "scoped_timer.cpp", "20 sleeps"),
        ("clang++ -std=c++17", "scoped_timer.cpp", "20 sleeps"),
    ],
)
def test_examples_build_through_pkg_config(
    prefix, data_file, tmp_path, compiler, example, expected
):
    env = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig"), "LD_LIBRARY_PATH": str(prefix / "lib")}
    static = ["--static"] if "-static" in compiler else []
    flags = run("pkg-config", *static, "--cflags", "--libs", "iolat", env=env).split()
    source = shutil.copy(ROOT / "docs/examples" / example, tmp_path)
    run(*compiler.split(), "-O2", "-Wall", "-Wextra", "-Werror", source, *flags, cwd=tmp_path)
    assert expected in Command(tmp_path / "a.out")(data_file, env=env).stdout
    assert ("[libiolat.so.1]" in run("readelf", "-d", tmp_path / "a.out")) != bool(static)


@pytest.mark.parametrize("compiler", ["gcc -xc -std=c11", "clang++ -xc++ -std=c++17"])
def test_each_header_stands_alone_under_strict_warnings(prefix, compiler):
    strict = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
    for header in (prefix / "include/iolat").iterdir():
        text = f"#include <iolat/{header.name}>\n"
        run(*compiler.split(), *strict, f"-I{prefix}/include", "-", input=text)


def test_the_twins_work_from_python(prefix):
    env = {"LD_LIBRARY_PATH": str(prefix / "lib")}
    assert "20 sleeps" in run("python3", ROOT / "docs/examples/twins.py", env=env)


def test_a_meson_wrap_builds_the_library_without_the_commands_needs(
    repository, data_file, tmp_path
):
    project = shutil.copytree(ROOT / "docs/examples", tmp_path / "examples") / "subproject"
    (project / "subprojects").mkdir()
    wrap = f"[wrap-git]\nurl = file://{repository}\nrevision = HEAD\n"
    (project / "subprojects/iolat.wrap").write_text(wrap)
    run("meson", "setup", "build", cwd=project, env={"PKG_CONFIG_LIBDIR": "/nonexistent"})
    run("ninja", "-C", project / "build")
    assert "1024 reads" in Command(project / "build/pread")(data_file).stdout


def test_the_library_alone_needs_no_other_package(repository, tmp_path):
    options = ["-Dcommand=disabled", f"--prefix={tmp_path}/prefix", "--libdir=lib"]
    bare = {"PKG_CONFIG_LIBDIR": "/nonexistent", "CMAKE": "false"}
    run("meson", "setup", tmp_path / "build", repository, *options, env=bare)
    run("meson", "install", "-C", tmp_path / "build")
    needed = re.findall(
        r"NEEDED.*\[(.*)\]", run("readelf", "-d", tmp_path / "prefix/lib/libiolat.so")
    )
    assert all(name.startswith(("libc.so", "ld-linux")) for name in needed)
    assert not (tmp_path / "prefix/bin").exists()


def test_exported_symbols_are_pinned(prefix):
    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", prefix / "lib/libiolat.so")
    assert sorted(symbols.split()) == (ROOT / "tests/peers/symbols.txt").read_text().split()


def manual(prefix, *pages):
    env = {"MANPATH": str(prefix / "share/man"), "MANWIDTH": "2000", "LC_ALL": "C"}
    return run("man", *pages, env=env)


@pytest.mark.parametrize(
    "command",
    [
        "",
        "read",
        "write",
        "mix",
        "wal",
        "sweep",
        "clock",
        "bench buckets",
        "bench overhead",
        "record",
        "top",
        "report",
        "compare",
    ],
)
def test_the_man_pages_have_every_option(prefix, command):
    usage = Command(prefix / "bin/iolat")(*command.split(), "--help").stdout
    text = manual(prefix, "1", "-".join(["iolat", *command.split()[:1]]), "iolat")
    assert not {
        name for name in re.findall(r"^  .{3} (--[a-z-]+)", usage, re.M) if name not in text
    }


def test_the_man_pages_have_every_public_function(prefix):
    text = manual(prefix, "3", "iolat", "iolat-registry")
    names = re.findall(
        r"^(iolat_(?!private)\w+)", (ROOT / "tests/peers/symbols.txt").read_text(), re.M
    )
    assert names and not [name for name in names if name not in text]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", {"read", "record", "report"}),
        ("wal --pre", {"--preset"}),
        ("read . --cache ''", {"direct", "warm", "cold"}),
        ("report --format = h", {"hdr", "html"}),
        ("bench o", {"overhead"}),
    ],
)
def test_bash_completes_commands_options_and_choices(prefix, typed, offered):
    script = f"""
        source {prefix}/share/bash-completion/completions/iolat
        COMP_WORDS=({prefix}/bin/iolat {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _iolat "${{COMP_WORDS[0]}}" "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
    """
    assert set(run("bash", "-c", script).split()) == offered
