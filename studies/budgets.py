"""What a study and its participants have spent on models."""

from parley.llm.models import Budget, LLMCall
from parley.people.scopes import within
from studies.design.document import Design
from studies.models import Participant, Study

GROUP_OVER_BUDGET = "group_over_budget"


def was_refused(scope: str) -> bool:
    return LLMCall.objects.filter(within(scope), status=LLMCall.Status.OVER_BUDGET).exists()


def has_run_out(participant: Participant) -> bool:
    """Whether any budget has refused one of the participant's calls, or one of their group's."""
    return GROUP_OVER_BUDGET in participant.flags or was_refused(participant.scope)


def budget_of(study: Study) -> Budget:
    unused = Budget(max_cost=study.max_cost, max_tokens=study.max_tokens)
    return Budget.objects.filter(scope=study.ownership.scope).first() or unused


def can_fund_another(study: Study, design: Design) -> bool:
    """Whether one participant's whole budget is left of the study's."""
    budget, rules = budget_of(study), design.rules
    lacks_money = budget.used_cost + rules.participant_max_cost > study.max_cost
    tokens = budget.used_tokens + (rules.participant_max_tokens or 1)
    lacks_tokens = study.max_tokens is not None and tokens > study.max_tokens
    return not (design.models() and (lacks_money or lacks_tokens))
