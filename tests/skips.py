"""Says at the end what was skipped and how to run it. In CI, a skip that nothing else makes up for fails."""

import os
import re
from collections import Counter

import pytest

# CI runs every test on SQLite, and those marked `services` on PostgreSQL too.
OTHER_DATABASE = re.compile("SQLite|PostgreSQL")
REMEDIES = {
    "PARLEY_SAMPLES": "Set it to a folder of the public sample files that CONTRIBUTING.md lists.",
    OTHER_DATABASE.pattern: "CONTRIBUTING.md says how to test on the other database.",
}


def reason_of(report):
    return report.longrepr[2].removeprefix("Skipped: ")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        runs_twice = item.get_closest_marker("services") is not None
        if not (runs_twice and OTHER_DATABASE.search(reason_of(report))):
            report.outcome, report.longrepr = "failed", f"CI did not expect this skip: {reason_of(report)}"
    return report


def pytest_terminal_summary(terminalreporter):
    for reason, count in Counter(map(reason_of, terminalreporter.stats.get("skipped", []))).items():
        remedy = next((text for words, text in REMEDIES.items() if re.search(words, reason)), "")
        terminalreporter.write_line(f"Skipped {count}: {reason.rstrip('.')}. {remedy}")
