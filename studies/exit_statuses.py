"""Every way in which a study ends for a person, and what its page says."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class ExitStatus(models.TextChoices):
    DONE = "done"
    NO_CONSENT = "no_consent", "Did not consent"
    FAILED_CHECK = "failed_check", "Failed the comprehension check"
    FAILED_ATTENTION = "failed_attention", "Failed attention checks"
    TIMED_OUT = "timed_out", "Timed out"
    UNMATCHED = "unmatched", "Waited, and got no group"
    OVER_BUDGET = "over_budget", "Ran out of LLM budget"
    RETURNED = "returned", "Returned the study on Prolific"
    REMOVED = "removed", "Removed by a researcher"
    WITHDRAWN = "withdrawn", "Withdrawn and erased"


def exit_status_choices() -> list[tuple[str, str]]:
    """A function, so that a new way out needs no migration."""
    return [(way.value, way.label) for way in ExitStatus]


class Refusal(models.TextChoices):
    """Why somebody was not enrolled."""

    FULL = "full"
    CLOSED = "closed"
    PAUSED = "paused"
    NEEDS_LINK = "needs_link", "Had no personal link"
    TAKEN_PART = "taken_part", "Had already taken part"


PAGES = {
    ExitStatus.DONE: (_("Thank you"), _("You have finished the study, and your answers are saved.")),
    ExitStatus.NO_CONSENT: (
        _("You chose not to take part"),
        _("That is fine. Nothing more will be asked of you. Thank you for your time."),
    ),
    ExitStatus.FAILED_CHECK: (
        _("The study ends here"),
        _("Some answers about the instructions were not correct, so you cannot go on. Thank you for trying."),
    ),
    ExitStatus.FAILED_ATTENTION: (
        _("The study ends here"),
        _("You missed too many of the questions that check attention, so you cannot go on."),
    ),
    ExitStatus.TIMED_OUT: (
        _("Your time ran out"),
        _("You were away for too long, so your place was released. Thank you for your time."),
    ),
    ExitStatus.UNMATCHED: (
        _("We could not find you a group"),
        _("Too few other people came in time. You did nothing wrong. Thank you for waiting."),
    ),
    ExitStatus.OVER_BUDGET: (
        _("The study ends here"),
        _("We reached a technical limit on our side. You did nothing wrong. Thank you for taking part."),
    ),
    ExitStatus.RETURNED: (
        _("You returned the study"),
        _("Prolific told us that you returned it, so your place was released. Thank you for your time."),
    ),
    ExitStatus.REMOVED: (
        _("The researcher has ended your participation"),
        _("Thank you for your time."),
    ),
    ExitStatus.WITHDRAWN: (
        _("You have withdrawn"),
        _("Your answers, negotiations and messages are erased."),
    ),
    Refusal.FULL: (_("This study is full"), _("All of its places are taken. Thank you for your interest.")),
    Refusal.CLOSED: (
        _("This study is closed"),
        _("It is not taking participants. Thank you for your interest."),
    ),
    Refusal.PAUSED: (
        _("This study is paused"),
        _("It is not taking participants now. Please try again later."),
    ),
    Refusal.NEEDS_LINK: (
        _("This study needs a personal link"),
        _("Please open the whole link that the researcher sent you."),
    ),
    Refusal.TAKEN_PART: (
        _("This link has already been used"),
        _("Each person can take part once. To carry on, open the link in the browser where you began."),
    ),
}
