"""`parley prolific`."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.resources import files
from tempfile import TemporaryDirectory
from typing import Annotated

from django.conf import settings
from django.core.management import CommandError
from django_typer.management import TyperCommand, command, initialize
from typer import Argument, Option

from parley.documents import DocumentError
from studies.drafts.files import write_study
from studies.models import Study


class Command(TyperCommand):
    help = "Work with Prolific."

    @initialize()
    def choose_subcommand(self) -> None:
        """Work with Prolific."""

    @command()
    def rehearse(
        self,
        slug: Annotated[str, Argument(help="A study of yours to copy. Without it, a short example.")] = "",
        port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = 8001,
    ) -> None:
        """Recruit, review and pay on a throwaway site, against a fake Prolific."""
        study_file = _file_of(slug) if slug else (files("studies.prolific") / "rehearsal.yaml").read_bytes()
        self.stdout.write("Setting up a throwaway site…")
        self.stdout.flush()
        # So that the folder is deleted when the process is ended, as it is on Ctrl-C.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with TemporaryDirectory(prefix="parley-rehearsal-") as folder, suppress(KeyboardInterrupt):
            environment = {
                **os.environ,
                **dict.fromkeys(["DATABASE_URL", "REDIS_URL", "PARLEY_BASE_URL", "PARLEY_SECRET_KEY"], ""),
                **{name: "" for name in os.environ if name.startswith("PROLIFIC_")},
                "DJANGO_SETTINGS_MODULE": "parley.settings",
                "PARLEY_DATA_DIR": folder,
                "PYTHONPATH": os.pathsep.join([str(settings.PACKAGE_DIR.parent), *sys.path]),
            }
            stage = [sys.executable, "-m", "studies.prolific.rehearsal", str(port)]
            if subprocess.run(stage, input=study_file, env=environment, check=False).returncode:
                raise CommandError("The rehearsal stopped early.")


def _file_of(slug: str) -> bytes:
    try:
        return write_study(Study.objects.get(slug=slug)).encode()
    except Study.DoesNotExist:
        raise CommandError(f'No study has the slug "{slug}". It is the end of the study\'s link.') from None
    except DocumentError as error:
        raise CommandError(str(error)) from None
