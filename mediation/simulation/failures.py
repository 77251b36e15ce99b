"""Runs that failed calls have spoiled, and where to take one up again."""

from mediation.runs.record import Failure, Run
from mediation.scenarios.schema import MEDIATOR


def why_failed(run: Run, *, had_outage: bool) -> str:
    """For a run that is over. `had_outage` says whether a party's call got no reply at all."""
    if run.status == "failed":
        return f"No party could speak. {run.failures[-1].reason}"
    if silences := _mediator_failures(run):
        return f"The mediator's calls failed at {len(silences)} turns. {silences[-1].reason}"
    if had_outage and run.outcome and run.outcome.agreement is None:
        return f"A vote is missing. {run.failures[-1].reason}"
    return ""


def rewind(run: Run) -> None:
    """Go back to the first turn that a failing mediator missed, or else to the turn or vote that failed."""
    silences = _mediator_failures(run)
    turn = silences[0].turn if silences else len(run.conversation) + 1
    run.conversation = run.conversation[: turn - 1]
    run.failures = [failure for failure in run.failures if failure.turn < turn]
    run.shortened_turns = [shortened for shortened in run.shortened_turns if shortened < turn]
    run.status, run.outcome = "unfinished", None


def _mediator_failures(run: Run) -> list[Failure]:
    """Empty unless they are most of the turns at which it was asked. A fork asks it nothing."""
    failures = [failure for failure in run.failures if failure.actor == MEDIATOR]
    asked = 1 + sum(not turn.is_mediator for turn in run.conversation[:-1])
    return failures if len(failures) > asked / 2 and not run.configuration.fork else []
