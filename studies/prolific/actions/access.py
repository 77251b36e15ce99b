"""A study's recruitment, its lock, and who may use its account."""

from typing import Any

from django.db.models import QuerySet

from parley.commands import Refused
from studies.models import Study
from studies.prolific.client import Client
from studies.prolific.models import Account, Recruitment


def recruitment_of(study: Study) -> Recruitment:
    return Recruitment.objects.select_related("account", "study").get_or_create(study=study)[0]


def lock_recruitment(recruitment: Recruitment) -> Recruitment:
    """A fresh copy. Call it in a transaction, after any study's or participant's lock."""
    return Recruitment.objects.select_for_update(no_key=True).get(pk=recruitment.pk)


def accounts_of(user: Any) -> QuerySet[Account]:
    return Account.objects.all() if user.is_superuser else Account.objects.filter(researchers=user)


def may_act(user: Any, recruitment: Recruitment) -> bool:
    return recruitment.account_id is None or accounts_of(user).filter(pk=recruitment.account_id).exists()


def check_may_act(user: Any, recruitment: Recruitment) -> None:
    if not may_act(user, recruitment):
        raise Refused(
            "forbidden",
            f'You may not use the Prolific account "{recruitment.account}". A superuser can add you.',
        )


def client_for(user: Any, recruitment: Recruitment) -> Client:
    if recruitment.account is None:
        raise Refused("invalid", "This study has no draft on Prolific. Create one first.")
    check_may_act(user, recruitment)
    return recruitment.client()
