"""Planted faults, through a node exporter into a Prometheus with our rules and our dashboard."""

import errno
import json
import math
import re
import subprocess
from contextlib import ExitStack
from functools import partial

from live import Engine
from monitoring import RULES
from slowfs import mounted
from support import ROOT, wait_until
from tracing import need_tracing, obedient
from units import unit_arguments

DASHBOARD = json.loads((ROOT / "docs/examples/grafana-dashboard.json").read_text())
SLOW = """iolat_latency_seconds_bucket{{source="{0}",le="+Inf",
    io_type=~"fsync|write",layer!="device",measure!="response"}}
    - ignoring (le) iolat_latency_seconds_bucket{{le="0.016777215"}} >= 5"""
UPDATED = 'iolat_updated_timestamp_seconds{source="killed"}'
# An alert, its source, and the raw metric that shows when the fault had reached Prometheus.
FAULTS = [
    ("SlowSyncs", "probe", SLOW.format("probe")),
    ("SlowSyncs", "dsync", SLOW.format("dsync")),
    ("StuckOperation", "stall", 'iolat_oldest_in_flight_seconds{source="stall",layer="call"} > 1'),
    ("Stall", "stall", 'iolat_stalls_total{source="stall",layer="call"} > 0'),
    ("StorageErrors", "stall", 'iolat_errors_total{source="stall",layer="call"} > 0'),
    ("PartialRecording", "partial", 'iolat_coverage_ratio{source="partial"} < 0.9'),
    ("DeadSource", "ended", 'iolat_alive{source="ended"} == 0'),
    ("DeadSource", "killed", f"timestamp({UPDATED}) - {UPDATED} > 12"),
]


def rules_that_note_faults(path):
    """Our rules, after some that leave a sample at each evaluation to which a fault was visible."""
    notes = [
        {"record": f"fault{n}", "expr": f"count({fault[2]})"} for n, fault in enumerate(FAULTS)
    ]
    added = "".join(f"      - {json.dumps(note)}\n" for note in notes)
    path.write_text(RULES.read_text().replace("    rules:\n", f"    rules:\n{added}"))
    return path


def times_of(server, selector):
    return [time for each in server.query(f"{selector}[1h]") for time, _ in each["values"]]


def has_numbers(server, expression):
    return any(math.isfinite(float(each["value"][1])) for each in server.query(expression))


def test_each_fault_fires_at_once_a_sound_disk_never_and_each_panel_has_data(
    iolat, slowfs, monitoring, tmp_path, tmp_path_factory
):
    need_tracing()
    folder = tmp_path / "textfiles"
    folder.mkdir()
    server = monitoring([folder], [rules_that_note_faults(tmp_path / "rules.yml")])

    def has_fired(alert, source):
        return times_of(
            server, f'ALERTS{{alertname="{alert}",source="{source}",alertstate="firing"}}'
        )

    with ExitStack() as cleanup:

        def start(source, command, *arguments):
            output = [f"--label=source={source}", f"--output={folder}/{source}.prom"]
            quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": None}
            process = cleanup.enter_context(iolat.start(command, *output, *arguments, **quiet))
            cleanup.callback(process.terminate)
            wait_until((folder / f"{source}.prom").exists)
            return process

        sound = cleanup.enter_context(Engine(tmp_path / "sound"))
        start("sound", "report", sound.path, "--interval=5s")
        start("killed", "report", sound.path, "--interval=1s").kill()
        with Engine(tmp_path / "ended") as ended:
            start("ended", "report", ended.path, "--interval=1s")
        unseen = "env -i dd if=/dev/zero of=$0 bs=1 count=5000; exec cat"
        start("partial", "record", "sh", "-c", unseen, tmp_path / "unseen")

        other = cleanup.enter_context(mounted(tmp_path_factory.mktemp("other")))
        log, data = slowfs.file("log"), other.file("data")
        slowfs.delay("fsync", ms=30)
        probe = unit_arguments("probe", slowfs.path, "")
        start("probe", *probe[: probe.index("--label")], "--size=1M", "--rate=20")
        writer, victim = (cleanup.enter_context(obedient()) for _ in range(2))
        start("dsync", "trace", "--pid", writer.pid)
        writer(f"f = os.open('{log}', os.O_WRONLY | os.O_DSYNC)")
        writer("for _ in range(10): os.write(f, b'x')")

        # Each of these is the first operation of its series.
        start("stall", "trace", "--pid", victim.pid)
        victim(f"import contextlib; f = os.open('{data}', os.O_RDWR)")
        other.fail("read", errno.EIO)
        victim("with contextlib.suppress(OSError): os.read(f, 1)")
        other.stall("fsync")
        cleanup.callback(other.release)
        victim.begin("os.fsync(f)")
        wait_until(lambda: has_fired("StuckOperation", "stall"), timeout=90)
        other.release()

        def all_have_fired():
            sound("record", "-", "wal", "normal", "fsync", 2_000_000, 10)
            return all(has_fired(alert, source) for alert, source, _ in FAULTS)

        wait_until(all_have_fired, timeout=90)
        for number, (alert, source, _) in enumerate(FAULTS):
            fired = has_fired(alert, source)[0]
            assert sum(time <= fired for time in times_of(server, f"fault{number}")) <= 2, alert
        for target in (target for panel in DASHBOARD["panels"] for target in panel["targets"]):
            expression = re.sub(r"\$\w+", ".*", target["expr"].replace("$__rate_interval", "5m"))
            wait_until(partial(has_numbers, server, expression))
        wait_until(lambda: server.value('iolat:commits:increase5m{source="sound",le="+Inf"}'))
        assert not times_of(server, 'ALERTS{source="sound"}')
        assert server.value("max_over_time(node_textfile_scrape_error[1h])") == 0
