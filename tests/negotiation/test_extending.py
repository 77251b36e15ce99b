import pytest

from negotiation.specs import SeatSetup
from tests.desks import WORST, sit_down
from tests.documentation import install_examples


@pytest.mark.django_db
def test_the_manuals_tool_and_partner_work(monkeypatch, settings):
    install_examples(monkeypatch, "extending/extending.md")
    settings.PARLEY_DESK_TOOLS = [*settings.PARLEY_DESK_TOOLS, "examples.BestSoFar"]
    settings.PARLEY_PARTNERS = [*settings.PARLEY_PARTNERS, "examples.STRATEGIES"]
    desk = sit_down("Tough", seat=SeatSetup(view="full"))
    desk.exchange()
    assert desk.session.offer == WORST
    assert desk.client.get(f"{desk.url}tools/best_so_far/").text == "<p>0 points</p>"
