from importlib.resources import files

from pydantic import Field

from negotiation.specs import Spec
from parley.llm.spec import ModelSpec
from studies.design.fields import declare
from studies.design.items import Prose

DEFAULT_PROMPT = (files("studies.feedback") / "prompt.txt").read_text("utf-8").strip()


class FeedbackOptions(Spec):
    comments_on_turns: bool = declare(
        True, "comment on single turns", "Otherwise there is one comment on the whole."
    )
    model: ModelSpec | None = Field(default=None, description="With none, fixed rules write the feedback.")
    prompt: Prose = Field(
        default=DEFAULT_PROMPT, max_length=20_000, description="For a model. It can hold variables."
    )
    temperature: float | None = declare(None, "temperature", "For a model.", ge=0, le=2)
