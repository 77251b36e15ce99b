"""A person with an assistant, and an agent's turn held open so that a test can act in it."""

from negotiation.specs import SeatSetup
from parley.jobs.models import Job
from parley.jobs.running import claim_job, run_due_jobs
from support_agent.actions.mandate import Mandate
from support_agent.actions.messages import lock_assistant
from support_agent.actions.running import begin_turn
from support_agent.actions.turns import queue_turn
from support_agent.models import Turn
from support_agent.runtime import SupportAgent
from support_agent.specs import PANEL_KEY, AssistantSpec, AutopilotSpec, PanelSetup
from tests.desks import MIDDLE, sit_down


def panel(spec=None, *, model=None, autopilot=None, view="full", **fields):
    spec = spec or AssistantSpec(name="Test", model=model and model.freeze(), system_prompt="Help.", **fields)
    pilot = autopilot and AutopilotSpec(**{"name": "Test", "allowed": True, "step_delay": 0, **autopilot})
    setup = PanelSetup(assistant=spec, autopilot=pilot)
    return SeatSetup(view=view, panels={PANEL_KEY: setup.model_dump(mode="json")})


def assisted(spec=None, *, offer=MIDDLE, message="", session=None, **fields):
    """It is the person's turn, with an offer on the table. The test moves for the other side."""
    desk = sit_down(None, seat=panel(spec, **fields), first_mover=1, **(session or {}))
    desk.other_side("offer", offer, message)
    return desk


def ask(desk, text="Help me"):
    reply = desk.post("assistant/chat", text=text)
    assert reply["ok"], reply
    run_due_jobs()


def chat(desk, author="agent", channel="chat"):
    return list(desk.seat.chat_messages.filter(author=author, channel=channel).values_list("text", flat=True))


def agent_in_a_turn(desk):
    queue_turn(lock_assistant(desk.seat), Turn.Kind.CHAT, "Help me")
    job = Job.objects.latest("pk")
    turn = begin_turn(lock_assistant(desk.seat), job.arguments["turn"])
    return SupportAgent(Mandate(desk.seat, turn, claim_job(job.key)))
