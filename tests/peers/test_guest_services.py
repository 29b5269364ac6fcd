"""The probe, the trace and the exporter as their units, under a real systemd, beside a server."""

import json
import re

import pytest
from guest import DEVICES, boot
from guest_systemd import PROGRAMS, accounts, with_systemd
from monitoring import RULES
from support import IOLAT, Command, need, run
from units import UNITS, Metrics

pytestmark = pytest.mark.plain_build

FOLDER = "/etc/systemd/system"
# Its slice is two deep, as that of Debian's PostgreSQL is. It commits by O_DSYNC, on request.
SERVER = """
[Service]
User=server
RuntimeDirectory=server
ExecStartPre=mkfifo /run/server/requests
ExecStart=iolat record --registry /run/server/registry -- /bin/sh /usr/local/server
"""
SERVE = """
while read -r count </run/server/requests; do
    /usr/bin/dd if=/dev/zero of=/var/lib/data/log bs=4k count=$count oflag=dsync \\
        conv=nocreat,notrunc
done
"""
DISK = f"""{DEVICES}
disk=$(delayed 160 0 0 0) && mkfs.ext4 -q -b 4096 -E lazy_itable_init=0 $disk
below=$(dmsetup table $disk | cut -d' ' -f4)
mkdir -p /var/tmp/lib/data /var/tmp/lib/prometheus/node-exporter
mount $disk /var/tmp/lib/data && touch /var/tmp/lib/data/log
chown -R server /var/tmp/lib/data && chmod 700 /var/tmp/lib/data
"""
# `scrape` reads as the collector does: as another user, and through the links.
SCRIPT = """
units='iolat-probe@var-lib-data iolat-trace@server@main iolat-export@run-server-registry'
scrape() {
    sleep $2
    $inside /usr/bin/setpriv --reuid 102 --regid 102 --clear-groups \\
        sh -c 'cat /var/lib/prometheus/node-exporter/*.prom' >$1.prom
    date +%s >$1.time
}
commit() { echo $1 >/new/run/server/requests; }
delay() {
    dmsetup reload $disk --table "0 327680 delay $below 0 0 $below 0 $1"
    dmsetup resume --nolockfs $disk
}
trap 'cat /new/run/out' EXIT
$inside systemctl start server@main && sleep 1
$inside systemctl start $units
until [ $(ls /new/run/iolat/*/metrics.prom 2>/dev/null | wc -l) = 3 ]; do
    sleep 1 && $inside systemctl is-active $units >/dev/null
done
for unit in $units; do
    pid=$($inside systemctl show -P MainPID $unit)
    echo $unit $($inside grep -E '^(Uid|CapEff|Seccomp):' /proc/$pid/status)
done
commit 100 && scrape sound 7
commit 20 && sleep 1 && $inside systemctl restart server@main && sleep 1
commit 30 && scrape restarted 7
delay 30 && commit 20 && scrape slow 15 && delay 0
fsfreeze --freeze /var/tmp/lib/data && commit 1 && scrape frozen 12
fsfreeze --unfreeze /var/tmp/lib/data && scrape thawed 7
$inside systemctl stop server@main && scrape stopped 7
$inside systemctl show -p NRestarts $units
$inside systemctl stop $units && scrape ended 0
$inside systemctl show -p Result $units
ls -A /var/tmp/lib/data >left
"""
SCRAPES = ["sound", "restarted", "slow", "frozen", "thawed", "stopped", "ended"]
PROBE, TRACE, EXPORT = "probe:/var/lib/data", "trace:server@main", "registry:/run/server/registry"


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("services")
    files = {f"{FOLDER}/{unit.name}": unit.read_text() for unit in UNITS.glob("*.service")}
    files |= accounts(iolat=100, server=101) | {
        f"{FOLDER}/server@.service": SERVER,
        f"{FOLDER}/service.d/guest.conf": "[Service]\nStandardError=append:/run/out",
        "/usr/local/server": SERVE,
    }
    steps = {"units": with_systemd(files, DISK, SCRIPT)}
    step = boot(folder, steps, [*PROGRAMS, "dd", "setpriv"])["units"]
    assert step.status == 0, step.out
    step.folder = folder
    step.scrapes = {name: Metrics.of(folder / f"{name}.prom") for name in SCRAPES}
    return step


