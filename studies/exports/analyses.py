"""The models that a study's design calls for, as scripts for R and for Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.template.loader import render_to_string

from studies.design.conditions import crossed
from studies.design.document import Design
from studies.design.plan import counted_rounds
from studies.exports.scales import is_asked_each_round
from studies.exports.selection import Selection
from studies.lobby.factors import GroupFactors
from studies.lobby.options import LOBBY, ROOM
from studies.models import Version
from studies.step_kind import kind_of


@dataclass(frozen=True)
class Analysis:
    """Every name in it is a column's, and so is safe in a script."""

    table: str
    outcome: str
    factors: list[str]
    # Random intercepts. "a:b" has one for each combination.
    clusters: list[str]
    # A script leaves out one that the factors already account for.
    covariates: tuple[str, ...] = ()
    # For what two or more people share, the column that tells one case from another.
    once_per: str = ""


def analyses_of(design: Design) -> Iterator[Analysis]:
    between = [f"factor_{factor.name}" for factor in design.factors if not factor.within]
    within = [f"factor_{factor.name}" for factor in design.factors if factor.within]
    lobbies = [GroupFactors(design, step) for step in design.steps if step.kind == LOBBY]
    shared = list(dict.fromkeys(f"factor_{factor.name}" for lobby in lobbies for factor in lobby.shared))
    counted = [step for step in design.steps if kind_of(step).is_counted]
    if counted:
        has_pairs = any(kind_of(step).needs_group for step in counted)
        rounds = max(counted_rounds(design, cell) for cell in crossed(design, within=False))
        people = ["participant"] if rounds > 1 else []
        # With several rounds in each condition, people differ in how the condition affects them too.
        if within and rounds > len(crossed(design, within=True)):
            people.append(":".join(["participant", *within]))
        clusters = people + ["group"] * has_pairs
        # A treatment may begin between two steps, as feedback does, so its effect can differ between them.
        all_play_all = len(counted) > 1 and not any(step.only_for or step.show_if for step in counted)
        by_step = ["step"] if all_play_all and between and not within else []
        factors, controls = between + within + by_step, ("role",) if by_step else ("role", "step")
        yield Analysis("sessions", "utility", factors, clusters, controls)
        for outcome in ("agreed", "joint_gain"):
            if has_pairs:
                of_pairs = shared + by_step if shared else []
                groups = ["group"] * (rounds > 1)
                yield Analysis("sessions", outcome, of_pairs, groups, ("step",), once_per="session")
            else:
                yield Analysis("sessions", outcome, factors, clusters, controls)
        for scale in _scales(design, each_round=True):
            yield Analysis("sessions", scale, factors, clusters, controls)
    if any(step.kind == ROOM for step in design.steps):
        yield Analysis("rooms", "gain", between, ["participant", "group"], ("party",))
        yield Analysis(
            "rooms", "agreed", [name for name in shared if name in between], ["group"], once_per="room"
        )
    for scale in _scales(design, each_round=False):
        yield Analysis("participants", scale, between, ["group"] * bool(lobbies))


def analysed_version(selection: Selection) -> Version | None:
    """The one that the last person took. Versions may differ in their treatment, so none is pooled."""
    taken = selection.participants.order_by("-is_test", "pk").values_list("version", flat=True).last()
    return selection.versions.get(taken or selection.study.current_version_id or 0)


def write_scripts(selection: Selection, version: Version, folder: Path) -> None:
    has_people = selection.participants.filter(version=version, is_test=False).exists()
    context = {
        "analyses": list(analyses_of(version.design)),
        "hash": version.hash,
        "is_test": int(selection.include_test and not has_people),
    }
    for name in ("analysis.R", "analysis.py"):
        (folder / name).write_text(render_to_string(f"studies/exports/{name}.txt", context), "utf-8")


def _scales(design: Design, *, each_round: bool) -> list[str]:
    steps = (step for step in design.steps if is_asked_each_round(step) == each_round)
    return list(dict.fromkeys(f"scale_{item.scale}" for step in steps for item in step.items if item.scale))
