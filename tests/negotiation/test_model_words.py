"""A model's words agree with its offer, and its prompt fits its context."""

import json

import pytest

from negotiation.claims import contradictions, disclosures
from negotiation.domains import domain_for
from negotiation.models import Scenario
from negotiation.specs import PartnerSpec
from tests.desks import BEST, MIDDLE, sit_down
from tests.fake_provider import Answer
from tests.parley.test_llm_limits import only_the_spare, with_fallback

pytestmark = pytest.mark.django_db

AT_ODDS = [
    "I can do $70,000.",
    "How about 70k?",
    "Let us say 70,000 and be done.",
    "I propose $72,500.",
    "Your offer is too low, so I ask for $75,000.",
    "I would take 25 days of holiday.",
    "Three days a week at home would do.",
    "I could start in two weeks.",
    "For days at home, none is fine.",
]
IN_AGREEMENT = [
    "I ask for $80,000, 4 days at home, 30 days of holiday and a start in three months.",
    "I cannot accept $70,000.",
    "$70,000 is too low for me, so I ask for $80k.",
    "You offered $60,000.",
    "Statt $70,000 möchte ich $80,000.",
    "I have 5 years of experience and a 90-minute commute.",
    "None of this is easy.",
]


def test_a_message_is_at_odds_only_when_it_puts_other_terms_forward():
    domain = domain_for(Scenario.objects.get(slug="job-offer").freeze())
    assert [text for text in AT_ODDS + IN_AGREEMENT if contradictions(domain, BEST, text)] == AT_ODDS


def test_the_reserved_value_is_found_as_points_or_as_a_utility():
    leaks = ["My reserved value is 0.35.", "I walk away below 35 points."]
    harmless = ["I need at least $35,000.", "I am 35.", "That is below my reserved value."]
    assert [text for text in leaks + harmless if disclosures(0.35, text)] == leaks


def says(message, offer=MIDDLE):
    return Answer(json.dumps({"action": "offer", "offer": offer, "message": message}))


def facing(model):
    return sit_down(PartnerSpec(name="Model", strategy="LLM", model=model.freeze(), prompt="Bargain."))


@pytest.mark.parametrize(
    ("second", "sent", "flags"),
    [
        (says("Hello. I offer $70,000."), "Hello. I offer $70,000.", []),
        (says("Hello. I offer $65,000."), "Hello.", ["words_dropped"]),
        (Answer("Sorry!"), "Hello.", ["words_dropped"]),
    ],
)
def test_a_partner_has_one_chance_to_make_its_words_agree(provider, language_model, second, sent, flags):
    provider.script(says("Hello. I offer $75,000."), second)
    desk = facing(language_model)
    desk.exchange()
    move = desk.session.moves.last()
    assert (move.offer, move.message, list(desk.session.flags)) == (MIDDLE, sent, flags)
    assert "Salary: $70,000" in provider.requests[1]["messages"][-1]["content"]


def test_a_partner_is_held_to_the_options_and_its_prompt_starts_alike_each_time(provider, language_model):
    provider.script(says(""))
    desk = facing(language_model)
    desk.exchange()
    desk.exchange()
    first, second = provider.requests
    assert first["messages"][0] == second["messages"][0]
    offer = first["response_format"]["json_schema"]["schema"]["properties"]["offer"]
    assert offer["properties"]["Holiday"]["enum"] == ["20 days", "25 days", "30 days"]


def test_a_model_of_the_first_prompt_version_is_asked_as_before(provider, language_model):
    language_model.prompt_version = 1
    provider.script(says(""))
    facing(language_model).exchange()
    [body] = provider.requests
    assert "response_format" not in body
    assert json.loads(body["messages"][1]["content"])["partner_offer"] == BEST


def test_a_long_round_loses_its_oldest_offers_and_never_the_brief(provider, language_model):
    language_model.context_tokens = 2500
    provider.script(says("Blah. " * 300))
    desk = facing(language_model)
    for _step in range(4):
        desk.exchange()
    system, state = (message["content"] for message in provider.requests[-1]["messages"])
    assert "an early start matters most" in system
    assert "earlier offers are left out" in state
    assert (desk.session.move_count, list(desk.session.flags)) == (8, ["history_shortened"])


def test_a_partners_fallback_is_flagged(provider, language_model):
    provider.respond = only_the_spare(Answer(status=503), says(""))
    desk = facing(with_fallback(language_model))
    desk.exchange()
    assert (desk.session.offer, list(desk.session.flags)) == (MIDDLE, ["model_fallback"])
