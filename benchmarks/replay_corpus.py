"""Play each dialogue of a CaSiNo JSON file or a Deal or No Deal text file through a real session.

Prints a JSON line for each, read back from the database: `python benchmarks/replay_corpus.py FILE`.
"""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

PRIORITY_POINTS = {"High": 5, "Medium": 4, "Low": 3}
CAMPERS = ("mturk_agent_1", "mturk_agent_2")
CAMPERS_ACTS = {"Submit-Deal": "offer", "Accept-Deal": "accept", "Reject-Deal": "reject", "Walk-Away": "end"}


class Act(NamedTuple):
    role: int
    kind: str
    # How many of each item the first side gets.
    offer: dict[str, int] | None = None
    message: str = ""


class Dialogue(NamedTuple):
    items: list[dict[str, Any]]
    no_deal_points: int
    closing: str
    acts: list[Act]


def casino(text: str) -> Iterator[Dialogue]:
    for entry in json.loads(text):
        ranks = [entry["participant_info"][camper]["value2issue"] for camper in CAMPERS]
        worths = [{item: PRIORITY_POINTS[rank] for rank, item in own.items()} for own in ranks]
        items = [
            {"name": item, "divide": 3, "points_each": [own[item] for own in worths]} for item in worths[0]
        ]
        acts = []
        for line in entry["chat_logs"]:
            role, kind = CAMPERS.index(line["id"]), CAMPERS_ACTS.get(line["text"], "say")
            offer = line["task_data"].get("issue2theyget" if role else "issue2youget")
            acts.append(Act(role, kind, offer, line["text"] if kind == "say" else ""))
        yield Dialogue(items, 5, "accept", acts)


def deal_or_no_deal(text: str) -> Iterator[Dialogue]:
    for line in filter(str.strip, text.splitlines()):
        parts = dict(re.findall(r"<(input|dialogue|output|partner_input)>(.*?)</\1>", line))
        own, other = ([int(word) for word in parts[name].split()] for name in ("input", "partner_input"))
        items = [
            {
                "name": f"item{kind}",
                "divide": own[2 * kind],
                "points_each": [own[2 * kind + 1], other[2 * kind + 1]],
            }
            for kind in range(3)
        ]
        said = [turn.strip().partition(":") for turn in parts["dialogue"].split("<eos>")]
        acts = [
            Act(int(who == "THEM"), "say", message=words)
            for who, _, words in said
            if "<selection>" not in words
        ]
        if taken := [(name, int(count)) for name, count in re.findall(r"(item\d)=(\d+)", parts["output"])]:
            left = {
                name: item["divide"] - count for item, (name, count) in zip(items, taken[3:], strict=True)
            }
            acts += [Act(0, "enter", dict(taken[:3])), Act(1, "enter", left)]
        elif "<disagree>" in parts["output"]:
            # The file does not keep entries that differed, so each side enters that it takes everything.
            acts += [
                Act(role, "enter", {item["name"]: 0 if role else item["divide"] for item in items})
                for role in (0, 1)
            ]
        else:
            acts.append(Act(0, "end"))
        yield Dialogue(items, 0, "private_entry", acts)


def replay(dialogue: Dialogue) -> dict[str, Any]:
    from negotiation.actions.moves import make_move
    from negotiation.actions.sessions import start_session
    from negotiation.decisions import Actor, Decision, MoveKind
    from negotiation.models import Session
    from negotiation.specs import SessionSetup
    from parley.people.models import Guest, Ownership

    roles = [{"name": name, "no_deal_points": dialogue.no_deal_points} for name in ("First", "Second")]
    scenario = {"title": "Replay", "roles": roles, "domain": "points", "terms": {"issues": dialogue.items}}
    setup = SessionSetup.model_validate(
        {"scenario": scenario, "seats": [{}, {}], "protocol": "free_talk", "closing": dialogue.closing}
        | {"n_steps": None, "seed": 0}
    )
    guests = {role: Guest.objects.create() for role in (0, 1)}
    session_id = start_session(setup, guests, Ownership(None, "replay")).pk
    for seen, act in enumerate(dialogue.acts):
        make_move(
            session_id, act.role, Actor.PERSON, seen, Decision(MoveKind(act.kind), act.offer, act.message)
        )
    session = Session.objects.get(pk=session_id)
    utilities = [seat.discounted_utility for seat in session.seats.all()]
    points = [
        None if utility is None else round(session.domain.scale.number(utility)) for utility in utilities
    ]
    return {"points": points, "messages": session.moves.filter(kind=MoveKind.SAY).count()}


def dialogues_in(path: Path) -> list[Dialogue]:
    text = path.read_text(encoding="utf-8-sig")
    return list(casino(text) if text.lstrip().startswith("[") else deal_or_no_deal(text))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        dialogues = dialogues_in(Path(sys.argv[1]))
    except (OSError, KeyError, ValueError, IndexError, TypeError) as error:
        sys.exit(f"{sys.argv[1]} cannot be read as CaSiNo's JSON or Deal or No Deal's text: {error!r}")
    with tempfile.TemporaryDirectory() as folder:
        # A database of its own, whatever site this shell is set up for.
        os.environ.update(
            DJANGO_SETTINGS_MODULE="parley.settings", PARLEY_DATA_DIR=folder, DATABASE_URL="", REDIS_URL=""
        )
        import django
        from django.core.management import call_command

        django.setup()
        call_command("migrate", verbosity=0)
        for dialogue in dialogues:
            print(json.dumps(replay(dialogue)))


if __name__ == "__main__":
    main()
