import json

import pytest

from negotiation.priorities import estimate_priorities
from negotiation.specs import GeneratorSpec, SeatSetup
from negotiation.tools.base import Tool
from parley.jobs.running import run_due_jobs
from parley.people.models import Ownership
from tests.desks import BEST, MIDDLE, WORST, sit_down
from tests.fake_provider import Answer

pytestmark = pytest.mark.django_db

FULL = SeatSetup(view="full", may_switch_view=True)


class BrokenTool(Tool):
    name = title = "broken"

    def render(self):
        raise KeyError("a private detail")


def tab(desk, name):
    return desk.client.get(f"{desk.url}tools/{name}/").text


def names(desk, pane):
    return [tool["name"] for tool in desk.seat.layout if tool["pane"] == pane and tool["visible"]]


def test_every_tool_renders_before_and_after_offers():
    desk = sit_down(seat=SeatSetup(view="full", is_staff=True))
    tools = [tool["name"] for tool in desk.seat.layout]
    before = [tab(desk, name) for name in tools]
    desk.move("offer", BEST)
    desk.other_side()
    assert len(tools) == 11
    assert all(text.strip() for text in before + [tab(desk, name) for name in tools])
    assert desk.session.flags == {}
    for chart in ("utility_plot", "outcome_plot"):
        assert "<svg" in tab(desk, chart)
        assert '<td class="number">58</td>' in tab(desk, chart)


def test_a_tool_that_raises_breaks_only_its_own_tab(settings):
    settings.PARLEY_DESK_TOOLS = [*settings.PARLEY_DESK_TOOLS, "tests.negotiation.test_tools.BrokenTool"]
    desk = sit_down(None, seat=FULL)
    assert "not working" in tab(desk, "broken")
    assert "private" not in tab(desk, "broken")
    assert "Candidate" in tab(desk, "scenario")
    assert desk.move("offer", BEST)["ok"]
    assert "tool_failed" in desk.session.flags


def test_a_person_hides_disables_and_moves_tools():
    desk = sit_down(None, seat=FULL)
    desk.post("tab", tool="trace", pane="upper", position=1)
    desk.post("tab", tool="past_results", visible=False)
    desk.post("tab", tool="utility_plot", enabled=False)
    assert names(desk, "upper") == ["scenario", "trace"]
    assert desk.client.get(f"{desk.url}tools/utility_plot/").status_code == 404
    kinds = list(desk.session.activities.values_list("kind", "actor"))
    assert kinds == [("tool_moved", "person"), ("tool_switched", "person"), ("tool_switched", "person")]


def test_the_view_changes_only_where_the_design_allows():
    free, fixed = sit_down(None, seat=FULL), sit_down(None)
    assert free.post("view", view="simple")["ok"]
    assert (names(free, "upper"), names(free, "side")) == (["scenario"], [])
    assert fixed.post("view", view="full")["code"] == "forbidden"


def test_a_fixed_simple_view_keeps_a_person_from_the_other_tools():
    desk = sit_down(None)
    assert desk.client.get(f"{desk.url}tools/partner_priorities/").status_code == 404
    assert desk.post("tab", tool="partner_priorities", visible=True)["code"] == "forbidden"


def test_the_selector_finds_offers_in_a_band():
    desk = sit_down(None, seat=FULL)
    desk.post("tools/offer_selector/act", values={"low": "70", "high": "60"})
    utilities = [desk.session.domain.utility(0, o) for o in desk.seat.tool_data["offer_selector"]["offers"]]
    assert len(utilities) == 6
    assert all(0.599 < utility < 0.701 for utility in utilities)
    assert "two numbers" in desk.post("tools/offer_selector/act", values={"low": "nan"})["error"]


@pytest.mark.parametrize("works", [True, False])
def test_the_llm_generator_suggests_an_offer_or_says_that_it_failed(provider, language_model, works):
    provider.script(Answer(json.dumps({"offer": MIDDLE, "message": "<b>Deal?</b>"}) if works else "No."))
    generator = GeneratorSpec(model=language_model.freeze(), prompt="Propose.")
    desk = sit_down(None, seat=SeatSetup(view="full", generator=generator))
    desk.post("tools/llm_offer/act")
    desk.post("tools/llm_offer/act")
    run_due_jobs()
    assert ("&lt;b&gt;Deal?" if works else "no usable offer") in tab(desk, "llm_offer")
    assert len(provider.requests) == (1 if works else 2)
    assert desk.moves == []


def test_past_results_stay_within_the_study_and_the_person():
    earlier = sit_down(None, ownership=Ownership(None, "study:1"))
    earlier.move("end")

    def rows(scope, guest):
        desk = sit_down(None, seat=FULL, guest=guest, ownership=Ownership(None, scope))
        return tab(desk, "past_results").count("No deal")

    assert [rows("study:1", earlier.guest), rows("study:2", earlier.guest), rows("study:1", None)] == [
        1,
        0,
        0,
    ]


def test_the_issue_that_a_partner_holds_on_to_ranks_first():
    offers = [WORST, {**WORST, "Holiday": "25 days"}, {**MIDDLE, "Start": "In 2 weeks"}]
    top = estimate_priorities(list(WORST), offers)[0]
    assert (top.issue, top.wishes[0][0]) == ("Start", "In 2 weeks")
