"""A run in a few lines, for a terminal."""

from mediation.runs.record import Run


def summary(run: Run) -> str:
    interventions = sum(turn.is_mediator for turn in run.conversation)
    lines = [f"{run.scenario.slug}: {len(run.conversation)} turns, {interventions} by the mediator"]
    if run.outcome:
        verdict = {True: "Agreement", False: "No agreement", None: "A vote is missing"}[run.outcome.agreement]
        terms = run.scenario.describe(run.outcome.package) if run.outcome.package else "no package to vote on"
        lines.append(f"{verdict} ({terms})")
    for judgments in run.judgments:
        metrics = run.metrics_by(judgments.judge)
        figures = [f"{n.upper()} {number(getattr(metrics, n))}" for n in ("cc", "tle", "rl", "me", "mi")]
        lines.append(f"Judge {judgments.judge}: {'  '.join(figures)}")
        if judgments.failed:
            lines.append(f"{len(judgments.failed)} of its {len(judgments.all)} judgments failed")
    lines += [
        f"{' and '.join(pair.judges)}: correlation {number(pair.correlation)}, "
        f"of changes {number(pair.change_correlation)}, mean gap {number(pair.mean_absolute_difference)}"
        for pair in run.judge_agreement
    ]
    if run.failures:
        lines.append(f"Calls that failed in the simulation: {len(run.failures)}")
    if run.history_shortened:
        lines.append("The conversation outgrew a model's context, and its oldest turns were left out")
    return "\n".join([*lines, *filter(None, [run.provenance()["notice"]])])


def number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"
