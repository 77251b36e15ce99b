import json
from datetime import timedelta

import httpx
import pytest
from django.utils import timezone

from negotiation.models import Session
from parley.jobs.models import Job
from parley.people.guests import COOKIE, cookie_value
from tests.desks import BEST, sit_down
from tests.servers import wait_for

PLAYERS = "tests.negotiation.players.STRATEGIES"


@pytest.mark.services
def test_a_round_goes_on_after_kill_9_in_the_partners_job(idle_server, settings, tmp_path):
    settings.PARLEY_PARTNERS = [*settings.PARLEY_PARTNERS, PLAYERS]
    mark = tmp_path / "the-partner-is-thinking"
    server = idle_server.start(PARLEY_EXTRA_PARTNERS=PLAYERS, STALL_MARK=str(mark))
    desk, abandoned = sit_down("Stalling"), sit_down("Stalling")
    browser = httpx.Client(
        base_url=server.url + desk.url, cookies={COOKIE: cookie_value(desk.guest)}, timeout=60
    )
    browser.get("")
    browser.headers["X-CSRFToken"] = browser.cookies["csrftoken"]

    def shown():
        return [(move["id"], move["mine"]) for move in browser.get("state/").json()["state"]["moves"]]

    for seen in (0, 2):
        wait_for(lambda seen=seen: len(shown()) == seen)
        assert browser.post("move/", json={"seen": seen, "kind": "offer", "offer": BEST}).json()["ok"]
    assert browser.post("draft/", json={"seen": 3, "message": "Half a thought"}).json()["ok"]
    wait_for(mark.exists)
    server.kill()
    passed = timezone.now() - timedelta(milliseconds=1)
    Session.objects.filter(pk=abandoned.session_id).update(deadline=passed)
    Job.objects.filter(scope=abandoned.session.scope).update(run_after=passed, check_at=passed)
    assert len(desk.moves) == 3

    server.start(PARLEY_EXTRA_PARTNERS=PLAYERS)

    wait_for(lambda: len(shown()) == 4)
    assert shown() == [(1, True), (2, False), (3, True), (4, False)]
    assert "Half a thought" in json.dumps(browser.get("state/").json()["state"]["draft"])
    # On a busy machine the restart can last long enough to be an outage.
    assert set(desk.session.flags) <= {"interrupted"}
    assert wait_for(lambda: abandoned.moves) == [("clock", "timeout")]
