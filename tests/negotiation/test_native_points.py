import json
from random import Random

import pytest

from negotiation.claims import contradictions
from negotiation.domains import domain_for
from negotiation.domains.base import InvalidOffer
from negotiation.drawing import check_scenario, drawn
from negotiation.models import Scenario
from negotiation.partners.catalogue import BUILT_IN
from negotiation.points import Scale
from negotiation.specs import PartnerSpec, SeatSetup
from parley.documents import DocumentError
from tests.desks import sit_down
from tests.fake_provider import Answer
from tests.negotiation.scenarios import CAMP, FOOD, HOUSE, PRICE, WOOD, in_points


@pytest.mark.parametrize(
    ("unit", "points", "words"),
    [
        ("", 21, "21 points"),
        ("", 1, "1 point"),
        ("", -6000, "−6,000 points"),
        ("$", 1250.5, "$1,250.50"),
        ("$", -3, "−$3"),
        ("kg", 2.5, "2.5 kg"),
    ],
)
def test_points_are_written_as_they_were_entered(unit, points, words):
    assert Scale(True, unit).words(points / 100) == words


@pytest.mark.parametrize(
    ("typed", "price"),
    [
        ("$1,250.50", 1250.5),
        ("1250,5", 1250.5),
        ("1,250", 1250),
        (" 0.07 ", 0.07),
        (999_999.99, 999_999.99),
        (5.0, 5),
    ],
)
def test_a_price_is_read_as_people_type_it(typed, price):
    assert json.dumps(domain_for(HOUSE).validate({"price": typed})) == json.dumps({"Price": price})


@pytest.mark.parametrize(
    "typed", ["1.250", "12.3456", "-1", "1000000.01", "cheap", "", True, [5], float("nan"), 10**400]
)
def test_a_price_that_is_unclear_or_out_of_range_is_refused(typed):
    with pytest.raises(InvalidOffer, match="Price: "):
        domain_for(HOUSE).validate({"Price": typed})


def test_samples_are_round_and_reach_a_narrow_band():
    domain = domain_for(HOUSE)
    assert all(offer["Price"] % 100 == 0 for offer in domain.sample(0, 1000, 2000, 6, Random(1)))
    assert domain.sample(0, 12.505, 12.505, 1, Random(1)) == [{"Price": 698_749.5}]


def test_words_that_name_another_price_contradict_the_offer():
    said = ["I can do $450,000.50.", "Call it $450,001.", "Say 460000 and we are done."]
    assert [bool(contradictions(domain_for(HOUSE), {"Price": 450_000.5}, text)) for text in said] == [
        False,
        True,
        True,
    ]


def test_a_divided_item_reads_from_each_side(db):
    desk = sit_down(None, scenario=CAMP)
    desk.move("offer", {"Food": 2, "Wood": 0})
    moves = {event.audience: event.data["add"]["moves"] for event in desk.session.stream.events.all()}
    assert moves["seat:0"]["terms"][0] == ["Food", "you get 2, they get 1"]
    assert moves["seat:1"]["terms"][0] == ["Food", "you get 1, they get 2"]
    assert [round(moves[seat]["utility"] * 100) for seat in ("seat:0", "seat:1")] == [10, 18]


@pytest.mark.parametrize("strategy", [each.name for each in BUILT_IN if each.needs])
def test_no_strategy_accepts_a_cent_below_its_limit(db, strategy):
    desk = sit_down(strategy, scenario=HOUSE, n_steps=3)
    while desk.session.is_running and desk.seat.may_offer:
        desk.exchange({"Price": "$299,999.99"})
    assert desk.session.status != "agreed"
    assert desk.session.flags == {}
    assert all(move.offer["Price"] >= 300_000 for move in desk.session.moves.filter(role=1, kind="offer"))


def test_every_tool_and_a_model_take_a_price_without_listing_it(provider, language_model):
    provider.script(Answer('{"action": "offer", "offer": {"Price": 650000.25}, "message": "Firm."}'))
    partner = PartnerSpec(name="M", strategy="LLM", model=language_model.freeze())
    desk = sit_down(partner, scenario=HOUSE, seat=SeatSetup(view="full", is_staff=True))
    desk.exchange({"Price": 301_250.5})
    prompt = json.dumps(provider.requests[0])
    assert "$1,250.50 for us" in prompt
    assert len(prompt) < 6000
    for name in ("offer_selector", "random_offer"):
        assert desk.post(f"tools/{name}/act", values={"low": "100", "high": "900"})["ok"]
    pages = [desk.client.get(f"{desk.url}tools/{tab['name']}/").text for tab in desk.seat.layout]
    assert max(map(len, [*pages, desk.client.get(desk.url).text])) < 40_000
    assert "$49,999.75" in "".join(pages)
    assert desk.session.flags == {}


