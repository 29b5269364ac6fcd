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

    found = series(iolat.json(*ours), io_type=op)
    text = Command(need("fio"))(
        "--name=peer", "--lat_percentiles=1", "--output-format=json", *theirs
    ).stdout
    job = json.loads(text[text.index("{") :])["jobs"][0]
    peer = job["sync" if op == "fsync" else op]["lat_ns"]["percentile"]["50.000000"]
    assert found["min_ns"] >= DELAY_NS and share_over(found, 8_192_000) < 0.5
    assert found["percentiles_ns"]["50"] == pytest.approx(peer, rel=0.03)
