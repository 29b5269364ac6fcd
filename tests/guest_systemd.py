"""A real systemd in the guest, as the first process of a namespace."""

from support import BUILD

SHIM = BUILD / "tools/preload/libiolat-preload.so"
PROGRAMS = ["systemd", "systemctl", "nsenter", str(SHIM)]

# After it, `$inside COMMAND` runs a command beside systemd, whose root is /new. iolat and its shim
# are in /usr/local/bin, and /var/lib is on a disk.
START = """
mkdir -p /usr/local/bin && cp /usr/bin/iolat /usr/bin/libiolat-preload.so /usr/local/bin
echo ID=test >/etc/os-release
for name in sysinit basic shutdown; do
    printf '[Unit]\\nDefaultDependencies=no\\n' >/etc/systemd/system/$name.target
done
# A unit's own mount namespace needs a root that is a mount with a parent.
mkdir /new && mount -t tmpfs -o mode=755 root /new && cp -a /bin /etc /lib /lib64 /usr /new
mkdir -p /new/dev /new/proc /new/sys /new/run /new/tmp /new/var/tmp /new/var/lib
mkdir -p /var/tmp/lib /dev/shm
mount -o rbind /dev /new/dev && mount -t sysfs sys /new/sys && mount -t tmpfs run /new/run
mount -t cgroup2 cgroup /new/sys/fs/cgroup && mount -o rbind /var/tmp/lib /new/var/lib
container=other unshare -m -p -f sh -c 'cd /new && mount -o move . / &&
    exec chroot . sh -c "mount -t proc proc /proc && exec systemd --unit=basic.target"' &
until [ -S /new/run/systemd/private ]; do sleep 0.1; done
inside="nsenter -t $(pidof systemd) -m -p -r -w"
"""


def with_systemd(files, before, script):
    """A step that writes files, by path, runs `before`, starts systemd, and runs the script."""
    written = "".join(
        f"mkdir -p \"$(dirname '{path}')\"\ncat >'{path}' <<'END'\n{text}\nEND\n"
        for path, text in files.items()
    )
    return f"set -e\n{written}{before}{START}{script}"


def accounts(**ids):
    """The files that name root and these users."""
    ids = {"root": 0, **ids}
    return {
        "/etc/passwd": "\n".join(f"{name}:x:{n}:{n}::/:/bin/sh" for name, n in ids.items()),
        "/etc/group": "\n".join(f"{name}:x:{n}:" for name, n in ids.items()),
    }
