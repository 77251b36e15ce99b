"""Short ways to write policies in tests, and seeded scenarios."""

from datetime import date, timedelta
from functools import partial
from random import Random

from odrl import Bambon, NegotiationInfeasible
from odrl.bargaining.self_play import exchange

EURO = "http://dbpedia.org/resource/Euro"


def term(operand, operator, value, **more):
    return {"leftOperand": operand, "operator": operator, "rightOperand": value, **more}


def rule(action, *constraints, **more):
    return {"action": action, **({"constraint": list(constraints)} if constraints else {}), **more}


def policy(*permissions, **more):
    return {"@type": "odrl:Offer", **({"permission": list(permissions)} if permissions else {}), **more}


def use(*constraints):
    return policy(rule("use", *constraints))


def value_of(document, operand, kind="permission"):
    [found] = [c["rightOperand"] for c in document[kind][0]["constraint"] if c["leftOperand"] == operand]
    return found


def play(provider, consumer):
    """The documents exchanged, and the agreement or None."""
    moves = []
    try:
        moves.extend(document for _, document in exchange(provider, consumer))
    except NegotiationInfeasible:
        return moves, None
    return moves, moves[-1]


def agents(scenario, **settings):
    provider, consumer, hard_provider, hard_consumer = scenario
    return (
        Bambon("Provider", provider, hard_provider, role="assigner", **settings),
        Bambon("Consumer", consumer, hard_consumer, role="assignee", **settings),
    )


ORDERED = {
    "count": lambda x: x,
    "dateTime": lambda x: (date(2027, 1, 1) + timedelta(days=x)).isoformat(),
    "elapsedTime": lambda x: f"P{x}D",
    "payAmount": lambda x: x / 4,
}
RULES = [
    ("permission", "read"),
    ("permission", "derive"),
    ("obligation", "compensate"),
    ("prohibition", "sell"),
]


def scenario(seed, feasible=True, issues=4, on_grid=False):
    """Both openings and both hard policies. An infeasible one has a single issue whose limits cross.

    Unless `on_grid`, the one label that both sides allow may be in neither opening.
    """
    rng = Random(seed)
    slots = rng.sample(
        [(key, operand) for key in RULES for operand in (*ORDERED, "purpose", "spatial")], issues
    )
    documents = [{"permission": {"read": []}} for _ in range(4)]
    for number, ((kind, action), operand) in enumerate(slots):
        make = _ordered if operand in ORDERED else partial(_labels, on_grid=on_grid)
        for document, constraint in zip(
            documents, make(rng, kind, operand, feasible or number > 0), strict=True
        ):
            document.setdefault(kind, {}).setdefault(action, []).append(constraint)
    return [
        {kind: [rule(action, *terms) for action, terms in rules.items()] for kind, rules in document.items()}
        for document in documents
    ]


def _ordered(rng, kind, operand, feasible):
    middle, half = rng.randint(150, 350), rng.randint(3, 60)
    places = [20, 480, middle + half, middle - half] if feasible else [20, 480, middle - half, middle + half]
    up, down = rng.choice(["lteq", "lt"]), rng.choice(["gteq", "gt"])
    if rng.random() < 0.5:
        places, up, down = [500 - place for place in places], down, up
    operators = [down] * 4 if kind == "prohibition" else [up, rng.choice([up, down]), up, down]
    return [term(operand, op, ORDERED[operand](place)) for op, place in zip(operators, places, strict=True)]


def _labels(rng, kind, operand, feasible, on_grid):
    ours, theirs = (["p1", "p2"][: rng.randint(1, 2)], ["c1", "c2"][: rng.randint(1, 2)])
    if kind == "prohibition":
        sets = [[*ours, "both"], theirs, ["both"], [*theirs, "both"] if feasible else theirs]
        return [term(operand, "isAnyOf", members) for members in sets]
    hard = [[*ours, "both"], [*theirs, "both"] if feasible else theirs]
    openings = rng.choice([[("eq", ours[0]), ("eq", theirs[0])], [("isAnyOf", ours), ("isAnyOf", theirs)]])
    if on_grid:
        openings[1] = ("isAnyOf", hard[1])
    return [term(operand, *opening) for opening in openings] + [term(operand, "isAnyOf", h) for h in hard]
