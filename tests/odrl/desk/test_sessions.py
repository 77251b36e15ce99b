import json

import pytest

from negotiation.decisions import MoveKind
from negotiation.domains import domain_for
from negotiation.models import Partner, Scenario
from negotiation.partners.replay import forget_players
from negotiation.specs import SeatSetup, SessionSetup
from negotiation.strategies import Turn
from negotiation.tabs import tools_by_name
from negotiation.viewpoint import Viewpoint
from odrl import bundled_scenarios, count_hard_violations, load_scenario
from odrl.bundling import load_bundled
from odrl.desk.partner import BambonPlayer
from parley.events.models import Event
from support_agent.specs import AssistantSpec, AutopilotSpec, PanelSetup
from tests.fake_provider import Answer, Call
from tests.odrl.desk.building import FAIR, against_bambon, bundled, seated

pytestmark = pytest.mark.django_db


def with_panel(**parts):
    return SeatSetup(panels={"assistant": PanelSetup(**parts).model_dump(mode="json")})


def self_play(scenario, **limits):
    setup = SessionSetup(scenario=scenario, seats=(SeatSetup(), SeatSetup()), seed=1, **limits)
    domain, offer = domain_for(scenario), None
    players = [BambonPlayer(domain, role, setup) for role in (0, 1)]
    for made in range(2 * setup.n_steps + 1):
        turn = Turn(made, setup.relative_time(made, 0), offer, made < 2 * setup.n_steps)
        decision = players[made % 2].decide(turn)
        offer = domain.validate(decision.offer or offer)
        assert not domain.breaches(made % 2, offer)
        if decision.kind == MoveKind.ACCEPT:
            return offer
    return None


def test_the_fifty_scenarios_and_bambon_are_bundled_and_edits_are_kept():
    assert Scenario.objects.filter(domain="odrl", in_playground=True).count() == 50
    Scenario.objects.filter(slug="smart-meters").update(title="Mine")
    load_bundled()
    assert Scenario.objects.get(slug="smart-meters").title == "Mine"
    assert Partner.objects.filter(strategy="Bambon", in_playground=True).count() == 2


@pytest.mark.parametrize(("n_steps", "every"), [(2, 1), (10, 5)])
def test_bambon_closes_each_bundled_scenario_with_itself_just_if_it_has_a_lawful_deal(n_steps, every):
    for slug, folder in list(bundled_scenarios().items())[::every]:
        assert bool(self_play(bundled(slug), n_steps=n_steps)) == load_scenario(folder).meta["feasible"], slug


@pytest.mark.parametrize("n_steps", [1, 40])
def test_bambon_stays_to_the_end_rather_than_go_below_a_reserved_value(n_steps):
    scenario = bundled()
    roles = tuple(role.model_copy(update={"reserved_value": 0.8}) for role in scenario.roles)
    assert self_play(scenario.model_copy(update={"roles": roles}), n_steps=n_steps) is None


def test_bambon_takes_a_lawful_offer_when_the_clock_is_nearly_out():
    setup = SessionSetup(scenario=bundled(), seats=(SeatSetup(), SeatSetup()), seed=1, n_steps=None)
    early, late = (
        BambonPlayer(domain_for(setup.scenario), 1, setup).decide(Turn(1, time, FAIR, True))
        for time in (0.4, 0.9)
    )
    assert (early.kind, late.kind) == (MoveKind.OFFER, MoveKind.ACCEPT)


def test_bambon_answers_the_same_when_it_is_rebuilt_before_each_move():
    def play(between_moves):
        session, person = against_bambon()
        while person.state["round"]["status"] == "running":
            between_moves()
            person.move("offer", FAIR)
        session.refresh_from_db()
        assert (session.status, session.offer, session.flags) == ("agreed", FAIR, {})
        return list(session.moves.values_list("offer", flat=True))

    assert play(forget_players) == play(lambda: None)


def test_two_people_are_each_held_to_their_own_limits_and_download_the_agreement():
    session, hospital, developer = seated(SeatSetup(), SeatSetup())
    refusal = hospital.move("offer", FAIR | {"Payment": 41999}).json()
    assert (refusal["code"], refusal["error"][-32:]) == ("breach", "Payment must be €42,000 or more.")
    assert hospital.move("offer", FAIR | {"Payment": 65001}).status_code == 200
    assert developer.move("accept").json()["code"] == "breach"
    developer.move("offer", FAIR)
    assert hospital.client.get(hospital.desk + "agreement/").status_code == 404
    hospital.move("accept")

    assert "Download the agreement" in developer.read("result/")
    assert hospital.read("agreement/") == developer.read("agreement/")
    agreement, terms = json.loads(hospital.read("agreement/")), session.setup.scenario.terms
    assert agreement["@type"] == "odrl:Agreement"
    assert agreement["obligation"][0]["constraint"][0]["rightOperand"] == 55555
    assert count_hard_violations(agreement, terms["hard_provider"], "assigner") == 0
    assert count_hard_violations(agreement, terms["hard_consumer"], "assignee") == 0


