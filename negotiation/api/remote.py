"""Playing a NegMAS negotiator on a remote Parley, through the API alone."""

import logging
import time
from functools import partial
from typing import Any

import httpx
from cachetools import LRUCache

from negotiation.decisions import Decision, MoveKind
from negotiation.domains import build_domain
from negotiation.partners.negmas_player import NegmasPlayer
from negotiation.partners.seeded import run_seeded
from negotiation.points import POINTS_PER_UTILITY
from negotiation.specs import MAX_SECONDS, SessionSetup
from negotiation.strategies import PartnerFailed, Turn

logger = logging.getLogger(__name__)

WAIT_SECONDS = 25
RETRY_SECONDS = 1

Seen = dict[str, Any]


class Rejected(Exception):
    """The site will not have this agent, however often it asks."""


class RemoteAgent:
    """It keeps nothing that the site does not have, so it can be restarted at any moment."""

    def __init__(self, url: str, token: str, negotiator: str) -> None:
        headers = {"Authorization": f"Bearer {token}"}
        self.site = httpx.Client(
            base_url=f"{url.rstrip('/')}/api/v1/", headers=headers, timeout=WAIT_SECONDS + 20
        )
        self.negotiator = negotiator
        # Each session's player, and how many of its turns it has answered.
        self.players: LRUCache[str, tuple[NegmasPlayer, int]] = LRUCache(200)

    def run(self) -> None:
        while True:
            try:
                for session in self._turns():
                    self.answer(session)
            except httpx.HTTPError as error:
                logger.warning("Trying again: %s", error)
                time.sleep(RETRY_SECONDS)

    def answer(self, session: Seen) -> None:
        try:
            move = self._move(session)
        except (PartnerFailed, ValueError) as error:
            logger.warning("It ends session %s, which it cannot play. %s", session["id"], error)
            move = {"kind": "end"}
        # A refusal must not keep it from the other sessions that wait.
        path = f"sessions/{session['id']}/moves"
        response = self.site.post(path, json={"seen": session["seen"], **move})
        if response.status_code == 422:
            logger.warning("It ends session %s, where its move was refused. %s", session["id"], response.text)
            response = self.site.post(path, json={"seen": session["seen"], "kind": "end"})
        if response.status_code not in (404, 409):
            response.raise_for_status()

    def _turns(self) -> list[Seen]:
        response = self.site.get("turns", params={"wait": WAIT_SECONDS})
        if response.is_redirect or response.status_code in (401, 404):
            raise Rejected(
                f"{response.url} answered {response.status_code}. Check the address and the token."
            )
        return response.raise_for_status().json()["sessions"]

    def _move(self, session: Seen) -> dict[str, Any]:
        possible, offer = session["possible_moves"], session["standing_offer"]
        is_awaited = any(move["kind"] == "enter" for move in session["moves"])
        may_close = "accept" in possible or "enter" in possible
        if (
            session["protocol"] == "free_talk"
            and session["seen"]
            and not (is_awaited or (offer and may_close))
        ):
            return {"kind": "wait"}
        last = next((move for move in session["moves"][::-1] if move["kind"] in ("offer", "reject")), None)
        if is_awaited and last and (last["by"], last["kind"]) == ("you", "offer"):
            return {"kind": "enter", "offer": last["offer"]}
        decision = self._decide(session)
        kind, offer = str(decision.kind), decision.offer or offer
        if kind not in possible:
            kind = next(
                each
                for each in ("enter" if is_awaited or kind == "accept" else "reject", "end")
                if each in possible
            )
        return {"kind": kind, "offer": offer, "text": decision.message}

    def _decide(self, session: Seen) -> Decision:
        turns = list(_turns_in(session))
        player, answered = self.players.pop(session["id"], (None, 0))
        if player is None or answered >= len(turns):
            setup = _setup_of(session)
            build = partial(
                NegmasPlayer, self.negotiator, build_domain(setup.scenario), 0, setup, by_index=False
            )
            player, answered = run_seeded(session["id"], build), 0
        for turn in turns[answered:]:
            decision = run_seeded(f"{session['id']}:{turn.moves_made}", partial(player.decide, turn))
        self.players[session["id"]] = player, len(turns)
        return decision


def _turns_in(session: Seen) -> list[Turn]:
    """The agent's past turns, and last the present one."""
    turns, offers, standing, heard = [], 0, None, ""
    for move in session["moves"]:
        is_own = move["by"] == "you"
        if move["kind"] in (MoveKind.OFFER, MoveKind.REJECT):
            if is_own:
                turns.append(Turn(offers, move["relative_time"], standing, True, heard))
            offers += move["kind"] == MoveKind.OFFER
            standing = move["offer"] if move["kind"] == MoveKind.OFFER and not is_own else None
        heard = "" if is_own else move["text"]
    return [
        *turns,
        Turn(offers, session["relative_time"], standing, "offer" in session["possible_moves"], heard),
    ]


def _setup_of(session: Seen) -> SessionSetup:
    """The seat's side of the scenario, as its first role."""
    if session["reserved_value"] is None or any(issue["payoffs"] is None for issue in session["issues"]):
        raise ValueError("NegMAS needs a table of payoffs, and this seat has none.")
    roles = [{"name": "Own", "reserved_value": session["reserved_value"]}, {"name": "Other"}]
    terms = {"issues": list(map(_terms_of, session["issues"]))}
    scenario = {"title": session["title"], "roles": roles, "domain": "points", "terms": terms}
    limits = {"n_steps": session["n_steps"], "time_limit": None if session["n_steps"] else MAX_SECONDS}
    return SessionSetup.model_validate({"scenario": scenario, "seats": [{}, {}], "seed": 0, **limits})


def _terms_of(issue: dict[str, Any]) -> dict[str, Any]:
    points = [payoff * POINTS_PER_UTILITY for payoff in issue["payoffs"]]
    if issue["options"] is not None:
        options = zip(issue["options"], points, strict=True)
        return {
            "name": issue["name"],
            "options": [{"label": label, "points": [own, 0]} for label, own in options],
        }
    slope = (points[1] - points[0]) / (issue["high"] - issue["low"])
    number = {field: issue[field] for field in ("low", "high", "step")}
    zero_at = issue["low"] - points[0] / slope if slope else 0
    return {"name": issue["name"], "number": number, "points_each": [slope, 0], "zero_at": [zero_at, 0]}
