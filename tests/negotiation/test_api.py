import io
import json
import os
import signal
import subprocess
import sys
import threading
from datetime import timedelta

import httpx
import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from negotiation.actions.sessions import start_session
from negotiation.api.remote import RemoteAgent
from negotiation.models import Agent, AgentSeat
from negotiation.pairs.actions.absence import give_up_seat
from negotiation.pairs.rules import PANEL_KEY
from negotiation.specs import PartnerSpec, SeatSetup
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from parley.people.models import Guest, Ownership, ReadToken
from tests.desks import BEST, MIDDLE, WORST, sit_down
from tests.documentation import examples
from tests.negotiation.scenarios import FOOD, PRICE, in_points
from tests.servers import wait_for
from tests.studies.building import Person, published, rounds
from tests.support_agent.assistants import assisted


class Caller:
    def __init__(self, token):
        self.token, self.client = token, Client(headers={"Authorization": f"Bearer {token}"})

    def get(self, path):
        return self.client.get(f"/api/v1/{path}")

    def post(self, path, **body):
        return self.client.post(f"/api/v1/{path}", body, content_type="application/json")

    def turns(self):
        run_due_jobs()
        return self.get("turns").json()["sessions"]

    def move(self, session, kind="offer", **more):
        return self.post(f"sessions/{session['id']}/moves", **{"seen": session["seen"], "kind": kind, **more})


def add_agent(name, owner):
    printed = io.StringIO()
    call_command("agent", "add", name, "--owner", owner.username, stdout=printed)
    return Caller(printed.getvalue().strip())


@pytest.fixture
def bot(researcher):
    return add_agent("bot", researcher)


def outside(name="bot"):
    return PartnerSpec(name=name, strategy="Outside agent", agent=Agent.objects.get(name=name).freeze())


def from_afar(bot, negotiator="negmas.sao.BoulwareTBNegotiator"):
    def forward(request):
        answer = bot.client.post(request.url.path, request.content, content_type="application/json")
        return httpx.Response(answer.status_code, content=answer.content)

    agent = RemoteAgent("http://parley.test", bot.token, negotiator)
    agent.site = httpx.Client(base_url=agent.site.base_url, transport=httpx.MockTransport(forward))
    return agent


def pass_the_limit(late=0):
    due = timezone.now() - timedelta(seconds=late)
    Job.objects.filter(key__startswith="turn-limit", status="waiting").update(run_after=due)
    run_due_jobs()


def test_a_practice_round_with_each_answer_of_the_spec(bot):
    started = bot.post("sessions", scenario="job-offer", partner="Linear", n_steps=10)
    session = started.json()
    assert (started.status_code, session["is_my_turn"], session["reserved_value"]) == (201, True, 0.35)
    assert bot.turns() == [session]
    illegal = bot.move(session, offer=BEST | {"Salary": "All of it"})
    assert (illegal.status_code, "Salary" in illegal.json()["error"], bot.turns()) == (422, True, [session])
    made = bot.move(session, offer=BEST, text="Hello").json()
    assert bot.move(made, offer=MIDDLE).status_code == 409
    [later] = bot.turns()
    assert bot.move(session, offer=BEST, text="Hello").json() == later
    assert bot.move(session, offer=MIDDLE).status_code == 409
    assert [(move["by"], move["text"]) for move in later["moves"]] == [("you", "Hello"), ("partner", "")]
    for _ in range(2):
        ended = bot.move(later, "accept").json()
        assert (ended["status"], ended["agreement"]) == ("agreed", later["standing_offer"])
    assert bot.turns() == []


def test_a_token_opens_only_its_own_and_stops_when_revoked(bot, researcher, other_researcher, client):
    other, reader = (
        add_agent("other", researcher),
        Caller(ReadToken(owner=researcher, name="R").renew_token()),
    )
    session = bot.post("sessions", scenario="job-offer").json()
    assert other.get(f"sessions/{session['id']}").status_code == other.move(session, "end").status_code == 404
    assert other.turns() == []
    assert [
        each.status_code for each in (client.get("/api/v1/turns"), reader.get("turns"), bot.get("studies"))
    ] == [401] * 3
    published(
        owner=other_researcher,
        defaults={"scenario": "s"},
        materials={"scenario": {"s": in_points(FOOD).model_dump()}},
    )
    assert bot.post("sessions", scenario="small").status_code == 422
    assert bot.token not in str(Agent.objects.values())
    call_command("agent", "revoke", "bot")
    assert bot.get("turns").status_code == 401
    with pytest.raises(CommandError, match="already exists"):
        add_agent("bot", other_researcher)


