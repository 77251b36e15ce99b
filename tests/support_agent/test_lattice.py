import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support_agent.capabilities import Autonomy, Capability
from support_agent.permissions import capability_state
from tests.desks import BEST, MIDDLE, WORST
from tests.support_agent.assistants import agent_in_a_turn, assisted, chat

pytestmark = pytest.mark.django_db

LEVELS = ["suggest", "semi", "full"]
ALWAYS = {"show_on_board", "get_negotiation_state"}


def trace_tab(desk):
    return next(tab for tab in desk.seat.layout if tab["name"] == "trace")


def what_became_of_the_move(desk):
    assistant = desk.seat.assistant
    return (
        "made" if desk.moves[1:] else "asked" if assistant.confirmation else assistant.highlight and "shown"
    )


# Each capability's tool, what it does past the dispatcher, and how to see the effect.
ROWS = {
    "chat": (None, lambda agent: agent.post("Hi"), lambda desk: bool(chat(desk))),
    "toast": ("send_toast", lambda agent: agent.toast("Hi"), lambda desk: bool(chat(desk, channel="toast"))),
    "tool_enable": (
        "set_tool_enabled",
        lambda agent: agent.session_state["tool_controller"].set_enabled("trace", False),
        lambda desk: not trace_tab(desk)["enabled"],
    ),
    "tool_visibility": (
        "set_tool_visible",
        lambda agent: agent.session_state["tool_controller"].set_visible("trace", False),
        lambda desk: not trace_tab(desk)["visible"],
    ),
    "tool_order": (
        "move_tool",
        lambda agent: agent.session_state["tool_controller"].move("trace", 0, "upper"),
        lambda desk: trace_tab(desk)["pane"] == "upper",
    ),
    "fill_offer": (
        "set_offer",
        lambda agent: agent.session_state["actions"]["set_offer"](MIDDLE),
        lambda desk: desk.seat.draft_offer == MIDDLE,
    ),
    "fill_text": (
        "set_message_text",
        lambda agent: agent.session_state["actions"]["set_text"]("Hi"),
        lambda desk: desk.seat.draft_message == "Hi",
    ),
    "submit_counter": (
        "submit_counter_offer",
        lambda agent: agent.session_state["actions"]["reject_counter"](),
        what_became_of_the_move,
    ),
    "accept": (
        "accept_offer",
        lambda agent: agent.session_state["actions"]["accept"](confirm=False),
        what_became_of_the_move,
    ),
    "end": (
        "end_negotiation",
        lambda agent: agent.session_state["actions"]["end"](confirm=False),
        what_became_of_the_move,
    ),
}
ARGUMENTS = {
    "send_toast": {"message": "Hi"},
    "set_tool_enabled": {"name": "trace", "enabled": False},
    "set_tool_visible": {"name": "Trace", "visible": False},
    "move_tool": {"name": "trace", "pane": "upper"},
    "set_offer": {"outcome": MIDDLE},
    "set_message_text": {"text": "Hi"},
}
BY_AUTONOMY = {
    "submit_counter": ["shown", "made", "made"],
    "accept": ["shown", "asked", "made"],
    "end": ["shown", "asked", "made"],
}


@pytest.mark.parametrize("capability", list(map(str, Capability)))
def test_the_effective_permission_is_the_grant_narrowed_by_the_person(capability):
    tool, directly, effect = ROWS[capability]
    for admin, user, granted, wanted in itertools.product(LEVELS, LEVELS, (True, False), (True, False)):
        case = f"{admin=} {user=} {granted=} {wanted=}"
        is_allowed = granted and wanted
        expected = (
            is_allowed and BY_AUTONOMY.get(capability, [True] * 3)[min(map(LEVELS.index, (admin, user)))]
        )
        for route in ("directly", "by tool") if tool and user == "full" else ("directly",):
            desk = assisted(capabilities=[capability] if granted else [], autonomy=admin)
            desk.post("assistant/preferences", capabilities={capability: wanted}, autonomy=user)
            agent = agent_in_a_turn(desk)

            extra = {tool, *(["list_tools"] if capability.startswith("tool_") else [])} - {None}
            advertised = {schema["function"]["name"] for schema in agent.dispatcher.schemas()}
            assert advertised == ALWAYS | (extra if is_allowed else set()), case

            directly(agent) if route == "directly" else agent.dispatcher.execute(
                tool, ARGUMENTS.get(tool, {})
            )
            assert (effect(desk) or False) == expected, f"{case} {route}"


