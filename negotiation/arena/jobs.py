from datetime import timedelta
from functools import partial

from pydantic import BaseModel, Field

from negotiation.actions.record import flag_session
from negotiation.arena.actions import ending_key, play_out
from negotiation.arena.models import Arena, Encounter
from negotiation.arena.results import result_of
from negotiation.briefing import offer_with_worth, situation, standing_brief
from negotiation.models import Seat, Session
from negotiation.strategies import MODEL_FAILED, OUTAGES
from negotiation.viewpoint import Viewpoint
from parley.batches import actions as batches
from parley.batches.jobs import TaskWork
from parley.documents import parse
from parley.jobs.models import Queue
from parley.llm.actions import FALLBACK_FLAG, LoggedCompletion
from parley.llm.core import Failure, LLMError, Request, json_format, object_schema
from parley.llm.reply_text import json_object_in
from parley.llm.spec import ModelSpec

RATING_QUESTION = (
    "You negotiated for our side. How satisfied are you with the other side as somebody to deal with, "
    'from 1 (not at all) to 7 (very)? Answer with one JSON object and nothing else: {"rating": <number>}.'
)
RATING_TOKENS = 200


class Rating(BaseModel):
    rating: int = Field(ge=1, le=7)


class Play(TaskWork):
    """It runs once to start an encounter's session, and again when that has ended."""

    model = Arena
    time_limit = timedelta(hours=1)

    def perform(self, batch: Arena, task: Encounter) -> None:
        error = task.session.flags.get("partner_failed", "") if task.session else ""
        # An outage that came to light only after the arena had stopped is no news on resuming.
        is_old_outage = error.startswith(OUTAGES) and task.job_key != ending_key(task.session_id)
        if task.session is None or task.session.is_running or is_old_outage:
            with self.holding() as (batch, task):
                task.session = None if is_old_outage else task.session
                if not play_out(batch, task):
                    batches.queue_slice(batch, task)
            return
        if is_replayed := error.startswith(OUTAGES):
            ratings: list[int | None] = []
        else:
            ratings, error = self.ratings(batch, task, task.session)
        with self.holding() as (batch, task):
            if is_replayed:
                task.session = None
            elif not error and task.session:
                task.result = result_of(task.session, ratings)._asdict()
            batches.finish(batch, task, error)
            if error.startswith(f"{MODEL_FAILED} ({Failure.BUDGET})"):
                batches.stop(Arena, batch.pk, f"{error} Raise it under Budgets.")

    def ratings(self, arena: Arena, encounter: Encounter, session: Session) -> tuple[list[int | None], str]:
        """What each side thinks of the other, or else why that could not be asked."""
        raters = map(arena.plan.rater_for, (encounter.first, encounter.second))
        try:
            return [
                self.rate(seat, rater) if rater else None
                for seat, rater in zip(session.read_seats(), raters, strict=True)
            ], ""
        except LLMError as error:
            return [], f"{MODEL_FAILED} ({error.failure}): {error}"

    def rate(self, seat: Seat, model: ModelSpec) -> int | None:
        view, session = Viewpoint(seat), seat.session
        deal = session.offer if session.status == Session.Status.AGREED else None
        ending = f"It ended in the deal {offer_with_worth(view, deal)}." if deal else "It ended with no deal."
        story = situation(view).partition("\n# Now\n")[0]
        messages = [
            {"role": "system", "content": standing_brief(view)},
            {"role": "user", "content": f"{story}\n{ending}\n\n{RATING_QUESTION}"},
        ]
        flag = partial(flag_session, session.pk)
        complete = LoggedCompletion(
            model, session.ownership, "rating", self.claim, partial(flag, FALLBACK_FLAG)
        )
        shape = json_format(object_schema({"rating": {"type": "integer", "enum": list(range(1, 8))}}))
        reply = complete(Request(messages, RATING_TOKENS, 0, response_format=shape))
        try:
            return parse(Rating, json_object_in(reply.content), "The rating").rating
        except ValueError as error:
            flag("rating_unusable", str(error))
            return None


class PlayWithModels(Play):
    queue = Queue.LLM
