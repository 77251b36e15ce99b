from collections.abc import Iterator
from typing import Any

from negotiation.decisions import Actor
from negotiation.models import Session
from studies.design.fields import type_of
from studies.design.treatment import Treatment
from studies.exports.bargaining import round_columns
from studies.exports.items import item_columns
from studies.exports.llm_calls import SPEND_COLUMNS
from studies.exports.outcomes import Outcome, outcomes_in
from studies.exports.scales import scale_columns
from studies.exports.selection import Selection, scope_part
from studies.exports.tables import ROUND, SESSION, Column, ColumnType, Row, Table, factor_columns
from studies.lost_time import is_broken_off
from studies.models import Visit

SEAT_ACTORS = {
    Actor.PERSON: "the person",
    Actor.AGENT: "the assistant",
    Actor.AUTOPILOT: "autopilot",
    Actor.STALL_NET: "autopilot's stall net",
}
ABSENCE = "Between two people: away or idle as it ended with no deal, or gone if they had lost their seat."
NO_DEAL = "Without a deal, the reserved value."


def _assistant(outcome: Outcome, field: str) -> object:
    return getattr(outcome.panel.assistant, field, None)


SETTINGS = [
    Column("step", "text", "The step's name.", "visit.step"),
    Column(
        "group",
        "integer",
        "For a round between two people, their group, as in lobby.csv. Each has a row for the session.",
        lambda o: scope_part(o.session.scope, "group"),
    ),
    Column("is_practice", "boolean", "Whether it was a practice round.", "session.setup.is_practice"),
    Column(
        "scenario", "text", "The scenario's key under materials in the version's file.", "treatment.scenario"
    ),
    Column(
        "role", "integer", "The participant's role: 0 is the scenario's first, 1 its second.", "seat.role"
    ),
    Column(
        "role_name", "text", "That role's name.", lambda o: o.session.setup.scenario.roles[o.seat.role].name
    ),
    Column(
        "partner",
        "text",
        "The name of the agent in the other seat. Empty if a person sat there.",
        lambda o: (o.session.frozen_setup["seats"][o.other_seat.role]["partner"] or {}).get("name"),
    ),
    Column(
        "stand_in",
        "text",
        "The agent that took over the other person's seat.",
        lambda o: o.session.stand_ins.get(str(o.other_seat.role), {}).get("name"),
    ),
    Column(
        "moved_first",
        "boolean",
        "Whether the participant had the first turn.",
        lambda o: o.session.setup.first_mover == o.seat.role,
    ),
    Column("n_steps", "integer", "The most offers that each side could make.", "session.setup.n_steps"),
    Column("time_limit", "number", "The seconds allowed, before any extension.", "session.setup.time_limit"),
    Column(
        "seconds_given_back",
        "number",
        "The seconds added to make good outages.",
        "session.seconds_given_back",
    ),
    Column("assistant", "text", "The assistant's profile. Empty for none.", lambda o: _assistant(o, "name")),
    Column(
        "autonomy",
        "text",
        "The autonomy granted: suggest, semi or full.",
        lambda o: _assistant(o, "autonomy"),
    ),
    Column(
        "assistant_started_on",
        "boolean",
        "Whether the assistant's switch was on at the start.",
        lambda o: o.panel.starts_enabled if o.panel.assistant else None,
    ),
    Column(
        "autopilot", "text", "The autopilot's profile.", lambda o: getattr(o.panel.autopilot, "name", None)
    ),
    Column("seed", "integer", "The seed of the partner's random choices.", "session.setup.seed"),
]

