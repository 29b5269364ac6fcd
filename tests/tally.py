"""Usage: tally.py BROKEN_STEPS FOLDER. Prints the closing line from the JUnit reports there."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case):
    marks = {child.tag for child in case}
    if marks & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in marks else "passed"


def main():
    reports = [ElementTree.parse(path) for path in Path(sys.argv[2]).glob("*.xml")]
    counts = [Counter(map(outcome, report.iter("testcase"))) for report in reports]
    total = sum(counts, Counter())
    # A build, a linter or a crashed runner fails with no test case to show for it.
    total["failed"] += max(0, int(sys.argv[1]) - sum(count["failed"] > 0 for count in counts))
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    sys.exit(total["failed"] > 0)


main()
