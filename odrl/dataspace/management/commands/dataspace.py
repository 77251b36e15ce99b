"""`parley dataspace`. It exits with 1 for no agreement, and with 2 for bad input."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django_typer.management import TyperCommand, command, group
from typer import Argument, Option

from odrl.dataspace import reports
from odrl.dataspace.actions.beginning import request_dataset
from odrl.dataspace.actions.datasets import set_policies
from odrl.dataspace.actions.partners import give_new_token
from odrl.dataspace.catalogue import audience_of
from odrl.dataspace.demo import DemoFailed, run_demo
from odrl.dataspace.models import MAX_ROUNDS, Dataset, Decider, Negotiation, Partner
from odrl.dataspace.protocol.addresses import base_in
from odrl.dataspace.protocol.states import State
from odrl.management.terminal import bad_input_exits, printable
from odrl.policies.files import load_policy
from parley.commands import Refused
from parley.documents import read_json

POLL_SECONDS = 0.3

DatasetId = Annotated[str, Argument(help="The dataset's id in the catalogue.")]
Opening = Annotated[Path, Option(help="The ODRL policy to open with. The partner sees it.")]
Hard = Annotated[Path, Option(help="The hard policy. No partner sees it.")]
Rounds = Annotated[int, Option(min=1, max=MAX_ROUNDS, help="How many offers each side may make.")]


class Command(TyperCommand):
    help = "Negotiate data contracts with other connectors, over the Dataspace Protocol 2025-1."

    @group()
    def partner(self) -> None:
        """The participants that we negotiate with."""

    @partner.command()
    def add(
        self,
        participant_id: Annotated[str, Argument(help="The id by which agreements name it.")],
        url: Annotated[str, Option(help="Its address. Parley calls no address that is not below it.")] = "",
        did: Annotated[
            Path | None,
            Option(exists=True, dir_okay=False, help="In place of --url, a file with its DID document."),
        ] = None,
        token_env: Annotated[str, Option(help="The variable that holds the token which we send it.")] = "",
        replace: Annotated[bool, Option(help="Register it anew. Its present token stops working.")] = False,
    ) -> None:
        """Register a partner, and print the token that it must send."""
        partner = Partner.objects.filter(uid=participant_id).first()
        if partner and not replace:
            raise CommandError(
                f"{partner} is registered already. Give --replace for a new token.", returncode=2
            )
        if bool(url) == bool(did):
            raise CommandError("Give either --url or --did.", returncode=2)
        if did:
            try:
                url = base_in(read_json(did.read_bytes(), did.name))
            except ValueError as error:
                raise CommandError(printable(str(error)), returncode=2) from None
            self._narrate(f"Parley will call {participant_id} below {url}.")
        partner = partner or Partner(uid=participant_id)
        partner.url, partner.token_variable = url, token_env
        with _refusals_exit():
            partner.full_clean(exclude=["token_digest"])
        self.stdout.write(give_new_token(partner))

    @command()
    def offer(self, dataset_id: DatasetId, policy: Opening, hard: Hard, rounds: Rounds = 10) -> None:
        """Put a dataset in the catalogue, with Bambon deciding. One that is there keeps who decides."""
        dataset = Dataset.objects.filter(uid=dataset_id, provider=None).first()
        dataset = dataset or Dataset(uid=dataset_id, decider=Decider.BAMBON)
        dataset.rounds, dataset.is_open = rounds, True
        _give_policies(dataset, policy, hard)
        dataset.save()
        partners = audience_of(dataset)
        nobody = "no partner yet. Register one that the hard policy allows as its assignee"
        self._narrate(
            f"{dataset.uid} is on offer to {', '.join(partners) or nobody}. {dataset.get_decider_display()}."
        )

    @command()
    def request(
        self,
        partner: Annotated[str, Argument(help="The provider's id, as it was registered.")],
        dataset_id: DatasetId,
        policy: Opening,
        hard: Hard,
        rounds: Rounds = 10,
        wait: Annotated[int, Option(min=0, help="Seconds to wait. The server goes on after them.")] = 300,
    ) -> None:
        """Negotiate as the consumer. Messages go to standard error, and the agreement to standard output."""
        provider = Partner.objects.filter(uid=partner).first()
        if provider is None:
            raise CommandError(
                printable(f'"{partner}" is no partner. Register it with "partner add".'), returncode=2
            )
        dataset = Dataset(uid=dataset_id, provider=provider, decider=Decider.BAMBON, rounds=rounds)
        _give_policies(dataset, policy, hard)
        with _refusals_exit():
            negotiation = request_dataset(dataset, _site_url())
        self._narrate(
            f"The catalogue of {provider} offers {dataset_id}:",
            reports.in_words(negotiation.terms.read(negotiation.terms.theirs)),
        )
        deadline = time.monotonic() + wait
        self._follow(negotiation, deadline)
        if successor := negotiation.successor():
            self._narrate("The provider took no counter-offer, so we ask for its catalogue's offer.")
            self._follow(negotiation := successor, deadline)
        if negotiation.state != State.FINALIZED:
            obstacles = reports.obstacles(negotiation)
            lines = [
                negotiation.ending,
                *(["These terms stand in the way:"] if obstacles else []),
            ]
            raise CommandError(printable("\n  ".join(["\n".join(lines), *obstacles])))
        self.stdout.write(reports.agreement_file(negotiation))

    @command()
    def agreement(
        self, agreement_id: Annotated[str, Argument(help="Without it, all are listed.")] = ""
    ) -> None:
        """Print a final agreement."""
        final = Negotiation.objects.filter(state=State.FINALIZED).order_by("role", "started_at")
        if not agreement_id:
            for each in final.select_related("partner"):
                self.stdout.write(printable(f"{each.agreement_id} {each}"))
        elif found := final.filter(agreement_id=agreement_id).first():
            self.stdout.write(reports.agreement_file(found))
        else:
            raise CommandError(printable(f"No final agreement has the id {agreement_id}."))

    @command()
    def demo(self) -> None:
        """Start two throwaway Parleys on this machine, and let them negotiate."""
        # So that both are stopped when the process is ended, as they are on Ctrl-C.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            run_demo(self._say)
        except DemoFailed as failure:
            raise CommandError(str(failure)) from None

    def _follow(self, negotiation: Negotiation, deadline: float) -> None:
        shown = 0
        while True:
            negotiation.refresh_from_db()
            if negotiation.messages.count() > shown:
                for entry in list(reports.entries(negotiation))[shown:]:
                    who = "Our" if entry.message.is_ours else "Their"
                    self._narrate(f"{who} {entry.message.kind}. {entry.lead}".strip(), entry.lines)
                    shown += 1
            if negotiation.is_over and not negotiation.may_fall_back:
                return self._narrate(negotiation.state)
            if time.monotonic() > deadline:
                waiting = negotiation.unacknowledged()
                cause = waiting.error if waiting else "" if shown else 'Is "parley serve" running?'
                raise CommandError(
                    printable(f"It is still {negotiation.state}, and goes on in the admin. {cause}")
                )
            time.sleep(POLL_SECONDS)

    def _narrate(self, text: str, lines: list[str] | None = None) -> None:
        self.stderr.write(printable("\n  ".join([text, *(lines or ())])), style_func=str)

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()


@contextmanager
def _refusals_exit() -> Iterator[None]:
    try:
        with bad_input_exits():
            yield
    except ValidationError as error:
        raise CommandError(printable(" ".join(error.messages)), returncode=2) from None
    except Refused as refusal:
        raise CommandError(printable(str(refusal)), returncode=2) from None


def _give_policies(dataset: Dataset, opening: Path, hard: Path) -> None:
    with _refusals_exit():
        dataset.clean_fields(exclude=["opening", "hard_policy"])
        set_policies(dataset, load_policy(opening), load_policy(hard))


def _site_url() -> str:
    """Where the partner's answers go."""
    if settings.BASE_URL or settings.ADDRESS_FILE.exists():
        return settings.BASE_URL or settings.ADDRESS_FILE.read_text()
    raise Refused("invalid", 'The partner needs a server to answer to. Start "parley serve" first.')