def alerts(guest, scrape):
    """What fires at the first evaluation after a scrape, with the earlier ones before it."""
    names = SCRAPES[: SCRAPES.index(scrape) + 1]
    inputs = []
    for series in {series for name in names for series in guest.scrapes[name].samples}:
        values = []
        for minute, name in enumerate(names):
            value = guest.scrapes[name].samples.get(series)
            if value and "timestamp" in series:
                value += 60 * minute - int((guest.folder / f"{name}.time").read_text())
            values.append("stale" if value is None else f"{value:.6f}")
        inputs.append({"series": series, "values": " ".join(values)})
    check = {"expr": 'ALERTS{alertstate="firing"}', "eval_time": f"{len(names) - 1}m"}
    test = {"interval": "1m", "input_series": inputs, "promql_expr_test": [check]}
    file = guest.folder / "rules.yml"
    file.write_text(json.dumps({"rule_files": [str(RULES)], "tests": [test]}))
    # It expects none, and so lists them all.
    said = Command(need("promtool"))("test", "rules", file, status=None)
    found = set(re.findall(r'alertname="(\w+)".*?source="(.*?)"', said.stdout + said.stderr))
    assert found or said.returncode == 0, said
    return found


def test_each_runs_as_its_own_user_with_few_capabilities_and_ends_cleanly(guest):
    for unit, capabilities in ("probe", [1]), ("trace", [19, 38, 39]), ("export", [2]):
        mask = sum(1 << bit for bit in capabilities)
        assert re.search(
            rf"iolat-{unit}@\S+ Uid:( 100){{4}} CapEff: 0*{mask:x} Seccomp: 2", guest.out
        )
    assert guest.out.count("NRestarts=0") == guest.out.count("Result=success") == 3
    assert (guest.folder / "left").read_text().split() == ["log", "lost+found"]


def test_totals_are_exact_through_a_restart_and_no_counter_falls(guest):
    for source in {"source": TRACE, "layer": "call"}, {"source": EXPORT}:
        counts = [
            each.count(io_type="write", device="dm-0", **source) for each in guest.scrapes.values()
        ]
        assert counts == [100, 150, 170, 170, 171, 171, 171]
    every = list(guest.scrapes.values())
    assert not any(now.fallen_since(before) for before, now in zip(every, every[1:], strict=False))


def test_a_sound_disk_fires_nothing_even_through_a_restart(guest):
    assert guest.scrapes["restarted"].values("alive") == [1, 1, 1]
    assert alerts(guest, "sound") == alerts(guest, "restarted") == set()


def test_every_source_tells_of_slow_commits_and_of_a_freeze(guest):
    for scrape, alert in ("slow", "SlowSyncs"), ("frozen", "StuckOperation"), ("thawed", "Stall"):
        assert {(alert, source) for source in (PROBE, TRACE, EXPORT)} <= alerts(guest, scrape)
    frozen = guest.scrapes["thawed"].values("wait_seconds_total", source=TRACE, cause="frozen")
    assert 11 < sum(frozen) < 14


def test_a_source_is_dead_when_its_server_or_its_unit_has_stopped(guest):
    for scrape, dead in ("stopped", {TRACE, EXPORT}), ("ended", {PROBE, TRACE, EXPORT}):
        assert {source for alert, source in alerts(guest, scrape) if alert == "DeadSource"} == dead


@pytest.mark.parametrize("name", ["probe", "trace", "export"])
def test_systemd_analyze_finds_no_fault_and_little_exposure(name, tmp_path):
    unit = tmp_path / f"iolat-{name}@.service"
    unit.write_text(
        (UNITS / unit.name).read_text().replace("ExecStart=iolat", f"ExecStart={IOLAT}")
    )
    said = Command(need("systemd-analyze"))("verify", "--man=no", unit)
    assert "iolat" not in said.stdout + said.stderr
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)
