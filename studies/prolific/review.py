"""Each submission beside our own record of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from statistics import median

from django.db.models import Count, Q

from studies.design.items import ItemKind
from studies.exit_statuses import ExitStatus
from studies.models import Answer, Participant
from studies.pay.actions import results_of
from studies.prolific.codes import TURNED_AWAY, Code, codes_of
from studies.prolific.models import Entry, Recruitment, Submission
from studies.prolific.replies import APPROVED, GIVEN_UP, Status
from studies.steps.wave import waves_reached

# Times differ if one is over twice the other, and by this much. Prolific's clock starts before ours.
NOTABLE_SECONDS = 300
FAST_SHARE_OF_MEDIAN = 1 / 3


@dataclass
class Case:
    """Either side may be missing."""

    submission: Submission | None
    entry: Entry | None
    entered: Code | None = None
    wrong_answers: int = 0
    attention_failures: int = 0
    usual_seconds: float = 0

    @property
    def participant(self) -> Participant | None:
        return self.entry.participant if self.entry else None

    @property
    def prolific_pid(self) -> str:
        if self.submission:
            return self.submission.prolific_pid
        return self.participant.outside_id if self.participant else ""

    @cached_property
    def first_wave_ended_at(self) -> datetime | None:
        """A submission covers the first wave alone."""
        waves = waves_reached(self.participant) if self.participant else []
        return waves[0].started_at if waves else None

    @property
    def way_out(self) -> str:
        return ExitStatus.DONE if self.first_wave_ended_at else getattr(self.participant, "exit_status", "")

    @property
    def has_finished(self) -> bool:
        return self.way_out == ExitStatus.DONE

    @property
    def was_stopped_by_us(self) -> bool:
        return self.participant is not None and self.participant.exit_status == ExitStatus.OVER_BUDGET

    @property
    def seconds(self) -> int | None:
        person = self.participant
        if person and person.enrolled_at and (end := self.first_wave_ended_at or person.left_at):
            return round((end - person.enrolled_at).total_seconds())
        return None

    @property
    def awaits_review(self) -> bool:
        return self.submission is not None and self.submission.status == Status.AWAITING_REVIEW

    @property
    def is_clear(self) -> bool:
        """Nothing speaks against approving it."""
        return self.has_finished and not self.concerns

    @property
    def concerns(self) -> list[str]:
        return [*self._disagreements(), *self._doubts()]

    def _disagreements(self) -> Iterator[str]:
        submission, person = self.submission, self.participant
        if submission is None:
            if self.entry and self.entry.recruitment.read_at and self.has_finished:
                yield "Prolific lists no such submission."
            return
        claims_pay = self.awaits_review or submission.status in APPROVED
        if person is None:
            if self.entered and self.entered.ending == TURNED_AWAY:
                yield "The study turned them away."
            elif claims_pay:
                yield "Nobody entered the study with this submission."
        elif person.exit_status == ExitStatus.WITHDRAWN:
            if self.awaits_review:
                yield "They withdrew, so our record is erased."
        elif claims_pay:
            if self.awaits_review and self.entered and self.entered.asks_for_return:
                yield "Their code asks them to return the study, which they have not done yet."
            elif not (self.has_finished or self.was_stopped_by_us):
                yield "Submitted on Prolific, but not finished here."
            if self.entered is None:
                yield "They entered none of this study's codes."
            elif self.entered.ending != self.way_out:
                yield f'They entered the code for "{self.entered.label}".'
            times = sorted(each for each in (submission.seconds, self.seconds) if each is not None)
            if len(times) == 2 and times[1] > max(2 * times[0], times[0] + NOTABLE_SECONDS):
                yield "The times differ."
        elif self.has_finished and submission.status in GIVEN_UP:
            yield f"Finished here, but {submission.status.lower()} on Prolific."

    def _doubts(self) -> Iterator[str]:
        if self.entry and self.entry.verification in (Entry.Check.PENDING, Entry.Check.FAILED):
            yield f"{self.entry.get_verification_display()}."
        if self.was_stopped_by_us:
            yield "The LLM budget stopped them, through no fault of theirs."
        if self.attention_failures:
            yield "They failed an attention check."
        is_fast = self.has_finished and (self.seconds or 0) < FAST_SHARE_OF_MEDIAN * self.usual_seconds
        # A round that broke off saved them time.
        if is_fast and self.participant and all(results_of(self.participant)):
            yield "They took under a third of the median time."


def cases_of(recruitment: Recruitment) -> list[Case]:
    """Those that await review come first, and among them those with concerns."""
    codes = {code.text: code for code in codes_of(recruitment).values()}
    submissions = {submission.key: submission for submission in recruitment.submissions.all()}
    failed = Answer.objects.filter(visit__participant__study=recruitment.study_id, is_correct=False)
    is_attention = Q(kind=ItemKind.ATTENTION)
    counts = failed.values_list("visit__participant").annotate(
        wrong=Count("pk", filter=~is_attention), inattentive=Count("pk", filter=is_attention & Q(attempt=1))
    )
    failures = {person: (wrong, inattentive) for person, wrong, inattentive in counts.order_by()}
    cases = []
    for entry in recruitment.entries.prefetch_related("participant__version").order_by("pk"):
        case = Case(submissions.pop(entry.key, None), entry)
        case.wrong_answers, case.attention_failures = failures.get(entry.participant_id, (0, 0))
        cases.append(case)
    cases += [Case(submission, None) for submission in submissions.values()]
    usual = median([case.seconds or 0 for case in cases if case.has_finished] or [0])
    for case in cases:
        case.usual_seconds = usual
        case.entered = codes.get(case.submission.code.strip().upper()) if case.submission else None
    return sorted(cases, key=lambda case: (not case.awaits_review, not case.concerns))
