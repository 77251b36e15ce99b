"""Letting a person in, and assigning their condition."""

import json
from collections import Counter
from dataclasses import dataclass, field
from random import Random
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Max, Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from parley.commands import Refused
from parley.live.actions import hand_over
from parley.llm.budgets import set_budget
from parley.people.models import Guest
from studies.actions.locks import lock_participant, lock_study
from studies.actions.progress import arrive
from studies.actions.timeouts import queue_idle_check
from studies.budgets import can_fund_another
from studies.design.conditions import Levels, crossed, orders
from studies.exit_statuses import PAGES, Refusal
from studies.models import Participant, PersonalLink, Pilot, Study, TurnedAway, Version
from studies.models.record import HOLDS_A_PLACE
from studies.signals import participant_moving


@dataclass(frozen=True)
class Arrival:
    guest: Guest
    # How they came, as the export says it: "public_link", "personal_link"…
    source: str
    # Who they are elsewhere. It is enrolled once, and opens nothing from another browser.
    outside_id: str = ""
    # Whether they may enter a study that takes personal links only.
    is_invited: bool = False
    # Whether they have said that they are not the person who last took this study in their browser.
    may_share_browser: bool = False
    # The URL parameters that the study keeps.
    parameters: dict[str, str] = field(default_factory=dict)


def identity_of(study: Study, outside_id: str, guest: Guest | None = None) -> str:
    who = f"id:{outside_id.casefold()}" if outside_id or guest is None else f"guest:{guest.pk}"
    return salted_hmac("studies.identity", f"{study.pk}:{who}", algorithm="sha256").hexdigest()


def is_full(study: Study) -> bool:
    return study.participants.filter(HOLDS_A_PLACE, is_test=False).count() >= study.capacity


def enrol(study: Study, arrival: Arrival) -> Participant:
    """The person's participant, new or resumed, or `Refused` with a `Refusal` as its code.

    Takes the study's lock. Somebody who withdrew gets their erased row.
    """
    with transaction.atomic():
        study = lock_study(study)
        result = _admit(study, arrival)
        if isinstance(result, Participant):
            return result
        tally, _ = TurnedAway.objects.get_or_create(study=study, reason=result)
        TurnedAway.objects.filter(pk=tally.pk).update(count=F("count") + 1)
    raise Refused(result, str(PAGES[result][1]))


def enrol_by_link(link: PersonalLink, guest: Guest, parameters: dict[str, str] | None = None) -> Participant:
    """Takes the study's lock. The link's identity is what makes it single-use."""
    participant = link.participant
    if participant and participant.guest_id in (None, guest.pk):
        return participant
    outside_id = link.label or f"link-{link.pk}"
    arrival = Arrival(guest, "personal_link", outside_id, is_invited=True, parameters=parameters or {})
    participant = enrol(link.study, arrival)
    PersonalLink.objects.filter(pk=link.pk).update(participant=participant)
    return participant


@transaction.atomic
def enrol_test(
    version: Version,
    guest: Guest,
    *,
    cell: Levels | None = None,
    order: int | None = None,
    pilot: Pilot | None = None,
) -> Participant:
    """A preview or a pilot's bot, which takes no place. Takes the study's lock."""
    study = lock_study(version.study)
    participant = Participant(study=study, version=version, guest=guest, is_test=True, pilot=pilot)
    participant.source = ("simulated" if "model" in pilot.simulation else "pilot") if pilot else "preview"
    participant.identity = participant.token.hex
    return _start(participant, cell, order)


def move_to_browser(participant: Participant, guest: Guest) -> Participant:
    """Hand over this study's seats alone: the old browser's cookie would open other studies too.

    Call it in a transaction. It takes the participant's lock, and those of their lobbies and groups.
    """
    participant = lock_participant(participant)
    if participant.guest_id and participant.guest_id != guest.pk:
        participant_moving.send(Participant, participant=participant, guest=guest)
        hand_over(participant.study.ownership.scope, participant.guest_id, guest.pk)
        participant.guest = guest
        participant.save(update_fields=["guest"])
    return participant


def _admit(study: Study, arrival: Arrival) -> Participant | Refusal:
    identity = identity_of(study, arrival.outside_id, arrival.guest)
    people = study.participants.filter(is_test=False)
    found = list(people.filter(Q(identity=identity) | Q(guest=arrival.guest)))
    known = next((person for person in found if person.identity == identity), None)
    earlier = [] if known else found
    if earlier and not (arrival.is_invited or arrival.may_share_browser):
        known = earlier[-1]
    if known:
        return known if known.guest_id in (None, arrival.guest.pk) else Refusal.TAKEN_PART
    version = study.current_version
    if version is None or study.status == Study.Status.CLOSED:
        return Refusal.CLOSED
    if study.needs_personal_link and not arrival.is_invited:
        return Refusal.NEEDS_LINK
    if is_full(study):
        return Refusal.FULL
    if study.status == Study.Status.PAUSED or not can_fund_another(study, version.design):
        return Refusal.PAUSED
    participant = Participant(study=study, version=version, guest=arrival.guest, identity=identity)
    participant.source, participant.outside_id = arrival.source, arrival.outside_id
    participant.parameters = arrival.parameters
    for other in earlier:
        # Nothing of theirs may stay open in a browser that somebody else now uses.
        move_to_browser(other, Guest.objects.create())
        if not arrival.is_invited:
            # It may be the same person, who edited their link to draw another condition.
            participant.flags = {"shared_browser": f"{other.code} had used it."}
    return _start(participant, None, None)


def _start(participant: Participant, cell: Levels | None, order: int | None) -> Participant:
    study, design = participant.study, participant.design
    peers = study.participants.filter(is_test=participant.is_test)
    participant.number = (peers.aggregate(last=Max("number"))["last"] or 0) + 1
    rng = Random(f"{design.rules.seed}:{participant.code}")
    holders = peers.filter(HOLDS_A_PLACE, pilot=participant.pilot)
    taken = list(holders.values("cell", "order").annotate(people=Count("*")).order_by())
    if cell is None:
        cell = _least_used(crossed(design, within=False), taken, "cell", rng)
    in_cell = [row for row in taken if row["cell"] == cell]
    participant.cell = cell
    participant.order = (
        _least_used(orders(design), in_cell, "order", rng) if order is None else orders(design)[order]
    )
    participant.enrolled_at = participant.active_at = participant.seen_at = timezone.now()
    participant.save()

    rules = design.rules
    set_budget(study.ownership, max_cost=study.max_cost, max_tokens=study.max_tokens)
    set_budget(
        participant.ownership, max_cost=rules.participant_max_cost, max_tokens=rules.participant_max_tokens
    )
    # A bot may wait long for its turn, and its job has a time limit of its own.
    if participant.pilot is None:
        queue_idle_check(participant, participant.active_at)
    arrive(participant)
    return participant


def _least_used(choices: list[Any], taken: list[Any], column: str, rng: Random) -> Any:
    def key(choice: Any) -> str:
        return json.dumps(choice, sort_keys=True)

    counts = Counter[str]()
    for row in taken:
        counts[key(row[column])] += row["people"]
    fewest = min(counts[key(choice)] for choice in choices)
    return rng.choice([choice for choice in choices if counts[key(choice)] == fewest])