def pooled(table, **fields):
    return in_points(FOOD, WOOD, pool_table=table, **fields)


@pytest.mark.parametrize(
    "table",
    [
        "Ann: Food,Food: count,Bob: no deal,place\n2.5,4,7,Oslo\n",
        "My pool;;;\r\n\r\nann:food;FOOD: Count;Bob: no deal;Place\r\n;;;\r\n2,5;4;7;Oslo\r\n",
    ],
)
def test_a_row_sets_numbers_and_fills_texts(table):
    scenario = drawn(pooled(table, story="In {place}, with {Food: count} and {Wood: count}."), "key")
    assert scenario.story == "In Oslo, with 4 and 3."
    assert (scenario.draw.row, scenario.roles[1].reserved_value, scenario.pool_table) == (1, 0.07, "")
    assert domain_for(scenario).utility_range(0)[1] == pytest.approx(0.19)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("Ann: Food,Ann: Wod\n1,2", 'column "Ann: Wod" is no number'),
        ("Ann: Food,Ann: Wood\n1,2\n3,", 'row 3, "Ann: Wood"'),
        ("Food: count\n2\n2.5", "Draw 2 of the pool's table"),
        ("Ann: Food", "no rows"),
        ("1,2", "no row that names its columns"),
    ],
)
def test_a_bad_table_names_its_fault(table, cause):
    with pytest.raises(DocumentError, match=cause):
        check_scenario(pooled(table))


def test_draws_are_seeded_and_use_every_row_before_any_again():
    scenario = pooled("Ann: Food\n1\n2\n3\n4")
    rows = [drawn(scenario, "key", turn).draw.row for turn in range(8)]
    assert sorted(rows[:4]) == sorted(rows[4:]) == [1, 2, 3, 4]
    assert rows == [drawn(scenario, "key", turn).draw.row for turn in range(8)]
    assert len({drawn(scenario, f"key {number}").draw.row for number in range(30)}) == 4


def test_generators_keep_their_rules():
    balls = {"name": "Balls", "divide": 1, "points_each": [4, 4]}
    shuffled, split = (
        in_points(FOOD, WOOD, balls, pool_generator=name) for name in ("shuffled_priorities", "split_items")
    )
    orders = set()
    for turn in range(60):
        issues = drawn(shuffled, "key", turn).terms["issues"]
        orders.add(tuple(round(issue["points_each"][0]) for issue in issues))
        domain = domain_for(drawn(split, "key", turn))
        assert 5 <= sum(issue.count for issue in domain.issues) <= 7
        assert [domain.utility_range(role)[1] for role in (0, 1)] == pytest.approx([0.1, 0.1])
    assert len(orders) == 6
    assert {tuple(sorted(order)) for order in orders} == {(3, 4, 5)}


def test_a_scenario_in_points_with_a_pool_of_5000_is_saved_from_the_form(admin_client):
    from django.core.files.uploadedfile import SimpleUploadedFile

    table = "Ann: Food;Bob: Price: zero at\n" + "".join(f"{row % 9};{row}\n" for row in range(5000))
    form = {
        "title": "Mixed",
        "terms": json.dumps({"issues": [FOOD, PRICE]}),
        "pool_file": SimpleUploadedFile("p.csv", table.encode("utf-8-sig")),
    }
    for side, name in (("first", "Ann"), ("second", "Bob")):
        form |= {f"{side}_name": name, f"{side}_reserved_value": "-6000", f"{side}_discount": 1}
    assert admin_client.post("/admin/negotiation/scenario/add/?domain=points", form).status_code == 302
    saved = Scenario.objects.get(slug="mixed")
    assert "Bob: Price: zero at" in admin_client.get(f"/admin/negotiation/scenario/{saved.pk}/change/").text
    played = sit_down(scenario=saved.freeze()).session.setup.scenario
    assert played.terms["issues"][1]["zero_at"][1] == played.draw.row - 1
    assert (played.pool_table, played.roles[0].reserved_value) == ("", -60)


def test_a_text_may_not_wait_for_a_column_that_the_pool_lacks():
    with pytest.raises(ValueError, match=r"\{place\}, but the pool's table has no such column"):
        drawn(pooled("Food: count\n4\n", story="In {place}."), "key")