RESULTS = [
    Column("started_at", "time", "When the clock started.", "session.started_at"),
    Column("ended_at", "time", "When the session ended.", "session.ended_at"),
    Column("seconds", "number", "From started_at to ended_at."),
    Column("status", "text", f"Why it ended: {', '.join(Session.Status.values)}.", "session.status"),
    Column(
        "ended_by",
        "text",
        "Who ended it: participant, partner, clock, researcher, or departure if somebody left the study.",
    ),
    Column(
        "ended_by_actor",
        "text",
        "The actor of the last move, as in moves.csv.",
        lambda o: o.last_move and o.last_move.actor,
    ),
    Column("absence", "text", f"The participant's. {ABSENCE}", lambda o: o.absence_of(o.seat)),
    Column("partner_absence", "text", f"The other person's. {ABSENCE}", lambda o: o.absence_of(o.other_seat)),
    Column("agreed", "boolean", "Whether there was a deal."),
    Column(
        "agreement",
        "json",
        "The deal: a value for each issue.",
        lambda o: o.session.offer if o.agreed else None,
    ),
    Column("moves", "integer", "Moves by anyone.", "session.move_count"),
    Column("utility", "number", f"The participant's utility before any discount. {NO_DEAL}", "seat.utility"),
    Column("partner_utility", "number", f"The other side's. {NO_DEAL}", "other_seat.utility"),
    Column(
        "discounted_utility",
        "number",
        "utility times the discount factor to the power of the last move's relative_time.",
        "seat.discounted_utility",
    ),
    Column("partner_discounted_utility", "number", "The other side's.", "other_seat.discounted_utility"),
    Column("reserved_value", "number", "What the participant gets without a deal.", "seat.reserved_value"),
    Column("partner_reserved_value", "number", "The other side's.", "other_seat.reserved_value"),
    Column("joint_gain", "number", "Both utilities, less both reserved values."),
    Column(
        "pareto_distance",
        "number",
        "The Euclidean distance from the two utilities to the nearest Pareto-optimal outcome. "
        "Empty where the frontier cannot be computed.",
    ),
    Column(
        "nash_distance",
        "number",
        "The distance to the outcome with the largest product of gains over the reserved values.",
    ),
    Column("advice_count", "integer", "Rows in advice.csv.", lambda o: len(o.advice)),
    Column(
        "advice_adoption",
        "number",
        "Of this seat's moves that came after advice, the share that were exactly the last advice.",
    ),
    Column(
        "has_fallback", "boolean", "Whether it departed from its design.", lambda o: bool(o.session.flags)
    ),
    Column("flags", "json", "Each departure from the design, with its first cause.", "session.flags"),
    Column(
        "is_broken_off",
        "boolean",
        "Whether it was stopped, left, or lost to a fault. Analyses leave it out.",
        lambda o: is_broken_off(o.session),
    ),
]


def _share_column(actor: Actor) -> Column:
    description = f"The share of this seat's moves that {SEAT_ACTORS[actor]} made."
    return Column(f"share_{actor}", "number", description, lambda o: o.share_of(actor))


def _setting_columns() -> Iterator[Column]:
    """For each setting that has no column of its own above."""
    types: dict[Any, ColumnType] = {bool: "boolean", int: "integer", float: "number", tuple: "json"}
    for name, setting in Treatment.model_fields.items():
        if name not in {column.name for column in SETTINGS}:
            meaning = f'The setting "{setting.title}". Empty if the study left it to the profile or the view.'
            yield Column(name, types.get(type_of(setting), "text"), meaning, f"treatment.{name}")


def _flag_column(flag: str) -> Column:
    return Column(
        f"flag_{flag}", "boolean", f"Whether flags holds {flag}.", lambda o: flag in o.session.flags
    )


def _columns(selection: Selection) -> Iterator[Column]:
    yield from [SESSION, ROUND, *factor_columns(selection, with_within=True), *SETTINGS, *RESULTS]
    yield from round_columns(selection)
    yield from _setting_columns()
    played = Visit.objects.filter(participant__in=selection.participants, session__isnull=False)
    flags = {flag for flags in played.values_list("session__flags", flat=True) for flag in flags}
    yield from map(_flag_column, sorted(flags))
    yield from map(_share_column, SEAT_ACTORS)
    yield from SPEND_COLUMNS
    yield from scale_columns(selection, each_round=True)
    yield from item_columns(selection, each_round=True)


SESSIONS = Table(
    "sessions",
    "One participant's part in one negotiation.",
    _columns,
    lambda batch: (Row(each.visit.participant, each, each.visit) for each in outcomes_in(batch)),
)
