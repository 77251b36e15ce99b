import json
from pathlib import Path
from typing import Annotated, Any

from django.conf import settings
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.core.management import CommandError
from django_typer.management import TyperCommand, command
from rich.console import Console
from rich.progress import track
from rich.table import Table
from typer import Argument, Option

from parley.documents import DocumentError, read_json
from parley.jobs.models import Job
from parley.jobs.work import Claim
from parley.llm import checks, probing
from parley.llm.check_report import Figure, as_document, figures_of
from parley.llm.models import LanguageModel
from parley.llm.signals import given_to_playground
from parley.llm.spec import ModelSpec

STAND_IN = "rule-based"
NEEDS_DIALOGUES = "judge"
LOCAL_PROVIDERS = ("ollama", "ollama_chat")
LOCAL_TIMEOUT = 300


class Foreground(Claim):
    """A command's work is no job, so nothing can supersede it."""

    def update(self, **changes: Any) -> bool:
        return True


class Command(TyperCommand):
    help = "Add a language model, and find out what it is good enough for."

    @command()
    def add(
        self,
        name: Annotated[str, Argument(help="What researchers will see.")],
        model: Annotated[str, Option(help="PROVIDER/MODEL, such as ollama/qwen3 or openai/gpt-4.1-mini.")],
        base_url: Annotated[str, Option(help="For a local or custom server.")] = "",
        key_env: Annotated[str, Option(help="The environment variable that holds the key.")] = "",
        api_version: Annotated[str, Option(help="For Azure.")] = "",
        base_model: Annotated[str, Option(help="For Azure: the model behind the deployment.")] = "",
        timeout: Annotated[
            float | None, Option(help="Seconds for a call: 60, or 300 if it is local.")
        ] = None,
        structured: Annotated[
            bool, Option("--structured", help="Act by structured reply, not tool calls.")
        ] = False,
        playground: Annotated[
            bool, Option("--playground", help="Give it to the playground's assistant, under a token cap.")
        ] = False,
    ) -> None:
        """Test a model, and add it with the settings that suit it. One that does not answer is not added."""
        provider, _, provider_name = model.partition("/")
        if not provider_name:
            raise CommandError(
                f'"{model}" names no provider. Write it like ollama/{model} or openai/{model}.'
            )
        if name == STAND_IN:
            raise CommandError(
                f'"{STAND_IN}" is the name of the stand-ins that need no model. Choose another.'
            )
        is_local = provider.lower() in LOCAL_PROVIDERS or (bool(base_url) and not key_env)
        row = LanguageModel(
            name=name,
            provider=provider.lower(),
            model=provider_name,
            api_base=base_url,
            api_key_env=key_env,
            api_version=api_version,
            base_model=base_model,
            calls_tools=not structured,
            timeout=timeout or (LOCAL_TIMEOUT if is_local else 60),
        )
        try:
            row.full_clean()
        except ValidationError as error:
            causes = (f"{field}: {' '.join(texts)}" for field, texts in error.message_dict.items())
            raise CommandError(" ".join(causes).replace(f"{NON_FIELD_ERRORS}: ", "")) from None
        self.stdout.write(f"Testing {model}…")
        verdict = self._suit(row)
        if not verdict.answers:
            raise CommandError(f'"{name}" was not added. {verdict.text}')
        row.reasons_in_text = verdict.reasons_in_text
        row.save()
        probing.record(row.pk, verdict.text)
        self.stdout.write(f'Added "{name}". {verdict.text}')
        for _receiver, outcome in given_to_playground.send(None, model=row) if playground else []:
            self.stdout.write(str(outcome))
        self.stdout.write(f"To see what it is good enough for: parley model check {json.dumps(name)}")

    def _suit(self, row: LanguageModel) -> probing.Verdict:
        """Test the model, and again for as long as the test advises another setting."""
        while True:
            verdict = probing.probe(row.freeze(), None)
            changes = {name: value for name, value in verdict.advice.items() if getattr(row, name) != value}
            if not changes:
                return verdict
            for name, value in changes.items():
                setattr(row, name, value)

    @command("check")
    def check_model(
        self,
        name: Annotated[str, Argument(help=f'A model\'s name, or "{STAND_IN}" for the stand-ins.')],
        role: Annotated[
            list[str] | None, Option(help="Repeat it for several. Every role if left out.")
        ] = None,
        sample: Annotated[
            int, Option(min=1, max=checks.MAX_SAMPLE, help="Cases for each role.")
        ] = checks.DEFAULT_SAMPLE,
        seed: Annotated[int, Option(help="Another seed gives other cases.")] = 0,
        dialogues: Annotated[
            Path | None, Option(exists=True, dir_okay=False, help="For the judge: a file in CaSiNo's form.")
        ] = None,
        again: Annotated[bool, Option("--again", help="Forget these roles' earlier results first.")] = False,
        as_json: Annotated[bool, Option("--json", help="Print JSON in place of a table.")] = False,
    ) -> None:
        """Run short cases with known answers. Finished cases are kept, so the same command resumes."""
        model = _model_named(name)
        possible = [one for one in settings.PARLEY_MODEL_CHECKS if dialogues or one != NEEDS_DIALOGUES]
        roles = list(dict.fromkeys(role or possible))
        if not (role or dialogues):
            self.stderr.write(f"The {NEEDS_DIALOGUES} is left out, since it needs --dialogues.")
        if unknown := [one for one in roles if one not in settings.PARLEY_MODEL_CHECKS]:
            raise CommandError(
                f'"{unknown[0]}" is not a role. Use {", ".join(settings.PARLEY_MODEL_CHECKS)}.'
            )
        try:
            document = read_json(dialogues.read_bytes(), dialogues.name) if dialogues else None
            cases = checks.plan(roles, checks.Sampling(sample, seed, document))
        except (DocumentError, checks.CheckStopped) as error:
            raise CommandError(str(error)) from None
        if again:
            checks.forget(model, roles)
        self._run(model, checks.still_to_do(model, cases))
        figures = figures_of(checks.results_of(model, cases))
        if as_json:
            self.stdout.write(json.dumps(as_document(figures), indent=2))
        else:
            Console(file=self.stdout._out).print(_table(figures))

    def _run(self, model: ModelSpec | None, cases: list[checks.RoleCase]) -> None:
        console = Console(file=self.stderr._out)
        if model:
            console.print(checks.estimate(model, cases), highlight=False)
        for one in track(cases, "Checking", console=console):
            try:
                checks.run_case(model, one, None, Foreground(Job()))
            except checks.CheckStopped as stopped:
                raise CommandError(f"{stopped} The same command goes on from here.") from None


def _model_named(name: str) -> ModelSpec | None:
    if row := LanguageModel.objects.filter(name=name).first():
        return row.freeze()
    if name == STAND_IN:
        return None
    known = ", ".join([*LanguageModel.objects.values_list("name", flat=True), STAND_IN])
    raise CommandError(f'No model is named "{name}". Use one of {known}, or add it with `parley model add`.')


def _table(figures: list[Figure]) -> Table:
    table = Table("Role", "Measure", "Result", "95% interval", box=None)
    for figure in figures:
        table.add_row(figure.role, figure.meaning, figure.result, figure.range)
    return table
