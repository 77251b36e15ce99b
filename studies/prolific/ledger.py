"""The bonuses of a study, as the researcher sees them."""

from dataclasses import dataclass

from studies.exit_statuses import ExitStatus
from studies.pay.models import Bonus
from studies.pay.money import as_money
from studies.pay.rule import Breakdown
from studies.prolific.actions.batching import bonuses_of, entry_of, obstacle_to
from studies.prolific.models import Batch, Recruitment, Submission, state_of
from studies.prolific.replies import APPROVED


@dataclass
class Line:
    bonus: Bonus
    submission: Submission | None
    obstacle: str

    @property
    def state(self) -> str:
        return state_of(self.bonus)

    @property
    def state_in_words(self) -> str:
        return dict(Batch.State.choices).get(self.state, "Computed")

    @property
    def is_open(self) -> bool:
        return self.state == "computed" and self.bonus.cents > 0

    @property
    def paid_on_prolific(self) -> int:
        return sum(self.submission.bonus_payments) if self.submission else 0

    @property
    def broken_rounds(self) -> int:
        return sum(each.points is None for each in Breakdown(**self.bonus.breakdown).rounds)

    @property
    def caution(self) -> str:
        """Why an open bonus is not ticked for the researcher."""
        exit_status = self.bonus.participant.exit_status
        if self.obstacle:
            return self.obstacle
        if self.paid_on_prolific:
            return (
                f"Prolific already shows a bonus of {as_money(self.paid_on_prolific, self.bonus.currency)}."
            )
        if self.submission and self.submission.status in APPROVED:
            return ""
        # Somebody who waited in vain returns the study, and is paid by this bonus alone.
        if exit_status == ExitStatus.UNMATCHED:
            return ""
        if self.submission or self.bonus.participant.prolific_entry.is_verified:
            return "The submission is not approved."
        return ""


def lines_of(recruitment: Recruitment) -> list[Line]:
    """Open ones first."""
    submissions = {submission.key: submission for submission in recruitment.submissions.all()}
    lines = []
    for bonus in bonuses_of(recruitment):
        entry = entry_of(bonus)
        submission = submissions.get(entry.key) if entry else None
        lines.append(Line(bonus, submission, obstacle_to(bonus, recruitment)))
    return sorted(lines, key=lambda line: (not line.is_open, line.is_open and bool(line.caution)))
