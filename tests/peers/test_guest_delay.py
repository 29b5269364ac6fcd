"""On real dm-delay, iolat finds the delay, and agrees with fio and pg_test_fsync."""

import itertools
import re

import pytest
from guest import boot, on_disk
from support import series

pytestmark = pytest.mark.plain_build

DELAYS = "--read-delay 2 --write-delay 10 --flush-delay 20"
TICK_MS = 4  # the guest's kernel rounds each delay up to a tick, and adds up to one more
FIO_ENGINES = {"sync": "psync", "io_uring": "io_uring"}
FIO = (
    "fio --name=peer --directory=$1 --size=4M --bs=4k --direct=1 --runtime=3 --overwrite=1"
    " --lat_percentiles=1 --clocksource=clock_gettime --output-format=json --output=$RESULT"
)
# iolat's command, fio's options, and the delay in ms.
WORKLOADS = {
    "read": ("read", "--rw=randread", 2),
    "write": ("write", "--rw=randwrite", 10),
    "fsync": ("write --sync fdatasync", "--rw=randwrite --fdatasync=1", 20),
}
CASES = list(itertools.product(WORKLOADS, FIO_ENGINES))


def steps():
    for io_type, engine in CASES:
        ours, peers, _ = WORKLOADS[io_type]
        iolat = f"iolat {ours} $1 --engine {engine} --size 4M --count 100 -o $RESULT"
        fio = f"{FIO} {peers} --ioengine={FIO_ENGINES[engine]}"
        yield f"iolat-{io_type}-{engine}", on_disk(iolat, DELAYS)
        yield f"fio-{io_type}-{engine}", on_disk(fio, DELAYS)
    yield "wal", on_disk("iolat wal $1 --compare --duration 2 -o $RESULT")
    yield "pg_test_fsync", on_disk("pg_test_fsync -s 2 -f $1/peer")


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    return boot(tmp_path_factory.mktemp("guest"), dict(steps()), ["fio", "pg_test_fsync"])


def our_series(guest, io_type, engine):
    return series(guest[f"iolat-{io_type}-{engine}"].result(), io_type=io_type)


@pytest.mark.parametrize(("io_type", "engine"), CASES)
def test_the_delay_lands_in_the_right_range(guest, io_type, engine):
    ours = our_series(guest, io_type, engine)
    delay_ms = WORKLOADS[io_type][2]
    assert ours["count"] == 100
    assert ours["min_ns"] >= delay_ms * 1e6
    assert ours["percentiles_ns"]["90"] < (delay_ms + 2 * TICK_MS) * 1e6


@pytest.mark.parametrize(("io_type", "engine"), CASES)
def test_the_median_is_within_3_percent_of_fios(guest, io_type, engine):
    job = guest[f"fio-{io_type}-{engine}"].result()["jobs"][0]
    theirs = job["sync" if io_type == "fsync" else io_type]["lat_ns"]["percentile"]["50.000000"]
    assert our_series(guest, io_type, engine)["percentiles_ns"]["50"] == pytest.approx(theirs, 0.03)


@pytest.mark.parametrize("method", ["fdatasync", "fsync", "open_datasync", "open_sync"])
def test_wal_means_are_within_10_percent_of_pg_test_fsyncs(guest, method):
    ours = series(guest["wal"].result(status=1), io_type="commit", part=method)
    their_us = re.search(rf"^ +{method} .* (\d+) usecs/op", guest["pg_test_fsync"].out, re.M)[1]
    assert ours["sum_ns"] / ours["count"] == pytest.approx(int(their_us) * 1000, 0.1)
