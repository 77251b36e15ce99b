import json
from pathlib import Path
from typing import Annotated

from django.core.management import CommandError
from django_typer.management import TyperCommand, command
from typer import Argument, Option

from parley.documents import DocumentError, read_json
from support_agent.actions.configuring import export_assistant, export_autopilot, import_settings
from support_agent.models import AssistantProfile
from support_agent.runtime import load_agent_class


class Command(TyperCommand):
    help = "Move the default assistant and autopilot profiles in and out as JSON."

    @command("import")
    def import_file(self, file: Annotated[Path, Argument(exists=True, dir_okay=False)]) -> None:
        """Read support_agent_settings.json or autopilot_settings.json into the default profile."""
        try:
            profile = import_settings(read_json(file.read_bytes(), file.name), file.name)
        except DocumentError as error:
            raise CommandError(str(error)) from None
        self.stdout.write(f'Updated the default {profile._meta.verbose_name}, "{profile}".')
        if isinstance(profile, AssistantProfile):
            if problem := load_agent_class(profile.agent_class)[1]:
                self.stderr.write(f"{problem} The built-in agent will stand in.")
            if profile.model and profile.model.key_is_missing:
                self.stderr.write(f"{profile.model.api_key_env} is not set. Put the key there or in .env.")

    @command()
    def export(
        self,
        autopilot: Annotated[bool, Option("--autopilot", help="Print the autopilot's settings.")] = False,
    ) -> None:
        """Print the default assistant's settings and the site-wide mode."""
        self.stdout.write(json.dumps(export_autopilot() if autopilot else export_assistant(), indent=2))
