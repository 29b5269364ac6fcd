"""Fixtures for the tests of `iolat record`."""

import json

import pytest

# In any other locale, programs read locale.alias.
PLAIN_LOCALE = {"LC_ALL": "C"}


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(bytes(4096))
    return path


@pytest.fixture
def record(iolat, tmp_path):
    """Records a command. Returns the result, and the command's output."""

    def run(*command, options=(), env=None, **settings):
        saved = tmp_path / "result.json"
        env = {**PLAIN_LOCALE, **(env or {})}
        done = iolat("record", "--output", saved, *options, "--", *command, env=env, **settings)
        return json.loads(saved.read_text()), done.stdout

    return run
