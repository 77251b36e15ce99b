import pytest
from django.test import Client

from negotiation.actions.moves import make_move
from negotiation.decisions import Actor, Decision, MoveKind
from negotiation.points import points
from negotiation.specs import SeatSetup
from tests.desks import MIDDLE, sit_down

pytestmark = pytest.mark.django_db


def result_of(desk):
    return desk.client.get(desk.url, follow=True).text


@pytest.mark.parametrize(
    ("utility", "shown"),
    [(0.0625, "6.3"), (0.5 * 0.125 - 1e-16, "6.3"), (-0.0625, "-6.3"), (-0.0001, "0"), (1, "100")],
)
def test_a_half_rounds_away_from_zero(utility, shown):
    assert points(utility) == shown


@pytest.mark.parametrize(
    ("actor", "kind", "words"),
    [
        ("autopilot", "accept", "Autopilot accepted their offer."),
        ("stall_net", "end", "Autopilot ended the negotiation."),
        ("agent", "accept", "Your assistant accepted their offer."),
        ("person", "accept", "You accepted their offer."),
    ],
)
def test_the_result_credits_whoever_moved(actor, kind, words):
    desk = sit_down(first_mover=1)
    desk.other_side()
    make_move(desk.session_id, 0, Actor(actor), 1, Decision(MoveKind(kind)))
    assert words in result_of(desk)


def test_the_result_credits_whoever_made_the_accepted_offer():
    desk = sit_down()
    make_move(desk.session_id, 0, Actor.AUTOPILOT, 0, Decision(MoveKind.OFFER, MIDDLE))
    desk.other_side("accept")
    assert "the offer that Autopilot made for you" in result_of(desk)


def test_no_page_shows_points_for_a_round_that_the_partner_broke_off():
    broken = sit_down(first_mover=1)
    broken.other_side("failure")
    assert "Your points" not in result_of(broken)
    desk = sit_down(guest=broken.guest, seat=SeatSetup(view="full"))
    past = desk.client.get(f"{desk.url}tools/past_results/").text
    assert "Interrupted" in past
    assert "35" not in past


def test_staff_see_no_frontier_against_a_person():
    for partner, status in (("Boulware", 200), (None, 404)):
        desk = sit_down(partner, seat=SeatSetup(view="full", is_staff=True))
        assert desk.client.get(f"{desk.url}tools/pareto/").status_code == status


def test_the_playground_leads_back_to_a_finished_round_and_an_open_invitation(client):
    desk = client.post("/play/").url
    client.post(f"{desk}move/", {"seen": 0, "kind": "end"}, content_type="application/json")
    invitation = client.post("/play/invite/").url
    for link in (f"{desk}result/", invitation):
        assert link in client.get("/play/").text
        assert link not in Client().get("/play/").text


def test_the_playground_offers_no_other_scenario_in_place_of_the_named_one(client):
    page = client.get("/play/?scenario=secret-study").text
    assert "“secret-study” is not offered here" in page
    assert '<option value="">Choose another' in page
    assert client.post("/play/", {"scenario": ""}).status_code == 200
    assert "is not offered" not in client.get("/play/?scenario=supply-contract").text