def test_nothing_that_a_seat_is_sent_depends_on_the_other_sides_hard_policy():
    def all_that_the_hospital_sees(scenario):
        seat = with_panel(assistant=AssistantSpec(name="Coach")).model_copy(update={"view": "full"})
        session, hospital, developer = seated(seat, SeatSetup(), scenario, time_limit=None)
        hospital.move("offer", FAIR | {"Payment": 70000})
        developer.move("offer", FAIR | {"Payment": 30000})
        hospital.command("tools/offer_selector/act", values={"low": "40", "high": "90"})
        page = json.loads(hospital.read().partition('type="application/json">')[2].partition("</script>")[0])
        seat = session.seats.get(role=0)
        frames = Event.objects.filter(stream=session.stream_id, audience=seat.audience, kind="move")
        return [
            {**page["desk"], "url": "", "started": 0},
            [page["state"][part] for part in ("moves", "draft", "round")],
            [hospital.read(f"tools/{tab['name']}/") for tab in seat.layout],
            Viewpoint(seat).snapshot(),
            [frame.data for frame in frames],
        ]

    scenario = bundled()
    without_limits = scenario.model_copy(
        update={"terms": scenario.terms | {"hard_consumer": {"permission": []}}}
    )
    seen = all_that_the_hospital_sees(scenario)
    assert all(seen)
    assert seen == all_that_the_hospital_sees(without_limits)
    assert "hard_" not in json.dumps(seen[:3])


def test_every_tool_works():
    session, person = against_bambon(SeatSetup(view="full", is_staff=True))
    person.move("offer", FAIR)
    person.command("tools/random_offer/act")
    person.command("tools/offer_selector/act", values={"low": "50", "high": "60"})
    tabs = {name: person.read(f"tools/{name}/") for name in tools_by_name() if name != "llm_offer"}
    assert "Payment must be €42,000 or more." in tabs["preferences"]
    assert "€55,555" in tabs["trace"] and "€55,555" in tabs["value_histogram"]
    assert "Nash point" in tabs["pareto"]
    assert (tabs["offer_selector"].count("data-offer"), tabs["random_offer"].count("data-offer")) == (6, 1)
    session.refresh_from_db()
    assert session.flags == {}


def test_the_coach_warns_of_a_breach_and_drafts_a_lawful_offer():
    _, person = against_bambon(with_panel(assistant=AssistantSpec(name="Coach")), first_mover=1)
    person.command("assistant/chat", text="Draft a counter-offer")
    state = person.state
    assert "breaks your hard limits" in state["chat"][-1]["html"]
    assert state["draft"]["breaches"] == [] and 0.8 < state["draft"]["utility"] < 1


def test_a_model_is_stopped_from_signing_a_breach_and_then_sends_a_lawful_offer(provider, language_model):
    seat = with_panel(assistant=AssistantSpec(name="Model", model=language_model.freeze()))
    session, person = against_bambon(seat, first_mover=1)
    provider.script(
        Answer(calls=[Call("accept_offer")]),
        Answer(calls=[Call("submit_counter_offer", {"outcome": {"Payment": 21000}})]),
        Answer(
            calls=[Call("submit_counter_offer", {"outcome": {"payment": "€60,000", "Duration": "200 days"}})]
        ),
        Answer("Sent."),
    )
    person.command("assistant/chat", text="Close the deal.")
    for request in provider.requests[1:3]:
        assert "42,000 or more" in request["messages"][-1]["content"]
    move = session.moves.get(role=0)
    assert (move.actor, move.offer["Payment"], move.offer["Duration"]) == ("agent", 60000, 200)


@pytest.mark.parametrize("driver", ["Bambon", "Support Agent"])
def test_autopilot_takes_over_and_reaches_a_lawful_deal(driver):
    autopilot = AutopilotSpec(name="Auto", allowed=True, may_choose_driver=True, step_delay=0)
    session, person = against_bambon(with_panel(assistant=AssistantSpec(name="Coach"), autopilot=autopilot))
    person.move("offer", FAIR | {"Payment": 80000})
    assert person.command("autopilot", on=True, driver="Boulware").status_code != 200
    person.command("autopilot", on=True, driver=driver)
    session.refresh_from_db()
    assert (session.status, session.flags) == ("agreed", {})
    assert set(session.moves.filter(role=0, number__gt=1).values_list("actor", flat=True)) == {"autopilot"}
