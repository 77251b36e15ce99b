import inspect
import json

import pytest

from negotiation.models import Partner, Scenario
from negotiation.partners import seeded
from negotiation.partners.replay import forget_players
from negotiation.specs import PartnerSpec
from parley.jobs.running import run_due_jobs
from tests.desks import BEST, MIDDLE, WORST, sit_down
from tests.fake_provider import Answer
from tests.negotiation.players import Fickle

pytestmark = pytest.mark.django_db

NEGMAS = ["Boulware", "Conceder", "Linear", "Aspiration", "NaiveTitForTat", "MiCRO"]
CONCESSIONS = [BEST, {**BEST, "Start": "In 1 month"}, {**BEST, "Start": "In 2 weeks"}, MIDDLE]


@pytest.fixture
def test_players(settings):
    settings.PARLEY_PARTNERS = [*settings.PARLEY_PARTNERS, "tests.negotiation.players.STRATEGIES"]


def play(strategy, between_turns=lambda: None, **settings):
    desk = sit_down(strategy, **settings)
    run_due_jobs()
    for offer in CONCESSIONS:
        between_turns()
        if desk.session.is_running:
            desk.exchange(offer)
    return desk


def answers(desk):
    return list(desk.session.moves.filter(actor="partner").values_list("kind", "offer"))


@pytest.mark.parametrize("first_mover", [0, 1])
@pytest.mark.parametrize("strategy", NEGMAS)
def test_a_rebuilt_partner_plays_as_one_that_was_kept(strategy, first_mover):
    kept = play(strategy, first_mover=first_mover, time_limit=None)
    rebuilt = play(strategy, forget_players, first_mover=first_mover, time_limit=None)
    assert len(answers(kept)) >= 3
    assert answers(rebuilt) == answers(kept)
    assert rebuilt.session.flags == kept.session.flags == {}


def test_a_conceder_gives_more_than_a_boulware_and_neither_goes_below_its_reserved_value():
    def last_utility(strategy):
        desk = sit_down(strategy, time_limit=None)
        for _ in range(5):
            desk.exchange()
        return desk.session.domain.utility(1, desk.session.offer)

    assert 0.35 <= last_utility("Conceder") < last_utility("Boulware")


@pytest.mark.parametrize("slug", ["job-offer", "supply-contract", "closing-the-studio"])
def test_each_bundled_scenario_leaves_room_for_a_deal(slug):
    desk = sit_down("Conceder", scenario=Scenario.objects.get(slug=slug).freeze(), first_mover=1)
    run_due_jobs()
    while desk.seat.is_below_reserved(desk.session.offer):
        desk.exchange(desk.session.domain.best_outcome(0))
    desk.move("accept")
    assert all(seat.utility >= seat.reserved_value for seat in desk.session.seats.all())


def test_a_talking_partner_says_something_at_each_move():
    desk = play(Partner.objects.get(bundled_as="linear-talking").freeze())
    messages = list(desk.session.moves.filter(actor="partner").values_list("message", flat=True))
    assert all(messages)
    assert len(set(messages)) > 2


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [("Crashing", "Out of ideas"), ("Hanging", "did not answer"), ("Cheating", "illegal")],
)
def test_a_broken_partner_ends_the_round_without_blame(test_players, monkeypatch, strategy, cause):
    monkeypatch.setattr(seeded, "STEP_SECONDS", 2)
    desk = sit_down(strategy)
    desk.exchange()
    assert desk.session.status == "partner_failed"
    assert cause in desk.session.flags["partner_failed"]
    page = desk.client.get(desk.url, follow=True).text
    assert "not held against you" in page
    assert cause not in page


def test_where_a_replay_differs_the_log_wins_and_the_session_is_flagged(test_players, monkeypatch):
    desk = sit_down("Fickle")
    desk.exchange()
    forget_players()
    monkeypatch.setattr(Fickle, "offer", MIDDLE)
    desk.exchange()
    assert answers(desk) == [("offer", WORST), ("offer", MIDDLE)]
    assert "partner_diverged" in desk.session.flags


def test_a_negmas_partner_hears_speaks_and_sees_real_values_even_when_rebuilt(test_players):
    desk = sit_down("Echo")
    for words in ("Hello.", "Well?"):
        desk.move("offer", MIDDLE, words)
        run_due_jobs()
        forget_players()
    assert desk.session.moves.values_list("offer", "message").last() == (WORST, "Hello. Well? '$70,000'")
    assert desk.session.flags == {}


def test_a_negmas_partner_sees_numbers_as_numbers(test_players):
    options = [{"label": str(price), "scores": [price / 200, 1 - price / 200]} for price in (100, 105, 110)]
    terms = {"issues": [{"name": "Price", "weights": [1, 1], "options": options}], "ceiling": 1}
    scenario = Scenario.objects.get(slug="job-offer").freeze().model_copy(update={"terms": terms})
    desk = sit_down("Echo", scenario=scenario)
    desk.move("offer", {"Price": "105"}, "Here:")
    run_due_jobs()
    assert desk.session.moves.values_list("offer", "message").last() == ({"Price": "100"}, "Here: 105")


def test_negmas_still_has_the_private_hook_that_starts_a_negotiator():
    from negmas.sao import SAONegotiator

    assert list(inspect.signature(SAONegotiator._on_negotiation_start).parameters) == ["self", "state"]


def test_a_talking_partner_keeps_its_own_words(test_players):
    desk = sit_down(PartnerSpec(name="Angry", strategy="Angry", talks=True))
    desk.move("offer", BEST, "Take it")
    run_due_jobs()
    assert desk.session.moves.last().message == "“Take it” makes me really angry"


def llm_partner(language_model):
    return PartnerSpec(name="LLM", strategy="LLM", model=language_model.freeze(), prompt="Negotiate.")


def test_an_llm_partner_mends_an_illegal_offer_once(provider, language_model):
    provider.script(
        Answer(json.dumps({"action": "offer", "offer": {**MIDDLE, "Salary": "$1"}})),
        Answer(f"```json\n{json.dumps({'action': 'offer', 'offer': MIDDLE, 'message': 'Fair?'})}\n```"),
    )
    desk = sit_down(llm_partner(language_model))
    desk.exchange()
    assert desk.session.moves.values_list("offer", "message").last() == (MIDDLE, "Fair?")
    assert "not an option" in provider.requests[1]["messages"][-1]["content"]
    assert "ninety minutes" not in json.dumps(provider.requests)


@pytest.mark.parametrize("answer", [Answer("I would rather chat."), Answer("Down", status=500)])
def test_an_llm_partner_with_no_legal_move_fails_the_round(provider, language_model, answer):
    provider.script(answer)
    desk = sit_down(llm_partner(language_model))
    desk.exchange()
    assert desk.session.status == "partner_failed"
