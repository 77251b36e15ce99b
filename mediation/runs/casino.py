"""The CaSiNo corpus (Chawla et al. 2021): two campers divide three packages each of food, water and wood."""

from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from mediation.conversation import MAX_TURNS
from mediation.errors import InputError
from mediation.runs.record import Run
from mediation.runs.transcripts import transcript_run
from mediation.scenarios.outcome import outcome_of
from mediation.scenarios.schema import Package, Scenario
from parley.documents import parse

ITEMS = ("Food", "Water", "Firewood")
PACKAGES = 3
POINTS_FOR_A_PACKAGE = {"High": 5, "Medium": 4, "Low": 3}
WALK_AWAY_POINTS = 5
VOTES = {"Accept-Deal": True, "Reject-Deal": False}

Priority = Literal["High", "Medium", "Low"]
Item = Literal["Food", "Water", "Firewood"]


class Deal(BaseModel):
    issue2youget: dict[Item, Annotated[int, Field(ge=0, le=PACKAGES)]] = {}


class Message(BaseModel):
    id: str
    text: str
    task_data: Deal = Deal()


class Camper(BaseModel):
    value2issue: dict[Priority, Item]
    value2reason: dict[Priority, str] = {}


class Dialogue(BaseModel):
    dialogue_id: int | None = None
    chat_logs: list[Message] = Field(max_length=MAX_TURNS)
    participant_info: dict[str, Camper] = Field(min_length=2, max_length=2)


def read_casino(document: Any, name: str) -> list[Run]:
    runs = []
    for number, entry in enumerate(document if isinstance(document, list) else [document], 1):
        source = f"{name}, dialogue {number}"
        dialogue = parse(Dialogue, entry, source)
        runs.append(_run(dialogue, number if dialogue.dialogue_id is None else dialogue.dialogue_id, source))
    if not runs:
        raise InputError(f"{name} holds no dialogues.")
    slug, count = Counter(run.scenario.slug for run in runs).most_common(1)[0]
    if count > 1:
        raise InputError(f"{name}: two dialogues have the id {slug.removeprefix('casino_')}. Remove one.")
    return runs


def _run(dialogue: Dialogue, number: int, source: str) -> Run:
    first, second = sorted(dialogue.participant_info)
    scenario = parse(Scenario, _scenario(dialogue, number, first, second), source)
    turns: list[dict[str, Any]] = []
    package: Package | None = None
    votes: dict[str, bool | None] = {}
    for message in dialogue.chat_logs:
        turn: dict[str, Any] = {"speaker": message.id, "text": message.text}
        if shares := message.task_data.issue2youget:
            package = {
                item.lower(): str(count if message.id == first else PACKAGES - count)
                for item, count in shares.items()
            }
            votes = {message.id: True}
            turn["package"] = package
        elif message.text in VOTES and package:
            votes[message.id] = VOTES[message.text]
            turn |= {"package": package, "vote": VOTES[message.text]}
        elif message.text == "Walk-Away":
            votes[message.id] = False
        if message.text.strip():
            turns.append(turn)
    run = transcript_run(scenario, turns, source)
    run.outcome = outcome_of(scenario, package, votes)
    return run


def _scenario(dialogue: Dialogue, number: int, first: str, second: str) -> dict[str, Any]:
    options = {
        str(count): f"{count} to {first}, {PACKAGES - count} to {second}" for count in range(PACKAGES + 1)
    }
    return {
        "slug": f"casino_{number}",
        "title": f"CaSiNo dialogue {number}",
        "provenance": "From the CaSiNo corpus (Chawla et al. 2021), CC BY 4.0.",
        "background": "Two campers divide three extra packages each of food, water and firewood.",
        "topics": [{"id": item.lower(), "name": item, "options": options} for item in ITEMS],
        "parties": [_party(name, dialogue.participant_info[name], name == first) for name in (first, second)],
    }


def _party(name: str, camper: Camper, is_first: bool) -> dict[str, Any]:
    """An option is the number of packages that the first camper gets."""
    needs = [(priority, camper.value2issue[priority]) for priority in sorted(camper.value2issue)]
    return {
        "id": name,
        "name": name,
        "brief": "\n".join(
            f"{item}, {p.lower()} priority: {camper.value2reason.get(p, '')}" for p, item in needs
        ),
        "points": {
            item.lower(): {
                str(count): POINTS_FOR_A_PACKAGE[priority] * (count if is_first else PACKAGES - count)
                for count in range(PACKAGES + 1)
            }
            for priority, item in needs
        },
        "walk_away": WALK_AWAY_POINTS,
    }
