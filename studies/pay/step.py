"""The bonus rule is a step, so that it is frozen with the version and a factor can vary it."""

from collections.abc import Iterable
from typing import Any

from studies.design.conditions import applies
from studies.design.document import Design
from studies.design.plan import PlannedStep
from studies.pay.money import as_money
from studies.pay.rule import BonusRule
from studies.step_kind import AFTER_PREPARING, CurrentStep, StepKind


class BonusStep(StepKind):
    name = "bonus"
    label = "Bonus"
    description = (
        "Sets the bonus for counted rounds and rooms, and tells people the rule. Put it before them."
    )
    default_title = "Your bonus"
    template = "studies/pay/rule.html"
    Options = BonusRule
    asks_nothing = True
    goes_before = ("comprehension", *AFTER_PREPARING)

    def summary(self, options: dict[str, Any]) -> list[str]:
        rule = BonusRule(**options)
        amounts = (rule.cents_per_100_points, rule.floor_cents, rule.cap_cents)
        rate, floor, cap = (as_money(cents, rule.currency) for cents in amounts)
        unit = {"gain": "100 points above no deal", "points": "100 points", "agreement": "an agreement"}
        paid = "all rounds" if rule.paid_rounds == "all" else "one round at random"
        return [f"{rate} for {unit[rule.measure]}", paid, f"from {floor} to {cap}"]

    def problems(self, design: Design, planned: PlannedStep) -> Iterable[str]:
        steps = [step for step in design.steps if step.kind == self.name]
        if sum(applies(step.only_for, planned.levels) for step in steps) > 1:
            yield "A participant would meet two bonus steps. Delete one, or give each to other conditions."
        if len(currencies_of(design)) > 1:
            yield "The bonus steps differ in their currency. Choose one for all."

    def context(self, current: CurrentStep) -> dict[str, Any]:
        return {"rule": BonusRule(**current.step.options)}


def currencies_of(design: Design) -> set[str]:
    return {BonusRule(**step.options).currency for step in design.steps if step.kind == BonusStep.name}