def test_a_study_cannot_name_another_researchers_agent(bot, other_researcher):
    with pytest.raises(ValueError, match='no outside agent "bot"'):
        published(owner=other_researcher, materials={"partner": {"soft": outside().model_dump()}})


def test_as_a_partner_it_sees_its_own_seat_and_fails_without_blame_when_silent(bot):
    desk = sit_down(outside())
    desk.post("draft", seen=0, message="Unsent")
    assert bot.turns() == []
    desk.move("offer", BEST, "Hi")
    [session] = bot.turns()
    assert (session["role"], session["moves"][0]["utility"]) == ("Employer", 0)
    assert not any(
        word in json.dumps(session) for word in ("ninety minutes", "person", "Unsent", str(desk.session_id))
    )
    pass_the_limit(late=60)
    assert desk.session.is_running
    pass_the_limit()
    assert (desk.session.status, list(desk.session.flags), bot.turns()) == (
        "partner_failed",
        ["partner_failed"],
        [],
    )


def test_in_free_talk_it_may_ignore_a_message_but_not_an_offer(bot):
    desk = sit_down(outside(), protocol="free_talk")
    desk.move("say", message="Hello?")
    assert bot.move(bot.turns()[0], "wait").status_code == 200
    assert bot.turns() == []
    desk.move("offer", BEST)
    [session] = bot.turns()
    assert bot.move(session, "wait").status_code == 422
    assert bot.move(session, "reject", text="No").json()["standing_offer"] is None


def test_an_offer_that_its_message_crossed_still_waits_for_it(bot):
    desk = sit_down(outside(), protocol="free_talk")
    desk.move("say", message="Hello?")
    [session] = bot.turns()
    desk.move("offer", BEST)
    bot.move(session, "say", text="Hello")
    [session] = bot.turns()
    assert (session["is_my_turn"], session["standing_offer"]) == (True, BEST)
    bot.move(session, "say", text="Let me think")
    assert bot.turns() == []


def test_a_stand_in_takes_the_seat_from_the_agent_that_drove_it(bot):
    rule = {"grace_seconds": 60, "stand_in": {"name": "L", "strategy": "Linear"}}
    seat = SeatSetup(panels={PANEL_KEY: rule})
    setup = sit_down(None).session.setup.model_copy(update={"seats": (seat, seat)})
    session = start_session(setup, {role: Guest.objects.create() for role in (0, 1)}, Ownership(None, "x"))
    held = AgentSeat.objects.create(agent=Agent.objects.get(), seat=session.seats.get(role=0), asked_at=0)
    give_up_seat(session.pk, 0, "Withdrew.")
    assert bot.get(f"sessions/{held.pk}").status_code == 404


def test_a_negotiator_from_afar_enters_no_deal_that_it_rejected(bot):
    desk = sit_down(outside(), protocol="free_talk", closing="private_entry")
    desk.move("offer", BEST)
    bot.move(bot.turns()[0], "reject")
    desk.move("enter", BEST)
    from_afar(bot).answer(bot.turns()[0])
    assert desk.session.status == "mismatched"


def test_a_refused_move_does_not_hold_a_negotiator_up(bot):
    desk = sit_down(outside())
    desk.move("offer", BEST)
    [session] = bot.turns()
    session["issues"][0]["name"] = "Wage"
    session["standing_offer"] = session["moves"][0]["offer"] = BEST | {"Wage": BEST["Salary"]}
    for _ in range(2):
        from_afar(bot).answer(session)
    assert desk.session.status == "ended"


