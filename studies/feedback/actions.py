"""Writing a stop's feedback, once."""

from functools import partial

from django.db import transaction
from django.utils import timezone

from negotiation.actions.locks import lock_session
from negotiation.models import Seat
from negotiation.pairs.actions.erasure import WORDS_ERASED
from parley.jobs.actions import enqueue
from parley.jobs.work import Claim
from parley.languages import speaking
from parley.live.actions import add_flag
from parley.llm.actions import FALLBACK_FLAG, LoggedCompletion
from parley.llm.core import LLMError
from parley.llm.models import LLMCall
from parley.people.scopes import within
from studies.actions.exits import stored_step
from studies.actions.locks import lock_participant
from studies.actions.progress import flag_participant
from studies.exit_statuses import ExitStatus
from studies.feedback.by_model import review_by_model
from studies.feedback.options import FeedbackOptions
from studies.feedback.review import PlayedRound, Review
from studies.feedback.rules import review_by_rules
from studies.models import Feedback, Visit
from studies.models.record import FEEDBACK_PURPOSE
from studies.piping.values import Variables, filled_prompt
from studies.step_kind import CurrentStep, stop_at

FAILED_FLAG = "feedback_failed"


def begin(current: CurrentStep, played: Visit) -> Feedback:
    """Needs the participant's lock."""
    feedback = Feedback.objects.create(visit=current.visit, played=played)
    if FeedbackOptions(**current.step.options).model is None:
        write_by_rules(current, feedback)
    else:
        person = current.participant
        key = f"feedback:{person.token}:{current.visit.position}"
        enqueue("studies.jobs.GiveFeedback", key, person.ownership, {"feedback": feedback.pk})
    return feedback


def write_by_rules(current: CurrentStep, feedback: Feedback, failure: str = "") -> None:
    """Needs the participant's lock. Standing in for a model departs from the design, and is flagged."""
    if failure:
        feedback.failure = failure
        add_flag(current.participant, FAILED_FLAG, f'At "{current.step.name}". {failure}')
    # A researcher's request can be what moves them on.
    with speaking(current.participant.design.rules.language):
        _store(current, feedback, Feedback.Author.RULES, review_by_rules(PlayedRound(feedback.played)))


def ask_model(feedback: Feedback, claim: Claim) -> None:
    """Call it outside a transaction."""
    person, played = feedback.visit.participant, PlayedRound(feedback.played)
    current = stop_at(person, feedback.visit.position, feedback.visit)
    options = FeedbackOptions(**current.step.options)
    assert options.model is not None
    flag_fallback = partial(flag_participant, person, FALLBACK_FLAG)
    complete = LoggedCompletion(
        options.model, played.view.seat.ownership, FEEDBACK_PURPOSE, claim, flag_fallback
    )
    prompt = filled_prompt(options.prompt, Variables(person, current))
    outcome: Review | str
    try:
        outcome = review_by_model(played, options, prompt, complete)
    except LLMError as error:
        outcome = f"The model failed ({error.failure}): {error}"
    except ValueError as error:
        outcome = f"The model's reply could not be used. {error}"
    _conclude_unless_erased(feedback, played.view.seat, outcome)


@transaction.atomic
def _conclude_unless_erased(feedback: Feedback, seat: Seat, outcome: Review | str) -> None:
    """`seat` is as it was before the model was called. Takes the participant's lock, and the session's."""
    if lock_participant(feedback.visit.participant).exit_status == ExitStatus.WITHDRAWN:
        return
    if WORDS_ERASED in lock_session(seat.session_id).flags and WORDS_ERASED not in seat.session.flags:
        LLMCall.objects.filter(within(seat.ownership.scope), purpose=FEEDBACK_PURPOSE).update(
            sent={}, reply={}
        )
        outcome = "The other person withdrew while the model read their words."
    conclude(feedback, outcome)


@transaction.atomic
def conclude(feedback: Feedback, outcome: Review | str) -> None:
    """With the model's review, or why there is none. Takes the participant's lock."""
    current = stored_step(lock_participant(feedback.visit.participant))
    if current and current.visit.pk == feedback.visit_id and not current.visit.attempts:
        if isinstance(outcome, Review):
            _store(current, feedback, Feedback.Author.MODEL, outcome)
        else:
            write_by_rules(current, feedback, outcome)


def _store(current: CurrentStep, feedback: Feedback, author: str, review: Review) -> None:
    comments = review.comments if FeedbackOptions(**current.step.options).comments_on_turns else {}
    feedback.author, feedback.summary, feedback.written_at = author, review.summary, timezone.now()
    feedback.comments = {str(number): text for number, text in comments.items()}
    feedback.save()
    # A page that is waiting sees its turn change, and reloads.
    current.visit.attempts = 1
    current.visit.save(update_fields=["attempts"])
