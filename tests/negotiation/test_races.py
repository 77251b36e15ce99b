import time
from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.utils import timezone

from negotiation.actions import moves
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.models import Session
from parley.commands import Refused
from tests.desks import BEST, MIDDLE, Desk, sit_down
from tests.races import at_once

pytestmark = [pytest.mark.services, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def slow_writes(monkeypatch):
    """Holds each move between its check and its write, where a race would do its harm."""
    write = moves._write

    def wait_and_write(*arguments):
        time.sleep(0.2)
        return write(*arguments)

    monkeypatch.setattr(moves, "_write", wait_and_write)


def test_without_the_lock_two_moves_pass_the_check(slow_writes, monkeypatch):
    if connection.vendor == "sqlite":
        pytest.skip("SQLite's single writer is a lock of its own.")
    monkeypatch.setattr(moves, "lock_session", lambda session_id: Session.objects.get(pk=session_id))
    desk = sit_down(None)
    click = partial(moves.make_move, desk.session_id, 0, Actor.PERSON, 0, Decision(MoveKind.OFFER, BEST))
    results = at_once(click, click)
    assert sorted(type(result).__name__ for result in results) == ["IntegrityError", "Move"]


def test_a_double_click_makes_one_move(slow_writes):
    desk = sit_down(None)
    click = partial(desk.post, "move", seen=0, kind="offer", offer=BEST)
    assert sorted(reply.get("code", "made") for reply in at_once(click, click)) == ["made", "stale"]
    assert desk.moves == [("person", "offer")]


def test_two_tabs_make_one_move(slow_writes):
    desk = sit_down(None, first_mover=1)
    desk.other_side("offer", MIDDLE)
    second_tab = Desk(desk.session, 0, desk.guest)
    replies = at_once(
        partial(desk.post, "move", seen=1, kind="accept"),
        partial(second_tab.post, "move", seen=1, kind="offer", offer=BEST),
    )
    assert sorted(reply["ok"] for reply in replies) == [False, True]
    assert desk.moves[1:] == [("person", "accept" if replies[0]["ok"] else "offer")]


@pytest.mark.parametrize("margin_ms", [-50, 0, 30, 100])
def test_a_click_that_races_the_deadline_makes_one_move(slow_writes, margin_ms):
    desk = sit_down(None, first_mover=1)
    desk.other_side("offer", MIDDLE)
    Session.objects.update(deadline=timezone.now() + timedelta(milliseconds=margin_ms))

    def strike():
        time.sleep(max(0, margin_ms) / 1000)
        return moves.make_move(desk.session_id, None, Actor.CLOCK, 1, Decision(MoveKind.TIMEOUT))

    reply, struck = at_once(partial(desk.post, "move", seen=1, kind="accept"), strike)

    assert desk.moves[1:] == [("person", "accept") if reply["ok"] else ("clock", "timeout")]
    assert desk.session.status == ("agreed" if reply["ok"] else "timed_out")
    assert isinstance(struck, Refused) or not reply["ok"]
