"""Runs us and a peer interleaved, and reports ratios with their spread.

A suite is a file bench_NAME.py with a function rows(scratch) that yields Row objects; scratch is an
empty directory on the disk under test. A suite's programs are listed in NAME/meson.build.
"""

import random
import statistics
import subprocess
from dataclasses import dataclass

THIRD = 0.333  # of what clock_gettime and a histogram cost: the goal for a timed event


def interleave(rounds, **contenders):
    """Calls each contender once a round, in random order. Returns a list of figures by name."""
    figures = {name: [] for name in contenders}
    for _ in range(rounds):
        for name in random.sample(list(contenders), len(contenders)):
            figures[name].append(contenders[name]())
    return figures


def peak_mb(*command, statuses=(0,)):
    """The most memory that a command had resident, mapped files included."""
    done = subprocess.run(
        ["time", "--format=%M", *map(str, command)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    assert done.returncode in statuses, done.stderr
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def minus(figures, baseline):
    """What each round added to the same round's baseline."""
    return [figure - base for figure, base in zip(figures, baseline, strict=True)]


@dataclass
class Row:
    """Costs, so lower is better, paired by round. The goal is the highest ratio that meets it."""

    name: str
    unit: str
    ours: list
    peer: list
    goal: float | None = None

    HEADER = (
        "| case | unit | iolat | peer | ratio | middle half | goal |\n"
        "|---|---|--:|--:|--:|---|---|"
    )

    def __str__(self):
        ratios = [ours / peer for ours, peer in zip(self.ours, self.peer, strict=True) if peer]
        low, ratio, high = statistics.quantiles(ratios, n=4, method="inclusive")
        goal = ""
        if self.goal is not None:
            outcome = "met" if ratio <= self.goal else "noise" if low <= self.goal else "MISSED"
            goal = f"{self.goal:g}: {outcome}"
        ours, peer = (figure(statistics.median(side)) for side in (self.ours, self.peer))
        spread = f"{low:.2f} to {high:.2f}"
        return f"| {self.name} | {self.unit} | {ours} | {peer} | {ratio:.2f} | {spread} | {goal} |"


def figure(value):
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
