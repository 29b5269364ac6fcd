"""The cells of peers/test_matrix.py: what iolat must say of each workload on each file system.

Every file system lies on a device with the delays below. Commands find it mounted on $DIR.
"""

from dataclasses import dataclass, field

READ_MS, WRITE_MS, FLUSH_MS = 4, 10, 20
COUNT = 15

# The kind, and its mount options.
FILE_SYSTEMS = {
    "ext4": ("ext4", "data=ordered"),
    "ext4-journal": ("ext4", "data=journal"),
    "xfs": ("xfs", "rw"),
    "btrfs": ("btrfs", "rw"),
    "btrfs-zstd": ("btrfs", "compress=zstd"),
    "f2fs": ("f2fs", "rw"),
}

# How fio does each of iolat's sync methods.
SYNCS = {
    "fsync": "--fsync=1",
    "fdatasync": "--fdatasync=1",
    "dsync": "--sync=dsync",
    "osync": "--sync=sync",
}

# fio's jobs. Each has a file of its own name.
PEERS = {
    "wal-postgres": "--rw=write --bs=8k --fdatasync=1",
    "wal-etcd": "--rw=write --bs=2300 --fdatasync=1 --fallocate=posix",
}
for cache, direct in {"direct": "--direct=1", "cold": "--invalidate=1"}.items():
    PEERS[f"read-{cache}"] = f"{direct} --rw=randread"
    for method, option in {"none": "", **SYNCS}.items():
        PEERS[f"write-{method}-{cache}"] = f"{direct} --rw=randwrite {option}"


@dataclass
class Delay:
    """The series with these labels has nothing under `least_ms`, and agrees with fio's job."""

    labels: dict
    least_ms: int
    peer: str | None


@dataclass
class Cell:
    """A command, and its one right outcome: these delays, or a refusal in these words."""

    command: str
    status: int = 0
    delays: list = field(default_factory=list)
    words: tuple = ()


def reads(peer, **labels):
    return Delay({"io_type": "read", **labels}, READ_MS, peer)


def commits(peer, **labels):
    return Delay({"io_type": "commit", **labels}, WRITE_MS + FLUSH_MS, peer)


def refused(command, *words):
    return Cell(command, status=2, words=words)


def survey(cache):
    delays = [
        reads(f"read-{cache}", part="pread"),
        commits(f"write-fdatasync-{cache}", part="commit"),
        # One burst, whose queueing no other run repeats.
        reads(None, part="io_uring"),
    ]
    return Cell(f"$DIR --cache {cache}", delays=delays)


def read(cache, engine="sync"):
    return Cell(f"read $DIR --cache {cache} --engine {engine}", delays=[reads(f"read-{cache}")])


def write(method, cache):
    peer = f"write-{method}-{cache}"
    delay = Delay({"io_type": "write"}, WRITE_MS, peer) if method == "none" else commits(peer)
    return Cell(f"write $DIR --sync {method} --cache {cache}", delays=[delay])


def wal(preset):
    return Cell(f"wal $DIR --preset {preset}", status=1, delays=[commits(f"wal-{preset}")])


def cells(file_system):
    """The cells of one file system, by name."""
    direct = {"survey": survey("direct"), "read": read("direct")}
    direct["read-io_uring"] = read("direct", "io_uring")
    direct |= {f"write-{method}": write(method, "direct") for method in ("none", *SYNCS)}
    found = direct | {"read-cold": read("cold")}
    found |= {f"wal-{preset}": wal(preset) for preset in ("postgres", "etcd")}

    if file_system == "ext4-journal":
        for name, cell in direct.items():
            found[name] = refused(cell.command, "direct I/O", "--cache cold")
        found["survey-cold"] = survey("cold")
        found |= {f"write-{method}-cold": write(method, "cold") for method in SYNCS}
    if file_system == "f2fs":
        # Linux 6.1 sends no flush for a file's first direct O_DSYNC write, fio's included.
        found["write-dsync"].delays[0].least_ms = WRITE_MS
    if file_system.startswith("btrfs"):
        found["read-512"] = refused("read $DIR --block-size 512", "alignment of 4096")
    if file_system == "btrfs-zstd":
        found["read-text"] = refused("read $DIR/text", "compressed")
        found["read-text-cold"] = refused("read $DIR/text --cache cold", "compressed")
    return found


def peers(file_system):
    """The names of the fio jobs that its cells need."""
    delays = [delay for cell in cells(file_system).values() for delay in cell.delays]
    return sorted({delay.peer for delay in delays if delay.peer})


def make_files(file_system):
    """A script that makes the files of fio and of the user. etcd's log starts out unwritten."""
    names = " ".join(name for name in peers(file_system) if name != "wal-etcd")
    return f"""head -c 1048576 /dev/urandom | (cd $DIR && tee {names} >/dev/null) &&
    yes compressible | head -c 1048576 >$DIR/text"""


def steps(file_system):
    """Commands by name: each cell, and one run of fio. They save to $RESULT, and print errors."""
    fio = (
        f"fio --directory=$DIR --size=1M --bs=4k --number_ios={COUNT} --refill_buffers --thread"
        " --stonewall --lat_percentiles=1 --percentile_list=10:75 --clocksource=clock_gettime"
        " --output-format=json --output=$RESULT"
    )
    for name in peers(file_system):
        fio += f" --name={name} --filename={name} {PEERS[name]}"
    found = {"fio": fio}
    for name, cell in cells(file_system).items():
        options = f"--size 1M --count {COUNT} --seed 1 -o $RESULT"
        found[name] = f"iolat {cell.command} {options} >/dev/null"
    return found
