import json
import os
import sys
from pathlib import Path
from typing import Annotated

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.utils.module_loading import import_string
from django_typer.management import TyperCommand, command
from typer import Argument, Option

from negotiation.models import Agent
from parley.documents import DocumentError, read_json
from parley.people.researchers import researcher_named
from support_agent.actions.configuring import export_assistant, export_autopilot, import_settings
from support_agent.models import AssistantProfile
from support_agent.runtime import load_agent_class


class Command(TyperCommand):
    help = "Add and run outside agents, and move the default assistant's settings in and out as JSON."

    @command()
    def add(self, name: str, owner: Annotated[str, Option(help="A researcher's username.")]) -> None:
        """Make an outside agent, and print its token."""
        agent = Agent(name=name, owner=researcher_named(owner))
        try:
            agent.full_clean()
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        self.stdout.write(agent.renew_token())

    @command()
    def revoke(self, name: str) -> None:
        """Stop an outside agent's token from working. The admin can give it a new one."""
        if (agent := Agent.objects.filter(name=name).first()) is None:
            raise CommandError(f'There is no outside agent "{name}".')
        agent.revoke_token()

    @command()
    def run(
        self,
        negotiator: Annotated[str, Argument(help="A class, such as negmas.sao.BoulwareTBNegotiator.")],
        url: Annotated[str, Option(help="The site's address.")],
        token_env: Annotated[
            str, Option(help="The variable that holds the agent's token.")
        ] = "PARLEY_AGENT_TOKEN",
    ) -> None:
        """Play a NegMAS negotiator on a remote Parley, until Ctrl-C."""
        from negotiation.api.remote import Rejected, RemoteAgent

        if not (token := os.environ.get(token_env, "").strip()):
            raise CommandError(f"Put the agent's token in the variable {token_env}.")
        sys.path.append(".")
        try:
            import_string(negotiator)
            self.stderr.write(f"{negotiator} is waiting for its turns at {url}.")
            RemoteAgent(url, token, negotiator).run()
        except (ImportError, Rejected) as error:
            raise CommandError(str(error)) from None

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
