"""A throwaway site beside a fake Prolific. `parley prolific rehearse` runs this in a process of its own."""

import os
import secrets
import sys

import django
from django.core.management import CommandError, call_command

TOKEN_VARIABLE = "PROLIFIC_REHEARSAL_TOKEN"


def stage(study_file: bytes, port: int) -> None:
    from django.contrib.auth.models import User

    from studies.actions.copying import import_study
    from studies.actions.publishing import publish
    from studies.pay.step import currencies_of
    from studies.prolific.fake.server import FakeProlific
    from studies.prolific.models import Account

    call_command("migrate", interactive=False, verbosity=0)
    password = secrets.token_urlsafe(9)
    researcher = User.objects.create_superuser("rehearsal", password=password)
    study = import_study(study_file, "The study", researcher)
    design = publish(study, researcher).design
    with FakeProlific() as fake:
        market = fake.market
        market.currency = min(currencies_of(design), default=market.currency)
        os.environ[TOKEN_VARIABLE] = market.token
        Account.objects.create(
            name="Fake Prolific",
            token_variable=TOKEN_VARIABLE,
            workspace_id=market.workspace_id,
            project_id=market.project_id,
            currency=market.currency,
            rehearsal_port=fake.server_port,
        )
        print(
            "This is a rehearsal. No money moves, and everything is deleted when you stop it.\n\n"
            f'  Sign in     to the admin (below) as "rehearsal", with the password {password}\n'
            f'  Then open   Studies, "{study}", Prolific\n'
            f"  Take part   {fake.url}/ (the fake Prolific)\n",
            flush=True,
        )
        call_command("serve", port=port)


if __name__ == "__main__":
    django.setup()
    from parley.commands import Refused
    from parley.documents import DocumentError

    try:
        stage(sys.stdin.buffer.read(), int(sys.argv[1]))
    except (CommandError, DocumentError, Refused) as error:
        sys.exit(str(error))
