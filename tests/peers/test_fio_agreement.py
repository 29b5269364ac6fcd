"""On a disk whose delay is known, iolat and fio find the same median."""

import json

import pytest
from support import Command, both_engines, need, series, share_over

DELAY_NS = 5 * 10**6


@both_engines
@pytest.mark.parametrize("op", ["read", "write", "fsync"])
def test_the_delay_lands_in_its_range_within_3_percent_of_fio(iolat, slowfs, engine, op):
    data = slowfs.file()
    slowfs.delay(op, DELAY_NS / 1e6)
    command = "read" if op == "read" else "write"
    ours = [command, data, "--overwrite", "--count=100", engine[0]]
    theirs = [f"--filename={data}", f"--rw=rand{command}", "--direct=1", "--number_ios=100"]
    if op == "fsync":
        ours.append("--sync=fsync")
        theirs.append("--fsync=1")
    elif "io_uring" in engine[0]:
        theirs.append("--ioengine=io_uring")

    def fios_median():
        options = ["--name=peer", "--lat_percentiles=1", "--output-format=json", *theirs]
        text = Command(need("fio"))(*options).stdout
        job = json.loads(text[text.index("{") :])["jobs"][0]
        return job["sync" if op == "fsync" else op]["lat_ns"]["percentile"]["50.000000"]

    # Other load only adds to a median, so each tool's lowest is the disk's.
    runs, peers = [], []
    for _ in range(5):
        runs.append(series(iolat.json(*ours), io_type=op))
        peers.append(fios_median())
        found = min(runs, key=lambda run: run["percentiles_ns"]["50"])
        if found["percentiles_ns"]["50"] == pytest.approx(min(peers), rel=0.03):
            break
    assert found["min_ns"] >= DELAY_NS and share_over(found, 8_192_000) < 0.5
    assert found["percentiles_ns"]["50"] == pytest.approx(min(peers), rel=0.03)
