"""Prints the tables of the suites named on the command line, or of all."""

import importlib
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))


def main():
    from harness import Row

    suites = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    if unknown := set(sys.argv[1:]) - set(suites):
        sys.exit(f"no suite {', '.join(unknown)}; there are: {', '.join(suites)}")
    for suite in sys.argv[1:] or suites:
        print(f"\n### {suite}\n\n{Row.HEADER}", flush=True)
        with tempfile.TemporaryDirectory(prefix="iolat-bench-", dir="/var/tmp") as scratch:
            for row in importlib.import_module(f"bench_{suite}").rows(Path(scratch)):
                print(row, flush=True)


main()
