import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from django.core.management import CommandError
from django_typer.management import TyperCommand, command
from typer import Argument, Option

from negotiation.actions.scenarios import create_scenario
from negotiation.cautions import cautions
from negotiation.domains import domain_for
from negotiation.domains.base import InvalidOffer
from negotiation.importing import read_scenario
from negotiation.importing.folders import read_path
from negotiation.models import Scenario
from parley.documents import DocumentError, read_json

FolderArgument = Annotated[Path, Argument(exists=True, help="A scenario's folder, or a zip of it.")]


class Command(TyperCommand):
    help = "Import and inspect scenarios in Genius XML, GeniusWeb JSON or NegMAS YAML."

    @command("import")
    def import_folder(
        self,
        folder: FolderArgument,
        roles: Annotated[str, Option(help="Two profiles' file stems, as FIRST,SECOND.")] = "",
        playground: Annotated[bool, Option(help="Offer it in the playground, to anyone.")] = True,
    ) -> None:
        """Add a scenario. It never replaces one."""
        with explained():
            found = read_scenario(read_path(folder))
            if len(found.profiles) > 2 and not roles:
                raise CommandError(
                    f"{found.title} has {len(found.profiles)} profiles: {', '.join(found.profiles)}. "
                    f"Pick two, such as --roles {','.join(list(found.profiles)[:2])}."
                )
            spec = found.spec([stem.strip() for stem in roles.split(",")] if roles else list(found.profiles))
            scenario = create_scenario(spec, None, in_playground=playground)
        self._warn(*found.notes, *cautions(spec))
        where = " Anyone can play it in the playground." if playground else ""
        self.stdout.write(f'Imported "{scenario}" as {scenario.slug}.{where}')

    @command()
    def inspect(
        self,
        folder: FolderArgument,
        outcome: Annotated[str, Option(help='JSON, such as {"Price": "$3.98"}, with every issue.')] = "",
    ) -> None:
        """Print the issues and each profile as JSON, with an outcome's undiscounted utility."""
        with explained():
            found = read_scenario(read_path(folder))
            roles: dict[str, dict[str, Any]] = {}
            for stem, profile in found.profiles.items():
                other = next(other for other in found.group_of(stem).profiles if other != stem)
                domain = domain_for(found.spec([stem, other]))
                roles[stem] = profile.model_dump(include={"reserved_value", "discount", "weights"})
                if outcome and stem in found.groups[0].profiles:
                    roles[stem]["utility"] = domain.utility(
                        0, domain.validate(read_json(outcome, "--outcome"))
                    )
        self._warn(*found.notes)
        document = {"format_version": 1, "title": found.title, "issues": found.issues, "roles": roles}
        self.stdout.write(json.dumps(document, indent=2))

    @command("list")
    def list_scenarios(self) -> None:
        """Print each stored scenario's slug and title."""
        for scenario in Scenario.objects.all():
            self.stdout.write(f"{scenario.slug}\t{scenario.title}")

    def _warn(self, *notes: str) -> None:
        for note in notes:
            self.stderr.write(note, style_func=self.style.WARNING)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (DocumentError, InvalidOffer, OSError) as error:
        raise CommandError(str(error)) from None
