from django.conf import settings
from django.core.management import CommandError
from django_typer.management import TyperCommand


class Command(TyperCommand):
    help = "Sweep for timers and abandoned jobs. One is enough, and two do no harm."

    def handle(self) -> None:
        if settings.EMBEDDED:
            raise CommandError("REDIS_URL is not set, so `parley serve` keeps the timers itself.")
        from parley.celery import app

        app.Beat(quiet=True, redirect_stdouts=False).run()
