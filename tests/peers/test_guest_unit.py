"""docs/record.md's drop-in for a systemd unit, on Debian's hardened unit for Redis."""

import json
import re
from pathlib import Path

import pytest
from guest import boot
from live import count
from support import BUILD, ROOT, warning_codes

pytestmark = pytest.mark.plain_build

UNIT = Path("/lib/systemd/system/redis-server.service")
SHIM = BUILD / "tools/preload/libiolat-preload.so"
SCRIPT = """
set -e
mkdir -p /usr/local/bin /usr/local/preload /run /sys/fs/cgroup /dev/shm /var/log/redis /etc/redis \\
    /var/lib/redis /etc/systemd/system/redis-server.service.d
cp /usr/bin/iolat /usr/local/bin && cp /usr/bin/libiolat-preload.so /usr/local/preload
printf 'root:x:0:0::/:/bin/sh\\nredis:x:100:100::/:/bin/sh\\n' >/etc/passwd
printf 'root:x:0:\\nredis:x:100:\\n' >/etc/group
echo ID=test >/etc/os-release
mkdir /var/tmp/data && chown redis /var/tmp/data
printf 'port 0\\nunixsocket /run/redis/socket\\ndir /var/lib/redis\\n' >/etc/redis/redis.conf
printf 'appendonly yes\\nappendfsync always\\n' >>/etc/redis/redis.conf
cd /etc/systemd/system
cat >redis-server.service <<'END'
{unit}
END
cat >redis-server.service.d/iolat.conf <<'END'
{drop_in}
END
printf '[Service]\\nStandardOutput=append:/run/out\\nExecPaths=/lib64\\n' \\
    >redis-server.service.d/guest.conf
for name in sysinit basic shutdown; do
    printf '[Unit]\\nDefaultDependencies=no\\n' >$name.target
done
cd -
# A unit's own mount namespace needs a root that is a mount with a parent.
mkdir /new && mount -t tmpfs -o mode=755 root /new && cp -a /bin /etc /lib /lib64 /usr /new
mkdir -p /new/dev /new/proc /new/sys /new/run /new/tmp /new/var/tmp
mkdir -p /new/var/lib/redis /new/var/log/redis
mount -o rbind /dev /new/dev && mount -t sysfs sys /new/sys && mount -t tmpfs run /new/run
mount -t cgroup2 cgroup /new/sys/fs/cgroup && mount -o bind /var/tmp/data /new/var/lib/redis
container=other unshare -m -p -f sh -c 'cd /new && mount -o move . / &&
    exec chroot . sh -c "mount -t proc proc /proc && exec systemd --unit=basic.target"' &
until [ -S /new/run/systemd/private ]; do sleep 0.1; done
inside="nsenter -t $(pidof systemd) -m -p -r -w"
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
    script = SCRIPT.format(unit=UNIT.read_text(), drop_in=drop_in, registry=registry)
    programs = ["systemd", "systemctl", "redis-server", "redis-cli", "nsenter", str(SHIM)]
    step = boot(tmp_path, {"unit": script}, programs)["unit"]
    stopped = step.result()
    running = json.loads((tmp_path / "running.json").read_text())
    assert count(running, io_type="fsync") >= 50
    assert running["coverage"] == {"read": 1, "write": 1}
    assert (running["registry"]["live"], stopped["registry"]["live"]) == (True, False)
    assert not warning_codes(stopped)
    assert "Result=success" in step.out
