"""`parley odrl`. It exits with 1 for a violation or no agreement, and with 2 for bad input."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from django.core.management import CommandError
from django_typer.management import TyperCommand, command

from odrl import Bambon, NegotiationInfeasible, PolicyError, describe_policy, explain_hard_violations
from odrl.bargaining.changes import changes
from odrl.bargaining.issues import laid_out
from odrl.bargaining.self_play import exchange
from odrl.management import tournament
from odrl.management.terminal import bad_input_exits, printable
from odrl.policies.files import load_policies, load_policy, naming
from odrl.policies.model import Document, Policy
from odrl.policies.reader import read_policy
from odrl.policies.writer import write_policy
from odrl.scenarios import DOCUMENTS, Scenario, bundled_scenarios, load_scenario

Reading = Annotated[Literal["strict", "published"], typer.Option(help="How to read the hard policies.")]


class Command(TyperCommand):
    help = "Read, check and negotiate ODRL policies."
    requires_system_checks = []

    @command()
    def normalize(
        self, file: Annotated[Path, typer.Argument(help="A policy, a catalogue or a message.")]
    ) -> None:
        """Print a policy as ODRL JSON in one spelling. Several policies make a list."""
        with bad_input_exits():
            documents = [write_policy(policy) for policy in load_policies(file)]
        self.stdout.write(_as_json(documents if len(documents) > 1 else documents[0]))

    # Django's commands have a method called `check` already.
    @command(name="check")
    def check_agreement(
        self,
        agreement: Annotated[Path, typer.Argument(help="The agreement or offer to check.")],
        hard: Annotated[Path, typer.Option(help="The hard policy.")],
        role: Annotated[
            Literal["assigner", "assignee"],
            typer.Option(
                help="Whose hard policy it is: the provider is the assigner, the consumer the assignee."
            ),
        ] = "assigner",
        reading: Reading = "strict",
    ) -> None:
        """Explain each violation of a hard policy, and exit with 1 if there is one."""
        with bad_input_exits():
            agreed, limits = load_policy(agreement), load_policy(hard)
            with naming(f"{agreement} against {hard}"):
                explanations = explain_hard_violations(agreed, limits, role, reading)
        for explanation in explanations:
            self.stdout.write(printable(explanation))
        if explanations:
            count = f"{len(explanations)} violation{'s' * (len(explanations) > 1)}"
            raise CommandError(f"{agreement} is not lawful for the {role}: {count}.")
        self.stdout.write(f"{agreement} is lawful for the {role}.")

    @command()
    def negotiate(
        self,
        paths: Annotated[
            list[Path],
            typer.Argument(
                help="A scenario folder, a bundled scenario's name, or four files: the provider's opening, "
                "the consumer's, the provider's hard policy, and the consumer's."
            ),
        ],
        out: Annotated[
            Path | None, typer.Option(help="Write the agreement to this file, not the screen.")
        ] = None,
        reading: Reading = "strict",
        seed: Annotated[int, typer.Option(help="The same seed gives the same rounds.")] = 0,
    ) -> None:
        """Let two Bambons negotiate. Rounds go to standard error, and the agreement to standard output."""
        with bad_input_exits():
            scenario = _load(paths)
            try:
                agreement = self._show_rounds(scenario, reading, seed)
            except NegotiationInfeasible as ended:
                raise CommandError(f"No agreement. {ended}\n{_diagnosis(scenario, reading)}") from None
        if out is None:
            self.stdout.write(_as_json(agreement))
            return
        try:
            out.write_text(_as_json(agreement) + "\n", encoding="utf-8")
        except OSError as error:
            self.stdout.write(_as_json(agreement))
            raise CommandError(
                f"{out}: {error.strerror}. The agreement is printed above.", returncode=2
            ) from None
        self._narrate(f"Wrote {out}.")

    def _show_rounds(
        self, scenario: Scenario, reading: Literal["strict", "published"], seed: int
    ) -> Document:
        provider = Bambon(
            "Provider", scenario.provider, scenario.hard_provider, role="assigner", reading=reading, seed=seed
        )
        consumer = Bambon(
            "Consumer", scenario.consumer, scenario.hard_consumer, role="assignee", reading=reading, seed=seed
        )
        last: dict[str, Policy] = {}
        for move, (agent, document) in enumerate(exchange(provider, consumer)):
            policy = laid_out(read_policy(document))
            if policy.type == "Agreement":
                verb, lines = "accepts", describe_policy(policy)
            elif agent.name in last:
                lines = changes(last[agent.name], policy)
                verb = "changes its offer" if lines else "repeats its offer"
            else:
                verb, lines = "answers" if last else "opens", describe_policy(policy)
            last[agent.name] = policy
            self._narrate(
                f"Round {move // 2 + 1}: {agent.name} {verb}" + "".join(f"\n  {line}" for line in lines)
            )
        return document

    def _narrate(self, text: str) -> None:
        self.stderr.write(printable(text), style_func=str)


Command.typer_app.add_typer(tournament.app, name="tournament")


def _load(paths: list[Path]) -> Scenario:
    if len(paths) == len(DOCUMENTS):
        provider, consumer, hard_provider, hard_consumer = map(load_policy, paths)
        scenario = Scenario(provider, consumer, hard_provider, hard_consumer)
    else:
        bundled = bundled_scenarios()
        folder = paths[0] if paths[0].is_dir() else bundled.get(str(paths[0]))
        if len(paths) > 1 or folder is None:
            raise PolicyError(
                f"{' '.join(map(str, paths))}: give a scenario folder, four files ({', '.join(DOCUMENTS)}), "
                f"or one of: {', '.join(bundled)}."
            )
        scenario, paths = load_scenario(folder), [folder / f"{name}.json" for name in DOCUMENTS]
    for path, opening in zip(paths, (scenario.provider, scenario.consumer), strict=False):
        if not opening.rules:
            raise PolicyError(f"{path}: the opening has no rules. Give it a permission.")
    return scenario


def _diagnosis(scenario: Scenario, reading: Literal["strict", "published"]) -> str:
    found = scenario.feasibility(reading)
    if found.exists:
        return "A lawful deal exists, but the two sides did not reach it."
    if found.exists is None:
        return "No lawful deal was found, though none is ruled out."
    return printable("\n  ".join(["No lawful deal exists:", *found.clashes]))


def _as_json(document: object) -> str:
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return text.encode("utf-8", "backslashreplace").decode("utf-8")
