import pytest

from negotiation.models import Partner
from negotiation.partners.replay import forget_players
from negotiation.specs import PartnerSpec
from parley.commands import Refused
from parley.jobs.models import Job
from parley.jobs.running import run_due_jobs
from tests.desks import sit_down
from tests.fake_provider import Answer
from tests.negotiation.scenarios import HOUSE

pytestmark = pytest.mark.django_db


def against(*prices, strategy="Script", **fields):
    partner = PartnerSpec(
        name="S", strategy=strategy, offers=[{"Price": price} for price in prices], **fields
    )
    return sit_down(partner, scenario=HOUSE, n_steps=6)


def answers(desk, *prices):
    for price in prices:
        desk.exchange({"Price": price})
        forget_players()
    moves = desk.session.moves.filter(role=1)
    return [(move.offer["Price"] if move.kind == "offer" else move.kind, move.message) for move in moves]


def test_a_script_says_its_lines_and_then_repeats_its_last_offer():
    desk = against(900_000, 800_000, messages=["", "I am angry."], talks=False)
    assert answers(desk, 1, 2, 3) == [(900_000, ""), (800_000, "I am angry."), (800_000, "")]


@pytest.mark.parametrize(
    ("rule", "refused", "taken"),
    [
        ({}, 899_999.99, 800_000),
        ({"accepts": "no_deal"}, 299_999.99, 300_000),
        ({"accepts": "points", "accepts_from": 50.5}, 300_050.49, 300_050.5),
    ],
)
def test_it_accepts_by_its_rule(rule, refused, taken):
    assert answers(against(900_000, 800_000, **rule), refused, taken) == [(900_000, ""), ("accept", "")]


def test_a_strategy_takes_over_after_an_opening_and_never_goes_back_on_it():
    plain = [price for price, _ in answers(against(strategy="Linear"), *[1] * 5)]
    desk = against(700_000, strategy="Linear")
    assert [price for price, _ in answers(desk, *[1] * 5)] == [
        700_000,
        *(min(price, 700_000) for price in plain[1:]),
    ]
    assert plain[1] > 700_000 > plain[-1]
    assert desk.session.flags == {}


def test_its_delay_is_seeded_and_grows_with_its_message():
    waits = []
    for message in ("", "", "x" * 100):
        desk = against(900_000, messages=[message], delay=2, delay_spread=3, typing_speed=10)
        desk.move("offer", {"Price": 1})
        job = Job.objects.get(key=f"partner:{desk.session_id}:1")
        waits.append((job.run_after - desk.session.turn_started_at).total_seconds())
    assert 2 < waits[0] == waits[1] < 5
    assert waits[2] == pytest.approx(waits[0] + 10)


def test_a_model_words_the_script_and_cannot_change_its_offers(provider, language_model):
    provider.script(
        Answer('{"action": "accept", "offer": {"Price": 5}, "message": "How dare you!"}'),
        Answer("", status=503),
    )
    desk = against(
        900_000,
        800_000,
        messages=["Be angry.", "Still angry."],
        model_writes_words=True,
        model=language_model.freeze(),
    )
    assert answers(desk, 1, 2) == [(900_000, "How dare you!"), (800_000, "Still angry.")]
    assert "Be angry." in provider.requests[0]["messages"][-1]["content"]
    assert list(desk.session.flags) == ["wording_failed"]


def test_a_script_that_does_not_fit_the_scenario_is_refused():
    with pytest.raises(Refused, match="Offer 2 of S does not fit"):
        against(5, 2_000_000)


def test_a_script_is_pasted_into_the_form_and_shown_again(admin_client):
    form = {
        "name": "Pasted",
        "strategy": "Script",
        "delay": 0,
        "delay_spread": 0,
        "accepts": "never",
        "accepts_from": 0,
    }
    form |= {"offers": "Price\r\n$900,000\r\n\r\n800000\r\n", "messages": "\r\nNo!"}
    assert admin_client.post("/admin/negotiation/partner/add/", form).status_code == 302
    partner = Partner.objects.get(name="Pasted")
    shown = admin_client.get(f"/admin/negotiation/partner/{partner.pk}/change/").context["adminform"].form
    assert (shown["offers"].value().split(), shown["messages"].value()) == (
        ["Price", "$900,000", "800000"],
        "\nNo!",
    )
    desk = sit_down(partner.freeze(), scenario=HOUSE, first_mover=1)
    run_due_jobs()
    assert answers(desk, 1_000_000) == [(900_000, ""), (800_000, "No!")]
