"""The counterfactual of one intervention: the same past, continued with it and without it."""

from mediation.errors import InputError
from mediation.runs.record import Fork, Run


def branch(run: Run, turn: int, *, keeps_intervention: bool, seed: int) -> Run:
    """An unfinished run that shares `run`'s past. Both branches have the same number of party turns left."""
    if run.configuration.source != "simulation":
        raise InputError("Only a simulated run can be forked: nobody can play on a real conversation.")
    interventions = [recorded.number for recorded in run.conversation if recorded.is_mediator]
    if turn not in interventions:
        choices = f"Use one of {', '.join(map(str, interventions))}" if interventions else "It never spoke"
        raise InputError(f"The mediator did not speak at turn {turn}. {choices}.")
    config = run.configuration
    original_seed = config.fork.original_seed if config.fork else config.seed or 0
    removed = 0 if keeps_intervention else 1
    changes = {
        "seed": seed,
        "max_turns": config.max_turns - removed,
        "fork": Fork(turn=turn, keeps_intervention=keeps_intervention, original_seed=original_seed),
    }
    return Run(
        configuration=config.model_copy(update=changes),
        scenario=run.scenario,
        conversation=run.conversation[: turn - removed],
        failures=[failure for failure in run.failures if failure.turn < turn],
        shortened_turns=[shortened for shortened in run.shortened_turns if shortened <= turn - removed],
        judgments=[judgments.until(turn - removed) for judgments in run.judgments],
    )
