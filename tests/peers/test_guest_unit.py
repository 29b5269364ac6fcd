"""docs/record.md's drop-in for a systemd unit, on Debian's hardened unit for Redis."""

import json
import re
from pathlib import Path

import pytest
from guest import boot
from guest_systemd import PROGRAMS, accounts, with_systemd
from live import count
from support import ROOT, warning_codes

pytestmark = pytest.mark.plain_build

UNIT = Path("/lib/systemd/system/redis-server.service")
CONFIGURATION = """
port 0
unixsocket /run/redis/socket
dir /var/lib/redis
appendonly yes
appendfsync always"""
SCRIPT = """
mkdir -p /new/var/log/redis /new/var/lib/redis && chown redis /new/var/lib/redis
$inside systemctl start redis-server || {{
    $inside systemctl status redis-server || true
    cat /new/run/out
    exit 1
}}
$inside redis-cli -s /run/redis/socket -r 50 incr x
sleep 5
$inside iolat report {registry} --json >running.json
$inside systemctl stop redis-server
$inside systemctl show -p Result redis-server
$inside iolat report {registry} --json >$RESULT
"""


def test_a_hardened_unit_is_recorded_whole_and_stops_cleanly(tmp_path):
    if not UNIT.exists():
        pytest.skip("Debian's redis-server is not installed")
    drop_in = re.search(r"```ini\n(.*?)```", (ROOT / "docs/record.md").read_text(), re.S)[1]
    registry = re.search(r"--registry (\S+)", drop_in)[1]
    folder = "/etc/systemd/system/redis-server.service"
    files = accounts(redis=100) | {
        "/etc/redis/redis.conf": CONFIGURATION,
        folder: UNIT.read_text(),
        f"{folder}.d/iolat.conf": drop_in,
        f"{folder}.d/guest.conf": "[Service]\nStandardOutput=append:/run/out\nExecPaths=/lib64",
    }
    script = with_systemd(files, "", SCRIPT.format(registry=registry))
    programs = [*PROGRAMS, "redis-server", "redis-cli"]
    step = boot(tmp_path, {"unit": script}, programs)["unit"]
    stopped = step.result()
    running = json.loads((tmp_path / "running.json").read_text())
    assert count(running, io_type="fsync") >= 50
    assert running["coverage"] == {"read": 1, "write": 1}
    assert (running["registry"]["live"], stopped["registry"]["live"]) == (True, False)
    assert not warning_codes(stopped)
    assert "Result=success" in step.out
