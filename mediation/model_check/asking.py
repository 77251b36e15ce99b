from collections.abc import Callable

from mediation.llm import CallFailed, Client
from parley.llm.actions import LoggedCompletion
from parley.llm.checks import CaseRun, Measures
from parley.llm.core import LLMError

USABLE = {"usable": "A usable reply, after at most one repair"}


def measured(run: CaseRun, measure: Callable[[Client | None], Measures]) -> Measures:
    """What `measure` finds with the model's client, and whether the model's replies could be used at all."""
    client = None
    if model := run.model:
        completion = LoggedCompletion(model, run.ownership, "model check", run.claim)
        client = Client(model.name, completion, constrained=model.prompt_version > 1)
    try:
        return {"usable": [True], **measure(client)}
    except (CallFailed, LLMError):
        return {"usable": [False]}
