"""A language model that takes a study as one of its personas. In a room, rules play for it."""

from dataclasses import dataclass, field
from functools import partial

from django.template.loader import render_to_string

from negotiation.briefing import quoted
from negotiation.decisions import Decision, MoveKind
from negotiation.endings import ending
from negotiation.models import Seat
from negotiation.partners.llm import decide_by_model
from negotiation.specs import GeneratorSpec
from negotiation.strategies import PartnerFailed
from parley.jobs.work import Claim
from parley.llm.actions import FALLBACK_FLAG, LoggedCompletion
from parley.llm.core import Request, json_format
from parley.llm.reply_text import json_object_in
from parley.llm.spec import ModelSpec
from studies.actions.progress import flag_participant
from studies.bots import Bot
from studies.models import Participant
from studies.simulating.pages import Page, read_page
from studies.step_kind import CurrentStep, kind_of
from studies.views.taking_part import page_context
from support_agent.models import ChatMessage

PURPOSE = "participant"
ROLE = "You take an online study, as this person: {persona}\nDo and say what they would, in their own words."
FORMAT = "Answer with one JSON object and nothing else. Spell options as the page does. Its keys:"
REMEMBERED_CHARACTERS = 6000
REPLY_TOKENS = 1500


@dataclass
class SimulatedPerson:
    model: ModelSpec
    persona: str
    claim: Claim
    # What they have read and done, by the stop at which it happened.
    memory: dict[str, str] = field(default_factory=dict)

    def __call__(self, current: CurrentStep, rng: Bot) -> dict[str, list[str]] | None:
        rng.decide = partial(self.decide, current.participant)
        kind = kind_of(current.step)
        data = kind.bot_turn(current, rng)
        if data is None:
            return None
        self._remember_rounds(current)
        page = read_page(
            render_to_string(kind.template, page_context(current, "") | {"csrf_token": "NOTPROVIDED"})
        )
        if page.fields:
            data = {name: values for name, values in data.items() if name == "go_on"} | self._answer(
                current, page
            )
        else:
            self.memory[current.visit.turn] = page.text
        return data

    def decide(self, participant: Participant, seat: Seat) -> Decision:
        advice = (
            seat.chat_messages.filter(author=ChatMessage.Author.AGENT)
            .exclude(channel=ChatMessage.Channel.ACTION)
            .last()
        )
        prompt = ROLE.format(persona=self.persona) + (
            f"\nYour assistant said: {quoted(advice.text)}" if advice else ""
        )
        spec = GeneratorSpec(model=self.model, prompt=f"{prompt}\n\n{self._recollection}", temperature=1)
        try:
            return decide_by_model(seat, spec, self.claim, PURPOSE, seat.possible_moves)
        except PartnerFailed as failure:
            flag_participant(participant, "simulated_move_failed", str(failure))
            return Decision(MoveKind.END)

    @property
    def _recollection(self) -> str:
        earlier = "\n\n".join(self.memory.values())[-REMEMBERED_CHARACTERS:]
        return f"# What you have read and done so far\n{earlier}" if earlier else ""

    def _remember_rounds(self, current: CurrentStep) -> None:
        for visit in current.participant.visits.filter(session__ended_at__isnull=False):
            if (key := f"round {visit.position}") not in self.memory and (seat := visit.seat):
                result = seat.session.domain.scale.words(seat.discounted_utility or 0)
                moves = list(seat.session.moves.all())
                heard = " ".join(
                    quoted(move.message) for move in moves if move.message and move.role != seat.role
                )
                self.memory[key] = (
                    f"{ending(seat, moves)} You got {result}. They had written: {heard or 'nothing'}"
                )

    def _answer(self, current: CurrentStep, page: Page) -> dict[str, list[str]]:
        """What it leaves out or gets wrong is sent as it is, and the page then asks again."""
        keys = "\n".join(
            f"{name}: {asked.question or 'the button that you press'}" for name, asked in page.fields.items()
        )
        question = f"# The page\n{page.text}\n\n{FORMAT}\n{keys}"
        messages = [
            {
                "role": "system",
                "content": f"{ROLE.format(persona=self.persona)}\n\n{self._recollection}".strip(),
            },
            {"role": "user", "content": question},
        ]
        participant = current.participant
        flag = partial(flag_participant, participant, FALLBACK_FLAG)
        complete = LoggedCompletion(self.model, participant.ownership, PURPOSE, self.claim, flag)
        reply = complete(Request(messages, REPLY_TOKENS, 1, response_format=json_format(page.schema)))
        try:
            answers = json_object_in(reply.content)
        except ValueError:
            answers = {}
        self.memory[current.visit.turn] = (
            f"{page.text}\nYou answered: {quoted(answers)}"
            if current.planned.step.text or kind_of(current.step).has_rounds
            else ""
        )
        return {name: asked.as_posted(answers.get(name)) for name, asked in page.fields.items()}