wishes = st.fixed_dictionaries(
    {},
    optional={
        "enabled": st.booleans(),
        "autonomy": st.sampled_from(LEVELS),
        "capabilities": st.dictionaries(st.sampled_from(list(ROWS)), st.booleans()),
    },
)


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.sets(st.sampled_from(Capability)), st.sampled_from(Autonomy), st.lists(wishes, max_size=5))
def test_no_sequence_of_preferences_exceeds_the_grant(granted, autonomy, sequence):
    desk = assisted(capabilities=tuple(granted), autonomy=autonomy)
    for wish in sequence:
        assert desk.post("assistant/preferences", **wish)["ok"]
        allowed = capability_state(desk.seat.assistant)
        assert set(filter(allowed.has, Capability)) <= granted
        assert allowed.autonomy.rank <= autonomy.rank
    desk.post("assistant/preferences", enabled=True, autonomy="full", capabilities=dict.fromkeys(ROWS, True))
    allowed = capability_state(desk.seat.assistant)
    assert (set(filter(allowed.has, Capability)), allowed.autonomy) == (granted, autonomy)


def test_all_twelve_tools_are_offered_under_the_full_grant():
    assert len(agent_in_a_turn(assisted()).dispatcher.schemas()) == 12


@pytest.mark.parametrize(
    ("capabilities", "arguments"),
    [
        (["submit_counter", "fill_text"], {"outcome": MIDDLE}),
        (["submit_counter", "fill_offer"], {"message": "Hi"}),
        (list(ROWS), {"outcome": {"Salary": "$1"}}),
        (list(ROWS), {"outcome": {"Salary": "$70,000", "Holliday": "25 days"}}),
    ],
)
def test_nothing_is_sent_if_filling_fails(capabilities, arguments):
    desk = assisted(capabilities=capabilities)
    assert not agent_in_a_turn(desk).dispatcher.execute("submit_counter_offer", arguments)["ok"]
    assert desk.moves[1:] == []


def test_set_offer_matches_names_ignoring_case_and_lists_the_rest():
    result = agent_in_a_turn(assisted()).dispatcher.execute(
        "set_offer", {"outcome": {"salary": "$70,000", "Car": 1}}
    )
    assert result == {"ok": True, "applied": {"Salary": "$70,000"}, "unrecognised": ["Car"]}


@pytest.mark.parametrize(
    ("tool", "arguments"), [("accept_offer", {}), ("submit_counter_offer", {"outcome": WORST})]
)
@pytest.mark.parametrize(("guard", "expected"), [(True, "asked"), (False, "made")])
def test_going_below_the_reserved_value_needs_the_person(tool, arguments, guard, expected):
    desk = assisted(offer=WORST, guard_reserved_value=guard)
    agent_in_a_turn(desk).dispatcher.execute(tool, arguments)
    assert what_became_of_the_move(desk) == expected


def test_a_confirmation_makes_the_persons_own_move():
    desk = assisted(autonomy="semi")
    agent_in_a_turn(desk).dispatcher.execute("accept_offer", {})
    asked = desk.page()["state"]["assistant"]["confirmation"]
    assert desk.post("assistant/confirmation", id=asked["id"], approved=True)["ok"]
    assert desk.moves[1:] == [("person", "accept")]
    assert desk.seat.advice.get().was_adopted


def test_any_move_clears_a_confirmation():
    desk = assisted(autonomy="semi")
    agent_in_a_turn(desk).dispatcher.execute("accept_offer", {})
    asked = desk.seat.assistant.confirmation
    desk.move("offer", BEST)
    desk.other_side("offer", WORST)
    assert desk.post("assistant/confirmation", id=asked["id"], approved=True)["code"] == "stale"
    assert desk.session.is_running