def test_it_drives_autopilot_within_the_guard_and_loses_the_seat_with_it(bot):
    desk = assisted(autopilot={"agent": outside().agent})
    assert bot.turns() == []
    desk.post("autopilot", on=True)
    assert bot.move(bot.turns()[0], offer=BEST).status_code == 200
    desk.other_side("offer", WORST)
    [session] = bot.turns()
    assert bot.move(session, "accept").status_code == 409
    assert desk.moves[1:] == [("autopilot", "offer"), ("partner", "offer")]
    assert bot.get(f"sessions/{session['id']}").status_code == 404


@pytest.mark.parametrize("protocol", ["alternating", "free_talk"])
def test_a_negmas_negotiator_plays_from_afar_with_its_words(bot, protocol):
    desk = sit_down(outside(), scenario=in_points(FOOD, PRICE), protocol=protocol)

    for text in ("One", "Two"):
        desk.move("offer", {"Food": 3, "Price": 1}, text)
        from_afar(bot, "tests.negotiation.negotiators.Echo").answer(bot.turns()[0])
        last = desk.session.moves.last()
        assert (last.role, last.kind, text in last.message) == (1, "offer", True)


def test_a_researcher_reads_their_own_studies(researcher, other_researcher):
    study = published(rounds(), owner=researcher)
    Person(study, "?id=outside-7").walk_away_from_round()
    own, other = (
        Caller(ReadToken(owner=user, name="R").renew_token()) for user in (researcher, other_researcher)
    )
    assert [each["slug"] for each in own.get("studies").json()] == [study.slug]
    assert own.get(f"studies/{study.slug}").json()["participants"] == {"done": 1}
    people = own.get(f"studies/{study.slug}/tables/participants").text
    assert ("P0001" in people, "outside-7" in people) == (True, False)
    assert other.get("studies").json() == []
    assert other.get(f"studies/{study.slug}/tables/sessions").status_code == 404
    assert 429 in [own.get(f"studies/{study.slug}/tables/lobby").status_code for _ in range(121)]


def test_the_admin_shows_a_token_once(client, researcher):
    client.force_login(researcher, "django.contrib.auth.backends.ModelBackend")
    [(_, token)] = client.post("/admin/negotiation/agent/add/", {"name": "new", "turn_seconds": 5}).context[
        "tokens"
    ]
    assert Caller(token).get("turns").status_code == 200


@pytest.mark.browser
@pytest.mark.services
@pytest.mark.slow
def test_the_manuals_agent_plays_a_person_through_its_own_restart_and_the_servers(
    page, server, bot, tmp_path
):
    (tmp_path / "agent.py").write_text(examples("agents/api.md", "python")[0])
    environment = os.environ | {"PARLEY_URL": server.url, "PARLEY_AGENT_TOKEN": bot.token}
    desk = sit_down(outside(), n_steps=4)
    desk.open_in(page, server)
    for turn in (1, 2):
        agent = subprocess.Popen([sys.executable, tmp_path / "agent.py"], env=environment)
        try:
            if turn == 2:
                server.kill()
                server.start()
            expect(page.locator("#send")).to_have_attribute("aria-disabled", "false")
            page.get_by_role("button", name="Send offer").click()
            expect(page.locator(".turn.theirs")).to_have_count(turn)
        finally:
            agent.send_signal(signal.SIGKILL)
            agent.wait()
    # A slow restart counts as an outage.
    assert desk.session.flags.keys() <= {"interrupted"}

    site = httpx.Client(
        base_url=f"{server.url}/api/v1/", headers={"Authorization": f"Bearer {bot.token}"}, timeout=60
    )
    assert site.post("sessions", content=b" " * 65_000).json()["code"] == "too_large"
    Agent.objects.update(seen_at=None)
    answers = []
    waiting = threading.Thread(target=lambda: answers.append(site.get("turns?wait=50").status_code))
    waiting.start()
    wait_for(lambda: Agent.objects.get().is_online)
    call_command("agent", "revoke", "bot")
    waiting.join()
    assert answers == [401]
    page.goto(f"{server.url}/api/v1/docs")
    expect(page.get_by_text("/api/v1/turns")).to_be_visible()
