"""Runs and reports as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple

from mediation.comparison.measures import MEASURES, Observation
from mediation.comparison.report import Report
from parley.analysis.spreadsheets import as_text

FORMAT_VERSION = 1
FILTERS = ("judge", "scenario", "difficulty")
ABOUT_A_RUN = (
    "arm",
    "scenario",
    "difficulty",
    "seed",
    "judge",
    "failed_calls",
    "failed_judgments",
    "history_shortened",
)


def runs_csv(observations: Mapping[int, Observation], filters: Mapping[str, str]) -> str:
    rows = (
        [
            run_id,
            *(getattr(seen, name) for name in ABOUT_A_RUN),
            " ".join(seen.rule_based),
            *(seen.values.get(measure) for measure in MEASURES),
        ]
        for run_id, seen in observations.items()
    )
    return _csv(["run", *ABOUT_A_RUN, "rule_based", *MEASURES], rows, filters)


def report_csv(report: Report) -> str:
    rows = (
        (
            measure,
            arm,
            statistic,
            baseline,
            *astuple(found),
            report.notice,
            *report.failures[arm],
            report.left_out,
        )
        for statistic, baseline, table in [
            ("mean", None, report.means),
            ("paired_difference", report.baseline, report.differences),
        ]
        for measure, arms in table.items()
        for arm, found in arms.items()
    )
    header = ["measure", "arm", "statistic", "baseline", "n", "value", "low_95", "high_95", "notice"]
    return _csv([*header, "failed_calls", "failed_judgments", "runs_left_out"], rows, report.filters)


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]], filters: Mapping[str, str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*header, *(f"{name}_filter" for name in FILTERS), "format_version"])
    for row in rows:
        cells = [*row, *map(filters.get, FILTERS), FORMAT_VERSION]
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue()
