"""Fixtures for the tests of the built command. IOLAT_BUILD names the build directory."""

import subprocess

import pytest
from support import BUILD, IOLAT, Command

pytest_plugins = ["devices", "monitoring", "recording", "slowfs", "pages"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name.startswith("test_guest_") or "[guest-" in item.name:
            item.add_marker("in_guest")


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture(scope="session")
def iolat():
    return Command(IOLAT)


@pytest.fixture(scope="session")
def data_file(tmp_path_factory):
    """8 MiB of random data on the disk, for tests that only read."""
    path = tmp_path_factory.mktemp("data") / "data"
    dd = ["dd", "if=/dev/urandom", f"of={path}", "bs=1M", "count=8", "conv=fsync", "status=none"]
    subprocess.run(dd, check=True)
    return path
