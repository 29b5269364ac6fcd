"""What the tests and the benchmark of production use share: the units, and reading metrics."""

import re
import shlex

from support import BUILD

UNITS = BUILD / "tools/package/systemd"


def unit_arguments(name, instance, output):
    """What a unit passes to iolat, with the metrics going to `output`."""
    text = (UNITS / f"iolat-{name}@.service").read_text().replace("\\\n", "")
    words = shlex.split(re.search(r"^ExecStart=iolat (.*) \$IOLAT_OPTIONS$", text, re.M)[1])
    words[words.index("--output") + 1] = str(output)
    return [re.sub("%[fi]", lambda _: str(instance), word) for word in words]


class Metrics:
    """The samples of one text, by name and labels as they stand there."""

    def __init__(self, text):
        pairs = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
        self.samples = {series: float(value) for series, value in pairs}

    @classmethod
    def of(cls, path):
        return cls(path.read_text() if path.exists() else "")

    def values(self, name, **labels):
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        return [
            value
            for series, value in self.samples.items()
            if series.startswith(f"iolat_{name}{{") and all(each in series for each in wanted)
        ]

    def count(self, **labels):
        return sum(self.values("latency_seconds_count", **labels))

    def fallen_since(self, earlier):
        """The counters that are lower than they were, or gone."""
        return [
            series
            for series, value in earlier.samples.items()
            if re.match(r"\w+_(total|bucket|sum|count)\{", series)
            and self.samples.get(series, -1) < value
        ]
