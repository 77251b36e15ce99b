import os
from typing import Annotated

from django.conf import settings
from django.core.management import CommandError
from django_typer.management import TyperCommand
from typer import Option

from parley.jobs.models import Queue


class Command(TyperCommand):
    help = "Run background jobs from Redis. Run `parley beat` beside the workers."

    def handle(
        self,
        queue: Annotated[
            list[Queue] | None, Option(help="A queue to serve; repeat it for more. All three by default.")
        ] = None,
    ) -> None:
        if settings.EMBEDDED:
            raise CommandError("REDIS_URL is not set, so `parley serve` runs the jobs itself.")
        from parley.celery import app
        from parley.workers.starting import beat_as_worker, warm_up, worker_options

        queues = [str(name) for name in queue or Queue]
        if Queue.MOVES not in queues:
            # Nobody notices a few milliseconds more on a model's answer, so moves get a busy core first.
            os.nice(5)
        beat_as_worker(queues)
        warm_up(queues)
        self.stdout.write(f"Working on {', '.join(queues)}.")
        self.stdout.flush()
        worker = app.Worker(**worker_options(queues), quiet=True, redirect_stdouts=False)
        worker.start()
        # A model call in flight would keep the process alive, and another worker takes its job over.
        os._exit(worker.exitcode or 0)
