"""What a plan is likely to cost, before it starts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from mediation.comparison.usage import Usage, expected_usage
from mediation.experiments.plan import Plan
from mediation.models import StoredRun
from mediation.prompts import has_few_calls
from mediation.simulation.config import default_turns

ROLES = ("parties", "mediator", "judge")


@dataclass(frozen=True)
class Line:
    """`cost` is None where a price is not known."""

    role: str
    model: str
    calls: int
    tokens: int
    cost: Decimal | None


def estimate(plan: Plan) -> list[Line]:
    """A line for each role, and last the total."""
    runs = list(_usages(plan)) if plan.models else []
    lines = []
    for role in ROLES:
        model = plan.models.get(role)
        used = [(count, usage[role]) for count, usage in runs if model and role in usage]
        calls, prompt, completion = (sum(count * usage[i] for count, usage in used) for i in range(3))
        cost = (model.price and model.price.cost(prompt, completion)) if model else Decimal(0)
        lines.append(Line(role, plan.name_for(role), calls, prompt + completion, cost))
    costs = [line.cost for line in lines if line.cost is not None]
    total = sum(costs, Decimal(0)) if len(costs) == len(lines) else None
    return [*lines, Line("total", "", sum(x.calls for x in lines), sum(x.tokens for x in lines), total)]


def _usages(plan: Plan) -> Iterator[tuple[int, dict[str, Usage]]]:
    expected = partial(expected_usage, few_calls=has_few_calls(plan.prompts))
    for (slug, mediator), count in Counter((cell.scenario, cell.mediator) for cell in plan.cells).items():
        scenario = plan.scenarios[slug]
        turns = (plan.max_turns or default_turns(scenario)) - plan.fork_turn
        yield count, expected(scenario, "none" if plan.forked else mediator, turns)
    for stored in StoredRun.objects.filter(pk__in=plan.judged_ids).iterator():
        run = stored.read()
        mediator = "generic" if any(turn.is_mediator for turn in run.conversation) else "none"
        yield 1, {"judge": expected(run.scenario, mediator, stored.turns)["judge"]}
