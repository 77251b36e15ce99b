"""The bytes that real servers sent in `make test-models`, replayed through litellm."""

import pytest
from django.core.management import call_command

from negotiation.specs import ScenarioSpec
from parley.jobs.running import run_due_jobs
from parley.llm.models import LanguageModel
from tests.desks import sit_down
from tests.fake_provider import Answer
from tests.real_models.recordings import recorded
from tests.support_agent.assistants import ask, chat, panel

# The options that the replies name. Their scores are made up.
OPTIONS = {
    "Price": ["$4.37", "$4.12", "$3.98", "$3.71", "$3.47"],
    "Delivery": ["60 days", "45 days", "30 days", "20 days"],
    "Payment": ["60 days after delivery", "30 days after delivery", "Upon delivery"],
    "Returns": ["10% spoilage allowed", "5% spoilage allowed", "Full price"],
}


def issue(name, labels):
    shares = [place / (len(labels) - 1) for place in range(len(labels))]
    options = [{"label": label, "scores": [s, 1 - s]} for label, s in zip(labels, shares, strict=True)]
    return {"name": name, "weights": [0.25, 0.25], "options": options}


@pytest.mark.django_db
@pytest.mark.parametrize(("name", "server"), [("openai", "llama-cpp"), ("ollama", "ollama")])
def test_a_real_model_is_added_advises_drafts_and_drives(provider, name, server):
    provider.script(*(Answer(status=one["status"], raw=one["raw"]) for one in recorded(f"desk-{server}")))
    call_command("model", "add", "Real", "--model", f"{name}/small", "--base-url", provider.api_base(name))
    model = LanguageModel.objects.get()
    assert not model.calls_tools

    terms = {"issues": [issue(*entry) for entry in OPTIONS.items()]}
    scenario = ScenarioSpec(title="Parts", roles=[{"name": "Buyer"}, {"name": "Seller"}], terms=terms)
    seat = panel(model=model, autonomy="suggest", autopilot={"driver": "Support Agent"})
    desk = sit_down(seat=seat, scenario=scenario, first_mover=1, n_steps=2, time_limit=None)
    run_due_jobs()
    ask(desk, "Is their offer good?")
    [advice] = chat(desk)
    assert "best deal" in advice and "last_message" not in advice

    ask(desk, "Draft an offer with Price $3.98 and Delivery 45 days.")
    assert (desk.seat.draft_offer["Price"], desk.seat.draft_offer["Delivery"]) == ("$3.98", "45 days")

    desk.post("autopilot", on=True)
    run_due_jobs()
    assert (desk.moves[1][0], desk.session.is_running, desk.session.flags) == ("autopilot", False, {})
