"""Runs and reports as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from mediation.comparison.measures import MEASURES, Observation
from mediation.comparison.report import Report

FORMAT_VERSION = 1
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
ABOUT_A_RUN = ("arm", "scenario", "difficulty", "seed", "judge", "failed_calls", "failed_judgments")


def runs_csv(observations: Mapping[int, Observation]) -> str:
    rows = (
        [
            run_id,
            *(getattr(seen, name) for name in ABOUT_A_RUN),
            " ".join(seen.rule_based),
            *(seen.values.get(measure) for measure in MEASURES),
        ]
        for run_id, seen in observations.items()
    )
    return _csv(["run", *ABOUT_A_RUN, "rule_based", *MEASURES], rows)


def report_csv(report: Report) -> str:
    rows = (
        [measure, arm, statistic, baseline, found.n, found.mean, found.low, found.high, report.notice]
        for statistic, baseline, table in [
            ("mean", None, report.means),
            ("paired_difference", report.baseline, report.differences),
        ]
        for measure, arms in table.items()
        for arm, found in arms.items()
    )
    return _csv(
        ["measure", "arm", "statistic", "baseline", "n", "value", "low_95", "high_95", "notice"], rows
    )


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*header, "format_version"])
    writer.writerows([*map(_inert, row), FORMAT_VERSION] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run a text that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
