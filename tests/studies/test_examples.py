from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from parley.health.models import Uptime
from studies.actions.pilots import run_bot, start_pilot
from studies.actions.publishing import publish
from studies.models import Study

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("name", ["coaching", "hiring-class", "two-waves"])
def test_an_example_pilots_on_a_site_whose_server_was_stopped(name, researcher, monkeypatch):
    monkeypatch.setattr("negotiation.actions.timers.seconds_to_answer", lambda *_: 0)
    yesterday = timezone.now() - timedelta(days=1)
    Uptime.objects.create(began=yesterday, ended=yesterday)
    call_command("study", "load", "--example", name, "--owner", researcher.username)
    study = Study.objects.get(slug=name)
    publish(study, researcher)
    bots = start_pilot(study, 3, researcher).participants.all()
    for bot in bots:
        run_bot(bot)
    assert {bot.exit_status for bot in bots.all()} == {"done"}
