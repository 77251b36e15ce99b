import os
import socket
import sys
from enum import StrEnum
from typing import Annotated

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import connection
from django_typer.management import TyperCommand
from filelock import FileLock, Timeout
from typer import Option

from parley.collector import tune_garbage_collector
from parley.events.broadcast import hear_other_processes
from parley.health.heartbeats import note_web, start_heartbeat
from parley.signals import server_starting


class Mode(StrEnum):
    ON = "on"
    OFF = "off"
    AUTO = "auto"


class Command(TyperCommand):
    help = "Start the web server. Without REDIS_URL, the background workers run inside it."

    def handle(
        self,
        port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
        host: Annotated[str, Option(help="The IPv4 address to listen on.")] = "127.0.0.1",
        support_agent: Annotated[
            Mode | None, Option(help="Who gets the assistant: everyone, nobody or staff.")
        ] = None,
    ) -> None:
        from parley.asgi import application
        from parley.server import serve
        from parley.workers.starting import start_embedded

        try:
            listener = socket.create_server((host, port), backlog=1024)
        except OSError as error:
            raise CommandError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
            ) from None
        listener.setblocking(False)
        only_server = FileLock(settings.DATA_DIR / "serve.lock", blocking=False)
        if settings.EMBEDDED:
            try:
                only_server.acquire()
            except Timeout:
                raise CommandError(
                    f"Another `parley serve` is running on {settings.DATA_DIR}. Stop it, or choose another "
                    "PARLEY_DATA_DIR. Several servers need PostgreSQL and Redis."
                ) from None
        if support_agent:
            os.environ["PARLEY_SUPPORT_AGENT"] = support_agent
        server_starting.send(None)
        # The sockets' loop and SQLite's writer give up the interpreter at each read and write, and everybody
        # waits for them. By default they would wait 5 ms to get it back each time, behind pages and models.
        sys.setswitchinterval(0.0005)
        if settings.EMBEDDED:
            start_embedded()
        hear_other_processes()
        start_heartbeat(note_web)
        local_url = f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{listener.getsockname()[1]}"
        settings.ADDRESS_FILE.write_text(local_url)
        self.greet(local_url)
        connection.close()
        tune_garbage_collector()
        serve(application, listener.detach())
        # A model call in flight would keep the process alive, and its job is run again after a restart.
        os._exit(0)

    def greet(self, local_url: str) -> None:
        url = settings.BASE_URL or local_url
        program = f"{sys.executable} {sys.argv[0]}" if sys.argv[0].endswith(".py") else sys.argv[0]
        sign_in = (
            "Sign in with your admin account."
            if User.objects.filter(is_superuser=True).exists()
            else f"To sign in, first make an account in another terminal: {program} createsuperuser"
        )
        self.stdout.write(
            f"Parley is running. Ctrl-C stops it.\n\n"
            f"  Playground  {url}/play/\n"
            f"  Admin       {url}/admin/\n"
            f"              {sign_in}\n"
            f"  Data        {settings.DATA_DIR}\n"
        )
        self.stdout.flush()
