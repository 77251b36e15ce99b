"""Small scenarios in native points."""

from negotiation.specs import ScenarioSpec


def in_points(*issues, no_deal=(0, 0), unit="", **fields):
    roles = [
        {"name": name, "no_deal_points": points} for name, points in zip(("Ann", "Bob"), no_deal, strict=True)
    ]
    terms = {"unit": unit, "issues": list(issues)}
    return ScenarioSpec.model_validate(
        {"title": "Small", "roles": roles, "domain": "points", "terms": terms} | fields
    )


FOOD = {"name": "Food", "divide": 3, "points_each": [5, 3]}
WOOD = {"name": "Wood", "divide": 3, "points_each": [3, 5]}
# Ann buys, and would pay up to $700,000. Bob sells, from $300,000.
PRICE = {
    "name": "Price",
    "number": {"low": 0, "high": 1_000_000, "step": 0.01, "unit": "$"},
    "points_each": [-1, 1],
    "zero_at": [700_000, 300_000],
}
CAMP = in_points(FOOD, WOOD, no_deal=(5, 5))
HOUSE = in_points(PRICE, unit="$")
