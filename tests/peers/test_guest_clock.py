"""With a slow kernel clock source, the library falls back and `iolat clock` fails."""

import pytest
from guest import boot, on_disk
from support import series

pytestmark = pytest.mark.plain_build

SOURCE = "/sys/devices/system/clocksource/clocksource0/current_clocksource"
CLOCK = "iolat clock -d 100ms -o $RESULT"


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    steps = {
        "read": on_disk("iolat read $1 --size 1M --count 50 -o $RESULT", "--delay 20"),
        "hpet": CLOCK,
        "kvm": f"echo kvm-clock >/tmp/as; mount -o bind /tmp/as {SOURCE}; {CLOCK}; umount {SOURCE}",
        "acpi_pm": f"echo acpi_pm >{SOURCE} && {CLOCK}",
    }
    return boot(tmp_path_factory.mktemp("guest"), steps, kernel_arguments=["clocksource=hpet"])


@pytest.mark.parametrize("name", ["hpet", "acpi_pm"])
def test_the_library_falls_back_and_the_verdict_says_what_to_do(guest, name):
    result = guest[name].result(status=1)
    source = result["clock"]["source"]
    assert (source["kernel"], source["chosen"]) == (name, "monotonic")
    assert source["reason"] == "the kernel does not keep time with the TSC"
    assert result["verdict"]["faults"] == ["slow"]
    assert f"keeps time with {name}. To switch, as root: echo tsc >" in result["verdict"]["message"]


def test_latencies_are_still_right_on_the_fallback_clock(guest):
    result = guest["read"].result()
    assert result["environment"]["clock"] == "monotonic"
    assert 20e6 <= series(result)["percentiles_ns"]["50"] <= 25e6


def test_a_tsc_that_is_not_invariant_is_refused_under_kvm_clock(guest):
    source = guest["kvm"].result()["clock"]["source"]
    assert source["chosen"] == "monotonic"
    assert source["reason"] == "the CPU does not promise an invariant TSC"
